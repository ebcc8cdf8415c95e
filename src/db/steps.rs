//! The one place that runs passes: each on each function is a query.

use std::cell::RefCell;
use std::sync::Arc;

use macro_rules_attribute::apply;

use super::body::Body;
use super::cached::{self, Question, Recorder};
use super::faults::Attempt;
use super::inputs::{global, header_unlike, settings, variable_named};
use super::why::query;
use super::{Database, Global, observe, poll};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Signature, Symbol, Target, Variable};
use crate::passes::{Context, Header, Kind, Pass, Remark, lower, optimize};

/// A function after some passes, and what they reported.
#[derive(Clone, PartialEq, Eq)]
pub struct Finished {
    pub function: Arc<Function>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A function after all the passes of the stage.
#[salsa::tracked]
pub fn finished(db: &dyn Database, input: Global) -> Option<Finished> {
    let is_definition = input.header(db).as_ref()?.is_definition;
    let count = if is_definition { settings(db).pipeline(db).len() } else { 0 };
    cached::finished_or(db, input, || after(db, input, count))
}

/// A function after the lowering passes that can object to it.
#[salsa::tracked]
pub fn checked(db: &dyn Database, input: Global) -> Option<Finished> {
    let pipeline = settings(db).pipeline(db);
    let count = if !input.header(db).as_ref()?.is_definition {
        0
    } else if settings(db).module_facts(db).phase_functions.is_empty() {
        pipeline.iter().take_while(|pass| pass.kind == Kind::Lower).count()
    } else {
        // The phases of a shader are lowered among the optimisations.
        pipeline.iter().rposition(|pass| pass.kind == Kind::Lower).map_or(0, |last| last + 1)
    };
    after(db, input, count)
}

/// A function after the first `count` passes.
pub(super) fn after(db: &dyn Database, input: Global, count: usize) -> Option<Finished> {
    let mut diagnostics = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for position in 0..count {
        // What one pass cannot lower stays in place, where later passes object to it again.
        for diagnostic in &step(db, input, position).as_ref()?.diagnostics {
            if seen.insert(diagnostic) {
                diagnostics.push(diagnostic.clone());
            }
        }
    }
    Some(Finished { function: before(db, input, count)?.clone(), diagnostics })
}

/// A function as the pass at `position` finds it. A database for
/// [one build](super::Db::serve_one_build) cannot be asked for it between two optimisations.
pub fn before(db: &dyn Database, input: Global, position: usize) -> Option<&Arc<Function>> {
    match position.checked_sub(1) {
        Some(previous) => step(db, input, previous).as_ref().map(|step| step.body.kept()),
        None => input.function(db).as_ref(),
    }
}

/// What the stage's passes chose not to do to a definition, and why; and what the `closing` passes
/// have to say of its result. Empty unless the recipe asks.
pub fn remarks(db: &dyn Database, input: Global, closing: &[&Pass]) -> Vec<Diagnostic> {
    let end = settings(db).pipeline(db).len();
    let steps = (0..end).filter_map(|position| step(db, input, position).as_ref());
    let mut remarks: Vec<_> = steps.flat_map(|step| step.remarks.iter().cloned()).collect();
    let Some(function) = before(db, input, end) else { return remarks };
    for (position, pass) in closing.iter().enumerate() {
        let runs_again = closing[position + 1..].contains(pass);
        if let Some(remark) = pass.closing_remarks().filter(|_| !runs_again) {
            let context = PassContext::at(db, input, end.saturating_sub(1), function);
            remark(function, &context);
            remarks.extend(context.remarks.into_inner());
        }
    }
    remarks
}

/// What the pass at `position` asked about the rest of the module, if the disk cache is in use.
pub(super) fn questions(db: &dyn Database, input: Global, position: usize) -> &[Question] {
    step(db, input, position).as_ref().map_or(&[], |step| &step.questions)
}

#[derive(Clone, PartialEq)]
struct Step {
    body: Body,
    diagnostics: Vec<Diagnostic>,
    remarks: Vec<Diagnostic>,
    /// The last position that changed the function.
    changed_at: Option<usize>,
    questions: Vec<Question>,
}

#[apply(query!)]
#[fact(Code)]
#[salsa::tracked]
fn step(db: &dyn Database, input: Global, position: usize) -> Option<Step> {
    poll(db);
    let pipeline = settings(db).pipeline(db);
    let (pass, earlier) = pipeline.get(..=position)?.split_last()?;
    let previous = match position.checked_sub(1) {
        Some(previous) => Some(step(db, input, previous).as_ref()?),
        None => None,
    };
    let (function, changed_at) = match previous {
        Some(previous) => (previous.body.lend(), previous.changed_at),
        None => (input.function(db).clone()?, None),
    };

    // An optimisation has nothing to find in its own result.
    let has_seen_it = || earlier[changed_at.unwrap_or(0)..].contains(pass);
    let is_cut_off = || !settings(db).probes(db).allows(position, function.name);
    let is_skipped = !function.is_definition()
        || pass.kind == Kind::Optimize
            && (has_seen_it() || !optimize::may_change(&function) || is_cut_off());
    let outcome = if is_skipped {
        observe::skip(db, input, position);
        PassOutcome::default()
    } else {
        run_pass(db, input, position, pass, &function)
    };
    // Only now, as a query that unwinds is run again.
    if let Some(previous) = previous {
        previous.body.release();
    }

    let PassOutcome { changed, diagnostics, remarks, questions } = outcome;
    let (function, changed_at) = match changed {
        Some(changed) => (Arc::new(changed), Some(position)),
        None => (function, changed_at),
    };
    let optimizes = |at: usize| pipeline.get(at).is_some_and(|pass| pass.kind == Kind::Optimize);
    let is_passing =
        db.shared().serves_one_build() && optimizes(position) && optimizes(position + 1);
    let body = if is_passing { Body::passing(function) } else { Body::Kept(function) };
    Some(Step { body, diagnostics, remarks, changed_at, questions })
}

#[derive(Default)]
struct PassOutcome {
    changed: Option<Function>,
    diagnostics: Vec<Diagnostic>,
    remarks: Vec<Diagnostic>,
    questions: Vec<Question>,
}

/// A pass that panics or breaks the function changes nothing, and is reported.
fn run_pass(
    db: &dyn Database,
    input: Global,
    position: usize,
    pass: &Pass,
    function: &Function,
) -> PassOutcome {
    db.shared().recompiled.lock().insert(function.name);
    let observed = observe::PassRun::start(db, input, position, pass, function);
    let context = PassContext::at(db, input, position, function);
    let recorder = settings(db).cache_key(db).map(|_| Recorder::new(&context));
    let changed = context.run(pass, recorder.as_ref().map_or(&context, |recorder| recorder));
    observed.finish(changed.as_ref().unwrap_or(function));
    PassOutcome {
        changed,
        questions: recorder.map(Recorder::into_questions).unwrap_or_default(),
        diagnostics: context.reports.into_inner(),
        remarks: context.remarks.into_inner(),
    }
}

/// One run of one pass on one function.
pub struct PassContext<'db> {
    pub db: &'db dyn Database,
    pub input: Global,
    /// The pass's place in its stage. A query of a module pass has none.
    pub position: Option<usize>,
    pub function: &'db Function,
    target: &'db Target,
    reports: RefCell<Vec<Diagnostic>>,
    remarks: RefCell<Vec<Diagnostic>>,
}

impl<'db> PassContext<'db> {
    /// For the pass at `position` of a stage of functions.
    pub fn at(
        db: &'db dyn Database,
        input: Global,
        position: usize,
        function: &'db Function,
    ) -> Self {
        PassContext { position: Some(position), ..PassContext::on_input(db, input, function) }
    }

    /// For a query of a module pass, which sees other functions as the stage got them.
    pub fn on_input(db: &'db dyn Database, input: Global, function: &'db Function) -> Self {
        PassContext {
            db,
            input,
            position: None,
            function,
            target: settings(db).target(db),
            reports: RefCell::default(),
            remarks: RefCell::default(),
        }
    }

    fn run(&self, pass: &Pass, context: &dyn Context) -> Option<Function> {
        let attempt = Attempt { db: self.db, pass: pass.name, function: self.function.name };
        let run = pass.function_part().expect("a stage of functions has only such passes");
        let result = attempt.run(|| run(self.function, context)).transpose()?;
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
