//! Turns a function's instructions into constraints on its pointers.

mod calls;
mod memory;

use std::sync::Arc;

use super::graph::{Facts, Graph, Pointer};
use super::report::{self, Reason};
use super::*;
use crate::builtins::{Feature, version2_builtin};
use crate::diagnostic::Place;

/// Each call copies its callee's summary, so they could double at every level.
const MAX_SUMMARY_OBJECTS: usize = 4096;

struct Inference<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    callees: Summaries<'a>,
    purpose: Purpose,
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
    purpose: Purpose,
    hides_memory: bool,
) -> Analysis {
    let callees = &|name| callees(name);
    let mut analysis = Analysis::empty(function);
    if has_spir_spaces(cx.target()) {
        let mut inference = Inference {
            function,
            cx,
            callees,
            purpose,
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
    analysis.summary.takes_scratch = purpose == Purpose::Lower && function.mentions(needs_scratch);
    analysis.summary.is_kernel = function.signature.is_kernel();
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
    fn is_lowering(&self) -> bool {
        self.purpose == Purpose::Lower
    }

    fn header(&mut self) {
        let signature = self.function.signature;
        let params = (0..).map(|index| Position::Value(Value::param(index)));
        let params = params.zip(signature.params().iter().copied());
        let all = params.chain([(Position::Result, signature.result())]);
        for (index, (position, ty)) in all.enumerate() {
            // Such a parameter points at a copy, wherever the argument does.
            let is_copy = signature.param_attributes.get(index).is_some_and(|set| {
                ["byval", "inalloca", "preallocated"].iter().any(|name| set.has(name))
            });
            let mut facts = stated(ty);
            facts.set(Facts::PARAMETER, position != Position::Result);
            facts.set(Facts::USED, is_generic(ty) && self.is_lowering());
            if is_generic(ty.scalar()) && (signature.is_kernel() || ty.is_vector() || is_copy) {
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
            ValueKind::Const(id) if !self.is_lowering() && is_generic(ty) => {
                let facts = origin_of(&self.function[id]);
                let pointer = self.graph.fresh(facts);
                if facts != Facts::NULL {
                    self.graph.escape(pointer);
                }
                pointer
            }
            ValueKind::Const(id)
                if is_generic(ty)
                    || self.is_lowering() && is_moved(&self.function[id], self.cx) =>
            {
                let facts = if is_generic(ty) { Facts::NULL } else { Facts::of(Space::Constant) };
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
        self.positions.push((position, pointer));
        if self.is_lowering() {
            self.graph.learn(pointer, Facts::USED);
            self.needs.push((inst, pointer));
        }
    }

    /// Notes what the instruction makes of an operand, if that is a generic pointer.
    fn mark(&mut self, user: InstId, index: usize, facts: Facts) {
        if !self.function.operands(user)[index].is_const() && is_generic(self.type_at(user, index))
        {
            let pointer = self.operand(user, index);
            self.graph.learn(pointer, facts);
        }
    }

    /// An operand through which memory is accessed.
    fn access(&mut self, user: InstId, index: usize) {
        self.mark(user, index, Facts::USED | Facts::MATTERS);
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
                if self.is_lowering() {
                    self.spoil_unions(pointer, contents);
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
            Op::ICmp(_) => self.inspect(inst),
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) if self.is_lowering() => {
                self.inspect(inst)
            }
            Op::Load(_) => self.load(inst),
            Op::Store(_) => self.store(inst),
            Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                self.access(inst, 0);
                match self.is_lowering() && !self.type_at(inst, 1).is_pointer() {
                    true => self.inspect(inst),
                    false => self.opaque(inst, Reason::Operation(op.keyword())),
                }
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
            self.mark(inst, index, Facts::MATTERS);
        }
    }

    /// A cast to a named space, which need not be the pointer's own.
    fn convert(&mut self, inst: InstId, index: usize) {
        let (source, ty) = (self.operand(inst, index), self.function[inst].ty);
        self.graph.learn(source, Facts::MATTERS);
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
            if self.is_lowering() {
                self.errors.push(reason.at(report::place(self.function, inst)));
            }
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
        hides_memory |= self.graph.objects.len() > MAX_SUMMARY_OBJECTS
            && Summary::of(&self.graph, &self.interface, |_| false).0.objects.len()
                > MAX_SUMMARY_OBJECTS;
        if hides_memory {
            self.interface.iter().flatten().for_each(|&pointer| self.graph.escape(pointer));
        }
        self.graph.close();
        match self.purpose {
            Purpose::Lower => self.choose_all(analysis),
            Purpose::Optimize => self.choose_proven(analysis),
        }
    }

    /// Gives every pointer a space, or else an error.
    fn choose_all(mut self, analysis: &mut Analysis) {
        self.find_moved_pointers();
        let (function, signature) = (self.function, self.function.signature);
        if let Some(&(inst, _)) = self.needs.first().filter(|_| !has_one_width(self.cx.target())) {
            self.errors.push(Reason::Widths.at(report::place(function, inst)));
        }
        self.errors.extend(report::conflicts(function, &mut self.graph, &self.needs, &self.values));

        // The spaces in the signature are in the key whatever is known of them.
        let types = signature.params().iter().copied().chain([signature.result()]);
        let generic = types
            .zip(&self.interface)
            .filter(|entry| is_generic(entry.0) && !signature.is_kernel());
        let generic: Vec<usize> =
            generic.filter_map(|entry| Some(self.graph.class((*entry.1)?))).collect();
        let (summary, visible) = Summary::of(&self.graph, &self.interface, |class| {
            let facts = self.graph.classes[class].facts;
            facts.contains(Facts::USED) && facts.is_open() || generic.contains(&class)
        });
        self.needs.retain(|need| !visible.contains_key(&self.graph.class(need.1)));
        self.errors.extend(report::without_origin(function, &mut self.graph, &self.needs));
        for (position, pointer) in self.positions {
            let (class, facts) = (self.graph.class(pointer), self.graph.facts(pointer));
            let choice = match (facts.spaces().next(), visible.get(&class)) {
                // Local memory allows the most, so this leads to no further errors.
                _ if facts.is_bad() => Choice::Fixed(Space::Local),
                (Some(space), _) => Choice::Fixed(space),
                (None, Some(&Some(index))) => Choice::Key(index),
                // It is only ever null, or only passed on, and so fits any space.
                (None, _) => Choice::Fixed(Space::Global),
            };
            analysis.choices.insert(position, choice);
        }
        (analysis.summary, analysis.errors) = (summary, self.errors);
    }

    /// A caller may add any space to a class that it can see, so only callers decide those.
    fn choose_proven(self, analysis: &mut Analysis) {
        let (summary, visible) = Summary::of(&self.graph, &self.interface, |class| {
            let facts = self.graph.classes[class].facts;
            facts.contains(Facts::USED) && !facts.is_bad()
        });
        for (position, pointer) in self.positions {
            let facts = self.graph.facts(pointer);
            let choice = match visible.get(&self.graph.class(pointer)) {
                Some(place) => place.map(Choice::Key),
                None => facts.spaces().next().filter(|_| !facts.is_bad()).map(Choice::Fixed),
            };
            analysis.choices.extend(choice.map(|choice| (position, choice)));
        }
        analysis.summary = summary;
    }
}

/// What is known of a generic pointer that is a constant.
fn origin_of(constant: &Const) -> Facts {
    match &constant.kind {
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => Facts::NULL,
        ConstKind::Expr(expr) if expr.op == Op::Cast(CastOp::AddrSpaceCast) => {
            Space::of(expr.operands[0].ty).map_or(Facts::UNKNOWN, Facts::of)
        }
        ConstKind::Expr(expr)
            if matches!(expr.op, Op::Cast(CastOp::BitCast) | Op::Gep(_))
                && !expr.operands[0].is_zero() =>
        {
            origin_of(&expr.operands[0])
        }
        _ => Facts::UNKNOWN,
    }
}
