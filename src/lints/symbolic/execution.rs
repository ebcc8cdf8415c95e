//! The values in one execution of a block: in the first or the last iteration of each loop around
//! it.
//!
//! In `for (i = 0; i <= n; i++) a[i] = 0`, the index is 0 in the first execution of the body and
//! `n` in the last, whose guard is `0 <= n`. Such an execution does happen once its guards hold, so
//! what goes wrong in it is a real mistake. Nothing is said of the iterations between.
//!
//! Values are worked out on demand, backwards from the one asked for. The answer is `None` for one
//! that depends on memory or on a branch, or that takes too long.

use std::cell::Cell;

use super::{BranchCondition, Expr, Guards, MAX_DOMINATORS, Operation};
use crate::analysis::LoopId;
use crate::analysis::Step;
use crate::builtins;
use crate::ir::fold::integer;
use crate::ir::*;
use crate::lints::model::{FunctionModel, KnownValue, SsaValue};

/// How many values one execution may look at, and as many again for its guards.
const FUEL: u32 = 200;

pub struct SymbolicExecution<'a> {
    pub(super) model: &'a FunctionModel<'a>,
    block: BlockId,
    /// The loops that are in their last iteration.
    pub(super) in_last_iteration: &'a [LoopId],
    /// The outermost loop on whose iteration an answer has depended.
    pub(super) outermost_loop: Cell<Option<LoopId>>,
    pub(super) fuel: Cell<u32>,
}

/// From where on the way to a block its guards are collected.
#[derive(Clone, Copy, PartialEq)]
enum GuardsFrom {
    Entry,
    /// From the entry too, but leaving out those that are not expressions of the parameters.
    EntryWhereKnown,
    OutermostLoop,
}

impl<'a> SymbolicExecution<'a> {
    /// The first execution of a block.
    pub fn first(model: &'a FunctionModel<'a>, block: BlockId) -> SymbolicExecution<'a> {
        SymbolicExecution::new(model, block, &[])
    }

    pub fn new(
        model: &'a FunctionModel<'a>,
        block: BlockId,
        in_last_iteration: &'a [LoopId],
    ) -> SymbolicExecution<'a> {
        let outermost_loop = Cell::new(None);
        SymbolicExecution { model, block, in_last_iteration, outermost_loop, fuel: Cell::new(FUEL) }
    }

    /// Whether an answer so far might be different in another iteration.
    pub fn depends_on_iteration(&self) -> bool {
        self.outermost_loop.get().is_some()
    }

    pub(super) fn note_dependence_on(&self, id: LoopId) {
        let outermost = self.outermost_loop.get().map_or(id, |other| other.min(id));
        self.outermost_loop.set(Some(outermost));
    }

    /// `None` when the fuel has run out.
    fn take_step(&self) -> Option<()> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        self.model.budget.spend(1);
        Some(())
    }

    /// An integer.
    pub fn value(&self, value: Value) -> Option<Expr> {
        let function = self.model.function;
        if let Some(bits) = self.model.int(value) {
            return Some(Expr::Int(bits));
        }
        self.take_step()?;
        let source = self.model.resolve(value);
        if let Some(index) = source.as_ir().and_then(Value::as_param) {
            return integer::width(function.type_of(value)).map(|_| Expr::Param(index));
        }
        match source.as_inst() {
            Some(inst) if !function[inst].op.is_phi() => self.result(inst),
            _ => self.induction_variable(source, integer::width(function.type_of(value))?),
        }
    }

    fn result(&self, inst: InstId) -> Option<Expr> {
        let model = self.model;
        match model.function[inst].op {
            Op::Load(_) => match model.stored_value(inst) {
                Some(stored) => self.value(stored),
                None => model.copied_constant(inst).map(Expr::Int),
            },
            Op::Call(_) => self.result_of_call(inst),
            _ => {
                let operation = Operation::of(model.function, inst)?;
                let (&left, right) = model.function.operands(inst).split_first()?;
                let right = right.first().map_or(Some(Expr::Int(0)), |&right| self.value(right))?;
                Expr::apply(operation, self.value(left)?, right)
            }
        }
    }

    fn result_of_call(&self, call: InstId) -> Option<Expr> {
        let model = self.model;
        if let Some(query) = model.builtin(call)
            && query.operation() == builtins::Operation::LocalId
        {
            let dimension = model.queried_dimension(call, query)?;
            return (dimension < 3).then_some(Expr::LocalId(dimension as usize));
        }
        let summary = model.context.memory(model.defined_callee(call)?)?;
        self.at_call(call, summary.result.as_ref()?)
    }

    /// A phi at the head of a loop: in the chosen iteration, or after the loop.
    fn induction_variable(&self, phi: SsaValue, width: u32) -> Option<Expr> {
        let recurrence = self.model.recurrence(phi)?;
        let (id, start) = (recurrence.loop_id, recurrence.start.as_ir()?);
        self.note_dependence_on(id);
        let start = self.value(start)?;
        let is_inside = self.model.flow.loops().contains(id, self.block);
        if is_inside && !self.in_last_iteration.contains(&id) {
            return Some(start);
        }
        let trips = self.trip_count(id)?;
        if !is_inside && trips.is_entered != Expr::Int(1) {
            return None;
        }
        // A test at the top passes once more before the last iteration than the counter has moved.
        let passes_without_step = Expr::Int((is_inside && !trips.tests_at_bottom).into());
        let steps = trips.passes.binary(BinaryOp::Sub, passes_without_step)?;
        let moved = steps.binary(BinaryOp::Mul, Expr::signed(self.model.counter(phi)?.step))?;
        let end = start.cast(CastOp::ZExt, width, 64)?.binary(BinaryOp::Add, moved)?;
        end.cast(CastOp::Trunc, 64, width)
    }

    /// Not 0 if the condition holds.
    pub fn condition(&self, condition: BranchCondition) -> Option<Expr> {
        let predicate = if condition.is_equal { IntPredicate::Eq } else { IntPredicate::Ne };
        let width = integer::width(self.model.function.type_of(condition.value))?;
        self.value(condition.value)?.compare(predicate, Expr::Int(condition.constant), width)
    }

    /// An expression of a callee's parameters, with the arguments of one call.
    pub fn at_call(&self, call: InstId, expr: &Expr) -> Option<Expr> {
        self.model.budget.spend(expr.nodes() as usize);
        let arguments = self.model.function.arguments(call);
        expr.substitute(&|index| self.value(*arguments.get(index as usize)?))
    }

    /// How far into its object a pointer points.
    pub fn offset(&self, pointer: Value) -> Option<Expr> {
        let model = self.model;
        let KnownValue::Pointer { object, offset } = model.known(pointer) else { return None };
        if let Some(offset) = offset {
            return Some(Expr::signed(offset));
        }
        self.take_step()?;
        let inst = model.resolve(pointer).as_inst()?;
        if let Some(cast) = model.function.as_cast(inst) {
            return self.offset(cast.value);
        }
        let gep = model.function.as_gep(inst)?;
        let object_size = model.objects[object].allocation.map(|allocation| allocation.size);
        let mut offset = self.offset(gep.base)?;
        for (position, (step, index)) in model.gep_steps(gep).enumerate() {
            offset = match step? {
                Step::Field { offset: field } => offset.binary(BinaryOp::Add, Expr::Int(field))?,
                Step::Element { size } => {
                    // No index into a row helps if the row is outside the object.
                    let is_row_outside = position > 0
                        && matches!((&offset, object_size), (&Expr::Int(at), Some(end)) if at >= end);
                    match self.indexed(offset.clone(), index, size) {
                        Some(exact @ Expr::Int(_)) => exact,
                        _ if is_row_outside => offset,
                        indexed => indexed?,
                    }
                }
            };
        }
        let width = model.layout.index_bits(model.function[inst].ty.address_space()?).min(64);
        offset.cast(CastOp::SExt, width, 64)
    }

    /// `offset + index * stride`
    pub fn indexed(&self, offset: Expr, index: Value, stride: u64) -> Option<Expr> {
        let width = integer::width(self.model.function.type_of(index))?;
        let index = self.value(index)?.cast(CastOp::SExt, width, 64)?;
        offset.binary(BinaryOp::Add, index.binary(BinaryOp::Mul, Expr::Int(stride))?)
    }

    /// If these hold and the function is entered, this execution happens.
    pub fn guards(&self) -> Option<Guards> {
        self.find_guards(GuardsFrom::Entry)
    }

    /// Those of its guards that are expressions of the parameters. More may have to hold.
    pub fn known_guards(&self) -> Option<Guards> {
        self.find_guards(GuardsFrom::EntryWhereKnown)
    }

    /// Whether the answers so far hold in some execution of the block, if the block runs at all:
    /// nothing within their loops keeps it from running in just the chosen iteration.
    pub fn iteration_is_certain(&self) -> bool {
        !self.depends_on_iteration()
            || self.find_guards(GuardsFrom::OutermostLoop).is_some_and(|guards| guards.is_empty())
    }

    fn find_guards(&self, from: GuardsFrom) -> Option<Guards> {
        let flow = &self.model.flow;
        self.fuel.set(FUEL);
        let mut guards = Guards::NONE;
        let mut block = self.block;
        for _ in 0..MAX_DOMINATORS {
            if block == BlockId::ENTRY {
                break;
            }
            self.model.budget.spend(1);
            if let Some(id) = flow.loops().headed_by(block) {
                if self.in_last_iteration.contains(&id) {
                    guards = guards.and(self.trip_count(id)?.is_entered)?;
                }
                if from == GuardsFrom::OutermostLoop && Some(id) == self.outermost_loop.get() {
                    return Some(guards);
                }
            }
            let above = flow.dominators.parent(block);
            if !self.must_follow(above, block) {
                match self.condition(BranchCondition::of_entry(self.model, block)?) {
                    Some(guard) => guards = guards.and(guard)?,
                    None if from == GuardsFrom::EntryWhereKnown => {}
                    None => return None,
                }
            }
            block = above;
        }
        (block == BlockId::ENTRY).then_some(guards)
    }

    /// Whether `block` runs after its dominator `above`, and in the same iteration.
    fn must_follow(&self, above: BlockId, block: BlockId) -> bool {
        let flow = &self.model.flow;
        let runs_in_each_iteration = |id: LoopId| {
            let ends = flow.loop_ends(id);
            // What a block dominates is a range of the preorder, so two latches stand for all.
            let mut outer_latches = ends.latches.first().into_iter().chain(ends.latches.last());
            ends.exiting == [flow.loops().header(id)]
                || outer_latches.all(|&latch| flow.dominators.dominates(block, latch))
        };
        flow.successors(above) == [block]
            || flow.post_dominators().post_dominates(block, above)
                && flow.loops().around(block).is_none_or(runs_in_each_iteration)
    }
}
