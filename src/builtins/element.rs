//! The numeric types of OpenCL C. Unlike the IR's, they tell signed from unsigned.

use Element::*;

use crate::ir::Type;

/// A scalar type, or that of a vector's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Element {
    pub const ALL: &[Element] =
        &[Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double];

    /// Its keyword, its code in a mangled name, and its type in the IR.
    fn spellings(self) -> (&'static str, &'static str, Type) {
        match self {
            Char => ("char", "c", Type::I8),
            UChar => ("uchar", "h", Type::I8),
            Short => ("short", "s", Type::I16),
            UShort => ("ushort", "t", Type::I16),
            Int => ("int", "i", Type::I32),
            UInt => ("uint", "j", Type::I32),
            Long => ("long", "l", Type::I64),
            ULong => ("ulong", "m", Type::I64),
            Half => ("half", "Dh", Type::HALF),
            Float => ("float", "f", Type::FLOAT),
            Double => ("double", "d", Type::DOUBLE),
        }
    }

    pub fn keyword(self) -> &'static str {
        let (keyword, _, _) = self.spellings();
        keyword
    }

    /// How a mangled name spells it.
    pub fn code(self) -> &'static str {
        let (_, code, _) = self.spellings();
        code
    }

    pub fn ty(self) -> Type {
        let (_, _, ty) = self.spellings();
        ty
    }

    pub fn from_code(code: &str) -> Option<Element> {
        Element::ALL.iter().copied().find(|element| element.code() == code)
    }

    /// The element with this type in the IR. `is_signed` matters only to integers.
    pub fn of(ty: Type, is_signed: bool) -> Option<Element> {
        let fits = |it: &Element| it.ty() == ty && (it.is_float() || it.is_signed() == is_signed);
        Element::ALL.iter().copied().find(fits)
    }

    pub fn bits(self) -> u32 {
        match self {
            Char | UChar => 8,
            Short | UShort | Half => 16,
            Int | UInt | Float => 32,
            Long | ULong | Double => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Half | Float | Double)
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, UChar | UShort | UInt | ULong)
    }

    pub(super) fn integer(bits: u32, is_signed: bool) -> Option<Element> {
        Element::of(Type::int(bits), is_signed)
    }
}
