//! Which metadata a function holds by content, and what it may know of the rest.
//!
//! Nodes are numbered across the module, so any edit may renumber them, and a function must not
//! hold the numbers. A small tree of plain tuples, such as a `!tbaa` tag, is copied into it. Any
//! other node (distinct, cyclic, large, debug info, or one that mentions a global) is opaque: the
//! function holds a [`Slot`] with the few facts that passes need, and its [`Binding`] says which
//! node that is.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::ir::*;

/// A larger tree stays opaque, so that comparing and hashing trees is always cheap.
const MAX_HEIGHT: u32 = 64;
const MAX_WEIGHT: u32 = 1 << 16;

/// How a function holds a node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HeldAs {
    Content(Md),
    Opaque(SlotFacts),
}

/// How a function that uses a node holds it; `None` if it is not defined.
pub fn classify(metadata: &Metadata, md: &Md) -> Option<HeldAs> {
    let node = metadata.node(md)?;
    if let Some(content) = content(metadata, md) {
        return Some(HeldAs::Content(content));
    }
    Some(HeldAs::Opaque(slot_facts(metadata, md, node)))
}

fn slot_facts(metadata: &Metadata, md: &Md, node: &MdNode) -> SlotFacts {
    if node.is("DILocalVariable") {
        let name = node.field("name").and_then(Md::as_str).unwrap_or_default();
        return SlotFacts::Variable { name: name.into(), bits: size_in_bits(metadata, node) };
    }
    match node.operands() {
        // A loop id starts with a reference to itself.
        [first, properties @ ..] if node.kind == NodeKind::Tuple && first == md => {
            SlotFacts::Loop(properties.iter().filter_map(|md| content(metadata, md)).collect())
        }
        _ => SlotFacts::None,
    }
}

/// Typedefs and qualifiers have no size of their own, so this looks through them.
fn size_in_bits(metadata: &Metadata, variable: &MdNode) -> Option<u64> {
    let first = metadata.node(variable.field("type")?);
    let types = std::iter::successors(first, |ty| metadata.node(ty.field("baseType")?));
    let sizes = types.take(MAX_HEIGHT as usize).filter_map(|ty| ty.field("size")?.as_int());
    sizes.filter_map(|size| u64::try_from(size).ok()).find(|&size| size != 0)
}

fn may_be_content(node: &MdNode) -> bool {
    !node.distinct && (node.kind == NodeKind::Tuple || node.is("DIExpression"))
}

fn content(metadata: &Metadata, md: &Md) -> Option<Md> {
    content_with(md, &|number| metadata.contents[metadata.position(number)?].clone())
}

/// `md` as a tree without references. `numbered` gives the tree of each `!N`.
fn content_with(md: &Md, numbered: &impl Fn(u32) -> Option<Md>) -> Option<Md> {
    match md {
        Md::Ref(number) => numbered(*number),
        Md::Node(node) => node_content(node, numbered),
        Md::Const(constant) if constant.has_global() => None,
        _ => Some(md.clone()),
    }
}

fn node_content(node: &MdNode, numbered: &impl Fn(u32) -> Option<Md>) -> Option<Md> {
    if !may_be_content(node) {
        return None;
    }
    let operands = node.operands().iter().map(|operand| content_with(operand, numbered));
    Some(Md::Node(Arc::new(node.with_operands(operands.collect::<Option<_>>()?))))
}

/// Calls `visit` for each `!N` in a node, and in the nodes written inside it.
pub fn for_each_reference(node: &MdNode, visit: &mut impl FnMut(u32)) {
    for operand in node.operands() {
        match operand {
            Md::Ref(number) => visit(*number),
            Md::Node(inner) => for_each_reference(inner, visit),
            _ => {}
        }
    }
}

/// Fills in [`Metadata::contents`]. Trees that are in `known` are shared with it, so that
/// comparing one revision with the next is comparing pointers; it ends up holding this one's.
pub fn find_contents(metadata: &mut Metadata, known: &mut FxHashSet<Md>) {
    let count = metadata.nodes.len();
    let mut finder = ContentFinder {
        metadata,
        contents: vec![None; count],
        sizes: vec![TreeSize::default(); count],
        is_entered: vec![false; count],
        stack: Vec::new(),
        old_trees: known,
        trees: FxHashSet::default(),
    };
    for root in 0..count {
        finder.walk(root);
    }
    let ContentFinder { contents, trees, .. } = finder;
    *known = trees;
    metadata.contents = Arc::new(contents);
}

#[derive(Clone, Copy, Default)]
struct TreeSize {
    height: u32,
    /// How many operands it has when written out.
    weight: u32,
}

enum WalkStep {
    Enter(usize),
    Leave(usize),
}

/// Builds the trees in post-order. A node on a cycle meets an operand that has no tree yet, and so
/// gets none. Nodes are known by their positions in [`Metadata::nodes`].
struct ContentFinder<'a> {
    metadata: &'a Metadata,
    contents: Vec<Option<Md>>,
    sizes: Vec<TreeSize>,
    is_entered: Vec<bool>,
    stack: Vec<WalkStep>,
    old_trees: &'a FxHashSet<Md>,
    trees: FxHashSet<Md>,
}

impl ContentFinder<'_> {
    fn walk(&mut self, root: usize) {
        self.enter(root);
        while let Some(step) = self.stack.pop() {
            match step {
                WalkStep::Enter(position) => self.enter(position),
                WalkStep::Leave(position) => self.leave(position),
            }
        }
    }

    fn enter(&mut self, position: usize) {
        let (_, node) = &self.metadata.nodes[position];
        if !may_be_content(node) || self.is_entered[position] {
            return;
        }
        self.is_entered[position] = true;
        self.stack.push(WalkStep::Leave(position));
        for_each_reference(node, &mut |number| {
            self.stack.extend(self.metadata.position(number).map(WalkStep::Enter));
        });
    }

    fn leave(&mut self, position: usize) {
        let (_, node) = &self.metadata.nodes[position];
        let size = self.measure(node);
        self.sizes[position] = size;
        if size.height > MAX_HEIGHT || size.weight > MAX_WEIGHT {
            return;
        }
        let numbered = |number| self.contents[self.metadata.position(number)?].clone();
        let Some(tree) = node_content(node, &numbered) else { return };
        let shared = self.old_trees.get(&tree).or(self.trees.get(&tree)).cloned().unwrap_or(tree);
        self.trees.insert(shared.clone());
        self.contents[position] = Some(shared);
    }

    fn measure(&self, node: &MdNode) -> TreeSize {
        let mut size = TreeSize { height: 1, weight: node.operands().len() as u32 };
        for_each_reference(node, &mut |number| {
            if let Some(position) = self.metadata.position(number) {
                let inner = self.sizes[position];
                size.height = size.height.max(inner.height + 1);
                size.weight = size.weight.saturating_add(inner.weight);
            }
        });
        size
    }
}
