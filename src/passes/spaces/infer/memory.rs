//! The pointers that memory holds.
//!
//! A load or a store of a pointer unifies it with the slot at its address, and a copy unifies the
//! slots at both ends. Whatever else may write a slot's bytes makes its pointer unknown.
//!
//! The lowering trusts C's rules on which types may overwrite a pointer, as it would otherwise
//! refuse common programs. The optimisation can do without, and so does not.

use super::{Inference, Operand, is_followed, stated};
use crate::analysis::{Step, gep_steps};
use crate::ir::*;
use crate::passes::optimize::memory::{BlockContents, BlockWrite, access_align};
use crate::passes::spaces::argument_operand;
use crate::passes::spaces::graph::{ClassFacts, Pointer};
use crate::passes::spaces::report::Need;
use crate::passes::spaces::types::{has_union, holds};
use crate::passes::spaces::variables::variable_behind;

/// A longer copy is taken to move any word to any other.
const MAX_COPIED_WORDS: u64 = 128;
/// A variable whose unions lie in more members than this counts as escaped.
const MAX_UNION_HOLDERS: u64 = 128;

/// The bytes that an access covers, from its address on.
#[derive(Clone, Copy)]
struct Coverage {
    /// `None` if it is not known.
    size: Option<u64>,
    /// How far apart the pointers that it overlaps may start: its alignment, up to a word.
    step: u64,
}

impl Inference<'_> {
    fn coverage(&self, size: Option<u64>, align: u64) -> Coverage {
        Coverage { size, step: align.clamp(1, self.word) }
    }

    fn coverage_of_access(&self, access: Access, ty: Type) -> Coverage {
        self.coverage(self.layout.store_size(ty), access_align(self.layout, access, ty))
    }

    /// Whether a store of this type may write a pointer's bytes. C lets bytes do so, and LLVM
    /// copies pointers as integers.
    fn may_carry_pointer(&self, ty: Type) -> bool {
        !self.is_lowering()
            || ty.scalar() == Type::I8
            || !ty.scalar().is_float() && self.layout.store_size(ty) >= Some(self.word)
    }

    pub(super) fn visit_alloca(&mut self, inst: InstId, contents: Type) {
        let variable = self.graph.fresh(stated(self.function[inst].ty));
        if self.is_lowering() {
            self.spoil_unions(variable, contents);
        }
        self.define(inst, variable);
    }

    /// In a union, numbers of any type may overwrite a pointer.
    fn spoil_unions(&mut self, variable: Pointer, contents: Type) {
        if !has_union(contents) {
            return;
        }
        let mut holders = vec![(variable, contents)];
        for _ in 0..MAX_UNION_HOLDERS {
            let Some((start, ty)) = holders.pop() else { return };
            if ty.is_union() {
                let size = self.layout.alloc_size(ty);
                if size >= Some(self.word) {
                    self.learn_within(start, self.coverage(size, self.word), ClassFacts::UNKNOWN);
                }
                continue;
            }
            let count = match ty.kind() {
                // So many are enough to exceed the limit.
                TypeKind::Array { length, .. } => length.min(MAX_UNION_HOLDERS + 1),
                _ => ty.member_count().unwrap_or(0),
            };
            for index in 0..count {
                if let Some(member) = ty.member(index).filter(|&member| has_union(member)) {
                    let offset = self.layout.member_offset(ty, index).unwrap_or(0);
                    holders.push((start.plus(offset as i64), member));
                }
            }
        }
        self.graph.escape(variable);
    }

    pub(super) fn visit_gep(&mut self, inst: InstId) {
        let function = self.function;
        let Some(gep) = function.as_gep(inst) else { return };
        let mut pointer = self.pointer(self.operand(inst, 0));
        if !is_followed(function[inst].ty) {
            return self.define(inst, pointer);
        }
        if self.is_lowering() && enters_member_array(function, gep) {
            pointer = self.graph.detached(pointer);
        }
        let indices = gep.indices.iter().map(|&index| function.as_const(index)?.as_signed());
        let steps = gep_steps(self.layout, gep.element, indices.clone());
        let mut element = gep.element;
        for (depth, (step, index)) in steps.zip(indices).enumerate() {
            if depth > 0 {
                element = element.member(index.unwrap_or(0) as u64).unwrap_or(element);
            }
            match (step, index) {
                (Some(Step::Field { offset }), _) => pointer = pointer.plus(offset as i64),
                (Some(Step::Element { size }), Some(index)) => {
                    pointer = pointer.plus(index.wrapping_mul(size as i64));
                }
                // An index into an array of numbers says nothing about the pointers beside it.
                (Some(Step::Element { .. }), None)
                    if self.is_lowering()
                        && !holds(element, Type::is_pointer)
                        && (depth > 0 || !self.may_carry_pointer(element)) =>
                {
                    pointer = self.graph.detached(pointer);
                }
                (Some(Step::Element { size }), None) => self.graph.add_stride(pointer, size),
                (None, _) => self.graph.add_stride(pointer, 1),
            }
        }
        self.define(inst, pointer);
    }

    /// Whether an operand points into a constant whose only pointers are null.
    fn points_at_nulls(&self, operand: Operand) -> bool {
        fn has_address(constant: &Const) -> bool {
            constant.ty.is_pointer() && !constant.is_zero() && !constant.is_undefined()
                || constant.children().iter().any(has_address)
        }
        variable_behind(self.function, operand.value)
            .and_then(|name| self.cx.variable(name)?.constant_value())
            .is_some_and(|value| holds(value.ty, is_followed) && !has_address(value))
    }

    /// The slot that a load or store of a pointer accesses.
    fn accessed_slot(&mut self, address: Pointer, coverage: Coverage) -> Pointer {
        // Other accesses look for pointers only where their own alignment allows one.
        if coverage.step < self.word {
            if self.is_lowering() {
                self.graph.add_stride(address, coverage.step);
            } else {
                self.graph.escape(address);
            }
        }
        self.graph.slot(address)
    }

    pub(super) fn visit_load(&mut self, inst: InstId, access: Access) {
        let ty = self.function[inst].ty;
        let coverage = self.coverage_of_access(access, ty);
        let operand = self.address_operand(inst);
        let address = self.pointer(operand);
        self.mark_accessed(operand);
        if is_followed(ty) {
            let loaded = if self.points_at_nulls(operand) {
                self.graph.fresh(ClassFacts::NULL)
            } else {
                self.accessed_slot(address, coverage)
            };
            self.graph.learn(loaded, stated(ty) | ClassFacts::LOADED);
            return self.define(inst, loaded);
        }
        if ty.is_pointer() {
            let loaded = self.graph.fresh(stated(ty));
            self.define(inst, loaded);
        }
        if holds(ty, is_followed) {
            // Pointers are not followed through values of aggregates.
            self.graph.escape(address);
        } else if !self.is_lowering() && !self.graph.is_shared(address) {
            // The number may become a pointer again, and be written through.
            for offset in self.slot_offsets(&[address], coverage) {
                let slot = self.graph.slot(address.plus(offset));
                self.graph.escape(slot);
            }
        }
    }

    pub(super) fn visit_store(&mut self, inst: InstId, access: Access) {
        let value = self.operand(inst, 0);
        let coverage = self.coverage_of_access(access, value.ty);
        let operand = self.address_operand(inst);
        let address = self.pointer(operand);
        self.mark_accessed(operand);
        if value.ty.is_pointer() {
            let stored = self.pointer(value);
            if is_followed(value.ty) {
                let slot = self.accessed_slot(address, coverage);
                self.graph.unify(slot, stored);
                return self.needs.push(Need { inst, pointer: stored });
            }
        }
        if !is_followed(operand.ty) || !self.may_carry_pointer(value.ty) {
            return;
        }
        let constant = self.function.as_const(value.value);
        let is_zeros = constant.is_some_and(|it| it.is_zero() || it.is_undefined());
        if !is_zeros || self.may_cut_pointer(coverage) {
            self.overwrite(address, coverage);
        } else if coverage.size > Some(self.word) {
            self.graph.fill_with_nulls(address);
        } else {
            self.learn_within(address, self.coverage(coverage.size, self.word), ClassFacts::NULL);
        }
    }

    /// An atomic builtin may write its number through each of its pointers.
    pub(super) fn visit_atomic_builtin(&mut self, call: InstId) {
        let number = self.arguments(call).find(|argument| !argument.ty.is_pointer());
        if !number.is_some_and(|number| self.may_carry_pointer(number.ty)) {
            return;
        }
        for argument in self.arguments(call).filter(|argument| is_followed(argument.ty)) {
            let address = self.pointer(argument);
            self.overwrite(address, self.coverage(Some(self.word), self.word));
        }
    }

    pub(super) fn visit_block_write(&mut self, call: InstId, write: BlockWrite) {
        let size = self.function.as_int(write.length);
        let to = self.operand(call, argument_operand(BlockWrite::TO));
        let align = write.align(BlockWrite::TO);
        match write.contents {
            BlockContents::Fill { byte } => self.visit_fill(to, byte, self.coverage(size, align)),
            BlockContents::Copy { .. } => {
                let from = self.operand(call, argument_operand(BlockWrite::FROM));
                let align = align.min(write.align(BlockWrite::FROM));
                self.visit_copy(to, from, self.coverage(size, align));
            }
        }
    }

    fn visit_fill(&mut self, to: Operand, byte: Value, coverage: Coverage) {
        let filled = self.pointer(to);
        self.mark_accessed(to);
        if self.function.as_int(byte) == Some(0) && !self.may_cut_pointer(coverage) {
            self.graph.fill_with_nulls(filled);
        } else if !self.is_lowering() {
            self.overwrite(filled, coverage);
        }
    }

    fn visit_copy(&mut self, to: Operand, from: Operand, coverage: Coverage) {
        let destination = self.pointer(to);
        let source = self.pointer(from);
        self.mark_accessed(to);
        self.mark_accessed(from);
        if self.points_at_nulls(from) {
            return self.graph.fill_with_nulls(destination);
        }
        if !is_followed(to.ty) && !is_followed(from.ty) {
            return;
        }
        let is_misaligned = coverage.step < self.word;
        if is_misaligned && !self.is_lowering() {
            self.graph.escape(destination);
            return self.graph.escape(source);
        }
        let offsets = self.slot_offsets(&[destination, source], coverage);
        // It may leave a pointer where aligned copies look for none, or fetch one from there.
        let may_hide = is_misaligned && offsets.len() > 1 && coverage.size >= Some(self.word);
        for offset in offsets {
            let written = self.graph.slot(destination.plus(offset));
            let read = self.graph.slot(source.plus(offset));
            self.graph.unify(written, read);
            if may_hide {
                self.graph.learn(written, ClassFacts::UNKNOWN);
            }
        }
    }

    /// Whether zeros may clear just a part of a pointer, which C would then not use.
    fn may_cut_pointer(&self, coverage: Coverage) -> bool {
        let is_whole_words = coverage.size.is_some_and(|size| size.is_multiple_of(self.word));
        !self.is_lowering() && (coverage.step < self.word || !is_whole_words)
    }

    /// Spoils each pointer that overlaps the bytes, even if it starts before them.
    fn overwrite(&mut self, start: Pointer, coverage: Coverage) {
        let before = self.word - coverage.step;
        let widened =
            Coverage { size: coverage.size.map(|it| it.saturating_add(before)), ..coverage };
        self.learn_within(start.plus(-(before as i64)), widened, ClassFacts::UNKNOWN);
    }

    /// Tells each pointer that may start within the bytes.
    fn learn_within(&mut self, start: Pointer, coverage: Coverage, facts: ClassFacts) {
        for offset in self.slot_offsets(&[start], coverage) {
            let slot = self.graph.slot(start.plus(offset));
            self.graph.learn(slot, facts);
        }
    }

    /// The offsets from each of `starts` at which a pointer may lie. If there would be too many,
    /// the objects stop telling them apart, and one stands for all.
    fn slot_offsets(&mut self, starts: &[Pointer], coverage: Coverage) -> Vec<i64> {
        match coverage.size.map(|size| size.div_ceil(coverage.step)) {
            Some(count) if count <= MAX_COPIED_WORDS => {
                (0..count).map(|index| (index * coverage.step) as i64).collect()
            }
            _ => {
                for &start in starts {
                    self.graph.add_stride(start, coverage.step);
                }
                vec![0]
            }
        }
    }
}

/// Whether this takes the address of an element in a struct's array of numbers, as clang does. C
/// lets that pointer reach no other member.
fn enters_member_array(function: &Function, gep: Gep) -> bool {
    if let TypeKind::Array { element, .. } = gep.element.kind()
        && let &[first, _] = gep.indices
        && let Some(outer) = gep.base.as_inst().and_then(|base| function.as_gep(base))
        && let &[_, field] = outer.indices
        && outer.element.struct_body().is_some()
    {
        function.as_int(field).and_then(|field| outer.element.member(field)) == Some(gep.element)
            && function.as_int(first) == Some(0)
            && !holds(element, Type::is_pointer)
    } else {
        false
    }
}
