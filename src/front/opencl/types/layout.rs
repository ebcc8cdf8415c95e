//! Sizes, alignments, and the types of the IR.

use super::{Record, RecordId, Scalar, Shape, Ty};
use crate::builtins::Handle;
use crate::front::opencl::interned::Interned;
use crate::ir::{DataLayout, Symbol, Type, TypeKind};

/// What is known of types at one place in a program.
pub trait Layouts {
    /// `None` while it is incomplete.
    fn record(&self, id: RecordId) -> Option<Interned<Record>>;

    fn data_layout(&self) -> &DataLayout;

    fn pointer_bytes(&self) -> u64 {
        u64::from(self.data_layout().pointer_bits(0) / 8)
    }

    /// `size_t`, or `ptrdiff_t`.
    fn size_type(&self, is_signed: bool) -> Scalar {
        Scalar::integer(self.pointer_bytes(), is_signed)
    }

    /// Of any object. Its number of bits must fit in 64.
    fn max_size(&self) -> u64 {
        if self.pointer_bytes() == 4 { u32::MAX.into() } else { 1 << 60 }
    }

    /// `None` if the type is incomplete.
    fn size(&self, ty: Ty) -> Option<u64> {
        match ty.shape() {
            Shape::Void | Shape::Function(_) => None,
            Shape::Error => Some(1),
            Shape::Scalar(scalar) | Shape::Enum(_, scalar) | Shape::Atomic(scalar) => {
                Some(scalar.bytes())
            }
            Shape::Vector(element, lanes) => {
                Some(element.bytes() * u64::from(lanes.next_power_of_two()))
            }
            Shape::Pointer(_) | Shape::Closure(..) | Shape::Handle(_) | Shape::Pipe(..) => {
                Some(self.pointer_bytes())
            }
            Shape::Array(element, length) => Some(self.size(element)?.saturating_mul(length?)),
            Shape::Record(id) => Some(self.record(id)?.size),
        }
    }

    /// 1 if the type is incomplete.
    fn align(&self, ty: Ty) -> u64 {
        match (ty.node().align, ty.shape()) {
            (Some(stated), _) => stated.into(),
            (_, Shape::Array(element, _)) => self.align(element),
            (_, Shape::Record(id)) => self.record(id).map_or(1, |record| record.align),
            _ => self.size(ty).unwrap_or(1),
        }
    }

    /// That of a value which is no aggregate.
    #[inline]
    fn value_type(&self, ty: Ty) -> Type {
        match ty.shape() {
            Shape::Scalar(scalar) => scalar.ir(),
            Shape::Void => Type::VOID,
            _ => self.memory_type(ty),
        }
    }

    /// That of an object. What has no size counts as bytes.
    fn memory_type(&self, ty: Ty) -> Type {
        match ty.shape() {
            Shape::Error | Shape::Void | Shape::Function(_) | Shape::Scalar(Scalar::Bool) => {
                Type::I8
            }
            Shape::Scalar(scalar) | Shape::Enum(_, scalar) | Shape::Atomic(scalar) => scalar.ir(),
            Shape::Vector(element, lanes) => Type::vector(element.ir(), lanes.into()),
            Shape::Pointer(pointee) => Type::opaque_pointer(pointee.space.number()),
            Shape::Array(element, length) => {
                Type::array(self.memory_type(element), length.unwrap_or(0))
            }
            Shape::Record(id) => self.record(id).map_or(Type::I8, |record| record.ir),
            Shape::Closure(..) => Type::opaque_pointer(super::Space::Generic.number()),
            Shape::Handle(handle) => target_type(handle),
            Shape::Pipe(_, access) => target_type(Handle::Pipe(access)),
        }
    }
}

fn target_type(handle: Handle) -> Type {
    let target = |name, types: &[Type], ints: &[u32]| {
        Type::new(TypeKind::Target { name: Symbol::new(name), types, ints })
    };
    match handle {
        Handle::Image(image) => target("spirv.Image", &[Type::VOID], &image.operands()),
        Handle::SampledImage(image) => {
            target("spirv.SampledImage", &[Type::VOID], &image.operands())
        }
        Handle::Pipe(access) => target("spirv.Pipe", &[], &[access as u32]),
        Handle::Sampler => target("spirv.Sampler", &[], &[]),
        Handle::Event => target("spirv.Event", &[], &[]),
        Handle::DeviceEvent => target("spirv.DeviceEvent", &[], &[]),
        Handle::ReserveId => target("spirv.ReserveId", &[], &[]),
        Handle::Queue => target("spirv.Queue", &[], &[]),
    }
}
