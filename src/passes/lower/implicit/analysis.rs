//! WIFuncsAnalysis and DeviceEnqueueFuncsAnalysis: list what a function's own calls need.
//!
//! A call of `__builtin_IB_get_work_dim`, say, adds `workDim` to the function's list. The code is
//! unchanged. The bridge must have run if the function calls OpenCL's queries, and the needs of
//! callees are left to [propagation](super::propagation).

use super::sources::{ENQUEUE, LOCAL_IDS, Source, WORK_ITEM, calls_of};
use super::table::{AbiArgument, PAYLOAD_HEADER, R0};
use super::{checked_arguments, with_list};
use crate::ir::{Function, ImplicitArg};
use crate::passes::Context;

pub fn analyze_work_items(function: &Function, cx: &dyn Context) -> Option<Function> {
    let mut ids: Vec<u8> = needs(&WORK_ITEM, function, cx).iter().map(|need| need.id).collect();
    if function.role.is_entry() {
        ids.extend([R0, PAYLOAD_HEADER]);
    }
    // The runtime passes all three or none.
    if ids.iter().any(|id| LOCAL_IDS.contains(id)) {
        ids.extend(LOCAL_IDS);
    }
    let mut entries = Vec::new();
    for source in WORK_ITEM.iter().filter(|source| ids.contains(&source.id)) {
        if let Some(id) = AbiArgument::get(source.id).id_in(cx.lowering().options()) {
            entries.push(ImplicitArg { id, number: None, offset: None });
        }
    }
    append(function, entries, cx)
}

pub fn analyze_enqueue(function: &Function, cx: &dyn Context) -> Option<Function> {
    let mut entries: Vec<_> = needs(&ENQUEUE, function, cx).iter().map(|need| need.entry).collect();
    // The sort is stable, so entries without a number stay first, in order of use.
    entries.sort_by_key(|entry| entry.number.map(|number| (entry.id, number)));
    append(function, entries, cx)
}

/// What one call needs.
struct Need {
    /// See [`AbiArgument::id`].
    id: u8,
    /// In the module's numbering.
    entry: ImplicitArg,
}

/// Reports the calls that are wrong, and leaves them out.
fn needs(family: &'static [Source], function: &Function, cx: &dyn Context) -> Vec<Need> {
    let mut needs = Vec::new();
    for (call, source) in calls_of(family, function, cx) {
        match source.entry(function, call, cx) {
            Ok(entry) => needs.push(Need { id: source.id, entry }),
            Err(error) => cx.report(*error),
        }
    }
    needs
}

fn append(function: &Function, entries: Vec<ImplicitArg>, cx: &dyn Context) -> Option<Function> {
    checked_arguments(function, cx)?;
    let mut list = function.role.implicit_args.clone();
    for entry in entries {
        if !list.contains(&entry) {
            list.push(entry);
        }
    }
    with_list(function, list, cx)
}
