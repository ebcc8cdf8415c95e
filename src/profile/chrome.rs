//! Chrome's Trace Event Format, as a JSON array with an event on each line.
//!
//! Each thread formats its own events, and writes them in blocks. Their order does not matter.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::time::Duration;

use serde::Serialize;

use super::fields::Fields;

/// A thread writes its events once it has so many bytes of them.
pub const BLOCK_BYTES: usize = 64 << 10;

pub struct TraceFile {
    /// `None` once it is complete, or has failed.
    file: Option<File>,
    error: Option<io::Error>,
}

impl TraceFile {
    pub fn new(file: File) -> TraceFile {
        let mut trace = TraceFile { file: Some(file), error: None };
        let first =
            br#"[{"ph":"M","pid":1,"tid":0,"name":"process_name","args":{"name":"respin"}}"#;
        trace.write(first);
        trace
    }

    pub fn write(&mut self, events: &[u8]) {
        let Some(file) = &mut self.file else { return };
        if let Err(error) = file.write_all(events) {
            self.file = None;
            self.error = Some(error);
        }
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.write(b"\n]\n");
        self.file = None;
        self.error.take().map_or(Ok(()), Err)
    }
}

/// One thread's events that are not written yet.
pub struct Events {
    pub bytes: Vec<u8>,
    thread: u32,
}

impl Events {
    pub fn new(thread: u32, name: &str) -> Events {
        let mut events = Events { bytes: Vec::new(), thread };
        events.begin("M", "thread_name").put(r#","args":{"name":"#).json(name).put("}}");
        events
    }

    pub fn span(&mut self, name: &str, category: &str, stay: Range<Duration>, args: &Fields) {
        self.begin("X", name).put(r#","cat":"#).json(category);
        self.put(r#","ts":"#).micros(stay.start).put(r#","dur":"#).micros(stay.end - stay.start);
        self.put(r#","args":"#).json(args).put("}");
    }

    pub fn instant(&mut self, name: &str, time: Duration, args: &Fields) {
        self.begin("i", name).put(r#","s":"t","ts":"#).micros(time);
        self.put(r#","args":"#).json(args).put("}");
    }

    fn begin(&mut self, phase: &str, name: &str) -> &mut Self {
        let thread = self.thread;
        self.put(",\n{\"ph\":\"").put(phase).put(r#"","pid":1,"tid":"#).json(&thread);
        self.put(r#","name":"#).json(name)
    }

    fn put(&mut self, text: &str) -> &mut Self {
        self.bytes.extend_from_slice(text.as_bytes());
        self
    }

    fn json(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        serde_json::to_writer(&mut self.bytes, value)
            .expect("strings and numbers always serialize");
        self
    }

    /// To the nanosecond, as rounding could make a span stick out of its parent.
    fn micros(&mut self, time: Duration) -> &mut Self {
        let nanos = time.as_nanos() as u64;
        let mut digits = itoa::Buffer::new();
        self.put(digits.format(nanos / 1000)).put(".");
        // The 1 keeps the leading zeros, and is cut off.
        self.put(&digits.format(1000 + nanos % 1000)[1..])
    }
}
