//! Statements.

use super::jumps::Enclosing;
use super::{Abandoned, Checker, Parsed};
use crate::front::opencl::text::{Keyword, Kind};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::Ty;
use crate::ir::Md;

/// Of `else if`, which generated code has many of.
const MAX_CHAIN: usize = 4096;

impl Checker<'_> {
    /// A block, whose scope is open already.
    pub(super) fn block_in_scope(&mut self) -> Parsed<Block> {
        let open = self.position;
        self.expect(Kind::OpenBrace)?;
        let hidden = self.local_labels()?;
        let block = self.block_items(open);
        self.end_local_labels(hidden);
        block
    }

    /// Up to and with the `}` for the brace at `open`.
    fn block_items(&mut self, open: TokenIndex) -> Parsed<Block> {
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
            let start = self.position;
            let contraction = self.pragma()?.contraction;
            if contraction.is_some() && !block.statements.is_empty() {
                self.error_at(start, "this pragma must stand at the start of a block");
            }
            block.contraction = contraction.or(block.contraction);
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
    pub(super) fn inner_statement(&mut self) -> Parsed<Statement> {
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
            (_, Keyword::Asm) => self.assembly()?,
            (_, Keyword::Switch) => self.switch()?,
            (_, Keyword::Break | Keyword::Continue | Keyword::Goto | Keyword::Return) => {
                self.jump()?
            }
            _ => {
                let expression = self.expression()?;
                self.expect_semicolon("an expression")?;
                if !self.has_erred() {
                    self.suspect_statement(expression);
                }
                StatementKind::Expression(self.discarded(expression))
            }
        };
        Ok(Statement { kind, token, has_label: self.tree.label_count != labels_before })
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
        self.suspect_empty_body(false);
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
        self.suspect_empty_body(true);
        self.within(Enclosing::Loop, Self::inner_statement)
    }

    fn loop_condition(&mut self) -> Parsed<Option<ExprId>> {
        self.within(Enclosing::LoopHeader, Self::condition_in_brackets).map(Some)
    }

    fn while_loop(&mut self, hints: Vec<Md>) -> Parsed<StatementKind> {
        self.advance();
        let condition = self.loop_condition()?;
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
        let condition = self.loop_condition()?;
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
        let condition = self.within(Enclosing::LoopHeader, |it| it.clause(Kind::Semicolon))?;
        let condition = condition.map(|it| self.condition(it));
        let step = self.within(Enclosing::LoopHeader, |it| it.clause(Kind::CloseParen))?;
        let step = step.map(|it| self.discarded(it));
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

    /// A closure that states none takes what its first `return` gives.
    fn result_type(&mut self, given: Ty) -> Ty {
        self.function.as_mut().map_or(Ty::ERROR, |function| *function.result.get_or_insert(given))
    }

    pub(super) fn return_statement(&mut self, token: TokenIndex) -> Parsed<StatementKind> {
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
        let mut block = self
            .within(Enclosing::Expression(self.position), |it| it.scoped(Self::block_in_scope))?;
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
