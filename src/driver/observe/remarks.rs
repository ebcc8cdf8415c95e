//! The remarks that are about code which can run.
//!
//! What holds of a function that was inlined everywhere need not hold of any of its copies.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Observed;
use crate::db;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, Symbol};
use crate::passes::optimize::inline::NOT_INLINED;

pub fn gather(observed: &Observed) -> Vec<Diagnostic> {
    let (db, inputs) = (observed.db, observed.inputs);
    let result = |index: usize| Some(&*db::finished(db, inputs[index]).as_ref()?.function);
    let results: Vec<&Function> = observed.definitions().filter_map(result).collect();
    let live = live(&results);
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

    let mut remarks = Vec::new();
    for index in observed.definitions() {
        let name = observed.name(index);
        remarks.extend(db::remarks(db, inputs[index]).into_iter().filter(
            |remark| match remark.code {
                // The inliner judges a call once, in the function that it was written in.
                NOT_INLINED => calls.contains(&remark.place),
                _ => live.contains_key(&name) && is_chosen(name, &remark.place),
            },
        ));
    }
    remarks
}

/// What the kernels reach or, in a module without any, what its exported functions do.
fn live<'a>(functions: &[&'a Function]) -> FxHashMap<Symbol, &'a Function> {
    let mut rest: FxHashMap<_, _> = functions.iter().map(|&it| (it.name, it)).collect();
    let has_kernels = functions.iter().any(|function| function.signature.is_kernel());
    let roots = functions.iter().filter(|function| match has_kernels {
        true => function.signature.is_kernel(),
        false => !function.placement.linkage.is_discardable(),
    });
    let (mut live, mut work) = (FxHashMap::default(), Vec::from_iter(roots.map(|it| it.name)));
    while let Some(name) = work.pop() {
        if let Some(function) = rest.remove(&name) {
            live.insert(name, function);
            function.for_each_global(&mut |name| work.push(name));
        }
    }
    live
}
