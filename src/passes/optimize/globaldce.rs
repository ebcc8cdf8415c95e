//! A function's part in the removal of unused globals, which the driver does.

use rustc_hash::FxHashSet;

use crate::ir::*;
use crate::passes::Context;

/// Takes out of debug records each global that only they might keep in the module, so that `-g`
/// keeps no more than is kept without it.
pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    function.subprogram()?;
    let mut is_in_code = vec![false; function.consts().len()];
    for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
        let constants = function.operands(inst).iter().filter_map(|operand| operand.as_const());
        constants.for_each(|constant| is_in_code[constant.index()] = true);
    }
    let mut used = FxHashSet::default();
    for (constant, _) in function.consts().iter().zip(&is_in_code).filter(|entry| *entry.1) {
        constant.for_each_global(&mut |name| _ = used.insert(name));
    }
    let is_exported = |name| match context.header(name) {
        Some(header) => header.is_definition && !header.linkage.is_discardable(),
        None => context.variable(name).is_some_and(|variable| {
            variable.value.is_some() && !variable.placement.linkage.is_discardable()
        }),
    };
    let may_go = |constant: &Const| {
        let mut may_go = false;
        constant.for_each_global(&mut |name| may_go |= !used.contains(&name) && !is_exported(name));
        may_go
    };
    let is_dropped: Vec<bool> = function.consts().iter().map(may_go).collect();
    is_dropped.contains(&true).then_some(())?;

    let mut editor = Editor::on_copy_of(function);
    for inst in function.inst_ids() {
        for (index, operand) in function.operands(inst).iter().enumerate() {
            if let Some(constant) = operand.as_const().filter(|id| is_dropped[id.index()]) {
                let poison = editor.constant(Const::poison(function[constant].ty));
                editor.operands_mut(inst)[index] = poison;
            }
        }
    }
    Some(editor.finish())
}
