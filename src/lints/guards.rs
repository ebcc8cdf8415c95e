//! The tests that branches make, and what they ask of a function's parameters.

use super::expr::Expr;
use super::form::Form;
use crate::ir::*;

/// Conditions on the parameters, each of which must not be 0.
pub type Guards = Vec<Expr>;

/// Adds a guard. `None` if it is known not to hold.
pub fn require(guards: &mut Guards, guard: Expr) -> Option<()> {
    const MAX_GUARDS: usize = 6;
    match guard {
        Expr::Int(holds) => (holds != 0).then_some(()),
        _ if guards.contains(&guard) => Some(()),
        _ => (guards.len() < MAX_GUARDS).then(|| guards.push(guard)),
    }
}

/// As many of both as there is room for.
pub fn both(mut guards: Guards, more: &[Expr]) -> Guards {
    more.iter().for_each(|guard| _ = require(&mut guards, guard.clone()));
    guards
}

/// Whether `guards` hold whenever `others` do.
pub fn asks_less(guards: &[Expr], others: &[Expr]) -> bool {
    guards.iter().all(|guard| others.contains(guard))
}

/// What a branch finds out: that a value is, or is not, a constant.
#[derive(Clone, Copy)]
pub struct Test {
    pub value: Value,
    pub is_equal: bool,
    pub constant: u64,
}

impl Test {
    pub fn of_bool(value: Value, holds: bool) -> Test {
        Test { value, is_equal: !holds, constant: 0 }
    }

    pub fn of_edge(form: &Form, from: BlockId, to: BlockId) -> Option<Test> {
        /// The search for the case is linear.
        const MAX_CASES: usize = 64;
        let (function, to) = (form.function, Value::from(to));
        let branch = function.terminator(from);
        match (function[branch].op, function.operands(branch)) {
            (Op::CondBr, &[value, yes, no]) if yes != no => Some(Test::of_bool(value, yes == to)),
            (Op::Switch, &[value, default, ref cases @ ..])
                if default != to && cases.len() <= 2 * MAX_CASES =>
            {
                let mut taken = cases.chunks_exact(2).filter(|case| case[1] == to);
                let constant = function.as_int(taken.next()?[0])?;
                taken.next().is_none().then_some(Test { value, is_equal: true, constant })
            }
            _ => None,
        }
    }

    /// Of the one branch that leads to a block.
    pub fn of_entry(form: &Form, block: BlockId) -> Option<Test> {
        let &[above] = form.flow.cfg.predecessors(block) else { return None };
        Test::of_edge(form, above, block)
    }
}
