//! Looking for a module's functions in the caches together, before any pass asks for one.

use std::sync::mpsc;

use super::super::schedule;
use crate::analysis::References;
use crate::db::{Db, Global};
use crate::ir::Module;

pub fn fetch(db: &Db, module: &Module, references: &References, inputs: &[Global]) {
    let Some(shelf) = db.shelf() else { return };
    let (sender, entries) = mpsc::channel();
    schedule::callees_first(module, references, db.clone(), |db, index| {
        db.entries(inputs[index]).into_iter().for_each(|it| _ = sender.send(it));
    });
    shelf.prepare(entries.try_iter().collect());
}
