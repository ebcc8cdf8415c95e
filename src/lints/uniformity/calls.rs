//! The search through calls: of builtins by what they do, and of functions by their summaries.

use super::causes::{CallerInput, Causes};
use super::expansion::{IdExpansion, Subject};
use super::polynomial::Atom;
use super::search::Uniformity;
use super::transfer::TransferFunction;
use crate::ir::*;

use crate::builtins::{Builtin, Operation, Scope, Variance};
use crate::lints::model::{AccessKind, CalleeKind, FunctionModel, MemoryRegion};
use crate::lints::symbolic::conditions;

impl<'a> Uniformity<'a> {
    pub(super) fn visit_call(&mut self, call: InstId, lane: Option<u32>) {
        match self.model.callee(call) {
            CalleeKind::Builtin(builtin) => self.visit_builtin(call, builtin, lane),
            CalleeKind::Defined(_) if let Some(transfer) = self.transfer_function(call) => {
                self.adopt(call, &transfer.result);
            }
            CalleeKind::Defined(_) | CalleeKind::Unknown => {}
        }
    }

    fn visit_builtin(&mut self, call: InstId, builtin: Builtin, lane: Option<u32>) {
        let model = self.model;
        let spans_sub_groups = self.scope == Scope::WorkGroup;
        match builtin.variance() {
            // Whether an id differs depends on the size of the group.
            Variance::PerWorkItem | Variance::PerSubGroup
                if builtin.is_work_item_query()
                    && let Some(expansion) = self.expand(Subject::Result(call)) =>
            {
                self.ask_expansion(&expansion, call);
            }
            Variance::PerWorkItem if only_loads(model, call, builtin) => {
                self.ask_operands(model.function.arguments(call), None, call);
            }
            Variance::PerWorkItem => self.found_divergent(call, builtin.name()),
            Variance::PerSubGroup if spans_sub_groups => self.found_divergent(call, builtin.name()),
            Variance::OfArguments => self.ask_arguments(call, builtin, lane),
            // Each sub-group shares a result of its own.
            Variance::SharedByScope
                if spans_sub_groups
                    && builtin.scope(model.first_argument(call)) == Some(Scope::SubGroup) =>
            {
                self.ask_arguments(call, builtin, lane);
            }
            Variance::SharedByScope | Variance::PerSubGroup | Variance::Unknown => {}
        }
    }

    /// Asks for a builtin's arguments, and for what it reads through them.
    fn ask_arguments(&mut self, call: InstId, builtin: Builtin, lane: Option<u32>) {
        let model = self.model;
        let lane = lane.filter(|_| builtin.is_lanewise());
        self.ask_operands(model.function.arguments(call), lane, call);
        for read in model.accesses_by(call).filter(|access| access.kind == AccessKind::Read) {
            self.ask_contents(
                MemoryRegion { object: read.object, bytes: read.bytes.clone() },
                call,
            );
        }
    }

    pub(super) fn transfer_function(&self, call: InstId) -> Option<&'a TransferFunction> {
        self.model.context.transfer(self.model.defined_callee(call)?, self.scope)
    }

    pub(super) fn visit_unknowns_of_result(&mut self, call: InstId) {
        if let Some(result) = self.transfer_function(call).and_then(|it| it.formula.as_ref()) {
            self.adopt(call, &result.causes_of_unknowns);
        }
    }

    /// Takes over the causes that a callee found, with the arguments of one call.
    pub(super) fn adopt(&mut self, call: InstId, causes: &Causes) {
        self.model.budget.spend(causes.len());
        for source in &causes.sources {
            let guards = conditions::guards_at_call(self.model, call, &source.guards);
            self.ask_under(guards, |it| it.found_source(source.cause.clone()));
        }
        for input in &causes.inputs {
            let guards = conditions::guards_at_call(self.model, call, &input.guards);
            self.ask_under(guards, |it| it.ask_input(call, &input.cause));
        }
    }

    /// Asks for what a call passes for an input of its callee.
    pub(super) fn ask_input(&mut self, call: InstId, input: &CallerInput) {
        let arguments = self.model.function.arguments(call);
        let argument = |index: u32| arguments.get(index as usize).copied();
        match input {
            CallerInput::Param(index) => self.ask_operands(argument(*index).as_slice(), None, call),
            CallerInput::Pointee { param, bytes } => {
                if let Some(pointer) = argument(*param) {
                    self.ask_pointee(pointer, bytes.clone(), call);
                }
            }
            CallerInput::Formula(formula) => {
                if let Some(expansion) = IdExpansion::at_call(self.model, self.scope, call, formula)
                {
                    return self.ask_expansion(&expansion, call);
                }
                for atom in formula.observation.polynomial.atoms() {
                    if let Atom::Param(index) = atom {
                        self.ask_input(call, &CallerInput::Param(index));
                    }
                }
            }
        }
    }
}

/// Whether a call is an atomic that leaves memory as it is, which is how OpenCL 1.2 spells a load.
fn only_loads(model: &FunctionModel, call: InstId, builtin: Builtin) -> bool {
    use Operation::{AtomicAdd, AtomicCmpxchg, AtomicOr, AtomicSub, AtomicXor};
    match (builtin.operation(), model.function.arguments(call)) {
        (AtomicCmpxchg, &[.., one, other]) => model.are_equal(one, other),
        (AtomicAdd | AtomicSub | AtomicOr | AtomicXor, arguments) => {
            arguments.get(builtin.atomic_operand()).is_some_and(|&it| model.int(it) == Some(0))
        }
        _ => false,
    }
}
