//! The report in Chromium, and the graphs in Graphviz.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::sandbox::{Sandbox, eventually};
use crate::support::{self, corpus};

/// Opens the sandbox's `page`, and runs one function of `checks.js` in it.
fn browse(sandbox: &Sandbox, check: &str) {
    let (page, checks) = (sandbox.read("page"), include_str!("profile/checks.js"));
    let trap = "<head><script>var faults = []; onerror = (text) => faults.push(text)</script>";
    let page = page.replacen("<head>", trap, 1);
    sandbox.write("checked.html", format!("{page}<script>{checks}\nrun({check})</script>"));
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--window-size=1400,1000",
        "--dump-dom",
    ]);
    // Chromium refuses to start its sandbox as root.
    if fs::metadata(sandbox.path("page")).unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", sandbox.path("browser").display()));
    let dom =
        support::run(chromium.arg(crate::editor::uri(&sandbox.path("checked.html")))).unwrap();
    let verdict = dom.rsplit_once("<output>").and_then(|rest| rest.1.split_once("</output>"));
    assert_eq!(verdict.map(|verdict| verdict.0), Some("passed"));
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
    let mut watch = sandbox.watch("<i>.ll --report page");
    watch.next();
    sandbox.save("<i>.ll", hostile(4));
    eventually(|| sandbox.read("page").contains("\"cause\":\"body\"").then_some(())).unwrap();
    browse(&sandbox, "afterEdit");
}

#[test]
fn the_page_of_a_large_module_is_bounded_and_lists_every_function() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("compile -o out.ll --report page");
    support::run(command.arg(corpus("big/big.ll"))).unwrap();
    assert!(sandbox.read("page").len() < 16 << 20);
    browse(&sandbox, "large");
}

#[test]
fn the_page_of_a_batch_shows_modules_and_the_cache() {
    let sandbox = Sandbox::new();
    for check in ["coldBatch", "warmBatch"] {
        let mut command = sandbox.command("batch -o out --cache cache --report page");
        support::run(command.arg(corpus("apps"))).unwrap();
        assert!(sandbox.read("page").len() < 24 << 20);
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
