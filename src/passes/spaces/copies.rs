//! What makes a function a copy of another: its name, its linkage and its own debug info.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Instance;
use crate::ir::*;

/// The name of a copy: `sum.global.local`.
pub fn copy_name(instance: &Instance) -> Symbol {
    let words = instance.spaces.iter().map(|space| space.keyword());
    name_with(instance.original, words.chain(instance.takes_scratch.then_some("scratch")))
}

/// The name of the original, with any words that tell its copies apart.
pub fn name_with<'a>(original: Symbol, words: impl Iterator<Item = &'a str>) -> Symbol {
    let words: Vec<&str> = words.collect();
    if words.is_empty() {
        return original;
    }
    let stem = original.as_str().replace(CONTENT_MARK, "_");
    Symbol::new(&format!("{stem}.{}", words.join(".")))
}

/// Makes the slots refer to the binding of the copy, which has debug info of its own.
pub fn adopt_metadata(editor: &mut Editor, owner: Symbol) {
    let original = editor.name;
    let adopt = |md: &Md| adopted(md, original, owner);
    let adopt_all =
        |list: &[Attachment]| list.iter().map(|(kind, md)| (*kind, adopt(md))).collect::<Vec<_>>();
    *editor.attachments_mut() = adopt_all(&editor.attachments);
    let mut lists = FxHashMap::default();
    for inst in editor.inst_ids() {
        let old = editor[inst].attachments;
        editor[inst].attachments = *lists.entry(old).or_insert_with(|| {
            let list = adopt_all(editor.attachment_list(old));
            editor.intern_attachments(&list)
        });
        editor.refresh(inst);
        for index in 0..editor.operands(inst).len() {
            if let Some(Const { ty, kind: ConstKind::Metadata(md) }) =
                editor.as_const(editor.operands(inst)[index])
            {
                let adopted = Const { ty: *ty, kind: ConstKind::Metadata(Arc::new(adopt(md))) };
                editor.operands_mut(inst)[index] = editor.constant(adopted);
            }
        }
    }
}

/// No other module knows of a copy.
pub fn internal(original: &Placement) -> Placement {
    let mut placement =
        Placement { linkage: Linkage::Internal, qualifiers: Vec::new(), ..original.clone() };
    placement.properties.retain(|property| !matches!(property, Property::Comdat(_)));
    placement
}

fn adopted(md: &Md, original: Symbol, owner: Symbol) -> Md {
    match md {
        Md::Slot(slot) if slot.owner == original => {
            Md::Slot(Arc::new(Slot { owner, ..(**slot).clone() }))
        }
        // A pass may have made a node round some slots.
        Md::Node(node) => {
            let operands = node.operands().iter().map(|md| adopted(md, original, owner));
            Md::Node(Arc::new(node.with_operands(operands.collect())))
        }
        _ => md.clone(),
    }
}
