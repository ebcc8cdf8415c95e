//! What became of a batch's modules.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cli::errors::Status;
use crate::driver::{FunctionTally, MissReason};

/// What became of one module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub status: Status,
    /// Whether it came whole from the cache.
    pub is_reused: bool,
    /// Whether its output file had to change; `None` if it has none.
    pub is_written: Option<bool>,
    pub missed: Option<MissReason>,
    pub functions: FunctionTally,
}

impl Record {
    pub fn new(name: String, status: Status) -> Record {
        let functions = FunctionTally::default();
        Record { name, status, is_reused: false, is_written: None, missed: None, functions }
    }
}

#[derive(Default)]
pub struct Summary {
    /// How many the batch has. Fewer end if it is interrupted.
    modules: usize,
    built: usize,
    reused: usize,
    written: usize,
    untouched: usize,
    failed: Vec<String>,
    missed: BTreeMap<MissReason, usize>,
    functions: FunctionTally,
    pub status: Status,
}

impl Summary {
    pub fn new(modules: usize) -> Summary {
        Summary { modules, ..Summary::default() }
    }

    pub fn add(&mut self, record: Record) {
        self.status = self.status.max(record.status);
        self.written += usize::from(record.is_written == Some(true));
        self.untouched += usize::from(record.is_written == Some(false));
        self.functions += record.functions;
        match record {
            Record { status: Status::Success, is_reused: true, .. } => self.reused += 1,
            Record { status: Status::Success, missed, .. } => {
                self.built += 1;
                if let Some(reason) = missed {
                    *self.missed.entry(reason).or_default() += 1;
                }
            }
            Record { name, .. } => self.failed.push(name),
        }
    }

    /// The counts so far, in one line.
    pub fn counts(&self) -> String {
        format!("{} built, {} reused, {} failed", self.built, self.reused, self.failed.len())
    }

    fn unfinished(&self) -> usize {
        self.modules - self.built - self.reused - self.failed.len()
    }

    pub fn to_text(&self, time: Duration) -> String {
        let seconds = time.as_secs_f64();
        let noun = if self.modules == 1 { "module" } else { "modules" };
        let mut text = format!("{} {noun} in {seconds:.2} s: {}", self.modules, self.counts());
        let mut line = |label: &str, content: String| {
            if !content.is_empty() {
                let _ = write!(text, "\n  {label:<19}{content}");
            }
        };
        let FunctionTally { hits, new, affected, lost } = self.functions;
        line("outputs", list([(self.written, "written"), (self.untouched, "unchanged")]));
        line("modules missed", list(self.missed.iter().map(|(&why, &n)| (n, describe(why)))));
        line("functions", list([(hits, "reused"), (self.functions.misses(), "compiled")]));
        let affected = (affected, "with a different callee or variable");
        line(
            "functions missed",
            list([(new, "new"), affected, (lost, describe(MissReason::Lost))]),
        );
        line("interrupted", list([(self.unfinished(), "not finished; run again to go on")]));
        for name in &self.failed {
            line("failed", name.escape_debug().to_string());
        }
        text
    }

    /// The line for `--stats`.
    pub fn to_json(&self, time: Duration) -> String {
        let FunctionTally { hits, new, affected, lost } = self.functions;
        let line = json!({
            "ok": self.status == Status::Success && self.unfinished() == 0,
            "modules": self.modules,
            "module_hits": self.reused,
            "function_hits": hits,
            "function_misses": self.functions.misses(),
            "failed": self.failed,
            "built": self.built,
            "written": self.written,
            "module_miss_reasons": self.missed,
            "function_miss_reasons": {"new": new, "affected": affected, "lost": lost},
            "ms": {"total": time.as_micros() as f64 / 1000.0},
        });
        line.to_string()
    }
}

/// The counts that are not zero.
fn list<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let parts = counts.into_iter().filter(|&(count, _)| count > 0);
    parts.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
}

fn describe(reason: MissReason) -> &'static str {
    match reason {
        MissReason::New => "new",
        MissReason::InputChanged => "with a changed input",
        MissReason::HeaderChanged => "with a changed header",
        MissReason::OptionsChanged => "with other options",
        MissReason::CompilerChanged => "with another build of respin or clang",
        MissReason::Lost => "evicted or damaged",
    }
}
