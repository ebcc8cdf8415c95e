//! Uniformity: whether the work-items of a group agree on a value, and if not, why.
//!
//! The analysis searches backwards from a value through all that it depends on: operands, private
//! memory, the branches that choose between the entries of a phi, and those that end a loop at
//! different times. It stops at the builtins that tell work-items apart and at the function's
//! inputs. What it cannot follow counts as uniform, so each answer has a chain of evidence.

mod private;
mod transfer;

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use transfer::Transfer;

use super::affine::{Reader, Reading, Unknown};
use super::callee::Callee;
use super::causes::{Causes, Input, Source};
use super::conditions::{alternatives, necessary, necessary_within, required_by};
use super::definitions::Def;
use super::form::{Form, Node};
use super::groups::{self, Scope, Variance};
use super::guards::{Guards, asks_less, both};
use super::joins::{self, are_equal};
use super::kernels::is_launched;
use super::objects::{ANYWHERE, Kind};
use super::propagation::Fact;
use super::slots::Slots;
use super::source_name;
use super::sum::Atom;
use crate::ir::*;

/// How many questions a search may always ask. Without a limit, a long chain of values with a branch
/// on each would take quadratic time.
const FUEL: usize = 256;
const SPARE_PER_INST: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Question {
    /// A value, or one lane of it.
    Node(Node, Option<u32>),
    /// See [`Unknown::Quotient`].
    Quotient(InstId),
    /// See [`Unknown::Result`].
    Result(InstId),
    /// See [`Unknown::Choice`].
    Choice(Node),
    /// What a slot of private memory holds.
    Slot(usize, Def),
    /// Which way a block's terminator goes.
    Branch(BlockId),
    /// In which iteration a loop ends.
    Exit(usize),
}

pub struct Uniformity<'a> {
    form: &'a Form<'a>,
    scope: Scope,
    slots: Slots<'a>,
    /// The questions of earlier searches that found nothing.
    uniform: FxHashSet<Question>,
    changes: FxHashMap<(Node, usize), bool>,
    /// By instruction, and whether it is its quotient that was read.
    readings: FxHashMap<(InstId, bool), Option<Rc<Reading>>>,
    /// With the guards under which each was asked.
    asked: FxHashMap<Question, SmallVec<[Guards; 1]>>,
    open: VecDeque<(Question, Guards)>,
    /// What must hold of the parameters for the present question to matter.
    guards: Guards,
    of_blocks: FxHashMap<BlockId, Option<Guards>>,
    /// How many more questions the searches may ask between them, beyond the first few of each.
    spare: usize,
    found: Causes,
}

impl<'a> Uniformity<'a> {
    pub fn new(form: &'a Form<'a>, scope: Scope) -> Uniformity<'a> {
        let (uniform, changes, readings, asked, open, found) = Default::default();
        let (guards, of_blocks) = Default::default();
        Uniformity {
            form,
            scope,
            slots: Slots::new(form),
            uniform,
            changes,
            readings,
            asked,
            open,
            guards,
            of_blocks,
            spare: SPARE_PER_INST * form.function.inst_count(),
            found,
        }
    }

    /// Why work-items may go different ways at the end of a block.
    pub fn of_branch(&mut self, block: BlockId) -> Causes {
        self.causes(|search| search.branch(block))
    }

    /// Why an input of a callee may differ at a call.
    pub fn of_input(&mut self, call: InstId, input: &Input) -> Causes {
        self.causes(|search| search.argument(call, input))
    }

    fn causes(&mut self, start: impl FnOnce(&mut Self)) -> Causes {
        self.form.program.poll();
        start(self);
        let mut fuel = FUEL + self.spare;
        while fuel > 0
            && let Some((question, guards)) = self.open.pop_front()
        {
            (self.guards, fuel) = (guards, fuel - 1);
            match question {
                Question::Node(node, lane) => self.visit_node(node, lane),
                Question::Quotient(inst) => self.visit_quotient(inst),
                Question::Result(call) => self.visit_result(call),
                Question::Choice(node) => self.visit_choice(node, None),
                Question::Slot(slot, def) => self.visit_slot(slot, def),
                Question::Branch(block) => self.visit_branch(block),
                Question::Exit(number) => self.visit_exit(number),
            }
        }
        let asked = std::mem::take(&mut self.asked);
        if self.found == Causes::default() && self.open.is_empty() {
            self.uniform.extend(asked.into_keys());
        }
        self.spare = self.spare.min(fuel);
        self.open.clear();
        self.guards.clear();
        std::mem::take(&mut self.found)
    }

    /// A question is put again under other guards, as several modes may choose the same value.
    fn ask(&mut self, question: Question) {
        const MAX_REPEATS: usize = 4;
        if self.uniform.contains(&question) {
            return;
        }
        let earlier = self.asked.entry(question).or_default();
        if (self.guards.is_empty() || earlier.len() < MAX_REPEATS)
            && !earlier.iter().any(|guards| asks_less(guards, &self.guards))
        {
            earlier.push(self.guards.clone());
            self.open.push_back((question, self.guards.clone()));
        }
    }

    /// Asks for what matters only if these guards hold too. `None` is known not to.
    fn provided(&mut self, guards: Option<Guards>, ask: impl FnOnce(&mut Self)) {
        let Some(guards) = guards else { return };
        // The host may pass anything.
        let guards = if is_launched(self.form.function) {
            Guards::new()
        } else {
            both(guards, &self.guards)
        };
        let outer = std::mem::replace(&mut self.guards, guards);
        ask(self);
        self.guards = outer;
    }

    fn add_source(&mut self, source: Source) {
        self.found.add_source(source, self.guards.clone());
    }

    fn add_input(&mut self, input: Input) {
        self.found.add_input(input, self.guards.clone());
    }

    fn branch(&mut self, block: BlockId) {
        if self.form.flow.successors(block).len() > 1 {
            self.ask(Question::Branch(block));
        }
    }

    /// Asks for a value as the block `user` sees it.
    fn node(&mut self, node: Node, lane: Option<u32>, user: BlockId) {
        let form = self.form;
        if matches!(form.node_fact(node), Fact::Int(_)) {
            return;
        }
        self.ask(Question::Node(node, lane));
        // Work-items that leave a loop at different times take different values with them.
        let home = form.home(node);
        for number in
            home.into_iter().flat_map(|home| self.loops_left(home, user)).collect::<Vec<_>>()
        {
            if *self
                .changes
                .entry((node, number))
                .or_insert_with(|| joins::changes_in(form, node, number))
            {
                self.ask(Question::Exit(number));
            }
        }
    }

    fn loops_left(&self, home: BlockId, user: BlockId) -> impl Iterator<Item = usize> + use<'a> {
        let flow = &self.form.flow;
        flow.loops_around(home).take_while(move |&number| !flow.loops().contains(number, user))
    }

    fn operands(&mut self, values: &[Value], lane: Option<u32>, user: InstId) {
        for &value in values.iter().filter(|value| value.as_block().is_none()) {
            let lane = lane.filter(|_| self.form.function.type_of(value).is_vector());
            self.node(Node::Value(value), lane, self.form.block(user));
        }
    }

    /// Many searches pass the same instruction.
    fn read(&mut self, inst: InstId, is_quotient: bool) -> Option<Rc<Reading>> {
        let reader = if is_quotient { Reader::of_quotient } else { Reader::of_inst };
        let read = || reader(self.form, self.scope, inst).map(Rc::new);
        self.readings.entry((inst, is_quotient)).or_insert_with(read).clone()
    }

    /// Asks for an expression as `user` sees it.
    fn reading(&mut self, reading: &Reading, user: InstId) {
        self.unknowns(reading, user);
        let formula = &reading.0;
        let is_open = formula.spread.sum.has_param();
        // What the host passes is the same for all, and may be anything.
        if let Some(id) = formula.ids.first()
            && (!is_open || is_launched(self.form.function))
        {
            let spread = Some(formula.spread.clone());
            self.add_source(Source { place: id.place.clone(), name: id.name, spread });
        }
        if is_open {
            self.add_input(Input::Formula(formula.clone()));
        }
    }

    fn unknowns(&mut self, (formula, unknowns): &Reading, user: InstId) {
        for atom in formula.spread.sum.atoms() {
            let Atom::Unknown(number) = atom else { continue };
            match unknowns[number as usize] {
                Unknown::Node(node) | Unknown::Factor(node) => {
                    self.node(node, None, self.form.block(user))
                }
                Unknown::Quotient(inst) => self.ask(Question::Quotient(inst)),
                Unknown::Result(call) => self.ask(Question::Result(call)),
                Unknown::Exit(number) => self.ask(Question::Exit(number)),
                Unknown::Choice(node, _) => self.ask(Question::Choice(node)),
                Unknown::Round(_) | Unknown::Settled => {}
            }
        }
    }

    fn visit_quotient(&mut self, inst: InstId) {
        match self.read(inst, true) {
            Some(reading) => self.reading(&reading, inst),
            None => self.operands(self.form.function.operands(inst), None, inst),
        }
    }

    fn visit_result(&mut self, call: InstId) {
        let (form, callee) = (self.form, self.form.function.callee(call));
        let transfer = callee.and_then(|name| form.program.transfer(name, self.scope));
        if let Some((_, causes)) = transfer.and_then(|transfer| transfer.formula.as_ref()) {
            self.through(call, causes);
        }
    }

    fn visit_branch(&mut self, block: BlockId) {
        let branch = self.form.function.terminator(block);
        if matches!(self.form.function[branch].op, Op::CondBr | Op::Switch) {
            let form = self.form;
            let guards =
                self.of_blocks.entry(block).or_insert_with(|| necessary(form, block)).clone();
            let condition = &form.function.operands(branch)[..1];
            self.provided(guards, |search| search.operands(condition, None, branch));
        }
    }

    fn visit_exit(&mut self, number: usize) {
        let flow = &self.form.flow;
        let exiting = flow.ends(number).exiting.iter().copied();
        let mut deciders: Vec<BlockId> = exiting.take(flow.allowance()).collect();
        flow.add_deciders(&mut deciders, |block| flow.loops().contains(number, block));
        deciders.into_iter().for_each(|block| self.branch(block));
    }

    /// `min`, `max` and `clamp` choose by the difference of their operands, which is asked for anyway.
    fn visit_choice(&mut self, node: Node, lane: Option<u32>) {
        let form = self.form;
        if let Some((block, mut incoming)) = form.phi(node) {
            incoming.retain(|entry| entry.1 != Node::Undefined);
            let deciders =
                joins::deciders(&form.flow, block, &incoming, |a, b| are_equal(form, a, b));
            deciders.into_iter().for_each(|block| self.branch(block));
        } else if let Some(select) = node.as_inst().filter(|&i| form.function[i].op == Op::Select) {
            let operands = form.function.operands(select);
            if !are_equal(form, Node::Value(operands[1]), Node::Value(operands[2])) {
                self.operands(&operands[..1], lane, select);
            }
        }
    }

    fn visit_node(&mut self, node: Node, lane: Option<u32>) {
        let form = self.form;
        if let Some((alternatives, block)) = alternatives(form, node).zip(form.home(node)) {
            for (alternative, tests) in alternatives {
                let guards = required_by(form, block, tests);
                self.provided(guards, |search| search.node(alternative, lane, block));
            }
            self.visit_choice(node, lane);
        } else if let Node::Value(value) = node {
            match value.kind() {
                ValueKind::Param(index) => self.add_input(Input::Param(index)),
                ValueKind::Inst(inst) => self.visit_inst(inst, lane),
                _ => {}
            }
        }
    }

    fn visit_inst(&mut self, inst: InstId, lane: Option<u32>) {
        let (form, function) = (self.form, self.form.function);
        let operands = function.operands(inst);
        if let Some(def) = form.variables.read_by(inst) {
            return self.node(form.node_of(def), lane, form.block(inst));
        }
        if let Some((value, lane)) = lane.and_then(|lane| form.lane_source(inst, lane)) {
            return self.operands(&[value], lane, inst);
        }
        if matches!(function[inst].op, Op::Binary(_) | Op::ICmp(_) | Op::Gep(_))
            && let Some(reading) = self.read(inst, false)
        {
            return self.reading(&reading, inst);
        }
        match function[inst].op {
            Op::Alloca(..) => {}
            Op::Load(_) => {
                self.operands(operands, None, inst);
                let size = form.layout.store_size(function[inst].ty);
                self.pointee(operands[0], size.map_or(ANYWHERE, |size| 0..size as i64), inst);
            }
            Op::AtomicRmw(RmwOp::Add | RmwOp::Sub | RmwOp::Or | RmwOp::Xor, _)
                if form.int(operands[1]) == Some(0) =>
            {
                self.operands(operands, None, inst);
            }
            op @ (Op::AtomicRmw(..) | Op::CmpXchg(..)) => {
                self.add_source(Source {
                    place: form.place(inst),
                    name: op.keyword(),
                    spread: None,
                });
            }
            Op::ExtractElement if let Some(lane) = form.int(operands[1]) => {
                self.operands(&operands[..1], Some(lane as u32), inst);
            }
            Op::Call(_) => self.visit_call(inst, lane),
            Op::Cast(CastOp::BitCast) | Op::ShuffleVector | Op::InsertElement => {
                self.operands(operands, None, inst)
            }
            _ => self.operands(operands, lane, inst),
        }
    }

    fn visit_call(&mut self, call: InstId, lane: Option<u32>) {
        let (form, function) = (self.form, self.form.function);
        let Some(name) = function.callee(call) else { return };
        if form.callees.of(function, call) == Callee::Defined(name) && !groups::is_reserved(name) {
            if let Some(transfer) = form.program.transfer(name, self.scope) {
                self.through(call, &transfer.result);
            }
            return;
        }
        let arguments = function.arguments(call);
        match groups::variance(name, self.scope) {
            Variance::Uniform => {}
            Variance::OfArguments => {
                self.operands(arguments, lane.filter(|_| groups::is_lanewise(name)), call);
                for read in self.slots.accesses_by(call).filter(|access| access.kind == Kind::Read)
                {
                    self.contents(read.object, read.bytes.clone(), call);
                }
            }
            Variance::Id if let Some(reading) = self.read(call, false) => {
                self.reading(&reading, call);
            }
            Variance::Always if is_load(form, name, arguments) => {
                self.operands(arguments, None, call)
            }
            Variance::Id | Variance::Always => {
                self.add_source(Source {
                    place: form.place(call),
                    name: source_name(name),
                    spread: None,
                });
            }
        }
    }

    /// Takes over what a callee found.
    fn through(&mut self, call: InstId, causes: &Causes) {
        for (source, guards) in &causes.sources {
            let guards = necessary_within(self.form, call, &[], guards);
            self.provided(guards, |search| search.add_source(source.clone()));
        }
        for (input, guards) in &causes.inputs {
            let guards = necessary_within(self.form, call, &[], guards);
            self.provided(guards, |search| search.argument(call, input));
        }
    }

    fn argument(&mut self, call: InstId, input: &Input) {
        let (form, arguments) = (self.form, self.form.function.arguments(call));
        let argument = |index: u32| arguments.get(index as usize).copied();
        match *input {
            Input::Param(index) => self.operands(argument(index).as_slice(), None, call),
            Input::MemorySummary(index, ref bytes) => {
                argument(index).into_iter().for_each(|to| self.pointee(to, bytes.clone(), call));
            }
            Input::Formula(ref formula) => match Reader::of_call(form, self.scope, call, formula) {
                Some(reading) => self.reading(&reading, call),
                None => {
                    for atom in formula.spread.sum.atoms() {
                        if let Atom::Param(index) = atom {
                            self.argument(call, &Input::Param(index));
                        }
                    }
                }
            },
        }
    }
}

/// Whether an atomic leaves memory as it is, which is how OpenCL 1.2 spells a load.
fn is_load(form: &Form, atomic: Symbol, arguments: &[Value]) -> bool {
    match *arguments {
        [_, old, new] if source_name(atomic).ends_with("_cmpxchg") => {
            are_equal(form, Node::Value(old), Node::Value(new))
        }
        [_, operand, ..] => groups::is_load_with_zero(atomic) && form.int(operand) == Some(0),
        _ => false,
    }
}
