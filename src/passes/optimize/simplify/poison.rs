//! Gives a value to the numbers that the input spells as `poison`.
//!
//! clang folds `(int)3e10f` and `5 / 0` to `poison` even without optimising, although OpenCL C says
//! that they have a value. Poison would swallow a clamp that follows. So every use gets zero, as
//! it does in the [folder](crate::ir::fold).
//!
//! In a vector literal such a number is a lane that is never inserted:
//!
//! ```text
//! insertelement <poison, poison, 2, 3>, %x, 1   =>   insertelement <0, poison, 2, 3>, %x, 1
//! ```

use crate::ir::*;

/// A longer vector, or a longer chain of insertions, is left as it is.
const MAX_LANES: u32 = u64::BITS;

/// Spares a function that has no poison among its constants the look at each operand.
#[derive(Default)]
pub struct PoisonReplacer {
    /// How many of the function's constants were looked at. A walk adds more as it goes.
    constants_seen: usize,
    has_poison: bool,
}

impl PoisonReplacer {
    #[inline]
    pub fn visit(&mut self, editor: &mut Editor, inst: InstId) {
        if !self.has_poison && self.constants_seen < editor.consts().len() {
            self.has_poison = editor.consts()[self.constants_seen..].iter().any(holds_poison);
            self.constants_seen = editor.consts().len();
        }
        if self.has_poison {
            replace_in_operands(editor, inst);
        }
    }
}

fn holds_poison(constant: &Const) -> bool {
    constant.kind == ConstKind::Poison || constant.children().iter().any(holds_poison)
}

fn replace_in_operands(editor: &mut Editor, inst: InstId) {
    let first = match editor[inst].op {
        // Its own rules see to the lanes that it really reads.
        Op::ShuffleVector => return,
        // Vectors and aggregates are built by overwriting poison.
        Op::InsertElement | Op::InsertValue => 1,
        _ => 0,
    };
    for position in first..editor.operands(inst).len() {
        let operand = editor.operands(inst)[position];
        if let Some(replacement) = editor.as_const(operand).and_then(fold::without_poison) {
            editor.operands_mut(inst)[position] = editor.constant(replacement);
        } else if let Some(last) = as_insertion(editor, operand)
            && !is_arithmetic_for_a_splat(editor, inst)
        {
            fill_missing_lanes(editor, last);
        }
    }
}

#[inline]
fn as_insertion(function: &Function, value: Value) -> Option<InstId> {
    value.as_inst().filter(|&inst| function[inst].op == Op::InsertElement)
}

/// `insert(poison, x, 0) * insert(poison, y, 0)`, which the rules make of two splats, and then turn
/// into arithmetic on scalars.
fn is_arithmetic_for_a_splat(function: &Function, inst: InstId) -> bool {
    let Some(binary) = function.as_binary(inst) else { return false };
    let starts_splat = |value| {
        let Some(insertion) = as_insertion(function, value) else { return false };
        let &[base, _, index] = function.operands(insertion) else { return false };
        let is_poison = function.as_const(base).is_some_and(|it| it.kind == ConstKind::Poison);
        is_poison && function.as_int(index) == Some(0)
    };
    starts_splat(binary.left) && starts_splat(binary.right)
}

/// A chain of insertions at constant places, which starts from a constant.
struct Chain {
    first: InstId,
    /// One bit for each lane.
    written: u64,
}

impl Chain {
    fn ending_in(editor: &mut Editor, last: InstId, lanes: u32) -> Option<Chain> {
        let mut chain = Chain { first: last, written: 0 };
        for _ in 0..MAX_LANES {
            // A phi's operand may not have been visited yet.
            editor.refresh(chain.first);
            let &[base, _, index] = editor.operands(chain.first) else { return None };
            chain.written |= 1 << editor.as_int(index).filter(|&lane| lane < lanes.into())?;
            if base.is_const() {
                return Some(chain);
            }
            chain.first = as_insertion(editor, base)?;
        }
        None
    }
}

/// Puts zero in the lanes of a chain's constant that would stay poison. That refines each link, so
/// it suits their other users too.
fn fill_missing_lanes(editor: &mut Editor, last: InstId) {
    let Some(lanes) = editor[last].ty.lanes().filter(|&lanes| lanes <= MAX_LANES) else { return };
    let Some(chain) = Chain::ending_in(editor, last, lanes) else { return };
    if chain.written == low_bits(lanes) {
        return;
    }
    let base = editor.as_const(editor.operands(chain.first)[0]);
    if let Some(filled) = base.and_then(|base| with_zeros_for_poison(base, chain.written)) {
        editor.operands_mut(chain.first)[0] = editor.constant(filled);
    }
}

/// `None` if only lanes that are `written` are poison.
fn with_zeros_for_poison(vector: &Const, written: u64) -> Option<Const> {
    let mut lanes = Vec::new();
    let mut has_changed = false;
    for place in 0..u64::from(vector.ty.lanes()?) {
        let mut lane = vector.member(place)?;
        if written & 1 << place == 0
            && let Some(zero) = fold::without_poison(&lane)
        {
            lane = zero;
            has_changed = true;
        }
        lanes.push(lane);
    }
    has_changed.then(|| Const::aggregate(vector.ty, lanes))
}
