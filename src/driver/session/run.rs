//! One build: reading the input, compiling it or finding it in the cache, and locating what is said.

use std::path::Path;
use std::time::Instant;

use tracing::info_span;

use super::source::Source;
use super::{Build, Session, Stats};
use crate::cache::{Cache, Key};
use crate::driver::cached::module::Lookup;
use crate::driver::files::{Text, Unsaved};
use crate::driver::locate::Locator;
use crate::driver::output::TextSource;
use crate::driver::{
    CacheStats, Cancelled, Compiled, Format, Goal, Located, Options, Output, emit_outcome, input,
    levels, signature_comments,
};
use crate::front::spirv::is_shader;
use crate::passes::Recipe;
use crate::passes::lower::PhaseSignature;

impl Session {
    /// The goal follows from the recipe, as the input may decide the format.
    pub(super) fn run(&mut self, goal_for: fn(&Recipe) -> Goal) -> Result<Build, Cancelled> {
        self.engine.unload();
        if self.canceller().is_cancelled() {
            return Err(Cancelled);
        }
        let _span = info_span!("build", module = %self.input.display()).entered();
        let mut build = Build { diagnostics: self.options.warnings.clone(), ..Build::default() };
        // Diagnostics must quote the texts that were compiled, even if the disk has moved on.
        let mut texts = self.unsaved.clone();
        let started = Instant::now();
        let text = self.load(&self.input, &mut texts, &mut build);
        let recipe = self.recipe(text.as_ref().map_or(&[], |text| text), &mut texts, &mut build);
        build.stats.load = started.elapsed();
        let goal = goal_for(recipe.as_ref().unwrap_or(&self.options.recipe));
        let device_errors = self.options.device_errors(&self.input);
        if !device_errors.is_empty() {
            build.diagnostics.extend(device_errors);
        } else if let (Some(text), Some(recipe)) = (text, recipe) {
            let result = self.compile(text, &recipe, goal, &texts, &mut build);
            // The functions that a cancelled build finished are kept too.
            self.resources.commit_cache();
            result?;
        }
        emit_outcome(self.input.display(), &build.diagnostics);
        let (Stats { functions, parsed, .. }, recompiled) =
            (&build.stats, build.stats.recompiled.len());
        let diagnostics = build.diagnostics.len();
        let goal = if goal == Goal::Diagnostics { "Diagnostics" } else { "Output" };
        tracing::info!(%goal, functions, parsed, recompiled, diagnostics, "finished");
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
        let resources = self.resources.clone();
        let cache = resources.cache().filter(|_| std::mem::take(&mut self.is_cold));
        let Some(source) = self.source(text, cache, &mut locator, build)? else { return Ok(()) };
        let (compiled, cache_stats) = self.run_engine(&source, recipe, goal, cache)?;

        build
            .diagnostics
            .extend(compiled.reports.into_iter().map(|it| source.locate(it, &mut locator)));
        levels::apply(&mut build.diagnostics, &self.options.lints, &mut locator);
        if let (Some(help), Some(first)) =
            (source.doubt(), build.diagnostics.iter_mut().find(|it| it.is_error()))
        {
            first.notes.push(help.into());
        }
        build.phase_signature = compiled.phase_signature;
        let started = Instant::now();
        // A lint may have been raised to an error.
        if let Some(output) =
            compiled.output.filter(|_| !build.diagnostics.iter().any(Located::is_error))
        {
            self.finish_output(output, &source, recipe, cache, build)?;
        }
        build.stats = Stats {
            functions: compiled.functions,
            parsed: compiled.parsed,
            recompiled: compiled.recompiled,
            frontend: build.stats.frontend,
            load: build.stats.load + compiled.timings.load,
            passes: compiled.timings.passes,
            print: compiled.timings.print + started.elapsed(),
            cache: resources
                .cache()
                .map(|_| CacheStats { functions: compiled.tally, ..cache_stats }),
        };
        Ok(())
    }

    /// The module from the cache, or else from the engine.
    fn run_engine(
        &mut self,
        source: &Source,
        recipe: &Recipe,
        goal: Goal,
        cache: Option<&Cache>,
    ) -> Result<(Compiled, CacheStats), Cancelled> {
        // Whoever lists passes is testing them, and wants nothing else to run.
        let lints = &self.options.lints;
        let wants_lints = lints.enabled && (goal == Goal::Diagnostics || recipe.passes.is_none());
        let lints = wants_lints.then(|| lints.clone());
        self.engine.set_lints(lints.clone());

        let mut compile = |missed| {
            self.engine.explain_misses(missed);
            self.engine.run(&source.input, recipe, goal)
        };
        let cache = cache.filter(|_| !recipe.inspection.is_on());
        let (Some(cache), Goal::Output(writer)) = (cache, goal) else {
            return Ok((compile(None)?, CacheStats::default()));
        };
        let settings = (recipe, writer, &lints, source.input.settings());
        let front_end = source.front_end(&self.options.clang);
        let lookup = Lookup::new(cache, &source.text, &source.input.bytes(), &settings, front_end);
        let name = Key::of(&("last build", self.input.as_os_str(), &self.variant));
        let text = TextSource::of_input(writer, &source.input, recipe, &self.resources);
        lookup.get_or(name, text, compile)
    }

    /// Gives the build its output, in the format that was asked for.
    fn finish_output(
        &self,
        output: Output,
        source: &Source,
        recipe: &Recipe,
        cache: Option<&Cache>,
        build: &mut Build,
    ) -> Result<(), Cancelled> {
        match self.converter(cache).finish(output, recipe, source.llvm_version())? {
            Ok(mut output) => {
                if let Some(signature) = &build.phase_signature
                    && recipe.lowering.exports_phase_signature
                {
                    signature_comments::append(&mut output, signature);
                }
                build.output = Some(output);
            }
            Err(error) => build.diagnostics.push(error),
        }
        Ok(())
    }

    /// The options' recipe for their format, with the signature that their file or else the `input` holds now.
    fn recipe(&self, input: &[u8], texts: &mut Unsaved, build: &mut Build) -> Option<Recipe> {
        let Options { format, is_format_open, .. } = self.options;
        let format = if is_format_open && is_shader(input) { Format::SpirV } else { format };
        let mut recipe = Recipe { format, ..self.options.recipe.clone() };
        let (file, text, lines_before) = if let Some(file) = &self.options.phase_signature {
            (file, input::decode(&self.load(file, texts, build)?), 0)
        } else if recipe.lowering.phase_signature.is_none()
            && let Some(text) = signature_comments::find(input)
        {
            let lines = memchr::memchr_iter(b'\n', input.trim_ascii_end()).count() + 1;
            let lines_before = lines.saturating_sub(text.split('\n').count());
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
    pub(super) fn load(&self, file: &Path, texts: &mut Unsaved, build: &mut Build) -> Option<Text> {
        match self.read(file).map(input::without_utf16) {
            Ok(text) => {
                build.dependencies.read.insert(file.to_owned());
                texts.insert(file, text.clone());
                Some(text)
            }
            Err(error) => {
                build.dependencies.sought.insert(file.to_owned());
                build.diagnostics.push(input::unreadable(file, error));
                None
            }
        }
    }
}
