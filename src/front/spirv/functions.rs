//! Function bodies: translated in parallel, or taken over from the last revision.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::binary::Id;
use super::body::{self, Call, Environment};
use super::error::*;
use super::globals::{Globals, Meanings};
use super::headers::Header;
use super::locate::Site;
use super::stencil::{Places, Stencil};
use super::{Translation, lines};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::workers::Workers;

/// The functions of the last revision that got this far.
pub type Memory = FxHashMap<Symbol, Arc<Entry>>;

pub struct Entry {
    input: Input,
    function: Arc<Function>,
    calls: Vec<Call>,
    verdict: Vec<Diagnostic>,
}

/// All that a translation reads, apart from the declarations that its calls looked up.
#[derive(PartialEq)]
struct Input {
    header: Function,
    words: Arc<Vec<u32>>,
    meanings: Meanings,
    settings: body::Settings,
}

struct Job {
    header: Function,
    source: usize,
    words: Arc<Vec<u32>>,
    ids: Arc<Vec<Id>>,
    site: Site,
    /// The number of its first metadata node, if it has lines.
    first_node: Option<u32>,
}

impl Translation {
    /// Adds the functions to the module, and returns the declarations that it needed besides.
    pub(super) fn read_functions(
        &mut self,
        globals: &Globals,
        headers: Vec<Header>,
        stencils: Vec<Stencil>,
        memory: &mut Memory,
        workers: &impl Workers,
    ) -> Vec<Symbol> {
        let declared = headers.iter().map(|h| (h.function.name, h.function.signature)).collect();
        let environment = &Environment { declared, ..globals.environment.clone() };
        let jobs = jobs(globals, headers, stencils);
        // The largest first, so that no thread is left with one at the end.
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(jobs[at].words.len()));
        let results = workers.map(&order, |&at| {
            let job = &jobs[at];
            let (entry, is_new) = job.run(globals, environment, memory.get(&job.header.name))?;
            let lines = job.first_node.zip(job.site.line).map(|(first, start)| {
                lines::describe(globals.index, &entry.function, &job.site.places, start, first)
            });
            Ok((entry, is_new, lines.unwrap_or_default()))
        });
        let mut results: Vec<(usize, Result<_>)> = order.into_iter().zip(results).collect();
        results.sort_unstable_by_key(|result| result.0);

        let main_file = jobs.iter().find_map(|job| job.first_node.and(job.site.line));
        let (mut entries, mut nodes) = (Vec::new(), Vec::new());
        for (job, (_, result)) in jobs.into_iter().zip(results) {
            self.source_map.sites.insert(job.header.name, job.site);
            match result {
                Ok((entry, is_new, (binding, own_nodes))) => {
                    self.parsed += usize::from(is_new && entry.function.is_definition());
                    self.diagnostics.extend_from_slice(&entry.verdict);
                    let (item, binding) = (entry.function.clone(), Arc::new(binding));
                    self.module.functions.push(Bound { item, binding });
                    nodes.extend(own_nodes);
                    entries.push(entry);
                }
                Err(error) => self.diagnostics.push(*error.at(Place::Global(job.header.name)).0),
            }
        }
        if let Some(line) = main_file {
            let file = globals.index.source_file.unwrap_or(line.file);
            lines::install(&mut self.module, globals.index, file, nodes);
        }
        let builtins = self.declare_builtins(&entries);
        *memory = entries.into_iter().map(|entry| (entry.function.name, entry)).collect();
        builtins
    }

    fn declare_builtins(&mut self, entries: &[Arc<Entry>]) -> Vec<Symbol> {
        let module = &mut self.module;
        // `None` for a name that no call may use.
        let usable =
            |function: &Function| (!function.is_definition()).then_some(function.signature);
        let variables = module.variables.iter().map(|variable| (variable.item.name, None));
        let functions = module.functions.iter().map(|f| (f.item.name, usable(&f.item)));
        let mut known: FxHashMap<Symbol, Option<Signature>> = variables.chain(functions).collect();
        let mut added = Vec::new();
        let calls = entries.iter().flat_map(|e| e.calls.iter().map(move |call| (e, call)));
        for (entry, call) in calls.filter(|(_, call)| call.is_made) {
            let Call { name, signature, ordinal, .. } = *call;
            let declare = || {
                let item = Arc::new(Function::new(name, signature));
                module.functions.push(Bound { item, binding: Arc::default() });
                added.push(name);
                Some(signature)
            };
            let error = match *known.entry(name).or_insert_with(declare) {
                Some(known) if known.ty == signature.ty => continue,
                Some(known) => {
                    invalid!("`{name}` is needed as `{}`, and as `{}`", signature.ty, known.ty)
                }
                None => unsupported!("a module that both needs and defines the builtin `{name}`"),
            };
            let place = Place::Inst { function: entry.function.name, ordinal };
            self.diagnostics.push(*error.at(place).0);
        }
        added
    }
}

fn jobs(globals: &Globals, headers: Vec<Header>, stencils: Vec<Stencil>) -> Vec<Job> {
    let share = |Stencil { words, ids, places }| (Arc::new(words), Arc::new(ids), Arc::new(places));
    let stencils: Vec<(_, _, Arc<Places>)> = stencils.into_iter().map(share).collect();
    let mut next_node = 1;
    let job = |Header { mut function, source }| {
        let ((words, ids, places), extent) =
            (stencils[source].clone(), &globals.index.functions[source]);
        let mut lines = globals.index.lines.get(&extent.id).into_iter().chain(&places.lines);
        let line = lines.find(|line| line.line > 0).or(places.lines.first()).copied();
        let has_lines = !places.lines.is_empty() && body::has_blocks(&words);
        let first_node = has_lines.then_some(next_node);
        if has_lines {
            next_node += lines::node_count(&places);
            function.attachments.insert(0, lines::attachment(function.name));
        }
        let site = Site { word: extent.words.start, line, places };
        Job { header: function, source, words, ids, site, first_node }
    };
    headers.into_iter().map(job).collect()
}

impl Job {
    /// The function, and whether it had to be translated.
    fn run(
        &self,
        globals: &Globals,
        environment: &Environment,
        old: Option<&Arc<Entry>>,
    ) -> Result<(Arc<Entry>, bool)> {
        let extent = &globals.index.functions[self.source];
        let inside = extent.words.start + 1..extent.words.end;
        let input = Input {
            header: self.header.clone(),
            words: self.words.clone(),
            meanings: globals.bind(&self.ids, |id| globals.index.is_within(id, &inside))?,
            settings: environment.settings,
        };
        let holds = |call: &Call| call.declared == environment.declared.get(&call.name).copied();
        if let Some(old) = old.filter(|old| old.input == input && old.calls.iter().all(holds)) {
            return Ok((old.clone(), false));
        }
        let _span = tracing::info_span!("parse", function = %self.header.name).entered();
        let (function, calls) =
            body::translate(self.header.clone(), &self.words, &input.meanings, environment)?;
        let verdict = crate::verify::function(&function, &environment.target);
        // Sharing the old value spares the database a serial comparison, and a second copy.
        let same = old.map(|old| &old.function).filter(|old| ***old == function);
        let function = same.cloned().unwrap_or_else(|| Arc::new(function));
        Ok((Arc::new(Entry { input, function, calls, verdict }), true))
    }
}
