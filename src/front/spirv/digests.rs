//! Identities for types, constants and variables that do not depend on their ids.

use std::hash::Hash;

use petgraph::graph::DiGraph;
use rspirv::spirv::Op as Code;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::SpecConstants;
use super::binary::{Id, Instruction};
use super::error::*;
use super::index::Index;
use super::symbols::stem;

/// How deep types may nest through forward pointers. LLVM walks them by recursion.
const MAX_DEPTH: usize = 2000;

/// Collects what is hashed, as most inputs are too short for a streaming hasher to pay.
#[derive(Default)]
struct Digest(Vec<u8>);

impl Digest {
    fn take(&mut self) -> u128 {
        let digest = xxh3_128(&self.0);
        self.0.clear();
        digest
    }
}

impl std::hash::Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}

/// A digest of each global's definition and all that it reaches. Forward pointers make cycles.
pub fn digests(index: &Index, values: &SpecConstants) -> Result<FxHashMap<Id, u128>> {
    let globals = &index.globals;
    let places: FxHashMap<Id, usize> = globals.iter().map(|inst| inst.id).zip(0..).collect();
    let mut graph = DiGraph::<(), ()>::with_capacity(globals.len(), 2 * globals.len());
    globals.iter().for_each(|_| _ = graph.add_node(()));
    let (mut own, mut references) = (Vec::new(), Vec::new());
    let mut digest = Digest::default();
    for (inst, from) in globals.iter().zip(0u32..) {
        let decorations = index.decorations(inst.id);
        let value = decorations.spec_id.and_then(|id| values.get(&id));
        let name = index.names.get(&inst.id).filter(|_| inst.code == Code::TypeStruct);
        (inst.code as u32, inst.operands.len(), index.features.is_64_bit, value).hash(&mut digest);
        (name.map(|name| stem(name)), decorations.marks.bits()).hash(&mut digest);
        let mut reached: Vec<usize> = places.get(&inst.ty).into_iter().copied().collect();
        inst.for_each_word(1, &mut |word, is_id| match places.get(&word).filter(|_| is_id) {
            Some(&place) => reached.push(place),
            None => word.hash(&mut digest),
        })
        .map_err(|error| error.at_word(inst.at))?;
        graph.extend_with_edges(reached.iter().map(|&to| (from, to as u32)));
        own.push(digest.take());
        references.push(reached);
    }

    let (mut keys, mut depths) = (vec![0u128; globals.len()], vec![0; globals.len()]);
    for group in petgraph::algo::kosaraju_scc(&graph) {
        let mut members: Vec<usize> = group.iter().map(|node| node.index()).collect();
        members.sort_unstable();
        // A walk may pass every member of a cycle before it leaves.
        let types = || members.iter().copied().filter(|&member| globals[member].ty == 0);
        let below = types().flat_map(|member| &references[member]).map(|&inner| depths[inner]);
        let depth = below.max().unwrap_or(0) + types().map(|it| levels(globals[it])).sum::<usize>();
        if depth > MAX_DEPTH {
            let error = unsupported!("a type that is nested more than {MAX_DEPTH} levels deep");
            return Err(error.at_word(globals[members[0]].at));
        }
        types().for_each(|member| depths[member] = depth);
        for &member in &members {
            own[member].hash(&mut digest);
            for reference in &references[member] {
                (members.binary_search(reference).ok(), keys[*reference]).hash(&mut digest);
            }
        }
        let key = digest.take();
        members.iter().zip(0..).for_each(|(&member, place)| keys[member] = key.wrapping_add(place));
    }
    Ok(globals.iter().map(|inst| inst.id).zip(keys).collect())
}

/// What a type adds to the nesting, as the text reader counts it in the output.
fn levels(ty: Instruction) -> usize {
    match ty.code {
        Code::TypeStruct => 2,
        Code::TypePointer | Code::TypeArray | Code::TypeRuntimeArray => 1,
        _ => 0,
    }
}
