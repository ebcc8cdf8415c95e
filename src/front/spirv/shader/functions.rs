//! Function bodies: translated in parallel, taken over from the last revision, or kept as they are.
//!
//! A translation reads only its [`TranslationInput`]. While that stays the same, so does the function:
//! in the next revision, and in any other module of a batch.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::UNKNOWN_SPIRV;
use super::body::{self, Token};
use super::index::ShaderFunction;
use super::scope::{Meaning, ModuleTraits, ShaderScope};
use super::stencils::ShaderStencil;
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::front::map_largest_first;
use crate::front::spirv::error::*;
use crate::front::spirv::locate::GlobalPosition;
use crate::front::spirv::stencil::{InstPositions, Stencil};
use crate::ir::shader::{KeptFunction, ShaderTarget};
use crate::ir::*;
use crate::recent::Recent;
use crate::workers::Workers;

const SHARED_BYTES: u64 = 32 << 20;
/// About what a function and its input take for each word of its stencil.
const BYTES_PER_WORD: usize = 40;

/// The translations that a reader may take over.
#[derive(Default)]
pub struct EarlierFunctions {
    /// Those of the last revision that got this far.
    previous: FxHashMap<Symbol, Arc<TranslatedFunction>>,
    shared: Option<Arc<SharedTranslations>>,
}

impl EarlierFunctions {
    pub fn new(shared: Option<Arc<SharedTranslations>>) -> EarlierFunctions {
        EarlierFunctions { previous: FxHashMap::default(), shared }
    }
}

/// What the readers of a batch have translated, by a hash of its input. The permutations of a shader
/// repeat most of their functions.
pub struct SharedTranslations(Recent<u64, Arc<TranslatedFunction>>);

impl Default for SharedTranslations {
    fn default() -> SharedTranslations {
        SharedTranslations(Recent::new(SHARED_BYTES))
    }
}

struct TranslatedFunction {
    input: TranslationInput,
    function: Arc<Function>,
    tokens: Vec<Token>,
    /// What the verifier said.
    diagnostics: Vec<Diagnostic>,
}

#[derive(PartialEq, Hash)]
struct TranslationInput {
    /// All that differs between the targets of shaders.
    shader: Option<ShaderTarget>,
    capabilities: Capabilities,
    traits: ModuleTraits,
    header: Function,
    words: Arc<Vec<u32>>,
    meanings: Vec<Meaning>,
}

struct JobResult {
    translated: Arc<TranslatedFunction>,
    is_reused: bool,
}

/// A function whose stencil could be cut.
struct FunctionJob<'a> {
    source: &'a ShaderFunction<'a>,
    header: &'a Function,
    stencil: &'a Stencil,
}

impl ShaderScope<'_> {
    pub fn read_functions(
        &mut self,
        earlier: &mut EarlierFunctions,
        workers: &impl Workers,
    ) -> Result {
        let sources = &self.index.functions;
        let stencils = workers.map(sources, |source| self.stencil(source));
        let mut headers = Vec::with_capacity(sources.len());
        for (source, cut) in sources.iter().zip(&stencils) {
            let cut = cut.as_ref().ok();
            let header = self.header(source, cut.map(|cut| &cut.stencil));
            let mut header = header.map_err(|error| error.at_word(source.words.start))?;
            if cut.is_some_and(|cut| !cut.debug_info.records.is_empty()) {
                header.attachments.push(crate::front::spirv::lines::attachment(header.name));
            }
            headers.push(header);
        }
        let size = |at: usize| sources[at].words.len();
        let run = |at: usize| {
            let stencil = &stencils[at].as_ref().ok().filter(|_| sources[at].has_body)?.stencil;
            let job = FunctionJob { source: &sources[at], header: &headers[at], stencil };
            Some(job.run(self, earlier))
        };
        let results: Vec<_> = map_largest_first(workers, sources.len(), size, run).collect();

        earlier.previous.clear();
        for (((source, header), cut), result) in
            sources.iter().zip(headers).zip(stencils).zip(results)
        {
            let places = cut.as_ref().map(|cut| cut.stencil.places.clone()).unwrap_or_default();
            self.note_position(header.name, source, places);
            match (cut, result) {
                (Ok(cut), Some(Ok(JobResult { translated, is_reused }))) => {
                    self.translation.parsed += usize::from(!is_reused);
                    self.add_function(&translated, cut);
                    earlier.previous.insert(header.name, translated);
                }
                (Err(error), _) | (_, Some(Err(error))) => {
                    self.report(error.at(Place::Global(header.name)), header.name);
                    self.keep(source, &header);
                }
                (Ok(_), None) => self.keep(source, &header),
            }
        }
        for (function, source) in self.translation.module.functions.iter_mut().zip(sources) {
            // Passes do not see all the calls of a pinned function, so it is external.
            if self.pinned.contains(&source.opening.id) {
                Arc::make_mut(&mut function.item).placement.linkage = Linkage::External;
                self.translation.pinned.push(function.item.name);
            }
        }
        Ok(())
    }

    fn note_position(&mut self, name: Symbol, source: &ShaderFunction, places: Arc<InstPositions>) {
        let source_map = &mut self.translation.source_map;
        for line in &places.lines {
            source_map.files.entry(line.file).or_insert_with(|| {
                self.index.definition(line.file).and_then(|file| file.string(0)).unwrap_or_default()
            });
        }
        let line = places.lines.iter().find(|line| line.line > 0).copied();
        source_map
            .positions
            .insert(name, GlobalPosition { word: source.words.start, line, places });
    }

    fn add_function(&mut self, translated: &TranslatedFunction, cut: ShaderStencil) {
        let ShaderStencil { stencil, debug_info } = cut;
        for token in &translated.tokens {
            self.shader.symbol_ids.insert(token.symbol, stencil.ids[token.id as usize]);
        }
        // Linking finds what a slot stands for in the debug info.
        let slots = vec![Md::Null; debug_info.records.len()];
        if !debug_info.marks.is_empty() || !debug_info.records.is_empty() {
            self.translation.module.dialect.locations = true;
            self.shader.debug_info.insert(translated.function.name, debug_info);
        }
        let binding = Arc::new(Binding { slots, ..Binding::default() });
        self.translation.diagnostics.extend_from_slice(&translated.diagnostics);
        self.translation
            .module
            .functions
            .push(Bound { item: translated.function.clone(), binding });
    }

    /// Says why a function could not be translated. That is an error only if it is not valid.
    fn report(&mut self, error: Error, function: Symbol) {
        let is_unsupported = error.is_unsupported();
        let mut diagnostic = error.into_diagnostic();
        if is_unsupported {
            diagnostic.severity = Severity::Note;
            diagnostic.code = UNKNOWN_SPIRV;
            diagnostic.message = format!("`{function}` is copied as it is: {}", diagnostic.message);
        }
        self.translation.diagnostics.push(diagnostic);
    }

    /// Declares a function, has linking copy its words, and pins all that it may mention.
    fn keep(&mut self, source: &ShaderFunction, header: &Function) {
        let words = source.words.start..source.words.end + 1;
        let uses = self.possible_ids(words.clone(), &words);
        self.pin_uses_from(uses.start as usize);
        let words = words.start as u32..words.end as u32;
        self.shader.kept_functions.push(KeptFunction { name: header.name, words, uses });
        let item = Arc::new(Function::new(header.name, header.signature));
        self.translation.module.functions.push(Bound { item, binding: Arc::default() });
    }
}

impl FunctionJob<'_> {
    fn run(&self, scope: &ShaderScope, earlier: &EarlierFunctions) -> Result<JobResult> {
        let input = self.input(scope)?;
        let old = earlier.previous.get(&self.header.name);
        if let Some(old) = old.filter(|old| old.input == input) {
            return Ok(JobResult { translated: old.clone(), is_reused: true });
        }
        let target = &scope.translation.module.target;
        let Some(SharedTranslations(shared)) = earlier.shared.as_deref() else {
            let translated = TranslatedFunction::new(input, target, old)?;
            return Ok(JobResult { translated, is_reused: false });
        };
        let key = FxBuildHasher.hash_one(&input);
        if let Some(translated) = shared.get(&key).filter(|known| known.input == input) {
            return Ok(JobResult { translated, is_reused: true });
        }
        let translated = TranslatedFunction::new(input, target, old)?;
        shared.insert(key, translated.clone(), BYTES_PER_WORD * self.stencil.words.len());
        Ok(JobResult { translated, is_reused: false })
    }

    fn input(&self, scope: &ShaderScope) -> Result<TranslationInput> {
        // The function's own id is global.
        let inside = self.source.words.start + 1..self.source.words.end;
        let target = &scope.translation.module.target;
        Ok(TranslationInput {
            shader: target.shader,
            capabilities: target.capabilities,
            traits: scope.traits,
            header: self.header.clone(),
            words: self.stencil.words.clone(),
            meanings: scope.bind(&self.stencil.ids, &inside)?,
        })
    }
}

impl TranslatedFunction {
    fn new(
        input: TranslationInput,
        target: &Target,
        old: Option<&Arc<TranslatedFunction>>,
    ) -> Result<Arc<TranslatedFunction>> {
        let _span = tracing::info_span!("parse", function = %input.header.name).entered();
        let (function, tokens) =
            body::translate(input.header.clone(), &input.words, &input.meanings, input.traits)?;
        let diagnostics = crate::verify::function(&function, target);
        // Sharing the old value spares the database a serial comparison, and a second copy.
        let function = match old {
            Some(old) if *old.function == function => old.function.clone(),
            _ => Arc::new(function),
        };
        Ok(Arc::new(TranslatedFunction { input, function, tokens, diagnostics }))
    }
}
