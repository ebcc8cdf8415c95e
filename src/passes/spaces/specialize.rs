//! Copies of a function for a 2.0 device, whose accesses use the spaces that their callers know.
//!
//! Signatures and memory keep their generic pointers, so any call may stay with the original. A
//! copy differs from it in two ways: it calls copies in turn, and [`accesses`] has run on it,
//! knowing the spaces of its parameters, loads and calls.

use std::sync::Arc;

use super::accesses::{self, KnownSpaces};
use super::copies::{adopt_metadata, internal, name_with};
use super::{Analysis, Choice, Position, Summaries, called_definition, is_generic};
use crate::builtins::Space;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::memory::BlockWrite;

/// A function, and what a caller knows of each entry of its key. The original has no entries.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub original: Symbol,
    pub spaces: Vec<Option<Space>>,
}

impl Variant {
    /// Such as `sum.global.generic`.
    pub fn name(&self) -> Symbol {
        let words = self.spaces.iter().map(|space| space.map_or("generic", Space::keyword));
        name_with(self.original, words)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Specialized {
    pub function: Arc<Function>,
    /// The copies that it calls.
    pub callees: Vec<Variant>,
}

/// Whether there is anything to gain in this function.
pub fn has_generic_access(function: &Function) -> bool {
    let is_generic_pointer = |pointer| is_generic(function.type_of(pointer));
    function.inst_ids().any(|inst| match BlockWrite::of(function, inst) {
        Some(write) => is_generic_pointer(write.to) || write.from().is_some_and(is_generic_pointer),
        None => function.accessed_pointer(inst).is_some_and(is_generic_pointer),
    })
}

/// `None` if the variant is the original, and stays as it is.
pub fn specialize(
    analysis: &Analysis,
    variant: &Variant,
    cx: &dyn Context,
    summaries: Summaries,
) -> Option<Specialized> {
    let original = &*analysis.function;
    let name = variant.name();
    let spaces = VariantSpaces { analysis, variant };
    let calls = spaces.calls_of_copies(cx, summaries);
    let known = spaces.known_roots();

    let is_copy = name != original.name;
    let mut changed =
        (is_copy || !calls.is_empty()).then(|| redirect_calls(original, &calls, name));
    if !known.is_empty() {
        let function = changed.as_ref().unwrap_or(original);
        changed = accesses::run_knowing(function, cx, &known).or(changed);
    }
    let mut function = changed?;
    if is_copy {
        function.name = name;
        function.placement = internal(&function.placement);
    }
    let callees = calls.into_iter().map(|call| call.callee).collect();
    Some(Specialized { function: Arc::new(function), callees })
}

struct CallOfCopy {
    call: InstId,
    callee: Variant,
}

/// The analysis of a function, applied to one variant.
struct VariantSpaces<'a> {
    analysis: &'a Analysis,
    variant: &'a Variant,
}

impl VariantSpaces<'_> {
    fn at(&self, position: Position) -> Option<Space> {
        match *self.analysis.choices.get(&position)? {
            Choice::Fixed(space) => Some(space),
            Choice::Key(index) => *self.variant.spaces.get(index)?,
        }
    }

    /// The calls that know some space of their callee's key.
    fn calls_of_copies(&self, cx: &dyn Context, summaries: Summaries) -> Vec<CallOfCopy> {
        let function = &*self.analysis.function;
        let as_call_of_copy = |call: InstId| {
            let original = called_definition(function, call, cx)?;
            let key = 0..summaries(original)?.key_length();
            let spaces: Vec<_> = key.map(|index| self.at(Position::Callee(call, index))).collect();
            let knows_some = spaces.iter().any(Option::is_some);
            knows_some.then_some(CallOfCopy { call, callee: Variant { original, spaces } })
        };
        function.inst_ids().filter_map(as_call_of_copy).collect()
    }

    /// The other pointers are derived from these, or plainly from named ones.
    fn known_roots(&self) -> KnownSpaces {
        let function = &*self.analysis.function;
        let is_root = |&inst: &InstId| matches!(function[inst].op, Op::Load(_) | Op::Call(_));
        let params = (0..function.signature.params().len() as u32).map(Value::param);
        let roots = params.chain(function.inst_ids().filter(is_root).map(Value::from));
        roots.filter_map(|root| Some((root, self.at(Position::Value(root))? as u32))).collect()
    }
}

/// The body of the function called `name`, which may be the original's own name.
fn redirect_calls(original: &Function, calls: &[CallOfCopy], name: Symbol) -> Function {
    let mut editor = Editor::on_copy_of(original);
    for CallOfCopy { call, callee } in calls {
        let ty = editor.type_of(editor.operands(*call)[0]);
        editor.operands_mut(*call)[0] = editor.constant(Const::global(ty, callee.name()));
    }
    if name != original.name {
        adopt_metadata(&mut editor, name);
    }
    editor.finish()
}
