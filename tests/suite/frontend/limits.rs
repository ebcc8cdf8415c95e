//! Source past a limit is refused, on a thread with an ordinary stack too.

use respin::internal::diagnostic::LIMIT;

use super::compile;

fn nested(opening: &str, inside: &str, closing: &str, depth: usize) -> String {
    format!("{}{inside}{}", opening.repeat(depth), closing.repeat(depth))
}

/// Macros `M0` to `M{last}`, each of which has the one before it in place of `@`.
fn macro_chain(first: &str, step: &str, last: usize) -> String {
    let define = |n: usize| format!("#define M{n} {}\n", step.replace('@', &format!("M{}", n - 1)));
    let steps: Vec<String> = (1..=last).map(define).collect();
    format!("#define M0 {first}\n{}M{last}", steps.concat())
}

#[track_caller]
fn assert_refused(source: String, message: &str) {
    let diagnostics = compile(source, "#include \"header.h\"\n", "-O0").diagnostics;
    let is_refusal = |it: &respin::Located| it.code == LIMIT && it.message.contains(message);
    assert!(diagnostics.iter().any(is_refusal), "no `{message}` in {:?}", diagnostics.first());
}

#[test]
fn the_preprocessor_has_limits() {
    assert_refused("#include \"sub/header.h\"".into(), "200 levels of `#include`");
    assert_refused(macro_chain("1", "@", 5000), "4096 macros within each other");
    assert_refused(format!("#define F(x) x\n{}", nested("F(", "1", ")", 300)), "arguments");
    assert_refused(format!("#if {}\n#endif", nested("(", "1", ")", 300)), "256 levels");
    assert_refused(nested("_Pragma(", "\"\"", ")", 100_000), "256 levels");
    assert_refused(nested("__has_include(", "\"\"", ")", 100_000), "256 levels");
    for operator in ["#x", "x ## x"] {
        let macros = format!("#define G(x) {operator}\n#define F(x) G(x)\n");
        assert_refused(macros + &nested("F(", "a", ")", 60), "bytes in a token");
    }
}

#[test]
fn the_first_body_with_an_exponential_macro_ends_the_compilation() {
    let macros = macro_chain(&"x ".repeat(200), "@ @", 60).replace("\nM60", "\n");
    // The threads begin with the longest, which is the last.
    let bodies = (0..100).map(|n| format!("void f{n}(void) {{ M60{} }}\n", " ".repeat(n)));
    let diagnostics = compile(macros + &bodies.collect::<String>(), "", "-O0").diagnostics;
    let [refusal] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert_eq!((refusal.code, refusal.place.span.line), (LIMIT, 62));
    assert!(refusal.message.contains("tokens from macros"), "{refusal:?}");
}

#[test]
fn endless_errors_are_cut_short() {
    assert_refused(macro_chain("int 1;", "@ @", 60), "1000 errors");
    assert_refused(format!("#define F(x)\n{}", macro_chain("F(,)", "@ @", 60)), "1000 errors");
}

#[test]
fn the_parser_has_limits() {
    let depth = 5000;
    for declaration in [
        format!("constant int x = {};", nested("(", "1", ")", depth)),
        format!("constant int x = {};", nested("- ", "1", "", depth)),
        format!("constant int x = {};", nested("{", "1", "}", depth)),
        format!("constant int x = {};", nested("1 ? 1 : ", "1", "", depth)),
        format!("constant int x = {};", nested("sizeof ", "1", "", depth)),
        format!("constant int x = {};", nested("(int)", "1", "", depth)),
        format!("typedef int {};", nested("(", "x", ")", depth)),
        format!("typedef int {};", nested("*", "x", "", depth)),
        format!("typedef int {};", nested("", "x", "[1]", depth)),
        format!("typedef {} x;", nested("__typeof__(", "int", ")", depth)),
        nested("struct { ", "int x;", " } x;", depth),
        format!("void f(void) {}", nested("{", "", "}", depth)),
        format!("void f(int x) {{ {} }}", nested("while (x) ", ";", "", depth)),
        format!("void f(int x) {{ {}; }}", nested("x = ", "1", "", depth)),
    ] {
        assert_refused(declaration, "levels of nesting");
    }
}
