//! Why a function was recompiled.
//!
//! salsa says that a query will run, but not which dependency made it. So, when asked, a journal
//! keeps what each query read and when each value last changed. Like salsa, it takes the first
//! read that changed since the query last ran.

mod cause;
mod changes;
mod journal;
mod query;

pub use cause::{Cause, Fact, Link, Root, Stop, Why};
pub use changes::Input;
use journal::Build;
pub use journal::Journal;
pub(super) use query::query;
pub use query::{FAULT, Key, derive, note_inlining, note_run, read};

use super::Db;
use crate::ir::Symbol;

impl Db {
    /// Keeps a journal from now on. Call it before the first module is loaded.
    pub fn record_causes(&self) {
        self.shared.journal.get_or_init(Default::default);
    }

    /// Says that a setting, in words, differs from that of the last build in the disk cache.
    pub fn blame_misses_on(&self, setting: &str) {
        if let Some(mut journal) = self.shared.journal() {
            journal.blame_misses_on(Root::Setting(setting.into()));
        }
    }

    /// Says that a module which this build loads is what `maker` made, whose causes then hold.
    pub fn inherit_causes(&self, maker: &Db) {
        if let Some((mut own, mut theirs)) = self.shared.journal().zip(maker.shared.journal()) {
            own.inherited = Some(std::mem::take(&mut theirs.made));
        }
    }
}

/// Explains what was done to `functions` since the last call. `None` if there are no journals.
///
/// `databases` are all those of one engine. A function's cause is that of the first in which a pass
/// ran on it, so the stages of functions should come first.
pub fn explain(databases: &[&Db], functions: &[Symbol]) -> Option<Why> {
    let journals = databases.iter().filter_map(|db| db.shared.journal());
    let mut builds: Vec<Build> = journals.map(|mut journal| journal.take()).collect();
    if builds.is_empty() {
        return None;
    }
    let mut why = Why::default();
    for &function in functions {
        let Some(cause) = cause_of(function, &mut builds) else { continue };
        let is_carried_on = builds[1..].iter().any(|build| build.carries_on(function));
        if cause.root.is_edit() && !is_carried_on {
            let build = builds.iter().find(|build| build.reruns.contains_key(&function));
            why.stops
                .extend(build.and_then(|build| build.stop(function)).map(|stop| (function, stop)));
        }
        why.causes.push((function, cause));
    }
    Some(why)
}

fn cause_of(function: Symbol, builds: &mut [Build]) -> Option<Cause> {
    let (main, others) = builds.split_first_mut()?;
    let cause = match main.ran.remove(&function) {
        Some(cause) => cause,
        None => match others.iter_mut().find_map(|build| build.ran.remove(&function))? {
            // No caller asked for this copy before.
            cause if cause.root.is_first() && !main.is_first => {
                Cause::new(Root::Program, Some(function))
            }
            cause => cause,
        },
    };
    // Whatever else is true of a first build, a hit would have spared it.
    Some(main.missed.remove(&function).filter(|_| cause.root.is_first()).unwrap_or(cause))
}
