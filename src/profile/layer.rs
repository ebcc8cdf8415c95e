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
use super::{Settings, is_ours};

/// Handing work to other threads, and waiting for it.
pub const WAIT: &str = "wait";
/// Another thread's share of its parent.
const WORK: &str = "work";

pub struct Recorder(pub Arc<Shared>);

pub struct Shared {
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

pub struct Span {
    /// Its own name or, for a share of work, its parent's.
    pub kind: &'static str,
    pub is_share: bool,
    pub scope: Option<Scope>,
    /// Whether it is the outermost span of its scope.
    pub opens_scope: bool,
    pub is_root: bool,
    fields: Mutex<Fields>,
}

/// A stay in a span, on one thread.
pub struct Slice<'a> {
    pub span: &'a Span,
    pub fields: &'a Fields,
    pub thread: &'a Thread,
    /// How many spans are open around it, without those that wait.
    pub depth: usize,
    pub start: Duration,
    pub end: Duration,
    /// Without the spans inside it.
    pub own: Times,
}

#[derive(Clone, Copy, Default)]
pub struct Times {
    pub wall: Duration,
    pub cpu: Duration,
}

struct Track {
    thread: Thread,
    stack: Vec<Frame>,
    events: Events,
}

struct Frame {
    span: Arc<Span>,
    start: Times,
    inner: Times,
}

impl Span {
    /// What a person would call it: a pass or a tool by its own name.
    pub fn label<'a>(&self, fields: &'a Fields) -> &'a str {
        fields.text(self.kind).map_or(self.kind, |name| name)
    }
}

impl Shared {
    pub fn new(mut settings: Settings) -> Shared {
        let reads_cpu = settings.times || settings.page;
        let has_record = reads_cpu || settings.why.is_some() || settings.texts;
        Shared {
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

    pub fn flush_trace(&self, ends_spans: bool) {
        for track in self.tracks.lock().iter() {
            let track = &mut *track.lock();
            for frame in track.stack.iter().filter(|_| ends_spans && self.trace.is_some()) {
                let (span, fields) = (&frame.span, frame.span.fields.lock());
                let (start, end) = (frame.start.wall, self.epoch.elapsed());
                track.events.span(span.label(&fields), span.kind, start, end, &fields);
            }
            self.write(track);
        }
    }

    fn write(&self, track: &mut Track) {
        if let Some(trace) = &self.trace {
            trace.lock().write(&track.events.bytes);
        }
        track.events.bytes.clear();
    }

    fn now(&self) -> Times {
        let cpu = self.reads_cpu.then(ThreadTime::try_now).and_then(Result::ok);
        Times {
            wall: self.epoch.elapsed(),
            cpu: cpu.map(|it| it.as_duration()).unwrap_or_default(),
        }
    }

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
            self.write(&mut ended.lock());
        }
        // Each pool has a "worker 0", and times are summed by name.
        let own = std::thread::current().name().unwrap_or("thread").to_owned();
        let (mut name, mut copy) = (own.clone(), 1);
        while tracks.iter().any(|track| *track.lock().thread.name == *name) {
            copy += 1;
            name = format!("{own} ({copy})");
        }
        let number = self.last_thread.fetch_add(1, Relaxed) + 1;
        let events = Events::new(number, &name);
        let thread = Thread { number, name: name.into() };
        let track = Arc::new(Mutex::new(Track { thread, stack: Vec::new(), events }));
        tracks.push(track.clone());
        track
    }
}

fn own<'a, S: LookupSpan<'a>>(span: &SpanRef<'a, S>) -> Option<Arc<Span>> {
    span.extensions().get().cloned()
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<S>) {
        let Some(span) = context.span(id).filter(|span| is_ours(span.metadata())) else { return };
        let parent = span.scope().skip(1).find_map(|parent| own(&parent));
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        let inherited = parent.as_ref().and_then(|parent| parent.scope.clone());
        let module = fields.text("module").filter(|_| inherited.is_none());
        let opened = module.map(|module| Scope {
            number: self.0.last_scope.fetch_add(1, Relaxed),
            module: module.clone(),
        });
        let is_share = span.name() == WORK;
        span.extensions_mut().insert(Arc::new(Span {
            kind: parent.as_ref().filter(|_| is_share).map_or(span.name(), |parent| parent.kind),
            is_share,
            opens_scope: opened.is_some(),
            scope: opened.or(inherited),
            is_root: parent.is_none(),
            fields: Mutex::new(fields),
        }));
    }

    fn on_record(&self, id: &Id, values: &span::Record, context: Context<S>) {
        if let Some(span) = context.span(id).as_ref().and_then(own) {
            values.record(&mut *span.fields.lock());
        }
    }

    fn on_enter(&self, id: &Id, context: Context<S>) {
        let Some(span) = context.span(id).as_ref().and_then(own) else { return };
        let start = self.0.now();
        if let Some(record) = self.0.record.as_ref().filter(|_| span.is_root) {
            record.lock().begin(start.wall);
        }
        self.0.with_track(|track| track.stack.push(Frame { span, start, inner: Times::default() }));
    }

    fn on_exit(&self, id: &Id, context: Context<S>) {
        if !context.metadata(id).is_some_and(is_ours) {
            return;
        }
        let end = self.0.now();
        self.0.with_track(|track| {
            let Some(Frame { span, start, inner }) = track.stack.pop() else { return };
            let (wall, cpu) = (end.wall - start.wall, end.cpu.saturating_sub(start.cpu));
            if let Some(outer) = track.stack.last_mut() {
                outer.inner = Times { wall: outer.inner.wall + wall, cpu: outer.inner.cpu + cpu };
            }
            let (fields, start, end) = (&*span.fields.lock(), start.wall, end.wall);
            if self.0.trace.is_some() {
                track.events.span(span.label(fields), span.kind, start, end, fields);
                if track.events.bytes.len() > BLOCK_BYTES {
                    self.0.write(track);
                }
            }
            if let Some(record) = &self.0.record {
                let (wall, cpu) = (wall.saturating_sub(inner.wall), cpu.saturating_sub(inner.cpu));
                let depth = track.stack.iter().filter(|frame| frame.span.kind != WAIT).count();
                let (span, thread, own) = (&*span, &track.thread, Times { wall, cpu });
                record.lock().add(&Slice { span, fields, thread, depth, start, end, own });
            }
        });
    }

    fn on_event(&self, event: &Event, context: Context<S>) {
        let metadata = event.metadata();
        // The others are lines for the log.
        if !is_ours(metadata) || metadata.fields().field("message").is_some() {
            return;
        }
        let mut fields = Fields::default();
        event.record(&mut fields);
        if self.0.trace.is_some() && metadata.target().starts_with("respin") {
            let now = self.0.epoch.elapsed();
            self.0.with_track(|track| track.events.instant(metadata.name(), now, &fields));
        }
        let mut spans = context.event_scope(event).into_iter().flatten();
        let scope = spans.find_map(|span| own(&span)).and_then(|span| span.scope.clone());
        if let (Some(record), Some(scope)) = (&self.0.record, scope) {
            record.lock().note(&scope, metadata.name(), &fields);
        }
    }
}
