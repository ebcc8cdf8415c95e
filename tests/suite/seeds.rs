//! The seeds of random tests, in both tiers.

use std::ops::Range;

/// The first `count` seeds, unless `RESPIN_SEEDS=FIRST..END` chooses others.
pub fn seeds(count: u64) -> Range<u64> {
    let Ok(chosen) = std::env::var("RESPIN_SEEDS") else { return 0..count };
    let (first, end) = chosen.split_once("..").expect("RESPIN_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}
