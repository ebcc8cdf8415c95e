//! On random graphs, the SSA overlay agrees with a plain search for reaching definitions.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use respin::internal::analysis::ssa::{Def, SsaOverlay, VarAccess, VarId};
use respin::internal::analysis::{Cfg, Dominators};
use respin::internal::ir::{BlockId, InstId};

use crate::seeds::seeds;

const VARS: u32 = 4;

/// The writes that may be seen, and `None` for the contents on entry.
type Writes = BTreeSet<Option<InstId>>;

/// Each block leads to the next, so all are reachable. Short jumps make many joins.
fn random_graph(rng: &mut Rng) -> Cfg {
    let count = rng.u32(2..120);
    let reach = [3, count][rng.usize(..2)];
    let mut edges = vec![Vec::new(); count as usize];
    for block in 0..count - 1 {
        let successors = &mut edges[block as usize];
        successors.push(BlockId(block + 1));
        for _ in 0..rng.u32(..3) {
            let near = block.saturating_sub(reach).max(1)..(block + reach).min(count);
            successors.push(BlockId(rng.u32(near)));
        }
    }
    Cfg::of_graph(edges.len(), |block| edges[block.index()].iter().copied())
}

fn random_accesses(rng: &mut Rng, dominators: &Dominators) -> Vec<VarAccess> {
    let mut accesses = Vec::new();
    let most_per_block = rng.u32(1..5);
    for &block in &dominators.preorder {
        for _ in 0..rng.u32(..=most_per_block) {
            let (reads, writes) = [(true, false), (false, true), (true, true)][rng.usize(..3)];
            let inst = InstId(accesses.len() as u32);
            let var = VarId::from_u32(rng.u32(..VARS).min(rng.u32(..VARS)));
            accesses.push(VarAccess { block, inst, var, reads, writes });
        }
    }
    accesses
}

fn search_backwards(cfg: &Cfg, accesses: &[VarAccess], read: &VarAccess) -> Writes {
    let mut found = Writes::new();
    let mut seen = HashSet::new();
    let mut work = vec![(read.block, &accesses[..read.inst.index()])];
    while let Some((block, earlier)) = work.pop() {
        let is_write = |it: &&VarAccess| it.writes && it.var == read.var && it.block == block;
        let write = earlier.iter().rfind(is_write);
        if write.is_some() || block == BlockId(0) {
            found.insert(write.map(|write| write.inst));
            continue;
        }
        for &from in cfg.predecessors(block) {
            if seen.insert(from) {
                work.push((from, accesses));
            }
        }
    }
    found
}

#[test]
fn each_read_sees_the_writes_that_reach_it() {
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let cfg = random_graph(rng);
        let dominators = Dominators::new(&cfg);
        let accesses = random_accesses(rng, &dominators);
        let overlay = SsaOverlay::new(&cfg, &dominators, VARS as usize, &accesses);
        let mut seen_by_any = BTreeSet::new();
        for (access, &reaching) in accesses.iter().zip(&overlay.reaching) {
            assert_eq!(reaching.is_some(), access.reads, "seed {seed}");
            let Some(def) = reaching else { continue };
            let mut found = Writes::new();
            let mut seen = BTreeSet::new();
            let mut work = vec![def];
            while let Some(def) = work.pop() {
                match def {
                    Def::Entry => _ = found.insert(None),
                    Def::Write(write) => _ = found.insert(Some(write)),
                    Def::Phi(phi) => {
                        if seen.insert(phi) {
                            work.extend(overlay.incoming(phi).iter().map(|edge| edge.def));
                        }
                    }
                }
            }
            assert_eq!(found, search_backwards(&cfg, &accesses, access), "seed {seed}");
            seen_by_any.extend(seen);
        }
        assert_eq!(overlay.live_phis().iter().collect::<BTreeSet<_>>(), seen_by_any, "seed {seed}");
    }
}
