//! `respin watch` with a real clang.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::front_ends::{BuiltIn, Clang, FrontEnd};
use crate::sandbox::Sandbox;
use crate::support::run;

const SOURCE: &str = r#"// top
int leaf(int x) {
  // inside
  return x * 3;
}
int middle(int x) { return leaf(x) + 1; }
int apart(global int *p) {
  struct { int a; float b; } pair = { p[0], 2.0f };
  printf("apart %d", pair.a);
  for (int i = 0; i < p[1]; i++) p[i] += pair.b;
  return pair.a;
}
kernel void caller(global int *p) { p[0] = middle(p[1]); }
kernel void bystander(global int *p) { p[0] = apart(p); }
"#;

const EARLIER: &str = r#"int earlier(global char *p) {
  struct { char c; long d; } pair = { p[0], 4 };
  printf("earlier %d", pair.c);
  return pair.d;
}"#;

/// Makes each edit in turn. `save` must turn a source into the watched input.
fn check_edits(sandbox: &Sandbox, arguments: &str, front_end: FrontEnd, save: impl Fn(&str)) {
    let mut source = SOURCE.to_owned();
    save(&source);
    let mut watch = sandbox.watch_with(arguments, |command| _ = front_end.select(command));
    assert_eq!(watch.next()["ok"], true);
    let mut edit = |old: &str, new: &str| -> BTreeSet<String> {
        source = source.replacen(old, new, 1);
        save(&source);
        let build = watch.next();
        let fresh = run(front_end.select(&mut sandbox.command(&format!("compile {arguments}"))));
        assert_eq!(sandbox.read("out.ll"), fresh.unwrap(), "{front_end:?} {arguments}: {new}");
        let names = build["recompiled"].as_array().unwrap().iter();
        names.map(|name| name.as_str().unwrap().replace("__clang_ocl_kern_imp_", "")).collect()
    };
    let set = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<BTreeSet<_>>();

    assert_eq!(edit("// top", "\n// top"), set(&[]), "{front_end:?} {arguments}");
    assert_eq!(
        edit("// inside", "// inside\n\n  // a comment"),
        set(&[]),
        "{front_end:?} {arguments}"
    );
    let recompiled = edit("x * 3", "x * 5");
    assert!(recompiled.contains("leaf"), "{front_end:?} {arguments}");
    assert!(
        recompiled.is_subset(&set(&["leaf", "middle", "caller"])),
        "{front_end:?}: {recompiled:?}"
    );
    assert_eq!(edit("// top", EARLIER), set(&["earlier"]), "{front_end:?} {arguments}");
}

#[test]
fn only_edited_functions_of_a_source_are_recompiled() {
    for front_end in [BuiltIn, Clang(14), Clang(22)] {
        for arguments in ["k.cl", "k.cl -g"] {
            let sandbox = Sandbox::new();
            check_edits(&sandbox, arguments, front_end, |source| sandbox.save("k.cl", source));
        }
    }
}

#[test]
fn only_edited_functions_of_regenerated_ir_are_recompiled() {
    for version in [14, 15, 19, 22] {
        let sandbox = Sandbox::new();
        let clang = format!("clang-{version}");
        check_edits(&sandbox, "k.ll", Clang(version), |source| {
            sandbox.write("k.cl", source);
            let flags = "--target=spir64 -g -O2 -Xclang -disable-llvm-passes -S -emit-llvm k.cl";
            run(Command::new(&clang).args(flags.split(' ')).current_dir(sandbox.path(""))).unwrap();
        });
    }
}

#[test]
fn headers_are_followed_as_they_come_and_go() {
    follow_headers("clang", "' file not found");
    follow_headers("builtin", "` is not found");
}

/// `is_missing` follows the name of a header that the front end cannot find.
fn follow_headers(front_end: &str, is_missing: &str) {
    let source = "#include \"lib/gain.h\"\n\
                  #if __has_include(\"bias.h\")\n#include \"bias.h\"\n#else\n#define BIAS 0\n#endif\n\
                  kernel void k(global int *out) { *out = GAIN * 100 + BIAS; }\n";
    let sandbox = Sandbox::with(&[("src/k.cl", source)]);
    let mut watch = sandbox.watch(&format!("src/k.cl -Ia -Ib --frontend {front_end}"));
    watch.fails(&format!("lib/gain.h{is_missing}"));
    let mut stores = |header: &str, text: &str, value: u32| {
        sandbox.write(header, text);
        watch.outputs(&format!("store i32 {value},"));
    };
    stores("b/lib/gain.h", "#define GAIN 1", 100);
    stores("b/lib/gain.h", "#define GAIN 2", 200);
    stores("a/lib/gain.h", "#define GAIN 3", 300);
    stores("src/lib/gain.h", "#define GAIN 4", 400);
    stores("b/bias.h", "#define BIAS 1", 401);

    sandbox.write("src/lib/gain.h", "#include \"../../deep/er.h\"");
    watch.fails(&format!("er.h{is_missing}"));
    sandbox.write("deep/er.h", "#error broken header");
    watch.fails("broken header");
    sandbox.write("deep/er.h", "#define GAIN 5");
    watch.outputs("store i32 501,");
    fs::remove_dir_all(sandbox.path("src/lib")).unwrap();
    watch.outputs("store i32 301,");
}

/// Each edit makes clang rename, renumber or newly declare something that `other` uses.
#[test]
fn what_an_edit_shifts_in_another_function_does_not_recompile_it() {
    let cases = [
        (
            "",
            "int a[32] = {0}; a[i] = 1; return a[2];",
            "int a[32]; for (int j = 0; j < 32; j++) a[j] = 0; a[i] = 1; return a[2];",
        ),
        (
            "",
            "struct { int b; } t[2] = {{5}, {6}}; return t[i].b;",
            "struct { int a, c; } t[2] = {{1, 2}, {3, 4}}; return t[i].a;",
        ),
        ("-O0", "return \"new\"[i];", "constant char *t[2] = {\"a\", \"bc\"}; return t[i][0];"),
        (
            "-O0",
            "struct S { int a, b; } s; s.b = i; return s.b;",
            "struct S { int a, b; } s; s.b = i; return s.b;",
        ),
        ("", "return i + 100000;", "__asm__ volatile(\"\"); return i;"),
    ];
    let front_ends = ["clang", "builtin"].map(|name| cases.map(|case| (name, case)));
    for (front_end, (level, edited, other)) in front_ends.concat() {
        let source =
            |body| format!("int edited(int i) {{ {body} }}\nint other(int i) {{ {other} }}\n");
        let sandbox = Sandbox::with(&[("k.cl", &source("return i;"))]);
        let mut watch = sandbox.watch(&format!("k.cl -g {level} --frontend {front_end}"));
        assert_eq!(watch.next()["ok"], true);
        for body in [edited, "return i;"] {
            sandbox.save("k.cl", source(body));
            assert_eq!(watch.next()["recompiled"], serde_json::json!(["edited"]), "{other}");
        }
    }
}

#[test]
fn a_header_that_a_macro_names_is_noticed_when_it_appears() {
    let source = "#define NAME \"bias.h\"\n\
                  #if __has_include(NAME)\n#include NAME\n#else\n#define BIAS 7\n#endif\n\
                  kernel void k(global int *out) { *out = BIAS; }\n";
    for front_end in ["clang", "builtin"] {
        let sandbox = Sandbox::with(&[("k.cl", source)]);
        let mut watch = sandbox.watch(&format!("k.cl --frontend {front_end}"));
        watch.outputs("store i32 7,");
        sandbox.write("bias.h", "#define BIAS 8");
        watch.outputs("store i32 8,");
    }
}
