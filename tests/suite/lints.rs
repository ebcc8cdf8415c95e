//! `respin check`, levels, SARIF, and the lints across edits. `testdata/lints` has what they find.

use fastrand::Rng;
use respin::{Options, Session, Severity};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::support::{compile, options, output, seeds};

/// A kernel that writes past its array on line 5, with `comment` after that.
fn overflowing(comment: &str) -> String {
    format!(
        "target triple = \"spir64\"\ndefine spir_kernel void @k() {{\n  %a = alloca [2 x i32]\n  \
         %\"é\" = getelementptr i32, ptr %a, i64 2\n  store i32 0, ptr %\"é\" {comment}\n  ret void\n}}\n"
    )
}

#[test]
fn options_and_comments_set_the_level() {
    let (warning, error) = (Some(Severity::Warning), Some(Severity::Error));
    let cases = [
        ("", "", warning),
        ("--allow out-of-bounds", "", None),
        ("--allow recursion", "", warning),
        ("--deny recursion,out-of-bounds", "", error),
        ("--deny all --warn out-of-bounds", "", warning),
        ("--deny out-of-bounds --allow all", "", None),
        ("--deny all", "; respin: allow(out-of-bounds)", None),
        ("--allow all", "; respin: deny(out-of-bounds)", error),
        ("--no-lints", "; respin: deny(out-of-bounds)", None),
        ("--passes sroa", "", None),
    ];
    for (words, comment, expected) in cases {
        let build = compile(overflowing(comment), &words.split_whitespace().collect::<Vec<_>>());
        let severities: Vec<_> = build.diagnostics.iter().map(|d| d.severity).collect();
        assert_eq!(severities, Vec::from_iter(expected), "{words} {comment}");
        assert_eq!(build.output.is_none(), expected == error, "{words} {comment}");
    }
}

#[test]
fn a_misspelt_comment_is_pointed_out() {
    let cases = [
        ("allow(out_of_bounds)", "unknown lint `out_of_bounds`"),
        ("alow(out-of-bounds)", "unknown level `alow`"),
        ("allow out-of-bounds", "expected `allow(CODE)`"),
    ];
    for (comment, note) in cases {
        let found = compile(overflowing(&format!("; respin: {comment}")), &["-O0"]).diagnostics;
        assert!(found[0].notes.iter().any(|text| text.contains(note)), "{found:?}");
    }
}

#[test]
fn lints_change_neither_the_output_nor_the_statistics() {
    let text = include_str!("../../testdata/lints/ssa.ll");
    let [with, without] = [&["-O2"], &["--no-lints"]].map(|words| compile(text, words));
    assert!(!with.diagnostics.is_empty() && without.diagnostics.is_empty());
    assert_eq!(
        (output(&with).unwrap(), &with.stats.recompiled),
        (output(&without).unwrap(), &without.stats.recompiled)
    );
}

#[test]
fn lowering_to_opencl_1_2_hides_nothing() {
    let version = "!opencl.ocl.version = !{!0}\n!0 = !{i32 2, i32 0}\n";
    let text = [include_str!("../../testdata/lints/optnone.ll"), version]
        .concat()
        .replace("optnone {", "{");
    let [plain, lowered] = [&["-O0"][..], &["--target-env", "opencl1.2"]]
        .map(|words| compile(&*text, words).diagnostics);
    assert!(plain.iter().any(|diagnostic| diagnostic.code == "uninitialized-read"));
    assert_eq!(lowered, plain);
}

#[test]
fn check_reports_each_input_and_writes_nothing() {
    let sandbox = Sandbox::with(&[("a.ll", &overflowing("")), ("b.ll", "define\n")]);
    let ran = sandbox.run("check a.ll a.ll --message-format json");
    let found = ran.diagnostics();
    assert_eq!(
        (found.len(), &found[0]["code"], &found[0]["line"]),
        (1, &json!("out-of-bounds"), &json!(5))
    );
    assert_eq!(sandbox.run("check a.ll --allow all").ok(), "");
    sandbox.run("check a.ll --deny all").fails(1, "error[out-of-bounds]");
    sandbox.run("check b.ll a.ll").fails(1, "warning[out-of-bounds]");
    sandbox.run("check missing.ll a.ll").fails(2, "warning[out-of-bounds]");
    sandbox.run("check a.ll --deny bounds").fails(2, "unknown lint `bounds`");
    sandbox.run("check a.ll --sarif a.ll").fails(2, "would overwrite");
    assert_eq!(sandbox.names(), ["a.ll", "b.ll"]);
}

#[test]
fn the_command_line_overrules_the_project_file() {
    let settings = "version = 1\n[lints]\nout-of-bounds = \"deny\"\nall = \"allow\"\n";
    let sandbox = Sandbox::with(&[("a.ll", &overflowing("")), ("respin.toml", settings)]);
    sandbox.run("check a.ll").fails(1, "error[out-of-bounds]");
    assert_eq!(sandbox.run("check a.ll --allow out-of-bounds").ok(), "");
}

#[test]
fn sarif_names_rules_files_and_characters() {
    let sandbox = Sandbox::with(&[("k#1.ll", &overflowing(""))]);
    sandbox.run("check k#1.ll --deny all --sarif log.sarif").fails(1, "out-of-bounds");
    let log: Value = serde_json::from_str(&sandbox.read("log.sarif")).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("out-of-bounds"), &json!("error")));
    let expected = json!({
        "artifactLocation": {"uri": "k%231.ll", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 5, "startColumn": 3, "endColumn": 24},
    });
    assert_eq!(result["locations"][0]["physicalLocation"], expected);

    let clean: Value =
        serde_json::from_str(&sandbox.run("check k#1.ll --allow all --sarif -").ok()).unwrap();
    assert_eq!(clean["runs"][0]["results"], json!([]));
}

/// A module in which each choice decides some lint in another function than its own.
fn entangled(choices: &[bool; 8]) -> String {
    let pick =
        |index: usize, no: &'static str, yes: &'static str| if choices[index] { yes } else { no };
    format!(
        "target triple = \"spir64\"\n{padding}@table = constant [{length} x i32] zeroinitializer\n\
         declare i64 @{id}(i32)\ndeclare void @_Z7barrierj(i32)\ndeclare void @use(i32)\n\
         define i64 @id() {{\n  %id = call i64 @{id}(i32 0)\n  ret i64 %id\n}}\n\
         define i64 @index() {{\n  ret i64 {index}\n}}\n\
         define void @wait() {{\n  {wait}\n  ret void\n}}\n\
         define void @fill(ptr %p) {{\n  {fill}\n  {back}\n  ret void\n}}\n\
         define void @body() {{\n  %x = alloca i32\n  call void @fill(ptr %x)\n  %v = load i32, ptr %x\n  \
         call void @use(i32 %v)\n  %i = call i64 @index()\n  %p = getelementptr i32, ptr @table, i64 %i\n  \
         %w = load i32, ptr %p\n  %id = call i64 @id()\n  %c = icmp eq i64 %id, 0\n  \
         br i1 %c, label %yes, label %no\nyes:\n  call void @wait()\n  br label %no\nno:\n  ret void\n}}\n\
         define {convention} void @k() {{\n  call void @body()\n  ret void\n}}\n",
        padding = pick(0, "", "\n\n"),
        length = pick(1, "4", "2"),
        id = pick(2, "_Z12get_group_idj", "_Z12get_local_idj"),
        index = pick(3, "1", "3"),
        wait = pick(4, "", "call void @_Z7barrierj(i32 1)"),
        fill = pick(5, "store i32 1, ptr %p", ""),
        back = pick(6, "", "call void @body()"),
        convention = pick(7, "spir_kernel", ""),
    )
}

#[test]
fn after_any_edits_the_lints_are_those_of_a_fresh_session() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in seeds(4) {
        let (mut rng, mut choices) = (Rng::with_seed(seed), [false; 8]);
        let mut session =
            Session::open("test.ll", Options { threads: 3, ..options(&["-O2"]) }).unwrap();
        for _ in 0..80 {
            choices[rng.usize(..8)] ^= true;
            session.set_text("test.ll", entangled(&choices));
            let found =
                if rng.bool() { session.check() } else { session.build() }.unwrap().diagnostics;
            assert_eq!(found, compile(entangled(&choices), &["-O0"]).diagnostics, "{choices:?}");
            seen.extend(found.iter().map(|diagnostic| diagnostic.code));
        }
    }
    assert_eq!(
        Vec::from_iter(seen),
        ["divergent-barrier", "out-of-bounds", "recursion", "uninitialized-read"]
    );
}

#[test]
fn a_long_chain_of_calls_does_not_exhaust_the_stack() {
    const DEPTH: usize = 3000;
    let link = |n| format!("define i1 @f{n}() {{\n  %r = call i1 @f{}()\n  ret i1 %r\n}}\n", n + 1);
    let text = format!(
        "target triple = \"spir64\"\ndeclare void @_Z7barrierj(i32)\ndeclare i64 @_Z12get_local_idj(i32)\n{}\
         define i1 @f{DEPTH}() {{\n  call void @_Z7barrierj(i32 1)\n  ret i1 undef\n}}\n\
         define spir_kernel void @k() {{\n  %a = call i1 @f0()\n  %id = call i64 @_Z12get_local_idj(i32 0)\n  \
         %b = trunc i64 %id to i1\n  %c = xor i1 %a, %b\n  br i1 %c, label %yes, label %no\n\
         yes:\n  call i1 @f0()\n  br label %no\nno:\n  ret void\n}}\n",
        (0..DEPTH).map(link).collect::<String>()
    );
    let codes: Vec<_> = compile(text, &["-O0"]).diagnostics.iter().map(|d| d.code).collect();
    assert_eq!(codes, ["divergent-barrier"]);
}
