//! Uniformity: whether the work-items of a group agree on a value, and if not, why.
//!
//! The analysis searches backwards from a value through all that it depends on: operands, private
//! memory, the branches that choose between the entries of a phi, and those that end a loop at
//! different times. It stops at the builtins that tell work-items apart and at the function's
//! inputs. What it cannot follow counts as uniform, so each answer has a chain of evidence.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::callee::Callee;
use super::definitions::Def;
use super::form::{Form, Node};
use super::groups::{self, Scope, Variance};
use super::idioms::{self, Idiom};
use super::joins;
use super::objects::{ANYWHERE, Base, Kind, overlap, shifted};
use super::propagation::Fact;
use super::slots::Slots;
use super::{Program, source_name};
use crate::diagnostic::Place;
use crate::ir::*;

/// Where work-items come to differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub place: Place,
    /// The builtin or the instruction.
    pub name: &'static str,
    /// They differ only if the group has more than this many work-items in this dimension.
    pub beyond: Option<(usize, u64)>,
}

/// Something that a caller decides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Param(u32),
    /// Bytes of the private memory that a parameter points at.
    Memory(u32, Range<i64>),
}

/// Why a value may differ between work-items.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Causes {
    /// The nearest source for each dimension, and for none.
    pub sources: Vec<Source>,
    pub inputs: Vec<Input>,
}

/// How divergence passes through a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transfer {
    result: Causes,
    /// What it leaves in these bytes of a parameter's private memory.
    writes: Vec<(u32, Range<i64>, Causes)>,
}

impl Transfer {
    pub fn of(function: &Function, program: &dyn Program, scope: Scope) -> Option<Transfer> {
        const MAX_WRITES: usize = 32;
        let form = Form::new(function, program)?;
        let mut search = Uniformity::new(&form, scope);
        let returns: Vec<InstId> =
            form.flow.exits.iter().map(|&exit| function.terminator(exit)).collect();
        let result = search.causes(|search| {
            let value = |&ret: &InstId| {
                Some((form.block(ret), Node::Value(*function.operands(ret).first()?)))
            };
            let values: Vec<_> = returns.iter().filter_map(value).collect();
            values.iter().for_each(|&(block, value)| search.node(value, None, block));
            if values.iter().any(|other| !search.are_equal(other.1, values[0].1)) {
                let mut deciders = form.flow.exits.clone();
                form.flow.add_deciders(&mut deciders, |_| true);
                deciders.into_iter().for_each(|block| search.branch(block));
            }
        });

        let mut written: Vec<(u32, Range<i64>)> = Vec::new();
        for access in form.accesses.iter().filter(|access| access.kind.may_write()) {
            let Base::Param(param) = form.objects[access.object].base else { continue };
            if !search.slots.is_private(param) {
                continue;
            }
            // A callee's writes are known one by one, and not just as a whole.
            let mut parts =
                search.callee_writes(access.inst, param).map(|write| write.0).collect::<Vec<_>>();
            if access.kind == Kind::Write {
                parts.push(access.bytes.clone());
            }
            for bytes in parts.into_iter().filter(|bytes| *bytes != ANYWHERE) {
                if written.len() < MAX_WRITES && !written.contains(&(param, bytes.clone())) {
                    written.push((param, bytes));
                }
            }
        }
        let write = |(param, bytes): (u32, Range<i64>)| {
            let causes = search.causes(|search| {
                returns.iter().for_each(|&ret| search.contents(param, bytes.clone(), ret))
            });
            (param, bytes, causes)
        };
        Some(Transfer { result, writes: written.into_iter().map(write).collect() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Question {
    /// A value, or one lane of it.
    Node(Node, Option<u32>),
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
    asked: FxHashSet<Question>,
    open: VecDeque<Question>,
    found: Causes,
}

impl<'a> Uniformity<'a> {
    pub fn new(form: &'a Form<'a>, scope: Scope) -> Uniformity<'a> {
        let (uniform, changes, asked, open, found) = Default::default();
        Uniformity { form, scope, slots: Slots::new(form), uniform, changes, asked, open, found }
    }

    /// Why work-items may go different ways at the end of a block.
    pub fn of_branch(&mut self, block: BlockId) -> Causes {
        self.causes(|search| search.branch(block))
    }

    /// Why the `inputs` of a callee may differ at a call.
    pub fn of_inputs(&mut self, call: InstId, inputs: &[Input]) -> Causes {
        self.causes(|search| inputs.iter().for_each(|input| search.argument(call, input)))
    }

    fn causes(&mut self, start: impl FnOnce(&mut Self)) -> Causes {
        self.form.program.poll();
        start(self);
        while let Some(question) = self.open.pop_front() {
            match question {
                Question::Node(node, lane) => self.visit_node(node, lane),
                Question::Slot(slot, def) => self.visit_slot(slot, def),
                Question::Branch(block) => self.visit_branch(block),
                Question::Exit(number) => self.visit_exit(number),
            }
        }
        let asked = std::mem::take(&mut self.asked);
        if self.found == Causes::default() {
            self.uniform.extend(asked);
        }
        std::mem::take(&mut self.found)
    }

    fn ask(&mut self, question: Question) {
        if !self.uniform.contains(&question) && self.asked.insert(question) {
            self.open.push_back(question);
        }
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
        let home = node.as_inst().map(|inst| form.block(inst)).or_else(|| Some(form.phi(node)?.0));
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

    fn source(&mut self, source: Source) {
        let dimension = |source: &Source| source.beyond.map(|beyond| beyond.0);
        match self.found.sources.iter_mut().find(|old| dimension(old) == dimension(&source)) {
            Some(old) if source.beyond < old.beyond => *old = source,
            Some(_) => {}
            None => self.found.sources.push(source),
        }
    }

    fn input(&mut self, input: Input) {
        const MAX_INPUTS: usize = 64;
        if self.found.inputs.len() < MAX_INPUTS && !self.found.inputs.contains(&input) {
            self.found.inputs.push(input);
        }
    }

    fn are_equal(&self, a: Node, b: Node) -> bool {
        let (a, b) = (self.form.resolve(a), self.form.resolve(b));
        let fact = self.form.node_fact(a);
        a == b || matches!(fact, Fact::Int(_)) && fact == self.form.node_fact(b)
    }

    fn visit_branch(&mut self, block: BlockId) {
        let branch = self.form.function.terminator(block);
        if matches!(self.form.function[branch].op, Op::CondBr | Op::Switch) {
            self.operands(&self.form.function.operands(branch)[..1], None, branch);
        }
    }

    fn visit_exit(&mut self, number: usize) {
        let flow = &self.form.flow;
        let mut deciders: Vec<BlockId> = flow.exiting(number).collect();
        flow.add_deciders(&mut deciders, |block| flow.loops().contains(number, block));
        deciders.into_iter().for_each(|block| self.branch(block));
    }

    fn visit_node(&mut self, node: Node, lane: Option<u32>) {
        if let Some((block, mut incoming)) = self.form.phi(node) {
            incoming.retain(|entry| entry.1 != Node::Undefined);
            incoming.iter().for_each(|entry| self.node(entry.1, lane, block));
            let deciders =
                joins::deciders(&self.form.flow, block, &incoming, |a, b| self.are_equal(a, b));
            deciders.into_iter().for_each(|block| self.branch(block));
        } else if let Node::Value(value) = node {
            match value.kind() {
                ValueKind::Param(index) => self.input(Input::Param(index)),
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
        match idioms::recognize(form, inst, self.scope) {
            Some(Idiom::Uniform) => return,
            Some(Idiom::Threshold { id, beyond }) => return self.id(id, beyond),
            None => {}
        }
        match function[inst].op {
            Op::Alloca(..) => {}
            Op::Load(_) => {
                self.operands(operands, None, inst);
                let size = form.layout.store_size(function[inst].ty);
                self.pointee(operands[0], size.map_or(ANYWHERE, |size| 0..size as i64), inst);
            }
            op @ (Op::AtomicRmw(..) | Op::CmpXchg(..)) => {
                self.source(Source { place: form.place(inst), name: op.keyword(), beyond: None });
            }
            Op::ExtractElement if let Some(lane) = form.int(operands[1]) => {
                self.operands(&operands[..1], Some(lane as u32), inst);
            }
            Op::Call(_) => self.visit_call(inst),
            Op::Select if self.are_equal(Node::Value(operands[1]), Node::Value(operands[2])) => {
                self.operands(&operands[1..], lane, inst);
            }
            Op::Cast(CastOp::BitCast) | Op::ShuffleVector | Op::InsertElement => {
                self.operands(operands, None, inst)
            }
            _ => self.operands(operands, lane, inst),
        }
    }

    fn visit_call(&mut self, call: InstId) {
        let (form, function) = (self.form, self.form.function);
        let Some(name) = function.callee(call) else { return };
        if form.callees.of(function, call) == Callee::Defined(name) && !groups::is_reserved(name) {
            if let Some(transfer) = form.program.transfer(name, self.scope) {
                self.through(call, &transfer.result);
            }
            return;
        }
        match groups::variance(name, self.scope) {
            Variance::Uniform => {}
            Variance::OfArguments => self.operands(function.arguments(call), None, call),
            Variance::Id => self.id(call, 1),
            Variance::Always => self.source(Source {
                place: form.place(call),
                name: source_name(name),
                beyond: None,
            }),
        }
    }

    /// A call of `get_local_id` or `get_global_id`, whose values below `beyond` are all alike.
    fn id(&mut self, call: InstId, beyond: u64) {
        let function = self.form.function;
        let dimension = function.arguments(call).first().and_then(|&first| self.form.int(first));
        match (dimension, self.scope) {
            // A sub-group usually lies within one row.
            (Some(3..), _) | (Some(1..), Scope::SubGroup) => {}
            _ => {
                let name = function.callee(call).map_or("", source_name);
                let beyond = dimension.map(|dimension| (dimension as usize, beyond));
                self.source(Source { place: self.form.place(call), name, beyond });
            }
        }
    }

    /// Takes over what a callee found.
    fn through(&mut self, call: InstId, causes: &Causes) {
        causes.sources.iter().for_each(|source| self.source(source.clone()));
        causes.inputs.iter().for_each(|input| self.argument(call, input));
    }

    fn argument(&mut self, call: InstId, input: &Input) {
        let (Input::Param(index) | Input::Memory(index, _)) = input;
        let Some(&argument) = self.form.function.arguments(call).get(*index as usize) else {
            return;
        };
        match input {
            Input::Param(_) => self.operands(&[argument], None, call),
            Input::Memory(_, bytes) => self.pointee(argument, bytes.clone(), call),
        }
    }

    /// Asks for what lies at a pointer just before `user`. Memory that work-items share holds the
    /// same for all of them.
    fn pointee(&mut self, pointer: Value, bytes: Range<i64>, user: InstId) {
        if let Some((object, bytes)) = self.form.target(pointer, &bytes) {
            self.contents(object, bytes, user);
        }
    }

    fn contents(&mut self, object: u32, bytes: Range<i64>, user: InstId) {
        if let Some(slot) = self.slots.slot(object, bytes) {
            self.slot(slot, self.slots[slot].before(user), self.form.block(user));
        }
    }

    fn slot(&mut self, slot: usize, def: Def, user: BlockId) {
        self.ask(Question::Slot(slot, def));
        if let Def::Merge(merge) = def {
            let home = self.slots[slot].merges[merge as usize].block;
            self.loops_left(home, user).for_each(|number| self.ask(Question::Exit(number)));
        }
    }

    fn visit_slot(&mut self, slot: usize, def: Def) {
        let (object, bytes) = (self.slots[slot].object, self.slots[slot].bytes.clone());
        match def {
            Def::Start => {
                if let Base::Param(index) = self.form.objects[object].base {
                    self.input(Input::Memory(index, bytes));
                }
            }
            Def::Merge(merge) => {
                let merge = &self.slots[slot].merges[merge as usize];
                let (block, incoming) = (merge.block, merge.incoming.clone());
                incoming.iter().for_each(|entry| self.slot(slot, entry.1, block));
                let deciders = joins::deciders(&self.form.flow, block, &incoming, |a, b| a == b);
                deciders.into_iter().for_each(|block| self.branch(block));
            }
            Def::Write(inst) => {
                if !self.visit_write(inst, object, &bytes) {
                    self.slot(slot, self.slots[slot].before(inst), self.form.block(inst));
                }
            }
        }
    }

    /// Asks for what an instruction writes to those bytes. Returns whether nothing older remains.
    fn visit_write(&mut self, inst: InstId, object: u32, bytes: &Range<i64>) -> bool {
        let (form, function) = (self.form, self.form.function);
        let covers = |written: &Range<i64>| {
            *written != ANYWHERE && written.start <= bytes.start && bytes.end <= written.end
        };
        let Some(write) = self.slots.write_by(inst, object, bytes) else { return true };
        if write.kind == Kind::MayWrite {
            for (_, causes) in
                self.callee_writes(inst, object).filter(|write| overlap(&write.0, bytes))
            {
                self.through(inst, causes);
            }
            // What cannot be followed may have put anything there.
            return true;
        }
        match function[inst].op {
            Op::Call(_)
                if form.callees.of(function, inst) == Callee::Copy && write.bytes != ANYWHERE =>
            {
                let (from, start) = (function.arguments(inst)[1], write.bytes.start);
                self.operands(&[from], None, inst);
                let copied = bytes.start.max(start) - start..bytes.end.min(write.bytes.end) - start;
                self.pointee(from, copied, inst);
            }
            _ => self.operands(function.operands(inst), None, inst),
        }
        covers(&write.bytes)
    }

    /// The bytes of an object that a call is known to write, and with what.
    fn callee_writes(
        &self,
        call: InstId,
        object: u32,
    ) -> impl Iterator<Item = (Range<i64>, &'a Causes)> + use<'a> {
        let form = self.form;
        let callee = form.function.callee(call).filter(|&name| form.program.is_defined(name));
        let transfer = callee.and_then(|name| form.program.transfer(name, self.scope));
        transfer.into_iter().flat_map(|transfer| &transfer.writes).filter_map(
            move |(param, bytes, causes)| {
                let (target, at) =
                    form.target(*form.function.arguments(call).get(*param as usize)?, &(0..0))?;
                (target == object && at != ANYWHERE)
                    .then(|| (shifted(bytes, Some(at.start)), causes))
            },
        )
    }
}
