//! The optimiser's workhorse: one walk in dominator order that folds, simplifies and numbers each
//! value and forwards memory, followed by the removal of dead code and needless control flow.

mod facts;
mod forwarding;
mod numbering;
mod poison;

use self::facts::Facts;
use self::forwarding::Forwarder;
use self::numbering::Numbering;
use super::effects::Intrinsic;
use super::memory::is_simple_access;
use super::rules::{Outcome, Simplifier};
use super::{PassState, builtin_calls, cfg, dce};
use crate::analysis::{Cfg, Dominators};
use crate::ir::*;
use crate::passes::Context;

/// Another walk pays only after control flow has changed.
const MAX_WALKS: usize = 4;
/// How often one instruction may be rewritten, and how deep rewrites may create others.
const MAX_REWRITES: usize = 24;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    PassState::run(function, context, |pass| {
        cfg::tidy(pass);
        simplify(pass);
    })
}

pub(super) fn simplify(pass: &mut PassState) {
    for _ in 0..MAX_WALKS {
        walk(pass);
        let mut reshaped = pass.step(cfg::remove_unreachable);
        dce::sweep(pass);
        reshaped |= pass.step(cfg::remove_trivial_phis);
        cfg::tidy(pass);
        if !(pass.step(cfg::restructure) || reshaped) {
            break;
        }
    }
}

/// What the walk knows of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Unvisited,
    Dead,
    Live,
    /// Live, and known to branch only there.
    Towards(BlockId),
}

/// The graph as the walk has found it so far.
struct Flow {
    cfg: Cfg,
    dominators: Dominators,
    reach: Vec<Reach>,
    current: BlockId,
}

impl Flow {
    fn may_take(&self, from: BlockId, to: BlockId) -> bool {
        match self.reach[from.index()] {
            Reach::Dead => false,
            Reach::Towards(only) => only == to,
            Reach::Unvisited | Reach::Live => true,
        }
    }

    /// Whether what a block computes is there in the current one.
    #[inline]
    fn is_available(&self, block: BlockId) -> bool {
        block == self.current || self.dominators.dominates(block, self.current)
    }
}

struct Walk<'s, 'a> {
    pass: &'s mut PassState<'a>,
    flow: Flow,
    rules: Simplifier,
    numbering: Numbering,
    facts: Facts,
    memory: Forwarder<'a>,
    /// The current block's instructions so far.
    placed: Vec<InstId>,
    /// The phis that stand for its loads.
    new_phis: Vec<InstId>,
}

fn walk(pass: &mut PassState) {
    let editor = &pass.editor;
    let cfg = Cfg::new(editor);
    let dominators = Dominators::new(&cfg);
    let order = dominators.preorder.clone();
    let mut walk = Walk {
        rules: Simplifier::new(editor, pass.context.target()),
        numbering: Numbering::new(editor),
        facts: Facts::new(editor),
        memory: Forwarder::new(pass),
        flow: Flow {
            reach: vec![Reach::Unvisited; cfg.block_count()],
            cfg,
            dominators,
            current: BlockId(0),
        },
        placed: Vec::new(),
        new_phis: Vec::new(),
        pass,
    };
    order.into_iter().for_each(|block| walk.block(block));
    pass.editor.flush();
}

impl Walk<'_, '_> {
    fn block(&mut self, block: BlockId) {
        self.pass.context.poll();
        let flow = &mut self.flow;
        let enters =
            |&from: &BlockId| flow.may_take(from, block) && !flow.dominators.dominates(block, from);
        if block != BlockId(0) && !flow.cfg.predecessors(block).iter().any(enters) {
            flow.reach[block.index()] = Reach::Dead;
            return;
        }
        flow.current = block;
        self.facts.enter(&mut self.pass.editor, flow);
        self.memory.enter(block);
        for index in 0..self.pass.editor[block].insts.len() {
            let inst = self.pass.editor[block].insts[index];
            self.instruction(inst, 0);
        }
        let editor = &mut self.pass.editor;
        self.placed.splice(0..0, self.new_phis.drain(..).rev());
        editor.set_insts(block, &self.placed);
        self.placed.clear();

        let terminator = editor.terminator(block);
        let condition =
            editor.operands(terminator).first().and_then(|&condition| editor.as_const(condition));
        let target =
            condition.and_then(|condition| cfg::known_target(editor, terminator, condition));
        self.flow.reach[block.index()] = target.map_or(Reach::Live, Reach::Towards);
        self.facts.note_edges(editor, &self.flow, terminator);
    }

    #[inline]
    fn instruction(&mut self, inst: InstId, depth: usize) {
        let editor = &mut self.pass.editor;
        let op = editor[inst].op;
        if op.is_debug() {
            return self.placed.push(inst);
        }
        editor.refresh(inst);
        poison::replace_in_operands(editor, inst);
        if !op.is_phi() {
            self.facts.apply(editor, inst);
        }
        let replacement = match op {
            Op::Phi => self.phi(inst),
            Op::CondBr => {
                swap_if_negated(editor, inst);
                None
            }
            Op::Load(_) if is_simple_access(&editor[inst]) => self.load(inst),
            Op::Store(_) if is_simple_access(&editor[inst]) => {
                if self.memory.store(editor, &self.flow, inst) {
                    return self.remove(inst);
                }
                None
            }
            Op::Call(_) if self.is_idle_call(inst) => return self.remove(inst),
            Op::Call(_) if self.pass.calls.effects_of(&self.pass.editor, inst).is_pure() => {
                builtin_calls::simplify(&mut self.pass.editor, inst, self.pass.context)
                    .or_else(|| self.value(inst, depth))
            }
            _ if op.is_computation() => self.value(inst, depth),
            _ => None,
        };
        self.memory.step_over(&self.pass.editor, inst);
        match replacement {
            Some(value) => {
                self.rules.note_replaced(inst, value);
                self.pass.editor.replace(inst, value);
            }
            None => self.placed.push(inst),
        }
    }

    fn remove(&mut self, inst: InstId) {
        self.pass.editor.remove(inst);
        self.memory.step_over(&self.pass.editor, inst);
    }

    /// Simplifies an instruction that has no effects. Returns what it equals, if that exists.
    #[inline]
    fn value(&mut self, inst: InstId, depth: usize) -> Option<Value> {
        let mut created = Vec::new();
        for _ in depth..MAX_REWRITES {
            let outcome = self.rules.simplify(&mut self.pass.editor, inst, &mut created);
            if outcome == Outcome::Unchanged {
                break;
            }
            created.drain(..).for_each(|helper| self.instruction(helper, depth + 4));
            if let Outcome::Replace(value) = outcome {
                return Some(self.pass.editor.resolve(value));
            }
            self.pass.editor.refresh(inst);
        }
        let editor = &mut self.pass.editor;
        if let Some(holds) = self.facts.decide(editor, inst) {
            return Some(editor.constant(Const::bool(holds)));
        }
        self.numbering.leader(editor, &self.flow, inst).map(Value::from)
    }

    fn phi(&mut self, phi: InstId) -> Option<Value> {
        let (editor, flow) = (&mut self.pass.editor, &self.flow);
        let (mut only, mut has_undef, mut has_poison) = (None, false, false);
        // A cycle with several entries may yet turn out dead, and then defines values by themselves.
        let is_entered = |(_, from): (Value, BlockId)| {
            flow.reach[from.index()] != Reach::Unvisited && flow.may_take(from, flow.current)
        };
        editor.incoming(phi).any(is_entered).then_some(())?;
        for (value, from) in editor
            .incoming(phi)
            .filter(|entry| entry.0 != phi.into() && flow.may_take(entry.1, flow.current))
        {
            match editor.as_const(value).map(|constant| &constant.kind) {
                Some(ConstKind::Undef) => has_undef = true,
                Some(ConstKind::Poison) => has_poison = true,
                _ if only.is_none_or(|(known, _)| known == value) => only = Some((value, from)),
                _ => {
                    only = Some((phi.into(), from));
                    break;
                }
            }
        }
        let ty = editor[phi].ty;
        match only.map(|entry| entry.0) {
            None => {
                Some(editor.constant(if has_undef { Const::undef(ty) } else { Const::poison(ty) }))
            }
            Some(value) if value == phi.into() => None,
            Some(value) if !has_undef && !has_poison => Some(value),
            // Another value may not be there on every edge, or may be poison, which `undef` is not.
            Some(value) => editor
                .as_const(value)
                .filter(|c| {
                    matches!(c.kind, ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Zero)
                })
                .map(|_| value),
        }
        .or_else(|| self.numbering.leader(editor, flow, phi).map(Value::from))
    }

    fn load(&mut self, load: InstId) -> Option<Value> {
        let known = self.memory.load(self.pass, &self.flow, load);
        let editor = &mut self.pass.editor;
        let capabilities = &self.pass.context.target().capabilities;
        let Some(value) = known else {
            let operands = self.memory.merged(editor, &self.flow, load)?;
            let phi = editor.create(Inst::new(Op::Phi, editor[load].ty), &operands);
            self.new_phis.push(phi);
            return Some(phi.into());
        };
        if editor.type_of(value) == editor[load].ty {
            return Some(value);
        }
        if editor[load].ty.is_pointer() && !capabilities.has_physical_addresses() {
            return None;
        }
        let mut cast = Inst::new(Op::Cast(CastOp::BitCast), editor[load].ty);
        cast.origin = editor[load].origin;
        let cast = editor.create(cast, &[value]);
        self.instruction(cast, 0);
        Some(self.pass.editor.resolve(cast.into()))
    }

    /// Whether a call is to an intrinsic that has nothing to do with these arguments.
    fn is_idle_call(&self, call: InstId) -> bool {
        let editor = &self.pass.editor;
        match (self.pass.calls.intrinsic(editor, call), editor.arguments(call)) {
            (Some(Intrinsic::Assume), &[condition]) => editor.as_int(condition) == Some(1),
            (Some(Intrinsic::Copy), &[to, from, length, _]) => {
                to == from || editor.as_int(length) == Some(0)
            }
            (Some(Intrinsic::Fill), &[_, _, length, _]) => editor.as_int(length) == Some(0),
            _ => false,
        }
    }
}

/// Branches on `c` rather than on its negation.
fn swap_if_negated(editor: &mut Editor, branch: InstId) {
    let &[condition, if_true, if_false] = editor.operands(branch) else { return };
    let xor = condition.as_inst().filter(|&inst| editor[inst].op == Op::Binary(BinaryOp::Xor));
    let Some(not) = xor.filter(|&xor| editor.as_int(editor.operands(xor)[1]) == Some(1)) else {
        return;
    };
    editor.set_operands(branch, &[editor.operands(not)[0], if_false, if_true]);
    editor.retain_attachments(branch, |attachment| attachment.0 != "prof");
}
