//! The values that a shader computes with.

use respin::internal::ir::Type;

use crate::evaluator::value::{Partial, mask};
use crate::evaluator::{Halt, Val, floats, too_open, unsupported, width};

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Number(Number),
    /// The members of a vector, a matrix, an array or a struct.
    List(Vec<Datum>),
    Pointer(Address),
}

/// A scalar. An image, or a value of any other opaque type, is an `i64` that tells it from others.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub ty: Type,
    pub val: Val,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    /// Its place in the memory's list.
    pub object: usize,
    pub offset: u64,
    /// Whether all indices were in range.
    pub is_valid: bool,
    /// Whether it is in a variable or a member that is Volatile or Coherent.
    pub is_volatile: bool,
}

impl Number {
    pub fn new(ty: Type, bits: u64) -> Number {
        Number { ty, val: Val::Bits(bits & mask(width(ty))) }
    }

    /// From a literal, whose low word comes first.
    pub fn from_words(ty: Type, words: &[u32]) -> Number {
        Number::new(ty, words.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low)))
    }

    pub fn float(ty: Type, value: f64) -> Number {
        Number::new(ty, floats::encode(ty, value))
    }

    /// Its bits, if none is open.
    pub fn bits(&self) -> Option<u64> {
        match self.val {
            Val::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn partial(&self) -> Partial {
        self.val.partial(self.ty).expect("a shader has no poison")
    }

    /// The same bits, in a type of the same width.
    pub fn retyped(&self, ty: Type) -> Number {
        if ty == self.ty {
            return self.clone();
        }
        let Partial { bits, open } = self.partial();
        Number { ty, val: Val::partly(ty, bits, open) }
    }
}

impl From<Number> for Datum {
    fn from(number: Number) -> Datum {
        Datum::Number(number)
    }
}

impl From<bool> for Datum {
    fn from(holds: bool) -> Datum {
        Number::new(Type::I1, holds.into()).into()
    }
}

impl Datum {
    /// The members of a list, or anything else by itself.
    pub fn members(&self) -> &[Datum] {
        match self {
            Datum::List(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn number(&self) -> Result<&Number, Halt> {
        match self {
            Datum::Number(number) => Ok(number),
            _ => unsupported("an operand that is no scalar"),
        }
    }

    /// The bits of a scalar that decides where the run goes, or what it accesses.
    pub fn decisive_bits(&self) -> Result<u64, Halt> {
        match self.number()?.bits() {
            Some(bits) => Ok(bits),
            None => too_open("a branch or an index that is undefined"),
        }
    }

    /// All its scalars, in order. A pointer gives its offset.
    pub fn numbers(&self) -> Vec<Number> {
        match self {
            Datum::Number(number) => vec![number.clone()],
            Datum::List(members) => members.iter().flat_map(Datum::numbers).collect(),
            Datum::Pointer(address) => vec![Number::new(Type::I64, address.offset)],
        }
    }

    pub fn map_numbers(&self, replace: &mut impl FnMut(&Number) -> Number) -> Datum {
        match self {
            Datum::Number(number) => replace(number).into(),
            Datum::List(members) => {
                Datum::List(members.iter().map(|member| member.map_numbers(replace)).collect())
            }
            Datum::Pointer(_) => self.clone(),
        }
    }
}

/// Applies a function to the scalars at each place. An operand that is a scalar is at every place.
pub fn lane_by_lane(
    operands: &[&Datum],
    apply: &mut impl FnMut(&[&Number]) -> Result<Number, Halt>,
) -> Result<Datum, Halt> {
    let Some(Datum::List(list)) = operands.iter().find(|it| matches!(it, Datum::List(_))) else {
        let numbers: Result<Vec<&Number>, Halt> = operands.iter().map(|it| it.number()).collect();
        return Ok(apply(&numbers?)?.into());
    };
    let mut results = Vec::with_capacity(list.len());
    for lane in 0..list.len() {
        let of_lane: Vec<&Datum> =
            operands.iter().map(|it| &it.members()[lane % it.members().len()]).collect();
        results.push(lane_by_lane(&of_lane, apply)?);
    }
    Ok(Datum::List(results))
}
