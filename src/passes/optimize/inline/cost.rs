//! Which calls to inline.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Refusal;

use crate::analysis::{Addresses, Cfg, Dominators, Loops, by_value, may_have_cycle};
use crate::ir::*;
use crate::passes::optimize::cost::cost;
use crate::passes::optimize::evaluate::{Evaluator, Known, is_definite};
use crate::passes::optimize::{PassState, may_change};
use crate::passes::{Context, Remark};

/// What a callee may cost, given the arguments of the call.
const THRESHOLD: usize = 50;
const HINTED_THRESHOLD: usize = 90;
const SMALL_CODE_THRESHOLD: usize = 8;
/// How many accesses to the caller's `alloca`s, which promotion then removes, earn one more.
const PRIVATE_ACCESS_BONUS: usize = 2;
/// No callee may cost more than this, whatever it earns.
const MAX_COST: usize = 400;
/// A caller stops growing at this many times its size, or at the floor.
const GROWTH_FACTOR: usize = 12;
const GROWTH_FLOOR: usize = 8_000;
/// Even `alwaysinline` stops here, as a chain of such calls can double at each level.
const MAX_SIZE: usize = 1 << 19;
/// A function that all its callers inline leaves them its `alwaysinline` callees of more
/// instructions than this, or each function of a chain would hold a copy of all below it.
const MAX_PASSED_ON: usize = 128;
/// How many blocks of large callees one caller looks through, as it does so for each call.
const MAX_EVALUATED_BLOCKS: usize = 1 << 20;

/// Attributes that change what instructions mean, or which ones may be used.
const MUST_AGREE: &[&str] = &[
    "strictfp",
    "null_pointer_is_valid",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "target-cpu",
    "target-features",
    "unsafe-fp-math",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "approx-func-fp-math",
    "no-signed-zeros-fp-math",
    "less-precise-fpmad",
    "sanitize_address",
    "sanitize_memory",
    "sanitize_thread",
];

/// What callers learn of a function that can be inlined, before they look at its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inlinable {
    has_branches: bool,
    /// Without branches, no arguments could make it cheap enough, so an edit to it stops here.
    is_large: bool,
    is_forced: bool,
    /// It is gone once its callers have inlined it, so it may leave forced calls to them. It is in
    /// no cycle, so that following those comes to an end.
    leaves_calls: bool,
}

impl Inlinable {
    pub fn of(function: &Function, is_in_cycle: bool) -> Option<Inlinable> {
        let attributes = function.signature.attributes;
        let forbids = ["noinline", "naked", "returns_twice", "presplitcoroutine"]
            .iter()
            .any(|name| attributes.has(name))
            || ["visaStackCall", "referenced-indirectly"]
                .iter()
                .any(|name| attributes.string(name).is_some());
        let is_special = |set: &Attributes| {
            ["inalloca", "preallocated", "swifterror"].iter().any(|name| set.has(name))
        };
        let is_plain = !function.signature.is_variadic()
            && !function.placement.linkage.is_interposable()
            && !function.signature.param_attributes.iter().any(is_special)
            && function.placement.properties.iter().all(|property| match property {
                Property::Text(text) => !text.as_str().starts_with("gc "),
                other => !matches!(other, Property::Const(..)),
            });
        let entry = function.blocks.first()?;
        let can_move = |inst: InstId| match function[inst].op {
            Op::Alloca(..) => {
                entry.insts.binary_search(&inst).is_ok()
                    && function.operands(inst).iter().all(|count| count.is_const())
            }
            Op::Call(signature) => {
                let frame = [
                    "llvm.frameaddress",
                    "llvm.returnaddress",
                    "llvm.addressofreturnaddress",
                    "llvm.localescape",
                    CONVERGENCE,
                ];
                let needs_frame =
                    |name: Symbol| frame.iter().any(|prefix| name.as_str().starts_with(prefix));
                !function[inst].flags.contains(Flags::MUSTTAIL)
                    && !["returns_twice", "noduplicate"]
                        .iter()
                        .any(|name| signature.attributes.has(name))
                    && !function.callee(inst).is_some_and(needs_frame)
            }
            _ => true,
        };
        (!forbids && is_plain && may_change(function) && function.inst_ids().all(can_move))
            .then_some(())?;

        let size = |inst: InstId| match function[inst].op {
            Op::Load(_) | Op::Store(_) => 0,
            _ => cost(function, inst),
        };
        let is_forced = attributes.has("alwaysinline");
        let is_large = !is_forced && function.inst_ids().map(size).sum::<usize>() > 4 * MAX_COST;
        let has_branches = function.blocks.len() > 1;
        let leaves_calls = is_forced
            && !is_in_cycle
            && function.placement.linkage.is_discardable()
            && !function.signature.is_kernel();
        Some(Inlinable { has_branches, is_large, is_forced, leaves_calls })
    }
}

/// A call to inline.
pub struct Plan<'a> {
    pub call: InstId,
    pub callee: &'a Arc<Function>,
    /// The callee's blocks that these arguments can reach, in reverse postorder, each with the only
    /// successor that it can take, if that is known.
    pub blocks: Vec<(BlockId, Option<BlockId>)>,
    /// The callee's calls whose copies are to be inlined in turn, sorted.
    pub inherits: Rc<[InstId]>,
}

/// Decides on the calls of one function.
pub struct Planner<'a> {
    size: usize,
    budget: usize,
    evaluated: usize,
    /// Whether a forced call did not fit.
    is_full: bool,
    leaves_calls: bool,
    wants_remarks: bool,
    addresses: Addresses,
    inlinables: FxHashMap<Symbol, Option<Inlinable>>,
    known: FxHashMap<Symbol, Option<Callee<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Plain,
    InLoop,
    /// A callee left the call to this function.
    Inherited,
}

impl<'a> Planner<'a> {
    pub fn new(input: &Function, pass: &PassState<'a>) -> Planner<'a> {
        let (editor, context) = (&pass.editor, pass.context);
        let own = || Inlinable::of(input, context.callees().can_call_back(editor.name));
        let size = code_size(editor);
        Planner {
            size,
            budget: (size * GROWTH_FACTOR).max(GROWTH_FLOOR),
            evaluated: 0,
            is_full: false,
            leaves_calls: editor.signature.attributes.has("alwaysinline")
                && own().is_some_and(|own| own.leaves_calls),
            wants_remarks: context.wants(Remark::Inline),
            addresses: Addresses::default(),
            inlinables: FxHashMap::default(),
            known: FxHashMap::default(),
        }
    }

    /// The function's own calls to inline, in the order of the blocks.
    pub fn choose(&mut self, pass: &PassState<'a>) -> Vec<Plan<'a>> {
        let editor = &pass.editor;
        let loops = may_have_cycle(editor).then(|| {
            let cfg = Cfg::new(editor);
            Loops::new(&cfg, &Dominators::new(&cfg))
        });
        let mut plans = Vec::new();
        for block in editor.block_ids() {
            let is_in_loop = loops.as_ref().is_some_and(|loops| loops.around(block).is_some());
            let position = if is_in_loop { Position::InLoop } else { Position::Plain };
            let insts = editor[block].insts.iter();
            plans.extend(insts.filter_map(|&call| self.plan(pass, call, position)));
        }
        plans
    }

    /// For the copy of a call that an earlier plan [inherits](Plan::inherits).
    pub fn inherit(&mut self, pass: &PassState<'a>, call: InstId) -> Option<Plan<'a>> {
        self.plan(pass, call, Position::Inherited)
    }

    fn plan(&mut self, pass: &PassState<'a>, call: InstId, position: Position) -> Option<Plan<'a>> {
        let (editor, context) = (&pass.editor, pass.context);
        let (Op::Call(signature), Some(name)) = (editor[call].op, editor.callee(call)) else {
            return None;
        };
        let refuse = |why: Refusal| {
            if self.wants_remarks {
                why.remark(editor, call, context);
            }
            None
        };
        let (is_inherited, size) = (position == Position::Inherited, self.size);
        if is_inherited && self.is_full {
            return refuse(Refusal::Growth { size });
        }
        let Some(inlinable) =
            *self.inlinables.entry(name).or_insert_with(|| context.callees().inlinable(name))
        else {
            return refuse(Refusal::Callee);
        };
        let arguments = editor.arguments(call);
        if inlinable.is_large
            && !(inlinable.has_branches && arguments.iter().any(|argument| argument.is_const()))
        {
            return refuse(Refusal::Large { limit: MAX_COST });
        }
        let inherits = inlinable.leaves_calls && !self.leaves_calls;
        let Some(callee) =
            self.known.entry(name).or_insert_with(|| Callee::new(pass, name, inherits))
        else {
            return refuse(Refusal::Attributes);
        };
        let Some(is_forced) = callee
            .admits(signature, pass.layout)
            .filter(|_| !editor[call].flags.contains(Flags::MUSTTAIL))
        else {
            return refuse(Refusal::Call);
        };
        let params = callee.evaluator.params.iter_mut().zip(&callee.is_by_value);
        for ((param, is_by_value), &argument) in params.zip(arguments) {
            // A `byval` parameter is the address of a copy.
            *param = match editor.as_const(argument).filter(|_| !is_by_value) {
                Some(constant) if is_definite(constant) => Known::Const(constant.clone()),
                // The function is half edited, and the cost does not matter.
                _ if is_inherited => Known::Nothing,
                _ => private_object(editor, pass.layout, &mut self.addresses, argument)
                    .map_or(Known::Nothing, Known::Private),
            };
        }

        if callee.order.len() > MAX_COST && !is_forced {
            self.evaluated += callee.order.len();
            if self.evaluated > MAX_EVALUATED_BLOCKS {
                return refuse(Refusal::Effort);
            }
        }
        let halves = if position == Position::InLoop { 3 } else { 2 };
        let threshold = callee.threshold * halves / 2 + cost(editor, call);
        let most = if is_forced { MAX_SIZE } else { MAX_COST };
        let left = callee.evaluator.run(&callee.order, most);
        let (removed, kept) = callee.evaluator.take_private_accesses();
        let Some(left) = left.map(|left| left + kept) else {
            return refuse(Refusal::Large { limit: most });
        };
        let limit = threshold + removed * PRIVATE_ACCESS_BONUS;
        let is_wanted = left <= cost(editor, call) || left <= limit && size <= self.budget;
        if !(is_forced || is_wanted) {
            let costly = Refusal::Costly { cost: left, limit };
            return refuse(if left > limit { costly } else { Refusal::Growth { size } });
        }
        let reached = callee.order.iter().filter(|&&block| callee.evaluator.is_reached(block));
        let blocks: Vec<_> =
            reached.map(|&block| (block, callee.evaluator.taken[block.index()])).collect();
        let is_code = |inst: &&InstId| !callee.body[**inst].op.is_debug();
        let added =
            blocks.iter().flat_map(|entry| &callee.body[entry.0].insts).filter(is_code).count();
        // Should this function stay after all, its callee must be there to be called.
        let is_borrowed = |it: &Function| it.placement.linkage == Linkage::AvailableExternally;
        if self.leaves_calls
            && inlinable.is_forced
            && added > MAX_PASSED_ON
            && (is_borrowed(editor) || !is_borrowed(callee.body))
        {
            return None;
        }
        if size + added > MAX_SIZE {
            self.is_full |= is_inherited;
            return refuse(Refusal::Growth { size });
        }
        self.size += added;
        Some(Plan { call, callee: callee.body, blocks, inherits: callee.left_calls.clone() })
    }
}

fn code_size(function: &Function) -> usize {
    function
        .blocks
        .iter()
        .flat_map(|block| &block.insts)
        .filter(|&&inst| !function[inst].op.is_debug())
        .count()
}

/// The `alloca` that a pointer leads into at a constant offset.
fn private_object(
    editor: &Editor,
    layout: &DataLayout,
    addresses: &mut Addresses,
    pointer: Value,
) -> Option<u32> {
    editor.type_of(pointer).is_pointer().then_some(())?;
    let address = addresses.get(editor, layout, pointer);
    let object = address.alloca(editor)?;
    address.object_offset().map(|_| object.0)
}

/// A function that the caller could inline.
struct Callee<'a> {
    body: &'a Arc<Function>,
    order: Vec<BlockId>,
    evaluator: Evaluator<'a>,
    threshold: usize,
    is_by_value: Vec<bool>,
    left_calls: Rc<[InstId]>,
    /// The latest question to `admits`, and its answer.
    latest: Option<(Signature, Option<bool>)>,
}

impl<'a> Callee<'a> {
    fn new(pass: &PassState<'a>, name: Symbol, inherits: bool) -> Option<Callee<'a>> {
        let body = pass.context.callees().body(name)?;
        let (theirs, ours) = (body.signature.attributes, pass.editor.signature.attributes);
        let agree = |name: &&str| {
            let value = |set: Attributes| {
                set.list()
                    .iter()
                    .find(|attribute| attribute.name == *name)
                    .map(|attribute| attribute.value)
            };
            value(theirs) == value(ours)
        };
        (theirs == ours || MUST_AGREE.iter().all(agree)).then_some(())?;
        let threshold = match () {
            _ if ours.has("optsize") || ours.has("minsize") || theirs.has("cold") => {
                SMALL_CODE_THRESHOLD
            }
            _ if theirs.has("inlinehint") => HINTED_THRESHOLD,
            _ => THRESHOLD,
        };
        Some(Callee {
            body,
            order: Cfg::new(body).order,
            evaluator: Evaluator::new(body, pass.context),
            threshold,
            is_by_value: body.signature.param_attributes.iter().map(|it| it.has("byval")).collect(),
            left_calls: if inherits { left_calls(body, pass.context) } else { Rc::default() },
            latest: None,
        })
    }

    /// Whether a call with this signature is `alwaysinline`; `None` if it cannot be inlined.
    fn admits(&mut self, call: Signature, layout: &DataLayout) -> Option<bool> {
        let own = self.body.signature;
        let is_forced = || [own, call].iter().any(|it| it.attributes.has("alwaysinline"));
        self.latest.take_if(|latest| latest.0 != call);
        self.latest.get_or_insert_with(|| (call, is_call_of(call, own, layout).then(is_forced))).1
    }
}

/// The calls of `alwaysinline` functions that a callee still has.
fn left_calls(callee: &Function, context: &dyn Context) -> Rc<[InstId]> {
    // What a pass introduced may call back, unknown to the cycles.
    let is_left = |name: Symbol| {
        callee.introduced.iter().all(|introduced| introduced.0 != name)
            && context.callees().inlinable(name).is_some_and(|it| it.is_forced)
    };
    callee.inst_ids().filter(|&inst| callee.callee(inst).is_some_and(is_left)).collect()
}

/// Whether a call matches the definition's signature, and lets itself be inlined.
fn is_call_of(call: Signature, own: Signature, layout: &DataLayout) -> bool {
    let passes_alike =
        |((&theirs, ours), ty): ((&Attributes, &Attributes), &Type)| match by_value(theirs) {
            Some(copied) => {
                ty.address_space() == Some(layout.alloca_space)
                    && layout.alloc_size(copied).is_some()
            }
            None => !ours.has("byval"),
        };
    (call.ty, call.convention) == (own.ty, own.convention)
        && call.bundles.is_empty()
        && !call.attributes.has("noinline")
        && own
            .param_attributes
            .iter()
            .zip(&call.param_attributes)
            .zip(own.params())
            .all(passes_alike)
}
