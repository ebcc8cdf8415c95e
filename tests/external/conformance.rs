//! Intel's own tests of the lowering passes, checked by FileCheck.

use std::process::Command;

use regex::Regex;

use crate::support::{compile, for_each, llvm_accepts, pipe, read, shared};

/// The builtins of which each pass must leave no call.
const RESOLVED: [(&str, &str); 3] = [
    ("igc-bfloat-funcs-resolution", "__builtin_bf16"),
    ("igc-wi-func-resolution", "__builtin_IB_get_"),
    ("igc-device-enqueue-func-resolution", "__builtin_IB_get_"),
];

#[test]
fn every_case_passes() {
    let table = String::from_utf8(read(&shared("conformance/cases.tsv"))).unwrap();
    let cases: Vec<Vec<&str>> =
        table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(cases.len(), 71);
    for_each(&cases, |case| {
        let (file, passes, prefixes) = (shared("conformance").join(case[0]), case[1], case[2]);
        let output = compile(&file, &["--passes", passes, "--verify-each"])?;
        pipe(
            Command::new("FileCheck-22").arg(&file).args(["--check-prefixes", prefixes]),
            &output,
        )?;
        llvm_accepts(22, &output)?;
        for (_, builtin) in RESOLVED.iter().filter(|(pass, _)| passes.contains(pass)) {
            if let Some(call) =
                Regex::new(&format!(r"call .*@\w*{builtin}.*")).unwrap().find(&output)
            {
                return Err(format!("a builtin is still called: {}", call.as_str()));
            }
        }
        Ok(())
    });
}
