//! The remarks that are about code which can run.
//!
//! What holds of a function that was inlined everywhere need not hold of any of its copies.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Observed;
use crate::analysis::{References, may_have_cycle};
use crate::builtins::kernel_of_body;
use crate::db;
use crate::diagnostic::{Diagnostic, Place};
use crate::driver::engine::Extent;
use crate::ir::{Function, Module, Symbol};
use crate::passes::Pass;
use crate::passes::optimize::inline::NOT_INLINED;
use crate::passes::optimize::loops::unroll::NOT_UNROLLED;

pub fn gather(stages: &[Observed]) -> Vec<Diagnostic> {
    let Some((last, earlier)) = stages.split_last() else { return Vec::new() };
    // A closing remark is about what is left in the end, in whichever stage its pass ran.
    let passes: Vec<&Pass> = stages.iter().flat_map(|stage| stage.passes).copied().collect();
    let defers_bodies = passes.iter().any(|pass| pass.name == "defer-kernel-bodies");
    let mut remarks: Vec<_> =
        earlier.iter().flat_map(|stage| of_stage(stage, &[], defers_bodies)).collect();
    remarks.extend(of_stage(last, &passes, defers_bodies));
    without_repeats(remarks)
}

/// Inlining and unrolling copy a cause, but the author has only one place to change.
fn without_repeats(remarks: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let mut distinct = Vec::new();
    for remark in remarks {
        if seen.insert((remark.code, remark.place.clone(), remark.message.clone())) {
            distinct.push(remark);
        }
    }
    distinct
}

fn of_stage(observed: &Observed, closing: &[&Pass], defers_bodies: bool) -> Vec<Diagnostic> {
    let db = observed.db;
    let inputs = observed.inputs;
    let output = observed.stage.output(db, Extent::Finish, &mut Vec::new());
    let live = live(&output.module);
    // Code is chosen by the function that it was written in, or by the one that it is in now.
    let is_chosen = |function: Symbol, place: &Place| {
        observed.is_chosen(function)
            || matches!(*place, Place::Inst { function, .. } if observed.is_chosen(function))
    };
    let mut calls = FxHashSet::default();
    for function in live.values() {
        let places = function.direct_calls().map(|call| Place::of(function, call.0));
        calls.extend(places.filter(|place| is_chosen(function.name, place)));
    }

    let mut branches = FxHashSet::default();
    for function in live.values().filter(|function| may_have_cycle(function)) {
        branches.extend(function.terminators().map(|branch| Place::of(function, branch)));
    }

    let mut remarks = Vec::new();
    for index in observed.definitions() {
        let name = observed.name(index);
        // A deferred body is optimised for its kernel, which makes the closing remarks on its copy.
        let is_merged = defers_bodies
            && !live.contains_key(&name)
            && kernel_of_body(name).is_some_and(|kernel| live.contains_key(&Symbol::new(kernel)));
        let closing = if is_merged { &[] } else { closing };
        remarks.extend(db::remarks(db, inputs[index], closing).into_iter().filter(|remark| {
            match remark.code {
                // The inliner judges a call once, in the function that it was written in.
                NOT_INLINED => calls.contains(&remark.place),
                // A later pass has unrolled or removed the loop.
                NOT_UNROLLED if !branches.contains(&remark.place) => false,
                _ => (is_merged || live.contains_key(&name)) && is_chosen(name, &remark.place),
            }
        }));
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
