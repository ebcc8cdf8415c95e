//! Leads an edge straight to where the next branch would go, when that edge decides the branch.
//!
//! clang's code for `&&`, for `break` and for `return` from a nested scope is full of these.

use smallvec::SmallVec;

use super::{known_target, remove_unreachable};
use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::optimize::copier::Copier;
use crate::passes::optimize::cost::cost;
use crate::passes::optimize::ssa::Variables;
use crate::passes::optimize::{PassState, dce};

/// What a block may cost beside its branch, as it is copied.
const MAX_COST: usize = 4;
const MAX_TARGETS: usize = 8;
/// Each entry of the phi is looked for among the cases of a `switch`.
const MAX_COMPARISONS: usize = 1 << 16;

/// The predecessors that are known to go to each target.
type Routes = SmallVec<[(BlockId, Vec<BlockId>); 2]>;

pub fn thread(pass: &mut PassState) {
    let editor = &pass.editor;
    let has_phis = |&block: &BlockId| editor.phis(block).next().is_some();
    let mut plans: Vec<(BlockId, Routes)> = editor
        .block_ids()
        .filter(has_phis)
        .filter_map(|block| Some((block, routes(pass, block)?)))
        .collect();
    // Work-items would no longer meet where they did, which a convergent call can tell.
    let is_convergent = |&inst: &InstId| pass.calls.is_convergent(editor, inst);
    if plans.is_empty() || editor.blocks.iter().flat_map(|block| &block.insts).any(is_convergent) {
        return;
    }
    let cfg = Cfg::new(editor);
    let mut is_chosen = vec![false; cfg.block_count()];
    let is_header = |block| {
        cfg.predecessors(block).iter().any(|&source| cfg.position(source) >= cfg.position(block))
    };
    let is_header: Vec<bool> = editor.block_ids().map(is_header).collect();
    plans.retain_mut(|(block, routes)| {
        // A copy in front of a loop's header would be a second way round the loop.
        routes.retain(|route| !is_header[route.0.index()]);
        let mut neighbours =
            cfg.predecessors(*block).iter().copied().chain(editor.successors(*block));
        is_chosen[block.index()] = !routes.is_empty()
            && !is_header[block.index()]
            && !neighbours.any(|other| is_chosen[other.index()]);
        is_chosen[block.index()]
    });
    if plans.is_empty() {
        return;
    }

    let editor = &mut pass.editor;
    let mut copier = Copier::new(Variables::demote(editor, |block| {
        is_chosen[block.index()].then_some(block.index())
    }));
    for (block, routes) in plans {
        for (target, sources) in routes {
            let copy = copier.copy(editor, &[block], Some(target));
            copy.take_edges(editor, &sources);
        }
    }
    copier.finish(pass);
    remove_unreachable(pass);
    dce::sweep(pass);
}

fn routes(pass: &PassState, block: BlockId) -> Option<Routes> {
    let editor = &pass.editor;
    let branch = editor.terminator(block);
    let condition = editor
        .operands(branch)
        .first()
        .filter(|_| matches!(editor[branch].op, Op::CondBr | Op::Switch))?
        .as_inst()?;
    let (phi, bound) = match (editor[condition].op, editor.operands(condition)) {
        (Op::Phi, _) => (condition, None),
        (Op::ICmp(_), &[left, right]) => (left.as_inst()?, Some(editor.as_const(right)?)),
        _ => return None,
    };
    editor.phis(block).find(|&own| own == phi)?;
    let (entries, cases) = (editor.operands(phi).len() / 2, editor.operands(branch).len() / 2);
    (cases == 1 || entries * cases <= MAX_COMPARISONS).then_some(())?;
    let costs = pass.code(block).filter(|&inst| inst != branch).map(|inst| cost(editor, inst));
    (costs.sum::<usize>() <= MAX_COST).then_some(())?;
    pass.code(block).all(|inst| pass.calls.can_copy(editor, inst)).then_some(())?;

    let mut routes = Routes::new();
    for (value, source) in editor.incoming(phi) {
        let target = editor.as_const(value).and_then(|value| {
            let compare = |bound| {
                fold::fold(editor[condition].op, Type::I1, &[value, bound], pass.context.target())
            };
            known_target(editor, branch, &bound.map_or_else(|| Some(value.clone()), compare)?)
        });
        let Some(target) = target else { continue };
        match routes.iter_mut().find(|route| route.0 == target) {
            Some(route) => route.1.push(source),
            None => routes.push((target, vec![source])),
        }
        (routes.len() <= MAX_TARGETS).then_some(())?;
    }
    (!routes.is_empty()).then_some(routes)
}
