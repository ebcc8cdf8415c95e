//! Listings, bisection and graphs. Remarks have data files, in `testdata/passes/remarks`.

use regex::Regex;

use super::program;
use crate::incremental::program::Program;
use crate::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in.ll", &program(3, 5))])
}

fn said(sandbox: &Sandbox, options: &str) -> String {
    let ran = sandbox.run(&format!("compile in.ll -o out.ll {options}"));
    assert_eq!((ran.status, &*ran.stdout), (0, ""), "{}", ran.stderr);
    ran.stderr
}

fn banners(text: &str) -> Vec<&str> {
    text.lines()
        .filter_map(|line| line.strip_prefix("; *** IR Dump ")?.strip_suffix(" ***"))
        .collect()
}

#[test]
fn a_function_is_printed_before_and_after_a_pass() {
    let options = "--passes sroa,inline --print-before mem2reg --print-after=inline";
    let text = said(&sandbox(), &format!("{options} --filter-print-funcs=mix,k"));
    let expected =
        ["Before sroa on mix", "After inline on mix", "Before sroa on k", "After inline on k"];
    assert_eq!(banners(&text), expected);
    let dumps: Vec<_> = text.split("; ***").skip(1).collect();
    assert!(dumps[0].contains("alloca") && dumps[0].contains("call i32 @rot"));
    assert!(!dumps[1].contains("alloca") && dumps[1].contains("shl i32 %x, 3"));
    assert_eq!(banners(&said(&sandbox(), "--passes sroa,dce --print-after-all")).len(), 2 * 5);
}

#[test]
fn a_change_is_put_down_to_its_own_pass_in_the_default_pipeline() {
    let text = said(&sandbox(), "--print-changed --filter-print-funcs mix");
    assert_eq!(banners(&text), ["At Start on mix", "After sroa on mix", "After inline on mix"]);
}

#[test]
fn a_diff_marks_only_what_a_pass_changed() {
    let text = "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  %3 = mul i32 %0, %0\n  \
                %4 = sub i32 %3, 7\n  ret i32 %4\n}\n";
    let expected = "\
; *** IR Dump At Start on f ***
define i32 @f(i32 %0) {
  %v0 = add i32 %0, 1
  %v1 = mul i32 %0, %0
  %v2 = sub i32 %v1, 7
  ret i32 %v2
}
; *** IR Dump After dce on f ***
@@ -1,5 +1,4 @@
 define i32 @f(i32 %0) {
-  %v0 = add i32 %0, 1
   %v1 = mul i32 %0, %0
   %v2 = sub i32 %v1, 7
   ret i32 %v2
";
    let sandbox = Sandbox::with(&[("in.ll", text)]);
    assert_eq!(said(&sandbox, "--passes sroa,dce --print-changed"), expected);
    let full = said(&sandbox, "--passes sroa,dce --print-changed=full");
    assert_eq!(banners(&full), banners(expected));
    assert!(
        full.ends_with("  %2 = mul i32 %0, %0\n  %3 = sub i32 %2, 7\n  ret i32 %3\n}\n"),
        "{full}"
    );
}

#[test]
fn each_step_of_a_bisection_is_one_pass_on_one_function() {
    let (sandbox, passes) = (sandbox(), "--passes sroa,simplify");
    let list = said(&sandbox, &format!("{passes} --opt-bisect-limit 6"));
    let lines: Vec<_> = list.lines().collect();
    assert_eq!(lines.len(), 10);
    assert_eq!(lines[1], "BISECT: running pass (2) sroa on mix");
    assert_eq!(lines[6], "BISECT: NOT running pass (7) simplify on mix");
    let output = |options: &str| {
        said(&sandbox, options);
        sandbox.read("out.ll")
    };
    let limited = |limit: i32| output(&format!("{passes} --opt-bisect-limit {limit}"));
    assert_eq!(limited(0), output("--passes none"));
    assert!(limited(1).contains("alloca") && !limited(2).contains("alloca"));
    assert!(limited(9).contains("add i32 %x, 0") && !limited(10).contains("add i32 %x, 0"));
    assert_eq!(limited(-1), output(passes));
    sandbox.run("compile in.ll --opt-bisect-limit -2").fails(2, "-2");
}

#[test]
fn graphs_show_blocks_and_what_became_of_calls() {
    let sandbox = sandbox();
    said(&sandbox, "--dot-callgraph calls.dot --filter-print-funcs k");
    let calls = sandbox.read("calls.dot");
    for part in [
        r#"f1 [label="mix\n6 → removed", style=dashed]"#,
        "f3 -> f1 [style=dashed]",
        "f3 -> f2 [style=solid]",
    ] {
        assert!(calls.contains(part), "{calls}");
    }
    assert!(!calls.contains("alone"));

    let text = r#"define void @"a\22&lt;"(i1 %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  br label %no
no:
  ret void
}"#;
    sandbox.write("in.ll", text);
    said(&sandbox, "-O0 --dot-cfg cfg.dot");
    let cfg = sandbox.read("cfg.dot");
    let parts = [
        r#"digraph "a\\22&amp;lt;" {"#,
        r#"b2 [label="no:\l  ret void\l"]"#,
        r#"b0 -> b1 [label="T"]"#,
        r#"b0 -> b2 [label="F"]"#,
    ];
    assert!(parts.iter().all(|part| cfg.contains(part)), "{cfg}");
    sandbox.run("compile in.ll --dot-cfg in.ll").fails(2, "would overwrite the input");
}

#[test]
fn looking_changes_no_output_and_depends_on_no_threads() {
    let looks =
        "--print-changed --remarks --opt-bisect-limit -1 --dot-cfg cfg --dot-callgraph calls";
    let mut compiled = 0;
    for seed in 0..8 {
        let text = Program::random(&mut fastrand::Rng::with_seed(seed)).text();
        let sandbox = Sandbox::with(&[("in.ll", &text)]);
        let options = ["", "--abi intel", "--target-env opencl1.2"][seed as usize % 3];
        let run = |more: &str| {
            let ran = sandbox.run(&format!("compile in.ll {options} {more}"));
            (ran.stdout, ran.stderr, sandbox.read("cfg"), sandbox.read("calls"))
        };
        let (plain, serial) = (run(""), run(&format!("{looks} -j1")));
        assert_eq!(plain.0, serial.0, "seed {seed}");
        assert_eq!(serial, run(&format!("{looks} -j4")), "seed {seed}");
        assert_eq!(
            plain.0,
            run("--why --time-passes --trace trace --report page").0,
            "seed {seed}"
        );
        compiled += usize::from(serial.1.contains("IR Dump After"));
    }
    assert!(compiled > 3);
}

#[test]
fn a_rebuild_lists_what_a_fresh_build_would() {
    let sandbox = sandbox();
    let options = "--print-changed --remarks --message-format short";
    let mut watch = sandbox.watch(&format!("in.ll {options}"));
    watch.next();
    let first = sandbox.read("stderr");
    sandbox.save("in.ll", program(3, 7));
    assert_eq!(watch.next()["recompiled"].as_array().unwrap().len(), 1);
    assert_eq!(sandbox.read("stderr").strip_prefix(&first), Some(&*said(&sandbox, options)));
}

#[test]
fn a_check_gives_remarks_too() {
    let ran = sandbox().run("check in.ll --remarks=inline,unroll --message-format short");
    let remark =
        Regex::new("^in.ll:19:.*`wide` is not inlined into `k`: it is marked `noinline`\n$");
    assert!(ran.status == 0 && remark.unwrap().is_match(&ran.stderr), "{ran:?}");
    assert_eq!(sandbox().run("check in.ll --remarks=promote").ok(), "");
}

#[test]
fn a_module_pass_does_not_restart_the_listing_of_a_function_that_it_leaves_alone() {
    let options = "--passes sroa,globaldce,inline --print-changed --filter-print-funcs mix";
    let text = said(&sandbox(), options);
    assert_eq!(banners(&text), ["At Start on mix", "After sroa on mix", "After inline on mix"]);
}

#[test]
fn only_a_variable_that_is_left_in_the_end_gets_a_remark() {
    let text = "define internal void @set(ptr %p) {\n  store i32 1, ptr %p\n  ret void\n}\n\
                define i32 @f() {\n  %p = alloca i32\n  call void @set(ptr %p)\n  \
                %v = load i32, ptr %p\n  ret i32 %v\n}\n";
    let sandbox = Sandbox::with(&[("in.ll", text)]);
    let count = |passes: &str| {
        let text = said(&sandbox, &format!("--remarks=promote --passes {passes}"));
        text.matches("not-promoted").count()
    };
    assert_eq!(count("sroa,globaldce,inline,sroa"), 0);
    assert_eq!(count("sroa,globaldce,sroa"), 1);
    assert_eq!(count("sroa,globaldce,dce"), 1);
}
