//! Which calls to inline.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Refusal;

use crate::analysis::{Addresses, Cfg, Dominators, Loops, by_value, may_have_cycle};
use crate::ir::*;
use crate::passes::Remark;
use crate::passes::optimize::cost::cost;
use crate::passes::optimize::evaluate::{Evaluator, Known, is_definite};
use crate::passes::optimize::{Session, may_change};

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
}

impl Inlinable {
    pub fn of(function: &Function) -> Option<Inlinable> {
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
                    "llvm.experimental.convergence.",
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
        let is_large = !attributes.has("alwaysinline")
            && function.inst_ids().map(size).sum::<usize>() > 4 * MAX_COST;
        let has_branches = function.blocks.len() > 1;
        Some(Inlinable { has_branches, is_large })
    }
}

/// A call to inline.
pub struct Plan<'a> {
    pub call: InstId,
    pub callee: &'a Arc<Function>,
    /// The callee's blocks that these arguments can reach, in reverse postorder, each with the only
    /// successor that it can take, if that is known.
    pub blocks: Vec<(BlockId, Option<BlockId>)>,
}

/// The calls to inline, in the order of the blocks.
pub fn choose<'a>(session: &Session<'a>) -> Vec<Plan<'a>> {
    let (editor, context) = (&session.editor, session.context);
    let mut size = code_size(editor);
    let budget = (size * GROWTH_FACTOR).max(GROWTH_FLOOR);
    let loops = may_have_cycle(editor).then(|| {
        let cfg = Cfg::new(editor);
        Loops::new(&cfg, &Dominators::new(&cfg))
    });
    let mut addresses = Addresses::default();
    let mut inlinables = FxHashMap::default();
    let mut known = FxHashMap::<Symbol, Option<Callee>>::default();
    let (mut plans, mut evaluated) = (Vec::new(), 0);
    let wants_remarks = context.wants(Remark::Inline);
    for block in editor.block_ids() {
        for &call in &editor[block].insts {
            let (Op::Call(signature), Some(name)) = (editor[call].op, editor.callee(call)) else {
                continue;
            };
            let refuse = |why: Refusal| {
                if wants_remarks {
                    why.remark(editor, call, context);
                }
            };
            let Some(inlinable) =
                *inlinables.entry(name).or_insert_with(|| context.callees().inlinable(name))
            else {
                refuse(Refusal::Callee);
                continue;
            };
            let arguments = editor.arguments(call);
            if inlinable.is_large
                && !(inlinable.has_branches && arguments.iter().any(|argument| argument.is_const()))
            {
                refuse(Refusal::Large { limit: MAX_COST });
                continue;
            }
            let Some(callee) = known.entry(name).or_insert_with(|| Callee::new(session, name))
            else {
                refuse(Refusal::Attributes);
                continue;
            };
            let Some(is_forced) = callee
                .admits(signature, session.layout)
                .filter(|_| !editor[call].flags.contains(Flags::MUSTTAIL))
            else {
                refuse(Refusal::Call);
                continue;
            };
            let params = callee.evaluator.params.iter_mut().zip(&callee.is_by_value);
            for ((param, is_by_value), &argument) in params.zip(arguments) {
                // A `byval` parameter is the address of a copy.
                *param = match editor.as_const(argument).filter(|_| !is_by_value) {
                    Some(constant) if is_definite(constant) => Known::Const(constant.clone()),
                    _ => private_object(editor, session.layout, &mut addresses, argument)
                        .map_or(Known::Nothing, Known::Private),
                };
            }

            if callee.order.len() > MAX_COST && !is_forced {
                evaluated += callee.order.len();
                if evaluated > MAX_EVALUATED_BLOCKS {
                    refuse(Refusal::Effort);
                    continue;
                }
            }
            let is_in_loop = loops.as_ref().is_some_and(|loops| loops.around(block).is_some());
            let threshold =
                callee.threshold * if is_in_loop { 3 } else { 2 } / 2 + cost(editor, call);
            let left =
                callee.evaluator.run(&callee.order, if is_forced { MAX_SIZE } else { MAX_COST });
            let (removed, kept) = callee.evaluator.take_private_accesses();
            let Some(left) = left.map(|left| left + kept) else {
                refuse(Refusal::Large { limit: if is_forced { MAX_SIZE } else { MAX_COST } });
                continue;
            };
            let limit = threshold + removed * PRIVATE_ACCESS_BONUS;
            let is_wanted = left <= cost(editor, call) || left <= limit && size <= budget;
            if !(is_forced || is_wanted) {
                let costly = Refusal::Costly { cost: left, limit };
                refuse(if left > limit { costly } else { Refusal::Growth { size } });
                continue;
            }
            let reached = callee.order.iter().filter(|&&block| callee.evaluator.is_reached(block));
            let blocks: Vec<_> =
                reached.map(|&block| (block, callee.evaluator.taken[block.index()])).collect();
            let is_code = |inst: &&InstId| !callee.body[**inst].op.is_debug();
            let added =
                blocks.iter().flat_map(|entry| &callee.body[entry.0].insts).filter(is_code).count();
            if size + added <= MAX_SIZE {
                size += added;
                plans.push(Plan { call, callee: callee.body, blocks });
            } else {
                refuse(Refusal::Growth { size });
            }
        }
    }
    plans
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
    /// The latest question to `admits`, and its answer.
    latest: Option<(Signature, Option<bool>)>,
}

impl<'a> Callee<'a> {
    fn new(session: &Session<'a>, name: Symbol) -> Option<Callee<'a>> {
        let body = session.context.callees().body(name)?;
        let (theirs, ours) = (body.signature.attributes, session.editor.signature.attributes);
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
            evaluator: Evaluator::new(body, session.context.target()),
            threshold,
            is_by_value: body.signature.param_attributes.iter().map(|it| it.has("byval")).collect(),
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
