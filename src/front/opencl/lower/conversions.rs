//! Conversions.

use super::Lowerer;
use crate::front::opencl::entities::{Callee, Traits};
use crate::front::opencl::text::Name;
use crate::front::opencl::types::{FunctionType, Layouts, Scalar, Space, Ty};
use crate::ir::*;

impl Lowerer<'_> {
    #[inline]
    pub(super) fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.type_of(value) == to {
            value
        } else {
            self.compute(Op::Cast(op), to, Flags::empty(), &[value])
        }
    }

    pub(super) fn convert(&mut self, value: Value, from: Ty, to: Ty) -> Value {
        let ty = self.environment.value_type(to);
        match (from.lanes(), to.lanes(), to.pointee()) {
            (Some((from, _)), Some((to, _)), _) => self.convert_number(value, from, to),
            (_, Some((Scalar::Bool, _)), _) => self.is_not_zero(value),
            (_, Some(_), _) => self.cast(CastOp::PtrToInt, value, ty),
            (None, _, Some(pointee)) => self.in_space(value, pointee.space),
            _ if to.is_sampler() => self.sampler(value, to),
            (Some((from, _)), _, Some(_)) if self.editor.as_int(value) != Some(0) => {
                let bits = self.convert_number(value, from, self.environment.size_type(false));
                self.cast(CastOp::IntToPtr, bits, ty)
            }
            _ => self.zero(ty),
        }
    }

    /// Of a scalar, or of each lane of a vector.
    #[inline]
    pub(super) fn convert_number(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let op = match (from.is_float(), to.is_float()) {
            _ if to == Scalar::Bool => return self.is_not_zero(value),
            (true, true) if from < to => CastOp::FpExt,
            (true, true) => CastOp::FpTrunc,
            (true, false) if to.is_signed() => CastOp::FpToSi,
            (true, false) => CastOp::FpToUi,
            (false, true) if from.is_signed() => CastOp::SiToFp,
            (false, true) => CastOp::UiToFp,
            (false, false) if from.bits() > to.bits() => CastOp::Trunc,
            (false, false) if from.is_signed() => CastOp::SExt,
            (false, false) => CastOp::ZExt,
        };
        let ty = self.type_of(value).with_scalar(to.ir());
        let result = self.cast(op, value, ty);
        // Out of range, LLVM's result is poison. OpenCL's is some integer, which a program may clamp.
        if matches!(op, CastOp::FpToSi | CastOp::FpToUi) && !result.is_const() {
            return self.compute(Op::Freeze, ty, Flags::empty(), &[result]);
        }
        result
    }

    pub(super) fn in_space(&mut self, pointer: Value, space: Space) -> Value {
        self.cast(CastOp::AddrSpaceCast, pointer, Type::opaque_pointer(space.number()))
    }

    fn sampler(&mut self, bits: Value, sampler: Ty) -> Value {
        const NAME: &str = "__translate_sampler_initializer";
        let ty =
            FunctionType { result: sampler, params: [Ty::INT].into(), is_variadic: false }.intern();
        let callee = Callee {
            name: Name::new(NAME),
            symbol: Symbol::new(NAME),
            ty,
            traits: Traits::BUILTIN,
        };
        let (address, signature) = self.declared(&callee);
        self.emit(Op::Call(signature), signature.result(), Flags::empty(), &[address, bits]).into()
    }

    /// The two types take the same room in memory, where a vector of three has a fourth lane.
    pub(super) fn reinterpret(&mut self, mut value: Value, to: Type) -> Value {
        let from = self.type_of(value);
        match to.kind() {
            _ if from == to => return value,
            // Only `CLK_NULL_EVENT` and its like.
            TypeKind::Target { .. } => return self.zero(to),
            _ if from.lanes() == Some(3) && to.lanes() == Some(3) => {
                return self.cast(CastOp::BitCast, value, to);
            }
            _ => {}
        }
        if from.lanes() == Some(3) {
            value = self.resized(value, 4);
        } else if from.is_pointer() {
            value = self.cast(CastOp::PtrToInt, value, self.size_type());
        } else if from == Type::I1 {
            value = self.cast(CastOp::ZExt, value, Type::I8);
        }
        if to.lanes() == Some(3) {
            let padded = self.cast(CastOp::BitCast, value, Type::vector(to.scalar(), 4));
            self.resized(padded, 3)
        } else if to.is_pointer() {
            let bits = self.cast(CastOp::BitCast, value, self.size_type());
            self.cast(CastOp::IntToPtr, bits, to)
        } else {
            self.cast(if to == Type::I1 { CastOp::Trunc } else { CastOp::BitCast }, value, to)
        }
    }
}
