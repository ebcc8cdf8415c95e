//! Checking a document, by itself or through a source that includes it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::messages::{Checked, Kind};
use super::{InputSettings, Worker, fault};
use crate::config::Configured;
use crate::driver::{Cancelled, Language, Located, Location, Options, Session, normalized};
use crate::lsp::{includers, opencl};

impl Worker {
    pub(super) fn check(&mut self) -> Result<Checked, Cancelled> {
        let path = self.setup.path.clone();
        if self.setup.kind == Kind::Ir {
            return self.check_input(&path);
        }
        for includer in self.known_includers() {
            if let Some(checked) = self.check_through(includer)? {
                return Ok(checked);
            }
        }
        // A guess is dropped only once it has failed, as a check may be cancelled.
        while let Some(guess) = self.guesses().front().cloned() {
            if let Some(checked) = self.check_through(guess)? {
                return Ok(checked);
            }
            self.guesses().pop_front();
        }
        if self.setup.kind == Kind::Header {
            self.session = None;
            return Ok(self.nothing(&path));
        }
        self.check_input(&path)
    }

    /// The open sources that include the document, and the one that did last time. That one comes
    /// first if it is open, as the session is its own, and otherwise last.
    fn known_includers(&self) -> Vec<PathBuf> {
        let mut includers = self.snapshot.includers.clone();
        if let Some(last) = &self.includer {
            match includers.iter().position(|open| open == last) {
                Some(index) => includers[..=index].rotate_right(1),
                None => includers.push(last.clone()),
            }
        }
        includers
    }

    /// The sources on disk that are still to be tried. They are searched for once.
    fn guesses(&mut self) -> &mut VecDeque<PathBuf> {
        let guesses = self.guesses.take().unwrap_or_else(|| {
            let path = &self.setup.path;
            let is_source = Language::of_path(path).is_some()
                && self.text(path).is_some_and(|text| opencl::has_kernel(&text));
            if is_source {
                VecDeque::new()
            } else {
                includers::guess(path, &self.setup.folders).into()
            }
        });
        self.guesses.insert(guesses)
    }

    /// `None` if `includer` turns out not to include the document.
    fn check_through(&mut self, includer: PathBuf) -> Result<Option<Checked>, Cancelled> {
        let checked = self.check_input(&includer)?;
        // With broken settings it cannot be known, and their errors are worth showing.
        let is_unconfigured =
            self.settings.as_ref().is_some_and(|it| it.configured.options.is_err());
        if !is_unconfigured && !checked.read.contains(&self.setup.path) {
            self.includer = None;
            return Ok(None);
        }
        self.includer = Some(includer);
        Ok(Some(checked))
    }

    fn check_input(&mut self, input: &Path) -> Result<Checked, Cancelled> {
        let started = SystemTime::now();
        let mut checked = self.nothing(input);
        self.session.take_if(|session| session.input() != input);
        let configured = self.configure(input, started);
        let settings: Vec<PathBuf> = configured.files.paths().map(normalized).collect();
        let options = configured.options.clone();
        match options.and_then(|options| self.open(input, options)) {
            Ok(session) => {
                let build = session.check()?;
                checked.read = build.dependencies.read.iter().map(|p| normalized(p)).collect();
                checked.sought = build.dependencies.sought.iter().map(|p| normalized(p)).collect();
                // An editor marks the text that it shows, whatever `#line` calls that.
                let as_physical = |found: Located| found.map_places(Location::into_physical);
                checked.diagnostics = build.diagnostics.into_iter().map(as_physical).collect();
                checked.parsed = build.stats.parsed;
            }
            Err(errors) => {
                checked.diagnostics = errors;
                self.session = None;
            }
        }
        let is_on_disk = |path: &&PathBuf| !self.snapshot.texts.contains_key(*path);
        let sources = checked.read.iter().chain(&checked.sought).filter(is_on_disk).cloned();
        self.stamps.follow(sources.chain(settings), started);
        Ok(checked)
    }

    /// The options for `input`, which are kept until one of their files changes.
    fn configure(&mut self, input: &Path, started: SystemTime) -> &Configured {
        self.settings.take_if(|settings| settings.input != input);
        let settings = self.settings.get_or_insert_with(|| {
            let configured = (self.setup.configure)(input);
            // Now, as the check may be cancelled.
            self.stamps.add(configured.files.paths().map(normalized), started);
            InputSettings { input: input.to_owned(), configured }
        });
        &settings.configured
    }

    fn open(&mut self, input: &Path, mut options: Options) -> Result<&mut Session, Vec<Located>> {
        let is_ir = self.setup.kind == Kind::Ir;
        options.language = Some(if is_ir { Language::Ir } else { Language::OpenClC });
        if Language::of_path(input).is_none() {
            options.clang.arguments.push("-Wno-pragma-once-outside-header".into());
        }
        let mut session = match self.session.take() {
            Some(session) => session,
            None => {
                let session = Session::open(input, options.clone()).map_err(|error| {
                    vec![fault(input, &format!("cannot start threads: {error}"))]
                })?;
                // The server's handle must reach the new session, with any interrupt that is due.
                let mut canceller = self.canceller.lock();
                if std::mem::replace(&mut *canceller, session.canceller()).is_cancelled() {
                    canceller.cancel();
                }
                session
            }
        };
        *session.options_mut() = options;
        for (path, text) in &self.snapshot.texts {
            session.share_text(path, text.clone());
        }
        Ok(self.session.insert(session))
    }
}
