//! AddImplicitArgs: appends a parameter for each list entry, and passes them on at each call.
//!
//! ```text
//! define void @f(ptr %p) { call void @g() }
//!   =>  define void @f(ptr %p, i32 %workDim) { call void @g(i32 %workDim) }
//! ```
//!
//! The lists must have been [propagated](super::propagation). A function that is called through the
//! stack keeps its signature, and loses its list if getters can serve it. The builtins are left to
//! the [resolution](super::resolution). No call moves, so convergence is as it was.

use super::super::calls::Lowered;
use super::trace::{call_sites, in_caller, untraceable};
use super::{AbiArgument, checked_arguments, describe, has_params, variadic_error};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::lower::{LoweringContext, Options};

/// The entries that become parameters of the function when the pass runs now.
pub fn added_params<'a>(
    function: &'a Function,
    program: &dyn LoweringContext,
) -> &'a [ImplicitArg] {
    let list = &function.role.implicit_args;
    let adds = awaits_params(function, program)
        && !uses_getters(function, program)
        && !function.signature.is_variadic()
        && list.iter().all(|&arg| AbiArgument::of(arg, program.options()).is_some());
    if adds { list } else { &[] }
}

fn awaits_params(function: &Function, program: &dyn LoweringContext) -> bool {
    let role = &function.role;
    !role.implicit_args.is_empty()
        && role.kind.is_some()
        && function.is_definition()
        && !has_params(function, program)
}

/// A function under a stack call keeps its signature, unless only a parameter can meet its needs.
fn uses_getters(function: &Function, program: &dyn LoweringContext) -> bool {
    function.role.implicit_args.iter().all(|&entry| has_getter(entry, program.options()))
        && program.uses(function.name).is_under_stack_call
}

fn has_getter(entry: ImplicitArg, options: &Options) -> bool {
    AbiArgument::of(entry, options).is_some_and(AbiArgument::has_getter)
}

/// Whether the last parameters have the types and names that this pass would give them.
pub fn ends_in_implicit_params(function: &Function, target: &Target, options: &Options) -> bool {
    let list = &function.role.implicit_args;
    let types = function.signature.params();
    let Some(first) = types.len().checked_sub(list.len()) else { return false };
    (first..).zip(list).all(|(position, &entry)| {
        let Some(argument) = AbiArgument::of(entry, options) else { return false };
        let name = function.name_text(function.param_names[position]);
        // A name that was taken got a number.
        let suffix = name.and_then(|name| name.strip_prefix(argument.name));
        types[position] == argument.ty(target)
            && suffix.is_some_and(|suffix| suffix.bytes().all(|byte| byte.is_ascii_digit()))
    })
}

pub fn add_parameters(function: &Function, cx: &dyn Context) -> Option<Function> {
    let program = cx.lowering();
    let arguments = checked_arguments(function, cx)?;
    let awaits = awaits_params(function, program);
    if !awaits && !function.mentions(|name| !program.added_params(name).is_empty()) {
        return None;
    }
    if awaits && function.signature.is_variadic() {
        cx.report(variadic_error(function));
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
    if awaits && uses_getters(function, program) {
        editor.role_mut().implicit_args.clear();
    } else if awaits {
        check_callers_are_known(function, cx);
        append_params(&mut editor, &arguments, cx.target());
    }
    for (call, callee) in call_sites(function) {
        if let Err(error) = extend_call(&mut editor, function, call, callee, cx) {
            cx.report(*error);
        }
    }
    check_tail_calls(&mut editor, function, cx);
    Some(editor.finish()).filter(|changed| changed != function)
}

fn append_params(editor: &mut Editor, arguments: &[&AbiArgument], target: &Target) {
    let types = arguments.iter().map(|argument| argument.ty(target));
    editor.set_signature(extended(editor.signature, types));
    for argument in arguments {
        let name = editor.unique_name(argument.name);
        editor.param_names_mut().push(name);
    }
    editor.role_mut().has_implicit_params = Some(true);
}

/// A call through a pointer would not pass the new arguments. The runtime does, to a kernel.
fn check_callers_are_known(function: &Function, cx: &dyn Context) {
    let is_launched = function.role.is_entry() && function.signature.is_kernel();
    let is_marked = function.signature.attributes.string(super::REFERENCED_INDIRECTLY).is_some();
    if is_launched || !is_marked && !cx.lowering().uses(function.name).is_address_taken {
        return;
    }
    let list = &function.role.implicit_args;
    let without_getter = list.iter().find(|&&entry| !has_getter(entry, cx.lowering().options()));
    let needed = describe(*without_getter.unwrap_or(&list[0]), cx);
    let message = format!("`{}` needs {needed}, but its address is taken", function.name);
    let error = Diagnostic::error("implicit-arg-indirect", Place::Global(function.name), message);
    cx.report(error.help("call it only directly, or pass it the value explicitly"));
}

/// Passes a callee the parameters that it gains.
fn extend_call(
    editor: &mut Editor,
    caller: &Function,
    call: InstId,
    callee: Symbol,
    cx: &dyn Context,
) -> Lowered<()> {
    let program = cx.lowering();
    let added = program.added_params(callee);
    let Some(signature) = caller[call].op.signature() else { return Ok(()) };
    // A call of another type takes the callee's address, which is reported there.
    if added.is_empty() || program.signature(callee).is_none_or(|it| it.ty != signature.ty) {
        return Ok(());
    }
    let mut values = Vec::new();
    for &entry in added {
        let wanted = in_caller(caller, call, entry, program.options())
            .ok_or_else(|| untraceable(caller, call, entry, cx))?;
        let Some(param) = param_for(editor, wanted, program) else {
            let needed = describe(wanted, cx);
            let message =
                format!("`{callee}` needs {needed}, which its caller `{}` lacks", caller.name);
            let error = Diagnostic::error("implicit-arg-missing", Place::of(caller, call), message);
            return Err(error.help("run `igc-callgraphscc-analysis` first").into());
        };
        values.push(param);
    }

    let signature = extended(signature, values.iter().map(|&value| editor.type_of(value)));
    // The callee comes before the arguments, and bundles and blocks come after them.
    let mut operands = caller.operands(call).to_vec();
    let end = 1 + caller.arguments(call).len();
    operands.splice(end..end, values);
    let address = Const::global(caller.type_of(operands[0]).repoint(signature.ty), callee);
    operands[0] = editor.constant(address);
    editor.set_operands(call, &operands);
    editor[call].op = match caller[call].op {
        Op::Invoke(_) => Op::Invoke(signature),
        Op::CallBr(_) => Op::CallBr(signature),
        _ => Op::Call(signature),
    };
    Ok(())
}

/// The parameter that holds an entry of the function's list.
fn param_for(
    function: &Function,
    entry: ImplicitArg,
    program: &dyn LoweringContext,
) -> Option<Value> {
    if !has_params(function, program) {
        return None;
    }
    let list = &function.role.implicit_args;
    let first = function.signature.params().len().checked_sub(list.len())?;
    let index = list.iter().position(|&own| own == entry)?;
    Some(Value::param((first + index) as u32))
}

/// `musttail` requires the caller and the callee to have the same parameters.
fn check_tail_calls(new: &mut Editor, old: &Function, cx: &dyn Context) {
    let added = |new: Signature, old: Signature| &new.params()[old.params().len()..];
    for call in old.inst_ids().filter(|&inst| old[inst].flags.contains(Flags::MUSTTAIL)) {
        if let (Op::Call(now), Op::Call(before)) = (new[call].op, old[call].op)
            && added(now, before) != added(new.signature, old.signature)
        {
            let message = "the two ends of this `musttail` call need different implicit arguments";
            cx.report(Diagnostic::error("implicit-arg-musttail", Place::of(old, call), message));
            new[call].flags.remove(Flags::MUSTTAIL);
        }
    }
}

fn extended(signature: Signature, added: impl Iterator<Item = Type>) -> Signature {
    let params: Vec<Type> = signature.params().iter().copied().chain(added).collect();
    let mut data =
        SignatureData { ty: Type::function(signature.result(), &params), ..signature.data() };
    data.param_attributes.resize(params.len(), Attributes::NONE);
    data.intern()
}
