//! `--time-passes`.

use std::cmp::Reverse;
use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::build::Build;
use super::record::Counts;
use super::{Record, Style, printable};

/// How many of the slowest functions and modules are named.
const LEADERS: usize = 10;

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

#[derive(Default, Serialize)]
pub struct Leaders {
    slowest_functions: Vec<SlowFunction>,
    slowest_modules: Vec<Timed>,
    critical_path: Path,
}

#[derive(Serialize)]
struct SlowFunction {
    #[serde(flatten)]
    timed: Timed,
    module: Arc<str>,
    before: Option<u64>,
    after: Option<u64>,
    slowest_pass: Option<Arc<str>>,
}

#[derive(Serialize)]
struct Timed {
    name: Arc<str>,
    #[serde(rename = "ms", serialize_with = "as_ms")]
    time: Duration,
}

#[derive(Default, Serialize)]
struct Path {
    /// Counts from 0, in the order in which builds started.
    build: u64,
    module: Arc<str>,
    #[serde(rename = "ms", serialize_with = "as_ms")]
    time: Duration,
    functions: Vec<Timed>,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(rename = "wall_ms", serialize_with = "as_ms")]
    wall: Duration,
    /// The whole process's.
    #[serde(rename = "cpu_ms", serialize_with = "as_ms")]
    cpu: Duration,
    /// The sum over the rows.
    #[serde(rename = "accounted_cpu_ms", serialize_with = "as_ms")]
    accounted: Duration,
    #[serde(flatten)]
    counts: Counts,
    passes: Vec<&'a Row>,
    phases: Vec<&'a Row>,
    #[serde(flatten)]
    leaders: &'a Leaders,
    /// How long each was busy.
    threads: Vec<Timed>,
}

pub fn as_ms<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(ms(*time))
}

fn ms(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn percent(part: Duration, whole: Duration) -> f64 {
    if whole.is_zero() { 0.0 } else { 100.0 * part.div_duration_f64(whole) }
}

impl Leaders {
    pub fn add(&mut self, build: &Build) {
        for function in build.functions.iter().filter(|function| function.ran_pass) {
            let slowest = &mut self.slowest_functions;
            let at = slowest.partition_point(|other| other.timed.time >= function.time);
            if at < LEADERS {
                let (before, after) = function.size.unzip();
                let timed = Timed { name: function.name.clone(), time: function.time };
                let slowest_pass = function.slowest_pass.as_ref().map(|pass| pass.1.clone());
                let module = build.module.clone();
                slowest.insert(at, SlowFunction { timed, module, before, after, slowest_pass });
                slowest.truncate(LEADERS);
            }
        }
        self.slowest_modules.push(Timed { name: build.module.clone(), time: build.busy });
        self.slowest_modules.sort_by_key(|module| Reverse(module.time));
        self.slowest_modules.truncate(LEADERS);
        let time = build.critical_path.iter().map(|step| step.1).sum();
        if time > self.critical_path.time {
            let steps = build.critical_path.iter().cloned();
            let functions = steps.map(|(name, time)| Timed { name, time }).collect();
            self.critical_path =
                Path { build: build.number, module: build.module.clone(), time, functions };
        }
    }
}

impl Record {
    /// Where the time went, for standard error.
    pub fn summary(&self, style: Style) -> String {
        match style {
            Style::Text => self.summarize().to_string(),
            Style::Json => {
                let summary = serde_json::to_string(&self.summarize());
                format!(
                    "{{\"times\":{}}}\n",
                    summary.expect("strings and numbers always serialize")
                )
            }
        }
    }

    pub(super) fn summarize(&self) -> Summary<'_> {
        let [passes, phases] = [&self.passes, &self.phases].map(|rows| {
            let mut rows: Vec<&Row> = rows.values().collect();
            rows.sort_by_key(|&row| (Reverse(row.wall), &row.name));
            rows
        });
        let threads = self.threads.iter().map(|(name, &time)| Timed { name: name.clone(), time });
        let mut threads: Vec<_> = threads.collect();
        // "worker 10" comes after "worker 9".
        threads.sort_by_key(|thread| thread.name.len());
        Summary {
            wall: self.wall,
            cpu: self.cpu,
            accounted: passes.iter().chain(&phases).map(|row| row.cpu).sum(),
            counts: self.counts,
            passes,
            phases,
            leaders: &self.leaders,
            threads,
        }
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write_rows(f)?;
        self.write_leaders(f)?;
        let busy = |thread: &Timed| {
            format!("{} {:.0}%", printable(&thread.name), percent(thread.time, self.wall))
        };
        let threads: Vec<_> = self.threads.iter().map(busy).collect();
        writeln!(f, "busy: {} of {:.1} ms", threads.join(", "), ms(self.wall))?;
        let Counts { functions, recompiled, queries_run, queries_validated, .. } = self.counts;
        writeln!(
            f,
            "work: passes ran on {recompiled} of {functions} functions; \
             {queries_run} queries ran, and {queries_validated} were still valid"
        )?;
        let Counts { builds, module_hits, function_hits, function_misses, .. } = self.counts;
        if module_hits + function_hits + function_misses > 0 {
            let functions = function_hits + function_misses;
            writeln!(
                f,
                "cache: {module_hits} of {builds} modules hit, and in the others \
                 {function_hits} of {functions} functions"
            )?;
        }
        let (cpu, share) = (ms(self.cpu), percent(self.accounted, self.cpu));
        writeln!(f, "CPU: the rows account for {share:.0}% of {cpu:.1} ms")
    }
}

impl Summary<'_> {
    fn write_rows(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total = self.passes.iter().chain(&self.phases).map(|row| row.wall).sum();
        let times = |row: &Row| {
            let (wall, cpu, share) = (ms(row.wall), ms(row.cpu), percent(row.wall, total));
            format!("{wall:9.1} {share:5.1}% {cpu:9.1} {:8}", row.runs)
        };
        if !self.passes.is_empty() {
            writeln!(f, "  self ms  share    CPU ms     runs  changes   reuses   removed  pass")?;
            for row in &self.passes {
                let Row { name, changes, reuses, removed, .. } = row;
                writeln!(f, "{} {changes:8} {reuses:8} {removed:9}  {name}", times(row))?;
            }
            writeln!(f)?;
        }
        writeln!(f, "  self ms  share    CPU ms     runs  other work")?;
        self.phases.iter().try_for_each(|row| writeln!(f, "{}  {}", times(row), row.name))?;
        writeln!(f)
    }

    fn write_leaders(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Leaders { slowest_functions, slowest_modules, critical_path: path } = self.leaders;
        let has_several = slowest_modules.iter().any(|it| it.name != slowest_modules[0].name);
        let place = |module: &str| match has_several {
            true => format!(" in {}", printable(module)),
            false => String::new(),
        };
        if !slowest_functions.is_empty() {
            writeln!(f, "       ms   before    after  slowest functions")?;
            for SlowFunction { timed, module, before, after, slowest_pass } in slowest_functions {
                let [before, after] =
                    [before, after].map(|it| it.map_or("-".into(), |n| n.to_string()));
                let (time, name, place) = (ms(timed.time), printable(&timed.name), place(module));
                let pass = slowest_pass.as_deref().unwrap_or_default();
                writeln!(f, "{time:9.1} {before:>8} {after:>8}  {name}{place} (longest: {pass})")?;
            }
            writeln!(f)?;
        }
        if has_several {
            writeln!(f, "       ms  slowest modules")?;
            for module in slowest_modules {
                writeln!(f, "{:9.1}  {}", ms(module.time), printable(&module.name))?;
            }
            writeln!(f)?;
        }
        if !path.functions.is_empty() {
            let step = |it: &Timed| format!("{} ({:.1})", printable(&it.name), ms(it.time));
            let mut steps: Vec<_> = path.functions.iter().map(step).collect();
            if steps.len() > LEADERS + 1 {
                let middle = LEADERS / 2..steps.len() - LEADERS / 2;
                steps.splice(middle.clone(), [format!("{} more", middle.len())]);
            }
            let (time, place) = (ms(path.time), place(&path.module));
            writeln!(f, "critical path: {time:.1} ms{place}: {}", steps.join(" -> "))?;
        }
        Ok(())
    }
}
