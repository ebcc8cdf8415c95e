//! The one walk over a function's instructions.
//!
//! This runs on every function that is read, so the common case is kept cheap: constants and
//! attachment lists are judged once beforehand, and the dominator tree is asked only for an operand
//! that is neither earlier in its block nor in the entry block.

use rustc_hash::FxHashSet;

use super::attachments::Attachments;
use super::flow::FlowChecker;
use super::operations::{self, Operands, points_at, result};
use super::{Check, FLOW, INTRINSIC, OPERANDS, TYPE, fault, require};
use super::{calls, exceptions, intrinsics, memory, shader, swift_error};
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
        match self.values[index].as_inst() {
            Some(inst) => self.function[inst].ty,
            None => self.function.type_of(self.values[index]),
        }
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
    let is_special = |constant: &Const| {
        is_only_called(constant) || operations::constant(constant, &target.layout).is_err()
    };
    let mut checker = BodyChecker {
        function,
        target,
        special: function.consts().iter().map(is_special).collect(),
        attachments: Attachments::new(function),
        flow: FlowChecker::new(function),
        pads: exceptions::Pads::default(),
        flags: Flags::empty(),
    };
    let earlier_errors = errors.len();
    for block in function.block_ids() {
        checker.flow.enter(block);
        for &id in &function[block].insts {
            if let Err(fault) = checker.instruction(block, id) {
                errors.push(fault.at(Place::of(function, id)));
            }
        }
    }
    if target.is_shader() && errors.len() == earlier_errors {
        errors.extend(shader::structure(function, checker.flow.cfg()));
    }
    let has_swift_error =
        checker.flags.contains(Flags::SWIFTERROR) || swift_error::is_param_of(&function.signature);
    if has_swift_error && errors.len() == earlier_errors {
        let error = |id| Some(swift_error::check(function, id).err()?.at(Place::of(function, id)));
        errors.extend(function.inst_ids().filter_map(error));
    }
}

struct BodyChecker<'a> {
    function: &'a Function,
    target: &'a Target,
    /// For each constant, whether it is invalid, or valid only as a callee.
    special: Vec<bool>,
    attachments: Attachments<'a>,
    flow: FlowChecker<'a>,
    pads: exceptions::Pads,
    /// Those of all instructions so far.
    flags: Flags,
}

impl BodyChecker<'_> {
    #[inline(always)]
    fn instruction(&mut self, block: BlockId, id: InstId) -> Check {
        let BodyChecker { function, target, .. } = *self;
        let inst = &function[id];
        let operands = InstOperands { function, values: function.operands(id) };
        // Most operands need no closer look.
        let mut has_special = false;
        let mut is_near = true;
        for value in operands.values {
            if let Some(definition) = value.as_inst() {
                is_near &= self.flow.is_just_before(definition, id);
            } else if let Some(constant) = value.as_const() {
                has_special |= self.special[constant.index()];
            }
        }
        if has_special {
            constants(inst.op, operands, &self.special, target)?;
        }
        let flags = if target.is_shader() {
            shader::instruction(block, id, operands, target)?;
            inst.flags - shader::own_flags(inst.op)
        } else {
            types(id, inst, operands, target)?;
            inst.flags
        };
        if !flags.is_empty() {
            operations::flags(inst.op, inst.ty, flags)?;
            self.flags |= flags;
        }
        self.attachments.check(inst, operands.values)?;
        if matches!(inst.op, Op::Phi) {
            return self.flow.phi(id);
        } else if inst.op.is_terminator() {
            self.flow.edges(id)?;
        }
        if exceptions::takes_part(inst.op) {
            self.pads.check(function, self.flow.cfg(), block, id)?;
        }
        if is_near { Ok(()) } else { self.flow.uses(id) }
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

fn is_only_called(constant: &Const) -> bool {
    matches!(constant.kind, ConstKind::InlineAsm(_))
        || constant.as_global().is_some_and(intrinsics::is_only_called)
}

fn constants(op: Op, operands: InstOperands, special: &[bool], target: &Target) -> Check {
    for (at, value) in operands.values.iter().enumerate() {
        let Some(id) = value.as_const().filter(|id| special[id.index()]) else { continue };
        let constant = &operands.function[id];
        operations::constant(constant, &target.layout)?;
        // Debug info may name what code may not.
        let may_stand = at == 0 && op.signature().is_some() || op.is_debug();
        match constant.as_global() {
            Some(name) => require!(may_stand, INTRINSIC, "`@{name}` can only be called"),
            None => require!(may_stand, OPERANDS, "inline assembly can only be called"),
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn types(id: InstId, inst: &Inst, operands: InstOperands, target: &Target) -> Check {
    let Inst { op, ty, .. } = *inst;
    match op {
        Op::Alloca(..)
        | Op::Load(_)
        | Op::Store(_)
        | Op::AtomicRmw(..)
        | Op::CmpXchg(..)
        | Op::Fence(_) => memory::check(op, ty, operands, &target.layout),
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
