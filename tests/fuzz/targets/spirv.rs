//! Any bytes as SPIR-V.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use respin::Options;
use respin_fuzz::{build, options, session};

static OPTIONS: LazyLock<Options> = LazyLock::new(|| options("--passes none"));

fuzz_target!(|input: &[u8]| {
    // Bitcode would start `llvm-dis`.
    if !matches!(input, [b'B' | 0xde, ..]) {
        build(&mut session("input.spv", input, &OPTIONS));
    }
});
