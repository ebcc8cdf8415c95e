//! Turns a function's instructions into constraints on its pointers.
//!
//! Each pointer gets a place in the [points-to graph](super::graph). Pointers that meet, in a phi, a
//! `select`, a call or memory, are unified. A cast from a named space tells the class its space. An
//! instruction that is not understood is *opaque*: what it is given escapes, and what it gives is
//! unknown. Order does not matter, so one visit of each instruction is enough. [`choose`] then
//! reads the answers off the graph.

mod calls;
mod choose;
mod memory;

use std::sync::Arc;

use super::graph::{Blame, ClassFacts, Pointer, PointsToGraph};
use super::report::{self, Need, Reason};
use super::summary::Interface;
use super::variables::is_moved;
use super::{Analysis, Position, Purpose, Summaries, is_generic};
use crate::builtins::{Feature, GENERIC_SPACE, Space};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

/// Whether callers learn about the pointers that memory holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StoredPointers {
    Shown,
    Hidden,
}

struct Inference<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    layout: &'a DataLayout,
    callees: Summaries<'a>,
    purpose: Purpose,
    graph: PointsToGraph,
    values: InstMap<Option<Pointer>>,
    interface: Interface,
    /// The pointers whose types may change.
    positions: Vec<(Position, Pointer)>,
    needs: Vec<Need>,
    errors: Vec<Diagnostic>,
    /// The size of a generic pointer, in bytes.
    word: u64,
}

pub fn run(
    function: &Arc<Function>,
    cx: &dyn Context,
    callees: Summaries,
    purpose: Purpose,
    stored: StoredPointers,
) -> Analysis {
    // A shorter lifetime, which the function's own can match.
    let callees = &|name| callees(name);
    let mut analysis = Analysis::empty(function);
    if cx.target().spaces().has_generic() {
        let mut inference = Inference::new(function, cx, callees, purpose);
        inference.visit_function();
        inference.choose_spaces(&mut analysis, stored);
    }
    let needs_scratch = |name: Symbol| match callees(name) {
        Some(summary) => summary.takes_scratch,
        None => name.builtin().is_some_and(|it| it.feature() == Some(Feature::Collectives)),
    };
    analysis.summary.takes_scratch = purpose == Purpose::Lower && function.mentions(needs_scratch);
    analysis.summary.is_kernel = function.signature.is_kernel();
    analysis
}

/// Whether memory behind such a pointer can be private, and so hold pointers that are followed.
fn is_followed(ty: Type) -> bool {
    is_generic(ty) || Space::of(ty) == Some(Space::Private)
}

/// What a pointer's type says of it.
fn stated(ty: Type) -> ClassFacts {
    Space::of(ty).map_or(ClassFacts::empty(), ClassFacts::of)
}

/// What is known of a generic pointer that is a constant.
fn origin_of(constant: &Const) -> ClassFacts {
    let expr = match &constant.kind {
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => return ClassFacts::NULL,
        ConstKind::Expr(expr) => expr,
        _ => return ClassFacts::UNKNOWN,
    };
    match (expr.op, &expr.operands[..]) {
        (Op::Cast(CastOp::AddrSpaceCast), [source]) => {
            Space::of(source.ty).map_or(ClassFacts::UNKNOWN, ClassFacts::of)
        }
        // An offset from null is an address in disguise.
        (Op::Cast(CastOp::BitCast) | Op::Gep(_), [base, ..]) if !base.is_zero() => origin_of(base),
        _ => ClassFacts::UNKNOWN,
    }
}

/// One operand of an instruction. A constant has a pointer of its own at each.
#[derive(Clone, Copy)]
struct Operand {
    user: InstId,
    position: usize,
    value: Value,
    ty: Type,
}

impl<'a> Inference<'a> {
    fn new(
        function: &'a Function,
        cx: &'a dyn Context,
        callees: Summaries<'a>,
        purpose: Purpose,
    ) -> Inference<'a> {
        let layout = &cx.target().layout;
        Inference {
            function,
            cx,
            layout,
            callees,
            purpose,
            graph: PointsToGraph::default(),
            values: function.inst_map(None),
            interface: Interface::default(),
            positions: Vec::new(),
            needs: Vec::new(),
            errors: Vec::new(),
            word: u64::from(layout.pointer_bits(GENERIC_SPACE)).div_ceil(8),
        }
    }

    fn is_lowering(&self) -> bool {
        self.purpose == Purpose::Lower
    }

    fn visit_function(&mut self) {
        let function = self.function;
        let signature = function.signature;
        for (index, &ty) in signature.params().iter().enumerate() {
            // Such a parameter points at a copy, wherever the argument does.
            let is_copy = signature.param_attributes.get(index).is_some_and(|set| {
                ["byval", "inalloca", "preallocated"].iter().any(|name| set.has(name))
            });
            let position = Position::Value(Value::param(index as u32));
            let pointer = self.interface_pointer(position, ty, is_copy);
            self.interface.params.push(pointer);
        }
        self.interface.result = self.interface_pointer(Position::Result, signature.result(), false);

        // Phis come last, so that a conflict is found where the pointers meet.
        let others = function.inst_ids().filter(|&inst| !function[inst].op.is_phi());
        let phis = function.inst_ids().filter(|&inst| function[inst].op.is_phi());
        for inst in others.chain(phis) {
            self.visit(inst);
        }
    }

    /// The pointer of a parameter or of the result, if it is followed.
    fn interface_pointer(&mut self, at: Position, ty: Type, is_copy: bool) -> Option<Pointer> {
        let is_kernel = self.function.signature.is_kernel();
        let mut facts = stated(ty);
        facts.set(ClassFacts::PARAMETER, at != Position::Result);
        facts.set(ClassFacts::USED, is_generic(ty) && self.is_lowering());
        if is_generic(ty.scalar()) && (is_kernel || ty.is_vector() || is_copy) {
            facts |= ClassFacts::UNKNOWN | ClassFacts::REPORTED;
            self.errors.push(Reason::Header.at(Place::Global(self.function.name)));
        }
        if !is_followed(ty) {
            return None;
        }
        let pointer = self.graph.fresh(facts);
        if is_generic(ty) {
            self.positions.push((at, pointer));
        }
        if is_kernel {
            self.graph.escape(pointer);
        }
        Some(pointer)
    }

    fn operand(&self, user: InstId, position: usize) -> Operand {
        let value = self.function.operands(user)[position];
        Operand { user, position, value, ty: self.function.type_of(value) }
    }

    fn operands(&self, user: InstId) -> impl Iterator<Item = Operand> + use<'a> {
        let function = self.function;
        let values = function.operands(user).iter().enumerate();
        values.map(move |(position, &value)| Operand {
            user,
            position,
            value,
            ty: function.type_of(value),
        })
    }

    /// The address of a load, a store or an atomic instruction.
    fn address_operand(&self, inst: InstId) -> Operand {
        let position = self.function[inst].op.pointer_position();
        self.operand(inst, position.expect("the instruction accesses memory"))
    }

    /// The place in the graph of an operand of pointer type.
    fn pointer(&mut self, operand: Operand) -> Pointer {
        match operand.value.kind() {
            ValueKind::Inst(inst) => {
                *self.values[inst].get_or_insert_with(|| self.graph.fresh(ClassFacts::empty()))
            }
            ValueKind::Param(index) => self.interface.params[index as usize]
                .unwrap_or_else(|| self.graph.fresh(stated(operand.ty))),
            ValueKind::Const(id) => self.constant_pointer(operand, &self.function[id]),
            ValueKind::Block(_) => unreachable!("a block is no pointer"),
        }
    }

    fn constant_pointer(&mut self, operand: Operand, constant: &Const) -> Pointer {
        let facts = match self.purpose {
            // The lowering has turned all other generic constants into instructions.
            Purpose::Lower if is_generic(constant.ty) => ClassFacts::NULL,
            Purpose::Lower if is_moved(constant, self.cx) => ClassFacts::of(Space::Constant),
            Purpose::Optimize if is_generic(constant.ty) => {
                let facts = origin_of(constant);
                let pointer = self.graph.fresh(facts);
                if facts != ClassFacts::NULL {
                    self.graph.escape(pointer);
                }
                return pointer;
            }
            _ if constant.is_zero() || constant.is_undefined() => {
                return self.graph.fresh(stated(constant.ty));
            }
            // Any function can reach what a constant points at.
            _ => return self.unseen(constant.ty),
        };
        let pointer = self.graph.fresh(facts);
        self.need(operand.user, Position::Operand(operand.user, operand.position), pointer);
        pointer
    }

    /// A pointer of a named space, to memory of which nothing is known.
    fn unseen(&mut self, ty: Type) -> Pointer {
        let pointer = self.graph.fresh(stated(ty));
        self.graph.escape(pointer);
        pointer
    }

    /// Says that the type at a position is to follow the pointer's space.
    fn need(&mut self, inst: InstId, position: Position, pointer: Pointer) {
        self.positions.push((position, pointer));
        if self.is_lowering() {
            self.graph.learn(pointer, ClassFacts::USED);
            self.needs.push(Need { inst, pointer });
        }
    }

    /// Notes what an instruction makes of an operand, if that is a generic pointer.
    fn mark(&mut self, operand: Operand, facts: ClassFacts) {
        if !operand.value.is_const() && is_generic(operand.ty) {
            let pointer = self.pointer(operand);
            self.graph.learn(pointer, facts);
        }
    }

    /// Notes that memory is accessed through an operand.
    fn mark_accessed(&mut self, operand: Operand) {
        self.mark(operand, ClassFacts::USED | ClassFacts::MATTERS);
    }

    /// Gives an instruction its result. An earlier use may have made a place for that already.
    fn define(&mut self, inst: InstId, pointer: Pointer) {
        match self.values[inst] {
            Some(early) => self.graph.unify(early, pointer),
            None => self.values[inst] = Some(pointer),
        }
        if is_generic(self.function[inst].ty) {
            self.need(inst, Position::Value(inst.into()), pointer);
        }
    }

    /// Whether the type of an operand or of the result passes a test.
    fn has_type(&self, inst: InstId, test: impl Fn(Type) -> bool) -> bool {
        self.operands(inst).any(|operand| test(operand.ty)) || test(self.function[inst].ty)
    }

    fn visit(&mut self, inst: InstId) {
        let Inst { op, ty, .. } = self.function[inst];
        let may_hold_pointer = |ty: Type| ty.scalar().is_pointer() || ty.is_aggregate();
        if op.is_debug() || op.signature().is_none() && !self.has_type(inst, may_hold_pointer) {
            return;
        }
        self.graph.blame = Some(Blame { inst, place: Place::of(self.function, inst) });
        if self.has_type(inst, |ty| ty.is_vector() && ty.scalar().is_pointer()) {
            return self.visit_opaque(inst, Reason::Operation(op.keyword()));
        }
        match op {
            Op::Alloca(contents, _) if !is_generic(ty) => self.visit_alloca(inst, contents),
            Op::Gep(_) => self.visit_gep(inst),
            Op::Cast(CastOp::BitCast) | Op::Freeze | Op::Phi | Op::Select if ty.is_pointer() => {
                self.visit_merge(inst);
            }
            Op::Cast(CastOp::AddrSpaceCast) => self.visit_space_cast(inst),
            Op::Cast(CastOp::IntToPtr) => self.visit_opaque(inst, Reason::Integer),
            Op::ICmp(_) => self.visit_inspection(inst),
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) if self.is_lowering() => {
                self.visit_inspection(inst);
            }
            Op::Load(access) => self.visit_load(inst, access),
            Op::Store(access) => self.visit_store(inst, access),
            Op::AtomicRmw(..) | Op::CmpXchg(..) => self.visit_atomic(inst),
            Op::Call(signature) => self.visit_call(inst, signature),
            Op::Ret if let Some(result) = self.interface.result => {
                let returned = self.pointer(self.operand(inst, 0));
                self.graph.unify(result, returned);
            }
            _ => self.visit_opaque(inst, Reason::Operation(op.keyword())),
        }
    }

    /// An instruction whose result is one of its pointers.
    fn visit_merge(&mut self, inst: InstId) {
        let operands = self.operands(inst).filter(|operand| operand.ty.is_pointer());
        let pointers: Vec<Pointer> = operands.map(|operand| self.pointer(operand)).collect();
        let first = match pointers.first() {
            Some(&first) => first,
            None => self.graph.fresh(stated(self.function[inst].ty)),
        };
        for other in pointers {
            self.graph.unify(first, other);
        }
        self.define(inst, first);
    }

    fn visit_space_cast(&mut self, cast: InstId) {
        let source = self.operand(cast, 0);
        if !is_generic(self.function[cast].ty) {
            self.visit_conversion(source);
        } else if Space::of(source.ty).is_some() {
            let pointer = self.pointer(source);
            self.define(cast, pointer);
        } else {
            self.visit_opaque(cast, Reason::Operation(self.function[cast].op.keyword()));
        }
    }

    /// A cast of `source` to a named space, which need not be the pointer's own.
    fn visit_conversion(&mut self, source: Operand) {
        let ty = self.function[source.user].ty;
        let pointer = self.pointer(source);
        self.graph.learn(pointer, ClassFacts::MATTERS);
        if is_followed(ty) {
            self.graph.escape(pointer);
        }
        let result = self.unseen(ty);
        self.define(source.user, result);
    }

    fn visit_atomic(&mut self, inst: InstId) {
        let address = self.address_operand(inst);
        self.mark_accessed(address);
        let mut values = self.operands(inst).filter(|it| it.position != address.position);
        if self.is_lowering() && !values.any(|value| value.ty.is_pointer()) {
            self.visit_inspection(inst);
        } else {
            self.visit_opaque(inst, Reason::Operation(self.function[inst].op.keyword()));
        }
    }

    /// An instruction that uses its pointers, and keeps none.
    fn visit_inspection(&mut self, inst: InstId) {
        for operand in self.operands(inst) {
            if operand.value.is_const() && operand.ty.is_pointer() {
                // The constant may need a new type.
                self.pointer(operand);
            }
            self.mark(operand, ClassFacts::MATTERS);
        }
    }

    /// An instruction that may do anything with its pointers, so they cannot be generic.
    fn visit_opaque(&mut self, inst: InstId, reason: Reason) {
        let has_generic = self.has_type(inst, |ty| is_generic(ty.scalar()));
        if has_generic && self.is_lowering() {
            self.errors.push(reason.at(report::place(self.function, inst)));
        }
        for operand in self.operands(inst).filter(|operand| operand.ty.is_pointer()) {
            let pointer = self.pointer(operand);
            self.graph.escape(pointer);
        }
        let ty = self.function[inst].ty;
        if ty.is_pointer() {
            let result = self.unseen(ty);
            if has_generic {
                self.graph.learn(result, ClassFacts::UNKNOWN | ClassFacts::REPORTED);
            }
            self.define(inst, result);
        }
    }
}
