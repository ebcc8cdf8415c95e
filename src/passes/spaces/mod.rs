//! Generic address space resolution: which of OpenCL's named spaces each generic pointer is in.
//!
//! ```text
//! int first(generic int *p) { return *p; }    =>    int first.local(local int *p) { return *p; }
//! first((generic int *)tile);                       first.local(tile);
//! ```
//!
//! It works like type inference, followed by monomorphisation. [`analyze`] finds, once for each
//! function, which pointers must share a space, and sums that up for the callers. What the function
//! leaves open is its *key*. [`rewrite()`] then makes the copy for one choice of spaces. On a 2.0
//! device the same analysis serves [`specialize()`], which may leave any pointer generic, and
//! [`accesses`] does what can be done within one function.
//!
//! Pointers are followed through calls and private memory, but not through integers or memory that
//! other work-items can reach. A copy has its original's control flow, so convergent code is safe.

pub mod accesses;
mod copies;
mod graph;
mod infer;
mod initializers;
mod prepare;
mod report;
mod rewrite;
mod specialize;
mod summary;
mod types;
mod variables;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use copies::{adopt_metadata, copy_name, internal};
pub use report::{Reason, feature_error, place};
pub use rewrite::{Rewritten, intrinsic_for, rewrite};
pub use specialize::{Specialized, Variant, has_generic_access, specialize};
pub use summary::Summary;
pub use types::Retyper;
pub use variables::{is_program_scope, variable_error};

use self::infer::StoredPointers;
use crate::builtins::{GENERIC_SPACE, Space};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::Context;

/// The summary of each definition.
pub type Summaries<'a> = &'a dyn Fn(Symbol) -> Option<&'a Summary>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Every generic pointer must go.
    Lower,
    /// Accesses get a named space where that is proven.
    Optimize,
}

/// A function, and a space for each entry of its key. Other globals have no spaces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub original: Symbol,
    pub spaces: Vec<Space>,
    /// It is called with scratch memory. Only a kernel exists both with and without.
    pub takes_scratch: bool,
}

impl Instance {
    pub fn plain(original: Symbol) -> Instance {
        Instance { original, spaces: Vec::new(), takes_scratch: false }
    }
}

/// The space of a pointer, in every copy of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Choice {
    Fixed(Space),
    /// That of this entry of the key.
    Key(usize),
}

/// Where a pointer stands in its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Position {
    /// A parameter or an instruction.
    Value(Value),
    /// A constant, which may have another space at each use.
    Operand(InstId, usize),
    Result,
    /// An entry of the key of the function that this calls.
    Callee(InstId, usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Analysis {
    pub summary: Summary,
    /// The function with its pointer variables promoted.
    pub function: Arc<Function>,
    /// For each pointer whose type changes.
    choices: FxHashMap<Position, Choice>,
    /// What is wrong in every copy.
    pub errors: Vec<Diagnostic>,
}

impl Analysis {
    pub fn empty(function: &Arc<Function>) -> Analysis {
        Analysis {
            summary: Summary::default(),
            function: function.clone(),
            choices: FxHashMap::default(),
            errors: Vec::new(),
        }
    }
}

/// Analyses a function that does not lead back to itself.
pub fn analyze(
    function: &Arc<Function>,
    cx: &dyn Context,
    callees: Summaries,
    purpose: Purpose,
) -> Analysis {
    infer::run(&prepare::run(function, cx, purpose), cx, callees, purpose, StoredPointers::Shown)
}

/// Analyses functions that refer to each other, until their summaries settle.
pub fn analyze_cycle(
    functions: &[&Arc<Function>],
    cx: &dyn Context,
    outside: Summaries,
    purpose: Purpose,
) -> Vec<Analysis> {
    let functions: Vec<_> =
        functions.iter().map(|function| prepare::run(function, cx, purpose)).collect();
    let mut known: FxHashMap<Symbol, Summary> =
        functions.iter().map(|function| (function.name, Summary::default())).collect();
    // A walk along a list or an array finds new memory in every round, so that is given up.
    let rounds_with_memory = match purpose {
        Purpose::Lower => (2 * functions.len() + 8).min(32),
        Purpose::Optimize => 2,
    };
    for round in 0.. {
        cx.poll();
        let stored =
            if round < rounds_with_memory { StoredPointers::Shown } else { StoredPointers::Hidden };
        let mut analyses = Vec::new();
        let mut is_settled = true;
        for function in &functions {
            let callees = |name| known.get(&name).or_else(|| outside(name));
            let analysis = infer::run(function, cx, &callees, purpose, stored);
            let summary = analysis.summary.within_cycle();
            is_settled &= known[&function.name] == summary;
            known.insert(function.name, summary);
            analyses.push(analysis);
        }
        if is_settled {
            return analyses;
        }
    }
    unreachable!("without memory, a summary can only grow so far")
}

/// Whether pointers have the same size in every space.
pub fn has_one_width(target: &Target) -> bool {
    let bits = |space| target.layout.pointer_bits(space);
    Space::ALL.iter().all(|&space| bits(space as u32) == bits(GENERIC_SPACE))
}

/// Only on a target that [has a generic space](AddressSpaces::has_generic) does this mean anything.
pub fn is_generic(ty: Type) -> bool {
    ty.address_space() == Some(GENERIC_SPACE)
}

/// The definition that a call names, if the call has its type.
fn called_definition(function: &Function, call: InstId, cx: &dyn Context) -> Option<Symbol> {
    let Op::Call(signature) = function[call].op else { return None };
    let callee = function.callee(call)?;
    let header = cx.header(callee)?;
    (header.is_definition && header.signature.ty == signature.ty).then_some(callee)
}

/// The position of a call's argument among its operands, which start with the callee.
const fn argument_operand(position: usize) -> usize {
    position + 1
}
