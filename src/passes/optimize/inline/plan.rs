//! Decides on each call of one function, and says what to copy for it.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cost::{self, Budget, CallTraits, Estimate};
use super::inlinable::{Inlinable, attributes_agree, call_allows};
use super::refusal::Refusal;
use super::shaders;
use crate::analysis::{Addresses, Cfg, may_have_cycle};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::cost::cost;
use crate::passes::optimize::evaluate::{
    PartialEvaluator, PartialValue, PrivateAccesses, is_definite,
};
use crate::passes::{Context, Remark};

/// A call to inline.
pub struct Plan<'a> {
    pub call: InstId,
    pub callee: &'a Arc<Function>,
    /// The callee's blocks that the call's arguments can reach, in reverse postorder.
    pub blocks: Vec<ReachedBlock>,
    /// The callee's calls whose copies are to be inlined in turn, sorted.
    pub inherited_calls: Rc<[InstId]>,
    pub has_constructs: bool,
}

#[derive(Clone, Copy)]
pub struct ReachedBlock {
    pub block: BlockId,
    /// The only successor that it can take, if that is known.
    pub taken: Option<BlockId>,
}

impl Plan<'_> {
    /// How many instructions there are to copy, with debug records.
    pub fn inst_count(&self) -> usize {
        self.blocks.iter().map(|reached| self.callee[reached.block].insts.len()).sum()
    }

    /// Whether the target has what the copy needs: a `memcpy` for each argument that is passed by
    /// value, and a phi for the result if there are several returns.
    fn suits_target(&self, pass: &PassState) -> bool {
        let callee = self.callee;
        let copies_argument = || callee.signature.param_attributes.iter().any(|it| it.has("byval"));
        let returns = |it: &&ReachedBlock| callee[callee.terminator(it.block)].op == Op::Ret;
        let merges_results = || self.blocks.iter().filter(returns).count() > 1;
        (pass.can_write_blocks() || !copies_argument())
            && (pass.capabilities().allows_phi(callee.signature.result()) || !merges_results())
    }

    fn code_size(&self) -> usize {
        self.blocks.iter().map(|reached| self.callee.code(reached.block).count()).sum()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CallKind {
    Plain,
    InLoop,
    /// In a continue construct of a shader.
    InContinue,
    /// A callee left the call to this function.
    Inherited,
}

/// Which pass a planner serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Each call is judged by its cost.
    Ordinary,
    /// Only a kernel's calls in loops that get private variables, which may cost more.
    HotCalls,
    /// Each call that it is asked about counts as forced, and so do all below that.
    Flatten,
}

pub struct Planner<'a> {
    budget: Budget,
    /// Whether an inherited call did not fit. No later one is then tried.
    is_full: bool,
    /// Whether this function leaves its large forced calls to its callers.
    leaves_calls: bool,
    purpose: Purpose,
    wants_remarks: bool,
    addresses: Addresses,
    summaries: FxHashMap<Symbol, Option<Inlinable>>,
    /// `None` for a callee whose attributes rule it out.
    candidates: FxHashMap<Symbol, Option<Candidate<'a>>>,
}

impl<'a> Planner<'a> {
    /// `input` is the function as the pass was given it.
    pub fn new(input: &Function, pass: &PassState<'a>, purpose: Purpose) -> Planner<'a> {
        let (editor, context) = (&pass.editor, pass.context);
        let own_summary =
            || Inlinable::of(input, context.callees().can_call_back(input.name), context.target());
        Planner {
            budget: Budget::new(editor.block_ids().map(|block| editor.code(block).count()).sum()),
            is_full: false,
            leaves_calls: input.signature.attributes.has("alwaysinline")
                && own_summary().is_some_and(|own| own.leaves_calls),
            purpose,
            wants_remarks: purpose == Purpose::Ordinary && context.wants(Remark::Inline),
            addresses: Addresses::default(),
            summaries: FxHashMap::default(),
            candidates: FxHashMap::default(),
        }
    }

    /// `calls` are in the order of the blocks.
    pub fn plan_calls(&mut self, pass: &PassState<'a>, calls: &[InstId]) -> Vec<Plan<'a>> {
        calls.iter().filter_map(|&call| self.plan(pass, call, CallKind::Plain)).collect()
    }

    /// The function's own calls to inline, in the order of the blocks.
    pub fn plan_own_calls(&mut self, pass: &PassState<'a>) -> Vec<Plan<'a>> {
        let editor = &pass.editor;
        let graph = may_have_cycle(editor).then(|| pass.graph());
        let structure = pass.structure();
        let mut plans = Vec::new();
        for block in editor.block_ids() {
            let is_in_loop = graph.as_ref().is_some_and(|it| it.loops().around(block).is_some());
            let kind = if structure.is_in_continue(block) {
                CallKind::InContinue
            } else if is_in_loop && !pass.has_constructs() {
                CallKind::InLoop
            } else {
                CallKind::Plain
            };
            for &inst in &editor[block].insts {
                plans.extend(self.plan(pass, inst, kind));
            }
        }
        plans
    }

    /// For the copy of one of the [inherited calls](Plan::inherited_calls) of an earlier plan.
    pub fn plan_inherited_call(&mut self, pass: &PassState<'a>, call: InstId) -> Option<Plan<'a>> {
        self.plan(pass, call, CallKind::Inherited)
    }

    fn plan(&mut self, pass: &PassState<'a>, call: InstId, kind: CallKind) -> Option<Plan<'a>> {
        let Op::Call(signature) = pass.editor[call].op else { return None };
        let callee = pass.editor.callee(call)?;
        match self.decide(pass, DirectCall { inst: call, callee, signature, kind }) {
            Ok(plan) => Some(plan),
            Err(refusal) => {
                if self.wants_remarks {
                    refusal.remark(&pass.editor, call, pass.context);
                }
                None
            }
        }
    }

    /// The questions come in this order so that a caller depends on as little as can be: first on
    /// the callee's summary, and only if that gives hope on its body.
    fn decide(&mut self, pass: &PassState<'a>, call: DirectCall) -> Result<Plan<'a>, Refusal> {
        let (editor, callees) = (&pass.editor, pass.context.callees());
        let is_inherited = call.kind == CallKind::Inherited;
        if is_inherited && self.is_full {
            return Err(self.budget.too_large());
        }
        let summary =
            self.summaries.entry(call.callee).or_insert_with(|| callees.inlinable(call.callee));
        let summary = summary.ok_or(Refusal::Callee)?;
        let flattens = self.purpose == Purpose::Flatten;
        if call.kind == CallKind::InContinue
            && summary.shader.is_some_and(|callee| !callee.fits_continue_construct)
        {
            return Err(Refusal::InContinue);
        }
        let is_forced =
            flattens || summary.shader.is_some_and(|it| it.is_forced(pass, call.inst, call.callee));
        if !is_forced && !summary.may_be_cheap(editor.arguments(call.inst)) {
            return Err(Refusal::Large { limit: cost::MAX_COST });
        }

        let inheritance = if flattens {
            Inheritance::All
        } else if summary.leaves_calls && !self.leaves_calls {
            Inheritance::Forced
        } else {
            Inheritance::None
        };
        let candidate = self.candidates.entry(call.callee);
        let candidate = candidate.or_insert_with(|| Candidate::new(pass, call.callee, inheritance));
        let candidate = candidate.as_mut().ok_or(Refusal::Attributes)?;
        let mut traits = candidate.traits_of(pass, call)?;
        traits.is_forced |= is_forced;
        traits.is_hot = self.purpose == Purpose::HotCalls && !is_inherited;
        self.budget.spend_on_estimate(&traits, candidate.order.len())?;
        candidate.pass_arguments(pass, &mut self.addresses, call);
        self.budget.judge(&traits, &candidate.estimate(traits.max_cost())?)?;

        let plan = candidate.plan(call.inst, pass.has_constructs());
        if !plan.suits_target(pass) {
            return Err(Refusal::Target);
        }
        let size = plan.code_size();
        if self.leaves_calls
            && summary.is_forced
            && size > cost::MAX_SIZE_NOT_LEFT
            && can_remain_called(editor, plan.callee)
        {
            return Err(Refusal::LeftToCallers);
        }
        let spent = self.budget.spend_on_code(size);
        self.is_full |= is_inherited && spent.is_err();
        spent.map(|()| plan)
    }
}

/// Whether the callee is there to be called, should the caller stay after all.
fn can_remain_called(caller: &Function, callee: &Function) -> bool {
    let is_only_for_inlining = |it: &Function| it.placement.linkage == Linkage::AvailableExternally;
    is_only_for_inlining(caller) || !is_only_for_inlining(callee)
}

/// Which of a callee's calls its caller inlines in turn.
#[derive(Clone, Copy)]
enum Inheritance {
    None,
    Forced,
    All,
}

#[derive(Clone, Copy)]
struct DirectCall {
    inst: InstId,
    callee: Symbol,
    signature: Signature,
    kind: CallKind,
}

/// A function that the caller could inline, with all that its calls can share.
struct Candidate<'a> {
    body: &'a Arc<Function>,
    /// Its blocks in reverse postorder.
    order: Vec<BlockId>,
    evaluator: PartialEvaluator<'a>,
    threshold: usize,
    is_by_value: Vec<bool>,
    inherited_calls: Rc<[InstId]>,
    /// Most calls of a function have one signature, which is then checked once.
    latest_signature: Option<CheckedSignature>,
}

#[derive(Clone, Copy)]
struct CheckedSignature {
    signature: Signature,
    allows_inlining: bool,
    is_forced: bool,
}

impl<'a> Candidate<'a> {
    fn new(pass: &PassState<'a>, name: Symbol, inheritance: Inheritance) -> Option<Candidate<'a>> {
        let body = pass.context.callees().body(name)?;
        let (caller, callee) = (pass.editor.signature, body.signature);
        if !attributes_agree(caller.attributes, callee.attributes, pass.context.target()) {
            return None;
        }
        Some(Candidate {
            body,
            order: Cfg::new(body).order,
            evaluator: PartialEvaluator::new(body, pass.context),
            threshold: match pass.has_constructs() {
                true => shaders::threshold(pass, body),
                false => cost::threshold(&pass.editor, callee.attributes, pass.context.target()),
            },
            is_by_value: callee.param_attributes.iter().map(|it| it.has("byval")).collect(),
            inherited_calls: match inheritance {
                Inheritance::None => Rc::default(),
                Inheritance::Forced => forced_calls(body, pass.context),
                Inheritance::All => {
                    inlinable_calls(body, pass.context).map(|(call, _)| call).collect()
                }
            },
            latest_signature: None,
        })
    }

    fn traits_of(&mut self, pass: &PassState, call: DirectCall) -> Result<CallTraits, Refusal> {
        let (signature, own) = (call.signature, self.body.signature);
        let checked = match self.latest_signature {
            Some(checked) if checked.signature == signature => checked,
            _ => *self.latest_signature.insert(CheckedSignature {
                signature,
                allows_inlining: call_allows(signature, own, pass.layout),
                is_forced: [own, signature].iter().any(|it| it.attributes.has("alwaysinline")),
            }),
        };
        if !checked.allows_inlining || pass.editor[call.inst].flags.contains(Flags::MUSTTAIL) {
            return Err(Refusal::Call);
        }
        Ok(CallTraits {
            is_forced: checked.is_forced,
            is_in_loop: call.kind == CallKind::InLoop,
            is_hot: false,
            threshold: self.threshold,
            cost: cost(&pass.editor, call.inst),
        })
    }

    /// Tells the evaluator what is known of each parameter at this call.
    fn pass_arguments(&mut self, pass: &PassState, addresses: &mut Addresses, call: DirectCall) {
        let editor = &pass.editor;
        for (position, &argument) in editor.arguments(call.inst).iter().enumerate() {
            let value = match editor.as_const(argument) {
                // A `byval` parameter is the address of a copy.
                Some(constant) if !self.is_by_value[position] && is_definite(constant) => {
                    PartialValue::Const(constant.clone())
                }
                // The function is half edited, and the cost does not matter.
                _ if call.kind == CallKind::Inherited => PartialValue::Unknown,
                _ => match alloca_behind(pass, addresses, argument) {
                    Some(alloca) => PartialValue::Private(alloca),
                    None => PartialValue::Unknown,
                },
            };
            self.evaluator.set_param(position, value);
        }
    }

    fn estimate(&mut self, max_cost: usize) -> Result<Estimate, Refusal> {
        let cost = self.evaluator.run(&self.order, max_cost);
        let PrivateAccesses { removed: freed_accesses, kept: kept_accesses } =
            self.evaluator.take_private_accesses();
        let cost = cost.ok_or(Refusal::Large { limit: max_cost })?;
        Ok(Estimate { cost: cost + kept_accesses, freed_accesses, kept_accesses })
    }

    /// For the call that was estimated last.
    fn plan(&self, call: InstId, has_constructs: bool) -> Plan<'a> {
        let reached = self.order.iter().filter(|&&block| self.evaluator.is_reached(block));
        let with_successor =
            |&block: &BlockId| ReachedBlock { block, taken: self.evaluator.taken(block) };
        Plan {
            call,
            callee: self.body,
            blocks: reached.map(with_successor).collect(),
            inherited_calls: self.inherited_calls.clone(),
            has_constructs,
        }
    }
}

/// The `alloca` that a value points into at a constant offset.
fn alloca_behind(pass: &PassState, addresses: &mut Addresses, value: Value) -> Option<InstId> {
    if !pass.editor.type_of(value).is_pointer() {
        return None;
    }
    let address = addresses.get(&pass.editor, pass.layout, value);
    address.object_offset().and(address.alloca(&pass.editor))
}

/// The calls of `alwaysinline` functions that a callee still has.
fn forced_calls(callee: &Function, context: &dyn Context) -> Rc<[InstId]> {
    let is_forced = |name| context.callees().inlinable(name).is_some_and(|it| it.is_forced);
    inlinable_calls(callee, context)
        .filter(|&(_, name)| is_forced(name))
        .map(|(call, _)| call)
        .collect()
}

/// A function's calls of inlinable functions, each with its callee.
pub fn inlinable_calls(
    function: &Function,
    context: &dyn Context,
) -> impl Iterator<Item = (InstId, Symbol)> {
    function.direct_calls().filter(move |&(call, name)| {
        let is_forbidden =
            function[call].op.signature().is_some_and(|it| it.attributes.has("noinline"));
        // What a pass introduced may call back, unknown to the cycles.
        !is_forbidden
            && function.introduced_signature(name).is_none()
            && context.callees().inlinable(name).is_some()
    })
}
