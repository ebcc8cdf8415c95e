//! Any bytes as SPIR-V. A shader is optimised too, as `pipeline` takes none.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use respin::Options;
use respin_fuzz::{build, is_shader, options, session};

static OPTIONS: LazyLock<Options> = LazyLock::new(|| options("--passes none"));
static FOR_SHADERS: LazyLock<Options> = LazyLock::new(|| options("-O2 --verify-each"));

fuzz_target!(|input: &[u8]| {
    // Bitcode would start `llvm-dis`.
    if !matches!(input, [b'B' | 0xde, ..]) {
        let options = if is_shader(input) { &FOR_SHADERS } else { &OPTIONS };
        build(&mut session("input.spv", input, options));
    }
});
