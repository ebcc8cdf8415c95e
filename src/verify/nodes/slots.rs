//! The attachments and arguments that their functions cannot look into.

use rustc_hash::FxHashSet;

use super::behind;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::tuples::Tuples;
use crate::verify::{attachments, calls, scopes};

pub(super) fn check(
    metadata: &Metadata,
    functions: &[Bound<Function>],
    found: &mut Vec<Diagnostic>,
) {
    let tuples = Tuples(Some(metadata));
    // Many instructions may share one long list.
    let mut valid = FxHashSet::default();
    for Bound { item: function, binding } in
        functions.iter().filter(|f| !f.binding.slots.is_empty())
    {
        let opaque = |(kind, md): &Attachment| {
            Some((*kind, behind(binding, md).filter(|_| attachments::has_shape(*kind))?))
        };
        let ids = (0..function.attachment_list_count() as u32).map(AttachmentsId);
        let has_lists =
            ids.flat_map(|id| function.attachment_list(id)).any(|it| opaque(it).is_some());
        if !has_lists && !function.consts().iter().any(|it| it.ty == Type::METADATA) {
            continue;
        }
        for id in function.inst_ids() {
            let (inst, operands) = (&function[id], function.operands(id));
            let mut list = function.attachment_list(inst.attachments).iter().filter_map(opaque);
            let mut verdict = list.try_for_each(|(kind, node)| {
                if !valid.contains(&(kind, node, inst.ty)) {
                    attachments::shape(tuples, inst, operands, kind, node)?;
                    valid.extend((kind != "prof").then_some((kind, node, inst.ty)));
                }
                Ok(())
            });
            if function.callee(id).is_some_and(|name| name == scopes::DECLARE)
                && let Some(list) =
                    calls::metadata_argument(function, id).and_then(|md| behind(binding, md))
            {
                verdict = verdict.and(calls::declared_scope(tuples, list));
            }
            found.extend(verdict.err().map(|fault| fault.at(Place::of(function, id))));
        }
    }
}
