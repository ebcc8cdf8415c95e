//! Removes loops that end, have no effect, and compute nothing that is used after them.

use super::{Nest, run_on_loops};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::effects::Does;
use crate::passes::optimize::{PassState, cfg};

/// Each round removes one level of a nest.
const MAX_ROUNDS: usize = 4;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, |pass| {
        for _ in 0..MAX_ROUNDS {
            if !pass.step(delete_innermost) {
                break;
            }
            pass.clean_up();
        }
    })
}

fn delete_innermost(pass: &mut PassState) {
    let nest = Nest::new(&pass.editor);
    let (editor, loops) = (&pass.editor, &nest.loops);
    let is_idle = |number: usize| {
        let is_harmless = |inst| {
            let effects = pass.calls.effects_of(editor, inst);
            effects.is_removable() && !effects.does.contains(Does::CONVERGE)
        };
        loops.is_innermost(number)
            && loops.blocks(number).iter().all(|&block| pass.code(block).all(is_harmless))
    };
    let mut is_dead: Vec<bool> = (0..loops.all.len()).map(is_idle).collect();
    if !is_dead.contains(&true) {
        return;
    }
    let blocks = editor.inst_blocks();
    for &block in &nest.cfg.order {
        for operand in pass
            .code(block)
            .flat_map(|inst| editor.operands(inst))
            .filter_map(|operand| operand.as_inst())
        {
            if let Some(number) = loops.around(blocks[operand.index()]) {
                is_dead[number] &= loops.contains(number, block);
            }
        }
    }
    let exit_of = |number| match loops.exits(editor, number)[..] {
        [exit] if ends(editor, &nest, &blocks, number, exit.0) => Some((number, exit)),
        _ => None,
    };
    let plans: Vec<_> =
        (0..loops.all.len()).filter(|&number| is_dead[number]).filter_map(exit_of).collect();
    let mut landings = cfg::Landings::default();
    for (number, (from, to)) in plans {
        // The header alone is left, and leaves at once.
        let (editor, header) = (&mut pass.editor, loops.all[number].header);
        let landing = landings.get(editor, from, to);
        let branch = editor.terminator(header);
        (editor[branch].op, editor[branch].attachments) = (Op::Br, AttachmentsId(0));
        editor.set_operands(branch, &[landing.into()]);
    }
    landings.finish(&mut pass.editor);
}

/// Whether a loop with one exit must end: by a promise, or as it counts up by one to a bound.
fn ends(
    function: &Function,
    nest: &Nest,
    blocks: &[BlockId],
    number: usize,
    exiting: BlockId,
) -> bool {
    let (loops, header) = (&nest.loops, nest.loops.all[number].header);
    let goes_back = |block: BlockId, next: BlockId| {
        next != header
            && loops.contains(number, next)
            && nest.cfg.position(next) <= nest.cfg.position(block)
    };
    if loops
        .blocks(number)
        .iter()
        .any(|&block| function.successors(block).any(|next| goes_back(block, next)))
    {
        return false;
    }
    if nest.must_progress(function, number) || function.signature.attributes.has("mustprogress") {
        return true;
    }
    let counts = || {
        let [latch] = loops.latches(&nest.cfg, number)[..] else { return None };
        let branch = function.terminator(exiting);
        let (Op::CondBr, &[condition, if_true, _]) =
            (function[branch].op, function.operands(branch))
        else {
            return None;
        };
        let compare = condition.as_inst()?;
        let (Op::ICmp(predicate), &[counter, bound]) =
            (function[compare].op, function.operands(compare))
        else {
            return None;
        };
        let stays_if = if loops.contains(number, if_true.as_block()?) {
            predicate
        } else {
            predicate.inverse()
        };
        let steps_by_one = |phi: InstId| {
            let next = function.incoming(phi).find(|entry| entry.1 == latch)?.0.as_inst()?;
            let (Op::Binary(BinaryOp::Add), &[base, step]) =
                (function[next].op, function.operands(next))
            else {
                return None;
            };
            Some(
                base == phi.into()
                    && function.as_int(step) == Some(1)
                    && [phi.into(), next.into()].contains(&counter),
            )
        };
        // The counter takes every value in turn, and one of them fails the test.
        Some(
            matches!(stays_if, IntPredicate::Ne | IntPredicate::Ult | IntPredicate::Slt)
                && nest.dominators.dominates(exiting, latch)
                && bound
                    .as_inst()
                    .is_none_or(|bound| !loops.contains(number, blocks[bound.index()]))
                && function.phis(header).any(|phi| steps_by_one(phi) == Some(true)),
        )
    };
    counts() == Some(true)
}
