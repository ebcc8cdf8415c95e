//! Checking a document, by itself or through a source that includes it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Checked, Kind, Worker, fault};
use crate::config::Configured;
use crate::driver::{Cancelled, Language, Located, Options, Session, normalized};
use crate::lsp::{includers, opencl};

impl Worker {
    pub(super) fn check(&mut self) -> Result<Checked, Cancelled> {
        let (path, kind) = (self.setup.path.clone(), self.setup.kind);
        if kind == Kind::Ir {
            return self.check_input(&path);
        }
        let mut includers = self.snapshot.includers.clone();
        if let Some(last) = self.includer.clone() {
            let is_open = includers.contains(&last);
            includers.retain(|includer| *includer != last);
            includers.insert(if is_open { 0 } else { includers.len() }, last);
        }
        for includer in includers {
            if let Some(checked) = self.check_through(includer)? {
                return Ok(checked);
            }
        }
        if self.guesses.is_none() {
            let is_source = Language::of_path(&path).is_some()
                && self.text(&path).is_some_and(|text| opencl::has_kernel(&text));
            let search = || includers::guess(&path, &self.setup.folders);
            self.guesses = Some(if is_source { Vec::new() } else { search() });
        }
        while let Some(guess) = self.guesses.iter().flatten().next().cloned() {
            if let Some(checked) = self.check_through(guess)? {
                return Ok(checked);
            }
            self.guesses.iter_mut().for_each(|guesses| _ = guesses.remove(0));
        }
        if kind == Kind::Header {
            self.session = None;
            return Ok(self.nothing(&path));
        }
        self.check_input(&path)
    }

    /// `None` if `includer` turns out not to include the document.
    fn check_through(&mut self, includer: PathBuf) -> Result<Option<Checked>, Cancelled> {
        let checked = self.check_input(&includer)?;
        let is_unconfigured = self.configured.as_ref().is_some_and(|c| c.1.options.is_err());
        let counts = is_unconfigured || checked.read.contains(&self.setup.path);
        self.includer = counts.then_some(includer);
        Ok(counts.then_some(checked))
    }

    fn check_input(&mut self, input: &Path) -> Result<Checked, Cancelled> {
        let (mut checked, started) = (self.nothing(input), SystemTime::now());
        self.configured.take_if(|configured| configured.0 != input);
        self.session.take_if(|session| session.input() != input);
        let is_new = self.configured.is_none();
        let configure = || (input.to_owned(), (self.setup.configure)(input));
        let (_, Configured { options, files }) = self.configured.get_or_insert_with(configure);
        let settings: Vec<PathBuf> = files.paths().map(normalized).collect();
        let options = options.clone();
        if is_new {
            // Now, as the check may be cancelled.
            self.stamps.add(settings.iter().cloned(), started);
        }
        match options.and_then(|options| self.open(input, options)) {
            Ok(session) => {
                let build = session.check()?;
                checked.read = build.dependencies.read.iter().map(|p| normalized(p)).collect();
                checked.sought = build.dependencies.sought.iter().map(|p| normalized(p)).collect();
                (checked.diagnostics, checked.parsed) = (build.diagnostics, build.stats.parsed);
            }
            Err(errors) => (checked.diagnostics, self.session) = (errors, None),
        }
        let is_on_disk = |path: &&PathBuf| self.snapshot.texts.iter().all(|open| open.0 != **path);
        let sources = checked.read.iter().chain(&checked.sought).filter(is_on_disk).cloned();
        self.stamps.follow(sources.chain(settings), started);
        Ok(checked)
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
