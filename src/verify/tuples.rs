//! One view of a tuple, whether a function holds it by content or the module by number.

use crate::ir::*;

/// The module's nodes, where they are at hand. A function alone has only its trees.
#[derive(Clone, Copy)]
pub(super) struct Tuples<'a>(pub Option<&'a Metadata>);

impl<'a> Tuples<'a> {
    pub fn node(self, md: &'a Md) -> Option<&'a MdNode> {
        match md {
            Md::Node(node) => Some(node),
            _ => self.0?.node(md),
        }
    }

    /// The operands of `md`, if it is a tuple.
    pub fn get(self, md: &'a Md) -> Option<&'a [Md]> {
        self.node(md).filter(|node| node.kind == NodeKind::Tuple).map(MdNode::operands)
    }

    /// Whether LLVM makes one node of both.
    pub fn are_same(self, left: &'a Md, right: &'a Md) -> bool {
        let shared = |md| self.node(md).filter(|node| !node.distinct);
        left == right || shared(left).is_some_and(|node| Some(node) == shared(right))
    }
}
