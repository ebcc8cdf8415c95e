//! Pipes. clang calls a function for each builtin, with the operands of SPIR-V's instruction.

use smallvec::SmallVec;

use super::arguments::Arguments;
use super::grammar::{self, opcode_of};
use super::groups::group_operand;
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::Result;
use crate::builtins::{Handle, Operation};
use crate::ir::Type;

/// What an argument or a result is.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Reservation,
    /// A count, an index or a status.
    Number,
    /// The address of a packet.
    Packet,
    Nothing,
}

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    use Operation::*;
    use Role::*;
    let builtin = call.builtin;
    let mut arguments = Arguments::of(call);
    let is_reservation = |handle| handle == Handle::ReserveId;
    // The parameters between the pipe and the packet's size, and the result.
    let (params, result): (&[Role], Role) = match builtin.operation() {
        IsValidReserveId => {
            let reservation = arguments.handle(body, is_reservation)?;
            return grammar::emit(body, opcode_of(builtin)?, call.ty, &[reservation.into()]);
        }
        ReadPipe | WritePipe => (&[Packet], Number),
        ReservedReadPipe | ReservedWritePipe => (&[Reservation, Number, Packet], Number),
        ReserveReadPipe | ReserveWritePipe | GroupReserveReadPipe | GroupReserveWritePipe => {
            (&[Number], Reservation)
        }
        CommitReadPipe | CommitWritePipe | GroupCommitReadPipe | GroupCommitWritePipe => {
            (&[Reservation], Nothing)
        }
        _ => (&[], Number),
    };
    let mut operands = SmallVec::<[Word; 7]>::new();
    if builtin.scope(None).is_some() {
        operands.push(group_operand(body, builtin));
    }
    operands.push(arguments.handle(body, |handle| matches!(handle, Handle::Pipe(_)))?.into());
    // The size and the alignment come last.
    for role in params.iter().chain(&[Number, Number]) {
        let operand = match role {
            Reservation => arguments.handle(body, is_reservation)?,
            Packet => arguments.generic_pointer(body, Type::I8)?,
            _ => arguments.term_of(body, Type::I32)?,
        };
        operands.push(operand.into());
    }
    arguments.finish(match result {
        Reservation if Handle::of(call.ty) == Some(Handle::ReserveId) => call.ty,
        Reservation => return Err(arguments.mistyped()),
        Nothing => Type::VOID,
        _ => Type::I32,
    })?;
    grammar::emit(body, opcode_of(builtin)?, call.ty, &operands)
}
