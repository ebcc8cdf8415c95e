//! Keeps a location that a loop updates in a register, and stores it once on the way out.

use super::Nest;
use super::licm::Survey;
use crate::ir::*;
use crate::passes::optimize::alias::Aliases;
use crate::passes::optimize::effects::{Does, Effects};
use crate::passes::optimize::memory::is_simple_access;
use crate::passes::optimize::ssa::Variables;
use crate::passes::optimize::{PassState, cfg, dce};

const MAX_EXITS: usize = 8;

/// The loads and stores of one location in one loop.
struct Group {
    /// A store that is sure to run, so that no path gains a store that it did not have.
    store: InstId,
    accesses: Vec<InstId>,
}

pub fn memory(pass: &mut PassState, aliases: &mut Aliases) {
    let nest = Nest::new(&pass.editor);
    let survey = Survey::new(pass, &nest, |effects| {
        effects.reads_memory() || effects.writes_memory() || effects.does.contains(Does::ACT)
    });

    let editor = &mut pass.editor;
    let blocks = editor.inst_blocks();
    let mut plans = Vec::new();
    for number in (0..nest.loops.all.len()).filter(|&number| nest.loops.is_innermost(number)) {
        let Some(accesses) = &survey.accesses[number] else { continue };
        let is_invariant = |pointer: Value| {
            pointer.as_inst().is_none_or(|inst| !nest.loops.contains(number, blocks[inst.index()]))
        };
        let mut groups: Vec<Group> = Vec::new();
        for &(store, _) in accesses {
            if matches!(editor[store].op, Op::Store(_))
                && survey.is_certain[store.index()]
                && is_invariant(editor.operands(store)[1])
                && !groups.iter().any(|group| group.accesses.contains(&store))
            {
                groups.extend(group(editor, aliases, store, accesses));
            }
        }
        let mut exits =
            if groups.is_empty() { Vec::new() } else { nest.loops.exits(editor, number) };
        exits.sort_unstable();
        exits.dedup();
        // An edge from one loop straight into another would be split for both.
        let is_header = |block| {
            nest.loops.around(block).is_some_and(|other| nest.loops.all[other].header == block)
        };
        if (1..=MAX_EXITS).contains(&exits.len())
            && !exits
                .iter()
                .any(|exit| is_header(exit.1) && !nest.dominators.dominates(exit.1, exit.0))
        {
            plans.push((number, groups, exits));
        }
    }
    if plans.is_empty() {
        return;
    }

    let (mut variables, mut all_landings) = (Variables::default(), cfg::Landings::default());
    for (number, groups, exits) in plans {
        let preheader = nest.add_preheader(editor, number);
        let split = |&(from, to): &(BlockId, BlockId)| {
            let (landing, branch) = (all_landings.get(editor, from, to), editor.terminator(from));
            let edges = editor.operands_mut(branch).iter_mut().filter(|edge| **edge == to.into());
            edges.for_each(|edge| *edge = landing.into());
            landing
        };
        let landings: Vec<BlockId> = exits.iter().map(split).collect();
        for Group { store, accesses } in groups {
            let (model, &[value, pointer]) = (editor[store], editor.operands(store)) else {
                continue;
            };
            let (Op::Store(access), ty) = (model.op, editor.type_of(value)) else { continue };
            let variable = variables.add(ty);
            let end = editor.terminator(preheader);
            let initial = editor.before(end).inst(Op::Load(access), ty, &[pointer]);
            let write = variables.write(editor, variable, initial.into());
            editor.insert_before(end, write);
            accesses.iter().for_each(|&access| variables.mark(access, variable));
            let is_uniform =
                accesses.iter().all(|&access| editor[access].attachments == model.attachments);
            for &landing in &landings {
                let (end, read) = (editor.terminator(landing), variables.read(editor, variable));
                let last = editor.create(model, &[read.into(), pointer]);
                editor.retain_attachments(last, |attachment| is_uniform && attachment.0 == "tbaa");
                editor.insert_before(end, read);
                editor.insert_before(end, last);
            }
        }
    }
    all_landings.finish(editor);
    editor.flush_blocks();
    variables.promote(editor);
    dce::sweep(pass);
}

/// The accesses of what `store` writes, if nothing else in the loop can tell when that happens.
fn group(
    editor: &Editor,
    aliases: &mut Aliases,
    store: InstId,
    accesses: &[(InstId, Effects)],
) -> Option<Group> {
    let &[value, pointer] = editor.operands(store) else { return None };
    let location = aliases.accessed(editor, store);
    let is_member = |inst: InstId| {
        let ty = if editor[inst].ty == Type::VOID {
            editor.operands(inst).first().map(|&stored| editor.type_of(stored))
        } else {
            Some(editor[inst].ty)
        };
        is_simple_access(&editor[inst])
            && editor.operands(inst).last() == Some(&pointer)
            && ty == Some(editor.type_of(value))
    };
    is_member(store).then_some(())?;
    let members: Vec<InstId> =
        accesses.iter().map(|access| access.0).filter(|&inst| is_member(inst)).collect();
    let is_uniform =
        members.iter().all(|&member| editor[member].attachments == editor[store].attachments);
    let location = if is_uniform { location } else { location.untyped() };
    let mut interferes = |(inst, effects): &(InstId, Effects)| {
        effects.does.contains(Does::ACT)
            || aliases.may_read(editor, *inst, effects, &location)
            || aliases.may_write(editor, *inst, effects, &location)
    };
    let is_alone = !accesses.iter().filter(|access| !is_member(access.0)).any(&mut interferes);
    is_alone.then_some(Group { store, accesses: members })
}
