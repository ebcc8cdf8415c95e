//! Turns a branch round a few cheap instructions into selects.

use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::optimize::PassState;

/// How many instructions may run that did not before, selects included.
const MAX_COST: usize = 6;
/// Each conversion rewrites the phis of the block where the arms meet.
const MAX_JOIN_EDGES: usize = 64;

pub fn convert(pass: &mut PassState) {
    let cfg = Cfg::new(&pass.editor);
    for &block in cfg.order.iter().rev() {
        if let Some(&branch) = pass.editor[block].insts.last()
            && pass.editor[branch].op == Op::CondBr
        {
            convert_branch(pass, &cfg, block, branch);
        }
    }
    if pass.has_changed() {
        pass.editor.flush_blocks();
    }
}

/// Where an arm that may run unconditionally leads, and what it costs.
fn arm(pass: &PassState, cfg: &Cfg, block: BlockId) -> Option<(BlockId, usize)> {
    let editor = &pass.editor;
    let mut code = pass.code(block);
    let branch = code
        .next_back()
        .filter(|&last| editor[last].op == Op::Br && cfg.predecessors(block).len() == 1)?;
    let mut cost = 0;
    for inst in code {
        cost += match editor[inst].op {
            Op::Binary(BinaryOp::FDiv | BinaryOp::FRem) | Op::Call(_) => 3,
            Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem) => 3,
            _ => 1,
        };
        (cost <= MAX_COST && pass.calls.is_speculatable(editor, inst)).then_some(())?;
    }
    Some((editor.operands(branch)[0].as_block()?, cost))
}

fn convert_branch(pass: &mut PassState, cfg: &Cfg, block: BlockId, branch: InstId) -> Option<()> {
    let &[condition, if_true, if_false] = pass.editor.operands(branch) else { return None };
    let (if_true, if_false) = (if_true.as_block()?, if_false.as_block()?);
    // The last block on each side before the join.
    let (join, sources, cost) = match (arm(pass, cfg, if_true), arm(pass, cfg, if_false)) {
        (Some(left), Some(right)) if left.0 == right.0 => {
            (left.0, [if_true, if_false], left.1 + right.1)
        }
        (Some((join, cost)), _) if join == if_false => (join, [if_true, block], cost),
        (_, Some((join, cost))) if join == if_true => (join, [block, if_false], cost),
        _ => return None,
    };
    let editor = &mut pass.editor;
    (cfg.predecessors(join).len() <= MAX_JOIN_EDGES && cfg.position(join) > cfg.position(block))
        .then_some(())?;
    let values = |phi| {
        Some((
            phi,
            sources.map(|source| {
                editor.incoming(phi).find(|entry| entry.1 == source).map(|entry| entry.0)
            }),
        ))
    };
    let phis: SmallVec<[_; 4]> = editor.phis(join).filter_map(values).collect();
    (cost + phis.iter().filter(|(_, [left, right])| left != right).count() <= MAX_COST)
        .then_some(())?;

    editor[block].insts.pop();
    for arm in sources.into_iter().filter(|&source| source != block) {
        for inst in std::mem::take(&mut editor[arm].insts) {
            // A record would claim its value on both paths.
            if matches!(editor[inst].op, Op::Br | Op::Debug(..)) {
                editor.remove(inst);
            } else {
                editor.retain_attachments(inst, |attachment| attachment.0 == "fpmath");
                editor[block].insts.push(inst);
            }
        }
    }
    for (phi, [left, right]) in phis {
        let (left, right) = left.zip(right).expect("a phi has an entry for each edge");
        let mut select = Inst::new(Op::Select, editor[phi].ty);
        select.origin = editor[branch].origin;
        let value = if left == right {
            left
        } else {
            editor.append(block, select, &[condition, left, right]).into()
        };
        let others = editor.incoming(phi).filter(|entry| !sources.contains(&entry.1));
        let operands: Vec<Value> = others
            .chain([(value, block)])
            .flat_map(|(value, source)| [value, source.into()])
            .collect();
        editor.set_operands(phi, &operands);
    }
    editor[branch].op = Op::Br;
    editor[branch].attachments = AttachmentsId(0);
    editor.set_operands(branch, &[join.into()]);
    editor[block].insts.push(branch);
    Some(())
}
