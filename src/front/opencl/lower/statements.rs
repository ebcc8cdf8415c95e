//! Statements.

use super::Lowerer;
use crate::front::opencl::tree::{
    self, ExprId, Initializer, LocalId, Loop, Statement, StatementKind,
};
use crate::ir::*;

/// A wider range of cases is tested by a comparison.
const MOST_LISTED_CASES: i128 = 64;

/// Where a `break` goes, and a `continue` unless this is a `switch`.
#[derive(Clone, Copy)]
pub struct JumpTarget {
    end: BlockId,
    next_turn: Option<BlockId>,
    /// How many variables are alive there.
    alive: usize,
}

impl Lowerer<'_> {
    /// `is_entered_at_start` is false for the body of a `switch`, whose declarations may be passed by.
    pub(super) fn block(&mut self, block: &tree::Block, is_entered_at_start: bool) {
        self.block_then(block, is_entered_at_start, |_| ());
    }

    /// Runs a `last` step while the block's variables still live.
    pub(super) fn block_then<T>(
        &mut self,
        block: &tree::Block,
        is_entered_at_start: bool,
        last: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (alive, contraction) = (self.alive.len(), self.contraction);
        self.contraction = block.contraction.unwrap_or(contraction);
        self.open_scope(block);
        let marks_lifetimes = is_entered_at_start && !self.tree.has_irregular_jumps;
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::Declaration(local, initializer) if self.block.is_some() => {
                    self.token = statement.token;
                    self.declaration(*local, initializer.as_ref(), marks_lifetimes);
                }
                _ => self.statement(statement),
            }
        }
        let result = last(self);
        self.token = block.end;
        self.end_lifetimes(alive);
        self.alive.truncate(alive);
        self.contraction = contraction;
        result
    }

    fn declaration(
        &mut self,
        local: LocalId,
        initializer: Option<&Initializer>,
        marks_lifetime: bool,
    ) {
        let place = self.local(local);
        self.describe_variable(local, place.address);
        // A scalar becomes a value anyway. Without an initialiser it needs a start, to lose its value
        // of a loop's last turn, and to show the lints where it is declared.
        let is_aggregate = place.ty.is_aggregate();
        if marks_lifetime && (is_aggregate || initializer.is_none()) {
            self.mark("lifetime.start", place.address);
            self.alive.extend(is_aggregate.then_some(place.address));
        }
        if let Some(initializer) = initializer {
            self.initialize(place, initializer);
        }
    }

    fn mark(&mut self, stem: &str, variable: Value) {
        self.call_intrinsic(
            stem,
            &[Type::opaque_pointer(0)],
            Type::VOID,
            Flags::empty(),
            &[variable],
        );
    }

    /// Of all but the first so many of those that are alive.
    pub(super) fn end_lifetimes(&mut self, kept: usize) {
        if self.block.is_some() {
            for index in (kept..self.alive.len()).rev() {
                self.mark("lifetime.end", self.alive[index]);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        if self.block.is_none() && !statement.has_label {
            return;
        }
        self.token = statement.token;
        match &statement.kind {
            StatementKind::Empty | StatementKind::Declaration(..) => {}
            StatementKind::Expression(expression) => _ = self.discard(*expression),
            StatementKind::Block(block) => self.block(block, true),
            StatementKind::If(condition, if_true, if_false) => {
                self.if_statement(*condition, if_true, if_false.as_deref())
            }
            StatementKind::Loop(own) => self.loop_statement(own),
            StatementKind::Switch(switch) => self.switch(switch),
            StatementKind::Label(label) => {
                let block = self.label(*label);
                self.force_start(block);
            }
            StatementKind::Goto(label) => {
                let block = self.label(*label);
                self.jump(block);
            }
            StatementKind::Break => self.leave(|target| Some(target.end)),
            StatementKind::Continue => self.leave(|target| target.next_turn),
            StatementKind::Assembly(assembly) => self.assembly(assembly),
            StatementKind::Return(value) => self.return_value(*value),
        }
    }

    fn label(&mut self, label: u32) -> BlockId {
        *self.labels[label as usize].get_or_insert_with(|| self.editor.add_block())
    }

    /// Jumps to the innermost target that has such a block.
    fn leave(&mut self, pick: fn(&JumpTarget) -> Option<BlockId>) {
        let found =
            self.jump_targets.iter().rev().find_map(|target| Some((pick(target)?, target.alive)));
        let (block, alive) = found.expect("the checker has seen its loop or its `switch`");
        self.end_lifetimes(alive);
        self.jump(block);
    }

    fn if_statement(
        &mut self,
        condition: ExprId,
        if_true: &Statement,
        if_false: Option<&Statement>,
    ) {
        let (then, end) = (self.editor.add_block(), self.editor.add_block());
        let otherwise = if if_false.is_some() { self.editor.add_block() } else { end };
        if self.block.is_some() {
            self.branch(condition, then, otherwise);
        }
        self.start(then);
        self.statement(if_true);
        if let Some(if_false) = if_false {
            self.jump(end);
            self.start(otherwise);
            self.statement(if_false);
        }
        self.start(end);
    }

    fn loop_statement(&mut self, own: &Loop) {
        let token = self.token;
        let [head, body, next_turn, end] = [(); 4].map(|()| self.editor.add_block());
        let runs_once = own.tests_last
            && own.condition.and_then(|it| self.tree.number(it)?.as_integer()) == Some(0);
        // The `do { ... } while (0)` of a macro is no loop.
        if !runs_once {
            self.force_start(head);
        }
        if let (Some(condition), false) = (own.condition, own.tests_last) {
            self.branch(condition, body, end);
            self.start(body);
        }
        self.jump_targets.push(JumpTarget {
            end,
            next_turn: Some(if runs_once { end } else { next_turn }),
            alive: self.alive.len(),
        });
        self.statement(&own.body);
        self.jump_targets.pop();
        self.token = token;
        self.start_if_reached(next_turn);
        if self.block.is_some() && !runs_once {
            self.close_loop(own, head, end);
        }
        self.start_if_reached(end);
    }

    /// Without a branch to it, the block would only continue the current one.
    fn start_if_reached(&mut self, block: BlockId) {
        if self.is_reached.contains(block) {
            self.force_start(block);
        }
    }

    fn close_loop(&mut self, own: &Loop, head: BlockId, end: BlockId) {
        let token = self.token;
        if let Some(step) = own.step {
            self.discard(step);
        }
        let again = match own.condition.filter(|_| own.tests_last) {
            Some(condition) => self.truth(condition),
            None => self.editor.constant(Const::bool(true)),
        };
        self.token = token;
        let back_edge = self.branch_on(again, head, end);
        if let Some(back_edge) = back_edge.filter(|_| !own.hints.is_empty()) {
            self.editor.attach(back_edge, Symbol::new("llvm.loop"), Md::loop_id(own.hints.clone()));
        }
    }

    /// Branches to the case for a value, or else to the default or the `end`.
    fn dispatch(&mut self, switch: &tree::Switch, value: Value, end: BlockId) {
        let ty = self.type_of(value);
        let constant = |it: &mut Self, number| {
            it.editor.constant(super::constants::number(tree::Number::integer(number), ty))
        };
        let default = switch.default.map_or(end, |label| self.label(label));
        let mut operands = vec![value, default.into()];
        for (values, label) in switch.cases.iter().filter(|(values, _)| !values.is_empty()) {
            let case = self.label(*label);
            let last_offset = (values.end - 1).wrapping_sub(values.start);
            if (0..MOST_LISTED_CASES).contains(&last_offset) {
                for number in values.clone() {
                    operands.extend([constant(self, number), case.into()]);
                }
                continue;
            }
            let (first, last_offset) = (constant(self, values.start), constant(self, last_offset));
            let offset = self.plain(BinaryOp::Sub, value, first);
            let is_within = self.compare(tree::BinaryOp::LessEqual, offset, last_offset, false);
            let otherwise = self.editor.add_block();
            self.end_with(Op::CondBr, &[is_within, case.into(), otherwise.into()]);
            self.start(otherwise);
        }
        self.end_with(Op::Switch, &operands);
    }

    fn switch(&mut self, switch: &tree::Switch) {
        let (token, end) = (self.token, self.editor.add_block());
        if self.block.is_some() {
            let value = self.value(switch.value);
            self.token = token;
            self.dispatch(switch, value, end);
        }
        self.jump_targets.push(JumpTarget { end, next_turn: None, alive: self.alive.len() });
        match &switch.body.kind {
            StatementKind::Block(block) => self.block(block, false),
            _ => self.statement(&switch.body),
        }
        self.jump_targets.pop();
        self.start(end);
    }
}
