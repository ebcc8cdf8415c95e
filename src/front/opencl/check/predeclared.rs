//! The names of types that a program starts with, and that no `typedef` in the prelude could make
//! as quickly.

use crate::builtins::Handle;
use crate::front::opencl::entities::{Declared, Entity, FileScope};
use crate::front::opencl::settings::Rules;
use crate::front::opencl::text::{Loc, Name};
use crate::front::opencl::tree::Number;
use crate::front::opencl::types::{Scalar, Shape, Ty};

pub fn predeclare(scope: &mut FileScope, rules: &Rules) {
    let mut add = |name: &str, ty: Ty| {
        let name = Name::new(name);
        let meaning = Entity::Typedef(ty.aliased(name));
        scope.names.set(name, Declared { meaning, loc: Loc(0) });
    };
    for scalar in [Scalar::UChar, Scalar::UShort, Scalar::UInt, Scalar::ULong] {
        add(scalar.name(), scalar.into());
    }
    for (element, lanes) in Ty::named_vectors() {
        if element != Scalar::Half || rules.offers("cl_khr_fp16") {
            add(&format!("{}{lanes}", element.name()), Ty::vector(element, lanes));
        }
    }
    let mut handles = vec![Handle::Sampler, Handle::Event];
    if rules.version >= (2, 0) {
        handles.extend([Handle::DeviceEvent, Handle::Queue, Handle::ReserveId]);
    }
    for handle in handles {
        add(&format!("{}_t", handle.stem()), Ty::new(Shape::Handle(handle)));
    }
}

/// What an undeclared name would mean on a device that had more. The program may declare it otherwise.
#[inline]
pub fn lacked(name: Name, rules: &Rules) -> Option<Entity> {
    let constant = |value| Some(Entity::Enumerator(Number::integer(value), Ty::INT));
    let atomic = |scalar| Ty::new(Shape::Atomic(scalar));
    let address_bytes = u64::from(rules.address_bits / 8);
    let ty = match name.bytes() {
        b"half2" => Ty::vector(Scalar::Half, 2),
        b"half3" => Ty::vector(Scalar::Half, 3),
        b"half4" => Ty::vector(Scalar::Half, 4),
        b"half8" => Ty::vector(Scalar::Half, 8),
        b"half16" => Ty::vector(Scalar::Half, 16),
        _ if rules.version < (2, 0) => return None,
        b"memory_scope_all_svm_devices" | b"memory_scope_all_devices" => return constant(3),
        b"memory_order_seq_cst" => return constant(5),
        b"atomic_long" => atomic(Scalar::Long),
        b"atomic_ulong" => atomic(Scalar::ULong),
        b"atomic_half" => atomic(Scalar::Half),
        b"atomic_double" => atomic(Scalar::Double),
        b"atomic_size_t" | b"atomic_uintptr_t" => atomic(Scalar::integer(address_bytes, false)),
        b"atomic_ptrdiff_t" | b"atomic_intptr_t" => atomic(Scalar::integer(address_bytes, true)),
        _ => return None,
    };
    Some(Entity::Typedef(ty.aliased(name)))
}
