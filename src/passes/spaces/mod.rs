//! Generic address space resolution.
//!
//! It works like type inference. [`analyze`] finds, once for each function, which pointers must
//! share a space, and sums that up for the callers. What the function leaves open is its *key*.
//! [`rewrite`] then makes the copy for one choice of spaces. On a 2.0 device the same analysis
//! serves [`specialize`], which may leave any pointer generic.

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
use variables::{is_moved, variable_behind};
pub use variables::{is_program_scope, variable_error};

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
        let (summary, choices, errors) = Default::default();
        Analysis { summary, function: function.clone(), choices, errors }
    }
}

/// Analyses a function that does not lead back to itself.
pub fn analyze(
    function: &Arc<Function>,
    cx: &dyn Context,
    callees: Summaries,
    purpose: Purpose,
) -> Analysis {
    infer::run(&prepare::run(function, cx, purpose), cx, callees, purpose, false)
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
    let patience = match purpose {
        Purpose::Lower => (2 * functions.len() + 8).min(32),
        Purpose::Optimize => 2,
    };
    for round in 0.. {
        cx.poll();
        let (mut analyses, mut is_settled) = (Vec::new(), true);
        for function in &functions {
            let callees = |name| known.get(&name).or_else(|| outside(name));
            let analysis = infer::run(function, cx, &callees, purpose, round >= patience);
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

/// Whether address spaces are numbered as in SPIR, which a module without a triple is taken for.
pub fn has_spir_spaces(target: &Target) -> bool {
    target.triple.as_deref().is_none_or(|triple| triple.is_empty() || triple.starts_with("spir"))
}

/// Whether pointers have the same size in every space.
pub fn has_one_width(target: &Target) -> bool {
    let bits = |space| target.layout.pointer_bits(space);
    Space::ALL.iter().all(|&space| bits(space as u32) == bits(GENERIC_SPACE))
}

/// Whether a function is named as clang names those of a block.
pub fn is_block(function: Symbol) -> bool {
    let Some((owner, rest)) = function.as_str().rsplit_once("_block_invoke") else { return false };
    let mut parts = rest.split(['_', '.']).skip(1);
    !owner.is_empty()
        && (rest.is_empty() || rest.starts_with(['_', '.']))
        && parts.all(|part| part == "kernel" || part.parse::<u32>().is_ok())
}

pub fn is_generic(ty: Type) -> bool {
    ty.address_space() == Some(GENERIC_SPACE)
}

/// The definition that a call names, if the call has its type.
fn called_definition(function: &Function, call: InstId, cx: &dyn Context) -> Option<Symbol> {
    let Op::Call(signature) = function[call].op else { return None };
    let is_it =
        |header: crate::passes::Header| header.is_definition && header.signature.ty == signature.ty;
    function.callee(call).filter(|&name| cx.header(name).is_some_and(is_it))
}
