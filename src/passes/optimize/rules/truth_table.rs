//! Two levels of bitwise operations, with any `not`s, that depend on at most two values.
//!
//! This one rule covers absorption, cancellation, De Morgan's laws and the spellings of `xor`.

use super::{Rewriter, Rule, Shape, Step};
use crate::ir::{BinaryOp, BinaryOp::*, Value};

/// The value of each of three variables, in each of the eight rows.
const COLUMNS: [u8; 3] = [0xaa, 0xcc, 0xf0];

/// A value with a `not` taken off.
#[derive(Clone, Copy)]
struct Literal {
    value: Value,
    is_inverted: bool,
    /// Whether there is a `not` that dies with its user.
    frees_not: bool,
}

/// An operand, and the bitwise operation that it is, if that is to be looked into.
#[derive(Clone, Copy)]
struct Side {
    literal: Literal,
    inside: Option<(BinaryOp, Literal, Literal)>,
}

impl Side {
    fn has_leaf(&self, value: Value) -> bool {
        self.inside.is_some_and(|(_, a, b)| a.value == value || b.value == value)
    }
}

#[derive(Default)]
struct Variables([Option<Value>; 3]);

impl Variables {
    fn table(&mut self, literal: Literal) -> Option<u8> {
        let is_home =
            |slot: &mut Option<Value>| *slot.get_or_insert(literal.value) == literal.value;
        Some(invert(COLUMNS[self.0.iter_mut().position(is_home)?], literal.is_inverted))
    }

    fn side_table(&mut self, side: Side) -> Option<u8> {
        let Some((op, a, b)) = side.inside else { return self.table(side.literal) };
        Some(invert(combine(op, self.table(a)?, self.table(b)?), side.literal.is_inverted))
    }

    fn columns(&self) -> impl Iterator<Item = (Value, u8)> {
        self.0.into_iter().flatten().zip(COLUMNS)
    }
}

fn invert(table: u8, is_inverted: bool) -> u8 {
    if is_inverted { !table } else { table }
}

pub(super) fn combine(op: BinaryOp, a: u8, b: u8) -> u8 {
    match op {
        And => a & b,
        Or => a | b,
        _ => a ^ b,
    }
}

impl Rewriter<'_> {
    #[inline]
    fn literal(&self, value: Value) -> Literal {
        match self.not_of(value) {
            Some(x) => Literal { value: x, is_inverted: true, frees_not: self.is_single(value) },
            None => Literal { value, is_inverted: false, frees_not: false },
        }
    }

    #[inline]
    fn side(&self, value: Value) -> Side {
        let literal = self.literal(value);
        let inside = match self.shape(literal.value) {
            Shape::Binary(op @ (And | Or | Xor), a, b) => {
                Some((op, self.literal(a), self.literal(b)))
            }
            _ => None,
        };
        Side { literal, inside }
    }

    /// How many instructions die with the user of a side.
    fn freed_by(&self, side: Side) -> u32 {
        let Side { literal, inside } = side;
        let dies = (literal.frees_not || !literal.is_inverted) && self.is_single(literal.value);
        let below = inside.filter(|_| dies);
        u32::from(literal.frees_not)
            + below.map_or(0, |(_, a, b)| 1 + u32::from(a.frees_not) + u32::from(b.frees_not))
    }

    pub(super) fn truth_table(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let (mut left, mut right) = (self.side(a), self.side(b));
        let is_not = op == Xor && self.bits(b) == Some(self.ones());
        let overlap =
            right.inside.is_some_and(|(_, x, y)| left.has_leaf(x.value) || left.has_leaf(y.value));
        if left.has_leaf(right.literal.value) {
            right.inside = None;
        } else if right.has_leaf(left.literal.value) {
            left.inside = None;
        } else if !overlap && !is_not {
            (left.inside, right.inside) = (None, None);
            let (x, y) = (left.literal, right.literal);
            (x.value == y.value || x.is_inverted && y.is_inverted).then_some(())?;
        }
        let mut variables = Variables::default();
        let left_table = variables.side_table(left)?;
        let right_table = if is_not { 0xff } else { variables.side_table(right)? };
        let table = combine(op, left_table, right_table);

        if table == 0 || table == 0xff {
            return self.replace_by_bits(Rule::LogicToConstant, if table == 0 { 0 } else { !0 });
        }
        let mut existing = variables.columns().chain([(a, left_table), (b, right_table)]);
        if let Some((value, _)) = existing.find(|column| column.1 == table) {
            return self.replace(Rule::LogicToOperand, value);
        }
        if let Some((x, _)) = variables.columns().find(|column| column.1 == !table) {
            return if is_not && x == a { None } else { self.become_not(Rule::LogicToNot, x) };
        }
        let may_take_two = 1 + self.freed_by(left) + self.freed_by(right) > 2;
        for (x, first) in variables.columns() {
            for (y, second) in variables.columns().filter(|column| column.0 != x) {
                for new in [And, Or, Xor] {
                    if combine(new, first, second) == table {
                        return self.become_binary(Rule::LogicToOne, new, x, y);
                    }
                    if may_take_two && combine(new, first, second) == !table {
                        let result = self.emit_binary(new, x, y);
                        return self.become_not(Rule::LogicToTwo, result);
                    }
                    if may_take_two && new != Xor && combine(new, first, !second) == table {
                        let not = self.emit_with_constant(Xor, y, u64::MAX);
                        return self.become_binary(Rule::LogicToTwo, new, x, not);
                    }
                }
            }
        }
        None
    }
}
