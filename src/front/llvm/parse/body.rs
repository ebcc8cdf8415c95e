//! A function's body: blocks, local names and operands.
//!
//! The body is read in one pass. An operand that is not defined yet is [`PENDING`] and is noted as
//! a [`ForwardUse`]. Those are filled in, and their types checked, at the closing brace.

use std::ops::{Deref, DerefMut};

use super::*;

/// Where each instruction stands in the text, by ordinal.
pub type InstSpans = Vec<Range<usize>>;

pub(super) struct BodyParser<'p, 'a> {
    parser: &'p mut Parser<'a>,
    pub editor: Editor,
    /// The operands of the instruction being parsed.
    pub operands: Vec<Value>,
    named: FxHashMap<Cow<'a, [u8]>, Value>,
    /// Sorted, as numbers must rise.
    numbered: Vec<(u32, Value)>,
    pub forward: Vec<ForwardUse>,
    /// Most instructions that have metadata have one `!kind !N`, and few of them differ.
    single_attachments: FxHashMap<(&'a [u8], u64), AttachmentsId>,
}

/// A use that comes before its definition.
pub(super) struct ForwardUse {
    inst: InstId,
    pub operand: u32,
    pub token: Token,
    pub ty: Type,
}

/// Stands for an operand until it is known.
pub(super) const PENDING: Value = Value::param((1 << 30) - 1);

impl<'p, 'a> BodyParser<'p, 'a> {
    /// Parses from `{` to `}`. `params` has the token that names each parameter.
    pub fn parse(
        parser: &'p mut Parser<'a>,
        header: Function,
        params: &[Option<Token>],
        mut spans: Option<&mut InstSpans>,
    ) -> Parsed<Function> {
        let estimate = (parser.lexer.text.len() - parser.token.start) / 48;
        let mut body = BodyParser {
            parser,
            editor: Editor::new(header),
            operands: Vec::new(),
            named: FxHashMap::default(),
            numbered: Vec::with_capacity(estimate),
            forward: Vec::new(),
            single_attachments: FxHashMap::default(),
        };
        body.editor.reserve(estimate);
        for (index, token) in params.iter().enumerate() {
            body.editor.param_names_mut()[index] =
                body.define(*token, Value::param(index as u32))?;
        }
        let start = body.token.start;
        body.expect(b'{')?;
        loop {
            if let Err(error) = body.block(&mut spans) {
                body.recover(start);
                return Err(error);
            }
            while body.word() == b"uselistorder" {
                body.use_list_order()?;
            }
            if body.eat(b'}') {
                break;
            }
            if body.token.kind == Kind::End {
                return Err(body.expected("`}`"));
            }
        }
        body.resolve_forward();
        if (body.syntax_used.debug_records || body.syntax_used.debug_intrinsics)
            && body.errors.is_empty()
            && body.drop_records_before_phis()
        {
            return Ok(body.editor.finish());
        }
        Ok(body.editor.finish_unchanged())
    }

    /// LLVM accepts a debug record before a phi, and drops it. Returns whether there was one.
    fn drop_records_before_phis(&mut self) -> bool {
        let mut misplaced = Vec::new();
        for block in &self.editor.blocks {
            let op = |inst: &InstId| self.editor[*inst].op;
            let top =
                block.insts.iter().take_while(|inst| matches!(op(inst), Op::Phi | Op::Debug(..)));
            let end = block.insts[..top.count()].iter().rposition(|inst| op(inst) == Op::Phi);
            misplaced
                .extend(block.insts[..end.unwrap_or(0)].iter().filter(|inst| op(inst).is_debug()));
        }
        for &inst in &misplaced {
            self.editor.remove(inst);
        }
        !misplaced.is_empty()
    }

    fn use_list_order(&mut self) -> Parsed<()> {
        while !self.eat(b'}') {
            if self.token.kind == Kind::End {
                return Err(self.expected("`}`"));
            }
            self.advance();
        }
        Ok(())
    }

    fn block(&mut self, spans: &mut Option<&mut InstSpans>) -> Parsed<()> {
        let block = self.editor.add_block();
        let label = (self.token.kind == Kind::Label).then_some(self.token);
        if label.is_some() {
            self.advance();
        }
        let name = self.define(label, block.into())?;
        if let Some(&(number, _)) = self.numbered.last().filter(|_| name == NameId(0)) {
            self.binding.block_numbers.push((number, block.0));
        }
        let first = self.editor.inst_count() as u32;
        loop {
            let start = self.token.start;
            let is_named = matches!(self.token.kind, Kind::Local | Kind::LocalNumber);
            let result = is_named.then_some(self.token);
            if is_named {
                self.advance();
                self.expect(b'=')?;
            }
            self.operands.clear();
            let mut inst = self.instruction()?;
            if let Some(spans) = spans {
                spans.push(self.since(start));
            }
            let id = self.next_inst();
            inst.origin = Origin { site: 0, ordinal: id.0 };
            if self.is(b',') {
                self.instruction_attachments(&mut inst)?;
            }
            if inst.ty != Type::VOID {
                inst.name = self.define(result, id.into())?;
            } else if let Some(result) = result {
                return Err(self.error(
                    SYNTAX,
                    result.span(),
                    "this instruction has no result to name",
                ));
            }
            self.editor.create(inst, &self.operands);
            if inst.op.is_terminator() {
                let insts = (first..=id.0).map(InstId).collect();
                self.editor[block] = Block { name, ordinal: Some(block.0), insts };
                return Ok(());
            }
        }
    }

    /// The id that the instruction being parsed will have.
    #[inline]
    pub fn next_inst(&self) -> InstId {
        InstId(self.editor.inst_count() as u32)
    }

    fn instruction_attachments(&mut self, inst: &mut Inst) -> Parsed<()> {
        let mut list = Vec::new();
        let mut single = None;
        while self.eat(b',') {
            if self.token.kind != Kind::MetadataName {
                return Err(self.expected("metadata such as `!dbg !1`"));
            }
            if self.text() == b"!dbg" {
                self.advance();
                self.location(inst.origin.ordinal)?;
                continue;
            }
            let mut lexer = self.lexer.clone();
            let node = lexer.next_token();
            let is_first = list.is_empty() && inst.attachments == AttachmentsId(0);
            single =
                (is_first && node.kind == Kind::MetadataNumber).then(|| (self.text(), node.number));
            if let Some(&known) = single.and_then(|key| self.single_attachments.get(&key)) {
                inst.attachments = known;
                (self.token, self.lexer) = (node, lexer);
                self.advance();
                continue;
            }
            list.extend_from_slice(
                self.editor.attachment_list(std::mem::take(&mut inst.attachments)),
            );
            if let Some(new) = self.parser.attachment()? {
                // As in LLVM, the last of a kind holds.
                list.retain(|old| old.0 != new.0);
                list.push(new);
            }
        }
        if !list.is_empty() {
            inst.attachments = self.editor.intern_attachments(&list);
            self.single_attachments.extend(single.map(|key| (key, inst.attachments)));
        }
        Ok(())
    }

    /// The name in a label or a `%name`, unless it is a number.
    #[inline]
    pub fn name_in(&self, token: Token) -> Option<Cow<'a, [u8]>> {
        let text = &self.lexer.text[token.span()];
        let spelling = match token.kind {
            Kind::LocalNumber => return None,
            Kind::Local => &text[1..],
            _ => Some(&text[..text.len() - 1])
                .filter(|label| !label.iter().all(u8::is_ascii_digit))?,
        };
        Some(if spelling[0] == b'"' { unquote(spelling) } else { Cow::Borrowed(spelling) })
    }

    /// Gives a value the name or number in `token`, or else the next number.
    #[inline]
    fn define(&mut self, token: Option<Token>, value: Value) -> Parsed<NameId> {
        let next = self.numbered.last().map_or(0, |last| last.0 + 1);
        let number = match token.map(|token| (token, self.name_in(token))) {
            Some((token, Some(name))) if !name.is_empty() => {
                let id = self.editor.add_name(String::from_utf8_lossy(&name).into());
                if self.named.insert(name, value).is_some() {
                    let message =
                        format!("`{}` is defined twice", shown(&self.lexer.text[token.span()]));
                    self.errors.push(error_at(REDEFINED, token.span(), message));
                }
                return Ok(id);
            }
            Some((token, None)) if token.number < next.into() || token.number >= 1 << 31 => {
                let message = format!("numbers must rise: expected {next} or more, and below 2^31");
                return Err(self.error(REDEFINED, token.span(), message));
            }
            Some((token, None)) => token.number as u32,
            _ => next,
        };
        self.numbered.push((number, value));
        Ok(NameId(0))
    }

    #[inline]
    fn find(&self, token: Token) -> Option<Value> {
        if let Some(name) = self.name_in(token) {
            return self.named.get(&*name).copied();
        }
        match self.numbered.get(token.number as usize) {
            Some(&(number, value)) if u64::from(number) == token.number => Some(value),
            _ if self.numbered.last().is_none_or(|last| u64::from(last.0) < token.number) => None,
            _ => {
                let index =
                    self.numbered.binary_search_by_key(&token.number, |entry| entry.0.into());
                index.ok().map(|index| self.numbered[index].1)
            }
        }
    }

    #[inline]
    fn check_type(&mut self, token: Token, value: Value, stated: Type) {
        let actual = self.editor.type_of(value);
        if actual != stated {
            let name = shown(&self.lexer.text[token.span()]);
            let (actual, stated) = (self.spelled(actual), self.spelled(stated));
            let message = format!("`{name}` has type `{actual}`, not `{stated}`");
            self.errors.push(error_at(TYPE_MISMATCH, token.span(), message));
        }
    }

    fn resolve_forward(&mut self) {
        for ForwardUse { inst, operand, token, ty } in std::mem::take(&mut self.forward) {
            if let Some(value) = self.find(token) {
                self.check_type(token, value, ty);
                self.editor.operands_mut(inst)[operand as usize] = value;
            } else {
                let error = undefined(self.lexer.text, token.span());
                self.errors.push(error);
            }
        }
    }

    /// Parses a value of that type, to become the operand at `position`.
    #[inline]
    pub fn value_at(&mut self, position: usize, ty: Type) -> Parsed<Value> {
        let token = self.token;
        if !matches!(token.kind, Kind::Local | Kind::LocalNumber) {
            let constant = self.constant(ty)?;
            return Ok(self.editor.constant(constant));
        }
        self.advance();
        if let Some(value) = self.find(token) {
            self.check_type(token, value, ty);
            return Ok(value);
        }
        self.forward.push(ForwardUse {
            inst: self.next_inst(),
            operand: position as u32,
            token,
            ty,
        });
        Ok(PENDING)
    }

    /// Parses a value of that type as the next operand.
    #[inline]
    pub fn operand(&mut self, ty: Type) -> Parsed<()> {
        let value = self.value_at(self.operands.len(), ty)?;
        self.operands.push(value);
        Ok(())
    }

    /// Parses a type and a value as the next operand.
    #[inline]
    pub fn typed_operand(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let ty = self.ty()?;
        if ty == Type::LABEL {
            return Err(self.error(TYPE_MISMATCH, self.since(start), "a label cannot stand here"));
        }
        self.operand(ty).map(|()| ty)
    }

    /// `label %name`
    #[inline]
    pub fn label_operand(&mut self) -> Parsed<()> {
        self.expect_word("label")?;
        self.operand(Type::LABEL)
    }

    /// Parses `element` for each member of a list, up to and including `close`.
    pub fn operand_list(
        &mut self,
        close: u8,
        mut element: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        while !self.is(close) {
            element(self)?;
            if !self.eat(b',') {
                break;
            }
        }
        self.expect(close)
    }

    /// Takes a comma, unless attachments follow it.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        if !self.is(b',') {
            return false;
        }
        let before_attachment = match self.lexer.text.get(self.token.end..self.token.end + 2) {
            Some([b' ', b'!']) => true,
            Some([b' ', b'a'..=b'z']) => false,
            _ => self.peek().kind == Kind::MetadataName,
        };
        !before_attachment && self.eat(b',')
    }
}

impl<'a> Deref for BodyParser<'_, 'a> {
    type Target = Parser<'a>;

    #[inline(always)]
    fn deref(&self) -> &Parser<'a> {
        self.parser
    }
}

impl<'a> DerefMut for BodyParser<'_, 'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Parser<'a> {
        self.parser
    }
}
