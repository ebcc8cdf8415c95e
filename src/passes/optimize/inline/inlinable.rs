//! Which functions and calls can be inlined at all, whatever it costs.

use serde::{Deserialize, Serialize};

use super::cost;
use super::shaders::ShaderCallee;
use crate::analysis::by_value;
use crate::builtins::{Operation, kernel_of_body};
use crate::ir::*;
use crate::passes::optimize::may_change;

/// Attributes with which a function keeps its own body. The last two are Intel's.
const KEEPS_BODY: &[&str] = &[
    "optnone",
    "noinline",
    "naked",
    "returns_twice",
    "presplitcoroutine",
    "visaStackCall",
    "referenced-indirectly",
];

/// Attributes that change what instructions mean, or which ones may be used.
const MUST_AGREE: &[&str] = &[
    "strictfp",
    "null_pointer_is_valid",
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

/// What callers learn of a function that can be inlined, before they look at its body. An edit that
/// leaves this equal reaches only the callers that did look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inlinable {
    has_branches: bool,
    is_large: bool,
    /// It is `alwaysinline`.
    pub(super) is_forced: bool,
    /// It is gone once its callers have inlined it, so it may leave forced calls to them. It is in
    /// no cycle, so that following those comes to an end.
    pub(super) leaves_calls: bool,
    pub(super) shader: Option<ShaderCallee>,
}

impl Inlinable {
    /// The function is in canonical form, and not one that is being edited.
    pub fn of(function: &Function, is_in_cycle: bool, target: &Target) -> Option<Inlinable> {
        let can_be_inlined = function.is_definition()
            && has_plain_header(function)
            && may_change(function)
            && function.inst_ids().all(|inst| can_move_to_caller(function, inst));
        if !can_be_inlined {
            return None;
        }
        let is_forced = function.signature.attributes.has("alwaysinline");
        Some(Inlinable {
            has_branches: function.blocks.len() > 1,
            is_large: !is_forced && cost::is_large(function),
            is_forced,
            shader: if target.is_shader() { Some(ShaderCallee::of(function)?) } else { None },
            leaves_calls: is_forced
                && !is_in_cycle
                && function.placement.linkage.is_discardable()
                && !function.signature.is_kernel()
                && kernel_of_body(function.name).is_none(),
        })
    }

    /// Whether a call with these arguments might be cheap enough. If not, the body is not looked at.
    pub(super) fn may_be_cheap(self, arguments: &[Value]) -> bool {
        !self.is_large || self.has_branches && arguments.iter().any(|argument| argument.is_const())
    }
}

/// The first of a function's attributes that forbids inlining it.
pub fn forbidding_attribute(attributes: Attributes) -> Option<&'static str> {
    KEEPS_BODY
        .iter()
        .copied()
        .find(|name| attributes.has(name) || attributes.string(name).is_some())
}

fn has_plain_header(function: &Function) -> bool {
    let is_passed_specially = |attributes: &Attributes| {
        ["inalloca", "preallocated", "swifterror"].iter().any(|name| attributes.has(name))
    };
    // A garbage collector, a personality, or data before the code.
    let is_tied_to_body = |property: &Property| match property {
        Property::Text(text) => text.as_str().starts_with("gc "),
        other => matches!(other, Property::Const(..)),
    };
    forbidding_attribute(function.signature.attributes).is_none()
        && !function.signature.is_variadic()
        && !function.placement.linkage.is_interposable()
        && !function.signature.param_attributes.iter().any(is_passed_specially)
        && !function.placement.properties.iter().any(is_tied_to_body)
}

/// Whether an instruction means the same in another function's frame.
pub(super) fn can_move_to_caller(function: &Function, inst: InstId) -> bool {
    match function[inst].op {
        // Any other would grow the stack in each iteration of a loop round the call.
        Op::Alloca(..) => {
            inst < function.terminator(BlockId::ENTRY) && function.is_fixed_alloca(inst)
        }
        Op::Call(signature) => {
            let operation = function.callee(inst).and_then(Symbol::operation);
            !function[inst].flags.contains(Flags::MUSTTAIL)
                && !signature.attributes.has("returns_twice")
                && !signature.attributes.has("noduplicate")
                && operation != Some(Operation::FrameQuery)
        }
        _ => true,
    }
}

/// Whether the code of one function means the same among the attributes of another.
pub fn attributes_agree(caller: Attributes, callee: Attributes, target: &Target) -> bool {
    let value = |set: Attributes, name: &str| {
        set.list().iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    };
    caller == callee
        || MUST_AGREE.iter().all(|name| value(caller, name) == value(callee, name))
            && denormal_modes_agree(caller, callee)
            && has_features_of(caller, callee, target.feature_rule())
}

/// A library's function may be compiled to work in whichever mode its caller has.
fn denormal_modes_agree(caller: Attributes, callee: Attributes) -> bool {
    let modes = |set: Attributes| {
        let general = set.string("denormal-fp-math");
        [general, set.string("denormal-fp-math-f32").or(general)]
    };
    let mut pairs = modes(caller).into_iter().zip(modes(callee));
    pairs.all(|(own, other)| own == other || matches!(other, Some("dynamic" | "dynamic,dynamic")))
}

fn has_features_of(caller: Attributes, callee: Attributes, rule: FeatureRule) -> bool {
    let [own_cpu, cpu] = [caller, callee].map(|set| set.string("target-cpu"));
    let [own, needed] = [caller, callee].map(|set| set.string("target-features").unwrap_or(""));
    match rule {
        FeatureRule::Equal => own_cpu == cpu && own == needed,
        FeatureRule::Subset => {
            let is_there = |feature| own.split(',').any(|it| it == feature);
            (cpu.is_none() || own_cpu == cpu) && needed.split_terminator(',').all(is_there)
        }
        FeatureRule::Ignored => true,
    }
}

/// Whether a call matches the definition's signature, and lets itself be inlined.
pub fn call_allows(call: Signature, definition: Signature, layout: &DataLayout) -> bool {
    let is_passed_alike = |position: usize| match by_value(definition.param_attributes[position]) {
        // The copy becomes an `alloca` of the caller.
        Some(copied) => {
            definition.params()[position].address_space() == Some(layout.alloca_space)
                && layout.alloc_size(copied).is_some()
        }
        None => !call.param_attributes[position].has("byval"),
    };
    call.ty == definition.ty
        && call.convention == definition.convention
        && call.bundles.is_empty()
        && !call.attributes.has("noinline")
        && (0..definition.params().len()).all(is_passed_alike)
}
