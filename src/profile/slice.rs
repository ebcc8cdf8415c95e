//! Spans and their times, as the layer hands them to a record.

use std::ops::{AddAssign, Sub};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::fields::Fields;

/// The kind of the spans that hand work to other threads, and wait for it.
pub const WAIT: &str = "wait";
/// The kind of the work that is done only for the profile's sake.
pub const PROFILE: &str = "profile";

/// One build of one module.
#[derive(Clone)]
pub struct Scope {
    pub number: u64,
    pub module: Arc<str>,
}

#[derive(Clone)]
pub struct Thread {
    pub number: u32,
    pub name: Arc<str>,
}

/// What the layer keeps with each of `tracing`'s spans.
pub struct SpanInfo {
    /// Its own name or, for a share, its parent's.
    pub kind: &'static str,
    /// Whether it is another thread's share of its parent's work.
    pub is_share: bool,
    pub scope: Option<Scope>,
    /// Whether it is the outermost span of its scope.
    pub opens_scope: bool,
    /// Whether it has no parent.
    pub is_root: bool,
    pub fields: Mutex<Fields>,
}

/// A stay in a span, on one thread.
pub struct Slice<'a> {
    pub span: &'a SpanInfo,
    pub fields: &'a Fields,
    pub thread: &'a Thread,
    /// How many spans are open around it, without those that wait.
    pub depth: usize,
    /// Since the process began to record.
    pub start: Duration,
    pub end: Duration,
    /// Its self time: without the spans inside it, and without `overhead`.
    pub own: Times,
    /// What it took to record the spans and events that are directly inside it.
    pub overhead: Times,
}

#[derive(Clone, Copy, Default)]
pub struct Times {
    pub wall: Duration,
    pub cpu: Duration,
}

impl SpanInfo {
    /// What a person would call it: a pass or a tool by its own name.
    pub fn label<'a>(&self, fields: &'a Fields) -> &'a str {
        fields.text(self.kind).map_or(self.kind, |name| name)
    }

    pub fn is_profiling(&self) -> bool {
        self.kind == PROFILE
    }
}

impl Slice<'_> {
    pub fn label(&self) -> &str {
        self.span.label(self.fields)
    }
}

impl AddAssign for Times {
    fn add_assign(&mut self, other: Times) {
        self.wall += other.wall;
        self.cpu += other.cpu;
    }
}

/// It stops at zero, as a reading of the CPU's clock can fail.
impl Sub for Times {
    type Output = Times;

    fn sub(self, other: Times) -> Times {
        Times {
            wall: self.wall.saturating_sub(other.wall),
            cpu: self.cpu.saturating_sub(other.cpu),
        }
    }
}
