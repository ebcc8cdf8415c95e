//! The search through the operands of instructions.

use std::rc::Rc;

use super::causes::{CallerInput, DivergenceSource};
use super::expansion::{IdExpansion, Subject, Unknown};
use super::search::{Question, Uniformity};
use crate::ir::*;
use crate::lints::kernels::may_be_launched;
use crate::lints::model::{ANYWHERE, LaneSource, SsaValue};
use crate::lints::symbolic::conditions;

impl Uniformity<'_> {
    /// Asks for a value, or one lane of it, as the block `user` sees it.
    pub(super) fn ask_value(&mut self, value: SsaValue, lane: Option<u32>, user: BlockId) {
        if self.model.int(value).is_none() {
            self.ask(Question::Value { value, lane });
            self.ask_exits_of_loops_left(value, user);
        }
    }

    /// Asks for some operands of `user`, and for only one lane of those that are vectors.
    pub(super) fn ask_operands(&mut self, values: &[Value], lane: Option<u32>, user: InstId) {
        self.model.budget.spend(values.len());
        for &value in values.iter().filter(|value| value.as_block().is_none()) {
            let lane = lane.filter(|_| self.model.function.type_of(value).is_vector());
            self.ask_value(value.into(), lane, self.model.block(user));
        }
    }

    pub(super) fn visit_value(&mut self, value: SsaValue, lane: Option<u32>) {
        let model = self.model;
        if let Some(alternatives) = conditions::alternatives(model, value)
            && let Some(block) = model.defining_block(value)
        {
            for alternative in alternatives {
                let guards = conditions::as_guards(model, block, alternative.conditions);
                self.ask_under(guards, |it| it.ask_value(alternative.value, lane, block));
            }
            self.visit_choice(value, lane);
        } else if let Some(inst) = value.as_inst() {
            self.visit_inst(inst, lane);
        } else if let Some(index) = value.as_ir().and_then(Value::as_param) {
            self.found_input(CallerInput::Param(index));
        }
    }

    fn visit_inst(&mut self, inst: InstId, lane: Option<u32>) {
        let model = self.model;
        let function = model.function;
        if let Some(read) = model.variables.read_by(inst) {
            let value = SsaValue::of_definition(function, read.definition);
            return self.ask_value(value, lane, model.block(inst));
        }
        match lane.and_then(|lane| model.lane_source(inst, lane)) {
            Some(LaneSource::Scalar(value)) => return self.ask_operands(&[value], None, inst),
            Some(LaneSource::Lane { vector, lane }) => {
                return self.ask_operands(&[vector], Some(lane), inst);
            }
            None => {}
        }
        let operands = function.operands(inst);
        match function[inst].op {
            Op::Binary(_) | Op::ICmp(_) | Op::Gep(_)
                if let Some(expansion) = self.expand(Subject::Result(inst)) =>
            {
                self.ask_expansion(&expansion, inst);
            }
            Op::Alloca(..) => {}
            Op::Load(_) if let Some(load) = function.as_load(inst) => {
                self.ask_operands(&[load.pointer], None, inst);
                let size = model.layout.store_size(function[inst].ty);
                self.ask_pointee(load.pointer, size.map_or(ANYWHERE, |size| 0..size as i64), inst);
            }
            // An atomic that changes nothing is a load.
            Op::AtomicRmw(RmwOp::Add | RmwOp::Sub | RmwOp::Or | RmwOp::Xor, _)
                if operands.last().is_some_and(|&amount| model.int(amount) == Some(0)) =>
            {
                self.ask_operands(operands, None, inst);
            }
            op @ (Op::AtomicRmw(..) | Op::CmpXchg(..)) => self.found_divergent(inst, op.keyword()),
            Op::ExtractElement if let Some((vector, lane)) = model.extracted_lane(inst) => {
                self.ask_operands(&[vector], Some(lane), inst);
            }
            Op::Call(_) => self.visit_call(inst, lane),
            // These move data from one lane to another.
            Op::Cast(CastOp::BitCast) | Op::ShuffleVector | Op::InsertElement => {
                self.ask_operands(operands, None, inst);
            }
            _ => self.ask_operands(operands, lane, inst),
        }
    }

    pub(super) fn visit_quotient(&mut self, inst: InstId) {
        match self.expand(Subject::Quotient(inst)) {
            Some(expansion) => self.ask_expansion(&expansion, inst),
            None => self.ask_operands(self.model.function.operands(inst), None, inst),
        }
    }

    /// Expansions are kept, as many searches pass the same instruction.
    pub(super) fn expand(&mut self, subject: Subject) -> Option<Rc<IdExpansion>> {
        let expand = || IdExpansion::of(self.model, self.scope, subject).map(Rc::new);
        self.expansions.entry(subject).or_insert_with(expand).clone()
    }

    /// Asks for a polynomial as `user` sees it. Its ids and parameters are causes.
    pub(super) fn ask_expansion(&mut self, expansion: &IdExpansion, user: InstId) {
        self.ask_unknowns(expansion, user);
        let formula = &expansion.formula;
        // A caller's arguments may cancel the ids. What the host passes is the same for all.
        let has_param = formula.observation.polynomial.has_param();
        if let Some(id) = formula.ids.first()
            && (!has_param || may_be_launched(self.model.function))
        {
            let observation = Some(formula.observation.clone());
            self.found_source(DivergenceSource {
                place: id.place.clone(),
                name: id.name,
                observation,
            });
        }
        if has_param {
            self.found_input(CallerInput::Formula(formula.clone()));
        }
    }

    pub(super) fn ask_unknowns(&mut self, expansion: &IdExpansion, user: InstId) {
        for unknown in expansion.unknowns() {
            match unknown {
                Unknown::Value(value) | Unknown::Factor(value) => {
                    self.ask_value(value, None, self.model.block(user));
                }
                Unknown::Quotient(inst) => self.ask(Question::Quotient(inst)),
                Unknown::InResult(call) => self.ask(Question::UnknownsOfResult(call)),
                Unknown::LastIteration(id) => self.ask(Question::LoopExit(id)),
                Unknown::Choice { of, .. } => self.ask(Question::Choice(of)),
                Unknown::Iteration(_) | Unknown::AskedByCallee => {}
            }
        }
    }
}
