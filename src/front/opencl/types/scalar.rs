//! The arithmetic types.

use Scalar::*;

use crate::builtins::Element;
use crate::ir::Type;

/// In order of rank, with each signed type before its unsigned one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    /// It is signed, but another type than `signed char`.
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    /// OpenCL C reserves it, for 128 bits.
    LongLong,
    ULongLong,
    Half,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Scalar; 15] = [
        Bool, Char, SChar, UChar, Short, UShort, Int, UInt, Long, ULong, LongLong, ULongLong, Half,
        Float, Double,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            SChar => "signed char",
            LongLong => "long long",
            ULongLong => "unsigned long long",
            _ => self.element().map_or("", Element::keyword),
        }
    }

    /// How a mangled name spells it.
    pub fn code(self) -> &'static str {
        match self {
            Bool => "b",
            SChar => "a",
            LongLong => "x",
            ULongLong => "y",
            _ => self.element().map_or("", Element::code),
        }
    }

    /// `None` for the types that no builtin and no vector has.
    pub fn element(self) -> Option<Element> {
        Some(match self {
            Bool | SChar | LongLong | ULongLong => return None,
            Char => Element::Char,
            UChar => Element::UChar,
            Short => Element::Short,
            UShort => Element::UShort,
            Int => Element::Int,
            UInt => Element::UInt,
            Long => Element::Long,
            ULong => Element::ULong,
            Half => Element::Half,
            Float => Element::Float,
            Double => Element::Double,
        })
    }

    /// In memory.
    #[inline]
    pub fn bytes(self) -> u64 {
        match self {
            Bool | Char | SChar | UChar => 1,
            Short | UShort | Half => 2,
            Int | UInt | Float => 4,
            Long | ULong | Double => 8,
            LongLong | ULongLong => 16,
        }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self >= Half
    }

    /// Whether it is a signed integer.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Char | SChar | Short | Int | Long | LongLong)
    }

    pub fn integer(bytes: u64, is_signed: bool) -> Scalar {
        let fits = |it: &Scalar| *it != Bool && it.bytes() == bytes && it.is_signed() == is_signed;
        Scalar::ALL.into_iter().find(fits).expect("there is an integer of each size")
    }

    #[inline]
    pub fn promoted(self) -> Scalar {
        self.max(Int)
    }

    /// The type that the usual arithmetic conversions give. As no two ranks have the same width, it
    /// is simply the later one.
    #[inline]
    pub fn common(self, other: Scalar) -> Scalar {
        self.max(other).promoted()
    }

    /// That of a value. In memory a `bool` is a byte.
    #[inline]
    pub fn ir(self) -> Type {
        match self {
            Bool => Type::I1,
            Half => Type::HALF,
            Float => Type::FLOAT,
            Double => Type::DOUBLE,
            _ => Type::int(self.bits()),
        }
    }

    /// The value that a conversion to this integer type gives. The largest values of `unsigned long
    /// long` stay negative.
    #[inline]
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.bits();
        match self {
            Bool => (value != 0).into(),
            _ if self.is_signed() => value << spare >> spare,
            _ => ((value as u128) << spare >> spare) as i128,
        }
    }
}
