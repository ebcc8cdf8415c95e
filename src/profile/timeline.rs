//! The longest spans of each thread, for the page.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::slice::{Slice, Thread};

/// At this many bars, the shorter half goes. A parent is longer than its children, so it stays.
const MOST_BARS: usize = 60_000;

#[derive(Default)]
pub struct Timeline {
    bars: Vec<Bar>,
    /// Spans up to this length are left out.
    cutoff: Duration,
}

struct Bar {
    thread: Thread,
    depth: usize,
    start: Duration,
    length: Duration,
    kind: &'static str,
    /// The pass or the tool.
    label: Option<Arc<str>>,
    /// A pass may be in the pipeline more than once.
    stage: Option<u64>,
    function: Option<Arc<str>>,
    build: Option<u64>,
}

impl Timeline {
    /// Leaves out the `idle` time before it, of which a language server has much.
    pub fn add(&mut self, slice: &Slice, idle: Duration) {
        let kind = slice.span.kind;
        let length = slice.end - slice.start;
        if length <= self.cutoff {
            return;
        }
        self.bars.push(Bar {
            thread: slice.thread.clone(),
            depth: slice.depth,
            start: slice.start.saturating_sub(idle),
            length,
            kind,
            label: slice.fields.text(kind).cloned(),
            stage: slice.fields.number("stage"),
            function: slice.fields.text("function").cloned(),
            build: slice.span.scope.as_ref().map(|scope| scope.number),
        });
        if self.bars.len() >= MOST_BARS {
            self.drop_shorter_half();
        }
    }

    fn drop_shorter_half(&mut self) {
        let (_, median, _) = self.bars.select_nth_unstable_by_key(MOST_BARS / 2, |bar| bar.length);
        self.cutoff = median.length;
        self.bars.retain(|bar| bar.length > self.cutoff);
    }
}

/// The timeline as the page gets it. Times are in microseconds from the first bar.
#[derive(Serialize)]
struct Packed<'a> {
    cutoff: u128,
    words: Vec<&'a str>,
    threads: Vec<PackedThread<'a>>,
}

#[derive(Serialize)]
struct PackedThread<'a> {
    name: &'a str,
    bars: Vec<PackedBar>,
}

/// Depth, start, length, label, function, build and stage. The label and the function are indices
/// into the words.
type PackedBar = (usize, u64, u64, usize, Option<usize>, Option<u64>, Option<u64>);

/// The texts of all bars, each once.
#[derive(Default)]
struct Words<'a> {
    list: Vec<&'a str>,
    indices: FxHashMap<&'a str, usize>,
}

impl<'a> Words<'a> {
    fn index_of(&mut self, word: &'a str) -> usize {
        *self.indices.entry(word).or_insert_with(|| {
            self.list.push(word);
            self.list.len() - 1
        })
    }
}

impl Bar {
    fn pack<'a>(&'a self, origin: Duration, words: &mut Words<'a>) -> PackedBar {
        // Rounding the ends, and not the length, keeps a bar inside its parent.
        let start = (self.start - origin).as_micros() as u64;
        let end = (self.start + self.length - origin).as_micros() as u64;
        let label = words.index_of(self.label.as_deref().unwrap_or(self.kind));
        let function = self.function.as_deref().map(|name| words.index_of(name));
        (self.depth, start, end - start, label, function, self.build, self.stage)
    }
}

impl Serialize for Timeline {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let origin = self.bars.iter().map(|bar| bar.start).min().unwrap_or_default();
        let mut words = Words::default();
        let mut threads = BTreeMap::new();
        for bar in &self.bars {
            let Thread { number, name } = &bar.thread;
            // "worker 10" comes after "worker 9".
            let order = (name.len(), name, number);
            let thread = threads.entry(order).or_insert(PackedThread { name, bars: Vec::new() });
            thread.bars.push(bar.pack(origin, &mut words));
        }
        let threads = threads.into_values().collect();
        Packed { cutoff: self.cutoff.as_micros(), words: words.list, threads }.serialize(serializer)
    }
}
