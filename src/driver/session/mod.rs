//! One input file's compiler, from its text or its source to output and located diagnostics.

mod build;
mod built_in;
mod clang;
mod front_end;
mod inline_bodies;
mod preprocess;
mod run;
mod source;

use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracing::info_span;

pub use self::build::{Build, Stats};
pub use self::preprocess::Preprocessed;
use super::files::{Text, Unsaved};
use super::formats::{self, Converter};
use super::{
    Cancelled, Canceller, Definition, Engine, Goal, Location, Optimized, Options, Resources,
};
use crate::cache::Cache;
use crate::front::opencl::Outliner;
use crate::ir::Symbol;
use crate::toolchain::Clang;

/// Compiles one input again and again, and redoes only what changed.
///
/// Each build reads the input and its headers from disk, except those that were given a text.
/// Whatever came before, its output and diagnostics are those of a fresh session.
pub struct Session {
    input: PathBuf,
    options: Options,
    unsaved: Unsaved,
    engine: Engine,
    clang: Clang,
    /// One for each way in which the source is read.
    outliners: Vec<Outliner>,
    resources: Resources,
    /// Whether nothing was compiled yet. Afterwards, memory is quicker than the cache's modules.
    is_cold: bool,
    variant: OsString,
}

impl Session {
    /// Starts the session's threads. Nothing is read yet, and `input` need not exist.
    ///
    /// # Errors
    ///
    /// If the system refuses the threads.
    pub fn open(input: impl Into<PathBuf>, options: Options) -> io::Result<Session> {
        let resources = Resources::new(options.threads, options.cache.clone())?;
        Ok(Session::with(input, options, resources, Canceller::default()))
    }

    /// A session that uses these threads and this cache, in place of those in `options`.
    #[doc(hidden)]
    pub fn with(
        input: impl Into<PathBuf>,
        options: Options,
        resources: Resources,
        canceller: Canceller,
    ) -> Session {
        Session {
            input: input.into(),
            options,
            unsaved: Unsaved::default(),
            engine: Engine::with(&resources, canceller),
            clang: Clang::default(),
            outliners: Vec::new(),
            resources,
            is_cold: true,
            variant: OsString::new(),
        }
    }

    /// Tells these builds from others of the same input, when a miss in the cache is explained.
    #[doc(hidden)]
    pub fn set_variant(&mut self, name: impl Into<OsString>) {
        self.variant = name.into();
    }

    /// Promises that the next build is the last, which then keeps less.
    pub(crate) fn build_only_once(&mut self) {
        self.engine.build_only_once();
    }

    /// The disk cache, if the session was opened with one.
    #[doc(hidden)]
    pub fn cache(&self) -> Option<&Cache> {
        self.resources.cache()
    }

    /// The file that it compiles, as it was named.
    pub fn input(&self) -> &Path {
        &self.input
    }

    /// The settings of the next build.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Changes take effect in the next build, which keeps the results that they leave valid.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// Uses `text` in place of a file on disk: the input, a header or the phase signature.
    pub fn set_text(&mut self, file: impl AsRef<Path>, text: impl Into<Vec<u8>>) {
        self.unsaved.insert(file.as_ref(), Arc::new(text.into()));
    }

    /// As [`set_text`](Session::set_text), without a copy.
    pub fn share_text(&mut self, file: impl AsRef<Path>, text: Arc<Vec<u8>>) {
        self.unsaved.insert(file.as_ref(), text);
    }

    /// Replaces a range of bytes in a file's text, starting from the disk's if it has none yet.
    /// The disk is never written.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or does not contain `range`. Nothing has changed then.
    pub fn edit(
        &mut self,
        file: impl AsRef<Path>,
        range: Range<usize>,
        replacement: impl AsRef<[u8]>,
    ) -> io::Result<()> {
        let old = self.read(file.as_ref())?;
        if old.get(range.clone()).is_none() {
            let message = format!("{range:?} is not a range of a text of {} bytes", old.len());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.set_text(
            file,
            [&old[..range.start], replacement.as_ref(), &old[range.end..]].concat(),
        );
        Ok(())
    }

    /// Forgets the text that a file was given.
    pub fn use_disk(&mut self, file: impl AsRef<Path>) {
        self.unsaved.remove(file.as_ref());
    }

    /// A handle with which any thread can stop a build, clang included.
    pub fn canceller(&self) -> Canceller {
        self.engine.canceller()
    }

    /// Compiles the input as it is now. Every problem, a missing file too, is a diagnostic.
    ///
    /// # Errors
    ///
    /// If the [`canceller`](Session::canceller) was used and has not been reset since.
    pub fn build(&mut self) -> Result<Build, Cancelled> {
        self.run(|recipe| Goal::Output(formats::writer_for(recipe)))
    }

    /// Finds the input's diagnostics, lints included, but makes no output.
    ///
    /// It does not optimise either, unless the output would be SPIR-V or for a certain LLVM. Then
    /// it goes on to find what that output cannot say.
    ///
    /// A function with an error in its IR counts as a declaration, and the others are checked.
    /// Checks and builds share their results, so they may alternate at no cost.
    ///
    /// # Errors
    ///
    /// As for [`build`](Session::build).
    pub fn check(&mut self) -> Result<Build, Cancelled> {
        self.run(|_| Goal::Diagnostics)
    }

    /// After a [`check`](Session::check), the functions that the source calls `name`.
    pub fn definitions(&self, name: &str) -> Vec<Definition> {
        self.engine.definitions(name)
    }

    /// After a [`check`](Session::check), runs the rest of the pipeline on one function and on
    /// those that it needs. `None` if the input has no valid definition of it.
    ///
    /// # Errors
    ///
    /// As for [`build`](Session::build).
    pub fn optimize(&self, function: Symbol) -> Result<Option<Optimized>, Cancelled> {
        let _span = info_span!("optimize", module = %self.input.display()).entered();
        let optimized = self.engine.optimize(function);
        self.resources.commit_cache();
        optimized
    }

    /// Uses idle time to read the headers and declarations of OpenCL C, which the next build would
    /// otherwise begin with.
    ///
    /// # Errors
    ///
    /// As for [`build`](Session::build).
    pub fn prepare(&mut self) -> Result<(), Cancelled> {
        if self.canceller().is_cancelled() {
            return Err(Cancelled);
        }
        self.outline_ahead();
        Ok(())
    }

    fn converter<'a>(&self, cache: Option<&'a Cache>) -> Converter<'a> {
        Converter { input: Location::file(&self.input), cache, canceller: self.canceller() }
    }

    fn read(&self, file: &Path) -> io::Result<Text> {
        let _span = info_span!("open").entered();
        match self.unsaved.get(file) {
            Some(text) => Ok(text.clone()),
            None => self.engine.read_file(file).map(Arc::new),
        }
    }
}
