//! AddImplicitArgs: appends a parameter for each list entry, and passes them on at each call.

use super::trace::{call_sites, in_caller, untraceable};
use super::{Row, checked_rows, describe, has_params, variadic_error};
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
        && list.iter().all(|&arg| Row::of(arg, program.options()).is_some());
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
    let has_getter = |&arg| Row::of(arg, program.options()).is_some_and(Row::has_getter);
    function.role.implicit_args.iter().all(has_getter)
        && program.uses(function.name).is_under_stack_call
}

/// Whether the last parameters have the types and names that this pass would give them.
pub fn ends_in_implicit_params(function: &Function, target: &Target, options: &Options) -> bool {
    let params = function.signature.params().iter().zip(&function.param_names);
    let list = &function.role.implicit_args;
    params.len() >= list.len()
        && params.rev().zip(list.iter().rev()).all(|((&ty, &name), &arg)| {
            let Some(row) = Row::of(arg, options) else { return false };
            let suffix = function.name_text(name).and_then(|name| name.strip_prefix(row.name));
            ty == row.ty(target) && suffix.is_some_and(|s| s.bytes().all(|b| b.is_ascii_digit()))
        })
}

pub fn add_parameters(function: &Function, cx: &dyn Context) -> Option<Function> {
    let program = cx.lowering();
    let rows = checked_rows(function, cx)?;
    let awaits = awaits_params(function, program);
    if !awaits && !function.mentions(|name| !program.added_params(name).is_empty()) {
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
    if awaits && function.signature.is_variadic() {
        cx.report(variadic_error(function));
        return None;
    } else if awaits && uses_getters(function, program) {
        editor.role_mut().implicit_args.clear();
    } else if awaits {
        check_callers_are_known(function, cx);
        editor.set_signature(extended(
            function.signature,
            rows.iter().map(|row| row.ty(cx.target())),
        ));
        for row in rows {
            let name = editor.unique_name(row.name);
            editor.param_names_mut().push(name);
        }
        editor.role_mut().has_implicit_params = Some(true);
    }
    for (call, callee) in call_sites(function) {
        extend_call(&mut editor, function, call, callee, cx);
    }
    check_tail_calls(&mut editor, function, cx);
    Some(editor.finish()).filter(|changed| changed != function)
}

/// A call through a pointer would not pass the new arguments. The runtime does, to a kernel.
fn check_callers_are_known(function: &Function, cx: &dyn Context) {
    let is_launched = function.role.is_entry() && function.signature.is_kernel();
    let is_marked = function.signature.attributes.string(super::REFERENCED_INDIRECTLY).is_some();
    if !is_launched && (is_marked || cx.lowering().uses(function.name).is_address_taken) {
        let list = &function.role.implicit_args;
        let lacks_getter =
            |arg: &&_| !Row::of(**arg, cx.lowering().options()).is_some_and(Row::has_getter);
        let needed = describe(*list.iter().find(lacks_getter).unwrap_or(&list[0]), cx);
        let message = format!("`{}` needs {needed}, but its address is taken", function.name);
        let error =
            Diagnostic::error("implicit-arg-indirect", Place::Global(function.name), message);
        cx.report(error.help("call it only directly, or pass it the value explicitly"));
    }
}

fn extend_call(
    editor: &mut Editor,
    caller: &Function,
    call: InstId,
    callee: Symbol,
    cx: &dyn Context,
) {
    let program = cx.lowering();
    let added = program.added_params(callee);
    let Some(signature) = caller[call].op.signature().filter(|_| !added.is_empty()) else { return };
    if program.signature(callee).is_none_or(|declared| declared.ty != signature.ty) {
        // That takes the callee's address, which is reported there.
        return;
    }
    let own = if has_params(editor, program) { &editor.role.implicit_args[..] } else { &[] };
    let first = editor.signature.params().len() - own.len();
    let pass_on = |&arg: &ImplicitArg| {
        let wanted = in_caller(caller, call, arg, program.options())
            .ok_or_else(|| untraceable(caller, call, arg, cx))?;
        let index = own.iter().position(|&arg| arg == wanted).ok_or_else(|| {
            let (needed, name) = (describe(wanted, cx), caller.name);
            let message = format!("`{callee}` needs {needed}, which its caller `{name}` lacks");
            Diagnostic::error("implicit-arg-missing", Place::of(caller, call), message)
                .help("run `igc-callgraphscc-analysis` first")
        })?;
        Ok(Value::param((first + index) as u32))
    };
    let values: Vec<Value> = match added.iter().map(pass_on).collect::<Result<_, Box<Diagnostic>>>()
    {
        Ok(values) => values,
        Err(error) => return cx.report(*error),
    };

    let signature = extended(signature, values.iter().map(|&value| editor.type_of(value)));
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
