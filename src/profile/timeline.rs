//! The longest spans of each thread, for the page.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::layer::{Slice, Thread};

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
    function: Option<Arc<str>>,
    build: Option<u64>,
}

impl Timeline {
    /// Leaves out the `idle` time before it, of which a language server has much.
    pub fn add(&mut self, slice: &Slice, idle: Duration) {
        let (kind, length) = (slice.span.kind, slice.end - slice.start);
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
            function: slice.fields.text("function").cloned(),
            build: slice.span.scope.as_ref().map(|scope| scope.number),
        });
        if self.bars.len() >= MOST_BARS {
            self.cutoff =
                self.bars.select_nth_unstable_by_key(MOST_BARS / 2, |bar| bar.length).1.length;
            self.bars.retain(|bar| bar.length > self.cutoff);
        }
    }
}

/// Times are in microseconds from the first bar, and words are indices into `words`.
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

/// Depth, start, length, label, function and build.
type PackedBar = (usize, u64, u64, usize, Option<usize>, Option<u64>);

impl Serialize for Timeline {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let origin = self.bars.iter().map(|bar| bar.start).min().unwrap_or_default();
        let micros = |time: Duration| (time - origin).as_micros() as u64;
        let (mut words, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut word = |text| {
            *numbers.entry(text).or_insert_with(|| {
                words.push(text);
                words.len() - 1
            })
        };
        let mut threads = BTreeMap::new();
        for bar in &self.bars {
            let Thread { number, name } = &bar.thread;
            let thread = threads.entry((name.len(), name, number));
            let thread = thread.or_insert(PackedThread { name, bars: Vec::new() });
            let (start, end) = (micros(bar.start), micros(bar.start + bar.length));
            let label = word(bar.label.as_deref().unwrap_or(bar.kind));
            let function = bar.function.as_deref().map(&mut word);
            thread.bars.push((bar.depth, start, end - start, label, function, bar.build));
        }
        let threads = threads.into_values().collect();
        Packed { cutoff: self.cutoff.as_micros(), words, threads }.serialize(serializer)
    }
}
