//! Identities for types, constants and variables that do not depend on their ids.

use std::hash::Hash;

use rspirv::spirv::Op as Code;
use rustc_hash::FxHashMap;

use super::SpecConstants;
use super::binary::{Environment, Id, Instruction};
use super::error::*;
use super::index::Index;
use crate::front::definition_graph::{BufferedHasher, DefinitionGraph};
use crate::front::stem;

/// How deep types may nest through forward pointers. LLVM walks them by recursion.
const MAX_DEPTH: usize = 2000;

/// A digest of each global's definition and all that it reaches. Forward pointers make cycles.
pub fn digests(index: &Index, values: &SpecConstants) -> Result<FxHashMap<Id, u128>> {
    let globals = &index.globals;
    let ids = || globals.iter().map(|inst| inst.id);
    let positions: FxHashMap<Id, usize> = ids().zip(0..).collect();
    let mut own_digests = Vec::with_capacity(globals.len());
    let mut references = Vec::with_capacity(globals.len());
    let mut hasher = BufferedHasher::default();
    for &inst in globals {
        hash_annotated_opcode(index, values, inst, &mut hasher);
        // An operand that names a global is a reference. Any other is part of the definition.
        let mut reached = Vec::from_iter(positions.get(&inst.ty).copied());
        let mut visit = |word: u32, is_id: bool| match positions.get(&word) {
            Some(&position) if is_id => reached.push(position),
            _ => word.hash(&mut hasher),
        };
        inst.for_each_word(Environment::OpenCl, 1, &mut visit)
            .map_err(|error| error.at_word(inst.at))?;
        own_digests.push(hasher.take_digest());
        references.push(reached);
    }
    let graph = DefinitionGraph::new(references);
    check_depth(globals, &graph)?;
    Ok(ids().zip(graph.digests(|position| own_digests[position])).collect())
}

/// Hashes all that tells a definition from others, apart from its operands.
fn hash_annotated_opcode(
    index: &Index,
    values: &SpecConstants,
    inst: Instruction,
    hasher: &mut BufferedHasher,
) {
    let decorations = index.decorations(inst.id);
    let value = decorations.spec_id.and_then(|id| values.get(&id));
    let name = index.names.get(&inst.id).filter(|_| inst.code == Code::TypeStruct);
    (inst.code as u32, inst.operands.len(), index.features.is_64_bit, value).hash(hasher);
    (name.map(|name| stem(name)), decorations.marks.bits()).hash(hasher);
}

fn check_depth(globals: &[Instruction], graph: &DefinitionGraph) -> Result {
    let mut depths = vec![0; globals.len()];
    for members in graph.components() {
        // A walk may pass every member of a cycle before it leaves.
        let types = || members.iter().copied().filter(|&member| globals[member].ty == 0);
        let below = types().flat_map(|member| graph.references(member)).map(|&inner| depths[inner]);
        let depth = below.max().unwrap_or(0) + types().map(|it| levels(globals[it])).sum::<usize>();
        if depth > MAX_DEPTH {
            let error = unsupported!("a type that is nested more than {MAX_DEPTH} levels deep");
            return Err(error.at_word(globals[members[0]].at));
        }
        for member in types() {
            depths[member] = depth;
        }
    }
    Ok(())
}

/// What a type adds to the nesting, as the text reader counts it in the output.
fn levels(ty: Instruction) -> usize {
    match ty.code {
        Code::TypeStruct => 2,
        Code::TypePointer | Code::TypeArray | Code::TypeRuntimeArray => 1,
        _ => 0,
    }
}
