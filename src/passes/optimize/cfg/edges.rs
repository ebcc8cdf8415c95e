//! Removing and redirecting edges, with the phis that go with them.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::{Cfg, edge_counts};
use crate::ir::*;
use crate::passes::optimize::PassState;

/// Where a `br` or `switch` goes if its condition is `condition`.
pub fn known_target(function: &Function, terminator: InstId, condition: &Const) -> Option<BlockId> {
    let operands = function.operands(terminator);
    match function[terminator].op {
        // Branching on `undef` or `poison` is undefined, so any target will do.
        Op::CondBr | Op::Switch if condition.is_undefined() => operands.last()?.as_block(),
        Op::CondBr => operands[2 - condition.as_int()? as usize].as_block(),
        Op::Switch => {
            condition.as_int()?;
            let case = operands[2..]
                .chunks_exact(2)
                .find(|case| function.as_const(case[0]) == Some(condition));
            case.map_or(operands[1], |case| case[1]).as_block()
        }
        _ => None,
    }
}

/// Folds the branches whose target is known, and removes the blocks and the phi entries that are
/// left without an edge. Phis may have too many entries beforehand, but not too few.
pub fn remove_unreachable(pass: &mut PassState) {
    let editor = &mut pass.editor;
    for block in editor.block_ids() {
        if let Some(&terminator) = editor[block].insts.last() {
            fold_terminator(editor, terminator);
        }
    }
    let has_no_spare_entry = |(block, &count): (BlockId, &u32)| {
        editor.phis(block).all(|phi| editor.operands(phi).len() == 2 * count as usize)
    };
    if edge_counts(editor).is_some_and(|all| all.iter().all(has_no_spare_entry)) {
        return;
    }
    let cfg = Cfg::new(editor);
    let mut edge_counts = vec![0u32; cfg.block_count()];
    let mut kept = Vec::new();
    for block in editor.block_ids() {
        if editor[block].insts.is_empty() {
            continue;
        }
        if !cfg.is_reachable(block) {
            for inst in std::mem::take(&mut editor[block].insts) {
                editor.remove(inst);
            }
            continue;
        }
        let sources = || cfg.predecessors(block).iter().filter(|&&source| cfg.is_reachable(source));
        let count = sources().count();
        for phi in editor
            .phis(block)
            .filter(|&phi| editor.operands(phi).len() != 2 * count)
            .collect::<SmallVec<[_; 8]>>()
        {
            sources().for_each(|source| edge_counts[source.index()] += 1);
            kept.clear();
            for (value, source) in editor.incoming(phi) {
                if edge_counts[source.index()] > 0 {
                    edge_counts[source.index()] -= 1;
                    kept.extend([value, source.into()]);
                }
            }
            editor.set_operands(phi, &kept);
        }
    }
}

fn fold_terminator(editor: &mut Editor, terminator: InstId) {
    let (op, operands) = (editor[terminator].op, editor.operands(terminator));
    if !matches!(op, Op::CondBr | Op::Switch) {
        return;
    }
    let leads_nowhere = |target: Value| {
        let mut code =
            editor[target.as_block().unwrap_or_default()].insts.iter().map(|&inst| editor[inst].op);
        code.find(|op| !matches!(op, Op::Debug(..) | Op::Phi)) == Some(Op::Unreachable)
    };
    let mut possible = operands
        .iter()
        .copied()
        .filter(|&value| value.as_block().is_some() && !leads_nowhere(value));
    let first = possible.next().unwrap_or(operands[1]);
    let only = possible.all(|other| other == first).then_some(first);
    let known = editor
        .as_const(operands[0])
        .and_then(|condition| known_target(editor, terminator, condition));
    if let Some(target) = known.map(Value::from).or(only) {
        editor[terminator].op = Op::Br;
        editor.set_operands(terminator, &[target]);
        editor.retain_attachments(terminator, |attachment| attachment.0 == "llvm.loop");
        return;
    }
    if op == Op::Switch && operands[2..].contains(&operands[1]) {
        let cases = operands[2..].chunks_exact(2).filter(|case| case[1] != operands[1]).flatten();
        let operands: Vec<Value> = operands[..2].iter().chain(cases).copied().collect();
        editor.set_operands(terminator, &operands);
        editor.retain_attachments(terminator, |attachment| attachment.0 != "prof");
    }
}

/// Changes the block of every entry of every phi.
pub fn rename_incoming(editor: &mut Editor, rename: impl Fn(BlockId) -> BlockId) {
    for phi in editor.block_ids().flat_map(|block| editor.phis(block)).collect::<Vec<_>>() {
        for source in editor.operands_mut(phi).iter_mut().skip(1).step_by(2) {
            *source = source.as_block().map_or(*source, |block| rename(block).into());
        }
    }
}

/// Makes the edges from `sources` to `from` lead to `to`. The phi entries of those edges leave
/// `from`, and are returned with their phis.
pub fn retarget(
    editor: &mut Editor,
    sources: &[BlockId],
    from: BlockId,
    to: BlockId,
) -> Vec<(InstId, Vec<Value>)> {
    for &source in sources {
        let terminator = editor.terminator(source);
        let edges =
            editor.operands_mut(terminator).iter_mut().filter(|target| **target == from.into());
        edges.for_each(|target| *target = to.into());
    }
    let mut sorted: SmallVec<[BlockId; 4]> = sources.into();
    sorted.sort_unstable();
    let phis: Vec<InstId> = editor.phis(from).collect();
    let take_entries = |phi| {
        let (mut moved, mut kept) = (Vec::new(), Vec::new());
        for (value, source) in editor.incoming(phi) {
            let list = if sorted.binary_search(&source).is_ok() { &mut moved } else { &mut kept };
            list.extend([value, source.into()]);
        }
        editor.set_operands(phi, &kept);
        (phi, moved)
    };
    phis.into_iter().map(take_entries).collect()
}

/// Puts a new block on the edges from `sources` to `block`.
pub fn split_predecessors(editor: &mut Editor, sources: &[BlockId], block: BlockId) -> BlockId {
    let between = editor.add_block();
    for (phi, entries) in retarget(editor, sources, block, between) {
        let is_uniform = entries.iter().step_by(2).all(|&value| value == entries[0]);
        let value = match is_uniform {
            true => entries[0],
            false => editor.append(between, Inst::new(Op::Phi, editor[phi].ty), &entries).into(),
        };
        let operands = [editor.operands(phi), &[value, between.into()]].concat();
        editor.set_operands(phi, &operands);
    }
    let mut branch = Inst::new(Op::Br, Type::VOID);
    branch.origin = editor[editor.terminator(sources[0])].origin;
    editor.append(between, branch, &[block.into()]);
    between
}

/// New blocks on single edges. The phis learn of them all at once, as many edges may share a target.
#[derive(Default)]
pub struct Landings(FxHashMap<(BlockId, BlockId), BlockId>);

impl Landings {
    /// A block that branches to `to`, whose phis take it for `from`. Nothing leads to it yet.
    pub fn get(&mut self, editor: &mut Editor, from: BlockId, to: BlockId) -> BlockId {
        *self.0.entry((from, to)).or_insert_with(|| {
            let (landing, mut branch) = (editor.add_block(), Inst::new(Op::Br, Type::VOID));
            branch.origin = editor[editor.terminator(from)].origin;
            editor.append(landing, branch, &[to.into()]);
            landing
        })
    }

    pub fn finish(self, editor: &mut Editor) {
        let mut targets: Vec<BlockId> = self.0.keys().map(|edge| edge.1).collect();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            for phi in editor.phis(target).collect::<Vec<_>>() {
                let mut seen = FxHashSet::default();
                let rename = |(value, source): (Value, BlockId)| match self.0.get(&(source, target))
                {
                    Some(&landing) => seen.insert(landing).then_some([value, landing.into()]),
                    None => Some([value, source.into()]),
                };
                let operands: Vec<Value> =
                    editor.incoming(phi).filter_map(rename).flatten().collect();
                editor.set_operands(phi, &operands);
            }
        }
    }
}
