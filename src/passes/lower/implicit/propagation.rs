//! BuiltinCallGraphAnalysis: a function needs whatever its callees need.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::trace::{call_sites, in_caller, untraceable};
use super::{Row, checked_rows, variadic_error, with_list};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, ImplicitArg, InstId, Symbol};
use crate::passes::Context;
use crate::passes::lower::Options;

pub type Lists = FxHashMap<Symbol, Vec<ImplicitArg>>;

pub fn propagate(function: &Function, cx: &dyn Context) -> Option<Function> {
    if function.signature.is_variadic() {
        cx.report(variadic_error(function));
        return None;
    }
    checked_rows(function, cx)?;
    let program = cx.lowering();
    let report = |call, arg, is_struct_field| {
        cx.report(if is_struct_field {
            let message = "the callee takes the fields of a struct as implicit arguments";
            Diagnostic::error("implicit-arg-struct", Place::of(function, call), message)
                .help("only a function without callers may do that")
        } else {
            untraceable(function, call, arg, cx)
        });
    };
    let of_callee = |callee| program.propagated_args(function, callee);
    with_list(function, united(function, of_callee, program.options(), report), cx)
}

/// The lists of functions that may call each other. `outside` gives those of all other callees.
pub fn propagate_together<'a>(
    members: &[&Function],
    outside: impl Fn(Symbol) -> &'a [ImplicitArg],
    options: &Options,
) -> Lists {
    let mut lists: Lists = members.iter().map(|member| (member.name, Vec::new())).collect();
    let mut callers = FxHashMap::<Symbol, Vec<usize>>::default();
    for (index, member) in members.iter().enumerate() {
        call_sites(member).for_each(|(_, callee)| callers.entry(callee).or_default().push(index));
    }
    // Lists only grow, and every number is an index or is in some list already, so this ends.
    let mut work: BTreeSet<usize> = (0..members.len()).collect();
    while let Some(index) = work.pop_first() {
        let member = members[index];
        let of_callee = |callee| lists.get(&callee).map_or_else(|| outside(callee), Vec::as_slice);
        let list = united(member, of_callee, options, |_, _, _| {});
        if list != lists[&member.name] {
            lists.insert(member.name, list);
            work.extend(callers.get(&member.name).into_iter().flatten());
        }
    }
    lists
}

/// The function's own list and its callees', sorted. `reject` gets each entry that cannot cross a
/// call, and whether that is because it is a struct field.
fn united<'a>(
    function: &Function,
    of_callee: impl Fn(Symbol) -> &'a [ImplicitArg],
    options: &Options,
    reject: impl Fn(InstId, ImplicitArg, bool),
) -> Vec<ImplicitArg> {
    let mut list = function.role.implicit_args.clone();
    if function.mentions(|name| !of_callee(name).is_empty()) {
        for (call, callee) in call_sites(function) {
            for &arg in of_callee(callee) {
                // An unknown id is reported where it is listed.
                let Some(row) = Row::of(arg, options) else { continue };
                match in_caller(function, call, arg, options).filter(|_| !row.is_struct_field()) {
                    Some(own) if list.contains(&own) => {}
                    Some(own) => list.push(own),
                    None => reject(call, arg, row.is_struct_field()),
                }
            }
        }
    }
    list.sort_by_cached_key(|&arg| {
        let is_field = Row::of(arg, options).is_some_and(Row::is_struct_field);
        (is_field.then_some((arg.number, arg.offset)), arg)
    });
    list.dedup();
    list
}
