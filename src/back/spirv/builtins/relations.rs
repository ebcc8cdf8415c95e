//! The relational functions. In OpenCL C they take and give integers, and in SPIR-V booleans.

use rspirv::spirv::Op as Opcode;

use super::types::{arguments, ensure};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::refusal::Result;
use crate::builtins::Dialect;
use crate::ir::{IntPredicate, Type};

/// A comparison of two floats, or a test of one.
pub fn of_floats(body: &mut Body, call: BuiltinCall, opcode: Opcode) -> Result<Term> {
    use Opcode::*;
    let fits = |ty: Type| ty.scalar().is_float() && ty.lanes() == call.ty.lanes();
    let boolean = call.ty.with_scalar(Type::I1);
    let holds = if matches!(opcode, IsFinite | IsInf | IsNan | IsNormal | SignBitSet) {
        let [value] = arguments(body, call)?;
        ensure(fits(value.ty), call)?;
        body.emit(opcode, boolean, &[value.into()])
    } else {
        let [left, right] = arguments(body, call)?;
        ensure(fits(left.ty) && left.ty == right.ty, call)?;
        body.emit(opcode, boolean, &[left.into(), right.into()])
    };
    as_result(body, call, holds)
}

pub fn any_or_all(body: &mut Body, call: BuiltinCall, opcode: Opcode) -> Result<Term> {
    let [value] = arguments(body, call)?;
    ensure(value.ty.scalar().is_int() && !call.ty.is_vector(), call)?;
    let lanes = if value.ty.scalar() == Type::I1 {
        value
    } else {
        // OpenCL C looks at the top bit. SPIR-V's dialect passes booleans as bytes.
        let is_opencl = call.builtin.dialect() == Dialect::OpenCl;
        let predicate = if is_opencl { IntPredicate::Slt } else { IntPredicate::Ne };
        let zero = body.int(value.ty, 0);
        body.icmp(predicate, value, zero)
    };
    let holds = match lanes.ty.is_vector() {
        true => body.emit(opcode, Type::I1, &[lanes.into()]),
        false => lanes,
    };
    as_result(body, call, holds)
}

/// Truth is 1 in a scalar, and -1 in a vector's lane.
fn as_result(body: &mut Body, call: BuiltinCall, holds: Term) -> Result<Term> {
    ensure(call.ty.scalar().is_int(), call)?;
    if call.ty == holds.ty {
        return Ok(holds);
    }
    Ok(body.boolean_to_int(holds, call.ty, if call.ty.is_vector() { -1 } else { 1 }))
}
