//! Which metadata a function holds by content, and what it may know of the rest.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::ir::*;

/// A larger tree stays opaque, so that comparing and hashing trees is always cheap.
const MAX_HEIGHT: u32 = 64;
const MAX_WEIGHT: u32 = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Meaning {
    Content(Md),
    Opaque(SlotFacts),
}

/// What a node means to a function that uses it; `None` if it is not defined.
pub fn classify(metadata: &Metadata, md: &Md) -> Option<Meaning> {
    let node = metadata.node(md)?;
    if let Some(content) = content(metadata, md) {
        return Some(Meaning::Content(content));
    }
    Some(Meaning::Opaque(if node.is("DILocalVariable") {
        let name = node.field("name").and_then(Md::as_str).unwrap_or_default();
        SlotFacts::Variable { name: name.into(), bits: size_in_bits(metadata, node) }
    } else if node.kind == NodeKind::Tuple && node.operands().first() == Some(md) {
        SlotFacts::Loop(
            node.operands()[1..].iter().filter_map(|md| content(metadata, md)).collect(),
        )
    } else {
        SlotFacts::None
    }))
}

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

fn content_with(md: &Md, numbered: &impl Fn(u32) -> Option<Md>) -> Option<Md> {
    match md {
        Md::Ref(number) => numbered(*number),
        Md::Node(node) => node_content(node, numbered),
        Md::Const(constant) if constant.has_global() => None,
        _ => Some(md.clone()),
    }
}

fn node_content(node: &MdNode, numbered: &impl Fn(u32) -> Option<Md>) -> Option<Md> {
    may_be_content(node).then_some(())?;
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
    let nodes = &metadata.nodes;
    let mut contents: Vec<Option<Md>> = vec![None; nodes.len()];
    let mut sizes = vec![(0, 0); nodes.len()];
    let mut is_entered = vec![false; nodes.len()];
    let mut current = FxHashSet::default();
    let mut stack: Vec<(usize, bool)> = Vec::new();
    for root in 0..nodes.len() {
        stack.push((root, false));
        while let Some((at, has_operands)) = stack.pop() {
            let node = &nodes[at].1;
            if !has_operands {
                if may_be_content(node) && !std::mem::replace(&mut is_entered[at], true) {
                    stack.push((at, true));
                    let mut push = |n| stack.extend(metadata.position(n).map(|at| (at, false)));
                    for_each_reference(node, &mut push);
                }
                continue;
            }
            let (mut height, mut weight) = (1, node.operands().len() as u32);
            for_each_reference(node, &mut |number| {
                let (below, within) = metadata.position(number).map_or((0, 0), |at| sizes[at]);
                (height, weight) = (height.max(below + 1), weight.saturating_add(within));
            });
            sizes[at] = (height, weight);
            let numbered = |number| contents[metadata.position(number)?].clone();
            if height <= MAX_HEIGHT
                && weight <= MAX_WEIGHT
                && let Some(tree) = node_content(node, &numbered)
            {
                let tree = known.get(&tree).or(current.get(&tree)).cloned().unwrap_or(tree);
                current.insert(tree.clone());
                contents[at] = Some(tree);
            }
        }
    }
    *known = current;
    metadata.contents = Arc::new(contents);
}
