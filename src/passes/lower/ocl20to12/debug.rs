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
        Duplicator {
            metadata,
            added: Vec::new(),
            next_number: 0,
            numbers: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    /// A binding that shares no scope, variable or location with `original`.
    pub fn duplicate(&mut self, original: &Binding) -> Binding {
        self.numbers.clear();
        if let Some(Md::Ref(subprogram)) = original.subprogram {
            self.reserve(subprogram);
        }
        let mut binding = original.clone();
        for md in binding.slots.iter_mut().chain(&mut binding.subprogram) {
            *md = self.copy(md);
        }
        // Sorted, so that the numbers do not depend on the order of a hash map.
        let mut inline_locations: Vec<_> = binding.inline_locations.iter_mut().collect();
        inline_locations.sort_by_key(|&(&key, _)| key);
        for (_, md) in inline_locations {
            *md = self.copy(md);
        }
        for number in binding.locations.iter_mut().flatten() {
            *number = self.number(*number);
        }
        while let Some(old) = self.pending.pop() {
            if let Some(at) = self.metadata.position(old) {
                let (_, node) = &self.metadata.nodes[at];
                let copy = self.copy_node(node);
                self.added.push((self.numbers[&old], copy));
            }
        }
        binding
    }

    /// Gives the copy of a node the next free number. It is made later, as nodes may form cycles.
    fn reserve(&mut self, old: u32) -> u32 {
        while self.metadata.position(self.next_number).is_some() {
            self.next_number += 1;
        }
        self.numbers.insert(old, self.next_number);
        self.pending.push(old);
        self.next_number += 1;
        self.next_number - 1
    }

    /// What the copy of the function calls the node `old`: a copy of it, or the node itself if shared.
    fn number(&mut self, old: u32) -> u32 {
        let is_owned = |at: usize| {
            let (_, node) = &self.metadata.nodes[at];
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
        all.sort_by_key(|&((number, _), _)| number);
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
    for at in 0..metadata.nodes.len() {
        let (number, node) = &metadata.nodes[at];
        if let Some(restated) = without_generic_space(node).or_else(|| in_constant_memory(node)) {
            let entry = (*number, restated);
            Arc::make_mut(&mut metadata.nodes)[at] = entry;
        }
    }
}

fn without_generic_space(node: &MdNode) -> Option<MdNode> {
    const FIELD: &str = "dwarfAddressSpace";
    if !node.is("DIDerivedType") || node.field(FIELD)?.as_int()? != i64::from(GENERIC_SPACE) {
        return None;
    }
    let fields = node.fields().iter().copied().zip(node.operands().iter().cloned());
    let (fields, operands): (Vec<_>, Vec<_>) = fields.filter(|(name, _)| *name != FIELD).unzip();
    Some(MdNode::new(node.kind, node.distinct, fields.into(), operands.into()))
}

fn in_constant_memory(node: &MdNode) -> Option<MdNode> {
    // This is how clang spells the address space of a variable.
    let in_space = |space: Space| {
        let [push, swap, follow] = ["DW_OP_constu", "DW_OP_swap", "DW_OP_xderef"].map(Md::word);
        Md::expression([push, Md::Int(space as _), swap, follow])
    };
    if !node.is("DIGlobalVariableExpression") {
        return None;
    }
    let at = node.operands().iter().position(|md| *md == in_space(Space::Global))?;
    let mut operands: Box<[Md]> = node.operands().into();
    operands[at] = in_space(Space::Constant);
    Some(node.with_operands(operands))
}
