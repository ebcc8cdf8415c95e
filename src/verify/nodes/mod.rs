//! The metadata that only the module holds.
//!
//! A function's verdict is remembered while its text stays the same, and the node behind a slot may
//! change meanwhile. So all that looks into slots is here, and runs for each revision.

mod attached;
mod followed;
mod kept;
mod named;
mod slots;

use std::ops::Range;

use super::{Check, operations};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// Checks the slots of some functions. What belongs to no function goes with the last.
pub(super) fn check(module: &Module, part: Range<usize>, found: &mut Vec<Diagnostic>) {
    let metadata = &module.metadata;
    slots::check(metadata, &module.functions[part.clone()], found);
    if part.end < module.functions.len() {
        return;
    }
    named::check(metadata, found);
    let functions =
        module.functions.iter().map(|it| (it.item.name, &it.item.attachments, &it.binding));
    let variables =
        module.variables.iter().map(|it| (it.item.name, &it.item.attachments, &it.binding));
    for (name, list, binding) in variables.chain(functions) {
        if let Err(fault) = attached::check(module, name, list, binding) {
            found.push(fault.at(Place::Global(name)));
        }
    }
    let location = NodeKind::Special(Symbol::new("DILocation"));
    for (number, node) in metadata.nodes.iter().filter(|(_, node)| node.kind != location) {
        if let Err(fault) = constants(node, &module.target.layout) {
            found.push(fault.at(Place::Node(*number)));
        }
    }
    if !module.hidden_lines {
        let is_read = has_debug_version(metadata);
        if is_read {
            followed::check(module, found);
        }
        kept::check(module, is_read, found);
    }
}

fn constants(node: &MdNode, layout: &DataLayout) -> Check {
    for operand in node.operands() {
        match operand {
            Md::Const(constant) => operations::constant(constant, layout)?,
            Md::Node(inner) => constants(inner, layout)?,
            _ => {}
        }
    }
    Ok(())
}

/// Without this flag, LLVM drops debug info unread.
fn has_debug_version(metadata: &Metadata) -> bool {
    metadata.named("llvm.module.flags").iter().any(|flag| match metadata.operands(flag) {
        [_, name, value] => {
            name.as_str() == Some("Debug Info Version") && value.as_int() == Some(3)
        }
        _ => false,
    })
}

/// The node that a slot of the binding's global stands for.
fn behind<'a>(binding: &'a Binding, md: &Md) -> Option<&'a Md> {
    let Md::Slot(slot) = md else { return None };
    binding.slots.get(slot.index as usize)
}

/// Whether an attachment of that kind goes when LLVM drops debug info.
fn is_debug_info(kind: Symbol) -> bool {
    let kind = kind.as_str();
    kind.starts_with('#') || matches!(kind, "dbg" | "DIAssignID" | "heapallocsite")
}
