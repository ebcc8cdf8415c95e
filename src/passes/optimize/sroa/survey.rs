//! Finds the `alloca`s whose every use is understood, and lists those uses.
//!
//! One walk in reverse postorder notes, for each pointer into an `alloca`, its constant offset. Any
//! use of such a pointer that is not listed in [`UseKind`] rules the `alloca` out.

use std::ops::Range;

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;

use crate::analysis::{constant_offset, derives_pointer};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::memory::{
    BlockContents, BlockWrite, LifetimeMarker, is_simple_access,
};

/// Larger objects stay in memory.
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllocaId(u32);
entity_impl!(AllocaId);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UseKind {
    Load(Type),
    Store(Type),
    /// The source of a copy.
    CopyOut,
    /// The destination of a copy.
    CopyIn,
    /// A `memset` to this byte.
    Fill(u8),
    /// A lifetime marker after which the whole `alloca` is undefined.
    LifetimeStart,
    /// Any other lifetime marker. It is simply dropped.
    #[default]
    OtherMarker,
    /// A debug record that gives the address of a variable.
    Declare,
}

/// An instruction's use of some bytes of an `alloca`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Use {
    pub inst: InstId,
    pub kind: UseKind,
    pub offset: u32,
    pub size: u32,
}

impl Use {
    pub fn range(&self) -> Range<u32> {
        self.offset..self.offset + self.size
    }

    /// The type that a load or store accesses.
    #[inline]
    pub fn accessed_type(&self) -> Option<Type> {
        match self.kind {
            UseKind::Load(ty) | UseKind::Store(ty) => Some(ty),
            _ => None,
        }
    }

    /// Likewise, if that is a struct or an array.
    #[inline]
    pub fn aggregate_type(&self) -> Option<Type> {
        self.accessed_type().filter(|ty| ty.is_aggregate())
    }

    #[inline]
    pub fn is_block_write(&self) -> bool {
        matches!(self.kind, UseKind::CopyOut | UseKind::CopyIn | UseKind::Fill(_))
    }
}

/// An `alloca` whose every use is understood.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub inst: InstId,
    pub ty: Type,
    pub size: u32,
    pub uses: &'a [Use],
    /// Whether a copy, a fill or an access of an aggregate must be split before it is promoted.
    pub has_compound_use: bool,
}

impl Candidate<'_> {
    /// Whether bytes that a copy or a fill has put there may be copied out again.
    pub fn relays_bytes(&self) -> bool {
        let is_block_in = |each: &Use| matches!(each.kind, UseKind::CopyIn | UseKind::Fill(_));
        self.has_compound_use
            && self.uses.iter().any(|each| each.kind == UseKind::CopyOut)
            && self.uses.iter().any(is_block_in)
    }

    /// Whether a use was split since the survey, as a copy between two candidates may be. The next
    /// round meets its pieces.
    pub fn is_outdated(&self, function: &Function) -> bool {
        self.has_compound_use && self.uses.iter().any(|each| function[each.inst].op.is_nop())
    }
}

struct Alloca {
    inst: InstId,
    ty: Type,
    size: u32,
    is_understood: bool,
    has_compound_use: bool,
}

pub struct Survey {
    allocas: PrimaryMap<AllocaId, Alloca>,
    uses: ListMap<AllocaId, Use>,
    /// Whether the address of some `alloca` is stored, so that promotion may make it understood.
    pub may_reveal_more: bool,
}

impl Survey {
    /// Only `alloca`s of the `wanted` types can be candidates.
    pub fn new(pass: &PassState, wanted: impl Fn(Type) -> bool) -> Survey {
        let function = &*pass.editor;
        let mut walk = Surveyor {
            function,
            layout: pass.layout,
            allocas: PrimaryMap::new(),
            pointers: function.inst_map(InnerPointer::default()),
            uses: Vec::new(),
            may_reveal_more: false,
        };
        let graph = pass.graph();
        for &block in &graph.cfg.order {
            for &inst in &function[block].insts {
                walk.visit(block, inst);
            }
        }
        // A phi may use a pointer that is defined after it.
        let phis = graph.cfg.order.iter().flat_map(|&block| function.phis(block));
        for phi in phis.filter(|&phi| function[phi].ty.is_pointer()) {
            walk.escape_operands(phi);
        }
        let Surveyor { mut allocas, uses, may_reveal_more, .. } = walk;
        for alloca in allocas.values_mut() {
            alloca.is_understood &= wanted(alloca.ty);
        }
        Survey { uses: ListMap::new(allocas.len(), uses.iter().copied()), allocas, may_reveal_more }
    }

    pub fn candidates(&self) -> impl Iterator<Item = Candidate<'_>> {
        let understood = self.allocas.iter().filter(|(_, alloca)| alloca.is_understood);
        understood.map(|(id, &Alloca { inst, ty, size, has_compound_use, .. })| Candidate {
            inst,
            ty,
            size,
            uses: &self.uses[id],
            has_compound_use,
        })
    }
}

/// Where an instruction's result points, if that is into an `alloca`.
#[derive(Clone, Copy, Default)]
struct InnerPointer {
    alloca: PackedOption<AllocaId>,
    offset: i32,
}

struct Surveyor<'a> {
    function: &'a Function,
    layout: &'a DataLayout,
    allocas: PrimaryMap<AllocaId, Alloca>,
    pointers: InstMap<InnerPointer>,
    uses: Vec<(AllocaId, Use)>,
    may_reveal_more: bool,
}

impl Surveyor<'_> {
    #[inline]
    fn visit(&mut self, block: BlockId, inst: InstId) {
        let function = self.function;
        let layout = self.layout;
        match function[inst].op {
            Op::Alloca(ty, _) if block == BlockId::ENTRY => self.visit_alloca(inst, ty),
            Op::Load(_)
                if is_simple_access(&function[inst])
                    && let Some(load) = function.as_load(inst) =>
            {
                let ty = function[inst].ty;
                self.add_use(inst, UseKind::Load(ty), load.pointer, || layout.store_size(ty));
            }
            Op::Store(_)
                if is_simple_access(&function[inst])
                    && let Some(store) = function.as_store(inst) =>
            {
                let ty = function.type_of(store.value);
                self.add_use(inst, UseKind::Store(ty), store.pointer, || layout.store_size(ty));
                self.may_reveal_more |= self.resolve(store.value).is_some();
                self.escape(store.value);
            }
            Op::Debug(DebugKind::Declare, _) => self.visit_declare(inst),
            Op::Binary(_) | Op::Debug(..) => {}
            _ if function.operands(inst).iter().all(|&it| self.resolve(it).is_none()) => {}
            Op::Gep(_) | Op::Cast(_) if derives_pointer(function, inst) => self.visit_derived(inst),
            _ if let Some(write) = BlockWrite::simple(function, inst) => {
                self.visit_block_write(inst, write);
            }
            _ if let Some(marker) = LifetimeMarker::of(function, inst) => {
                self.visit_marker(inst, marker);
            }
            _ => self.escape_operands(inst),
        }
    }

    fn visit_alloca(&mut self, inst: InstId, ty: Type) {
        let function = self.function;
        let is_single = function.operands(inst).iter().all(|&n| function.as_int(n) == Some(1));
        let Some(size) = self.layout.alloc_size(ty) else { return };
        if is_single && size <= MAX_BYTES && function[inst].flags.is_empty() {
            let size = size as u32;
            let alloca = Alloca { inst, ty, size, is_understood: true, has_compound_use: false };
            self.pointers[inst] =
                InnerPointer { alloca: self.allocas.push(alloca).into(), offset: 0 };
        }
    }

    /// A debug record never rules an `alloca` out, or `-g` would change the code.
    fn visit_declare(&mut self, inst: InstId) {
        if let &[pointer] = self.function.operands(inst)
            && let Some((alloca, 0)) = self.resolve(pointer)
        {
            self.uses.push((alloca, Use { inst, kind: UseKind::Declare, offset: 0, size: 0 }));
        }
    }

    /// A `getelementptr` or a cast.
    fn visit_derived(&mut self, inst: InstId) {
        let function = self.function;
        let (base, added) = match (function.as_gep(inst), function.as_cast(inst)) {
            (Some(gep), _) => {
                let indices = gep.indices.iter().map(|&it| function.as_const(it)?.as_signed());
                (gep.base, constant_offset(self.layout, gep.element, function[inst].ty, indices))
            }
            (_, Some(cast)) => (cast.value, Some(0)),
            _ => return,
        };
        let Some((alloca, offset)) = self.resolve(base) else { return };
        match added.and_then(|added| i32::try_from(added).ok()?.checked_add(offset)) {
            Some(offset) => self.pointers[inst] = InnerPointer { alloca: alloca.into(), offset },
            None => self.escape(base),
        }
    }

    fn visit_block_write(&mut self, inst: InstId, write: BlockWrite) {
        let length = self.function.as_int(write.length);
        match write.contents {
            BlockContents::Copy { from } => {
                self.add_use(inst, UseKind::CopyOut, from, || length);
                self.add_use(inst, UseKind::CopyIn, write.to, || length);
            }
            BlockContents::Fill { byte } => match self.function.as_int(byte) {
                Some(byte) => self.add_use(inst, UseKind::Fill(byte as u8), write.to, || length),
                None => self.escape(write.to),
            },
        }
    }

    fn visit_marker(&mut self, inst: InstId, marker: LifetimeMarker) {
        let Some((alloca, _)) = self.resolve(marker.pointer) else { return };
        let size = Some(u64::from(self.allocas[alloca].size));
        let is_whole_start = marker.is_start && marker.covers(self.function, size);
        let kind = if is_whole_start { UseKind::LifetimeStart } else { UseKind::OtherMarker };
        self.add_use(inst, kind, marker.pointer, || if marker.is_start { size } else { Some(0) });
    }

    /// The `alloca` that a value points into, and the offset.
    #[inline]
    fn resolve(&self, value: Value) -> Option<(AllocaId, i32)> {
        let pointer = self.pointers[value.as_inst()?];
        Some((pointer.alloca.expand()?, pointer.offset))
    }

    /// Lists a use, if its size is known and it lies within its `alloca`.
    #[inline]
    fn add_use(
        &mut self,
        inst: InstId,
        kind: UseKind,
        pointer: Value,
        size: impl FnOnce() -> Option<u64>,
    ) {
        let Some((id, offset)) = self.resolve(pointer) else { return };
        let alloca = &mut self.allocas[id];
        let room = u32::try_from(offset).ok().and_then(|offset| alloca.size.checked_sub(offset));
        match (size(), room) {
            (Some(size), Some(room)) if size <= u64::from(room) => {
                let new = Use { inst, kind, offset: offset as u32, size: size as u32 };
                alloca.has_compound_use |= new.is_block_write() || new.aggregate_type().is_some();
                self.uses.push((id, new));
            }
            _ => alloca.is_understood = false,
        }
    }

    #[inline]
    fn escape(&mut self, value: Value) {
        if let Some((alloca, _)) = self.resolve(value) {
            self.allocas[alloca].is_understood = false;
        }
    }

    fn escape_operands(&mut self, inst: InstId) {
        for &operand in self.function.operands(inst) {
            self.escape(operand);
        }
    }
}
