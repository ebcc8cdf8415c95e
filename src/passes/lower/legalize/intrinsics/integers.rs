//! Intrinsics of integer arithmetic, in any width.

use super::{IntrinsicCall, is_opencl_integer};
use crate::builtins::Intrinsic::*;
use crate::builtins::Operation;
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::passes::lower::legalize::emitter::{Emitter, Signedness};
use crate::passes::lower::legalize::limits::lane_width;

pub fn expand(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    let is_signed = matches!(
        call.intrinsic,
        SMin | SMax
            | SCmp
            | SAddSat
            | SSubSat
            | SShlSat
            | SAddOverflow
            | SSubOverflow
            | SMulOverflow
    );
    let signedness = Signedness::signed_if(is_signed);
    Some(match call.intrinsic {
        SMin | UMin | SMax | UMax => {
            let [a, b] = call.frozen(e);
            let is_less = e.icmp(signedness.less(), a, b);
            match call.intrinsic {
                SMin | UMin => e.select(is_less, a, b),
                _ => e.select(is_less, b, a),
            }
        }
        Abs => {
            let [value] = call.frozen(e);
            let is_negative = e.is_negative(value);
            e.negate_if(is_negative, value)
        }
        // cmp(a, b) = (b < a) - (a < b)
        SCmp | UCmp => {
            let [a, b] = call.frozen(e);
            let is_greater = e.icmp(signedness.less(), b, a);
            let is_less = e.icmp(signedness.less(), a, b);
            let [up, down] = [is_greater, is_less].map(|bit| e.resize_unsigned(bit, call.ty));
            e.binary(Sub, up, down)
        }
        SAddOverflow | UAddOverflow => with_overflow(e, call, Add, signedness),
        SSubOverflow | USubOverflow => with_overflow(e, call, Sub, signedness),
        SMulOverflow | UMulOverflow => with_overflow(e, call, Mul, signedness),
        SAddSat | UAddSat => saturating(e, call, Add, signedness),
        SSubSat | USubSat => saturating(e, call, Sub, signedness),
        SShlSat | UShlSat => saturating(e, call, Shl, signedness),
        _ => return None,
    })
}

fn with_overflow(e: &mut Emitter, call: &IntrinsicCall, op: BinaryOp, sign: Signedness) -> Value {
    let operands = call.frozen(e);
    let Checked { wrapped, overflows } = checked(e, op, operands, sign);
    e.assemble(call.ty, &[wrapped, overflows])
}

/// A signed result overflows away from zero, on the side of its left operand.
fn saturating(e: &mut Emitter, call: &IntrinsicCall, op: BinaryOp, sign: Signedness) -> Value {
    let operands @ [left, _] = call.frozen(e);
    let Checked { wrapped, overflows } = checked(e, op, operands, sign);
    let bound = match sign {
        Signedness::Unsigned => e.int(call.ty, if op == Sub { 0 } else { -1 }),
        Signedness::Signed => {
            let is_negative = e.is_negative(left);
            let least = e.sign_bit(call.ty);
            let greatest = e.greatest_signed(call.ty);
            e.select(is_negative, least, greatest)
        }
    };
    e.select(overflows, bound, wrapped)
}

struct Checked {
    wrapped: Value,
    overflows: Value,
}

fn checked(e: &mut Emitter, op: BinaryOp, [a, b]: [Value; 2], signedness: Signedness) -> Checked {
    let wrapped = e.binary(op, a, b);
    let overflows = match (op, signedness) {
        (Add, Signedness::Unsigned) => e.icmp(IntPredicate::Ult, wrapped, a),
        (Sub, Signedness::Unsigned) => e.icmp(IntPredicate::Ult, a, b),
        // The result has moved from `a` in the direction that the sign of `b` does not give.
        (Add | Sub, Signedness::Signed) => {
            let if_negative = if op == Add { IntPredicate::Slt } else { IntPredicate::Sgt };
            let looks_negative = e.icmp(if_negative, wrapped, a);
            let is_negative = e.is_negative(b);
            e.binary(Xor, looks_negative, is_negative)
        }
        (Shl, _) => {
            let restored = e.binary(signedness.shift_right(), wrapped, b);
            e.icmp(IntPredicate::Ne, restored, a)
        }
        _ => product_overflows(e, [a, b], wrapped, signedness),
    };
    Checked { wrapped, overflows }
}

/// A product fits if its high half only extends the low one. `mul_hi` gives that half without a wider
/// integer, which the device may lack.
fn product_overflows(e: &mut Emitter, [a, b]: [Value; 2], low: Value, sign: Signedness) -> Value {
    let ty = e.type_of(a);
    let width = lane_width(ty);
    if is_opencl_integer(ty)
        && let Some(high) = e.builtin(Operation::MulHi, sign, ty, &[a, b])
    {
        let extension = match sign {
            Signedness::Signed => e.binary_with(AShr, low, width - 1),
            Signedness::Unsigned => e.int(ty, 0),
        };
        return e.icmp(IntPredicate::Ne, high, extension);
    }
    let [a, b, extended] = [a, b, low].map(|it| e.resize(it, Type::int(2 * width), sign));
    let exact = e.binary(Mul, a, b);
    e.icmp(IntPredicate::Ne, exact, extended)
}
