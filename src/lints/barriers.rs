//! `divergent-barrier`

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::callee::Callee;
use super::causes::{Causes, Source};
use super::conditions::{necessary, necessary_within};
use super::form::Form;
use super::groups::{self, Scope};
use super::guards::{Guards, asks_less};
use super::kernels::is_launched;
use super::spread::{Sizes, Spread};
use super::uniformity::Uniformity;
use super::{Finding, Lint, LintContext, Proviso, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// How many barriers a function leaves to its callers to check.
const MAX_HAZARDS: usize = 256;
/// How many branches on ids round one barrier are looked at, nearest first.
const MAX_SUSPECTS: usize = 16;
/// How many branches of any kind are.
const MAX_DECIDERS: usize = 256;
/// How many collectives with different guards stand for all that a function reaches.
const MAX_REACHED: usize = 8;

/// A call that all work-items of a group must make together.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Collective {
    scope: Scope,
    name: &'static str,
    place: Place,
    /// It is not reached unless these hold, as when a flag says whether to wait.
    guards: Guards,
}

/// A branch that decides whether a collective is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Hazard {
    collective: Collective,
    /// The call that leads to it, in the branch's function, and what that calls.
    call: (Place, &'static str),
    branch: Place,
    ends_loop: bool,
    /// An optimiser tests once before a loop, where the stride does not show.
    likely_sizes: Option<Sizes>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Barriers {
    /// The first collective that the function reaches, for each scope and set of guards.
    reached: Vec<Collective>,
    /// The hazards that callers decide, by their guards or by inputs that differ.
    open: Vec<(Hazard, Causes)>,
    pub(super) findings: Vec<Finding>,
}

impl Barriers {
    pub fn of(function: &Function, program: &dyn LintContext) -> Option<Barriers> {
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
            let collectives: Vec<Collective> = if form.callees.of(function, call)
                == Callee::Defined(name)
                && !groups::is_reserved(name)
            {
                let Some(callee) = form.program.barriers(name) else { continue };
                if callee.reached.iter().all(|collective| collective.scope != scope) {
                    continue;
                }
                let Some(guards) = necessary(form, form.block(call)) else { continue };
                let through = |collective: &Collective| {
                    (collective.scope == scope).then_some(())?;
                    let guards = necessary_within(form, call, &guards, &collective.guards)?;
                    Some(Collective { guards, ..collective.clone() })
                };
                let mut of_inputs = FxHashMap::default();
                for (hazard, causes) in &callee.open {
                    let Some(collective) = through(&hazard.collective) else { continue };
                    let hazard = Hazard { collective, ..hazard.clone() };
                    let (mut own, mut passed) = (Causes::default(), Causes::default());
                    for (source, guards) in &causes.sources {
                        if let Some(guards) = necessary_within(form, call, &[], guards) {
                            own.add_source(source.clone(), guards);
                        }
                    }
                    self.judge(function, &hazard, own, None);
                    for (input, guards) in &causes.inputs {
                        let ask = || uniformity.of_input(call, input);
                        let causes = of_inputs.entry(input).or_insert_with(ask);
                        if *causes != Causes::default()
                            && let Some(guards) = necessary_within(form, call, &[], guards)
                        {
                            passed.add(causes, &guards);
                        }
                    }
                    self.judge(function, &hazard, passed, Some(form.place(call)));
                }
                callee.reached.iter().filter_map(through).collect()
            } else {
                let first = function.arguments(call).first().and_then(|&first| form.int(first));
                let is_collective = groups::collective(name, first) == Some(scope);
                let guards = is_collective.then(|| necessary(form, form.block(call))).flatten();
                let (name, place) = (source_name(name), form.place(call));
                guards.map(|guards| Collective { scope, name, place, guards }).into_iter().collect()
            };
            collectives.iter().for_each(|collective| self.reach(collective));
            let Some(mut collective) = collectives.first().cloned() else { continue };
            collective.guards.retain(|guard| collectives.iter().all(|c| c.guards.contains(guard)));

            let block = form.block(call);
            let mut deciders: Vec<BlockId> = flow.post_dominators().deciders(block).collect();
            let steps = Cell::new(0);
            flow.add_deciders(&mut deciders, |_| steps.replace(steps.get() + 1) < MAX_DECIDERS);
            let (mut likely_sizes, mut suspects) = (None, 0);
            for decider in deciders {
                let causes =
                    of_branches.entry(decider).or_insert_with(|| uniformity.of_branch(decider));
                if *causes == Causes::default() {
                    continue;
                }
                suspects += usize::from(!causes.sources.is_empty());
                let mut spreads =
                    causes.sources.iter().filter_map(|source| source.0.spread.as_ref());
                likely_sizes = likely_sizes.or_else(|| spreads.find_map(Spread::suggested_sizes));
                let is_left = |number| flow.ends(number).is_exiting(decider);
                let hazard = Hazard {
                    collective: collective.clone(),
                    call: (form.place(call), source_name(name)),
                    branch: condition_place(form, decider),
                    likely_sizes,
                    ends_loop: flow.loops_around(block).any(is_left),
                };
                if !causes.sources.is_empty() || self.open.len() < MAX_HAZARDS {
                    self.judge(function, &hazard, causes.clone(), None);
                }
                let is_certain = |(source, guards): &(Source, Guards)| {
                    source.spread.is_none() && guards.is_empty()
                };
                if suspects == MAX_SUSPECTS || causes.sources.iter().any(is_certain) {
                    break;
                }
            }
        }
    }

    fn reach(&mut self, collective: &Collective) {
        let alike: Vec<_> =
            self.reached.iter().filter(|old| old.scope == collective.scope).collect();
        if alike.iter().any(|old| asks_less(&old.guards, &collective.guards)) {
            return;
        }
        let guards =
            if alike.len() < MAX_REACHED { collective.guards.clone() } else { Guards::new() };
        self.reached.push(Collective { guards, ..collective.clone() });
    }

    /// `argument` is the call that passes the causes on, if the branch is in a callee.
    fn judge(
        &mut self,
        function: &Function,
        hazard: &Hazard,
        mut causes: Causes,
        argument: Option<Place>,
    ) {
        let is_decided = |(_, guards): &mut (Source, Guards)| {
            is_launched(function) || guards.is_empty() && hazard.collective.guards.is_empty()
        };
        for (source, _) in causes.sources.extract_if(.., is_decided) {
            let diagnostic = warning(hazard, &source, argument.clone());
            let proviso =
                Proviso::Differs(hazard.collective.scope, source.spread, hazard.likely_sizes);
            self.findings.push(Finding { diagnostic, proviso });
        }
        if causes == Causes::default() {
            return;
        }
        if let Some((_, old)) = self.open.iter_mut().find(|open| open.0 == *hazard) {
            old.add(&causes, &[]);
        } else if self.open.len() < MAX_HAZARDS {
            self.open.push((hazard.clone(), causes));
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
    let Hazard {
        collective: Collective { scope, name, place, .. }, call, branch, ends_loop, ..
    } = hazard;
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
    if let Some(argument) = argument.filter(|_| source.place.function() != branch.function()) {
        warning = warning.related(argument, "this call passes the difference on");
    }
    warning
        .related(source.place.clone(), format!("`{}` differs between them", source.name))
        .help(help)
}
