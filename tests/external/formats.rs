//! Bitcode through LLVM's real tools, and SPIR-V from each clang.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::khronos;
use crate::sandbox::{Ran, Sandbox, place};
use crate::support::*;

const SOURCE: &str = "\
kernel void k(global float *p, read_only image2d_t image) {
  p[get_global_id(0)] += read_imagef(image, (int2)(1, 2)).x;
}
";

/// A sandbox with `in.bc`, which that clang made of `source`.
fn with_bitcode(clang: u32, source: &str, options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(&[("k.cl", source)]);
    let mut command = Command::new(format!("clang-{clang}"));
    command.current_dir(sandbox.path("")).args(options);
    let line = "--target=spir64 -O2 -Xclang -disable-llvm-passes -c -emit-llvm k.cl -o in.bc";
    run(command.args(line.split(' '))).unwrap();
    sandbox
}

/// The major version that wrote some bitcode, and whether its pointers are typed.
fn dialect(bitcode: &Path) -> (u32, bool) {
    let dump = run(Command::new("llvm-bcanalyzer-22").arg("-dump").arg(bitcode)).unwrap();
    let version = dump.split_once("'LLVM").unwrap().1.split('.').next().unwrap();
    (version.parse().unwrap(), dump.contains("<POINTER "))
}

/// A `PATH` with only these programs, each as `name` or `name=target`.
fn path_with(sandbox: &Sandbox, folder: &str, programs: &[&str]) -> PathBuf {
    let folder = sandbox.path(folder);
    fs::create_dir(&folder).unwrap();
    for program in programs {
        let (name, target) = program.split_once('=').unwrap_or((program, program));
        std::os::unix::fs::symlink(Path::new("/usr/bin").join(target), folder.join(name)).unwrap();
    }
    folder
}

#[test]
fn bitcode_keeps_its_version_and_its_kind_of_pointer() {
    let opaque: &[&str] = &["-Xclang", "-opaque-pointers"];
    let cases = [
        (14, &[][..], true),
        (15, &[], true),
        (15, opaque, false),
        (19, &[], false),
        (22, &["-g"], false),
    ];
    for (clang, options, is_typed) in cases {
        let sandbox = with_bitcode(clang, SOURCE, options);
        sandbox.run("compile in.bc -o out.bc").ok();
        assert_eq!(dialect(&sandbox.path("out.bc")), (clang, is_typed));
        let text = sandbox.run("compile in.bc -o out.ll").ok() + &sandbox.read("out.ll");
        assert_eq!(text.contains("float addrspace(1)*"), is_typed, "{text}");
        assert!(!text.contains("alloca"), "{text}");

        // By way of text, which has only `!llvm.ident` to go by; and by way of pipes.
        sandbox.run("compile in.bc --passes none -o in.ll").ok();
        sandbox.run("compile in.ll --emit bc -o by-text").ok();
        assert_eq!(dialect(&sandbox.path("by-text")), (clang, is_typed));
        let piped =
            spawn(respin().args(["compile", "-", "--emit", "bc"]), &read(&sandbox.path("in.bc")));
        assert!(piped.stdout == read(&sandbox.path("out.bc")), "clang {clang}");
    }
}

#[test]
fn text_that_a_newer_llvm_printed_goes_to_that_llvm() {
    for clang in [14, 19] {
        let sandbox = with_bitcode(clang, SOURCE, &[]);
        let mut opt = Command::new("opt-22");
        sandbox.write("in.ll", run(opt.args(["-O2", "-S"]).arg(sandbox.path("in.bc"))).unwrap());
        sandbox.run("compile in.ll -o out.bc").ok();
        assert_eq!(dialect(&sandbox.path("out.bc")), (22, false));
    }
}

#[test]
fn the_nearest_installed_llvm_stands_in() {
    let sandbox = with_bitcode(14, SOURCE, &[]);
    let compile = |path: &Path, line: &str| Ran::of(sandbox.command(line).env("PATH", path));
    let newer = ["llvm-dis-15", "llvm-as=llvm-as-15", "llvm-dis-22", "llvm-as-22"];
    let newer = path_with(&sandbox, "newer", &newer);
    compile(&newer, "compile in.bc -o out.bc").ok();
    assert_eq!(dialect(&sandbox.path("out.bc")), (15, true));

    // Losing the types is the user's choice.
    let newest = path_with(&sandbox, "newest", &["llvm-dis-22", "llvm-as-22"]);
    compile(&newest, "compile in.bc").fails(2, "apt install llvm-14");
    sandbox.run("compile in.bc -o typed.ll").ok();
    compile(&newest, "compile typed.ll -o lost.bc")
        .fails(2, "typed pointers needs llvm-as 14 to 16");
    let mut named = sandbox.command("compile in.bc -o lost.bc");
    Ran::of(named.env("PATH", &newest).env("RESPIN_LLVM_DIS", "llvm-dis-22")).ok();
    assert_eq!(dialect(&sandbox.path("lost.bc")), (22, false));
}

#[test]
fn spirv_needs_none_of_llvm_s_tools() {
    let sandbox = with_bitcode(22, SOURCE, &[]);
    sandbox.run("compile in.bc --passes none -o in.ll").ok();
    let nothing = path_with(&sandbox, "nothing", &[]);
    Ran::of(sandbox.command("compile in.ll -o out.spv").env("PATH", nothing)).ok();
    khronos::validate(&read(&sandbox.path("out.spv"))).unwrap();
}

#[test]
fn each_clang_s_output_becomes_valid_spirv() {
    for (clang, target) in
        [(14, "spir64"), (15, "spir"), (19, "spir64"), (22, "spir64"), (22, "spir")]
    {
        let sandbox = Sandbox::with(&[("k.cl", SOURCE)]);
        let mut command =
            sandbox.command(&format!("compile k.cl -g -o k.spv -- --target={target}"));
        Ran::of(command.env("RESPIN_CLANG", format!("clang-{clang}"))).ok();
        khronos::validate(&read(&sandbox.path("k.spv"))).unwrap();
        let text = run(Command::new("spirv-dis").arg(sandbox.path("k.spv"))).unwrap();
        let model = if target == "spir" { "Physical32 OpenCL" } else { "Physical64 OpenCL" };
        assert!(text.contains(model) && text.contains("OpImageRead"), "{text}");
    }
}

#[test]
fn lines_survive_from_spirv_to_valid_spirv() {
    let sandbox = with_bitcode(14, SOURCE, &["-gline-tables-only"]);
    run(Command::new("llvm-spirv-14").arg(sandbox.path("in.bc"))).unwrap();
    sandbox.run("compile in.spv -o out.spv").ok();
    khronos::validate(&read(&sandbox.path("out.spv"))).unwrap();
    let text = run(Command::new("spirv-dis").arg(sandbox.path("out.spv"))).unwrap();
    assert!(text.contains("OpLine") && text.contains("k.cl"), "{text}");
}

#[test]
fn errors_in_bitcode_say_where() {
    let source = "kernel void k() {\n  atomic_work_item_fence(2, memory_order_seq_cst, memory_scope_device);\n}\n";
    let line = "compile in.bc --target-env opencl1.2 --message-format json";
    let ran = with_bitcode(14, source, &["-cl-std=CL2.0", "-g"]).run(line);
    assert_eq!((ran.status, &*place(&ran.diagnostics()[0])), (1, "k.cl:2:3"));

    let sandbox = with_bitcode(14, source, &["-cl-std=CL2.0"]);
    let error = &sandbox.run(line).diagnostics()[0];
    let text =
        run(Command::new("llvm-dis-14").arg(sandbox.path("in.bc")).args(["-o", "-"])).unwrap();
    let (index, call) = text.lines().enumerate().find(|line| line.1.contains("  call")).unwrap();
    assert_eq!(error["file"], "in.bc");
    assert_eq!(
        error["notes"][0],
        format!("line {} of the disassembly, in @k: {}", index + 1, call.trim())
    );

    let bitcode = read(&sandbox.path("in.bc"));
    for length in [0, 4, 30, bitcode.len() / 2] {
        sandbox.write("cut.bc", &bitcode[..length]);
        sandbox.run("compile cut.bc -o out.ll").fails(1, "cannot read the bitcode");
    }
    assert!(!sandbox.path("out.ll").exists());
}

#[test]
fn watching_bitcode_redoes_only_what_changed() {
    let source = |n: u32| format!("int f() {{ return {n}; }}\nint g(int x) {{ return x + 1; }}\n");
    let sandbox = with_bitcode(14, &source(1), &[]);
    let mut watch = sandbox.watch("in.bc");
    watch.outputs("ret i32 1");
    sandbox.save("in.bc", read(&with_bitcode(14, &source(2), &[]).path("in.bc")));
    watch.outputs("ret i32 2");
    assert_eq!(watch.builds().last().unwrap()["recompiled"], serde_json::json!(["f"]));
}
