//! Gives a value to the numbers that the input spells as `poison`.
//!
//! clang folds `(int)3e10f` and `5 / 0` to `poison` even without optimising, although OpenCL C says
//! that they have a value. Poison would swallow a clamp that follows. So every use gets zero, as
//! it does in the [folder](crate::ir::fold).

use crate::ir::*;

#[inline]
pub fn replace_in_operands(editor: &mut Editor, inst: InstId) {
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
        }
    }
}
