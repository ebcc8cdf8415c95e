//! Functions and variables: parsed in parallel, or taken over from the last revision.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::numbers::renumbering;
use super::split::{Item, ItemKind};
use super::tables::MetadataUses;
use super::{ParseCache, ParsedText, producer_version};
use crate::diagnostic::Diagnostic;
use crate::front::llvm::parse::{Lookups, Parser, Seen};
use crate::ir::*;
use crate::workers::Workers;

/// The globals of the last revision that parsed.
#[derive(Default)]
pub struct Memory {
    text: Arc<Vec<u8>>,
    /// What every parse depends on: the layout, and whether lines are hidden.
    settings: (DataLayout, bool),
    entries: FxHashMap<Symbol, Entry>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub span: Range<usize>,
    pub global: Global,
    pub parse: Parse,
    /// Whether each `!` or `#` before a digit starts the number of a node or a group.
    can_renumber: bool,
    parsed_in: u64,
}

/// What parsing and verifying a global gave beside it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Parse {
    binding: Arc<Binding>,
    pub lookups: Arc<Lookups>,
    seen: Seen,
    verdict: Vec<Diagnostic>,
}

#[derive(Clone)]
pub(super) enum Global {
    Function(Arc<Function>),
    Variable(Arc<Variable>),
}

impl ParsedText {
    pub(super) fn read_globals(
        &mut self,
        memory: &mut Memory,
        revision: u64,
        parse_cache: Option<&ParseCache>,
        metadata_uses: &[MetadataUses],
        workers: &impl Workers,
    ) {
        let settings = (self.module().target.layout.clone(), self.module().hidden_lines);
        if memory.settings != settings {
            *memory = Memory { settings, ..Memory::default() };
        }
        // The largest first, so that no thread is left with one at the end.
        let mut order: Vec<usize> = (0..self.global_items.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(self.items[self.global_items[at].1].span.len()));
        let search = |parse_cache| {
            let text =
                |&(name, item): &(_, usize)| (name, &self.text[self.items[item].span.clone()]);
            let globals: Vec<_> = self.global_items.iter().map(text).collect();
            ParseCache::search(parse_cache, self.module(), &globals, workers)
        };
        let searches = parse_cache.map(search).unwrap_or_default();
        let results = workers.map(&order, |&at| -> Result<Entry, Vec<Diagnostic>> {
            let (name, item) = (self.global_items[at].0, &self.items[self.global_items[at].1]);
            let old = memory.entries.get(&name);
            if let Some(entry) = old.and_then(|old| self.reuse(old, &memory.text, item)) {
                return Ok(entry);
            }
            let search = searches.get(at).and_then(Option::as_ref);
            let found = search.and_then(|search| search.found());
            let entry = found.map(|(global, parse)| Entry {
                span: item.span.clone(),
                global,
                parse,
                can_renumber: true,
                parsed_in: 0,
            });
            if let Some(entry) = entry.filter(|entry| self.holds(entry)) {
                return Ok(entry);
            }
            let entry = self.parse(name, item, old, revision)?;
            let can_recur = entry.can_renumber && !entry.parse.lookups.is_partial;
            search.filter(|_| can_recur).inspect(|it| it.keep(&entry.global, &entry.parse));
            Ok(entry)
        });
        let mut results: Vec<_> = order.into_iter().zip(results).collect();
        results.sort_unstable_by_key(|result| result.0);

        let mut entries = Vec::with_capacity(results.len());
        for (at, result) in results {
            match result {
                Ok(entry) => entries.push((self.global_items[at].0, entry)),
                Err(errors) => self.diagnostics.extend(errors),
            }
        }
        self.assemble(&entries, revision);
        self.check_uses(&entries, metadata_uses);
        (memory.text, memory.entries) = (self.text.clone(), entries.into_iter().collect());
    }

    fn parse(
        &self,
        name: Symbol,
        item: &Item,
        old: Option<&Entry>,
        revision: u64,
    ) -> Result<Entry, Vec<Diagnostic>> {
        let _span = tracing::info_span!("parse", function = %name).entered();
        let mut parser = Parser::new(&self.text, item.span.clone(), &self.scope);
        let global = parser.item(|parser| match item.kind {
            ItemKind::Function => parser.function(name, None).map(Arc::new).map(Global::Function),
            _ => parser.variable(name).map(Arc::new).map(Global::Variable),
        });
        let Some(mut global) = global.filter(|_| parser.errors.is_empty()) else {
            return Err(parser.errors);
        };
        let mut verdict = Vec::new();
        if let Global::Function(function) = &mut global {
            verdict = crate::verify::function(function, &self.module().target);
            // Sharing the old value spares the database a serial comparison, and a second copy.
            if let Some(Entry { global: Global::Function(old), .. }) = old
                && old == function
            {
                *function = old.clone();
            }
        }
        let (binding, lookups) = (Arc::new(parser.binding), Arc::new(parser.lookups));
        Ok(Entry {
            span: item.span.clone(),
            global,
            parse: Parse { binding, lookups, seen: parser.seen, verdict },
            can_renumber: !parser.lexer.saw_odd_bang,
            parsed_in: revision,
        })
    }

    /// The old entry, if parsing `item` would give the same global.
    fn reuse(&self, old: &Entry, old_text: &[u8], item: &Item) -> Option<Entry> {
        let (before, now) = (&old_text[old.span.clone()], &self.text[item.span.clone()]);
        let mut entry = Entry { span: item.span.clone(), ..old.clone() };
        if before != now {
            let nodes = renumbering(before, now).filter(|_| old.can_renumber)?;
            entry.parse.renumber(&nodes, &FxHashMap::default())?;
        }
        self.holds(&entry).then_some(entry)
    }

    /// Whether all that an entry's parse looked up still means the same.
    fn holds(&self, entry: &Entry) -> bool {
        let metadata = &self.module().metadata;
        let has_same_role = match &entry.global {
            Global::Function(function) => {
                function.role == self.scope.roles.get(&function.name).cloned().unwrap_or_default()
            }
            Global::Variable(_) => true,
        };
        has_same_role
            && entry.parse.lookups.hold(&self.scope)
            && entry
                .parse
                .binding
                .locations
                .iter()
                .flatten()
                .all(|&number| metadata.position(number).is_some())
            && entry.parse.binding.subprogram.iter().all(|md| metadata.node(md).is_some())
    }

    fn assemble(&mut self, entries: &[(Symbol, Entry)], revision: u64) {
        let module = &mut self.scope.module;
        let mut has_intrinsics = false;
        for (_, entry) in entries {
            let binding = entry.parse.binding.clone();
            let dialect = &mut module.dialect;
            has_intrinsics |= entry.parse.seen.debug_intrinsics;
            dialect.debug_records |= entry.parse.seen.debug_records;
            dialect.splats |= entry.parse.seen.splats;
            dialect.locations |= !module.hidden_lines && binding.has_debug_info();
            self.diagnostics.extend_from_slice(&entry.parse.verdict);
            match entry.global.clone() {
                Global::Function(item) => {
                    self.parsed += usize::from(entry.parsed_in == revision && item.is_definition());
                    module.functions.push(Bound { item, binding });
                }
                Global::Variable(item) => module.variables.push(Bound { item, binding }),
            }
        }
        let version = producer_version(module);
        module.dialect.debug_records |= !has_intrinsics && version >= Some(19);
        module.dialect.splats |= version >= Some(20);
    }
}

impl Parse {
    /// Gives each node its new number, and each group that has one.
    pub(super) fn renumber(
        &mut self,
        numbers: &FxHashMap<u32, u32>,
        groups: &FxHashMap<u32, u32>,
    ) -> Option<()> {
        for (number, _) in &mut Arc::make_mut(&mut self.lookups).groups {
            *number = *groups.get(number).unwrap_or(number);
        }
        let Binding { slots, subprogram, locations, .. } = Arc::make_mut(&mut self.binding);
        let references = slots.iter_mut().chain(subprogram).filter_map(|md| match md {
            Md::Ref(number) => Some(number),
            _ => None,
        });
        let nodes = Arc::make_mut(&mut self.lookups).nodes.iter_mut().map(|node| &mut node.0);
        for number in references.chain(locations.iter_mut().flatten()).chain(nodes) {
            *number = *numbers.get(number)?;
        }
        // Two slots must not have become one.
        let mut distinct = FxHashSet::default();
        self.lookups.nodes.iter().all(|node| distinct.insert(node.0)).then_some(())
    }
}
