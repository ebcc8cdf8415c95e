//! Sharing the lints' dearest summary between the modules of a batch, and with later batches.
//!
//! It works as the cache of the passes' results does. A lint sees nothing but its function and its
//! [`LintContext`]. So a summary is kept with the questions that were asked for it and their
//! answers, and it holds in any module that gives the same answers. The answer about a callee is a
//! digest of its summary, so a change to a callee that leaves that equal goes no further.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::super::inputs::{global, settings};
use super::super::{Database, Global};
use super::FunctionCache;
use super::facts::variable_digest;
use super::question_log::QuestionLog;
use crate::builtins::Scope;
use crate::cache::{Key, Kind};
use crate::ir::{Function, Symbol, Target, Variable};
use crate::lints::{DivergenceSummary, LintContext, MemorySummary, TransferFunction};

/// A function of fewer instructions is linted sooner than its summary is read from the disk.
const MIN_STORED_SIZE: usize = 64;
/// How many summaries of one function are kept in memory. The disk has only the latest.
const MAX_TRACES: usize = 16;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedSummary {
    pub memory: Option<Arc<MemorySummary>>,
    /// Of `memory`. Only a batch has it.
    digest: Option<Key>,
}

/// What a function's lints see.
pub struct Surroundings<'a> {
    pub context: &'a dyn LintContext,
    /// What stands behind [`LintContext::memory`].
    pub callee: &'a dyn Fn(Symbol) -> Option<&'a SharedSummary>,
}

/// A summary, and what the lints asked while they made it.
#[derive(Serialize, Deserialize)]
pub(super) struct LintTrace {
    facts: Vec<(LintQuestion, LintAnswer)>,
    summary: SharedSummary,
}

/// The newest comes first.
pub(super) type LintTraces = Arc<[Arc<LintTrace>]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum LintQuestion {
    IsDefined(Symbol),
    Variable(Symbol),
    Memory(Symbol),
    Synchronizes(Symbol),
    /// About a summary that has no digest.
    Unrepeatable,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum LintAnswer {
    Bool(bool),
    Digest(Option<Key>),
}

/// A function's summary from another module, or else from `make`. Ask for callees first.
pub fn summary_or(
    db: &dyn Database,
    input: Global,
    surroundings: Surroundings,
    make: impl FnOnce(&dyn LintContext) -> Option<MemorySummary>,
) -> SharedSummary {
    let Some(traces) = TraceList::of(db, input) else {
        return SharedSummary { memory: make(surroundings.context).map(Arc::new), digest: None };
    };
    // In order, and no further than the first difference: the lints would have asked just that.
    let holds = |trace: &LintTrace| {
        trace.facts.iter().all(|&(question, answer)| surroundings.ask(db, question) == Some(answer))
    };
    if let Some(trace) = traces.find(holds) {
        return trace.summary.clone();
    }

    let recorder = LintRecorder::new(surroundings.context);
    let memory = make(&recorder).map(Arc::new);
    let summary = SharedSummary { digest: Some(Key::of(&memory)), memory };
    let with_answer = |question| Some((question, surroundings.ask(db, question)?));
    if let Some(facts) = recorder.into_questions().into_iter().map(with_answer).collect() {
        traces.add(LintTrace { facts, summary: summary.clone() });
    }
    summary
}

/// Where on the disk a function's latest trace is.
pub(super) fn place(db: &dyn Database, input: Global) -> Option<Key> {
    if !is_stored(input.function(db).as_ref()?) {
        return None;
    }
    Some(TraceList::of(db, input)?.key)
}

fn is_stored(function: &Function) -> bool {
    function.inst_count() >= MIN_STORED_SIZE
}

/// The traces of one function under the present settings.
struct TraceList<'a> {
    cache: &'a FunctionCache,
    function: &'a Function,
    key: Key,
}

impl<'a> TraceList<'a> {
    /// `None` outside a batch.
    fn of(db: &'a dyn Database, input: Global) -> Option<TraceList<'a>> {
        let cache = db.shared().function_cache.get().filter(|it| it.lint_traces.is_some())?;
        let function = input.function(db).as_ref()?;
        let key = Key::of(&("lints", (*settings(db).cache_key(db))?, cache.digest(function)));
        Some(TraceList { cache, function, key })
    }

    fn in_memory(&self) -> Option<LintTraces> {
        self.cache.lint_traces.as_ref()?.get(&self.key)
    }

    fn find(&self, holds: impl Fn(&LintTrace) -> bool) -> Option<Arc<LintTrace>> {
        let in_memory = self.in_memory().unwrap_or_default();
        if let Some(trace) = in_memory.iter().find(|trace| holds(trace)) {
            return Some(trace.clone());
        }
        if !is_stored(self.function) {
            return None;
        }
        let trace = Arc::new(self.cache.cache().get::<LintTrace>(self.key).filter(holds)?);
        self.keep_in_memory(trace.clone());
        Some(trace)
    }

    fn add(&self, trace: LintTrace) {
        if is_stored(self.function) {
            self.cache.cache().put(self.key, Kind::Analysis, &trace);
        }
        self.keep_in_memory(Arc::new(trace));
    }

    /// If two threads do this at once, one trace is lost, which costs only time.
    fn keep_in_memory(&self, trace: Arc<LintTrace>) {
        let Some(recent) = &self.cache.lint_traces else { return };
        let older = self.in_memory().unwrap_or_default();
        let traces: LintTraces =
            std::iter::once(trace).chain(older.iter().cloned()).take(MAX_TRACES).collect();
        let bytes_of_one = 512 + self.function.inst_count() * 8;
        let bytes = traces.len() * bytes_of_one;
        recent.insert(self.key, traces, bytes);
    }
}

impl Surroundings<'_> {
    fn ask(&self, db: &dyn Database, question: LintQuestion) -> Option<LintAnswer> {
        use LintAnswer::{Bool, Digest};
        Some(match question {
            LintQuestion::IsDefined(name) => Bool(self.context.is_defined(name)),
            LintQuestion::Variable(name) => Digest(variable_digest(db, global(db, name))),
            LintQuestion::Memory(name) => Digest((self.callee)(name).and_then(|it| it.digest)),
            LintQuestion::Synchronizes(name) => Bool(self.context.synchronizes(name)),
            LintQuestion::Unrepeatable => return None,
        })
    }
}

/// A lint's context, which lists each question in the order in which it first comes.
struct LintRecorder<'a> {
    inner: &'a dyn LintContext,
    questions: QuestionLog<LintQuestion>,
}

impl<'a> LintRecorder<'a> {
    fn new(inner: &'a dyn LintContext) -> LintRecorder<'a> {
        LintRecorder { inner, questions: QuestionLog::new() }
    }

    fn into_questions(self) -> Vec<LintQuestion> {
        self.questions.into_vec()
    }

    fn note(&self, question: LintQuestion) -> &'a dyn LintContext {
        self.questions.note(question);
        self.inner
    }
}

impl LintContext for LintRecorder<'_> {
    /// It is part of the key.
    fn target(&self) -> &Target {
        self.inner.target()
    }

    fn is_defined(&self, function: Symbol) -> bool {
        self.note(LintQuestion::IsDefined(function)).is_defined(function)
    }

    fn variable(&self, name: Symbol) -> Option<&Variable> {
        self.note(LintQuestion::Variable(name)).variable(name)
    }

    fn memory(&self, function: Symbol) -> Option<&MemorySummary> {
        self.note(LintQuestion::Memory(function)).memory(function)
    }

    fn synchronizes(&self, function: Symbol) -> bool {
        self.note(LintQuestion::Synchronizes(function)).synchronizes(function)
    }

    fn divergence(&self, function: Symbol) -> Option<&DivergenceSummary> {
        self.note(LintQuestion::Unrepeatable).divergence(function)
    }

    fn transfer(&self, function: Symbol, scope: Scope) -> Option<&TransferFunction> {
        self.note(LintQuestion::Unrepeatable).transfer(function, scope)
    }

    fn poll(&self) {
        self.inner.poll();
    }
}
