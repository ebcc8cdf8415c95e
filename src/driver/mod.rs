//! Loading, scheduling and sessions: the only module that knows rayon.

mod engine;

pub use engine::{Cancelled, Canceller, Compiled, Engine, IrText, Output, Timings};
