//! Necessary conditions: those without which a block does not run, or a value is not chosen.
//!
//! They are the conditions of the branches on the way down the dominator tree. A condition that is
//! not an expression of the parameters, or changes round a loop, is left out.

use super::{Expr, Guards, MAX_DOMINATORS, SymbolicExecution};
use crate::ir::*;
use crate::lints::model::{FunctionModel, SsaValue};

/// What taking an edge shows: that a value is, or is not, a constant.
#[derive(Clone, Copy)]
pub struct BranchCondition {
    pub value: Value,
    pub is_equal: bool,
    pub constant: u64,
}

impl BranchCondition {
    fn of_bool(value: Value, holds: bool) -> BranchCondition {
        BranchCondition { value, is_equal: !holds, constant: 0 }
    }

    fn of_edge(function: &Function, from: BlockId, to: BlockId) -> Option<BranchCondition> {
        /// The search for the case is linear.
        const MAX_CASES: usize = 64;
        let terminator = function.terminator(from);
        if let Some(CondBr { condition, if_true, if_false }) = function.as_cond_br(terminator) {
            return (if_true != if_false)
                .then(|| BranchCondition::of_bool(condition, if_true == to));
        }
        let switch = function.as_switch(terminator)?;
        if switch.default == to || switch.cases().len() > MAX_CASES {
            return None;
        }
        let mut cases = switch.cases().filter(|&(_, target)| target == to);
        let (Some((number, _)), None) = (cases.next(), cases.next()) else { return None };
        let constant = function.as_int(number)?;
        Some(BranchCondition { value: switch.value, is_equal: true, constant })
    }

    /// Of the only edge that leads to a block.
    pub(super) fn of_entry(model: &FunctionModel, block: BlockId) -> Option<BranchCondition> {
        let &[above] = model.flow.cfg.predecessors(block) else { return None };
        BranchCondition::of_edge(model.function, above, block)
    }
}

/// The conditions that hold in a block, nearest first.
pub fn of_block(model: &FunctionModel, block: BlockId) -> impl Iterator<Item = BranchCondition> {
    between(model, BlockId::ENTRY, block)
}

/// Those that are tested after the block's dominator `top` is entered.
fn between(
    model: &FunctionModel,
    top: BlockId,
    block: BlockId,
) -> impl Iterator<Item = BranchCondition> {
    let above = move |&at: &BlockId| {
        model.budget.spend(1);
        (at != BlockId::ENTRY).then(|| model.flow.dominators.parent(at))
    };
    std::iter::successors(Some(block), above)
        .take_while(move |&at| at != top)
        .take(MAX_DOMINATORS)
        .filter_map(move |at| BranchCondition::of_entry(model, at))
}

/// The nearest conditions that send control into `join` from this block and not from another.
pub fn of_edge(model: &FunctionModel, from: BlockId, join: BlockId) -> Vec<BranchCondition> {
    const MAX_CONDITIONS: usize = 8;
    let last = BranchCondition::of_edge(model.function, from, join);
    let earlier = between(model, model.flow.dominators.parent(join), from);
    last.into_iter().chain(earlier).take(MAX_CONDITIONS).collect()
}

/// One of the values that a phi or a `select` chooses from.
pub struct Alternative {
    pub value: SsaValue,
    /// What holds if it is chosen.
    pub conditions: Vec<BranchCondition>,
}

/// `None` if the value is neither a phi nor a `select`.
pub fn alternatives(model: &FunctionModel, value: SsaValue) -> Option<Vec<Alternative>> {
    if let Some(phi) = model.as_phi(value) {
        let defined = phi.incoming.iter().filter(|entry| entry.value != SsaValue::Undefined);
        let alternatives = defined.map(|entry| Alternative {
            value: entry.value,
            conditions: of_edge(model, entry.from, phi.block),
        });
        return Some(alternatives.collect());
    }
    let select = model.function.as_select(value.as_inst()?)?;
    let arm = |value: Value, holds| Alternative {
        value: value.into(),
        conditions: vec![BranchCondition::of_bool(select.condition, holds)],
    };
    Some(vec![arm(select.if_true, true), arm(select.if_false, false)])
}

/// What conditions, as seen from `block`, ask of the parameters. `None` if one is known to fail.
pub fn as_guards(
    model: &FunctionModel,
    block: BlockId,
    conditions: impl IntoIterator<Item = BranchCondition>,
) -> Option<Guards> {
    necessary(model, block, conditions, |execution, condition| execution.condition(condition))
}

/// The guards without which a block does not run. `None` if it never does.
pub fn guards_of_block(model: &FunctionModel, block: BlockId) -> Option<Guards> {
    as_guards(model, block, of_block(model, block))
}

/// A callee's guards in the terms of its caller. `None` if the call's arguments make one fail.
pub fn guards_at_call(model: &FunctionModel, call: InstId, guards: &Guards) -> Option<Guards> {
    necessary(model, model.block(call), guards.iter(), |execution, guard| {
        execution.at_call(call, guard)
    })
}

fn necessary<T>(
    model: &FunctionModel,
    block: BlockId,
    conditions: impl IntoIterator<Item = T>,
    evaluate: impl Fn(&SymbolicExecution, T) -> Option<Expr>,
) -> Option<Guards> {
    let mut guards = Guards::NONE;
    for condition in conditions {
        let execution = SymbolicExecution::first(model, block);
        match evaluate(&execution, condition) {
            // It may be otherwise in a later iteration.
            _ if execution.depends_on_iteration() => {}
            Some(Expr::Int(0)) => return None,
            Some(guard) if guard.has_param(&|_| true) => guards.add_if_room(&guard),
            _ => {}
        }
    }
    Some(guards)
}
