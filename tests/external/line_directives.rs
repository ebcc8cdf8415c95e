//! Diagnostics under `#line` and line markers, on the command line and in the editor.

use serde_json::json;

use crate::editor::{Editor, capable, range, uri};
use crate::sandbox::{Ran, Sandbox, place};

/// Each kernel has a warning of clang's and a lint. The second is numbered as the first is.
const SOURCE: &str = r#"#include "h.h"
kernel void a(global int *p) { int u; p[0] = u; p[1] == 1; }
#line 2
kernel void b(global int *p) { int v; p[0] = v; p[1] == 2; }
#line 1 "template.cl"
kernel void c(global int *p) { int w; p[0] = w; p[1] == 3; }
# 40 "gone.cl"
kernel void d(global int *p) { int x; p[0] = x; p[1] == 4; }
// respin: allow(uninitialized-read)
kernel void e(global int *p) { int y; p[0] = y; }
"#;

fn sandbox() -> Sandbox {
    let decoy = "// respin: allow(uninitialized-read) is in a file that clang never reads.\n";
    Sandbox::with(&[("k.cl", SOURCE), ("h.h", "#line 100\n"), ("template.cl", decoy)])
}

#[test]
fn places_are_named_as_clang_does_and_quoted_as_they_stand() {
    let sandbox = sandbox();
    for clang in ["clang-14", "clang-22"] {
        let run = |options: &str| {
            let mut command = sandbox.command(&format!("compile k.cl -o k.ll {options}"));
            Ran::of(command.env("RESPIN_CLANG", clang))
        };
        let lines = ["k.cl:2", "k.cl:2", "template.cl:1", "gone.cl:40"];
        let expected = [54, 46].map(|column| lines.map(|line| format!("{line}:{column}"))).concat();
        let places: Vec<_> = run("--message-format json").diagnostics().iter().map(place).collect();
        assert_eq!(places, expected, "{clang}");

        // The second time, clang's messages come from the cache.
        for options in ["--cache cache", "--cache cache"] {
            let shown = run(options).stderr;
            let quoted = shown.split("kernel void ").skip(1).map(|rest| &rest[..1]);
            assert_eq!(String::from_iter(quoted), "abcdabcd", "{shown}");
            assert_eq!(shown.matches(" ^^^^^^^^^\n").count(), 4, "{shown}");
            assert!(!shown.contains("never reads"), "{shown}");
        }
    }
}

#[test]
fn the_editor_marks_the_text_that_it_shows() {
    let sandbox = sandbox();
    let mut editor = Editor::spawn(&mut sandbox.command("lsp --frontend clang"));
    editor.initialize(json!({"capabilities": capable(), "rootUri": uri(&sandbox.path(""))}));
    let document = uri(&sandbox.path("k.cl"));
    editor.open(&document, SOURCE);
    for shift in [0, 1] {
        let lines = [1, 3, 5, 7].map(|line| line + shift);
        let marks = |columns: [u32; 2]| {
            lines.map(|line| format!("{line}:{}-{line}:{}", columns[0], columns[1]))
        };
        let found: Vec<_> = editor.diagnostics(&document).iter().map(range).collect();
        assert_eq!(found, [marks([48, 57]), marks([45, 46])].concat());
        for line in lines {
            assert!(editor.hover(&document, (line, 12)).contains("instruction"), "{line}");
        }
        editor.edit(&document, (1, 0), (1, 0), "\n");
    }
}
