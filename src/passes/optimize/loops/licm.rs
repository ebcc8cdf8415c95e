//! Loop-invariant code motion: computes before a loop what is the same in each iteration.
//!
//! ```text
//! for (...) out[i] = in[0] * scale;   =>   t = in[0] * scale; for (...) out[i] = t;
//! ```
//!
//! An instruction may leave a loop if its operands come from outside, if nothing in the loop writes
//! what it reads, and if it either cannot fault or was sure to run anyway. Blocks are visited in
//! reverse postorder, so operands have moved before their users are looked at, and an instruction
//! goes past all the loops that it can leave in one move. Then [`promote`] moves stores out.
//!
//! It does best after `loop-rotate`, which makes a loop's body sure to run. It sinks no computation,
//! moves no call that reads memory, and does not weigh the registers that a hoisted value takes. A
//! convergent call never moves, and no load passes a barrier that covers its memory.

use super::survey::{LoopAccess, LoopSurvey};
use super::{ValueLoops, add_preheader, promote, run_on_loops};
use crate::analysis::{LoopForest, LoopId};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::alias::{Aliases, Location, Object};
use crate::passes::optimize::effects::Effects;
use crate::passes::optimize::memory::{access_align, is_simple_access};
use crate::passes::optimize::{PassState, cfg};

/// How many loops one instruction may leave.
const MAX_LEVELS: usize = 16;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, move_invariants)
}

pub(super) fn move_invariants(pass: &mut PassState) {
    let mut aliases = Aliases::new(&pass.editor, &pass.calls, pass.context);
    hoist(pass, &mut aliases);
    // A shader's latch may leave its loop only straight to the merge block, with no store between.
    if !pass.has_constructs() {
        promote::locations(pass, &mut aliases);
    }
    if pass.has_changed() {
        cfg::tidy(pass);
    }
}

fn hoist(pass: &mut PassState, aliases: &mut Aliases) {
    let graph = pass.graph();
    let structure = pass.structure();
    let loops = graph.loops();
    let mut hoister = Hoister {
        loops,
        survey: LoopSurvey::new(pass, &graph, Effects::writes_memory),
        homes: ValueLoops::new(&pass.editor, &graph),
        aliases,
    };
    let mut hoisted = loops.map(Vec::new());
    for &block in &graph.cfg.order {
        let Some(home) = loops.around(block) else { continue };
        pass.context.poll();
        for position in 0..pass.editor[block].insts.len() {
            let inst = pass.editor[block].insts[position];
            if let Some(destination) = hoister.destination(pass, inst, home) {
                hoister.leave(&mut pass.editor, inst, destination);
                hoisted[destination.before].push(inst);
            }
        }
        pass.editor.take_insts_if(block, |inst, _| hoister.homes.innermost[inst] != Some(home));
    }
    for (id, insts) in hoisted.iter().filter(|(_, insts)| !insts.is_empty()) {
        let preheader = add_preheader(&mut pass.editor, &graph, id);
        structure.note_preheader(&mut pass.editor, loops.header(id), preheader);
        pass.editor.place_before_terminator(preheader, insts);
    }
}

/// An instruction of a kind that can move, and what limits that.
struct Movable {
    /// Whether it may run where it did not before.
    is_speculatable: bool,
    reads: Option<Location>,
}

#[derive(Clone, Copy)]
struct Destination {
    /// The outermost loop that the instruction leaves.
    before: LoopId,
    /// Whether it will run on some path on which it did not.
    is_speculative: bool,
}

struct Hoister<'h, 'a> {
    loops: &'h LoopForest,
    survey: LoopSurvey,
    /// It follows the instructions as they move.
    homes: ValueLoops<'h>,
    aliases: &'h mut Aliases<'a>,
}

impl Hoister<'_, '_> {
    /// How far an instruction can move out from `home`, its innermost loop.
    fn destination(&mut self, pass: &PassState, inst: InstId, home: LoopId) -> Option<Destination> {
        let editor = &pass.editor;
        // Most instructions fail this test, which is the cheapest.
        if !self.has_invariant_operands(editor, inst, home) {
            return None;
        }
        let movable = self.as_movable(pass, inst)?;
        let loops = self.loops;
        let mut destination = None;
        // Whether the instruction runs whenever the loop `id` is entered.
        let mut always_runs = self.survey.always_runs(inst);
        for id in std::iter::successors(Some(home), |&id| loops.parent(id)).take(MAX_LEVELS) {
            let can_leave = (movable.is_speculatable || always_runs)
                && self.has_invariant_operands(editor, inst, id)
                && movable.reads.is_none_or(|read| !self.may_be_written(editor, &read, id));
            if !can_leave {
                break;
            }
            destination = Some(Destination { before: id, is_speculative: !always_runs });
            always_runs &= self.survey.is_always_entered(id);
        }
        destination
    }

    fn has_invariant_operands(&self, function: &Function, inst: InstId, id: LoopId) -> bool {
        function.operands(inst).iter().all(|&operand| self.homes.is_invariant(operand, id))
    }

    fn as_movable(&mut self, pass: &PassState, inst: InstId) -> Option<Movable> {
        let editor = &pass.editor;
        if let Some(load) = editor.as_load(inst)
            && is_simple_access(&editor[inst])
        {
            let location = self.aliases.accessed(editor, inst);
            let align = access_align(pass.layout, load.access, editor[inst].ty);
            let space = editor.type_of(load.pointer).address_space();
            let is_speculatable = self.aliases.is_always_loadable(editor, &location, space, align);
            return Some(Movable { is_speculatable, reads: Some(location) });
        }
        let is_speculatable = pass.calls.is_speculatable(editor, inst);
        // A division or a pure call may fault, but can still move if it was sure to run.
        let can_move = match editor[inst].op {
            Op::Binary(_) => true,
            Op::Call(_) => pass.calls.effects_of(editor, inst).is_pure(),
            _ => is_speculatable,
        };
        can_move.then_some(Movable { is_speculatable, reads: None })
    }

    fn may_be_written(&mut self, editor: &Editor, location: &Location, id: LoopId) -> bool {
        let Some(writers) = self.survey.accesses(id) else {
            return location.object != Object::Constant;
        };
        writers.iter().any(|LoopAccess { inst, effects }| {
            self.aliases.may_write(editor, *inst, effects, location)
        })
    }

    /// Does all of a move but the change of place.
    fn leave(&mut self, editor: &mut Editor, inst: InstId, destination: Destination) {
        if destination.is_speculative {
            editor.detach_path_facts(inst);
            self.aliases.forget(inst);
        }
        self.homes.innermost[inst] = self.loops.parent(destination.before);
    }
}
