//! The one walk over a function's instructions.

use rustc_hash::FxHashSet;

use super::attachments::Attachments;
use super::flow::Flow;
use super::operations::{self, Operands, points_at, result};
use super::{Check, FLOW, INTRINSIC, OPERANDS, TYPE, fault, require};
use super::{calls, exceptions, intrinsics, memory};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

#[derive(Clone, Copy)]
pub(super) struct InstOperands<'a> {
    pub function: &'a Function,
    pub values: &'a [Value],
}

impl Operands for InstOperands<'_> {
    #[inline(always)]
    fn count(self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn ty(self, index: usize) -> Type {
        self.function.type_of(self.values[index])
    }

    #[inline(always)]
    fn constant(&self, index: usize) -> Option<&Const> {
        self.function.as_const(self.values[index])
    }
}

impl InstOperands<'_> {
    /// Checks that the operands from `first` on are blocks, and that no earlier one is.
    pub fn blocks_from(self, op: Op, first: usize) -> Check {
        let fits = |(at, value): (usize, &Value)| value.as_block().is_some() == (at >= first);
        let fits = self.values.iter().enumerate().all(fits);
        require!(fits, OPERANDS, "`{}` has a value for a label, or the reverse", op.keyword());
        Ok(())
    }
}

pub(super) fn check(function: &Function, target: &Target, errors: &mut Vec<Diagnostic>) {
    if let Err(fault) = layout(function) {
        errors.push(fault.at(Place::Global(function.name)));
        return;
    }
    let is_special = |constant: &Const| operand_constant(constant, false, target).is_err();
    let special: Vec<bool> = function.consts().iter().map(is_special).collect();
    let attachments = Attachments::new(function);
    let mut flow = Flow::new(function);
    let mut pads = exceptions::Pads::default();
    for block in function.block_ids() {
        flow.enter(block);
        for &id in &function[block].insts {
            let inst = &function[id];
            let operands = InstOperands { function, values: function.operands(id) };
            // Most operands need no closer look.
            let (mut has_special, mut is_local) = (false, true);
            for value in operands.values {
                if let Some(definition) = value.as_inst() {
                    is_local &= flow.is_just_before(definition, id);
                } else if let Some(constant) = value.as_const() {
                    has_special |= special[constant.index()];
                }
            }
            let mut check = || {
                if has_special {
                    constants(inst.op, operands, &special, target)?;
                }
                types(id, inst, operands, target)?;
                operations::flags(inst.op, inst.ty, inst.flags)?;
                attachments.check(inst)?;
                if inst.op == Op::Phi {
                    return flow.phi(id);
                } else if inst.op.is_terminator() {
                    flow.edges(id)?;
                }
                if exceptions::takes_part(inst.op) {
                    pads.check(function, flow.cfg(), block, id)?;
                }
                if is_local { Ok(()) } else { flow.uses(id) }
            };
            if let Err(fault) = check() {
                errors.push(fault.at(Place::of(function, id)));
            }
        }
    }
}

/// What everything else relies on. Only a pass can get it wrong.
fn layout(function: &Function) -> Check {
    let mut next = 0;
    for block in &function.blocks {
        let end = next + block.insts.len() as u32;
        let in_order = block.insts.iter().map(|inst| inst.0).eq(next..end);
        require!(in_order, FLOW, "the instructions are not numbered in layout order");
        let ends = block.insts.last().is_some_and(|&last| function[last].op.is_terminator());
        require!(ends, FLOW, "a block does not end in a terminator");
        next = end;
    }
    require!(next as usize == function.inst_count(), FLOW, "an instruction is in no block");
    Ok(())
}

fn constants(op: Op, operands: InstOperands, special: &[bool], target: &Target) -> Check {
    for (at, value) in operands.values.iter().enumerate() {
        if let Some(constant) = value.as_const().filter(|constant| special[constant.index()]) {
            let is_callee = at == 0 && op.signature().is_some();
            if !is_callee || !operands.function[constant].children().is_empty() {
                operand_constant(&operands.function[constant], op.is_debug(), target)?;
            }
        }
    }
    Ok(())
}

/// Checks a constant that is not called. Metadata may name what code may not.
fn operand_constant(constant: &Const, in_metadata: bool, target: &Target) -> Check {
    match constant.kind {
        ConstKind::InlineAsm(_) => Err(fault!(OPERANDS, "inline assembly can only be called")),
        ConstKind::Global(name) if !in_metadata && intrinsics::find(name).is_some() => {
            Err(fault!(INTRINSIC, "the intrinsic `@{name}` can only be called"))
        }
        _ => operations::constant(constant, &target.layout),
    }
}

#[inline(always)]
fn types(id: InstId, inst: &Inst, operands: InstOperands, target: &Target) -> Check {
    let Inst { op, ty, .. } = *inst;
    match op {
        Op::Alloca(..) | Op::Load(_) | Op::Store(_) => {
            memory::check(op, ty, operands, &target.layout)
        }
        Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) => {
            memory::check(op, ty, operands, &target.layout)
        }
        Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) => {
            calls::check(id, signature, operands)
        }
        Op::Debug(..) => {
            operands.blocks_from(op, usize::MAX)?;
            result(op, ty, Type::VOID)
        }
        Op::Phi => {
            operands.expect(op, operands.count().is_multiple_of(2))?;
            operations::data(op, ty)?;
            for pair in operands.values.chunks_exact(2) {
                let found = operands.function.type_of(pair[0]);
                require!(found == ty, TYPE, "a phi of `{ty}` cannot take a `{found}`");
                require!(pair[1].as_block().is_some(), OPERANDS, "a phi's entry needs a label");
            }
            Ok(())
        }
        Op::VaArg => {
            let [list] = operands.types(op)?;
            operations::data(op, list).and(operations::data(op, ty)).map(drop)
        }
        _ if exceptions::takes_part(op) => exceptions::types(inst, operands),
        _ if op.is_terminator() => {
            terminator(op, operands)?;
            result(op, ty, Type::VOID)
        }
        _ => operations::check(op, ty, operands, &target.layout),
    }
}

fn terminator(op: Op, operands: InstOperands) -> Check {
    let count = operands.count();
    match op {
        Op::Ret => {
            operands.expect(op, count < 2)?;
            let expected = operands.function.signature.result();
            let found = if count == 0 { Type::VOID } else { operands.ty(0) };
            require!(found == expected, TYPE, "the function returns `{expected}`, not `{found}`");
            operands.expect(op, count == 0 || found != Type::VOID)
        }
        Op::Br => operands.expect(op, count == 1).and_then(|()| operands.blocks_from(op, 0)),
        Op::CondBr => {
            let [condition, ..] = operands.types::<3>(op)?;
            require!(condition == Type::I1, TYPE, "a condition must be `i1`, not `{condition}`");
            operands.blocks_from(op, 1)
        }
        Op::IndirectBr => {
            operands.expect(op, count > 0)?;
            let address = operands.ty(0);
            points_at(op, address, address.pointee().unwrap_or(Type::I8))?;
            operands.blocks_from(op, 1)
        }
        Op::Switch => switch(operands),
        _ => operands.expect(op, count == 0),
    }
}

fn switch(operands: InstOperands) -> Check {
    let InstOperands { function, values } = operands;
    operands.expect(Op::Switch, values.len() >= 2 && values.len().is_multiple_of(2))?;
    let ty = operands.ty(0);
    require!(ty.is_int(), TYPE, "`switch` needs an integer, not `{ty}`");
    let has_targets = values.chunks_exact(2).all(|pair| pair[1].as_block().is_some());
    require!(has_targets, OPERANDS, "each target of `switch` must be a label");
    let mut seen = FxHashSet::with_capacity_and_hasher(values.len() / 2 - 1, Default::default());
    for (number, &case) in (1..).zip(values[2..].iter().step_by(2)) {
        let found = function.type_of(case);
        require!(found == ty, TYPE, "case {number} has type `{found}`, not `{ty}`");
        let is_number = |case: &&Const| matches!(case.kind, ConstKind::Int(_) | ConstKind::Wide(_));
        let Some(case) = function.as_const(case).filter(is_number) else {
            return Err(fault!(OPERANDS, "case {number} is not an integer constant"));
        };
        if !seen.insert(case) {
            let value = case.as_signed().map_or("the same value".into(), |n| n.to_string());
            return Err(fault!(FLOW, "`switch` has two cases for {value}"));
        }
    }
    Ok(())
}
