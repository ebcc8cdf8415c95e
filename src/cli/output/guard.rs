//! The one check that every written file passes.
//!
//! A file is refused if this run reads it or writes something else to it, under any name, or if it
//! [looks like](super::product) a source, a header or a setting. The check runs when a file is
//! claimed, so that a wrong call fails before any work, and again at each write, as only a build
//! shows which headers there are.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::destination::{self, FileId, resolved};
use super::product::{Objection, Occupant, Product};
use super::staging::{self, Contents, Draft, Replaced};
use crate::cli::errors::{Fallible, unwritable, wrong_call};
use crate::cli::streams::{DASH, STDIN, is_stdout};
use crate::config::Config;
use crate::driver::{Build, Located};

/// Knows the files that one run reads and writes. Clones share that.
#[derive(Clone, Default)]
pub struct Guard(Arc<Mutex<Ledger>>);

#[derive(Default)]
struct Ledger {
    read: FxHashMap<FileId, Protected>,
    /// What goes to each file, by its resolved name. Hard links do not count here: replacing one
    /// leaves the other, and tools that save space link equal outputs.
    claimed: BTreeMap<PathBuf, String>,
}

#[derive(Clone)]
struct Protected {
    reading: Reading,
    path: PathBuf,
}

/// What a run reads a file as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Input,
    Header,
    Settings,
    PhaseSignature,
}

impl Protected {
    fn describe(&self) -> String {
        let path = self.path.display();
        match self.reading {
            Reading::Input => format!("the input `{path}`"),
            Reading::Header => format!("an included file, `{path}`"),
            Reading::Settings => format!("the settings in `{path}`"),
            Reading::PhaseSignature => format!("the phase signature `{path}`"),
        }
    }
}

impl Guard {
    /// Keeps a file, which need not exist yet, from being written. Its first reading counts.
    pub fn protect(&self, reading: Reading, path: &Path) {
        // The shell may have opened a file for it.
        let path = if path == Path::new(STDIN) { Path::new("/dev/stdin") } else { path };
        let Some(id) = FileId::of(path) else { return };
        let known = self.protected(&id);
        if known.is_none() {
            self.0.lock().read.insert(id, Protected { reading, path: path.to_owned() });
        }
    }

    pub fn protect_settings(&self, config: &Config) {
        for file in &config.files().read {
            self.protect(Reading::Settings, file);
        }
    }

    /// Protects what a build read, whether it failed, ran or came from a cache.
    pub fn protect_headers(&self, build: &Build) {
        for file in &build.dependencies.read {
            self.protect(Reading::Header, file);
        }
    }

    /// Reserves `path` for one product.
    pub fn claim(&self, product: Product, path: &Path) -> Fallible<OutputFile> {
        self.claim_as(product, path, format!("{} `{}`", product.role(), path.display()))
    }

    /// The same for an option that may be absent.
    pub fn claim_if_given(
        &self,
        product: Product,
        path: Option<&Path>,
    ) -> Fallible<Option<OutputFile>> {
        path.map(|path| self.claim(product, path)).transpose()
    }

    /// The same, where messages say `title` for what is written.
    pub fn claim_as(&self, product: Product, path: &Path, title: String) -> Fallible<OutputFile> {
        let mut file = OutputFile {
            guard: self.clone(),
            product,
            path: path.to_owned(),
            title,
            occupant: Occupant::Replaceable,
        };
        let target = resolved(path);
        file.occupant = file.check_target(target.as_deref())?;
        if let Some(target) = target {
            let mut ledger = self.0.lock();
            if let Some(earlier) = ledger.claimed.get(&target) {
                return Err(file.would_overwrite(earlier).into());
            }
            ledger.claimed.insert(target, file.title.clone());
        }
        Ok(file)
    }

    /// An error for each file that stands where a claimed one needs a folder.
    pub fn blocked_folders(&self) -> Vec<Located> {
        let claimed = self.0.lock().claimed.clone();
        let mut seen = BTreeSet::new();
        let mut errors = Vec::new();
        for (file, title) in &claimed {
            for folder in file.ancestors().skip(1) {
                if !seen.insert(folder) {
                    break;
                }
                let read = || Some(self.protected(&FileId::of(folder)?)?.describe());
                if let Some(other) = claimed.get(folder).cloned().or_else(read) {
                    let message = format!("{title} needs a folder in place of {other}");
                    errors.push(wrong_call(folder, message));
                }
            }
        }
        errors
    }

    fn protected(&self, id: &FileId) -> Option<Protected> {
        let known = self.0.lock().read.get(id).cloned()?;
        // An editor saves by replacing the file, and the system then reuses its inode.
        let is_current =
            matches!(id, FileId::Name(_)) || FileId::of(&known.path).as_ref() == Some(id);
        is_current.then_some(known)
    }
}

/// Leave to write one file or stream.
#[derive(Clone)]
pub struct OutputFile {
    guard: Guard,
    product: Product,
    path: PathBuf,
    title: String,
    occupant: Occupant,
}

/// New contents for a file, written but not yet in place. Dropping them leaves the old file alone.
pub struct StagedFile {
    file: OutputFile,
    /// `None` if nothing is left to do.
    draft: Option<Draft>,
    /// It was checked before the builds ran, when their headers were not known.
    is_early: bool,
}

impl OutputFile {
    /// As the user named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn product(&self) -> Product {
        self.product
    }

    /// What was there when it was claimed.
    pub fn occupant(&self) -> Occupant {
        self.occupant
    }

    pub fn is_stdout(&self) -> bool {
        is_stdout(&self.path)
    }

    pub fn is_terminal(&self) -> bool {
        destination::is_terminal(&self.path)
    }

    /// Replaces the file atomically.
    pub fn write(&self, contents: Contents) -> Fallible<Replaced> {
        self.stage(contents)?.commit()
    }

    /// Writes beside the file. A stream is written at once.
    pub fn stage(&self, contents: Contents) -> Fallible<StagedFile> {
        self.check()?;
        let draft = staging::stage(&self.path, contents).map_err(|error| self.unwritable(error))?;
        Ok(StagedFile { file: self.clone(), draft, is_early: false })
    }

    /// Like [`stage`](Self::stage), but `None` if the file has those bytes already: rewriting it
    /// would wake whoever watches it.
    pub fn stage_if_changed(&self, bytes: &[u8]) -> Fallible<Option<StagedFile>> {
        if self.holds(bytes) {
            return Ok(None);
        }
        self.stage(&|out| out.write_all(bytes)).map(Some)
    }

    /// Whether it is a plain file that has just those bytes.
    pub fn holds(&self, bytes: &[u8]) -> bool {
        self.path.metadata().is_ok_and(|old| old.len() == bytes.len() as u64)
            && destination::is_replaceable(&self.path)
            && fs::read(&self.path).is_ok_and(|old| old == bytes)
    }

    /// Adds a line. A file gets all of it or none.
    pub fn append_line(&self, line: &str) -> Fallible<()> {
        self.check()?;
        staging::append_line(&self.path, line).map_err(|error| self.unwritable(error))
    }

    /// Opens the file, to be written while the builds run. If it could be one of their headers, the
    /// old contents stay until the [`StagedFile`] is committed.
    pub fn open(&self) -> Fallible<(File, StagedFile)> {
        let occupant = self.check()?;
        let open = || match resolved(&self.path) {
            Some(target) if occupant != Occupant::Replaceable => {
                let draft = Draft::beside(target)?;
                Ok((draft.file().try_clone()?, Some(draft)))
            }
            _ => Ok((File::create(&self.path)?, None)),
        };
        let (opened, draft) = open().map_err(|error| self.unwritable(error))?;
        Ok((opened, StagedFile { file: self.clone(), draft, is_early: true }))
    }

    /// The error for a run that cannot rule out that the file is a header.
    pub fn could_be_a_header(&self) -> Box<Located> {
        let message = format!("`{}`, which is no {}", self.path.display(), self.product.noun());
        let error = self.would_overwrite(&message);
        let error = error.note("a source that was not read in this run may include it");
        error.help("remove it if you do not need it").into()
    }

    fn check(&self) -> Fallible<Occupant> {
        self.check_target(resolved(&self.path).as_deref())
    }

    /// `target` is the resolved name, which a stream does not have.
    fn check_target(&self, target: Option<&Path>) -> Fallible<Occupant> {
        // `new/../k.cl` leads to a file only once its folder is made, but its target does now.
        let existing = match target {
            Some(target) => FileId::of(target),
            None if self.path == Path::new(DASH) => None,
            None => FileId::of(&self.path),
        };
        let ids = existing.into_iter().chain(target.map(|name| FileId::Name(name.to_owned())));
        for protected in ids.filter_map(|id| self.guard.protected(&id)) {
            // A phase signature may be read and then written back.
            let is_update = protected.reading == Reading::PhaseSignature
                && self.product == Product::PhaseSignature;
            if !is_update {
                return Err(self.would_overwrite(&protected.describe()).into());
            }
        }
        let Some(target) = target else { return Ok(Occupant::Replaceable) };
        self.product.judge(&self.path, target).map_err(|objection| self.refusal(objection).into())
    }

    fn refusal(&self, Objection { seems, evidence }: Objection) -> Located {
        if !self.path.exists() {
            let message = format!("{} would be taken for {seems}", self.title);
            return wrong_call(&self.path, message).help("give it another name");
        }
        self.would_overwrite(&format!("{seems}, which is no {}", self.product.noun()))
            .note(format!("respin judges `{}` by {evidence}", self.path.display()))
            .help("name another file")
    }

    fn would_overwrite(&self, other: &str) -> Located {
        wrong_call(&self.path, format!("{} would overwrite {other}", self.title))
    }

    fn unwritable(&self, error: io::Error) -> Box<Located> {
        unwritable(&self.path, error)
    }
}

impl StagedFile {
    pub fn commit(self) -> Fallible<Replaced> {
        let Some(draft) = self.draft else { return Ok(Replaced::default()) };
        if self.is_early {
            self.file.check()?;
        }
        draft.commit().map_err(|error| self.file.unwritable(error))
    }
}
