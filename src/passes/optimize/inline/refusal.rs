//! Why a call was not inlined.

use super::inlinable::forbidding_attribute;
use crate::builtins::{kernel_of_body, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::{Context, Header};

pub const NOT_INLINED: &str = "not-inlined";

#[derive(Clone, Copy)]
pub enum Refusal {
    /// No call of that function can be inlined here.
    Callee,
    Attributes,
    Call,
    Target,
    InContinue,
    /// The estimate was given up at that cost.
    Large {
        limit: usize,
    },
    Costly {
        cost: usize,
        limit: usize,
    },
    Growth {
        size: usize,
    },
    Effort,
    /// It is inlined after all, once the caller has been.
    LeftToCallers,
}

impl Refusal {
    pub fn remark(self, caller: &Function, call: InstId, context: &dyn Context) {
        let Some(callee) = caller.callee(call) else { return };
        let Some(header) = context.header(callee).filter(|header| header.is_definition) else {
            return;
        };
        // clang's wrapper round a kernel's body is nothing that the user wrote.
        if kernel_of_body(callee) == Some(caller.name.as_str()) {
            return;
        }
        let reason = match self {
            Refusal::Callee if context.callees().can_call_back(callee) => "it is recursive".into(),
            Refusal::Callee => obstacle(header),
            Refusal::Attributes => "their floating-point or target attributes differ".into(),
            Refusal::Call => "the call forbids it, or does not match the definition".into(),
            Refusal::Target => "the target cannot copy its arguments, or merge its results".into(),
            Refusal::InContinue => {
                "a continue construct cannot take its loops, switches or kills".into()
            }
            Refusal::Large { limit } => format!("it costs more than the most allowed, {limit}"),
            Refusal::Costly { cost, limit } => format!("it costs {cost}, and the limit is {limit}"),
            Refusal::Growth { size } => format!("the caller has grown to {size} instructions"),
            Refusal::Effort => "the caller has too many calls of large functions".into(),
            Refusal::LeftToCallers => return,
        };
        let (name, caller_name) = (source_name(callee), source_name(caller.name));
        let message = format!("`{name}` is not inlined into `{caller_name}`: {reason}");
        let mut remark = Diagnostic::remark(NOT_INLINED, Place::of(caller, call), message);
        let is_about_cost = matches!(self, Refusal::Large { .. } | Refusal::Costly { .. });
        if is_about_cost
            && !context.target().is_shader()
            && !header.signature.attributes.has("alwaysinline")
        {
            remark = remark.help("`__attribute__((always_inline))` overrides the cost");
        }
        context.remark(remark);
    }
}

/// Why a function is not [inlinable](super::Inlinable), as far as its header tells.
fn obstacle(callee: Header) -> String {
    match forbidding_attribute(callee.signature.attributes) {
        Some(attribute) => format!("it is marked `{attribute}`"),
        None if callee.signature.is_variadic() => "it is variadic".into(),
        None if callee.linkage.is_interposable() => "the linker may replace it".into(),
        None => "it needs a stack frame of its own, or holds code that cannot be copied".into(),
    }
}
