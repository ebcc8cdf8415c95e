//! Removes stores that nothing can read.

use super::alias::{Aliases, Location, Object};
use super::effects::{Does, Effects, Intrinsic};
use super::memory::is_simple_access;
use super::{PassState, dce};
use crate::analysis::{Cfg, Root};
use crate::ir::*;
use crate::passes::Context;

/// How many overwritten locations are tracked at once.
const MAX_PENDING: usize = 48;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    PassState::run(function, context, |pass| {
        let mut aliases = Aliases::new(&pass.editor, &pass.calls, context);
        let is_read = find_read_objects(pass, &mut aliases);
        let mut at_starts = vec![None; pass.editor.blocks.len()];
        for block in Cfg::new(&pass.editor).order.into_iter().rev() {
            context.poll();
            let at_end = Unneeded::at_end(&pass.editor, block, &at_starts);
            at_starts[block.index()] =
                Some(remove_in_block(pass, &mut aliases, &is_read, block, at_end));
        }
        if pass.has_changed() {
            pass.editor.flush_blocks();
            dce::sweep(pass);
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
fn find_read_objects(pass: &PassState, aliases: &mut Aliases) -> Vec<bool> {
    let editor = &pass.editor;
    if !editor[BlockId(0)].insts.iter().any(|&inst| editor[inst].op.is_alloca()) {
        return Vec::new();
    }
    let mut is_read = vec![false; editor.inst_count()];
    for &inst in editor.blocks.iter().flat_map(|block| &block.insts) {
        let reads = pass.calls.effects_of(editor, inst).reads;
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

/// The memory whose contents do not matter at some point.
#[derive(Clone, Default)]
struct Unneeded {
    /// What will be overwritten before it is read.
    pending: Vec<Location>,
    /// The private objects whose lives end before they are read again.
    ending: Vec<InstId>,
}

impl Unneeded {
    /// What all successors agree on. One that closes a cycle is not known yet, so nothing is.
    fn at_end(function: &Function, block: BlockId, at_starts: &[Option<Unneeded>]) -> Unneeded {
        if function[function.terminator(block)].op == Op::Ret {
            let allocas = function[BlockId(0)]
                .insts
                .iter()
                .copied()
                .filter(|&inst| !function[inst].op.is_debug())
                .take(4 * MAX_PENDING);
            let allocas = allocas.filter(|&inst| function[inst].op.is_alloca());
            return Unneeded { pending: Vec::new(), ending: allocas.take(MAX_PENDING).collect() };
        }
        let mut successors =
            function.successors(block).map(|next| at_starts[next.index()].as_ref());
        let mut common = successors.next().flatten().cloned().unwrap_or_default();
        for other in successors {
            let Some(other) = other else { return Unneeded::default() };
            common
                .pending
                .retain(|location| other.pending.iter().any(|wider| wider.covers(location)));
            common.ending.retain(|object| other.ending.contains(object));
        }
        common
    }
}

/// Walks a block backwards, and returns what is unneeded at its start.
fn remove_in_block(
    pass: &mut PassState,
    aliases: &mut Aliases,
    is_read: &[bool],
    block: BlockId,
    at_end: Unneeded,
) -> Unneeded {
    let editor = &mut pass.editor;
    let Unneeded { mut pending, mut ending } = at_end;
    for index in (0..editor[block].insts.len()).rev() {
        let inst = editor[block].insts[index];
        let effects = pass.calls.effects_of(editor, inst);
        if effects.does.is_empty() && !effects.reads_memory() {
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
            } else if is_end
                && ending.len() < MAX_PENDING
                && ends_whole(pass.layout, editor, inst, object)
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
    Unneeded { pending, ending }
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
