//! No command replaces a source, a header or a setting, and each replaces its own earlier output.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;

use regex::Regex;

use crate::sandbox::{Ran, Sandbox, phase, returning};

const KERNEL: &str = "kernel void k(global int *out) { *out = 1; }\n";
const DATABASE: &str = r#"[{"directory": ".", "file": "in.ll", "command": "cc"}]"#;
/// A header with nothing in it that only C has.
const TABLE: &str = "1, 2, 3\n";

/// Each option that names a file which is no module.
const REPORTS: [&str; 12] = [
    "compile in.ll -o /dev/null --reflect",
    "compile in.ll -o /dev/null --emit-phase-signature",
    "compile in.ll -o /dev/null --stats",
    "compile in.ll -o /dev/null --trace",
    "compile in.ll -o /dev/null --report",
    "compile in.ll -o /dev/null --dot-cfg",
    "compile in.ll -o /dev/null --dot-callgraph",
    "check in.ll --sarif",
    "check in.ll --trace",
    "batch in.ll -o /dev/null --no-cache --stats",
    "batch in.ll -o /dev/null --no-cache --report",
    "lsp --trace",
];

/// Runs a command that must be refused, and must leave every file that was there as it was.
#[track_caller]
fn refuses(sandbox: &Sandbox, line: &str, message: &str) {
    let before = sandbox.tree("");
    let mut command = sandbox.command(line);
    let ran = Ran::of(command.env("RESPIN_CLANG", sandbox.path("clang")));
    assert!(ran.status == 2 && ran.stderr.contains(message), "{line}: {ran:#?}");
    let mut after: BTreeMap<_, _> = sandbox.tree("");
    after.retain(|name, _| before.contains_key(name));
    assert_eq!(after, before, "{line}");
}

/// Adds a stand-in for clang, for which a source is the list of its headers. One named `bad*` fails.
fn add_clang(sandbox: &Sandbox) {
    let body = r#"[ "$1" = --version ] && echo 'clang version 22.0.0' && exit
        while [ "$1" != -MF ]; do shift; done
        rule=$2
        for source; do :; done
        echo "respin-output: $source $(cat "$source")" >"$rule"
        case $source in bad*) echo "$source:1:1: error: no" >&2; exit 1;; esac
        echo 'define void @f() { ret void }'"#;
    sandbox.script("clang", body);
}

fn run_with_clang(sandbox: &Sandbox, line: &str) -> Ran {
    Ran::of(sandbox.command(line).env("RESPIN_CLANG", sandbox.path("clang")))
}

#[test]
fn files_that_the_run_does_not_read_are_known_by_name_or_contents() {
    let sandbox = Sandbox::with(&[
        ("in.ll", &phase(Some("0.5"))),
        ("other.cl", KERNEL),
        ("empty.H", ""),
        ("kernel.txt", KERNEL),
        ("macros.json", "\u{feff}\r\n#define A 1\r\n"),
        ("sub/respin.toml", "opt-level = 1"),
        ("sub/compile_commands.json", "[]"),
        ("renamed.json", DATABASE),
        ("other.ll", &returning(1)),
        ("module.txt", &returning(1)),
        ("table.dat", TABLE),
    ]);
    symlink("empty.H", sandbox.path("soft.json")).unwrap();
    fs::hard_link(sandbox.path("other.cl"), sandbox.path("hard.json")).unwrap();
    let precious = [
        "other.cl",
        "empty.H",
        "kernel.txt",
        "macros.json",
        "sub/respin.toml",
        "sub/compile_commands.json",
        "renamed.json",
        "soft.json",
        "hard.json",
    ];
    for file in precious {
        refuses(&sandbox, &format!("compile in.ll --emit ll -o {file}"), "would overwrite");
        refuses(&sandbox, &format!("watch in.ll -o {file}"), "would overwrite");
    }
    for option in REPORTS {
        for file in precious.into_iter().chain(["other.ll", "module.txt", "table.dat"]) {
            refuses(&sandbox, &format!("{option} {file}"), "would overwrite");
        }
        refuses(&sandbox, &format!("{option} new.cl"), "would be taken for a source");
        refuses(&sandbox, &format!("{option} respin.toml"), "a project's settings");
    }
}

#[test]
fn each_command_replaces_its_own_earlier_output_under_any_name() {
    let sandbox = Sandbox::with(&[("in.ll", &phase(Some("0.5")))]);
    let options = REPORTS.into_iter().filter(|line| !line.starts_with("lsp"));
    for (index, option) in options.chain(["compile in.ll -o"]).enumerate() {
        for value in ["0.5", "2.0"] {
            sandbox.write("in.ll", phase(Some(value)));
            let ran = sandbox.run(&format!("{option} {index}.mine"));
            assert_eq!(ran.status, 0, "{option}: {ran:?}");
            assert_ne!(sandbox.read(&format!("{index}.mine")), "");
        }
    }
    sandbox.run("compile in.ll -o /dev/null --emit-phase-signature sig").ok();
    sandbox.write("in.ll", phase(Some("4.0")));
    sandbox.run("compile in.ll -o /dev/null --phase-signature sig --emit-phase-signature sig").ok();
    refuses(&sandbox, "compile in.ll --phase-signature sig -o sig", "the phase signature `sig`");
}

#[test]
fn an_input_is_known_under_every_name() {
    let sandbox = Sandbox::with(&[("in.ll", &returning(1))]);
    fs::hard_link(sandbox.path("in.ll"), sandbox.path("hard.ll")).unwrap();
    symlink(".", sandbox.path("here")).unwrap();
    for name in ["hard.ll", "here/here/in.ll"] {
        refuses(&sandbox, &format!("compile in.ll -o {name}"), "would overwrite the input");
    }
    refuses(&sandbox, "watch later.ll -o here/later.ll", "would overwrite the input");
    let mut command = sandbox.command("compile - -o in.ll");
    Ran::of(command.stdin(File::open(sandbox.path("in.ll")).unwrap()))
        .fails(2, "would overwrite the input");
}

#[test]
fn a_header_of_any_looks_is_known_from_a_build_that_failed_or_was_cached() {
    let sandbox = Sandbox::with(&[("k.cl", "t.json"), ("bad.cl", "t.json"), ("t.json", TABLE)]);
    add_clang(&sandbox);
    run_with_clang(&sandbox, "compile k.cl --cache cache").ok();
    let cached = format!("k.cl --cache {}", sandbox.path("cache").display());
    for source in ["k.cl", "bad.cl", &cached] {
        for line in ["compile --stats", "compile --trace", "check --sarif", "check --report"] {
            let ran = run_with_clang(&sandbox, &format!("{line} t.json {source}"));
            assert!(ran.stderr.contains("would overwrite an included file"), "{line}: {ran:?}");
            assert_eq!((ran.status, &*sandbox.read("t.json")), (2, TABLE));
        }
    }
    sandbox.write("t.json", "");
    refuses(&sandbox, "compile k.cl --trace t.json", "would overwrite an included file");
    // Nothing includes this one.
    sandbox.write("old.json", TABLE);
    run_with_clang(&sandbox, "compile k.cl --trace old.json").ok();
    assert!(sandbox.read("old.json").ends_with("]\n"));
}

#[test]
fn a_batch_spares_a_header_that_only_another_module_includes() {
    for includer in ["z.cl", "bad.cl"] {
        for header in [TABLE, ""] {
            let sandbox = Sandbox::with(&[("a.cl", ""), (includer, "a.ll"), ("a.ll", header)]);
            add_clang(&sandbox);
            let line = format!("batch a.cl {includer} -o . --no-cache -j1");
            refuses(&sandbox, &line, "the output of `a.cl` would overwrite an included file");
        }
    }
    let sandbox = Sandbox::with(&[("a.cl", ""), ("z.cl", "a.ll"), ("a.ll", "#define V 1\n")]);
    add_clang(&sandbox);
    refuses(&sandbox, "batch a.cl -o . --no-cache", "would overwrite a source");
    // A shard cannot know what the others read.
    sandbox.write("a.ll", TABLE);
    refuses(&sandbox, "batch a.cl z.cl -o . --no-cache --shard 1/2", "may include it");

    sandbox.write("z.cl", "");
    run_with_clang(&sandbox, "batch a.cl z.cl -o . --no-cache").fails(0, "2 written");
    assert_eq!(sandbox.read("a.ll"), sandbox.read("z.ll"));
}

#[test]
fn equal_outputs_may_have_been_linked_to_save_space() {
    let sandbox = Sandbox::with(&[("in/a.ll", &returning(1)), ("in/b.ll", &returning(1))]);
    sandbox.batch("in -o out");
    fs::remove_file(sandbox.path("out/b.ll")).unwrap();
    fs::hard_link(sandbox.path("out/a.ll"), sandbox.path("out/b.ll")).unwrap();
    sandbox.write("in/b.ll", returning(2));
    assert_eq!(sandbox.batch("in -o out")["written"], 1);
    assert!(sandbox.read("out/a.ll").contains("ret i32 1"));
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let sandbox = Sandbox::with(&[("in.ll", &returning(1))]);
    for name in ["k.ptx", "k.O", "k.s", "k.cubin", "k.dxil", "k.metal", "k.cl", "k.ll.spvasm"] {
        refuses(&sandbox, &format!("compile in.ll -o {name}"), "which respin does not write");
        refuses(&sandbox, &format!("watch in.ll -o {name}"), "LLVM bitcode (.bc)");
    }
    let advises_emit =
        |name| sandbox.run(&format!("compile in.ll -o {name}")).stderr.contains("--emit");
    assert!(advises_emit("k.ptx") && !advises_emit("k.metal"));
    refuses(&sandbox, "compile in.ll -o k.metal --emit ll", "would be taken for a source");
    assert_eq!(sandbox.names(), ["in.ll"]);
    for name in ["k", "k.txt", "k.ll.tmp", "k.v2", "k.LL", "k.s --emit ll"] {
        sandbox.run(&format!("compile in.ll -o {name}")).ok();
        assert!(sandbox.read(name.split(' ').next().unwrap()).contains("ret i32 1"), "{name}");
    }
}

#[test]
fn no_other_code_opens_a_file_for_writing() {
    // These write only under names of their own: in the cache's folder, or in a temporary one.
    let exempt = ["cache", "cli/batch/cluster/python.rs", "lsp/view.rs", "toolchain/clang/job.rs"];
    let writes = r"File::(create|options)|OpenOptions|fs::(write|copy|rename)|\.persist";
    let writes = Regex::new(writes).unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut writers = Vec::new();
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&root).unwrap();
        if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
            let text = fs::read_to_string(entry.path()).unwrap();
            let code = text.split("\nmod tests {").next().unwrap();
            if writes.is_match(code) && !exempt.iter().any(|it| path.starts_with(it)) {
                writers.push(path.to_owned());
            }
        }
    }
    assert!(!writers.is_empty());
    writers.retain(|path| !path.starts_with("cli/output"));
    assert!(writers.is_empty(), "{writers:?} must claim their files from the `Guard`");
}

#[test]
fn a_file_in_utf16_is_known_by_its_text() {
    let sandbox = Sandbox::with(&[("in.ll", &returning(1))]);
    for (text, seems) in [(DATABASE, "a project's settings"), (&returning(1), "a module")] {
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        let bytes: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
        sandbox.write("saved.txt", &bytes);
        sandbox.run("check in.ll --sarif saved.txt").fails(2, seems);
        assert_eq!(fs::read(sandbox.path("saved.txt")).unwrap(), bytes);
    }
}
