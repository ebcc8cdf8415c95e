//! The guards with which the built-in front end keeps a division from trapping.
//!
//! ```text
//! unsigned:    n / (d == 0 ? 1 : d)
//! signed:      q = n / (d + 1 ult 2 ? 1 : d);    d == -1 ? 0 - q : q
//! ```
//!
//! The author wrote `n / d`, and the lints must find in it what they find in clang's IR.

use crate::ir::*;

/// The divisor or the quotient that an instruction guards, if it is such a guard.
#[inline]
pub fn unguarded(function: &Function, inst: InstId) -> Option<Value> {
    let select = function.as_select(inst)?;
    guarded_divisor(function, select).or_else(|| guarded_quotient(function, select))
}

fn guarded_divisor(function: &Function, select: Select) -> Option<Value> {
    let Select { condition, if_true, if_false: divisor } = select;
    let ICmp { predicate, left, right } = function.as_icmp(condition.as_inst()?)?;
    let tests_divisor = match (predicate, function.as_int(right)?) {
        (IntPredicate::Eq, 0) => left == divisor,
        (IntPredicate::Ult, 2) => {
            let sum = function.as_binary(left.as_inst()?)?;
            sum.op == BinaryOp::Add && sum.left == divisor && function.as_int(sum.right) == Some(1)
        }
        _ => false,
    };
    (tests_divisor && function.as_int(if_true) == Some(1)).then_some(divisor)
}

fn guarded_quotient(function: &Function, select: Select) -> Option<Value> {
    let Select { condition, if_true, if_false: quotient } = select;
    let division = function.as_binary(quotient.as_inst()?).filter(|it| it.op == BinaryOp::SDiv)?;
    let divisor = guarded_divisor(function, function.as_select(division.right.as_inst()?)?)?;
    let test = function.as_icmp(condition.as_inst()?)?;
    let minus_one = low_bits(function.type_of(divisor).int_width()?.min(64));
    let tests_divisor = test.predicate == IntPredicate::Eq
        && test.left == divisor
        && function.as_int(test.right) == Some(minus_one);
    let negation = function.as_binary(if_true.as_inst()?)?;
    let negates = negation.op == BinaryOp::Sub
        && function.as_int(negation.left) == Some(0)
        && negation.right == quotient;
    (tests_divisor && negates).then_some(quotient)
}
