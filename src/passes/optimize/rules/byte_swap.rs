//! Byte swaps that are spelled with shifts, rotations, masks and `or`.
//!
//! ```text
//! (x << 24) | ((x & 0xff00) << 8) | ((x >>u 8) & 0xff00) | (x >>u 24)  =>  bswap(x)
//! ```
//!
//! The tree is run on a word whose bytes are labels, to see where each byte of the source ends up.

use super::bit_field::{BitField, rotate_left};
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp::Or, MathIntrinsic, Value};

/// The most instructions that a byte swap is looked for in.
const MAX_NODES: u32 = 40;

/// One byte for each byte of a value: 0 if that is zero, or else one more than the place of the
/// source's byte that it holds.
type Provenance = u64;

const UNMOVED: Provenance = 0x0807_0605_0403_0201;

struct SwapSearch {
    /// The one leaf of the tree, once it is found.
    source: Option<Value>,
    nodes_left: u32,
}

/// All ones in each byte that is not zero.
fn occupied(bytes: u64) -> u64 {
    u64::from_le_bytes(bytes.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xff }))
}

fn moves_whole_bytes(field: BitField) -> bool {
    field.rotation.is_multiple_of(8) && occupied(field.mask) == field.mask
}

impl Rewriter<'_> {
    /// `a | b`
    #[inline]
    pub(super) fn byte_swap(&mut self, a: Value, b: Value) -> Rewrite {
        let moves_bits = |value| {
            matches!(self.pattern(value), Binary(Or, ..)) || self.as_bit_field(value).is_some()
        };
        if !(self.width.is_multiple_of(16) && moves_bits(a) && moves_bits(b)) {
            return None;
        }
        let mut search = SwapSearch { source: None, nodes_left: MAX_NODES };
        let bytes = self.provenance(self.inst.into(), u32::MAX, &mut search)?;
        if bytes != UNMOVED.swap_bytes() >> (64 - self.width) {
            return None;
        }
        self.become_call(Rule::ByteSwap, MathIntrinsic::Bswap, &[search.source?])
    }

    /// `uses` is how often the user mentions the value.
    fn provenance(&self, value: Value, uses: u32, search: &mut SwapSearch) -> Option<Provenance> {
        search.nodes_left = search.nodes_left.checked_sub(1)?;
        // The source has several users, and may itself be made of shifts and masks.
        let is_inner = search.source != Some(value) && self.state.uses.is_at_most(value, uses);
        let pattern = self.pattern(value);
        if is_inner && let Binary(Or, a, b) = pattern {
            let left = self.provenance(a, 1, search)?;
            let right = self.provenance(b, 1, search)?;
            return (occupied(left) & occupied(right) == 0).then_some(left | right);
        }
        if is_inner
            && let Some(field) = self.as_bit_field(value)
            && moves_whole_bytes(field)
        {
            // A rotation is a call that takes its source twice.
            let uses = if matches!(pattern, Binary(..)) { 1 } else { 2 };
            let bytes = self.provenance(field.source, uses, search)?;
            return Some(rotate_left(bytes, field.rotation, self.width) & field.mask);
        }
        let source = *search.source.get_or_insert(value);
        (source == value).then_some(UNMOVED & self.all_ones())
    }
}
