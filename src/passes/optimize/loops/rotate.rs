//! Moves a loop's test from its top to its bottom, behind a copy that guards the loop.
//!
//! An iteration then takes one branch, and the body is known to run once the loop is entered, so
//! that its loads can be hoisted.

use super::{Nest, can_copy, run_on_loops};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::PassState;
use crate::passes::optimize::copier::Copier;
use crate::passes::optimize::cost::cost;
use crate::passes::optimize::ssa::Variables;

const MAX_HEADER_COST: usize = 16;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, |pass| {
        let nest = Nest::new(&pass.editor);
        let chosen: Vec<usize> = (0..nest.loops.all.len())
            .filter(|&number| should_rotate(pass, &nest, number))
            .collect();
        if chosen.is_empty() {
            return;
        }
        let editor = &mut pass.editor;
        let preheaders: Vec<BlockId> =
            chosen.iter().map(|&number| nest.add_preheader(editor, number)).collect();
        let mut is_copied = vec![false; editor.blocks.len()];
        for &number in &chosen {
            let header = nest.loops.all[number].header;
            is_copied[header.index()] = true;
        }
        let mut copier = Copier::new(Variables::demote(editor, |block| {
            is_copied[block.index()].then_some(block.index())
        }));
        for (&number, preheader) in chosen.iter().zip(preheaders) {
            let header = nest.loops.all[number].header;
            copier.copy(editor, &[header], None).take_edges(editor, &[preheader]);
            // The old header now ends the iteration.
            let (latch, test) = (
                editor.terminator(nest.loops.latches(&nest.cfg, number)[0]),
                editor.terminator(header),
            );
            if let Some(id) = editor.attachment(latch, "llvm.loop").cloned() {
                editor.retain_attachments(latch, |attachment| attachment.0 != "llvm.loop");
                editor.attach(test, Symbol::new("llvm.loop"), id);
            }
        }
        copier.finish(pass);
        pass.clean_up();
    })
}

fn should_rotate(pass: &PassState, nest: &Nest, number: usize) -> bool {
    let (editor, loops) = (&pass.editor, &nest.loops);
    let header = loops.all[number].header;
    let leaves = |block| editor.successors(block).any(|next| !loops.contains(number, next));
    let [latch] = loops.latches(&nest.cfg, number)[..] else { return false };
    editor[editor.terminator(header)].op == Op::CondBr
        && leaves(header)
        && !leaves(latch)
        && loops.around(latch) == Some(number)
        // An edge that also closes an outer loop would give that loop a second latch.
        && editor.successors(header).all(|next| !nest.dominators.dominates(next, header))
        && pass.code(header).map(|inst| cost(editor, inst)).sum::<usize>() <= MAX_HEADER_COST
        && can_copy(pass, header)
}
