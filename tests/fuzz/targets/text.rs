//! Any bytes as LLVM IR text.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use respin::Options;
use respin_fuzz::{build, check, is_binary, options, session};

static OPTIONS: LazyLock<Options> = LazyLock::new(|| options("--passes none"));

fuzz_target!(|input: &[u8]| {
    if !is_binary(input) {
        let session = &mut session("input.ll", input, &OPTIONS);
        if !build(session) {
            check(session);
        }
    }
});
