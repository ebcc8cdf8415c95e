//! Literal numbers.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};

use super::statements::Statement;

#[derive(Clone, Copy)]
pub enum NumberType {
    Integer { width: u32 },
    Float { width: u32 },
    BFloat,
}

impl NumberType {
    /// That of a literal whose type the instruction does not give.
    pub const WORD: NumberType = NumberType::Integer { width: 32 };

    pub fn declared_by(statement: &Statement) -> Option<NumberType> {
        let width = || statement.operand(0).parse().ok();
        match statement.operation.as_str() {
            "OpTypeInt" => Some(NumberType::Integer { width: width()? }),
            "OpTypeFloat" if statement.operand(1) == "BFloat16KHR" => Some(NumberType::BFloat),
            "OpTypeFloat" => Some(NumberType::Float { width: width()? }),
            _ => None,
        }
    }

    pub fn words(self, text: &str) -> Option<Vec<u32>> {
        let (bits, width) = match self {
            NumberType::Integer { width } => (integer(text)?, width),
            NumberType::Float { width: 16 } => (float::<Half>(text)?, 16),
            NumberType::Float { width: 32 } => (float::<Single>(text)?, 32),
            NumberType::Float { width } => (float::<Double>(text)?, width),
            NumberType::BFloat => (float::<BFloat>(text)?, 16),
        };
        Some(if width == 64 { vec![bits as u32, (bits >> 32) as u32] } else { vec![bits as u32] })
    }
}

/// Decimal or hexadecimal, and perhaps negative.
pub fn integer(text: &str) -> Option<u64> {
    if let Some(magnitude) = text.strip_prefix('-') {
        return Some(integer(magnitude)?.wrapping_neg());
    }
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Infinities and NaNs are hexadecimal, with an exponent that is one too large.
fn float<F: Float>(text: &str) -> Option<u64> {
    let bits = |text: &str| Some(text.parse::<F>().ok()?.to_bits() as u64);
    match text.strip_suffix(&format!("p+{}", F::MAX_EXP + 1)) {
        Some(significand) => {
            Some(bits(&format!("{significand}p+0"))? | F::INFINITY.to_bits() as u64)
        }
        None => bits(text),
    }
}
