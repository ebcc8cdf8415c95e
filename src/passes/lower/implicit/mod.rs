//! Implicit arguments: values that Intel's runtime passes to a kernel as trailing parameters.
//!
//! A function's *list* has an *entry* for each that it needs. With `P` parameters and `L` entries,
//! entry `i` is parameter `P - L + i`. The passes run in this order:
//!
//! 1. The [`bridge`](mod@bridge) turns OpenCL's queries into Intel's builtins.
//! 2. The [`analysis`] lists what each function's own calls need.
//! 3. [`propagation`] adds the needs of callees.
//! 4. [`parameters`] makes the parameters, and passes them on.
//! 5. The [`resolution`] replaces the builtins with those.

mod analysis;
mod bridge;
mod parameters;
mod propagation;
mod resolution;
mod sources;
mod table;
mod trace;

pub use analysis::{analyze_enqueue, analyze_work_items};
pub use bridge::bridge;
pub use parameters::{add_parameters, added_params, ends_in_implicit_params};
pub use propagation::{Lists, propagate, propagate_together};
pub use resolution::{resolve_enqueue, resolve_work_items};
use table::AbiArgument;

use super::{LoweringContext, Options};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, FunctionKind, ImplicitArg, Symbol};
use crate::passes::Context;

pub const ADD_PARAMETERS: &str = "igc-add-implicit-args";

/// The attribute of a function that is called through a pointer.
pub const REFERENCED_INDIRECTLY: &str = "referenced-indirectly";
/// The attribute of a function that is called through the stack.
pub const STACK_CALL: &str = "visaStackCall";

/// What each entry of the function's list is. `None`, with an error, if one is unknown.
fn checked_arguments(function: &Function, cx: &dyn Context) -> Option<Vec<&'static AbiArgument>> {
    let mut arguments = Vec::new();
    for &entry in &function.role.implicit_args {
        let Some(argument) = AbiArgument::of(entry, cx.lowering().options()) else {
            cx.report(unknown_entry(function.name, entry));
            return None;
        };
        arguments.push(argument);
    }
    Some(arguments)
}

fn unknown_entry(function: Symbol, entry: ImplicitArg) -> Diagnostic {
    let message = match entry.id {
        -1 => format!("`{function}` lists an implicit argument that has no id"),
        id => format!("`{function}` lists the unknown implicit argument {id}"),
    };
    Diagnostic::error("implicit-arg-id", Place::Global(function), message).help(NUMBERING_ADVICE)
}

const NUMBERING_ADVICE: &str = "`--implicit-ids 2022` selects the ids that IGC used in 2022";

/// Whether the function's list has been turned into parameters.
fn has_params(function: &Function, program: &dyn LoweringContext) -> bool {
    !function.role.implicit_args.is_empty()
        && function.role.has_implicit_params.unwrap_or_else(|| program.input_has_implicit_params())
}

/// The function with another list, which has every entry of the old one.
fn with_list(function: &Function, list: Vec<ImplicitArg>, cx: &dyn Context) -> Option<Function> {
    let old = &function.role.implicit_args;
    if list == *old {
        return None;
    }
    if has_params(function, cx.lowering()) {
        // Parameters are found by position, so the list can no longer change.
        let new = list.into_iter().find(|arg| !old.contains(arg))?;
        let name = function.name;
        let new = describe(new, cx);
        let message = format!("`{name}` needs {new}, but has its implicit parameters already");
        let error = Diagnostic::error("implicit-arg-order", Place::Global(name), message);
        cx.report(error.help(format!("run every analysis before `{ADD_PARAMETERS}`")));
        return None;
    }
    let mut function = function.clone();
    function.role.implicit_args = list;
    function.role.has_implicit_params = Some(false);
    function.role.kind.get_or_insert(FunctionKind::Other);
    Some(function)
}

/// The ABI's name for an entry.
pub fn name_of(arg: ImplicitArg, options: &Options) -> Option<&'static str> {
    AbiArgument::of(arg, options).map(|argument| argument.name)
}

/// An entry, for messages.
fn describe(arg: ImplicitArg, cx: &dyn Context) -> String {
    let name = name_of(arg, cx.lowering().options()).unwrap_or("?");
    match arg.number {
        Some(number) => format!("the implicit argument `{name}` with number {number}"),
        None => format!("the implicit argument `{name}`"),
    }
}

fn variadic_error(function: &Function) -> Diagnostic {
    let message = format!("Invalid user defined function being processed: {}()", function.name);
    Diagnostic::error("variadic-definition", Place::Global(function.name), message)
        .help("implicit arguments come last, so a definition cannot be variadic")
}
