//! Phis that have one value on all the edges that may be taken.

use super::numbering::Numbering;
use super::progress::WalkProgress;
use crate::ir::*;

/// What arrives at a phi, apart from the phi itself.
#[derive(Default)]
struct Arrivals {
    /// The one value that is neither `undef` nor poison.
    defined: Option<Value>,
    has_undef: bool,
    has_poison: bool,
}

/// What a phi of the current block equals, if that exists. `homes` has the block of each instruction
/// if the function is a shader's.
pub fn simplify(
    editor: &mut Editor,
    progress: &WalkProgress,
    numbering: &mut Numbering,
    homes: Option<&InstMap<BlockId>>,
    phi: InstId,
) -> Option<Value> {
    // A cycle with several entries may yet turn out dead, and then defines values by themselves.
    let is_entered = editor
        .incoming(phi)
        .any(|(_, from)| progress.has_passed(from) && progress.may_take(from, progress.current));
    if !is_entered {
        return None;
    }
    only_value(editor, progress, homes, phi)
        .or_else(|| numbering.leader(editor, progress, phi).map(Value::from))
}

fn only_value(
    editor: &mut Editor,
    progress: &WalkProgress,
    homes: Option<&InstMap<BlockId>>,
    phi: InstId,
) -> Option<Value> {
    let ty = editor[phi].ty;
    match arrivals(editor, progress, phi)? {
        // phi(x, x)  =>  x
        Arrivals { defined: Some(value), has_undef: false, has_poison: false } => Some(value),
        // phi(x, undef)  =>  x, if that is there on every edge: a shader has no poison
        Arrivals { defined: Some(value), .. } if let Some(homes) = homes => {
            let is_above = |home| progress.has_passed(home) && progress.is_available(home);
            let is_placed_above = |inst| homes[inst] != BlockId::NOWHERE && is_above(homes[inst]);
            value.as_inst().is_none_or(is_placed_above).then_some(value)
        }
        // phi(C, undef)  =>  C
        // Another value may not be there on every edge, or may be poison, which `undef` is not.
        Arrivals { defined: Some(value), .. } => match editor.as_const(value)?.kind {
            ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Zero => Some(value),
            _ => None,
        },
        // phi(undef, poison)  =>  undef
        Arrivals { has_undef: true, .. } => Some(editor.constant(Const::undef(ty))),
        _ if homes.is_some() => Some(editor.constant(Const::undef(ty))),
        _ => Some(editor.constant(Const::poison(ty))),
    }
}

/// `None` if two different defined values arrive.
fn arrivals(function: &Function, progress: &WalkProgress, phi: InstId) -> Option<Arrivals> {
    let mut arrivals = Arrivals::default();
    for (value, from) in function.incoming(phi) {
        if value == phi.into() || !progress.may_take(from, progress.current) {
            continue;
        }
        match function.as_const(value).map(|constant| &constant.kind) {
            Some(ConstKind::Undef) => arrivals.has_undef = true,
            Some(ConstKind::Poison) => arrivals.has_poison = true,
            _ if arrivals.defined.is_some_and(|earlier| earlier != value) => return None,
            _ => arrivals.defined = Some(value),
        }
    }
    Some(arrivals)
}
