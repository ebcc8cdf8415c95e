//! Constant folding of OpenCL C's builtins.
//!
//! A call folds only if the specification fixes every bit of its result. `sin` is not exact, and
//! `mul24` of large numbers is the device's to define, so those stay calls and give what they give
//! unoptimised. All arithmetic is in software, so the host makes no difference.

pub(super) mod convert;
pub(super) mod float;
pub(super) mod integer;
pub(super) mod relational;
pub(super) mod vector;

use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use smallvec::SmallVec;

use super::{Builtin, Element};
use crate::ir::{Const, ConstKind, MathIntrinsic, Type, fold, sign_extend};

/// How a row computes its result.
#[derive(Clone, Copy)]
pub(super) enum Folder {
    /// As this intrinsic does.
    Like(MathIntrinsic),
    /// Each lane from the same lane of the arguments. A scalar argument counts for every lane.
    Lanes(fn(&Lane) -> Option<Const>),
    /// From the type of the result and all of the arguments.
    Vectors(fn(Type, &[&Const]) -> Option<Const>),
}

impl Builtin {
    /// The result of a call of type `ty`, in the default floating-point environment.
    pub fn fold(self, ty: Type, arguments: &[&Const]) -> Option<Const> {
        if let Some(intrinsic) = self.math_intrinsic() {
            return fold::intrinsic(intrinsic, ty, arguments);
        }
        let folder = self.operation().row().folder?;
        let types: SmallVec<[Type; 4]> = arguments.iter().map(|argument| argument.ty).collect();
        if !self.is_called_directly(ty, &types) || !arguments.iter().all(|it| is_number(it)) {
            return None;
        }
        match folder {
            Folder::Like(intrinsic) => fold::intrinsic(intrinsic, ty, arguments),
            Folder::Vectors(fold) => fold(ty, arguments),
            Folder::Lanes(fold) => match ty.lanes() {
                None => fold(&Lane::new(self, ty, arguments, 0)?),
                Some(count) => {
                    let lanes = (0..count).map(|at| fold(&Lane::new(self, ty, arguments, at)?));
                    Some(Const::aggregate(ty, lanes.collect::<Option<_>>()?))
                }
            },
        }
    }
}

/// Whether each lane is a plain number: no `undef`, poison or expression.
fn is_number(constant: &Const) -> bool {
    match &constant.kind {
        ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Zero => true,
        ConstKind::Aggregate(lanes) => lanes.iter().all(is_number),
        _ => false,
    }
}

/// The bits of a vector's lane, or of a scalar whatever the lane.
fn lane_bits(constant: &Const, lane: u32) -> Option<u64> {
    match constant.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) => Some(bits),
        _ => lane_bits(&constant.member(lane.into())?, 0),
    }
}

/// One lane of a call.
pub(super) struct Lane {
    builtin: Builtin,
    arguments: SmallVec<[Number; 4]>,
    /// The type of the result's lane.
    result: Type,
    is_of_vector: bool,
}

/// One lane of one argument.
#[derive(Clone, Copy)]
struct Number {
    element: Element,
    bits: u64,
}

impl Lane {
    fn new(builtin: Builtin, ty: Type, arguments: &[&Const], lane: u32) -> Option<Lane> {
        let mut numbers = SmallVec::new();
        for (param, argument) in builtin.params().iter().zip(arguments) {
            numbers.push(Number { element: param.element()?, bits: lane_bits(argument, lane)? });
        }
        Some(Lane {
            builtin,
            arguments: numbers,
            result: ty.scalar(),
            is_of_vector: ty.is_vector(),
        })
    }

    /// The type of the first argument.
    fn element(&self) -> Element {
        self.arguments[0].element
    }

    fn bits<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|position| self.arguments[position].bits)
    }

    /// The first arguments, each by its own signedness.
    fn ints<const N: usize>(&self) -> [i128; N] {
        std::array::from_fn(|position| self.arguments[position].int())
    }

    fn floats<const N: usize>(&self) -> [Quad; N] {
        std::array::from_fn(|position| self.arguments[position].exact())
    }

    /// The result, from the low bits of a number.
    fn wrapped(&self, value: i128) -> Option<Const> {
        Some(Const::int(self.result, value as i64))
    }

    fn with_bits(&self, bits: u64) -> Option<Const> {
        let is_int = self.result.is_int();
        if is_int { self.wrapped(bits.into()) } else { Some(Const::float(self.result, bits)) }
    }

    /// The result, from the nearest number of its type.
    fn rounded(&self, value: Quad) -> Option<Const> {
        self.rounded_by(value, Round::NearestTiesToEven)
    }

    /// No NaN is folded, as its bits are the device's choice.
    fn rounded_by(&self, value: Quad, mode: Round) -> Option<Const> {
        fn narrow<F: Float>(value: Quad, mode: Round) -> u64
        where
            Quad: FloatConvert<F>,
        {
            value.convert_r(mode, &mut false).value.to_bits() as u64
        }
        self.with_bits(match self.result {
            _ if value.is_nan() => return None,
            Type::HALF => narrow::<Half>(value, mode),
            Type::FLOAT => narrow::<Single>(value, mode),
            _ => narrow::<Double>(value, mode),
        })
    }
}

impl Number {
    fn int(self) -> i128 {
        let is_signed = self.element.is_signed();
        if is_signed {
            sign_extend(self.bits, self.element.bits()).into()
        } else {
            self.bits.into()
        }
    }

    /// The same number in quadruple precision, which holds every integer and float exactly. It has
    /// over twice the digits of a `double`, so a sum that is rounded in it can be rounded again.
    fn exact(self) -> Quad {
        let bits = self.bits.into();
        match self.element {
            Element::Half => Half::from_bits(bits).convert(&mut false).value,
            Element::Float => Single::from_bits(bits).convert(&mut false).value,
            Element::Double => Double::from_bits(bits).convert(&mut false).value,
            _ => Quad::from_i128(self.int()).value,
        }
    }
}

/// The nearest number that an integer type has.
fn saturate(value: i128, element: Element) -> i128 {
    let count = 1 << element.bits();
    let least = if element.is_signed() { -count / 2 } else { 0 };
    value.clamp(least, least + count - 1)
}
