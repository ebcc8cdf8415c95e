//! Between types and the parameters of mangled names.

use super::{Qualifiers, Scalar, Shape, Space, Ty};
use crate::builtins::{Handle, Param, mangle};
use crate::front::opencl::text::Name;
use crate::ir::{Symbol, escape};

/// The symbol of an `overloadable` function. `None` if a parameter's type has no mangled name here.
pub fn mangled(name: Name, params: &[Ty], is_static: bool) -> Option<Symbol> {
    let params = params.iter().map(|&ty| to_param(ty)).collect::<Option<Vec<_>>>()?;
    let mut symbol = mangle(&name.text(), &params);
    if is_static {
        symbol.insert("_Z".len(), 'L');
    }
    Some(Symbol::new(&escape(symbol.as_bytes())))
}

fn to_param(ty: Ty) -> Option<Param<'static>> {
    let named = |name: &str| Param::Named(Symbol::new(&escape(name.as_bytes())).as_str());
    Some(match ty.shape() {
        Shape::Void => Param::Scalar("v"),
        Shape::Scalar(scalar) => Param::Scalar(scalar.code()),
        Shape::Vector(element, lanes) => {
            Param::Vector(lanes.into(), Param::Scalar(element.code()).into())
        }
        Shape::Atomic(scalar) => Param::Atomic(Param::Scalar(scalar.code()).into()),
        Shape::Record(id) => named(&id.name?.text()),
        Shape::Enum(name, _) => named(name.text().trim_start_matches("enum ")),
        Shape::Handle(handle) => named(&handle.mangled_name()),
        Shape::Pipe(..) => Param::Named("ocl_pipe"),
        Shape::Pointer(pointee) => Param::Pointer(to_pointee(pointee)?.into()),
        Shape::Error | Shape::Array(..) | Shape::Function(_) | Shape::Closure(..) => return None,
    })
}

/// The qualifiers of an array stand with its innermost element.
fn to_pointee(ty: Ty) -> Option<Param<'static>> {
    if let (Shape::Array(_, length), Some(element)) = (ty.shape(), ty.element()) {
        return Some(Param::Array(length, to_pointee(element)?.into()));
    }
    let codes = ["", "K", "V", "VK", "r", "rK", "rV", "rVK"];
    let qualifiers = codes[usize::from(ty.qualifiers.bits())];
    Some(Param::Qualified { space: ty.space.number(), qualifiers, ty: to_param(ty)?.into() })
}

/// The type of a builtin's parameter or result. `named` finds `memory_order` and its like.
pub fn from_param(param: &Param, named: &impl Fn(&str) -> Option<Ty>) -> Option<Ty> {
    let scalar =
        |param: &Param| Scalar::ALL.into_iter().find(|it| Some(it.code()) == param.scalar());
    Some(match param {
        Param::Scalar("v") => Ty::VOID,
        Param::Scalar(_) => scalar(param)?.into(),
        Param::Vector(lanes, _) => Ty::vector(scalar(param)?, *lanes as u8),
        Param::Atomic(_) => Ty::new(Shape::Atomic(scalar(param)?)),
        Param::Named("ocl_clkevent") => Ty::new(Shape::Handle(Handle::DeviceEvent)),
        Param::Named("ocl_reserveid") => Ty::new(Shape::Handle(Handle::ReserveId)),
        Param::Named(name) => match name.strip_prefix("ocl_") {
            Some(handle) => Ty::new(Shape::Handle(Handle::from_name(handle)?)),
            None => named(name)?,
        },
        Param::Array(..) => return None,
        Param::Pointer(pointee) => from_param(pointee, named)?.pointer(),
        Param::Qualified { space, qualifiers, ty } => {
            let mut ty = from_param(ty, named)?.in_space(Space::of_number(*space)?);
            ty.qualifiers.set(Qualifiers::CONST, qualifiers.contains('K'));
            ty.qualifiers.set(Qualifiers::VOLATILE, qualifiers.contains('V'));
            ty
        }
    })
}
