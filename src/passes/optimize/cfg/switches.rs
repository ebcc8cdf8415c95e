//! Makes one `switch` of a chain of tests of one value, and drops the cases that cannot occur.
//!
//! ```text
//! if (x == 1) a; else if (x == 2) b; else if (x == 3) c; else d;
//!     =>   switch (x) { case 1: a; case 2: b; case 3: c; default: d; }
//! switch (x & 1) { case 0: a; case 1: b; case 2: c; default: d; }
//!     =>   switch (x & 1) { case 0: a; default: b; }
//! ```
//!
//! Only tests for equality with constants join a chain, and only with no other code between them.
//! Each work-item still gets to the block that it did, and no code but comparisons moves, so
//! convergent calls are not affected.

use rustc_hash::FxHashSet;

use super::unreachable::set_cases;
use super::{Landings, remove_unreachable};
use crate::analysis::{Cfg, Edge, KnownBits};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::loop_hints::has_hints;

/// Shorter chains are better as selects.
const MIN_CASES: usize = 3;
/// The most bits of a value that may be unknown for its values to be listed.
const MAX_UNKNOWN_BITS: u32 = 6;

/// A block's branch on whether a value equals some constants.
struct EqualityTest {
    block: BlockId,
    value: Value,
    cases: Vec<(Value, BlockId)>,
    default: BlockId,
}

impl EqualityTest {
    fn of(function: &Function, block: BlockId) -> Option<EqualityTest> {
        // The `switch` would not keep them.
        if has_hints(function, block) {
            return None;
        }
        let terminator = function.terminator(block);
        if let Some(switch @ Switch { value, default, .. }) = function.as_switch(terminator) {
            return Some(EqualityTest { block, value, cases: switch.cases().collect(), default });
        }
        let branch = function.as_cond_br(terminator)?;
        let compare = function.as_icmp(branch.condition.as_inst()?)?;
        if !compare.predicate.is_equality() || function.as_int(compare.right).is_none() {
            return None;
        }
        let if_equal = compare.predicate == IntPredicate::Eq;
        Some(EqualityTest {
            block,
            value: compare.left,
            cases: vec![(compare.right, branch.target(if_equal))],
            default: branch.target(!if_equal),
        })
    }
}

pub fn form(pass: &mut PassState) {
    // The targets of nested tests need not meet at one block, as the cases of a structured `switch` do.
    if !pass.capabilities().has_free_control_flow() {
        return;
    }
    let graph = pass.graph();
    let editor = &mut pass.editor;
    let mut landings = Landings::default();
    let mut absorbed = editor.block_set();
    for &head in &graph.cfg.order {
        if absorbed.contains(head) {
            continue;
        }
        let chain = chain_from(editor, &graph.cfg, head);
        let case_count: usize = chain.iter().map(|test| test.cases.len()).sum();
        if chain.len() > 1 && case_count >= MIN_CASES {
            absorbed.extend(chain.iter().map(|test| test.block));
            join(editor, &mut landings, &chain);
        }
    }
    landings.update_phis(editor);
    if pass.has_changed() {
        remove_unreachable(pass);
    }
}

/// The tests of one value that follow each other's defaults with nothing in between.
fn chain_from(function: &Function, cfg: &Cfg, head: BlockId) -> Vec<EqualityTest> {
    let mut chain = Vec::from_iter(EqualityTest::of(function, head));
    while let Some(&EqualityTest { value, default: next, .. }) = chain.last()
        && cfg.predecessors(next).len() == 1
        && only_compares(function, next, value)
        && let Some(test) = EqualityTest::of(function, next)
        && test.value == value
    {
        chain.push(test);
    }
    chain
}

/// Whether a block does nothing but compare `value` with constants, and branch.
fn only_compares(function: &Function, block: BlockId, value: Value) -> bool {
    function.code(block).all(|inst| match function.as_icmp(inst) {
        Some(compare) => compare.left == value && compare.right.is_const(),
        None => function[inst].op.is_terminator(),
    })
}

/// Ends the first block of the chain in a `switch`, and leaves the others unreachable.
fn join(editor: &mut Editor, landings: &mut Landings, chain: &[EqualityTest]) {
    let (head, last) = (&chain[0], &chain[chain.len() - 1]);
    // A phi can tell the tests apart only if their edges go through blocks of their own.
    let mut target_for = |editor: &mut Editor, from: BlockId, to: BlockId| {
        if editor.has_phis(to) { landings.on(editor, Edge { from, to }) } else { to }
    };
    let default = target_for(editor, last.block, last.default);
    let mut cases = Vec::new();
    let mut tested = FxHashSet::default();
    for test in chain {
        for &(case, target) in &test.cases {
            // A second test for one constant never succeeds.
            if tested.insert(case) {
                cases.push((case, target_for(editor, test.block, target)));
            }
        }
    }
    // The comparisons may have other users.
    for test in &chain[1..] {
        let compares = editor.take_insts_if(test.block, |_, inst| matches!(inst.op, Op::ICmp(_)));
        editor.place_before_terminator(head.block, &compares);
    }
    let terminator = editor.terminator(head.block);
    editor.make_switch(terminator, head.value, default, &cases);
    editor.detach_all(terminator);
}

/// A value that a `switch` can see, and where that leads.
pub struct PossibleCase {
    pub value: u64,
    pub target: BlockId,
}

/// All that known bits allow, in rising order, if they are few.
pub fn possible_cases(
    editor: &Editor,
    known: &mut KnownBits,
    switch: Switch,
) -> Option<Vec<PossibleCase>> {
    let width = editor.type_of(switch.value).int_width().filter(|&width| width <= 64)?;
    let bits = known.get(editor, switch.value, width);
    let unknown = !bits.known() & low_bits(width);
    if unknown.count_ones() > MAX_UNKNOWN_BITS {
        return None;
    }
    let with_target = |subset: u64| {
        let value = bits.ones | subset;
        let case = switch.cases().find(|&(case, _)| editor.as_int(case) == Some(value));
        PossibleCase { value, target: case.map_or(switch.default, |(_, target)| target) }
    };
    Some(subsets(unknown).map(with_target).collect())
}

/// Every number whose set bits are among those of `mask`, in rising order.
fn subsets(mask: u64) -> impl Iterator<Item = u64> {
    // With all other bits set, a carry runs through them to the next bit of the mask.
    let next =
        move |&subset: &u64| (subset != mask).then(|| (subset | !mask).wrapping_add(1) & mask);
    std::iter::successors(Some(0), next)
}

/// Drops the cases that known bits rule out, and the default if they rule that out.
pub fn prune(pass: &mut PassState) {
    let editor = &mut pass.editor;
    let mut known = KnownBits::default();
    for block in editor.block_ids() {
        let Some(&terminator) = editor[block].insts.last() else { continue };
        let Some(switch) = editor.as_switch(terminator) else { continue };
        let Some(possible) = possible_cases(editor, &mut known, switch) else { continue };
        let is_possible = |case| possible.iter().any(|it| editor.as_int(case) == Some(it.value));
        let mut cases: Vec<_> = switch.cases().filter(|&(case, _)| is_possible(case)).collect();
        let mut default = switch.default;
        let covers_all = cases.len() == possible.len();
        if covers_all && let Some((_, last_target)) = cases.pop() {
            default = last_target;
        }
        if cases.len() < switch.cases().len() {
            set_cases(editor, terminator, default, &cases);
        }
    }
    if pass.has_changed() {
        remove_unreachable(pass);
    }
}
