//! Calls of LLVM's arithmetic intrinsics.

use super::{bits, by_lane, float, from_bits, integer};
use crate::ir::{Const, MathIntrinsic, Type, low_bits, sign_extend};

/// The result of a call with these arguments, if it is exact.
pub fn intrinsic(which: MathIntrinsic, ty: Type, arguments: &[&Const]) -> Option<Const> {
    if arguments.len() != which.arity() {
        return None;
    }
    // The `i1` of `abs`, `ctlz` and `cttz` only allows poison.
    let values = &arguments[..which.value_count()];
    let value_type = values[0].ty;
    if values.iter().any(|value| value.ty != value_type) {
        return None;
    }
    if which.reports_overflow() {
        return with_overflow(which, ty, values);
    }
    if ty != value_type {
        return None;
    }
    if which.is_float() {
        return each_lane(ty, values, |inputs| float::intrinsic(which, ty.scalar(), inputs));
    }
    let width = integer::width(ty.scalar())?;
    each_lane(ty, values, |inputs| on_integers(which, inputs, width))
}

/// Applies `fold` to the bits of each lane of up to three values.
fn each_lane(ty: Type, values: &[&Const], fold: impl Fn([u64; 3]) -> Option<u64>) -> Option<Const> {
    by_lane(ty, values, |ty, lanes| {
        let mut inputs = [0; 3];
        for (input, lane) in inputs.iter_mut().zip(lanes) {
            *input = bits(lane)?;
        }
        Some(from_bits(ty, fold(inputs)?))
    })
}

/// The pair of the wrapped result and whether it overflowed.
fn with_overflow(which: MathIntrinsic, ty: Type, values: &[&Const]) -> Option<Const> {
    let value_type = values[0].ty;
    let flag_type = value_type.with_scalar(Type::I1);
    let width = integer::width(value_type.scalar())?;
    let (fields, _) = ty.struct_body()?;
    if fields != [value_type, flag_type] {
        return None;
    }
    let compute = |[a, b, _]: [u64; 3]| WideResult::of(which, a, b, width);
    let value = each_lane(value_type, values, |inputs| Some(compute(inputs).exact as u64))?;
    let overflow = each_lane(flag_type, values, |inputs| Some(compute(inputs).overflows().into()))?;
    Some(Const::aggregate(ty, vec![value, overflow]))
}

fn on_integers(which: MathIntrinsic, [a, b, c]: [u64; 3], width: u32) -> Option<u64> {
    use MathIntrinsic::*;
    let signed = |bits| sign_extend(bits, width);
    let joined = u128::from(a) << width | u128::from(b);
    let amount = (c % u64::from(width)) as u32;
    Some(match which {
        SMin => signed(a).min(signed(b)) as u64,
        SMax => signed(a).max(signed(b)) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        Abs => signed(a).unsigned_abs(),
        Fshl => (joined >> (width - amount)) as u64,
        Fshr => (joined >> amount) as u64,
        Ctpop => a.count_ones().into(),
        Ctlz => (a.leading_zeros() - (64 - width)).into(),
        Cttz => a.trailing_zeros().min(width).into(),
        Bswap if width.is_multiple_of(16) => a.swap_bytes() >> (64 - width),
        BitReverse => a.reverse_bits() >> (64 - width),
        UAddSat | SAddSat | USubSat | SSubSat => {
            WideResult::of(which, a, b, width).saturated as u64
        }
        _ => return None,
    })
}

/// A sum, difference or product in 128 bits.
struct WideResult {
    exact: i128,
    /// The nearest number that fits the type.
    saturated: i128,
}

impl WideResult {
    fn of(which: MathIntrinsic, a: u64, b: u64, width: u32) -> WideResult {
        use MathIntrinsic::*;
        let is_signed =
            matches!(which, SAddSat | SSubSat | SAddOverflow | SSubOverflow | SMulOverflow);
        let read =
            |bits| if is_signed { sign_extend(bits, width).into() } else { i128::from(bits) };
        let exact = match which {
            UAddSat | SAddSat | UAddOverflow | SAddOverflow => read(a) + read(b),
            USubSat | SSubSat | USubOverflow | SSubOverflow => read(a) - read(b),
            // The greatest unsigned products turn negative, which is out of range too.
            _ => read(a).wrapping_mul(read(b)),
        };
        let least = if is_signed { -1 << (width - 1) } else { 0 };
        WideResult { exact, saturated: exact.clamp(least, least + i128::from(low_bits(width))) }
    }

    fn overflows(&self) -> bool {
        self.exact != self.saturated
    }
}
