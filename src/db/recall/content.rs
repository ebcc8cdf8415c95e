//! Telling that a function, with all that it reaches, is one that another module had.

use std::sync::Arc;

use super::super::inputs::{global, settings};
use super::super::{Database, Global};
use crate::cache::Key;
use crate::lints::Memory;

/// A digest of an input and of all that it refers to; `None` if that may have a cycle. Ask for
/// callees first.
#[salsa::tracked(returns(copy))]
fn content(db: &dyn Database, input: Global) -> Option<Key> {
    let shelf = db.shared().shelf.get()?;
    let mut names = Vec::new();
    if let Some(variable) = input.variable(db) {
        variable.value.iter().for_each(|value| value.for_each_global(&mut |name| names.push(name)));
        return names.is_empty().then(|| Key::of(variable));
    }
    let function = input.function(db).as_ref().filter(|_| input.cycle(db).is_empty())?;
    function.for_each_global(&mut |name| names.push(name));
    let referenced = names.into_iter().map(|name| content(db, global(db, name)));
    let keys = [Some(shelf.digest(function))].into_iter().chain(referenced);
    Some(Key::of_keys(&keys.collect::<Option<Vec<_>>>()?))
}

/// The lints' dearest summary, which the modules of a batch share in memory.
pub fn memory_or(
    db: &dyn Database,
    input: Global,
    make: impl Fn() -> Option<Arc<Memory>>,
) -> Option<Arc<Memory>> {
    let shared = || {
        let (settings, shelf) = (settings(db).cache_key(db).as_ref()?, db.shared().shelf.get()?);
        let size = input.function(db).as_ref()?.inst_count();
        Some((
            shelf.memories.as_ref()?,
            Key::of_keys(&[*settings, content(db, input)?]),
            512 + size * 8,
        ))
    };
    let Some((memories, key, bytes)) = shared() else { return make() };
    let keep = |memory: &Arc<Memory>| memories.insert(key, memory.clone(), bytes);
    memories.get(&key).or_else(|| make().inspect(keep))
}
