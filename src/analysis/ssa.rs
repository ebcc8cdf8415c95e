//! SSA construction: which write each read of a variable sees.
//!
//! This is the algorithm of Cytron and others. Phis go to the iterated dominance frontier of a
//! variable's writes, and one walk of the dominator tree then finds the reaching definitions.
//!
//! ```text
//! entry: write x; br c, then, join
//! then:  write x; br join
//! join:  read x                      sees a phi of the write in `entry` and the one in `then`
//! ```
//!
//! The result is an overlay: no function is changed, or even looked at. The caller says what its
//! variables are by listing their accesses. The optimiser then applies the overlay, and the lints
//! only read it. The form is semi-pruned, and pruned by liveness where a variable would otherwise
//! get many phis. So some phis may be dead, and those whose inputs are all equal are kept.

use std::ops::Range;

use cranelift_entity::entity_impl;
use rustc_hash::FxHashSet;

use super::{Cfg, Dominators, Frontiers};
use crate::ir::{BlockId, EntitySet, InstId, ListMap, PrimaryMap, SecondaryMap, filled_map};

/// How many phis a variable gets without a look at where it is live.
const FIRST_PHI_BUDGET: usize = 16;
/// By how much that budget grows with each attempt.
const BUDGET_GROWTH: usize = 4;
/// How many edges the search for the live range may follow for each phi of the budget.
const EDGES_PER_PHI: usize = 8;

/// A variable: anything that is read and written as a whole. The caller numbers them from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(u32);
entity_impl!(VarId);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PhiId(u32);
entity_impl!(PhiId);

/// An instruction's use of a variable. One that both reads and writes it reads first.
#[derive(Clone, Copy, Debug)]
pub struct VarAccess {
    pub block: BlockId,
    pub inst: InstId,
    pub var: VarId,
    pub reads: bool,
    pub writes: bool,
}

/// A definition: where the contents of a variable come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Def {
    /// What it held when the function was entered.
    #[default]
    Entry,
    Write(InstId),
    Phi(PhiId),
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub block: BlockId,
    pub var: VarId,
    /// Its part of [`SsaOverlay::incoming`].
    incoming: Range<usize>,
}

/// What one edge brings to a phi.
#[derive(Clone, Copy, Debug, Default)]
pub struct Incoming {
    pub from: BlockId,
    pub def: Def,
}

pub struct SsaOverlay {
    /// For each access, in the order given, what it reads. `None` if it only writes.
    pub reaching: Vec<Option<Def>>,
    /// Sorted by variable, then by block.
    pub phis: PrimaryMap<PhiId, Phi>,
    phis_by_block: ListMap<BlockId, PhiId>,
    incoming: Vec<Incoming>,
}

impl SsaOverlay {
    /// `accesses` follow the dominator tree's preorder, and within a block the instructions. No
    /// edge of `cfg` starts in an unreachable block.
    pub fn new(
        cfg: &Cfg,
        dominators: &Dominators,
        var_count: usize,
        accesses: &[VarAccess],
    ) -> SsaOverlay {
        SsaOverlay::within(usize::MAX, cfg, dominators, var_count, accesses)
            .expect("it has no limit")
    }

    /// The same, unless the phis would have more than `max_edges` entries between them.
    pub fn within(
        max_edges: usize,
        cfg: &Cfg,
        dominators: &Dominators,
        var_count: usize,
        accesses: &[VarAccess],
    ) -> Option<SsaOverlay> {
        let mut phis = PrimaryMap::new();
        let mut edge_count = 0;
        for (var, block) in place_phis(cfg, dominators, var_count, accesses, max_edges)? {
            let incoming = edge_count..edge_count + cfg.predecessors(block).len();
            edge_count = incoming.end;
            phis.push(Phi { block, var, incoming });
        }
        let by_block = phis.values().enumerate().map(|(id, phi)| (phi.block, PhiId(id as u32)));
        let phis_by_block = ListMap::new(cfg.block_count(), by_block);
        let mut overlay = SsaOverlay {
            reaching: Vec::with_capacity(accesses.len()),
            phis,
            phis_by_block,
            incoming: vec![Incoming::default(); edge_count],
        };
        overlay.rename(cfg, dominators, var_count, accesses);
        Some(overlay)
    }

    #[inline]
    pub fn phis_in(&self, block: BlockId) -> &[PhiId] {
        &self.phis_by_block[block]
    }

    /// One entry for each edge into the phi's block, in the dominator tree's preorder.
    #[inline]
    pub fn incoming(&self, phi: PhiId) -> &[Incoming] {
        &self.incoming[self.phis[phi].incoming.clone()]
    }

    /// The phis that some read sees, directly or through other phis.
    pub fn live_phis(&self) -> EntitySet<PhiId> {
        let as_phi = |def| if let Def::Phi(phi) = def { Some(phi) } else { None };
        let mut live = EntitySet::with_capacity(self.phis.len());
        let mut work: Vec<PhiId> = self.reaching.iter().filter_map(|&def| as_phi(def?)).collect();
        while let Some(phi) = work.pop() {
            if live.insert(phi) {
                work.extend(self.incoming(phi).iter().filter_map(|edge| as_phi(edge.def)));
            }
        }
        live
    }

    /// Walks the dominator tree, and gives each read and each edge into a phi its definition.
    fn rename(
        &mut self,
        cfg: &Cfg,
        dominators: &Dominators,
        var_count: usize,
        mut accesses: &[VarAccess],
    ) {
        let successors = self.successors_with_phis(cfg);
        let mut edges_seen = filled_map(cfg.block_count(), 0);
        let mut defs = CurrentDefs { of: filled_map(var_count, Def::Entry), hidden: Vec::new() };
        for &block in &dominators.preorder {
            defs.enter(block, dominators);
            for &phi in self.phis_in(block) {
                defs.set(block, self.phis[phi].var, Def::Phi(phi));
            }
            while let [access, later @ ..] = accesses
                && access.block == block
            {
                self.reaching.push(access.reads.then(|| defs.of[access.var]));
                if access.writes {
                    defs.set(block, access.var, Def::Write(access.inst));
                }
                accesses = later;
            }
            for &successor in &successors[block] {
                let edge: usize = edges_seen[successor];
                edges_seen[successor] += 1;
                for &phi in &self.phis_by_block[successor] {
                    let Phi { var, ref incoming, .. } = self.phis[phi];
                    self.incoming[incoming.start + edge] =
                        Incoming { from: block, def: defs.of[var] };
                }
            }
        }
        debug_assert!(accesses.is_empty(), "the accesses must be in the dominator tree's preorder");
    }

    /// For each block, where those of its edges lead that end at phis.
    fn successors_with_phis(&self, cfg: &Cfg) -> ListMap<BlockId, BlockId> {
        let mut edges = Vec::new();
        for &block in cfg.order.iter().filter(|&&block| !self.phis_in(block).is_empty()) {
            edges.extend(cfg.predecessors(block).iter().map(|&from| (from, block)));
        }
        ListMap::new(cfg.block_count(), edges.iter().copied())
    }
}

/// The definition of each variable at one point of a walk over the dominator tree.
struct CurrentDefs {
    of: SecondaryMap<VarId, Def>,
    /// A stack, which follows the path from the entry block.
    hidden: Vec<HiddenDef>,
}

/// A definition that holds again once the walk leaves the subtree of the block that hid it.
struct HiddenDef {
    by: BlockId,
    var: VarId,
    def: Def,
}

impl CurrentDefs {
    /// Undoes the definitions of the blocks that do not dominate this one.
    #[inline]
    fn enter(&mut self, block: BlockId, dominators: &Dominators) {
        while let Some(hidden) = self.hidden.pop_if(|top| !dominators.dominates(top.by, block)) {
            self.of[hidden.var] = hidden.def;
        }
    }

    #[inline]
    fn set(&mut self, block: BlockId, var: VarId, def: Def) {
        let def = std::mem::replace(&mut self.of[var], def);
        self.hidden.push(HiddenDef { by: block, var, def });
    }
}

/// Which variable needs a phi in which block, sorted. `None` if those have too many entries.
fn place_phis(
    cfg: &Cfg,
    dominators: &Dominators,
    var_count: usize,
    accesses: &[VarAccess],
    mut edges_left: usize,
) -> Option<Vec<(VarId, BlockId)>> {
    let mut places = Vec::new();
    if cfg.order.len() == 1 {
        return Some(places);
    }
    let usage = Usage::new(dominators, var_count, accesses);
    let vars = (0..var_count as u32).map(VarId);
    let mut vars: Vec<VarId> = vars.filter(|&var| usage.may_need_phis(var)).collect();
    if vars.is_empty() {
        return Some(places);
    }

    let mut frontiers = Frontiers::new(cfg, dominators);
    // Above a write that dominates all other accesses a variable is dead, and needs no phis.
    let floor = |frontiers: &Frontiers, var: VarId| {
        usage.summaries[var].dominating_write.map_or(0, |block| frontiers.depth(block))
    };
    // The floor may not rise from one search of the frontiers to the next.
    vars.sort_unstable_by_key(|&var| std::cmp::Reverse(floor(&frontiers, var)));
    let mut blocks = Vec::new();
    for var in vars {
        let floor = floor(&frontiers, var);
        find_phi_blocks(cfg, &mut frontiers, usage.blocks(var), floor, &mut blocks);
        edges_left =
            edges_left.checked_sub(blocks.iter().map(|&it| cfg.predecessors(it).len()).sum())?;
        places.extend(blocks.iter().map(|&block| (var, block)));
    }
    places.sort_unstable();
    Some(places)
}

/// Sets `found` to the blocks, deeper than `floor`, in which one variable gets a phi.
///
/// Either the iterated frontier or the live range may be far larger than the other, so each gets
/// a turn with a growing budget.
fn find_phi_blocks(
    cfg: &Cfg,
    frontiers: &mut Frontiers,
    blocks: AccessBlocks,
    floor: u32,
    found: &mut Vec<BlockId>,
) {
    let mut budget = FIRST_PHI_BUDGET;
    let live = loop {
        found.clear();
        frontiers.iterated(blocks.writes, floor, |block| {
            found.push(block);
            found.len() <= budget
        });
        if found.len() <= budget {
            return;
        }
        match live_in_blocks(cfg, blocks, EDGES_PER_PHI * budget) {
            Some(live) => break live,
            None => budget *= BUDGET_GROWTH,
        }
    };
    found.clear();
    frontiers.iterated(blocks.writes, floor, |block| {
        let is_live = live.contains(&block);
        if is_live {
            found.push(block);
        }
        is_live
    });
}

/// The blocks at whose start a variable is live, unless that takes more than `budget` edges.
fn live_in_blocks(
    cfg: &Cfg,
    blocks: AccessBlocks,
    mut budget: usize,
) -> Option<FxHashSet<BlockId>> {
    let writes: FxHashSet<BlockId> = blocks.writes.iter().copied().collect();
    let mut live = FxHashSet::default();
    let mut work = blocks.exposed_reads.to_vec();
    while let Some(block) = work.pop() {
        if live.insert(block) {
            let predecessors = cfg.predecessors(block);
            budget = budget.checked_sub(predecessors.len())?;
            work.extend(predecessors.iter().filter(|from| !writes.contains(from)));
        }
    }
    Some(live)
}

/// Which blocks access each variable.
struct Usage {
    summaries: SecondaryMap<VarId, VarSummary>,
    writes: ListMap<VarId, BlockId>,
    exposed_reads: ListMap<VarId, BlockId>,
}

/// The blocks that access one variable.
#[derive(Clone, Copy)]
struct AccessBlocks<'a> {
    writes: &'a [BlockId],
    /// Those that read it before they write it.
    exposed_reads: &'a [BlockId],
}

/// What the accesses so far tell of one variable.
#[derive(Clone, Copy, Default)]
struct VarSummary {
    last_write: Option<BlockId>,
    last_exposed_read: Option<BlockId>,
    /// The block of a write that dominates all other accesses.
    dominating_write: Option<BlockId>,
}

impl Usage {
    fn new(dominators: &Dominators, var_count: usize, accesses: &[VarAccess]) -> Usage {
        let mut summaries = filled_map(var_count, VarSummary::default());
        let mut writes = Vec::new();
        let mut exposed_reads = Vec::new();
        for &VarAccess { block, var, reads, writes: is_write, .. } in accesses {
            let summary = &mut summaries[var];
            if summary.last_write == Some(block) {
                continue;
            }
            if summary.dominating_write.is_some_and(|first| !dominators.dominates(first, block)) {
                summary.dominating_write = None;
            }
            if reads && summary.last_exposed_read != Some(block) {
                summary.last_exposed_read = Some(block);
                exposed_reads.push((var, block));
            }
            if is_write {
                if summary.last_write.is_none() && summary.last_exposed_read.is_none() {
                    summary.dominating_write = Some(block);
                }
                summary.last_write = Some(block);
                writes.push((var, block));
            }
        }
        Usage {
            summaries,
            writes: ListMap::new(var_count, writes.iter().copied()),
            exposed_reads: ListMap::new(var_count, exposed_reads.iter().copied()),
        }
    }

    fn blocks(&self, var: VarId) -> AccessBlocks<'_> {
        AccessBlocks { writes: &self.writes[var], exposed_reads: &self.exposed_reads[var] }
    }

    /// False for most variables: they live within one block, or are written once and then read.
    fn may_need_phis(&self, var: VarId) -> bool {
        let blocks = self.blocks(var);
        let is_written_once =
            blocks.writes.len() == 1 && self.summaries[var].dominating_write.is_some();
        !blocks.exposed_reads.is_empty() && !is_written_once
    }
}
