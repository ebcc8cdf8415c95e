//! What each call of a 2.0 builtin becomes.

use super::super::calls::{Callee, Lowered, builtin_calls, wrong_signature};
use super::emit::{Emitter, Outcome};
use super::fence::Shortfall;
use super::{advice, atomics, builtin_error, claims_opencl1, collectives, fence};
use crate::builtins::ordering::{GLOBAL_FENCE, LOCAL_FENCE, WORK_GROUP};
use crate::builtins::{self, Builtin, Dialect, Element, Feature, Operation, Requirement, Space};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::spaces::{Reason, intrinsic_for};

/// A function's calls of the builtins that 1.2 lacks.
pub fn version2_calls(function: &Function, cx: &dyn Context) -> Vec<(InstId, Builtin)> {
    builtin_calls(function, cx, |builtin| builtin.feature().is_some().then_some(builtin))
}

/// Replaces one of those. `scratch` is there if the function has a collective.
pub fn lower(out: &mut Emitter, builtin: Builtin, scratch: Option<Value>) -> Lowered<Outcome> {
    let Some(feature) = builtin.feature() else { return Ok(Outcome::Kept) };
    let arguments = out.arguments();
    let types: Vec<Type> = arguments.iter().map(|&value| out.type_of(value)).collect();
    let ty = out.result_type();
    let is_size = ty == out.size_type();
    let value = match (feature, &types[..]) {
        (Feature::Fence, _) if !types.iter().any(|ty| ty.is_pointer()) => {
            fence::lower(out.editor, out.inst, out.cx)?;
            return Ok(Outcome::Kept);
        }
        (Feature::Atomics, _) => return atomics::lower_call(out, builtin),
        (Feature::WorkGroupBarrier, [Type::I32] | [Type::I32, Type::I32]) if ty == Type::VOID => {
            barrier(out, builtin, &arguments)?;
            return Ok(Outcome::Removed);
        }
        (Feature::Collectives, _) if let Some(scratch) = scratch => {
            collectives::lower(out, builtin, scratch)?
        }
        // Every group of a 1.2 launch has the size that was asked for.
        (Feature::EnqueuedLocalSize, [Type::I32]) if is_size => {
            out.query(Operation::LocalSize, arguments[0])?
        }
        (Feature::LinearIds, []) if is_size => linear_id(out, builtin.operation())?,
        (Feature::Ctz, &[operand]) if operand == ty && ty.scalar().is_int() => {
            ctz(out, builtin, arguments[0])?
        }
        // Elsewhere, the pointer's type does not say where it points.
        (Feature::GenericPointers, _) if !out.cx.target().spaces().has_generic() => {
            return Err(Reason::Target.at(out.place()).into());
        }
        (Feature::GenericPointers, &[pointer]) if let Some(space) = Space::of(pointer) => {
            match builtin.operation() {
                Operation::GetFence if ty == Type::I32 => fence_flags(out, space),
                Operation::GetFence => return Err(mistyped(out)),
                _ if ty.is_pointer() => to_space(out, arguments[0], space),
                _ => return Err(mistyped(out)),
            }
        }
        // An extension may bring these to 1.2.
        (Feature::SubGroups, _) => {
            let Some(Requirement(name)) = builtin.unmet_requirement(&out.cx.target().device) else {
                return Ok(Outcome::Kept);
            };
            let error = builtin_error(builtin.name(), out.place());
            return Err(error.note(format!("it needs `{name}`")).help(advice(feature)).into());
        }
        (Feature::Pipes | Feature::DeviceEnqueue, _) => {
            return Err(builtin_error(builtin.name(), out.place()).help(advice(feature)).into());
        }
        _ => return Err(mistyped(out)),
    };
    Ok(Outcome::Replaced(value))
}

pub fn mistyped(out: &Emitter) -> Box<Diagnostic> {
    wrong_signature(out.editor, out.inst, "the operands that OpenCL C gives it")
}

/// `work_group_barrier(flags, scope)` => `barrier(flags)`
fn barrier(out: &mut Emitter, builtin: Builtin, arguments: &[Value]) -> Lowered<()> {
    let flags = arguments[0];
    let scope = arguments.get(1).map_or(Some(WORK_GROUP), |&scope| out.editor.as_int(scope));
    if let Some(shortfall) = Shortfall::of(out.editor.as_int(flags), None, scope, out.cx) {
        let error = builtin_error(builtin.name(), out.place());
        return Err(error.help(shortfall.advice_for_barrier()).into());
    }
    out.builtin(Operation::Barrier, &[Element::UInt.into()], Type::VOID, &[flags])?;
    Ok(())
}

fn linear_id(out: &mut Emitter, operation: Operation) -> Lowered<Value> {
    if operation == Operation::LocalLinearId {
        let ids = out.query_all(Operation::LocalId)?;
        let sizes = out.query_all(Operation::LocalSize)?;
        return Ok(out.linear(&ids, sizes));
    }
    let ids = out.query_all(Operation::GlobalId)?;
    let offsets = out.query_all(Operation::GlobalOffset)?;
    let position = [0, 1, 2].map(|d| out.binary(BinaryOp::Sub, ids[d], offsets[d]));
    let sizes = out.query_all(Operation::GlobalSize)?;
    Ok(out.linear(&position, sizes))
}

/// `ctz(x)` => `popcount(~x & (x - 1))`
fn ctz(out: &mut Emitter, builtin: Builtin, x: Value) -> Lowered<Value> {
    let clear = out.binary_with(BinaryOp::Xor, x, -1);
    let below = out.binary_with(BinaryOp::Sub, x, 1);
    let trailing = out.binary(BinaryOp::And, clear, below);
    let name = Operation::Popcount.opencl_symbol(builtin.params()).expect("it has ctz's overloads");
    let wanted = declaration_like(out);
    out.call(name, &wanted, &[trailing])
}

/// `get_fence` of a pointer into this space. Any valid flag will do for private memory.
fn fence_flags(out: &mut Emitter, space: Space) -> Value {
    let flags = if space == Space::Local { LOCAL_FENCE } else { GLOBAL_FENCE };
    out.editor.int(Type::I32, flags as i64)
}

/// `to_global` and its kin: the pointer if it is into the result's space, and otherwise null.
fn to_space(out: &mut Emitter, pointer: Value, space: Space) -> Value {
    let ty = out.result_type();
    if Space::of(ty) == Some(space) {
        out.bitcast(pointer, ty)
    } else {
        out.editor.constant(Const::zero(ty))
    }
}

/// A signature with the types of the call, and the attributes that its callee is declared with.
fn declaration_like(out: &Emitter) -> SignatureData {
    let call = out.editor[out.inst].op.signature().expect("the instruction is a call");
    let declared = declared_signature(out).filter(|it| it.params().len() == call.params().len());
    let mut data =
        SignatureData { ty: call.ty, bundles: Vec::new(), ..declared.unwrap_or(call).data() };
    data.param_attributes.truncate(call.params().len());
    data
}

fn declared_signature(out: &Emitter) -> Option<Signature> {
    Some(out.cx.header(out.editor.callee(out.inst)?)?.signature)
}

/// Makes a call name the overload for the spaces that its pointers now have.
pub fn choose_overload(out: &mut Emitter) -> Lowered<Outcome> {
    let Some(old) = out.editor.callee(out.inst) else { return Ok(Outcome::Kept) };
    let wanted = declaration_like(out);
    if old.operation() == Some(Operation::WaitGroupEvents) {
        require_private_events(out, &wanted)?;
        if claims_opencl1(out.cx.target()) {
            keep_overload(out);
            return Ok(Outcome::Kept);
        }
    }
    let new = match old.builtin() {
        Some(builtin) if builtin.dialect() == Dialect::Llvm => {
            Some(Symbol::new(&intrinsic_for(old.as_str(), wanted.params())))
        }
        builtin => builtin.and_then(|builtin| builtin.symbol_in_spaces(wanted.params())),
    };
    let Some(new) = new else {
        let error = builtin_error(&builtins::source_name(old), out.place())
            .note("this overload takes a generic pointer")
            .help("give the pointer a named address space");
        return Err(error.into());
    };
    let callee = Callee::declare(out.editor, out.cx, new, &wanted, out.place())?;
    out.editor.operands_mut(out.inst)[0] = callee.address;
    if let Op::Call(signature) = &mut out.editor[out.inst].op {
        *signature =
            SignatureData { convention: callee.signature.convention, ..signature.data() }.intern();
    }
    Ok(Outcome::Kept)
}

/// The `wait_group_events` of 1.2 has no other overload.
fn require_private_events(out: &Emitter, call: &SignatureData) -> Lowered<()> {
    if call.params().last().and_then(|&ty| Space::of(ty)) == Some(Space::Private) {
        return Ok(());
    }
    let error = builtin_error("wait_group_events", out.place());
    Err(error.help("keep the events in a private variable").into())
}

/// clang 14 and 15 pass `wait_group_events` a generic pointer even for 1.2, and so the libraries
/// that go with them expect one.
fn keep_overload(out: &mut Emitter) {
    let Some(declared) = declared_signature(out) else { return };
    let Op::Call(call) = out.editor[out.inst].op else { return };
    for (position, (argument, &ty)) in
        out.arguments().into_iter().zip(declared.params()).enumerate()
    {
        if ty.is_pointer() {
            let generic = out.cast(CastOp::AddrSpaceCast, argument, ty);
            out.editor.set_argument(out.inst, position, generic);
        }
    }
    out.editor[out.inst].op = Op::Call(SignatureData { ty: declared.ty, ..call.data() }.intern());
}
