//! Each optimisation copes with dead blocks in its input.
//!
//! In the default pipelines an earlier pass has nearly always removed them, and a data file runs
//! its pass on tidy code. Yet a pass starts by removing them itself, and then works on a function
//! with holes in it.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::{compile, output};

/// Each has a folder of data files, which give it something to do.
const PASSES: &[&str] = &[
    "dce",
    "dse",
    "expand-builtins",
    "expand-mul24",
    "flatten",
    "fold-local-size",
    "infer-read-only",
    "inline",
    "inline-hot",
    "licm",
    "loop-deletion",
    "loop-idiom",
    "loop-prefetch",
    "loop-rotate",
    "loop-unroll",
    "loop-unroll-arrays",
    "loop-unroll-speed",
    "loop-unroll-tiles",
    "merge-branches",
    "sccp",
    "select-elements",
    "select-lanes",
    "simplify",
    "simplifycfg",
    "sroa",
    "version-alignment",
];

/// Puts a detour before each `ret`, with a block that is never taken, one that only traps, and a
/// loop that nothing enters. A block that returns has no successor, so no phi needs to know.
fn with_dead_blocks(module: &str) -> String {
    let mut result = String::new();
    for (n, line) in module.lines().enumerate() {
        if line.trim_start().starts_with("ret ") {
            result += &format!(
                "  %either.{n} = freeze i1 poison\n  \
                   br i1 %either.{n}, label %trap.{n}, label %go.{n}\n\
                 trap.{n}:\n  unreachable\n\
                 go.{n}:\n  br i1 false, label %never.{n}, label %on.{n}\n\
                 never.{n}:\n  %slot.{n} = alloca i32\n  br label %on.{n}\n\
                 orphan.{n}:\n  %own.{n} = add i32 %own.{n}, 1\n  \
                   br i1 %either.{n}, label %orphan.{n}, label %on.{n}\n\
                 on.{n}:\n"
            );
        }
        result += line;
        result += "\n";
    }
    result
}

#[test]
fn no_pass_trips_over_dead_blocks() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/passes");
    let plain_header = Regex::new(r"(?m)^(define .*\)) \{$").unwrap();
    for pass in PASSES {
        for entry in fs::read_dir(root.join(pass)).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_none_or(|extension| extension != "ll") {
                continue;
            }
            let text = fs::read_to_string(&path).unwrap();
            // Nothing may stand between such a call and its `ret`.
            let module = with_dead_blocks(&text.replace("musttail ", ""));
            // The inliner asks more about a caller that is `alwaysinline`, as clang's kernels are.
            let forced = plain_header.replace_all(&module, "$1 alwaysinline {").into_owned();
            for module in [module, forced] {
                let build = compile(module, &["--passes", pass, "--verify-each"]);
                assert!(output(&build).is_some(), "{path:?}: {:#?}", build.diagnostics);
            }
        }
    }
}
