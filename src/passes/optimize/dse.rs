//! Dead store elimination: removes stores, copies and fills that nothing can read.
//!
//! ```text
//! store 1, %p
//! store 2, %p    =>    store 2, %p
//! ```
//!
//! One backward walk, over the blocks in postorder, keeps track of the memory that is *dead*: it
//! will be overwritten, or its `alloca` will end, before anything reads it. A write to such memory
//! goes, as does every write to a private `alloca` that is never read at all.
//!
//! Nothing counts as dead along a loop's back edge, and a write that is only partly dead is not
//! shortened. A barrier may read all that other work-items can see, so stores before it stay.

use super::alias::{Aliases, Location, Object};
use super::calls::Calls;
use super::effects::Effects;
use super::memory::{BlockWrite, LifetimeMarker, is_simple_access};
use super::{PassState, dce};
use crate::ir::*;
use crate::passes::Context;

/// How many dead locations, and how many ending `alloca`s, are tracked at once.
const MAX_TRACKED: usize = 48;
/// How far into the entry block each `ret` looks for the `alloca`s that it ends.
const MAX_ALLOCA_SEARCH: usize = 4 * MAX_TRACKED;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    // Most of a shader's functions store nothing, and it has no other writes that could go.
    let is_store = |inst: InstId| matches!(function[inst].op, Op::Store(_));
    if context.target().is_shader() && !function.inst_ids().any(is_store) {
        return None;
    }
    PassState::run(function, context, |pass| {
        let graph = pass.graph();
        let mut aliases = Aliases::new(&pass.editor, &pass.calls, context);
        let mut walk = BackwardWalk {
            read_allocas: find_read_allocas(pass, &mut aliases),
            dead_at_start: pass.editor.block_map(None),
            editor: &mut pass.editor,
            calls: &pass.calls,
            layout: pass.layout,
            aliases,
        };
        for &block in graph.cfg.order.iter().rev() {
            context.poll();
            walk.visit_block(block);
        }
        if pass.has_changed() {
            pass.editor.flush_blocks();
            dce::sweep(pass);
        }
    })
}

/// The `alloca`s that some instruction reads through a pointer derived from them.
fn find_read_allocas(pass: &PassState, aliases: &mut Aliases) -> InstSet {
    let editor = &pass.editor;
    let mut read = InstSet::new();
    if !editor[BlockId::ENTRY].insts.iter().any(|&inst| editor[inst].op.is_alloca()) {
        return read;
    }
    for inst in editor.placed_insts() {
        let reads = pass.calls.effects_of(editor, inst).reads;
        // The effects of a call count its arguments, which follow the callee.
        let first = usize::from(editor[inst].op.signature().is_some());
        for (position, &operand) in editor.operands(inst)[first..].iter().enumerate() {
            if reads.has(position)
                && let Some(alloca) = aliases.address(editor, operand).alloca(editor)
            {
                read.insert(alloca);
            }
        }
    }
    read
}

/// The memory whose contents do not matter at some point.
#[derive(Clone, Default)]
struct DeadMemory {
    /// What will be overwritten before it is read.
    overwritten: Vec<Location>,
    /// The `alloca`s whose lives end before they are read again.
    ending: Vec<InstId>,
}

impl DeadMemory {
    fn at_return(function: &Function) -> DeadMemory {
        let entry = function[BlockId::ENTRY].insts.iter().copied();
        let searched = entry.filter(|&inst| !function[inst].op.is_debug()).take(MAX_ALLOCA_SEARCH);
        let allocas = searched.filter(|&inst| function[inst].op.is_alloca());
        DeadMemory { overwritten: Vec::new(), ending: allocas.take(MAX_TRACKED).collect() }
    }

    /// Keeps what is dead on another path too.
    fn intersect(&mut self, other: &DeadMemory) {
        self.overwritten.retain(|location| other.is_overwritten(location));
        self.ending.retain(|alloca| other.ending.contains(alloca));
    }

    fn is_overwritten(&self, location: &Location) -> bool {
        self.overwritten.iter().any(|later| later.covers(location))
    }

    fn add_overwritten(&mut self, location: Location) {
        if self.overwritten.len() == MAX_TRACKED {
            // The farthest writes are the least likely to make another dead.
            self.overwritten.drain(..MAX_TRACKED / 2);
        }
        // The store that it makes dead may have any type.
        self.overwritten.push(location.untyped());
    }
}

struct BackwardWalk<'s, 'a> {
    editor: &'s mut Editor,
    calls: &'s Calls<'a>,
    layout: &'a DataLayout,
    aliases: Aliases<'a>,
    read_allocas: InstSet,
    /// For each block that has been visited.
    dead_at_start: BlockMap<Option<DeadMemory>>,
}

impl BackwardWalk<'_, '_> {
    fn visit_block(&mut self, block: BlockId) {
        let mut dead = self.dead_at_end(block);
        for index in (0..self.editor[block].insts.len()).rev() {
            let inst = self.editor[block].insts[index];
            self.visit(inst, &mut dead);
        }
        self.dead_at_start[block] = Some(dead);
    }

    /// What all successors agree on. One that closes a cycle is not known yet, so nothing is.
    fn dead_at_end(&self, block: BlockId) -> DeadMemory {
        let function = &**self.editor;
        if matches!(function[function.terminator(block)].op, Op::Ret) {
            return DeadMemory::at_return(function);
        }
        let mut common: Option<DeadMemory> = None;
        for successor in function.successors(block) {
            let Some(dead) = &self.dead_at_start[successor] else { return DeadMemory::default() };
            match &mut common {
                Some(common) => common.intersect(dead),
                None => common = Some(dead.clone()),
            }
        }
        common.unwrap_or_default()
    }

    /// Turns what is dead after an instruction into what is dead before it.
    #[inline]
    fn visit(&mut self, inst: InstId, dead: &mut DeadMemory) {
        let effects = self.calls.effects_of(self.editor, inst);
        if !effects.has_flags() && !effects.reads_memory() {
            return;
        }
        if let Some(marker) = LifetimeMarker::of(self.editor, inst) {
            return self.visit_marker(inst, marker, dead);
        }
        if let Some(location) = self.removable_write(inst) {
            let is_unread =
                |alloca| !self.read_allocas.contains(alloca) || dead.ending.contains(&alloca);
            if location.private_alloca().is_some_and(is_unread) || dead.is_overwritten(&location) {
                return self.editor.remove(inst);
            }
            dead.add_overwritten(location);
        }
        if effects.has_side_effects() {
            // The later store may never happen.
            dead.overwritten.retain(|location| location.object == Object::Private);
        }
        if effects.reads_memory() {
            self.revive_what_is_read(inst, &effects, dead);
        }
    }

    fn visit_marker(&mut self, inst: InstId, marker: LifetimeMarker, dead: &mut DeadMemory) {
        let location = self.aliases.location(self.editor, marker.pointer, None);
        let Some(alloca) = location.private_alloca() else { return };
        if !self.read_allocas.contains(alloca) {
            return self.editor.remove(inst);
        }
        let size = match (self.editor[alloca].op, self.editor.operands(alloca)) {
            (Op::Alloca(ty, _), []) => self.layout.alloc_size(ty),
            _ => None,
        };
        if !marker.is_start && marker.covers(self.editor, size) && dead.ending.len() < MAX_TRACKED {
            dead.ending.push(alloca);
        }
    }

    /// What an instruction overwrites, if it does nothing else that matters.
    #[inline]
    fn removable_write(&mut self, inst: InstId) -> Option<Location> {
        let editor = &*self.editor;
        if matches!(editor[inst].op, Op::Store(_)) {
            return is_simple_access(&editor[inst]).then(|| self.aliases.accessed(editor, inst));
        }
        let write = BlockWrite::simple(editor, inst)?;
        Some(self.aliases.block(editor, &write, write.to))
    }

    fn revive_what_is_read(&mut self, inst: InstId, effects: &Effects, dead: &mut DeadMemory) {
        let BackwardWalk { editor, aliases, .. } = self;
        dead.overwritten.retain(|location| !aliases.may_read(editor, inst, effects, location));
        dead.ending.retain(|&alloca| {
            let whole = aliases.location(editor, alloca.into(), None);
            !aliases.may_read(editor, inst, effects, &whole)
        });
    }
}
