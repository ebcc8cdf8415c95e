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

    /// Explains what was done to `functions` since the last call, here and in the database that
    /// `copies` functions before or after the pipeline.
    pub fn take_why(&self, copies: &Db, functions: impl Iterator<Item = Symbol>) -> Option<Why> {
        let (mut own, mut other) = (self.shared.journal()?.take(), copies.shared.journal()?.take());
        let mut why = Why::default();
        for name in functions {
            let cause = match (own.ran.remove(&name), other.ran.remove(&name)) {
                // No caller asked for this copy before.
                (None, Some(cause)) if cause.root.is_first() && !own.is_first => {
                    Cause::new(Root::Program, Some(name))
                }
                (Some(cause), _) | (None, Some(cause)) => cause,
                (None, None) => continue,
            };
            // Whatever else is true of a first build, a hit would have spared it.
            let cause = own.missed.remove(&name).filter(|_| cause.root.is_first()).unwrap_or(cause);
            if cause.root.is_edit() && !other.carries_on(name) {
                let build = if own.reruns.contains_key(&name) { &own } else { &other };
                why.stops.extend(build.stop(name).map(|stop| (name, stop)));
            }
            why.causes.push((name, cause));
        }
        Some(why)
    }
}
