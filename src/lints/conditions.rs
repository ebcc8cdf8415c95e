//! The conditions without which a block does not run, or a value is not chosen.

use super::expr::Expr;
use super::form::{Form, Node};
use super::guards::{Guards, Test, both, require};
use super::witness::{MAX_STEPS, Witness};
use crate::ir::*;

/// The tests that hold in a block, nearest first, below its dominator `top`.
pub fn tests_below(form: &Form, top: BlockId, block: BlockId) -> impl Iterator<Item = Test> {
    let above = |&at: &BlockId| (at != BlockId(0)).then(|| form.flow.dominators.parent(at));
    let blocks = std::iter::successors(Some(block), above).take_while(move |&at| at != top);
    blocks.take(MAX_STEPS as usize).filter_map(move |at| Test::of_entry(form, at))
}

/// The nearest tests that send control into `join` from this block and not from another.
pub fn tests_of_edge(form: &Form, from: BlockId, join: BlockId) -> Vec<Test> {
    const MAX_TESTS: usize = 8;
    let above = tests_below(form, form.flow.dominators.parent(join), from);
    Test::of_edge(form, from, join).into_iter().chain(above).take(MAX_TESTS).collect()
}

/// What a phi or a `select` chooses from, and the tests that lead to each choice.
pub fn alternatives(form: &Form, node: Node) -> Option<Vec<(Node, Vec<Test>)>> {
    if let Some((join, incoming)) = form.phi(node) {
        let defined = incoming.into_iter().filter(|entry| entry.1 != Node::Undefined);
        return Some(defined.map(|(from, node)| (node, tests_of_edge(form, from, join))).collect());
    }
    let select = node.as_inst().filter(|&inst| form.function[inst].op == Op::Select)?;
    let &[condition, yes, no] = form.function.operands(select) else { return None };
    let arm = |(value, holds)| (Node::Value(value), vec![Test::of_bool(condition, holds)]);
    Some([(yes, true), (no, false)].map(arm).into())
}

/// What tests in `block` ask of the parameters in every iteration. `None` if one is known to fail.
pub fn required_by(
    form: &Form,
    block: BlockId,
    tests: impl IntoIterator<Item = Test>,
) -> Option<Guards> {
    let mut guards = Guards::new();
    for test in tests {
        let witness = Witness::new(form, block, &[]);
        add(&mut guards, witness.test(test), &witness)?;
    }
    Some(guards)
}

/// The conditions on the parameters without which a block does not run.
pub fn necessary(form: &Form, block: BlockId) -> Option<Guards> {
    required_by(form, block, tests_below(form, BlockId(0), block))
}

/// The same for a place in a callee that has these guards, given those of the call itself.
pub fn necessary_within(
    form: &Form,
    call: InstId,
    own: &[Expr],
    callee: &[Expr],
) -> Option<Guards> {
    let mut guards = Guards::new();
    for guard in callee {
        let witness = Witness::new(form, form.block(call), &[]);
        add(&mut guards, witness.called(call, guard), &witness)?;
    }
    Some(both(guards, own))
}

/// Adds a guard that is the same in each iteration, if there is room. `None` if it fails.
fn add(guards: &mut Guards, guard: Option<Expr>, witness: &Witness) -> Option<()> {
    match guard.filter(|_| !witness.used_a_loop()) {
        Some(Expr::Int(0)) => return None,
        Some(guard) if guard.has_param(&|_| true) => _ = require(guards, guard),
        _ => {}
    }
    Some(())
}
