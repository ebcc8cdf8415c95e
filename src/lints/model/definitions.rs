//! SSA form laid over a function: which write each read of a variable sees.
//!
//! The function stays as it is, so every read keeps its place in the source.

use smallvec::SmallVec;

use super::control_flow::ControlFlow;
use crate::analysis::{Adjacency, Frontiers};
use crate::ir::{BlockId, InstId, PrimaryMap};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PhiId(u32);
cranelift_entity::entity_impl!(PhiId);

/// Where the contents of a variable come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Definition {
    /// What it held when the function was entered.
    #[default]
    Entry,
    Write(InstId),
    Phi(PhiId),
}

/// A phi.
pub struct Phi {
    pub block: BlockId,
    pub variable: u32,
    pub incoming: SmallVec<[(BlockId, Definition); 2]>,
    /// Whether some event sees it.
    pub is_live: bool,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub block: BlockId,
    pub inst: InstId,
    pub variable: u32,
    pub reads: bool,
    pub writes: bool,
}

pub struct Definitions {
    /// For each event, what the variable held just before it.
    pub before: Vec<Definition>,
    pub phis: PrimaryMap<PhiId, Phi>,
    pub phis_at: Adjacency<PhiId>,
}

impl Definitions {
    /// `events` are in the order of the dominator tree's preorder, and then of the instructions.
    pub fn new(flow: &ControlFlow, variables: usize, events: &[Event]) -> Option<Definitions> {
        let mut phis = place_phis(flow, variables, events)?;
        let pairs: Vec<_> = phis.iter().map(|(id, phi)| (phi.block.0, id)).collect();
        let phis_at = Adjacency::new(flow.cfg.block_count(), &pairs);

        let mut current = vec![Definition::Entry; variables];
        let mut replaced: Vec<(BlockId, u32, Definition)> = Vec::new();
        let (mut before, mut live) = (Vec::with_capacity(events.len()), Vec::new());
        let mut events = events.iter().peekable();
        for &block in &flow.dominators.preorder {
            while let Some((_, variable, old)) =
                replaced.pop_if(|entry| !flow.dominators.dominates(entry.0, block))
            {
                current[variable as usize] = old;
            }
            let mut define = |variable: u32, def: Option<Definition>| {
                let old = current[variable as usize];
                if let Some(def) = def {
                    replaced.push((block, variable, old));
                    current[variable as usize] = def;
                }
                old
            };
            for &phi in &phis_at[block.index()] {
                define(phis[phi].variable, Some(Definition::Phi(phi)));
            }
            while let Some(event) = events.next_if(|event| event.block == block) {
                let old =
                    define(event.variable, event.writes.then_some(Definition::Write(event.inst)));
                before.push(old);
                if event.reads && matches!(old, Definition::Phi(_)) {
                    live.push(old);
                }
            }
            for &phi in flow.successors(block).iter().flat_map(|to| &phis_at[to.index()]) {
                let phi = &mut phis[phi];
                phi.incoming.push((block, current[phi.variable as usize]));
            }
        }
        while let Some(def) = live.pop() {
            if let Definition::Phi(phi) = def
                && !std::mem::replace(&mut phis[phi].is_live, true)
            {
                live.extend(phis[phi].incoming.iter().map(|entry| entry.1));
            }
        }
        Some(Definitions { before, phis, phis_at })
    }
}

fn place_phis(
    flow: &ControlFlow,
    variables: usize,
    events: &[Event],
) -> Option<PrimaryMap<PhiId, Phi>> {
    let mut phis = PrimaryMap::new();
    let mut entries_left: usize = (1 << 18) + 32 * (events.len() + flow.cfg.block_count());
    let (mut last_written, mut crosses_blocks) = (vec![None; variables], vec![false; variables]);
    let (mut writes, mut may_be_unwritten) = (Vec::new(), vec![false; variables]);
    for event in events {
        let last = &mut last_written[event.variable as usize];
        if *last != Some(event.block) {
            crosses_blocks[event.variable as usize] |= event.reads;
            let is_written = last.is_some_and(|last| flow.dominators.dominates(last, event.block));
            may_be_unwritten[event.variable as usize] |= event.reads && !is_written;
            if event.writes {
                *last = Some(event.block);
                writes.push((event.variable, event.block));
            }
        }
    }
    let (writes, mut frontiers) = (Adjacency::new(variables, &writes), None);
    for variable in (0..variables as u32).filter(|&variable| crosses_blocks[variable as usize]) {
        let mut blocks = writes[variable as usize].to_vec();
        // Most variables are written once, before all their reads.
        if blocks.len() < 2 && !may_be_unwritten[variable as usize] {
            continue;
        }
        let frontiers =
            frontiers.get_or_insert_with(|| Frontiers::new(&flow.cfg, &flow.dominators));
        frontiers.iterated(&mut blocks, 0, |block| {
            phis.push(Phi { block, variable, incoming: SmallVec::new(), is_live: false });
            entries_left = entries_left.saturating_sub(flow.cfg.predecessors(block).len());
            true
        });
        if entries_left == 0 {
            return None;
        }
    }
    Some(phis)
}
