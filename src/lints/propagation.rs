//! Propagates constants and pointers through a [`Form`], and lists its accesses to memory.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::callee::{Callee, VectorAccess};
use super::expr::Operation;
use super::flow::taken;
use super::form::{Form, Node};
use super::objects::{ANYWHERE, Access, Base, Kind, Objects, Shape, Span, shifted};
use crate::analysis::{Root, by_value, constant_address, constant_offset, derives_pointer};
use crate::ir::fold;
use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Unknown,
    /// Zero-extended.
    Int(u64),
    Pointer {
        object: u32,
        offset: Option<i64>,
    },
}

impl Fact {
    fn object(self) -> Option<u32> {
        if let Fact::Pointer { object, .. } = self { Some(object) } else { None }
    }

    fn somewhere_in(object: Option<u32>) -> Fact {
        object.map_or(Fact::Unknown, |object| Fact::Pointer { object, offset: None })
    }

    fn meet(self, other: Fact) -> Fact {
        if self == other {
            return self;
        }
        Fact::somewhere_in(self.object().filter(|_| self.object() == other.object()))
    }
}

/// One pass over the function, in which every definition comes before its uses.
pub struct Propagation<'f, 'a> {
    form: &'f mut Form<'a>,
    function: &'a Function,
    /// The phis of loops that are known not to stay in one object.
    wandering: &'f mut FxHashSet<Node>,
}

impl<'f, 'a> Propagation<'f, 'a> {
    /// Returns the branches that turned out to go one way only. The results hold if there are
    /// none, and `wandering` has not grown.
    pub fn run(
        form: &'f mut Form<'a>,
        wandering: &'f mut FxHashSet<Node>,
    ) -> Vec<(BlockId, BlockId)> {
        let function = form.function;
        form.objects = Objects::of_params(function, form.layout);
        form.accesses.clear();
        form.facts.clear();
        form.facts.resize(form.first_constant(), Fact::Unknown);
        let mut this = Propagation { form, function, wandering };
        for constant in function.consts() {
            let fact = this.constant(constant);
            this.form.facts.push(fact);
        }
        let (mut decided, mut pointers) = (Vec::new(), Vec::new());
        for position in 0..this.form.flow.dominators.preorder.len() {
            let block = this.form.flow.dominators.preorder[position];
            for index in 0..this.form.variables.definitions.merges_at[block.index()].len() {
                let merge = this.form.variables.definitions.merges_at[block.index()][index];
                if this.form.variables.definitions.merges[merge as usize].is_live {
                    this.form.facts[function.inst_count() + merge as usize] =
                        this.phi(Node::Merge(merge));
                    pointers.push(Node::Merge(merge));
                }
            }
            for &inst in &function[block].insts {
                this.form.facts[inst.index()] = this.instruction(inst);
            }
            pointers.extend(function.phis(block).map(|phi| Node::Value(phi.into())));
            if this.form.flow.successors(block).len() > 1 {
                let branch = function.terminator(block);
                let condition = this.form.int(function.operands(branch)[0]);
                decided.extend(
                    condition.and_then(|c| taken(function, branch, c)).map(|to| (block, to)),
                );
            }
        }
        let count = this.form.accesses.len();
        pointers.into_iter().for_each(|phi| this.check_phi(phi));
        let Form { accesses, flow, blocks, .. } = this.form;
        if accesses.len() > count {
            accesses.sort_by_key(|a| (flow.dominators.position(blocks[a.inst.index()]), a.inst));
        }
        decided
    }

    fn constant(&mut self, constant: &Const) -> Fact {
        if let Some(bits) = constant.as_int() {
            return Fact::Int(bits);
        }
        let (program, layout) = (self.form.program, self.form.layout);
        if let Some(address) = constant_address(layout, constant)
            && let Root::Global(name) = address.object
            && let Some(variable) = program.variable(name)
        {
            let object =
                self.form.objects.global(name, Shape::of_variable(variable, program.target()));
            return Fact::Pointer { object, offset: Some(address.offset) };
        }
        // An address hidden in any other constant could be used for anything, at any time.
        constant.children().iter().for_each(|child| {
            child.for_each_global(&mut |name| {
                let Some(variable) = program.variable(name) else { return };
                let object =
                    self.form.objects.global(name, Shape::of_variable(variable, program.target()));
                self.lose(InstId(0), Fact::somewhere_in(Some(object)));
            });
        });
        Fact::Unknown
    }

    /// Round a loop, a number is taken to change, and a pointer to move within its object.
    fn phi(&self, node: Node) -> Fact {
        let Some((block, incoming)) = self.form.phi(node) else { return Fact::Unknown };
        let order = &self.form.flow.dominators;
        let earlier = incoming.iter().filter(|e| order.position(e.0) < order.position(block));
        let facts = earlier.clone().map(|entry| self.form.node_fact(entry.1));
        let fact = facts.reduce(Fact::meet).unwrap_or(Fact::Unknown);
        if earlier.count() == incoming.len() {
            return fact;
        }
        Fact::somewhere_in(fact.object().filter(|_| !self.wandering.contains(&node)))
    }

    fn check_phi(&mut self, node: Node) {
        let object = self.form.node_fact(node).object();
        for (from, value) in self.form.phi(node).into_iter().flat_map(|phi| phi.1) {
            let fact = self.form.node_fact(value);
            if object.is_none() {
                self.lose(self.function.terminator(from), fact);
            } else if fact.object() != object {
                self.wandering.insert(node);
            }
        }
    }

    #[inline]
    fn instruction(&mut self, inst: InstId) -> Fact {
        let (function, form) = (self.function, &*self.form);
        let (Inst { op, ty, .. }, operands) = (function[inst], function.operands(inst));
        match op {
            Op::Load(_) => match form.variables.read_by(inst) {
                Some(def) => return form.node_fact(form.node_of(def)),
                None => return self.load(inst, operands[0]),
            },
            Op::Store(_)
                if operands[1].as_inst().is_some_and(|at| form.variables.is_variable(at)) => {}
            Op::Store(_) => {
                self.typed(inst, Kind::Write, operands[1], function.type_of(operands[0]));
                self.lose(inst, self.form.fact(operands[0]));
            }
            Op::Alloca(..) if form.variables.is_variable(inst) => {}
            Op::Alloca(held, _) => {
                let is_single = operands.iter().all(|&count| form.int(count) == Some(1));
                let name = function.name_text(function[inst].name).map(Symbol::new);
                let shape = Shape::private(held, form.layout).filter(|_| is_single);
                let object =
                    self.form.objects.add(Base::Private(inst), shape.map(|s| Shape { name, ..s }));
                return Fact::Pointer { object, offset: Some(0) };
            }
            Op::Gep(source) if ty.is_pointer() => {
                let Fact::Pointer { object, offset } = form.fact(operands[0]) else {
                    return Fact::Unknown;
                };
                let signed = |&index: &Value| {
                    Some(sign_extend(form.int(index)?, function.type_of(index).int_width()?))
                };
                let added = |offset: i64| {
                    offset.checked_add(constant_offset(
                        form.layout,
                        source,
                        ty,
                        operands[1..].iter().map(signed),
                    )?)
                };
                return Fact::Pointer { object, offset: offset.and_then(added) };
            }
            Op::Cast(_) if derives_pointer(function, inst) => return form.fact(operands[0]),
            Op::Binary(_) | Op::ICmp(_) | Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => {
                let fold = || {
                    let (left, right) = (form.int(operands[0])?, form.int(*operands.last()?)?);
                    Operation::of(function, inst)?.apply(left, right)
                };
                return fold().map_or(Fact::Unknown, Fact::Int);
            }
            Op::Phi => return self.phi(Node::Value(inst.into())),
            Op::Freeze => return form.fact(operands[0]),
            Op::Select => {
                let (yes, no) = (form.fact(operands[1]), form.fact(operands[2]));
                let fact =
                    form.int(operands[0]).map_or(yes.meet(no), |c| if c == 0 { no } else { yes });
                if fact == Fact::Unknown {
                    [yes, no].into_iter().for_each(|fact| self.lose(inst, fact));
                }
                return fact;
            }
            Op::ExtractElement => {
                return self.lane(operands[0], operands[1]).map_or(Fact::Unknown, Fact::Int);
            }
            Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                let is_swap = matches!(op, Op::AtomicRmw(RmwOp::Xchg, _));
                let kind = if is_swap { Kind::Write } else { Kind::Update };
                self.typed(inst, kind, operands[0], function.type_of(operands[1]));
                self.lose_all(inst, &operands[1..]);
            }
            Op::Call(_) => return self.call(inst),
            Op::Debug(..) | Op::Br => {}
            _ => self.lose_all(inst, operands),
        }
        Fact::Unknown
    }

    fn load(&mut self, load: InstId, pointer: Value) -> Fact {
        let ty = self.function[load].ty;
        self.typed(load, Kind::Read, pointer, ty);
        let form = &*self.form;
        let constant = || {
            let Fact::Pointer { object, offset } = form.fact(pointer) else { return None };
            let Base::Global(name) = form.objects[object].base else { return None };
            let offset = offset.filter(|_| ty.is_int())?.try_into().ok()?;
            fold::load(form.program.variable(name)?.constant_value()?, offset, ty, form.layout)?
                .as_int()
        };
        constant().map_or(Fact::Unknown, Fact::Int)
    }

    /// A lane of a constant vector.
    fn lane(&self, vector: Value, index: Value) -> Option<u64> {
        let Node::Value(vector) = self.form.resolve(Node::Value(vector)) else { return None };
        self.function.as_const(vector)?.member(self.form.int(index)?)?.as_int()
    }

    fn call(&mut self, call: InstId) -> Fact {
        let (function, ty) = (self.function, self.function[call].ty);
        let arguments = function.arguments(call);
        match (self.form.callees.of(function, call), arguments) {
            (Callee::Marker, _) => {}
            (callee @ (Callee::Copy | Callee::Fill), &[to, from, length, _]) => {
                let size = self.form.int(length);
                if callee == Callee::Copy {
                    self.access(call, Kind::CopyOut, from, size, None);
                }
                self.access(call, Kind::Write, to, size, None);
            }
            (Callee::GroupCopy, &[to, from, ..]) => {
                self.access(call, Kind::Read, from, None, None);
                self.lose(call, self.form.fact(to));
            }
            (Callee::VectorLoad(lanes), &[index, pointer]) => {
                self.vector(call, Kind::Read, pointer, index, ty, lanes);
            }
            (Callee::VectorStore(lanes), &[value, index, pointer]) => {
                self.vector(call, Kind::Write, pointer, index, function.type_of(value), lanes);
            }
            (Callee::TwoResults { is_int }, &[.., pointer]) => {
                let lane = if is_int { Some(4) } else { self.form.layout.store_size(ty.scalar()) };
                let size = lane.map(|lane| lane * u64::from(ty.lanes().unwrap_or(1)));
                self.access(call, Kind::Write, pointer, size, None);
            }
            (Callee::Atomic, &[pointer, ..]) => self.typed(call, Kind::Update, pointer, ty),
            (Callee::Defined(name), _) => return self.call_of_definition(call, name),
            _ => self.lose_all(call, &function.operands(call)[1..]),
        }
        Fact::Unknown
    }

    fn call_of_definition(&mut self, call: InstId, name: Symbol) -> Fact {
        let summary = self.form.program.memory(name);
        let Op::Call(signature) = self.function[call].op else { return Fact::Unknown };
        for (&argument, index) in self.function.arguments(call).iter().zip(0..) {
            let Fact::Pointer { object, offset } = self.form.fact(argument) else { continue };
            let mut add = |kind, bytes: &Range<i64>| {
                let bytes = shifted(bytes, offset);
                self.form.accesses.push(Access { inst: call, kind, object, bytes, span: None });
            };
            add(Kind::Passed(index), &ANYWHERE);
            match summary.and_then(|summary| summary.written.get(index as usize)) {
                _ if by_value(signature.param_attributes[index as usize]).is_some() => {}
                Some(written) => written.iter().for_each(|bytes| add(Kind::MayWrite, bytes)),
                None => add(Kind::MayWrite, &ANYWHERE),
            }
        }
        let result = summary.and_then(|summary| summary.result.as_ref());
        let argument =
            |index: u32| self.form.int(*self.function.arguments(call).get(index as usize)?);
        let is_int = self.function[call].ty.int_width().is_some_and(|width| width <= 64);
        result
            .filter(|_| is_int)
            .and_then(|result| result.evaluate(&argument))
            .map_or(Fact::Unknown, Fact::Int)
    }

    fn vector(
        &mut self,
        call: InstId,
        kind: Kind,
        pointer: Value,
        index: Value,
        ty: Type,
        how: VectorAccess,
    ) {
        let lane = if how.are_halves { Some(2) } else { self.form.layout.store_size(ty.scalar()) };
        let lanes = u64::from(ty.lanes().unwrap_or(1));
        let room = if how.are_aligned { lanes.next_power_of_two() } else { lanes };
        let stride = lane.and_then(|lane| u32::try_from(lane * room).ok());
        self.access(
            call,
            kind,
            pointer,
            stride.and(lane).map(|lane| lane * lanes),
            stride.map(|s| (index, s)),
        );
    }

    #[inline]
    fn typed(&mut self, inst: InstId, kind: Kind, pointer: Value, ty: Type) {
        self.access(inst, kind, pointer, self.form.layout.store_size(ty), None);
    }

    fn access(
        &mut self,
        inst: InstId,
        kind: Kind,
        pointer: Value,
        size: Option<u64>,
        index: Option<(Value, u32)>,
    ) {
        let Fact::Pointer { object, mut offset } = self.form.fact(pointer) else { return };
        if size == Some(0) {
            return;
        }
        if let Some((index, stride)) = index {
            let added = self.form.int(index).and_then(|n| (n as i64).checked_mul(stride.into()));
            offset = offset.zip(added).and_then(|(offset, added)| offset.checked_add(added));
        }
        let size = size.and_then(|size| u32::try_from(size).ok());
        let bytes = size.map_or(ANYWHERE, |size| shifted(&(0..size.into()), offset));
        let span = size.map(|size| Span { pointer, size, index });
        self.form.accesses.push(Access { inst, kind, object, bytes, span });
    }

    fn lose_all(&mut self, inst: InstId, values: &[Value]) {
        values.iter().for_each(|&value| self.lose(inst, self.form.fact(value)));
    }

    /// From here on, anything may write the object that `pointer` points into.
    #[inline]
    fn lose(&mut self, inst: InstId, pointer: Fact) {
        if let Some(object) = pointer.object() {
            let access = Access { inst, kind: Kind::MayWrite, object, bytes: ANYWHERE, span: None };
            self.form.accesses.push(access);
        }
    }
}
