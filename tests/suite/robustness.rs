//! Files as people save them, inputs past the limits, and a system that lets respin down.

use respin::internal::ir::{Const, ConstKind, Type, encoding};

use crate::sandbox::{Ran, Sandbox, phase, returning};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

/// The ways to save a text, whose comments start with `comment` if it can have any.
fn variants(text: &str, comment: Option<&str>) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let latin1 = comment.map(|mark| [mark.as_bytes(), b" caf\xe9\n", text.as_bytes()].concat());
    let wide = [utf16(&windows, u16::to_le_bytes), utf16(text, u16::to_be_bytes)];
    let plain = [format!("\u{feff}{text}"), text.trim_end().into(), windows];
    plain.map(String::into_bytes).into_iter().chain(latin1).chain(wide).collect()
}

#[test]
fn ir_gives_the_same_however_it_was_saved() {
    let text = format!("@s = constant [2 x i8] c\"é\"\n{}", returning(7));
    let sandbox = Sandbox::with(&[("in.ll", &text)]);
    let expected = sandbox.run("compile in.ll").ok();
    let name = "-dé jà/-k 1.LL";
    for variant in variants(&text, Some(";")) {
        sandbox.write(name, variant);
        let path = format!("./{name}");
        assert_eq!(Ran::of(sandbox.command("compile").arg(&path)).ok(), expected);
        Ran::of(sandbox.command("check").arg(&path)).ok();
        let file = std::fs::File::open(sandbox.path(name)).unwrap();
        assert_eq!(Ran::of(sandbox.command("compile -").stdin(file)).ok(), expected);
    }
    sandbox.write("in.ll", utf16(&returning("%nothing"), u16::to_le_bytes));
    sandbox.run("compile in.ll").fails(1, "2 │   ret i32 %nothing\n");
}

#[test]
fn a_mistake_on_the_first_line_has_one_place_however_it_was_saved() {
    let text = "@x = global i32 @nothing\n";
    let sandbox = Sandbox::with(&[("in.ll", text)]);
    let report = || sandbox.run("compile in.ll --message-format json").diagnostics();
    let expected = report();
    assert_eq!(crate::sandbox::place(&expected[0]), "in.ll:1:17");
    for variant in variants(text, None) {
        sandbox.write("in.ll", variant);
        assert_eq!(report(), expected);
    }
}

#[test]
fn settings_give_the_same_however_they_were_saved() {
    let text = "define i32 @f() {\n  %a = add i32 1, 2\n  ret i32 %a\n}\n";
    let sandbox = Sandbox::with(&[("in.ll", text)]);
    for variant in variants("opt-level = 0\n", Some("#")) {
        sandbox.write("respin.toml", variant);
        assert!(sandbox.run("compile in.ll").ok().contains("add i32 1, 2"));
    }
    sandbox.write("respin.toml", "opt-level\u{a0}= 0\n");
    sandbox.run("compile in.ll").fails(2, "a no-break space");

    sandbox.write("respin.toml", "compile-commands = \"commands.json\"\n");
    let commands =
        r#"[{"directory": ".", "file": "in.ll", "command": "cc -cl-opt-disable in.ll"}]"#;
    for variant in variants(commands, None) {
        sandbox.write("commands.json", variant);
        assert!(sandbox.run("compile in.ll").ok().contains("add i32 1, 2"));
    }
}

#[test]
fn a_phase_signature_gives_the_same_however_it_was_saved() {
    let sandbox = Sandbox::with(&[("coarse.ll", &phase(Some("2.5"))), ("pixel.ll", &phase(None))]);
    sandbox.run("compile coarse.ll --emit-phase-signature sig").ok();
    for variant in variants(&sandbox.read("sig"), None) {
        sandbox.write("sig", variant);
        let output = sandbox.run("compile pixel.ll --phase-signature sig").ok();
        assert!(output.contains("@sink(float 2.5"), "{output}");
    }
}

#[test]
fn a_signature_in_comments_survives_any_line_ends() {
    let sandbox = Sandbox::with(&[("coarse.ll", &phase(Some("2.5")))]);
    let output = sandbox.run("compile coarse.ll --emit-phase-signature sig").ok();
    for ending in ["\r\n", "\r"] {
        sandbox.write("once.ll", output.replace('\n', ending));
        assert_eq!(sandbox.run("compile once.ll --emit-phase-signature again").ok(), output);
        assert_eq!(sandbox.read("again"), sandbox.read("sig"));
    }
}

#[test]
fn a_stray_character_is_underlined_whole() {
    let sandbox = Sandbox::with(&[("in.ll", "declare\u{a0}void @f()")]);
    sandbox.run("compile in.ll").fails(1, "1 │ declare\u{a0}void @f()");
}

#[test]
fn short_texts_for_huge_constants_are_refused() {
    for (constant, message) in
        [("i65537 -1", "at most 65536 bits"), ("<4097 x i8> splat (i8 1)", "at most 4096 lanes")]
    {
        let sandbox = Sandbox::with(&[("in.ll", &format!("@g = global {constant}"))]);
        sandbox.run("compile in.ll").fails(1, message);
    }
    // So a long vector that was written out stays so.
    let lanes = ["i8 1"; 4097].join(", ");
    let text = format!("@a = global <2 x i8> splat (i8 1)\n@b = global <4097 x i8> <{lanes}>");
    assert!(Sandbox::with(&[("in.ll", &text)]).run("compile in.ll").ok().contains(&lanes));
}

#[test]
fn a_stored_constant_cannot_exhaust_the_stack() {
    let leaf = Const::undef(Type::I32);
    let splat = Const { ty: Type::I32, kind: ConstKind::Splat(leaf.clone().into()) };
    let [leaf, splat] = [leaf, splat].map(|constant| encoding::encode(&constant).unwrap());
    // Each further level is the type's number and the variant's.
    let (start, end) = splat.split_at(leaf.len());
    let level = [end[0], start[start.len() - 1]];
    let decodes = |depth| encoding::decode::<Const>(&[start, &level.repeat(depth), end].concat());
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(64 << 20);
        let check = || assert!(decodes(300).is_some() && decodes(10_000_000).is_none());
        worker.spawn_scoped(scope, check).unwrap();
    });
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::process::Command;

    use super::*;
    use crate::sandbox::{eventually, signal};

    /// Runs respin with 1 GB of address space.
    fn capped(sandbox: &Sandbox, line: &str) -> Ran {
        Ran::of(&mut after("ulimit -v 1000000; exec", sandbox, line))
    }

    /// respin in a shell, after the words of `prefix`.
    fn after(prefix: &str, sandbox: &Sandbox, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("{prefix} \"$0\" {line}"));
        shell.arg(env!("CARGO_BIN_EXE_respin")).current_dir(sandbox.path(""));
        shell
    }

    #[test]
    fn a_write_that_half_fits_loses_nothing() {
        let (large, log) =
            (format!("@g = global [999 x i8] c\"{}\"", "x".repeat(999)), "\n".repeat(500));
        let sandbox = Sandbox::with(&[("in.ll", &large), ("out.ll", "old"), ("stats", &log)]);
        // In blocks of 512 bytes.
        let limited = |line| Ran::of(&mut after("ulimit -f 1; exec", &sandbox, line));
        let ran = limited("compile in.ll -o out.ll --stats stats");
        ran.fails(2, "cannot write `out.ll`: File too large");
        ran.fails(2, "cannot write `stats`: File too large");
        assert_eq!([sandbox.read("out.ll"), sandbox.read("stats")], ["old", &log]);
        assert_eq!(sandbox.names(), ["in.ll", "out.ll", "stats"]);

        // A clang without room for its complaints is not to blame.
        let mut command = after("ulimit -f 1; exec", &sandbox, "compile -x cl in.ll");
        let clang = sandbox.script("clang", "exit 1");
        Ran::of(command.env("RESPIN_CLANG", clang)).fails(2, "temporary folder");
    }

    #[test]
    fn a_hang_up_completes_the_trace_unless_it_is_ignored() {
        for (prefix, ends) in
            [("exec env --default-signal=HUP", true), ("trap '' HUP; exec", false)]
        {
            let sandbox = Sandbox::with(&[("in.ll", &returning(7))]);
            let line = "watch in.ll -o out.ll --trace trace --message-format short";
            let mut child = after(prefix, &sandbox, line).spawn().unwrap();
            let outputs = |text| eventually(|| sandbox.read("out.ll").contains(text).then_some(()));
            outputs("ret i32 7").unwrap();
            signal(&child, "HUP");
            if !ends {
                sandbox.save("in.ll", returning(8));
                outputs("ret i32 8").unwrap();
                signal(&child, "TERM");
            }
            assert!(child.wait().unwrap().success());
            serde_json::from_str::<Vec<serde_json::Value>>(&sandbox.read("trace")).unwrap();
        }
    }

    #[test]
    fn under_a_cap_on_memory_work_is_done_and_huge_files_are_refused() {
        let sandbox = Sandbox::with(&[("in/a.ll", &returning(7)), ("in/b.ll", &returning(8))]);
        assert!(capped(&sandbox, "compile in/a.ll -j 64").ok().contains("ret i32 7"));
        capped(&sandbox, "batch in -o out --no-cache -j 64").fails(0, " 0 failed");

        let sparse = |name, length| File::create(sandbox.path(name)).unwrap().set_len(length);
        for name in ["huge.ll", "huge.spv", "huge.cl"] {
            sparse(name, (1 << 30) + 1).unwrap();
            capped(&sandbox, &format!("compile {name}")).fails(2, "the limit of 1.0 GiB");
        }
        sparse("large.ll", 1 << 30).unwrap();
        for line in ["compile large.ll", "compile /dev/zero", "check - </dev/zero"] {
            capped(&sandbox, line).fails(2, "out of memory");
        }
        sparse("respin.toml", (16 << 20) + 1).unwrap();
        capped(&sandbox, "compile in/a.ll").fails(2, "the limit of 16.0 MiB");
    }

    #[test]
    fn every_command_reports_a_standard_output_that_is_full_or_closed() {
        let sandbox = Sandbox::with(&[("in.ll", &returning(7))]);
        for line in [
            "compile in.ll",
            "watch in.ll -o /dev/stdout",
            "check in.ll --sarif -",
            "batch in.ll -o out --no-cache --stats -",
            "cache stats --cache c",
            "passes",
            "explain",
            "completions bash",
            "--help",
            "--version",
        ] {
            let full = File::options().write(true).open("/dev/full").unwrap();
            Ran::of(sandbox.command(line).stdout(full)).fails(2, "`<stdout>`: No space left");
            // Another test's child may hold the reading end of a pipe for a moment.
            let (near, _far) = std::os::unix::net::UnixStream::pair().unwrap();
            near.shutdown(std::net::Shutdown::Write).unwrap();
            Ran::of(sandbox.command(line).stdout(std::os::fd::OwnedFd::from(near)))
                .fails(2, "cannot write `<stdout>`: Broken pipe");
        }
    }

    #[test]
    fn no_output_changes_unless_all_can_be_written() {
        let sandbox = Sandbox::with(&[("in.ll", &returning(7)), ("out.ll", "old")]);
        // Not even root can make a file in /proc.
        for path in ["/proc/out", "missing/out", "/dev/full"] {
            let message = format!("cannot write `{path}`");
            sandbox.run(&format!("compile in.ll -o {path}")).fails(2, &message);
            sandbox.run(&format!("compile in.ll -o out.ll --reflect {path}")).fails(2, &message);
        }
        assert_eq!(sandbox.read("out.ll"), "old");
        assert_eq!(sandbox.names(), ["in.ll", "out.ll"]);
    }

    #[test]
    fn a_source_is_quoted_although_its_path_is_not_utf8() {
        use std::os::unix::ffi::OsStrExt;
        let sandbox = Sandbox::new();
        let name = std::ffi::OsStr::from_bytes(b"caf\xe9.cl");
        std::fs::write(sandbox.path("").join(name), "kernel void k() {\n  k();\n}\n").unwrap();
        let module = r#"target triple = "spir64"
            define spir_kernel void @k() !dbg !3 {
              call spir_kernel void @k(), !dbg !4
              ret void
            }
            !llvm.dbg.cu = !{!0}
            !llvm.module.flags = !{!2}
            !0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)
            !1 = !DIFile(filename: "caf\E9.cl", directory: ".")
            !2 = !{i32 2, !"Debug Info Version", i32 3}
            !3 = distinct !DISubprogram(name: "k", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
            !4 = !DILocation(line: 2, column: 3, scope: !3)"#;
        sandbox.write("made", module);
        let clang = sandbox.script("clang", "cat made");
        Ran::of(sandbox.command("check").arg(name).env("RESPIN_CLANG", clang))
            .fails(0, "2 │   k();");
    }

    #[test]
    fn a_program_that_hangs_is_ended() {
        let sandbox = Sandbox::with(&[("k.cl", ""), ("in.ll", &returning(7)), ("out.bc", "old")]);
        let program = sandbox.script("hang", "exec sleep 1000");
        for (variable, input) in [("RESPIN_CLANG", "k.cl"), ("RESPIN_LLVM_AS", "in.ll")] {
            let mut command = sandbox.command(&format!("compile {input} -o out.bc"));
            command.env(variable, &program);
            Ran::of(command.env("RESPIN_TOOL_TIMEOUT", "0.05")).fails(2, "did not finish in 50ms");
            Ran::of(command.env("RESPIN_TOOL_TIMEOUT", "soon")).fails(2, "a number of seconds");
        }
        assert_eq!(sandbox.read("out.bc"), "old");
    }

    #[test]
    fn the_child_of_a_wrapper_that_hangs_is_not_waited_for() {
        let sandbox = Sandbox::with(&[("k.cl", "")]);
        // The child holds the wrapper's output open for as long as the sandbox exists.
        let wrapper = sandbox.script("wrapper", "(while [ -e k.cl ]; do sleep 0.1; done) & wait");
        let mut command = sandbox.command("compile k.cl");
        command.env("RESPIN_CLANG", wrapper).env("RESPIN_TOOL_TIMEOUT", "0.2");
        Ran::of(&mut command).fails(2, "did not finish in 200ms");
    }

    #[test]
    fn a_header_is_watched_although_clang_lists_its_backslash_as_a_slash() {
        let sandbox = Sandbox::with(&[("k.cl", ""), ("a\\b/h.h", &returning(7))]);
        let body = r#"while [ $# -gt 0 ]; do
            [ "$1" = -MF ] && echo 'respin-output: k.cl a/b/h.h' >"$2"; shift
        done; cat 'a\b/h.h'"#;
        let clang = sandbox.script("clang", body);
        let mut watch =
            sandbox.watch_with("k.cl", |command| _ = command.env("RESPIN_CLANG", clang));
        watch.outputs("ret i32 7");
        sandbox.save("a\\b/h.h", returning(8));
        watch.outputs("ret i32 8");
    }
}
