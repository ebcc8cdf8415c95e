//! Constant propagation and points-to analysis, as one pass over a function.
//!
//! Blocks are visited in the dominator tree's preorder, so each value is known before its uses,
//! except round a loop. There a number is taken to change, and a pointer to move within its object.
//! The second guess is checked at the end: a phi that refutes it is said to *wander*, and the pass
//! is run again without the guess.
//!
//! On its way the pass [lists the accesses](super::accesses) to each object.

use rustc_hash::FxHashSet;

use super::FunctionModel;
use super::control_flow::DecidedBranch;
use super::known::{KnownValue, ValueFacts};
use super::objects::{AccessKind, Allocation, ObjectBase, Objects};
use super::values::SsaValue;
use crate::analysis::{Root, constant_address, constant_offset, derives_pointer};
use crate::ir::*;
use crate::lints::symbolic::Operation;

pub(super) struct Propagation<'m, 'a> {
    pub model: &'m mut FunctionModel<'a>,
    pub function: &'a Function,
    /// The phis of loops that are known not to stay in one object.
    wandering: &'m mut FxHashSet<SsaValue>,
    /// The phis that were met, whose entries are checked at the end.
    phis: Vec<SsaValue>,
}

impl<'m, 'a> Propagation<'m, 'a> {
    /// Returns the branches that turned out to go one way only. The results hold if there are
    /// none, and `wandering` has not grown.
    pub fn run(
        model: &'m mut FunctionModel<'a>,
        wandering: &'m mut FxHashSet<SsaValue>,
    ) -> Vec<DecidedBranch> {
        let function = model.function;
        model.objects = Objects::of_params(function, model.layout);
        model.accesses.clear();
        model.known = ValueFacts {
            insts: function.inst_map(KnownValue::Nothing),
            phis: filled_map(model.variables.ssa.phis.len(), KnownValue::Nothing),
            consts: function.const_map(KnownValue::Nothing),
        };
        let mut pass = Propagation { model, function, wandering, phis: Vec::new() };
        for (constant, id) in function.consts().iter().zip(0..) {
            pass.model.known.consts[ConstId(id)] = pass.constant(constant);
        }
        let mut decided = Vec::new();
        for position in 0..pass.model.flow.dominators.preorder.len() {
            let block = pass.model.flow.dominators.preorder[position];
            pass.block(block);
            decided.extend(pass.decided_branch(block));
        }
        pass.check_phis();
        decided
    }

    fn block(&mut self, block: BlockId) {
        for position in 0..self.model.variables.ssa.phis_in(block).len() {
            let phi = self.model.variables.ssa.phis_in(block)[position];
            if self.model.variables.live_phis.contains(phi) {
                self.model.known.phis[phi] = self.phi(SsaValue::VariablePhi(phi));
            }
        }
        for &inst in &self.function[block].insts {
            self.model.known.insts[inst] = self.instruction(inst);
        }
    }

    fn decided_branch(&self, block: BlockId) -> Option<DecidedBranch> {
        let function = self.function;
        if !self.model.flow.forks(block) {
            return None;
        }
        let terminator = function.terminator(block);
        let tested = self.model.int(function.tested_value(terminator)?)?;
        let target = if let Some(branch) = function.as_cond_br(terminator) {
            if tested == 0 { branch.if_false } else { branch.if_true }
        } else {
            let switch = function.as_switch(terminator)?;
            let case = switch.cases().find(|&(number, _)| function.as_int(number) == Some(tested));
            case.map_or(switch.default, |(_, target)| target)
        };
        Some(DecidedBranch { block, target })
    }

    fn constant(&mut self, constant: &Const) -> KnownValue {
        if let Some(bits) = constant.as_int() {
            return KnownValue::Int(bits);
        }
        let context = self.model.context;
        if let Some(address) = constant_address(self.model.layout, constant)
            && let Root::Global(name) = address.object
            && let Some(variable) = context.variable(name)
        {
            let object = self.model.objects.global(variable, context.target());
            return KnownValue::Pointer { object, offset: Some(address.offset) };
        }
        // An address hidden in any other constant could be used for anything, at any time.
        for child in constant.children() {
            child.for_each_global(&mut |name| {
                if let Some(variable) = context.variable(name) {
                    let object = self.model.objects.global(variable, context.target());
                    self.escape_object(InstId(0), object);
                }
            });
        }
        KnownValue::Nothing
    }

    fn phi(&mut self, value: SsaValue) -> KnownValue {
        self.phis.push(value);
        let Some(phi) = self.model.as_phi(value) else { return KnownValue::Nothing };
        let dominators = &self.model.flow.dominators;
        let mut known: Option<KnownValue> = None;
        let mut is_complete = true;
        for entry in &phi.incoming {
            if dominators.position(entry.from) < dominators.position(phi.block) {
                let incoming = self.model.known(entry.value);
                known = Some(known.map_or(incoming, |known| known.meet(incoming)));
            } else {
                is_complete = false;
            }
        }
        let known = known.unwrap_or_default();
        match known.object() {
            _ if is_complete => known,
            Some(object) if !self.wandering.contains(&value) => KnownValue::somewhere_in(object),
            _ => KnownValue::Nothing,
        }
    }

    /// Now that all entries are known: a pointer that enters a phi stays in its object or escapes.
    fn check_phis(&mut self) {
        let sorted = self.model.accesses.len();
        for value in std::mem::take(&mut self.phis) {
            let Some(phi) = self.model.as_phi(value) else { continue };
            let object = self.model.known(value).object();
            for entry in phi.incoming {
                if object.is_none() {
                    self.escape(self.function.terminator(entry.from), entry.value);
                } else if self.model.known(entry.value).object() != object {
                    self.wandering.insert(value);
                }
            }
        }
        if self.model.accesses.len() > sorted {
            let mut accesses = std::mem::take(&mut self.model.accesses);
            accesses.sort_by_key(|access| self.model.rank(access.inst));
            self.model.accesses = accesses;
        }
    }

    #[inline]
    fn instruction(&mut self, inst: InstId) -> KnownValue {
        let function = self.function;
        let known = match function[inst].op {
            Op::Load(_) => self.load(inst),
            Op::Store(_) => {
                self.store(inst);
                None
            }
            Op::Alloca(ty, _) => self.alloca(inst, ty),
            Op::Gep(_) if function[inst].ty.is_pointer() => self.gep(inst),
            Op::Cast(_) if derives_pointer(function, inst) => {
                function.as_cast(inst).map(|cast| self.model.known(cast.value))
            }
            Op::Binary(_) | Op::ICmp(_) | Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => {
                self.arithmetic(inst)
            }
            Op::Phi => Some(self.phi(inst.into())),
            Op::Freeze => function.operands(inst).first().map(|&value| self.model.known(value)),
            Op::Select => self.select(inst),
            Op::ExtractElement => self.lane_of_constant(inst),
            Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                self.atomic(inst);
                None
            }
            Op::Call(_) => self.call(inst),
            Op::Debug(..) | Op::Br => None,
            _ => {
                self.escape_all(inst, function.operands(inst));
                None
            }
        };
        known.unwrap_or_default()
    }

    #[inline]
    fn load(&mut self, load: InstId) -> Option<KnownValue> {
        if let Some(read) = self.model.variables.read_by(load) {
            return Some(self.model.known(read.source));
        }
        let pointer = self.function.as_load(load)?.pointer;
        let ty = self.function[load].ty;
        self.typed_access(load, AccessKind::Read, pointer, ty);
        match self.model.known(pointer) {
            KnownValue::Pointer { object, offset } if ty.is_int() => {
                self.model.constant_contents(object, offset?, ty).map(KnownValue::Int)
            }
            _ => None,
        }
    }

    #[inline]
    fn store(&mut self, inst: InstId) {
        if let Some(store) = self.function.as_store(inst)
            && !self.model.variables.is_variable(store.pointer)
        {
            let ty = self.function.type_of(store.value);
            self.typed_access(inst, AccessKind::Write, store.pointer, ty);
            self.escape(inst, store.value);
        }
    }

    fn atomic(&mut self, inst: InstId) {
        let &[pointer, ref values @ ..] = self.function.operands(inst) else { return };
        let is_swap = matches!(self.function[inst].op, Op::AtomicRmw(RmwOp::Xchg, _));
        let kind = if is_swap { AccessKind::Write } else { AccessKind::Update };
        self.typed_access(inst, kind, pointer, self.function.type_of(values[0]));
        self.escape_all(inst, values);
    }

    fn alloca(&mut self, alloca: InstId, ty: Type) -> Option<KnownValue> {
        let function = self.function;
        if self.model.variables.is_variable(alloca.into()) {
            return None;
        }
        let is_single = function.operands(alloca).iter().all(|&n| self.model.int(n) == Some(1));
        let name = function.name_text(function[alloca].name);
        let allocation = Allocation::private(ty, name, self.model.layout).filter(|_| is_single);
        let object = self.model.objects.add(ObjectBase::Alloca(alloca), allocation);
        Some(KnownValue::Pointer { object, offset: Some(0) })
    }

    #[inline]
    fn gep(&self, inst: InstId) -> Option<KnownValue> {
        let model = &*self.model;
        let gep = self.function.as_gep(inst)?;
        let KnownValue::Pointer { object, offset } = model.known(gep.base) else { return None };
        let offset = offset.and_then(|offset| {
            let indices = gep.indices.iter().map(|&index| model.signed_int(index));
            let ty = self.function[inst].ty;
            offset.checked_add(constant_offset(model.layout, gep.element, ty, indices)?)
        });
        Some(KnownValue::Pointer { object, offset })
    }

    #[inline]
    fn arithmetic(&self, inst: InstId) -> Option<KnownValue> {
        // A cast has one operand, which is both the first and the last.
        let operands = self.function.operands(inst);
        let left = self.model.int(*operands.first()?)?;
        let right = self.model.int(*operands.last()?)?;
        Operation::of(self.function, inst)?.apply(left, right).map(KnownValue::Int)
    }

    fn select(&mut self, inst: InstId) -> Option<KnownValue> {
        let Select { condition, if_true, if_false } = self.function.as_select(inst)?;
        let known = match self.model.int(condition) {
            Some(0) => self.model.known(if_false),
            Some(_) => self.model.known(if_true),
            None => self.model.known(if_true).meet(self.model.known(if_false)),
        };
        if known == KnownValue::Nothing {
            self.escape_all(inst, &[if_true, if_false]);
        }
        Some(known)
    }

    fn lane_of_constant(&self, extract: InstId) -> Option<KnownValue> {
        let (vector, lane) = self.model.extracted_lane(extract)?;
        let constant = self.function.as_const(self.model.resolve(vector).as_ir()?)?;
        constant.member(lane.into())?.as_int().map(KnownValue::Int)
    }
}
