//! What may stand in the brackets of an attribute such as `memory(...)`.

use num_bigint::BigInt;

use super::constants::MAX_DIGITS;
use crate::ir::MAX_INT_WIDTH;

/// `text` is spaced as LLVM prints it.
pub fn are_valid(attribute: &str, text: &str) -> bool {
    let parts = || text.split(", ");
    let numbers = || parts().map(|part| part.parse::<u32>().ok()).collect::<Option<Vec<_>>>();
    match attribute {
        "memory" => parts().enumerate().all(|(index, part)| {
            let is_access = |word| matches!(word, "none" | "read" | "write" | "readwrite");
            let places = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];
            match part.split_once(": ") {
                Some((place, access)) => places.contains(&place) && is_access(access),
                None => is_access(part) && !parts().take(index).any(|part| part.contains(':')),
            }
        }),
        "captures" => match text.strip_prefix("ret: ") {
            Some(returned) => are_captures(returned),
            None => match text.split_once(", ret: ") {
                Some((other, returned)) => are_captures(other) && are_captures(returned),
                None => are_captures(text),
            },
        },
        "nofpclass" => {
            let classes =
                "all nan snan qnan inf ninf pinf norm nnorm pnorm sub nsub psub zero nzero pzero";
            matches!(text.parse(), Ok(1..1024))
                || text.split(' ').all(|word| classes.split(' ').any(|class| class == word))
        }
        "uwtable" => matches!(text, "sync" | "async"),
        "dead_on_return" => text.parse::<u64>().is_ok_and(|bytes| bytes > 0),
        "allocsize" => match numbers().as_deref() {
            Some([size, count]) => size != count,
            other => matches!(other, Some([_])),
        },
        "vscale_range" => match numbers().as_deref() {
            Some([least] | [least, 0]) => least.is_power_of_two(),
            Some([least, most]) => {
                least.is_power_of_two() && most.is_power_of_two() && least <= most
            }
            _ => false,
        },
        "allockind" => {
            let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
            let words = || inner.unwrap_or_default().split(',');
            let count = |among: &[&str]| words().filter(|word| among.contains(word)).count();
            let fills = count(&["uninitialized", "zeroed"]);
            let alignments = count(&["aligned"]);
            count(&["alloc", "realloc", "free"]) == 1
                && fills < 2
                && words().count() == 1 + fills + alignments
                && (count(&["free"]) == 0 || fills + alignments == 0)
        }
        "initializes" => {
            let bound = |(index, part): (usize, &str)| {
                let digits =
                    if index % 2 == 0 { part.strip_prefix('(') } else { part.strip_suffix(')') };
                digits?.parse::<i64>().ok()
            };
            let bounds: Option<Vec<i64>> = parts().enumerate().map(bound).collect();
            bounds.is_some_and(|bounds| bounds.len() % 2 == 0 && bounds.is_sorted_by(|a, b| a < b))
        }
        // The bounds are equal only for the empty range.
        "range" => range_bounds(text).is_some_and(|(low, high)| low != high || low == BigInt::ZERO),
        _ => true,
    }
}

fn are_captures(list: &str) -> bool {
    let is_part =
        |word| matches!(word, "address" | "address_is_null" | "provenance" | "read_provenance");
    list == "none" || list.split(", ").all(is_part)
}

/// The bits of the two bounds in `i8 1, 5`, if they fit their type.
fn range_bounds(text: &str) -> Option<(BigInt, BigInt)> {
    let (width, bounds) = text.strip_prefix('i')?.split_once(' ')?;
    let width: u32 = width.parse().ok()?;
    let (low, high) = bounds.split_once(", ")?;
    let end = BigInt::from(1) << width.min(MAX_INT_WIDTH);
    let bits = |bound: &str| {
        let bound: BigInt = Some(bound).filter(|bound| bound.len() <= MAX_DIGITS)?.parse().ok()?;
        (-&end / 2 <= bound && bound < end).then(|| bound & (&end - 1))
    };
    Some((bits(low)?, bits(high)?))
}
