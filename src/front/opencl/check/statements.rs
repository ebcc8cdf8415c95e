//! Statements.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::attributes::Attributes;
use super::{Abandoned, Checker, Parsed};
use crate::front::opencl::messages::Warning;
use crate::front::opencl::settings::Contraction;
use crate::front::opencl::text::{Keyword, Kind, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Scalar, Ty};
use crate::ir::{Const, Md};

/// Of `else if`, which generated code has many of.
const MAX_CHAIN: usize = 4096;
/// The values of a GNU range each become a case.
const MAX_CASE_RANGE: i128 = 1 << 16;

/// Where the statements of a body can jump.
#[derive(Default)]
pub struct Jumps {
    labels: FxHashMap<Name, NamedLabel>,
    switches: Vec<OpenSwitch>,
    loop_depth: usize,
    chain_length: usize,
}

struct NamedLabel {
    id: u32,
    first_mention: TokenIndex,
    is_defined: bool,
    is_used: bool,
}

struct OpenSwitch {
    scalar: Scalar,
    /// That of the block which is its body.
    scope_depth: usize,
    /// With the token of each.
    cases: Vec<(Range<i128>, u32, TokenIndex)>,
    default: Option<u32>,
}

/// What a pragma says to the parser.
#[derive(Default)]
pub struct Pragma {
    pub contraction: Option<Contraction>,
    hints: Vec<Md>,
}

fn hint(name: &str, value: Option<Const>) -> Md {
    let name = Md::string(&format!("llvm.loop.{name}"));
    Md::tuple([name].into_iter().chain(value.map(Md::Const)).collect::<Vec<_>>())
}

/// 0 leaves the count to the compiler.
fn unroll_hint(count: u32) -> Md {
    match count {
        0 => hint("unroll.enable", None),
        1 => hint("unroll.disable", None),
        _ => hint("unroll.count", Some(Const::int(crate::ir::Type::I32, count.into()))),
    }
}

impl Checker<'_> {
    fn jumps(&mut self) -> &mut Jumps {
        &mut self.function.as_mut().expect("a statement stands in a function").jumps
    }

    fn new_label(&mut self) -> u32 {
        self.tree.label_count += 1;
        self.tree.label_count - 1
    }

    /// A block, whose scope is open already.
    pub(super) fn block_in_scope(&mut self) -> Parsed<Block> {
        let open = self.position;
        self.expect(Kind::OpenBrace)?;
        let mut block = Block { statements: Vec::new(), contraction: None, end: open };
        while self.token.kind != Kind::CloseBrace {
            if self.token.kind == Kind::End {
                let message = self
                    .message(Span::of(self.position), "expected `}`, found the end of the input");
                self.report(
                    message.related(self.place(Span::of(open)), "this is never closed"),
                    self.position,
                );
                return Err(Abandoned);
            }
            let start = self.begin_statement();
            if let Err(Abandoned) = self.block_item(&mut block) {
                self.recover(start);
            }
        }
        block.end = self.advance();
        Ok(block)
    }

    fn block_item(&mut self, block: &mut Block) -> Parsed {
        if self.token.kind == Kind::Pragma && !self.is_loop_pragma() {
            block.contraction = self.pragma()?.contraction.or(block.contraction);
        } else if let Some(label) = self.label()? {
            block.statements.push(label);
        } else if self.is_declaration_next() {
            self.declaration(&mut block.statements)?;
        } else {
            block.statements.push(self.statement()?);
        }
        Ok(())
    }

    /// Attributes may precede a declaration, a loop or an empty statement.
    fn is_declaration_next(&mut self) -> bool {
        while self.eat_keyword(Keyword::Extension) {}
        let start = self.position;
        self.move_to(self.after_attributes(start));
        let is_declaration = self.starts_declaration();
        self.move_to(start);
        is_declaration
    }

    /// The body of an `if`, a loop or a `switch`.
    fn inner_statement(&mut self) -> Parsed<Statement> {
        self.nested(|checker| {
            let token = checker.position;
            let mut statements = Vec::new();
            while let Some(label) = checker.label()? {
                statements.push(label);
            }
            let statement = checker.statement()?;
            if statements.is_empty() {
                return Ok(statement);
            }
            statements.push(statement);
            let block = Block { statements, contraction: None, end: checker.previous() };
            Ok(Statement { kind: StatementKind::Block(block), token, has_label: true })
        })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let hints = self.loop_hints()?;
        let (token, labels_before) = (self.position, self.tree.label_count);
        let kind = match (self.token.kind, self.token.keyword) {
            (_, Keyword::For) => self.scoped(|it| it.for_loop(hints))?,
            (_, Keyword::While) => self.while_loop(hints)?,
            (_, Keyword::Do) => self.do_loop(hints)?,
            _ if !hints.is_empty() => {
                return Err(self.expected("a loop after the hint to unroll it"));
            }
            (Kind::OpenBrace, _) => {
                StatementKind::Block(self.nested(|it| it.scoped(Self::block_in_scope))?)
            }
            (Kind::Semicolon, _) => self.expect(Kind::Semicolon).map(|()| StatementKind::Empty)?,
            (_, Keyword::If) => self.if_statement()?,
            (_, Keyword::Switch) => self.switch()?,
            (_, Keyword::Break | Keyword::Continue | Keyword::Goto | Keyword::Return) => {
                self.jump()?
            }
            _ => {
                let expression = self.expression()?;
                self.expect_semicolon("an expression")?;
                StatementKind::Expression(self.discarded(expression))
            }
        };
        Ok(Statement { kind, token, has_label: self.tree.label_count != labels_before })
    }

    fn is_loop_pragma(&self) -> bool {
        self.token.name == "unroll"
            || self.token.name == "nounroll"
            || self.next_token().is_word("loop")
    }

    /// From the pragmas and attributes before a statement.
    fn loop_hints(&mut self) -> Parsed<Vec<Md>> {
        let mut hints = Vec::new();
        loop {
            if self.token.kind == Kind::Pragma {
                hints.extend(self.pragma()?.hints);
            } else if self.token.keyword == Keyword::Attribute {
                let mut attributes = Attributes::default();
                self.attributes(&mut attributes)?;
                hints.extend(attributes.unroll.map(unroll_hint));
            } else {
                return Ok(hints);
            }
        }
    }

    pub(super) fn pragma(&mut self) -> Parsed<Pragma> {
        let (name, start) = (self.token.name, self.advance());
        let mut pragma = Pragma::default();
        if name == "nounroll" {
            pragma.hints.push(unroll_hint(1));
        } else if name == "unroll" {
            let count = if self.token.kind == Kind::PragmaEnd { 0 } else { self.unroll_count()? };
            pragma.hints.push(unroll_hint(count));
        }
        while !matches!(self.token.kind, Kind::PragmaEnd | Kind::End) {
            let word = self.token.bytes();
            self.advance();
            match (word, self.token.bytes(), self.next_token().bytes()) {
                (b"FP_CONTRACT", b"ON" | b"DEFAULT", _) | (b"contract", _, b"on") => {
                    pragma.contraction = Some(Contraction::On)
                }
                (b"FP_CONTRACT", b"OFF", _) | (b"contract", _, b"off") => {
                    pragma.contraction = Some(Contraction::Off)
                }
                (b"contract", _, b"fast") => pragma.contraction = Some(Contraction::Fast),
                (b"unroll", _, b"full") => pragma.hints.push(hint("unroll.full", None)),
                (b"unroll", _, b"enable") => pragma.hints.push(unroll_hint(0)),
                (b"unroll", _, b"disable") => pragma.hints.push(unroll_hint(1)),
                (b"unroll_count", ..) => pragma.hints.push(unroll_hint(self.unroll_count()?)),
                _ => {}
            }
        }
        self.advance();
        if !pragma.hints.is_empty() && self.function.is_none() {
            self.error_at(start, "this pragma must precede a loop");
        }
        Ok(pragma)
    }

    /// As in GNU C, a count of 0 forbids unrolling.
    fn unroll_count(&mut self) -> Parsed<u32> {
        let first = self.position;
        match self.integer_constant()?.map(i32::try_from) {
            Some(Ok(count @ 0..)) => return Ok(count.max(1) as u32),
            Some(_) => {
                self.error_at(first, "the count of `unroll` must be a positive number of 32 bits")
            }
            None => {}
        }
        Ok(1)
    }

    fn condition_in_brackets(&mut self) -> Parsed<ExprId> {
        self.expect(Kind::OpenParen)?;
        let condition = self.expression()?;
        self.expect(Kind::CloseParen)?;
        Ok(self.condition(condition))
    }

    fn if_statement(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let condition = self.condition_in_brackets()?;
        let if_true = self.inner_statement()?.into();
        if !self.eat_keyword(Keyword::Else) {
            return Ok(StatementKind::If(condition, if_true, None));
        }
        if self.token.keyword != Keyword::If {
            return Ok(StatementKind::If(condition, if_true, Some(self.inner_statement()?.into())));
        }
        if self.jumps().chain_length == MAX_CHAIN {
            return Err(self.too_deep(MAX_CHAIN));
        }
        self.jumps().chain_length += 1;
        let if_false = self.statement();
        self.jumps().chain_length -= 1;
        Ok(StatementKind::If(condition, if_true, Some(if_false?.into())))
    }

    fn loop_body(&mut self) -> Parsed<Statement> {
        self.jumps().loop_depth += 1;
        let body = self.inner_statement();
        self.jumps().loop_depth -= 1;
        body
    }

    fn while_loop(&mut self, hints: Vec<Md>) -> Parsed<StatementKind> {
        self.advance();
        let condition = Some(self.condition_in_brackets()?);
        let body = self.loop_body()?;
        Ok(StatementKind::Loop(
            Loop { condition, step: None, body, tests_last: false, hints }.into(),
        ))
    }

    fn do_loop(&mut self, hints: Vec<Md>) -> Parsed<StatementKind> {
        self.advance();
        let body = self.loop_body()?;
        if !self.eat_keyword(Keyword::While) {
            return Err(self.expected("`while`"));
        }
        let condition = Some(self.condition_in_brackets()?);
        self.expect_semicolon("`do` and `while`")?;
        Ok(StatementKind::Loop(
            Loop { condition, step: None, body, tests_last: true, hints }.into(),
        ))
    }

    /// A block of its first clause and the loop.
    fn for_loop(&mut self, hints: Vec<Md>) -> Parsed<StatementKind> {
        let (token, labels_before) = (self.advance(), self.tree.label_count);
        self.expect(Kind::OpenParen)?;
        let mut statements = Vec::new();
        if self.starts_declaration() {
            self.declaration(&mut statements)?;
        } else if let Some(first) = self.clause(Kind::Semicolon)? {
            let kind = StatementKind::Expression(self.discarded(first));
            statements.push(Statement { kind, token, has_label: false });
        }
        let condition = self.clause(Kind::Semicolon)?.map(|it| self.condition(it));
        let step = self.clause(Kind::CloseParen)?.map(|it| self.discarded(it));
        let body = self.loop_body()?;
        let kind =
            StatementKind::Loop(Loop { condition, step, body, tests_last: false, hints }.into());
        statements.push(Statement {
            kind,
            token,
            has_label: self.tree.label_count != labels_before,
        });
        Ok(StatementKind::Block(Block { statements, contraction: None, end: self.previous() }))
    }

    fn clause(&mut self, end: Kind) -> Parsed<Option<ExprId>> {
        let expression = if self.token.kind == end { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn switch(&mut self) -> Parsed<StatementKind> {
        self.advance();
        self.expect(Kind::OpenParen)?;
        let value = self.expression()?;
        self.expect(Kind::CloseParen)?;
        let mut value = self.value(value);
        let Expr { ty, span, .. } = self.tree[value];
        if !ty.is_integer() && !ty.is_error() {
            value = self.error(span, format!("`switch` needs an integer, not {}", ty.quoted()));
        }
        let scalar = ty.scalar().filter(|it| !it.is_float()).map_or(Scalar::Long, Scalar::promoted);
        let value = self.convert(value, scalar.into());
        let scope_depth = self.scope_depth() + 1;
        self.jumps().switches.push(OpenSwitch {
            scalar,
            scope_depth,
            cases: Vec::new(),
            default: None,
        });
        let body = self.inner_statement();
        let OpenSwitch { cases, default, .. } = self.jumps().switches.pop().expect("it was pushed");
        self.check_cases(cases.clone());
        let cases = cases.into_iter().map(|(values, label, _)| (values, label)).collect();
        Ok(StatementKind::Switch(Switch { value, cases, default, body: body? }.into()))
    }

    fn check_cases(&mut self, mut cases: Vec<(Range<i128>, u32, TokenIndex)>) {
        cases.retain(|(values, ..)| !values.is_empty());
        cases.sort_by_key(|(values, ..)| values.start);
        for pair in cases.windows(2) {
            let ((earlier, _, first), (later, _, second)) = (&pair[0], &pair[1]);
            if later.start < earlier.end {
                let text = format!("there is a case for {} already", later.start);
                self.conflict(*first.max(second), text, self.tokens.site(*first.min(second)));
            }
        }
    }

    /// Takes a label of any kind, if one stands here.
    fn label(&mut self) -> Parsed<Option<Statement>> {
        let token = self.position;
        let id = match self.token.keyword {
            Keyword::Case | Keyword::Default => self.case_label()?,
            _ if self.token.is_identifier() && self.next_token().kind == Kind::Colon => {
                self.advance();
                let label = self.named_label(token);
                let (id, is_repeated) = (label.id, std::mem::replace(&mut label.is_defined, true));
                if is_repeated {
                    self.error_at(
                        token,
                        format!("there is a label `{}` already", self.token_at(token).name),
                    );
                }
                // An earlier `goto` may have counted it, and the statements around it must see it too.
                self.new_label();
                id
            }
            _ => return Ok(None),
        };
        self.expect(Kind::Colon)?;
        Ok(Some(Statement { kind: StatementKind::Label(id), token, has_label: true }))
    }

    fn named_label(&mut self, token: TokenIndex) -> &mut NamedLabel {
        self.tree.has_irregular_jumps = true;
        let (name, id) = (self.token_at(token).name, self.new_label());
        self.jumps().labels.entry(name).or_insert(NamedLabel {
            id,
            first_mention: token,
            is_defined: false,
            is_used: false,
        })
    }

    fn case_label(&mut self) -> Parsed<u32> {
        let is_default = self.token.keyword == Keyword::Default;
        let (token, id) = (self.advance(), self.new_label());
        let first = if is_default { None } else { self.integer_constant()? };
        let last = if self.eat(Kind::Ellipsis) { self.integer_constant()? } else { first };
        let depth = self.scope_depth();
        let Some(switch) = self.jumps().switches.last_mut() else {
            self.error_at(token, "this label stands in no `switch`");
            return Ok(id);
        };
        let is_irregular = depth != switch.scope_depth;
        if is_default && switch.default.replace(id).is_some() {
            self.error_at(token, "this `switch` has a `default` already");
        } else if let (Some(first), Some(last)) = (first, last) {
            let values = switch.scalar.wrap(first)..switch.scalar.wrap(last).saturating_add(1);
            if values.end.saturating_sub(values.start) > MAX_CASE_RANGE {
                self.unsupported(token, "a range of so many cases");
            } else {
                switch.cases.push((values, id, token + 1));
            }
        }
        self.tree.has_irregular_jumps |= is_irregular;
        Ok(id)
    }

    pub(super) fn check_labels(&mut self) {
        let labels = self.jumps().labels.values().filter(|it| it.is_defined != it.is_used);
        let mut mentions: Vec<(TokenIndex, bool)> =
            labels.map(|it| (it.first_mention, it.is_defined)).collect();
        mentions.sort_unstable();
        for (token, is_defined) in mentions {
            let name = self.token_at(token).name;
            if is_defined {
                self.warn(
                    Warning::UnusedLabel,
                    Span::of(token),
                    format!("the label `{name}` is never used"),
                );
            } else {
                self.error_at(token, format!("there is no label `{name}`"));
            }
        }
    }

    fn jump(&mut self) -> Parsed<StatementKind> {
        let (keyword, word) = (self.token.keyword, self.token.describe());
        let token = self.advance();
        let jumps = self.jumps();
        let (is_in_loop, is_in_switch) = (jumps.loop_depth > 0, !jumps.switches.is_empty());
        let kind = match keyword {
            Keyword::Break if is_in_loop || is_in_switch => StatementKind::Break,
            Keyword::Continue if is_in_loop => StatementKind::Continue,
            Keyword::Goto => {
                let name = self.expect_identifier("a label")?;
                let label = self.named_label(name);
                label.is_used = true;
                StatementKind::Goto(label.id)
            }
            Keyword::Return => self.return_statement(token)?,
            _ => {
                self.error_at(token, format!("this {word} stands in no loop"));
                StatementKind::Empty
            }
        };
        self.expect_semicolon(&word)?;
        Ok(kind)
    }

    /// A closure that states none takes what its first `return` gives.
    fn result_type(&mut self, given: Ty) -> Ty {
        self.function.as_mut().map_or(Ty::ERROR, |function| *function.result.get_or_insert(given))
    }

    fn return_statement(&mut self, token: TokenIndex) -> Parsed<StatementKind> {
        if self.token.kind == Kind::Semicolon {
            let result = self.result_type(Ty::VOID);
            if !result.is_void() && !result.is_error() {
                self.error_at(token, format!("this function must return {}", result.quoted()));
            }
            return Ok(StatementKind::Return(None));
        }
        let value = self.expression()?;
        let value = self.value(value);
        let Expr { ty, span, .. } = self.tree[value];
        if ty.is_closure() {
            return Ok(StatementKind::Return(Some(self.error(span, "a block cannot be returned"))));
        }
        let result = self.result_type(ty.unqualified());
        Ok(StatementKind::Return(Some(match result.is_void() {
            true if ty.is_void() || ty.is_error() => value,
            true => self.error(span, "this function returns `void`, and so no value"),
            false => self.converted_as_if_assigned(value, result, "return"),
        })))
    }

    /// `({ ... })`, at its `{`.
    pub(super) fn statement_expression(&mut self) -> Parsed<ExprId> {
        let first = self.previous();
        if self.function.is_none() {
            self.error_at(first, "a statement can stand only in a function");
            return Err(Abandoned);
        }
        let mut block = self.scoped(Self::block_in_scope)?;
        self.expect(Kind::CloseParen)?;
        if block.statements.iter().any(|statement| statement.has_label) {
            self.tree.has_irregular_jumps = true;
        }
        let last =
            block.statements.pop_if(|last| matches!(last.kind, StatementKind::Expression(_)));
        let result = match last.map(|last| last.kind) {
            Some(StatementKind::Expression(value)) => Some(self.value(value)),
            _ => None,
        };
        let ty = result.map_or(Ty::VOID, |value| self.tree[value].ty);
        self.tree.blocks.push(block);
        let kind = ExprKind::Statements(self.tree.blocks.len() as u32 - 1, result);
        Ok(self.push(kind, ty, Span { first, last: self.previous(), main: first }, false))
    }
}
