//! Any bytes as OpenCL C, and then as an edit of their first half.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use respin::Options;
use respin_fuzz::{build, check, is_binary, options, session};

static OPTIONS: LazyLock<Options> = LazyLock::new(|| options("--frontend builtin -O0"));

fuzz_target!(|input: &[u8]| {
    if !is_binary(input) {
        let fresh = &mut session("input.cl", input, &OPTIONS);
        build(fresh);
        let edited = &mut session("input.cl", &input[..input.len() / 2], &OPTIONS);
        check(edited);
        edited.set_text("input.cl", input);
        assert_eq!(edited.check().unwrap().diagnostics, fresh.check().unwrap().diagnostics);
    }
});
