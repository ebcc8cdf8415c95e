//! A function's part in `globaldce`: keeps debug records from holding on to globals.
//!
//! ```text
//! #dbg_value(ptr @table, ...)   =>   #dbg_value(ptr poison, ...)
//! ```
//!
//! The [module's part](crate::passes::module::globaldce) keeps whatever a function mentions. So
//! that `-g` keeps no more than is kept without it, this first takes out of the debug records each
//! global that the function's code does not use and that is not exported.

use rustc_hash::FxHashSet;

use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    function.subprogram()?;
    let used = globals_in_code(function);
    let may_go = |constant: &Const| {
        let mut may_go = false;
        constant.for_each_global(&mut |name| {
            may_go |= !used.contains(&name) && !is_exported(name, context);
        });
        may_go
    };
    let mut is_dropped = function.const_map(false);
    for (id, constant) in (0..).map(ConstId).zip(function.consts()) {
        is_dropped[id] = may_go(constant);
    }
    if !is_dropped.values().any(|&is_dropped| is_dropped) {
        return None;
    }

    let mut editor = Editor::on_copy_of(function);
    for inst in function.inst_ids() {
        for (position, operand) in function.operands(inst).iter().enumerate() {
            if let Some(constant) = operand.as_const().filter(|&id| is_dropped[id]) {
                let poison = editor.constant(Const::poison(function[constant].ty));
                editor.operands_mut(inst)[position] = poison;
            }
        }
    }
    Some(editor.finish())
}

fn globals_in_code(function: &Function) -> FxHashSet<Symbol> {
    let mut is_visited = function.const_map(false);
    let mut globals = FxHashSet::default();
    for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
        for constant in function.operands(inst).iter().filter_map(|operand| operand.as_const()) {
            if !is_visited[constant] {
                is_visited[constant] = true;
                function[constant].for_each_global(&mut |name| _ = globals.insert(name));
            }
        }
    }
    globals
}

fn is_exported(global: Symbol, context: &dyn Context) -> bool {
    match context.header(global) {
        Some(header) => header.is_definition && !header.linkage.is_discardable(),
        None => context.variable(global).is_some_and(|variable| {
            variable.value.is_some() && !variable.placement.linkage.is_discardable()
        }),
    }
}
