//! Passes: plain functions from a function to a function, or from a module to a module.
//!
//! A pass has never heard of salsa, files, threads or line numbers. All that it knows beyond its
//! input comes through the [`Context`] or the [`ModuleContext`](module::ModuleContext).

mod callees;
mod inspection;
pub mod lower;
pub mod module;
pub mod optimize;
mod pipeline;
mod promises;
pub(crate) mod spaces;
mod table;

use std::sync::Arc;

pub(crate) use callees::resolve_call;
pub use inspection::{Changes, Inspection, Probes, Remark, StepBudget};
pub use pipeline::{OptLevel, Recipe, Stage};
pub use promises::{ArgumentValue, LocalSize, Promises};
pub use table::{PASSES, find};

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Linkage, Signature, Symbol, Target, Variable};

/// A row of the [table](PASSES).
pub struct Pass {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// One line for `respin passes`.
    pub summary: &'static str,
    pub kind: Kind,
    /// What it does, in order. Most passes have one part.
    pub parts: &'static [Part],
    pub needs: Needs,
}

/// Is given each definition, and returns `None` if it changes nothing.
pub type FunctionPass = fn(&Function, &dyn Context) -> Option<Function>;

/// Is given a function at the end of its stage, and makes [remarks](Context::remark) on it.
pub type ClosingRemarks = fn(&Function, &dyn Context);

#[derive(Clone, Copy)]
pub enum Part {
    /// Works on one function at a time. Each result is memoized, and they are made in parallel.
    Function(FunctionPass),
    /// Works on the module as a whole, so it may depend on a function's callers, and add or remove
    /// globals. It runs in every build, after all that stands before it.
    Module(module::ModulePass),
    /// Says what is left undone, for a pass that gets several tries.
    Remarks(ClosingRemarks),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Is not optional: it runs on every definition, and in a check too.
    Lower,
    /// Skips `optnone` functions, and sees callees as the run of such passes leaves them.
    Optimize,
    /// Fits the module to its use. It runs on every definition, but a check has no need of it.
    Fit,
}

bitflags::bitflags! {
    /// What a function pass asks of its [`LoweringContext`](lower::LoweringContext) that takes
    /// work beforehand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Needs: u8 {
        /// How the rest of the module [uses](lower::Uses) a function.
        const USES = 1;
        /// Those uses as they are once every function whose address is taken is called through
        /// the stack, which this pass brings about.
        const INDIRECT_USES = 1 << 1;
        /// Other functions as they are at the same point. The disk cache holds only what follows.
        const OTHER_FUNCTIONS = 1 << 2;
        /// The functions of a shader's phases.
        const PHASES = 1 << 3;
        /// Among those uses, which functions only the host launches, and in what work-groups.
        const LAUNCHES = 1 << 4;
        /// Among those uses, how often and in what way each function of a shader is called.
        const CALLERS = 1 << 5;
    }
}

impl Needs {
    pub const NOTHING: Needs = Needs::empty();

    /// What any of `passes` needs.
    pub fn of(passes: &[&Pass]) -> Needs {
        passes.iter().map(|pass| pass.needs).collect()
    }
}

impl Pass {
    pub fn function_part(&self) -> Option<FunctionPass> {
        self.parts.iter().find_map(|part| match part {
            Part::Function(run) => Some(*run),
            _ => None,
        })
    }

    pub fn closing_remarks(&self) -> Option<ClosingRemarks> {
        self.parts.iter().find_map(|part| match part {
            Part::Remarks(remark) => Some(*remark),
            _ => None,
        })
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Pass) -> bool {
        self.name == other.name
    }
}

impl Eq for Pass {}

impl std::fmt::Debug for Pass {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// What a pass may ask. Each answer becomes a dependency of its result, so ask for little.
pub trait Context {
    fn target(&self) -> &Target;

    /// The header of a function as the input has it.
    fn header(&self, function: Symbol) -> Option<Header>;

    /// The header of a function, unless the module lacks it or just declares it to be called like
    /// this. Whether another function happens to call it too then makes no difference.
    fn header_unlike(&self, function: Symbol, signature: Signature) -> Option<Header>;

    fn variable(&self, name: Symbol) -> Option<&Arc<Variable>>;

    fn report(&self, diagnostic: Diagnostic);

    /// Whether the user asked for such remarks. The answer must not change what a pass does.
    fn wants(&self, remark: Remark) -> bool;

    /// Tells why something was not done, if that is [wanted](Context::wants).
    fn remark(&self, remark: Diagnostic);

    /// Unwinds if the build was cancelled. Call it in long loops.
    fn poll(&self);

    fn lowering(&self) -> &dyn lower::LoweringContext;

    fn callees(&self) -> &dyn optimize::Callees;
}

/// What a function's users need to know of it. An edit to the body leaves it equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub signature: Signature,
    pub linkage: Linkage,
    pub is_definition: bool,
    pub has_subprogram: bool,
}

impl Header {
    pub fn of(function: &Function) -> Header {
        Header {
            signature: function.signature,
            linkage: function.placement.linkage,
            is_definition: function.is_definition(),
            has_subprogram: function.subprogram().is_some(),
        }
    }
}
