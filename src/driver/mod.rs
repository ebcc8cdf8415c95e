//! Loading, scheduling and sessions: the only module that knows rayon.

mod batch_pool;
mod cached;
mod device;
mod engine;
pub(crate) mod files;
mod fork;
mod formats;
pub(crate) mod input;
mod inspect;
mod levels;
mod linter;
pub(crate) mod locate;
mod observe;
mod options;
mod output;
mod resources;
mod schedule;
mod session;
mod signature_comments;
mod workers;

pub use batch_pool::{BatchPool, Unfinished};
#[cfg(fuzzing)]
pub use cached::decode_as_each_entry;
pub use cached::{CacheStats, MissReason};
pub use device::DEVICE_FORMAT;
pub use engine::{Cancelled, Canceller, Compiled, Engine, Goal, Timings};
pub use files::last_change;
pub use input::{UNREADABLE_INPUT, holds_shader, read_stdin, unreadable};
pub use inspect::{Definition, Optimized};
pub use locate::{Excerpt, Located, Location, PhysicalLine, Span};
pub use observe::{CAUSES, COUNTS, HISTORY, OUTCOMES, TEXTS, emit_outcome};
pub use options::{FrontEnd, Language, Options, has_extension};
pub use output::Output;
pub use resources::Resources;
pub use session::{Build, Preprocessed, Session, Stats};

pub use crate::db::FunctionTally;
pub use crate::db::{Cause, Fact, Link, Root, Stop, Why};
pub use crate::front::{Input, IrText};
pub use crate::ir::Format;
pub use crate::toolchain::{ClangOptions, Dependencies, normalized};
