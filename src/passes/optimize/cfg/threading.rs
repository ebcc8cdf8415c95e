//! Jump threading: leads an edge straight to where the next branch would go, when that edge decides
//! the branch.
//!
//! ```text
//! test: %c = phi [false, %a], [%x, %b]       a: br %else
//!       br %c, %then, %else             =>   test: br %x, %then, %else
//! ```
//!
//! clang's code for `&&`, for `break` and for `return` from a nested scope is full of these. The
//! condition must be a phi of the block, or compare one with a constant. The block's other code is
//! copied onto the new path, so there must be little of it. Loop headers are neither skipped nor led
//! to, which could give a loop a second entry. Work-items would no longer meet where they did, so a
//! function with any convergent call is left alone. So is any for a target with structured control
//! flow, as the new edges lead into the middle of selections.

use smallvec::SmallVec;

use super::{known_target, remove_unreachable};
use crate::ir::*;
use crate::passes::optimize::copier::{Copier, UnmergeableUses, can_copy};
use crate::passes::optimize::cost::{block_cost, cost};
use crate::passes::optimize::{PassState, dce};

/// What a block may cost beside its branch, as it is copied.
const MAX_COST: usize = 4;
/// The block is copied once for each target.
const MAX_TARGETS: usize = 8;
/// Each entry of the phi is looked for among the cases of a `switch`.
const MAX_COMPARISONS: usize = 1 << 16;

/// A block whose branch some of its predecessors decide.
struct Junction {
    block: BlockId,
    routes: SmallVec<[Route; 2]>,
}

/// The predecessors that are known to go on to one target.
struct Route {
    sources: Vec<BlockId>,
    target: BlockId,
}

pub fn thread(pass: &mut PassState) {
    if !pass.capabilities().has_free_control_flow() {
        return;
    }
    let editor = &pass.editor;
    let with_phis = editor.block_ids().filter(|&block| editor.has_phis(block));
    let junctions: Vec<Junction> = with_phis.filter_map(|it| Junction::of(pass, it)).collect();
    if junctions.is_empty() || editor.placed_insts().any(|it| pass.calls.is_convergent(editor, it))
    {
        return;
    }
    let (junctions, is_chosen) = choose(pass, junctions);
    if junctions.is_empty() {
        return;
    }

    let editor = &mut pass.editor;
    let mut copier = Copier::new(editor, |block| is_chosen.contains(block).then_some(block));
    for Junction { block, routes } in junctions {
        for Route { sources, target } in routes {
            copier.copy(editor, &[block], Some(target)).take_edges(editor, &sources);
        }
    }
    copier.finish(pass);
    remove_unreachable(pass);
    dce::sweep(pass);
}

/// The junctions that are clear of loop headers, and their blocks. No two are neighbours, as
/// threading one changes the edges that the other's routes name.
fn choose(pass: &PassState, junctions: Vec<Junction>) -> (Vec<Junction>, BlockSet) {
    let graph = pass.graph();
    let (function, cfg) = (&pass.editor, &graph.cfg);
    let unmergeable = UnmergeableUses::find(pass);
    let is_header = cfg.cycle_headers();
    let mut chosen = Vec::new();
    let mut is_chosen = function.block_set();
    for mut junction in junctions {
        let block = junction.block;
        junction.routes.retain(|route| !is_header[route.target]);
        let mut neighbours =
            cfg.predecessors(block).iter().copied().chain(function.successors(block));
        if !junction.routes.is_empty()
            && !is_header[block]
            && !unmergeable.any_leaves_block(block)
            && !neighbours.any(|other| is_chosen.contains(other))
        {
            is_chosen.insert(block);
            chosen.push(junction);
        }
    }
    (chosen, is_chosen)
}

impl Junction {
    fn of(pass: &PassState, block: BlockId) -> Option<Junction> {
        let editor = &pass.editor;
        let branch = editor.terminator(block);
        let condition = PhiCondition::of(editor, block, branch)?;
        let case_count = editor.as_switch(branch).map_or(0, |switch| switch.cases().len());
        let is_quick = case_count == 0
            || editor.incoming_count(condition.phi) * (case_count + 1) <= MAX_COMPARISONS;
        let is_cheap = || block_cost(editor, block) - cost(editor, branch) <= MAX_COST;
        if !(is_quick && is_cheap() && can_copy(pass, block)) {
            return None;
        }

        let mut routes = SmallVec::<[Route; 2]>::new();
        for (value, source) in editor.incoming(condition.phi) {
            let outcome = editor.as_const(value).and_then(|it| condition.outcome(pass, it));
            let Some(target) = outcome.and_then(|it| known_target(editor, branch, &it)) else {
                continue;
            };
            match routes.iter_mut().find(|route| route.target == target) {
                Some(route) => route.sources.push(source),
                None => routes.push(Route { sources: vec![source], target }),
            }
            if routes.len() > MAX_TARGETS {
                return None;
            }
        }
        (!routes.is_empty()).then_some(Junction { block, routes })
    }
}

/// What a branch tests: a phi of its block, or how that compares with a constant.
struct PhiCondition<'f> {
    phi: InstId,
    comparison: Option<(IntPredicate, &'f Const)>,
}

impl<'f> PhiCondition<'f> {
    fn of(function: &'f Function, block: BlockId, branch: InstId) -> Option<PhiCondition<'f>> {
        let tested = function.tested_value(branch)?.as_inst()?;
        let condition = match function.as_icmp(tested) {
            Some(ICmp { predicate, left, right }) => PhiCondition {
                phi: left.as_inst()?,
                comparison: Some((predicate, function.as_const(right)?)),
            },
            None => PhiCondition { phi: tested, comparison: None },
        };
        function.phis(block).any(|phi| phi == condition.phi).then_some(condition)
    }

    /// What the branch sees if the phi is `value`.
    fn outcome(&self, pass: &PassState, value: &Const) -> Option<Const> {
        let Some((predicate, bound)) = self.comparison else { return Some(value.clone()) };
        fold::fold(Op::ICmp(predicate), Type::I1, &[value, bound], pass.context.target())
    }
}
