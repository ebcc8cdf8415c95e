//! What the lints find across calls is the same, whatever earlier batches have stored.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use respin::CacheOptions;
use respin::internal::driver::{Engine, IrText, Resources};

use super::{fresh_engine, linting};
use crate::support::{self, seeds};

/// Each hole of the module, and what may fill it.
const HOLES: &[(&str, &[&str])] = &[
    ("ROW", &["[4 x i32]", "[3 x i32]", "[8 x i32]"]),
    ("INDEX", &["constant i32 1", "constant i32 0", "constant i32 3", "global i32 3"]),
    ("TABLE", &["[2 x i32]", "[4 x i32]"]),
    ("TARGET", &["@table", "@index"]),
    ("LINKAGE", &["", "internal", "linkonce_odr", "weak"]),
    ("OFFSET", &["0", "2", "3"]),
    ("ACCESS", &["store i32 %v64, ptr %q", "%x = load i32, ptr %q\n  store i32 %x, ptr @sink"]),
    ("EXTRA", &["", "", "call void @_Z7barrierj(i32 1)", "call void @middle(ptr %p, i32 0)"]),
    ("ARGUMENT", &["%q", "%p", "@table", "%indirect"]),
    ("START", &["", "store %row zeroinitializer, ptr %a"]),
];

const MODULE: &str = r#"target triple = "spir64"
%row = type { ROW }
@index = INDEX
@table = global TABLE zeroinitializer
@pointer = constant ptr TARGET
@sink = global i32 0
declare void @_Z7barrierj(i32)
define LINKAGE void @leaf(ptr %p, i32 %v0) {
PADDING
  %q = getelementptr i32, ptr %p, i32 OFFSET
  EXTRA
  ACCESS
  ret void
}
define void @middle(ptr %p, i32 %v0) {
PADDING
  %i = load i32, ptr @index
  %indirect = load ptr, ptr @pointer
  %q = getelementptr i32, ptr %p, i32 %i
  call void @leaf(ptr ARGUMENT, i32 %v64)
  ret void
}
define spir_kernel void @k(i32 %v0) {
  %a = alloca %row
PADDING
  START
  call void @middle(ptr %a, i32 %v64)
  %x = load i32, ptr %a
  store i32 %x, ptr @sink
  ret void
}
"#;

/// A batch stores only the summaries of functions with many instructions.
fn padding() -> String {
    (1..=64).map(|n| format!("  %v{n} = xor i32 %v{}, {n}\n", n - 1)).collect()
}

#[test]
fn every_batch_finds_what_a_fresh_compile_does() {
    let (recipe, mut codes) = (support::options(&["-O1"]).recipe, BTreeSet::new());
    let folder = tempfile::tempdir().unwrap();
    for seed in seeds(6) {
        let mut rng = Rng::with_seed(seed);
        let mut choices: Vec<_> = HOLES.iter().map(|hole| hole.1[0]).collect();
        for _ in 0..6 {
            let cache = CacheOptions::new(folder.path());
            let batch = Resources::for_batch(rng.usize(1..=2), Some(cache)).unwrap();
            for _ in 0..3 {
                let at = rng.usize(..HOLES.len());
                choices[at] = rng.choice(HOLES[at].1).unwrap();
                let mut text = MODULE.replace("PADDING", &padding());
                for (hole, choice) in HOLES.iter().zip(&choices) {
                    text = text.replace(hole.0, choice);
                }
                let input = IrText { bytes: Arc::new(text.into()), hidden_lines: false };
                let build = |mut engine: Engine| {
                    let compiled = engine.build(&input, &recipe).unwrap();
                    (compiled.reports, compiled.output.map(|output| output.text()))
                };
                let fresh = build(fresh_engine());
                assert!(fresh.1.is_some(), "{choices:?}: {:#?}", fresh.0);
                assert_eq!(build(linting(&batch)), fresh, "seed {seed}: {choices:?}");
                codes.extend(fresh.0.iter().map(|report| report.code));
            }
            batch.cache().unwrap().finish();
        }
    }
    assert!(codes.contains("out-of-bounds") && codes.contains("uninitialized-read"), "{codes:?}");
}

/// `@k` stays the same, and each way to fill a hole changes the answer to one question of its lints.
#[test]
fn a_stored_summary_counts_only_while_each_answer_is_the_same() {
    const TEXT: &str = "target triple = \"spir64\"
        @table = global [LENGTH x i32] zeroinitializer
        define i32 @index() {
          ret i32 INDEX
        }
        LOAD
        define spir_kernel void @k(i32 %v0) {
          PADDING
          %i = call i32 @index()
          %p = getelementptr i32, ptr @table, i32 %i
          store i32 %v64, ptr %p
          %v = call <2 x i32> @_Z6vload2mPKi(i64 8, ptr @table)
          ret void
        }";
    const BUILTIN: &str = "declare <2 x i32> @_Z6vload2mPKi(i64, ptr)";
    const OWN: &str = "define <2 x i32> @_Z6vload2mPKi(i64 %i, ptr %p) {\nret <2 x i32> undef\n}";
    let variants = [
        (["4", "3", OWN], 0),
        (["3", "3", OWN], 1),
        (["4", "3", OWN], 0),
        (["4", "4", OWN], 1),
        (["4", "3", OWN], 0),
        (["4", "3", BUILTIN], 1),
        (["4", "3", OWN], 0),
    ];
    let recipe = support::options(&["-O0"]).recipe;
    let folder = tempfile::tempdir().unwrap();
    let new_batch = || Resources::for_batch(1, Some(CacheOptions::new(folder.path()))).unwrap();
    let one_batch = new_batch();
    // First all in one batch, which has the summaries in memory, and then each in its own.
    for is_on_disk in [false, true] {
        for ([length, index, load], expected) in variants {
            let text = TEXT.replace("PADDING", &padding()).replace("LOAD", load);
            let text = text.replace("LENGTH", length).replace("INDEX", index);
            let input = IrText { bytes: Arc::new(text.into()), hidden_lines: false };
            let own_batch = is_on_disk.then(new_batch);
            let batch = own_batch.as_ref().unwrap_or(&one_batch);
            let reports = linting(batch).build(&input, &recipe).unwrap().reports;
            let codes: Vec<_> = reports.iter().map(|report| report.code).collect();
            assert_eq!(codes, vec!["out-of-bounds"; expected], "{length} {index} {load}");
            batch.cache().unwrap().commit();
        }
    }
}
