//! From OpenCL C to its outline, through the built-in front end.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::front_end::Chosen;
use super::{Build, Session};
use crate::driver::files::{Text, Unsaved, normalized};
use crate::driver::locate::Locator;
use crate::driver::{Dependencies, Language, fork, input};
use crate::front::opencl::{Files, Outliner, Readings, Settings};

/// The disk, but for the texts that stand in for files.
pub(super) struct Disk<'a>(pub &'a Unsaved);

impl Files for Disk<'_> {
    fn read(&self, path: &Path, expected: Option<&Text>) -> Option<Text> {
        let from_disk = || input::read_header(path, expected).ok();
        self.0.get(path).cloned().or_else(from_disk).map(input::without_utf16)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| normalized(path))
    }
}

impl Session {
    /// The source's outline for each of the `settings`.
    pub(super) fn outline(
        &mut self,
        text: &Text,
        settings: &[Settings],
        locator: &mut Locator,
        build: &mut Build,
    ) -> Readings {
        let started = Instant::now();
        let readings = self.readings(text, settings);
        for unit in readings.units() {
            note_files(unit.files(), locator, &mut build.dependencies);
        }
        build.stats.frontend = started.elapsed();
        readings
    }

    /// Leaves the outliners as a build would. What goes wrong is for that build to report.
    pub(super) fn outline_ahead(&mut self) {
        // A pipe cannot be read a second time.
        let text = Disk(&self.unsaved).read(&self.input, None);
        if let Some(text) = text.filter(|text| self.language(text) == Some(Language::OpenClC))
            && let Ok(Chosen::BuiltIn(settings)) = self.choose_front_end()
        {
            self.readings(&text, &settings);
        }
    }

    fn readings(&mut self, text: &Text, settings: &[Settings]) -> Readings {
        let new = || Outliner::new(self.resources.shared_work.clone(), self.engine.builds_once());
        self.outliners.resize_with(settings.len(), new);
        let disk = Disk(&self.unsaved);
        let outline = || {
            let mut units = Vec::new();
            for (outliner, settings) in self.outliners.iter_mut().zip(settings) {
                units.push(outliner.unit(&self.input, text.clone(), settings, &disk));
            }
            Readings::new(units)
        };
        let has_idle_thread = self.resources.threads() > 1;
        let prepare = || {
            if has_idle_thread {
                self.engine.make_first_database();
            }
        };
        // The caller's stack may be too small for the deepest nesting.
        fork::install(&self.resources.pool, || fork::beside(outline, prepare))
    }
}

/// Makes a build depend on the paths that the front end tried, and quote what it read there.
pub(super) fn note_files<'a>(
    tried: impl Iterator<Item = (&'a PathBuf, Option<&'a Text>)>,
    locator: &mut Locator,
    dependencies: &mut Dependencies,
) {
    for (path, text) in tried {
        match text {
            Some(text) => {
                locator.quote_from(path, text);
                dependencies.read.insert(path.clone());
            }
            None => _ = dependencies.sought.insert(path.clone()),
        }
    }
}
