//! Landing pads, funclet pads and the edges that lead to them.

use super::body::InstOperands;
use super::operations::{Operands, result};
use super::{Check, EXCEPTION, require};
use crate::analysis::Cfg;
use crate::ir::*;

#[inline(always)]
pub(super) fn takes_part(op: Op) -> bool {
    is_pad(op) || matches!(op, Op::Invoke(_) | Op::Resume | Op::CatchRet | Op::CleanupRet)
}

#[inline(always)]
fn is_pad(op: Op) -> bool {
    matches!(op, Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch)
}

/// Checks the operands and the result of any such instruction but `invoke`.
pub(super) fn types(inst: &Inst, operands: InstOperands) -> Check {
    let (Inst { op, ty, flags, .. }, count) = (*inst, operands.count());
    if op == Op::LandingPad {
        let fits = count > 0 || flags.contains(Flags::CLEANUP);
        require!(fits, EXCEPTION, "`landingpad` needs a clause or `cleanup`");
        let is_clause = |clause: &Const| {
            clause.ty.is_pointer() || matches!(clause.ty.kind(), TypeKind::Array { .. })
        };
        let fits = (0..count).all(|at| operands.constant(at).is_some_and(is_clause));
        require!(fits, EXCEPTION, "a clause must be a constant pointer or array");
        return Ok(());
    }
    let (counts, first_block) = match op {
        Op::Resume => (1..=1, 1),
        Op::CatchRet => (2..=2, 1),
        Op::CleanupRet => (1..=2, 1),
        Op::CatchSwitch => (3 - usize::from(flags.contains(Flags::TO_CALLER))..=usize::MAX, 1),
        _ => (1..=usize::MAX, usize::MAX),
    };
    operands.expect(op, counts.contains(&count))?;
    operands.blocks_from(op, first_block)?;
    let parent = operands.values[0].as_inst().map(|parent| operands.function[parent].op);
    let is_none = operands.constant(0).is_some_and(|none| *none == Const::zero(Type::TOKEN));
    let (fits, wanted) = match op {
        Op::Resume => (operands.ty(0).is_data(), "a value"),
        Op::CatchPad => (parent == Some(Op::CatchSwitch), "a `catchswitch`"),
        Op::CatchRet => (parent == Some(Op::CatchPad), "a `catchpad`"),
        Op::CleanupRet => (parent == Some(Op::CleanupPad), "a `cleanuppad`"),
        _ => (
            is_none || matches!(parent, Some(Op::CatchPad | Op::CleanupPad)),
            "`none`, a `catchpad` or a `cleanuppad`",
        ),
    };
    require!(fits, EXCEPTION, "the first operand of `{}` must be {wanted}", op.keyword());
    result(op, ty, if is_pad(op) { Type::TOKEN } else { Type::VOID })
}

/// What a function's pads must agree on.
#[derive(Default)]
pub(super) struct Pads {
    exception: Option<Type>,
    reported_personality: bool,
}

impl Pads {
    /// Checks where an instruction with valid operands stands, and where it leads.
    pub fn check(&mut self, function: &Function, cfg: &Cfg, block: BlockId, id: InstId) -> Check {
        let Inst { op, ty, .. } = function[id];
        let name = op.keyword();
        if (is_pad(op) || op == Op::Resume) && !self.reported_personality {
            let is_personality =
                |p: &Property| matches!(p, Property::Const(k, _) if *k == "personality");
            self.reported_personality = !function.placement.properties.iter().any(is_personality);
            let fits = !self.reported_personality;
            require!(fits, EXCEPTION, "`{name}` needs a function with a `personality`");
        }
        if matches!(op, Op::LandingPad | Op::Resume) {
            let found =
                if op == Op::Resume { function.type_of(function.operands(id)[0]) } else { ty };
            let known = *self.exception.get_or_insert(found);
            require!(
                found == known,
                EXCEPTION,
                "this function's exceptions are `{known}`, not `{found}`"
            );
        }
        if is_pad(op) {
            require!(block.0 != 0, EXCEPTION, "`{name}` cannot stand in the entry block");
            let is_first = head(function, block) == id;
            require!(is_first, EXCEPTION, "only phis may stand before `{name}` in its block");
            for &from in cfg.predecessors(block) {
                let branch = function.terminator(from);
                let fits = match op {
                    Op::CatchPad => function.operands(id)[0] == branch.into(),
                    _ => function.successors(from).filter(|&to| to == block).count() == 1,
                };
                let unwinds = unwind_target(function, branch) == Some(block);
                let fits = fits && unwinds == (op != Op::CatchPad);
                let edge = if op == Op::CatchPad { "its `catchswitch`" } else { "unwinding" };
                require!(fits, EXCEPTION, "the block of `{name}` can only be reached by {edge}");
            }
        }
        let unwind = unwind_target(function, id);
        if let Some(target) = unwind {
            let pad = function[head(function, target)].op;
            let fits = is_pad(pad) && (pad != Op::LandingPad || matches!(op, Op::Invoke(_)));
            require!(fits, EXCEPTION, "`{name}` cannot unwind to `{}`", pad.keyword());
        }
        if op == Op::CatchSwitch {
            let mut handlers = function.successors(block).rev().skip(unwind.iter().len());
            let fits = handlers.all(|handler| function[head(function, handler)].op == Op::CatchPad);
            require!(fits, EXCEPTION, "each handler of `catchswitch` must start with `catchpad`");
        }
        Ok(())
    }
}

/// A block's first instruction that is neither a phi nor a debug record.
fn head(function: &Function, block: BlockId) -> InstId {
    let is_real = |&inst: &InstId| !matches!(function[inst].op, Op::Phi | Op::Debug(..));
    function[block].insts.iter().copied().find(is_real).unwrap_or(function.terminator(block))
}

fn unwind_target(function: &Function, inst: InstId) -> Option<BlockId> {
    let unwinds = matches!(function[inst].op, Op::Invoke(_) | Op::CleanupRet | Op::CatchSwitch)
        && !function[inst].flags.contains(Flags::TO_CALLER);
    function.operands(inst).last().filter(|_| unwinds)?.as_block()
}
