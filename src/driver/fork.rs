//! Spans for work that is handed to other threads.
//!
//! A thread that waits may run a job of any module, so its stack of spans does not say whose a job
//! is. Each job names its parent instead, and all spans inside it inherit that.

use tracing::{Span, info_span};

use crate::ir::Symbol;

/// The span that hands out work.
pub struct Fork(Span);

impl Fork {
    /// Runs `hand_out`, whose own time counts as waiting.
    pub fn run<T>(hand_out: impl FnOnce(&Fork) -> T) -> T {
        let fork = Fork(Span::current());
        info_span!("wait").in_scope(|| hand_out(&fork))
    }

    /// Runs a job that counts as part of the span that handed it out.
    pub fn job<T>(&self, job: impl FnOnce() -> T) -> T {
        info_span!(parent: &self.0, "work").in_scope(job)
    }

    /// Runs the queries on one function.
    pub fn function<T>(&self, function: Symbol, job: impl FnOnce() -> T) -> T {
        info_span!(parent: &self.0, "queries", %function).in_scope(job)
    }
}

/// Runs `job` on one of the pool's threads, and waits for it.
pub fn install<T: Send>(pool: &rayon::ThreadPool, job: impl FnOnce() -> T + Send) -> T {
    Fork::run(|fork| pool.install(|| fork.job(job)))
}

/// Runs `job` on this thread of a pool, and `chore` on any other that is idle, or else afterwards.
pub fn beside<T: Send>(job: impl FnOnce() -> T + Send, chore: impl FnOnce() + Send) -> T {
    Fork::run(|fork| rayon::join(|| fork.job(job), || fork.job(chore))).0
}
