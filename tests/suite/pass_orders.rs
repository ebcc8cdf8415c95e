//! Any list of lowering passes gives valid IR or an ordinary error.

use std::fs;
use std::path::{Path, PathBuf};

use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::internal::passes::{Kind, PASSES};

use crate::support::{compile, output, seeds};

#[test]
fn random_lists_never_break_a_module() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/passes");
    let folders =
        ["ocl20to12", "bfloat", "implicit-args", "intel-bridge", "implicit-gid", "cross-phase"];
    let entries = folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let names: Vec<&str> =
        PASSES.iter().filter(|p| p.kind == Kind::Lower).map(|p| p.name).collect();

    let mut successes = 0;
    for seed in seeds(400) {
        let mut random = fastrand::Rng::with_seed(seed);
        let file = random.choice(&files).unwrap();
        // Mostly the usual order, so that the late passes get something to do.
        let mut list = names.clone();
        list.retain(|_| random.u8(..5) > 0);
        for _ in 0..random.usize(1..8) {
            list.insert(random.usize(..=list.len()), random.choice(&names).unwrap());
        }
        let (list, text) = (list.join(","), fs::read(file).unwrap());
        let context = format!("seed {seed}: {file:?} --passes {list}");
        let build = compile(&*text, &["--passes", &list, "--verify-each"]);
        assert!(build.diagnostics.iter().all(|d| d.code != INTERNAL_ERROR), "{context}");

        // Reading the result again finds any call that no longer fits its callee.
        let Some(lowered) = output(&build) else { continue };
        let [before, after] =
            [text, lowered.into()].map(|text| compile(text, &["--passes", "none"]));
        assert_eq!(after.diagnostics.len(), before.diagnostics.len(), "{context}");
        successes += 1;
    }
    assert!(successes > 0);
}
