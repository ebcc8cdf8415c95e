//! The debug nodes that other metadata refers to. LLVM cannot drop them, so they must be right.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{behind, is_debug_info};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::tuples::Tuples;
use crate::verify::{Check, METADATA, require};

/// For each kind of node and field, the kinds that it may hold. See the file for its format.
static FIELDS: LazyLock<FxHashMap<(&str, &str), Vec<&str>>> = LazyLock::new(|| {
    let (mut groups, mut fields) = (FxHashMap::<&str, Vec<&str>>::default(), FxHashMap::default());
    for line in include_str!("fields.txt").lines().filter(|line| !line.starts_with('#')) {
        let Some((names, kinds)) = line.split_once(" = ") else { continue };
        let expand = |kind| groups.get(kind).cloned().unwrap_or(vec![kind]);
        let kinds: Vec<&str> = kinds.split(' ').flat_map(expand).collect();
        for name in names.split(' ') {
            match name.split_once('.') {
                Some(field) => fields.insert(field, kinds.clone()),
                None => groups.insert(name, kinds.clone()),
            };
        }
    }
    fields
});

/// What the metadata that is being walked hangs from.
#[derive(Clone, Copy, PartialEq)]
enum Root {
    Named,
    /// Its locations are dropped with the debug info.
    Loop,
    /// It may not lead to a location.
    Attachment,
}

struct Walk<'a> {
    metadata: &'a Metadata,
    /// The compile units that LLVM knows of.
    units: FxHashSet<&'a Md>,
    seen: FxHashSet<u32>,
    /// The lists whose members were checked, each with its field.
    lists: FxHashSet<(Symbol, &'a Md)>,
    stack: Vec<(&'a Md, Place)>,
    found: &'a mut Vec<Diagnostic>,
}

/// `is_read` says whether the module has the flag without which `!llvm.dbg.cu` is dropped.
pub(super) fn check(module: &Module, is_read: bool, found: &mut Vec<Diagnostic>) {
    let metadata = &module.metadata;
    let units = metadata.named("llvm.dbg.cu").iter().filter(|_| is_read).collect();
    let (seen, lists, stack) = Default::default();
    let mut walk = Walk { metadata, units, seen, lists, stack, found };
    for (name, list) in &metadata.named {
        if !name.as_str().starts_with("llvm.dbg.") && *name != "llvm.gcov" {
            list.iter().for_each(|md| walk.run(md, Root::Named, Place::NamedMetadata(*name)));
        }
    }
    for Bound { item, binding } in &module.variables {
        walk.attachments(item.name, binding, &item.attachments);
    }
    for Bound { item, binding } in module.functions.iter().filter(|f| !f.binding.slots.is_empty()) {
        walk.attachments(item.name, binding, &item.attachments);
        for id in (0..item.attachment_list_count() as u32).map(AttachmentsId) {
            walk.attachments(item.name, binding, item.attachment_list(id));
        }
    }
}

impl<'a> Walk<'a> {
    fn attachments(&mut self, owner: Symbol, binding: &'a Binding, list: &[Attachment]) {
        for (kind, md) in list {
            if let Some(md) = behind(binding, md).filter(|_| !is_debug_info(*kind)) {
                let root = if *kind == "llvm.loop" { Root::Loop } else { Root::Attachment };
                self.run(md, root, Place::Global(owner));
            }
        }
    }

    fn run(&mut self, start: &'a Md, root: Root, place: Place) {
        self.stack.push((start, place));
        while let Some((md, mut place)) = self.stack.pop() {
            let Some(node) = self.metadata.node(md) else { continue };
            if root == Root::Loop && node.is("DILocation") {
                continue;
            }
            if let Md::Ref(number) = *md {
                // A tree has no debug nodes.
                let is_tree = |at| matches!(self.metadata.contents.get(at), Some(Some(_)));
                if self.metadata.position(number).is_some_and(is_tree) || !self.seen.insert(number)
                {
                    continue;
                }
                place = Place::Node(number);
            }
            match self.node(md, node, root) {
                Ok(()) => {
                    let inner =
                        node.operands().iter().filter(|md| matches!(md, Md::Ref(_) | Md::Node(_)));
                    self.stack.extend(inner.map(|md| (md, place.clone())));
                }
                Err(fault) => {
                    let note = "LLVM cannot drop this debug info, as other metadata refers to it";
                    self.found.push(fault.at(place).note(note));
                }
            }
        }
    }

    fn node(&mut self, md: &Md, node: &'a MdNode, root: Root) -> Check {
        let is_location = |md| self.metadata.node(md).is_some_and(|it| it.is("DILocation"));
        let fits = root != Root::Attachment || !node.operands().iter().any(is_location);
        require!(fits, METADATA, "only `!dbg` and `!llvm.loop` can lead to a `!DILocation`");
        let NodeKind::Special(kind) = node.kind else { return Ok(()) };
        require!(
            kind != "DICompileUnit" || self.units.contains(md),
            METADATA,
            "a compile unit must be in `!llvm.dbg.cu`, with \"Debug Info Version\" 3 in the flags"
        );
        if kind == "DISubprogram" && node.is_definition() {
            let fits = node.field("unit").is_some_and(|unit| *unit != Md::Null);
            require!(fits, METADATA, "the definition of a subprogram needs a `unit`");
        }
        for (&field, value) in node.fields().iter().zip(node.operands()) {
            let kinds =
                [kind.as_str(), "*"].iter().find_map(|&it| FIELDS.get(&(it, field.as_str())));
            let Some(kinds) = kinds.filter(|_| *value != Md::Null) else { continue };
            let mut values = std::slice::from_ref(value);
            if kinds.contains(&"list") {
                let list = Tuples(Some(self.metadata)).get(value);
                require!(list.is_some(), METADATA, "`{field}` of a `!{kind}` must be a tuple");
                values = list.filter(|_| self.lists.insert((field, value))).unwrap_or_default();
            }
            for value in values {
                let found = match self.metadata.node(value).map(|it| it.kind) {
                    Some(NodeKind::Special(name)) => name.as_str(),
                    Some(_) => "tuple",
                    None if *value == Md::Null => "null",
                    None => "value",
                };
                let fits = kinds.contains(&found) || kinds.contains(&"any");
                require!(fits, METADATA, "`{field}` of a `!{kind}` cannot hold a {found}");
            }
        }
        Ok(())
    }
}
