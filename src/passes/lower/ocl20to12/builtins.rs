//! What each call of a 2.0 builtin becomes.

use super::super::calls::{Callee, wrong_signature};
use super::emit::{Emitter, Lowered, Outcome};
use super::{advice, atomics, builtin_error, claims_version1, collectives, fence};
use crate::builtins::ordering::{GLOBAL_FENCE, LOCAL_FENCE, WORK_GROUP};
use crate::builtins::{Feature, Param, Space, base_name, demangle, mangle};
use crate::ir::*;
use crate::passes::spaces::{Reason, has_spir_spaces, intrinsic_for};

/// `scratch` is there if the function has a collective.
pub fn lower(
    out: &mut Emitter,
    name: &str,
    feature: Feature,
    scratch: Option<Value>,
) -> Lowered<Outcome> {
    let symbol = out.editor.callee(out.inst).map_or("", Symbol::as_str);
    let (arguments, ty) = (out.arguments(), out.result_type());
    let types: Vec<Type> = arguments.iter().map(|&value| out.type_of(value)).collect();
    let is_size = ty == out.size_type();
    match (feature, &types[..]) {
        (Feature::Fence, _) if !types.iter().any(|ty| ty.is_pointer()) => {
            fence::lower(out.editor, out.inst, out.cx).map(|()| Outcome::Kept)
        }
        (Feature::Atomics, _) => atomics::lower_call(out, symbol, name),
        (Feature::Collectives, _) if let Some(scratch) = scratch => {
            collectives::lower(out, symbol, name, scratch)
        }
        (Feature::WorkGroupBarrier, [Type::I32] | [Type::I32, Type::I32]) if ty == Type::VOID => {
            barrier(out, &arguments)
        }
        (Feature::EnqueuedLocalSize, [Type::I32]) if is_size => out
            .builtin("get_local_size", &[Param::Scalar("j")], ty, &arguments)
            .map(Outcome::Replaced),
        (Feature::LinearIds, []) if is_size => linear_id(out, name).map(Outcome::Replaced),
        (Feature::Ctz, &[operand]) if operand == ty && ty.scalar().is_int() => {
            ctz(out, symbol, arguments[0]).map(Outcome::Replaced)
        }
        // Elsewhere, the pointer's type does not say where it points.
        (Feature::GenericPointers, _) if !has_spir_spaces(out.cx.target()) => {
            Err(Reason::Target.at(out.place()).into())
        }
        (Feature::GenericPointers, &[pointer])
            if let Some(space) = Space::of(pointer)
                && (name == "get_fence") == (ty == Type::I32)
                && (ty.is_pointer() || ty == Type::I32) =>
        {
            Ok(Outcome::Replaced(match Space::of(ty) {
                Some(wanted) if wanted == space => out.bitcast(arguments[0], ty),
                _ if ty.is_pointer() => out.editor.constant(Const::zero(ty)),
                // Any valid flag will do for private memory.
                _ => out
                    .editor
                    .int(ty, if space == Space::Local { LOCAL_FENCE } else { GLOBAL_FENCE } as i64),
            }))
        }
        (Feature::SubGroups | Feature::Pipes | Feature::DeviceEnqueue, _) => {
            Err(builtin_error(name, out.place()).help(advice(feature)).into())
        }
        _ => Err(wrong_signature(out.editor, out.inst, "the operands that OpenCL C gives it")),
    }
}

fn barrier(out: &mut Emitter, arguments: &[Value]) -> Lowered<Outcome> {
    let scope = arguments.get(1).map_or(Some(WORK_GROUP), |&scope| out.editor.as_int(scope));
    if let Some(help) = fence::objection(out.editor.as_int(arguments[0]), None, scope, out.cx) {
        // A barrier has no order to weaken.
        let help = help.replace("`memory_order_relaxed` or ", "");
        return Err(builtin_error("work_group_barrier", out.place()).help(help).into());
    }
    out.builtin("barrier", &[Param::Scalar("j")], Type::VOID, &arguments[..1])?;
    Ok(Outcome::Removed)
}

fn linear_id(out: &mut Emitter, name: &str) -> Lowered<Value> {
    if name == "get_local_linear_id" {
        let (ids, sizes) = (out.query("get_local_id")?, out.query("get_local_size")?);
        return Ok(out.linear(&ids, sizes));
    }
    let (ids, offsets) = (out.query("get_global_id")?, out.query("get_global_offset")?);
    let position = [0, 1, 2].map(|d| out.binary(BinaryOp::Sub, ids[d], offsets[d]));
    let sizes = out.query("get_global_size")?;
    Ok(out.linear(&position, sizes))
}

fn ctz(out: &mut Emitter, symbol: &str, value: Value) -> Lowered<Value> {
    let Some((_, params)) = demangle(symbol) else {
        return Err(wrong_signature(out.editor, out.inst, "an integer or a vector of them"));
    };
    let (clear, below) =
        (out.binary_with(BinaryOp::Xor, value, -1), out.binary_with(BinaryOp::Sub, value, 1));
    let trailing = out.binary(BinaryOp::And, clear, below);
    let wanted = declaration_like(out);
    out.call(&mangle("popcount", &params), &wanted, &[trailing])
}

/// A signature with the types of the call, and the attributes that its callee is declared with.
fn declaration_like(out: &Emitter) -> SignatureData {
    let call = out.editor[out.inst].op.signature().expect("the instruction is a call");
    let declared = out.editor.callee(out.inst).and_then(|name| out.cx.header(name));
    let declared =
        declared.map(|it| it.signature).filter(|it| it.params().len() == call.params().len());
    let mut data =
        SignatureData { ty: call.ty, bundles: Vec::new(), ..declared.unwrap_or(call).data() };
    data.param_attributes.truncate(call.params().len());
    data
}

/// Makes a call name the overload for the spaces that its pointers now have.
pub fn choose_overload(out: &mut Emitter) -> Lowered<Outcome> {
    let symbol = out.editor.callee(out.inst).map_or("", Symbol::as_str);
    let wanted = declaration_like(out);
    let name = match demangle(symbol).filter(|it| it.1.len() == wanted.params().len()) {
        Some((name, mut params)) => {
            for (param, ty) in params.iter_mut().zip(wanted.params()) {
                ty.address_space().into_iter().for_each(|space| param.set_space(space));
            }
            let events = wanted.params().last().and_then(|&ty| Space::of(ty));
            if name == "wait_group_events" && events != Some(Space::Private) {
                return Err(builtin_error(name, out.place())
                    .help("keep the events in a private variable")
                    .into());
            }
            if name == "wait_group_events" && claims_version1(out.cx.target()) {
                keep_overload(out);
                return Ok(Outcome::Kept);
            }
            mangle(name, &params)
        }
        None if symbol.starts_with("llvm.") => intrinsic_for(symbol, wanted.params()),
        None => {
            let error = builtin_error(base_name(symbol), out.place());
            return Err(error
                .note("this overload takes a generic pointer")
                .help("give the pointer a named address space")
                .into());
        }
    };
    let callee = Callee::declare(out.editor, out.cx, &name, &wanted, out.place())?;
    out.editor.operands_mut(out.inst)[0] = callee.address;
    if let Op::Call(signature) = &mut out.editor[out.inst].op {
        *signature =
            SignatureData { convention: callee.signature.convention, ..signature.data() }.intern();
    }
    Ok(Outcome::Kept)
}

/// clang 14 and 15 pass `wait_group_events` a generic pointer even for 1.2, and so the libraries
/// that go with them expect one.
fn keep_overload(out: &mut Emitter) {
    let declared = out.editor.callee(out.inst).and_then(|name| out.cx.header(name));
    let (Some(declared), Op::Call(call)) = (declared, out.editor[out.inst].op) else { return };
    let params = out.arguments().into_iter().zip(declared.signature.params());
    for ((argument, &ty), index) in params.zip(1..).filter(|entry| entry.0.1.is_pointer()) {
        out.editor.operands_mut(out.inst)[index] = out.cast(CastOp::AddrSpaceCast, argument, ty);
    }
    out.editor[out.inst].op =
        Op::Call(SignatureData { ty: declared.signature.ty, ..call.data() }.intern());
}
