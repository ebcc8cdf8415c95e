//! BuiltinCallGraphAnalysis: a function needs whatever its callees need.
//!
//! The lists flow bottom-up through the call graph, and functions that call each other are solved
//! together with a worklist. An entry that describes a parameter is [translated](super::trace) at
//! each call. Only lists change. The analyses must have run, and calls through pointers carry nothing.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::trace::{call_sites, in_caller, untraceable};
use super::{AbiArgument, checked_arguments, variadic_error, with_list};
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
    checked_arguments(function, cx)?;
    let program = cx.lowering();
    let of_callee = |callee| program.propagated_args(function, callee);
    let Union { list, obstacles } = Union::of(function, of_callee, program.options());
    for obstacle in obstacles {
        cx.report(match obstacle {
            Obstacle::Untraceable { call, entry } => untraceable(function, call, entry, cx),
            Obstacle::StructField { call } => {
                let message = "the callee takes the fields of a struct as implicit arguments";
                Diagnostic::error("implicit-arg-struct", Place::of(function, call), message)
                    .help("only a function without callers may do that")
            }
        });
    }
    with_list(function, list, cx)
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
        for (_, callee) in call_sites(member) {
            callers.entry(callee).or_default().push(index);
        }
    }
    // Lists only grow, and every number is an index or is in some list already, so this ends.
    let mut work: BTreeSet<usize> = (0..members.len()).collect();
    while let Some(index) = work.pop_first() {
        let member = members[index];
        let of_callee = |callee| lists.get(&callee).map_or_else(|| outside(callee), Vec::as_slice);
        // Each member reports its own obstacles when the pass runs on it.
        let list = Union::of(member, of_callee, options).list;
        if list != lists[&member.name] {
            lists.insert(member.name, list);
            work.extend(callers.get(&member.name).into_iter().flatten());
        }
    }
    lists
}

/// A function's own list and its callees', sorted.
struct Union {
    list: Vec<ImplicitArg>,
    obstacles: Vec<Obstacle>,
}

/// Why an entry of a callee's list cannot cross a call.
enum Obstacle {
    StructField { call: InstId },
    Untraceable { call: InstId, entry: ImplicitArg },
}

impl Union {
    fn of<'a>(
        function: &Function,
        of_callee: impl Fn(Symbol) -> &'a [ImplicitArg],
        options: &Options,
    ) -> Union {
        let mut union = Union { list: function.role.implicit_args.clone(), obstacles: Vec::new() };
        if function.mentions(|name| !of_callee(name).is_empty()) {
            for (call, callee) in call_sites(function) {
                for &entry in of_callee(callee) {
                    union.add(function, call, entry, options);
                }
            }
        }
        // The fields of structs come last, by parameter and offset.
        union.list.sort_by_cached_key(|&entry| {
            let is_field =
                AbiArgument::of(entry, options).is_some_and(AbiArgument::is_struct_field);
            (is_field.then_some((entry.number, entry.offset)), entry)
        });
        union.list.dedup();
        union
    }

    fn add(&mut self, caller: &Function, call: InstId, entry: ImplicitArg, options: &Options) {
        // An unknown id is reported where it is listed.
        let Some(argument) = AbiArgument::of(entry, options) else { return };
        if argument.is_struct_field() {
            return self.obstacles.push(Obstacle::StructField { call });
        }
        match in_caller(caller, call, entry, options) {
            Some(own) if self.list.contains(&own) => {}
            Some(own) => self.list.push(own),
            None => self.obstacles.push(Obstacle::Untraceable { call, entry }),
        }
    }
}
