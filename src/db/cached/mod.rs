//! Taking a function's result from the disk cache, in place of running the passes.
//!
//! The scheme is that of *constructive traces* in build systems. The key is the function and the
//! settings. It leads to traces of earlier runs, and a run counts if each of its questions still
//! has the same answer. Asking them makes them dependencies, so a result from the cache
//! follows edits as a computed one does.

mod accesses;
mod facts;
mod function_cache;
mod parses;
mod question_log;

use std::sync::Arc;

use macro_rules_attribute::apply;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub(super) use self::accesses::{SharedSummary, Surroundings, summary_or};
pub(super) use self::facts::{Question, Recorder};
pub use self::function_cache::FunctionCache;
use self::function_cache::{Entries, Outcome, Summary, Trace};
use super::callees::find_inlinable;
use super::inputs::settings;
use super::steps::{Finished, PassContext, after, before, questions};
use super::why::query;
use super::{Database, Db, Global};
use crate::cache::Key;
use crate::diagnostic::INTERNAL_ERROR;
use crate::ir::Function;
use crate::passes::optimize::Effects;
use crate::passes::{Kind, Needs, Pass};

/// How the functions of a build fared in the disk cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionTally {
    pub hits: usize,
    /// Misses because no such body was ever compiled with these settings.
    pub new: usize,
    /// Misses because a callee or a variable differs.
    pub affected: usize,
    /// Misses because the result was evicted or damaged.
    pub lost: usize,
}

impl FunctionTally {
    pub fn misses(&self) -> usize {
        self.new + self.affected + self.lost
    }
}

impl std::ops::AddAssign for FunctionTally {
    fn add_assign(&mut self, other: FunctionTally) {
        self.hits += other.hits;
        self.new += other.new;
        self.affected += other.affected;
        self.lost += other.lost;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Miss {
    New,
    /// With the first question that the newest trace has another answer to.
    Affected(Question),
    Lost,
}

impl Db {
    /// Has later loads use the disk cache. Only the first call counts.
    pub fn use_function_cache(&self, function_cache: Arc<FunctionCache>) {
        self.shared.function_cache.get_or_init(|| function_cache);
    }

    /// Whether a finished function came from the cache.
    pub fn is_cached(&self, input: Global) -> bool {
        settings(self).cache_key(self).is_some()
            && matches!(lookup_result(self, input), Some(Ok(_)))
    }

    /// `None` if a function's result is not stored. Ask for callees first.
    pub fn entries(&self, input: Global) -> Option<Entries> {
        Some(Entries { traces: key(self, input)?, accesses: accesses::place(self, input) })
    }

    pub fn function_cache(&self) -> Option<&FunctionCache> {
        self.shared.function_cache.get().map(Arc::as_ref)
    }

    pub fn take_tally(&self) -> FunctionTally {
        std::mem::take(&mut self.shared.cache_tally.lock())
    }
}

/// The first position whose work is stored. The lowering before it reads other functions as it goes.
fn first_cached_position(pipeline: &[&Pass]) -> usize {
    let lowering = pipeline.iter().take_while(|pass| pass.kind == Kind::Lower).count();
    let reads_others = |pass: &&Pass| pass.needs.contains(Needs::OTHER_FUNCTIONS);
    pipeline[..lowering].iter().rposition(reads_others).map_or(0, |last| last + 1)
}

/// The position after the last optimisation.
fn optimizations_end(pipeline: &[&Pass]) -> Option<usize> {
    Some(pipeline.iter().rposition(|pass| pass.kind == Kind::Optimize)? + 1)
}

/// Where a definition's traces are; `None` if the cache is not in use.
#[apply(query!)]
#[fact(Input)]
#[salsa::tracked(returns(copy))]
fn key(db: &dyn Database, input: Global) -> Option<Key> {
    let settings_key = (*settings(db).cache_key(db))?;
    input.header(db).filter(|header| header.is_definition)?;
    let Finished { function, diagnostics } =
        after(db, input, first_cached_position(settings(db).pipeline(db)))?;
    let digest = db.shared().function_cache.get()?.digest(&function);
    Some(Key::of(&(settings_key, input.cycle(db), digest, diagnostics)))
}

#[apply(query!)]
#[fact(Code)]
#[salsa::tracked]
fn lookup_result(db: &dyn Database, input: Global) -> Option<Result<Arc<Outcome>, Miss>> {
    let key = key(db, input)?;
    let function_cache = db.shared().function_cache.get()?;
    let traces = function_cache.traces(key);
    // In order, and no further than the first difference: the passes would have asked just that.
    let objection = |trace: &Trace| {
        let changed =
            trace.facts.iter().find(|(question, answer)| question.ask(db) != Some(*answer));
        changed.map(|&(question, _)| question)
    };
    Some(match traces.iter().find(|trace| objection(trace).is_none()) {
        Some(trace) => function_cache.outcome(trace.outcome).ok_or(Miss::Lost),
        None => Err(traces.first().and_then(|it| objection(it)).map_or(Miss::New, Miss::Affected)),
    })
}

/// Whether the cache holds functions as the passes before position `end` leave them.
fn is_cached_position(db: &dyn Database, end: usize) -> bool {
    settings(db).cache_key(db).is_some()
        && optimizations_end(settings(db).pipeline(db)) == Some(end)
}

/// A function as the optimisations before position `end` leave it, if the cache has that.
pub(super) fn optimized(db: &dyn Database, input: Global, end: usize) -> Option<Arc<Function>> {
    if !is_cached_position(db, end) {
        return None;
    }
    Some(lookup_result(db, input).as_ref()?.as_ref().ok()?.optimized.clone())
}

/// The summary of a function at position `end`, if that goes through the cache.
pub(super) fn summary(db: &dyn Database, input: Global, end: usize) -> Option<Summary> {
    if !is_cached_position(db, end) {
        return None;
    }
    match lookup_result(db, input).as_ref()? {
        Ok(outcome) => outcome.summary,
        Err(_) => summarized(db, input, end).as_ref().map(|&(summary, _)| summary),
    }
}

/// The summary to store, and the questions that it took. A kernel is hardly ever called.
#[apply(query!)]
#[fact(Code)]
#[salsa::tracked]
fn summarized(db: &dyn Database, input: Global, end: usize) -> Option<(Summary, Vec<Question>)> {
    let function = before(db, input, end).filter(|it| !it.signature.is_kernel())?;
    let context = PassContext::at(db, input, end - 1, function);
    let recorder = Recorder::new(&context);
    let effects = Effects::of_definition(function, &recorder);
    let inlinable = find_inlinable(db, input, function);
    Some((Summary { effects, inlinable }, recorder.into_questions()))
}

/// A function's result from the cache, or else from `compile`, which the cache then gets.
pub(super) fn finished_or(
    db: &dyn Database,
    input: Global,
    compile: impl FnOnce() -> Option<Finished>,
) -> Option<Finished> {
    let Some(found) = settings(db).cache_key(db).and_then(|_| lookup_result(db, input).as_ref())
    else {
        return compile();
    };
    let finished = match found {
        Ok(outcome) => outcome.finished.clone(),
        Err(_) => {
            let finished = compile()?;
            remember(db, input, &finished);
            finished
        }
    };
    tracing::info!(name: "cache", function = %finished.function.name, hit = found.is_ok());
    if let (Err(miss), Some(mut journal)) = (found, db.shared().journal()) {
        let link = if let Miss::Affected(it) = miss { it.link(&finished.function) } else { None };
        journal.miss(finished.function.name, link);
    }
    let mut tally = db.shared().cache_tally.lock();
    match found {
        Ok(_) => tally.hits += 1,
        Err(Miss::New) => tally.new += 1,
        Err(Miss::Affected(_)) => tally.affected += 1,
        Err(Miss::Lost) => tally.lost += 1,
    }
    Some(finished)
}

/// Stores a result with its trace. `None` if it may not be stored.
fn remember(db: &dyn Database, input: Global, finished: &Finished) -> Option<()> {
    if finished.diagnostics.iter().any(|found| found.code == INTERNAL_ERROR) {
        return None;
    }
    let _span = tracing::info_span!("cache", what = "functions").entered();
    let pipeline = settings(db).pipeline(db);
    let summarized =
        optimizations_end(pipeline).and_then(|end| summarized(db, input, end).as_ref());
    let positions = first_cached_position(pipeline)..pipeline.len();
    let of_passes = positions.flat_map(|position| questions(db, input, position));
    let of_summary = summarized.into_iter().flat_map(|(_, questions)| questions);
    let mut seen = FxHashSet::default();
    let mut facts = Vec::new();
    for &question in of_passes.chain(of_summary) {
        if seen.insert(question) {
            // A question that cannot be asked again keeps the result out of the cache.
            facts.push((question, question.ask(db)?));
        }
    }
    let optimized =
        before(db, input, optimizations_end(pipeline).unwrap_or(pipeline.len()))?.clone();
    let outcome = Outcome {
        finished: finished.clone(),
        optimized,
        summary: summarized.map(|&(summary, _)| summary),
    };
    db.shared().function_cache.get()?.add(key(db, input)?, facts, outcome);
    Some(())
}
