//! From the origins of one function's instructions to `!DILocation`s.

use rustc_hash::FxHashMap;

use super::numbering::Numbering;
use crate::ir::*;

/// Ends a cycle of `inlinedAt` fields.
const MAX_CHAIN: usize = 10_000;

pub struct Locations<'a> {
    function: &'a Function,
    /// Where each inlined call stood, as a distinct node, if that is known.
    calls: Vec<Option<Md>>,
    /// For a site and a location in its callee, that location as seen from this function.
    inlined: FxHashMap<(u32, Md), Md>,
}

impl<'a> Locations<'a> {
    pub fn new(function: &'a Function, numbering: &mut Numbering) -> Locations<'a> {
        let mut locations =
            Locations { function, calls: Vec::new(), inlined: FxHashMap::default() };
        for site in &function.sites {
            let call = locations.get(site.call, numbering).filter(|md| is_location(md, numbering));
            let call = call.or_else(|| locations.unknown_line(numbering));
            let node = call.and_then(|call| numbering.node(&call).cloned());
            let distinct = node.map(|mut node| {
                node.distinct = true;
                numbering.add(node)
            });
            locations.calls.push(distinct);
        }
        locations
    }

    /// Line 0 of the function.
    pub fn unknown_line(&self, numbering: &Numbering) -> Option<Md> {
        let scope = numbering.bindings.get(&self.function.name)?.subprogram.clone()?;
        Some(Md::special("DILocation", [("line", Md::Int(0)), ("scope", scope)]))
    }

    pub fn get(&mut self, origin: Origin, numbering: &mut Numbering) -> Option<Md> {
        let binding = numbering.bindings.get(&self.function.origin_function(origin))?;
        let own = if origin.ordinal == Origin::FUNCTION_LINE.ordinal {
            binding.subprogram.clone().map(|scope| {
                let line = numbering.node(&scope).and_then(|node| node.field("line")).cloned();
                Md::special("DILocation", [("line", line.unwrap_or(Md::Int(0))), ("scope", scope)])
            })
        } else {
            binding.location(origin.ordinal)
        };
        let Some(site) = origin.site.checked_sub(1) else { return own };
        let call = self.calls[site as usize].clone()?;
        Some(match own.filter(|md| is_location(md, numbering)) {
            Some(own) => self.inlined_at(site, own, call, numbering),
            None => call,
        })
    }

    /// `location` with `call` at the end of its chain of `inlinedAt`.
    fn inlined_at(&mut self, site: u32, location: Md, call: Md, numbering: &mut Numbering) -> Md {
        // Walk outwards to the end of the chain, or to a link that has been copied already.
        let mut chain = Vec::new();
        let mut outer = call;
        let mut next = Some(location);
        while let Some(link) = next.filter(|_| chain.len() < MAX_CHAIN) {
            if let Some(known) = self.inlined.get(&(site, link.clone())) {
                outer = known.clone();
                break;
            }
            next = numbering
                .node(&link)
                .and_then(|node| node.field("inlinedAt"))
                .filter(|md| **md != Md::Null)
                .cloned();
            chain.push(link);
        }
        // Then copy each link, from the outside in.
        let inlined_at = Symbol::new("inlinedAt");
        for link in chain.into_iter().rev() {
            let Some(node) = numbering.node(&link) else { continue };
            let kept = node.fields().iter().copied().zip(node.operands().iter().cloned());
            let fields = kept.filter(|field| field.0 != inlined_at).chain([(inlined_at, outer)]);
            let (fields, operands): (Vec<_>, Vec<_>) = fields.unzip();
            outer = numbering.add(MdNode::new(
                node.kind,
                node.distinct,
                fields.into(),
                operands.into(),
            ));
            self.inlined.insert((site, link), outer.clone());
        }
        outer
    }
}

/// A `!dbg` may be any node. LLVM forgives that, but not in a chain of `inlinedAt`.
fn is_location(md: &Md, numbering: &Numbering) -> bool {
    numbering.node(md).is_some_and(|node| node.is("DILocation"))
}
