//! Integer operations, computed on unbounded numbers or bit by bit.

use respin::internal::ir::{Flags, Op};

use super::compute::Operation;
use super::{Halt, Val, unsupported};

pub fn signed(bits: u64, width: u32) -> i128 {
    i128::from(bits) - (i128::from(bits >> (width - 1)) << width)
}

/// The operation on up to three numbers. A division must not fault.
pub fn evaluate(operation: Operation, inputs: [u64; 3]) -> Result<Val, Halt> {
    let Operation { name, op, flags, .. } = operation;
    let width = super::width(operation.operands[0]);
    let to = if name.ends_with("overflow") { width } else { super::width(operation.result) };
    // The first two operands, read as unsigned and as signed.
    let (a, b) = (i128::from(inputs[0]), i128::from(inputs[1]));
    let (sa, sb) = (signed(inputs[0], width), signed(inputs[1], width));
    let (size, half) = (1i128 << to, 1i128 << (to - 1));
    let wrap = |number: i128| Val::Bits(number.rem_euclid(size) as u64);
    let (fits_unsigned, fits_signed) = (|n| (0..size).contains(&n), |n| (-half..half).contains(&n));
    let unless = |flag, is_broken: bool, result| {
        if flags.contains(flag) && is_broken { Val::Poison } else { result }
    };
    let wrapping = |unsigned: i128, signed: i128| {
        let result = unless(Flags::NSW, !fits_signed(signed), wrap(signed));
        unless(Flags::NUW, !fits_unsigned(unsigned), result)
    };
    let checked = |number, fits: bool| Val::List(vec![wrap(number), Val::Bits((!fits).into())]);
    let bit = |number: i128, place: u32| number >> place & 1;
    let gather = |bit_at: &dyn Fn(u32) -> i128| wrap((0..width).map(|i| bit_at(i) << i).sum());
    let amount = (inputs[2] % u64::from(width)) as u32;
    let joined = |place: u32| if place < width { bit(b, place) } else { bit(a, place - width) };
    Ok(match name {
        "add" => wrapping(a + b, sa + sb),
        "sub" => wrapping(a - b, sa - sb),
        "mul" => wrapping(a.saturating_mul(b), sa * sb),
        "udiv" => unless(Flags::EXACT, a % b != 0, wrap(a / b)),
        "sdiv" => unless(Flags::EXACT, sa % sb != 0, wrap(sa / sb)),
        "urem" => wrap(a % b),
        "srem" => wrap(sa % sb),
        "shl" | "lshr" | "ashr" if b >= width.into() => Val::Poison,
        "shl" => wrapping(a * (1 << b), sa * (1 << b)),
        "lshr" => unless(Flags::EXACT, a % (1 << b) != 0, wrap(a / (1 << b))),
        "ashr" => unless(Flags::EXACT, a % (1 << b) != 0, wrap(sa.div_euclid(1 << b))),
        "and" => wrap(a & b),
        "or" => unless(Flags::DISJOINT, a & b != 0, wrap(a | b)),
        "xor" => wrap(a ^ b),
        "trunc" => wrapping(a, sa),
        "zext" => unless(Flags::NNEG, sa < 0, wrap(a)),
        "sext" => wrap(sa),
        "ptrtoint" | "ptrtoaddr" | "inttoptr" => wrap(a),
        "icmp" => {
            let Op::ICmp(predicate) = op else { unreachable!() };
            let word = predicate.keyword();
            let (x, y) = if word.starts_with('s') { (sa, sb) } else { (a, b) };
            let holds = match &word[word.len() - 2..] {
                "eq" => x == y,
                "ne" => x != y,
                "lt" => x < y,
                "le" => x <= y,
                "gt" => x > y,
                _ => x >= y,
            };
            unless(Flags::SAMESIGN, (sa < 0) != (sb < 0), Val::Bits(holds.into()))
        }
        "smin" => wrap(if sa < sb { a } else { b }),
        "smax" => wrap(if sa > sb { a } else { b }),
        "umin" => wrap(if a < b { a } else { b }),
        "umax" => wrap(if a > b { a } else { b }),
        "abs" if b == 1 && sa == -half => Val::Poison,
        "abs" => wrap(sa.abs()),
        "fshl" => gather(&|i| joined(width + i - amount)),
        "fshr" => gather(&|i| joined(i + amount)),
        "ctpop" => wrap((0..width).map(|i| bit(a, i)).sum()),
        "ctlz" | "cttz" if a == 0 && b == 1 => Val::Poison,
        "ctlz" => wrap((0..width).rev().take_while(|&i| bit(a, i) == 0).count() as i128),
        "cttz" => wrap((0..width).take_while(|&i| bit(a, i) == 0).count() as i128),
        "bswap" => gather(&|i| bit(a, width - 8 - i / 8 * 8 + i % 8)),
        "bitreverse" => gather(&|i| bit(a, width - 1 - i)),
        "ucmp" => wrap((a - b).signum()),
        "scmp" => wrap((sa - sb).signum()),
        "uadd.sat" => wrap((a + b).min(size - 1)),
        "usub.sat" => wrap((a - b).max(0)),
        "sadd.sat" => wrap((sa + sb).clamp(-half, half - 1)),
        "ssub.sat" => wrap((sa - sb).clamp(-half, half - 1)),
        "ushl.sat" | "sshl.sat" if b >= width.into() => Val::Poison,
        "ushl.sat" => wrap((a * (1 << b)).min(size - 1)),
        "sshl.sat" => wrap((sa * (1 << b)).clamp(-half, half - 1)),
        "uadd.with.overflow" => checked(a + b, fits_unsigned(a + b)),
        "usub.with.overflow" => checked(a - b, fits_unsigned(a - b)),
        "umul.with.overflow" => checked(sa * sb, fits_unsigned(a.saturating_mul(b))),
        "sadd.with.overflow" => checked(a + b, fits_signed(sa + sb)),
        "ssub.with.overflow" => checked(a - b, fits_signed(sa - sb)),
        "smul.with.overflow" => checked(sa * sb, fits_signed(sa * sb)),
        _ => return unsupported(format!("the operation `{name}`")),
    })
}
