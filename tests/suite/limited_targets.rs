//! The passes on a target that has as little as a target can.

use std::fs;
use std::path::{Path, PathBuf};

use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::{Build, Options, Session};

use crate::rules::capabilities::LEAST;
use crate::support::{compile, options, output};

fn cases_in(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/passes").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "ll"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn compile_for_least(text: &str, words: &[&str]) -> Build {
    let mut options = Options { threads: 1, ..options(words) };
    options.recipe.limits = LEAST;
    options.recipe.verify_each = true;
    let mut session = Session::open("test.ll", options).unwrap();
    session.set_text("test.ll", text);
    session.build().unwrap()
}

/// As data files, these cases show that the pass does change them for an ordinary target.
#[test]
fn passes_decline_what_needs_more() {
    for (path, text) in cases_in("limited") {
        let arguments = text.lines().find_map(|line| line.strip_prefix("; ARGS: ")).unwrap();
        let limited = compile_for_least(&text, &arguments.split(' ').collect::<Vec<_>>());
        let untouched = compile(text, &["--passes", "none"]);
        assert_eq!(output(&limited), output(&untouched), "{path:?}");
    }
}

/// Verifying after each pass finds whatever one has added that the target lacks.
#[test]
fn the_default_pipeline_adds_nothing_that_the_target_lacks() {
    let folders = [
        "O2",
        "inline",
        "licm",
        "limited",
        "loop-idiom",
        "loop-rotate",
        "loop-unroll",
        "simplify",
        "simplifycfg",
        "sroa",
    ];
    let mut faults = Vec::new();
    for (path, text) in folders.into_iter().flat_map(cases_in) {
        for diagnostic in compile_for_least(&text, &["-O2"]).diagnostics {
            if diagnostic.code == INTERNAL_ERROR {
                faults.push(format!("{path:?}: {}", diagnostic.message));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
