//! From OpenCL C to IR, through clang or the cache.

use std::sync::Arc;
use std::time::Instant;

use tracing::info_span;

use super::{Build, Session, inline_bodies};
use crate::cache::{Cache, Key};
use crate::device::Device;
use crate::driver::cached::translation;
use crate::driver::files::{Text, Unsaved};
use crate::driver::locate::Locator;
use crate::driver::{Cancelled, IrText, Options};
use crate::lints::Lint;
use crate::toolchain::{ClangCommand, ClangMessage, Stopped, Translation};

impl Session {
    pub(super) fn clang_identity(&mut self) -> Result<Option<Key>, Cancelled> {
        let canceller = self.engine.canceller();
        let identity = self.clang.identity(&self.options.clang, &|| canceller.is_cancelled());
        Ok(identity.map_err(|Stopped| Cancelled)?.map(Key))
    }

    pub(super) fn translate(
        &mut self,
        text: &Text,
        cache: Option<(&Cache, Key)>,
        locator: &mut Locator,
        build: &mut Build,
    ) -> Result<Option<IrText>, Cancelled> {
        let _span = info_span!("clang").entered();
        let started = Instant::now();
        let mut unsaved = self.unsaved.clone();
        if !self.input.is_file() {
            // A pipe cannot be read a second time.
            unsaved.insert(&self.input, text.clone());
        }
        let canceller = self.engine.canceller();
        let run = |command: ClangCommand| {
            let (stop, unsaved) = (|| canceller.is_cancelled(), unsaved.list());
            let mut translate = || self.clang.translate(&self.input, &command, &unsaved, &stop);
            let lookup = cache.filter(|_| unsaved.is_empty()).and_then(|(cache, clang)| {
                Some((cache, translation::key(clang, &command, &self.input, text)?))
            });
            let translation = match lookup {
                Some((cache, key)) => translation::get_or(cache, key, translate),
                None => translate(),
            };
            Ok(Attempt { translation: translation.map_err(|Stopped| Cancelled)?, command })
        };
        let mut translation = best_translation(&self.options, text, &unsaved, run)?;
        if self.options.lints.enabled {
            count_narrowed_literals_as_lints(&mut translation.messages);
        }
        build.stats.frontend = started.elapsed();
        locator.spell_as(&translation.dependencies.read);
        build.diagnostics.extend(translation.messages.into_iter().map(|m| locator.of_clang(m)));
        build.dependencies.read.extend(translation.dependencies.read);
        build.dependencies.sought.extend(translation.dependencies.sought);
        let hidden_lines = !self.options.clang.wants_debug_info();
        Ok(translation.ir.map(|bytes| IrText { bytes: Arc::new(bytes), hidden_lines }))
    }
}

/// One run of clang, and what came of it.
struct Attempt {
    command: ClangCommand,
    translation: Translation,
}

impl Attempt {
    fn error_count(&self) -> usize {
        self.translation.messages.iter().filter(|message| message.is_error()).count()
    }

    fn unless_bettered_by(self, other: Attempt) -> Attempt {
        if other.error_count() < self.error_count() { other } else { self }
    }
}

/// Runs clang once, and again wherever another command may mend what went wrong.
fn best_translation(
    options: &Options,
    text: &Text,
    unsaved: &Unsaved,
    mut run: impl FnMut(ClangCommand) -> Result<Attempt, Cancelled>,
) -> Result<Translation, Cancelled> {
    let device = &options.recipe.device;
    let mut best = run(ClangCommand::new(&options.clang, device))?;
    if best.translation.ir.is_none() && !options.clang.names_standard() && tries_version2(device) {
        let mut as_version2 = best.command.clone();
        as_version2.options.standard = Some("CL2.0".into());
        best = best.unless_bettered_by(run(as_version2)?);
    }
    if let Some(lenient) = best.command.overlooking_lacks(&best.translation.messages) {
        let lenient = run(lenient)?;
        best = reconciled(best, lenient, device, &mut run)?;
    }
    let Attempt { mut command, mut translation } = best;
    if let Some(arguments) = inline_bodies::remedy(text, &translation, &command.options, unsaved) {
        command.options.arguments.extend(arguments.iter().map(Into::into));
        let second = run(command)?.translation;
        if inline_bodies::is_more_complete(&second, &translation) {
            translation.ir = second.ir;
        }
    }
    Ok(translation)
}

/// Chooses between the run for the device as it is and the one that overlooked what it lacks.
fn reconciled(
    strict: Attempt,
    mut lenient: Attempt,
    device: &Device,
    run: &mut impl FnMut(ClangCommand) -> Result<Attempt, Cancelled>,
) -> Result<Attempt, Cancelled> {
    let Some(ir) = &lenient.translation.ir else { return Ok(strict.unless_bettered_by(lenient)) };
    if !device.is_portable() {
        return Ok(if lenient.command.may_have_promoted_floats(ir) { strict } else { lenient });
    }
    // `--no-fp64` alone only warns of doubles, so code that has them keeps their precision.
    if let Some(with_doubles) = lenient.command.for_code_with_doubles(ir) {
        return Ok(strict.unless_bettered_by(run(with_doubles)?));
    }
    // clang is silent about the literals that it is told to narrow.
    if lenient.command.narrows_literals() {
        let warnings = strict.translation.messages.into_iter().filter(is_of_narrowed_literal);
        lenient.translation.messages.extend(warnings);
    }
    Ok(lenient)
}

/// Whoever gives `--target-env`, or a device for which 2.0 is lowered to 1.2, may well have 2.0
/// source and not have said so.
fn tries_version2(device: &Device) -> bool {
    let has_language = device.opencl_c_versions().any(|language| language == (1, 2));
    let version = device.opencl_version();
    version.is_some_and(|version| device.is_portable() || version == (1, 2) && has_language)
}

/// Without `double`, clang reads `0.5` as a `float`, so only its warning shows the use.
fn count_narrowed_literals_as_lints(messages: &mut [ClangMessage]) {
    for message in messages {
        if is_of_narrowed_literal(message) {
            message.code = Lint::UnsupportedFp64.code();
            message.message = "the device has no `double`, so this literal is a `float`".into();
            message.notes.push("help: end it in `f`".into());
        }
    }
}

fn is_of_narrowed_literal(message: &ClangMessage) -> bool {
    !message.is_error() && message.message.starts_with("double precision constant requires")
}
