//! From OpenCL C to its outline, through the built-in front end.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Build, Session};
use crate::driver::files::{Text, Unsaved, normalized};
use crate::driver::locate::Locator;
use crate::driver::{Location, fork, input};
use crate::front::opencl::{Files, Unit};
use crate::toolchain::ClangCommand;

/// The disk, but for the texts that stand in for files.
struct Disk<'a>(&'a Unsaved);

impl Files for Disk<'_> {
    fn read(&self, path: &Path) -> Option<Text> {
        // A device or a pipe might never end.
        let from_disk = || Some(std::fs::read(Some(path).filter(|it| it.is_file())?).ok()?.into());
        self.0.get(path).cloned().or_else(from_disk).map(input::without_utf16)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| normalized(path))
    }
}

impl Session {
    /// `None` if the options are not for this front end, which the build's diagnostics then say.
    pub(super) fn outline(
        &mut self,
        text: &Text,
        locator: &mut Locator,
        build: &mut Build,
    ) -> Option<Unit> {
        let started = Instant::now();
        let command = ClangCommand::new(&self.options.clang, &self.options.recipe.device);
        let settings = match command.built_in_settings() {
            Ok(settings) => settings,
            Err(error) => {
                build.diagnostics.push(error.map_places(|_| Location::file(&self.input)));
                return None;
            }
        };
        // The caller's stack may be too small for the deepest nesting.
        let unit = fork::install(&self.resources.pool, || {
            self.outliner.unit(&self.input, text.clone(), &settings, &Disk(&self.unsaved))
        });
        for (path, text) in unit.files() {
            match text {
                Some(text) => {
                    locator.quote_from(path, text);
                    build.dependencies.read.insert(path.clone());
                }
                None => _ = build.dependencies.sought.insert(path.clone()),
            }
        }
        build.stats.frontend = started.elapsed();
        Some(unit)
    }
}
