//! Function bodies: translated in parallel, or taken over from the last revision.
//!
//! A translation reads only its [`TranslationInput`], and the module's declarations of the builtins
//! that it calls. While those stay the same, so does the function. Its lines are no part of that:
//! they are described anew in each revision, in its binding.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ModuleTranslation;
use super::binary::Id;
use super::body::{self, BuiltinCall, ModuleContext, SourceTraits};
use super::error::*;
use super::globals::{GlobalScope, IdTable};
use super::headers::Header;
use super::lines::{self, LineTable};
use super::locate::GlobalPosition;
use super::stencil::Stencil;
use crate::diagnostic::{Diagnostic, Place};
use crate::front::map_largest_first;
use crate::ir::*;
use crate::workers::Workers;

/// The functions of the last revision that got this far.
pub type PreviousFunctions = FxHashMap<Symbol, Arc<TranslatedFunction>>;

pub struct TranslatedFunction {
    input: TranslationInput,
    function: Arc<Function>,
    calls: Vec<BuiltinCall>,
    /// What the verifier said.
    diagnostics: Vec<Diagnostic>,
}

#[derive(PartialEq)]
struct TranslationInput {
    header: Function,
    words: Arc<Vec<u32>>,
    ids: IdTable,
    source: SourceTraits,
}

/// One function of the output, ready to be translated.
struct FunctionJob {
    header: Function,
    /// Which of the module's functions has the code.
    source: usize,
    stencil: Stencil,
    position: GlobalPosition,
    /// The number of its first metadata node, if it has lines.
    first_node: Option<u32>,
}

struct JobResult {
    translated: Arc<TranslatedFunction>,
    is_reused: bool,
    lines: LineTable,
}

impl ModuleTranslation {
    /// Adds the functions to the module, and returns the declarations that it needed besides.
    pub(super) fn read_functions(
        &mut self,
        globals: &GlobalScope,
        headers: Vec<Header>,
        stencils: Vec<Stencil>,
        previous: &mut PreviousFunctions,
        workers: &impl Workers,
    ) -> Vec<Symbol> {
        let declared = headers.iter().map(|h| (h.function.name, h.function.signature)).collect();
        let context = &ModuleContext { declared, ..globals.context.clone() };
        let jobs = plan_jobs(globals, headers, &stencils);
        let size = |at: usize| jobs[at].stencil.words.len();
        let run = |at: usize| jobs[at].run(globals, context, previous);
        let results: Vec<_> = map_largest_first(workers, jobs.len(), size, run).collect();

        let first_line = jobs.iter().find_map(|job| job.first_node.and(job.position.line));
        let mut functions = Vec::new();
        let mut nodes = Vec::new();
        for (job, result) in jobs.into_iter().zip(results) {
            let name = job.header.name;
            self.source_map.positions.insert(name, job.position);
            match result {
                Ok(JobResult { translated, is_reused, lines }) => {
                    self.parsed += usize::from(!is_reused && translated.function.is_definition());
                    self.add_function(&translated, lines.binding);
                    nodes.extend(lines.nodes);
                    functions.push(translated);
                }
                Err(error) => self.report(error, Place::Global(name)),
            }
        }
        if let Some(line) = first_line {
            let main_file = globals.index.source_file.unwrap_or(line.file);
            lines::install(&mut self.module, globals.index, main_file, nodes);
        }
        let builtins = self.declare_builtins(&functions);
        *previous = functions.into_iter().map(|it| (it.function.name, it)).collect();
        builtins
    }

    fn add_function(&mut self, translated: &TranslatedFunction, binding: Binding) {
        self.diagnostics.extend_from_slice(&translated.diagnostics);
        let item = translated.function.clone();
        self.module.functions.push(Bound { item, binding: Arc::new(binding) });
    }

    fn report(&mut self, error: Error, place: Place) {
        self.diagnostics.push(error.at(place).into_diagnostic());
    }

    /// Declares each builtin that is called and that the module lacks, and returns their names.
    fn declare_builtins(&mut self, functions: &[Arc<TranslatedFunction>]) -> Vec<Symbol> {
        let mut known = declared_signatures(&self.module);
        let mut added = Vec::new();
        for caller in functions {
            for call in caller.calls.iter().filter(|call| call.is_made) {
                let BuiltinCall { name, signature, ordinal, .. } = *call;
                let error = match known.get(&name) {
                    None => {
                        let item = Arc::new(Function::new(name, signature));
                        self.module.functions.push(Bound { item, binding: Arc::default() });
                        known.insert(name, Some(signature));
                        added.push(name);
                        continue;
                    }
                    Some(Some(other)) if other.ty == signature.ty => continue,
                    Some(Some(other)) => {
                        invalid!("`{name}` is needed as `{}`, and as `{}`", signature.ty, other.ty)
                    }
                    Some(None) => {
                        unsupported!("a module that both needs and defines the builtin `{name}`")
                    }
                };
                self.report(error, Place::Inst { function: caller.function.name, ordinal });
            }
        }
        added
    }
}

/// For each global, its signature if it is a declaration, which a call of a builtin may use.
fn declared_signatures(module: &Module) -> FxHashMap<Symbol, Option<Signature>> {
    let declared = |function: &Function| (!function.is_definition()).then_some(function.signature);
    let variables = module.variables.iter().map(|variable| (variable.item.name, None));
    let functions = module.functions.iter().map(|it| (it.item.name, declared(&it.item)));
    variables.chain(functions).collect()
}

/// Gives each function its range of metadata numbers, so that the jobs share nothing.
fn plan_jobs(
    globals: &GlobalScope,
    headers: Vec<Header>,
    stencils: &[Stencil],
) -> Vec<FunctionJob> {
    let mut jobs = Vec::with_capacity(headers.len());
    let mut next_node = 1;
    for Header { mut function, source } in headers {
        let stencil = stencils[source].clone();
        let range = &globals.index.functions[source];
        let places = stencil.places.clone();
        let mut first_node = None;
        if !places.lines.is_empty() && body::has_blocks(&stencil.words) {
            first_node = Some(next_node);
            next_node += lines::node_count(&places);
            function.attachments.insert(0, lines::attachment(function.name));
        }
        let mut lines = globals.index.lines.get(&range.id).into_iter().chain(&places.lines);
        let line = lines.find(|line| line.line > 0).or(places.lines.first()).copied();
        let position = GlobalPosition { word: range.words.start, line, places };
        jobs.push(FunctionJob { header: function, source, stencil, position, first_node });
    }
    jobs
}

impl FunctionJob {
    fn run(
        &self,
        globals: &GlobalScope,
        context: &ModuleContext,
        previous: &PreviousFunctions,
    ) -> Result<JobResult> {
        let input = self.input(globals)?;
        let old = previous.get(&self.header.name);
        let reusable = old.filter(|old| old.input == input && old.has_same_callees_in(context));
        let translated = match reusable {
            Some(old) => old.clone(),
            None => Arc::new(TranslatedFunction::new(input, context, old)?),
        };
        let lines = match (self.first_node, self.position.line) {
            (Some(first), Some(start)) => {
                let places = &self.position.places;
                lines::describe(globals.index, &translated.function, places, start, first)
            }
            _ => LineTable::default(),
        };
        Ok(JobResult { translated, is_reused: reusable.is_some(), lines })
    }

    fn input(&self, globals: &GlobalScope) -> Result<TranslationInput> {
        let words = &globals.index.functions[self.source].words;
        // The function's own id is global.
        let inside = words.start + 1..words.end;
        let is_local = |id: Id| globals.index.is_within(id, &inside);
        Ok(TranslationInput {
            header: self.header.clone(),
            words: self.stencil.words.clone(),
            ids: globals.bind(&self.stencil.ids, is_local)?,
            source: globals.context.source,
        })
    }
}

impl TranslatedFunction {
    fn new(
        input: TranslationInput,
        context: &ModuleContext,
        old: Option<&Arc<TranslatedFunction>>,
    ) -> Result<TranslatedFunction> {
        let _span = tracing::info_span!("parse", function = %input.header.name).entered();
        let (function, calls) =
            body::translate(input.header.clone(), &input.words, &input.ids, context)?;
        let diagnostics = crate::verify::function(&function, &context.target);
        // Sharing the old value spares the database a serial comparison, and a second copy.
        let function = match old {
            Some(old) if *old.function == function => old.function.clone(),
            _ => Arc::new(function),
        };
        Ok(TranslatedFunction { input, function, calls, diagnostics })
    }

    /// Whether the module declares the builtins that it calls as the old one did.
    fn has_same_callees_in(&self, context: &ModuleContext) -> bool {
        self.calls.iter().all(|call| call.declared == context.declared.get(&call.name).copied())
    }
}
