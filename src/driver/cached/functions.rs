//! Looking for a module's functions in the caches together, before any pass asks for one.

use std::sync::mpsc;

use crate::analysis::References;
use crate::db::{Db, Global};
use crate::driver::schedule;
use crate::ir::Module;

pub fn fetch(db: &Db, module: &Module, references: &References, inputs: &[Global]) {
    let Some(function_cache) = db.function_cache() else { return };
    let (sender, entries) = mpsc::channel();
    schedule::callees_first(module, references, db.clone(), |db, index| {
        if let Some(entries) = db.entries(inputs[index]) {
            sender.send(entries).expect("the receiver outlives the jobs");
        }
    });
    function_cache.prepare(entries.try_iter().collect());
}
