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
        position: Option<usize>,
        function: &'db Function,
    ) -> Self {
        let span = info_span!(
            "pass",
            pass,
            function = %function.name,
            stage = position.map(|it| it + db.shared().passes_before.load(Relaxed)),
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
        let size = if self.has_debug_info { Function::code_size } else { Function::inst_count };
        let before = size(self.function);
        let changed = !std::ptr::eq(self.function, result);
        let after = if changed { size(result) } else { before };
        tracing::record_all!(self.span, before, after, changed);
    }
}

/// A pass of the stage at work on a function.
pub struct PassRun<'db> {
    db: &'db dyn Database,
    span: PassSpan<'db>,
}

impl<'db> PassRun<'db> {
    pub fn start(
        db: &'db dyn Database,
        input: Global,
        position: usize,
        pass: &Pass,
        function: &'db Function,
    ) -> Self {
        if let Some(tally) = &db.shared().tally {
            tally.mark(input, position, Reuse::Fresh);
        }
        why::note_run(db, pass.name, function.name);
        PassRun { db, span: PassSpan::enter(db, pass.name, Some(position), function) }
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

/// Notes that there is no need to run the pass at `position` on a function.
pub fn skip(db: &dyn Database, input: Global, position: usize) {
    if let Some(tally) = &db.shared().tally {
        tally.mark(input, position, Reuse::Skipped);
    }
}

/// Counts since they were last reported.
#[derive(Default)]
pub struct QueryCounts {
    /// By position. salsa's events cannot tell reuse, as it has none while no input changes.
    results: Mutex<FxHashMap<Global, Vec<Reuse>>>,
    executed: AtomicU64,
    validated: AtomicU64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reuse {
    Skipped,
    Fresh,
    /// Of a run in an earlier build.
    Kept,
}

impl QueryCounts {
    pub fn if_wanted() -> Option<Arc<QueryCounts>> {
        tracing::enabled!(target: COUNTS, Level::INFO).then(Arc::default)
    }

    pub fn into_hook(self: Arc<Self>) -> Box<dyn Fn(salsa::Event) + Send + Sync> {
        Box::new(move |event| match event.kind {
            EventKind::WillExecute { .. } => _ = self.executed.fetch_add(1, Relaxed),
            EventKind::DidValidateMemoizedValue { .. } => _ = self.validated.fetch_add(1, Relaxed),
            _ => {}
        })
    }

    fn mark(&self, input: Global, position: usize, result: Reuse) {
        let mut results = self.results.lock();
        let positions = results.entry(input).or_default();
        positions.resize(positions.len().max(position + 1), Reuse::Skipped);
        positions[position] = result;
    }
}

impl Db {
    /// Reports how many results of each of `passes`, with which the stage begins, were reused.
    pub fn report_reuses(&self, definitions: impl Iterator<Item = Global>, passes: &[&Pass]) {
        let Some(mut results) = self.shared.tally.as_deref().map(|it| it.results.lock()) else {
            return;
        };
        let mut counts = vec![0u64; passes.len()];
        for positions in definitions.filter_map(|input| results.get(&input)) {
            for (count, &result) in counts.iter_mut().zip(positions) {
                *count += u64::from(result == Reuse::Kept);
            }
        }
        for result in results.values_mut().flatten() {
            if *result == Reuse::Fresh {
                *result = Reuse::Kept;
            }
        }
        for (pass, count) in passes.iter().zip(counts).filter(|entry| entry.1 > 0) {
            info!(name: "reuses", target: COUNTS, pass = pass.name, count);
        }
    }

    /// Reports how many queries salsa ran, and how many it found to be still valid.
    pub fn report_queries(&self) {
        if let Some(QueryCounts { executed, validated, .. }) = self.shared.tally.as_deref() {
            let executed = executed.swap(0, Relaxed);
            let validated = validated.swap(0, Relaxed);
            info!(name: "queries", target: COUNTS, executed, validated);
        }
    }
}
