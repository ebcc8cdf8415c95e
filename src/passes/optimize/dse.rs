//! Removes stores that nothing can read.

use super::alias::{Aliases, Location, Object};
use super::effects::{Does, Effects, Intrinsic};
use super::memory::is_simple_access;
use super::{Session, dce};
use crate::analysis::Root;
use crate::ir::*;
use crate::passes::Context;

/// How many overwritten locations are tracked at once.
const MAX_PENDING: usize = 48;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    Session::run(function, context, |session| {
        let mut aliases = Aliases::new(&session.editor, &session.calls, context);
        let is_read = find_read_objects(session, &mut aliases);
        for block in session.editor.block_ids() {
            context.poll();
            remove_in_block(session, &mut aliases, &is_read, block);
        }
        if session.changed {
            session.editor.flush_blocks();
            dce::sweep(session);
        }
    })
}

fn alloca_of(location: &Location) -> Option<InstId> {
    match (location.object, location.address.object) {
        (Object::Private, Root::Value(object)) => object.as_inst(),
        _ => None,
    }
}

/// Which private objects something reads.
fn find_read_objects(session: &Session, aliases: &mut Aliases) -> Vec<bool> {
    let editor = &session.editor;
    if !editor[BlockId(0)].insts.iter().any(|&inst| matches!(editor[inst].op, Op::Alloca(..))) {
        return Vec::new();
    }
    let mut is_read = vec![false; editor.inst_count()];
    for &inst in editor.blocks.iter().flat_map(|block| &block.insts) {
        let reads = session.calls.effects_of(editor, inst).reads;
        let operands = &editor.operands(inst)[usize::from(editor[inst].op.signature().is_some())..];
        for (_, &pointer) in
            operands.iter().enumerate().filter(|(position, _)| reads.has(*position))
        {
            if let Root::Value(object) = aliases.address(editor, pointer).object
                && let Some(object) = object.as_inst()
            {
                is_read[object.index()] = true;
            }
        }
    }
    is_read
}

/// What an instruction overwrites, if it does nothing else that matters.
fn overwritten(
    editor: &Editor,
    aliases: &mut Aliases,
    inst: InstId,
    effects: &Effects,
) -> Option<Location> {
    match effects.intrinsic {
        Some(Intrinsic::Copy | Intrinsic::Fill) => Some(aliases.argument(editor, inst, effects, 0)),
        _ if matches!(editor[inst].op, Op::Store(_)) && is_simple_access(&editor[inst]) => {
            Some(aliases.accessed(editor, inst))
        }
        _ => None,
    }
}

/// Walks backwards, with the locations that will be overwritten before they are read.
fn remove_in_block(session: &mut Session, aliases: &mut Aliases, is_read: &[bool], block: BlockId) {
    let editor = &mut session.editor;
    let mut pending: Vec<Location> = Vec::new();
    // The private objects whose lives end before they are read again.
    let mut ending: Vec<InstId> = Vec::new();
    if editor[block].insts.last().is_some_and(|&last| editor[last].op == Op::Ret)
        && !is_read.is_empty()
    {
        let allocas = editor[BlockId(0)]
            .insts
            .iter()
            .filter(|&&inst| matches!(editor[inst].op, Op::Alloca(..)));
        ending.extend(allocas.take(MAX_PENDING));
    }
    for index in (0..editor[block].insts.len()).rev() {
        let inst = editor[block].insts[index];
        let effects = session.calls.effects_of(editor, inst);
        if effects.does.is_empty() {
            continue;
        }
        if let Some(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) =
            effects.intrinsic
        {
            let (arguments, is_end) = (editor.arguments(inst), marker == Intrinsic::LifetimeEnd);
            let location = aliases.location(editor, arguments[arguments.len() - 1], None);
            let Some(object) = alloca_of(&location) else { continue };
            if !is_read[object.index()] {
                editor.remove(inst);
                session.changed = true;
            } else if is_end
                && ending.len() < MAX_PENDING
                && ends_whole(session.layout, editor, inst, object)
            {
                ending.push(object);
            }
            continue;
        }
        if let Some(location) = overwritten(editor, aliases, inst, &effects) {
            let is_unread = |object: InstId| !is_read[object.index()] || ending.contains(&object);
            if alloca_of(&location).is_some_and(is_unread)
                || pending.iter().any(|later| later.covers(&location))
            {
                editor.remove(inst);
                session.changed = true;
                continue;
            }
            if pending.len() == MAX_PENDING {
                pending.drain(..MAX_PENDING / 2);
            }
            // The store that it makes dead may have any type.
            pending.push(location.untyped());
        }
        if effects.does.contains(Does::ACT) {
            // The later store may never happen.
            pending.retain(|location| location.object == Object::Private);
        }
        if effects.reads_memory() {
            pending.retain(|location| !aliases.may_read(editor, inst, &effects, location));
            ending.retain(|&object| {
                let whole = aliases.location(editor, object.into(), None);
                !aliases.may_read(editor, inst, &effects, &whole)
            });
        }
    }
}

/// Before LLVM 22 a lifetime marker has a size, which may be that of a part.
fn ends_whole(layout: &DataLayout, function: &Function, marker: InstId, object: InstId) -> bool {
    match (function.arguments(marker), function[object].op) {
        (&[size, _], Op::Alloca(ty, _)) => {
            function.operands(object).is_empty() && function.as_int(size) >= layout.alloc_size(ty)
        }
        _ => true,
    }
}
