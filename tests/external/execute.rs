//! Each level of optimisation keeps what real kernels compute.

use std::process::Command;

use crate::support::*;

/// How many cases each set holds.
const CASES: usize = 2625;

#[test]
fn kernels_give_their_known_answers() {
    // One set after the other: the oracle uses every core, and builds its runtime on first use.
    let levels = sample(vec!["-O2", "-O1"], 2).into_iter().map(|level| ("exec-clang14", level));
    for (set, level) in
        [("exec", "-O2"), ("exec", "-O1"), ("exec", "-O3")].into_iter().chain(levels)
    {
        let (inputs, outputs) = (corpus(set), scratch());
        for_each(&files(&inputs, "ll"), |input| {
            let output = compile(input, &[level, "--verify-each"])?;
            std::fs::write(outputs.path().join(input.file_name().unwrap()), &output).unwrap();
            if level == "-O2" { crate::optimizer::check_output(input, &output) } else { Ok(()) }
        });
        let mut oracle = Command::new("python3");
        let verdict = run(oracle.arg(shared("corpus/execute")).arg(inputs).arg(outputs.path()));
        let verdict = verdict.unwrap_or_else(|error| panic!("{set} {level}: {error}"));
        assert_eq!(verdict.trim(), format!("{CASES} passed, 0 failed"), "{set} {level}");
    }
}
