//! Integer operations on values with open bits, for a run that covers all choices.
//!
//! Operations that only move or mask bits keep track of each, so that padding can be masked off.
//! The others leave their whole result open.

use respin::internal::ir::Flags;

use super::compute::Operation;
use super::value::{poison, undef, width};
use super::{Halt, Val, integers};

/// No input is poison.
pub fn evaluate(operation: Operation, inputs: &[Val]) -> Result<Val, Halt> {
    let Operation { name, flags, operands, result, .. } = operation;
    let known = |index: usize| inputs[index].partial(operands[index]).unwrap();
    let a = known(0);
    let b = known(1.min(inputs.len() - 1));

    let is_shift = matches!(name, "shl" | "lshr" | "ashr");
    let may_be_poison = flags.difference(Flags::TAIL | Flags::NOTAIL) != Flags::empty()
        || is_shift && b.bits | b.open >= width(result).into()
        || matches!(name, "abs" | "ctlz" | "cttz") && b.bits == 1;
    if may_be_poison {
        return Ok(poison(result));
    }

    let moves_bits = is_shift && b.open == 0
        || matches!(name, "trunc" | "zext" | "sext" | "bswap" | "bitreverse" | "ptrtoint");
    if moves_bits {
        let moved = |bits| integers::evaluate(operation, [bits, b.bits, 0]);
        let (Val::Bits(bits), Val::Bits(open)) = (moved(a.bits)?, moved(a.open)?) else {
            unreachable!("without flags, these give no poison")
        };
        return Ok(Val::partly(result, bits, open));
    }

    let open = a.open | b.open;
    Ok(match name {
        "and" => Val::partly(result, a.bits & b.bits, open & (a.bits | a.open) & (b.bits | b.open)),
        "or" => Val::partly(result, a.bits | b.bits, open & !(a.bits | b.bits)),
        "xor" => Val::partly(result, a.bits ^ b.bits, open),
        _ => undef(result),
    })
}
