//! Constants and constant expressions.

use std::sync::Arc;

use num_bigint::{BigInt, Sign};

use super::*;
use crate::front::llvm::floats;
use crate::front::llvm::lexer::TOO_LARGE;

/// Longer numbers take quadratic time to convert.
pub(super) const MAX_DIGITS: usize = 20_000;
/// A negative number takes memory for every bit of its type, however short its text is.
const MAX_NEGATIVE_WIDTH: u32 = 1 << 16;

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<Const> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Const> {
        if let (Kind::Int, Some(width @ ..=64)) = (self.token.kind, ty.int_width())
            && self.token.number != TOO_LARGE
        {
            let magnitude = self.token.number;
            let bits = if self.text()[0] == b'-' { magnitude.wrapping_neg() } else { magnitude };
            self.advance();
            return Ok(Const { ty, kind: ConstKind::Int(bits & low_bits(width)) });
        }
        let start = self.token.start;
        let constant = self.nested(|parser| parser.other_constant(ty))?;
        if constant.ty != ty {
            let message = format!("this constant has type `{}`, not `{ty}`", constant.ty);
            return Err(self.error(TYPE_MISMATCH, self.since(start), message));
        }
        Ok(constant)
    }

    #[cold]
    fn not_of_type(&self, ty: Type) -> Box<Diagnostic> {
        let message = format!("`{}` is not a value of type `{ty}`", shown(self.text()));
        self.error(TYPE_MISMATCH, self.token.span(), message)
    }

    fn other_constant(&mut self, ty: Type) -> Parsed<Const> {
        let has_values = !matches!(ty, Type::LABEL | Type::METADATA) && ty.as_function().is_none();
        let constant = match (self.token.kind, self.text()) {
            (Kind::Global, _) => return self.global_reference(ty, false),
            (Kind::Mark(b'[' | b'{' | b'<'), _) => return self.aggregate(ty),
            (Kind::Int, _) | (Kind::Word, [b'u' | b's', b'0', b'x', ..]) => self.wide_int(ty)?,
            (Kind::Float | Kind::Hex, text) => float(ty, text),
            (Kind::Word, b"true") => Some(Const::bool(true)),
            (Kind::Word, b"false") => Some(Const::bool(false)),
            (Kind::Word, b"null") => ty.is_pointer().then(|| Const::zero(ty)),
            (Kind::Word, b"none") => (ty == Type::TOKEN).then(|| Const::zero(ty)),
            (Kind::Word, b"zeroinitializer") => {
                let has_zero = has_values && !ty.restrictions().contains(Restrictions::NO_ZERO);
                has_zero.then(|| Const::zero(ty))
            }
            (Kind::Word, b"undef") => has_values.then(|| Const::undef(ty)),
            (Kind::Word, b"poison") => has_values.then(|| Const::poison(ty)),
            (Kind::Word, _) => return self.keyword_constant(ty),
            _ => return Err(self.expected("a value")),
        };
        let constant = constant.ok_or_else(|| self.not_of_type(ty))?;
        self.advance();
        Ok(constant)
    }

    /// The value of the current token, which is a decimal, `u0x...` or `s0x...`.
    pub(super) fn big_number(&self) -> Parsed<Option<BigInt>> {
        let text = self.text();
        if text.len() > MAX_DIGITS {
            let message = format!("a number may have at most {MAX_DIGITS} digits");
            return Err(self.error(LIMIT, self.token.span(), message));
        }
        Ok(match text {
            [b'u', _, _, digits @ ..] => BigInt::parse_bytes(digits, 16),
            // The highest bit that is set is the sign.
            [b's', _, _, digits @ ..] => BigInt::parse_bytes(digits, 16)
                .map(|n| if n.bits() == 0 { n } else { &n - (BigInt::from(1) << n.bits()) }),
            _ => BigInt::parse_bytes(text, 10),
        })
    }

    /// Like LLVM, cuts a number that does not fit.
    fn wide_int(&self, ty: Type) -> Parsed<Option<Const>> {
        let Some((mut value, width)) = self.big_number()?.zip(ty.int_width()) else {
            return Ok(None);
        };
        let is_negative = value.sign() == Sign::Minus;
        if is_negative && width > MAX_NEGATIVE_WIDTH {
            let message = format!("a negative number may have at most {MAX_NEGATIVE_WIDTH} bits");
            return Err(self.error(LIMIT, self.token.span(), message));
        }
        if is_negative || value.bits() > width.into() {
            value &= (BigInt::from(1) << width) - 1u8;
        }
        let bits = value.into_parts().1;
        let kind = match width {
            ..=64 => ConstKind::Int(bits.iter_u64_digits().next().unwrap_or(0)),
            _ => ConstKind::Wide(Arc::new(bits)),
        };
        Ok(Some(Const { ty, kind }))
    }

    /// `@name`. LLVM declares an intrinsic by itself when it is called.
    pub(super) fn global_reference(&mut self, ty: Type, is_callee: bool) -> Parsed<Const> {
        if self.token.kind != Kind::Global {
            return Err(self.expected("a global"));
        }
        if !ty.is_pointer() {
            return Err(self.not_of_type(ty));
        }
        let text = self.text();
        let span = self.token.span();
        let name = *self.known_globals.entry((text, ty)).or_insert_with(|| {
            let spelling = symbol_of(&text[1..]);
            let symbol = self.scope.globals.get(&spelling).copied();
            if symbol.is_none() && !(is_callee && KnownIntrinsic::find(spelling).is_some()) {
                self.errors.push(undefined(self.lexer.text, span));
            }
            self.lookups.globals.push(GlobalLookup { spelling, symbol, stated_type: ty });
            symbol.unwrap_or(spelling)
        });
        self.advance();
        Ok(Const::global(ty, name))
    }

    /// A global whose type the text leaves out.
    fn untyped_global(&mut self) -> Parsed<Symbol> {
        let span = self.token.span();
        let text = self.take(Kind::Global, "a function")?;
        let spelling = symbol_of(&text[1..]);
        let symbol = self.scope.globals.get(&spelling).copied();
        self.lookups.globals.push(GlobalLookup { spelling, symbol, stated_type: Type::VOID });
        symbol.ok_or_else(|| undefined(self.lexer.text, span).into())
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Const> {
        let start = self.token.start;
        let is_angled = self.eat(b'<');
        let (close, has_shape) = if self.eat(b'{') {
            (b'}', ty.struct_body().is_some_and(|(_, packed)| packed == is_angled))
        } else if is_angled {
            (b'>', ty.lanes().is_some())
        } else {
            self.advance();
            (b']', matches!(ty.kind(), TypeKind::Array { .. }))
        };
        let mut members: Vec<Const> = Vec::new();
        self.list(close, |parser| {
            let start = parser.token.start;
            let member = parser.typed_constant()?;
            match ty.member(members.len() as u64) {
                Some(wanted) if has_shape && wanted != member.ty => {
                    let message = format!("this member has type `{}`, not `{wanted}`", member.ty);
                    Err(parser.error(TYPE_MISMATCH, parser.since(start), message))
                }
                _ => {
                    members.push(member);
                    Ok(())
                }
            }
        })?;
        if is_angled && close == b'}' {
            self.expect(b'>')?;
        }
        if !has_shape || ty.member_count() != Some(members.len() as u64) {
            let message = format!("this list of {} is not a value of type `{ty}`", members.len());
            return Err(self.error(TYPE_MISMATCH, self.since(start), message));
        }
        // LLVM reads `[]` as poison.
        Ok(if members.is_empty() && close == b']' {
            Const::poison(ty)
        } else {
            Const::aggregate(ty, members)
        })
    }

    fn keyword_constant(&mut self, ty: Type) -> Parsed<Const> {
        let kind = match self.word() {
            b"c" => {
                self.advance();
                let text = self.take(Kind::String, "a string")?;
                return Ok(Const::bytes(&unescape(&text[1..text.len() - 1])));
            }
            b"splat" if ty.is_vector() => {
                self.syntax_used.splats = true;
                let start = self.token.start;
                self.advance();
                self.expect(b'(')?;
                let scalar = self.typed_constant()?;
                self.expect(b')')?;
                if ty.lanes() > Some(MAX_SPLAT_LANES) && !scalar.is_zero() {
                    let message = format!("a `splat` may have at most {MAX_SPLAT_LANES} lanes");
                    return Err(self.error(LIMIT, self.since(start), message));
                }
                return Ok(Const::splat(ty.with_scalar(scalar.ty), scalar));
            }
            b"blockaddress" if ty.is_pointer() => {
                self.advance();
                self.expect(b'(')?;
                let function = self.untyped_global()?;
                self.expect(b',')?;
                let kind =
                    if self.token.kind == Kind::Local { Kind::Local } else { Kind::LocalNumber };
                let label = symbol_of(&self.take(kind, "a label")?[1..]);
                self.expect(b')')?;
                ConstKind::BlockAddress(function, label)
            }
            b"dso_local_equivalent" | b"no_cfi" => {
                let keyword = self.take_symbol();
                ConstKind::Wrapped(Arc::new((keyword, vec![self.global_reference(ty, false)?])))
            }
            b"ptrauth" => {
                let start = self.token.start;
                let keyword = self.take_symbol();
                let mut operands = Vec::new();
                self.expect(b'(')?;
                self.list(b')', |parser| {
                    parser.typed_constant().map(|operand| operands.push(operand))
                })?;
                if !are_signing_operands(ty, &operands) {
                    let message =
                        "`ptrauth` takes a pointer and an `i32`, then an `i64` and pointers";
                    return Err(self.error(TYPE_MISMATCH, self.since(start), message));
                }
                ConstKind::Wrapped(Arc::new((keyword, operands)))
            }
            _ => return self.expression(),
        };
        Ok(Const { ty, kind })
    }

    pub(super) fn inline_asm(&mut self, ty: Type) -> Parsed<Const> {
        self.expect_word("asm")?;
        let mut text = String::from("asm");
        for option in ["sideeffect", "alignstack", "inteldialect", "unwind"] {
            if self.eat_word(option) {
                text = format!("{text} {option}");
            }
        }
        let code = self.string()?;
        self.expect(b',')?;
        let text = format!("{text} \"{code}\", \"{}\"", self.string()?);
        Ok(Const { ty, kind: ConstKind::InlineAsm(text.into()) })
    }

    pub(super) fn expression(&mut self) -> Parsed<Const> {
        let start = self.token.start;
        let Some((mut op, flags)) = self.pure_operation()? else {
            return Err(self.expected("a value"));
        };
        let mut in_range = None;
        let is_gep = matches!(op, Op::Gep(_));
        if is_gep && self.eat_word("inrange") {
            self.expect(b'(')?;
            let low = self.constant(Type::I64)?.as_signed().unwrap_or(0);
            self.expect(b',')?;
            let high = self.constant(Type::I64)?.as_signed().unwrap_or(0);
            self.expect(b')')?;
            if low >= high {
                return Err(self.error(SYNTAX, self.since(start), "`inrange` must not be empty"));
            }
            in_range = Some(InRange::Bytes(low, high));
        }
        self.expect(b'(')?;
        if let Op::Gep(source) = &mut op {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        let mut operands = vec![self.typed_constant()?];
        while self.eat(b',') {
            if is_gep && self.eat_word("inrange") {
                in_range = Some(InRange::Operand(operands.len() as u32));
            }
            operands.push(match op {
                Op::ExtractValue | Op::InsertValue if self.token.kind == Kind::Int => {
                    self.member_index()?
                }
                _ => self.typed_constant()?,
            });
        }
        let ty = if let Op::Cast(_) = op {
            self.expect_word("to")?;
            self.ty()?
        } else {
            let typed = |operand: &Const| TypedOperand { ty: operand.ty, int: operand.lane_int() };
            self.computed_type(start, op, &operands.iter().map(typed).collect::<Vec<_>>())?
        };
        self.expect(b')')?;
        // Reading typed pointers as opaque ones leaves many of these.
        if op == Op::Cast(CastOp::BitCast) && operands.len() == 1 && operands[0].ty == ty {
            return Ok(operands.swap_remove(0));
        }
        Ok(Const {
            ty,
            kind: ConstKind::Expr(Arc::new(ConstExpr { op, flags, operands, in_range })),
        })
    }

    /// An index of `extractvalue` or `insertvalue`.
    pub(super) fn member_index(&mut self) -> Parsed<Const> {
        Ok(Const::int(Type::I32, self.unsigned(u32::MAX.into())? as i64))
    }
}

fn are_signing_operands(ty: Type, operands: &[Const]) -> bool {
    let fits = |(at, operand): (usize, &Const)| match at {
        0 => operand.ty == ty && ty.is_pointer(),
        1 | 2 => operand.as_int().is_some() && operand.ty == [Type::I32, Type::I64][at - 1],
        _ => operand.ty.is_pointer(),
    };
    (2..=5).contains(&operands.len()) && operands.iter().enumerate().all(fits)
}

fn float(ty: Type, text: &[u8]) -> Option<Const> {
    let hex = |digits: &[u8]| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    // Two numbers: the first `head` digits, and the rest, however few they are.
    let wide = |wanted: Simple, digits: &[u8], head: usize| {
        if ty != Type::simple(wanted) || !(1..=head + 16).contains(&digits.len()) {
            return None;
        }
        let (first, second) = digits.split_at_checked(head).unwrap_or(match wanted {
            Simple::X86Fp80 => (digits, &[]),
            _ => (&[], digits),
        });
        let number = |digits: &[u8]| if digits.is_empty() { Some(0) } else { hex(digits) };
        let bits = u128::from(number(first)?) << 64 | u128::from(number(second)?);
        Some(Const { ty, kind: ConstKind::Wide(Arc::new(bits.into())) })
    };
    let short =
        |wanted: Type, digits: &[u8]| hex(digits).filter(|&bits| ty == wanted && bits <= 0xffff);
    let bits = match text {
        [b'0', b'x', b'K', digits @ ..] => return wide(Simple::X86Fp80, digits, 4),
        [b'0', b'x', b'L', digits @ ..] => return wide(Simple::Fp128, digits, 16),
        [b'0', b'x', b'M', digits @ ..] => return wide(Simple::PpcFp128, digits, 16),
        [b'0', b'x', b'H', digits @ ..] => short(Type::HALF, digits)?,
        [b'0', b'x', b'R', digits @ ..] => short(Type::BFLOAT, digits)?,
        [b'0', b'x', digits @ ..] => floats::narrow(ty, hex(digits)?)?,
        _ => floats::narrow(ty, str::from_utf8(text).ok()?.parse::<f64>().ok()?.to_bits())?,
    };
    Some(Const::float(ty, bits))
}
