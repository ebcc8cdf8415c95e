//! The instructions that builtins and intrinsics stand for.

use super::body::{Body, BuiltinCall, Term};
use super::refusal::{Refusal, Result};
use crate::ir::InstId;

/// Returns the call's value, if it has one.
pub fn write(_body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    Err(Refusal::lacks(format_args!("instruction for `{}`", call.builtin.name())))
}

/// `atomicrmw`, `cmpxchg`, `fence`, and a load or a store that has an ordering.
pub fn write_atomic_instruction(body: &mut Body, inst: InstId) -> Result<Option<Term>> {
    Err(Refusal::lacks(format_args!("atomic `{}`", body.function[inst].op.keyword())))
}
