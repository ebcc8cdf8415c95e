//! What passes learn of the rest of the module, noted so that it can be checked later.
//!
//! A pass sees nothing but its function and its [`Context`]. So while the function and these facts
//! are the same, in whatever module, so is the result.

use std::sync::Arc;

use macro_rules_attribute::apply;

use serde::{Deserialize, Serialize};

use super::super::callees::{self, SeenAt};
use super::super::inputs::{global, header_unlike, settings, variable_named};
use super::super::steps::PassContext;
use super::super::why::query;
use super::super::{Database, Fact, Global, Link};
use super::question_log::QuestionLog;
use crate::cache::Key;
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, ImplicitArg, Signature, Symbol, Target, Type, Variable};
use crate::passes::lower::{self, LoweringContext, PhaseInputs, Uses};
use crate::passes::optimize::{Callees, Effects, Inlinable};
use crate::passes::{Context, Header, Remark};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    Header(Symbol),
    HeaderUnlike(Symbol, Signature),
    Variable(Symbol),
    Effects(Symbol, SeenAt),
    Inlinable(Symbol, SeenAt),
    Body(Symbol, SeenAt),
    Uses(Symbol),
    /// About other functions halfway through the pipeline, which no stored result can answer.
    Unrepeatable,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Header(Option<Header>),
    Effects(Option<(Type, Effects)>),
    Inlinable(Option<Inlinable>),
    Digest(Option<Key>),
    Uses(Uses),
}

impl Question {
    /// How the passes that made `result` used the answer.
    pub fn link(self, result: &Function) -> Option<Link> {
        let is_inlined = |name| result.sites.iter().any(|site| site.callee == name);
        let (fact, name) = match self {
            Question::Header(name)
            | Question::HeaderUnlike(name, _)
            | Question::Variable(name)
            | Question::Uses(name) => (Fact::Input, name),
            Question::Effects(name, _) => (Fact::Effects, name),
            Question::Inlinable(name, _) => (Fact::Inlinable, name),
            Question::Body(name, _) if is_inlined(name) => (Fact::Inlined, name),
            Question::Body(name, _) => (Fact::Body, name),
            Question::Unrepeatable => return None,
        };
        Some(Link { fact, subject: Some(name) })
    }

    pub fn ask(self, db: &dyn Database) -> Option<Answer> {
        Some(match self {
            Question::Header(name) => Answer::Header(*global(db, name).header(db)),
            Question::HeaderUnlike(name, signature) => {
                Answer::Header(header_unlike(db, settings(db), name, signature))
            }
            Question::Variable(name) => Answer::Digest(
                variable_named(db, settings(db), name)
                    .as_ref()
                    .and_then(|_| variable_digest(db, global(db, name))),
            ),
            Question::Effects(name, end) => Answer::Effects(callees::effects(db, name, end)),
            Question::Inlinable(name, end) => {
                let callee = callees::definition(db, name, end);
                Answer::Inlinable(callee.and_then(|(it, end)| callees::inlinable(db, it, end)))
            }
            Question::Body(name, end) => {
                let callee = callees::definition(db, name, end);
                Answer::Digest(callee.and_then(|(it, end)| body_digest(db, it, end)))
            }
            Question::Uses(name) => Answer::Uses(*global(db, name).uses(db)),
            Question::Unrepeatable => return None,
        })
    }
}

#[apply(query!)]
#[fact(Input)]
#[salsa::tracked(returns(copy))]
pub fn variable_digest(db: &dyn Database, input: Global) -> Option<Key> {
    input.variable(db).as_ref().map(Key::of)
}

#[apply(query!)]
#[fact(Body)]
#[salsa::tracked(returns(copy))]
fn body_digest(db: &dyn Database, input: Global, end: usize) -> Option<Key> {
    Some(db.shared().function_cache.get()?.digest(callees::optimized(db, input, end).as_ref()?))
}

/// A pass's context, which lists each question in the order in which it first comes.
pub struct Recorder<'a> {
    inner: &'a PassContext<'a>,
    asked: QuestionLog<Question>,
}

impl<'a> Recorder<'a> {
    pub fn new(inner: &'a PassContext<'a>) -> Recorder<'a> {
        Recorder { inner, asked: QuestionLog::new() }
    }

    pub fn into_questions(self) -> Vec<Question> {
        self.asked.into_vec()
    }

    fn note(&self, question: Question) -> &'a PassContext<'a> {
        self.asked.note(question);
        self.inner
    }
}

// What is answered here without a note is part of the key.

impl Context for Recorder<'_> {
    fn target(&self) -> &Target {
        self.inner.target()
    }

    fn header(&self, function: Symbol) -> Option<Header> {
        self.note(Question::Header(function)).header(function)
    }

    fn header_unlike(&self, function: Symbol, signature: Signature) -> Option<Header> {
        self.note(Question::HeaderUnlike(function, signature)).header_unlike(function, signature)
    }

    fn variable(&self, name: Symbol) -> Option<&Arc<Variable>> {
        self.note(Question::Variable(name)).variable(name)
    }

    fn report(&self, diagnostic: Diagnostic) {
        self.inner.report(diagnostic);
    }

    fn wants(&self, remark: Remark) -> bool {
        self.inner.wants(remark)
    }

    fn remark(&self, remark: Diagnostic) {
        self.inner.remark(remark);
    }

    fn poll(&self) {
        self.inner.poll();
    }

    fn lowering(&self) -> &dyn LoweringContext {
        self
    }

    fn callees(&self) -> &dyn Callees {
        self
    }
}

impl Callees for Recorder<'_> {
    fn effects(&self, function: Symbol) -> Option<(Type, Effects)> {
        self.note(Question::Effects(function, self.inner.seen_at(function))).effects(function)
    }

    fn inlinable(&self, function: Symbol) -> Option<Inlinable> {
        self.note(Question::Inlinable(function, self.inner.seen_at(function))).inlinable(function)
    }

    fn can_call_back(&self, function: Symbol) -> bool {
        self.inner.can_call_back(function)
    }

    fn body(&self, function: Symbol) -> Option<&Arc<Function>> {
        self.note(Question::Body(function, self.inner.seen_at(function))).body(function)
    }
}

impl LoweringContext for Recorder<'_> {
    fn options(&self) -> &lower::Options {
        self.inner.options()
    }

    fn uses(&self, function: Symbol) -> Uses {
        self.note(Question::Uses(function)).uses(function)
    }

    fn input_has_implicit_params(&self) -> bool {
        self.inner.input_has_implicit_params()
    }

    fn signature(&self, definition: Symbol) -> Option<Signature> {
        self.note(Question::Unrepeatable).signature(definition)
    }

    fn propagated_args(&self, caller: &Function, callee: Symbol) -> &[ImplicitArg] {
        self.note(Question::Unrepeatable).propagated_args(caller, callee)
    }

    fn added_params(&self, function: Symbol) -> &[ImplicitArg] {
        self.note(Question::Unrepeatable).added_params(function)
    }

    fn phase_inputs(&self) -> Option<&PhaseInputs> {
        self.note(Question::Unrepeatable).phase_inputs()
    }

    fn freed_slots(&self) -> &std::collections::BTreeSet<u32> {
        self.note(Question::Unrepeatable).freed_slots()
    }
}
