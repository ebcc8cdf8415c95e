//! The backward search: a worklist of questions of the form "do all work-items agree on this?".
//!
//! To *visit* a question is to *ask* those on which it depends, or to record a cause. The search is
//! breadth first, so the nearest cause is found first. Questions from which no cause was reached
//! are remembered as uniform for later searches.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::causes::{CallerInput, Causes, DivergenceSource};
use super::expansion::{IdExpansion, Subject};
use super::fields::{FieldId, PrivateFields};
use crate::analysis::LoopId;
use crate::analysis::ssa::Def;
use crate::builtins::Scope;
use crate::ir::*;
use crate::lints::kernels::may_be_launched;
use crate::lints::model::{FunctionModel, SsaValue};
use crate::lints::symbolic::Guards;

/// How often a question is asked again under other guards, as several modes may choose one value.
const MAX_REPEATS: usize = 4;

/// What the work-items may or may not agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Question {
    /// A value, or one lane of it.
    Value { value: SsaValue, lane: Option<u32> },
    /// The quotient within a division, a remainder, a shift or a mask.
    Quotient(InstId),
    /// The unknowns in the formula of a call's result.
    UnknownsOfResult(InstId),
    /// Which alternative a phi or a `select` takes.
    Choice(SsaValue),
    /// What a field of private memory holds after a definition.
    Field(FieldId, Def),
    /// Which way a block's terminator goes.
    Branch(BlockId),
    /// In which iteration a loop ends.
    LoopExit(LoopId),
}

/// Answers questions about one function, for the groups of one scope.
pub struct Uniformity<'a> {
    pub(super) model: &'a FunctionModel<'a>,
    pub(super) scope: Scope,
    pub(super) fields: PrivateFields<'a>,

    // These are kept from one search to the next.
    known_uniform: FxHashSet<Question>,
    pub(super) expansions: FxHashMap<Subject, Option<Rc<IdExpansion>>>,
    pub(super) guards_of_blocks: FxHashMap<BlockId, Option<Guards>>,
    pub(super) changes_in_loop: FxHashMap<(SsaValue, LoopId), bool>,

    search: SearchState,
}

/// The state of one search.
#[derive(Default)]
struct SearchState {
    /// With the guards under which each was asked.
    asked: FxHashMap<Question, SmallVec<[Guards; 1]>>,
    open: VecDeque<(Question, Guards)>,
    /// What must hold of the parameters for the present question to matter.
    guards: Guards,
    found: Causes,
}

impl<'a> Uniformity<'a> {
    pub fn new(model: &'a FunctionModel<'a>, scope: Scope) -> Uniformity<'a> {
        Uniformity {
            model,
            scope,
            fields: PrivateFields::new(model),
            known_uniform: FxHashSet::default(),
            expansions: FxHashMap::default(),
            guards_of_blocks: FxHashMap::default(),
            changes_in_loop: FxHashMap::default(),
            search: SearchState::default(),
        }
    }

    /// Why work-items may go different ways at the end of a block.
    pub fn of_branch(&mut self, block: BlockId) -> Causes {
        self.search(|it| it.ask_branch(block))
    }

    /// Why an input of a callee may differ at a call.
    pub fn of_input(&mut self, call: InstId, input: &CallerInput) -> Causes {
        self.search(|it| it.ask_input(call, input))
    }

    /// Runs a search from the questions that `start` asks.
    pub(super) fn search(&mut self, start: impl FnOnce(&mut Self)) -> Causes {
        let budget = &self.model.budget;
        self.model.context.poll();
        start(self);
        for _ in 0..budget.search_limit() {
            if budget.is_exhausted() {
                break;
            }
            let Some((question, guards)) = self.search.open.pop_front() else { break };
            self.search.guards = guards;
            self.visit(question);
        }
        let SearchState { asked, open, found, .. } = std::mem::take(&mut self.search);
        if found.is_empty() && open.is_empty() {
            self.known_uniform.extend(asked.into_keys());
        }
        found
    }

    fn visit(&mut self, question: Question) {
        match question {
            Question::Value { value, lane } => self.visit_value(value, lane),
            Question::Quotient(inst) => self.visit_quotient(inst),
            Question::UnknownsOfResult(call) => self.visit_unknowns_of_result(call),
            Question::Choice(value) => self.visit_choice(value, None),
            Question::Field(field, definition) => self.visit_field(field, definition),
            Question::Branch(block) => self.visit_branch(block),
            Question::LoopExit(id) => self.visit_loop_exit(id),
        }
    }

    pub(super) fn ask(&mut self, question: Question) {
        self.model.budget.spend(1);
        if self.known_uniform.contains(&question) {
            return;
        }
        let SearchState { asked, open, guards, .. } = &mut self.search;
        let earlier = asked.entry(question).or_default();
        let has_room = guards.is_empty() || earlier.len() < MAX_REPEATS;
        if has_room && !earlier.iter().any(|earlier| earlier.follow_from(guards)) {
            earlier.push(guards.clone());
            open.push_back((question, guards.clone()));
        }
    }

    /// Asks for what matters only if these guards hold too. `None` is known not to hold.
    pub(super) fn ask_under(&mut self, guards: Option<Guards>, ask: impl FnOnce(&mut Self)) {
        let Some(guards) = guards else { return };
        // The host may pass anything.
        let guards = if may_be_launched(self.model.function) {
            Guards::NONE
        } else {
            guards.joined(&self.search.guards)
        };
        let outer = std::mem::replace(&mut self.search.guards, guards);
        ask(self);
        self.search.guards = outer;
    }

    pub(super) fn found_source(&mut self, source: DivergenceSource) {
        self.search.found.add_source(source, self.search.guards.clone());
    }

    /// An instruction whose result differs whatever the size of the group.
    pub(super) fn found_divergent(&mut self, inst: InstId, name: &'static str) {
        self.found_source(DivergenceSource {
            place: self.model.place(inst),
            name,
            observation: None,
        });
    }

    pub(super) fn found_input(&mut self, input: CallerInput) {
        self.search.found.add_input(input, self.search.guards.clone());
    }
}
