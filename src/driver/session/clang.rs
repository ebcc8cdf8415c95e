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
use crate::driver::{Cancelled, IrText};
use crate::lints::Lint;
use crate::toolchain::{ClangCommand, ClangMessage, Stage, Stopped, Translation};

impl Session {
    pub(super) fn clang_identity(&mut self) -> Result<Option<Key>, Cancelled> {
        let canceller = self.engine.canceller();
        let identity = self.clang.identity(&self.options.clang, &|| canceller.is_cancelled());
        Ok(identity.map_err(|Stopped| Cancelled)?.map(Key))
    }

    pub(super) fn translate(
        &mut self,
        text: &Text,
        command: ClangCommand,
        cache: Option<(&Cache, Key)>,
        locator: &mut Locator,
        build: &mut Build,
    ) -> Result<Option<IrText>, Cancelled> {
        let _span = info_span!("clang").entered();
        let started = Instant::now();
        let unsaved = self.texts_for_clang(text);
        let canceller = self.engine.canceller();
        let run = |command: ClangCommand| {
            let (stop, unsaved) = (|| canceller.is_cancelled(), unsaved.list());
            let mut translate =
                || self.clang.translate(&self.input, &command, Stage::Compile, &unsaved, &stop);
            let lookup = cache.filter(|_| unsaved.is_empty()).and_then(|(cache, clang)| {
                Some((cache, translation::key(clang, &command, &self.input, text)?))
            });
            let translation = match lookup {
                Some((cache, key)) => translation::get_or(cache, key, translate),
                None => translate(),
            };
            Ok(Attempt { translation: translation.map_err(|Stopped| Cancelled)?, command })
        };
        let mut translation =
            best_translation(command, &self.options.recipe.device, text, &unsaved, run)?;
        if self.options.lints.enabled {
            count_narrowed_literals_as_lints(&mut translation.messages);
        }
        build.stats.frontend = started.elapsed();
        let ir = take_apart(translation, locator, build);
        let hidden_lines = !self.options.clang.wants_debug_info();
        Ok(ir.map(|bytes| IrText { bytes: Arc::new(bytes), hidden_lines }))
    }

    /// Those that clang cannot get from the disk. `text` is the input's.
    pub(super) fn texts_for_clang(&self, text: &Text) -> Unsaved {
        let mut unsaved = self.unsaved.clone();
        if !self.input.is_file() {
            // A pipe cannot be read a second time.
            unsaved.insert(&self.input, text.clone());
        }
        unsaved
    }
}

/// Adds what clang said and what it read to a build's, and returns what it wrote.
pub(super) fn take_apart(
    translation: Translation,
    locator: &mut Locator,
    build: &mut Build,
) -> Option<Vec<u8>> {
    locator.spell_as(&translation.dependencies.read);
    build.diagnostics.extend(translation.messages.into_iter().map(|it| locator.of_clang(it)));
    build.dependencies.read.extend(translation.dependencies.read);
    build.dependencies.sought.extend(translation.dependencies.sought);
    translation.ir
}

/// One run of clang, and what came of it.
struct Attempt {
    command: ClangCommand,
    translation: Translation,
}

impl Attempt {
    fn unless_bettered_by(self, other: Attempt) -> Attempt {
        if other.translation.error_count() < self.translation.error_count() { other } else { self }
    }
}

/// Runs clang once, and again wherever another command may mend what went wrong.
fn best_translation(
    command: ClangCommand,
    device: &Device,
    text: &Text,
    unsaved: &Unsaved,
    mut run: impl FnMut(ClangCommand) -> Result<Attempt, Cancelled>,
) -> Result<Translation, Cancelled> {
    let mut best = run(command)?;
    if best.translation.ir.is_none()
        && let Some(as_version2) = best.command.as_version2()
    {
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
