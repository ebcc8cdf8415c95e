//! The sets of elements and the prototypes that rows of several topics share.

use crate::builtins::Element::{self, *};

pub const NUMBERS: &[Element] = Element::ALL;
pub const FLOATS: &[Element] = &[Half, Float, Double];
pub const INTEGERS: &[Element] = &[Char, UChar, Short, UShort, Int, UInt, Long, ULong];
pub const SIGNED: &[Element] = &[Char, Short, Int, Long];
pub const UNSIGNED: &[Element] = &[UChar, UShort, UInt, ULong];
pub const BELOW_LONG: &[Element] = &[Char, UChar, Short, UShort, Int, UInt];
pub const NARROW: &[Element] = &[Char, UChar, Short, UShort];
pub const INTS: &[Element] = &[Int, UInt];
pub const WORDS: &[Element] = &[Int, UInt, Long, ULong];
pub const WIDE: &[Element] = &[Int, UInt, Long, ULong, Half, Float, Double];
pub const WIDE_NO_HALF: &[Element] = &[Int, UInt, Long, ULong, Float, Double];
pub const TEXELS: &[Element] = &[Float, Int, UInt, Half];
pub const WIDE_TEXELS: &[Element] = &[Float, Int, UInt];

pub const BY_DIMENSION: &str = "size_t (uint)";
pub const UNARY: &str = "Tn (Tn)";
pub const BINARY: &str = "Tn (Tn, Tn)";
pub const TERNARY: &str = "Tn (Tn, Tn, Tn)";
pub const MIN_MAX: &str = "Tn (Tn, Tn) | Tv (Tv, T)";
pub const COMPARISON: &str = "int (T, T) | sTv (Tv, Tv)";
pub const TEST: &str = "int (T) | sTv (Tv)";
