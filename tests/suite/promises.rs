//! `--local-size`, `--specialize` and `--assume-no-alias`.

use respin::{Build, Session};

use crate::sandbox::Sandbox;
use crate::support::{compile, options};

const SOURCE: &str = "
int lanes(void) { return get_local_size(0) * get_local_size(1); }
kernel void fill(global int *out, int n) { out[0] = n + 1; out[1] = lanes(); }
kernel void scale(global float4 *out, float4 by, uchar n) { out[n] = by * 2; }
kernel void copy(global int *out, global int *in) { out[0] = in[0]; out[1] = in[0]; }
";

fn session(source: &str, line: &str) -> Session {
    let words: Vec<&str> = line.split_whitespace().collect();
    let mut session = Session::open("k.cl", options(&words)).unwrap();
    session.set_text("k.cl", source);
    session
}

fn text(build: &Build) -> String {
    build.output.as_ref().unwrap_or_else(|| panic!("{:#?}", build.diagnostics)).text()
}

/// The definition of one function in the output.
fn compiled(source: &str, line: &str, function: &str) -> String {
    let text = text(&session(source, line).build().unwrap());
    let is_it = |part: &&str| part.lines().next().unwrap().contains(&format!("@{function}("));
    let definition = text.split("\ndefine ").find(is_it).unwrap();
    definition.split("\n}").next().unwrap().to_owned()
}

#[test]
fn a_local_size_reaches_helpers_and_is_recorded() {
    let fill = compiled(SOURCE, "--local-size 16,4", "fill");
    assert!(fill.contains("store i32 64,") && fill.contains("!reqd_work_group_size"), "{fill}");
    let fill = compiled(SOURCE, "--local-size fill:8 --local-size 16,4 -cl-std=CL2.0", "fill");
    assert!(fill.contains("store i32 8,"), "{fill}");
    assert!(compiled(SOURCE, "--local-size 16,4", "lanes").contains("get_local_size"));
    assert!(compiled(SOURCE, "--local-size copy:16", "fill").contains("get_local_size"));

    let build = session(SOURCE, "--local-size 16,4").build().unwrap();
    let reflection = build.output.unwrap().reflection();
    assert_eq!(reflection.kernels[0].required_work_group_size, Some([16, 4, 1]));
}

#[test]
fn a_local_size_reaches_the_lints() {
    let source = "kernel void k() { if (get_local_id(1) == 0) barrier(CLK_LOCAL_MEM_FENCE); }";
    let warnings = |line| session(source, line).check().unwrap().diagnostics.len();
    assert_eq!([warnings("--local-size 8,8"), warnings("--local-size 64")], [1, 0]);
}

#[test]
fn arguments_take_their_values() {
    let fill = compiled(SOURCE, "--specialize n=41", "fill");
    assert!(fill.contains("store i32 42,") && fill.contains("!respin.specialized"), "{fill}");
    let fill = compiled(SOURCE, "--specialize fill:1=-0x8 --specialize n=41", "fill");
    assert!(fill.contains("store i32 -7,"), "{fill}");
    let scale = compiled(SOURCE, "--specialize by=0.5f,1,2,-4", "scale");
    assert!(scale.contains("<float 1.000000e+00, float 2.000000e+00, float 4.0"), "{scale}");
}

#[test]
fn a_half_is_rounded_once() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
                  kernel void k(global half *out, half x) { *out = x; }";
    for (value, bits) in [
        ("1.00048828125", "0xH3C00"),
        ("1.00048828125000000000001", "0xH3C01"),
        ("-100.146484374999999999999e-2", "0xHBC01"),
    ] {
        let kernel = compiled(source, &format!("--specialize x={value}"), "k");
        assert!(kernel.contains(&format!("store half {bits}")), "{kernel}");
    }
}

#[test]
fn a_kernel_that_another_calls_keeps_its_meaning() {
    let source = "kernel void inner(global int *out, int n) { *out = n + get_local_size(0); }
                  kernel void outer(global int *out) { inner(out, 100); }";
    let outer = compiled(source, "--specialize inner:n=1 --local-size inner:4", "outer");
    assert!(outer.contains("get_local_size") && outer.contains(", 100"), "{outer}");
}

#[test]
fn a_promise_that_a_call_keeps_from_a_kernel_is_reported() {
    let source = "kernel void inner(global int *out, int n) { *out = n; }
                  kernel void outer(global int *out, int m) { inner(out, m); }
                  __attribute__((used)) kernel void shared(int n) {}";
    let warnings = |line| -> Vec<String> {
        let build = session(source, line).build().unwrap();
        assert!(build.output.is_some(), "{line}");
        assert!(build.diagnostics.iter().all(|it| it.code == "unused-promise"), "{line}");
        build.diagnostics.iter().map(|it| it.message.clone()).collect()
    };
    let unused = |kernel: &str, options: &str| {
        [format!("`{kernel}` is not optimised for {options}, as other code may call it")]
    };
    assert_eq!(warnings("--specialize inner:n=1"), unused("inner", "`--specialize`"));
    assert_eq!(warnings("--local-size shared:4"), unused("shared", "`--local-size`"));
    let both = unused("inner", "`--local-size` and `--assume-no-alias`");
    assert_eq!(warnings("--local-size inner:4 --assume-no-alias"), both);
    assert!(warnings("--specialize m=1 --local-size outer:4").is_empty());
}

#[test]
fn buffers_that_do_not_overlap_are_loaded_once() {
    let loads = |line| compiled(SOURCE, line, "copy").matches("load ").count();
    assert_eq!([loads(""), loads("--assume-no-alias")], [2, 1]);

    // Behind this barrier, a work-item may read what another has written.
    let source = |fence| {
        format!(
            "kernel void k(global int *out, global const int *in, local int *shared) {{
                 out[0] = in[0]; barrier({fence}); shared[0] = out[1]; }}"
        )
    };
    let marked =
        |fence| compiled(&source(fence), "--assume-no-alias", "k").matches("noalias").count();
    assert_eq!([marked("CLK_LOCAL_MEM_FENCE"), marked("CLK_GLOBAL_MEM_FENCE")], [2, 0]);
}

#[test]
fn ptx_gets_its_own_form_of_the_local_size() {
    let module = "target triple = \"nvptx64\"\ndefine ptx_kernel void @k() {\n  ret void\n}\n";
    let output = text(&compile(module, &["--local-size", "2,3"]));
    assert!(output.contains(r#""nvvm.reqntid"="2,3,1""#), "{output}");
}

#[test]
fn a_wrong_promise_is_an_error() {
    let sized = "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k() {}";
    let cases = [
        (SOURCE, "--specialize m=1", "names the argument `m`"),
        (SOURCE, "--specialize copy:n=1", "names the argument `n`"),
        (SOURCE, "--specialize fill:2=1", "names the argument `2`"),
        (SOURCE, "--specialize 1=1", "whose argument 1"),
        (SOURCE, "--specialize lanes:n=1", "names the kernel `lanes`"),
        (SOURCE, "--specialize out=0", "is not a number"),
        (SOURCE, "--specialize scale:n=256", "`uchar`, which cannot hold `256`"),
        (SOURCE, "--specialize scale:n=-1", "cannot hold `-1`"),
        (SOURCE, "--specialize fill:n=0.5", "cannot hold `0.5`"),
        (SOURCE, "--specialize fill:n=010", "cannot hold `010`"),
        (SOURCE, "--specialize by=1e999", "cannot hold `1e999`"),
        (SOURCE, "--specialize by=1e39", "cannot hold `1e39`"),
        (SOURCE, "--specialize by=1,2", "cannot hold `1,2`"),
        (SOURCE, "--local-size none:1", "names the kernel `none`"),
        (sized, "--local-size 16", "requires the local size 8,1,1"),
    ];
    for (source, line, message) in cases {
        let build = session(source, line).build().unwrap();
        let error = &build.diagnostics[0];
        assert!(build.output.is_none() && error.code == "invalid-promise", "{line}: {error:?}");
        assert!(error.message.contains(message), "{line}: {}", error.message);
    }
    for words in [["--local-size", "0"], ["--local-size", "1,2,3,4"], ["--specialize", "n"]] {
        assert!(respin::cli::parse_options(&words).is_err(), "{words:?}");
    }
}

#[test]
fn another_promise_recompiles_only_its_kernel() {
    let mut running = session(SOURCE, "--specialize fill:n=1");
    running.build().unwrap();
    let lines = [
        "--specialize fill:n=2",
        "--specialize fill:n=2 --local-size fill:32",
        "--specialize fill:n=2 --local-size fill:64",
    ];
    for line in lines {
        *running.options_mut() = options(&line.split(' ').collect::<Vec<_>>());
        let build = running.build().unwrap();
        assert_eq!(build.stats.recompiled, ["fill"], "{line}");
        assert_eq!(text(&build), text(&session(SOURCE, line).build().unwrap()), "{line}");
    }
}

#[test]
fn a_cache_tells_promises_apart() {
    let sandbox = Sandbox::with(&[("k.cl", SOURCE)]);
    let promises = ["", "--local-size 8", "--local-size 9", "--specialize n=3", "--specialize n=4"];
    for promise in promises.into_iter().chain(["--assume-no-alias", ""]) {
        let fresh = sandbox.run(&format!("compile k.cl {promise}"));
        let cached = sandbox.run(&format!("compile k.cl --cache cache {promise}"));
        assert_eq!(cached.ok(), fresh.ok(), "{promise}");
    }
}

#[test]
fn a_project_may_make_promises() {
    let forms = ["32", "[8, 4]", "'8,4'", "{ fill = [8, 4] }", "['fill:32', '2']"];
    for form in forms {
        let config = format!("local-size = {form}\nspecialize = ['n=6']\nassume-no-alias = true\n");
        let sandbox = Sandbox::with(&[("k.cl", SOURCE), ("respin.toml", &config)]);
        let output = sandbox.run("compile k.cl").ok();
        for part in ["store i32 32,", "store i32 7,", "noalias"] {
            assert!(output.contains(part), "{form}: no `{part}`");
        }
    }
}
