//! The implicit arguments of other functions.
//!
//! Propagation reads a callee as the same pass leaves it. That cannot form a cycle of queries along
//! the input's references, outside a function's `cycle`. Every other call is settled by a fixed
//! point over the position before.

use macro_rules_attribute::apply;
use rustc_hash::FxHashSet;

use super::super::inputs::{Settings, global, settings};
use super::super::steps::before;
use super::super::why::query;
use super::super::{Database, Global};
use super::definition;
use crate::ir::{Function, ImplicitArg, Symbol};
use crate::passes::lower::implicit::{self, Lists};

#[apply(query!)]
#[fact(ImplicitArguments)]
#[salsa::tracked]
pub fn input_has_params(db: &dyn Database, settings: Settings) -> bool {
    settings.module_facts(db).has_implicit_params
}

#[apply(query!)]
#[fact(ImplicitArguments)]
#[salsa::tracked]
pub fn added_params(db: &dyn Database, input: Global, position: usize) -> Vec<ImplicitArg> {
    let Some(function) = before(db, input, position) else { return Vec::new() };
    implicit::added_params(function, &(db, position)).to_vec()
}

/// The list of one of `caller`'s callees after the propagation at `position`.
pub fn propagated<'db>(
    db: &'db dyn Database,
    caller: &Function,
    callee: Symbol,
    position: usize,
) -> &'db [ImplicitArg] {
    let Some(input) = definition(db, callee) else { return &[] };
    let leader = *global(db, caller.name).cycle(db).first().unwrap_or(&caller.name);
    let lists = if input.cycle(db).first() == Some(&leader) {
        cycle_lists(db, global(db, leader), position)
    } else if callee == caller.name || is_introduced(caller, callee) {
        introduced_lists(db, input, position)
    } else {
        return list(db, input, position + 1);
    };
    lists.get(&callee).map_or(&[], Vec::as_slice)
}

fn is_introduced(caller: &Function, callee: Symbol) -> bool {
    caller.introduced.iter().any(|known| known.0 == callee)
}

#[apply(query!)]
#[fact(ImplicitArguments)]
#[salsa::tracked]
fn list(db: &dyn Database, input: Global, position: usize) -> Vec<ImplicitArg> {
    before(db, input, position).map(|f| f.role.implicit_args.clone()).unwrap_or_default()
}

#[apply(query!)]
#[fact(ImplicitArguments)]
#[salsa::tracked]
fn cycle_lists(db: &dyn Database, leader: Global, position: usize) -> Lists {
    fixed_point(db, leader.cycle(db), true, position)
}

/// For a definition that a pass made a call to: it may well lead back to that caller.
#[apply(query!)]
#[fact(ImplicitArguments)]
#[salsa::tracked]
fn introduced_lists(db: &dyn Database, callee: Global, position: usize) -> Lists {
    let name = callee.function(db).as_ref().map(|function| function.name);
    fixed_point(db, name.as_slice(), false, position)
}

/// Propagates among `roots` and every callee whose own result may depend on theirs.
fn fixed_point(db: &dyn Database, roots: &[Symbol], are_cycle: bool, position: usize) -> Lists {
    let body = |name| before(db, definition(db, name)?, position).map(|function| &**function);
    let mut members: Vec<&Function> = roots.iter().filter_map(|&name| body(name)).collect();
    let trusted = if are_cycle { members.len() } else { 0 };
    let mut seen: FxHashSet<Symbol> = roots.iter().copied().collect();
    let mut next = 0;
    while let Some(&member) = members.get(next) {
        member.for_each_global(&mut |name| {
            if (next >= trusted || is_introduced(member, name)) && seen.insert(name) {
                members.extend(body(name));
            }
        });
        next += 1;
    }
    let outside =
        |name| definition(db, name).map_or(&[][..], |input| list(db, input, position + 1));
    implicit::propagate_together(&members, outside, settings(db).lowering(db))
}
