//! The report in Chromium, and the graphs in Graphviz.

use std::process::Command;

use crate::sandbox::{Sandbox, eventually};
use crate::servers::python_tool;
use crate::support::{self, corpus, project};

/// Runs one check of `profile/checks.py` on the sandbox's `page.html`.
#[track_caller]
fn browse(sandbox: &Sandbox, check: &str) {
    let mut python = python_tool(sandbox, "python", "");
    python.arg(project("tests/external/profile/checks.py")).args([check, "page.html"]);
    // Chromium keeps a socket in this folder, whose path must be short.
    let short = tempfile::tempdir().unwrap();
    if let Err(failure) = support::run(python.env("TMPDIR", short.path())) {
        panic!("{check}: {failure}");
    }
    assert_eq!(sandbox.read("stray"), "");
}

/// clang 22 makes two functions of the kernel, and several passes change each.
const KERNEL: &str = "\
static int helper(int x) { int a[2] = {x, x * 2}; return a[0] + a[1]; }
kernel void scale(global int *p) { for (int i = 0; i < 4; i++) p[i] = helper(p[i]); }
";

fn page_of_kernel(options: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("k.cl", KERNEL)]);
    let mut command =
        sandbox.command(&format!("compile k.cl -o k.ll --report page.html {options}"));
    support::run(command.env("RESPIN_CLANG", "clang-22")).unwrap();
    sandbox
}

#[test]
fn the_page_works_by_keyboard_alone() {
    browse(&page_of_kernel(""), "keyboard");
}

#[test]
fn the_page_finds_what_it_shows_and_keeps_it_over_a_reload() {
    browse(&page_of_kernel(""), "search_and_reload");
}

#[test]
fn a_bar_opens_its_own_pass() {
    browse(&page_of_kernel("-j1"), "bars");
}

#[test]
fn the_page_of_a_failed_build_says_so_and_gives_no_false_advice() {
    // OpenCL 1.2 has no such fence, which shows only after passes have run.
    let source = "static void put(int *p) { *p = 1; }\nkernel void k(global int *g) { put(g);\n  \
                  atomic_work_item_fence(2, memory_order_seq_cst, memory_scope_device);\n}\n";
    let sandbox = Sandbox::with(&[("in/bad.cl", source), ("in/good.cl", KERNEL)]);
    let options = "--cl-std CL2.0 --target-env opencl1.2 --report page.html";
    sandbox.run(&format!("compile in/bad.cl -o out.ll {options}")).fails(1, "error[");
    browse(&sandbox, "failed");
    sandbox.run(&format!("batch in -o out --no-cache {options}")).fails(1, "1 failed");
    browse(&sandbox, "failed_batch");
    sandbox.write("respin.toml", "nonsense");
    sandbox.run("compile in/good.cl -o out.ll --report page.html").fails(2, "invalid-config");
    browse(&sandbox, "never_started");
}

const HOSTILE: &str = r#"<img src=x onerror=\22window.attacked=1\22></script><!--&amp;\5C"#;

fn hostile(shift: u32) -> String {
    format!(
        "define internal i32 @\"{HOSTILE}\"(i32 %x) {{\n  %\"{HOSTILE}\" = shl i32 %x, {shift}\n  \
         ret i32 %\"{HOSTILE}\"\n}}\n\
         define i32 @k(i32 %x) {{\n  %r = call i32 @\"{HOSTILE}\"(i32 %x)\n  ret i32 %r\n}}\n\
         define void @alone() {{\n  ret void\n}}\n"
    )
}

#[test]
fn the_page_explains_an_edit_and_keeps_names_as_text() {
    let sandbox = Sandbox::with(&[("<i>.ll", &hostile(3))]);
    let mut watch = sandbox.watch("<i>.ll -j1 --report page.html");
    watch.next();
    // Looking at these takes CPU time, which is no part of the next build.
    for _ in 0..4000 {
        sandbox.write("unrelated", "x");
    }
    sandbox.save("<i>.ll", hostile(4));
    eventually(|| sandbox.read("page.html").contains("\"cause\":\"body\"").then_some(())).unwrap();
    browse(&sandbox, "after_edit");
}

#[test]
fn the_page_of_a_large_module_is_bounded_and_lists_every_function() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("compile -o out.ll --report page.html");
    support::run(command.arg(corpus("big/big.ll"))).unwrap();
    assert!(sandbox.read("page.html").len() < 16 << 20);
    browse(&sandbox, "large");
}

#[test]
fn the_page_of_a_batch_shows_modules_and_the_cache() {
    let sandbox = Sandbox::new();
    for check in ["cold_batch", "warm_batch"] {
        let mut command = sandbox.command("batch -o out --cache cache --report page.html");
        support::run(command.arg(corpus("apps"))).unwrap();
        assert!(sandbox.read("page.html").len() < 24 << 20);
        browse(&sandbox, check);
    }
}

#[test]
fn graphviz_reads_the_graphs() {
    let sandbox = Sandbox::with(&[("hostile.ll", &hostile(3))]);
    let draw = |input: std::path::PathBuf| {
        let mut command =
            sandbox.command("compile -O0 -o out.ll --dot-cfg cfg --dot-callgraph calls");
        support::run(command.arg(input)).unwrap();
        let draw = |name| support::run(Command::new("dot").arg("-Tsvg").arg(sandbox.path(name)));
        ["cfg", "calls"].map(|name| draw(name).unwrap())
    };
    for picture in draw(sandbox.path("hostile.ll")) {
        assert!(picture.contains("&amp;amp;\\5C") && !picture.contains("<img"), "{picture}");
    }
    assert!(draw(corpus("apps/darktable-bloom.ll")).iter().all(|it| it.contains("bloom_mix")));
}
