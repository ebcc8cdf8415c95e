//! Dead code elimination, by mark and sweep.
//!
//! An instruction is live if it has an effect, or if a live one uses it. All others go, among them
//! cycles of phis that only use each other:
//!
//! ```text
//! %i = phi [0, %entry], [%next, %loop]
//! %next = add %i, 1                       =>   br %again, %loop, %exit
//! br %again, %loop, %exit
//! ```
//!
//! Every branch counts as live, so a loop that computes nothing is left to `loop-deletion`. A debug
//! record keeps nothing alive. Control flow does not change, so work-items meet where they did.

use super::PassState;
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    PassState::run(function, context, sweep)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Liveness {
    Unknown,
    Live,
    /// The walk passed it before it met any live user.
    PresumedDead,
}

pub(in crate::passes) fn sweep(pass: &mut PassState) {
    let Some(liveness) = mark(pass) else { return };
    for (inst, &state) in liveness.iter() {
        if state == Liveness::PresumedDead {
            pass.editor.remove(inst);
        }
    }
    pass.editor.flush_blocks();
}

/// Walks the function once, backwards, which meets most instructions after their users. The others
/// are revived when a live user turns up. Returns `None` if nothing is dead.
fn mark(pass: &PassState) -> Option<InstMap<Liveness>> {
    let editor = &pass.editor;
    let mut liveness = editor.inst_map(Liveness::Unknown);
    let mut dead_count = 0;
    let mut revived = Vec::new();
    for inst in editor.placed_insts().rev() {
        if editor[inst].op.is_debug() {
            continue;
        }
        if liveness[inst] != Liveness::Live && pass.calls.is_removable(editor, inst) {
            liveness[inst] = Liveness::PresumedDead;
            dead_count += 1;
            continue;
        }
        liveness[inst] = Liveness::Live;
        let mut next_user = Some(inst);
        while let Some(user) = next_user {
            for used in editor.operands(user).iter().filter_map(|operand| operand.as_inst()) {
                if liveness[used] == Liveness::PresumedDead {
                    dead_count -= 1;
                    revived.push(used);
                }
                liveness[used] = Liveness::Live;
            }
            next_user = revived.pop();
        }
    }
    (dead_count > 0).then_some(liveness)
}
