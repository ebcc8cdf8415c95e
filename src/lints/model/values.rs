//! The values of the model's SSA form, and how to get from one to those that it comes from.

use smallvec::SmallVec;

use super::FunctionModel;
use super::divisions::unguarded;
use crate::analysis::ssa::{Def, Incoming, PhiId};
use crate::ir::*;

/// A value of the function, or one that only the SSA form of its variables has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SsaValue {
    Ir(Value),
    /// What a variable holds where paths meet.
    VariablePhi(PhiId),
    /// What a variable holds before it is written.
    Undefined,
}

impl SsaValue {
    #[inline]
    pub fn of_definition(function: &Function, definition: Def) -> SsaValue {
        match definition {
            Def::Entry => SsaValue::Undefined,
            Def::Phi(phi) => SsaValue::VariablePhi(phi),
            Def::Write(store) => {
                function.as_store(store).expect("only a store writes a variable").value.into()
            }
        }
    }

    #[inline]
    pub fn as_ir(self) -> Option<Value> {
        if let SsaValue::Ir(value) = self { Some(value) } else { None }
    }

    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        self.as_ir()?.as_inst()
    }
}

impl From<Value> for SsaValue {
    #[inline]
    fn from(value: Value) -> SsaValue {
        SsaValue::Ir(value)
    }
}

impl From<InstId> for SsaValue {
    #[inline]
    fn from(inst: InstId) -> SsaValue {
        SsaValue::Ir(inst.into())
    }
}

/// A `phi` instruction, or the phi of a variable.
pub struct PhiView {
    pub block: BlockId,
    /// Only along the edges that can be taken.
    pub incoming: SmallVec<[PhiEntry<SsaValue>; 4]>,
}

/// One entry of a phi.
#[derive(Clone, Copy)]
pub struct PhiEntry<T> {
    pub from: BlockId,
    pub value: T,
}

/// Where an `insertelement` or a `shufflevector` takes one lane of its result from.
#[derive(Clone, Copy)]
pub enum LaneSource {
    Scalar(Value),
    Lane { vector: Value, lane: u32 },
}

impl FunctionModel<'_> {
    /// Looks through loads of variables, and through the guards of a division.
    #[inline]
    pub fn resolve(&self, value: impl Into<SsaValue>) -> SsaValue {
        let value = value.into();
        let value =
            value.as_inst().and_then(|it| unguarded(self.function, it)).map_or(value, Into::into);
        let read = value.as_inst().and_then(|load| self.variables.read_by(load));
        read.map_or(value, |read| read.source)
    }

    /// Looks through loads of variables, and through changes of an integer's width.
    pub fn resolve_int(&self, value: impl Into<SsaValue>) -> SsaValue {
        const MAX_CASTS: usize = 32;
        let mut value = self.resolve(value);
        for _ in 0..MAX_CASTS {
            match value.as_inst().and_then(|inst| self.function.as_cast(inst)) {
                Some(cast) if matches!(cast.op, CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => {
                    value = self.resolve(cast.value);
                }
                _ => break,
            }
        }
        value
    }

    /// The block that defines a value.
    pub fn defining_block(&self, value: SsaValue) -> Option<BlockId> {
        match value {
            SsaValue::VariablePhi(phi) => Some(self.variables.ssa.phis[phi].block),
            _ => value.as_inst().map(|inst| self.block(inst)),
        }
    }

    /// The block of a value that is a phi.
    pub fn phi_block(&self, value: SsaValue) -> Option<BlockId> {
        let is_phi = value.as_inst().is_none_or(|inst| self.function[inst].op.is_phi());
        self.defining_block(value).filter(|_| is_phi)
    }

    /// Whether a phi has too many entries to go through for each of its users.
    pub fn is_huge_phi(&self, value: SsaValue) -> bool {
        const MAX_ENTRIES: usize = 256;
        self.phi_block(value).is_some_and(|at| self.flow.cfg.predecessors(at).len() > MAX_ENTRIES)
    }

    pub fn as_phi(&self, value: SsaValue) -> Option<PhiView> {
        let block = self.phi_block(value)?;
        let incoming: SmallVec<_> = match value {
            SsaValue::VariablePhi(phi) => {
                let entries = self.variables.ssa.incoming(phi).iter();
                let entry = |edge: &Incoming| PhiEntry {
                    from: edge.from,
                    value: SsaValue::of_definition(self.function, edge.def),
                };
                entries.map(entry).collect()
            }
            _ => {
                // A block that lost an edge has at most one left.
                let is_taken =
                    |from| self.flow.forks(from) || self.flow.successors(from) == [block];
                let entries = self.function.incoming(value.as_inst()?);
                entries
                    .filter(|&(_, from)| is_taken(from))
                    .map(|(value, from)| PhiEntry { from, value: value.into() })
                    .collect()
            }
        };
        self.budget.spend(incoming.len());
        Some(PhiView { block, incoming })
    }

    /// Whether one of a phi's entries comes round a loop.
    pub fn has_back_edge(&self, phi: &PhiView) -> bool {
        phi.incoming.iter().any(|entry| self.flow.dominators.dominates(phi.block, entry.from))
    }

    pub fn lane_source(&self, inst: InstId, lane: u32) -> Option<LaneSource> {
        match (self.function[inst].op, self.function.operands(inst)) {
            (Op::InsertElement, &[vector, element, index]) => {
                Some(if self.int(index)? == u64::from(lane) {
                    LaneSource::Scalar(element)
                } else {
                    LaneSource::Lane { vector, lane }
                })
            }
            (Op::ShuffleVector, &[left, right, mask]) => {
                let chosen = self.function.as_const(mask)?.member(lane.into())?.as_int()? as u32;
                Some(match chosen.checked_sub(self.function.type_of(left).lanes()?) {
                    Some(lane) => LaneSource::Lane { vector: right, lane },
                    None => LaneSource::Lane { vector: left, lane: chosen },
                })
            }
            _ => None,
        }
    }

    /// The vector and the lane of an `extractelement` whose index is constant.
    pub fn extracted_lane(&self, inst: InstId) -> Option<(Value, u32)> {
        match (self.function[inst].op, self.function.operands(inst)) {
            (Op::ExtractElement, &[vector, index]) => Some((vector, self.int(index)? as u32)),
            _ => None,
        }
    }
}
