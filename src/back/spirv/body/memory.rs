//! Private variables, loads, stores and addresses.

use rspirv::spirv::{Decoration, MemoryAccess, Op as Opcode};
use smallvec::SmallVec;

use super::composites::MAX_INDICES;
use super::{Body, Term};
use crate::analysis::{Step, gep_steps, may_have_cycle};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::Handle;
use crate::ir::*;

impl Body<'_> {
    pub(super) fn alloca(
        &mut self,
        inst: InstId,
        block: BlockId,
        allocated: Type,
        align: Align,
    ) -> Result<Term> {
        let function = self.function;
        let count = function.operands(inst).first().map_or(Some(1), |&it| function.as_int(it));
        let Some(count) = count else { return Err(Refusal::lacks("arrays of variable length")) };
        if block != BlockId::ENTRY && may_have_cycle(function) {
            return Err(Refusal::lacks("way to allocate memory anew in a loop"));
        }
        let ty = function[inst].ty;
        if ty.address_space() != Some(0) {
            return Err(Refusal::lacks("variables of a function outside private memory"));
        }
        let contents = if count == 1 { allocated } else { Type::array(allocated, count) };
        let variable = self.temporary(contents);
        let align = align.bytes().or_else(|| self.target.layout.align(allocated));
        if let Some(bytes) = align.and_then(|bytes| u32::try_from(bytes).ok()) {
            self.decorate(variable.id, Decoration::Alignment, &[bytes]);
        }
        Ok(self.bitcast(variable, ty))
    }

    /// Of the flags, only `volatile` counts.
    pub fn load(&mut self, pointer: Term, align: Align, flags: Flags) -> Result<Term> {
        let ty = self.accessed_type(pointer)?;
        let [mask, bytes] = self.memory_operands(ty, align, flags);
        Ok(self.emit(Opcode::Load, ty, &[pointer.into(), mask, bytes]))
    }

    pub fn store(&mut self, value: Term, pointer: Term, align: Align, flags: Flags) -> Result {
        let ty = self.accessed_type(pointer)?;
        self.check_writable(pointer)?;
        let [mask, bytes] = self.memory_operands(ty, align, flags);
        self.emit_void(Opcode::Store, &[pointer.into(), value.into(), mask, bytes]);
        Ok(())
    }

    pub fn check_writable(&self, pointer: Term) -> Result {
        match pointer.ty.address_space().and_then(|space| self.target.spaces().kind(space)) {
            Some(SpaceKind::Constant) => Err(Refusal::lacks("way to write to constant memory")),
            _ => Ok(()),
        }
    }

    fn accessed_type(&mut self, pointer: Term) -> Result<Type> {
        match pointer.ty.pointee() {
            Some(ty) if self.memory_types.is_faithful(ty) => Ok(ty),
            Some(ty) => Err(Refusal::lacks(format_args!("layout in memory for a `{ty}`"))),
            None => Err(Refusal::lacks(format_args!("access through a `{}`", pointer.ty))),
        }
    }

    fn memory_operands(&self, ty: Type, align: Align, flags: Flags) -> [Word; 2] {
        let mut mask = MemoryAccess::ALIGNED;
        mask.set(MemoryAccess::VOLATILE, flags.contains(Flags::VOLATILE));
        let bytes = align.bytes().or_else(|| self.target.layout.align(ty)).unwrap_or(1);
        [Word::Literal(mask.bits()), Word::Literal(bytes.min(1 << 31) as u32)]
    }

    pub(super) fn gep_instruction(
        &mut self,
        ty: Type,
        flags: Flags,
        element: Type,
        operands: &[Value],
    ) -> Result<Term> {
        let function = self.function;
        let base = self.term(operands[0])?;
        let mut indices = SmallVec::<[Term; 4]>::new();
        for &index in &operands[1..] {
            indices.push(self.term(index)?);
        }
        let numbers = operands[1..].iter().map(|&index| function.as_const(index)?.as_signed());
        self.gep(ty, flags, element, base, &indices, numbers)
    }

    /// `numbers` has the value of each index that is a constant.
    pub(super) fn gep(
        &mut self,
        ty: Type,
        flags: Flags,
        element: Type,
        base: Term,
        indices: &[Term],
        numbers: impl Iterator<Item = Option<i64>> + Clone,
    ) -> Result<Term> {
        if !ty.is_pointer() {
            return Err(Refusal::lacks("vectors of pointers"));
        }
        if indices.is_empty() {
            return Ok(base);
        }
        let opcode = match flags.contains(Flags::INBOUNDS) {
            true => Opcode::InBoundsPtrAccessChain,
            false => Opcode::PtrAccessChain,
        };
        if self.memory_types.is_faithful(element) && indices.len() <= MAX_INDICES {
            let mut operands = SmallVec::<[Word; 6]>::from_elem(base.into(), 1);
            for &index in indices {
                operands.push(self.as_index(index).into());
            }
            return Ok(self.emit(opcode, ty, &operands));
        }
        if Handle::of(base.ty).is_some() {
            return Err(Refusal::lacks("arithmetic on an image or another handle"));
        }
        let offset = self.byte_offset(element, indices, numbers)?;
        let bytes = self.repoint(base, Type::I8);
        let moved = self.emit(opcode, bytes.ty, &[bytes.into(), offset.into()]);
        Ok(self.bitcast(moved, ty))
    }

    /// Indices are signed, in the IR and in SPIR-V.
    #[inline]
    fn as_index(&mut self, index: Term) -> Term {
        if index.ty == Type::I1 { self.boolean_to_int(index, Type::I32, -1) } else { index }
    }

    fn byte_offset(
        &mut self,
        element: Type,
        indices: &[Term],
        numbers: impl Iterator<Item = Option<i64>> + Clone,
    ) -> Result<Term> {
        let size_type = self.size_type();
        let mut constant_part = 0i64;
        let mut variable_parts = Vec::new();
        let steps = gep_steps(&self.target.layout, element, numbers.clone());
        for ((step, number), &index) in steps.zip(numbers).zip(indices) {
            let step = step.ok_or_else(|| Refusal::lacks(format!("address within `{element}`")))?;
            let bytes = match (step, number) {
                (Step::Field { offset }, _) => offset as i64,
                (Step::Element { size }, Some(number)) => number.wrapping_mul(size as i64),
                (Step::Element { size }, None) => {
                    let index = self.as_index(index);
                    let index = self.resize(index, size_type, true);
                    let size = self.int(size_type, size as i64);
                    variable_parts.push(self.binary(BinaryOp::Mul, Flags::empty(), index, size));
                    0
                }
            };
            constant_part = constant_part.wrapping_add(bytes);
        }
        let mut sum = self.int(size_type, constant_part);
        for part in variable_parts {
            sum = self.binary(BinaryOp::Add, Flags::empty(), part, sum);
        }
        Ok(sum)
    }
}
