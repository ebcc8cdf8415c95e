//! Whether two values are worked out alike, as when both arms of a branch say `i += 2`.
//!
//! This is the congruence of value numbering, decided for one pair at a time by comparing operands.
//! A hash of each value's expression tells most pairs apart at once.
//!
//! It is meant for telling whether work-items agree, and is not sound for optimisation: shared
//! memory and calls without pointers are taken to give the same in both arms of a branch.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::FunctionModel;
use super::objects::ObjectBase;
use super::values::SsaValue;
use crate::analysis::ssa::PhiId;
use crate::ir::*;

/// How many pairs of values one comparison may look at.
const FUEL: usize = 24;

impl FunctionModel<'_> {
    pub fn are_equal(&self, a: impl Into<SsaValue>, b: impl Into<SsaValue>) -> bool {
        self.are_equal_given(a.into(), b.into(), &|_, _| false)
    }

    /// A hash that equal values share. The first call takes a pass over the function.
    pub fn fingerprint(&self, value: impl Into<SsaValue>) -> u64 {
        self.fingerprints.get_or_init(|| Fingerprints::new(self)).of(self, value.into())
    }

    /// The same as `are_equal`, with a test of whether two loads certainly find memory in the same
    /// state.
    pub fn are_equal_given(
        &self,
        a: SsaValue,
        b: SsaValue,
        see_same_memory: &dyn Fn(InstId, InstId) -> bool,
    ) -> bool {
        if a == b {
            return true;
        }
        if self.fingerprint(a) != self.fingerprint(b) {
            return false;
        }
        let mut comparison = Comparison { model: self, see_same_memory, fuel: FUEL };
        let are_equal = comparison.are_equal(a, b);
        self.budget.spend(FUEL - comparison.fuel);
        are_equal
    }
}

struct Comparison<'a> {
    model: &'a FunctionModel<'a>,
    see_same_memory: &'a dyn Fn(InstId, InstId) -> bool,
    fuel: usize,
}

impl Comparison<'_> {
    fn are_equal(&mut self, a: SsaValue, b: SsaValue) -> bool {
        let model = self.model;
        let (a, b) = (model.resolve(a), model.resolve(b));
        if a == b || model.int(a).is_some() {
            return model.known(a) == model.known(b);
        }
        if self.fuel == 0 {
            return false;
        }
        self.fuel -= 1;
        for (phi, other) in [(a, b), (b, a)] {
            if let Some(entry) = self.sole_entry(phi) {
                return self.are_equal(entry, other);
            }
        }
        match (a.as_inst(), b.as_inst()) {
            (Some(a), Some(b)) => self.are_congruent(a, b),
            _ => false,
        }
    }

    /// What a phi gives whichever way it is reached.
    fn sole_entry(&mut self, value: SsaValue) -> Option<SsaValue> {
        if self.model.is_huge_phi(value) {
            return None;
        }
        let phi = self.model.as_phi(value).filter(|phi| !self.model.has_back_edge(phi))?;
        let (first, others) = phi.incoming.split_first()?;
        others.iter().all(|other| self.are_equal(first.value, other.value)).then_some(first.value)
    }

    /// Whether two instructions do the same to equal operands.
    fn are_congruent(&mut self, a: InstId, b: InstId) -> bool {
        let function = self.model.function;
        let (left, right) = (function.operands(a), function.operands(b));
        function[a].op == function[b].op
            && function[a].ty == function[b].ty
            && left.len() == right.len()
            && self.is_repeatable(a, b)
            && left.iter().zip(right).all(|(&a, &b)| self.are_equal(a.into(), b.into()))
    }

    /// Whether two instructions of one kind give the same if their operands are equal.
    fn is_repeatable(&self, a: InstId, b: InstId) -> bool {
        let function = self.model.function;
        match function[a].op {
            Op::Phi | Op::Alloca(..) | Op::AtomicRmw(..) | Op::CmpXchg(..) => false,
            Op::Load(_) => (self.see_same_memory)(a, b) || self.nothing_writes_between(a, b),
            Op::Call(_) => {
                self.model.budget.spend(function.arguments(a).len());
                !function.arguments(a).iter().any(|&value| function.type_of(value).is_pointer())
            }
            _ => true,
        }
    }

    fn nothing_writes_between(&self, a: InstId, b: InstId) -> bool {
        let model = self.model;
        let object = model.function.accessed_pointer(a).and_then(|at| model.object_of(at));
        let is_private =
            object.is_some_and(|it| matches!(model.objects[it].base, ObjectBase::Alloca(_)));
        // Shared memory is taken to look the same from both arms of a branch.
        if !is_private && !model.dominates(a, b) && !model.dominates(b, a) {
            return true;
        }
        let writes = model.loaded_region(a).and_then(|region| model.writes_of_region(&region));
        writes.is_some_and(|writes| {
            writes.iter().all(|it| model.dominates(it.inst, a) && model.dominates(it.inst, b))
        })
    }
}

/// For each value, a hash that those share which a [`Comparison`] finds equal.
pub(super) struct Fingerprints {
    insts: InstMap<u64>,
    phis: SecondaryMap<PhiId, u64>,
}

impl Fingerprints {
    fn new(model: &FunctionModel) -> Fingerprints {
        let function = model.function;
        let mut prints = Fingerprints { insts: function.inst_map(0), phis: SecondaryMap::new() };
        for &block in &model.flow.dominators.preorder {
            for &phi in model.variables.ssa.phis_in(block) {
                prints.phis[phi] = prints.of_phi(model, SsaValue::VariablePhi(phi));
            }
            for &inst in &function[block].insts {
                prints.insts[inst] = if function[inst].op.is_phi() {
                    prints.of_phi(model, inst.into())
                } else {
                    let operands = function.operands(inst).iter();
                    operands.fold(hash(function[inst].op), |so_far, &operand| {
                        hash((so_far, prints.of(model, operand.into())))
                    })
                };
            }
        }
        prints
    }

    #[inline]
    fn of(&self, model: &FunctionModel, value: SsaValue) -> u64 {
        let value = model.resolve(value);
        if let Some(bits) = model.int(value) {
            return bits;
        }
        match (value, value.as_inst()) {
            (SsaValue::VariablePhi(phi), _) => self.phis[phi],
            (_, Some(inst)) => self.insts[inst],
            _ => hash(value),
        }
    }

    /// A phi can equal another value only if all its entries do, so the first stands for them.
    fn of_phi(&self, model: &FunctionModel, value: SsaValue) -> u64 {
        let phi = model.as_phi(value).filter(|phi| !model.has_back_edge(phi));
        let first = phi.and_then(|phi| phi.incoming.first().copied());
        first.map_or_else(|| hash(value), |first| self.of(model, first.value))
    }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
