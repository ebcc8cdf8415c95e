//! Loading, scheduling and sessions: the only module that knows rayon.

mod assemble;
mod batch_pool;
mod binary;
mod engine;
pub(crate) mod files;
mod folded;
mod fork;
pub(crate) mod input;
mod inspect;
mod levels;
mod linter;
pub(crate) mod locate;
mod observe;
mod options;
mod output;
mod program;
mod prune;
mod readers;
mod recall;
mod resources;
mod schedule;
mod session;
mod version1;
mod workers;

pub use batch_pool::{BatchPool, Unfinished};
pub use engine::{Cancelled, Canceller, Compiled, Engine, Goal, IrText, Timings};
pub use files::last_change;
pub use input::{UNREADABLE_INPUT, read_stdin, unreadable};
pub use inspect::{Definition, Optimized};
pub use locate::{Excerpt, Located, Location, Span};
pub use observe::{CAUSES, COUNTS, HISTORY, OUTCOMES, TEXTS, emit_outcome};
pub use options::{Format, Language, Options};
pub use output::Output;
pub use readers::Input;
#[cfg(fuzzing)]
pub use recall::decode_as_each_entry;
pub use recall::{CacheStats, MissReason};
pub use resources::Resources;
pub use session::{Build, Session, Stats};

pub use crate::db::FunctionTally;
pub use crate::db::{Cause, Fact, Link, Root, Stop, Why};
pub use crate::toolchain::{ClangOptions, Dependencies, normalized};
