//! Preprocessing OpenCL C, and going no further.

use super::built_in::{Disk, note_files};
use super::clang::take_apart;
use super::front_end::Chosen;
use super::{Build, Session};
use crate::driver::files::Text;
use crate::driver::locate::Locator;
use crate::driver::workers::CurrentPool;
use crate::driver::{Cancelled, fork};
use crate::front::opencl::{self, ReadingChooser, Settings};
use crate::toolchain::{ClangCommand, Stage, Stopped};

/// What `-E` gives.
pub struct Preprocessed {
    /// With line markers. `None` if any diagnostic is an error.
    pub text: Option<Vec<u8>>,
    /// The diagnostics and the dependencies. It has no output.
    pub build: Build,
}

impl Session {
    /// Obeys the input's directives and expands its macros, whatever the file is called.
    pub(crate) fn preprocess(&mut self) -> Result<Preprocessed, Cancelled> {
        let mut build = Build { diagnostics: self.options.warnings.clone(), ..Build::default() };
        let mut texts = self.unsaved.clone();
        let Some(source) = self.load(&self.input, &mut texts, &mut build) else {
            return Ok(Preprocessed { text: None, build });
        };
        let input = self.input.clone();
        let mut locator = Locator::new(&input, &texts);
        let text = match self.choose_front_end() {
            Ok(Chosen::BuiltIn(settings)) => {
                self.preprocess_built_in(source, &settings, &mut locator, &mut build)
            }
            Ok(Chosen::Clang(command)) => {
                self.preprocess_with_clang(&source, &command, &mut locator, &mut build)?
            }
            Err(error) => {
                build.diagnostics.push(*error);
                None
            }
        };
        Ok(Preprocessed { text, build })
    }

    fn preprocess_built_in(
        &mut self,
        source: Text,
        all_settings: &[Settings],
        locator: &mut Locator,
        build: &mut Build,
    ) -> Option<Vec<u8>> {
        // The macros must be those of the reading that a build would take.
        let mut chosen = 0;
        if all_settings.len() > 1 {
            let readings = self.outline(&source, all_settings, locator, build);
            let choose = || ReadingChooser::default().choose(&readings, false, &CurrentPool);
            (chosen, _) = fork::install(&self.resources.pool, choose);
        }
        let settings = &all_settings[chosen];
        let disk = Disk(&self.unsaved);
        let input = &self.input;
        // The caller's stack may be too small for the deepest nesting.
        let printed = fork::install(&self.resources.pool, || {
            opencl::print_preprocessed(input, source, settings, &disk)
        });
        let tried = printed.files.iter().map(|(path, text)| (path, text.as_ref()));
        note_files(tried, locator, &mut build.dependencies);
        let is_valid = !printed.reports.iter().any(|report| report.is_error());
        build.diagnostics.extend(printed.reports.into_iter().map(|it| locator.in_source(it)));
        is_valid.then_some(printed.text)
    }

    fn preprocess_with_clang(
        &mut self,
        source: &Text,
        command: &ClangCommand,
        locator: &mut Locator,
        build: &mut Build,
    ) -> Result<Option<Vec<u8>>, Cancelled> {
        let unsaved = self.texts_for_clang(source);
        let canceller = self.canceller();
        let stop = || canceller.is_cancelled();
        let mut run = |command: &ClangCommand, stage| {
            let result = self.clang.translate(&self.input, command, stage, &unsaved.list(), &stop);
            result.map_err(|Stopped| Cancelled)
        };
        // The macros must be those of the version that a build would take.
        let mut chosen = command.clone();
        if let Some(as_version2) = command.as_version2() {
            let errors = run(command, Stage::Compile)?.error_count();
            if errors > 0 && run(&as_version2, Stage::Compile)?.error_count() < errors {
                chosen = as_version2;
            }
        }
        let translation = run(&chosen, Stage::Preprocess)?;
        Ok(take_apart(translation, locator, build))
    }
}
