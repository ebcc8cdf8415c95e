//! The types of numbers, characters and strings.

use super::{Checker, Parsed};
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::literals::{self, Integer, Precision};
use crate::front::opencl::text::{Keyword, Kind, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Scalar, Space, Ty};

impl Checker<'_> {
    #[inline]
    pub(super) fn number(&mut self, number: Number, ty: Ty, span: Span) -> ExprId {
        self.push(ExprKind::Number(number), ty, span, true)
    }

    /// The value is cut to fit.
    #[inline]
    pub(super) fn integer(&mut self, value: i128, scalar: Scalar, span: Span) -> ExprId {
        self.number(Number::integer(scalar.wrap(value)), scalar.into(), span)
    }

    /// `None` unless it is a constant integer.
    pub(super) fn integer_value(&self, expression: ExprId) -> Option<i128> {
        self.tree.number(expression)?.as_integer()
    }

    pub(super) fn number_literal(&mut self) -> ExprId {
        let bytes = self.token.name.bytes();
        let span = Span::of(self.advance());
        match literals::number(bytes) {
            Ok(literals::Number::Integer(integer)) => match integer_type(&integer) {
                Some(scalar) => self.integer(integer.value as i128, scalar, span),
                None => self.error(span, "this integer is too large for any type"),
            },
            Ok(literals::Number::Float(digits, stated)) => {
                let precision = self.precision(stated, span);
                let scalar = [Scalar::Half, Scalar::Float, Scalar::Double][precision as usize];
                // Without a suffix, it is a `double` first even if it ends up a `float`.
                let first = if stated.is_none() { Precision::Double } else { precision };
                let bits = literals::float_bits(digits, first);
                let ty = if first == precision { scalar } else { Scalar::Double };
                let literal = self.number(Number::Float(bits), ty.into(), span);
                self.convert(literal, scalar.into())
            }
            Err(text) => self.error(span, text),
        }
    }

    fn precision(&mut self, stated: Option<Precision>, span: Span) -> Precision {
        match stated {
            Some(Precision::Half) => self.check_half(Scalar::Half.into(), span),
            Some(Precision::Single) => {}
            None if self.rules.has_single_precision_constants => return Precision::Single,
            None | Some(Precision::Double) if !self.rules.has_fp64 => {
                self.warn(
                    Warning::DoubleLiteral,
                    span,
                    "the device has no `double`, so this literal is a `float`",
                );
                return Precision::Single;
            }
            None | Some(Precision::Double) => {}
        }
        stated.unwrap_or(Precision::Double)
    }

    pub(super) fn character_literal(&mut self) -> ExprId {
        let bytes = self.token.name.bytes();
        let span = Span::of(self.advance());
        match literals::character(bytes) {
            Ok(value) => self.integer(value.into(), Scalar::Int, span),
            Err(text) => self.error(span, text),
        }
    }

    /// After the `L` of `L'a'`.
    pub(super) fn wide_character(&mut self) -> ExprId {
        let span = Span { first: self.previous(), last: self.position, main: self.position };
        let bytes = literals::unescaped(self.token.bytes()).unwrap_or_default();
        self.advance();
        let characters: Vec<char> = str::from_utf8(&bytes).unwrap_or_default().chars().collect();
        match characters[..] {
            [only] => self.integer(u32::from(only).into(), Scalar::Int, span),
            _ => {
                self.unsupported(span.main, "this wide character");
                self.poison(span)
            }
        }
    }

    /// The contents of the strings that stand here in a row.
    pub(super) fn string_bytes(&mut self) -> Parsed<Name> {
        if self.token.kind != Kind::String {
            return Err(self.expected("a string"));
        }
        let mut bytes = Vec::new();
        while self.token.kind == Kind::String {
            match literals::unescaped(self.token.bytes()) {
                Ok(part) => bytes.extend(part),
                Err(text) => self.error_at(self.position, text),
            }
            self.advance();
        }
        Ok(Name::new(bytes))
    }

    pub(super) fn string_literal(&mut self) -> Parsed<ExprId> {
        let first = self.position;
        let contents = match self.eat_keyword(Keyword::FunctionName) {
            true => self.function.as_ref().map_or(Name::NONE, |function| function.source_name),
            false => self.string_bytes()?,
        };
        let ty = Ty::from(Scalar::Char)
            .array(Some(contents.bytes().len() as u64 + 1))
            .in_space(Space::Constant);
        let span = Span { first, last: self.previous(), main: first };
        Ok(self.push_lvalue(ExprKind::String(contents), ty, span, true))
    }
}

/// The first type that C allows the literal and that holds it.
fn integer_type(integer: &Integer) -> Option<Scalar> {
    use Scalar::*;
    let is_allowed = |scalar: &Scalar| match scalar.is_signed() {
        true => !integer.is_unsigned,
        false => integer.is_unsigned || !integer.is_decimal,
    };
    let holds = |scalar: &Scalar| {
        integer.value.leading_zeros() >= 128 - scalar.bits() + u32::from(scalar.is_signed())
    };
    let ranks = [Int, UInt, Long, ULong, LongLong, ULongLong];
    ranks.into_iter().skip(2 * usize::from(integer.longs)).filter(is_allowed).find(holds)
}
