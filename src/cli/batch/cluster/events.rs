//! What shards and the driver tell the respin that started them, as lines of JSON.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::super::summary::Record;
use super::super::task::Task;
use crate::cache::Key;
use crate::driver::{Canceller, Located};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A module has ended. This may be told more than once.
    Module {
        id: Key,
        record: Record,
        diagnostics: Vec<Located>,
    },
    /// The standard error of a shard.
    Said(String),
    /// Why a shard was given up. Here and below, the lines after the first are notes.
    Failed(String),
    /// Why the batch cannot go on.
    Fatal(String),
    Done,
}

/// The same in every shard.
pub fn id(task: &Task) -> Key {
    Key::of(&(task.input.as_os_str(), task.output.as_os_str()))
}

/// Has a shard tell of a module.
pub fn relay(task: &Task, record: Record, diagnostics: Vec<Located>) {
    let event = Event::Module { id: id(task), record, diagnostics };
    let line = serde_json::to_string(&event).expect("paths are written as text");
    // If nobody listens, the standard input has ended too.
    let _ = writeln!(io::stdout(), "{line}");
}

/// Stops a shard when its worker dies, which leaves the shard to the retry.
pub fn stop_with_input(interrupt: Canceller) -> io::Result<()> {
    let wait = move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        interrupt.cancel();
    };
    std::thread::Builder::new().name("worker".into()).spawn(wait).map(drop)
}
