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

struct Rules<'a> {
    metadata: &'a Metadata,
    fields: [(NodeKind, Symbol, Option<Symbol>); FIELDS.len()],
    size: Symbol,
}

pub(super) fn check(module: &Module, found: &mut Vec<Diagnostic>) {
    let metadata = &module.metadata;
    let fields = FIELDS.map(|(kind, field, wanted)| {
        (NodeKind::Special(Symbol::new(kind)), Symbol::new(field), wanted.map(Symbol::new))
    });
    let rules = Rules { metadata, fields, size: Symbol::new("size") };

    let mut links = Vec::with_capacity(metadata.nodes.len());
    for (number, node) in metadata.nodes.iter() {
        links.push(rules.follow(node).unwrap_or_else(|fault| {
            found.push(fault.at(Place::Node(*number)));
            None
        }));
    }
    // Each link is taken once. A walk that comes back to a node of its own has found a cycle.
    let mut walked_from = vec![usize::MAX; links.len()];
    for start in 0..links.len() {
        let mut at = start;
        while let Some(next) = links[at].take() {
            (walked_from[at], at) = (start, next);
        }
        if walked_from[at] == start {
            let fault = fault!(METADATA, "this node leads back to itself");
            found.push(fault.at(Place::Node(metadata.nodes[at].0)));
        }
    }

    for (name, binding) in module.bindings() {
        let mut in_place: Vec<_> = binding.inline_locations.iter().collect();
        in_place.sort_by_key(|entry| entry.0);
        let mut all = binding.slots.iter().chain(in_place.into_iter().map(|entry| entry.1));
        let verdict = all.try_for_each(|md| match md {
            Md::Node(node) => rules.follow(node).map(drop),
            _ => Ok(()),
        });
        found.extend(verdict.err().map(|fault| fault.at(Place::Global(name))));
    }
}

impl Rules<'_> {
    /// Checks a node, and returns the position of the next numbered one in its chain.
    fn follow(&self, node: &MdNode) -> Check<Option<usize>> {
        let get = |field| Some(&node.operands()[node.fields().iter().position(|&it| it == field)?]);
        let mut next = None;
        for &(kind, field, wanted) in &self.fields {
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
