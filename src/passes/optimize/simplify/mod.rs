//! The optimiser's workhorse: LLVM's InstCombine, EarlyCSE and correlated value propagation, fused
//! into one walk down the dominator tree.
//!
//! ```text
//! store i32 %x, ptr %p
//! %a = load i32, ptr %p           store i32 %x, ptr %p
//! %b = sub i32 %a, %x       =>    ret i32 0
//! ret i32 %b
//! ```
//!
//! In that order every operand but a phi's is final before its user is visited, so there is no
//! worklist. Each instruction goes through [`facts`] (what the branches above it say), the
//! [rules](super::rules) or [`forwarding`] (what memory holds), and [`numbering`] (an equal one that
//! dominates it). Blocks that decided branches cut off are skipped. Then dead code and needless
//! control flow go. What only holds round a loop is left to `sccp`.
//!
//! The walk replaces and removes instructions but moves none, and merges only calls that are pure,
//! which a convergent call is not. Of a shader's instructions it merges those whose [`Behavior`] allows it.

mod facts;
mod forwarding;
mod numbering;
mod phis;
mod poison;
mod progress;

use self::facts::BranchFacts;
use self::forwarding::Forwarder;
use self::numbering::Numbering;
use self::poison::PoisonReplacer;
use self::progress::WalkProgress;
use super::memory::{BlockWrite, is_simple_access};
use super::rules::{Outcome, Simplifier};
use super::{PassState, builtin_calls, cfg, dce};
use crate::builtins::Operation;
use crate::ir::*;
use crate::passes::Context;

/// Another walk pays only after control flow has changed.
const MAX_WALKS: usize = 4;
/// How often one instruction may be rewritten.
const MAX_REWRITES: usize = 24;
/// How many rewrites fewer an instruction gets than the one whose rule created it, which bounds how
/// deep rules create work for rules.
const HELPER_PENALTY: usize = 4;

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
        reshaped |= pass.step(cfg::restructure);
        if !reshaped {
            break;
        }
    }
}

fn walk(pass: &mut PassState) {
    // Through a phi, the rules see instructions that the walk has not reached.
    pass.editor.allow_stale_reads();
    let graph = pass.graph();
    let target = pass.context.target();
    let mut walk = Walk {
        shader_homes: target.is_shader().then(|| pass.editor.parent_blocks()),
        progress: WalkProgress::new(&pass.editor, &graph),
        rules: Simplifier::new(&pass.editor, target),
        numbering: Numbering::new(&pass.editor, target),
        facts: BranchFacts::new(&pass.editor),
        memory: Forwarder::new(pass),
        poison: PoisonReplacer::default(),
        kept: Vec::new(),
        new_phis: Vec::new(),
        pass,
    };
    for &block in &graph.dominators().preorder {
        walk.visit_block(block);
    }
    pass.editor.flush();
}

struct Walk<'w, 'a> {
    pass: &'w mut PassState<'a>,
    progress: WalkProgress<'w>,
    /// In a shader, the block of each instruction that was there when the walk began.
    shader_homes: Option<InstMap<BlockId>>,
    rules: Simplifier,
    numbering: Numbering,
    facts: BranchFacts,
    memory: Forwarder<'a>,
    poison: PoisonReplacer,
    /// The current block's instructions so far.
    kept: Vec<InstId>,
    /// The phis that stand for its loads.
    new_phis: Vec<InstId>,
}

/// What becomes of an instruction.
enum Fate {
    Keep,
    Remove,
    Replace(Value),
}

impl From<Option<Value>> for Fate {
    #[inline]
    fn from(equal: Option<Value>) -> Fate {
        equal.map_or(Fate::Keep, Fate::Replace)
    }
}

impl Walk<'_, '_> {
    fn visit_block(&mut self, block: BlockId) {
        self.pass.context.poll();
        if !self.progress.enter(block) {
            return;
        }
        self.facts.enter(&self.pass.editor, &self.progress);
        self.memory.enter(block);
        for index in 0..self.pass.editor[block].insts.len() {
            self.visit(self.pass.editor[block].insts[index], MAX_REWRITES);
        }
        let editor = &mut self.pass.editor;
        self.kept.splice(0..0, self.new_phis.drain(..).rev());
        editor.set_insts(block, &self.kept);
        self.kept.clear();

        let terminator = editor.terminator(block);
        let tested = editor.tested_value(terminator).and_then(|value| editor.as_const(value));
        self.progress.leave(tested.and_then(|it| cfg::known_target(editor, terminator, it)));
        self.facts.note_edges(editor, &self.progress, terminator);
    }

    /// Simplifies an instruction, and lists it in the block if it stays.
    #[inline]
    fn visit(&mut self, inst: InstId, rewrites: usize) {
        let editor = &mut self.pass.editor;
        if editor[inst].op.is_debug() {
            self.kept.push(inst);
            return;
        }
        editor.refresh(inst);
        self.poison.visit(editor, inst);
        // A phi's operands are used in other blocks, where this one's facts need not hold.
        if !editor[inst].op.is_phi() {
            self.facts.substitute(editor, inst);
        }
        let fate = self.decide_fate(inst, rewrites);
        if let Fate::Remove = fate {
            self.pass.editor.remove(inst);
        }
        self.memory.step_over(&self.pass.editor, inst);
        match fate {
            Fate::Keep => self.kept.push(inst),
            Fate::Remove => {}
            Fate::Replace(value) => {
                self.rules.note_replaced(inst, value);
                self.pass.editor.replace(inst, value);
            }
        }
    }

    #[inline]
    fn decide_fate(&mut self, inst: InstId, rewrites: usize) -> Fate {
        let editor = &mut self.pass.editor;
        match editor[inst].op {
            op if op.is_computation() => self.visit_computation(inst, rewrites).into(),
            Op::Shader(Behavior::Guarded | Behavior::Derivative, _) => {
                self.visit_computation(inst, rewrites).into()
            }
            Op::Phi => {
                let homes = self.shader_homes.as_ref();
                phis::simplify(editor, &self.progress, &mut self.numbering, homes, inst).into()
            }
            Op::CondBr => {
                swap_if_negated(editor, inst);
                Fate::Keep
            }
            Op::Load(_) if is_simple_access(&editor[inst]) => self.visit_load(inst).into(),
            Op::Store(_) if is_simple_access(&editor[inst]) => {
                let is_redundant = self.memory.store(editor, &self.progress, inst);
                if is_redundant { Fate::Remove } else { Fate::Keep }
            }
            Op::Call(_) if does_nothing(editor, inst) => Fate::Remove,
            Op::Call(_) if self.pass.calls.effects_of(editor, inst).is_pure() => {
                let known = builtin_calls::simplify(editor, inst, self.pass.context);
                known.or_else(|| self.visit_computation(inst, rewrites)).into()
            }
            _ => Fate::Keep,
        }
    }

    /// Simplifies an instruction that has no effects. Returns what it equals, if that exists.
    #[inline]
    fn visit_computation(&mut self, inst: InstId, rewrites: usize) -> Option<Value> {
        let mut helpers = Vec::new();
        for _ in 0..rewrites {
            let outcome = self.rules.simplify(&mut self.pass.editor, inst, &mut helpers);
            if outcome == Outcome::Unchanged {
                break;
            }
            for helper in helpers.drain(..) {
                self.visit(helper, rewrites.saturating_sub(HELPER_PENALTY));
            }
            if let Outcome::Replace(value) = outcome {
                return Some(self.pass.editor.resolve(value));
            }
            self.pass.editor.refresh(inst);
        }
        let editor = &mut self.pass.editor;
        if let Some(holds) = self.facts.decide(editor, inst) {
            return Some(editor.constant(Const::bool(holds)));
        }
        if self.shader_homes.is_none() {
            self.facts.mark_no_wrap(editor, inst);
        }
        self.numbering.leader(editor, &self.progress, inst).map(Value::from)
    }

    /// The value that a load reads, if that is known.
    fn visit_load(&mut self, load: InstId) -> Option<Value> {
        let Inst { ty, origin, flags, .. } = self.pass.editor[load];
        let stored = self.memory.load(self.pass, &self.progress, load);
        let editor = &mut self.pass.editor;
        let Some(stored) = stored else {
            // It may still be known at the end of each predecessor.
            let incoming = self.memory.merged(editor, &self.progress, load)?;
            let phi = editor
                .create(Inst::new(Op::Phi, ty).with_flags(flags & Flags::DECORATIONS), &incoming);
            self.new_phis.push(phi);
            return Some(phi.into());
        };
        if editor.type_of(stored) == ty {
            return Some(stored);
        }
        if ty.is_pointer() && !self.pass.context.target().capabilities.has_physical_addresses() {
            return None;
        }
        let cast = Inst::new(Op::Cast(CastOp::BitCast), ty).with_origin(origin);
        let cast = editor.create(cast, &[stored]);
        self.visit(cast, MAX_REWRITES);
        Some(self.pass.editor.resolve(cast.into()))
    }
}

/// Whether a call is to an intrinsic that has nothing to do with these arguments.
fn does_nothing(function: &Function, call: InstId) -> bool {
    if let Some(write) = BlockWrite::simple(function, call) {
        return function.as_int(write.length) == Some(0) || write.from() == Some(write.to);
    }
    let operation = function.callee(call).and_then(|callee| callee.operation());
    match (operation, function.arguments(call)) {
        (Some(Operation::Assume), &[condition]) => function.as_int(condition) == Some(1),
        _ => false,
    }
}

/// `br !c, a, b  =>  br c, b, a`
fn swap_if_negated(editor: &mut Editor, branch: InstId) {
    if let Some(CondBr { condition, if_true, if_false }) = editor.as_cond_br(branch)
        && let Some(not) = condition.as_inst().and_then(|inst| editor.as_binary(inst))
        && not.op == BinaryOp::Xor
        && editor.as_int(not.right) == Some(1)
    {
        editor.set_operands(branch, &[not.left, if_false.into(), if_true.into()]);
        // The weights would now be the wrong way round.
        editor.retain_attachments(branch, |(kind, _)| *kind != "prof");
    }
}
