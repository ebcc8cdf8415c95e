//! One build: reading the input, compiling it or finding it in the cache, and locating what is said.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use tracing::info_span;

use super::{Build, Session, Stats};
use crate::cache::Key;
use crate::driver::files::{Text, Unsaved};
use crate::driver::locate::Locator;
use crate::driver::recall::module::Lookup;
use crate::driver::{
    CacheStats, Cancelled, Format, Goal, Input, IrText, Language, Located, Location, binary,
    emit_outcome, folded, input, levels,
};
use crate::passes::Recipe;
use crate::passes::lower::PhaseSignature;

impl Session {
    pub(super) fn run(&mut self, goal: Goal) -> Result<Build, Cancelled> {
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
        emit_outcome(self.input.display(), &build.diagnostics);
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
        if let (Some(output), Some(signature)) = (&mut build.output, &compiled.phase_signature)
            && recipe.lowering.exports_phase_signature
        {
            folded::append_signature(output, signature);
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
    fn load(&self, file: &Path, texts: &mut Unsaved, build: &mut Build) -> Option<Text> {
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
