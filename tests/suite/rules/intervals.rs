//! Intervals against the sets that they stand for, for every comparison of three bits.

use respin::internal::analysis::Interval;
use respin::internal::ir::IntPredicate;
use respin::internal::ir::fold::integer::compare;

const WIDTH: u32 = 3;

/// One bit for each member.
fn members(interval: Interval) -> u8 {
    let has = |&x: &u64| interval.contains(Interval::new(x, 1, WIDTH));
    (0..8).filter(has).map(|x| 1 << x).sum()
}

#[test]
fn intervals_behave_as_sets() {
    let mut intervals = Vec::new();
    for &predicate in IntPredicate::ALL {
        for bound in 0..8 {
            let interval = Interval::accepted(predicate, bound, WIDTH);
            let accepted = (0..8).filter(|&x| compare(predicate, x, bound, WIDTH));
            assert_eq!(members(interval), accepted.map(|x| 1 << x).sum::<u8>());
            intervals.extend([interval, interval.before_adding(3)]);
        }
    }
    for &first in &intervals {
        for &second in &intervals {
            let (a, b) = (members(first), members(second));
            assert_eq!(first.contains(second), a & b == b, "{a:08b} and {b:08b}");
            assert!(first.intersection(second).is_none_or(|both| members(both) == a & b));
            assert!(first.union(second).is_none_or(|either| members(either) == a | b));
        }
    }
}
