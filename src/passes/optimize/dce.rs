//! Removes every instruction that nothing with an effect needs, dead cycles of phis included.

use super::PassState;
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    PassState::run(function, context, sweep)
}

pub(in crate::passes) fn sweep(pass: &mut PassState) {
    let PassState { editor, calls, .. } = pass;
    let mut is_live = vec![false; editor.inst_count()];
    // Backwards, most instructions are met after their users; `late` has the others.
    let mut is_seen = vec![false; editor.inst_count()];
    let mut late = Vec::new();
    let mut dead = 0;
    for &inst in editor.blocks.iter().rev().flat_map(|block| block.insts.iter().rev()) {
        is_seen[inst.index()] = true;
        if editor[inst].op.is_debug() {
            continue;
        }
        if !is_live[inst.index()] && calls.is_removable(editor, inst) {
            dead += 1;
            continue;
        }
        is_live[inst.index()] = true;
        let mut user = Some(inst);
        while let Some(inst) = user {
            for operand in editor.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                if !std::mem::replace(&mut is_live[operand.index()], true)
                    && is_seen[operand.index()]
                {
                    dead -= 1;
                    late.push(operand);
                }
            }
            user = late.pop();
        }
    }
    if dead == 0 {
        return;
    }
    for block in editor.block_ids() {
        let mut insts = std::mem::take(&mut editor[block].insts);
        insts.retain(|&inst| {
            let is_kept = is_live[inst.index()] || editor[inst].op.is_debug();
            if !is_kept {
                editor.remove(inst);
            }
            is_kept
        });
        editor[block].insts = insts;
    }
}
