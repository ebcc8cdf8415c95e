//! Whether the value of a load is really used.
//!
//! Correct code loads what it has not written. To set `v.x` or a bit field, clang loads the whole
//! variable, changes a part and stores it back. And a loop may copy last iteration's value along in
//! its first iteration, without looking at it.

use crate::builtins::Operation;
use crate::ir::*;
use crate::lints::model::FunctionModel;

/// Whether a read is more than the first half of such a change, or such a copy. Only a load that
/// `is_written_later` round a loop may be the latter.
pub(super) fn is_used(model: &FunctionModel, read: InstId, is_written_later: bool) -> bool {
    let function = model.function;
    if !matches!(function[read].op, Op::Load(_)) {
        return true;
    }
    if function[read].ty.is_aggregate() {
        // A struct may be copied with some of its members unset, but not passed to a function.
        let is_call = |user: InstId| matches!(function[user].op, Op::Call(_));
        return !is_written_later && next_user(model, read).is_some_and(is_call);
    }
    let may_copy = is_written_later && model.flow.loops().around(model.block(read)).is_some();
    // This spares most functions the table of users.
    if let Some(user) = next_user(model, read)
        && is_plain_use(model, user, may_copy)
    {
        return true;
    }
    model.users(read).iter().any(|&user| is_use(model, read, user, may_copy))
}

/// The first user of a load, if it follows closely in the same block.
fn next_user(model: &FunctionModel, load: InstId) -> Option<InstId> {
    const MAX_DISTANCE: usize = 32;
    let last = model.function.terminator(model.block(load));
    let mut following = (load.0 + 1..=last.0).take(MAX_DISTANCE).map(InstId);
    following.find(|&user| model.function.operands(user).contains(&load.into()))
}

/// Whether an instruction uses its operands, whatever becomes of its result.
fn is_plain_use(model: &FunctionModel, user: InstId, may_copy: bool) -> bool {
    let is_select = || model.builtin(user).is_some_and(|it| it.operation() == Operation::Select);
    match model.function[user].op {
        Op::Binary(BinaryOp::And) | Op::InsertElement | Op::InsertValue | Op::Phi => false,
        Op::ShuffleVector | Op::Debug(..) | Op::Freeze | Op::Select => false,
        Op::Store(_) => !may_copy,
        Op::Call(_) => !(may_copy && is_select()),
        _ => true,
    }
}

fn is_use(model: &FunctionModel, load: InstId, user: InstId, may_copy: bool) -> bool {
    let function = model.function;
    match (function[user].op, function.operands(user)) {
        (Op::InsertElement | Op::InsertValue, &[whole, ..]) => whole != load.into(),
        (Op::Binary(BinaryOp::And), _) => !only_sets_bits(model, load, user),
        // An optimiser loads what a loop will store before it is known whether the loop runs.
        (Op::Phi, _) => {
            !may_copy && !model.is_huge_phi(user.into()) && model.recurrence(user.into()).is_none()
        }
        _ => is_plain_use(model, user, may_copy),
    }
}

/// Whether `masked` is the `and` in `*p = *p & constant | bits`.
fn only_sets_bits(model: &FunctionModel, load: InstId, masked: InstId) -> bool {
    let function = model.function;
    let stores_back = |&user: &InstId| {
        function.as_store(user).map(|store| store.pointer) == function.accessed_pointer(load)
    };
    let sets_bits = |&user: &InstId| {
        function[user].op == Op::Binary(BinaryOp::Or) && model.users(user).iter().all(stores_back)
    };
    function.as_binary(masked).is_some_and(|and| and.right.is_const())
        && model.users(masked).iter().all(sets_bits)
}
