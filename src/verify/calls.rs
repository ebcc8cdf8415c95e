//! `call`, `invoke` and `callbr`.
//!
//! Most rules depend only on a call's signature and on the intrinsic that it calls. Those are checked
//! once for each such pair, which leaves a few [`PerCall`] checks to the walk over instructions.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::body::InstOperands;
use super::intrinsics::CallRules;
use super::operations::{Operands, points_at, result};
use super::tuples::Tuples;
use super::{ATTRIBUTE, CALL, Check, METADATA, require};
use super::{assembly, attributes, bundles, conventions, headers, scopes, swift_error};
use crate::builtins::Operation;
use crate::ir::*;

/// A call's signature, and the intrinsic that it calls, if any.
type Key = (Signature, Option<Symbol>);

/// What a valid signature leaves to check at each call.
#[derive(Clone, Copy)]
struct PerCall {
    intrinsic_rules: Option<CallRules>,
    /// Whether it has anything for [`rare_parts`].
    is_rare: bool,
}

thread_local! {
    /// Those found valid. This keeps string work out of the walk over instructions.
    static VALID: RefCell<FxHashMap<Key, PerCall>> = RefCell::default();
}

pub(super) fn check(id: InstId, signature: Signature, operands: InstOperands) -> Check {
    let function = operands.function;
    let Inst { op, ty, flags, .. } = function[id];
    let call = &*signature;
    let block_count = check_operand_count(op, call, operands)?;
    let callee = operands.constant(0);
    let intrinsic = callee.and_then(Const::as_global).filter(|name| name.is_llvm_reserved());
    let per_call = check_signature_once(signature, intrinsic)?;
    points_at(op, operands.ty(0), call.ty)?;
    check_arguments(call, operands, intrinsic.is_some())?;
    result(op, ty, call.result())?;
    if let (Some(name), Some(rules)) = (intrinsic, per_call.intrinsic_rules) {
        rules.check(name, function, id)?;
    }
    if per_call.is_rare {
        rare_parts(id, call, operands, intrinsic)?;
    }
    let is_branch = matches!(op, Op::CallBr(_));
    if let Some(Const { kind: ConstKind::InlineAsm(text), .. }) = callee {
        require!(!flags.contains(Flags::MUSTTAIL), CALL, "inline assembly cannot be `musttail`");
        // The first block is where it falls through to.
        let labels = is_branch.then(|| block_count - 1);
        assembly::check(text, call, passed_labels(function, id), labels)?;
    } else {
        let fits = !is_branch || intrinsic.is_some_and(|name| name == "llvm.amdgcn.kill");
        require!(fits, CALL, "`callbr` can only call inline assembly");
    }
    if flags.contains(Flags::MUSTTAIL) {
        require_return_after(function, id)?;
        require_same_frame(&function.signature, call, intrinsic.is_some())?;
    }
    Ok(())
}

/// The callee, the arguments and the bundles' values come first. Returns how many blocks follow.
#[inline]
fn check_operand_count(op: Op, call: &SignatureData, operands: InstOperands) -> Check<usize> {
    let bundled: usize = call.bundles.iter().map(|&(_, count)| count as usize).sum();
    let values = 1 + call.param_attributes.len() + bundled;
    let blocks = operands.count().checked_sub(values);
    let fits = match op {
        Op::Call(_) => blocks == Some(0),
        Op::Invoke(_) => blocks == Some(2),
        _ => blocks > Some(0),
    };
    operands.expect(op, fits)?;
    if !matches!(op, Op::Call(_)) {
        operands.blocks_from(op, values)?;
    }
    Ok(blocks.unwrap_or(0))
}

#[inline]
fn check_signature_once(signature: Signature, intrinsic: Option<Symbol>) -> Check<PerCall> {
    let key = (signature, intrinsic);
    if let Some(per_call) = VALID.with_borrow(|valid| valid.get(&key).copied()) {
        return Ok(per_call);
    }
    let per_call = check_signature(&signature, intrinsic)?;
    VALID.with_borrow_mut(|valid| valid.insert(key, per_call));
    Ok(per_call)
}

#[inline]
fn check_arguments(call: &SignatureData, operands: InstOperands, is_intrinsic: bool) -> Check {
    let params = call.params();
    for number in 1..=call.param_attributes.len() {
        let found = operands.ty(number);
        if let Some(&expected) = params.get(number - 1) {
            let fits = found == expected || expected == Type::METADATA;
            require!(fits, CALL, "argument {number} has type `{found}`, not `{expected}`");
        } else {
            let fits = found.is_data() || is_intrinsic && found != Type::VOID;
            require!(fits, CALL, "argument {number} cannot have type `{found}`");
            attributes::variadic(call, found, number)?;
        }
    }
    Ok(())
}

fn passed_labels(function: &Function, call: InstId) -> usize {
    let constants = function.arguments(call).iter().filter_map(|&value| function.as_const(value));
    constants.filter(|constant| matches!(constant.kind, ConstKind::BlockAddress(..))).count()
}

#[cold]
fn rare_parts(
    id: InstId,
    call: &SignatureData,
    operands: InstOperands,
    intrinsic: Option<Symbol>,
) -> Check {
    let function = operands.function;
    let callee = operands.constant(0);
    let fits = callee.and_then(Const::as_global).is_some() || !call.attributes.has("speculatable");
    require!(fits, ATTRIBUTE, "only a call of a `speculatable` function can be `speculatable`");
    let is_assembly = callee.is_some_and(|it| matches!(it.kind, ConstKind::InlineAsm(_)));
    let fits = intrinsic.is_some() || is_assembly || !call.has_param_with("elementtype");
    require!(fits, ATTRIBUTE, "`elementtype` applies only to intrinsics and inline assembly");
    swift_error::check(function, id)?;
    if call.param_attributes.last().is_some_and(|set| set.has("inalloca"))
        && let Some(slot) = function.arguments(id).last().and_then(|value| value.as_inst())
    {
        let fits = !function[slot].op.is_alloca() || function[slot].flags.contains(Flags::INALLOCA);
        require!(fits, ATTRIBUTE, "the `alloca` of an `inalloca` argument must be `inalloca`");
    }
    let operation = intrinsic.and_then(Symbol::operation);
    if intrinsic.is_some_and(|name| name == scopes::DECLARE) {
        match metadata_argument(function, id) {
            Some(Md::Slot(_)) => {}
            list => declared_scope(Tuples(None), list.unwrap_or(&Md::Null))?,
        }
    }
    let bundled = &operands.values[1 + call.param_attributes.len()..];
    bundles::check(function, call, bundled, operation == Some(Operation::Assume))
}

/// A call's first argument, if it is metadata.
pub(super) fn metadata_argument(function: &Function, call: InstId) -> Option<&Md> {
    match &function.as_const(*function.arguments(call).first()?)?.kind {
        ConstKind::Metadata(md) => Some(md),
        _ => None,
    }
}

pub(super) fn declared_scope<'a>(tuples: Tuples<'a>, list: &'a Md) -> Check {
    let fits = scopes::is_one_scope(tuples, list);
    require!(fits, METADATA, "`@{}` takes a list of one alias scope", scopes::DECLARE);
    Ok(())
}

/// Checks all that a call's signature and the name of its intrinsic decide.
#[cold]
fn check_signature(call: &SignatureData, intrinsic: Option<Symbol>) -> Check<PerCall> {
    let (given, wanted) = (call.param_attributes.len(), call.params().len());
    let fits = given == wanted || given > wanted && call.is_variadic();
    let plural = if given == 1 { "" } else { "s" };
    require!(fits, CALL, "a function of type `{}` cannot take {given} argument{plural}", call.ty);
    headers::function_type(call.ty, intrinsic.is_some(), CALL)?;
    attributes::signature(call, intrinsic.is_some())?;
    conventions::call(call)?;
    for tag in bundles::SINGLE {
        let count = call.bundles.iter().filter(|(own, _)| *own == tag).count();
        require!(count < 2, CALL, "a call has one \"{tag}\" bundle at most");
    }
    require!(!call.attributes.has("align"), ATTRIBUTE, "`align` does not apply to a call");
    Ok(PerCall {
        intrinsic_rules: intrinsic.map_or(Ok(None), |name| CallRules::of(name, call.ty))?,
        is_rare: call.attributes.has("speculatable")
            || call.has_param_with("elementtype")
            || call.has_param_with("inalloca")
            || swift_error::is_param_of(call)
            || !call.bundles.is_empty()
            || intrinsic.is_some_and(|name| name == scopes::DECLARE),
    })
}

/// Only a cast of the result may stand between a `musttail` call and the `ret`.
fn require_return_after(function: &Function, id: InstId) -> Check {
    let later = (id.0 + 1..function.inst_count() as u32).map(InstId);
    let mut later = later.filter(|&inst| !function[inst].op.is_debug()).peekable();
    let is_cast = |&inst: &InstId| {
        function[inst].op == Op::Cast(CastOp::BitCast) && function.operands(inst) == [id.into()]
    };
    let value = later.next_if(is_cast).unwrap_or(id);
    let is_result = |&returned: &Value| {
        returned == value.into() || function.as_const(returned).is_some_and(Const::is_undefined)
    };
    let returns = later.next().is_some_and(|inst| {
        function[inst].op == Op::Ret && function.operands(inst).iter().all(is_result)
    });
    require!(returns, CALL, "a `musttail` call must be followed by a `ret` of its result");
    Ok(())
}

/// The callee of a `musttail` call takes over its caller's frame, and must fit it.
fn require_same_frame(caller: &SignatureData, call: &SignatureData, is_intrinsic: bool) -> Check {
    let alike =
        |a: Type, b: Type| a == b || a.is_pointer() && a.address_space() == b.address_space();
    let frees_params =
        call.convention.is_some_and(|name| name == "tailcc" || name == "swifttailcc");
    let params_fit = caller.params().len() == call.params().len()
        && caller.params().iter().zip(call.params()).all(|(&a, &b)| alike(a, b));
    let fits = (params_fit || frees_params || is_intrinsic)
        && alike(caller.result(), call.result())
        && caller.is_variadic() == call.is_variadic()
        && caller.convention == call.convention;
    require!(fits, CALL, "a `musttail` call must have its caller's type and calling convention");
    if frees_params {
        let has = |name: &&str| caller.has_param_with(name) || call.has_param_with(name);
        let pinned = ["inalloca", "inreg", "swifterror", "preallocated", "byref"];
        let fits = !pinned.iter().any(has) && !call.is_variadic();
        let name = call.convention.map_or("", Symbol::as_str);
        require!(fits, CALL, "a `musttail` call under `{name}` cannot pass arguments in this way");
    }
    let passing = |set: &Attributes| {
        ["sret", "byval", "byref", "inalloca", "preallocated", "inreg"].map(|name| set.has(name))
    };
    let mut pairs = caller.param_attributes.iter().zip(&call.param_attributes);
    let fits = frees_params || pairs.all(|(own, passed)| passing(own) == passing(passed));
    require!(fits, CALL, "a `musttail` call must pass its arguments as its caller got them");
    Ok(())
}
