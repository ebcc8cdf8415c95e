//! `divergent-barrier`: a barrier or a collective that only some work-items of a group reach.
//!
//! ```c
//! if (get_local_id(0) < count)
//!     barrier(CLK_LOCAL_MEM_FENCE);
//! ```
//!
//! For each call that is or leads to a collective, the lint takes the branches on which the call is
//! control dependent, and asks the uniformity analysis whether work-items agree on them.
//!
//! A helper often cannot decide: its branch tests a parameter, or a flag says whether it waits at
//! all. It then defers the dependence to its callers, with the causes that are still open.

use rustc_hash::FxHashMap;

use super::Lint;
use crate::builtins::{Builtin, Scope, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::lints::Outline;
use crate::lints::finding::{Finding, Precondition};
use crate::lints::kernels::may_be_launched;
use crate::lints::model::{CalleeKind, FunctionModel};
use crate::lints::symbolic::{Guards, conditions};
use crate::lints::uniformity::{Causes, DivergenceSource, GroupSizes, Guarded, Uniformity};

/// How many dependences a function leaves to its callers to check.
const MAX_DEFERRED: usize = 256;
/// How many branches round one call are looked at, nearest first.
const MAX_BRANCHES: usize = 256;
/// How many of those that test ids are.
const MAX_BRANCHES_ON_IDS: usize = 16;
/// How many collectives with different guards stand for all that a function reaches.
const MAX_REACHED: usize = 8;
/// What a finding costs of the budget. One call can give hundreds, and each takes much memory.
const STEPS_PER_FINDING: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The first collective that the function reaches, for each scope and set of guards.
    reached: Vec<Collective>,
    /// The dependences that callers decide, by their guards or by inputs that differ.
    deferred: Vec<Deferred>,
}

/// A call that all work-items of a group must make together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Collective {
    scope: Scope,
    name: &'static str,
    place: Place,
    /// It is not reached unless these hold, as when a flag says whether to wait.
    guards: Guards,
}

/// A branch that decides whether a collective is reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct ControlDependence {
    collective: Collective,
    /// The call that leads to the collective, in the branch's function.
    call: Place,
    callee: Symbol,
    branch: Place,
    ends_loop: bool,
    /// An optimiser tests once before a loop, where the stride does not show.
    likely_sizes: Option<GroupSizes>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Deferred {
    dependence: ControlDependence,
    /// Why the branch may diverge.
    causes: Causes,
}

pub fn applies_to(_: &Function, outline: &Outline) -> bool {
    outline.has_collective
}

pub fn check(model: &FunctionModel, findings: &mut Vec<Finding>) -> Summary {
    let mut summary = Summary::default();
    for scope in Scope::BOTH {
        let mut checker = Checker {
            model,
            scope,
            uniformity: Uniformity::new(model, scope),
            causes_of_branches: FxHashMap::default(),
            summary: &mut summary,
            deferred_places: FxHashMap::default(),
            findings,
        };
        for inst in model.insts().take_while(|_| !model.budget.is_exhausted()) {
            if matches!(model.function[inst].op, Op::Call(_)) {
                checker.check_call(inst);
            }
        }
    }
    summary
}

/// Checks the collectives of one scope.
struct Checker<'a> {
    model: &'a FunctionModel<'a>,
    scope: Scope,
    uniformity: Uniformity<'a>,
    causes_of_branches: FxHashMap<BlockId, Causes>,
    summary: &'a mut Summary,
    /// Where each dependence is in the summary.
    deferred_places: FxHashMap<ControlDependence, usize>,
    findings: &'a mut Vec<Finding>,
}

impl Checker<'_> {
    fn check_call(&mut self, call: InstId) {
        let Some(callee) = self.model.function.callee(call) else { return };
        let collectives = match self.model.callee(call) {
            CalleeKind::Defined(_) => self.check_callee(call, callee),
            CalleeKind::Builtin(builtin) => self.as_collective(call, builtin).map(|it| vec![it]),
            CalleeKind::Unknown => None,
        };
        let Some([first, others @ ..]) = collectives.as_deref() else { return };

        // The first stands for all, with the guards that all have.
        let mut collective = first.clone();
        self.note_reached(first);
        for other in others {
            self.note_reached(other);
            collective.guards.keep_common(&other.guards);
        }
        self.check_branches_round(call, callee, &collective);
    }

    fn as_collective(&self, call: InstId, builtin: Builtin) -> Option<Collective> {
        let model = self.model;
        if builtin.collective_scope(model.first_argument(call)) != Some(self.scope) {
            return None;
        }
        let guards = conditions::guards_of_block(model, model.block(call))?;

        Some(Collective {
            scope: self.scope,
            name: builtin.name(),
            place: model.place(call),
            guards,
        })
    }

    /// Decides what a callee has deferred, and returns the collectives that the call can reach.
    fn check_callee(&mut self, call: InstId, callee: Symbol) -> Option<Vec<Collective>> {
        let (model, scope) = (self.model, self.scope);
        let summary = &model.context.divergence(callee)?.lints.divergent_barrier;
        if summary.reached.iter().all(|collective| collective.scope != scope) {
            return None;
        }
        let guards_of_call = conditions::guards_of_block(model, model.block(call))?;
        let at_call = |collective: &Collective| {
            if collective.scope != scope {
                return None;
            }
            let guards = conditions::guards_at_call(model, call, &collective.guards)?;
            Some(Collective { guards: guards.joined(&guards_of_call), ..collective.clone() })
        };

        let mut causes_of_inputs = FxHashMap::default();
        for Deferred { dependence, causes } in &summary.deferred {
            if model.budget.is_exhausted() {
                break;
            }
            model.budget.spend(1);
            let Some(collective) = at_call(&dependence.collective) else { continue };
            let dependence = ControlDependence { collective, ..dependence.clone() };

            let mut own = Causes::default();
            for source in &causes.sources {
                if let Some(guards) = conditions::guards_at_call(model, call, &source.guards) {
                    own.add_source(source.cause.clone(), guards);
                }
            }
            self.report_or_defer(&dependence, own, None);

            let mut passed = Causes::default();
            for input in &causes.inputs {
                let search = || self.uniformity.of_input(call, &input.cause);
                let causes = causes_of_inputs.entry(&input.cause).or_insert_with(search);
                model.budget.spend(1 + causes.len());
                if !causes.is_empty()
                    && let Some(guards) = conditions::guards_at_call(model, call, &input.guards)
                {
                    passed.add(causes, &guards);
                }
            }
            self.report_or_defer(&dependence, passed, Some(model.place(call)));
        }
        Some(summary.reached.iter().filter_map(at_call).collect())
    }

    fn note_reached(&mut self, collective: &Collective) {
        let alike = || self.summary.reached.iter().filter(|old| old.scope == collective.scope);
        if alike().any(|old| old.guards.follow_from(&collective.guards)) {
            return;
        }
        let mut collective = collective.clone();
        if alike().count() >= MAX_REACHED {
            collective.guards = Guards::NONE;
        }
        self.summary.reached.push(collective);
    }

    fn check_branches_round(&mut self, call: InstId, callee: Symbol, collective: &Collective) {
        let model = self.model;
        let block = model.block(call);
        let mut branches = model.flow.post_dominators().control_dependences(block).to_vec();
        model.flow.add_controlling_branches(&mut branches, |_| true, MAX_BRANCHES, &model.budget);

        let mut likely_sizes = None;
        let mut branches_on_ids = 0;
        for branch in branches {
            let search = || self.uniformity.of_branch(branch);
            let causes = self.causes_of_branches.entry(branch).or_insert_with(search);
            let has_source = !causes.sources.is_empty();
            let can_defer = self.summary.deferred.len() < MAX_DEFERRED;
            if causes.is_empty() || !has_source && !can_defer {
                continue;
            }
            let causes = causes.clone();
            likely_sizes = likely_sizes.or_else(|| suggested_sizes(&causes));
            let is_left_by_branch = |id| model.flow.loop_ends(id).is_exiting(branch);
            let dependence = ControlDependence {
                collective: collective.clone(),
                call: model.place(call),
                callee,
                branch: condition_place(model, branch),
                ends_loop: model.flow.loops().all_around(block).any(is_left_by_branch),
                likely_sizes,
            };
            let is_certain = causes.are_certain();
            self.report_or_defer(&dependence, causes, None);

            branches_on_ids += usize::from(has_source);
            if is_certain || branches_on_ids == MAX_BRANCHES_ON_IDS {
                break;
            }
        }
    }

    /// `passing_call` passes the causes on, if the branch is in a callee.
    fn report_or_defer(
        &mut self,
        dependence: &ControlDependence,
        mut causes: Causes,
        passing_call: Option<Place>,
    ) {
        self.model.budget.spend(causes.len());
        // The host may pass anything, so in a kernel each guard can hold.
        let is_decided = |source: &mut Guarded<DivergenceSource>| {
            may_be_launched(self.model.function)
                || source.guards.is_empty() && dependence.collective.guards.is_empty()
        };
        for Guarded { cause: source, .. } in causes.sources.extract_if(.., is_decided) {
            self.model.budget.spend(STEPS_PER_FINDING);
            self.findings.push(Finding {
                diagnostic: warning(dependence, &source, passing_call.clone()),
                precondition: Precondition::WorkItemsDiffer {
                    scope: self.scope,
                    observation: source.observation,
                    likely_sizes: dependence.likely_sizes,
                },
            });
        }
        if !causes.is_empty() {
            self.defer(dependence, causes);
        }
    }

    fn defer(&mut self, dependence: &ControlDependence, causes: Causes) {
        let deferred = &mut self.summary.deferred;
        if let Some(&place) = self.deferred_places.get(dependence) {
            deferred[place].causes.add(&causes, &Guards::NONE);
        } else if deferred.len() < MAX_DEFERRED {
            self.deferred_places.insert(dependence.clone(), deferred.len());
            deferred.push(Deferred { dependence: dependence.clone(), causes });
        }
    }
}

fn suggested_sizes(causes: &Causes) -> Option<GroupSizes> {
    causes.sources.iter().find_map(|source| source.cause.observation.as_ref()?.suggested_sizes())
}

/// The comparison that a branch tests, which clang places better than the branch.
fn condition_place(model: &FunctionModel, block: BlockId) -> Place {
    let function = model.function;
    let branch = function.terminator(block);
    let comparison = function.tested_value(branch).and_then(Value::as_inst).filter(|&inst| {
        model.block(inst) == block && matches!(function[inst].op, Op::ICmp(_) | Op::FCmp(_))
    });
    model.place(comparison.unwrap_or(branch))
}

fn warning(
    dependence: &ControlDependence,
    source: &DivergenceSource,
    passing_call: Option<Place>,
) -> Diagnostic {
    let ControlDependence { collective, call, callee, branch, .. } = dependence;
    let Collective { name, place, .. } = collective;
    let group = collective.scope.name();
    let is_direct = place == call;
    let what = if is_direct {
        format!("this `{name}`")
    } else {
        format!("the `{name}` in `{}`", source_name(*callee))
    };
    let (message, label, help) = if dependence.ends_loop {
        (
            format!("the work-items of a {group} may not all reach {what} equally often"),
            "they leave the loop here at different times",
            "give the loop the same bounds for all work-items, and test the work-item's own inside it",
        )
    } else {
        (
            format!("only some work-items of a {group} may reach {what}"),
            "they go different ways here",
            "let all work-items reach it, and put only the other work under the condition",
        )
    };
    let mut warning = Diagnostic::warning(Lint::DivergentBarrier.code(), call.clone(), message)
        .related(branch.clone(), label);
    if !is_direct {
        warning = warning.related(place.clone(), format!("the `{name}`"));
    }
    if let Some(passing_call) = passing_call
        && source.place.function() != branch.function()
    {
        warning = warning.related(passing_call, "this call passes the difference on");
    }
    warning
        .related(source.place.clone(), format!("`{}` differs between them", source.name))
        .help(help)
}
