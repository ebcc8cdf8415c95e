//! The functions of floats that work lane by lane.

use std::f64::consts::PI;

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Opcode};

use crate::builtins::shader::Instruction::{self, Core, Extended};
use crate::ir::fold::{self, FloatFormat};
use crate::ir::{Const, ConstKind, Type};

/// Arithmetic in one of the types of floats, on numbers that are held as `f64`. That has over twice the
/// precision of the narrower types, so rounding twice is as good as once. Each operation gives `None`
/// unless its result is zero or normal.
#[derive(Clone, Copy)]
pub struct Precision {
    ty: Type,
    format: FloatFormat,
}

impl Precision {
    pub fn of(ty: Type) -> Option<Precision> {
        Some(Precision { ty, format: FloatFormat::of(ty)? })
    }

    pub fn read(self, constant: &Const) -> Option<f64> {
        let ConstKind::Float(bits) = constant.kind else { return None };
        let is_zero = bits & !self.format.sign() == 0;
        if constant.ty != self.ty || !(is_zero || self.format.is_normal(bits)) {
            return None;
        }
        Some(f64::from_bits(fold::float::convert(self.ty, Type::DOUBLE, bits)?.bits))
    }

    /// The nearest constant.
    pub fn write(self, number: f64) -> Option<Const> {
        let bits = fold::float::convert(Type::DOUBLE, self.ty, number.to_bits())?.bits;
        (number == 0.0 || self.format.is_normal(bits)).then(|| Const::float(self.ty, bits))
    }

    pub fn round(self, number: f64) -> Option<f64> {
        self.read(&self.write(number)?)
    }

    pub fn multiply(self, x: f64, y: f64) -> Option<f64> {
        self.round(x * y)
    }

    /// `x * y + z`, in two steps.
    pub fn multiply_add(self, x: f64, y: f64, z: f64) -> Option<f64> {
        self.round(self.multiply(x, y)? + z)
    }
}

/// One lane of a result. `ty` is its type.
pub fn lane(instruction: Instruction, p: Precision, ty: Type, operands: &[f64]) -> Option<Const> {
    let number = match (instruction, operands) {
        (Core(Opcode::IsNan | Opcode::IsInf), [_]) => return Some(Const::bool(false)),
        _ if ty != p.ty => return None,
        // Devices divide inexactly, so that the remainder of a multiple may be 0 or the divisor.
        (Core(Opcode::FMod), &[x, y])
            if (x / y - (x / y).round()).abs() > (x / y).abs() / 256.0 =>
        {
            p.multiply_add(-y, (x / y).floor(), x)?
        }
        (Extended(which), &[x]) => unary(which, x)?,
        (Extended(which), &[x, y]) => binary(which, x, y)?,
        (Extended(which), &[x, y, z]) => ternary(which, p, x, y, z)?,
        _ => return None,
    };
    p.write(number)
}

/// Outside its domain each function here gives a NaN or an infinity, which is not folded.
fn unary(which: Glsl, x: f64) -> Option<f64> {
    use Glsl::*;
    Some(match which {
        // The device chooses which way a half goes.
        Round if (x - x.trunc()).abs() != 0.5 => x.round(),
        RoundEven => x.round_ties_even(),
        Trunc => x.trunc(),
        Floor => x.floor(),
        Ceil => x.ceil(),
        // Just below zero the difference rounds to 1, which some devices avoid.
        Fract if x >= 0.0 || x - x.floor() < 0.999 => x - x.floor(),
        FAbs => x.abs(),
        FSign if x == 0.0 => 0.0,
        FSign => x.signum(),
        Radians => x * (PI / 180.0),
        Degrees => x * (180.0 / PI),
        // Further out a device may be far off, and a hash must give the same for a constant as for a
        // variable.
        Sin if x.abs() <= 2.0 * PI => libm::sin(x),
        Cos if x.abs() <= 2.0 * PI => libm::cos(x),
        Tan if x.abs() <= 1.5 => libm::tan(x),
        Asin => libm::asin(x),
        Acos => libm::acos(x),
        Atan => libm::atan(x),
        Sinh => libm::sinh(x),
        Cosh => libm::cosh(x),
        Tanh => libm::tanh(x),
        Asinh => libm::asinh(x),
        Acosh => libm::acosh(x),
        Atanh => libm::atanh(x),
        Exp => libm::exp(x),
        Exp2 => libm::exp2(x),
        Log => libm::log(x),
        Log2 => libm::log2(x),
        Sqrt => x.sqrt(),
        InverseSqrt => 1.0 / x.sqrt(),
        _ => return None,
    })
}

fn binary(which: Glsl, x: f64, y: f64) -> Option<f64> {
    use Glsl::*;
    Some(match which {
        FMin | NMin => minimum(x, y),
        FMax | NMax => maximum(x, y),
        Step if y < x => 0.0,
        Step => 1.0,
        Pow if x > 0.0 || x == 0.0 && y > 0.0 => libm::pow(x.abs(), y),
        // Left of the origin, the sign of a zero decides between the two ends of the range.
        Atan2 if x != 0.0 || y > 0.0 => libm::atan2(x, y),
        _ => return None,
    })
}

fn ternary(which: Glsl, p: Precision, x: f64, y: f64, z: f64) -> Option<f64> {
    use Glsl::*;
    match which {
        FClamp | NClamp if y <= z => Some(minimum(maximum(x, y), z)),
        FMix => p.multiply_add(y, z, p.multiply(x, p.round(1.0 - z)?)?),
        // Only where it makes no difference whether the device fuses it.
        Fma if p.ty != Type::DOUBLE && p.multiply(x, y)? == x * y => p.multiply_add(x, y, z),
        SmoothStep if x < y => {
            let t = p.round(p.round(z - x)? / p.round(y - x)?)?.clamp(0.0, 1.0);
            p.multiply(p.multiply(t, t)?, p.multiply_add(-2.0, t, 3.0)?)
        }
        _ => None,
    }
}

/// -0 counts as less than 0.
fn minimum(x: f64, y: f64) -> f64 {
    std::cmp::min_by(x, y, f64::total_cmp)
}

fn maximum(x: f64, y: f64) -> f64 {
    std::cmp::max_by(x, y, f64::total_cmp)
}
