//! Barriers and fences, and the asynchronous copies of a work-group.

use rspirv::spirv::Op as Opcode;

use super::arguments::Arguments;
use super::ordering::{
    fence_order, fence_scope, is_opencl1, legacy_fence_scope, scope_operand, semantics_operand,
};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::Result;
use crate::builtins::ordering::*;
use crate::builtins::{Dialect, Handle, Operation, Scope};
use crate::ir::{Access, Type};

const BUFFER_FENCES: u64 = LOCAL_FENCE | GLOBAL_FENCE;

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    match call.builtin.operation() {
        Operation::Barrier => barrier(body, call)?,
        Operation::Fence => fence(body, call, ACQ_REL)?,
        Operation::ReadFence => fence(body, call, ACQUIRE)?,
        Operation::WriteFence => fence(body, call, RELEASE)?,
        Operation::AsyncCopy | Operation::AsyncStridedCopy => {
            return async_copy(body, call).map(Some);
        }
        Operation::WaitGroupEvents => wait_events(body, call)?,
        _ => {
            let help = "use `async_work_group_copy` and `wait_group_events`";
            return Err(super::no_instruction(call).help(help));
        }
    }
    Ok(None)
}

/// LLVM's `fence`, which orders all memory.
pub fn write_fence_instruction(body: &mut Body, access: Access) -> Result {
    let order = access.ordering.map(order_of_instruction);
    let scope = scope_of_instruction(access.scope).unwrap_or(ALL_DEVICES);
    let operands = fence_operands(body, BUFFER_FENCES, order, Some(scope))?;
    body.emit_void(Opcode::MemoryBarrier, &operands);
    Ok(())
}

/// The memory scope that is a whole group.
pub fn scope_of_group(group: Scope) -> u64 {
    match group {
        Scope::WorkGroup => WORK_GROUP,
        Scope::SubGroup => SUB_GROUP,
    }
}

fn barrier(body: &mut Body, call: BuiltinCall) -> Result {
    let group = scope_of_group(call.builtin.scope(None).unwrap_or(Scope::WorkGroup));
    let mut arguments = Arguments::of(call);
    // The barriers of other languages take neither, and order all memory.
    let mut flags = BUFFER_FENCES;
    let mut scope = Some(group);
    if call.builtin.dialect() != Dialect::Llvm {
        flags = fence_flags(body, &mut arguments)?;
        scope = arguments.constant_or(body, group)?;
        arguments.finish(Type::VOID)?;
    }
    // With no order given, this is the strongest that the device has.
    let [memory, semantics] = fence_operands(body, flags, None, scope)?;
    let execution = scope_operand(body, group);
    body.emit_void(Opcode::ControlBarrier, &[execution, memory, semantics]);
    Ok(())
}

/// `legacy_order` is what OpenCL 2.0 says of `mem_fence` and its kin, which take no order.
fn fence(body: &mut Body, call: BuiltinCall, legacy_order: u64) -> Result {
    let default_order = if is_for_opencl1(body) { SEQ_CST } else { legacy_order };
    let mut arguments = Arguments::of(call);
    let flags = fence_flags(body, &mut arguments)?;
    let order = arguments.constant_or(body, default_order)?;
    let scope = arguments.constant_or(body, legacy_fence_scope(&body.target.device))?;
    // A relaxed fence orders nothing.
    if order != Some(RELAXED) {
        let operands = fence_operands(body, flags, order, scope)?;
        body.emit_void(Opcode::MemoryBarrier, &operands);
    }
    Ok(())
}

/// Whether the module may be loaded by an OpenCL 1.2 environment.
fn is_for_opencl1(body: &Body) -> bool {
    let version = body.target.device.opencl_version().or(body.target.opencl_version);
    version.is_none_or(|version| version < (2, 0))
}

/// Flags that are not constant name all the memory that they could.
fn fence_flags(body: &Body, arguments: &mut Arguments) -> Result<u64> {
    let flags = arguments.constant_or(body, BUFFER_FENCES)?;
    let device = &body.target.device;
    let possible = match flags {
        Some(_) if !is_opencl1(device) => BUFFER_FENCES | IMAGE_FENCE,
        None if !is_for_opencl1(body) && device.has_feature("__opencl_c_read_write_images") => {
            BUFFER_FENCES | IMAGE_FENCE
        }
        _ => BUFFER_FENCES,
    };
    Ok(flags.unwrap_or(possible) & possible)
}

/// The memory scope and the semantics.
fn fence_operands(
    body: &mut Body,
    flags: u64,
    order: Option<u64>,
    scope: Option<u64>,
) -> Result<[Word; 2]> {
    let scope = fence_scope(&body.target.device, scope, flags)?;
    let order = fence_order(&body.target.device, order)?;
    Ok([scope_operand(body, scope), semantics_operand(body, order, flags)])
}

fn async_copy(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let mut arguments = Arguments::of(call);
    let size_type = body.size_type();
    let target = arguments.address(body)?;
    let source = arguments.term(body)?;
    arguments.expect(source.ty.pointee() == target.ty.pointee())?;
    let count = arguments.term_of(body, size_type)?;
    let stride = match call.builtin.operation() {
        Operation::AsyncStridedCopy => arguments.term_of(body, size_type)?,
        _ => body.int(size_type, 1),
    };
    let event = arguments.handle(body, |handle| handle == Handle::Event)?;
    arguments.finish(event.ty)?;
    let scope = scope_operand(body, WORK_GROUP);
    let operands = [scope, target.into(), source.into(), count.into(), stride.into(), event.into()];
    Ok(body.emit(Opcode::GroupAsyncCopy, event.ty, &operands))
}

fn wait_events(body: &mut Body, call: BuiltinCall) -> Result {
    let mut arguments = Arguments::of(call);
    let count = arguments.term_of(body, Type::I32)?;
    let events = arguments.pointer(body, Handle::Event.ty())?;
    let scope = scope_operand(body, WORK_GROUP);
    body.emit_void(Opcode::GroupWaitEvents, &[scope, count.into(), events.into()]);
    Ok(())
}
