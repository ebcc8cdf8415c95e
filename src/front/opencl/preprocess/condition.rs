//! The expression of an `#if`.
//!
//! It is worked out in `intmax_t`, which in OpenCL C has 64 bits.

use super::Preprocessor;
use crate::front::opencl::text::literals::{self, Number};
use crate::front::opencl::text::{Keyword, Kind, Name, Token};

const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value { bits: truth.into(), is_unsigned: false }
    }
}

impl Value {
    fn is_true(self) -> bool {
        self.bits != 0
    }
}

type Outcome = Result<Value, (Token, String)>;

impl Preprocessor<'_> {
    /// Reads the rest of the directive. It is false if it is wrong.
    pub(super) fn condition(&mut self) -> bool {
        let mut tokens = Vec::new();
        while tokens.last().is_none_or(|last: &Token| last.kind != Kind::End) {
            let token = self.next();
            tokens.push(if token.is_word("defined") { self.defined(token) } else { token });
        }
        let mut evaluator = Evaluator { tokens: &tokens, depth: 0, is_too_deep: false };
        let outcome = evaluator.conditional(true).and_then(|value| match evaluator.take() {
            end if end.kind == Kind::End => Ok(value),
            other => Err((other, format!("expected an operator, found {}", other.describe()))),
        });
        match outcome {
            Ok(value) => return value.is_true(),
            Err((token, what)) if evaluator.is_too_deep => {
                self.stop_at_limit(token, MAX_DEPTH, &what)
            }
            Err((token, text)) => self.error(token, text),
        }
        false
    }

    /// The number that a `defined` and its operand stand for.
    fn defined(&mut self, operator: Token) -> Token {
        let mut name = self.next_unexpanded();
        let has_brackets = name.kind == Kind::OpenParen;
        if has_brackets {
            name = self.next_unexpanded();
        }
        if name.kind != Kind::Word
            || has_brackets && self.next_unexpanded().kind != Kind::CloseParen
        {
            self.error(operator, "`defined` needs the name of a macro, perhaps in brackets");
        }
        let is_defined = name.kind == Kind::Word && self.macro_named(name.name).is_some();
        operator.replaced(Kind::Number, Name::new(if is_defined { "1" } else { "0" }))
    }
}

/// Each step is told whether its value counts, as a division by zero is an error only then.
struct Evaluator<'a> {
    /// Those that are left. The last is the end.
    tokens: &'a [Token],
    depth: usize,
    is_too_deep: bool,
}

impl Evaluator<'_> {
    fn take(&mut self) -> Token {
        let token = self.tokens[0];
        if token.kind != Kind::End {
            self.tokens = &self.tokens[1..];
        }
        token
    }

    fn expect(&mut self, kind: Kind) -> Result<(), (Token, String)> {
        match self.take() {
            token if token.kind == kind => Ok(()),
            other => Err((other, format!("expected `{}` in the condition", kind.text()))),
        }
    }

    fn nested(&mut self, step: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.depth == MAX_DEPTH {
            self.is_too_deep = true;
            return Err((self.tokens[0], "levels of nesting".into()));
        }
        self.depth += 1;
        let outcome = step(self);
        self.depth -= 1;
        outcome
    }

    /// With any commas, which only brackets and the middle of a `?:` allow.
    fn sequence(&mut self, counts: bool) -> Outcome {
        let mut value = self.nested(|it| it.conditional(counts))?;
        while self.tokens[0].kind == Kind::Comma {
            self.take();
            value = self.nested(|it| it.conditional(counts))?;
        }
        Ok(value)
    }

    fn conditional(&mut self, counts: bool) -> Outcome {
        let condition = self.binary(1, counts)?;
        if self.tokens[0].kind != Kind::Question {
            return Ok(condition);
        }
        self.take();
        let if_true = self.sequence(counts && condition.is_true())?;
        self.expect(Kind::Colon)?;
        let if_false = self.nested(|it| it.conditional(counts && !condition.is_true()))?;
        let bits = if condition.is_true() { if_true.bits } else { if_false.bits };
        Ok(Value { bits, is_unsigned: if_true.is_unsigned || if_false.is_unsigned })
    }

    fn binary(&mut self, least_precedence: u8, counts: bool) -> Outcome {
        let mut left = self.unary(counts)?;
        while self.tokens[0].kind.precedence() >= least_precedence {
            let operator = self.take();
            let is_decided = match operator.kind {
                Kind::AndAnd => !left.is_true(),
                Kind::OrOr => left.is_true(),
                _ => false,
            };
            let right = self.binary(operator.kind.precedence() + 1, counts && !is_decided)?;
            left = match apply(operator.kind, left, right) {
                Some(value) => value,
                None if counts => return Err((operator, "the condition divides by zero".into())),
                None => left,
            };
        }
        Ok(left)
    }

    fn unary(&mut self, counts: bool) -> Outcome {
        let token = self.take();
        let mut operand = || self.nested(|it| it.unary(counts));
        match token.kind {
            Kind::Plus => operand(),
            Kind::Minus => operand().map(|it| Value { bits: it.bits.wrapping_neg(), ..it }),
            Kind::Tilde => operand().map(|it| Value { bits: !it.bits, ..it }),
            Kind::Not => operand().map(|it| (!it.is_true()).into()),
            Kind::OpenParen => {
                let value = self.sequence(counts)?;
                self.expect(Kind::CloseParen).map(|()| value)
            }
            Kind::Word if self.tokens[0].kind == Kind::OpenParen => {
                Err((token, format!("there is no macro `{}` that takes arguments", token.name)))
            }
            Kind::Word => Ok((token.keyword == Keyword::True).into()),
            Kind::Character => match literals::character(token.bytes()) {
                Ok(value) => Ok(Value { bits: i64::from(value) as u64, is_unsigned: false }),
                Err(text) => Err((token, text)),
            },
            Kind::Number => match literals::number(token.bytes()).map_err(|text| (token, text))? {
                Number::Integer(it) if it.value <= u64::MAX.into() => {
                    let is_unsigned = it.is_unsigned || it.value > i64::MAX as u128;
                    Ok(Value { bits: it.value as u64, is_unsigned })
                }
                _ => Err((token, "a condition takes only integers of up to 64 bits".into())),
            },
            _ => Err((token, "expected a value in the condition".into())),
        }
    }
}

/// `None` for a division by zero.
fn apply(operator: Kind, left: Value, right: Value) -> Option<Value> {
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let widen =
        |bits: u64, is_unsigned| if is_unsigned { bits.into() } else { i128::from(bits as i64) };
    let (a, b) = (widen(left.bits, is_unsigned), widen(right.bits, is_unsigned));
    let shifted = |number: i128| Value { bits: number as u64, ..left };
    let count = right.bits.min(64) as u32;
    let number = match operator {
        Kind::AndAnd => return Some((left.is_true() && right.is_true()).into()),
        Kind::OrOr => return Some((left.is_true() || right.is_true()).into()),
        Kind::Equal => return Some((a == b).into()),
        Kind::NotEqual => return Some((a != b).into()),
        Kind::Less => return Some((a < b).into()),
        Kind::Greater => return Some((a > b).into()),
        Kind::LessEqual => return Some((a <= b).into()),
        Kind::GreaterEqual => return Some((a >= b).into()),
        Kind::ShiftLeft => return Some(shifted(widen(left.bits, left.is_unsigned) << count)),
        Kind::ShiftRight => return Some(shifted(widen(left.bits, left.is_unsigned) >> count)),
        Kind::Bar => a | b,
        Kind::Caret => a ^ b,
        Kind::Ampersand => a & b,
        Kind::Plus => a + b,
        Kind::Minus => a - b,
        Kind::Star => a.wrapping_mul(b),
        Kind::Slash => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    };
    Some(Value { bits: number as u64, is_unsigned })
}
