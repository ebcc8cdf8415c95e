//! Turns a function's instructions into constraints on its pointers.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{Facts, Graph, Pointer};
use super::report::{self, Reason};
use super::types::{has_union, holds};
use super::*;
use crate::analysis::{Step, gep_steps};
use crate::opencl::{Feature, has_generic_overload, version2_builtin};

/// A longer copy is taken to move any word to any other.
const MAX_COPIED_WORDS: u64 = 128;
/// Each call copies its callee's summary, so they could double at every level.
const MAX_SUMMARY_OBJECTS: usize = 4096;

struct Inference<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    callees: Summaries<'a>,
    graph: Graph,
    /// By instruction.
    values: Vec<Option<Pointer>>,
    /// Each parameter, and then the result.
    interface: Vec<Option<Pointer>>,
    /// The pointers whose types may change.
    positions: Vec<(Position, Pointer)>,
    /// Each instruction that needs the space of a pointer.
    needs: Vec<(InstId, Pointer)>,
    errors: Vec<Diagnostic>,
    word: u64,
}

/// With `hides_memory`, callers learn nothing about the pointers that memory holds.
pub fn run(
    function: &Arc<Function>,
    cx: &dyn Context,
    callees: Summaries,
    hides_memory: bool,
) -> Analysis {
    let callees = &|name| callees(name);
    let mut analysis = Analysis {
        summary: Summary::default(),
        function: function.clone(),
        choices: FxHashMap::default(),
        errors: Vec::new(),
    };
    if is_spir(cx.target()) {
        let mut inference = Inference {
            function,
            cx,
            callees,
            graph: Graph::default(),
            values: vec![None; function.inst_count()],
            interface: Vec::new(),
            positions: Vec::new(),
            needs: Vec::new(),
            errors: Vec::new(),
            word: u64::from(cx.target().layout.pointer_bits(GENERIC_SPACE)).div_ceil(8),
        };
        inference.header();
        // Phis come last, so that a conflict is found where the pointers meet.
        let (phis, others): (Vec<_>, Vec<_>) =
            function.inst_ids().partition(|&inst| function[inst].op == Op::Phi);
        others.into_iter().chain(phis).for_each(|inst| inference.visit(inst));
        inference.solve(&mut analysis, hides_memory);
    }
    let needs_scratch = |name: Symbol| match callees(name) {
        Some(summary) => summary.takes_scratch,
        None => version2_builtin(name.as_str()).is_some_and(|it| it.1 == Feature::Collectives),
    };
    analysis.summary.takes_scratch =
        !function.signature.is_kernel() && function.mentions(needs_scratch);
    analysis
}

/// Whether memory behind such a pointer can be private, and so hold pointers that are followed.
fn is_followed(ty: Type) -> bool {
    is_generic(ty) || Space::of(ty) == Some(Space::Private)
}

/// What a pointer's type says of it.
fn stated(ty: Type) -> Facts {
    Space::of(ty).map_or(Facts::empty(), Facts::of)
}

impl Inference<'_> {
    fn header(&mut self) {
        let signature = self.function.signature;
        let params = (0..).map(|index| Position::Value(Value::param(index)));
        let params = params.zip(signature.params().iter().copied());
        for (position, ty) in params.chain([(Position::Result, signature.result())]) {
            let mut facts = stated(ty);
            facts.set(Facts::PARAMETER, position != Position::Result);
            facts.set(Facts::USED, is_generic(ty));
            if is_generic(ty.scalar()) && (signature.is_kernel() || ty.is_vector()) {
                facts |= Facts::UNKNOWN | Facts::REPORTED;
                self.errors.push(Reason::Header.at(Place::Global(self.function.name)));
            }
            let pointer = is_followed(ty).then(|| self.graph.fresh(facts));
            self.positions.extend(pointer.filter(|_| is_generic(ty)).map(|it| (position, it)));
            pointer
                .filter(|_| signature.is_kernel())
                .into_iter()
                .for_each(|it| self.graph.escape(it));
            self.interface.push(pointer);
        }
    }

    /// An operand of pointer type.
    fn operand(&mut self, user: InstId, index: usize) -> Pointer {
        let value = self.function.operands(user)[index];
        let ty = self.function.type_of(value);
        match value.kind() {
            ValueKind::Inst(inst) => {
                *self.values[inst.index()].get_or_insert_with(|| self.graph.fresh(Facts::empty()))
            }
            ValueKind::Param(index) => {
                self.interface[index as usize].unwrap_or_else(|| self.graph.fresh(stated(ty)))
            }
            ValueKind::Const(id) if is_generic(ty) || is_moved(&self.function[id], self.cx) => {
                let facts =
                    if is_generic(ty) { Facts::empty() } else { Facts::of(Space::Constant) };
                let pointer = self.graph.fresh(facts);
                self.need(user, Position::Operand(user, index), pointer);
                pointer
            }
            // Any function can reach what a constant points at.
            ValueKind::Const(id)
                if self.function[id].is_zero() || self.function[id].is_undefined() =>
            {
                self.graph.fresh(stated(ty))
            }
            _ => self.unseen(ty),
        }
    }

    fn type_at(&self, user: InstId, index: usize) -> Type {
        self.function.type_of(self.function.operands(user)[index])
    }

    /// A pointer of a named space, to memory of which nothing is known.
    fn unseen(&mut self, ty: Type) -> Pointer {
        let pointer = self.graph.fresh(stated(ty));
        self.graph.escape(pointer);
        pointer
    }

    fn need(&mut self, inst: InstId, position: Position, pointer: Pointer) {
        self.graph.learn(pointer, Facts::USED);
        self.positions.push((position, pointer));
        self.needs.push((inst, pointer));
    }

    fn define(&mut self, inst: InstId, pointer: Pointer) {
        match self.values[inst.index()] {
            Some(early) => self.graph.unify(early, pointer),
            None => self.values[inst.index()] = Some(pointer),
        }
        if is_generic(self.function[inst].ty) {
            self.need(inst, Position::Value(inst.into()), pointer);
        }
    }

    fn visit(&mut self, inst: InstId) {
        let function = self.function;
        let (op, ty, operands) = (function[inst].op, function[inst].ty, function.operands(inst));
        let types = || operands.iter().map(|&value| function.type_of(value)).chain([ty]);
        let is_relevant = |ty: Type| ty.scalar().is_pointer() || ty.is_aggregate();
        if op.is_debug() || !types().any(is_relevant) && op.signature().is_none() {
            return;
        }
        self.graph.reason = Some((inst, Place::of(function, inst)));
        if types().any(|ty| ty.is_vector() && ty.scalar().is_pointer()) {
            return self.opaque(inst, Reason::Operation(op.keyword()));
        }
        match op {
            Op::Alloca(contents, _) if !is_generic(ty) => {
                let pointer = self.graph.fresh(stated(ty));
                // Only through a union may numbers of any type overwrite a pointer.
                if has_union(contents) {
                    self.graph.escape(pointer);
                }
                self.define(inst, pointer);
            }
            Op::Gep(source) => self.gep(inst, source),
            Op::Cast(CastOp::BitCast) | Op::Freeze | Op::Phi | Op::Select if ty.is_pointer() => {
                let pointers: Vec<Pointer> = (0..operands.len())
                    .filter(|&index| function.type_of(operands[index]).is_pointer())
                    .map(|index| self.operand(inst, index))
                    .collect();
                let first =
                    pointers.first().copied().unwrap_or_else(|| self.graph.fresh(stated(ty)));
                pointers.into_iter().for_each(|other| self.graph.unify(first, other));
                self.define(inst, first);
            }
            Op::Cast(CastOp::AddrSpaceCast)
                if is_generic(ty) && Space::of(self.type_at(inst, 0)).is_some() =>
            {
                let source = self.operand(inst, 0);
                self.define(inst, source);
            }
            Op::Cast(CastOp::AddrSpaceCast) if !is_generic(ty) => self.convert(inst, 0),
            Op::Cast(CastOp::IntToPtr) => self.opaque(inst, Reason::Integer),
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) | Op::ICmp(_) => self.inspect(inst),
            Op::Load(_) => self.load(inst),
            Op::Store(_) => self.store(inst),
            Op::AtomicRmw(..) | Op::CmpXchg(..) if !self.type_at(inst, 1).is_pointer() => {
                self.inspect(inst)
            }
            Op::Call(_) => self.call(inst),
            Op::Ret if let Some(&Some(result)) = self.interface.last() => {
                let returned = self.operand(inst, 0);
                self.graph.unify(result, returned);
            }
            _ => self.opaque(inst, Reason::Operation(op.keyword())),
        }
    }

    /// An instruction that uses its pointers, and keeps none.
    fn inspect(&mut self, inst: InstId) {
        for index in 0..self.function.operands(inst).len() {
            if self.function.operands(inst)[index].is_const()
                && self.type_at(inst, index).is_pointer()
            {
                self.operand(inst, index);
            }
        }
    }

    /// A cast to a named space, which need not be the pointer's own.
    fn convert(&mut self, inst: InstId, index: usize) {
        let (source, ty) = (self.operand(inst, index), self.function[inst].ty);
        if is_followed(ty) {
            self.graph.escape(source);
        }
        let result = self.unseen(ty);
        self.define(inst, result);
    }

    /// An instruction that may do anything with its pointers, so they cannot be generic.
    fn opaque(&mut self, inst: InstId, reason: Reason) {
        let (ty, mut lost) = (self.function[inst].ty, Facts::empty());
        let operands = 0..self.function.operands(inst).len();
        if operands
            .clone()
            .map(|index| self.type_at(inst, index))
            .chain([ty])
            .any(|ty| is_generic(ty.scalar()))
        {
            self.errors.push(reason.at(report::place(self.function, inst)));
            lost = Facts::UNKNOWN | Facts::REPORTED;
        }
        for index in operands {
            if self.type_at(inst, index).is_pointer() {
                let pointer = self.operand(inst, index);
                self.graph.escape(pointer);
            }
        }
        if ty.is_pointer() {
            let result = self.unseen(ty);
            self.graph.learn(result, lost);
            self.define(inst, result);
        }
    }

    /// Whether C lets a store of this type write a pointer's bytes, or LLVM copies pointers so.
    fn may_carry_pointer(&self, ty: Type) -> bool {
        ty.scalar() == Type::I8
            || !ty.scalar().is_float() && self.cx.target().layout.store_size(ty) >= Some(self.word)
    }

    fn gep(&mut self, inst: InstId, source: Type) {
        let (function, mut pointer) = (self.function, self.operand(inst, 0));
        if !is_followed(function[inst].ty) {
            return self.define(inst, pointer);
        }
        let constant = |&index: &Value| function.as_const(index).and_then(Const::as_signed);
        let indices = function.operands(inst)[1..].iter().map(constant);
        let steps = gep_steps(&self.cx.target().layout, source, indices.clone());
        let mut element = source;
        for (depth, (step, index)) in steps.zip(indices).enumerate() {
            if depth > 0 {
                element = element.member(index.unwrap_or(0) as u64).unwrap_or(element);
            }
            match (step, index) {
                (Some(Step::Field { offset }), _) => pointer = pointer.plus(offset as i64),
                (Some(Step::Element { size }), Some(index)) => {
                    pointer = pointer.plus(index.wrapping_mul(size as i64));
                }
                // An index into an array of numbers says nothing about the pointers beside it.
                (Some(Step::Element { .. }), None)
                    if !holds(element, Type::is_pointer)
                        && (depth > 0 || !self.may_carry_pointer(element)) =>
                {
                    pointer = self.graph.detached(pointer);
                }
                (Some(Step::Element { size }), None) => self.graph.fold(pointer, size),
                (None, _) => self.graph.fold(pointer, 1),
            }
        }
        self.define(inst, pointer);
    }

    /// Whether an operand points into a constant whose only pointers are null.
    fn points_at_nulls(&self, user: InstId, index: usize) -> bool {
        fn has_address(constant: &Const) -> bool {
            constant.ty.is_pointer() && !constant.is_zero() && !constant.is_undefined()
                || constant.children().iter().any(has_address)
        }
        variable_behind(self.function, self.function.operands(user)[index])
            .and_then(|name| self.cx.variable(name)?.constant_value())
            .is_some_and(|value| holds(value.ty, is_followed) && !has_address(value))
    }

    fn load(&mut self, inst: InstId) {
        let (address, ty) = (self.operand(inst, 0), self.function[inst].ty);
        if is_followed(ty) {
            let loaded = match self.points_at_nulls(inst, 0) {
                true => self.graph.fresh(Facts::empty()),
                false => self.graph.slot(address),
            };
            self.graph.learn(loaded, stated(ty));
            self.define(inst, loaded);
        } else if ty.is_pointer() {
            let loaded = self.graph.fresh(stated(ty));
            self.define(inst, loaded);
        } else if holds(ty, is_followed) {
            self.graph.escape(address);
        }
    }

    fn store(&mut self, inst: InstId) {
        let (address, ty) = (self.operand(inst, 1), self.type_at(inst, 0));
        let stored = ty.is_pointer().then(|| self.operand(inst, 0));
        let constant = self.function.as_const(self.function.operands(inst)[0]);
        if let Some(stored) = stored.filter(|_| is_followed(ty)) {
            let slot = self.graph.slot(address);
            self.graph.unify(slot, stored);
            self.needs.push((inst, stored));
        } else if is_followed(self.type_at(inst, 1))
            && self.may_carry_pointer(ty)
            && !constant.is_some_and(|constant| constant.is_zero() || constant.is_undefined())
        {
            let size = self.cx.target().layout.store_size(ty);
            for offset in self.offsets(&[address], size, self.word) {
                let slot = self.graph.slot(address.plus(offset));
                self.graph.learn(slot, Facts::UNKNOWN);
            }
        }
    }

    /// The offsets at which a pointer may lie in `size` bytes from each of `starts`.
    fn offsets(&mut self, starts: &[Pointer], size: Option<u64>, step: u64) -> Vec<i64> {
        let count = size.map(|size| size.div_ceil(step)).filter(|&count| count <= MAX_COPIED_WORDS);
        if count.is_none() {
            starts.iter().for_each(|&start| self.graph.fold(start, step));
        }
        (0..count.unwrap_or(1)).map(|index| (index * step) as i64).collect()
    }

    fn call(&mut self, call: InstId) {
        let (function, ty) = (self.function, self.function[call].ty);
        if let Some(summary) = called_definition(function, call, self.cx).and_then(self.callees) {
            return self.call_definition(call, summary);
        }
        let is_declared = |name: &Symbol| self.cx.header(*name).is_some_and(|it| !it.is_definition);
        let Some(callee) = function.callee(call).filter(is_declared) else {
            return self.opaque(call, Reason::Indirect);
        };
        let (name, arguments) = (callee.as_str(), function.arguments(call));
        let builtin = version2_builtin(name).map(|builtin| builtin.1);
        match arguments {
            _ if builtin == Some(Feature::GenericPointers)
                && Space::of(ty).is_some()
                && arguments.len() == 1
                && self.type_at(call, 1).is_pointer() =>
            {
                self.convert(call, 1)
            }
            _ if ty.is_pointer() && builtin.is_none() => {
                self.opaque(call, Reason::Declaration(callee))
            }
            &[_, _, length, _]
                if (name.starts_with("llvm.memcpy.") || name.starts_with("llvm.memmove."))
                    && (1..=2).all(|index| self.type_at(call, index).is_pointer()) =>
            {
                self.copy(call, function.as_int(length));
            }
            _ if builtin.is_some() || keeps_no_pointer(name) => {
                self.inspect(call);
                // It can copy the bytes of a pointer, at an offset of its own.
                if let Some(&pointer) = arguments.last()
                    && crate::opencl::base_name(name).starts_with("vstore")
                    && is_followed(function.type_of(pointer))
                {
                    let written = self.operand(call, arguments.len());
                    self.graph.escape(written);
                }
                if ty.is_pointer() {
                    let result = self.unseen(ty);
                    self.define(call, result);
                }
            }
            _ => self.opaque(call, Reason::Declaration(callee)),
        }
    }

    fn copy(&mut self, call: InstId, size: Option<u64>) {
        let (to, from) = (self.operand(call, 1), self.operand(call, 2));
        if self.points_at_nulls(call, 2)
            || !(1..=2).any(|index| is_followed(self.type_at(call, index)))
        {
            return;
        }
        let attributes = self.function[call].op.signature().map(|it| it.param_attributes[0]);
        let align = match attributes.and_then(|attributes| attributes.get("align")) {
            Some(AttributeValue::Int(align)) => align.clamp(1, self.word),
            _ => 1,
        };
        for offset in self.offsets(&[to, from], size, align) {
            let [written, read] = [to, from].map(|start| self.graph.slot(start.plus(offset)));
            self.graph.unify(written, read);
        }
    }

    fn call_definition(&mut self, call: InstId, summary: &Summary) {
        let first = summary.instantiate(&mut self.graph);
        let here = |pointer: Pointer| Pointer { object: pointer.object + first, ..pointer };
        let (result, params) = summary.interface.split_last().unwrap_or((&None, &[]));
        let fixed = self.function[call].op.signature().map_or(0, |it| it.params().len());
        for index in 1..self.function.operands(call).len() {
            let ty = self.type_at(call, index);
            let Some(argument) = ty.is_pointer().then(|| self.operand(call, index)) else {
                continue;
            };
            if index > fixed {
                self.graph.escape(argument);
            } else if let Some(&Some(param)) = params.get(index - 1) {
                self.graph.unify(here(param), argument);
            }
        }
        for (index, &pointer) in summary.key.iter().enumerate() {
            self.positions.push((Position::Callee(call, index), here(pointer)));
        }
        let used =
            summary.objects.iter().map(|it| summary.classes[it.class].facts.contains(Facts::USED));
        let used = used.zip(first..).filter(|entry| entry.0);
        self.needs.extend(used.map(|(_, object)| (call, Pointer { object, offset: 0 })));
        let ty = self.function[call].ty;
        if ty.is_pointer() {
            let result = result.map_or_else(|| self.graph.fresh(stated(ty)), here);
            self.define(call, result);
        }
    }

    /// A `global` pointer changes its type if it points into a variable that moves.
    fn find_moved_pointers(&mut self) {
        for inst in self.function.inst_ids() {
            if let Some(pointer) = self.values[inst.index()]
                && Space::of(self.function[inst].ty) == Some(Space::Global)
                && self.graph.facts(pointer).contains(Facts::of(Space::Constant))
            {
                self.need(inst, Position::Value(inst.into()), pointer);
            }
        }
    }

    fn solve(mut self, analysis: &mut Analysis, mut hides_memory: bool) {
        self.find_moved_pointers();
        let signature = self.function.signature;
        let types = signature.params().iter().copied().chain([signature.result()]);
        let generic = types
            .zip(&self.interface)
            .filter(|entry| is_generic(entry.0) && !signature.is_kernel());
        let generic: Vec<Pointer> = generic.filter_map(|entry| *entry.1).collect();
        hides_memory |= self.graph.objects.len() > MAX_SUMMARY_OBJECTS
            && Summary::of(&self.graph, &self.interface, &generic).0.objects.len()
                > MAX_SUMMARY_OBJECTS;
        if hides_memory {
            self.interface.iter().flatten().for_each(|&pointer| self.graph.escape(pointer));
        }
        self.graph.close();
        let widths = Space::ALL.map(|space| self.cx.target().layout.pointer_bits(space as u32));
        if let Some(&(inst, _)) = self.needs.first().filter(|_| widths != [self.word as u32 * 8; 4])
        {
            self.errors.push(Reason::Widths.at(report::place(self.function, inst)));
        }
        self.errors.extend(report::conflicts(
            self.function,
            &mut self.graph,
            &self.needs,
            &self.values,
        ));

        let (summary, key) = Summary::of(&self.graph, &self.interface, &generic);
        for (position, pointer) in self.positions {
            let (class, facts) = (self.graph.class(pointer), self.graph.facts(pointer));
            let choice = match facts.spaces().next() {
                // Local memory allows the most, so this leads to no further errors.
                _ if facts.is_bad() => Choice::Fixed(Space::Local),
                Some(space) => Choice::Fixed(space),
                // What is only ever null fits any space.
                None => key
                    .iter()
                    .position(|&it| it == class)
                    .map_or(Choice::Fixed(Space::Global), Choice::Key),
            };
            analysis.choices.insert(position, choice);
        }
        (analysis.summary, analysis.errors) = (summary, self.errors);
    }
}

/// Whether a declared function takes pointers of any space, and does not keep them.
fn keeps_no_pointer(name: &str) -> bool {
    let intrinsics = ["llvm.lifetime.", "llvm.memset.", "llvm.prefetch.", "llvm.objectsize."];
    name == "printf"
        || intrinsics.iter().any(|it| name.starts_with(it))
        || has_generic_overload(name)
}
