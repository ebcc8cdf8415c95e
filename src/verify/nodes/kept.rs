//! The debug nodes that other metadata refers to. LLVM cannot drop them, so they must be right.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{behind, is_debug_info};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::tuples::Tuples;
use crate::verify::{Check, METADATA, fault, require};

/// For each kind of node and field, the kinds that it may hold. See the file for its format.
static FIELDS: LazyLock<FxHashMap<(&str, &str), Vec<&str>>> = LazyLock::new(|| {
    let mut groups = FxHashMap::<&str, Vec<&str>>::default();
    let mut fields = FxHashMap::default();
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
enum Referrer {
    Named,
    /// Its locations are dropped with the debug info.
    Loop,
    /// It may not lead to a location.
    Attachment,
}

struct KeptNodeChecker<'a> {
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
    let units = if is_read { metadata.named("llvm.dbg.cu") } else { &[] };
    let mut checker = KeptNodeChecker {
        metadata,
        units: units.iter().collect(),
        seen: FxHashSet::default(),
        lists: FxHashSet::default(),
        stack: Vec::new(),
        found,
    };
    for (name, list) in &metadata.named {
        if !name.as_str().starts_with("llvm.dbg.") && *name != "llvm.gcov" {
            for md in list {
                checker.run(md, Referrer::Named, Place::NamedMetadata(*name));
            }
        }
    }
    for Bound { item, binding } in &module.variables {
        checker.attachments(item.name, binding, &item.attachments);
    }
    for Bound { item, binding } in module.functions.iter().filter(|f| !f.binding.slots.is_empty()) {
        checker.attachments(item.name, binding, &item.attachments);
        for id in (0..item.attachment_list_count() as u32).map(AttachmentsId) {
            checker.attachments(item.name, binding, item.attachment_list(id));
        }
    }
}

impl<'a> KeptNodeChecker<'a> {
    fn attachments(&mut self, owner: Symbol, binding: &'a Binding, list: &[Attachment]) {
        for (kind, md) in list {
            if let Some(md) = behind(binding, md).filter(|_| !is_debug_info(*kind)) {
                let referrer =
                    if *kind == "llvm.loop" { Referrer::Loop } else { Referrer::Attachment };
                self.run(md, referrer, Place::Global(owner));
            }
        }
    }

    /// Checks all that `start` leads to. A fault goes to the nearest numbered node, or to `place`.
    fn run(&mut self, start: &'a Md, referrer: Referrer, place: Place) {
        self.stack.push((start, place));
        while let Some((md, mut place)) = self.stack.pop() {
            let Some(node) = self.metadata.node(md) else { continue };
            if referrer == Referrer::Loop && node.is("DILocation") {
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
            match self.node(md, node, referrer) {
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

    fn node(&mut self, md: &Md, node: &'a MdNode, referrer: Referrer) -> Check {
        let is_location = |md| self.metadata.node(md).is_some_and(|it| it.is("DILocation"));
        let fits = referrer != Referrer::Attachment || !node.operands().iter().any(is_location);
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
            self.field(kind, field, value)?;
        }
        Ok(())
    }

    /// Checks what a field of a `kind` of node holds against [`FIELDS`].
    fn field(&mut self, kind: Symbol, field: Symbol, value: &'a Md) -> Check {
        let allowed = [kind.as_str(), "*"].iter().find_map(|&it| FIELDS.get(&(it, field.as_str())));
        let Some(allowed) = allowed.filter(|_| *value != Md::Null) else { return Ok(()) };
        let mut values = std::slice::from_ref(value);
        if allowed.contains(&"list") {
            let Some(members) = Tuples(Some(self.metadata)).get(value) else {
                return Err(fault!(METADATA, "`{field}` of a `!{kind}` must be a tuple"));
            };
            if !self.lists.insert((field, value)) {
                return Ok(());
            }
            values = members;
        }
        for value in values {
            let found = self.kind_name(value);
            let fits = allowed.contains(&found) || allowed.contains(&"any");
            require!(fits, METADATA, "`{field}` of a `!{kind}` cannot hold a {found}");
        }
        Ok(())
    }

    /// What [`FIELDS`] calls such a value.
    fn kind_name(&self, value: &Md) -> &'static str {
        match self.metadata.node(value).map(|node| node.kind) {
            Some(NodeKind::Special(name)) => name.as_str(),
            Some(_) => "tuple",
            None if *value == Md::Null => "null",
            None => "value",
        }
    }
}
