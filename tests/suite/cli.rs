//! `respin compile` and the options, through the binary.

use std::fs::File;

use respin::cli::parse_options;
use respin::{Abi, OptLevel, Options};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, json_lines, phase, place, returning};

const EXAMPLE: &str = include_str!("../../testdata/examples/scale.ll");

fn good() -> Sandbox {
    Sandbox::with(&[("in.ll", &returning(7))])
}

#[test]
fn the_example_is_lowered() {
    let sandbox = Sandbox::with(&[("scale.ll", EXAMPLE)]);
    let output = sandbox.run("compile scale.ll --target-env opencl1.2").ok();
    assert!(
        output.contains("fmul bfloat") && output.contains("@_Z9mem_fencej(i32 noundef 2)"),
        "{output}"
    );
    let calls = || output.lines().filter(|line| line.contains(" call "));
    assert!(calls().all(|call| !call.contains("__builtin_bf16") && !call.contains("item_fence")));
}

#[test]
fn every_way_in_and_out_gives_the_same_text() {
    let sandbox = good();
    let expected = sandbox.run("compile in.ll").ok();
    assert!(expected.contains("ret i32 7"));
    for options in ["-o -", "--emit ll", "-j1", "-j 3", "--verify-each", "-x ll -g -DX -Iy"] {
        assert_eq!(sandbox.run(&format!("compile in.ll {options}")).ok(), expected, "{options}");
    }
    let input = File::open(sandbox.path("in.ll")).unwrap();
    assert_eq!(Ran::of(sandbox.command("compile -").stdin(input)).ok(), expected);
    assert_eq!(sandbox.run("compile in.ll -o out.ll").ok(), "");
    assert_eq!(sandbox.read("out.ll"), expected);
    assert_eq!(sandbox.names(), ["in.ll", "out.ll"]);
}

#[test]
fn an_error_is_located_in_each_format_and_leaves_the_output_alone() {
    let sandbox = Sandbox::with(&[("in.ll", &returning("%nothing")), ("out.ll", "old")]);
    let human = sandbox.run("compile in.ll -o out.ll");
    human.fails(1, "┌─ in.ll:2:");
    assert!(human.stderr.contains("2 │   ret i32 %nothing\n") && !human.stderr.contains('\x1b'));

    let short = sandbox.run("compile in.ll -o out.ll --message-format short");
    let [json] = &sandbox.run("compile in.ll --message-format json").diagnostics()[..] else {
        panic!("not one diagnostic");
    };
    let (code, message) = (json["code"].as_str().unwrap(), json["message"].as_str().unwrap());
    assert_eq!(short.stderr, format!("{}: error[{code}]: {message}\n", place(json)));
    assert!(json["severity"] == "error" && json["line"] == 2 && json["notes"].is_array());
    assert_eq!(sandbox.read("out.ll"), "old");
    assert_eq!(sandbox.names(), ["in.ll", "out.ll"]);
}

#[test]
fn odd_bytes_and_huge_lines_are_shown_briefly() {
    let sandbox = Sandbox::new();
    let padding = " ".repeat(100_000);
    let line = format!("define i32 @f() {{\r\n{padding}ret i32 %nothing ; ");
    sandbox
        .write("in.ll", [line.as_bytes(), b"\xe9\x1b[2J", padding.as_bytes(), b"\r\n}"].concat());
    let ran = sandbox.run("compile in.ll");
    ran.fails(1, "ret i32 %nothing ; \u{fffd}\u{fffd}[2J");
    assert!(ran.stderr.contains("in.ll:2:1000") && ran.stderr.len() < 2000, "{ran:?}");
}

#[test]
fn truncated_input_is_located_on_a_line_that_exists() {
    let sandbox = Sandbox::with(&[("in.ll", "define void @f() {\n  ret void\n")]);
    let ran = sandbox.run("compile in.ll --message-format json");
    assert_eq!(ran.status, 1);
    assert!(ran.diagnostics().iter().all(|json| matches!(json["line"].as_u64(), Some(1 | 2))));
}

const WITH_DEBUG_INFO: &str = r#"declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)
define spir_kernel void @k() !dbg !4 {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 5, i32 2), !dbg !6
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!opencl.ocl.version = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.cl", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 2, i32 0}
!4 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = !DILocation(line: 2, column: 3, scope: !4)
"#;

#[test]
fn debug_info_leads_to_the_source() {
    let sandbox = Sandbox::with(&[("ir/k.ll", WITH_DEBUG_INFO)]);
    let compile = "compile ir/k.ll --target-env opencl1.2";
    let json = &sandbox.run(&format!("{compile} --message-format json")).diagnostics()[0];
    assert_eq!([place(json), place(&json["ir"])], ["k.cl:2:3", "ir/k.ll:3:3"]);
    let without_source = sandbox.run(compile);
    without_source.fails(1, "┌─ ir/k.ll:3:3");
    without_source.fails(1, "= at k.cl:2:3");

    sandbox.write("ir/k.cl", "kernel void k() {\n  atomic_work_item_fence(2, 5, 2);\n}\n");
    let with_source = sandbox.run(compile);
    with_source.fails(1, "┌─ ir/k.cl:2:3");
    with_source.fails(1, &format!("│   {}\n", "^".repeat("atomic_work_item_fence".len())));
    with_source.fails(1, "┌─ ir/k.ll:3:3");
}

#[test]
fn wrong_calls_have_status_2() {
    let sandbox = good();
    for (line, message) in [
        ("", "Usage"),
        ("compile", "<INPUT>"),
        ("watch in.ll", "--output"),
        ("watch - -o out.ll", "not a file"),
        ("compile in.ll -O7", "possible values: 0, 1, 2"),
        ("compile in.ll --target-env vulkan", "opencl1.2"),
        ("compile in.ll -cl-std=CL9", "CL2.0"),
        ("compile in.ll --passes ocl20to21", "Did you mean `ocl20to12`"),
        ("compile absent.ll", "cannot read `absent.ll`"),
        ("compile .", "cannot read `.`"),
        ("compile in.ll --spec-constant 3", "as in 3=0.5"),
        ("compile in.ll -o x --reflect x", "would overwrite the output"),
        ("compile in.ll --reflect -", "both go to standard output"),
        ("compile in.ll -o no/such/folder.ll", "cannot write `no/such/folder.ll`"),
        ("compile in.ll -o .", "cannot write `.`"),
        ("compile in.ll -o ./in.ll", "would overwrite the input"),
        ("compile in.ll --stats in.ll", "would overwrite the input"),
        ("compile in.ll --trace in.ll", "would overwrite the input"),
        ("compile in.ll -o x --emit-phase-signature x", "would overwrite the output"),
    ] {
        sandbox.run(line).fails(2, message);
    }
    assert_eq!(sandbox.read("in.ll"), returning(7));
    assert_eq!(sandbox.names(), ["in.ll"]);
}

#[test]
fn version_help_and_passes_are_printed() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.run("--version").ok(),
        format!("respin {}\n", respin::internal::cache::BUILD)
    );
    for line in ["--help", "compile --help", "watch -h"] {
        assert!(sandbox.run(line).ok().contains("Examples:"));
    }
    for command in ["compile", "watch", "check", "batch", "lsp"] {
        let summary = sandbox.run(&format!("{command} --help")).ok();
        let summary = summary.lines().next().unwrap();
        assert!(summary.len() > 9 && sandbox.run("--help").ok().contains(summary), "{summary}");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = sandbox.run(&format!("completions {shell}")).ok();
        assert!(script.contains("batch") && script.contains("target-env"), "{shell}");
    }
    let table = sandbox.run("passes").ok();
    assert!(table.contains("ocl20to12"));
    assert!(respin::internal::passes::PASSES.iter().all(|pass| table.contains(pass.summary)));
}

#[test]
fn option_words_become_options() {
    let parse = |line: &str| parse_options(&line.split_whitespace().collect::<Vec<_>>()).unwrap();
    assert_eq!(parse(""), Options::default());
    assert_eq!(parse("--passes none").recipe.passes, Some(Vec::new()));
    assert_eq!(parse("-O0 -O1").recipe.level, OptLevel::O1);
    assert_eq!(parse("-cl-opt-disable").recipe.level, OptLevel::O0);

    let recipe = parse("--abi intel --implicit-ids 2022 --bf16-select compare").recipe;
    assert_eq!(recipe.device.abi(), Abi::Intel);
    assert!(recipe.lowering.implicit_ids_2022 && recipe.lowering.bf16_select_compare);

    let clang = parse("-cl-std=cl2.0 -cl-mad-enable -Ia -I b -DX=1 -D Y -Werror -- -cl-x -o").clang;
    assert_eq!(clang.standard.as_deref(), Some("CL2.0"));
    assert_eq!(clang.include_dirs, ["a", "b"].map(std::path::PathBuf::from));
    assert_eq!(clang.defines, ["X=1", "Y"]);
    assert_eq!(clang.arguments, ["-cl-mad-enable", "-Werror", "-cl-x", "-o"]);

    for (line, wanted) in
        [("-g", true), ("-- -gdwarf-4", true), ("-g -- -g0", false), ("-- -gz", false)]
    {
        assert_eq!(parse(line).clang.wants_debug_info(), wanted, "{line}");
    }
    assert!(parse_options(&["--nonsense"]).unwrap_err().contains("--nonsense"));
}

#[test]
fn each_build_appends_its_statistics() {
    let sandbox = good();
    sandbox.write("bad.ll", "nonsense");
    sandbox.run("compile in.ll --passes igc-bfloat-funcs-resolution --stats log").ok();
    assert_eq!(sandbox.run("compile bad.ll --stats log").status, 1);
    let [good, bad] = &json_lines(&sandbox.read("log"))[..] else { panic!("not two lines") };
    assert!(good["ok"] == true && good["functions"] == 2 && good["parsed"] == 2);
    assert_eq!(good["recompiled"], json!(["f", "other"]));
    assert_eq!(bad["ok"], false);
    for name in ["frontend", "load", "passes", "print", "total"] {
        assert!(good["ms"][name].is_number() && bad["ms"][name].is_number());
    }
}

#[test]
fn the_trace_is_complete_after_success_and_after_an_error() {
    let sandbox = Sandbox::with(&[("scale.ll", EXAMPLE), ("bad.ll", "nonsense")]);
    let events = |line, status| {
        assert_eq!(sandbox.run(line).status, status);
        let events: Vec<Value> = serde_json::from_str(&sandbox.read("trace")).unwrap();
        assert!(events.iter().any(|event| event["name"] == "build" && event["ph"] == "X"));
        events
    };
    let is_pass_on_relu =
        |event: &Value| event["cat"] == "pass" && event["args"]["function"] == "relu";
    assert!(events("compile scale.ll --trace trace", 0).iter().any(is_pass_on_relu));
    events("compile bad.ll --trace trace", 1);
}

#[test]
fn phases_compile_separately() {
    let sandbox = Sandbox::with(&[("coarse.ll", &phase(Some("0.5"))), ("pixel.ll", &phase(None))]);
    let folded = "@sink(float 5.000000e-01)";
    sandbox.run("compile coarse.ll -o once.ll --emit-phase-signature sig").ok();
    assert!(!sandbox.read("once.ll").contains("call void"));
    assert!(sandbox.run("compile pixel.ll --phase-signature sig").ok().contains(folded));

    // The write is gone from this input, but the pixel phase still needs its value.
    let signature = sandbox.read("sig");
    sandbox.run("compile once.ll -o twice.ll --emit-phase-signature sig").ok();
    assert_eq!(sandbox.read("sig"), signature);

    let damaged = sandbox.read("twice.ll").replace("0x3f000000", "what");
    sandbox.write("twice.ll", &damaged);
    let line = damaged.lines().position(|line| line.ends_with("what")).unwrap() + 1;
    sandbox.run("compile twice.ll").fails(1, &format!("twice.ll:{line}:1"));

    let ran = sandbox.run("compile pixel.ll --emit-phase-signature sig");
    assert!(ran.status == 0 && ran.stderr.contains("`sig` was not written"), "{ran:?}");
    assert_eq!(sandbox.read("sig"), signature);

    // A write that the author removes must not live on.
    sandbox.write("coarse.ll", phase(Some("0.5")).replace("  call void", "  ; call void"));
    sandbox.run("compile coarse.ll --emit-phase-signature sig").ok();
    assert!(signature.contains("0x3f000000") && !sandbox.read("sig").contains("0x3f000000"));

    sandbox.write("sig", format!("{signature}nonsense\n"));
    let ran = sandbox.run("compile pixel.ll --phase-signature sig --message-format short");
    ran.fails(
        1,
        &format!("sig:{}:1: error[invalid-phase-signature]", signature.lines().count() + 1),
    );
}

#[test]
fn a_missing_clang_is_explained() {
    let sandbox = Sandbox::with(&[("k.cl", "kernel void k() {}")]);
    for line in ["compile k.cl", "watch k.cl -o out.ll"] {
        let mut command = sandbox.command(&format!("{line} --frontend clang"));
        Ran::of(command.env("PATH", "").env_remove("RESPIN_CLANG"))
            .fails(2, "install clang 14 to 22");
        Ran::of(command.env("RESPIN_CLANG", "/no/clang"))
            .fails(2, "`/no/clang`, which RESPIN_CLANG");
    }
}

#[test]
fn what_all_inputs_share_is_said_once() {
    let sandbox = Sandbox::with(&[("a.cl", ""), ("b.cl", ""), ("c.ll", "")]);
    for (settings, message) in [("", "[clang-not-found]"), ("abi = 1", "[invalid-config]")] {
        sandbox.write("respin.toml", settings);
        for line in ["batch a.cl b.cl c.ll -o out --no-cache", "check a.cl b.cl c.ll"] {
            let ran = Ran::of(sandbox.command(line).env("RESPIN_CLANG", "/no/clang"));
            assert_eq!((ran.status, ran.stderr.matches(message).count()), (2, 1), "{ran:?}");
            assert!(line.starts_with("check") || ran.stderr.contains("failed             b.cl"));
        }
    }
}

#[test]
fn paths_may_begin_with_a_dash() {
    let sandbox = Sandbox::with(&[("-a.ll", &returning(7)), ("-b.ll", "what")]);
    sandbox.write("respin.toml", "opt-level = 1");
    sandbox.run("compile -I -inc -o -out.ll -- -a.ll -- -DX").ok();
    assert!(sandbox.read("-out.ll").contains("ret i32 7"));
    sandbox.run("check -- -a.ll -b.ll").fails(1, "-b.ll:1:1");
    sandbox.run("batch --no-cache -o -out -- -a.ll").fails(0, "1 built");
    assert_eq!(sandbox.read("-out/-a.ll"), sandbox.read("-out.ll"));
    sandbox.run("compile --").fails(2, "<INPUT>");
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::ExitStatusExt;

    use super::*;
    use crate::sandbox::{eventually, signal};

    #[test]
    fn outputs_keep_their_permissions_and_links() {
        let sandbox = good();
        sandbox.write("real/out.ll", "old");
        fs::set_permissions(sandbox.path("real/out.ll"), Permissions::from_mode(0o640)).unwrap();
        symlink("out.ll", sandbox.path("real/link.ll")).unwrap();
        symlink("real/new.ll", sandbox.path("dangling.ll")).unwrap();
        symlink("in.ll", sandbox.path("alias.ll")).unwrap();
        let open = File::open(sandbox.path("real/out.ll")).unwrap();

        sandbox.run("compile in.ll -o real/link.ll").ok();
        sandbox.run("compile in.ll -o dangling.ll").ok();
        sandbox.run("compile in.ll -o alias.ll").fails(2, "would overwrite the input");
        assert!(
            sandbox.path("real/link.ll").is_symlink() && sandbox.path("dangling.ll").is_symlink()
        );
        assert!(sandbox.read("real/out.ll").contains("ret i32 7"));
        assert_eq!(std::io::read_to_string(open).unwrap(), "old");
        let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!([mode("real/out.ll"), mode("real/new.ll")], [0o640, mode("in.ll")]);
    }

    #[test]
    fn devices_are_written_in_place() {
        let sandbox = good();
        let expected = sandbox.run("compile in.ll").ok();
        assert_eq!(sandbox.run("compile in.ll -o /dev/null --stats /dev/null").ok(), "");
        for device in ["/dev/stdout", "/dev/fd/1"] {
            let line = format!("compile in.ll -o {device}");
            assert_eq!(sandbox.run(&line).ok(), expected);
            sandbox.write("log", "before\n");
            let log = File::options().append(true).open(sandbox.path("log")).unwrap();
            Ran::of(sandbox.command(&line).stdout(log)).ok();
            assert_eq!(sandbox.read("log"), format!("before\n{expected}"));
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_disk_is_an_error() {
        for options in
            ["-o /dev/full", "-o out.ll --stats /dev/full", "-o out.ll --trace /dev/full"]
        {
            good().run(&format!("compile in.ll {options}")).fails(2, "No space left");
        }
    }

    /// A stand-in for clang whose IR names `name`.
    fn clang(sandbox: &Sandbox, name: &str, version: u32) {
        let body = format!(
            "[ \"$1\" = --version ] && echo 'Debian clang version {version}.0.1' || echo 'declare void @\"{name}\"()'"
        );
        sandbox.script(&format!("bin/{name}"), &body);
    }

    #[test]
    fn the_newest_supported_clang_is_chosen() {
        let sandbox = Sandbox::with(&[("k.cl", "")]);
        let mut command = sandbox.command("compile k.cl --passes none --frontend clang");
        command.env("PATH", sandbox.path("bin")).env_remove("RESPIN_CLANG");
        clang(&sandbox, "clang", 13);
        Ran::of(&mut command).fails(2, "is clang 13");
        for (name, version, chosen) in [
            ("clang-15", 15, "clang-15"),
            ("clang", 18, "clang"),
            ("clang-19", 19, "clang-19"),
            ("clang", 23, "clang-19"),
        ] {
            clang(&sandbox, name, version);
            assert!(
                Ran::of(&mut command).ok().contains(&format!("@{chosen}()")),
                "{name} {version}"
            );
        }
        assert!(Ran::of(command.env("RESPIN_CLANG", "clang-15")).ok().contains("@clang-15()"));
    }

    #[test]
    fn a_broken_clang_is_a_clear_error() {
        let sandbox = Sandbox::with(&[("k.cl", ""), ("out.ll", "old")]);
        for (body, message) in [
            ("echo 'declare void @half()'; kill -KILL $$", "crashed or failed (signal: 9"),
            ("echo 'out of cheese' >&2; exit 1", "out of cheese"),
            ("exit 0", "wrote no IR"),
        ] {
            let clang = sandbox.script("clang", body);
            let mut command = sandbox.command("compile k.cl -o out.ll");
            Ran::of(command.env("RESPIN_CLANG", clang)).fails(2, message);
        }
        assert_eq!(sandbox.read("out.ll"), "old");
    }

    #[test]
    fn a_temporary_folder_that_cannot_be_written_is_named() {
        let sandbox = Sandbox::with(&[("k.cl", ""), ("in.ll", "")]);
        let program = sandbox.script("program", "");
        for (variable, input) in [("RESPIN_CLANG", "k.cl"), ("RESPIN_LLVM_AS", "in.ll")] {
            let mut command = sandbox.command(&format!("compile {input} -o out.bc"));
            Ran::of(command.env(variable, &program).env("TMPDIR", "gone"))
                .fails(2, "cannot write to the temporary folder `gone`");
        }
    }

    #[test]
    fn a_signal_ends_clang_and_leaves_nothing_behind() {
        let sandbox = Sandbox::with(&[("k.cl", "")]);
        let body = "[ \"$1\" = --version ] && exit; echo $$ >pid; exec sleep 100";
        let mut command = sandbox.command("compile k.cl -o out.ll --trace trace");
        command.env("RESPIN_CLANG", sandbox.script("clang", body)).env("TMPDIR", sandbox.path(""));
        let mut child = command.spawn().unwrap();
        let pid = eventually(|| sandbox.read("pid").strip_suffix('\n').map(String::from)).unwrap();
        signal(&child, "TERM");
        assert_eq!(child.wait().unwrap().signal(), Some(15));
        assert_eq!(sandbox.names(), ["clang", "k.cl", "pid", "trace"]);
        assert!(serde_json::from_str::<Value>(&sandbox.read("trace")).unwrap().is_array());
        let probe =
            Ran::of(std::process::Command::new("sh").args(["-c", &format!("kill -0 {pid}")]));
        assert_ne!(probe.status, 0);
    }
}
