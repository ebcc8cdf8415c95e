//! GNU's inline assembly, whose operands are in registers.
//!
//! Its text and its constraints are only respelled as LLVM has them. What they mean is the driver's affair.

use super::{Abandoned, Checker, Parsed};
use crate::front::opencl::text::{Keyword, Kind, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::Scalar;

/// `[name] "constraint" (value)`
struct Operand {
    name: Option<Name>,
    constraint: &'static [u8],
    value: ExprId,
    /// That of the constraint.
    token: TokenIndex,
}

/// The position of the operand that `[name]` at the start of `text` stands for, and what follows that.
fn named_operand<'t>(text: &'t [u8], operands: &[Operand]) -> Option<(usize, &'t [u8])> {
    let inner = text.strip_prefix(b"[")?;
    let end = inner.iter().position(|&byte| byte == b']')?;
    let position =
        operands.iter().position(|it| it.name.is_some_and(|it| it.bytes() == &inner[..end]))?;
    Some((position, &inner[end + 1..]))
}

/// Likewise for a number too.
fn mentioned_operand<'t>(text: &'t [u8], operands: &[Operand]) -> Option<(usize, &'t [u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
    if digits.is_empty() {
        return named_operand(text, operands);
    }
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

/// With `$0` and `${0:w}` for `%0` and `%w0`. There are so many operands, and `None` if it names another.
fn respelled_code(mut text: &[u8], operands: &[Operand], count: usize) -> Option<Vec<u8>> {
    let mut code = Vec::new();
    loop {
        text = match *text {
            [] => return Some(code),
            [b'$', ref rest @ ..] => {
                code.extend(b"$$");
                rest
            }
            [b'%', b'=', ref rest @ ..] => {
                code.extend(b"${:uid}");
                rest
            }
            [b'%', byte @ (b'%' | b'{' | b'|' | b'}'), ref rest @ ..] => {
                code.push(byte);
                rest
            }
            [b'%', ref rest @ ..] => {
                let modifier = rest.first().copied().filter(u8::is_ascii_alphabetic);
                let (index, rest) = mentioned_operand(&rest[modifier.iter().len()..], operands)?;
                if index >= count {
                    return None;
                }
                code.extend(match modifier {
                    Some(letter) => format!("${{{index}:{}}}", char::from(letter)).into_bytes(),
                    None => format!("${index}").into_bytes(),
                });
                rest
            }
            [byte, ref rest @ ..] => {
                code.push(byte);
                rest
            }
        };
    }
}

impl Checker<'_> {
    /// From its keyword on.
    pub(super) fn assembly(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let mut is_volatile = false;
        while matches!(self.token.keyword, Keyword::Volatile | Keyword::Inline) {
            is_volatile |= self.token.keyword == Keyword::Volatile;
            self.advance();
        }
        if self.token.keyword == Keyword::Goto {
            self.unsupported(self.position, "assembly that jumps");
            return Err(Abandoned);
        }
        self.expect(Kind::OpenParen)?;
        let text_token = self.position;
        let mut text = self.string_bytes()?.bytes().to_vec();
        if self.token.kind != Kind::Colon {
            // Without operands, a `%` is only itself.
            text = text.split(|&byte| byte == b'%').collect::<Vec<_>>().join(&b"%%"[..]);
        }
        let mut operands = self.assembly_operands()?;
        let output_count = operands.len();
        operands.extend(self.assembly_operands()?);
        let clobbers = self.clobbers()?;
        self.expect(Kind::CloseParen)?;

        let mut assembly = self.with_constraints(&operands, output_count, clobbers)?;
        assembly.is_volatile = is_volatile || output_count == 0;
        match respelled_code(&text, &operands, operands.len() + assembly.updated.len()) {
            Some(code) => assembly.code = code,
            None => self.error_at(text_token, "a `%` in this assembly names no operand"),
        }
        self.expect_semicolon("assembly")?;
        Ok(StatementKind::Assembly(assembly.into()))
    }

    /// Those after a `:`, if one stands here.
    fn assembly_operands(&mut self) -> Parsed<Vec<Operand>> {
        let mut operands = Vec::new();
        let mut has_more =
            self.eat(Kind::Colon) && matches!(self.token.kind, Kind::String | Kind::OpenBracket);
        while has_more {
            let mut name = None;
            if self.eat(Kind::OpenBracket) {
                name = Some(self.token.name);
                self.expect_identifier("the name of an operand")?;
                self.expect(Kind::CloseBracket)?;
            }
            let token = self.position;
            let constraint = self.string_bytes()?.bytes();
            self.expect(Kind::OpenParen)?;
            let value = self.nested(Self::expression)?;
            self.expect(Kind::CloseParen)?;
            operands.push(Operand { name, constraint, value, token });
            has_more = self.eat(Kind::Comma);
        }
        Ok(operands)
    }

    /// As constraints.
    fn clobbers(&mut self) -> Parsed<Vec<Vec<u8>>> {
        let mut clobbers = Vec::new();
        let mut has_more = self.eat(Kind::Colon) && self.token.kind == Kind::String;
        while has_more {
            let (token, name) = (self.position, self.string_bytes()?);
            if name != "memory" && name != "cc" {
                self.error_at(token, format!("SPIR has no register `{name}`"));
            }
            clobbers.push(format!("~{{{name}}}").into_bytes());
            has_more = self.eat(Kind::Comma);
        }
        Ok(clobbers)
    }

    /// All of the statement but its text. The first so many operands are its outputs.
    fn with_constraints(
        &mut self,
        operands: &[Operand],
        output_count: usize,
        clobbers: Vec<Vec<u8>>,
    ) -> Parsed<Assembly> {
        let (mut outputs, mut inputs, mut updated) = (Vec::new(), Vec::new(), Vec::new());
        let mut constraints = Vec::new();
        for (index, operand) in operands[..output_count].iter().enumerate() {
            let [mode @ (b'=' | b'+'), codes @ ..] = operand.constraint else {
                self.error_at(operand.token, "the constraint of an output starts with `=` or `+`");
                return Err(Abandoned);
            };
            if !self.is_modifiable(operand.value, self.tree[operand.value].span) {
                return Err(Abandoned);
            }
            self.check_register_operand(operand, codes, false)?;
            constraints.push([b"=", codes].concat());
            outputs.push(operand.value);
            if *mode == b'+' {
                updated.push(index);
            }
        }
        let mut tied = updated.clone();
        for operand in &operands[output_count..] {
            let value = self.value(operand.value);
            inputs.push(value);
            let Some((output, b"")) = mentioned_operand(operand.constraint, operands) else {
                self.check_register_operand(
                    &Operand { value, ..*operand },
                    operand.constraint,
                    true,
                )?;
                constraints.push(operand.constraint.to_vec());
                continue;
            };
            let ty = self.tree[value].ty;
            if tied.contains(&output)
                || !outputs.get(output).is_some_and(|&it| self.tree[it].ty.is(ty))
            {
                self.unsupported(
                    operand.token,
                    "an input that is tied to no free output of its type",
                );
                return Err(Abandoned);
            }
            tied.push(output);
            constraints.push(output.to_string().into_bytes());
        }
        constraints.extend(updated.iter().map(|output| output.to_string().into_bytes()));
        constraints.extend(clobbers);
        let constraints = constraints.join(&b',');
        Ok(Assembly { code: Vec::new(), constraints, is_volatile: false, outputs, inputs, updated })
    }

    /// `codes` are its constraint, without any `=` or `+`.
    fn check_register_operand(
        &mut self,
        operand: &Operand,
        codes: &[u8],
        is_input: bool,
    ) -> Parsed {
        let letters = codes.strip_prefix(b"&").filter(|_| !is_input).unwrap_or(codes);
        let is_in_register =
            |byte: &u8| (byte.is_ascii_alphabetic() || *byte == b'.') && !b"mogVX".contains(byte);
        let ty = self.tree[operand.value].ty;
        let is_value = ty.is_error()
            || ty.pointee().is_some()
            || ty.lanes().is_some_and(|(element, _)| element != Scalar::Bool);
        if letters.is_empty() || !letters.iter().all(is_in_register) || !is_value {
            self.unsupported(
                operand.token,
                "an operand of assembly that is no number in a register",
            );
        } else if !is_input && !letters.contains(&b'r') {
            self.error_at(operand.token, "SPIR has no such constraint for an output");
        } else {
            return Ok(());
        }
        Err(Abandoned)
    }
}
