//! The remarks that are about code which can run, one for each cause.
//!
//! What holds of a function that was inlined everywhere need not hold of any of its copies.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Observed;
use crate::analysis::References;
use crate::db;
use crate::diagnostic::{Diagnostic, Place};
use crate::driver::engine::Extent;
use crate::ir::{Function, Module, Symbol};
use crate::passes::Pass;
use crate::passes::optimize::inline::NOT_INLINED;
use crate::passes::optimize::loops::unroll::NOT_UNROLLED;
use crate::passes::optimize::unpromoted::NOT_PROMOTED;

/// How many other places one remark shows.
const MAX_RELATED: usize = 4;

pub fn gather(stages: &[Observed]) -> Vec<Diagnostic> {
    let Some((last, earlier)) = stages.split_last() else { return Vec::new() };
    // A closing remark is about what is left in the end, in whichever stage its pass ran.
    let passes: Vec<&Pass> = stages.iter().flat_map(|stage| stage.passes).copied().collect();
    let mut remarks: Vec<_> = earlier.iter().flat_map(|stage| of_stage(stage, &[])).collect();
    remarks.extend(of_stage(last, &passes));
    one_for_each_cause(without_repeats(remarks))
}

/// Something that the author could change.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Cause {
    /// A function whose calls stay.
    Callee(Symbol),
    /// A loop that stays, or a use of a variable.
    Code(Place),
}

struct Remark {
    diagnostic: Diagnostic,
    cause: Cause,
}

/// Inlining and unrolling copy a place, but the author has only one to change.
fn without_repeats(remarks: Vec<Remark>) -> Vec<Remark> {
    let mut positions = FxHashMap::default();
    let mut distinct: Vec<Remark> = Vec::new();
    for remark in remarks {
        let Diagnostic { code, place, message, .. } = &remark.diagnostic;
        // Several variables may be passed to one call.
        let variable = (*code == NOT_PROMOTED).then(|| message.clone());
        let position = *positions.entry((*code, place.clone(), variable)).or_insert(distinct.len());
        match distinct.get_mut(position) {
            None => distinct.push(remark),
            // Of two passes that unroll, the later has the higher limits.
            Some(earlier) if *code == NOT_UNROLLED => *earlier = remark,
            Some(_) => {}
        }
    }
    distinct
}

/// Joins each remark to the first that shares a cause with it. Those on variables go first, as
/// private memory is what a call or a loop costs most by.
fn one_for_each_cause(mut remarks: Vec<Remark>) -> Vec<Diagnostic> {
    remarks.sort_by_key(|remark| remark.diagnostic.code != NOT_PROMOTED);
    let mut groups: Vec<Vec<Diagnostic>> = Vec::new();
    let mut group_of = FxHashMap::default();
    let mut group_of_loop = FxHashMap::default();
    for Remark { diagnostic, cause } in remarks {
        let of_variable =
            group_of_loop.get(&diagnostic.place).filter(|_| diagnostic.code == NOT_UNROLLED);
        let group = *group_of.entry(cause).or_insert(of_variable.copied().unwrap_or(groups.len()));
        if group == groups.len() {
            groups.push(Vec::new());
        }
        // A variable's remark lists the loops that index it.
        for (place, _) in &diagnostic.related {
            group_of_loop.entry(place.clone()).or_insert(group);
        }
        groups[group].push(diagnostic);
    }
    groups.into_iter().map(joined).collect()
}

/// The first remark of a group, with the others as its related places.
fn joined(mut group: Vec<Diagnostic>) -> Diagnostic {
    let mut first = group.remove(0);
    // Why the call or the loop stays tells more than which other variables it holds.
    group.sort_by_key(|remark| remark.code == first.code);
    let mut said = FxHashSet::from_iter([first.message.clone()]);
    let mut hidden = 0;
    for other in group {
        for help in other.notes.into_iter().filter(|note| note.starts_with("help: ")) {
            if !first.notes.contains(&help) {
                first.notes.push(help);
            }
        }
        if other.code == NOT_UNROLLED {
            first.related.retain(|(place, _)| *place != other.place);
        }
        if first.related.len() < MAX_RELATED && said.insert(other.message.clone()) {
            first.related.push((other.place, other.message));
        } else {
            hidden += 1;
        }
    }
    first.related.truncate(MAX_RELATED);
    match hidden {
        0 => first,
        1 => first.note("1 more place has the same cause"),
        _ => first.note(format!("{hidden} more places have the same cause")),
    }
}

fn of_stage(observed: &Observed, closing: &[&Pass]) -> Vec<Remark> {
    let db = observed.db;
    let output = observed.stage.output(db, Extent::Finish, &mut Vec::new());
    let live = live(&output.module);
    // Code is chosen by the function that it was written in, or by the one that it is in now.
    let is_chosen = |function: Symbol, place: &Place| {
        observed.is_chosen(function) || place.function().is_some_and(|it| observed.is_chosen(it))
    };
    let mut callees = FxHashMap::default();
    for function in live.values() {
        for (call, callee) in function.direct_calls() {
            let place = Place::of(function, call);
            if live.contains_key(&callee) && is_chosen(function.name, &place) {
                callees.insert(place, callee);
            }
        }
    }

    let mut remarks = Vec::new();
    for index in observed.definitions() {
        let name = observed.name(index);
        let is_live = live.contains_key(&name);
        let closing = if is_live { closing } else { &[] };
        for diagnostic in db::remarks(db, observed.inputs[index], closing) {
            let callee = callees.get(&diagnostic.place).copied();
            let is_shown = match diagnostic.code {
                // The inliner judges a call once, in the function that it was written in.
                NOT_INLINED => callee.is_some(),
                _ => is_live && is_chosen(name, &diagnostic.place),
            };
            if is_shown {
                let code = diagnostic
                    .related
                    .first()
                    .map_or(&diagnostic.place, |(first_loop, _)| first_loop);
                let cause = callee.map_or(Cause::Code(code.clone()), Cause::Callee);
                remarks.push(Remark { diagnostic, cause });
            }
        }
    }
    remarks
}

/// What the kernels reach or, in a module without any, what its exported functions do.
fn live(module: &Module) -> FxHashMap<Symbol, &Function> {
    let functions = || module.functions.iter().map(|bound| &*bound.item);
    let has_kernels = functions().any(|it| it.is_definition() && it.signature.is_kernel());
    let is_root = |function: &Function| match has_kernels {
        true => function.signature.is_kernel(),
        false => !function.placement.linkage.is_discardable(),
    };
    let roots = functions().enumerate().filter(|&(_, it)| is_root(it)).map(|(node, _)| node);
    let is_reached = References::new(module).reached_from(roots);
    let reached =
        functions().zip(is_reached).filter(|&(it, is_reached)| is_reached && it.is_definition());
    reached.map(|(function, _)| (function.name, function)).collect()
}
