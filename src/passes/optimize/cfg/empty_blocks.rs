//! Leads edges past the blocks that only branch on.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::optimize::PassState;

/// The value that each phi of a block takes, by predecessor.
type Entries = FxHashMap<BlockId, SmallVec<[Value; 4]>>;

/// Leaves the bypassed blocks unreachable.
pub fn bypass(pass: &mut PassState) {
    if !pass.editor.block_ids().any(|block| only_branches(pass, block)) {
        return;
    }
    let cfg = Cfg::new(&pass.editor);
    let mut leads_to: Vec<BlockId> = pass.editor.block_ids().collect();
    // A block that gains predecessors stays for this round, as `cfg` does not know them.
    let mut has_gained = vec![false; cfg.block_count()];
    let needed_phis = OnceCell::new();
    let is_header = |block| {
        cfg.predecessors(block).iter().any(|&source| cfg.position(block) <= cfg.position(source))
    };
    let headers: Vec<bool> = pass.editor.block_ids().map(is_header).collect();
    for &target in cfg.order.iter().rev() {
        if leads_to[target.index()] != target {
            continue;
        }
        let mut entries = None;
        let mut added = Vec::new();
        for &empty in cfg.predecessors(target) {
            let editor = &pass.editor;
            let is_needed =
                |phi: InstId| needed_phis.get_or_init(|| find_needed_phis(editor))[phi.index()];
            if has_gained[empty.index()]
                || !is_bypassable(pass, &cfg, &headers, empty, target)
                || editor.phis(empty).any(is_needed)
            {
                continue;
            }
            let entries = entries.get_or_insert_with(|| entries_of(editor, target));
            if !pass_entries_on(editor, &cfg, empty, entries) {
                continue;
            }
            (leads_to[empty.index()], has_gained[target.index()]) = (target, true);
            added.extend_from_slice(cfg.predecessors(empty));
            let (branch, source) =
                (editor.terminator(empty), editor.terminator(cfg.predecessors(empty)[0]));
            // On a branch that no longer goes back, the hints are of a loop that is gone.
            if cfg.position(target) <= cfg.position(empty)
                && let Some(id) = editor.attachment(branch, "llvm.loop").cloned()
                && editor
                    .attachment(source, "llvm.loop")
                    .is_none_or(|id| id.loop_properties().is_empty())
            {
                pass.editor.attach(source, Symbol::new("llvm.loop"), id);
            }
        }
        let editor = &mut pass.editor;
        for (index, phi) in
            editor.phis(target).enumerate().filter(|_| !added.is_empty()).collect::<Vec<_>>()
        {
            let entry = |source: &BlockId| {
                entries
                    .iter()
                    .flat_map(move |all| [all[source][index], (*source).into()])
                    .collect::<SmallVec<[_; 2]>>()
            };
            let operands: Vec<Value> =
                editor.operands(phi).iter().copied().chain(added.iter().flat_map(entry)).collect();
            editor.set_operands(phi, &operands);
        }
    }
    if has_gained.contains(&true) {
        let editor = &mut pass.editor;
        for &block in &cfg.order {
            let terminator = editor.terminator(block);
            for operand in editor.operands_mut(terminator) {
                *operand =
                    operand.as_block().map_or(*operand, |target| leads_to[target.index()].into());
            }
        }
    }
}

fn only_branches(pass: &PassState, block: BlockId) -> bool {
    let mut ops = pass.code(block).map(|inst| pass.editor[inst].op);
    block != BlockId(0) && matches!(ops.find(|op| !op.is_phi()), Some(Op::Br))
}

fn is_bypassable(
    pass: &PassState,
    cfg: &Cfg,
    headers: &[bool],
    block: BlockId,
    target: BlockId,
) -> bool {
    let editor = &pass.editor;
    if !only_branches(pass, block) {
        return false;
    }
    let goes_back = |from: BlockId, to: BlockId| cfg.position(to) <= cfg.position(from);
    let has_hints = |block| {
        editor
            .attachment(editor.terminator(block), "llvm.loop")
            .is_some_and(|id| !id.loop_properties().is_empty())
    };
    match *cfg.predecessors(block) {
        // One branch cannot hold the hints of two loops.
        [source] => {
            let ends_a_loop = || editor.successors(source).any(|next| goes_back(source, next));
            !(goes_back(block, target) && (has_hints(block) || has_hints(source)) && ends_a_loop())
        }
        // Work-items that diverged meet here again before they go round a loop.
        _ => !headers[block.index()] && !headers[target.index()],
    }
}

/// Which phis are used other than by a phi on an edge from their own block.
fn find_needed_phis(function: &Function) -> Vec<bool> {
    let blocks = function.inst_blocks();
    let mut is_needed = vec![false; function.inst_count()];
    for &user in function.blocks.iter().flat_map(|block| &block.insts) {
        let operands = function.operands(user);
        for (index, used) in
            operands.iter().enumerate().filter_map(|(index, value)| Some((index, value.as_inst()?)))
        {
            is_needed[used.index()] |= match function[user].op {
                Op::Phi => operands[index + 1] != blocks[used.index()].into(),
                op => !op.is_debug(),
            };
        }
    }
    is_needed
}

fn entries_of(function: &Function, block: BlockId) -> Entries {
    let mut entries = Entries::default();
    for (index, phi) in function.phis(block).enumerate() {
        for (value, source) in function.incoming(phi) {
            let values = entries.entry(source).or_default();
            values.extend((values.len() == index).then_some(value));
        }
    }
    entries
}

/// Gives the predecessors of `empty` the entries that it has, unless one has others already.
fn pass_entries_on(function: &Function, cfg: &Cfg, empty: BlockId, entries: &mut Entries) -> bool {
    let Some(through) = entries.get(&empty) else { return true };
    let phis: SmallVec<[InstId; 4]> = function.phis(empty).collect();
    // Each predecessor gets an entry in each phi, which must not multiply out of bounds.
    if cfg.predecessors(empty).len() * through.len()
        > 64 + 4 * cfg.predecessors(empty).len() * phis.len()
    {
        return false;
    }
    let own = entries_of(function, empty);
    let positions: SmallVec<[_; 4]> =
        through.iter().map(|&value| phis.iter().position(|&phi| value == phi.into())).collect();
    let values_from = |source: &BlockId| {
        let resolve = |(&value, position): (&Value, &Option<usize>)| {
            position.map_or(value, |index| own[source][index])
        };
        (*source, through.iter().zip(&positions).map(resolve).collect())
    };
    let new: Vec<(BlockId, SmallVec<_>)> =
        cfg.predecessors(empty).iter().map(values_from).collect();
    let agree =
        new.iter().all(|(source, values)| entries.get(source).is_none_or(|known| known == values));
    if agree {
        entries.extend(new);
    }
    agree
}
