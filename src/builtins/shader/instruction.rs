//! The instructions whose meaning passes may use.

use std::sync::LazyLock;

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Opcode};

use super::GLSL_SET;
use crate::ir::{ShaderOp, Symbol};

static GLSL: LazyLock<Symbol> = LazyLock::new(|| Symbol::new(GLSL_SET));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Core(Opcode),
    /// Of GLSL.std.450.
    Extended(Glsl),
}

impl Instruction {
    /// `None` for one of another set, and for one whose decorations may change its meaning.
    #[inline]
    pub fn of(operation: ShaderOp) -> Option<Instruction> {
        let data = &*operation;
        match data.extended {
            _ if !data.decorations.is_empty() => None,
            Some((set, number)) if set == *GLSL => {
                Glsl::from_u32(number).map(Instruction::Extended)
            }
            Some(_) => None,
            None => Opcode::from_u32(data.opcode.into()).map(Instruction::Core),
        }
    }

    /// Whether its operands have the lanes of its result, and each lane is a function of theirs alone
    /// that is harmless for any value.
    #[rustfmt::skip]
    pub fn is_lanewise(self) -> bool {
        use Glsl::*;
        match self {
            Instruction::Core(opcode) => matches!(
                opcode,
                Opcode::FMod | Opcode::IsNan | Opcode::IsInf | Opcode::BitReverse | Opcode::BitCount
                    | Opcode::QuantizeToF16
            ),
            Instruction::Extended(which) => matches!(
                which,
                Round | RoundEven | Trunc | Floor | Ceil | Fract | FAbs | SAbs | FSign | SSign
                    | Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Atan2
                    | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh
                    | Pow | Exp | Log | Exp2 | Log2 | Sqrt | InverseSqrt | Ldexp
                    | FMin | UMin | SMin | NMin | FMax | UMax | SMax | NMax
                    | FClamp | UClamp | SClamp | NClamp | FMix | Step | SmoothStep | Fma
                    | FindILsb | FindSMsb | FindUMsb
            ),
        }
    }
}
