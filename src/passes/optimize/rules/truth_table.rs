//! Two levels of bitwise operations, with any `not`s, whose result depends on at most two values.
//!
//! ```text
//! (x & y) | (x & ~y)  =>  x          ~x & ~y  =>  ~(x | y)          (x | y) ^ (x & y)  =>  x ^ y
//! ```
//!
//! The expression is evaluated for all eight combinations of its three inputs at once, each being
//! one bit of a byte. Then the cheapest expression with the same table is looked for. So one rule
//! covers absorption, cancellation, De Morgan's laws and the spellings of `xor`.

use super::{InstPattern, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp, BinaryOp::*, Value};

/// A function of three booleans: one bit for each combination of them.
type Table = u8;

/// The tables of the three inputs themselves.
const COLUMNS: [Table; 3] = [0xaa, 0xcc, 0xf0];
const FALSE: Table = 0;
const TRUE: Table = 0xff;

/// A value with a `not` taken off.
#[derive(Clone, Copy)]
struct Literal {
    value: Value,
    is_inverted: bool,
    /// Whether there is a `not` that dies with its user.
    frees_not: bool,
}

/// A bitwise operation on the lower level.
#[derive(Clone, Copy)]
struct Gate {
    op: BinaryOp,
    left: Literal,
    right: Literal,
}

/// An operand, and the gate that it is, if that is to be looked into.
#[derive(Clone, Copy)]
struct Side {
    literal: Literal,
    gate: Option<Gate>,
}

impl Side {
    fn has_input(&self, value: Value) -> bool {
        self.gate.is_some_and(|gate| gate.left.value == value || gate.right.value == value)
    }

    fn shares_input_with(&self, other: &Side) -> bool {
        other
            .gate
            .is_some_and(|gate| self.has_input(gate.left.value) || self.has_input(gate.right.value))
    }
}

/// The values that have been given a column so far.
#[derive(Default)]
struct Inputs {
    values: [Option<Value>; 3],
}

impl Inputs {
    /// `None` if this would be a fourth input.
    fn literal_table(&mut self, literal: Literal) -> Option<Table> {
        let fits = |slot: &Option<Value>| slot.is_none_or(|value| value == literal.value);
        let column = self.values.iter().position(fits)?;
        self.values[column] = Some(literal.value);
        Some(invert(COLUMNS[column], literal.is_inverted))
    }

    fn side_table(&mut self, side: Side) -> Option<Table> {
        let Some(Gate { op, left, right }) = side.gate else {
            return self.literal_table(side.literal);
        };
        let table = combine(op, self.literal_table(left)?, self.literal_table(right)?);
        Some(invert(table, side.literal.is_inverted))
    }

    fn columns(&self) -> impl Iterator<Item = (Value, Table)> {
        self.values.into_iter().flatten().zip(COLUMNS)
    }

    fn with_table(&self, wanted: Table) -> Option<Value> {
        self.columns().find_map(|(value, table)| (table == wanted).then_some(value))
    }
}

fn invert(table: Table, is_inverted: bool) -> Table {
    if is_inverted { !table } else { table }
}

/// `a op b`, for `and`, `or` or `xor`.
pub(super) fn combine<T>(op: BinaryOp, a: T, b: T) -> T
where
    T: std::ops::BitAnd<Output = T> + std::ops::BitOr<Output = T> + std::ops::BitXor<Output = T>,
{
    match op {
        And => a & b,
        Or => a | b,
        _ => a ^ b,
    }
}

impl Rewriter<'_> {
    pub(super) fn truth_table(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let is_not = op == Xor && self.is_all_ones(b);
        let [left, right] = self.related_sides(a, b, is_not)?;
        let mut inputs = Inputs::default();
        let left_table = inputs.side_table(left)?;
        let right_table = if is_not { TRUE } else { inputs.side_table(right)? };
        let table = combine(op, left_table, right_table);

        // x & ~x  =>  0
        if table == FALSE || table == TRUE {
            return self.replace_by_bits(Rule::LogicToConstant, if table == TRUE { !0 } else { 0 });
        }
        // x | (x & y)  =>  x, and (x & y) & x  =>  x & y
        let operand = (table == left_table).then_some(a).or((table == right_table).then_some(b));
        if let Some(value) = inputs.with_table(table).or(operand) {
            return self.replace(Rule::LogicToOperand, value);
        }
        // ~(x ^ y) ^ y  =>  ~x
        if let Some(x) = inputs.with_table(!table) {
            return if is_not && x == a { None } else { self.become_not(Rule::LogicToNot, x) };
        }
        let freed = 1 + self.freed_by(left) + self.freed_by(right);
        self.become_gates(&inputs, table, freed)
    }

    /// The two operands, each looked into as far as relates it to the other. `None` if they have
    /// nothing to do with each other, as is usual.
    #[inline]
    fn related_sides(&self, a: Value, b: Value, is_not: bool) -> Option<[Side; 2]> {
        let mut left = self.side(a);
        let mut right = self.side(b);
        if left.has_input(right.literal.value) {
            right.gate = None;
        } else if right.has_input(left.literal.value) {
            left.gate = None;
        } else if !is_not && !left.shares_input_with(&right) {
            left.gate = None;
            right.gate = None;
            let are_both_inverted = left.literal.is_inverted && right.literal.is_inverted;
            if left.literal.value != right.literal.value && !are_both_inverted {
                return None;
            }
        }
        Some([left, right])
    }

    #[inline]
    fn side(&self, value: Value) -> Side {
        let literal = self.without_not(value);
        let gate = match self.pattern(literal.value) {
            InstPattern::Binary(op @ (And | Or | Xor), a, b) => {
                Some(Gate { op, left: self.without_not(a), right: self.without_not(b) })
            }
            _ => None,
        };
        Side { literal, gate }
    }

    #[inline]
    fn without_not(&self, value: Value) -> Literal {
        match self.not_of(value) {
            Some(x) => Literal { value: x, is_inverted: true, frees_not: self.has_one_use(value) },
            None => Literal { value, is_inverted: false, frees_not: false },
        }
    }

    /// How many instructions die with the user of a side.
    fn freed_by(&self, Side { literal, gate }: Side) -> u32 {
        let not_stays = literal.is_inverted && !literal.frees_not;
        let below = match gate {
            Some(Gate { left, right, .. }) if !not_stays && self.has_one_use(literal.value) => {
                1 + u32::from(left.frees_not) + u32::from(right.frees_not)
            }
            _ => 0,
        };
        u32::from(literal.frees_not) + below
    }

    /// Builds the table from two inputs, with one instruction or with fewer than `freed`.
    fn become_gates(&mut self, inputs: &Inputs, table: Table, freed: u32) -> Rewrite {
        let may_take_two = freed > 2;
        for (x, first) in inputs.columns() {
            for (y, second) in inputs.columns().filter(|&(y, _)| y != x) {
                for op in [And, Or, Xor] {
                    // =>  x op y
                    if combine(op, first, second) == table {
                        return self.become_binary(Rule::LogicToOne, op, x, y);
                    }
                    // =>  ~(x op y)
                    if may_take_two && combine(op, first, second) == !table {
                        let result = self.emit_binary(op, x, y);
                        return self.become_not(Rule::LogicToTwo, result);
                    }
                    // =>  x op ~y
                    if may_take_two && op != Xor && combine(op, first, !second) == table {
                        let not = self.emit_with_constant(Xor, y, u64::MAX);
                        return self.become_binary(Rule::LogicToTwo, op, x, not);
                    }
                }
            }
        }
        None
    }
}
