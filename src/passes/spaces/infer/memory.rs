//! The pointers that memory holds.
//!
//! The lowering trusts C's rules on which types may overwrite a pointer, as it would otherwise
//! refuse common programs. The optimisation can do without, and so does not.

use super::super::types::{has_union, holds};
use super::*;
use crate::analysis::{Step, gep_steps};

/// A longer copy is taken to move any word to any other.
const MAX_COPIED_WORDS: u64 = 128;

impl Inference<'_> {
    /// Whether a store of this type may write a pointer's bytes. C lets bytes do so, and LLVM
    /// copies pointers as integers.
    fn may_carry_pointer(&self, ty: Type) -> bool {
        !self.is_lowering()
            || ty.scalar() == Type::I8
            || !ty.scalar().is_float() && self.cx.target().layout.store_size(ty) >= Some(self.word)
    }

    /// In a union, numbers of any type may overwrite a pointer.
    pub(super) fn spoil_unions(&mut self, variable: Pointer, contents: Type) {
        let (layout, mut pending) = (&self.cx.target().layout, vec![(variable, contents)]);
        for _ in 0..MAX_COPIED_WORDS {
            let Some((start, ty)) = pending.pop().filter(|entry| has_union(entry.1)) else {
                return;
            };
            if ty.is_union() {
                let size = layout.alloc_size(ty);
                if size >= Some(self.word) {
                    self.learn_within(start, size, self.word, Facts::UNKNOWN);
                }
            } else if let TypeKind::Array { element, length } = ty.kind() {
                let stride = layout.alloc_size(element).unwrap_or(0);
                let starts = (0..length.min(MAX_COPIED_WORDS + 1))
                    .map(|index| start.plus(index.wrapping_mul(stride) as i64));
                pending.extend(starts.map(|start| (start, element)));
            } else {
                let offsets = layout.field_offsets(ty).unwrap_or_default();
                let fields = offsets.iter().zip(ty.struct_body().unwrap_or_default().0);
                let fields = fields.filter(|field| has_union(*field.1));
                pending.extend(fields.map(|(&offset, &ty)| (start.plus(offset as i64), ty)));
            }
        }
        self.graph.escape(variable);
    }

    pub(super) fn gep(&mut self, inst: InstId, source: Type) {
        let (function, mut pointer) = (self.function, self.operand(inst, 0));
        if !is_followed(function[inst].ty) {
            return self.define(inst, pointer);
        }
        if self.is_lowering() && self.enters_member_array(inst, source) {
            pointer = self.graph.detached(pointer);
        }
        let constant = |&index: &Value| function.as_const(index).and_then(Const::as_signed);
        let indices = function.operands(inst)[1..].iter().map(constant);
        let steps = gep_steps(&self.cx.target().layout, source, indices.clone());
        let mut element = source;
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
                (Some(Step::Element { size }), None) => self.graph.fold(pointer, size),
                (None, _) => self.graph.fold(pointer, 1),
            }
        }
        self.define(inst, pointer);
    }

    /// Whether an operand points into a constant whose only pointers are null.
    fn points_at_nulls(&self, user: InstId, index: usize) -> bool {
        fn has_address(constant: &Const) -> bool {
            constant.ty.is_pointer() && !constant.is_zero() && !constant.is_undefined()
                || constant.children().iter().any(has_address)
        }
        variable_behind(self.function, self.function.operands(user)[index])
            .and_then(|name| self.cx.variable(name)?.constant_value())
            .is_some_and(|value| holds(value.ty, is_followed) && !has_address(value))
    }

    /// Whether this takes the address of an element in a struct's array of numbers, as clang does.
    /// C lets that pointer reach no other member.
    fn enters_member_array(&self, gep: InstId, source: Type) -> bool {
        let function = self.function;
        let TypeKind::Array { element, .. } = source.kind() else { return false };
        let &[base, first, _] = function.operands(gep) else { return false };
        let member =
            base.as_inst().and_then(|base| match (function[base].op, function.operands(base)) {
                (Op::Gep(outer), &[_, _, field]) if outer.struct_body().is_some() => {
                    outer.member(function.as_int(field)?)
                }
                _ => None,
            });
        member == Some(source)
            && function.as_int(first) == Some(0)
            && !holds(element, Type::is_pointer)
    }

    /// How far apart the pointers that a load or store overlaps may start.
    fn step_of(&self, inst: InstId, ty: Type) -> u64 {
        let (Op::Load(access) | Op::Store(access)) = self.function[inst].op else { return 1 };
        let align = access.align.bytes().or(self.cx.target().layout.align(ty));
        align.unwrap_or(1).clamp(1, self.word)
    }

    /// The pointer that a load or store of one accesses.
    fn slot(&mut self, inst: InstId, address: Pointer, ty: Type) -> Pointer {
        // Other accesses look for pointers only where their own alignment allows one.
        match self.step_of(inst, ty) {
            step if step == self.word => {}
            step if self.is_lowering() => self.graph.fold(address, step),
            _ => self.graph.escape(address),
        }
        self.graph.slot(address)
    }

    pub(super) fn load(&mut self, inst: InstId) {
        let (address, ty) = (self.operand(inst, 0), self.function[inst].ty);
        self.access(inst, 0);
        if is_followed(ty) {
            let loaded = match self.points_at_nulls(inst, 0) {
                true => self.graph.fresh(Facts::NULL),
                false => self.slot(inst, address, ty),
            };
            self.graph.learn(loaded, stated(ty) | Facts::LOADED);
            return self.define(inst, loaded);
        }
        if ty.is_pointer() {
            let loaded = self.graph.fresh(stated(ty));
            self.define(inst, loaded);
        }
        if holds(ty, is_followed) {
            self.graph.escape(address);
        } else if !self.is_lowering() && !self.graph.is_shared(address) {
            // The number may become a pointer again, and be written through.
            let size = self.cx.target().layout.store_size(ty);
            for offset in self.offsets(&[address], size, self.step_of(inst, ty)) {
                let slot = self.graph.slot(address.plus(offset));
                self.graph.escape(slot);
            }
        }
    }

    pub(super) fn store(&mut self, inst: InstId) {
        let (address, ty) = (self.operand(inst, 1), self.type_at(inst, 0));
        self.access(inst, 1);
        let stored = ty.is_pointer().then(|| self.operand(inst, 0));
        let constant = self.function.as_const(self.function.operands(inst)[0]);
        if let Some(stored) = stored.filter(|_| is_followed(ty)) {
            let slot = self.slot(inst, address, ty);
            self.graph.unify(slot, stored);
            self.needs.push((inst, stored));
        } else if is_followed(self.type_at(inst, 1)) && self.may_carry_pointer(ty) {
            let size = self.cx.target().layout.store_size(ty);
            let step = self.step_of(inst, ty);
            if !constant.is_some_and(|constant| constant.is_zero() || constant.is_undefined())
                || self.may_cut_pointer(size, step)
            {
                self.overwrite(address, size, step);
            } else if size > Some(self.word) {
                self.graph.fill_with_nulls(address);
            } else {
                self.learn_within(address, size, self.word, Facts::NULL);
            }
        }
    }

    /// An atomic builtin, which may write a number through each of its pointers.
    pub(super) fn exchange(&mut self, call: InstId) {
        let (function, arguments) = (self.function, 1..self.function.operands(call).len());
        let written =
            arguments.clone().map(|index| self.type_at(call, index)).find(|ty| !ty.is_pointer());
        if written.is_some_and(|ty| self.may_carry_pointer(ty)) {
            for index in
                arguments.filter(|&at| is_followed(function.type_of(function.operands(call)[at])))
            {
                let address = self.operand(call, index);
                self.overwrite(address, Some(self.word), self.word);
            }
        }
    }

    /// A `memset`.
    pub(super) fn fill(&mut self, call: InstId, byte: Option<u64>, size: Option<u64>) {
        let (filled, step) = (self.operand(call, 1), self.step_of_argument(call, 0));
        self.access(call, 1);
        if byte == Some(0) && !self.may_cut_pointer(size, step) {
            self.graph.fill_with_nulls(filled);
        } else if !self.is_lowering() {
            self.overwrite(filled, size, step);
        }
    }

    /// Whether zeros may clear just a part of a pointer, which C would then not use.
    fn may_cut_pointer(&self, size: Option<u64>, step: u64) -> bool {
        !self.is_lowering() && (step < self.word || size.is_none_or(|size| size % self.word != 0))
    }

    /// Spoils each pointer that overlaps the bytes, even if it starts before them.
    fn overwrite(&mut self, start: Pointer, size: Option<u64>, step: u64) {
        let before = self.word - step;
        let size = size.map(|size| size.saturating_add(before));
        self.learn_within(start.plus(-(before as i64)), size, step, Facts::UNKNOWN);
    }

    fn step_of_argument(&self, call: InstId, index: usize) -> u64 {
        let signature = self.function[call].op.signature();
        signature.map_or(1, |it| it.param_attributes[index].align()).clamp(1, self.word)
    }

    /// Tells each pointer that may lie in `size` bytes from `start`.
    fn learn_within(&mut self, start: Pointer, size: Option<u64>, step: u64, facts: Facts) {
        for offset in self.offsets(&[start], size, step) {
            let slot = self.graph.slot(start.plus(offset));
            self.graph.learn(slot, facts);
        }
    }

    /// The offsets at which a pointer may lie in `size` bytes from each of `starts`.
    fn offsets(&mut self, starts: &[Pointer], size: Option<u64>, step: u64) -> Vec<i64> {
        let count = size.map(|size| size.div_ceil(step)).filter(|&count| count <= MAX_COPIED_WORDS);
        if count.is_none() {
            starts.iter().for_each(|&start| self.graph.fold(start, step));
        }
        (0..count.unwrap_or(1)).map(|index| (index * step) as i64).collect()
    }

    pub(super) fn copy(&mut self, call: InstId, size: Option<u64>) {
        let (to, from) = (self.operand(call, 1), self.operand(call, 2));
        (1..=2).for_each(|index| self.access(call, index));
        if self.points_at_nulls(call, 2) {
            return self.graph.fill_with_nulls(to);
        } else if !(1..=2).any(|index| is_followed(self.type_at(call, index))) {
            return;
        }
        let step = self.step_of_argument(call, 0).min(self.step_of_argument(call, 1));
        if step < self.word && !self.is_lowering() {
            return [to, from].into_iter().for_each(|side| self.graph.escape(side));
        }
        let offsets = self.offsets(&[to, from], size, step);
        // It may leave a pointer where aligned copies look for none, or fetch one from there.
        let may_hide = step < self.word && offsets.len() > 1 && size >= Some(self.word);
        for offset in offsets {
            let [written, read] = [to, from].map(|start| self.graph.slot(start.plus(offset)));
            self.graph.unify(written, read);
            if may_hide {
                self.graph.learn(written, Facts::UNKNOWN);
            }
        }
    }
}
