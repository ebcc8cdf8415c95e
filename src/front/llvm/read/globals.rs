//! Functions and variables: parsed in parallel, or taken over from an earlier parse.
//!
//! A parse depends on the global's text, and on the answers that it got from the module's tables.
//! So it stays good while the text is the same, up to the numbers of metadata nodes, and the
//! tables give the same answers. The last revision is tried first, and then the [`ParseCache`].

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::numbers::{Renumbering, node_renumbering};
use super::parse_cache::CacheProbe;
use super::split::{Item, ItemKind};
use super::{GlobalItem, ParseCache, ParsedText, producer_version};
use crate::diagnostic::Diagnostic;
use crate::front::llvm::parse::{Lookups, Parser, SyntaxUsed};
use crate::front::map_largest_first;
use crate::ir::*;
use crate::workers::Workers;

/// The globals of the last revision that parsed.
#[derive(Default)]
pub(super) struct PreviousGlobals {
    text: Arc<Vec<u8>>,
    /// Every parse depends on these two, and does not note it.
    layout: DataLayout,
    hidden_lines: bool,
    globals: FxHashMap<Symbol, ParsedGlobal>,
}

#[derive(Clone)]
pub(super) struct ParsedGlobal {
    pub name: Symbol,
    pub span: Range<usize>,
    pub value: GlobalValue,
    pub record: ParseRecord,
    /// Whether each `!` or `#` before a digit starts the number of a node or a group.
    can_renumber: bool,
    /// The revision in which this reader parsed it, if it did.
    parsed_in: Option<u64>,
}

#[derive(Clone)]
pub(super) enum GlobalValue {
    Function(Arc<Function>),
    Variable(Arc<Variable>),
}

/// What parsing and verifying a global gave beside it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ParseRecord {
    binding: Arc<Binding>,
    pub lookups: Arc<Lookups>,
    syntax_used: SyntaxUsed,
    /// What the verifier said.
    diagnostics: Vec<Diagnostic>,
}

impl PreviousGlobals {
    pub fn replace(&mut self, text: &Arc<Vec<u8>>, globals: Vec<ParsedGlobal>) {
        self.text = text.clone();
        self.globals = globals.into_iter().map(|global| (global.name, global)).collect();
    }

    fn forget_unless_parsed_for(&mut self, module: &Module) {
        if self.layout != module.target.layout || self.hidden_lines != module.hidden_lines {
            self.layout = module.target.layout.clone();
            self.hidden_lines = module.hidden_lines;
            self.globals.clear();
        }
    }
}

impl ParsedText {
    /// Adds the functions and variables that parse to the module, and returns them.
    pub(super) fn read_globals(
        &mut self,
        previous: &mut PreviousGlobals,
        revision: u64,
        parse_cache: Option<&ParseCache>,
        workers: &impl Workers,
    ) -> Vec<ParsedGlobal> {
        previous.forget_unless_parsed_for(self.module());
        let text_of = |global: &GlobalItem| self.text_of(&self.items[global.index]);
        let probes = parse_cache.map_or_else(Vec::new, |cache| {
            let texts: Vec<_> = self.global_items.iter().map(|it| (it.name, text_of(it))).collect();
            cache.probes(self.module(), &texts, workers)
        });
        let size = |at: usize| text_of(&self.global_items[at]).len();
        let read = |at: usize| {
            let probe = probes.get(at).and_then(Option::as_ref);
            self.read_global(self.global_items[at], previous, probe, revision)
        };
        let results: Vec<_> =
            map_largest_first(workers, self.global_items.len(), size, read).collect();

        let mut globals = Vec::with_capacity(results.len());
        for result in results {
            match result {
                Ok(global) => globals.push(global),
                Err(errors) => self.diagnostics.extend(errors),
            }
        }
        for global in &globals {
            self.add_to_module(global, revision);
        }
        self.infer_dialect(&globals);
        globals
    }

    fn read_global(
        &self,
        GlobalItem { name, index }: GlobalItem,
        previous: &PreviousGlobals,
        probe: Option<&CacheProbe>,
        revision: u64,
    ) -> Result<ParsedGlobal, Vec<Diagnostic>> {
        let item = &self.items[index];
        let old = previous.globals.get(&name);
        if let Some(global) = old.and_then(|old| self.reuse_previous(old, &previous.text, item)) {
            return Ok(global);
        }
        if let Some(global) = probe.and_then(|probe| self.reuse_cached(name, probe, item)) {
            return Ok(global);
        }
        let global = self.parse_global(name, item, old, revision)?;
        if let Some(probe) = probe
            && global.can_renumber
            && !global.record.lookups.is_partial
        {
            probe.insert(&global.value, &global.record);
        }
        Ok(global)
    }

    /// The old global, if parsing `item` would give the same.
    fn reuse_previous(
        &self,
        old: &ParsedGlobal,
        old_text: &[u8],
        item: &Item,
    ) -> Option<ParsedGlobal> {
        let before = &old_text[old.span.clone()];
        let now = self.text_of(item);
        let mut global = ParsedGlobal { span: item.span.clone(), ..old.clone() };
        if before != now {
            if !old.can_renumber {
                return None;
            }
            global.record = global.record.renumbered(&node_renumbering(before, now)?)?;
        }
        self.is_up_to_date(&global).then_some(global)
    }

    /// What another module had for the same text, if parsing `item` would give that.
    fn reuse_cached(&self, name: Symbol, probe: &CacheProbe, item: &Item) -> Option<ParsedGlobal> {
        let (value, record) = probe.get()?;
        let span = item.span.clone();
        let global =
            ParsedGlobal { name, span, value, record, can_renumber: true, parsed_in: None };
        self.is_up_to_date(&global).then_some(global)
    }

    /// Whether all that a global's parse looked up still means the same.
    fn is_up_to_date(&self, global: &ParsedGlobal) -> bool {
        let metadata = &self.module().metadata;
        let ParseRecord { binding, lookups, .. } = &global.record;
        let has_same_role = match &global.value {
            GlobalValue::Function(function) => {
                function.role == self.scope.roles.get(&function.name).cloned().unwrap_or_default()
            }
            GlobalValue::Variable(_) => true,
        };
        has_same_role
            && lookups.hold(&self.scope)
            && binding.locations.iter().flatten().all(|&node| metadata.position(node).is_some())
            && binding.subprogram.iter().all(|md| metadata.node(md).is_some())
    }

    fn parse_global(
        &self,
        name: Symbol,
        item: &Item,
        old: Option<&ParsedGlobal>,
        revision: u64,
    ) -> Result<ParsedGlobal, Vec<Diagnostic>> {
        let _span = tracing::info_span!("parse", function = %name).entered();
        let mut parser = Parser::new(&self.text, item.span.clone(), &self.scope);
        let value = parser.item(|parser| {
            Ok(match item.kind {
                ItemKind::Function => GlobalValue::Function(Arc::new(parser.function(name, None)?)),
                _ => GlobalValue::Variable(Arc::new(parser.variable(name)?)),
            })
        });
        let Some(mut value) = value.filter(|_| parser.errors.is_empty()) else {
            return Err(parser.errors);
        };
        let mut diagnostics = Vec::new();
        if let GlobalValue::Function(function) = &mut value {
            diagnostics = crate::verify::function(function, &self.module().target);
            // Sharing the old value spares the database a serial comparison, and a second copy.
            if let Some(ParsedGlobal { value: GlobalValue::Function(old), .. }) = old
                && old == function
            {
                *function = old.clone();
            }
        }
        let record = ParseRecord {
            binding: Arc::new(parser.binding),
            lookups: Arc::new(parser.lookups),
            syntax_used: parser.syntax_used,
            diagnostics,
        };
        Ok(ParsedGlobal {
            name,
            span: item.span.clone(),
            value,
            record,
            can_renumber: !parser.lexer.saw_odd_bang,
            parsed_in: Some(revision),
        })
    }

    fn add_to_module(&mut self, global: &ParsedGlobal, revision: u64) {
        self.diagnostics.extend_from_slice(&global.record.diagnostics);
        let module = &mut self.scope.module;
        let binding = global.record.binding.clone();
        match global.value.clone() {
            GlobalValue::Function(item) => {
                if global.parsed_in == Some(revision) && item.is_definition() {
                    self.parsed += 1;
                }
                module.functions.push(Bound { item, binding });
            }
            GlobalValue::Variable(item) => module.variables.push(Bound { item, binding }),
        }
    }

    /// The output is spelled as the input is. Where that does not show, its producer decides.
    fn infer_dialect(&mut self, globals: &[ParsedGlobal]) {
        let module = &mut self.scope.module;
        let any = |test: fn(&ParseRecord) -> bool| globals.iter().any(|it| test(&it.record));
        let version = producer_version(module);
        let dialect = &mut module.dialect;
        dialect.debug_records |= any(|record| record.syntax_used.debug_records)
            || version >= Some(19) && !any(|record| record.syntax_used.debug_intrinsics);
        dialect.splats |= version >= Some(20) || any(|record| record.syntax_used.splats);
        dialect.locations |= !module.hidden_lines && any(|record| record.binding.has_debug_info());
    }
}

impl ParseRecord {
    /// The record for a text that differs only in these numbers; `None` if a node has no new
    /// number, or if two slots would become one.
    pub(super) fn renumbered(mut self, new: &Renumbering) -> Option<ParseRecord> {
        let lookups = Arc::make_mut(&mut self.lookups);
        for group in &mut lookups.groups {
            group.number = *new.groups.get(&group.number).unwrap_or(&group.number);
        }
        let mut distinct = FxHashSet::default();
        for node in &mut lookups.nodes {
            node.number = *new.nodes.get(&node.number)?;
            if !distinct.insert(node.number) {
                return None;
            }
        }
        let Binding { slots, subprogram, locations, .. } = Arc::make_mut(&mut self.binding);
        for md in slots.iter_mut().chain(subprogram) {
            if let Md::Ref(number) = md {
                *number = *new.nodes.get(number)?;
            }
        }
        for number in locations.iter_mut().flatten() {
            *number = *new.nodes.get(number)?;
        }
        Some(self)
    }
}
