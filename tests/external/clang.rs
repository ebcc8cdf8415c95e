//! OpenCL C input, through each real clang.

use std::process::Command;

use respin::Session;
use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, place};
use crate::support::{llvm_accepts, project, run};

const VERSIONS: [u32; 4] = [14, 15, 19, 22];

const FENCES: &str = "\
#include \"fence.h\"
kernel void k(global int *p) {
  p[0] = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  helper();
}
";
const FENCE_HEADER: &str = "\
static void helper(void) {
\tatomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
}
";

fn using(version: u32, sandbox: &Sandbox, line: &str) -> Ran {
    Ran::of(sandbox.command(line).env("RESPIN_CLANG", format!("clang-{version}")))
}

fn places(diagnostics: &[Value]) -> Vec<String> {
    diagnostics.iter().map(place).collect()
}

#[test]
fn the_example_compiles_as_its_ir_does() {
    let sandbox = Sandbox::new();
    sandbox.write("scale.cl", std::fs::read(project("testdata/examples/scale.cl")).unwrap());
    for version in VERSIONS {
        let line = "compile scale.cl -cl-std=CL2.0 --target-env opencl1.2";
        let output = using(version, &sandbox, line).ok();
        assert!(output.contains("fmul bfloat") && output.contains("@_Z9mem_fencej"), "{output}");
        llvm_accepts(version, &output).unwrap();
    }
    // The bundled IR must not drift from its source.
    let code = |ran: Ran| {
        let text = ran.ok();
        text.lines().filter(|line| line.starts_with("  ")).map(without_numbers).collect::<Vec<_>>()
    };
    sandbox.write("scale.ll", std::fs::read(project("testdata/examples/scale.ll")).unwrap());
    let of_source = code(using(22, &sandbox, "compile scale.cl -cl-std=CL2.0"));
    assert_eq!(of_source, code(sandbox.run("compile scale.ll")));
}

fn without_numbers(line: &str) -> String {
    regex::Regex::new(r"!\d+").unwrap().replace_all(line, "!").into_owned()
}

#[test]
fn line_tables_are_in_the_output_only_when_asked_for() {
    let source = "kernel void k(global int *p) { for (int i = 0; i < p[0]; i++) p[i] = i; }";
    let sandbox = Sandbox::with(&[("k.cl", source)]);
    for version in VERSIONS {
        let plain = using(version, &sandbox, "compile k.cl --passes none").ok();
        assert!(!plain.contains("!dbg") && !plain.contains("!DI") && !plain.contains("Debug Info"));
        assert!(plain.contains("!tbaa") && !plain.contains("optnone"), "{plain}");
        llvm_accepts(version, &plain).unwrap();
        for (options, expected) in
            [("-g", "DILocalVariable"), ("-- -g", "DILocalVariable"), ("-- -g1", "!dbg")]
        {
            let output = using(version, &sandbox, &format!("compile k.cl {options}")).ok();
            assert!(output.contains(expected), "{version} {options}");
            llvm_accepts(version, &output).unwrap();
        }
    }
}

#[test]
fn errors_of_passes_point_at_the_call() {
    let sandbox = Sandbox::with(&[("k.cl", FENCES), ("inc/fence.h", FENCE_HEADER)]);
    for (version, debug) in VERSIONS.into_iter().flat_map(|v| [(v, ""), (v, "-g")]) {
        let line = format!("compile k.cl -Iinc -cl-std=CL2.0 --target-env opencl1.2 {debug}");
        let human = using(version, &sandbox, &line);
        human.fails(1, "OCL 2.0 builtin atomic_work_item_fence used in 1.2");
        human.fails(1, &format!("│   {}\n", "^".repeat("atomic_work_item_fence".len())));
        human.fails(1, "= help: ");
        let json = using(version, &sandbox, &format!("{line} --message-format json"));
        assert_eq!(
            places(&json.diagnostics()),
            ["k.cl:4:3", "inc/fence.h:2:2"],
            "{version} {debug}"
        );
    }
}

#[test]
fn all_of_clangs_messages_are_located() {
    let header = "#define BAD(x) ((x) + nothing)\nvoid unused(int a) { a == 1; }\n";
    let mut source = String::from("#include \"h #$.h\"\nkernel void k(global int *p) {\n");
    source += &"  /* é */ p[0] = BAD(1);\n".repeat(30);
    source += "  p[1] = p * p;\n}\n";
    for input in ["a b:1:2/k.cl", "-k.cl", "@k.cl"] {
        let folder = input.rfind('/').map_or("", |slash| &input[..=slash]);
        let sandbox = Sandbox::with(&[(input, &source), (&format!("{folder}h #$.h"), header)]);
        for version in VERSIONS {
            let mut command = sandbox.command("compile --message-format json");
            let spelled = if input.starts_with('-') { format!("./{input}") } else { input.into() };
            let ran =
                Ran::of(command.arg(&spelled).env("RESPIN_CLANG", format!("clang-{version}")));
            let [warning, errors @ .., last] = &ran.diagnostics()[..] else { panic!("{ran:?}") };
            assert_eq!((ran.status, errors.len()), (1, 30), "{ran:?}");
            assert_eq!(place(warning), format!("{folder}h #$.h:2:24"));
            assert!(warning["severity"] == "warning" && warning["code"] == "clang-warning");
            assert_eq!(place(&errors[0]), format!("{spelled}:3:19"));
            assert_eq!(place(&errors[0]["related"][0]), format!("{folder}h #$.h:1:23"));
            assert_eq!(place(last), format!("{spelled}:33:12"));
            assert!(last["code"] == "clang-error" && last["end_column"] == 15);
        }
    }
}

#[test]
fn build_options_reach_clang() {
    let source = "#include <h.h>\n#warning hello\n\
                  kernel void k(global int *p) { *p = __OPENCL_C_VERSION__ + X + __FAST_RELAXED_MATH__; }";
    let sandbox = Sandbox::with(&[("k.cl", source), ("-/h.h", "")]);
    for version in VERSIONS {
        let compile = |options: &str| {
            let fixed =
                "-I- -DX=1000 -cl-fast-relaxed-math -cl-denorms-are-zero -cl-ext=-cl_khr_fp16";
            using(version, &sandbox, &format!("compile k.cl {fixed} {options}"))
        };
        assert!(compile("-w").ok().contains("store i32 1121,"));
        assert!(compile("-w --cl-std CL3.0").ok().contains("store i32 1301,"));
        let warned = compile("-cl-std=CL2.0");
        assert!(warned.status == 0 && warned.stdout.contains("store i32 1201,"));
        assert!(warned.stderr.contains("warning[clang-warning]: hello"));
        compile("-Werror").fails(1, "error[clang-error]: hello");
        compile("-cl-nonsense").fails(2, "unknown argument: '-cl-nonsense'");
        compile("-w -o ./-/h.h").fails(2, "would overwrite an included file");
    }
}

#[test]
fn a_crash_is_reported_as_such() {
    let sandbox = Sandbox::with(&[("k.cl", "#pragma clang __debug parser_crash\n")]);
    for version in VERSIONS {
        using(version, &sandbox, "compile k.cl").fails(2, "error[clang-failed]");
        assert_eq!(sandbox.names(), ["k.cl"]);
    }
}

#[test]
fn source_can_be_piped_in() {
    let source = "#include \"h.h\"\nkernel void k(global int *p) { *p = VALUE; }\n";
    let sandbox = Sandbox::with(&[("k.cl", source), ("h.h", "#define VALUE 7")]);
    let from_stdin = |line: &str| {
        let mut command = sandbox.command(&format!("{line} --frontend clang"));
        Ran::of(command.stdin(std::fs::File::open(sandbox.path("k.cl")).unwrap()))
    };
    assert!(from_stdin("compile - -x cl").ok().contains("store i32 7,"));
    from_stdin("compile - -x cl -Dk=1").fails(1, "┌─ <stdin>:2:");
    from_stdin("compile - -x cl -cl-nonsense").fails(2, "unknown argument");
    from_stdin(r#"compile - -x cl -Dp=q -DVALUE="\\$" -Werror"#).fails(1, "macro redefined");
    from_stdin("compile -").fails(1, "pass `-x cl`");
    let mut shell = Command::new("bash");
    shell.args(["-c", r#""$0" compile -x cl -I. <(cat k.cl)"#, env!("CARGO_BIN_EXE_respin")]);
    assert!(run(shell.current_dir(sandbox.path(""))).unwrap().contains("store i32 7,"));
}

#[test]
fn unsaved_sources_and_headers_are_compiled() {
    for version in VERSIONS {
        let sandbox = Sandbox::with(&[("é d/disk.h", "#define A 1\n")]);
        let [input, disk, new] =
            ["é d/k.cl", "é d/disk.h", "é d/sub/new.h"].map(|n| sandbox.path(n));
        let mut session = Session::open(&input, Default::default()).unwrap();
        session.options_mut().clang.program = Some(format!("clang-{version}").into());
        let source = "#include \"disk.h\"\n#include \"sub/new.h\"\n\
                      kernel void k(global int *p) { *p = A + B; }\n";
        session.set_text(&input, source);
        let build = session.build().unwrap();
        assert_eq!(build.diagnostics[0].place.span.line, 2);
        assert!(
            build.dependencies.read.contains(&disk) && build.dependencies.sought.contains(&new)
        );

        session.set_text(&new, "#define B 20\n");
        session.edit(&disk, 10..11, "3").unwrap();
        let build = session.build().unwrap();
        assert!(build.output.unwrap().text().contains("store i32 23,"));
        assert!(build.dependencies.read.contains(&new));

        session.set_text(&new, "\n#error unsaved\n#define B 20\n");
        let span = session.build().unwrap().diagnostics.remove(0).place.span;
        assert_eq!(
            (span.file, span.line, &*span.excerpt.unwrap().text),
            (new, 2, "#error unsaved")
        );
    }
}
