//! Whether a call has the types that its instruction takes.
//!
//! The table has checked a name of OpenCL C, and the verifier an intrinsic. A name in any other
//! dialect can be declared with any type.

use smallvec::SmallVec;

use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::Dialect;
use crate::ir::{Type, Value};

pub fn mistyped(call: BuiltinCall) -> Refusal {
    Refusal::new(format!("`{}` is a builtin, but is called with other types", call.builtin.name()))
}

pub fn ensure(is_well_typed: bool, call: BuiltinCall) -> Result {
    if is_well_typed { Ok(()) } else { Err(mistyped(call)) }
}

/// The terms of a call that must have just so many arguments.
pub fn arguments<const N: usize>(body: &mut Body, call: BuiltinCall) -> Result<[Term; N]> {
    ensure(call.arguments.len() == N, call)?;
    body.terms(call.arguments)
}

/// Whether this is an integer or a vector of them. In SPIR-V, a boolean is none.
pub fn is_of_integers(ty: Type) -> bool {
    ty.scalar().is_int() && ty.scalar() != Type::I1
}

/// Outside SPIR, a vector may be passed as something else.
pub fn check_passed_directly(body: &Body, call: BuiltinCall) -> Result {
    if call.builtin.dialect() != Dialect::OpenCl || body.target.passes_declared_types() {
        return Ok(());
    }
    ensure(call.builtin.is_called_directly(call.ty, &types_of(body, call.arguments)), call)
}

/// A name in SPIR-V's dialect must have the types of some overload in OpenCL C.
pub fn check_like_opencl(body: &Body, call: BuiltinCall) -> Result {
    if call.builtin.dialect() != Dialect::Spirv {
        return Ok(());
    }
    let types = types_of(body, call.arguments);
    ensure(call.builtin.operation().has_opencl_overload(call.ty, &types), call)
}

fn types_of(body: &Body, values: &[Value]) -> SmallVec<[Type; 8]> {
    values.iter().map(|&value| body.function.type_of(value)).collect()
}
