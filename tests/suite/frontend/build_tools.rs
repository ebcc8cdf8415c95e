//! What build systems ask of a compiler: its flags, response files, depfiles and `-E`.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const KERNEL: &str = "kernel void k(global int *out) { out[0] = VALUE; }\n";

/// With no clang to be found.
fn run(sandbox: &Sandbox, line: &str) -> Ran {
    Ran::of(sandbox.command(line).env("PATH", "").env_remove("RESPIN_CLANG"))
}

#[track_caller]
fn assert_stores(ir: &str, value: i32) {
    assert!(ir.contains(&format!("store i32 {value},")), "{ir}");
}

fn write_database(sandbox: &Sandbox, flags: &str) {
    let command = format!("ccache clang {flags} -c -x cl -o k.o -MD -MF k.o.d k.cl");
    let entry = json!({"directory": sandbox.path(""), "file": "k.cl", "command": command});
    sandbox.write("db.json", json!([entry]).to_string());
}

#[test]
fn a_compilers_flags_count_before_and_after_the_input() {
    let fallback = format!("#ifndef VALUE\n#define VALUE 0\n#endif\n{KERNEL}");
    let sandbox = Sandbox::with(&[
        ("k.cl", &fallback),
        ("angled.cl", &format!("#include <v.h>\n{KERNEL}")),
        ("quoted.cl", &format!("#include \"v.h\"\n{KERNEL}")),
        ("a/v.h", "#define VALUE 1\n"),
        ("b/v.h", "#define VALUE 2\n"),
    ]);
    let cases = [
        ("k.cl", "-include a/v.h", 1),
        ("k.cl", "-include v.h -isystem b", 2),
        ("k.cl", "-DVALUE=3 -UVALUE", 0),
        ("k.cl", "-DVALUE=3 -U VALUE -D VALUE=4 -Werror", 4),
        ("k.cl", "-std=cl2.0 -DVALUE=__OPENCL_C_VERSION__", 200),
        ("k.cl", "-D__OPENCL_VERSION__=110 -DVALUE=__OPENCL_VERSION__ -Werror", 110),
        ("k.cl", "--target=spir -DVALUE=sizeof(size_t)", 4),
        ("angled.cl", "-isystema -Ib", 2),
        ("angled.cl", "-idirafter b -isystem a", 1),
        ("angled.cl", "-iquote a -I b", 2),
        ("quoted.cl", "-I b -iquote a", 1),
    ];
    for (input, flags, value) in cases {
        assert_stores(&run(&sandbox, &format!("compile {input} {flags}")).ok(), value);
        assert_stores(&run(&sandbox, &format!("compile {flags} {input}")).ok(), value);
    }
    let mut command = sandbox.command("compile angled.cl -isystem a --frontend builtin");
    assert_stores(&Ran::of(command.env("CPATH", "b")).ok(), 2);
    sandbox.write("respin.toml", "build-options = ['-include', 'b/v.h']");
    assert_stores(&run(&sandbox, "compile k.cl").ok(), 2);
    run(&sandbox, "compile k.cl -cl-fast-math").fails(2, "unknown option `-cl-fast-math`");
    run(&sandbox, "compile k.cl -ffp-contract=some").fails(2, "takes off, on or fast");
    run(&sandbox, "compile -c k.cl -D 1x").fails(1, "the options say: #define 1x 1\n");
    run(&sandbox, "compile k.cl -MF").fails(2, "a value is required");
}

#[test]
fn clang_is_the_default_only_where_it_is_asked_for_or_needed() {
    let sandbox = Sandbox::with(&[("k.cl", ""), ("k.clcpp", ""), ("k.h", ""), ("k.clh", "")]);
    for line in ["k.cl", "k.h", "k.clh", "k.cl --", "k.cl --frontend builtin -- -DA"] {
        run(&sandbox, &format!("check {line}")).ok();
    }
    let lines = [
        "k.cl -- -DA",
        "k.cl --frontend clang",
        "k.clcpp",
        "k.cl -cl-std=CLC++",
        "k.cl --target=nvptx64",
    ];
    for line in lines {
        run(&sandbox, &format!("check {line}")).fails(2, "clang-not-found");
    }
    for line in ["k.clcpp", "k.cl -- -fsanitize=address"] {
        run(&sandbox, &format!("check --frontend builtin {line}")).fails(1, "`--frontend clang`");
    }
    let with_clang = |line| Ran::of(sandbox.command(line).env("RESPIN_CLANG", "/no/clang"));
    with_clang("check k.cl").fails(2, "/no/clang");
    with_clang("check k.cl --frontend builtin").ok();
}

#[test]
fn source_that_is_no_opencl_c_12_is_tried_as_20_for_a_named_version() {
    let source = "static void set(int *to) { *to = __OPENCL_C_VERSION__; }\n\
                  kernel void k(global int *out) { set(out); }\n";
    let sandbox = Sandbox::with(&[("new.cl", source), ("k.cl", KERNEL)]);
    assert_stores(&run(&sandbox, "compile new.cl --target-env opencl1.2").ok(), 200);
    let line = "compile k.cl --target-env opencl1.2 -DVALUE=__OPENCL_C_VERSION__";
    assert_stores(&run(&sandbox, line).ok(), 120);
    let text = run(&sandbox, "compile -E new.cl --target-env opencl1.2").ok();
    assert!(text.contains("*to = 200;"), "{text}");
    for flags in ["", "--target-env opencl1.2 -cl-std=CL1.2"] {
        run(&sandbox, &format!("compile new.cl {flags}")).fails(1, "new.cl:2:");
    }
}

#[test]
fn a_response_file_stands_for_its_words() {
    let sandbox = Sandbox::with(&[
        ("k.cl", KERNEL),
        ("outer", "\u{feff}k.cl\r\n\"-DVALUE=A + \\\r\n2\" @inner\r\n\x1a"),
        ("inner", "-DA=40"),
        ("self", "@self"),
        ("open", "'-DA"),
    ]);
    assert_stores(&run(&sandbox, "compile @outer").ok(), 42);
    run(&sandbox, "compile @outer -o inner").fails(2, "would overwrite the settings in `inner`");
    run(&sandbox, "compile @outer -o k.ll -MD").ok();
    assert_eq!(sandbox.read("k.d"), "k.ll: \\\n  k.cl \\\n  inner \\\n  outer\n");
    run(&sandbox, "compile k.cl @self").fails(2, "more than 64 response files");
    run(&sandbox, "compile k.cl @open").fails(2, "a quotation is never closed");
    run(&sandbox, "compile @missing").fails(2, "cannot read `@missing`");
}

#[cfg(unix)]
#[test]
fn watch_follows_the_response_file_of_a_database() {
    let config = "compile-commands = 'db.json'\nfrontend = 'builtin'";
    let sandbox = Sandbox::with(&[("k.cl", KERNEL), ("respin.toml", config)]);
    write_database(&sandbox, "@flags.rsp");
    let mut watch = sandbox.watch("k.cl");
    watch.fails("respin leaves out `@flags.rsp`");
    for value in [16, 17] {
        sandbox.save("flags.rsp", format!("-DVALUE={value}"));
        watch.outputs(&format!("store i32 {value},"));
    }
}

#[test]
fn flags_that_change_meaning_count_from_every_source() {
    let source = "kernel void k(global float *f, global int *i, int x) {\n\
                  \x20 *i = x + 1 > x;\n  *f = f[1] * f[2] + f[3];\n}\n";
    let sandbox = Sandbox::with(&[("k.cl", source)]);
    let signs = |ir: String| ["store i32 1,", "!tbaa", "fmuladd"].map(|sign| ir.contains(sign));
    assert_eq!(signs(run(&sandbox, "compile k.cl").ok()), [true; 3]);
    let flags = "-fwrapv -fno-strict-aliasing -ffp-contract=off";
    assert_eq!(signs(run(&sandbox, &format!("compile k.cl {flags}")).ok()), [false; 3]);
    write_database(&sandbox, flags);
    let words: Vec<&str> = flags.split(' ').collect();
    for config in [format!("build-options = {words:?}"), "compile-commands = 'db.json'".into()] {
        sandbox.write("respin.toml", config);
        assert_eq!(signs(run(&sandbox, "compile k.cl").ok()), [false; 3]);
    }
}

#[test]
fn a_batch_names_the_dropped_options_once() {
    let config = "[permutations]\nVALUE = [1, 2]";
    let sandbox = Sandbox::with(&[("k.cl", KERNEL), ("respin.toml", config)]);
    write_database(&sandbox, "-funsigned-char -Wall -mllvm -x -Xclang -finclude-default-header");
    let ran = run(&sandbox, "batch db.json -o out --no-cache --message-format json");
    let found: Vec<_> = ran.diagnostics().iter().map(|it| it["message"].to_string()).collect();
    let expected = "\"respin leaves out `-funsigned-char`, `-mllvm` of the compile command\"";
    assert_eq!((ran.status, found), (0, vec![expected.to_owned()]));
}

#[test]
fn a_depfile_lists_the_input_and_then_all_else_that_was_read() {
    let source = format!("#include \"a b#$.h\"\n#if __has_include(\"no.h\")\n#endif\n{KERNEL}");
    let sandbox = Sandbox::with(&[("src/k.cl", &source), ("src/a b#$.h", "#define VALUE 1\n")]);
    let files = ": \\\n  src/k.cl \\\n  src/a\\ b\\#$$.h\n";
    let cases = [
        ("-o k$.spv -MD", "k$.d", format!("k$$.spv{files}")),
        ("-o k.ll -MMD -MF deps.d -MT a$ -MQb$", "deps.d", format!("a$ b$${files}")),
        ("-o k.ll -MFdeps.d -MP", "deps.d", format!("k.ll{files}\nsrc/a\\ b\\#$$.h:\n")),
        ("-o k.i -E -MD", "k.d", format!("k.i{files}")),
        ("-o k.ll --frontend builtin -- -MD -MT x", "k.d", format!("x{files}")),
    ];
    for (flags, depfile, expected) in cases {
        run(&sandbox, &format!("compile src/k.cl {flags}")).ok();
        assert_eq!(sandbox.read(depfile), expected, "{flags}");
    }
    sandbox.write("respin.toml", "");
    run(&sandbox, "compile src/k.cl -o k.ll -MD").ok();
    assert!(sandbox.read("k.d").contains("respin.toml"));
    sandbox.write("Makefile", "all:\n\ttrue\n");
    for name in ["src/k.cl", "Makefile", "k.ll"] {
        run(&sandbox, &format!("compile src/k.cl -o k.ll -MF {name}")).fails(2, "would overwrite");
    }
}

#[test]
fn preprocessed_text_compiles_to_the_same_module_and_findings() {
    let header = "#pragma once\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define N 2\n\
                  #undef M_PI_F\nconstant float M_PI_F = 3;\n\
                  #pragma pack(N)\nstruct S { char c; int i; };\n";
    let source = "#include \"h.h\"\n#include \"h.h\"\n#define MINUS -\n#define ID(x) x\n\
                  #define ROLLED _Pragma(\"unroll N\") for\n\
                  kernel void k(global int *out, global half *h, int n) {\n\
                  \x20 out[0] = -MINUS sizeof(struct S) + ID(0xe)+ID(\n\n 1) + __LINE__;\n\
                  \x20 ROLLED (int i = 0; i < n; i++) h[i] += 1;\n\
                  #line 70 \"other.cl\"\n  int unset; out[1] = unset;\n}\n";
    let sandbox = Sandbox::with(&[("k.cl", source), ("h.h", header)]);
    for _ in 0..2 {
        run(&sandbox, "compile -E k.cl -o k.i").ok();
    }
    assert!(sandbox.read("k.i").contains("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"));
    let compile = |input: &str| {
        let ran = run(&sandbox, &format!("compile {input} -O0 --message-format short"));
        assert!(ran.stderr.starts_with("other.cl:70:23: warning[uninitialized-read]"), "{ran:?}");
        ran.stdout.replace(input, "")
    };
    assert_eq!(compile("k.i"), compile("k.cl"));
    for _ in 0..2 {
        run(&sandbox, "compile -E -P h.h -o h.i").ok();
    }
    run(&sandbox, "compile -E -P h.h -o h.out").fails(2, "name a `.i` file");
    let text = sandbox.read("h.i");
    assert!(text.starts_with("#undef M_PI_F\n") && !text.contains("# 1"), "{text}");
    sandbox.write("h.h", "#error no\n");
    run(&sandbox, "compile -E k.cl").fails(1, "h.h:1:");
}

#[test]
fn a_system_header_gets_no_warnings() {
    let warned = "int NAME(void) { char c = 300; return c; }\n";
    let sandbox = Sandbox::with(&[
        ("k.cl", &format!("#include <s.h>\n{warned}")),
        ("sys/s.h", &format!("#include \"inner.h\"\n{}", warned.replace("NAME", "outer"))),
        ("sys/inner.h", &warned.replace("NAME", "inner")),
    ]);
    for (flag, expected) in [("-I", 3), ("-isystem", 1), ("-I ./sys -isystem", 1)] {
        let ran = run(&sandbox, &format!("check k.cl {flag} sys --message-format json"));
        assert_eq!(ran.diagnostics().len(), expected, "{ran:?}");
    }
}
