//! Which of LLVM's tools respin runs, and what it does when they fail. The tools here are scripts.
#![cfg(unix)]

use std::fs;
use std::path::PathBuf;

use crate::sandbox::{Ran, Sandbox, returning};

const TYPED: &str = "target triple = \"spir64\"\n@g = global i8* null\n";
const OPAQUE: &str = "target triple = \"spir-unknown-unknown\"\n@g = global ptr null\n";
const BITCODE: &str = r"BC\300\336";
/// How a file from LLVM 14 starts.
const FROM_14: &[u8] =
    b"BC\xc0\xde\x35\x14\0\0\x05\0\0\0\x62\x0c\x30\x24\x4a\x59\xbe\x66\x8d\xfb\xb4\xaf\x0b\x51";

fn ident(version: u32) -> String {
    format!("!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version {version}.0.1\"}}\n")
}

/// A sandbox whose `bin` has those programs. Each logs its arguments and writes its format's magic.
fn with_tools(programs: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in programs.split_whitespace() {
        let output = if name.starts_with("llvm-dis") { TYPED } else { BITCODE };
        sandbox.script(
            &format!("bin/{name}"),
            &format!("echo {name} \"$@\" >>log; printf '{output}'"),
        );
    }
    sandbox
}

fn run(sandbox: &Sandbox, line: &str) -> Ran {
    Ran::of(sandbox.command(line).env("PATH", sandbox.path("bin")))
}

#[test]
fn the_tool_follows_the_dialect() {
    let all = "llvm-as-14 llvm-as-15 llvm-as-16 llvm-as-19 llvm-as-22";
    for (programs, module, version, output, expected) in [
        (all, TYPED, None, "o.bc", "llvm-as-14"),
        (all, TYPED, Some(15), "o.bc", "llvm-as-15 -opaque-pointers=0"),
        (all, OPAQUE, Some(15), "o.bc", "llvm-as-15 -opaque-pointers=1"),
        (all, OPAQUE, Some(14), "o.bc", "llvm-as-22"),
        (all, OPAQUE, Some(18), "o.BC", "llvm-as-19"),
        (all, OPAQUE, None, "o --emit bc", "llvm-as-22"),
        ("llvm-as-16 llvm-as-22", TYPED, Some(14), "o.bc", "llvm-as-16 -opaque-pointers=0"),
        ("llvm-as-17 llvm-as-19", OPAQUE, Some(22), "o.bc", "llvm-as-19"),
        (all, OPAQUE, Some(22), "o.bc --llvm-version 14", "llvm-as-14"),
        (all, OPAQUE, Some(22), "o.bc --llvm-version 15", "llvm-as-15 -opaque-pointers=0"),
        (all, TYPED, Some(14), "o.bc --llvm-version 19", "llvm-as-19"),
        (all, TYPED, Some(14), "o.bc --llvm-version 18", "llvm-as-16 -opaque-pointers=1"),
        (all, OPAQUE, Some(22), "o.bc --llvm-version 21", "llvm-as-19"),
    ] {
        let sandbox = with_tools(programs);
        sandbox.write("in.ll", module.to_owned() + &version.map(ident).unwrap_or_default());
        run(&sandbox, &format!("compile in.ll -o {output}")).ok();
        let expected = format!("{expected} - -o -\n");
        assert_eq!(sandbox.read("log"), expected, "{module} {version:?} {output}");
    }
}

#[test]
fn bitcode_goes_to_its_producer_or_the_next_newer() {
    for (programs, expected) in [
        ("llvm-dis-14 llvm-dis-15 llvm-dis-22", "llvm-dis-14 - -o -\n"),
        ("llvm-dis-16 llvm-dis-22", "llvm-dis-16 -opaque-pointers=0 - -o -\n"),
    ] {
        let sandbox = with_tools(programs);
        sandbox.write("misnamed.ll", FROM_14);
        assert!(run(&sandbox, "compile misnamed.ll").ok().contains("i8* null"));
        assert_eq!(sandbox.read("log"), expected);
    }
}

#[test]
fn variables_name_the_tools() {
    let sandbox = with_tools("llvm-as-14 llvm-as-own");
    sandbox.write("in.ll", TYPED);
    let with = |value| {
        let mut command = sandbox.command("compile in.ll -o o.bc");
        Ran::of(command.env("PATH", sandbox.path("bin")).env("RESPIN_LLVM_AS", value))
    };
    with("llvm-as-own").ok();
    assert!(sandbox.read("log").ends_with("llvm-as-own - -o -\n"));
    with("absent").fails(2, "`absent`, which RESPIN_LLVM_AS names, is not a program");
}

#[test]
fn no_bitcode_is_newer_than_its_consumer() {
    let sandbox = with_tools("llvm-as-15 llvm-as-22");
    sandbox.write("in.ll", TYPED);
    let line = "compile in.ll -o out.bc --llvm-version 14";
    run(&sandbox, line).fails(2, "bitcode for LLVM 14 needs llvm-as 14, and there is none");

    sandbox.write("version", "15.0.6\n");
    let named = versioned_assembler(&sandbox, "");
    Ran::of(sandbox.command(line).env("RESPIN_LLVM_AS", named))
        .fails(2, "writes the bitcode of LLVM 15, which LLVM 14 cannot load");
    assert!(!sandbox.path("out.bc").exists());
}

/// `bin/llvm-as`, which wraps the LLVM that the file `version` names. It logs each real run, and
/// its bitcode ends in that version and in `mark`.
fn versioned_assembler(sandbox: &Sandbox, mark: &str) -> PathBuf {
    let body = format!(
        "read -r version <version\n\
         if [ \"$1\" = --version ]; then echo \"LLVM version $version\"; exit; fi\n\
         echo ran >>log; printf '{BITCODE}%s' \"$version\"{mark}"
    );
    sandbox.script("bin/llvm-as", &body)
}

#[test]
fn bitcode_is_cached_while_the_text_and_the_assembler_are_the_same() {
    let sandbox = Sandbox::new();
    // The module, the wrapped version, the wrapper's mark, and whether `llvm-as` has to run.
    for (module, version, mark, runs) in [
        (returning(1), "22.1.0", "a", true),
        (returning(1), "22.1.0", "a", false),
        (returning(1) + "; a comment\n", "22.1.0", "a", false),
        (returning(2), "22.1.0", "a", true),
        (returning(2), "22.1.1", "a", true),
        (returning(2), "22.1.1", "b", true),
        (returning(1), "22.1.0", "a", false),
    ] {
        sandbox.write("in/m.ll", &module);
        sandbox.write("version", format!("{version}\n"));
        sandbox.write("log", "");
        versioned_assembler(&sandbox, mark);
        run(&sandbox, "batch in -o out --emit bc --cache cache").fails(0, " 0 failed");
        assert_eq!(sandbox.read("log") == "ran\n", runs, "{module} {version} {mark}");
        let expected = [b"BC\xc0\xde", version.as_bytes(), mark.as_bytes()].concat();
        assert_eq!(fs::read(sandbox.path("out/m.bc")).unwrap(), expected);
    }
}

#[test]
fn a_disassembly_is_cached_and_a_refusal_is_not() {
    let sandbox = Sandbox::new();
    sandbox.write("in.bc", FROM_14);
    let body = format!(
        "[ \"$1\" = --version ] && exit; [ -e busy ] && exit 1; echo ran >>log; printf '{TYPED}'"
    );
    sandbox.script("bin/llvm-dis-14", &body);
    sandbox.write("busy", "");
    run(&sandbox, "compile in.bc --cache cache").fails(1, "cannot read the bitcode");
    fs::remove_file(sandbox.path("busy")).unwrap();
    for _ in 0..2 {
        assert!(run(&sandbox, "compile in.bc --cache cache").ok().contains("i8* null"));
        assert_eq!(sandbox.read("log"), "ran\n");
    }
}

#[test]
fn a_missing_tool_says_what_to_install() {
    let sandbox = with_tools("llvm-dis-22");
    sandbox.write("typed.ll", TYPED);
    sandbox.write("opaque.ll", OPAQUE.to_owned() + &ident(19));
    sandbox.write("in.bc", FROM_14);
    for (line, status, message) in [
        ("compile in.bc -o out", 2, "`apt install llvm-14`), or set RESPIN_LLVM_DIS"),
        ("compile typed.ll -o out.bc", 2, "`apt install llvm-14`), or set RESPIN_LLVM_AS"),
        ("watch opaque.ll -o out.bc", 2, "`apt install llvm-19`), or set RESPIN_LLVM_AS"),
    ] {
        run(&sandbox, line).fails(status, message);
    }
    assert_eq!(sandbox.names(), ["bin", "in.bc", "opaque.ll", "typed.ll"]);
}

#[test]
fn a_failing_tool_leaves_the_old_outputs() {
    for (script, message) in [
        (format!("printf '{BITCODE}'; echo 'LLVM ERROR: no' >&2; kill -KILL $$"), "crashed"),
        (format!("printf '{BITCODE}'; echo 'unknown intrinsic' >&2; exit 1"), "unknown intrinsic"),
        ("exit 0".into(), "gave no usable result"),
        ("echo text".into(), "gave no usable result"),
    ] {
        let sandbox = Sandbox::with(&[("in.ll", OPAQUE), ("out.bc", "old"), ("out.json", "old")]);
        sandbox.script("bin/llvm-as-22", &script);
        run(&sandbox, "compile in.ll -o out.bc --reflect out.json").fails(2, message);
        run(&sandbox, "compile in.ll --emit bc").fails(2, "set RESPIN_LLVM_AS");
        assert_eq!([sandbox.read("out.bc"), sandbox.read("out.json")], ["old", "old"]);
        assert_eq!(sandbox.names(), ["bin", "in.ll", "out.bc", "out.json"]);
    }
}

#[test]
fn an_llvm_that_rejects_the_text_hands_it_to_the_next() {
    let sandbox = with_tools("llvm-as-22");
    sandbox.script("bin/llvm-as-19", "echo 'expected a type' >&2; exit 1");
    sandbox.write("in.ll", OPAQUE.to_owned() + &ident(19));
    run(&sandbox, "compile in.ll -o out.bc").ok();
    assert_eq!(fs::read(sandbox.path("out.bc")).unwrap(), b"BC\xc0\xde");
    sandbox.script("bin/llvm-as-22", "exit 1");
    run(&sandbox, "compile in.ll -o out.bc").fails(2, "expected a type");
}

#[test]
#[cfg(target_os = "linux")]
fn binary_output_stays_off_terminals() {
    let sandbox = with_tools("llvm-as-14");
    sandbox.write("in.ll", TYPED);
    // Opening this makes a new pseudo-terminal.
    let terminal = fs::File::options().write(true).open("/dev/ptmx").unwrap();
    let mut command = sandbox.command("compile in.ll --emit bc");
    Ran::of(command.stdout(terminal)).fails(2, "not written to a terminal");
    run(&sandbox, "compile in.ll --emit bc -o /dev/ptmx").fails(2, "not written to a terminal");
    run(&sandbox, "compile in.ll --emit bc -o /dev/null").ok();
}
