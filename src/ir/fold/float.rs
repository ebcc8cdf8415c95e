//! Exact arithmetic on the bits of `half`, `bfloat`, `float` and `double`.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::ir::MathIntrinsic;
use crate::ir::{BinaryOp, Const, ConstKind, Function, Type};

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

    /// Whether a result of [`fold`](super::fold) or [`call`](super::call) holds in this mode.
    #[inline]
    pub fn permits(self, operands: &[&Const], result: &Const) -> bool {
        let is_default = !(self.is_strict || self.flushes_float || self.flushes_others);
        is_default || operands.iter().chain([&result]).all(|constant| self.is_ordinary(constant))
    }

    fn is_ordinary(self, constant: &Const) -> bool {
        match (&constant.kind, Format::of(constant.ty)) {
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
pub struct Format {
    pub width: u32,
    /// The significant bits, with the implicit one.
    pub precision: u32,
}

impl Format {
    #[inline]
    pub fn of(ty: Type) -> Option<Format> {
        Some(with_float!(ty, F => Format { width: F::BITS as u32, precision: F::PRECISION as u32 }))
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

/// How two floats compare, as a bit of a [`FloatPredicate`](crate::ir::FloatPredicate).
pub fn outcome(ty: Type, a: u64, b: u64) -> Option<u8> {
    Some(match with_float!(ty, F => read::<F>(a).partial_cmp(&read(b))) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    })
}

/// The nearest value of another type, and whether it is the same number.
pub fn convert(from: Type, to: Type, bits: u64) -> Option<(u64, bool)> {
    // A `double` holds each of the others exactly, so this rounds once.
    let wide: Double = with_float!(from, F => read::<F>(bits).convert(&mut false).value);
    let mut loses = false;
    let bits = with_float!(to, F => {
        let result: F = wide.convert(&mut loses).value;
        result.to_bits() as u64
    });
    Some((bits, !loses && !wide.is_nan()))
}

/// The same number in another type, if it has one.
pub fn convert_exactly(from: Type, to: Type, bits: u64) -> Option<u64> {
    convert(from, to, bits).and_then(|(bits, is_exact)| is_exact.then_some(bits))
}

/// `1 / x` for a power of two, if both are normal.
pub fn exact_reciprocal(ty: Type, bits: u64) -> Option<u64> {
    let format = Format::of(ty)?;
    (format.is_normal(bits) && bits & (format.least_normal() - 1) == 0).then_some(())?;
    binary(BinaryOp::FDiv, ty, format.one(), bits).filter(|&bits| format.is_normal(bits))
}

pub fn to_int(from: Type, to: Type, bits: u64, is_signed: bool) -> Option<Const> {
    let width = super::integer::width(to)?;
    let whole =
        with_float!(from, F => read::<F>(bits).to_i128_r(128, Round::TowardZero, &mut true));
    let range = if is_signed { -1 << (width - 1)..1 << (width - 1) } else { 0..1 << width };
    let fits = !whole.status.contains(Status::INVALID_OP) && range.contains(&whole.value);
    Some(if fits { Const::int(to, whole.value as i64) } else { Const::poison(to) })
}

pub fn from_int(ty: Type, number: i128) -> Option<u64> {
    Some(with_float!(ty, F => F::from_i128(number).value.to_bits() as u64))
}

pub fn intrinsic(which: MathIntrinsic, ty: Type, [a, b, c]: [u64; 3]) -> Option<u64> {
    let sign = Format::of(ty)?.sign();
    match which {
        MathIntrinsic::FAbs => Some(a & !sign),
        MathIntrinsic::CopySign => Some(a & !sign | b & sign),
        MathIntrinsic::Sqrt => {
            // A `double` has over twice the precision of the others, so rounding twice is safe.
            let wide = f64::from_bits(convert_exactly(ty, Type::DOUBLE, a)?);
            (wide >= 0.0).then_some(())?;
            Some(convert(Type::DOUBLE, ty, wide.sqrt().to_bits())?.0)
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
