//! `call`, `invoke` and `callbr`.

use std::sync::Arc;

use smallvec::SmallVec;

use super::attributes::Owner;
use super::body::{BodyParser, PENDING};
use super::*;

impl BodyParser<'_, '_> {
    pub fn call(&mut self) -> Parsed<Inst> {
        let tail = self.keyword(|word| match word {
            b"tail" => Some(Flags::TAIL),
            b"musttail" => Some(Flags::MUSTTAIL),
            b"notail" => Some(Flags::NOTAIL),
            _ => None,
        });
        let keyword = self.word();
        if tail.is_some() {
            self.expect_word("call")?
        } else {
            self.advance()
        }
        let flags = tail.unwrap_or_default() | self.flags();
        let convention = self.convention()?;
        let result_attributes = self.attributes(Owner::Value)?;
        let space = self.address_space()?.unwrap_or(self.target().layout.program_space);
        let start = self.token.start;
        let stated = self.result_type()?;
        if let Some(name) = debug_intrinsic_name(self.text())
            && let Some(kind) = DebugKind::from_keyword(name).filter(|_| keyword == b"call")
        {
            return Ok(self.debug_intrinsic(kind)?.with_flags(flags));
        }

        // The callee's type follows from the arguments, so it is parsed after them.
        let callee = (self.token, self.lexer.clone());
        self.skip_callee()?;
        self.operands.push(PENDING);
        let (mut types, mut param_attributes) = (SmallVec::<[Type; 8]>::new(), Vec::new());
        self.expect(b'(')?;
        self.operand_list(b')', |body| {
            if body.token.kind == Kind::Dots && flags.contains(Flags::MUSTTAIL) {
                body.advance();
                return Ok(());
            }
            let ty = body.ty()?;
            types.push(ty);
            param_attributes.push(body.attributes(Owner::Value)?);
            let is_param = stated.as_function().is_none_or(|call| types.len() <= call.1.len());
            if ty == Type::METADATA { body.metadata_argument(is_param) } else { body.operand(ty) }
        })?;
        let ty = match stated.as_function() {
            Some(_) => stated,
            None => self.function_type(start, stated, &types, false)?,
        };
        self.callee_at(callee, self.target().pointer(ty, space))?;

        let attributes = self.attributes(Owner::Function)?;
        let bundles = self.bundles()?;
        let signature = SignatureData {
            ty,
            convention,
            attributes,
            result_attributes,
            param_attributes,
            bundles,
        }
        .intern();
        let op = match keyword {
            b"call" => Op::Call(signature),
            _ => {
                self.expect_word("to")?;
                self.label_operand()?;
                if keyword == b"invoke" {
                    self.expect_word("unwind")?;
                    self.label_operand()?;
                    Op::Invoke(signature)
                } else {
                    self.label_list()?;
                    Op::CallBr(signature)
                }
            }
        };
        Ok(Inst::new(op, signature.result()).with_flags(flags))
    }

    fn skip_callee(&mut self) -> Parsed<()> {
        match (self.token.kind, self.word()) {
            (Kind::Global | Kind::Local | Kind::LocalNumber, _)
            | (_, b"null" | b"undef" | b"poison" | b"zeroinitializer") => self.advance(),
            (_, b"asm") => drop(self.inline_asm(Type::VOID)?),
            (_, b"dso_local_equivalent" | b"no_cfi") => (0..2).for_each(|_| self.advance()),
            (Kind::Word, _) => {
                let (mut depth, mut in_range) = (0, false);
                while depth != 1 || !self.is(b')') || std::mem::take(&mut in_range) {
                    match self.token.kind {
                        Kind::Word if depth == 0 => in_range = self.word() == b"inrange",
                        Kind::Mark(b'(') => depth += 1,
                        Kind::Mark(b')') => depth -= 1,
                        Kind::End => return Err(self.expected("`)`")),
                        _ => {}
                    }
                    self.advance();
                }
                self.advance();
            }
            _ => return Err(self.expected("a function to call")),
        }
        Ok(())
    }

    /// Goes back to parse the callee, and then returns to where the parser was.
    fn callee_at(&mut self, (token, lexer): (Token, Lexer), ty: Type) -> Parsed<()> {
        let resume = (self.token, self.lexer.at, self.previous_end);
        (self.token, self.lexer.at) = (token, lexer.at);
        let constant = match self.token.kind {
            Kind::Global => Some(self.global_reference(ty, true)?),
            _ if self.word() == b"asm" => Some(self.inline_asm(ty)?),
            _ => None,
        };
        self.operands[0] = match constant {
            Some(constant) => self.editor.constant(constant),
            None => self.value_at(0, ty)?,
        };
        (self.token, self.lexer.at, self.previous_end) = resume;
        Ok(())
    }

    /// What follows `metadata` in a call. A plain value there is a plain operand.
    /// Only its parameter's type then tells that it is wrapped, so it must have one.
    fn metadata_argument(&mut self, is_param: bool) -> Parsed<()> {
        if !self.starts_metadata() {
            if !is_param {
                let message = "`metadata` can wrap a value only for a declared parameter";
                return Err(self.error(LIMIT, self.token.span(), message));
            }
            return self.typed_operand().map(drop);
        }
        let kind = ConstKind::Metadata(Arc::new(self.held_metadata()?));
        self.operands.push(self.editor.constant(Const { ty: Type::METADATA, kind }));
        Ok(())
    }

    fn bundles(&mut self) -> Parsed<Vec<(Symbol, u32)>> {
        let mut bundles = Vec::new();
        if self.eat(b'[') {
            self.operand_list(b']', |body| {
                let (tag, before) = (body.string_symbol()?, body.operands.len());
                body.expect(b'(')?;
                body.operand_list(b')', |body| match body.ty()? {
                    Type::METADATA => body.metadata_argument(false),
                    ty => body.operand(ty),
                })?;
                bundles.push((tag, (body.operands.len() - before) as u32));
                Ok(())
            })?;
        }
        Ok(bundles)
    }
}

/// What follows `@llvm.dbg.`. Numba's IR has every name in quotes.
#[inline]
fn debug_intrinsic_name(callee: &[u8]) -> Option<&[u8]> {
    match callee {
        [b'@', b'"', name @ .., b'"'] | [b'@', name @ ..] => name.strip_prefix(b"llvm.dbg."),
        _ => None,
    }
}
