//! WIFuncsAnalysis and DeviceEnqueueFuncsAnalysis: list what a function's own calls need.

use super::builtins::{Builtin, ENQUEUE, LOCAL_IDS, WORK_ITEM, calls_of};
use super::table::{PAYLOAD_HEADER, R0, Row};
use super::{checked_rows, with_list};
use crate::ir::{Function, ImplicitArg};
use crate::passes::Context;

pub fn analyze_work_items(function: &Function, cx: &dyn Context) -> Option<Function> {
    let mut ids: Vec<u8> = needs(&WORK_ITEM, function, cx).iter().map(|need| need.0).collect();
    if function.role.is_entry() {
        ids.extend([R0, PAYLOAD_HEADER]);
    }
    if ids.iter().any(|id| LOCAL_IDS.contains(id)) {
        ids.extend(LOCAL_IDS);
    }
    let in_order = WORK_ITEM.iter().filter(|builtin| ids.contains(&builtin.id));
    let ids = in_order.filter_map(|builtin| Row::get(builtin.id).id_in(cx.lowering().options()));
    append(function, ids.map(|id| ImplicitArg { id, number: None, offset: None }), cx)
}

pub fn analyze_enqueue(function: &Function, cx: &dyn Context) -> Option<Function> {
    let mut args: Vec<_> = needs(&ENQUEUE, function, cx).into_iter().map(|need| need.1).collect();
    // The sort is stable, so entries without a number stay first, in order of use.
    args.sort_by_key(|arg| arg.number.map(|number| (arg.id, number)));
    append(function, args.into_iter(), cx)
}

/// The row and the entry that each call needs.
fn needs(
    family: &'static [Builtin],
    function: &Function,
    cx: &dyn Context,
) -> Vec<(u8, ImplicitArg)> {
    let need = |(call, builtin): (_, &Builtin)| {
        let entry = builtin.entry(function, call, cx).map_err(|error| cx.report(*error));
        Some((builtin.id, entry.ok()?))
    };
    calls_of(family, function, cx).into_iter().filter_map(need).collect()
}

fn append(
    function: &Function,
    args: impl Iterator<Item = ImplicitArg>,
    cx: &dyn Context,
) -> Option<Function> {
    checked_rows(function, cx)?;
    let mut list = function.role.implicit_args.clone();
    for arg in args {
        if !list.contains(&arg) {
            list.push(arg);
        }
    }
    with_list(function, list, cx)
}
