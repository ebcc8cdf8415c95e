//! The tracing-subscriber layer, which times spans and passes them on with the events.
//!
//! Self time follows each thread's stack. The module that a span belongs to follows its parents,
//! which may be on other threads.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use parking_lot::Mutex;
use tracing::span::{self, Attributes, Id};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::{LookupSpan, SpanRef};

use super::chrome::{BLOCK_BYTES, Events, TraceFile};
use super::fields::Fields;
use super::record::Record;
use super::slice::{Scope, Slice, SpanInfo, Thread, Times, WAIT};
use super::{Settings, is_ours};
use crate::driver::OUTCOMES;

/// The name of the spans in which another thread does a share of their parent's work.
const WORK: &str = "work";

pub struct ProfileLayer(pub Arc<Collector>);

/// What all threads record to.
pub struct Collector {
    epoch: Instant,
    pub trace: Option<Mutex<TraceFile>>,
    /// `None` if there is only a trace.
    record: Option<Mutex<Record>>,
    /// Reading a thread's CPU time is a system call, so only the table pays for it.
    reads_cpu: bool,
    tracks: Mutex<Vec<Arc<Mutex<Track>>>>,
    last_thread: AtomicU32,
    last_scope: AtomicU64,
}

/// What belongs to one thread.
struct Track {
    thread: Thread,
    /// The spans that it is in, the innermost last.
    stack: Vec<Frame>,
    events: Events,
}

struct Frame {
    span: Arc<SpanInfo>,
    start: Times,
    /// The time in the spans inside it.
    nested: Times,
    /// The time that it took to record those, and its events.
    overhead: Duration,
}

impl Collector {
    pub fn new(mut settings: Settings) -> Collector {
        let reads_cpu = settings.times || settings.page;
        let has_record = reads_cpu || settings.why.is_some() || settings.texts;
        Collector {
            epoch: Instant::now(),
            trace: settings.trace.take().map(TraceFile::new).map(Mutex::new),
            record: has_record.then(|| Mutex::new(Record::new(&settings))),
            reads_cpu,
            tracks: Mutex::default(),
            last_thread: AtomicU32::new(0),
            last_scope: AtomicU64::new(0),
        }
    }

    pub fn take(&self) -> Option<Record> {
        Some(self.record.as_ref()?.lock().take())
    }

    pub fn flush_trace(&self) {
        for track in self.tracks.lock().iter() {
            self.write_events(&mut track.lock());
        }
    }

    /// Adds the spans that are still open to the trace, as if they ended now.
    pub fn end_open_spans(&self) {
        for track in self.tracks.lock().iter() {
            let Track { stack, events, .. } = &mut *track.lock();
            for Frame { span, start, .. } in stack {
                let fields = span.fields.lock();
                let stay = start.wall..self.epoch.elapsed();
                events.span(span.label(&fields), span.kind, stay, &fields);
            }
        }
    }

    fn enter(&self, span: Arc<SpanInfo>) {
        if let Some(record) = &self.record
            && span.is_root
        {
            record.lock().enter_root(self.epoch.elapsed());
        }
        let start = self.now();
        let frame = Frame { span, start, nested: Times::default(), overhead: Duration::ZERO };
        self.with_track(|track| track.stack.push(frame));
    }

    fn exit(&self) {
        let end = self.now();
        self.with_track(|track| {
            let Some(frame) = track.stack.pop() else { return };
            if let Some(outer) = track.stack.last_mut() {
                outer.nested += end - frame.start;
            }
            self.trace_span(track, &frame, end);
            self.record_span(track, &frame, end);
            self.note_overhead(track, end.wall);
        });
    }

    fn trace_span(&self, track: &mut Track, frame: &Frame, end: Times) {
        if self.trace.is_none() {
            return;
        }
        let Frame { span, start, .. } = frame;
        let fields = span.fields.lock();
        track.events.span(span.label(&fields), span.kind, start.wall..end.wall, &fields);
        if track.events.bytes.len() > BLOCK_BYTES {
            self.write_events(track);
        }
    }

    fn record_span(&self, track: &Track, frame: &Frame, end: Times) {
        let Some(record) = &self.record else { return };
        let spent = end - frame.start - frame.nested;
        // Another reading of the CPU's clock would cost more than what it measures.
        let overhead = Times { wall: frame.overhead, cpu: frame.overhead.min(spent.cpu) };
        let slice = Slice {
            span: &frame.span,
            fields: &frame.span.fields.lock(),
            thread: &track.thread,
            depth: track.stack.iter().filter(|outer| outer.span.kind != WAIT).count(),
            start: frame.start.wall,
            end: end.wall,
            own: spent - overhead,
            overhead,
        };
        record.lock().add_slice(&slice);
    }

    /// Keeps the time `since` then from being blamed on the span that the thread is in.
    fn note_overhead(&self, track: &mut Track, since: Duration) {
        if let Some(frame) = track.stack.last_mut() {
            frame.overhead += self.epoch.elapsed().saturating_sub(since);
        }
    }

    fn write_events(&self, track: &mut Track) {
        if let Some(trace) = &self.trace {
            trace.lock().write(&track.events.bytes);
        }
        track.events.bytes.clear();
    }

    fn now(&self) -> Times {
        let cpu = if self.reads_cpu { ThreadTime::try_now().ok() } else { None };
        Times { wall: self.epoch.elapsed(), cpu: cpu.map_or(Duration::ZERO, |it| it.as_duration()) }
    }

    /// Does nothing on a thread that is ending.
    fn with_track(&self, change: impl FnOnce(&mut Track)) {
        thread_local! {
            static TRACK: OnceCell<Arc<Mutex<Track>>> = const { OnceCell::new() };
        }
        let _ = TRACK.try_with(|own| change(&mut own.get_or_init(|| self.add_track()).lock()));
    }

    fn add_track(&self) -> Arc<Mutex<Track>> {
        let mut tracks = self.tracks.lock();
        // A language server's threads come and go.
        for ended in tracks.extract_if(.., |track| Arc::strong_count(track) == 1) {
            self.write_events(&mut ended.lock());
        }
        let name = unused_thread_name(&tracks);
        let number = self.last_thread.fetch_add(1, Relaxed) + 1;
        let events = Events::new(number, &name);
        let thread = Thread { number, name: name.into() };
        let track = Arc::new(Mutex::new(Track { thread, stack: Vec::new(), events }));
        tracks.push(track.clone());
        track
    }

    /// The first span with a `module` opens a scope, and all inside it belong to that.
    fn describe(&self, name: &'static str, fields: Fields, parent: Option<&SpanInfo>) -> SpanInfo {
        let mut scope = parent.and_then(|parent| parent.scope.clone());
        let mut opens_scope = false;
        if scope.is_none()
            && let Some(module) = fields.text("module").cloned()
        {
            scope = Some(Scope { number: self.last_scope.fetch_add(1, Relaxed), module });
            opens_scope = true;
        }
        let is_share = name == WORK;
        let kind = match parent {
            Some(parent) if is_share => parent.kind,
            _ => name,
        };
        let is_root = parent.is_none();
        SpanInfo { kind, is_share, scope, opens_scope, is_root, fields: Mutex::new(fields) }
    }
}

/// Each pool has a "worker 0", and times are summed by name.
fn unused_thread_name(tracks: &[Arc<Mutex<Track>>]) -> String {
    let own = std::thread::current().name().unwrap_or("thread").to_owned();
    let mut name = own.clone();
    let mut copy = 1;
    while tracks.iter().any(|track| *track.lock().thread.name == *name) {
        copy += 1;
        name = format!("{own} ({copy})");
    }
    name
}

/// `None` for the spans of other crates.
fn info_of<'a, S: LookupSpan<'a>>(span: SpanRef<'a, S>) -> Option<Arc<SpanInfo>> {
    span.extensions().get().cloned()
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for ProfileLayer {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<S>) {
        let Some(span) = context.span(id).filter(|span| is_ours(span.metadata())) else { return };
        let parent = span.scope().skip(1).find_map(info_of);
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        let info = self.0.describe(span.name(), fields, parent.as_deref());
        span.extensions_mut().insert(Arc::new(info));
    }

    fn on_record(&self, id: &Id, values: &span::Record, context: Context<S>) {
        if let Some(span) = context.span(id).and_then(info_of) {
            values.record(&mut *span.fields.lock());
        }
    }

    fn on_enter(&self, id: &Id, context: Context<S>) {
        if let Some(span) = context.span(id).and_then(info_of) {
            self.0.enter(span);
        }
    }

    fn on_exit(&self, id: &Id, context: Context<S>) {
        if context.metadata(id).is_some_and(is_ours) {
            self.0.exit();
        }
    }

    fn on_event(&self, event: &Event, context: Context<S>) {
        let collector = &self.0;
        let metadata = event.metadata();
        let is_for_log = metadata.fields().field("message").is_some();
        if !is_ours(metadata) || is_for_log {
            return;
        }
        let now = collector.epoch.elapsed();
        let mut fields = Fields::default();
        event.record(&mut fields);
        if let Some(record) = &collector.record {
            let span = context.event_scope(event).into_iter().flatten().find_map(info_of);
            let scope = span.as_ref().and_then(|span| span.scope.as_ref());
            if metadata.target() == OUTCOMES {
                record.lock().add_outcome(scope, metadata.name(), &fields);
            } else if let Some(scope) = scope {
                record.lock().add_event(scope, metadata.name(), &fields);
            }
        }
        collector.with_track(|track| {
            if collector.trace.is_some() && metadata.target().starts_with("respin") {
                track.events.instant(metadata.name(), now, &fields);
            }
            collector.note_overhead(track, now);
        });
    }
}
