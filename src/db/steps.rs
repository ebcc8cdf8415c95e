//! The one place that runs passes: each on each function is a query.

use std::cell::RefCell;
use std::sync::Arc;

use macro_rules_attribute::apply;

use super::body::Body;
use super::faults::Attempt;
use super::inputs::{global, header_unlike, settings, variable_named};
use super::recall::{self, Question, Recorder};
use super::why::query;
use super::{Database, Global, observe, poll};
use crate::back::llvm::Template;
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Signature, Symbol, Target, Variable};
use crate::passes::{Context, Header, Kind, Pass, Remark, lower, optimize};

/// A function after the whole pipeline.
#[derive(Clone, PartialEq, Eq)]
pub struct Finished {
    pub function: Arc<Function>,
    pub diagnostics: Vec<Diagnostic>,
    pub text: Arc<Template>,
}

impl Finished {
    pub(super) fn new(db: &dyn Database, function: Arc<Function>, found: Vec<Diagnostic>) -> Self {
        let _span = tracing::info_span!("template", function = %function.name).entered();
        let text = Template::new(&function, settings(db).target(db), *settings(db).dialect(db));
        Finished { function, diagnostics: found, text: Arc::new(text) }
    }
}

#[salsa::tracked]
pub fn finished(db: &dyn Database, input: Global) -> Option<Finished> {
    let is_definition = input.header(db).as_ref()?.is_definition;
    let stages = if is_definition { settings(db).pipeline(db).len() } else { 0 };
    recall::finished_or(db, input, || {
        after(db, input, stages).map(|(function, found)| Finished::new(db, function, found))
    })
}

/// A function after the lowering passes that can object to it, and what they report.
#[salsa::tracked]
pub fn lowered(db: &dyn Database, input: Global) -> Option<(Arc<Function>, Vec<Diagnostic>)> {
    let pipeline = settings(db).pipeline(db);
    let stages = if !input.header(db).as_ref()?.is_definition {
        0
    } else if settings(db).module_facts(db).phase_functions.is_empty() {
        pipeline.iter().take_while(|pass| pass.kind == Kind::Lower).count()
    } else {
        // The phases of a shader are lowered among the optimisations.
        pipeline.iter().rposition(|pass| pass.kind == Kind::Lower).map_or(0, |last| last + 1)
    };
    after(db, input, stages)
}

pub(super) fn after(
    db: &dyn Database,
    input: Global,
    stages: usize,
) -> Option<(Arc<Function>, Vec<Diagnostic>)> {
    let mut diagnostics = Vec::new();
    for stage in 0..stages {
        diagnostics.extend_from_slice(&step(db, input, stage).as_ref()?.diagnostics);
    }
    // What one pass cannot lower stays in place, where later passes object to it again.
    let mut seen = rustc_hash::FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
    Some((before(db, input, stages)?.clone(), diagnostics))
}

/// A function as pass number `stage` of the pipeline finds it. A [frugal](super::Db::be_frugal)
/// database cannot be asked for a stage between two optimisations.
pub fn before(db: &dyn Database, input: Global, stage: usize) -> Option<&Arc<Function>> {
    match stage.checked_sub(1) {
        Some(previous) => step(db, input, previous).as_ref().map(|step| step.body.kept()),
        None => input.function(db).as_ref(),
    }
}

/// What the passes chose not to do to a definition, and why. Empty unless the recipe asks.
pub fn remarks(db: &dyn Database, input: Global) -> Vec<Diagnostic> {
    let end = settings(db).pipeline(db).len();
    let steps = (0..end).filter_map(|stage| step(db, input, stage).as_ref());
    let mut remarks: Vec<_> = steps.flat_map(|step| step.remarks.iter().cloned()).collect();
    // Promotion is tried again and again, so only what is left at the end counts.
    if let Some(function) = before(db, input, end)
        && settings(db).pipeline(db).iter().any(|pass| pass.name == optimize::SROA)
    {
        let context = PassContext::new(db, input, end - 1, function);
        optimize::unpromoted::remark(function, &context);
        remarks.extend(context.remarks.into_inner());
    }
    remarks
}

/// What pass number `stage` asked about the rest of the module, if the disk cache is in use.
pub(super) fn questions(db: &dyn Database, input: Global, stage: usize) -> &[Question] {
    step(db, input, stage).as_ref().map_or(&[], |step| &step.questions)
}

#[derive(Clone, PartialEq)]
struct Step {
    body: Body,
    diagnostics: Vec<Diagnostic>,
    remarks: Vec<Diagnostic>,
    /// The last stage that changed the function.
    changed_at: Option<usize>,
    questions: Vec<Question>,
}

#[apply(query!)]
#[fact(Code)]
#[salsa::tracked]
fn step(db: &dyn Database, input: Global, stage: usize) -> Option<Step> {
    poll(db);
    let pipeline = settings(db).pipeline(db);
    let (pass, earlier) = pipeline.get(..=stage)?.split_last()?;
    let previous = match stage.checked_sub(1) {
        Some(previous) => Some(step(db, input, previous).as_ref()?),
        None => None,
    };
    let (mut function, mut changed_at) = match previous {
        Some(previous) => (previous.body.lend(), previous.changed_at),
        None => (input.function(db).clone()?, None),
    };
    let (mut diagnostics, mut remarks, mut questions) = Default::default();
    // An optimisation has nothing to find in its own result.
    let has_seen_it = || earlier[changed_at.unwrap_or(0)..].contains(pass);
    let is_cut_off = || !settings(db).probes(db).allows(stage, function.name);
    if !function.is_definition()
        || pass.kind == Kind::Optimize
            && (has_seen_it() || !optimize::may_change(&function) || is_cut_off())
    {
        observe::skip(db, input, stage);
    } else {
        db.shared().recompiled.lock().insert(function.name);
        let run = observe::Run::start(db, input, stage, pass, &function);
        let context = PassContext::new(db, input, stage, &function);
        let recorder = settings(db).cache_key(db).map(|_| Recorder::new(&context));
        let changed = context.run(pass, recorder.as_ref().map_or(&context, |it| it));
        run.finish(changed.as_ref().unwrap_or(&function));
        questions = recorder.map(Recorder::into_questions).unwrap_or_default();
        (diagnostics, remarks) = (context.reports.into_inner(), context.remarks.into_inner());
        if let Some(changed) = changed {
            (function, changed_at) = (Arc::new(changed), Some(stage));
        }
    }
    // Only now, as a query that unwinds is run again.
    previous.inspect(|previous| previous.body.release());
    let optimizes = |stage| pipeline.get(stage).is_some_and(|it: &&Pass| it.kind == Kind::Optimize);
    let is_passing = db.shared().is_frugal() && optimizes(stage) && optimizes(stage + 1);
    let body = if is_passing { Body::passing(function) } else { Body::Kept(function) };
    Some(Step { body, diagnostics, remarks, changed_at, questions })
}

/// One run of one pass on one function.
pub struct PassContext<'db> {
    pub db: &'db dyn Database,
    pub input: Global,
    pub stage: usize,
    pub function: &'db Function,
    target: &'db Target,
    reports: RefCell<Vec<Diagnostic>>,
    remarks: RefCell<Vec<Diagnostic>>,
}

impl<'db> PassContext<'db> {
    pub fn new(
        db: &'db dyn Database,
        input: Global,
        stage: usize,
        function: &'db Function,
    ) -> Self {
        let target = settings(db).target(db);
        let (reports, remarks) = Default::default();
        PassContext { db, input, stage, function, target, reports, remarks }
    }

    /// A pass that panics or breaks the function changes nothing, and is reported.
    fn run(&self, pass: &Pass, context: &dyn Context) -> Option<Function> {
        let attempt = Attempt { db: self.db, pass: pass.name, function: self.function.name };
        let result = attempt.run(|| (pass.run)(self.function, context)).transpose()?;
        let verified = result.and_then(|changed| attempt.verify(&changed).map(|()| changed));
        verified.map_err(|fault| self.report(*fault)).ok()
    }
}

impl Context for PassContext<'_> {
    fn target(&self) -> &Target {
        self.target
    }

    fn header(&self, function: Symbol) -> Option<Header> {
        *global(self.db, function).header(self.db)
    }

    fn header_unlike(&self, function: Symbol, signature: Signature) -> Option<Header> {
        header_unlike(self.db, settings(self.db), function, signature)
    }

    fn variable(&self, name: Symbol) -> Option<&Arc<Variable>> {
        variable_named(self.db, settings(self.db), name).as_ref()
    }

    fn report(&self, diagnostic: Diagnostic) {
        self.reports.borrow_mut().push(diagnostic);
    }

    fn wants(&self, remark: Remark) -> bool {
        settings(self.db).probes(self.db).remarks.contains(&remark)
    }

    fn remark(&self, remark: Diagnostic) {
        self.remarks.borrow_mut().push(remark);
    }

    fn poll(&self) {
        poll(self.db);
    }

    fn lowering(&self) -> &dyn lower::LoweringContext {
        self
    }

    fn callees(&self) -> &dyn optimize::Callees {
        self
    }
}
