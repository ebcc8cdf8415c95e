//! From OpenCL C to IR, through clang or the cache.

use std::sync::Arc;
use std::time::Instant;

use tracing::info_span;

use super::{Build, Session, inline_bodies};
use crate::cache::{Cache, Key};
use crate::driver::cached::translation;
use crate::driver::files::Text;
use crate::driver::locate::Locator;
use crate::driver::{Cancelled, IrText};
use crate::toolchain::{ClangMessage, ClangOptions, Stopped};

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
        let mut options = self.options.clang.clone();
        let canceller = self.engine.canceller();
        let mut run = |options: &ClangOptions| {
            let (stop, unsaved) = (|| canceller.is_cancelled(), unsaved.list());
            let mut translate = || self.clang.translate(&self.input, options, &unsaved, &stop);
            let lookup = cache.filter(|_| unsaved.is_empty()).and_then(|(cache, clang)| {
                Some((cache, translation::key(clang, options, &self.input, text)?))
            });
            match lookup {
                Some((cache, key)) => translation::get_or(cache, key, translate),
                None => translate(),
            }
            .map_err(|Stopped| Cancelled)
        };
        let mut translation = run(&options)?;
        // Whoever asks for a lowering to 1.2 may well have 2.0 source, and not have said so.
        if translation.ir.is_none()
            && !options.names_standard()
            && self.options.recipe.lowering.target_env.is_some()
        {
            let as_version2 = ClangOptions { standard: Some("CL2.0".into()), ..options.clone() };
            let second = run(&as_version2)?;
            let errors = |messages: &[ClangMessage]| {
                messages.iter().filter(|message| message.is_error()).count()
            };
            if errors(&second.messages) < errors(&translation.messages) {
                translation = second;
                options = as_version2;
            }
        }
        if let Some(arguments) = inline_bodies::remedy(text, &translation, &options, &unsaved) {
            options.arguments.extend(arguments.iter().map(Into::into));
            let second = run(&options)?;
            if inline_bodies::is_more_complete(&second, &translation) {
                translation.ir = second.ir;
            }
        }
        build.stats.frontend = started.elapsed();
        locator.spell_as(&translation.dependencies.read);
        build.diagnostics.extend(translation.messages.into_iter().map(|m| locator.of_clang(m)));
        build.dependencies.read.extend(translation.dependencies.read);
        build.dependencies.sought.extend(translation.dependencies.sought);
        let hidden_lines = !options.wants_debug_info();
        Ok(translation.ir.map(|bytes| IrText { bytes: Arc::new(bytes), hidden_lines }))
    }
}
