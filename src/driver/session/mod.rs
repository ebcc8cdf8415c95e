//! One input file's compiler, from its text or its source to output and located diagnostics.

mod source;

use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::info_span;

use super::files::{Text, Unsaved};
use super::locate::{Located, Location, Locator};
use super::recall::module::Lookup;
use super::{
    CacheStats, Cancelled, Canceller, Definition, Engine, Format, Goal, Input, IrText, Language,
    Optimized, Options, Output, Resources, binary, folded, input, levels,
};
use crate::cache::{Cache, Key};
use crate::ir::Symbol;
use crate::passes::Recipe;
use crate::passes::lower::PhaseSignature;
use crate::toolchain::{Clang, Dependencies, Stopped};

/// The code for an input that cannot be read.
pub const UNREADABLE_INPUT: &str = "unreadable-input";

/// Compiles one input again and again, and redoes only what changed.
///
/// Each build reads the input and its headers from disk, except those that were given a text.
/// Whatever came before, its output and diagnostics are those of a fresh session.
pub struct Session {
    input: PathBuf,
    options: Options,
    unsaved: Unsaved,
    engine: Engine,
    clang: Clang,
    resources: Resources,
    /// Whether nothing was compiled yet. Afterwards, memory is quicker than the cache's modules.
    is_cold: bool,
    variant: OsString,
}

/// The result of [`Session::build`].
#[derive(Default)]
pub struct Build {
    /// `None` if any diagnostic is an error, and after a check.
    pub output: Option<Output>,
    /// clang's first, then respin's in the order of the module.
    pub diagnostics: Vec<Located>,
    /// What the module's coarse phase passes to a pixel phase, if it has one.
    pub phase_signature: Option<PhaseSignature>,
    /// Complete after an error too.
    pub dependencies: Dependencies,
    pub stats: Stats,
}

/// How much work a build was.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// How many functions the input defines.
    pub functions: usize,
    /// How many of them had to be parsed.
    pub parsed: usize,
    /// The functions on which some pass really ran, in the order of the module.
    pub recompiled: Vec<String>,
    /// Time in clang or `llvm-dis`.
    pub frontend: Duration,
    /// Time to read, parse and verify.
    pub load: Duration,
    pub passes: Duration,
    /// Time to print, and to convert to a binary format.
    pub print: Duration,
    /// `None` if there is no disk cache.
    pub cache: Option<CacheStats>,
}

impl Session {
    /// Starts the session's threads. Nothing is read yet, and `input` need not exist.
    pub fn open(input: impl Into<PathBuf>, options: Options) -> io::Result<Session> {
        let resources = Resources::new(options.threads, options.cache.clone())?;
        Ok(Session::with(input, options, resources, Canceller::default()))
    }

    /// A session that uses these threads and this cache, in place of those in `options`.
    pub fn with(
        input: impl Into<PathBuf>,
        options: Options,
        resources: Resources,
        canceller: Canceller,
    ) -> Session {
        let (engine, (unsaved, clang)) = (Engine::with(&resources, canceller), Default::default());
        Session {
            input: input.into(),
            options,
            unsaved,
            engine,
            clang,
            resources,
            is_cold: true,
            variant: OsString::new(),
        }
    }

    /// Tells these builds from others of the same input, when a miss in the cache is explained.
    pub fn set_variant(&mut self, name: impl Into<OsString>) {
        self.variant = name.into();
    }

    pub fn cache(&self) -> Option<&Cache> {
        self.resources.cache()
    }

    pub fn input(&self) -> &Path {
        &self.input
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Changes take effect in the next build, which keeps the results that they leave valid.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// Uses `text` in place of a file on disk: the input, a header or the phase signature.
    pub fn set_text(&mut self, file: impl AsRef<Path>, text: impl Into<Vec<u8>>) {
        self.unsaved.insert(file.as_ref(), Arc::new(text.into()));
    }

    /// As [`set_text`](Session::set_text), without a copy.
    pub fn share_text(&mut self, file: impl AsRef<Path>, text: Arc<Vec<u8>>) {
        self.unsaved.insert(file.as_ref(), text);
    }

    /// Replaces a range of bytes in a file's text, starting from the disk's if it has none yet.
    /// The disk is never written.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or does not contain `range`. Nothing has changed then.
    pub fn edit(
        &mut self,
        file: impl AsRef<Path>,
        range: Range<usize>,
        replacement: impl AsRef<[u8]>,
    ) -> io::Result<()> {
        let old = self.read(file.as_ref())?;
        if old.get(range.clone()).is_none() {
            let message = format!("{range:?} is not a range of a text of {} bytes", old.len());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.set_text(
            file,
            [&old[..range.start], replacement.as_ref(), &old[range.end..]].concat(),
        );
        Ok(())
    }

    /// Forgets the text that a file was given.
    pub fn use_disk(&mut self, file: impl AsRef<Path>) {
        self.unsaved.remove(file.as_ref());
    }

    /// A handle with which any thread can stop a build, clang included.
    pub fn canceller(&self) -> Canceller {
        self.engine.canceller()
    }

    /// Compiles the input as it is now. Every problem, a missing file too, is a diagnostic.
    ///
    /// # Errors
    ///
    /// If the [`canceller`](Session::canceller) was used and has not been reset since.
    pub fn build(&mut self) -> Result<Build, Cancelled> {
        self.run(Goal::Output)
    }

    /// Finds the input's diagnostics, lints included, but neither optimises it nor makes an output.
    ///
    /// A function with an error in its IR counts as a declaration, and the others are checked.
    /// Checks and builds share their results, so they may alternate at no cost.
    ///
    /// # Errors
    ///
    /// As for [`build`](Session::build).
    pub fn check(&mut self) -> Result<Build, Cancelled> {
        self.run(Goal::Diagnostics)
    }

    /// After a [`check`](Session::check), the functions that the source calls `name`.
    pub fn definitions(&self, name: &str) -> Vec<Definition> {
        self.engine.definitions(name)
    }

    /// After a [`check`](Session::check), runs the rest of the pipeline on one function and on
    /// those that it needs. `None` if the input has no valid definition of it.
    ///
    /// # Errors
    ///
    /// As for [`build`](Session::build).
    pub fn optimize(&self, function: Symbol) -> Result<Option<Optimized>, Cancelled> {
        let _span = info_span!("optimize", module = %self.input.display()).entered();
        let optimized = self.engine.optimize(function);
        self.cache().inspect(|cache| cache.commit());
        optimized
    }

    /// Uses idle time to precompile the leading `#include`s of OpenCL C, which the next build
    /// would otherwise begin with.
    ///
    /// # Errors
    ///
    /// As for [`build`](Session::build).
    pub fn prepare(&mut self) -> Result<(), Cancelled> {
        let (options, canceller) = (&self.options.clang, self.engine.canceller());
        (self.clang)
            .prepare(&self.input, options, &self.unsaved.list(), &|| canceller.is_cancelled())
            .map_err(|Stopped| Cancelled)
    }

    fn run(&mut self, goal: Goal) -> Result<Build, Cancelled> {
        self.engine.unload();
        if self.canceller().is_cancelled() {
            return Err(Cancelled);
        }
        let _span = info_span!("build", module = %self.input.display()).entered();
        let mut build = Build::default();
        // Diagnostics must quote the texts that were compiled, even if the disk has moved on.
        let mut texts = self.unsaved.clone();
        let started = Instant::now();
        let text = self.load(&self.input, &mut texts, &mut build);
        let recipe = self.recipe(text.as_ref().map_or(&[], |text| text), &mut texts, &mut build);
        build.stats.load = started.elapsed();
        if let (Some(text), Some(recipe)) = (text, recipe) {
            let result = self.compile(text, &recipe, goal, &texts, &mut build);
            // The functions that a cancelled build finished are kept too.
            self.cache().inspect(|cache| cache.commit());
            result?;
        }
        let (Stats { functions, parsed, .. }, recompiled) =
            (&build.stats, build.stats.recompiled.len());
        let diagnostics = build.diagnostics.len();
        tracing::info!(?goal, functions, parsed, recompiled, diagnostics, "finished");
        Ok(build)
    }

    fn compile(
        &mut self,
        text: Text,
        recipe: &Recipe,
        goal: Goal,
        texts: &Unsaved,
        build: &mut Build,
    ) -> Result<(), Cancelled> {
        let input = self.input.clone();
        let mut locator = Locator::new(&input, texts);
        let named = self.options.language.or(Language::of_path(&input));
        let language = Language::of_magic(&text).or(named).unwrap_or(Language::Ir);
        let (canceller, mut llvm_version) = (self.canceller(), None);
        let resources = self.resources.clone();
        let cache = resources.cache().filter(|_| std::mem::take(&mut self.is_cold));
        let clang = match cache {
            Some(_) if language == Language::OpenClC => self.clang_identity()?,
            _ => None,
        };
        let ir = match language {
            Language::Ir | Language::SpirV => {
                Some(IrText { bytes: text.clone(), hidden_lines: false })
            }
            Language::OpenClC => self.translate(&text, cache.zip(clang), &mut locator, build)?,
            Language::Bitcode => {
                let started = Instant::now();
                let result = binary::disassemble(&text, Location::file(&input), &canceller)?;
                build.stats.frontend = started.elapsed();
                result.map_err(|error| build.diagnostics.push(error)).ok().map(|(ir, version)| {
                    llvm_version = version;
                    IrText { bytes: Arc::new(ir), hidden_lines: false }
                })
            }
        };
        let Some(ir) = ir else { return Ok(()) };

        // Whoever lists passes is testing them, and wants nothing else to run.
        let lints = &self.options.lints;
        let wants_lints = lints.enabled && (goal == Goal::Diagnostics || recipe.passes.is_none());
        let lints = wants_lints.then(|| lints.clone());
        let is_spirv = language == Language::SpirV;
        let constants = is_spirv.then_some(&self.options.spec_constants);
        let lookup =
            cache.filter(|_| goal == Goal::Output && !recipe.inspection.is_on()).map(|cache| {
                let settings = (recipe, &lints, constants, ir.hidden_lines);
                let front_end =
                    (language == Language::OpenClC).then_some((&self.options.clang, clang));
                Lookup::new(cache, &text, &ir.bytes, &settings, front_end)
            });
        self.engine.set_lints(lints);
        let source = match language {
            Language::SpirV => Input::SpirV(&ir.bytes, &self.options.spec_constants),
            _ => Input::Text(&ir),
        };
        let name = Key::of(&("last build", input.as_os_str(), &self.variant));
        let mut compile = |missed| {
            self.engine.explain_misses(missed);
            self.engine.run(source, recipe, goal)
        };
        let (compiled, stats) = match lookup {
            Some(lookup) => lookup.get_or(name, compile)?,
            None => (compile(None)?, CacheStats::default()),
        };
        let cache = resources.cache().map(|_| CacheStats { functions: compiled.tally, ..stats });
        build.diagnostics.extend(compiled.reports.into_iter().map(|report| match language {
            Language::OpenClC => locator.in_generated(report, &ir.bytes),
            Language::Bitcode => locator.in_disassembly(report, &ir.bytes),
            _ => locator.in_ir(report),
        }));
        levels::apply(&mut build.diagnostics, &self.options.lints, &mut locator);
        // IR that is worth compiling has a global in it.
        if let (None, Some(first)) = (named, build.diagnostics.first_mut())
            && language == Language::Ir
            && !ir.bytes.contains(&b'@')
        {
            first
                .notes
                .push("help: this was read as LLVM IR; pass `-x cl` if it is OpenCL C".into());
        }
        let started = Instant::now();
        let is_denied = build.diagnostics.iter().any(Located::is_error);
        if let Some(output) = compiled.output.filter(|_| !is_denied) {
            let (format, place) = (self.options.format, Location::file(&input));
            let result = binary::encode(output, format, llvm_version, place, &canceller)?;
            build.output = result.map_err(|error| build.diagnostics.push(error)).ok();
        }
        build.phase_signature = compiled.phase_signature;
        build.stats = Stats {
            functions: compiled.functions,
            parsed: compiled.parsed,
            recompiled: compiled.recompiled,
            frontend: build.stats.frontend,
            load: build.stats.load + compiled.timings.load,
            passes: compiled.timings.passes,
            print: compiled.timings.print + started.elapsed(),
            cache,
        };
        Ok(())
    }

    /// The options' recipe, with the signature that their file or else the `input` holds now.
    fn recipe(&self, input: &[u8], texts: &mut Unsaved, build: &mut Build) -> Option<Recipe> {
        let mut recipe = self.options.recipe.clone();
        recipe.for_spirv |= self.options.format == Format::SpirV;
        let (file, text, lines_before) = if let Some(file) = &self.options.phase_signature {
            (file, input::decode(&self.load(file, texts, build)?), 0)
        } else if recipe.lowering.phase_signature.is_none()
            && let Some(text) = folded::signature_text(input)
        {
            let lines = memchr::memchr_iter(b'\n', input.trim_ascii_end()).count() + 1;
            let lines_before = lines - text.split('\n').count();
            (&self.input, text, lines_before as u32)
        } else {
            return Some(recipe);
        };
        match PhaseSignature::parse(&text) {
            Ok(signature) => recipe.lowering.phase_signature = Some(signature),
            Err(error) => {
                let place = Locator::new(file, texts).line(file, lines_before + error.line);
                let error = Located::error("invalid-phase-signature", place, error.message);
                build.diagnostics.push(error);
                return None;
            }
        }
        Some(recipe)
    }

    /// Reads a file for a build, which then depends on it.
    fn load(&self, file: &Path, texts: &mut Unsaved, build: &mut Build) -> Option<Text> {
        match self.read(file).map(input::without_utf16) {
            Ok(text) => {
                build.dependencies.read.insert(file.to_owned());
                texts.insert(file, text.clone());
                Some(text)
            }
            Err(error) => {
                build.dependencies.sought.insert(file.to_owned());
                let message = format!("cannot read `{}`: {error}", file.display());
                build.diagnostics.push(Located::error(
                    UNREADABLE_INPUT,
                    Location::file(file),
                    message,
                ));
                None
            }
        }
    }

    fn read(&self, file: &Path) -> io::Result<Text> {
        let _span = info_span!("open").entered();
        match self.unsaved.get(file) {
            Some(text) => Ok(text.clone()),
            None => self.engine.read_file(file).map(Arc::new),
        }
    }
}
