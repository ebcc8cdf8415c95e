//! What a profile learns of the queries: a span for each run of a pass, and counts.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use salsa::EventKind;
use tracing::field::Empty;
use tracing::span::EnteredSpan;
use tracing::{Level, info, info_span};

use super::inputs::settings;
use super::{Database, Db, Global, why};
use crate::ir::{Function, Symbol};
use crate::passes::Pass;

/// The target of the events that count a build's functions, queries and reused results.
pub const COUNTS: &str = "profile::counts";

/// How many instructions a function has, without debug records.
pub fn code_size(function: &Function) -> usize {
    function.inst_ids().filter(|&inst| !function[inst].op.is_debug()).count()
}

/// The span of a pass on a function.
pub struct PassSpan<'db> {
    span: EnteredSpan,
    function: &'db Function,
    has_debug_info: bool,
}

impl<'db> PassSpan<'db> {
    pub fn enter(
        db: &dyn Database,
        pass: &str,
        stage: Option<usize>,
        function: &'db Function,
    ) -> Self {
        let span = info_span!(
            "pass",
            pass,
            function = %function.name,
            stage,
            before = Empty,
            after = Empty,
            changed = Empty
        );
        let has_debug_info = !span.is_disabled() && settings(db).target(db).debug_info;
        PassSpan { span: span.entered(), function, has_debug_info }
    }

    pub fn record_result(&self, result: &Function) {
        if self.span.is_disabled() {
            return;
        }
        let size = if self.has_debug_info { code_size } else { Function::inst_count };
        let (before, changed) = (size(self.function), !std::ptr::eq(self.function, result));
        let after = if changed { size(result) } else { before };
        tracing::record_all!(self.span, before, after, changed);
    }
}

/// A stage of the pipeline at work on a function.
pub struct Run<'db> {
    db: &'db dyn Database,
    span: PassSpan<'db>,
}

impl<'db> Run<'db> {
    pub fn start(
        db: &'db dyn Database,
        input: Global,
        stage: usize,
        pass: &Pass,
        function: &'db Function,
    ) -> Self {
        db.shared().tally.iter().for_each(|tally| tally.mark(input, stage, Outcome::Fresh));
        why::note_run(db, pass.name, function.name);
        Run { db, span: PassSpan::enter(db, pass.name, Some(stage), function) }
    }

    pub fn finish(self, result: &Function) {
        self.span.record_result(result);
        why::note_inlining(self.db, |callee| {
            let calls = |it: &Function| it.direct_calls().filter(|call| call.1 == callee).count();
            let has_code = |name: Symbol| result.sites.iter().any(|site| site.callee == name);
            has_code(callee) || calls(result) < calls(self.span.function)
        });
    }
}

/// Notes that a stage has no need to run its pass on a function.
pub fn skip(db: &dyn Database, input: Global, stage: usize) {
    db.shared().tally.iter().for_each(|tally| tally.mark(input, stage, Outcome::Skipped));
}

/// Counts since they were last reported.
#[derive(Default)]
pub struct Tally {
    /// By stage. salsa's events cannot tell reuse, as it has none while no input changes.
    results: Mutex<FxHashMap<Global, Vec<Outcome>>>,
    executed: AtomicU64,
    validated: AtomicU64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Skipped,
    Fresh,
    /// Of a run in an earlier build.
    Kept,
}

impl Tally {
    pub fn if_wanted() -> Option<Arc<Tally>> {
        tracing::enabled!(target: COUNTS, Level::INFO).then(Arc::default)
    }

    pub fn into_hook(self: Arc<Self>) -> Box<dyn Fn(salsa::Event) + Send + Sync> {
        Box::new(move |event| match event.kind {
            EventKind::WillExecute { .. } => _ = self.executed.fetch_add(1, Relaxed),
            EventKind::DidValidateMemoizedValue { .. } => _ = self.validated.fetch_add(1, Relaxed),
            _ => {}
        })
    }

    fn mark(&self, input: Global, stage: usize, result: Outcome) {
        let mut results = self.results.lock();
        let stages = results.entry(input).or_default();
        stages.resize(stages.len().max(stage + 1), Outcome::Skipped);
        stages[stage] = result;
    }
}

impl Db {
    /// The passes for the loaded module, which may need fewer than its recipe has.
    pub fn pipeline(&self) -> &[&'static Pass] {
        settings(self).pipeline(self)
    }

    /// Reports how many results of each of `passes`, with which the pipeline begins, were reused.
    pub fn report_reuses(&self, definitions: impl Iterator<Item = Global>, passes: &[&Pass]) {
        let Some(mut results) = self.shared.tally.as_deref().map(|it| it.results.lock()) else {
            return;
        };
        let mut counts = vec![0u64; passes.len()];
        for stages in definitions.filter_map(|input| results.get(&input)) {
            for (count, &result) in counts.iter_mut().zip(stages) {
                *count += u64::from(result == Outcome::Kept);
            }
        }
        let fresh = results.values_mut().flatten().filter(|result| **result == Outcome::Fresh);
        fresh.for_each(|result| *result = Outcome::Kept);
        for (pass, count) in passes.iter().zip(counts).filter(|entry| entry.1 > 0) {
            info!(name: "reuses", target: COUNTS, pass = pass.name, count);
        }
    }

    /// Reports how many queries salsa ran, and how many it found to be still valid.
    pub fn report_queries(&self) {
        if let Some(Tally { executed, validated, .. }) = self.shared.tally.as_deref() {
            let (executed, validated) = (executed.swap(0, Relaxed), validated.swap(0, Relaxed));
            info!(name: "queries", target: COUNTS, executed, validated);
        }
    }
}
