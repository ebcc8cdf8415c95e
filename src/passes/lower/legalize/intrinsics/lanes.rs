//! Intrinsics that combine or move the lanes of a vector, or access memory for some of them.

use super::IntrinsicCall;
use crate::builtins::Intrinsic::{self, *};
use crate::ir::*;
use crate::passes::lower::legalize::emitter::Emitter;
use crate::passes::lower::legalize::limits::lane_width;
use crate::passes::lower::legalize::memory::Location;

pub fn expand(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    if let Some(step) = ReductionStep::of(call.intrinsic) {
        return Some(reduce(e, call, step));
    }
    let lanes = match (call.intrinsic, call.arguments.as_slice()) {
        (MaskedLoad | MaskedGather | MaskedExpandLoad, _) => return masked_load(e, call),
        (MaskedStore | MaskedScatter | MaskedCompressStore, _) => return masked_store(e, call),
        (VectorReverse, &[vector]) => e.members(vector).into_iter().rev().collect(),
        (VectorExtract, &[vector, start]) => {
            let start = usize::try_from(e.as_number(start)?).ok()?;
            e.members(vector).get(start..)?.get(..call.ty.lanes()? as usize)?.to_vec()
        }
        (VectorInsert, &[vector, part, start]) => {
            let start = usize::try_from(e.as_number(start)?).ok()?;
            let part = e.members(part);
            let mut lanes = e.members(vector);
            lanes.get_mut(start..)?.get_mut(..part.len())?.copy_from_slice(&part);
            lanes
        }
        // base + lane < count, without overflow
        (ActiveLaneMask, &[base, count]) => {
            let left = e.intrinsic(USubSat, &[count, base]);
            let left = e.freeze(left);
            let left = e.resize_unsigned(left, Type::int(lane_width(e.type_of(left)).max(32)));
            let lanes = 0..call.ty.lanes()?;
            lanes.map(|lane| e.icmp_with(IntPredicate::Ugt, left, lane.into())).collect()
        }
        _ => return None,
    };
    Some(e.assemble(call.ty, &lanes))
}

/// How a reduction takes in one more lane.
#[derive(Clone, Copy)]
enum ReductionStep {
    Binary(BinaryOp),
    Call(Intrinsic),
}

impl ReductionStep {
    fn of(intrinsic: Intrinsic) -> Option<ReductionStep> {
        use ReductionStep::{Binary, Call};
        Some(match intrinsic {
            ReduceAdd => Binary(BinaryOp::Add),
            ReduceMul => Binary(BinaryOp::Mul),
            ReduceAnd => Binary(BinaryOp::And),
            ReduceOr => Binary(BinaryOp::Or),
            ReduceXor => Binary(BinaryOp::Xor),
            ReduceFAdd => Binary(BinaryOp::FAdd),
            ReduceFMul => Binary(BinaryOp::FMul),
            ReduceSMin => Call(SMin),
            ReduceSMax => Call(SMax),
            ReduceUMin => Call(UMin),
            ReduceUMax => Call(UMax),
            ReduceFMin => Call(MinNum),
            ReduceFMax => Call(MaxNum),
            ReduceFMinimum => Call(Minimum),
            ReduceFMaximum => Call(Maximum),
            _ => return None,
        })
    }
}

/// From the left, beginning with the start value if there is one: floats do not associate.
fn reduce(e: &mut Emitter, call: &IntrinsicCall, step: ReductionStep) -> Value {
    let terms: Vec<Value> = call.arguments.iter().flat_map(|&it| e.members(it)).collect();
    let mut result = terms[0];
    for &term in &terms[1..] {
        result = match step {
            ReductionStep::Binary(op) => e.binary(op, result, term),
            ReductionStep::Call(intrinsic) => e.intrinsic(intrinsic, &[result, term]),
        };
    }
    result
}

/// The addresses of the lanes of a masked access, one after another.
struct LaneLocations {
    intrinsic: Intrinsic,
    element: Type,
    size: u64,
    /// One pointer or, for a gather and a scatter, a vector of them.
    base: Location,
}

impl LaneLocations {
    /// `position` is that of the pointer among the arguments. Before LLVM 22 an alignment follows.
    fn of(e: &Emitter, call: &IntrinsicCall, position: usize, ty: Type) -> Option<LaneLocations> {
        let stated = e.editor.as_int(call.arguments[position + 1]).filter(|&align| align != 0);
        let align = stated.unwrap_or(call.align(position));
        Some(LaneLocations {
            intrinsic: call.intrinsic,
            element: ty.scalar(),
            size: e.limits.layout.stride(ty)?,
            base: Location::plain(call.arguments[position], align),
        })
    }

    fn next(&mut self, e: &mut Emitter, lane: u64, is_active: Value) -> Location {
        match self.intrinsic {
            MaskedGather | MaskedScatter => {
                Location { pointer: e.member(self.base.pointer, lane), ..self.base }
            }
            // The active lanes lie side by side.
            MaskedExpandLoad | MaskedCompressStore => {
                let current = self.base;
                let step = e.resize_unsigned(is_active, Type::I32);
                let pointer = e.element_address(self.element, current.pointer, step);
                let align = current.access.align.bytes().unwrap_or(1) | self.size;
                self.base = Location::plain(pointer, align);
                current
            }
            _ => self.base.at(e, lane * self.size),
        }
    }
}

fn masked_load(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    let &[.., mask, defaults] = call.arguments.as_slice() else { return None };
    let mut locations = LaneLocations::of(e, call, 0, call.ty)?;
    let mask = e.freeze(mask);
    let mut lanes = e.members(defaults);
    for (index, lane) in (0..).zip(&mut lanes) {
        let is_active = e.member(mask, index);
        let location = locations.next(e, index, is_active);
        *lane = e.when(is_active, *lane, |e| location.load(e, call.ty.scalar()));
    }
    Some(e.assemble(call.ty, &lanes))
}

fn masked_store(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    let &[vector, .., mask] = call.arguments.as_slice() else { return None };
    let mut locations = LaneLocations::of(e, call, 1, e.type_of(vector))?;
    let mask = e.freeze(mask);
    let nothing = e.nothing();
    for (index, lane) in (0..).zip(e.members(vector)) {
        let is_active = e.member(mask, index);
        let location = locations.next(e, index, is_active);
        e.when(is_active, nothing, |e| {
            location.store(e, lane);
            nothing
        });
    }
    Some(nothing)
}
