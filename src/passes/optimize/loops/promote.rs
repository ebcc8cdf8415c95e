//! Scalar promotion: keeps a location that a loop updates in a register, and stores it once on the
//! way out. It is the second half of `licm`.
//!
//! ```text
//! do { *sum += in[i]; } while (...);   =>   t = *sum; do { t += in[i]; } while (...); *sum = t;
//! ```
//!
//! Nothing else in the loop may touch the location, or have a side effect, as a barrier has. One of
//! the stores must be sure to run, so that no work-item gains a store that it did not have, which
//! could race with another's. Only innermost loops are looked at, and only accesses through one
//! and the same pointer value are grouped.

use super::survey::{LoopAccess, LoopSurvey};
use super::{ValueLoops, add_preheader};
use crate::analysis::{Edge, FlowGraph, LoopId};
use crate::ir::*;
use crate::passes::optimize::alias::Aliases;
use crate::passes::optimize::cfg::Landings;
use crate::passes::optimize::memory::is_simple_access;
use crate::passes::optimize::ssa::Variables;
use crate::passes::optimize::{PassState, dce};

/// Each exit gets a store of each location.
const MAX_EXITS: usize = 8;

/// The locations to promote in one loop.
struct Promotion {
    id: LoopId,
    groups: Vec<AccessGroup>,
    exits: Vec<Edge>,
}

/// The loads and stores of one location in one loop.
struct AccessGroup {
    /// A store that is sure to run. The final ones are copies of it.
    model: InstId,
    store: Store,
    members: Vec<InstId>,
    /// Whether all members have the same attachments, so that their `!tbaa` holds for the group.
    is_uniform: bool,
}

pub fn locations(pass: &mut PassState, aliases: &mut Aliases) {
    let graph = pass.graph();
    let promotions = plan(pass, &graph, aliases);
    if promotions.is_empty() {
        return;
    }
    let editor = &mut pass.editor;
    let mut variables = Variables::default();
    let mut landings = Landings::default();
    for Promotion { id, groups, exits } in promotions {
        let preheader = add_preheader(editor, &graph, id);
        let mut exit_blocks = Vec::new();
        for exit in exits {
            let landing = landings.on(editor, exit);
            editor.redirect_edges(exit.from, exit.to, landing);
            exit_blocks.push(landing);
        }
        for group in groups {
            group.make_variable(editor, &mut variables, preheader, &exit_blocks);
        }
    }
    landings.update_phis(editor);
    let graph = pass.graph();
    variables.promote_along(&mut pass.editor, &graph);
    dce::sweep(pass);
}

fn plan(pass: &PassState, graph: &FlowGraph, aliases: &mut Aliases) -> Vec<Promotion> {
    let (editor, loops) = (&pass.editor, graph.loops());
    let survey = LoopSurvey::new(pass, graph, |effects| {
        effects.reads_memory() || effects.writes_memory() || effects.has_side_effects()
    });
    let homes = ValueLoops::new(editor, graph);
    let mut promotions = Vec::new();
    for id in loops.ids().filter(|&id| loops.is_innermost(id)) {
        let Some(accesses) = survey.accesses(id) else { continue };
        let mut groups: Vec<AccessGroup> = Vec::new();
        for &LoopAccess { inst, .. } in accesses {
            if let Some(store) = editor.as_store(inst)
                && survey.always_runs(inst)
                && pass.capabilities().allows_phi(editor.type_of(store.value))
                && homes.is_invariant(store.pointer, id)
                && !groups.iter().any(|group| group.members.contains(&inst))
            {
                groups.extend(AccessGroup::of(editor, aliases, inst, accesses));
            }
        }
        if !groups.is_empty()
            && let Some(exits) = splittable_exits(editor, graph, id)
        {
            promotions.push(Promotion { id, groups, exits });
        }
    }
    promotions
}

/// The edges that leave a loop, each once, if all can be given a block for the stores.
fn splittable_exits(function: &Function, graph: &FlowGraph, id: LoopId) -> Option<Vec<Edge>> {
    let mut exits = graph.loops().exits(function, id);
    exits.sort_unstable();
    exits.dedup();
    // An edge from one loop straight into another would be split for both.
    let enters_loop = |exit: &Edge| {
        graph.loops().headed_by(exit.to).is_some()
            && !graph.dominators().dominates(exit.to, exit.from)
    };
    ((1..=MAX_EXITS).contains(&exits.len()) && !exits.iter().any(enters_loop)).then_some(exits)
}

impl AccessGroup {
    /// The accesses of what `model` writes, if nothing else in the loop can tell when that happens.
    fn of(
        editor: &Editor,
        aliases: &mut Aliases,
        model: InstId,
        accesses: &[LoopAccess],
    ) -> Option<AccessGroup> {
        let store = editor.as_store(model)?;
        let is_member = |inst: InstId| {
            let ty = editor.as_store(inst).map_or(editor[inst].ty, |it| editor.type_of(it.value));
            is_simple_access(&editor[inst])
                && editor.accessed_pointer(inst) == Some(store.pointer)
                && ty == editor.type_of(store.value)
        };
        if !is_member(model) {
            return None;
        }
        let members: Vec<InstId> =
            accesses.iter().map(|access| access.inst).filter(|&inst| is_member(inst)).collect();
        let is_uniform =
            members.iter().all(|&member| editor[member].attachments == editor[model].attachments);
        let location = aliases.accessed(editor, model);
        let location = if is_uniform { location } else { location.untyped() };
        for LoopAccess { inst, effects } in accesses.iter().filter(|it| !is_member(it.inst)) {
            if effects.has_side_effects()
                || aliases.may_read(editor, *inst, effects, &location)
                || aliases.may_write(editor, *inst, effects, &location)
            {
                return None;
            }
        }
        Some(AccessGroup { model, store, members, is_uniform })
    }

    /// Makes the members accesses of a variable, which is loaded before the loop and stored after.
    fn make_variable(
        &self,
        editor: &mut Editor,
        variables: &mut Variables,
        preheader: BlockId,
        exit_blocks: &[BlockId],
    ) {
        let Store { value, pointer, access } = self.store;
        let ty = editor.type_of(value);
        let variable = variables.add(ty);
        for &member in &self.members {
            variables.mark(member, variable);
        }

        let origin = editor[editor.terminator(preheader)].origin;
        let load = editor.create(Inst::new(Op::Load(access), ty).with_origin(origin), &[pointer]);
        let write = variables.write(editor, variable, load.into());
        editor.place_before_terminator(preheader, &[load, write]);

        for &block in exit_blocks {
            let read = variables.read(editor, variable);
            let store = editor.create(editor[self.model], &[read.into(), pointer]);
            if self.is_uniform {
                editor.detach_all_but(store, "tbaa");
            } else {
                editor.detach_all(store);
            }
            editor.place_before_terminator(block, &[read, store]);
        }
    }
}
