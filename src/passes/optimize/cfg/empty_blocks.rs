//! Leads edges past the *empty* blocks: those that have nothing but phis and a plain branch.
//!
//! ```text
//! empty:  %x = phi [1, %a], [2, %b]; br target
//! target: %y = phi [%x, %empty], [3, %c]         =>   target: %y = phi [3, %c], [1, %a], [2, %b]
//! ```
//!
//! A block stays if a predecessor also has its own edge to the target, on which a phi takes another
//! value. Where several edges meet at a loop's header or just before it, the block stays too:
//! work-items that diverged meet there again before they go round the loop, which a convergent call
//! in the loop can tell. The bypassed blocks are left unreachable, for the caller to remove.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Structure;
use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::loop_hints::{has_hints, loop_id, set_loop_id};

/// Each predecessor of a bypassed block gets an entry in each phi of the target. That must not
/// multiply out of bounds: there may be this many for each entry that goes, and some more.
const NEW_ENTRIES_PER_OLD: usize = 4;
const SPARE_ENTRIES: usize = 64;

/// The value that each phi of a block takes on one edge, in the order of the phis.
type EdgeValues = SmallVec<[Value; 4]>;
/// Those values for each predecessor. It is empty for a block without phis.
type ValuesBySource = FxHashMap<BlockId, EdgeValues>;

pub fn bypass(pass: &mut PassState) {
    if !pass.editor.block_ids().any(|block| is_empty(&pass.editor, block)) {
        return;
    }
    let graph = pass.graph();
    let structure = pass.structure();
    let editor = &mut pass.editor;
    let mut bypasses = Bypasses {
        cfg: &graph.cfg,
        structure,
        is_header: graph.cfg.cycle_headers(),
        leads_to: editor.block_map(None),
        has_gained: editor.block_set(),
        needed_phis: OnceCell::new(),
    };
    for &target in graph.cfg.order.iter().rev() {
        if bypasses.leads_to[target].is_none() {
            bypasses.choose_before(editor, target);
        }
    }
    if !bypasses.has_gained.is_empty() {
        for &block in &graph.cfg.order {
            let terminator = editor.terminator(block);
            editor.map_blocks(terminator, |next| bypasses.leads_to[next].unwrap_or(next));
        }
    }
}

fn is_empty(function: &Function, block: BlockId) -> bool {
    let mut ops = function.code(block).map(|inst| function[inst].op);
    block != BlockId::ENTRY && matches!(ops.find(|op| !op.is_phi()), Some(Op::Br))
}

/// The blocks to bypass. Phis get their new entries at once, and the edges move at the end.
struct Bypasses<'g> {
    cfg: &'g Cfg,
    structure: Structure,
    is_header: BlockMap<bool>,
    /// The target of each block that is bypassed.
    leads_to: BlockMap<Option<BlockId>>,
    /// The blocks with new predecessors. They stay for this round, as `cfg` does not know those.
    has_gained: BlockSet,
    needed_phis: OnceCell<InstSet>,
}

impl Bypasses<'_> {
    /// Bypasses those predecessors of `target` that allow it.
    fn choose_before(&mut self, editor: &mut Editor, target: BlockId) {
        let mut target_values = None;
        let mut new_sources = Vec::new();
        for &empty in self.cfg.predecessors(target) {
            if !self.may_bypass(editor, empty, target) {
                continue;
            }
            let target_values = target_values.get_or_insert_with(|| phi_values(editor, target));
            let Some(gained) = self.values_through(editor, empty, target_values) else { continue };
            target_values.extend(gained);
            new_sources.extend_from_slice(self.cfg.predecessors(empty));
            self.leads_to[empty] = Some(target);
            self.has_gained.insert(target);
            self.pass_loop_id_on(editor, empty, target);
        }
        if let Some(target_values) = target_values
            && !new_sources.is_empty()
        {
            for (position, phi) in editor.phi_list(target).into_iter().enumerate() {
                let entry = |&source: &BlockId| (target_values[&source][position], source);
                editor.add_incoming(phi, &new_sources.iter().map(entry).collect::<Vec<_>>());
            }
        }
    }

    fn may_bypass(&self, function: &Function, block: BlockId, target: BlockId) -> bool {
        if self.has_gained.contains(block)
            || !is_empty(function, block)
            || !self.structure.may_bypass(self.cfg, block, target)
        {
            return false;
        }
        let keeps_loops_apart = match *self.cfg.predecessors(block) {
            [source] => !self.would_mix_hints(function, source, block, target),
            _ => !self.is_header[block] && !self.is_header[target],
        };
        let is_needed =
            |phi| self.needed_phis.get_or_init(|| find_needed_phis(function)).contains(phi);
        keeps_loops_apart && !function.phis(block).any(is_needed)
    }

    /// Whether the branch of `source` would come to close two loops, of which one has hints.
    fn would_mix_hints(
        &self,
        function: &Function,
        source: BlockId,
        block: BlockId,
        target: BlockId,
    ) -> bool {
        self.cfg.is_back_edge(block, target)
            && (has_hints(function, block) || has_hints(function, source))
            && function.successors(source).any(|next| self.cfg.is_back_edge(source, next))
    }

    /// The values that the target's phis take when control comes through `empty`, for each
    /// predecessor of that. `None` if they are too many, or if one of those has others already.
    fn values_through(
        &self,
        function: &Function,
        empty: BlockId,
        target_values: &ValuesBySource,
    ) -> Option<Vec<(BlockId, EdgeValues)>> {
        let Some(through) = target_values.get(&empty) else { return Some(Vec::new()) };
        let sources = self.cfg.predecessors(empty);
        let own_phis: SmallVec<[InstId; 4]> = function.phis(empty).collect();
        let old_entries = sources.len() * own_phis.len();
        if sources.len() * through.len() > NEW_ENTRIES_PER_OLD * old_entries + SPARE_ENTRIES {
            return None;
        }
        let own_values = phi_values(function, empty);
        let own_position = |&value: &Value| own_phis.iter().position(|&phi| value == phi.into());
        let own_positions: SmallVec<[Option<usize>; 4]> =
            through.iter().map(own_position).collect();

        let mut gained = Vec::with_capacity(sources.len());
        for source in sources {
            let mut values = through.clone();
            for (value, own_position) in values.iter_mut().zip(&own_positions) {
                if let Some(position) = *own_position {
                    *value = own_values[source][position];
                }
            }
            if target_values.get(source).is_some_and(|known| *known != values) {
                return None;
            }
            gained.push((*source, values));
        }
        Some(gained)
    }

    /// Moves the loop id of a bypassed latch to the new one. On a branch that no longer goes back,
    /// the id is of a loop that is gone.
    fn pass_loop_id_on(&self, editor: &mut Editor, empty: BlockId, target: BlockId) {
        let source = self.cfg.predecessors(empty)[0];
        if self.cfg.is_back_edge(empty, target)
            && let Some(id) = loop_id(editor, empty).cloned()
            && !has_hints(editor, source)
        {
            set_loop_id(editor, source, id);
        }
    }
}

/// The instructions that are used other than by a phi on an edge from their own block. A phi among
/// them cannot be dissolved into those of the next block.
fn find_needed_phis(function: &Function) -> InstSet {
    let parents = function.parent_blocks();
    let mut needed = function.inst_set();
    for user in function.placed_insts() {
        if function[user].op.is_phi() {
            for (value, source) in function.incoming(user) {
                needed.extend(value.as_inst().filter(|&used| parents[used] != source));
            }
        } else if !function[user].op.is_debug() {
            needed.extend(function.operands(user).iter().filter_map(|value| value.as_inst()));
        }
    }
    needed
}

fn phi_values(function: &Function, block: BlockId) -> ValuesBySource {
    let mut by_source = ValuesBySource::default();
    for (position, phi) in function.phis(block).enumerate() {
        for (value, source) in function.incoming(phi) {
            let values = by_source.entry(source).or_default();
            // A source with several edges has the same value on each.
            if values.len() == position {
                values.push(value);
            }
        }
    }
    by_source
}
