//! Exact arithmetic on the bits of `half`, `bfloat`, `float` and `double`.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::Relations;
use crate::ir::{BinaryOp, Const, ConstKind, Function, MathIntrinsic, Type, low_bits};

/// Evaluates `$body` with `$F` as the software float for `$ty`, or returns `None`.
macro_rules! with_float {
    ($ty:expr, $F:ident => $body:expr) => {
        with_float!($ty, $F => $body; HALF Half, BFLOAT BFloat, FLOAT Single, DOUBLE Double)
    };
    ($ty:expr, $F:ident => $body:expr; $($name:ident $soft:ident),*) => {
        match $ty {
            $(Type::$name => {
                type $F = $soft;
                $body
            })*
            _ => return None,
        }
    };
}

/// What a function's attributes say of its floating-point environment.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloatMode {
    /// The rounding mode is unknown and exceptions are visible.
    pub is_strict: bool,
    flushes_float: bool,
    flushes_others: bool,
}

impl FloatMode {
    pub fn of(function: &Function) -> FloatMode {
        let attributes = function.signature.attributes;
        let flushes = |name| Some(attributes.string(name)?.split(',').any(|mode| mode != "ieee"));
        let flushes_others = flushes("denormal-fp-math").unwrap_or(false);
        FloatMode {
            is_strict: attributes.has("strictfp"),
            flushes_float: flushes("denormal-fp-math-f32").unwrap_or(flushes_others),
            flushes_others,
        }
    }

    /// Whether arithmetic on this type, or on its lanes, may take denormals for zero.
    pub fn may_flush(self, ty: Type) -> bool {
        if ty.scalar() == Type::FLOAT { self.flushes_float } else { self.flushes_others }
    }

    /// Whether a result of [`fold`](super::fold) or [`intrinsic`](super::intrinsic) holds in this mode.
    #[inline]
    pub fn permits(self, operands: &[&Const], result: &Const) -> bool {
        let is_default = !(self.is_strict || self.flushes_float || self.flushes_others);
        is_default || operands.iter().chain([&result]).all(|constant| self.is_ordinary(constant))
    }

    fn is_ordinary(self, constant: &Const) -> bool {
        match (&constant.kind, FloatFormat::of(constant.ty)) {
            _ if !constant.ty.scalar().is_float() => true,
            _ if self.is_strict => false,
            (&ConstKind::Float(bits), Some(format)) => {
                !(format.is_denormal(bits) && self.may_flush(constant.ty))
            }
            _ => constant.children().iter().all(|lane| self.is_ordinary(lane)),
        }
    }
}

/// The layout of a float's bits.
#[derive(Clone, Copy)]
pub struct FloatFormat {
    pub width: u32,
    /// The significant bits, with the implicit one.
    pub precision: u32,
}

impl FloatFormat {
    #[inline]
    pub fn of(ty: Type) -> Option<FloatFormat> {
        Some(
            with_float!(ty, F => FloatFormat { width: F::BITS as u32, precision: F::PRECISION as u32 }),
        )
    }

    pub fn sign(self) -> u64 {
        1 << (self.width - 1)
    }

    fn least_normal(self) -> u64 {
        1 << (self.precision - 1)
    }

    fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    pub fn one(self) -> u64 {
        self.infinity() >> 1 & self.infinity()
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign() > self.infinity()
    }

    pub fn is_normal(self, bits: u64) -> bool {
        (self.least_normal()..self.infinity()).contains(&(bits & !self.sign()))
    }

    pub fn is_denormal(self, bits: u64) -> bool {
        (1..self.least_normal()).contains(&(bits & !self.sign()))
    }
}

fn read<F: Float>(bits: u64) -> F {
    F::from_bits(bits.into())
}

pub fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> Option<u64> {
    with_float!(ty, F => {
        let (a, b) = (read::<F>(a), read::<F>(b));
        let result = match op {
            BinaryOp::FAdd => a + b,
            BinaryOp::FSub => a - b,
            BinaryOp::FMul => a * b,
            BinaryOp::FDiv => a / b,
            BinaryOp::FRem => a.c_fmod(b),
            _ => return None,
        };
        Some(result.value.to_bits() as u64)
    })
}

/// The one relation that holds between two floats.
pub fn relation(ty: Type, a: u64, b: u64) -> Option<Relations> {
    Some(match with_float!(ty, F => read::<F>(a).partial_cmp(&read(b))) {
        Some(Ordering::Equal) => Relations::EQUAL,
        Some(Ordering::Greater) => Relations::GREATER,
        Some(Ordering::Less) => Relations::LESS,
        None => Relations::UNORDERED,
    })
}

/// A float after it was rounded to another type.
pub struct Converted {
    pub bits: u64,
    /// Whether it is the same number.
    pub is_exact: bool,
}

/// The nearest value of another type.
pub fn convert(from: Type, to: Type, bits: u64) -> Option<Converted> {
    // A `double` holds each of the others exactly, so this rounds once.
    let wide: Double = with_float!(from, F => read::<F>(bits).convert(&mut false).value);
    let mut loses = false;
    let bits = with_float!(to, F => {
        let result: F = wide.convert(&mut loses).value;
        result.to_bits() as u64
    });
    Some(Converted { bits, is_exact: !loses && !wide.is_nan() })
}

/// The same number in another type, if it has one.
pub fn convert_exactly(from: Type, to: Type, bits: u64) -> Option<u64> {
    let converted = convert(from, to, bits)?;
    converted.is_exact.then_some(converted.bits)
}

/// `1 / x` for a power of two, if both are normal.
pub fn exact_reciprocal(ty: Type, bits: u64) -> Option<u64> {
    let format = FloatFormat::of(ty)?;
    let fraction = bits & (format.least_normal() - 1);
    if !format.is_normal(bits) || fraction != 0 {
        return None;
    }
    binary(BinaryOp::FDiv, ty, format.one(), bits).filter(|&bits| format.is_normal(bits))
}

/// Rounds towards zero, and saturates as `convert_int_sat` does.
pub fn to_int(from: Type, to: Type, bits: u64, is_signed: bool) -> Option<Const> {
    let width = super::integer::width(to)?;
    // Rust's cast saturates too, and gives 0 for a NaN.
    let whole = f64::from_bits(convert(from, Type::DOUBLE, bits)?.bits) as i128;
    let least = if is_signed { -1 << (width - 1) } else { 0 };
    Some(Const::int(to, whole.clamp(least, least + i128::from(low_bits(width))) as i64))
}

pub fn from_int(ty: Type, number: i128) -> Option<u64> {
    Some(with_float!(ty, F => F::from_i128(number).value.to_bits() as u64))
}

pub fn intrinsic(which: MathIntrinsic, ty: Type, [a, b, c]: [u64; 3]) -> Option<u64> {
    let sign = FloatFormat::of(ty)?.sign();
    match which {
        MathIntrinsic::FAbs => Some(a & !sign),
        MathIntrinsic::CopySign => Some(a & !sign | b & sign),
        MathIntrinsic::Sqrt => {
            // A `double` has over twice the precision of the others, so rounding twice is safe.
            let wide = f64::from_bits(convert_exactly(ty, Type::DOUBLE, a)?);
            if wide < 0.0 {
                return None;
            }
            Some(convert(Type::DOUBLE, ty, wide.sqrt().to_bits())?.bits)
        }
        _ => with_float!(ty, F => {
            Some(arithmetic::<F>(which, read(a), read(b), read(c))?.to_bits() as u64)
        }),
    }
}

fn arithmetic<F: Float>(which: MathIntrinsic, a: F, b: F, c: F) -> Option<F> {
    use MathIntrinsic::*;
    let round = |mode| a.round_to_integral(mode).value;
    Some(match which {
        Fma | FMulAdd => a.mul_add(b, c).value,
        Floor => round(rustc_apfloat::Round::TowardNegative),
        Ceil => round(rustc_apfloat::Round::TowardPositive),
        Trunc => round(rustc_apfloat::Round::TowardZero),
        Round => round(rustc_apfloat::Round::NearestTiesToAway),
        RoundEven | Rint | NearbyInt => round(rustc_apfloat::Round::NearestTiesToEven),
        // LLVM's versions disagree on these.
        MinNum | MaxNum if a.is_signaling() || b.is_signaling() => return None,
        MinNum | MaxNum if a.is_nan() => b,
        MinNum | MaxNum if b.is_nan() => a,
        MinNum | Minimum => a.minimum(b),
        MaxNum | Maximum => a.maximum(b),
        _ => return None,
    })
}
