//! Passes: plain functions from a function to a function.
//!
//! A pass has never heard of salsa, files, threads or line numbers. All that it knows beyond its
//! function comes through the [`Context`].

mod inspection;
pub mod lower;
pub mod optimize;
mod pipeline;
pub(crate) mod spaces;
mod table;

use std::sync::Arc;

pub use inspection::{Changes, Inspection, Probes, Remark};
pub use pipeline::{Abi, OptLevel, Recipe};
pub use table::{PASSES, find};

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Linkage, Signature, Symbol, Target, Variable};

pub struct Pass {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// One line for `respin passes`.
    pub summary: &'static str,
    pub kind: Kind,
    /// Is given each definition, and returns `None` if it changes nothing.
    pub run: fn(&Function, &dyn Context) -> Option<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs on every definition.
    Lower,
    /// Skips `optnone` functions, and sees callees as the run of such passes leaves them.
    Optimize,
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
