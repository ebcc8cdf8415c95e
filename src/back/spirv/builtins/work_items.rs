//! `get_global_id` and its kin, as loads of built-in variables.

use rspirv::spirv::{BuiltIn, Capability, Op as Opcode};

use super::no_instruction;
use super::types::{ensure, is_of_integers, mistyped};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::refusal::Result;
use crate::builtins::{Query, QueryResult};
use crate::ir::{IntPredicate, Type};

const DIMENSIONS: u32 = 3;

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let query = call.builtin.operation().query().ok_or_else(|| no_instruction(call))?;
    let Query { variable, result } = query;
    let answer = match result {
        QueryResult::PerDimension { beyond } => of_dimension(body, call, variable, beyond)?,
        _ if !call.arguments.is_empty() => return Err(mistyped(call)),
        QueryResult::Size => body.load_built_in(variable, body.size_type()),
        QueryResult::Uint => body.load_built_in(variable, Type::I32),
        QueryResult::Mask => {
            body.require(Capability::GroupNonUniformBallot)?;
            body.load_built_in(variable, Type::vector(Type::I32, 4))
        }
    };
    // The functions of other dialects have other widths.
    ensure(is_of_integers(call.ty) && call.ty.lanes() == answer.ty.lanes(), call)?;
    Ok(body.resize(answer, call.ty, false))
}

/// `beyond` is the answer for a dimension that no launch has.
fn of_dimension(body: &mut Body, call: BuiltinCall, variable: BuiltIn, beyond: u8) -> Result<Term> {
    let size_type = body.size_type();
    let vector_type = Type::vector(size_type, DIMENSIONS);
    let known = match (call.builtin.dimension(), call.arguments) {
        (Some(named), []) => Some(u64::from(named)),
        (None, &[dimension]) => body.function.as_int(dimension),
        _ => return Err(mistyped(call)),
    };
    match known {
        Some(dimension) if dimension < DIMENSIONS.into() => {
            let all = body.load_built_in(variable, vector_type);
            Ok(body.lane(all, dimension as u32))
        }
        Some(_) => Ok(body.int(size_type, beyond.into())),
        None => {
            let dimension = body.term(call.arguments[0])?;
            ensure(is_of_integers(dimension.ty) && !dimension.ty.is_vector(), call)?;
            let count = body.int(dimension.ty, DIMENSIONS.into());
            let exists = body.icmp(IntPredicate::Ult, dimension, count);
            // An index out of range has undefined behaviour, even if the lane goes unused.
            let first = body.int(dimension.ty, 0);
            let index = body.select(exists, dimension, first);
            let all = body.load_built_in(variable, vector_type);
            let lane =
                body.emit(Opcode::VectorExtractDynamic, size_type, &[all.into(), index.into()]);
            let beyond = body.int(size_type, beyond.into());
            Ok(body.select(exists, lane, beyond))
        }
    }
}
