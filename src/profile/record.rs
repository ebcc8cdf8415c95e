//! All that is kept of some builds. It stays bounded however many there are.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::activity::Activity;
use super::build::{BuildRecord, Sizes};
use super::failures::Failures;
use super::fields::Fields;
use super::slice::{PROFILE, Scope, Slice, WAIT};
use super::summary::{Row, Slowest};
use super::timeline::Timeline;
use super::{Settings, Spool, Style, page, say, why};

/// What happened in one stretch of time.
#[derive(Default)]
pub struct Record {
    keep: Keep,
    /// The builds that are running, by their numbers.
    running: FxHashMap<u64, BuildRecord>,
    pub(super) activity: Activity,
    pub(super) passes: Rows,
    /// The work other than passes.
    pub(super) phases: Rows,
    /// How long the threads of each name were busy.
    pub(super) threads: BTreeMap<Arc<str>, Duration>,
    pub(super) counts: Counts,
    /// How many functions were recompiled for each kind of cause.
    causes: BTreeMap<Arc<str>, u64>,
    pub(super) slowest: Slowest,
    pub(super) timeline: Timeline,
    pub(super) builds: page::Builds,
    pub(super) failures: Failures,
    /// What the builds of a batch had to say.
    pub messages: Spool,
    pub cfgs: Spool,
    pub call_graphs: Spool,
}

/// The part of the [`Settings`] that says what a record keeps.
#[derive(Clone, Copy, Default)]
struct Keep {
    times: bool,
    page: bool,
    why: Option<Style>,
    is_batch: bool,
}

/// The rows of a table, by name.
#[derive(Default)]
pub struct Rows(FxHashMap<String, Row>);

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
        let next = Record {
            keep: self.keep,
            activity: self.activity.continued(),
            running: std::mem::take(&mut self.running),
            ..Record::default()
        };
        std::mem::replace(self, next)
    }

    /// Whether no build has ended, nor failed to start.
    pub(super) fn is_empty(&self) -> bool {
        self.counts.builds == 0 && self.failures.is_empty()
    }

    /// What `--why` says of a batch as a whole.
    pub fn why_in_all(&self) -> Option<String> {
        let style = self.keep.why.filter(|_| self.keep.is_batch)?;
        Some(why::render_sum(&self.counts, &self.causes, style))
    }

    /// A span without a parent was entered.
    pub(super) fn enter_root(&mut self, now: Duration) {
        self.activity.enter_root(now);
    }

    pub(super) fn add_slice(&mut self, slice: &Slice) {
        let Slice { span, fields, .. } = *slice;
        if span.is_root {
            self.activity.exit_root(slice.end);
        }
        if self.keep.times && span.kind != WAIT {
            self.add_times(slice);
        }
        let Some(scope) = &span.scope else { return };
        if fields.flag("hit") && &*fields.text_or_empty("what") == "module" {
            self.build(scope).is_cached = true;
        }
        if span.opens_scope {
            let build = self.running.remove(&scope.number);
            self.close(build.unwrap_or_else(|| BuildRecord::new(scope)));
        }
    }

    fn add_times(&mut self, slice: &Slice) {
        let rows = if slice.span.kind == "pass" { &mut self.passes } else { &mut self.phases };
        let row = rows.named(slice.label());
        row.add_time(slice.own);
        row.runs += u64::from(!slice.span.is_share);
        row.changes += u64::from(slice.fields.flag("changed"));
        if let Some(Sizes { before, after }) = Sizes::of(slice.fields) {
            row.removed += before as i64 - after as i64;
        }
        if !slice.overhead.wall.is_zero() {
            self.phases.named(PROFILE).add_time(slice.overhead);
        }
        let busy = self.threads.entry(slice.thread.name.clone()).or_default();
        *busy += slice.own.wall + slice.overhead.wall;

        let keeps_page = self.keep.page;
        if let Some(scope) = &slice.span.scope {
            self.build(scope).add_slice(slice, keeps_page);
        }
        if keeps_page {
            self.timeline.add(slice, self.activity.idle);
        }
    }

    pub(super) fn add_event(&mut self, scope: &Scope, event: &str, fields: &Fields) {
        let number = |name| fields.number(name).unwrap_or(0);
        match event {
            "reuses" => self.passes.named(&fields.text_or_empty("pass")).reuses += number("count"),
            "queries" => {
                self.counts.queries_run += number("executed");
                self.counts.queries_validated += number("validated");
            }
            "listing" => self.say(&scope.module, &fields.text_or_empty("text")),
            "cfg" | "call-graph" => {
                let graphs = if event == "cfg" { &mut self.cfgs } else { &mut self.call_graphs };
                // The permutations of a batch have one name.
                let build = if self.keep.is_batch { 0 } else { scope.number };
                graphs.renew(&scope.module, build, &fields.text_or_empty("text"));
            }
            _ => self.build(scope).add_event(event, fields),
        }
    }

    /// An `outcome` event, or one of the `error`s that follow it. There is no `scope` if the build
    /// has ended, or never began.
    pub(super) fn add_outcome(&mut self, scope: Option<&Scope>, event: &str, fields: &Fields) {
        let module = scope.map_or_else(|| fields.text_or_empty("module"), |it| it.module.clone());
        if event == "outcome" {
            self.failures.reset(&module);
            return;
        }
        self.failures.add_error(module, fields);
        if let Some(scope) = scope {
            self.build(scope).has_failed = true;
        }
    }

    fn build(&mut self, scope: &Scope) -> &mut BuildRecord {
        self.running.entry(scope.number).or_insert_with(|| BuildRecord::new(scope))
    }

    fn say(&mut self, module: &Arc<str>, text: &str) {
        if self.keep.is_batch { self.messages.add(module, text) } else { say(text) }
    }

    fn close(&mut self, mut build: BuildRecord) {
        build.finish();
        self.counts.add(&build);
        for cause in &build.causes {
            *self.causes.entry(cause.code.clone()).or_default() += 1;
        }
        self.explain(&build);
        self.slowest.add(&build);
        if self.keep.page {
            self.builds.add(build);
        }
    }

    /// Answers `--why`. A batch names only the modules in which something was recompiled.
    fn explain(&mut self, build: &BuildRecord) {
        let Some(style) = self.keep.why else { return };
        let has_answer = if self.keep.is_batch {
            !build.causes.is_empty()
        } else {
            build.is_explained || build.is_cached
        };
        if has_answer {
            self.say(&build.module, &why::render(build, style));
        }
    }
}

impl Counts {
    fn add(&mut self, build: &BuildRecord) {
        self.builds += 1;
        self.module_hits += u64::from(build.is_cached);
        for function in &build.functions {
            self.functions += 1;
            self.recompiled += u64::from(function.ran_pass());
            self.function_hits += u64::from(function.is_cached == Some(true));
            self.function_misses += u64::from(function.is_cached == Some(false));
        }
    }
}

impl Rows {
    /// Adds the row if it is new. Only that copies the name.
    fn named(&mut self, name: &str) -> &mut Row {
        if !self.0.contains_key(name) {
            self.0.insert(name.to_owned(), Row { name: name.to_owned(), ..Row::default() });
        }
        self.0.get_mut(name).expect("it was just added")
    }

    pub fn slowest_first(&self) -> Vec<&Row> {
        let mut rows: Vec<&Row> = self.0.values().collect();
        rows.sort_by_key(|&row| (std::cmp::Reverse(row.wall), &row.name));
        rows
    }
}
