//! Copies of a function for a 2.0 device, whose accesses use the spaces that their callers know.
//!
//! Signatures and memory keep their generic pointers, so any call may stay with the original.

use super::accesses;
use super::*;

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
        copies::name(self.original, words)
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
    function.inst_ids().any(|inst| {
        let addresses = match function[inst].op {
            Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => &function.operands(inst)[..1],
            Op::Store(_) => &function.operands(inst)[1..],
            Op::Call(_)
                if function.callee(inst).is_some_and(|it| it.as_str().starts_with("llvm.mem")) =>
            {
                function.arguments(inst)
            }
            _ => &[],
        };
        addresses.iter().any(|&address| is_generic(function.type_of(address)))
    })
}

/// `None` if the variant is the original, and stays as it is.
pub fn specialize(
    analysis: &Analysis,
    variant: &Variant,
    cx: &dyn Context,
    summaries: Summaries,
) -> Option<Specialized> {
    let (function, name) = (&*analysis.function, variant.name());
    let space = |position| match *analysis.choices.get(&position)? {
        Choice::Fixed(space) => Some(space),
        Choice::Key(index) => *variant.spaces.get(index)?,
    };
    let callee_of = |call: InstId| {
        let original = called_definition(function, call, cx)?;
        let key = 0..summaries(original)?.key_length();
        let spaces: Vec<_> = key.map(|index| space(Position::Callee(call, index))).collect();
        spaces.iter().any(Option::is_some).then_some((call, Variant { original, spaces }))
    };
    let calls: Vec<_> = function.inst_ids().filter_map(callee_of).collect();

    // The other pointers are derived from these, or plainly from named ones.
    let is_root = |&inst: &InstId| matches!(function[inst].op, Op::Load(_) | Op::Call(_));
    let params = (0..function.signature.params().len() as u32).map(Value::param);
    let roots = params.chain(function.inst_ids().filter(is_root).map(Value::from));
    let known: accesses::Known =
        roots.filter_map(|root| Some((root, space(Position::Value(root))?))).collect();

    let mut changed = (!calls.is_empty() || name != function.name).then(|| {
        let mut editor = Editor::on_copy_of(function);
        for (call, callee) in &calls {
            let ty = editor.type_of(editor.operands(*call)[0]);
            editor.operands_mut(*call)[0] = editor.constant(Const::global(ty, callee.name()));
        }
        if name != function.name {
            adopt_metadata(&mut editor, name);
        }
        editor.finish()
    });
    if !known.is_empty() {
        changed =
            accesses::run_knowing(changed.as_ref().unwrap_or(function), cx, &known).or(changed);
    }
    let mut result = changed?;
    if name != function.name {
        (result.name, result.placement) = (name, internal(&result.placement));
    }
    let callees = calls.into_iter().map(|call| call.1).collect();
    Some(Specialized { function: Arc::new(result), callees })
}
