//! Store-to-load forwarding and redundant load elimination, as a part of `simplify`'s walk.
//!
//! ```text
//! store %v, %p          store %v, %p
//! %a = load %p    =>    %a is %v
//! store %a, %p          (gone)
//! ```
//!
//! A [`History`] says what an address held at some earlier point. Only on a hit are the
//! [`Writers`] between there and here searched for one that may have changed it. A load also reads
//! constants, fills and copies of constants, and becomes a phi if each edge brings a known value.
//!
//! Address and size must both match, so a load gets no part of a wider store. No access is added or
//! moved, and a barrier is a writer of all shared memory, so convergent code is safe.

mod history;
mod writers;

use rustc_hash::FxHashMap;

use self::history::{Chain, History, Record};
use self::writers::{Point, Writers};
use super::progress::WalkProgress;
use crate::analysis::{Address, Root};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::alias::{Aliases, Location, Object};
use crate::passes::optimize::marks::loses_non_uniform;
use crate::passes::optimize::memory::{BlockContents, BlockWrite, filled, is_reinterpretable};

/// How many edges a block may have for a load in it to become a phi.
const MAX_MERGED_EDGES: usize = 4;
/// How many records of the load's address are then searched for each edge.
const MAX_MERGED_RECORDS: usize = 2 * MAX_MERGED_EDGES;
/// For how many addresses there is room from the start, at most.
const MAX_RESERVED: usize = 256;

/// What is known of memory at the point that the walk has reached.
pub struct Forwarder<'a> {
    aliases: Aliases<'a>,
    writers: Writers,
    here: Point,
    history: History,
    /// The values that were loaded or stored, by address and size.
    accesses: FxHashMap<(Address, u64), Chain>,
    /// The calls that copied or filled a block, by the base of its address.
    block_writes: FxHashMap<Root, Chain>,
}

impl<'a> Forwarder<'a> {
    pub fn new(pass: &PassState<'a>) -> Forwarder<'a> {
        let writers = Writers::new(pass);
        let reserved = writers.count().min(MAX_RESERVED);
        Forwarder {
            aliases: Aliases::new(&pass.editor, &pass.calls, pass.context),
            here: writers.start_of(BlockId::ENTRY),
            history: History::with_capacity(2 * writers.count()),
            writers,
            accesses: FxHashMap::with_capacity_and_hasher(reserved, Default::default()),
            block_writes: FxHashMap::default(),
        }
    }

    pub fn enter(&mut self, block: BlockId) {
        self.here = self.writers.start_of(block);
    }

    /// Moves past an instruction.
    #[inline]
    pub fn step_over(&mut self, editor: &Editor, inst: InstId) {
        self.aliases.forget(inst);
        if self.writers.after(self.here) != Some(inst) {
            return;
        }
        self.here = self.here.past_next_writer();
        if let Some(write) = BlockWrite::simple(editor, inst) {
            let base = self.aliases.address(editor, write.to).base;
            let chain = self.block_writes.entry(base).or_default();
            self.history.push(chain, Record { value: inst.into(), point: self.here });
        }
    }

    /// What a plain load gives, perhaps as another type of the same bits, if that is known.
    #[inline]
    pub fn load(
        &mut self,
        pass: &mut PassState,
        progress: &WalkProgress,
        load: InstId,
    ) -> Option<Value> {
        let editor = &pass.editor;
        let location = self.aliases.accessed(editor, load);
        let ty = editor[load].ty;
        if let Some(constant) = read_constant(pass, &location, location.address.offset, ty) {
            return Some(pass.editor.constant(constant));
        }
        let record = Record { value: load.into(), point: self.here };
        if let Some(earlier) = self.remember(progress, &location, record)
            && can_stand_for(editor, earlier.value, load)
            && self.is_unchanged(editor, progress, earlier.point, self.here, &location)
        {
            return Some(editor.resolve(earlier.value));
        }
        if self.block_writes.is_empty() {
            return None;
        }
        let constant = self.read_block(pass, progress, &location, ty)?;
        Some(pass.editor.constant(constant))
    }

    /// The operands of a phi that can stand for a load which [`Forwarder::load`] just left, if
    /// every edge into the block brings a known value.
    pub fn merged(
        &mut self,
        editor: &Editor,
        progress: &WalkProgress,
        load: InstId,
    ) -> Option<Vec<Value>> {
        let earlier = self.history.before_newest(load.into())?;
        let ty = editor[load].ty;
        let sources = progress.cfg.predecessors(progress.current);
        // A phi of pointers would hide what they point into.
        if !(2..=MAX_MERGED_EDGES).contains(&sources.len()) || ty.primitive_bits().is_none() {
            return None;
        }
        let location = self.aliases.accessed(editor, load);
        let start = self.writers.start_of(progress.current);
        if !self.is_unchanged(editor, progress, start, self.here, &location) {
            return None;
        }
        let mut operands = Vec::new();
        for &source in sources {
            let value = self.value_at_end(editor, progress, source, earlier, &location)?;
            if editor.type_of(value) != ty
                || may_be_made_poison(editor, value)
                || changes_marks(editor, value, load)
            {
                return None;
            }
            operands.extend([value, source.into()]);
        }
        Some(operands)
    }

    /// What a location with these records holds at the end of a block that the walk has passed.
    fn value_at_end(
        &mut self,
        editor: &Editor,
        progress: &WalkProgress,
        block: BlockId,
        records: Chain,
        location: &Location,
    ) -> Option<Value> {
        if !progress.has_passed(block) {
            return None;
        }
        let is_available =
            |record: &Record| progress.dominators.dominates(record.point.block, block);
        let record = self.history.all(records).take(MAX_MERGED_RECORDS).find(is_available)?;
        self.is_unchanged(editor, progress, record.point, self.writers.end_of(block), location)
            .then(|| editor.resolve(record.value))
    }

    /// Notes a plain store. Returns whether it writes what is there already.
    #[inline]
    pub fn store(&mut self, editor: &Editor, progress: &WalkProgress, inst: InstId) -> bool {
        let Some(Store { value, .. }) = editor.as_store(inst) else { return false };
        let location = self.aliases.accessed(editor, inst);
        let record = Record { value, point: self.here.past_next_writer() };
        let Some(earlier) = self.remember(progress, &location, record) else { return false };
        // A store may change the type of memory, so types prove nothing about what came between.
        editor.resolve(earlier.value) == value
            && self.is_unchanged(editor, progress, earlier.point, self.here, &location.untyped())
    }

    /// Adds a record of a location. Returns what it held at an earlier point on every path.
    #[inline]
    fn remember(
        &mut self,
        progress: &WalkProgress,
        location: &Location,
        record: Record,
    ) -> Option<Record> {
        if !location.is_sized() {
            return None;
        }
        let chain = self.accesses.entry((location.address, location.size)).or_default();
        self.history.update(chain, progress, record)
    }

    /// What a load reads from a `memset`, or from a `memcpy` out of a constant.
    fn read_block(
        &mut self,
        pass: &PassState,
        progress: &WalkProgress,
        location: &Location,
        ty: Type,
    ) -> Option<Const> {
        let editor = &pass.editor;
        let chain = self.block_writes.get_mut(&location.address.base)?;
        let record = self.history.rewind(chain, progress)?;
        let write = BlockWrite::simple(editor, record.value.as_inst()?)?;
        let written = self.aliases.block(editor, &write, write.to);
        if !written.covers(location) {
            return None;
        }
        let constant = match write.contents {
            BlockContents::Fill { byte } => filled(pass.layout, ty, editor.as_int(byte)? as u8)?,
            BlockContents::Copy { from } => {
                let source = self.aliases.block(editor, &write, from);
                let within = location.address.offset - written.address.offset;
                read_constant(pass, &source, source.address.offset.checked_add(within)?, ty)?
            }
        };
        self.is_unchanged(editor, progress, record.point, self.here, location).then_some(constant)
    }

    /// Whether nothing may write the location on any path between two points, of which the first
    /// dominates the second.
    fn is_unchanged(
        &mut self,
        editor: &Editor,
        progress: &WalkProgress,
        since: Point,
        until: Point,
        location: &Location,
    ) -> bool {
        location.object == Object::Constant
            || self.writers.none_between(progress, since, until, |writer| {
                !editor[writer.inst].op.is_nop()
                    && self.aliases.may_write(editor, writer.inst, &writer.effects, location)
            })
    }
}

/// The `ty` at `offset` from the base of a location in a constant variable.
#[inline]
fn read_constant(pass: &PassState, location: &Location, offset: i64, ty: Type) -> Option<Const> {
    let (Object::Constant, Root::Global(name)) = (location.object, location.address.object) else {
        return None;
    };
    // `offset` counts from the variable only if the address has no index.
    location.address.object_offset()?;
    let initializer = pass.context.variable(name)?.constant_value()?;
    fold::load(initializer, offset.try_into().ok()?, ty, pass.layout)
}

/// Whether a value that was loaded or stored at a load's address is what the load gives, after a
/// `bitcast` if need be, and is poison only where the load would be.
#[inline]
fn can_stand_for(editor: &Editor, recorded: Value, load: InstId) -> bool {
    let value = editor.resolve(recorded);
    if changes_marks(editor, value, load) {
        return false;
    }
    let (had, wanted) = (editor.type_of(value), editor[load].ty);
    if had != wanted {
        // A load of wider lanes has spread any poison to the bytes beside it. One that was
        // replaced no longer shows what it was.
        let may_be_load = |inst: InstId| matches!(editor[inst].op, Op::Load(_) | Op::Nop);
        let has_wider_lanes = had.scalar().primitive_bits() > wanted.scalar().primitive_bits();
        if !is_reinterpretable(had, wanted)
            || has_wider_lanes && recorded.as_inst().is_some_and(may_be_load)
        {
            return false;
        }
    }
    let has_same_metadata =
        |earlier: InstId| editor[earlier].attachments == editor[load].attachments;
    !may_be_made_poison(editor, value) || value.as_inst().is_some_and(has_same_metadata)
}

/// Whether a shader's load would lose NonUniform, or become an earlier one that may have dropped bits.
#[inline]
fn changes_marks(function: &Function, value: Value, load: InstId) -> bool {
    let flags = function[load].flags;
    let is_less_precise = |earlier: InstId| {
        (function[earlier].flags - flags).contains(Flags::RELAXED)
            && matches!(function[earlier].op, Op::Load(_))
    };
    value.as_inst().is_some_and(is_less_precise) || loses_non_uniform(function, flags, value)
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
