//! Places under `#line`. The second tier checks that clang names them as these tests assume.

use std::sync::Arc;

use super::*;

/// Looks for `FILE:LINE:COLUMN` in `k.cl` and its header `h.h`. Gives the physical `FILE:LINE`,
/// with a `?` if nothing is quoted.
fn find(source: &str, header: &str, presumed: &str, clues: Clues) -> String {
    let mut texts = Unsaved::default();
    texts.insert(Path::new("k.cl"), Arc::new(source.into()));
    texts.insert(Path::new("h.h"), Arc::new(header.into()));
    texts.insert(Path::new("k.in"), Arc::new("a template that clang never read\n".into()));
    let mut locator = Locator::new(Path::new("k.cl"), &texts);
    locator.spell_as(&[PathBuf::from("./h.h")]);
    let [file, line, column] = presumed.split(':').collect::<Vec<_>>()[..] else { panic!() };
    let [line, column] = [line, column].map(|number| number.parse().unwrap());
    let span = locator.presumed_span(file.into(), line, column, || clues, |_| None);
    assert_eq!((span.file.to_str().unwrap(), span.line), (file, line));
    let (file, line) = span.physical_line();
    format!("{}:{line}{}", file.display(), if span.excerpt.is_some() { "" } else { "?" })
}

#[test]
fn every_form_of_directive_is_followed() {
    let cases = [
        ("#line 40\n\nx;\n", "k.cl:41:1", "k.cl:3"),
        ("  #  line 1 \"k.in\"\nx;\n", "k.in:1:1", "k.cl:2"),
        ("# 7 \"gone.cl\" 1\r\nx;\r\n#line 20\r\ny;\r\n", "gone.cl:20:1", "k.cl:4"),
        ("\u{feff}#line 9 /* nine */\nx;\n", "k.cl:9:1", "k.cl:2"),
        ("#line 5 \"a\\\\b\\303\\251.cl\"\nx;\n", "a\\bé.cl:5:1", "k.cl:2"),
        ("\n#line __LINE__ \"k.in\"\nx;\ny;\n", "k.in:3:1", "k.cl:4"),
        ("#line 5 __FILE__\nx;\n", "k.cl:5:1", "k.cl:2"),
        ("#line 5 NAME\nx;\n", "k.in:5:1", "k.cl:2"),
        ("#line BASE\nlong y;\n    x;\n", "k.cl:77:5", "k.cl:3"),
        ("#line 4294967295\nx;\n", "k.cl:4294967295:1", "k.cl:2"),
        ("/*\n#line 4\n*/\nx;\ny;\n", "k.cl:4:1", "k.cl:4"),
        ("s = \"/*\";\n#line 9\nx;\n", "k.cl:9:1", "k.cl:3"),
        ("#if A\n#line 50\n#endif\nx;\n", "k.cl:4:1", "k.cl:4"),
        ("#if A\n#line 50\n#endif\nx;\n", "k.cl:51:1", "k.cl:4"),
        ("#line 40\nx;\n", "k.cl:2:1", "k.cl:2?"),
    ];
    for (source, presumed, physical) in cases {
        assert_eq!(find(source, "", presumed, Clues::default()), physical, "{source}");
    }
}

#[test]
fn a_header_may_use_any_name() {
    let header = "#line 9 \"k.cl\"\nx;\n#line 1 \"k.in\"\ny;\n";
    assert_eq!(find("z;\n", header, "k.cl:9:1", Clues::default()), "h.h:2");
    assert_eq!(find("z;\n", header, "k.in:1:1", Clues::default()), "h.h:4");
    assert_eq!(find("z;\n", header, "k.cl:1:1", Clues::default()), "k.cl:1");
}

#[test]
fn clues_choose_among_lines_with_one_number() {
    let source =
        "void f() { one; }\n#line 1\nvoid g() { two; }\n#line 1\n// a comment is no code\n";
    let none = Clues::default;
    let cases = [
        (none(), "k.cl:1?"),
        (Clues { nearby_line: Some(3), ..none() }, "k.cl:3"),
        (Clues { function: Some("g".into()), ..none() }, "k.cl:3"),
        (Clues { function: Some("f".into()), ..none() }, "k.cl:1"),
        (Clues { message: "use of undeclared identifier 'two'", ..none() }, "k.cl:3"),
    ];
    for (clues, physical) in cases {
        assert_eq!(find(source, "", "k.cl:1:12", clues), physical);
    }
    assert_eq!(find("#define A 1\n#line 1\nint x = A;\n", "", "k.cl:1:9", none()), "k.cl:3");
}
