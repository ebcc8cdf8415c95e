//! Where the time went: the figures of `--time-passes`, which the page shows too.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::build::{BuildRecord, FunctionRecord};
use super::record::Counts;
use super::slice::Times;
use super::{Record, Style};

/// How many of the slowest functions and modules are named.
pub const MOST_NAMED: usize = 10;

#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(rename = "wall_ms", serialize_with = "as_ms")]
    pub wall: Duration,
    /// The whole process's, while it was building.
    #[serde(rename = "cpu_ms", serialize_with = "as_ms")]
    pub cpu: Duration,
    /// The sum over the rows.
    #[serde(rename = "accounted_cpu_ms", serialize_with = "as_ms")]
    pub accounted: Duration,
    #[serde(flatten)]
    pub counts: Counts,
    pub passes: Vec<&'a Row>,
    pub phases: Vec<&'a Row>,
    #[serde(flatten)]
    pub slowest: &'a Slowest,
    /// How long each was busy.
    pub threads: Vec<Timed>,
}

/// A pass, or another kind of work.
#[derive(Clone, Default, Serialize)]
pub struct Row {
    pub name: String,
    #[serde(rename = "self_ms", serialize_with = "as_ms")]
    pub wall: Duration,
    #[serde(rename = "cpu_ms", serialize_with = "as_ms")]
    pub cpu: Duration,
    pub runs: u64,
    /// The runs that changed their function.
    pub changes: u64,
    pub reuses: u64,
    /// Instructions; negative if it added more.
    pub removed: i64,
}

/// What took longest in any build so far. Each list begins with the slowest.
#[derive(Default, Serialize)]
pub struct Slowest {
    #[serde(rename = "slowest_functions")]
    pub functions: Vec<SlowFunction>,
    #[serde(rename = "slowest_modules")]
    pub modules: Vec<Timed>,
    pub critical_path: CriticalPath,
}

#[derive(Serialize)]
pub struct SlowFunction {
    #[serde(flatten)]
    pub timed: Timed,
    pub module: Arc<str>,
    pub before: Option<u64>,
    pub after: Option<u64>,
    pub slowest_pass: Arc<str>,
}

#[derive(Clone, Serialize)]
pub struct Timed {
    pub name: Arc<str>,
    #[serde(rename = "ms", serialize_with = "as_ms")]
    pub time: Duration,
}

#[derive(Default, Serialize)]
pub struct CriticalPath {
    /// Counts from 0, in the order in which builds started.
    build: u64,
    pub module: Arc<str>,
    #[serde(rename = "ms", serialize_with = "as_ms")]
    pub time: Duration,
    pub functions: Vec<Timed>,
}

pub fn as_ms<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(ms(*time))
}

pub fn ms(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

impl Row {
    pub fn add_time(&mut self, time: Times) {
        self.wall += time.wall;
        self.cpu += time.cpu;
    }
}

impl Slowest {
    pub fn add(&mut self, build: &BuildRecord) {
        for function in &build.functions {
            self.add_function(function, &build.module);
        }

        self.modules.push(Timed { name: build.module.clone(), time: build.busy });
        self.modules.sort_by_key(|module| Reverse(module.time));
        self.modules.truncate(MOST_NAMED);

        let time = build.critical_path.iter().map(|step| step.time).sum();
        if time > self.critical_path.time {
            self.critical_path = CriticalPath {
                build: build.number,
                module: build.module.clone(),
                time,
                functions: build.critical_path.clone(),
            };
        }
    }

    fn add_function(&mut self, function: &FunctionRecord, module: &Arc<str>) {
        let Some(slowest_pass) = &function.slowest_pass else { return };
        let rank = self.functions.partition_point(|other| other.timed.time >= function.time);
        if rank >= MOST_NAMED {
            return;
        }
        let entry = SlowFunction {
            timed: Timed { name: function.name.clone(), time: function.time },
            module: module.clone(),
            before: function.size.map(|size| size.before),
            after: function.size.map(|size| size.after),
            slowest_pass: slowest_pass.name.clone(),
        };
        self.functions.insert(rank, entry);
        self.functions.truncate(MOST_NAMED);
    }
}

impl Record {
    /// Where the time went, for standard error. It is empty if no build got to start.
    pub fn summary(&self, style: Style) -> String {
        if self.counts.builds == 0 {
            return String::new();
        }
        let summary = self.summarize();
        match style {
            Style::Text => summary.to_string(),
            Style::Json => {
                let json = serde_json::to_string(&summary).expect("texts and numbers serialize");
                format!("{{\"times\":{json}}}\n")
            }
        }
    }

    pub(super) fn summarize(&self) -> Summary<'_> {
        let passes = self.passes.slowest_first();
        let phases = self.phases.slowest_first();
        let threads = self.threads.iter().map(|(name, &time)| Timed { name: name.clone(), time });
        let mut threads: Vec<Timed> = threads.collect();
        // "worker 10" comes after "worker 9".
        threads.sort_by_key(|thread| thread.name.len());
        Summary {
            wall: self.activity.total.wall,
            cpu: self.activity.total.cpu,
            accounted: passes.iter().chain(&phases).map(|row| row.cpu).sum(),
            counts: self.counts,
            passes,
            phases,
            slowest: &self.slowest,
            threads,
        }
    }
}
