//! Scalarisation: a vector of an odd length, of odd integers or of pointers is computed lane by lane.

use super::emitter::Emitter;
use super::expand::involves;
use super::integers;
use crate::ir::*;

/// An operation that works on each lane by itself.
pub fn scalarize(emitter: &mut Emitter, inst: InstId) -> Option<Value> {
    let Inst { op, ty, flags, .. } = emitter.editor[inst];
    let operands = emitter.operands(inst);
    emitter.lane_by_lane(ty, &operands, |emitter, lanes| {
        Some(emitter.flagged(op, ty.scalar(), flags, lanes))
    })
}

pub fn shuffle(emitter: &mut Emitter, inst: InstId) -> Option<Value> {
    let limits = emitter.limits;
    if !involves(emitter, inst, |ty| limits.is_split(ty)) {
        return None;
    }
    let ty = emitter.editor[inst].ty;
    let &[left, right, mask] = emitter.editor.operands(inst) else { return None };
    let mask = emitter.editor.as_const(mask)?.clone();
    let length = u64::from(emitter.type_of(left).lanes()?);
    let mut lanes = Vec::new();
    for lane in 0..u64::from(ty.lanes()?) {
        lanes.push(match mask.member(lane)?.as_int() {
            Some(index) if index < length => emitter.member(left, index),
            Some(index) => emitter.member(right, index - length),
            None => emitter.editor.constant(Const::undef(ty.scalar())),
        });
    }
    Some(emitter.assemble(ty, &lanes))
}

/// `extractelement` and `insertelement`. In a vector that is split, a variable index becomes selects.
pub fn access_lane(emitter: &mut Emitter, inst: InstId) -> Option<Value> {
    if let Some(edited) = integers::fit_operands(emitter, inst) {
        return Some(edited);
    }
    let ty = emitter.editor[inst].ty;
    let (vector, inserted, index) = match *emitter.editor.operands(inst) {
        [vector, index] => (vector, None, index),
        [vector, inserted, index] => (vector, Some(inserted), index),
        _ => return None,
    };
    let vector_type = emitter.type_of(vector);
    let length = u64::from(vector_type.lanes()?);
    let is_split = emitter.limits.is_split(vector_type);
    match (emitter.editor.as_int(index), inserted) {
        // OpenCL C gives some value for an index that is out of range.
        (Some(lane), _) if lane >= length => {
            is_split.then(|| emitter.editor.constant(Const::zero(ty)))
        }
        (Some(lane), None) => emitter.known_member(vector, lane),
        (None, _) if is_split => Some(select_lane(emitter, vector, inserted, index)),
        _ => None,
    }
}

fn select_lane(e: &mut Emitter, vector: Value, inserted: Option<Value>, index: Value) -> Value {
    let index = e.freeze(index);
    // A narrow index could not be compared with each lane's number.
    let index = e.resize_unsigned(index, Type::I32);
    let mut lanes = e.members(vector);
    let mut extracted = lanes[0];
    for (number, lane) in (0..).zip(&mut lanes) {
        let is_chosen = e.icmp_with(IntPredicate::Eq, index, number);
        match inserted {
            Some(inserted) => *lane = e.select(is_chosen, inserted, *lane),
            None => extracted = e.select(is_chosen, *lane, extracted),
        }
    }
    if inserted.is_some() { e.assemble(e.type_of(vector), &lanes) } else { extracted }
}

/// `extractvalue` of what an expansion has just put together.
pub fn forward_member(emitter: &mut Emitter, inst: InstId) -> Option<Value> {
    let &[whole, index] = emitter.editor.operands(inst) else { return None };
    emitter.known_member(whole, emitter.editor.as_int(index)?)
}
