//! The language server on OpenCL C, over the raw protocol and in Neovim.

use std::path::Path;
use std::process::Command;

use respin::{Build, FrontEnd, Options, Session, report};
use serde_json::{Value, json};

use crate::editor::{Editor, capable, range, uri};
use crate::front_ends::{BuiltIn, Clang};
use crate::sandbox::{Ran, Sandbox, eventually};
use crate::support::project;

const KERNEL: &str = "#include \"gain.h\"\nkernel void k(global int *p) {\n  p[0] = gain(2);\n}\n";
const GAIN: &str = "static int gain(int x) { return x * 3; }\n";

fn start(sandbox: &Sandbox) -> Editor {
    start_with(sandbox, "builtin")
}

fn start_with(sandbox: &Sandbox, front_end: &str) -> Editor {
    let mut editor = Editor::spawn(&mut sandbox.command(&format!("lsp --frontend {front_end}")));
    editor.initialize(json!({"capabilities": capable(), "rootUri": uri(&sandbox.path(""))}));
    editor
}

fn open(editor: &mut Editor, sandbox: &Sandbox, name: &str) -> String {
    let uri = uri(&sandbox.path(name));
    editor.open(&uri, &sandbox.read(name));
    uri
}

#[test]
fn the_front_end_the_passes_and_the_lints_report_on_unsaved_text() {
    report_on_unsaved_text("builtin", "invalid-opencl-c");
    report_on_unsaved_text("clang", "clang-error");
}

fn report_on_unsaved_text(front_end: &str, code: &str) {
    let sandbox = Sandbox::with(&[("respin.toml", "cl-std = 'CL2.0'\ntarget-env = 'opencl1.2'")]);
    let (mut editor, kernel) =
        (start_with(&sandbox, front_end), uri(&sandbox.path("né ver/saved.cl")));
    editor.open(&kernel, "kernel void k(global int *p) {\n  /* 😀 */ p[0] = what;\n}\n");
    assert_eq!(range(&editor.expect(&kernel, &[&format!("{code} 1")])[0]), "1:18-1:22");
    let fence =
        "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);";
    editor.edit(&kernel, (1, 11), (1, 99), fence);
    let found = editor.diagnostics(&kernel);
    assert!(found[0]["message"].as_str().unwrap().starts_with("OCL 2.0 builtin"), "{found:?}");
    assert_eq!(range(&found[0]), "1:11-1:33");
    editor.edit(&kernel, (1, 0), (1, 999), "if (get_local_id(0))\nbarrier(CLK_LOCAL_MEM_FENCE);");
    let found = editor.expect(&kernel, &["divergent-barrier 2"]).remove(0);
    assert_eq!(found["severity"], 2);
    assert_eq!(found["relatedInformation"][0]["location"]["uri"], kernel);
    sandbox.save("respin.toml", "[lints]\ndivergent-barrier = 'allow'");
    editor.expect(&kernel, &[]);
}

#[test]
fn headers_count_as_they_are_in_the_editor_or_else_on_disk() {
    let sandbox = Sandbox::with(&[("k.cl", KERNEL), ("gain.h", GAIN)]);
    let mut editor = start(&sandbox);
    let (kernel, header) =
        (open(&mut editor, &sandbox, "k.cl"), open(&mut editor, &sandbox, "gain.h"));
    editor.expect(&kernel, &[]);
    editor.edit(&header, (0, 36), (0, 37), "oops");
    assert_eq!(range(&editor.expect(&header, &["invalid-opencl-c 0"])[0]), "0:36-0:40");
    let found = editor.expect(&kernel, &["invalid-opencl-c 0"]).remove(0);
    assert!(found["message"].as_str().unwrap().starts_with("gain.h:1:37: `oops` is not"));
    assert_eq!(found["relatedInformation"][0]["location"]["uri"], header);
    editor.close(&header);
    editor.expect(&kernel, &[]);
    sandbox.write("gain.h", "#warning from disk\nint gain(int);");
    editor.expect(&kernel, &["opencl-c-warning 0"]);
    std::fs::remove_file(sandbox.path("gain.h")).unwrap();
    editor.expect(&kernel, &["invalid-opencl-c 0"]);
    editor.open(&header, GAIN);
    editor.expect(&kernel, &[]);
}

#[test]
fn a_header_is_checked_through_a_file_that_includes_it() {
    let sandbox = Sandbox::with(&[
        ("respin.toml", "[[override]]\nfiles = ['src']\ninclude = ['lib']"),
        ("src/k.cl", "#define T int\n#include <outer.h>\nkernel void k(void) { mistake; }\n"),
        ("lib/outer.h", "#include \"inner.cl\"\n"),
        ("lib/inner.cl", "T f(T x) {\n  return x % 2;\n}\n"),
        ("host.h", "#include <not/for/opencl.h>\n"),
    ]);
    let mut editor = start(&sandbox);
    for name in ["host.h", "lib/inner.cl"] {
        let uri = open(&mut editor, &sandbox, name);
        assert_eq!(editor.diagnostics(&uri), [] as [Value; 0]);
    }
    // An open includer comes before one on disk.
    editor.open(
        &uri(&sandbox.path("new.cl")),
        "#define T float\n#include \"lib/inner.cl\"\nkernel void k() {}",
    );
    editor.expect(&uri(&sandbox.path("lib/inner.cl")), &["invalid-opencl-c 1"]);
}

#[test]
fn a_compilation_database_is_found_and_reloaded() {
    let sandbox = Sandbox::with(&[("src/k.cl", KERNEL), ("a b/gain.h", GAIN)]);
    let mut editor = start(&sandbox);
    let kernel = open(&mut editor, &sandbox, "src/k.cl");
    editor.expect(&kernel, &["invalid-opencl-c 0"]);
    let cases = [
        (json!(["cc", "-I../a b", "-fplugin=none.so"]), &["dropped-option 0"][..]),
        (json!(["cc", "-isystem", "../a b", "-include", "../a b/gain.h"]), &["invalid-opencl-c 0"]),
    ];
    for (arguments, expected) in cases {
        let entry = json!({"directory": sandbox.path("build"), "file": "../src/k.cl", "arguments": arguments});
        sandbox.write("build/compile_commands.json", json!([entry]).to_string());
        editor.expect(&kernel, expected);
    }
    // A malformed one hides the other diagnostics only if it may be meant for this file.
    for unrelated in ["", "{}", r#"[{"file": 3}]"#] {
        sandbox.write("build/compile_commands.json", r#"[{"file": "k.cl""#);
        editor.expect(&kernel, &["invalid-config 0"]);
        sandbox.write("build/compile_commands.json", unrelated);
        editor.expect(&kernel, &["invalid-opencl-c 0"]);
    }
}

#[test]
fn functions_have_symbols_definitions_and_facts() {
    let source = "#include \"gain.h\"\n\
                  __attribute__((overloadable)) int f(int x) { return x; }\n\
                  __attribute__((overloadable)) int f(float x) { return x * x; }\n\
                  static void unused(void) {}\n\
                  kernel void k(global int *p) {\n\
                  local int tile[8]; int own[4];\n\
                  for (int i = 0; i < 4; i++) own[i] = gain(p[i]);\n\
                  tile[get_local_id(0)] = own[p[9]]; barrier(CLK_LOCAL_MEM_FENCE); p[0] = f(tile[1]);\n}\n";
    let sandbox =
        Sandbox::with(&[("k.cl", source), ("gain.h", GAIN), ("respin.toml", "abi = 'intel'")]);
    for front_end in [BuiltIn, Clang(14), Clang(22)] {
        let mut editor = Editor::start(front_end.select(&mut sandbox.command("lsp")), capable());
        let kernel = open(&mut editor, &sandbox, "k.cl");
        let hover = editor.hover(&kernel, (4, 12));
        for part in
            ["private memory: 16 bytes", "local memory: 32 bytes", "barriers: 1", "`localIdX`"]
        {
            assert!(hover.contains(part), "{hover}");
        }
        let lenses = editor.ask("codeLens", &kernel, (0, 0));
        let titles = [0, 1, 2].map(|index| {
            editor.request("codeLens/resolve", lenses[index].clone()).unwrap()["command"]["title"].take()
        });
        // The built-in front end freezes a float that it converts, as that may be out of range.
        let converts =
            format!("{} instructions after -O2", if front_end == BuiltIn { 4 } else { 3 });
        assert_eq!(titles, ["1 instruction after -O2", &converts, "not compiled"]);
        for _with_an_error_too in 0..2 {
            let definition = editor.ask("definition", &kernel, (6, 38))[0].take();
            assert_eq!(definition["uri"], uri(&sandbox.path("gain.h")));
            assert_eq!(range(&definition), "0:11-0:15");
            assert_eq!(editor.ask("documentSymbol", &kernel, (0, 0))[3]["name"], "k");
            editor.edit(&kernel, (7, 0), (7, 0), "half typed (");
        }
        assert_eq!(editor.hover(&kernel, (4, 12)), "");
    }
}

#[test]
fn an_edit_ends_the_clang_in_flight() {
    let sandbox = Sandbox::with(&[("k.cl", "kernel void k(void) {}\n")]);
    let script = "[ \"$1\" = --version ] || [ -e pid ] || { echo $$ >pid; exec sleep 600; }\nexec clang-22 \"$@\"";
    let clang = sandbox.script("clang", script);
    let mut editor = Editor::start(sandbox.command("lsp").env("RESPIN_CLANG", clang), json!({}));
    let kernel = open(&mut editor, &sandbox, "k.cl");
    let pid: u32 = eventually(|| sandbox.read("pid").trim().parse().ok()).unwrap();
    editor.edit(&kernel, (0, 0), (0, 0), "\n");
    assert_eq!(editor.next("textDocument/publishDiagnostics", |_| true)["version"], 2);
    assert!(!Path::new(&format!("/proc/{pid}")).exists());
}

#[test]
fn neovim_shows_it_all() {
    let kernel = "#include \"gain.h\"\nkernel void k(global int *p) {\n  /* é😀 */ p[0] = what;\n  \
                  if (get_local_id(0) < 4) barrier(CLK_LOCAL_MEM_FENCE);\n}\n";
    let sandbox = Sandbox::with(&[("kérnel one.cl", kernel), ("gain.h", GAIN)]);
    let programs = Path::new(env!("CARGO_BIN_EXE_respin")).with_file_name("");
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut nvim = Command::new("nvim");
    nvim.args(["--headless", "--clean", "-n", "-u"]).arg(project("docs/editors/respin.lua"));
    nvim.arg("-S").arg(project("testdata/editor/neovim.lua")).arg("kérnel one.cl");
    for folder in ["XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
        nvim.env(folder, sandbox.path(".home"));
    }
    let ran = Ran::of(nvim.current_dir(sandbox.path("")).env("PATH", path));
    assert_eq!(ran.stdout, "done", "{}", ran.stderr);
}

/// Builds, and compares with a fresh session. Returns the output.
fn build_as_a_fresh_session(session: &mut Session, unsaved: &[(&Path, &str)]) -> Option<String> {
    let mut fresh = Session::open(session.input(), session.options().clone()).unwrap();
    let [expected, found] = [&mut fresh, session].map(|session| {
        for (file, text) in unsaved {
            session.set_text(file, *text);
        }
        let Build { output, diagnostics, dependencies, .. } = session.build().unwrap();
        let shown = diagnostics.iter().map(|found| report::render(found, report::Format::Human));
        (shown.collect::<String>(), dependencies.read, output.map(|output| output.text()))
    });
    assert_eq!(found, expected);
    found.2
}

#[test]
fn headers_are_never_stale() {
    let source = "#define TWICE(x) ((x) + (x))\n#include <gain.h>\n#include \"../more.h\"\n\
                  kernel void k(global int *p, global half *h) {\n  \
                  p[__LINE__] = gain(TWICE(p[0])) + __COUNTER__ + sizeof(__FILE__);\n  \
                  h[0] = h[1] * h[2] + h[3];\n  wait();\n}\n";
    let more = "#pragma once\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL FP_CONTRACT OFF\n\
                #warning replayed\nconstant int first = __COUNTER__;\n\
                static void wait(void) { if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE); }\n";
    for front_end in [FrontEnd::BuiltIn, FrontEnd::Clang] {
        let sandbox = Sandbox::with(&[("src/k.cl", source), ("b/gain.h", GAIN), ("more.h", more)]);
        let mut options = Options { front_end: Some(front_end), ..Options::default() };
        options.clang.include_dirs = vec![sandbox.path("a"), sandbox.path("b")];
        let header = sandbox.path("more.h");
        let mut session = Session::open(sandbox.path("src/k.cl"), options).unwrap();
        let mut outputs = Vec::new();
        let mut build = |unsaved: &[(&Path, &str)]| {
            let output = build_as_a_fresh_session(&mut session, unsaved);
            assert!(!outputs.contains(&output), "{output:?}");
            outputs.push(output);
        };
        build(&[]);
        // The same length and the same time.
        let time = sandbox.path("b/gain.h").metadata().unwrap().modified().unwrap();
        sandbox.write("b/gain.h", GAIN.replace('3', "5"));
        std::fs::File::open(sandbox.path("b/gain.h")).unwrap().set_modified(time).unwrap();
        build(&[]);
        sandbox.write("a/gain.h", GAIN.replace('3', "7"));
        build(&[]);
        build(&[(&header, &more.replace("OFF", "ON "))]);
        build(&[(&header, "void open(void) {")]);
    }
}
