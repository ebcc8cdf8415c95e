//! The result of a function that ends without `return`.
//!
//! C allows that, as long as no caller uses the result. clang makes such a function return its
//! *return slot*, an `alloca` that the source does not declare. So that load is no read of a
//! variable. The mistake, if there is one, is at the call.

use serde::{Deserialize, Serialize};

use super::{Declarations, Lint};
use crate::analysis::ssa::Def;
use crate::builtins::source_name;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::lints::finding::Finding;
use crate::lints::model::FunctionModel;

/// Why a function never has a result: it ends without `return`, or returns the result of one that
/// does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct MissingReturn {
    function: Symbol,
    end: Place,
}

/// Reports the calls whose missing results are used, and tells if this function's own is missing.
pub(super) fn check(
    model: &FunctionModel,
    declarations: &Declarations,
    findings: &mut Vec<Finding>,
) -> Option<MissingReturn> {
    let function = model.function;

    for (call, callee) in function.direct_calls() {
        let Some(missing) = missing_return_of_callee(model, call) else { continue };
        let is_use = |&user: &InstId| !matches!(function[user].op, Op::Debug(..) | Op::Ret);
        if model.users(call).iter().any(is_use) {
            findings.push(warning(model.place(call), callee, missing).into());
        }
    }
    let returned = model.sole_return()?.value.as_inst()?;
    if reads_unwritten_return_slot(model, declarations, returned) {
        return Some(MissingReturn { function: function.name, end: model.place(returned) });
    }
    missing_return_of_callee(model, returned).cloned()
}

fn missing_return_of_callee<'a>(
    model: &FunctionModel<'a>,
    call: InstId,
) -> Option<&'a MissingReturn> {
    if model.function[call].ty == Type::VOID {
        return None;
    }
    let summary = model.context.memory(model.defined_callee(call)?)?;
    summary.lints.uninitialized_read.missing_return.as_ref()
}

/// Whether an instruction is the load with which a function ends that has no `return`.
///
/// Without names, lifetime markers and debug info, `int x; return x;` is the same IR. It is then
/// reported where its result is used.
pub(super) fn reads_unwritten_return_slot(
    model: &FunctionModel,
    declarations: &Declarations,
    inst: InstId,
) -> bool {
    let function = model.function;
    let is_unwritten = model.variables.read_by(inst).is_some_and(|it| it.definition == Def::Entry);
    let Some(slot) = function.accessed_pointer(inst).and_then(Value::as_inst) else { return false };
    // clang makes the slot before any other `alloca`.
    is_unwritten
        && function[BlockId::ENTRY].insts.first() == Some(&slot)
        && matches!(function.name_text(function[slot].name), None | Some("retval"))
        && model.users(inst).iter().all(|&user| function[user].op == Op::Ret)
        && declarations.of(slot).is_none()
        && !model.users(slot).iter().any(|&user| function[user].op.is_debug())
}

fn warning(call: Place, callee: Symbol, missing: &MissingReturn) -> Diagnostic {
    let message =
        format!("this uses the result of `{}`, which returns no value", source_name(callee));
    let label = format!("`{}` ends here without `return`", source_name(missing.function));
    Diagnostic::warning(Lint::UninitializedRead.code(), call, message)
        .related(missing.end.clone(), label)
        .help("return a value from it")
}
