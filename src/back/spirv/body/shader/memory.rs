//! Local variables, access chains, loads and stores.

use rspirv::spirv::{Decoration, MemoryAccess, Op as Opcode, StorageClass};

use super::signs::sign_of_index;
use super::{ShaderBody, Words};
use crate::back::spirv::body::Term;
use crate::back::spirv::body::composites::MAX_INDICES;
use crate::back::spirv::code::{Id, Word};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::shader::storage_class_of;
use crate::ir::*;

impl ShaderBody<'_> {
    pub(super) fn variable(&mut self, inst: InstId) -> Result<Id> {
        let function = self.function;
        let ty = function[inst].ty;
        if function.operands(inst).iter().any(|&count| function.as_int(count) != Some(1)) {
            return Err(Refusal::vulkan_lacks("way to allocate several values at once"));
        }
        let id = self.body.variable_of_type(ty);
        if ty.pointee().is_some_and(holds_buffer_addresses) {
            self.body.decorate(id, Decoration::AliasedPointer, &[]);
        }
        Ok(id)
    }

    pub(super) fn access_chain(&mut self, inst: InstId) -> Result<Id> {
        let function = self.function;
        let Gep { base, indices, .. } = function.as_gep(inst).expect("it is an access chain");
        let Some((_, path)) =
            indices.split_first().filter(|(first, _)| function.as_int(**first) == Some(0))
        else {
            return Err(Refusal::vulkan_lacks("arithmetic on pointers"));
        };
        if path.len() > MAX_INDICES {
            return Err(Refusal::past_limit(MAX_INDICES, "indices"));
        }
        let base_id = self.value(base, None)?;
        let is_marked = function[inst].flags.contains(Flags::NON_UNIFORM);
        if path.is_empty() && function.type_of(base) == function[inst].ty && !is_marked {
            return Ok(base_id);
        }
        let mut operands = Words::from_elem(base_id.into(), 1);
        for &index in path {
            operands.push(self.index(index, -1)?.into());
        }
        Ok(self.emit_result(inst, Opcode::AccessChain, &operands))
    }

    /// An integer, which is `truth` or zero if the value is a boolean.
    pub(super) fn index(&mut self, index: Value, truth: i64) -> Result<Id> {
        let id = self.value(index, sign_of_index(self.function, index))?;
        if self.function.type_of(index) != Type::I1 {
            return Ok(id);
        }
        let condition = Term { id, ty: Type::I1 };
        Ok(self.body.boolean_to_int(condition, Type::I32, truth).id)
    }

    pub(super) fn load(&mut self, inst: InstId, access: Access) -> Result<Id> {
        let mut operands = Words::from_elem(self.operand(inst, 0)?.into(), 1);
        self.add_memory_operands(inst, access, &mut operands)?;
        Ok(self.emit_result(inst, Opcode::Load, &operands))
    }

    pub(super) fn store(&mut self, inst: InstId, access: Access) -> Result {
        let [value, pointer] = self.terms(inst)?;
        let mut operands = Words::from_slice(&[pointer.into(), value.into()]);
        self.add_memory_operands(inst, access, &mut operands)?;
        self.body.emit_void(Opcode::Store, &operands);
        Ok(())
    }

    /// Only a buffer address has an alignment, and each access through one must state it.
    fn add_memory_operands(&self, inst: InstId, access: Access, operands: &mut Words) -> Result {
        let function = self.function;
        let pointer = function.accessed_pointer(inst).expect("it is a load or a store");
        let mut mask = MemoryAccess::empty();
        mask.set(MemoryAccess::VOLATILE, function[inst].flags.contains(Flags::VOLATILE));
        if is_buffer_address(function.type_of(pointer)) {
            let Some(bytes) = access.align.bytes() else {
                return Err(Refusal::vulkan_lacks(
                    "access to a buffer address without an alignment",
                ));
            };
            mask |= MemoryAccess::ALIGNED;
            operands.extend([mask.bits(), bytes.min(1 << 31) as u32].map(Word::Literal));
        } else if !mask.is_empty() {
            operands.push(Word::Literal(mask.bits()));
        }
        Ok(())
    }
}

fn is_buffer_address(ty: Type) -> bool {
    ty.address_space().map(storage_class_of) == Some(StorageClass::PhysicalStorageBuffer as u32)
}

fn holds_buffer_addresses(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Array { element, .. } => holds_buffer_addresses(element),
        _ => is_buffer_address(ty),
    }
}
