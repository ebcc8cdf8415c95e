//! A function's variables: its `alloca`s that are only ever loaded and stored as a whole.

use super::callee::{Callee, Callees};
use super::definitions::{Def, Definitions, Event};
use super::flow::ControlFlow;
use crate::ir::*;

pub struct Variables {
    /// For each such `alloca`, its number.
    numbers: Vec<Option<u32>>,
    /// For each load of a variable, what it reads.
    reads: Vec<Option<Def>>,
    pub definitions: Definitions,
}

impl Variables {
    pub fn new(function: &Function, flow: &ControlFlow, callees: &Callees) -> Variables {
        Variables::numbered(function, flow, number_variables(function, callees))
    }

    /// The same variables, after the flow has lost edges.
    pub fn along(self, function: &Function, flow: &ControlFlow) -> Variables {
        Variables::numbered(function, flow, self.numbers)
    }

    fn numbered(function: &Function, flow: &ControlFlow, numbers: Vec<Option<u32>>) -> Variables {
        let mut events = Vec::with_capacity(function.inst_count() / 2);
        let mut count = 0;
        for &block in &flow.dominators.preorder {
            for &inst in &function[block].insts {
                let (pointer, reads) = match function[inst].op {
                    Op::Load(_) => (function.operands(inst)[0], true),
                    Op::Store(_) => (function.operands(inst)[1], false),
                    _ => continue,
                };
                if let Some(variable) = pointer.as_inst().and_then(|at| numbers[at.index()]) {
                    count = count.max(variable as usize + 1);
                    events.push(Event { block, inst, variable, reads, writes: !reads });
                }
            }
        }
        let definitions = Definitions::new(flow, count, &events);
        let mut reads = vec![None; function.inst_count()];
        for (event, &def) in events.iter().zip(&definitions.before).filter(|pair| pair.0.reads) {
            reads[event.inst.index()] = Some(def);
        }
        Variables { numbers, reads, definitions }
    }

    #[inline]
    pub fn is_variable(&self, alloca: InstId) -> bool {
        self.numbers[alloca.index()].is_some()
    }

    /// What an instruction reads, if it is a load of a variable.
    #[inline]
    pub fn read_by(&self, load: InstId) -> Option<Def> {
        self.reads[load.index()]
    }
}

fn number_variables(function: &Function, callees: &Callees) -> Vec<Option<u32>> {
    let mut numbers = vec![None; function.inst_count()];
    let is_scalar = |&&inst: &&InstId| {
        matches!(function[inst].op, Op::Alloca(ty, _) if !ty.is_aggregate())
            && function.operands(inst).iter().all(|&count| function.as_int(count) == Some(1))
    };
    for (alloca, number) in function[BlockId(0)].insts.iter().filter(is_scalar).zip(0..) {
        numbers[alloca.index()] = Some(number);
    }
    let holds = |pointer: Value, ty: Type| {
        pointer
            .as_inst()
            .is_some_and(|at| matches!(function[at].op, Op::Alloca(held, _) if held == ty))
    };
    for inst in function.inst_ids() {
        let operands = function.operands(inst);
        let other_uses = match function[inst].op {
            Op::Load(_) if holds(operands[0], function[inst].ty) => continue,
            Op::Store(_) if holds(operands[1], function.type_of(operands[0])) => &operands[..1],
            Op::Call(_) if callees.of(function, inst) == Callee::Marker => continue,
            // With typed pointers, markers take a cast. Any other use of that counts below.
            Op::Cast(CastOp::BitCast)
                if operands[0].as_inst().is_some_and(|at| function[at].op.is_alloca()) =>
            {
                continue;
            }
            Op::Debug(..) | Op::Binary(_) => continue,
            _ => operands,
        };
        for mut used in other_uses.iter().filter_map(|value| value.as_inst()) {
            if function[used].op == Op::Cast(CastOp::BitCast) {
                used = function.operands(used)[0].as_inst().unwrap_or(used);
            }
            numbers[used.index()] = None;
        }
    }
    numbers
}
