//! Finds the `alloca`s whose every use is understood, and lists those uses.

use crate::analysis::{Adjacency, Cfg, constant_offset, derives_pointer};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::effects::Intrinsic;
use crate::passes::optimize::memory::is_simple_access;

/// Larger objects stay in memory.
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UseKind {
    #[default]
    Load,
    Store,
    /// The source of a copy.
    CopyOut,
    CopyIn,
    Fill,
    LifetimeStart,
    LifetimeEnd,
    /// A debug record that gives the address of a variable.
    Declare,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Use {
    pub inst: InstId,
    pub kind: UseKind,
    pub offset: u32,
    pub size: u32,
}

impl Use {
    pub fn end(&self) -> u32 {
        self.offset + self.size
    }

    /// The type that a load or store accesses.
    #[inline]
    pub fn accessed_type(&self, function: &Function) -> Option<Type> {
        match self.kind {
            UseKind::Load => Some(function[self.inst].ty),
            UseKind::Store => Some(function.type_of(function.operands(self.inst)[0])),
            _ => None,
        }
    }

    /// Whether the use must be split before the `alloca` can be promoted.
    #[inline]
    pub fn is_block(&self, function: &Function) -> bool {
        matches!(self.kind, UseKind::CopyOut | UseKind::CopyIn | UseKind::Fill)
            || self.accessed_type(function).is_some_and(Type::is_aggregate)
    }
}

pub struct Candidate {
    pub alloca: InstId,
    pub ty: Type,
    pub size: u32,
    pub is_understood: bool,
}

pub struct Survey {
    pub candidates: Vec<Candidate>,
    uses: Adjacency<Use>,
    /// Whether promotion may make more `alloca`s understood.
    pub may_reveal_more: bool,
}

impl Survey {
    pub fn understood(&self) -> impl Iterator<Item = (&Candidate, &[Use])> {
        let all = self
            .candidates
            .iter()
            .enumerate()
            .map(|(index, candidate)| (candidate, &self.uses[index]));
        all.filter(|entry| entry.0.is_understood)
    }
}

struct Surveyor<'a> {
    pass: &'a PassState<'a>,
    candidates: Vec<Candidate>,
    /// For each instruction that points into a candidate: one more than its index, and the offset.
    pointers: Vec<(u32, i32)>,
    uses: Vec<(u32, Use)>,
    may_reveal_more: bool,
}

pub fn survey(pass: &PassState) -> Survey {
    let editor = &pass.editor;
    let mut surveyor = Surveyor {
        pass,
        candidates: Vec::new(),
        pointers: vec![(0, 0); editor.inst_count()],
        uses: Vec::new(),
        may_reveal_more: false,
    };
    let order = Cfg::new(editor).order;
    for &block in &order {
        editor[block].insts.iter().for_each(|&inst| surveyor.visit(block, inst));
    }
    // A phi may use a pointer that is defined after it.
    for phi in order
        .iter()
        .flat_map(|&block| editor.phis(block))
        .filter(|&phi| editor[phi].ty.is_pointer())
    {
        editor.operands(phi).iter().for_each(|&operand| surveyor.escape(operand));
    }
    let Surveyor { candidates, uses, may_reveal_more, .. } = surveyor;
    Survey { uses: Adjacency::new(candidates.len(), &uses), candidates, may_reveal_more }
}

impl Surveyor<'_> {
    #[inline]
    fn pointer(&self, value: Value) -> Option<(u32, i32)> {
        let (candidate, offset) = self.pointers[value.as_inst()?.index()];
        Some((candidate.checked_sub(1)?, offset))
    }

    #[inline]
    fn escape(&mut self, value: Value) {
        if let Some((candidate, _)) = self.pointer(value) {
            self.candidates[candidate as usize].is_understood = false;
        }
    }

    #[inline]
    fn access(
        &mut self,
        inst: InstId,
        kind: UseKind,
        pointer: Value,
        size: impl FnOnce() -> Option<u64>,
    ) {
        let Some((candidate, offset)) = self.pointer(pointer) else { return };
        let room = u64::from(self.candidates[candidate as usize].size).checked_sub(offset as u64);
        match size().filter(|&size| Some(size) <= room) {
            Some(size) => self
                .uses
                .push((candidate, Use { inst, kind, offset: offset as u32, size: size as u32 })),
            None => self.escape(pointer),
        }
    }

    #[inline]
    fn visit(&mut self, block: BlockId, inst: InstId) {
        let (editor, layout) = (&self.pass.editor, self.pass.layout);
        let operands = editor.operands(inst);
        match editor[inst].op {
            Op::Alloca(ty, _) if block == BlockId(0) && editor[inst].flags.is_empty() => {
                let is_single = operands.iter().all(|&count| editor.as_int(count) == Some(1));
                if let Some(size) =
                    layout.alloc_size(ty).filter(|&size| is_single && size <= MAX_BYTES)
                {
                    self.candidates.push(Candidate {
                        alloca: inst,
                        ty,
                        size: size as u32,
                        is_understood: true,
                    });
                    self.pointers[inst.index()] = (self.candidates.len() as u32, 0);
                }
            }
            Op::Load(_) if is_simple_access(&editor[inst]) => {
                self.access(inst, UseKind::Load, operands[0], || {
                    layout.store_size(editor[inst].ty)
                });
            }
            Op::Store(_) if is_simple_access(&editor[inst]) => {
                self.access(inst, UseKind::Store, operands[1], || {
                    layout.store_size(editor.type_of(operands[0]))
                });
                self.may_reveal_more |= self.pointer(operands[0]).is_some();
                self.escape(operands[0]);
            }
            Op::Binary(_) => {}
            Op::Debug(kind, _) => {
                if let (DebugKind::Declare, [pointer]) = (kind, operands)
                    && let Some((candidate, 0)) = self.pointer(*pointer)
                {
                    self.uses.push((
                        candidate,
                        Use { inst, kind: UseKind::Declare, offset: 0, size: 0 },
                    ));
                }
            }
            _ if operands.iter().all(|&operand| self.pointer(operand).is_none()) => {}
            Op::Gep(_) | Op::Cast(_) if derives_pointer(editor, inst) => self.derive(inst),
            _ => self.call(inst),
        }
    }

    fn derive(&mut self, inst: InstId) {
        let editor = &self.pass.editor;
        let operands = editor.operands(inst);
        let Some((candidate, offset)) = self.pointer(operands[0]) else { return };
        let indices =
            operands[1..].iter().map(|&index| editor.as_const(index).and_then(Const::as_signed));
        let added = match editor[inst].op {
            Op::Gep(source) => constant_offset(self.pass.layout, source, editor[inst].ty, indices),
            _ => Some(0),
        };
        match added.and_then(|added| i32::try_from(added).ok()?.checked_add(offset)) {
            Some(offset) => self.pointers[inst.index()] = (candidate + 1, offset),
            None => self.escape(operands[0]),
        }
    }

    fn call(&mut self, inst: InstId) {
        let editor = &self.pass.editor;
        match (self.pass.calls.intrinsic(editor, inst), editor.arguments(inst)) {
            (Some(Intrinsic::Copy), &[to, from, length, _]) => {
                self.access(inst, UseKind::CopyOut, from, || editor.as_int(length));
                self.access(inst, UseKind::CopyIn, to, || editor.as_int(length));
            }
            (Some(Intrinsic::Fill), &[to, byte, length, _]) => {
                self.access(inst, UseKind::Fill, to, || {
                    editor.as_int(byte).and(editor.as_int(length))
                });
            }
            (Some(Intrinsic::LifetimeStart), &[.., pointer]) => {
                // Only a marker that is known to cover the whole object makes it undefined.
                let size = self
                    .pointer(pointer)
                    .map(|pointer| u64::from(self.candidates[pointer.0 as usize].size));
                let is_whole = match *editor.arguments(inst) {
                    [stated, _] => editor.as_int(stated) >= size,
                    _ => true,
                };
                let kind = if is_whole { UseKind::LifetimeStart } else { UseKind::LifetimeEnd };
                self.access(inst, kind, pointer, || size);
            }
            (Some(Intrinsic::LifetimeEnd), &[.., pointer]) => {
                self.access(inst, UseKind::LifetimeEnd, pointer, || Some(0))
            }
            _ => editor.operands(inst).iter().for_each(|&operand| self.escape(operand)),
        }
    }
}
