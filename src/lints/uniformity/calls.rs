//! The search through calls: of builtins by what they do, and of functions by their summaries.

use super::causes::{Causes, Input};
use super::expansion::{Expansion, Subject};
use super::polynomial::Atom;
use super::search::Uniformity;
use super::transfer::TransferFunction;
use crate::ir::*;
use crate::lints::groups::{self, Variance};
use crate::lints::model::{AccessKind, FunctionModel, Region};
use crate::lints::source_name;
use crate::lints::symbolic::conditions;

impl<'a> Uniformity<'a> {
    pub(super) fn visit_call(&mut self, call: InstId, lane: Option<u32>) {
        let model = self.model;
        let Some(name) = model.function.callee(call) else { return };
        if model.defined_callee(call).is_some() && !groups::is_reserved(name) {
            if let Some(transfer) = self.transfer_function(call) {
                self.adopt(call, &transfer.result);
            }
            return;
        }
        let arguments = model.function.arguments(call);
        match groups::variance(name, self.scope) {
            Variance::Uniform => {}
            Variance::OfArguments => {
                self.ask_operands(arguments, lane.filter(|_| groups::is_lanewise(name)), call);
                for read in model.accesses_by(call).filter(|it| it.kind == AccessKind::Read) {
                    let region = Region { object: read.object, bytes: read.bytes.clone() };
                    self.ask_contents(region, call);
                }
            }
            Variance::Id if let Some(expansion) = self.expand(Subject::Result(call)) => {
                self.ask_expansion(&expansion, call);
            }
            Variance::Always if is_load(model, name, arguments) => {
                self.ask_operands(arguments, None, call);
            }
            Variance::Id | Variance::Always => self.found_divergent(call, source_name(name)),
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
    pub(super) fn ask_input(&mut self, call: InstId, input: &Input) {
        let arguments = self.model.function.arguments(call);
        let argument = |index: u32| arguments.get(index as usize).copied();
        match input {
            Input::Param(index) => self.ask_operands(argument(*index).as_slice(), None, call),
            Input::Pointee { param, bytes } => {
                if let Some(pointer) = argument(*param) {
                    self.ask_pointee(pointer, bytes.clone(), call);
                }
            }
            Input::Formula(formula) => {
                if let Some(expansion) = Expansion::at_call(self.model, self.scope, call, formula) {
                    return self.ask_expansion(&expansion, call);
                }
                for atom in formula.observation.polynomial.atoms() {
                    if let Atom::Param(index) = atom {
                        self.ask_input(call, &Input::Param(index));
                    }
                }
            }
        }
    }
}

/// Whether an atomic leaves memory as it is, which is how OpenCL 1.2 spells a load.
fn is_load(model: &FunctionModel, atomic: Symbol, arguments: &[Value]) -> bool {
    match *arguments {
        [_, old, new] if source_name(atomic).ends_with("_cmpxchg") => model.are_equal(old, new),
        [_, operand, ..] => groups::is_load_with_zero(atomic) && model.int(operand) == Some(0),
        _ => false,
    }
}
