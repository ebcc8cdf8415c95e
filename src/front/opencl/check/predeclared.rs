//! The names of types that a program starts with, and that no `typedef` in the prelude could make
//! as quickly.

use crate::builtins::Handle;
use crate::front::opencl::entities::{Declared, Entity, FileScope};
use crate::front::opencl::settings::Rules;
use crate::front::opencl::text::{Loc, Name};
use crate::front::opencl::types::{Scalar, Shape, Ty};

pub fn predeclare(scope: &mut FileScope, rules: &Rules) {
    let mut add = |name: &str, ty: Ty| {
        let name = Name::new(name);
        let meaning = Entity::Typedef(ty.aliased(name, None));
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
