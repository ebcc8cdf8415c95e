//! Any bytes as a cache entry: as a sealed one, and as each type of value.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| respin::internal::driver::decode_as_each_entry(input));
