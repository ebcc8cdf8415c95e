//! A function's variables: its scalar `alloca`s that are only ever loaded and stored as a whole.
//!
//! They are what `mem2reg` would promote. Here each load stays, and is only told which store it
//! sees.

use super::callees::CalleeTable;
use super::control_flow::ControlFlow;
use super::values::SsaValue;
use crate::analysis::ssa::{Def, PhiId, SsaOverlay, VarAccess, VarId};
use crate::ir::*;

pub struct Variables {
    /// For the `alloca` of each variable, its number.
    numbers: InstMap<Option<VarId>>,
    reads: InstMap<Option<VariableRead>>,
    pub ssa: SsaOverlay,
    /// The phis that some load sees.
    pub live_phis: EntitySet<PhiId>,
}

/// What a load of a variable gives.
#[derive(Clone, Copy)]
pub struct VariableRead {
    pub definition: Def,
    /// The value of that definition, past any number of copies from one variable to another.
    pub source: SsaValue,
}

impl Variables {
    /// `None` if they need too many phis.
    pub fn new(
        function: &Function,
        flow: &ControlFlow,
        callees: &CalleeTable,
    ) -> Option<Variables> {
        Variables::connect(function, flow, number_variables(function, callees))
    }

    /// The same variables, after the flow has lost edges.
    pub fn rebuild(self, function: &Function, flow: &ControlFlow) -> Option<Variables> {
        Variables::connect(function, flow, self.numbers)
    }

    fn connect(
        function: &Function,
        flow: &ControlFlow,
        numbers: InstMap<Option<VarId>>,
    ) -> Option<Variables> {
        let mut accesses = Vec::with_capacity(function.inst_count() / 2);
        let mut count = 0;
        for &block in &flow.dominators.preorder {
            for &inst in &function[block].insts {
                let alloca = function.accessed_pointer(inst).and_then(Value::as_inst);
                if let Some(var) = alloca.and_then(|alloca| numbers[alloca]) {
                    let reads = matches!(function[inst].op, Op::Load(_));
                    count = count.max(var.as_u32() as usize + 1);
                    accesses.push(VarAccess { block, inst, var, reads, writes: !reads });
                }
            }
        }
        let ssa = flow.ssa_form(count, &accesses)?;

        let mut reads: InstMap<Option<VariableRead>> = function.inst_map(None);
        for (access, &reaching) in accesses.iter().zip(&ssa.reaching) {
            let Some(definition) = reaching else { continue };
            let value = SsaValue::of_definition(function, definition);
            let copied = value.as_inst().and_then(|load| reads[load]);
            let source = copied.map_or(value, |copied| copied.source);
            reads[access.inst] = Some(VariableRead { definition, source });
        }
        Some(Variables { numbers, reads, live_phis: ssa.live_phis(), ssa })
    }

    #[inline]
    pub fn is_variable(&self, pointer: Value) -> bool {
        pointer.as_inst().is_some_and(|alloca| self.numbers[alloca].is_some())
    }

    /// What an instruction reads, if it is a load of a variable.
    #[inline]
    pub fn read_by(&self, inst: InstId) -> Option<VariableRead> {
        self.reads[inst]
    }
}

/// Numbers the scalar `alloca`s of the entry block, and strikes out those whose address escapes.
fn number_variables(function: &Function, callees: &CalleeTable) -> InstMap<Option<VarId>> {
    let is_scalar = |&&inst: &&InstId| {
        matches!(function[inst].op, Op::Alloca(ty, _) if !ty.is_aggregate())
            && function.operands(inst).iter().all(|&count| function.as_int(count) == Some(1))
    };
    let mut numbers = function.inst_map(None);
    for (&alloca, number) in function[BlockId::ENTRY].insts.iter().filter(is_scalar).zip(0..) {
        numbers[alloca] = Some(VarId::from_u32(number));
    }
    for inst in function.inst_ids() {
        if let Some(store) = function.as_store(inst)
            && is_alloca_of(function, store.pointer, function.type_of(store.value))
        {
            strike_out(function, store.value, &mut numbers);
        } else if !keeps_addresses(function, callees, inst) {
            for &operand in function.operands(inst) {
                strike_out(function, operand, &mut numbers);
            }
        }
    }
    numbers
}

/// Whether an instruction, other than a store, may take a variable's address as an operand.
#[inline]
fn keeps_addresses(function: &Function, callees: &CalleeTable, inst: InstId) -> bool {
    if let Some(load) = function.as_load(inst) {
        return is_alloca_of(function, load.pointer, function[inst].ty);
    }
    match function[inst].op {
        Op::Call(_) => callees.of(function, inst).is_marker(),
        // With typed pointers, markers take a cast. `strike_out` sees any other use of that.
        Op::Cast(CastOp::BitCast) => {
            bitcast_source(function, inst).is_some_and(|source| function[source].op.is_alloca())
        }
        Op::Debug(..) | Op::Binary(_) => true,
        _ => false,
    }
}

#[inline]
fn strike_out(function: &Function, used: Value, numbers: &mut InstMap<Option<VarId>>) {
    if let Some(inst) = used.as_inst() {
        numbers[bitcast_source(function, inst).unwrap_or(inst)] = None;
    }
}

#[inline]
fn bitcast_source(function: &Function, inst: InstId) -> Option<InstId> {
    function.as_cast(inst).filter(|cast| cast.op == CastOp::BitCast)?.value.as_inst()
}

#[inline]
fn is_alloca_of(function: &Function, pointer: Value, ty: Type) -> bool {
    pointer.as_inst().is_some_and(|at| matches!(function[at].op, Op::Alloca(held, _) if held == ty))
}
