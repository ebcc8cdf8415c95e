//! What each loop does to memory, and which of its instructions are sure to run.
//!
//! The proper test for "sure to run" is post-dominance with no way to stop in between. This one
//! takes a single walk over each loop's own blocks, in reverse postorder. Control is sure to reach
//! the furthest block that any branch so far leads to, as long as all branches led forwards, none
//! left the loop or entered an inner one, and no instruction could stop the work-item. So nothing
//! after an inner loop counts as sure.

use crate::analysis::{FlowGraph, LoopId, LoopMap};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::effects::Effects;

/// Each question about a loop's memory goes through its whole list, so a longer one is not kept.
const MAX_ACCESSES: usize = 256;

/// An instruction that may touch memory or have another effect.
#[derive(Clone, Copy)]
pub struct LoopAccess {
    pub inst: InstId,
    pub effects: Effects,
}

pub struct LoopSurvey {
    accesses: LoopMap<Option<Vec<LoopAccess>>>,
    always_run: InstSet,
    is_always_entered: LoopMap<bool>,
}

impl LoopSurvey {
    /// Lists the instructions whose effects `is_listed` accepts.
    pub fn new(
        pass: &PassState,
        graph: &FlowGraph,
        is_listed: impl Fn(&Effects) -> bool,
    ) -> LoopSurvey {
        let loops = graph.loops();
        let mut survey = LoopSurvey {
            accesses: loops.map(Some(Vec::new())),
            always_run: pass.editor.inst_set(),
            is_always_entered: loops.map(false),
        };
        for id in loops.ids().rev() {
            let own = survey.walk_own_blocks(pass, graph, id, &is_listed);
            survey.add_accesses(id, Some(own));
            if let Some(parent) = loops.parent(id) {
                survey.add_accesses(parent, survey.accesses[id].clone());
            }
        }
        survey
    }

    /// Those of a loop and of the loops inside it; `None` if there are too many.
    pub fn accesses(&self, id: LoopId) -> Option<&[LoopAccess]> {
        self.accesses[id].as_deref()
    }

    /// Whether an instruction runs whenever its innermost loop is entered.
    #[inline]
    pub fn always_runs(&self, inst: InstId) -> bool {
        self.always_run.contains(inst)
    }

    /// Whether a loop is entered whenever the loop around it is.
    pub fn is_always_entered(&self, id: LoopId) -> bool {
        self.is_always_entered[id]
    }

    fn add_accesses(&mut self, id: LoopId, more: Option<Vec<LoopAccess>>) {
        match (&mut self.accesses[id], more) {
            (Some(list), Some(more)) if list.len() + more.len() <= MAX_ACCESSES => {
                list.extend(more)
            }
            (list, _) => *list = None,
        }
    }

    /// Notes what is sure to run, and returns the accesses.
    fn walk_own_blocks(
        &mut self,
        pass: &PassState,
        graph: &FlowGraph,
        id: LoopId,
        is_listed: impl Fn(&Effects) -> bool,
    ) -> Vec<LoopAccess> {
        let (editor, cfg, loops) = (&pass.editor, &graph.cfg, graph.loops());
        let mut accesses = Vec::new();
        let mut furthest = loops.header(id);
        // Whether control cannot have stopped, turned back or left the blocks so far.
        let mut is_unbroken = true;
        for (&block, position) in loops.own_blocks(id).iter().zip(cfg.position(furthest)..) {
            is_unbroken &= cfg.position(block) == position;
            for inst in editor.code(block) {
                if is_unbroken && block == furthest {
                    self.always_run.insert(inst);
                }
                let effects = pass.calls.effects_of(editor, inst);
                is_unbroken &= !effects.has_side_effects();
                if is_listed(&effects) {
                    accesses.push(LoopAccess { inst, effects });
                }
            }
            if let Some(next) = editor.as_br(editor.terminator(block))
                && let Some(inner) = loops.around(next)
                && loops.parent(inner) == Some(id)
            {
                self.is_always_entered[inner] = is_unbroken && block == furthest;
            }
            for next in editor.successors(block) {
                is_unbroken &= loops.around(next) == Some(id) && !cfg.is_back_edge(block, next);
                if cfg.position(next) > cfg.position(furthest) {
                    furthest = next;
                }
            }
        }
        accesses
    }
}
