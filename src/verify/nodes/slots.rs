//! The attachments and arguments that their functions cannot look into.

use rustc_hash::FxHashSet;

use super::behind;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::tuples::Tuples;
use crate::verify::{Check, attachments, calls, scopes};

pub(super) fn check(
    metadata: &Metadata,
    functions: &[Bound<Function>],
    found: &mut Vec<Diagnostic>,
) {
    let mut checker = SlotChecker { tuples: Tuples(Some(metadata)), valid: FxHashSet::default() };
    for Bound { item: function, binding } in functions {
        if !has_slots_to_check(function, binding) {
            continue;
        }
        for id in function.inst_ids() {
            let attached = checker.attachments(function, binding, id);
            if let Err(fault) = attached.and_then(|()| checker.argument(function, binding, id)) {
                found.push(fault.at(Place::of(function, id)));
            }
        }
    }
}

fn has_slots_to_check(function: &Function, binding: &Binding) -> bool {
    if binding.slots.is_empty() {
        return false;
    }
    let ids = (0..function.attachment_list_count() as u32).map(AttachmentsId);
    let mut attachments = ids.flat_map(|id| function.attachment_list(id));
    attachments.any(|attachment| node_to_check(binding, attachment).is_some())
        || function.consts().iter().any(|constant| constant.ty == Type::METADATA)
}

/// The node behind an attachment that is a slot, if its kind asks anything of it.
fn node_to_check<'a>(binding: &'a Binding, (kind, md): &Attachment) -> Option<&'a Md> {
    behind(binding, md).filter(|_| attachments::has_shape(*kind))
}

struct SlotChecker<'a> {
    tuples: Tuples<'a>,
    /// Each kind and node that suits an instruction of a type. Many may share one long list.
    valid: FxHashSet<(Symbol, &'a Md, Type)>,
}

impl<'a> SlotChecker<'a> {
    fn attachments(&mut self, function: &Function, binding: &'a Binding, id: InstId) -> Check {
        let inst = &function[id];
        for attachment @ &(kind, _) in function.attachment_list(inst.attachments) {
            let Some(node) = node_to_check(binding, attachment) else { continue };
            if self.valid.contains(&(kind, node, inst.ty)) {
                continue;
            }
            attachments::shape(self.tuples, inst, function.operands(id), kind, node)?;
            // Branch weights must also suit the instruction's operands.
            if kind != "prof" {
                self.valid.insert((kind, node, inst.ty));
            }
        }
        Ok(())
    }

    /// Checks the list of a call that declares an alias scope.
    fn argument(&self, function: &Function, binding: &'a Binding, id: InstId) -> Check {
        if function.callee(id).is_some_and(|name| name == scopes::DECLARE)
            && let Some(argument) = calls::metadata_argument(function, id)
            && let Some(list) = behind(binding, argument)
        {
            calls::declared_scope(self.tuples, list)?;
        }
        Ok(())
    }
}
