//! Calls of LLVM's arithmetic intrinsics.

use super::{bits, by_lane, float, integer, is_poison};
use crate::ir::MathIntrinsic;
use crate::ir::{Const, Type, low_bits, sign_extend};

/// The result of calling the intrinsic with that full name, if it is exact.
pub fn call(name: &str, ty: Type, arguments: &[&Const]) -> Option<Const> {
    intrinsic(MathIntrinsic::from_name(name)?, ty, arguments)
}

/// As [`call`].
pub fn intrinsic(which: MathIntrinsic, ty: Type, arguments: &[&Const]) -> Option<Const> {
    (arguments.len() == which.arity()).then_some(())?;
    // The `i1` of `abs`, `ctlz` and `cttz` only allows poison.
    let values = &arguments[..which.value_count()];
    let value_type = values[0].ty;
    values.iter().all(|value| value.ty == value_type).then_some(())?;
    let each_lane = |ty, fold: &dyn Fn([u64; 3]) -> Option<u64>| {
        by_lane(ty, values, |ty, lanes| {
            if lanes.iter().any(|lane| is_poison(lane)) {
                return Some(Const::poison(ty));
            }
            let mut inputs = [0; 3];
            for (input, lane) in inputs.iter_mut().zip(lanes) {
                *input = bits(lane)?;
            }
            Some(super::from_bits(ty, fold(inputs)?))
        })
    };
    if which.is_float() {
        (ty == value_type).then_some(())?;
        return each_lane(ty, &|inputs| float::intrinsic(which, ty.scalar(), inputs));
    }
    let width = integer::width(value_type.scalar())?;
    if which.reports_overflow() {
        let flag_type = value_type.with_scalar(Type::I1);
        (ty.struct_body()?.0 == [value_type, flag_type]).then_some(())?;
        let value = each_lane(value_type, &|[a, b, _]| Some(exact(which, a, b, width).0 as u64))?;
        let overflow = each_lane(flag_type, &|[a, b, _]| {
            let (exact, clamped) = exact(which, a, b, width);
            Some((exact != clamped).into())
        })?;
        return Some(Const::aggregate(ty, vec![value, overflow]));
    }
    (ty == value_type).then_some(())?;
    each_lane(ty, &|inputs| on_integers(which, inputs, width))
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
        UAddSat | SAddSat | USubSat | SSubSat => exact(which, a, b, width).1 as u64,
        _ => return None,
    })
}

/// The result in 128 bits, and the nearest one that fits the type.
fn exact(which: MathIntrinsic, a: u64, b: u64, width: u32) -> (i128, i128) {
    use MathIntrinsic::*;
    let is_signed = matches!(which, SAddSat | SSubSat | SAddOverflow | SSubOverflow | SMulOverflow);
    let read = |bits| if is_signed { sign_extend(bits, width).into() } else { i128::from(bits) };
    let result = match which {
        UAddSat | SAddSat | UAddOverflow | SAddOverflow => read(a) + read(b),
        USubSat | SSubSat | USubOverflow | SSubOverflow => read(a) - read(b),
        // The greatest unsigned products turn negative, which is out of range too.
        _ => read(a).wrapping_mul(read(b)),
    };
    let least = if is_signed { -1 << (width - 1) } else { 0 };
    (result, result.clamp(least, least + i128::from(low_bits(width))))
}
