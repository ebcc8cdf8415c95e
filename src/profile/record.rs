//! All that is kept of some builds. It stays bounded however many there are.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use cpu_time::ProcessTime;
use rustc_hash::FxHashMap;

use super::build::Build;
use super::fields::Fields;
use super::layer::{Scope, Slice, Times, WAIT};
use super::summary::{Leaders, Row};
use super::timeline::Timeline;
use super::{Settings, Spool, Style, page, say, why};

/// What happened in one stretch of time.
#[derive(Default)]
pub struct Record {
    keep: Keep,
    /// The builds that are running.
    open: FxHashMap<u64, Build>,
    /// How many spans without a parent are open, and since when there has been one.
    roots: (usize, Duration),
    /// How long there has been one.
    pub(super) wall: Duration,
    /// How long there has been none.
    idle: Duration,
    /// The process's, up to when the record began.
    cpu_before: Duration,
    pub(super) cpu: Duration,
    pub(super) passes: FxHashMap<String, Row>,
    pub(super) phases: FxHashMap<String, Row>,
    /// How long the threads of each name were busy.
    pub(super) threads: BTreeMap<Arc<str>, Duration>,
    pub(super) counts: Counts,
    /// How many functions were recompiled for each kind of cause.
    causes: BTreeMap<Arc<str>, u64>,
    pub(super) leaders: Leaders,
    pub(super) timeline: Timeline,
    pub(super) builds: page::Builds,
    /// What the builds of a batch had to say.
    pub messages: Spool,
    pub cfgs: Spool,
    pub call_graphs: Spool,
}

#[derive(Clone, Copy, Default)]
struct Keep {
    times: bool,
    page: bool,
    why: Option<Style>,
    is_batch: bool,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Counts {
    pub builds: u64,
    pub functions: u64,
    pub recompiled: u64,
    pub module_hits: u64,
    pub function_hits: u64,
    pub function_misses: u64,
    pub queries_run: u64,
    pub queries_validated: u64,
}

impl Record {
    pub(super) fn new(settings: &Settings) -> Record {
        let Settings { times, page, why, is_batch, .. } = *settings;
        Record { keep: Keep { times: times || page, page, why, is_batch }, ..Record::default() }
    }

    /// Leaves a record that goes on with what is still running.
    pub(super) fn take(&mut self) -> Record {
        let cpu_before = ProcessTime::try_now().map(|it| it.as_duration()).unwrap_or_default();
        self.cpu = cpu_before.saturating_sub(self.cpu_before);
        let (keep, roots, open) = (self.keep, self.roots, std::mem::take(&mut self.open));
        std::mem::replace(self, Record { keep, roots, open, cpu_before, ..Record::default() })
    }

    /// What `--why` says of a batch as a whole.
    pub fn why_in_all(&self) -> Option<String> {
        let style = self.keep.why.filter(|_| self.keep.is_batch)?;
        Some(why::render_sum(&self.counts, &self.causes, style))
    }

    /// A span without a parent was entered.
    pub(super) fn begin(&mut self, now: Duration) {
        let (count, since) = self.roots;
        self.roots = (count + 1, if count == 0 { now } else { since });
        if count == 0 {
            self.idle = now.saturating_sub(self.wall);
        }
    }

    pub(super) fn add(&mut self, slice: &Slice) {
        let span = slice.span;
        if span.is_root {
            self.roots.0 -= 1;
            if self.roots.0 == 0 {
                self.wall += slice.end.saturating_sub(self.roots.1);
            }
        }
        if self.keep.times && span.kind != WAIT {
            self.add_times(slice);
        }
        if let Some(scope) = span.scope.as_ref().filter(|_| slice.fields.flag("hit")) {
            self.build(scope).is_cached |=
                slice.fields.text("what").is_some_and(|it| &**it == "module");
        }
        if let Some(scope) = span.scope.as_ref().filter(|_| span.opens_scope) {
            let build = self.open.remove(&scope.number);
            self.close(build.unwrap_or_else(|| Build::new(scope)));
        }
    }

    fn add_times(&mut self, slice: &Slice) {
        let (span, fields, Times { wall, cpu }) = (slice.span, slice.fields, slice.own);
        let row = row(
            if span.kind == "pass" { &mut self.passes } else { &mut self.phases },
            span.label(fields),
        );
        (row.wall, row.cpu) = (row.wall + wall, row.cpu + cpu);
        row.runs += u64::from(!span.is_share);
        row.changes += u64::from(fields.flag("changed"));
        if let (Some(before), Some(after)) = (fields.number("before"), fields.number("after")) {
            row.removed += before as i64 - after as i64;
        }
        *self.threads.entry(slice.thread.name.clone()).or_default() += wall;
        if let Some(scope) = &span.scope {
            let keeps_steps = self.keep.page;
            self.build(scope).add(slice, keeps_steps);
        }
        if self.keep.page {
            self.timeline.add(slice, self.idle);
        }
    }

    pub(super) fn note(&mut self, scope: &Scope, event: &str, fields: &Fields) {
        let number = |name| fields.number(name).unwrap_or(0);
        let text = |name| fields.text(name).map_or("", |text| text);
        match event {
            "reuses" => row(&mut self.passes, text("pass")).reuses += number("count"),
            "queries" => {
                self.counts.queries_run += number("executed");
                self.counts.queries_validated += number("validated");
            }
            "listing" => self.say(&scope.module, text("text")),
            "cfg" | "call-graph" => {
                let graphs = if event == "cfg" { &mut self.cfgs } else { &mut self.call_graphs };
                // The permutations of a batch have one name.
                let build = if self.keep.is_batch { 0 } else { scope.number };
                graphs.renew(&scope.module, build, text("text"));
            }
            _ => self.build(scope).note(event, fields),
        }
    }

    fn build(&mut self, scope: &Scope) -> &mut Build {
        self.open.entry(scope.number).or_insert_with(|| Build::new(scope))
    }

    fn say(&mut self, module: &Arc<str>, text: &str) {
        if self.keep.is_batch { self.messages.add(module, text) } else { say(text) }
    }

    fn close(&mut self, mut build: Build) {
        build.finish();
        let counts = &mut self.counts;
        counts.builds += 1;
        counts.module_hits += u64::from(build.is_cached);
        for function in &build.functions {
            counts.functions += 1;
            counts.recompiled += u64::from(function.ran_pass);
            counts.function_hits += u64::from(function.is_cached == Some(true));
            counts.function_misses += u64::from(function.is_cached == Some(false));
        }
        build.causes.iter().for_each(|it| *self.causes.entry(it.code.clone()).or_default() += 1);
        let is_news = match self.keep.is_batch {
            true => !build.causes.is_empty(),
            false => build.is_explained || build.is_cached,
        };
        if let Some(style) = self.keep.why.filter(|_| is_news) {
            self.say(&build.module, &why::render(&build, style));
        }
        self.leaders.add(&build);
        if self.keep.page {
            self.builds.add(build);
        }
    }
}

fn row<'a>(rows: &'a mut FxHashMap<String, Row>, name: &str) -> &'a mut Row {
    if !rows.contains_key(name) {
        rows.insert(name.to_owned(), Row { name: name.to_owned(), ..Row::default() });
    }
    rows.get_mut(name).expect("it was just added")
}
