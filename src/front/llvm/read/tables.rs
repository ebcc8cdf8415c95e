//! The module-wide tables that functions and variables are parsed against.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::split::{Item, ItemKind};
use super::{ParsedText, global_token, stem};
use crate::front::llvm::lexer::{Kind, Lexer};
use crate::front::llvm::nodes::{find_contents, for_each_reference};
use crate::front::llvm::parse::{
    Lookups, Parser, Preamble, REDEFINED, UNDEFINED, error_at, shown, symbol_of,
};
use crate::ir::*;
use crate::workers::Workers;

const NODES_PER_JOB: usize = 2048;

/// The globals that some metadata items use.
pub struct MetadataUses {
    pub items: Vec<Item>,
    pub lookups: Lookups,
}

impl ParsedText {
    fn items_of(&self, kind: ItemKind) -> Vec<Item> {
        self.items.iter().filter(|item| item.kind == kind).cloned().collect()
    }

    pub(super) fn read_preamble(&mut self) {
        let mut comdats = FxHashSet::default();
        for item in self.items_of(ItemKind::Other) {
            let mut parser = Parser::new(&self.text, item.span.clone(), &self.scope);
            let preamble = parser.item(Parser::preamble);
            self.diagnostics.append(&mut parser.errors);
            if let Some(Preamble::Comdat(name, _)) = preamble
                && !comdats.insert(name)
            {
                let message = format!("the comdat `${name}` is defined twice");
                self.diagnostics.push(error_at(REDEFINED, item.span, message));
            }
            preamble.into_iter().for_each(|preamble| preamble.add_to(&mut self.scope.module));
        }
        let Module { target, layout_text, .. } = &mut self.scope.module;
        if let (None, Some(triple)) = (layout_text, &target.triple) {
            target.layout = DataLayout::implied_by(triple);
        }
    }

    pub(super) fn read_groups(&mut self) {
        for item in self.items_of(ItemKind::Group) {
            let mut parser = Parser::new(&self.text, item.span, &self.scope);
            let group = parser.item(Parser::group_definition);
            self.diagnostics.append(&mut parser.errors);
            // As in LLVM, the last definition of a number holds.
            self.scope.groups.extend(group);
        }
    }

    /// Gives each global its symbol. A private variable's stands for its content, so that its
    /// users do not notice when `@.str.1` becomes `@.str.2`.
    pub(super) fn name_globals(&mut self) {
        let text = &self.text[..];
        let (mut twins, mut next_number) = (FxHashMap::<String, u32>::default(), 0);
        for (index, item) in self.items.iter().enumerate() {
            if !matches!(item.kind, ItemKind::Function | ItemKind::Variable) {
                continue;
            }
            let Some(token) = global_token(text, item) else {
                self.global_items.push((Symbol::new(""), index));
                continue;
            };
            // An empty name stands for the next number.
            let spelling = match &text[token.span()][1..] {
                b"\"\"" => symbol_of(next_number.to_string().as_bytes()),
                name => symbol_of(name),
            };
            let digits = spelling.as_str().strip_prefix(CONTENT_MARK);
            let is_numbered = digits.is_some();
            next_number =
                digits.map_or(next_number, |it| it.parse::<u32>().map_or(0, u64::from) + 1);
            let mut symbol = spelling;
            if let Some(digest) = self.content_digest(item, spelling) {
                let name = format!("{}{CONTENT_MARK}{digest:016x}", stem(spelling.as_str()));
                let count = twins.entry(name.clone()).or_default();
                *count += 1;
                symbol = Symbol::new(&format!("{name}.{count}"));
            }
            if self.scope.globals.contains_key(&spelling) {
                let message = format!("`{}` is defined twice", shown(&text[token.span()]));
                self.diagnostics.push(error_at(REDEFINED, token.span(), message));
                continue;
            }
            if symbol != spelling || is_numbered {
                self.scope.module.renamed.insert(symbol, (!is_numbered).then_some(spelling));
            }
            self.scope.globals.insert(spelling, symbol);
            self.global_items.push((symbol, index));
        }
    }

    /// For a variable whose name the front end made up: a digest that ignores such names.
    fn content_digest(&self, item: &Item, spelling: Symbol) -> Option<u64> {
        let text = &self.text[..];
        let mut tokens = Lexer::new(text, item.span.clone()).skip(2).peekable();
        let is_made_up =
            match &text[tokens.peek().filter(|_| item.kind == ItemKind::Variable)?.span()] {
                b"private" => true,
                linkage => linkage == b"internal" && spelling.as_str().starts_with(['.', '_']),
            };
        is_made_up.then_some(())?;
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        for token in tokens.take_while(|token| token.kind != Kind::MetadataName) {
            let name = || symbol_of(&text[token.span()][1..]);
            hasher.update(match token.kind {
                Kind::Local | Kind::LocalNumber => stem(name().as_str()).as_bytes(),
                Kind::Global => self
                    .scope
                    .globals
                    .get(&name())
                    .map_or(stem(name().as_str()), |known| known.as_str())
                    .as_bytes(),
                Kind::Mark(b',') | Kind::Group => continue,
                _ => &text[token.span()],
            });
        }
        Some(hasher.digest())
    }

    pub(super) fn read_metadata(
        &mut self,
        known_trees: &mut FxHashSet<Md>,
        workers: &impl Workers,
    ) -> Vec<MetadataUses> {
        let (items, earlier_errors) = (self.items_of(ItemKind::Node), self.diagnostics.len());
        let jobs: Vec<&[Item]> = items.chunks(NODES_PER_JOB).collect();
        let results = workers.map(&jobs, |items| {
            let mut parser = Parser::new(&self.text, 0..0, &self.scope);
            let parse = |item: &Item| {
                parser.restart(&self.text, item.span.clone());
                // A node that does not parse is still defined, so that its users add no errors.
                let number = Lexer::new(&self.text, item.span.clone()).next_token().number as u32;
                let empty = || (number, MdNode::new(NodeKind::Tuple, true, [].into(), [].into()));
                parser.item(Parser::node_definition).unwrap_or_else(empty)
            };
            (items.iter().map(parse).collect::<Vec<_>>(), parser.lookups, parser.errors)
        });
        let (mut nodes, mut uses) = (Vec::with_capacity(items.len()), Vec::new());
        for ((parsed, lookups, errors), items) in results.into_iter().zip(jobs) {
            nodes.extend(parsed);
            self.diagnostics.extend(errors);
            if !lookups.globals.is_empty() {
                self.metadata_globals.extend(lookups.globals.iter().filter_map(|global| global.1));
                uses.push(MetadataUses { items: items.to_vec(), lookups });
            }
        }
        if !nodes.is_sorted_by(|left, right| left.0 < right.0) {
            let mut defined = FxHashSet::default();
            for (&(number, _), item) in
                nodes.iter().zip(&items).filter(|(node, _)| !defined.insert(node.0))
            {
                let span = Lexer::new(&self.text, item.span.clone()).next_token().span();
                self.diagnostics.push(error_at(
                    REDEFINED,
                    span,
                    format!("`!{number}` is defined twice"),
                ));
            }
            nodes.sort_by_key(|node| node.0);
        }
        self.scope.module.metadata.nodes = Arc::new(nodes);
        self.check_references(&items, workers);
        find_contents(&mut self.scope.module.metadata, known_trees);
        self.read_named_metadata(&mut uses);
        self.has_faulty_metadata = self.diagnostics.len() > earlier_errors;
        if !self.has_faulty_metadata {
            self.scope.roles = role_metadata::decode(&self.scope.module.metadata);
        }
        uses
    }

    fn check_references(&mut self, items: &[Item], workers: &impl Workers) {
        let metadata = &self.scope.module.metadata;
        let jobs: Vec<_> = metadata.nodes.chunks(NODES_PER_JOB * 8).collect();
        let are_defined = workers.map(&jobs, |nodes| {
            let mut are_defined = true;
            let mut check = |number| are_defined &= metadata.position(number).is_some();
            nodes.iter().for_each(|node| for_each_reference(&node.1, &mut check));
            are_defined
        });
        if are_defined.contains(&false) {
            let mut reported = FxHashSet::default();
            for token in items.iter().flat_map(|item| Lexer::new(&self.text, item.span.clone())) {
                let number = token.number as u32;
                if token.kind == Kind::MetadataNumber
                    && metadata.position(number).is_none()
                    && reported.insert(number)
                {
                    self.diagnostics.push(error_at(
                        UNDEFINED,
                        token.span(),
                        format!("`!{number}` is not defined"),
                    ));
                }
            }
        }
    }

    fn read_named_metadata(&mut self, uses: &mut Vec<MetadataUses>) {
        let mut positions = FxHashMap::default();
        for item in self.items_of(ItemKind::NamedMetadata) {
            let mut parser = Parser::new(&self.text, item.span.clone(), &self.scope);
            let named = parser.item(Parser::named_metadata);
            self.diagnostics.append(&mut parser.errors);
            self.metadata_globals
                .extend(parser.lookups.globals.iter().filter_map(|global| global.1));
            uses.push(MetadataUses { items: vec![item], lookups: parser.lookups });
            if let Some((name, operands)) = named {
                // A repeated name adds to the list.
                let lists = &mut self.scope.module.metadata.named;
                let position = *positions.entry(name).or_insert(lists.len());
                lists.resize_with(lists.len().max(position + 1), || (name, Vec::new()));
                lists[position].1.extend(operands);
            }
        }
        let Module { metadata, target, hidden_lines, .. } = &mut self.scope.module;
        let version = |md: &Md| match metadata.operands(md) {
            [major, minor, ..] => {
                Some((major.as_int()?.try_into().ok()?, minor.as_int()?.try_into().ok()?))
            }
            _ => None,
        };
        target.opencl_version =
            metadata.named("opencl.ocl.version").iter().filter_map(version).max();
        target.debug_info = !*hidden_lines && !metadata.named("llvm.dbg.cu").is_empty();
    }
}
