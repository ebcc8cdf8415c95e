//! The decorations that flags stand for: RelaxedPrecision, NonUniform and NoContraction.

use rspirv::spirv::{Decoration, StorageClass};

use super::ShaderBody;
use super::signs::{fixed_sign, has_sign};
use crate::back::spirv::code::Id;
use crate::back::spirv::fragment::Sign;
use crate::ir::shader::{HANDLE_TYPE, is_float_arithmetic, storage_class_of};
use crate::ir::*;

impl ShaderBody<'_> {
    #[inline]
    pub(super) fn write_marks(&mut self, inst: InstId, id: Id) {
        let Inst { op, ty, flags, .. } = self.function[inst];
        if flags.contains(Flags::RELAXED) && self.can_be_relaxed(inst) {
            self.body.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
        if !flags.contains(Flags::CONTRACT) && is_float_arithmetic(op, ty) {
            self.body.decorate(id, Decoration::NoContraction, &[]);
        }
        if flags.contains(Flags::NON_UNIFORM) || self.inherits_non_uniform(inst) {
            self.non_uniform.insert(inst);
            self.has_non_uniform = true;
            self.mark_non_uniform(id);
        }
    }

    pub(super) fn mark_non_uniform(&mut self, id: Id) {
        self.body.decorate(id, Decoration::NonUniform, &[]);
    }

    /// A relaxed integer is extended by the sign of its type, so that must be the input's.
    fn can_be_relaxed(&self, inst: InstId) -> bool {
        let Inst { ty, flags, .. } = self.function[inst];
        if !has_sign(ty) {
            return true;
        }
        let is_signed = self.signs.of(inst) == Sign::Signed;
        let other_sign = if is_signed { Flags::UNSIGNED } else { Flags::SIGNED };
        fixed_sign(self.function, inst).is_some() && !flags.contains(other_sign)
    }

    /// Vulkan wants the decoration on the very operand that an access uses. So it passes from an index
    /// to each step on the way there.
    #[inline]
    fn inherits_non_uniform(&self, inst: InstId) -> bool {
        if !self.has_non_uniform {
            return false;
        }
        let Inst { op, ty, .. } = self.function[inst];
        let mut operands = self.function.operands(inst).iter().filter_map(|value| value.as_inst());
        matches!(op, Op::Gep(_) | Op::Load(_) | Op::Shader(..))
            && is_resource(ty)
            && operands.any(|operand| self.non_uniform.contains(operand))
    }
}

pub fn is_handle(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Target { name, .. } if name == HANDLE_TYPE)
}

/// Whether it is a handle, or a pointer into what a descriptor binds.
fn is_resource(ty: Type) -> bool {
    use StorageClass::*;
    match ty.address_space().map(storage_class_of).and_then(StorageClass::from_u32) {
        Some(class) => matches!(class, UniformConstant | Uniform | StorageBuffer | Image),
        None => is_handle(ty),
    }
}
