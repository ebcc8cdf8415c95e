//! Each command works from source with no other program.

use std::process::Command;

use crate::editor::{Editor, capable, uri};
use crate::sandbox::{Ran, Sandbox};

const KERNEL: &str = "#include \"value.h\"
kernel void k(global int *out) {
  int unset;
  out[0] = VALUE;
  out[1] = unset;
}
";

fn project() -> Sandbox {
    Sandbox::with(&[("k.cl", KERNEL), ("value.h", "#define VALUE 41\n")])
}

fn without_tools(command: &mut Command) -> &mut Command {
    command.env("PATH", "").env_remove("RESPIN_CLANG")
}

#[test]
fn check_places_a_finding() {
    let sandbox = project();
    let ran = Ran::of(without_tools(&mut sandbox.command("check k.cl --message-format short")));
    assert!(ran.stderr.starts_with("k.cl:5:12: warning[uninitialized-read]"), "{ran:?}");
}

#[test]
fn the_cache_sees_headers_and_options() {
    let sandbox = project();
    for (header, option, stored) in
        [("41", "", 41), ("42", "", 42), ("N", "-D N=43", 43), ("N", "-D N=44", 44), ("41", "", 41)]
    {
        sandbox.write("value.h", format!("#define VALUE {header}\n"));
        let line = format!("batch --cache cache -o out k.cl {option}");
        Ran::of(without_tools(&mut sandbox.command(&line))).fails(0, " 0 failed");
        assert!(sandbox.read("out/k.ll").contains(&format!("store i32 {stored},")));
    }
}

#[test]
fn the_cache_sees_a_header_that_hides_another() {
    let sandbox = Sandbox::with(&[("k.cl", KERNEL), ("far/value.h", "#define VALUE 41\n")]);
    let assert_stores = |stored: u32| {
        let line = "batch --cache cache -o out k.cl -I near -I far";
        Ran::of(without_tools(&mut sandbox.command(line))).fails(0, " 0 failed");
        assert!(sandbox.read("out/k.ll").contains(&format!("store i32 {stored},")));
    };
    assert_stores(41);
    sandbox.write("near/value.h", "#define VALUE 42\n");
    assert_stores(42);
    sandbox.write("value.h", "#define VALUE 43\n");
    assert_stores(43);
    std::fs::remove_file(sandbox.path("value.h")).unwrap();
    assert_stores(42);
}

#[cfg(unix)]
#[test]
fn watch_follows_a_header() {
    let sandbox = project();
    let mut watch = sandbox.watch_with("k.cl", |command| _ = without_tools(command));
    watch.outputs("store i32 41,");
    sandbox.save("value.h", "#define VALUE nothing\n");
    watch.fails("`nothing`");
    sandbox.save("value.h", "#define VALUE 42\n");
    watch.outputs("store i32 42,");
}

#[test]
fn the_language_server_follows_keystrokes() {
    let sandbox = project();
    let mut editor = Editor::start(without_tools(&mut sandbox.command("lsp --stdio")), capable());
    let uri = uri(&sandbox.path("k.cl"));
    editor.open(&uri, KERNEL);
    editor.expect(&uri, &["uninitialized-read 4"]);
    editor.edit(&uri, (3, 0), (3, 0), "\n");
    editor.expect(&uri, &["uninitialized-read 5"]);
    editor.edit(&uri, (3, 0), (3, 0), "typo;");
    editor.expect(&uri, &["invalid-opencl-c 3"]);
}

#[test]
fn time_passes_lists_the_front_end() {
    let ran = project().run("compile k.cl -o k.ll --time-passes");
    for row in ["outline", "preprocess", "parse"] {
        assert!(ran.stderr.lines().any(|line| line.ends_with(&format!(" {row}"))), "{ran:?}");
    }
}

#[cfg(unix)]
#[test]
fn why_says_what_was_read_again() {
    let source = "#include \"value.h\"\nint other(void) { return 1; }\n\
                  kernel void k(global int *out) { *out = VALUE; }\n";
    let sandbox = project();
    sandbox.write("k.cl", source);
    let mut watch = sandbox.watch_with("k.cl --why", |command| _ = without_tools(command));
    watch.outputs("store i32 41,");
    let said = |count: usize| {
        let stderr = sandbox.read("stderr");
        let lines: Vec<_> = stderr.lines().filter_map(|it| it.strip_prefix("  source: ")).collect();
        (lines.len() >= count).then(|| lines.join("\n"))
    };
    sandbox.save("value.h", "#define VALUE 42\n");
    watch.expect(|| said(2));
    sandbox.save("k.cl", source.replace("return 1", "return 2"));
    let expected = "the outline was read again, as `value.h` changed\n\
                    `k` was read again, as the macro `VALUE` changed\n\
                    `other` was read again, as its text changed";
    assert_eq!(watch.expect(|| said(3)), expected);
}
