//! One round of expansion: each instruction that the target lacks gives way to simpler ones.
//!
//! A replacement has the type of what it replaces, and may itself be beyond the target. So each
//! expansion takes one step, and the next round takes the next: `llvm.umul.with.overflow.v5i64`
//! becomes a product of `<5 x i128>`, then five of `i128`, then products of limbs.
//!
//! In the end an unusual type is only passed around, or goes through one of these *bridges*, which
//! [`retype`](super::retype) knows:
//!
//! | Type | Bridges |
//! |--|--|
//! | An odd integer | `zext`, `sext` and `trunc`, to and from its container |
//! | A container of several limbs | `bitcast` to and from the vector of them |
//! | `bfloat` | `bitcast` to and from `i16` |
//! | A vector that is split | `extractelement` and `insertelement` at a constant index |

use super::emitter::Emitter;
use super::intrinsics::{self, CalledIntrinsics};
use super::limits::Limits;
use super::{atomics, bfloat, bitcasts, integers, memory, vectors};
use crate::ir::*;
use crate::passes::Context;

/// `None` if nothing is left to expand.
pub fn round(function: &Function, context: &dyn Context, limits: Limits) -> Option<Function> {
    let called = CalledIntrinsics::of(function);
    let mut emitter = Emitter::new(function, context, limits);
    let is_changed = emitter.rewrite(|emitter, inst| match called.by(function, inst) {
        Some(intrinsic) => intrinsics::expand(emitter, inst, intrinsic),
        None => instruction(emitter, inst),
    });
    is_changed.then(|| emitter.finish())
}

fn instruction(emitter: &mut Emitter, inst: InstId) -> Option<Value> {
    let limits = emitter.limits;
    let op = emitter.editor[inst].op;
    match op {
        _ if atomics::is_needlessly_atomic(&emitter.editor, inst, limits) => {
            atomics::make_plain(emitter, inst)
        }
        Op::Load(_) | Op::Store(_) => memory::access(emitter, inst),
        Op::Call(_) => bfloat::intel_intrinsic(emitter, inst),
        Op::AtomicRmw(..) => atomics::expand(emitter, inst),
        Op::Alloca(..) | Op::Switch => integers::fit_operands(emitter, inst),
        Op::Cast(CastOp::BitCast) => bitcasts::expand(emitter, inst),
        Op::ExtractElement | Op::InsertElement => vectors::access_lane(emitter, inst),
        Op::ShuffleVector => vectors::shuffle(emitter, inst),
        Op::ExtractValue => vectors::forward_member(emitter, inst),
        Op::Binary(_)
        | Op::Cast(_)
        | Op::ICmp(_)
        | Op::FCmp(_)
        | Op::FNeg
        | Op::Select
        | Op::Gep(_) => {
            if involves(emitter, inst, |ty| limits.is_split(ty)) {
                vectors::scalarize(emitter, inst)
            } else if matches!(op, Op::Gep(_)) {
                integers::fit_operands(emitter, inst).or_else(|| memory::address(emitter, inst))
            } else if involves(emitter, inst, |ty| limits.is_bfloat(ty)) {
                bfloat::expand(emitter, inst)
            } else if involves(emitter, inst, |ty| limits.is_odd_integer(ty)) {
                integers::expand(emitter, inst)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// Whether `test` holds of the type of an instruction's result, or of an operand.
pub fn involves(emitter: &Emitter, inst: InstId, test: impl Fn(Type) -> bool) -> bool {
    let editor = &emitter.editor;
    test(editor[inst].ty) || editor.operands(inst).iter().any(|&value| test(editor.type_of(value)))
}
