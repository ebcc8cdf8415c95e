//! `divergent-barrier`

use rustc_hash::FxHashMap;

use super::callee::Callee;
use super::form::Form;
use super::groups::{self, Scope};
use super::uniformity::{Causes, Input, Source, Uniformity};
use super::{Finding, Lint, Program, Proviso, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// How many barriers a function leaves to its callers to check.
const MAX_HAZARDS: usize = 256;

/// A call that all work-items of a group must make together.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Collective {
    scope: Scope,
    name: &'static str,
    place: Place,
}

/// A branch that decides whether a collective is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Hazard {
    collective: Collective,
    /// The call that leads to it, in the branch's function, and what that calls.
    call: (Place, &'static str),
    branch: Place,
    ends_loop: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Barriers {
    /// The first collective of each scope that the function reaches.
    reached: Vec<Collective>,
    /// The hazards that are real if one of these inputs differs between work-items.
    open: Vec<(Hazard, Vec<Input>)>,
    pub(super) findings: Vec<Finding>,
}

impl Barriers {
    pub fn of(function: &Function, program: &dyn Program) -> Option<Barriers> {
        let form = Form::new(function, program)?;
        let mut barriers = Barriers::default();
        Scope::BOTH.into_iter().for_each(|scope| barriers.check(&form, scope));
        Some(barriers)
    }

    fn check(&mut self, form: &Form, scope: Scope) {
        let (function, flow) = (form.function, &form.flow);
        let mut uniformity = Uniformity::new(form, scope);
        let mut of_branches = FxHashMap::<BlockId, Causes>::default();
        for call in form.insts().filter(|&inst| matches!(function[inst].op, Op::Call(_))) {
            let Some(name) = function.callee(call) else { continue };
            let collective = if form.callees.of(function, call) == Callee::Defined(name)
                && !groups::is_reserved(name)
            {
                let Some(callee) = form.program.barriers(name) else { continue };
                for (hazard, inputs) in
                    callee.open.iter().filter(|open| open.0.collective.scope == scope)
                {
                    self.judge(hazard, &uniformity.of_inputs(call, inputs), Some(form.place(call)));
                }
                callee.reached.iter().find(|collective| collective.scope == scope).cloned()
            } else {
                let first = function.arguments(call).first().and_then(|&first| form.int(first));
                let is_collective = groups::collective(name, first) == Some(scope);
                is_collective.then(|| Collective {
                    scope,
                    name: source_name(name),
                    place: form.place(call),
                })
            };
            let Some(collective) = collective else { continue };
            if self.reached.iter().all(|other| other.scope != scope) {
                self.reached.push(collective.clone());
            }

            let block = form.block(call);
            let mut deciders: Vec<BlockId> = flow.post_dominators().deciders(block).collect();
            flow.add_deciders(&mut deciders, |_| true);
            for decider in deciders {
                let causes =
                    of_branches.entry(decider).or_insert_with(|| uniformity.of_branch(decider));
                let is_left = |number| flow.exiting(number).any(|exiting| exiting == decider);
                let hazard = Hazard {
                    collective: collective.clone(),
                    call: (form.place(call), source_name(name)),
                    branch: condition_place(form, decider),
                    ends_loop: *causes != Causes::default()
                        && flow.loops_around(block).any(is_left),
                };
                self.judge(&hazard, causes, None);
                if causes.sources.iter().any(|source| source.beyond.is_none()) {
                    break;
                }
            }
        }
    }

    /// `argument` is the call that passes the causes on, if the branch is in a callee.
    fn judge(&mut self, hazard: &Hazard, causes: &Causes, argument: Option<Place>) {
        for source in &causes.sources {
            let diagnostic = warning(hazard, source, argument.clone());
            self.findings.push(Finding { diagnostic, proviso: Proviso::Wider(source.beyond) });
        }
        if causes.inputs.is_empty() {
            return;
        }
        if let Some((_, inputs)) = self.open.iter_mut().find(|open| open.0 == *hazard) {
            let new: Vec<Input> =
                causes.inputs.iter().filter(|input| !inputs.contains(input)).cloned().collect();
            inputs.extend(new);
        } else if self.open.len() < MAX_HAZARDS {
            self.open.push((hazard.clone(), causes.inputs.clone()));
        }
    }
}

/// The comparison that a branch tests, which clang places better than the branch.
fn condition_place(form: &Form, block: BlockId) -> Place {
    let branch = form.function.terminator(block);
    let condition =
        form.function.operands(branch).first().and_then(|condition| condition.as_inst());
    let is_comparison = |&inst: &InstId| {
        form.block(inst) == block && matches!(form.function[inst].op, Op::ICmp(_) | Op::FCmp(_))
    };
    form.place(condition.filter(is_comparison).unwrap_or(branch))
}

fn warning(hazard: &Hazard, source: &Source, argument: Option<Place>) -> Diagnostic {
    let Hazard { collective: Collective { scope, name, place }, call, branch, ends_loop } = hazard;
    let (group, is_direct) = (scope.name(), *place == call.0);
    let what =
        if is_direct { format!("this `{name}`") } else { format!("the `{name}` in `{}`", call.1) };
    let (message, label, help) = match ends_loop {
        true => (
            format!("the work-items of a {group} may not all reach {what} equally often"),
            "they leave the loop here at different times",
            "give the loop the same bounds for all work-items, and test the work-item's own inside it",
        ),
        false => (
            format!("only some work-items of a {group} may reach {what}"),
            "they go different ways here",
            "let all work-items reach it, and put only the other work under the condition",
        ),
    };
    let mut warning = Diagnostic::warning(Lint::DivergentBarrier.code(), call.0.clone(), message)
        .related(branch.clone(), label);
    if !is_direct {
        warning = warning.related(place.clone(), format!("the `{name}`"));
    }
    if let Some(argument) = argument {
        warning = warning.related(argument, "this call passes the difference on");
    }
    warning
        .related(source.place.clone(), format!("`{}` differs between them", source.name))
        .help(help)
}
