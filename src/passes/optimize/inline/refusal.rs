//! Why a call was not inlined.

use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::lower::ocl20to12::KERNEL_BODY;
use crate::passes::optimize::source_name;
use crate::passes::{Context, Header};

pub const NOT_INLINED: &str = "not-inlined";

pub enum Refusal {
    /// No call of that function can be inlined here.
    Callee,
    Attributes,
    Call,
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
}

impl Refusal {
    pub fn remark(&self, caller: &Function, call: InstId, context: &dyn Context) {
        let Some(callee) = caller.callee(call) else { return };
        let Some(header) = context.header(callee).filter(|header| header.is_definition) else {
            return;
        };
        // clang's wrapper round a kernel's body is nothing that the user wrote.
        if callee.as_str().strip_prefix(KERNEL_BODY) == Some(caller.name.as_str()) {
            return;
        }
        let why = match *self {
            Refusal::Callee if context.callees().can_call_back(callee) => "it is recursive".into(),
            Refusal::Callee => obstacle(header),
            Refusal::Attributes => "their floating-point or target attributes differ".into(),
            Refusal::Call => "the call forbids it, or does not match the definition".into(),
            Refusal::Large { limit } => format!("it costs more than the most allowed, {limit}"),
            Refusal::Costly { cost, limit } => format!("it costs {cost}, and the limit is {limit}"),
            Refusal::Growth { size } => format!("the caller has grown to {size} instructions"),
            Refusal::Effort => "the caller has too many calls of large functions".into(),
        };
        let [callee, into] = [callee, caller.name].map(source_name);
        let message = format!("`{callee}` is not inlined into `{into}`: {why}");
        let remark = Diagnostic::remark(NOT_INLINED, Place::of(caller, call), message);
        let can_force = matches!(self, Refusal::Large { .. } | Refusal::Costly { .. })
            && !header.signature.attributes.has("alwaysinline");
        context.remark(match can_force {
            true => remark.help("`__attribute__((always_inline))` overrides the cost"),
            false => remark,
        });
    }
}

fn obstacle(callee: Header) -> String {
    let attributes = callee.signature.attributes;
    let mut marks = ["optnone", "noinline", "naked", "visaStackCall", "referenced-indirectly"]
        .into_iter()
        .filter(|name| attributes.has(name) || attributes.string(name).is_some());
    match marks.next() {
        Some(mark) => format!("it is marked `{mark}`"),
        None if callee.signature.is_variadic() => "it is variadic".into(),
        None if callee.linkage.is_interposable() => "the linker may replace it".into(),
        None => "it needs a stack frame of its own, or holds code that cannot be copied".into(),
    }
}
