//! The fields of debug info that LLVM follows before it checks them.
//!
//! Any other fault makes LLVM drop the debug info, with a warning. These make it crash or hang.

use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::{Check, METADATA, fault, require};

/// A kind of node, its field, and the kind that the field must hold, if only one will do.
const FIELDS: [(&str, &str, Option<&str>); 6] = [
    ("DILocation", "inlinedAt", Some("DILocation")),
    ("DILexicalBlock", "scope", None),
    ("DILexicalBlockFile", "scope", None),
    ("DIDerivedType", "baseType", None),
    ("DIGlobalVariableExpression", "var", Some("DIGlobalVariable")),
    ("DIGlobalVariableExpression", "expr", Some("DIExpression")),
];

/// A row of [`FIELDS`], in the form in which nodes are compared with it.
struct FollowedField {
    kind: NodeKind,
    field: Symbol,
    wanted: Option<Symbol>,
}

struct ChainChecker<'a> {
    metadata: &'a Metadata,
    fields: [FollowedField; FIELDS.len()],
    size: Symbol,
}

pub(super) fn check(module: &Module, found: &mut Vec<Diagnostic>) {
    let metadata = &module.metadata;
    let checker = ChainChecker::new(metadata);
    let mut links = Vec::with_capacity(metadata.nodes.len());
    for (number, node) in metadata.nodes.iter() {
        match checker.follow(node) {
            Ok(link) => links.push(link),
            Err(fault) => {
                found.push(fault.at(Place::Node(*number)));
                links.push(None);
            }
        }
    }
    for position in find_cycles(links) {
        let (number, _) = metadata.nodes[position];
        found.push(fault!(METADATA, "this node leads back to itself").at(Place::Node(number)));
    }
    for (name, binding) in module.bindings() {
        if let Err(fault) = checker.inline_nodes(binding) {
            found.push(fault.at(Place::Global(name)));
        }
    }
}

/// One node of each cycle, given the position that each node leads to.
fn find_cycles(mut links: Vec<Option<usize>>) -> Vec<usize> {
    let mut cycles = Vec::new();
    // Each link is taken once. A walk that comes back to a node of its own has found a cycle.
    let mut walked_from = vec![None; links.len()];
    for start in 0..links.len() {
        let mut at = start;
        while let Some(next) = links[at].take() {
            walked_from[at] = Some(start);
            at = next;
        }
        if walked_from[at] == Some(start) {
            cycles.push(at);
        }
    }
    cycles
}

impl<'a> ChainChecker<'a> {
    fn new(metadata: &'a Metadata) -> ChainChecker<'a> {
        let fields = FIELDS.map(|(kind, field, wanted)| FollowedField {
            kind: NodeKind::Special(Symbol::new(kind)),
            field: Symbol::new(field),
            wanted: wanted.map(Symbol::new),
        });
        ChainChecker { metadata, fields, size: Symbol::new("size") }
    }

    /// Checks the nodes that a global has written in place.
    fn inline_nodes(&self, binding: &Binding) -> Check {
        let mut locations: Vec<_> = binding.inline_locations.iter().collect();
        locations.sort_by_key(|&(ordinal, _)| ordinal);
        for md in binding.slots.iter().chain(locations.into_iter().map(|(_, md)| md)) {
            if let Md::Node(node) = md {
                self.follow(node)?;
            }
        }
        Ok(())
    }

    /// Checks a node, and returns the position of the next numbered one in its chain.
    fn follow(&self, node: &MdNode) -> Check<Option<usize>> {
        let get = |field| Some(&node.operands()[node.fields().iter().position(|&it| it == field)?]);
        let mut next = None;
        for &FollowedField { kind, field, wanted } in &self.fields {
            if kind != node.kind {
                continue;
            }
            let Some(md) = get(field).filter(|md| !matches!(md, Md::Null)) else { continue };
            if let Some(wanted) = wanted {
                let fits =
                    self.metadata.node(md).is_some_and(|it| it.kind == NodeKind::Special(wanted));
                require!(fits, METADATA, "`{field}` must be a `!{wanted}`");
            }
            next = match md {
                Md::Ref(number) => self.metadata.position(*number),
                Md::Node(inner) => self.follow(inner)?,
                _ => None,
            };
        }
        // Types are followed in search of a size.
        Ok(next.filter(|_| get(self.size).is_none_or(|size| size.as_int() == Some(0))))
    }
}
