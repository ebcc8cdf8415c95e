//! The instructions that builtins and intrinsics stand for.
//!
//! The table of builtins has each overload's opcode. The files here put the operands into the form
//! that the instruction takes, and turn its result into what the function returns.

mod arguments;
mod atomics;
mod barriers;
mod bits;
mod block_memory;
mod conversions;
mod enqueue;
mod grammar;
mod groups;
mod hints;
mod images;
mod memory;
mod opencl_std;
mod ordering;
mod pipes;
mod relations;
mod samplers;
mod services;
mod spelled;
mod types;
mod work_items;

use rspirv::spirv::Op as Opcode;

pub use self::atomics::write_instruction as write_atomic_instruction;
use super::body::{Body, BuiltinCall, Term};
use super::refusal::{Refusal, Result};
use crate::builtins::{Dialect, Operation, SpirvOp, Topic};

/// Returns the call's value, if it has one.
pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    types::check_passed_directly(body, call)?;
    let operation = call.builtin.operation();
    match operation.topic() {
        Topic::WorkItems => work_items::write(body, call).map(Some),
        Topic::Math | Topic::Integers | Topic::Relations | Topic::Conversions => {
            compute(body, call).map(Some)
        }
        Topic::Memory => memory::write(body, call),
        Topic::Barriers
        | Topic::Atomics
        | Topic::Images
        | Topic::Groups
        | Topic::Pipes
        | Topic::Enqueue
            if call.builtin.dialect() == Dialect::Spirv =>
        {
            spelled::write(body, call)
        }
        Topic::Barriers => barriers::write(body, call),
        Topic::Atomics => atomics::write(body, call),
        Topic::Images => images::write(body, call),
        Topic::Groups => groups::write(body, call),
        Topic::Pipes => pipes::write(body, call),
        Topic::Enqueue => enqueue::write(body, call),
        Topic::Services => services::write(body, call).map(Some),
        Topic::Hints => hints::write(body, call),
        // Intel's driver links these in.
        Topic::Intel if call.builtin.dialect() == Dialect::Intel => {
            let callee = body.function.callee(call.inst).ok_or_else(|| types::mistyped(call))?;
            body.call_function(call.inst, callee)
        }
        Topic::Intel | Topic::Intrinsics => match operation {
            Operation::Memcpy => block_memory::copy(body, call).map(|()| None),
            Operation::Memset => block_memory::fill(body, call).map(|()| None),
            _ => Err(no_instruction(call)),
        },
    }
}

/// A function of numbers.
fn compute(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    use Opcode::*;
    let operation = call.builtin.operation();
    match call.builtin.spirv() {
        _ if operation == Operation::Convert => conversions::of_opencl(body, call),
        Some(SpirvOp::OpenCl(instruction)) => opencl_std::write(body, call, instruction),
        Some(SpirvOp::Core(opcode)) => match opcode {
            _ if operation == Operation::SpirvConvert => conversions::of_spirv(body, call, opcode),
            Dot => opencl_std::dot(body, call),
            BitReverse => bits::reverse(body, call),
            BitFieldInsert | BitFieldSExtract | BitFieldUExtract => bits::field(body, call, opcode),
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => {
                bits::integer_dot(body, call, opcode)
            }
            Any | All => relations::any_or_all(body, call, opcode),
            _ if operation.topic() == Topic::Relations => relations::of_floats(body, call, opcode),
            _ => Err(no_instruction(call)),
        },
        Some(SpirvOp::Variable(_)) | None => Err(no_instruction(call)),
    }
}

fn no_instruction(call: BuiltinCall) -> Refusal {
    Refusal::lacks(format_args!("instruction for `{}`", call.builtin.name()))
}
