//! Debug info after lowering. A copy of a function needs its own, as a `DISubprogram` describes one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::builtins::{GENERIC_SPACE, Space};
use crate::ir::*;

/// The nodes that belong to one function, beside its subprogram and the tuples that list them.
const OWNED: [&str; 7] = [
    "DILocation",
    "DILexicalBlock",
    "DILexicalBlockFile",
    "DILocalVariable",
    "DILabel",
    "DIImportedEntity",
    "DIAssignID",
];

/// Adds copies of nodes to a module's metadata.
pub struct Duplicator<'a> {
    metadata: &'a Metadata,
    added: Vec<(u32, MdNode)>,
    next_number: u32,
    /// For the function at hand: the number of each node's copy, and the nodes yet to be copied.
    numbers: FxHashMap<u32, u32>,
    pending: Vec<u32>,
}

impl<'a> Duplicator<'a> {
    pub fn new(metadata: &'a Metadata) -> Duplicator<'a> {
        let (added, numbers, pending) = Default::default();
        Duplicator { metadata, added, next_number: 0, numbers, pending }
    }

    /// A binding that shares no scope, variable or location with `original`.
    pub fn duplicate(&mut self, original: &Binding) -> Binding {
        self.numbers.clear();
        if let Some(Md::Ref(subprogram)) = original.subprogram {
            self.reserve(subprogram);
        }
        let mut binding = original.clone();
        // Sorted, so that the numbers do not depend on the order of a hash map.
        let mut inline: Vec<_> = binding.inline_locations.iter_mut().collect();
        inline.sort_by_key(|entry| *entry.0);
        let nodes = binding.slots.iter_mut().chain(&mut binding.subprogram);
        nodes.chain(inline.into_iter().map(|entry| entry.1)).for_each(|md| *md = self.copy(md));
        binding.locations.iter_mut().flatten().for_each(|number| *number = self.number(*number));
        while let Some(old) = self.pending.pop() {
            if let Some(at) = self.metadata.position(old) {
                let node = self.copy_node(&self.metadata.nodes[at].1);
                self.added.push((self.numbers[&old], node));
            }
        }
        binding
    }

    fn reserve(&mut self, old: u32) -> u32 {
        while self.metadata.position(self.next_number).is_some() {
            self.next_number += 1;
        }
        self.numbers.insert(old, self.next_number);
        self.pending.push(old);
        self.next_number += 1;
        self.next_number - 1
    }

    fn number(&mut self, old: u32) -> u32 {
        let is_owned = |at: usize| {
            let node = &self.metadata.nodes[at].1;
            node.kind == NodeKind::Tuple && self.metadata.contents[at].is_none()
                || OWNED.iter().any(|kind| node.is(kind))
        };
        match self.numbers.get(&old) {
            Some(&new) => new,
            None if self.metadata.position(old).is_some_and(is_owned) => self.reserve(old),
            None => old,
        }
    }

    fn copy(&mut self, md: &Md) -> Md {
        match md {
            Md::Ref(number) => Md::Ref(self.number(*number)),
            Md::Node(node) => Md::Node(Arc::new(self.copy_node(node))),
            _ => md.clone(),
        }
    }

    fn copy_node(&mut self, node: &MdNode) -> MdNode {
        node.with_operands(node.operands().iter().map(|operand| self.copy(operand)).collect())
    }

    /// The metadata with the copies.
    pub fn finish(self) -> Metadata {
        if self.added.is_empty() {
            return self.metadata.clone();
        }
        let old = self.metadata.nodes.iter().cloned().zip(self.metadata.contents.iter().cloned());
        let mut all: Vec<_> = old.chain(self.added.into_iter().map(|node| (node, None))).collect();
        all.sort_by_key(|entry| entry.0.0);
        let (nodes, contents): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        Metadata {
            nodes: Arc::new(nodes),
            contents: Arc::new(contents),
            named: self.metadata.named.clone(),
        }
    }
}

/// Leaves open where generic pointers point, which differs between the copies that share a type,
/// and says that program-scope variables lie in constant memory.
pub fn restate_spaces(metadata: &mut Metadata) {
    let changes = metadata.nodes.iter().enumerate().filter_map(|(at, (_, node))| {
        Some((at, without_generic_space(node).or_else(|| in_constant_memory(node))?))
    });
    for (at, node) in changes.collect::<Vec<_>>() {
        Arc::make_mut(&mut metadata.nodes)[at].1 = node;
    }
}

fn without_generic_space(node: &MdNode) -> Option<MdNode> {
    const FIELD: &str = "dwarfAddressSpace";
    (node.is("DIDerivedType") && node.field(FIELD)?.as_int()? == i64::from(GENERIC_SPACE))
        .then_some(())?;
    let fields = node.fields().iter().copied().zip(node.operands().iter().cloned());
    let (fields, operands): (Vec<_>, Vec<_>) = fields.filter(|field| field.0 != FIELD).unzip();
    Some(MdNode::new(node.kind, node.distinct, fields.into(), operands.into()))
}

fn in_constant_memory(node: &MdNode) -> Option<MdNode> {
    // This is how clang spells the address space of a variable.
    let in_space = |space: Space| {
        let [push, swap, follow] = ["DW_OP_constu", "DW_OP_swap", "DW_OP_xderef"].map(Md::word);
        Md::expression([push, Md::Int(space as _), swap, follow])
    };
    node.is("DIGlobalVariableExpression").then_some(())?;
    let at = node.operands().iter().position(|md| *md == in_space(Space::Global))?;
    let mut operands: Box<[Md]> = node.operands().into();
    operands[at] = in_space(Space::Constant);
    Some(node.with_operands(operands))
}
