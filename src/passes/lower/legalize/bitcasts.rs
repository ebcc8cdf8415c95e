//! `bitcast` to or from a type that the target lacks, or between `i1`s and other numbers.
//!
//! ```text
//! bitcast <4 x i1> %m to i4   =>   zext(%m[0]) | zext(%m[1]) << 1 | ...
//! ```

use super::emitter::Emitter;
use super::limits::{bits_type, lane_width, limb_vector};
use crate::ir::BinaryOp::{LShr, Or, Shl};
use crate::ir::*;

pub fn expand(e: &mut Emitter, inst: InstId) -> Option<Value> {
    let value = e.editor.as_cast(inst)?.value;
    let from = e.type_of(value);
    let to = e.editor[inst].ty;
    let limits = e.limits;
    let is_unusual = |ty: Type| limits.is_split(ty) || !ty.is_pointer() && limits.lacks_memory(ty);
    if !is_unusual(from) && !is_unusual(to) {
        return None;
    }
    if from == to {
        return Some(value);
    }
    if from.scalar().is_pointer() {
        let mut lanes = e.members(value);
        for lane in &mut lanes {
            *lane = e.bitcast(*lane, to.scalar());
        }
        return Some(e.assemble(to, &lanes));
    }
    let bridge = |ty: Type| match limb_vector(ty) {
        Some(limbs) => Some(limbs),
        None => (limits.is_bfloat(ty) && !limits.is_split(ty)).then(|| bits_type(ty)),
    };
    if bridge(from) == Some(to) || bridge(to) == Some(from) {
        return e.before_bitcast(value, to);
    }
    if let Some(between) = bridge(from).or(bridge(to)) {
        let halfway = e.bitcast(value, between);
        return Some(e.bitcast(halfway, to));
    }
    from.primitive_bits()?;
    Some(regroup(e, value, to))
}

/// Makes each lane of the result of the bits of those lanes that it overlaps.
fn regroup(e: &mut Emitter, value: Value, to: Type) -> Value {
    let source_width = lane_width(e.type_of(value));
    let result_width = lane_width(to);
    let result_bits = Type::int(result_width);
    let mut sources = e.members(value);
    for source in &mut sources {
        *source = e.bits_of(*source);
    }
    let mut results = Vec::new();
    for lane in 0..to.lanes().unwrap_or(1) {
        let mut result = e.int(result_bits, 0);
        let mut gathered = 0;
        while gathered < result_width {
            let position = lane * result_width + gathered;
            let skipped = position % source_width;
            let piece = e.binary_with(LShr, sources[(position / source_width) as usize], skipped);
            let piece = e.resize_unsigned(piece, result_bits);
            let piece = e.binary_with(Shl, piece, gathered);
            result = e.binary(Or, result, piece);
            gathered += source_width - skipped;
        }
        results.push(e.bitcast(result, to.scalar()));
    }
    e.assemble(to, &results)
}
