//! The module's metadata: numbered nodes, which are parsed in parallel, and named lists.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ParsedText;
use super::split::{Item, ItemKind};
use crate::diagnostic::Diagnostic;
use crate::front::llvm::lexer::{Kind, Lexer, Token};
use crate::front::llvm::nodes::{find_contents, for_each_reference};
use crate::front::llvm::parse::{Lookups, Parser, REDEFINED, UNDEFINED, error_at};
use crate::ir::*;
use crate::workers::Workers;

const NODES_PER_JOB: usize = 2048;

/// The globals that some metadata items use.
pub struct MetadataUses {
    pub items: Vec<Item>,
    pub lookups: Lookups,
}

/// What one job makes of its items.
struct ParsedNodes {
    nodes: Vec<(u32, MdNode)>,
    lookups: Lookups,
    errors: Vec<Diagnostic>,
}

impl ParsedText {
    /// Returns the uses of globals, which can be checked only once those are parsed.
    pub(super) fn read_metadata(
        &mut self,
        known_trees: &mut FxHashSet<Md>,
        workers: &impl Workers,
    ) -> Vec<MetadataUses> {
        let earlier_errors = self.diagnostics.len();
        let items = self.items_of(ItemKind::Node);
        let mut uses = self.read_nodes(&items, workers);
        if !self.are_references_defined(workers) {
            self.report_undefined_nodes(&items);
        }
        find_contents(&mut self.scope.module.metadata, known_trees);
        uses.extend(self.read_named_metadata());
        self.metadata_globals = uses.iter().flat_map(|it| it.lookups.found_globals()).collect();
        complete_target(&mut self.scope.module);
        self.has_faulty_metadata = self.diagnostics.len() > earlier_errors;
        if !self.has_faulty_metadata {
            self.scope.roles = role_metadata::decode(&self.scope.module.metadata);
        }
        uses
    }

    fn read_nodes(&mut self, items: &[Item], workers: &impl Workers) -> Vec<MetadataUses> {
        let jobs: Vec<&[Item]> = items.chunks(NODES_PER_JOB).collect();
        let results = workers.map(&jobs, |items| self.parse_nodes(items));
        let mut nodes = Vec::with_capacity(items.len());
        let mut uses = Vec::new();
        for (parsed, items) in results.into_iter().zip(jobs) {
            nodes.extend(parsed.nodes);
            self.diagnostics.extend(parsed.errors);
            if !parsed.lookups.globals.is_empty() {
                uses.push(MetadataUses { items: items.to_vec(), lookups: parsed.lookups });
            }
        }
        if !nodes.is_sorted_by(|(left, _), (right, _)| left < right) {
            self.report_redefined_nodes(&nodes, items);
            nodes.sort_by_key(|&(number, _)| number);
        }
        self.scope.module.metadata.nodes = Arc::new(nodes);
        uses
    }

    fn parse_nodes(&self, items: &[Item]) -> ParsedNodes {
        let mut parser = Parser::new(&self.text, 0..0, &self.scope);
        let mut nodes = Vec::with_capacity(items.len());
        for item in items {
            parser.restart(&self.text, item.span.clone());
            // A node that does not parse is still defined, so that its users add no errors.
            let stand_in = || {
                let empty = MdNode::new(NodeKind::Tuple, true, [].into(), [].into());
                (self.first_token(item).number as u32, empty)
            };
            nodes.push(parser.item(Parser::node_definition).unwrap_or_else(stand_in));
        }
        ParsedNodes { nodes, lookups: parser.lookups, errors: parser.errors }
    }

    fn first_token(&self, item: &Item) -> Token {
        Lexer::new(&self.text, item.span.clone()).next_token()
    }

    fn report_redefined_nodes(&mut self, nodes: &[(u32, MdNode)], items: &[Item]) {
        let mut defined = FxHashSet::default();
        for (&(number, _), item) in nodes.iter().zip(items) {
            if !defined.insert(number) {
                let message = format!("`!{number}` is defined twice");
                self.diagnostics.push(error_at(REDEFINED, self.first_token(item).span(), message));
            }
        }
    }

    fn are_references_defined(&self, workers: &impl Workers) -> bool {
        let metadata = &self.module().metadata;
        let jobs: Vec<_> = metadata.nodes.chunks(NODES_PER_JOB * 8).collect();
        let results = workers.map(&jobs, |&nodes| {
            let mut are_defined = true;
            for (_, node) in nodes {
                for_each_reference(node, &mut |it| are_defined &= metadata.position(it).is_some());
            }
            are_defined
        });
        !results.contains(&false)
    }

    /// Nodes keep no positions, so this goes through their tokens again.
    fn report_undefined_nodes(&mut self, items: &[Item]) {
        let metadata = &self.scope.module.metadata;
        let mut reported = FxHashSet::default();
        for token in items.iter().flat_map(|item| Lexer::new(&self.text, item.span.clone())) {
            let number = token.number as u32;
            if token.kind == Kind::MetadataNumber
                && metadata.position(number).is_none()
                && reported.insert(number)
            {
                let message = format!("`!{number}` is not defined");
                self.diagnostics.push(error_at(UNDEFINED, token.span(), message));
            }
        }
    }

    fn read_named_metadata(&mut self) -> Vec<MetadataUses> {
        let mut uses = Vec::new();
        let mut positions = FxHashMap::default();
        for item in self.items_of(ItemKind::NamedMetadata) {
            let mut parser = Parser::new(&self.text, item.span.clone(), &self.scope);
            let named = parser.item(Parser::named_metadata);
            self.diagnostics.append(&mut parser.errors);
            uses.push(MetadataUses { items: vec![item], lookups: parser.lookups });
            let Some((name, operands)) = named else { continue };
            // A repeated name adds to the list.
            let lists = &mut self.scope.module.metadata.named;
            let position = *positions.entry(name).or_insert_with(|| {
                lists.push((name, Vec::new()));
                lists.len() - 1
            });
            let (_, list) = &mut lists[position];
            list.extend(operands);
        }
        uses
    }
}

/// Fills in what the named metadata says of the target.
fn complete_target(Module { metadata, target, hidden_lines, .. }: &mut Module) {
    let version = |md: &Md| {
        let [major, minor, ..] = metadata.operands(md) else { return None };
        Some((major.as_int()?.try_into().ok()?, minor.as_int()?.try_into().ok()?))
    };
    target.opencl_version = metadata.named("opencl.ocl.version").iter().filter_map(version).max();
    target.debug_info = !*hidden_lines && !metadata.named("llvm.dbg.cu").is_empty();
}
