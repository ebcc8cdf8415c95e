//! The default pipeline keeps what real kernels compute.

use std::process::Command;

use crate::support::*;

/// How many cases each set holds.
const CASES: usize = 2625;

#[test]
fn kernels_give_their_known_answers() {
    // One set after the other: the oracle uses every core, and builds its runtime on first use.
    for set in ["exec", "exec-clang14"] {
        let (inputs, outputs) = (corpus(set), scratch());
        for_each(&files(&inputs, "ll"), |input| {
            let output = outputs.path().join(input.file_name().unwrap());
            run(respin().arg("compile").arg(input).arg("--verify-each").arg("-o").arg(output))
                .map(drop)
        });
        let mut oracle = Command::new("python3");
        let verdict = run(oracle.arg(shared("corpus/execute")).arg(inputs).arg(outputs.path()));
        let verdict = verdict.unwrap_or_else(|error| panic!("{set}: {error}"));
        assert_eq!(verdict.trim(), format!("{CASES} passed, 0 failed"), "{set}");
    }
}
