//! SSA form laid over a function: which write each read of a variable sees.
//!
//! The function stays as it is, so every read keeps its place in the source.

use smallvec::SmallVec;

use super::flow::ControlFlow;
use crate::analysis::{Adjacency, Frontiers};
use crate::ir::{BlockId, InstId};

/// Where the contents of a variable come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Def {
    /// What it held when the function was entered.
    #[default]
    Start,
    Write(InstId),
    Merge(u32),
}

/// A phi.
pub struct Merge {
    pub block: BlockId,
    pub variable: u32,
    pub incoming: SmallVec<[(BlockId, Def); 2]>,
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
    pub before: Vec<Def>,
    pub merges: Vec<Merge>,
    pub merges_at: Adjacency<u32>,
}

impl Definitions {
    /// `events` are in the order of the dominator tree's preorder, and then of the instructions.
    pub fn new(flow: &ControlFlow, variables: usize, events: &[Event]) -> Definitions {
        let mut merges = place_merges(flow, variables, events);
        let pairs: Vec<_> = merges.iter().zip(0..).map(|(m, index)| (m.block.0, index)).collect();
        let merges_at = Adjacency::new(flow.edges.len(), &pairs);

        let mut current = vec![Def::Start; variables];
        let mut replaced: Vec<(BlockId, u32, Def)> = Vec::new();
        let (mut before, mut live) = (Vec::with_capacity(events.len()), Vec::new());
        let mut events = events.iter().peekable();
        for &block in &flow.dominators.preorder {
            while let Some((_, variable, old)) =
                replaced.pop_if(|entry| !flow.dominators.dominates(entry.0, block))
            {
                current[variable as usize] = old;
            }
            let mut define = |variable: u32, def: Option<Def>| {
                let old = current[variable as usize];
                if let Some(def) = def {
                    replaced.push((block, variable, old));
                    current[variable as usize] = def;
                }
                old
            };
            for &merge in &merges_at[block.index()] {
                define(merges[merge as usize].variable, Some(Def::Merge(merge)));
            }
            while let Some(event) = events.next_if(|event| event.block == block) {
                let old = define(event.variable, event.writes.then_some(Def::Write(event.inst)));
                before.push(old);
                if event.reads && matches!(old, Def::Merge(_)) {
                    live.push(old);
                }
            }
            for &merge in flow.successors(block).iter().flat_map(|to| &merges_at[to.index()]) {
                let merge = &mut merges[merge as usize];
                merge.incoming.push((block, current[merge.variable as usize]));
            }
        }
        while let Some(def) = live.pop() {
            if let Def::Merge(merge) = def
                && !std::mem::replace(&mut merges[merge as usize].is_live, true)
            {
                live.extend(merges[merge as usize].incoming.iter().map(|entry| entry.1));
            }
        }
        Definitions { before, merges, merges_at }
    }
}

fn place_merges(flow: &ControlFlow, variables: usize, events: &[Event]) -> Vec<Merge> {
    let mut merges = Vec::new();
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
            merges.push(Merge { block, variable, incoming: SmallVec::new(), is_live: false });
            true
        });
    }
    merges
}
