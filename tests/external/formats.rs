//! Bitcode and SPIR-V through LLVM's real tools, and what real consumers make of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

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
    let newer = ["llvm-dis-15", "llvm-as=llvm-as-15", "llvm-spirv-15", "llvm-dis-22", "llvm-as-22"];
    let newer = path_with(&sandbox, "newer", &newer);
    compile(&newer, "compile in.bc -o out.bc").ok();
    assert_eq!(dialect(&sandbox.path("out.bc")), (15, true));
    compile(&newer, "compile in.bc -o out.spv").ok();
    run(Command::new("spirv-val").arg(sandbox.path("out.spv"))).unwrap();

    // Losing the types is the user's choice.
    let newest = path_with(&sandbox, "newest", &["llvm-dis-22", "llvm-as-22", "llc-22"]);
    compile(&newest, "compile in.bc").fails(2, "apt install llvm-14");
    sandbox.run("compile in.bc -o typed.ll").ok();
    compile(&newest, "compile typed.ll -o lost.bc")
        .fails(2, "typed pointers needs llvm-as 14 to 16");
    compile(&newest, "compile typed.ll -o lost.spv").fails(2, "apt install llvm-spirv-14");
    let mut named = sandbox.command("compile in.bc -o lost.bc");
    Ran::of(named.env("PATH", &newest).env("RESPIN_LLVM_DIS", "llvm-dis-22")).ok();
    assert_eq!(dialect(&sandbox.path("lost.bc")), (22, false));
}

#[test]
fn each_clang_s_output_becomes_valid_spirv() {
    for (clang, target) in
        [(14, "spir64"), (15, "spir"), (19, "spir64"), (22, "spir64"), (22, "spir")]
    {
        let sandbox = Sandbox::with(&[("k.cl", SOURCE)]);
        // LLVM 22 does not read the text of 19's debug info.
        let debug = if clang == 19 { "-g" } else { "" };
        let mut command =
            sandbox.command(&format!("compile k.cl {debug} -o k.spv -- --target={target}"));
        Ran::of(command.env("RESPIN_CLANG", format!("clang-{clang}"))).ok();
        run(Command::new("spirv-val").arg(sandbox.path("k.spv"))).unwrap();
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
    run(Command::new("spirv-val").arg(sandbox.path("out.spv"))).unwrap();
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

/// Calls `check` with the name and clang 14's bitcode of every `step`th module of `apps`.
fn for_each_typed_app(step: usize, check: impl Fn(&str, &Path) -> Outcome + Sync) {
    let manifest = fs::read_to_string(corpus("apps/manifest.tsv")).unwrap();
    let rows = manifest.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    for_each(&sample(rows.collect(), step), |row| {
        let folder = scratch();
        let bitcode = folder.path().join("in.bc");
        // The manifest quotes its flags for a shell.
        let script =
            format!(r#"clang-14 {} "$0" -o "$1.ll" && llvm-as-14 "$1.ll" -o "$1""#, row[3]);
        run(Command::new("sh")
            .current_dir(corpus(""))
            .args(["-c", &script, row[1]])
            .arg(&bitcode))?;
        check(row[0], &bitcode)
    });
}

#[test]
fn typed_pointers_become_valid_spirv() {
    for_each_typed_app(5, |_, bitcode| {
        let file = bitcode.with_file_name("out.spv");
        run(respin().arg("compile").arg(bitcode).arg("-o").arg(&file))?;
        run(Command::new("spirv-val").arg(file)).map(drop)
    });
    let (shapes, folder) = (project("testdata/passes/spirv-prepare/shapes.ll"), scratch());
    let (input, file) = (folder.path().join("in.ll"), folder.path().join("out.spv"));
    fs::write(
        &input,
        [&read(&shapes)[..], b"define void @typed(i8* %p) {\n  ret void\n}\n"].concat(),
    )
    .unwrap();
    run(respin().args(["compile", "-O0"]).arg(input).arg("-o").arg(&file)).unwrap();
    run(Command::new("spirv-val").arg(file)).unwrap();
}

#[test]
fn intel_s_compiler_builds_optimised_bitcode() {
    let built = AtomicUsize::new(0);
    for_each_typed_app(7, |name, original| {
        let (folder, optimised) = (original.with_file_name(""), original.with_file_name("out.bc"));
        run(respin().arg("compile").arg(original).arg("-o").arg(&optimised))?;
        let build = |bitcode: &Path| {
            let mut ocloc = Command::new("ocloc");
            ocloc.current_dir(&folder).args([
                "compile",
                "-llvm_input",
                "-device",
                "tgllp",
                "-file",
            ]);
            run(ocloc.arg(bitcode)).map(drop)
        };
        build(&optimised).map(|()| _ = built.fetch_add(1, Ordering::Relaxed)).or_else(|error| {
            eprintln!("ocloc rejects {name}");
            if build(original).is_ok() { Err(error) } else { Ok(()) }
        })
    });
    assert!(built.into_inner() > 0, "ocloc builds nothing, with or without respin");
}

#[test]
fn the_validator_accepts_as_much_spirv_as_after_opt() {
    let modules = sample(files(&corpus("apps"), "ll"), 3);
    let verdicts = |module: &PathBuf| {
        let folder = scratch();
        let (theirs, file) = (folder.path().join("opt.bc"), folder.path().join("k.spv"));
        let validate = |_| run(Command::new("spirv-val").arg(&file));
        let ours = run(respin().arg("compile").arg(module).arg("-o").arg(&file)).and_then(validate);
        run(Command::new("opt-22").arg("-O2").arg(module).arg("-o").arg(&theirs)).unwrap();
        let mut llc = Command::new("llc-22");
        llc.env("LLVM_DISABLE_SYMBOLIZATION", "1").args([
            "-O0",
            "-mtriple=spirv64",
            "-filetype=obj",
        ]);
        (ours, run(llc.arg(theirs).arg("-o").arg(&file)).and_then(validate))
    };
    let (ours, theirs): (Vec<_>, Vec<_>) = modules.par_iter().with_max_len(1).map(verdicts).unzip();
    let [valid, after_opt] = [&ours, &theirs].map(|all| all.iter().flatten().count());
    eprintln!("of {} modules, {valid} are valid, and {after_opt} after opt", modules.len());
    let errors: Vec<_> = ours.into_iter().filter_map(Result::err).collect();
    assert!(valid >= after_opt && after_opt > modules.len() / 2, "{}", errors.join("\n\n"));
}
