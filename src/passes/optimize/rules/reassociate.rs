//! Brings two constants together in a chain of one associative and commutative operation. The
//! identities show it as `+`.

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp, Op, Value};

/// A chain's terms, sorted by kind.
struct Terms {
    variable: Value,
    second_variable: Option<Value>,
    constants: [Value; 2],
}

impl Rewriter<'_> {
    pub(super) fn reassociate(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let terms = self.chain_terms(op, a, b)?;
        let constant = self.folded_value(Op::Binary(op), self.ty, &terms.constants)?;
        let variable = match terms.second_variable {
            Some(second) => self.emit_binary(op, terms.variable, second),
            None => terms.variable,
        };
        self.become_binary(Rule::Reassociate, op, variable, constant)
    }

    fn chain_terms(&self, op: BinaryOp, a: Value, b: Value) -> Option<Terms> {
        let (x, y) = match self.pattern(a) {
            Binary(found, x, y) if found == op => (x, y),
            _ => return None,
        };
        // The two operands of a link that has a constant and would go away.
        let split = |value| match self.pattern(value) {
            Binary(found, z, c) if found == op && c.is_const() && self.has_one_use(value) => {
                Some((z, c))
            }
            _ => None,
        };
        let (variable, second_variable, constants) = match (y.is_const(), b.is_const()) {
            // (x + C) + D  =>  x + (C + D)
            (true, true) => (x, None, [y, b]),
            _ if !self.has_one_use(a) => return None,
            // (x + C) + (z + D)  =>  (x + z) + (C + D)
            (true, false) if let Some((z, d)) = split(b) => (x, Some(z), [y, d]),
            // ((z + C) + y) + D  =>  (z + y) + (C + D)
            (false, true) if let Some((z, c)) = split(x) => (z, Some(y), [c, b]),
            // (x + (z + C)) + D  =>  (x + z) + (C + D)
            (false, true) if let Some((z, c)) = split(y) => (x, Some(z), [c, b]),
            _ => return None,
        };
        Some(Terms { variable, second_variable, constants })
    }
}
