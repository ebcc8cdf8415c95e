//! Loading, scheduling and sessions: the only module that knows rayon.

mod engine;
mod files;
mod locate;
mod options;
mod session;

pub use engine::{Cancelled, Canceller, Compiled, Engine, IrText, Output, Timings};
pub use locate::{Excerpt, Located, Location, Span};
pub use options::{Language, Options};
pub use session::{Build, Session, Stats, UNREADABLE_INPUT, UNSUPPORTED_FORMAT};

pub use crate::toolchain::{ClangOptions, Dependencies};
