//! Splits a phi of structs into a phi for each field.
//!
//! ```text
//! %s = phi [{%a, %b}, %left], [{%c, %d}, %right]    =>    %x = phi [%a, %left], [%c, %right]
//! %x = extractvalue %s, 0
//! ```
//!
//! It pays if the structs were only put together for the phi. One that holds a resource must be split.

use rustc_hash::FxHashMap;

use super::{is_resource, put_together, take_apart};
use crate::ir::*;
use crate::passes::optimize::PassState;

/// Each round splits one level of nested structs, or one link of a chain of phis.
const MAX_ROUNDS: usize = 16;
const MAX_FIELDS: usize = 128;

pub fn split(pass: &mut PassState) {
    let editor = &mut pass.editor;
    for _ in 0..MAX_ROUNDS {
        let mut chosen = Vec::new();
        for block in editor.live_blocks() {
            let phis = editor.phis(block).filter(|&phi| pays_to_split(editor, phi));
            chosen.extend(phis.map(|phi| (block, phi)));
        }
        if chosen.is_empty() {
            return;
        }
        editor.allow_stale_reads();
        // All are replaced first, as one may be taken apart for another.
        let replace = |(block, phi)| FieldPhis::replacing(editor, block, phi);
        for fields in chosen.into_iter().map(replace).collect::<Vec<_>>() {
            fields.add_entries(editor);
        }
        editor.flush();
    }
}

fn pays_to_split(function: &Function, phi: InstId) -> bool {
    let ty = function[phi].ty;
    let is_put_together = |(value, _): (Value, BlockId)| match value.as_inst() {
        Some(inst) => function[inst].op == Op::InsertValue || inst == phi,
        None => value.is_const(),
    };
    ty.struct_body().is_some_and(|(fields, _)| fields.len() <= MAX_FIELDS)
        && (is_resource(ty) || function.incoming(phi).all(is_put_together))
}

/// The phis that stand for one of structs, and what that one had on each edge.
struct FieldPhis {
    phis: Vec<InstId>,
    incoming: Vec<(Value, BlockId)>,
}

impl FieldPhis {
    /// Replaces a phi by one for each field, as yet without entries.
    fn replacing(editor: &mut Editor, block: BlockId, phi: InstId) -> FieldPhis {
        let ty = editor[phi].ty;
        let (fields, _) = ty.struct_body().expect("only phis of structs are split");
        let incoming = editor.incoming(phi).collect();
        let phis: Vec<InstId> = fields.iter().map(|&field| editor.create_phi(field, &[])).collect();
        for &part in &phis {
            editor.insert_before(phi, part);
        }
        let members: Vec<Value> = phis.iter().map(|&part| part.into()).collect();
        let whole = put_together(&mut editor.before(first_code(editor, block)), ty, &members);
        editor.replace(phi, whole);
        FieldPhis { phis, incoming }
    }

    fn add_entries(&self, editor: &mut Editor) {
        // A phi's entries for one block must stay equal.
        let mut fields = FxHashMap::default();
        for &(value, source) in &self.incoming {
            let end = editor.terminator(source);
            fields.entry(source).or_insert_with(|| take_apart(&mut editor.before(end), value));
        }
        for (index, &phi) in self.phis.iter().enumerate() {
            let entry = |&(_, source): &(Value, BlockId)| (fields[&source][index], source);
            editor.set_incoming(phi, &self.incoming.iter().map(entry).collect::<Vec<_>>());
        }
    }
}

/// The first instruction of a block that is neither a phi nor a loop's marker, which precedes all code.
pub fn first_code(function: &Function, block: BlockId) -> InstId {
    let is_code = |&inst: &InstId| !matches!(function[inst].op, Op::Phi | Op::LoopMerge);
    function.code(block).find(is_code).expect("a block ends in a terminator")
}
