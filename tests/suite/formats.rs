//! Which of LLVM's tools respin runs, and what it does when they fail. The tools here are scripts.
#![cfg(unix)]

use std::fs;

use crate::sandbox::{Ran, Sandbox, returning};

const TYPED: &str = "target triple = \"spir64\"\n@g = global i8* null\n";
const OPAQUE: &str = "target triple = \"spir-unknown-unknown\"\n@g = global ptr null\n";
const BITCODE: &str = r"BC\300\336";
const SPIRV: &str = r"\003\002\043\007";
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
        let output = match name {
            _ if name.starts_with("llvm-dis") => TYPED,
            _ if name.starts_with("llvm-as") => BITCODE,
            _ => SPIRV,
        };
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
    let all = "llvm-as-14 llvm-as-15 llvm-as-16 llvm-as-19 llvm-as-22 \
               llvm-spirv-14 llvm-spirv-15 llvm-spirv-19 llc-19 llc-21 llc-22";
    let llc = "llc-22 -O0 -mtriple=spirv32 -filetype=obj";
    for (programs, module, version, output, expected) in [
        (all, TYPED, None, "o.bc", &["llvm-as-14"][..]),
        (all, TYPED, Some(15), "o.bc", &["llvm-as-15 -opaque-pointers=0"]),
        (all, OPAQUE, Some(15), "o.bc", &["llvm-as-15 -opaque-pointers=1"]),
        (all, OPAQUE, Some(14), "o.bc", &["llvm-as-22"]),
        (all, OPAQUE, Some(18), "o.BC", &["llvm-as-19"]),
        (all, OPAQUE, None, "o --emit bc", &["llvm-as-22"]),
        ("llvm-as-16 llvm-as-22", TYPED, Some(14), "o.bc", &["llvm-as-16 -opaque-pointers=0"]),
        ("llvm-as-17 llvm-as-19", OPAQUE, Some(22), "o.bc", &["llvm-as-19"]),
        (all, TYPED, Some(14), "o.spv", &["llvm-as-14", "llvm-spirv-14 --spirv-max-version=1.3"]),
        (
            all,
            TYPED,
            Some(16),
            "o.spv",
            &["llvm-as-15 -opaque-pointers=0", "llvm-spirv-15 --spirv-max-version=1.3"],
        ),
        (all, OPAQUE, Some(19), "o.bc --emit spv", &["llvm-as-19", llc]),
        (all, OPAQUE, Some(22), "o.spv", &[llc]),
        ("llc-22", OPAQUE, Some(19), "o.spv", &[llc]),
        (
            "llvm-as-19 llvm-spirv-19 llc-19",
            OPAQUE,
            Some(19),
            "o.spv",
            &["llvm-as-19", "llvm-spirv-19"],
        ),
    ] {
        let sandbox = with_tools(programs);
        sandbox.write("in.ll", module.to_owned() + &version.map(ident).unwrap_or_default());
        run(&sandbox, &format!("compile in.ll -o {output}")).ok();
        let expected: String = expected.iter().map(|call| format!("{call} - -o -\n")).collect();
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
    let sandbox = with_tools("llvm-as-14 llvm-spirv-14 llc-own");
    sandbox.write("in.ll", TYPED);
    let with = |value| {
        let mut command = sandbox.command("compile in.ll -o o.spv");
        Ran::of(command.env("PATH", sandbox.path("bin")).env("RESPIN_LLC", value))
    };
    with("llc-own").ok();
    assert!(sandbox.read("log").ends_with("llc-own -O0 -mtriple=spirv64 -filetype=obj - -o -\n"));
    with("absent").fails(2, "`absent`, which RESPIN_LLC names, is not a program");
}

#[test]
fn a_missing_tool_says_what_to_install() {
    let sandbox = with_tools("llvm-dis-22 llc-19");
    sandbox.write("typed.ll", TYPED);
    sandbox.write("opaque.ll", OPAQUE.to_owned() + &ident(19));
    sandbox.write("in.bc", FROM_14);
    sandbox.write("host.ll", returning(1));
    for (line, status, message) in [
        ("compile in.bc -o out", 2, "`apt install llvm-14`), or set RESPIN_LLVM_DIS"),
        ("compile typed.ll -o out.bc", 2, "`apt install llvm-14`), or set RESPIN_LLVM_AS"),
        ("watch opaque.ll -o out.bc", 2, "`apt install llvm-19`), or set RESPIN_LLVM_AS"),
        (
            "compile typed.ll -o out.spv",
            2,
            "`apt install llvm-spirv-14`), or set RESPIN_LLVM_SPIRV",
        ),
        ("compile opaque.ll -o out.spv", 2, "`apt install llvm-22`), or set RESPIN_LLC"),
        ("compile host.ll -o out.spv", 1, "needs a SPIR module, and this one has no target"),
    ] {
        run(&sandbox, line).fails(status, message);
    }
    assert_eq!(sandbox.names(), ["bin", "host.ll", "in.bc", "opaque.ll", "typed.ll"]);
}

#[test]
fn a_failing_tool_leaves_the_old_outputs() {
    for (script, message) in [
        (format!("printf '{SPIRV}'; echo 'LLVM ERROR: no' >&2; kill -KILL $$"), "crashed"),
        (format!("printf '{SPIRV}'; echo 'unknown intrinsic' >&2; exit 1"), "unknown intrinsic"),
        ("exit 0".into(), "gave no usable result"),
        ("echo text".into(), "gave no usable result"),
    ] {
        let sandbox = Sandbox::with(&[("in.ll", OPAQUE), ("out.spv", "old"), ("out.json", "old")]);
        sandbox.script("bin/llc-22", &script);
        run(&sandbox, "compile in.ll -o out.spv --reflect out.json").fails(2, message);
        run(&sandbox, "compile in.ll --emit spv").fails(2, "set RESPIN_LLC");
        assert_eq!([sandbox.read("out.spv"), sandbox.read("out.json")], ["old", "old"]);
        assert_eq!(sandbox.names(), ["bin", "in.ll", "out.json", "out.spv"]);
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
