//! Gives a load the value that was last stored or loaded at its address.
//!
//! A table says what an address held at some earlier point. Only on a hit are the instructions
//! between there and here searched for one that may have changed it.

use rustc_hash::FxHashMap;

use super::{Flow, Reach};
use crate::analysis::{Address, Root};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::alias::{Aliases, Location, Object};
use crate::passes::optimize::effects::{Effects, Intrinsic};
use crate::passes::optimize::memory::{filled, is_reinterpretable};

/// How many writers and blocks one search may look at.
const MAX_STEPS: usize = 256;
/// How many edges a block may have for a load in it to become a phi.
const MAX_MERGED_EDGES: usize = 4;
const NONE: u32 = u32::MAX;

/// An instruction that may write memory.
struct Writer {
    inst: InstId,
    effects: Effects,
}

/// Between two writers of a block.
#[derive(Clone, Copy)]
struct Point {
    block: BlockId,
    next_writer: u32,
}

#[derive(Clone, Copy)]
struct Content {
    /// The value; in `Memory::blocks`, the call that filled or copied them.
    value: Value,
    point: Point,
    /// What this hides, and what may hold again once the walk leaves this block's subtree.
    hidden: u32,
    /// The content before this one in the walk, wherever that was.
    previous: u32,
}

pub struct Memory<'a> {
    aliases: Aliases<'a>,
    writers: Vec<Writer>,
    /// Where each block's writers start, and where the last one's end.
    starts: Vec<u32>,
    next_writer: u32,
    contents: Vec<Content>,
    /// The newest content of each address and size.
    values: FxHashMap<(Address, u64), u32>,
    /// The newest `memset` or `memcpy` to each base.
    blocks: FxHashMap<Root, u32>,
    visited: Vec<u32>,
    searches: u32,
    stack: Vec<BlockId>,
}

impl<'a> Memory<'a> {
    pub fn new(pass: &PassState<'a>) -> Memory<'a> {
        let editor = &pass.editor;
        let (mut writers, mut starts) = (Vec::new(), vec![0]);
        for block in &editor.blocks {
            for &inst in &block.insts {
                let effects = pass.calls.effects_of(editor, inst);
                if effects.writes_memory() {
                    writers.push(Writer { inst, effects });
                }
            }
            starts.push(writers.len() as u32);
        }
        Memory {
            aliases: Aliases::new(editor, &pass.calls, pass.context),
            values: FxHashMap::with_capacity_and_hasher(writers.len().min(256), Default::default()),
            contents: Vec::with_capacity(2 * writers.len()),
            writers,
            starts,
            next_writer: 0,
            blocks: FxHashMap::default(),
            visited: vec![0; editor.blocks.len()],
            searches: 0,
            stack: Vec::new(),
        }
    }

    pub fn enter(&mut self, block: BlockId) {
        self.next_writer = self.starts[block.index()];
    }

    /// Moves past an instruction.
    #[inline]
    pub fn step_over(&mut self, pass: &PassState, flow: &Flow, inst: InstId) {
        self.aliases.forget(inst);
        let Some(writer) =
            self.writers.get(self.next_writer as usize).filter(|writer| writer.inst == inst)
        else {
            return;
        };
        self.next_writer += 1;
        let editor = &pass.editor;
        if matches!(writer.effects.intrinsic, Some(Intrinsic::Copy | Intrinsic::Fill))
            && !editor[inst].op.is_nop()
        {
            let base = self.aliases.address(editor, editor.arguments(inst)[0]).base;
            let hidden = self.blocks.insert(base, self.contents.len() as u32).unwrap_or(NONE);
            let point = Point { block: flow.current, next_writer: self.next_writer };
            self.contents.push(Content { value: inst.into(), point, hidden, previous: hidden });
        }
    }

    /// What a plain load gives, perhaps as another type of the same bits, if that is known.
    #[inline]
    pub fn load(&mut self, pass: &mut PassState, flow: &Flow, load: InstId) -> Option<Value> {
        let location = self.aliases.accessed(&pass.editor, load);
        let ty = pass.editor[load].ty;
        if let Some(constant) = read_constant(pass, &location, location.address.offset, ty) {
            return Some(pass.editor.constant(constant));
        }
        let earlier = self.remember(flow, &location, load.into(), 0)?;
        let editor = &pass.editor;
        let fits = |content: &Content| {
            let value = editor.resolve(content.value);
            let other = editor.type_of(value);
            // A load of wider lanes has spread any poison to the bytes beside it.
            let is_exact = || {
                other.scalar().primitive_bits() <= ty.scalar().primitive_bits()
                    || (content.value.as_inst())
                        .is_none_or(|inst| !matches!(editor[inst].op, Op::Load(_) | Op::Nop))
            };
            (other == ty || is_reinterpretable(other, ty) && is_exact())
                && promises_no_more(editor, value, load)
        };
        if let Some(content) = earlier
            .filter(fits)
            .filter(|content| self.is_unchanged(editor, flow, content.point, &location))
        {
            return Some(editor.resolve(content.value));
        }
        if self.blocks.is_empty() {
            return None;
        }
        self.read_block(pass, flow, &location, ty)
    }

    /// The operands of a phi that can stand for a load which [`Memory::load`] just left, if every
    /// edge into the block brings a known value.
    pub fn merged(&mut self, editor: &Editor, flow: &Flow, load: InstId) -> Option<Vec<Value>> {
        let sources = flow.cfg.predecessors(flow.current);
        let own = self
            .contents
            .last()
            .filter(|content| content.value == load.into() && content.previous != NONE)?;
        let (newest, ty) = (own.previous, editor[load].ty);
        (2..=MAX_MERGED_EDGES).contains(&sources.len()).then_some(())?;
        let location = self.aliases.accessed(editor, load);
        let start = Point { block: flow.current, next_writer: self.starts[flow.current.index()] };
        self.is_unchanged(editor, flow, start, &location).then_some(())?;
        let mut operands = Vec::new();
        for &source in sources {
            let is_passed = matches!(flow.reach[source.index()], Reach::Live | Reach::Towards(_));
            let history = std::iter::successors(self.contents.get(newest as usize), |content| {
                self.contents.get(content.previous as usize)
            });
            let content = *history
                .take(2 * MAX_MERGED_EDGES)
                .find(|content| flow.dominators.dominates(content.point.block, source))?;
            let (value, end) = (
                editor.resolve(content.value),
                Point { block: source, next_writer: self.starts[source.index() + 1] },
            );
            let fits = is_passed
                && editor.type_of(value) == ty
                && ty.primitive_bits().is_some()
                && !may_be_made_poison(editor, value);
            (fits && self.is_unchanged_until(editor, flow, content.point, end, &location))
                .then_some(())?;
            operands.extend([value, source.into()]);
        }
        Some(operands)
    }

    /// Notes a plain store. Returns whether it writes what is there already.
    #[inline]
    pub fn store(&mut self, editor: &Editor, flow: &Flow, store: InstId) -> bool {
        let (location, value) = (self.aliases.accessed(editor, store), editor.operands(store)[0]);

        let earlier = self.remember(flow, &location, value, 1).flatten();
        // A store may change the type of memory, so types prove nothing about what came between.
        earlier.is_some_and(|content| {
            editor.resolve(content.value) == value
                && self.is_unchanged(editor, flow, content.point, &location.untyped())
        })
    }

    /// Says that the location holds `value` after `skipped` more writers. Returns what it held at
    /// an earlier point on every path; the outer `None` is for a location without a size.
    #[inline]
    fn remember(
        &mut self,
        flow: &Flow,
        location: &Location,
        value: Value,
        skipped: u32,
    ) -> Option<Option<Content>> {
        (location.size != Location::ANYWHERE).then_some(())?;
        let newest = self.values.entry((location.address, location.size)).or_insert(NONE);
        let hidden = available(&self.contents, flow, *newest);
        let earlier = self.contents.get(hidden as usize).copied();
        let point = Point { block: flow.current, next_writer: self.next_writer + skipped };
        match earlier {
            Some(content) if content.point.block == flow.current => {
                (self.contents[hidden as usize], *newest) =
                    (Content { value, point, ..content }, hidden);
            }
            _ => {
                let previous = std::mem::replace(newest, self.contents.len() as u32);
                self.contents.push(Content { value, point, hidden, previous });
            }
        }
        Some(earlier)
    }

    /// What a load reads from a `memset`, or from a `memcpy` out of a constant.
    fn read_block(
        &mut self,
        pass: &mut PassState,
        flow: &Flow,
        location: &Location,
        ty: Type,
    ) -> Option<Value> {
        let editor = &pass.editor;
        let newest = self.blocks.get_mut(&location.address.base)?;
        *newest = available(&self.contents, flow, *newest);
        let content = *self.contents.get(*newest as usize)?;
        let call = content.value.as_inst()?;
        let effects = pass.calls.effects_of(editor, call);
        let written = self.aliases.argument(editor, call, &effects, 0);
        written.covers(location).then_some(())?;
        let constant = match effects.intrinsic? {
            Intrinsic::Fill => {
                filled(pass.layout, ty, editor.as_int(editor.arguments(call)[1])? as u8)?
            }
            _ => {
                let source = self.aliases.argument(editor, call, &effects, 1);
                let offset = source
                    .address
                    .offset
                    .checked_add(location.address.offset - written.address.offset)?;
                read_constant(pass, &source, offset, ty)?
            }
        };
        self.is_unchanged(editor, flow, content.point, location)
            .then(|| pass.editor.constant(constant))
    }

    fn is_unchanged(
        &mut self,
        editor: &Editor,
        flow: &Flow,
        since: Point,
        location: &Location,
    ) -> bool {
        let here = Point { block: flow.current, next_writer: self.next_writer };
        self.is_unchanged_until(editor, flow, since, here, location)
    }

    /// Whether nothing may write the location on any path between two points, of which the first
    /// dominates the second.
    fn is_unchanged_until(
        &mut self,
        editor: &Editor,
        flow: &Flow,
        since: Point,
        until: Point,
        location: &Location,
    ) -> bool {
        if location.object == Object::Constant {
            return true;
        }
        let mut steps = 0;
        let (aliases, writers) = (&mut self.aliases, &self.writers);
        let mut are_harmless = |range: std::ops::Range<u32>| {
            steps += range.len() + 1;
            let may_write = |writer: &Writer| {
                !editor[writer.inst].op.is_nop()
                    && aliases.may_write(editor, writer.inst, &writer.effects, location)
            };
            steps <= MAX_STEPS
                && !writers[range.start as usize..range.end as usize].iter().rev().any(may_write)
        };
        if since.block == until.block {
            return are_harmless(since.next_writer..until.next_writer);
        }
        if !are_harmless(self.starts[until.block.index()]..until.next_writer) {
            return false;
        }
        self.searches += 1;
        self.stack.clear();
        self.stack.push(until.block);
        while let Some(block) = self.stack.pop() {
            let sources = flow.cfg.predecessors(block);
            if sources.len() > MAX_STEPS {
                return false;
            }
            for &source in sources.iter().filter(|source| flow.reach[source.index()] != Reach::Dead)
            {
                if std::mem::replace(&mut self.visited[source.index()], self.searches)
                    == self.searches
                {
                    continue;
                }
                let start = if source == since.block {
                    since.next_writer
                } else {
                    self.starts[source.index()]
                };
                if !are_harmless(start..self.starts[source.index() + 1]) {
                    return false;
                }
                self.stack.extend((source != since.block).then_some(source));
            }
        }
        true
    }
}

/// The first content of a chain whose point dominates the current block.
#[inline]
fn available(contents: &[Content], flow: &Flow, mut index: u32) -> u32 {
    while let Some(content) =
        contents.get(index as usize).filter(|content| !flow.is_available(content.point.block))
    {
        index = content.hidden;
    }
    index
}

/// The `ty` at `offset` from the base of a location in a constant variable.
#[inline]
fn read_constant(pass: &PassState, location: &Location, offset: i64, ty: Type) -> Option<Const> {
    let (Object::Constant, Root::Global(name)) = (location.object, location.address.object) else {
        return None;
    };
    location.address.object_offset()?;
    fold::load(
        pass.context.variable(name)?.constant_value()?,
        offset.try_into().ok()?,
        ty,
        pass.layout,
    )
}

/// False if metadata may make `value` poison where it does not do so to `load`.
fn promises_no_more(function: &Function, value: Value, load: InstId) -> bool {
    !may_be_made_poison(function, value)
        || value.as_inst().map(|earlier| function[earlier].attachments)
            == Some(function[load].attachments)
}

/// Whether a value is a load that metadata such as `!range` may make poison, unlike the memory.
fn may_be_made_poison(function: &Function, value: Value) -> bool {
    value.as_inst().is_some_and(|inst| {
        let has = |kind| function.attachment(inst, kind).is_some();
        matches!(function[inst].op, Op::Load(_))
            && ["range", "nonnull", "align"].into_iter().any(has)
            && !has("noundef")
    })
}
