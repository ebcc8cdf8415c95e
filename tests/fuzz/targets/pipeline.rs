//! The pipelines and the lints, on those inputs that verify.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{Corpus, fuzz_target};
use respin::Options;
use respin_fuzz::{build, check, is_binary, options, session};

static READ: LazyLock<Options> = LazyLock::new(|| options("--passes none"));
static PIPELINES: LazyLock<[Options; 3]> = LazyLock::new(|| {
    ["-O2", "--target-env opencl1.2", "--abi intel"]
        .map(|words| options(&format!("--verify-each {words}")))
});

fuzz_target!(|input: &[u8]| -> Corpus {
    let session = &mut session("input.ll", input, &READ);
    if is_binary(input) || session.build().unwrap().output.is_none() {
        return Corpus::Reject;
    }
    for pipeline in &*PIPELINES {
        *session.options_mut() = pipeline.clone();
        build(session);
    }
    check(session);
    Corpus::Keep
});
