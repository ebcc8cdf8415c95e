//! Files compile alike however an editor has saved them.

use super::compile;
use crate::support::output;

const MAIN_TEXT: &str = "#include \"sub/header.h\" // by NAME
kernel void k(global int *out) { /* NAME */
  int unset;
#if 0
  NAME's
#endif
  out[0] = SUM(__LINE__, unset);
}
";
const HEADER_TEXT: &str = "#ifndef GUARD\n#define SUM(a, b) \\\n  ((a) + (b))\n#endif\n";

type Save = fn(&str) -> Vec<u8>;

#[test]
fn the_output_and_the_lines_are_the_same() {
    let result = |save: Save| {
        let build = compile(save(MAIN_TEXT), save(HEADER_TEXT), "-O0");
        let places = build.diagnostics.iter().map(|it| (it.code, it.place.span.line));
        (output(&build), places.collect::<Vec<_>>())
    };
    let plain = result(|text| text.into());
    assert!(plain.0.as_ref().is_some_and(|text| text.contains("add nsw i32 7,")), "{plain:?}");
    assert_eq!(plain.1, [("uninitialized-read", 7)]);
    let ways: [(&str, Save); 9] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("a byte order mark", |text| format!("\u{feff}{text}").into()),
        ("Latin-1", |text| text.replace("NAME", "Jos\u{e9}").chars().map(|it| it as u8).collect()),
        ("UTF-16", |text| {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
        ("Ctrl-Z", |text| format!("{text}\x1a").into()),
        ("no last newline", |text| text.trim_end().into()),
        ("spaces at the ends of lines", |text| text.replace('\n', " \t\n").into()),
        ("a backslash in a path", |text| text.replace("sub/", "sub\\").into()),
    ];
    for (name, save) in ways {
        assert_eq!(result(save), plain, "{name}");
    }
}
