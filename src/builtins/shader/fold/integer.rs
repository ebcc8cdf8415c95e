//! The functions of integers, which all work lane by lane.

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Opcode};

use super::Few;
use crate::builtins::shader::Instruction::{self, Core, Extended};
use crate::ir::{Const, Type, low_bits, sign_extend};

/// One lane of a result. `ty` is its type.
pub fn lane(instruction: Instruction, ty: Type, operands: &[Const]) -> Option<Const> {
    let width = operands.first()?.ty.int_width()?;
    let bits: Few<u64> = operands.iter().map(Const::as_int).collect::<Option<_>>()?;
    let signed = |bits| sign_extend(bits, width);
    let field = |offset: u64, count: u64| {
        let fits = count > 0 && offset.checked_add(count)? <= width.into();
        fits.then(|| low_bits(count as u32) << offset)
    };
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(-1, i64::from);
    let result = match (instruction, &bits[..]) {
        (Core(Opcode::SMod), &[x, y]) => {
            let remainder = signed(x).checked_rem(signed(y))?;
            let has_wrong_sign = remainder != 0 && (remainder < 0) != (signed(y) < 0);
            if has_wrong_sign { remainder + signed(y) } else { remainder }
        }
        (Core(Opcode::BitCount), &[x]) => x.count_ones().into(),
        (Core(Opcode::BitReverse), &[x]) => (x.reverse_bits() >> (64 - width)) as i64,
        (Core(Opcode::BitFieldUExtract), &[x, offset, count]) => {
            ((x & field(offset, count)?) >> offset) as i64
        }
        (Core(Opcode::BitFieldSExtract), &[x, offset, count]) => {
            sign_extend((x & field(offset, count)?) >> offset, count as u32)
        }
        (Core(Opcode::BitFieldInsert), &[base, x, offset, count]) => {
            let mask = field(offset, count)?;
            (base & !mask | x << offset & mask) as i64
        }
        (Extended(Glsl::SAbs), &[x]) => signed(x).wrapping_abs(),
        (Extended(Glsl::SSign), &[x]) => signed(x).signum(),
        (Extended(Glsl::UMin), &[x, y]) => x.min(y) as i64,
        (Extended(Glsl::UMax), &[x, y]) => x.max(y) as i64,
        (Extended(Glsl::SMin), &[x, y]) => signed(x).min(signed(y)),
        (Extended(Glsl::SMax), &[x, y]) => signed(x).max(signed(y)),
        (Extended(Glsl::UClamp), &[x, y, z]) if y <= z => x.clamp(y, z) as i64,
        (Extended(Glsl::SClamp), &[x, y, z]) if signed(y) <= signed(z) => {
            signed(x).clamp(signed(y), signed(z))
        }
        (Extended(Glsl::FindILsb), &[x]) => highest_bit(x & x.wrapping_neg()),
        (Extended(Glsl::FindUMsb), &[x]) => highest_bit(x),
        (Extended(Glsl::FindSMsb), &[x]) => highest_bit(signed(x).max(!signed(x)) as u64),
        _ => return None,
    };
    ty.is_int().then(|| Const::int(ty, result))
}
