//! A function as the lints see it: in SSA form, with constants and pointers propagated.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::LintContext;
use super::callee::Callees;
use super::cleanups;
use super::definitions::Def;
use super::flow::ControlFlow;
use super::objects::{ANYWHERE, Access, Base, Kind, Objects, overlap, shifted};
use super::propagation::{Fact, Propagation};
use super::variables::Variables;
use crate::diagnostic::Place;
use crate::ir::*;

/// A value, or what a variable holds where paths meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Value(Value),
    Merge(u32),
    /// What a variable holds before it is written.
    Undefined,
}

pub type Incoming = SmallVec<[(BlockId, Node); 4]>;

pub struct Form<'a> {
    pub function: &'a Function,
    pub program: &'a dyn LintContext,
    pub layout: &'a DataLayout,
    pub callees: Callees,
    pub flow: ControlFlow,
    pub blocks: Vec<BlockId>,
    pub variables: Variables,
    pub objects: Objects,
    /// By [`InstId`], then by merge, and then by [`ConstId`].
    pub facts: Vec<Fact>,
    /// To the objects that are not variables, in the order of the dominator tree's preorder.
    pub accesses: Vec<Access>,
}

impl<'a> Form<'a> {
    /// `None` if the function's constants take too long to settle, or its loops nest too deep.
    pub fn new(function: &'a Function, program: &'a dyn LintContext) -> Option<Form<'a>> {
        const MAX_ROUNDS: usize = 32;
        let callees = Callees::new(function, program);
        let flow = ControlFlow::new(function, cleanups::edges(function, &callees));
        (!flow.is_too_deep()).then_some(())?;
        let variables = Variables::new(function, &flow, &callees);
        let (layout, blocks) = (&program.target().layout, function.inst_blocks());
        let (objects, facts, accesses) = Default::default();
        let mut form = Form {
            function,
            program,
            layout,
            callees,
            flow,
            blocks,
            variables,
            objects,
            facts,
            accesses,
        };
        let mut wandering = FxHashSet::default();
        for _ in 0..MAX_ROUNDS {
            program.poll();
            let known = wandering.len();
            let decided = Propagation::run(&mut form, &mut wandering);
            if !decided.is_empty() {
                let mut edges = std::mem::take(&mut form.flow.edges);
                for (block, target) in decided {
                    edges[block.index()] = [target].into_iter().collect();
                }
                form.flow = ControlFlow::new(function, edges);
                form.variables = form.variables.along(function, &form.flow);
                wandering.clear();
            } else if wandering.len() == known {
                return Some(form);
            }
        }
        None
    }

    pub fn place(&self, inst: InstId) -> Place {
        Place::of(self.function, inst)
    }

    pub fn block(&self, inst: InstId) -> BlockId {
        self.blocks[inst.index()]
    }

    /// The reachable instructions, each after those that dominate it.
    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.flow.dominators.preorder.iter().flat_map(|&block| &self.function[block].insts).copied()
    }

    /// Whether `first` has always run when `second` does. True if they are the same.
    pub fn precedes(&self, first: InstId, second: InstId) -> bool {
        match self.block(first) == self.block(second) {
            true => first <= second,
            false => self.flow.dominators.dominates(self.block(first), self.block(second)),
        }
    }

    #[inline]
    pub fn fact(&self, value: Value) -> Fact {
        match value.kind() {
            ValueKind::Inst(inst) => self.facts[inst.index()],
            ValueKind::Const(constant) => self.facts[self.first_constant() + constant.index()],
            ValueKind::Param(index) if self.function.type_of(value).is_pointer() => {
                Fact::Pointer { object: index, offset: Some(0) }
            }
            _ => Fact::Unknown,
        }
    }

    #[inline]
    pub fn first_constant(&self) -> usize {
        self.function.inst_count() + self.variables.definitions.merges.len()
    }

    #[inline]
    pub fn node_fact(&self, node: Node) -> Fact {
        match node {
            Node::Value(value) => self.fact(value),
            Node::Merge(merge) => self.facts[self.function.inst_count() + merge as usize],
            Node::Undefined => Fact::Unknown,
        }
    }

    pub fn int(&self, value: Value) -> Option<u64> {
        if let Fact::Int(bits) = self.fact(value) { Some(bits) } else { None }
    }

    #[inline]
    pub fn node_of(&self, def: Def) -> Node {
        match def {
            Def::Start => Node::Undefined,
            Def::Write(store) => Node::Value(self.function.operands(store)[0]),
            Def::Merge(merge) => Node::Merge(merge),
        }
    }

    /// Looks through loads of variables.
    pub fn resolve(&self, mut node: Node) -> Node {
        while let Some(def) = node.as_inst().and_then(|load| self.variables.read_by(load)) {
            node = self.node_of(def);
        }
        node
    }

    /// Looks through loads of variables, and through changes of an integer's width.
    pub fn resolve_int(&self, value: Value) -> Node {
        let mut node = self.resolve(Node::Value(value));
        while let Some(cast) = node.as_inst()
            && matches!(
                self.function[cast].op,
                Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc)
            )
        {
            node = self.resolve(Node::Value(self.function.operands(cast)[0]));
        }
        node
    }

    /// The block and the entries of a merge or a phi.
    pub fn phi(&self, node: Node) -> Option<(BlockId, Incoming)> {
        if let Node::Merge(merge) = node {
            let merge = &self.variables.definitions.merges[merge as usize];
            let entries = merge.incoming.iter().map(|&(from, def)| (from, self.node_of(def)));
            return Some((merge.block, entries.collect()));
        }
        let phi = node.as_inst().filter(|&phi| self.function[phi].op.is_phi())?;
        let block = self.block(phi);
        let entries = self.function.incoming(phi);
        let taken = entries.filter(|entry| {
            // A block that lost an edge has at most one left.
            let successors = self.flow.successors(entry.1);
            successors.len() > 1 || successors == [block]
        });
        Some((block, taken.map(|(value, from)| (from, Node::Value(value))).collect()))
    }

    /// The block of a merge or a phi.
    pub fn phi_block(&self, node: Node) -> Option<BlockId> {
        self.home(node).filter(|_| node.as_inst().is_none_or(|it| self.function[it].op.is_phi()))
    }

    /// Whether a merge or a phi has too many entries to go through for each of its users.
    pub fn is_huge_phi(&self, node: Node) -> bool {
        const MAX_ENTRIES: usize = 256;
        self.phi_block(node).is_some_and(|at| self.flow.cfg.predecessors(at).len() > MAX_ENTRIES)
    }

    /// The block that defines a value.
    pub fn home(&self, node: Node) -> Option<BlockId> {
        match node {
            Node::Merge(merge) => Some(self.variables.definitions.merges[merge as usize].block),
            _ => node.as_inst().map(|inst| self.block(inst)),
        }
    }

    /// The writes that can have put there what a load gives, and the bytes read.
    pub fn writes_for(&self, load: InstId) -> Option<(SmallVec<[&Access; 2]>, Range<i64>)> {
        /// The search is linear.
        const MAX_ACCESSES: usize = 256;
        (self.accesses.len() <= MAX_ACCESSES).then_some(())?;
        let size = self.layout.store_size(self.function[load].ty)?;
        let (object, bytes) = self.target(self.function.operands(load)[0], &(0..size as i64))?;
        let writes = self.accesses.iter().filter(|write| {
            write.object == object && write.kind.may_write() && overlap(&write.bytes, &bytes)
        });
        Some((writes.collect(), bytes))
    }

    /// The same, for private memory, if there is one and it has certainly run.
    pub fn sole_write(&self, load: InstId) -> Option<(&Access, Range<i64>)> {
        let (writes, bytes) = self.writes_for(load)?;
        let &[write] = &writes[..] else { return None };
        (matches!(self.objects[write.object].base, Base::Private(_))
            && bytes != ANYWHERE
            && write.kind == Kind::Write
            && write.bytes != ANYWHERE
            && self.precedes(write.inst, load))
        .then_some((write, bytes))
    }

    /// What a load gives, if its sole write is a store of the same.
    pub fn stored_value(&self, load: InstId) -> Option<Value> {
        let ((write, bytes), function) = (self.sole_write(load)?, self.function);
        let value = function.operands(write.inst)[0];
        let is_same = write.bytes == bytes && function.type_of(value) == function[load].ty;
        (matches!(function[write.inst].op, Op::Store(_)) && is_same).then_some(value)
    }

    /// The first value of a phi at the head of a loop, and the value of each way round.
    pub fn recurrence(&self, node: Node) -> Option<(usize, Node, SmallVec<[Node; 2]>)> {
        let ((block, incoming), loops) = (self.phi(node)?, self.flow.loops());
        let number = loops.around(block).filter(|&number| loops.all[number].header == block)?;
        let entries = |inside| {
            let chosen = incoming.iter().filter(move |e| loops.contains(number, e.0) == inside);
            chosen.map(|entry| entry.1)
        };
        let start = entries(false).next().filter(|&start| start != Node::Undefined)?;
        let is_one = entries(false).all(|other| other == start);
        is_one.then(|| (number, start, entries(true).collect()))
    }

    /// The loop of a counter, and the constant that each iteration adds.
    pub fn counter(&self, node: Node) -> Option<(usize, i64)> {
        (!self.is_huge_phi(node)).then_some(())?;
        let (number, _, rounds) = self.recurrence(node)?;
        let step = |&next: &Node| {
            let Node::Value(next) = next else { return None };
            let add = self.resolve_int(next).as_inst()?;
            let &[old, step] = self.function.operands(add) else { return None };
            let step = sign_extend(self.int(step)?, self.function[add].ty.int_width()?);
            match self.function[add].op {
                _ if self.resolve_int(old) != node => None,
                Op::Binary(BinaryOp::Add) => Some(step),
                Op::Binary(BinaryOp::Sub) => step.checked_neg(),
                _ => None,
            }
        };
        let first = step(rounds.first()?).filter(|&step| step != 0)?;
        rounds.iter().all(|next| step(next) == Some(first)).then_some((number, first))
    }

    /// The operand that one lane of a vector is copied from, and its lane there if it has lanes.
    pub fn lane_source(&self, inst: InstId, lane: u32) -> Option<(Value, Option<u32>)> {
        match (self.function[inst].op, self.function.operands(inst)) {
            (Op::InsertElement, &[vector, element, index]) => {
                Some(if self.int(index)? == u64::from(lane) {
                    (element, None)
                } else {
                    (vector, Some(lane))
                })
            }
            (Op::ShuffleVector, &[left, right, mask]) => {
                let chosen = self.function.as_const(mask)?.member(lane.into())?.as_int()? as u32;
                let second = chosen.checked_sub(self.function.type_of(left).lanes()?);
                Some(second.map_or((left, Some(chosen)), |lane| (right, Some(lane))))
            }
            _ => None,
        }
    }

    /// The object that a pointer points into, and the bytes of it that `bytes` from there are.
    pub fn target(&self, pointer: Value, bytes: &Range<i64>) -> Option<(u32, Range<i64>)> {
        let Fact::Pointer { object, offset } = self.fact(pointer) else { return None };
        Some((object, shifted(bytes, offset)))
    }
}

impl Node {
    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        if let Node::Value(value) = self { value.as_inst() } else { None }
    }
}
