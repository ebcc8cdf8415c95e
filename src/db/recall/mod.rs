//! Taking a function's result from the disk cache, in place of running the passes.
//!
//! The key is the function and the settings. It leads to traces of earlier runs, and a run counts
//! if each of its questions still has the same answer. Asking them makes them dependencies, so a
//! recalled result follows edits as a computed one does.

mod accesses;
mod facts;
mod parses;
mod shelf;

use std::sync::Arc;

use macro_rules_attribute::apply;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub(super) use self::accesses::{Accesses, Surroundings, accesses_or};
pub(super) use self::facts::{Question, Recorder};
pub use self::shelf::Shelf;
use self::shelf::{Entries, Outcome, Summary, Trace};
use super::callees::find_inlinable;
use super::inputs::settings;
use super::steps::{Finished, PassContext, after, before, questions};
use super::why::query;
use super::{Database, Db, Global};
use crate::cache::Key;
use crate::diagnostic::INTERNAL_ERROR;
use crate::ir::Function;
use crate::passes::lower::implicit;
use crate::passes::optimize::Effects;
use crate::passes::{Kind, Pass};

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
    pub fn use_shelf(&self, shelf: Arc<Shelf>) {
        self.shared.shelf.get_or_init(|| shelf);
    }

    /// Whether a finished function came from the cache.
    pub fn is_recalled(&self, input: Global) -> bool {
        settings(self).cache_key(self).is_some() && matches!(recalled(self, input), Some(Ok(_)))
    }

    /// `None` if a function's result is not stored. Ask for callees first.
    pub fn entries(&self, input: Global) -> Option<Entries> {
        Some(Entries { traces: key(self, input)?, accesses: accesses::place(self, input) })
    }

    pub fn shelf(&self) -> Option<&Shelf> {
        self.shared.shelf.get().map(Arc::as_ref)
    }

    pub fn take_tally(&self) -> FunctionTally {
        std::mem::take(&mut self.shared.recalls.lock())
    }
}

/// The first stage whose work is stored. The lowering before it reads other functions as it goes.
fn first_stage(pipeline: &[&Pass]) -> usize {
    let lowering = pipeline.iter().take_while(|pass| pass.kind == Kind::Lower).count();
    let is_shared =
        |pass: &&Pass| [implicit::PROPAGATE, implicit::ADD_PARAMETERS].contains(&pass.name);
    pipeline[..lowering].iter().rposition(is_shared).map_or(0, |last| last + 1)
}

/// The stage after the last optimisation.
fn last_horizon(pipeline: &[&Pass]) -> Option<usize> {
    Some(pipeline.iter().rposition(|pass| pass.kind == Kind::Optimize)? + 1)
}

/// Where a definition's traces are; `None` if the cache is not in use.
#[apply(query!)]
#[fact(Input)]
#[salsa::tracked(returns(copy))]
fn key(db: &dyn Database, input: Global) -> Option<Key> {
    let settings_key = (*settings(db).cache_key(db))?;
    input.header(db).filter(|header| header.is_definition)?;
    let (function, diagnostics) = after(db, input, first_stage(settings(db).pipeline(db)))?;
    let digest = db.shared().shelf.get()?.digest(&function);
    Some(Key::of(&(settings_key, input.cycle(db), digest, diagnostics)))
}

#[apply(query!)]
#[fact(Code)]
#[salsa::tracked]
fn recalled(db: &dyn Database, input: Global) -> Option<Result<Arc<Outcome>, Miss>> {
    let (key, shelf) = (key(db, input)?, db.shared().shelf.get()?);
    let traces = shelf.traces(key);
    // In order, and no further than the first difference: the passes would have asked just that.
    let objection = |trace: &Trace| {
        trace.facts.iter().find(|fact| fact.0.ask(db) != Some(fact.1)).map(|fact| fact.0)
    };
    Some(match traces.iter().find(|trace| objection(trace).is_none()) {
        Some(trace) => {
            let finish = |function, diagnostics| Finished::new(db, function, diagnostics);
            shelf.outcome(trace.outcome, finish).ok_or(Miss::Lost)
        }
        None => Err(traces.first().and_then(|it| objection(it)).map_or(Miss::New, Miss::Affected)),
    })
}

/// Whether the cache holds functions as the passes before stage `end` leave them.
fn is_stored_stage(db: &dyn Database, end: usize) -> bool {
    settings(db).cache_key(db).is_some() && last_horizon(settings(db).pipeline(db)) == Some(end)
}

/// A function as the optimisations before stage `end` leave it, if the cache has that.
pub(super) fn optimized(db: &dyn Database, input: Global, end: usize) -> Option<Arc<Function>> {
    is_stored_stage(db, end).then_some(())?;
    Some(recalled(db, input).as_ref()?.as_ref().ok()?.optimized.clone())
}

/// The summary of a function at stage `end`, if that goes through the cache.
pub(super) fn summary(db: &dyn Database, input: Global, end: usize) -> Option<Summary> {
    is_stored_stage(db, end).then_some(())?;
    match recalled(db, input).as_ref()? {
        Ok(outcome) => outcome.summary,
        Err(_) => summarized(db, input, end).as_ref().map(|found| found.0),
    }
}

/// The summary to store, and the questions that it took. A kernel is hardly ever called.
#[apply(query!)]
#[fact(Code)]
#[salsa::tracked]
fn summarized(db: &dyn Database, input: Global, end: usize) -> Option<(Summary, Vec<Question>)> {
    let function = before(db, input, end).filter(|it| !it.signature.is_kernel())?;
    let context = PassContext::new(db, input, end - 1, function);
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
    let Some(found) = settings(db).cache_key(db).and_then(|_| recalled(db, input).as_ref()) else {
        return compile();
    };
    let finished = match found {
        Ok(outcome) => outcome.finished.clone(),
        Err(_) => compile().inspect(|finished| _ = remember(db, input, finished))?,
    };
    tracing::info!(name: "cache", function = %finished.function.name, hit = found.is_ok());
    if let (Err(miss), Some(mut journal)) = (found, db.shared().journal()) {
        let link = if let Miss::Affected(it) = miss { it.link(&finished.function) } else { None };
        journal.miss(finished.function.name, link);
    }
    let mut tally = db.shared().recalls.lock();
    match found {
        Ok(_) => tally.hits += 1,
        Err(Miss::New) => tally.new += 1,
        Err(Miss::Affected(_)) => tally.affected += 1,
        Err(Miss::Lost) => tally.lost += 1,
    }
    Some(finished)
}

fn remember(db: &dyn Database, input: Global, finished: &Finished) -> Option<()> {
    finished.diagnostics.iter().all(|found| found.code != INTERNAL_ERROR).then_some(())?;
    let _span = tracing::info_span!("cache", what = "functions").entered();
    let (pipeline, mut seen) = (settings(db).pipeline(db), FxHashSet::default());
    let summarized = last_horizon(pipeline).and_then(|end| summarized(db, input, end).as_ref());
    let facts = (first_stage(pipeline)..pipeline.len())
        .flat_map(|stage| questions(db, input, stage))
        .chain(summarized.into_iter().flat_map(|found| &found.1))
        .filter(|question| seen.insert(*question))
        .map(|&question| Some((question, question.ask(db)?)))
        .collect::<Option<_>>()?;
    let optimized = before(db, input, last_horizon(pipeline).unwrap_or(pipeline.len()))?.clone();
    let outcome =
        Outcome { finished: finished.clone(), optimized, summary: summarized.map(|found| found.0) };
    db.shared().shelf.get()?.add(key(db, input)?, facts, outcome);
    Some(())
}
