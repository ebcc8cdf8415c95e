//! `call`, `invoke` and `callbr`.

use std::sync::Arc;

use smallvec::SmallVec;

use super::attributes::Owner;
use super::body::{BodyParser, PENDING};
use super::*;

/// A place in the text that the parser can return to.
struct Bookmark {
    token: Token,
    lexer_at: usize,
    previous_end: usize,
}

struct CallArguments {
    types: SmallVec<[Type; 8]>,
    attributes: Vec<Attributes>,
}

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
        let callee = self.bookmark();
        self.skip_callee()?;
        self.operands.push(PENDING);
        let arguments = self.arguments(stated, flags)?;
        let ty = match stated.as_function() {
            Some(_) => stated,
            None => self.function_type(start, stated, &arguments.types, false)?,
        };
        self.callee_at(callee, self.target().pointer(ty, space))?;

        let attributes = self.attributes(Owner::Function)?;
        let bundles = self.bundles()?;
        let signature = SignatureData {
            ty,
            convention,
            attributes,
            result_attributes,
            param_attributes: arguments.attributes,
            bundles,
        }
        .intern();
        let op = match keyword {
            b"call" => Op::Call(signature),
            b"invoke" => self.invoke_targets().map(|()| Op::Invoke(signature))?,
            _ => self.callbr_targets().map(|()| Op::CallBr(signature))?,
        };
        Ok(Inst::new(op, signature.result()).with_flags(flags))
    }

    /// `(i32 noundef %x, ...)`. `stated` is the result's type, or the whole function's.
    #[inline]
    fn arguments(&mut self, stated: Type, flags: Flags) -> Parsed<CallArguments> {
        let mut types = SmallVec::new();
        let mut attributes = Vec::new();
        self.expect(b'(')?;
        self.operand_list(b')', |body| {
            if body.token.kind == Kind::Dots && flags.contains(Flags::MUSTTAIL) {
                body.advance();
                return Ok(());
            }
            let ty = body.ty()?;
            types.push(ty);
            attributes.push(body.attributes(Owner::Value)?);
            if ty != Type::METADATA {
                return body.operand(ty);
            }
            let is_param =
                stated.as_function().is_none_or(|(_, params, _)| types.len() <= params.len());
            body.metadata_argument(is_param)
        })?;
        Ok(CallArguments { types, attributes })
    }

    /// `to label %normal unwind label %pad`
    fn invoke_targets(&mut self) -> Parsed<()> {
        self.expect_word("to")?;
        self.label_operand()?;
        self.expect_word("unwind")?;
        self.label_operand()
    }

    /// `to label %normal [label %other, ...]`
    fn callbr_targets(&mut self) -> Parsed<()> {
        self.expect_word("to")?;
        self.label_operand()?;
        self.label_list()
    }

    fn bookmark(&self) -> Bookmark {
        Bookmark { token: self.token, lexer_at: self.lexer.at, previous_end: self.previous_end }
    }

    fn return_to(&mut self, bookmark: Bookmark) {
        self.token = bookmark.token;
        self.lexer.at = bookmark.lexer_at;
        self.previous_end = bookmark.previous_end;
    }

    fn skip_callee(&mut self) -> Parsed<()> {
        match (self.token.kind, self.word()) {
            (Kind::Global | Kind::Local | Kind::LocalNumber, _)
            | (_, b"null" | b"undef" | b"poison" | b"zeroinitializer") => self.advance(),
            (_, b"asm") => drop(self.inline_asm(Type::VOID)?),
            (_, b"dso_local_equivalent" | b"no_cfi") => {
                // The keyword, and the global after it.
                self.advance();
                self.advance();
            }
            (Kind::Word, _) => self.skip_constant_expression()?,
            _ => return Err(self.expected("a function to call")),
        }
        Ok(())
    }

    /// Skips keywords and then a pair of parentheses, which are not those of an `inrange(...)`.
    fn skip_constant_expression(&mut self) -> Parsed<()> {
        let mut depth = 0;
        let mut is_in_range = false;
        loop {
            match self.token.kind {
                Kind::Word if depth == 0 => is_in_range = self.word() == b"inrange",
                Kind::Mark(b'(') => depth += 1,
                Kind::Mark(b')') if depth == 1 && !is_in_range => {
                    self.advance();
                    return Ok(());
                }
                Kind::Mark(b')') => {
                    is_in_range &= depth != 1;
                    depth -= 1;
                }
                Kind::End => return Err(self.expected("`)`")),
                _ => {}
            }
            self.advance();
        }
    }

    /// Goes back to parse the callee, and then returns to where the parser was.
    fn callee_at(&mut self, callee: Bookmark, ty: Type) -> Parsed<()> {
        let resume = self.bookmark();
        self.return_to(callee);
        let constant = match self.token.kind {
            Kind::Global => Some(self.global_reference(ty, true)?),
            _ if self.word() == b"asm" => Some(self.inline_asm(ty)?),
            _ => None,
        };
        self.operands[0] = match constant {
            Some(constant) => self.editor.constant(constant),
            None => self.value_at(0, ty)?,
        };
        self.return_to(resume);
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
                let tag = body.string_symbol()?;
                let before = body.operands.len();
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
