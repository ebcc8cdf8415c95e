//! Tells a profile what had to be read again after an edit, and why. It works that out afterwards, by
//! comparing two units, so a build that nobody profiles pays nothing.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tracing::{Level, enabled, info};

use super::bodies::{Body, BodySource};
use super::edits::Unit;
use crate::front::CAUSES;

/// A unit, and what came of each of its bodies.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub unit: &'a Unit,
    pub bodies: &'a [Arc<Body>],
}

pub fn emit(last: Reading, now: Reading) {
    if !enabled!(target: CAUSES, Level::INFO) {
        return;
    }
    let (old, new) = (&last.unit.outline, &now.unit.outline);
    if !Arc::ptr_eq(old, new) {
        info!(name: "reread", target: CAUSES, reason = outline_reason(last.unit, now.unit));
    }
    // The outline's line has said that the options changed, which holds for every body.
    if !Arc::ptr_eq(&old.language, &new.language) {
        return;
    }
    for (index, body) in now.bodies.iter().enumerate() {
        let callee = new.functions[index].header.callee;
        let change = match old.function_symbols.get(&callee.symbol).map(|&it| &last.bodies[it]) {
            Some(earlier) if Arc::ptr_eq(earlier, body) => continue,
            Some(earlier) => BodySource::new(now.unit, index).change_since(earlier),
            None => "it is new".into(),
        };
        let reason = format!("`{}` was read again, as {change}", callee.name);
        info!(name: "reread", target: CAUSES, body = %callee.symbol, reason);
    }
}

fn outline_reason(last: &Unit, now: &Unit) -> String {
    let (old, new) = (&last.outline, &now.outline);
    let part = if new.shares_headers_with(old) {
        "the outline after the leading headers"
    } else {
        "the outline"
    };
    let earlier: FxHashMap<_, _> = last.files().collect();
    let changed = now.files().find(|(path, text)| earlier.get(path).is_some_and(|it| it != text));
    let change = match changed {
        _ if old.settings != new.settings => "an option changed".into(),
        Some((path, _)) => format!("`{}` changed", path.display()),
        None => "a path leads to another file".into(),
    };
    format!("{part} was read again, as {change}")
}
