//! The warning for a `static` function that no body names.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bodies::Body;
use super::entities::Traits;
use super::messages::Warning;
use super::outline::{DefinedFunction, Outline};
use super::text::Name;
use crate::diagnostic::{Diagnostic, Place};

pub fn functions(outline: &Outline, bodies: &[Arc<Body>]) -> Vec<Diagnostic> {
    let is_suspect = |function: &&DefinedFunction| {
        let traits = function.header.callee.traits;
        function.pragmas.at(0).warnings.wants(Warning::UnusedFunction)
            && traits.contains(Traits::STATIC)
            && !traits.intersects(Traits::INLINE | Traits::MAY_BE_UNUSED)
    };
    let suspects: Vec<&DefinedFunction> = outline.functions.iter().filter(is_suspect).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let words: FxHashSet<Name> = bodies.iter().flat_map(|body| body.words()).collect();
    let warning = |function: &DefinedFunction| {
        let callee = function.header.callee;
        let text = format!("`{}` is never used", callee.name);
        function.pragmas.at(0).warnings.message(
            Warning::UnusedFunction,
            Place::Global(callee.symbol),
            text,
        )
    };
    suspects
        .into_iter()
        .filter(|it| !words.contains(&it.header.callee.name))
        .filter_map(warning)
        .collect()
}
