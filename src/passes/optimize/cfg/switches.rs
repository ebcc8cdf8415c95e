//! Makes one `switch` of a chain of tests of one value, and drops the cases that cannot occur.

use rustc_hash::FxHashSet;

use super::{Landings, remove_unreachable};
use crate::analysis::{Cfg, KnownBits};
use crate::ir::*;
use crate::passes::optimize::PassState;

/// Shorter chains are better as selects.
const MIN_CASES: usize = 3;

/// A branch on whether a value equals some constants.
struct Test {
    value: Value,
    cases: Vec<(Value, BlockId)>,
    default: BlockId,
}

impl Test {
    fn of(function: &Function, block: BlockId) -> Option<Test> {
        let branch = function.terminator(block);
        match (function[branch].op, function.operands(branch)) {
            _ if function
                .attachment(branch, "llvm.loop")
                .is_some_and(|id| !id.loop_properties().is_empty()) =>
            {
                None
            }
            (Op::Switch, [value, default, cases @ ..]) => Some(Test {
                value: *value,
                cases: cases
                    .chunks_exact(2)
                    .filter_map(|case| Some((case[0], case[1].as_block()?)))
                    .collect(),
                default: default.as_block()?,
            }),
            (Op::CondBr, &[condition, if_true, if_false]) => {
                let compare = condition.as_inst()?;
                let (target, default) = match function[compare].op {
                    Op::ICmp(IntPredicate::Eq) => (if_true, if_false),
                    Op::ICmp(IntPredicate::Ne) => (if_false, if_true),
                    _ => return None,
                };
                let &[value, case] = function.operands(compare) else { return None };
                function.as_int(case)?;
                Some(Test {
                    value,
                    cases: vec![(case, target.as_block()?)],
                    default: default.as_block()?,
                })
            }
            _ => None,
        }
    }
}

pub fn form(pass: &mut PassState) {
    let cfg = Cfg::new(&pass.editor);
    let mut landings = Landings::default();
    let mut is_absorbed = vec![false; cfg.block_count()];
    for &head in &cfg.order {
        if is_absorbed[head.index()] {
            continue;
        }
        let chain = chain(pass, &cfg, head);
        if chain.len() > 1
            && chain.iter().map(|link| link.1.cases.len()).sum::<usize>() >= MIN_CASES
        {
            chain.iter().for_each(|link| is_absorbed[link.0.index()] = true);
            join(&mut pass.editor, &mut landings, &chain);
        }
    }
    landings.finish(&mut pass.editor);
    if pass.has_changed() {
        remove_unreachable(pass);
    }
}

/// The tests of one value that follow each other's defaults with nothing in between.
fn chain(pass: &PassState, cfg: &Cfg, head: BlockId) -> Vec<(BlockId, Test)> {
    let editor = &pass.editor;
    let mut chain: Vec<_> = Test::of(editor, head).map(|test| (head, test)).into_iter().collect();
    while let Some(&(_, Test { value, default: next, .. })) = chain.last() {
        let is_new = next.index() >= cfg.block_count();
        let only_tests = |inst: InstId| {
            editor[inst].op.is_terminator()
                || matches!(editor[inst].op, Op::ICmp(_))
                    && editor.operands(inst)[0] == value
                    && editor.operands(inst)[1].is_const()
        };
        if is_new || cfg.predecessors(next).len() != 1 || !pass.code(next).all(only_tests) {
            break;
        }
        match Test::of(editor, next).filter(|test| test.value == value) {
            Some(test) => chain.push((next, test)),
            None => break,
        }
    }
    chain
}

/// Leaves all but the first block of the chain unreachable.
fn join(editor: &mut Editor, landings: &mut Landings, chain: &[(BlockId, Test)]) {
    let (head, (last, Test { value, default, .. })) = (chain[0].0, &chain[chain.len() - 1]);
    let mut cases = FxHashSet::default();
    let edges = chain.iter().flat_map(|(source, test)| {
        test.cases.iter().map(|&(case, target)| (Some(case), *source, target))
    });
    let edges =
        [(None, *last, *default)].into_iter().chain(edges.filter(|edge| cases.insert(edge.0)));

    // A phi can tell the tests apart only if their edges go through blocks of their own.
    let mut operands = vec![*value];
    for (case, source, mut target) in edges.collect::<Vec<_>>() {
        if editor.phis(target).next().is_some() {
            target = landings.get(editor, source, target);
        }
        operands.extend(case.into_iter().chain([target.into()]));
    }
    let branch = editor[head].insts.pop().expect("a block ends in a terminator");
    for &(block, _) in &chain[1..] {
        // The comparisons may have other users.
        let insts = std::mem::take(&mut editor[block].insts);
        let (moved, kept): (Vec<_>, Vec<_>) =
            insts.into_iter().partition(|&inst| matches!(editor[inst].op, Op::ICmp(_)));
        editor[head].insts.extend(moved);
        editor[block].insts = kept;
    }
    editor[head].insts.push(branch);
    (editor[branch].op, editor[branch].attachments) = (Op::Switch, AttachmentsId(0));
    editor.set_operands(branch, &operands);
}

/// The most bits of a value that may be unknown for its values to be listed.
const MAX_UNKNOWN_BITS: u32 = 6;

/// Each value that a `switch` can see, with its target, if there are few.
pub fn possible_cases(
    editor: &Editor,
    known: &mut KnownBits,
    switch: InstId,
) -> Option<Vec<(u64, BlockId)>> {
    let operands = editor.operands(switch);
    let width = editor.type_of(operands[0]).int_width().filter(|&width| width <= 64)?;
    let bits = known.get(editor, operands[0], width);
    let unknown = !bits.known() & low_bits(width);
    (unknown.count_ones() <= MAX_UNKNOWN_BITS).then_some(())?;
    // Every subset of the unknown bits, in rising order.
    let subsets = std::iter::successors(Some(0u64), |&subset| {
        (subset != unknown).then(|| subset.wrapping_sub(unknown) & unknown)
    });
    let with_target = |subset| {
        let value = bits.ones | subset;
        let case = operands[2..].chunks_exact(2).find(|case| editor.as_int(case[0]) == Some(value));
        Some((value, case.map_or(operands[1], |case| case[1]).as_block()?))
    };
    subsets.map(with_target).collect()
}

/// Drops the cases that known bits rule out, and the default if they rule that out.
pub fn prune(pass: &mut PassState) {
    let editor = &mut pass.editor;
    let mut known = KnownBits::default();
    for block in editor.block_ids() {
        let Some(&switch) =
            editor[block].insts.last().filter(|&&last| editor[last].op == Op::Switch)
        else {
            continue;
        };
        let Some(possible) = possible_cases(editor, &mut known, switch) else { continue };
        let mut operands = editor.operands(switch).to_vec();
        let is_possible =
            |case: &&[Value]| possible.iter().any(|entry| editor.as_int(case[0]) == Some(entry.0));
        let mut cases: Vec<Value> =
            operands[2..].chunks_exact(2).filter(is_possible).flatten().copied().collect();
        if cases.len() == 2 * possible.len() {
            operands[1] = cases[cases.len() - 1];
            cases.truncate(cases.len() - 2);
        }
        if cases.len() + 2 < operands.len() {
            editor.set_operands(switch, &[&operands[..2], &cases].concat());
            editor.retain_attachments(switch, |attachment| attachment.0 != "prof");
        }
    }
    if pass.has_changed() {
        remove_unreachable(pass);
    }
}
