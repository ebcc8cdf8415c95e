//! Fetching a module's functions from the remote cache together, before any pass asks for one.

use std::sync::mpsc;

use super::super::schedule;
use crate::analysis::References;
use crate::db::{Db, Global, cache_key};
use crate::ir::Module;

pub fn fetch(db: &Db, module: &Module, references: &References, inputs: &[Global]) {
    let Some(shelf) = db.shelf().filter(|shelf| shelf.cache().has_remote()) else { return };
    let (sender, keys) = mpsc::channel();
    schedule::callees_first(module, references, db.clone(), |db, index| {
        cache_key(db, inputs[index]).into_iter().for_each(|key| _ = sender.send(key));
    });
    shelf.fetch(keys.try_iter().collect());
}
