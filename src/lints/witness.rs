//! One execution of a block: in the first or the last iteration of each loop around it.
//!
//! What goes wrong in such an execution does go wrong, once its guards hold.

use std::cell::Cell;

use super::callee::Callee;
use super::expr::{Expr, Operation};
use super::form::{Form, Node};
use super::guards::{Guards, Test, require};
use super::objects::Base;
use super::propagation::Fact;
use super::source_name;
use crate::analysis::{Step, gep_steps};
use crate::ir::fold::{self, integer};
use crate::ir::*;

/// How many values one question may look at.
const FUEL: u32 = 200;
/// How many dominators of a block may be searched for guards.
pub const MAX_STEPS: u32 = 256;

pub struct Witness<'a> {
    form: &'a Form<'a>,
    block: BlockId,
    /// The loops that are in their last iteration.
    last: &'a [usize],
    /// The outermost loop whose counter was asked for.
    outermost: Cell<Option<usize>>,
    fuel: Cell<u32>,
}

/// How a loop ends.
struct Count {
    /// How often its test lets it go on, if it `runs`.
    passes: Expr,
    /// Whether the test does so the first time.
    runs: Expr,
    tests_last: bool,
}

impl<'a> Witness<'a> {
    pub fn new(form: &'a Form<'a>, block: BlockId, last: &'a [usize]) -> Witness<'a> {
        Witness { form, block, last, outermost: Cell::new(None), fuel: Cell::new(FUEL) }
    }

    /// Not 0 if the test holds.
    pub fn test(&self, Test { value, is_equal, constant }: Test) -> Option<Expr> {
        let op = Op::ICmp(if is_equal { IntPredicate::Eq } else { IntPredicate::Ne });
        let from = integer::width(self.form.function.type_of(value))?;
        Expr::apply(Operation { op, from, to: 1 }, self.value(value)?, Expr::Int(constant))
    }

    /// Whether a value that was asked for depends on an iteration.
    pub fn used_a_loop(&self) -> bool {
        self.outermost.get().is_some()
    }

    pub fn value(&self, value: Value) -> Option<Expr> {
        let (form, function) = (self.form, self.form.function);
        if let Some(bits) = form.int(value) {
            return Some(Expr::Int(bits));
        }
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let node = form.resolve(Node::Value(value));
        if let Node::Value(value) = node
            && let Some(index) = value.as_param()
        {
            return integer::width(function.type_of(value)).map(|_| Expr::Param(index));
        }
        let Some(inst) = node.as_inst().filter(|&inst| !function[inst].op.is_phi()) else {
            return self.in_loop(node, integer::width(function.type_of(value))?);
        };
        let operands = function.operands(inst);
        match function[inst].op {
            Op::Load(_) => self.loaded(inst),
            Op::Call(_) if function.callee(inst).map(source_name) == Some("get_local_id") => {
                let dimension = form.int(*function.arguments(inst).first()?)?;
                (dimension < 3).then_some(Expr::LocalId(dimension as usize))
            }
            Op::Call(_) => {
                let Callee::Defined(name) = form.callees.of(function, inst) else { return None };
                self.called(inst, form.program.memory(name)?.result.as_ref()?)
            }
            _ => {
                let operation = Operation::of(function, inst)?;
                let right =
                    operands.get(1).map_or(Some(Expr::Int(0)), |&right| self.value(right))?;
                Expr::apply(operation, self.value(operands[0])?, right)
            }
        }
    }

    /// An expression of a callee's parameters, at one call.
    pub fn called(&self, call: InstId, expr: &Expr) -> Option<Expr> {
        let arguments = self.form.function.arguments(call);
        expr.substitute(&mut |index| self.value(*arguments.get(index as usize)?))
    }

    /// How far into its object a pointer points.
    pub fn offset(&self, pointer: Value) -> Option<Expr> {
        let (form, function) = (self.form, self.form.function);
        let Fact::Pointer { object, offset } = form.fact(pointer) else { return None };
        if let Some(offset) = offset {
            return Some(Expr::signed(offset));
        }
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let inst = form.resolve(Node::Value(pointer)).as_inst()?;
        let (&base, indices) = function.operands(inst).split_first()?;
        let source = match function[inst].op {
            Op::Gep(source) => source,
            Op::Cast(_) => return self.offset(base),
            _ => return None,
        };
        let constants = indices.iter().map(|&index| form.int(index).map(|bits| bits as i64));
        let mut offset = self.offset(base)?;
        let steps = gep_steps(form.layout, source, constants).zip(indices);
        for (position, (step, &index)) in steps.enumerate() {
            // No index into a row helps if the row is outside.
            let shape = form.objects[object].shape.filter(|_| position > 0);
            let row = shape.zip(offset.as_signed()).filter(|(shape, at)| *at as u64 >= shape.size);
            offset = match step? {
                Step::Field { offset: field } => offset.binary(BinaryOp::Add, Expr::Int(field))?,
                Step::Element { size } => match self.indexed(offset.clone(), index, size) {
                    Some(exact @ Expr::Int(_)) => exact,
                    _ if row.is_some() => offset,
                    indexed => indexed?,
                },
            };
        }
        let width = form.layout.index_bits(function[inst].ty.address_space()?).min(64);
        offset.cast(CastOp::SExt, width, 64)
    }

    pub fn indexed(&self, offset: Expr, index: Value, stride: u64) -> Option<Expr> {
        let width = integer::width(self.form.function.type_of(index))?;
        let index = self.value(index)?.cast(CastOp::SExt, width, 64)?;
        offset.binary(BinaryOp::Add, index.binary(BinaryOp::Mul, Expr::Int(stride))?)
    }

    /// What a load of private memory gives, if just one write can have put it there.
    fn loaded(&self, load: InstId) -> Option<Expr> {
        let (form, function, ty) = (self.form, self.form.function, self.form.function[load].ty);
        if let Some(value) = form.stored_value(load) {
            return self.value(value);
        }
        let (write, bytes) = form.sole_write(load)?;
        // clang copies the initialiser of an array or a struct from a constant.
        let is_copy = matches!(function[write.inst].op, Op::Call(_))
            && form.callees.of(function, write.inst) == Callee::Copy;
        (is_copy && write.bytes.start <= bytes.start && bytes.end <= write.bytes.end)
            .then_some(())?;
        let within = bytes.start - write.bytes.start..bytes.end - write.bytes.start;
        let (source, from) = form.target(function.arguments(write.inst)[1], &within)?;
        let Base::Global(name) = form.objects[source].base else { return None };
        let initializer = form.program.variable(name)?.constant_value()?;
        fold::load(initializer, from.start.try_into().ok()?, ty, form.layout)?
            .as_int()
            .map(Expr::Int)
    }

    /// A phi at the head of a loop: in the chosen iteration, or after the loop.
    fn in_loop(&self, phi: Node, width: u32) -> Option<Expr> {
        (!self.form.is_huge_phi(phi)).then_some(())?;
        let (number, Node::Value(start), _) = self.form.recurrence(phi)? else { return None };
        let is_inside = self.form.flow.loops().contains(number, self.block);
        self.outermost.set(Some(self.outermost.get().map_or(number, |other| other.min(number))));
        let start = self.value(start)?;
        if is_inside && !self.last.contains(&number) {
            return Some(start);
        }
        let Count { passes, runs, tests_last } = self.count(number)?;
        (is_inside || runs == Expr::Int(1)).then_some(())?;
        let rounds = passes.binary(BinaryOp::Sub, Expr::Int((is_inside && !tests_last).into()))?;
        let moved = rounds.binary(BinaryOp::Mul, Expr::signed(self.form.counter(phi)?.1))?;
        start.cast(CastOp::ZExt, width, 64)?.binary(BinaryOp::Add, moved)?.cast(
            CastOp::Trunc,
            64,
            width,
        )
    }

    /// For a loop whose one way out, at its top or its bottom, compares a counter with a bound.
    fn count(&self, number: usize) -> Option<Count> {
        use IntPredicate::*;
        let (form, function, loops) = (self.form, self.form.function, self.form.flow.loops());
        let (header, ends) = (loops.all[number].header, form.flow.ends(number));
        let &[exiting] = &ends.exiting[..] else { return None };
        let tests_last = ends.latches == [exiting];
        (tests_last || exiting == header).then_some(())?;
        let branch = function.terminator(exiting);
        let &[condition, stay, _] = function.operands(branch) else { return None };
        let compare = form.resolve(Node::Value(condition)).as_inst()?;
        let (Op::ICmp(mut predicate), &[mut counter, mut bound]) =
            (function[compare].op, function.operands(compare))
        else {
            return None;
        };
        if !loops.contains(number, stay.as_block()?) {
            predicate = predicate.inverse();
        }
        let counter_of = |mut value| {
            if let Some(add) = form.resolve_int(value).as_inst()
                && function[add].op == Op::Binary(BinaryOp::Add)
                && form.int(function.operands(add)[1]).is_some()
            {
                value = function.operands(add)[0];
            }
            form.counter(form.resolve_int(value)).filter(|counter| counter.0 == number)
        };
        if counter_of(counter).is_none() {
            (predicate, counter, bound) = (predicate.swapped(), bound, counter);
        }
        let step = counter_of(counter)?.1;
        predicate = match (predicate, step) {
            (Ne, 1) => Slt,
            (Ne, -1) => Sgt,
            _ => predicate,
        };
        let beyond = match predicate {
            Slt | Ult if step > 0 => -1,
            Sgt | Ugt if step < 0 => 1,
            Sle | Ule if step > 0 => 0,
            Sge | Uge if step < 0 => 0,
            _ => return None,
        };
        // The bound is worked out as if before the loop, so it cannot depend on the iteration.
        let outer: Vec<usize> = self.last.iter().copied().filter(|&other| other < number).collect();
        let (first, before) = (
            Witness::new(form, header, &outer),
            Witness::new(form, form.flow.dominators.parent(header), &outer),
        );
        let fuel = self.fuel.get().checked_sub(1)? / 4;
        [&first, &before].iter().for_each(|witness| witness.fuel.set(fuel));
        let (start, bound) = (first.value(counter)?, before.value(bound)?);
        let used = [self, &first, &before].map(|witness| witness.outermost.get());
        self.outermost.set(used.into_iter().flatten().min());

        let width = integer::width(function.type_of(counter))?;
        let test = Operation { op: Op::ICmp(predicate), from: width, to: 1 };
        let runs = Expr::apply(test, start.clone(), bound.clone())?;
        let extend = if predicate.is_signed() { CastOp::SExt } else { CastOp::ZExt };
        let distance =
            bound.cast(extend, width, 64)?.binary(BinaryOp::Sub, start.cast(extend, width, 64)?)?;
        let mut passes = distance.binary(BinaryOp::Add, Expr::signed(step.checked_add(beyond)?))?;
        if step != 1 {
            passes = passes.binary(BinaryOp::SDiv, Expr::signed(step))?;
        }
        Some(Count { passes, runs, tests_last })
    }

    /// What must hold for this execution to happen once the function is entered or, without
    /// `from_entry`, once the outermost loop is that a value depended on.
    pub fn guards(&self, from_entry: bool) -> Option<Guards> {
        self.find_guards(from_entry, false)
    }

    /// The guards from the entry, without those that depend on more than the parameters.
    pub fn known_guards(&self) -> Option<Guards> {
        self.find_guards(true, true)
    }

    fn find_guards(&self, from_entry: bool, skips_unknown: bool) -> Option<Guards> {
        let flow = &self.form.flow;
        let (mut guards, mut at) = (Guards::new(), self.block);
        self.fuel.set(FUEL);
        let mut steps = 0..MAX_STEPS;
        while at != BlockId(0) {
            steps.next()?;
            let around = flow.loops().around(at);
            if let Some(number) = around.filter(|&number| flow.loops().all[number].header == at) {
                if self.last.contains(&number) {
                    require(&mut guards, self.count(number)?.runs)?;
                }
                if !from_entry && Some(number) == self.outermost.get() {
                    break;
                }
            }
            let above = flow.dominators.parent(at);
            if !self.must_follow(above, at) {
                match self.test(Test::of_entry(self.form, at)?) {
                    None if skips_unknown => {}
                    guard => require(&mut guards, guard?)?,
                }
            }
            at = above;
        }
        Some(guards)
    }

    /// Whether `block` runs after its dominator `above`, and in the same iteration.
    fn must_follow(&self, above: BlockId, block: BlockId) -> bool {
        let (flow, loops) = (&self.form.flow, self.form.flow.loops());
        let ends_each_round = |number: usize| {
            let ends = flow.ends(number);
            // What a block dominates is a range of the preorder.
            let mut outer = ends.latches.first().into_iter().chain(ends.latches.last());
            ends.exiting == [loops.all[number].header]
                || outer.all(|&latch| flow.dominators.dominates(block, latch))
        };
        flow.successors(above) == [block]
            || flow.post_dominators().post_dominates(block, above)
                && loops.around(block).is_none_or(ends_each_round)
    }
}
