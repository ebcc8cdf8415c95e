//! The files that a build's results go to.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::console::Console;
use super::errors::{Fallible, Role, check_distinct, unwritable, wrong_call};
use super::output::{self, Replaced, Staged};
use crate::driver::{Build, Format, Located, Location, Options, Session};
use crate::report;

pub struct Results {
    pub module: PathBuf,
    pub signature: Option<PathBuf>,
    pub reflection: Option<PathBuf>,
    pub stats: Option<PathBuf>,
}

impl Results {
    /// Refuses to write over an input, or two things to one place. `profiled` are written too.
    pub fn check(&self, input: &PathBuf, options: &Options, profiled: &[Role]) -> Fallible<()> {
        let others = [&[("the reflection", self.reflection.as_ref())], profiled].concat();
        check_streams(&self.module, options.format, &others)?;
        // A phase signature may be read and then written back.
        let old_signature = options.phase_signature.as_ref().filter(|old| {
            self.signature.as_ref().is_none_or(|new| !output::is_same_file(old, new))
        });
        let read = [("the input", Some(input)), ("the phase signature", old_signature)];
        let stats = [("the statistics", self.stats.as_ref())];
        check_distinct(&[&read[..], &self.replaced(), &stats, profiled].concat(), read.len())
    }

    fn replaced(&self) -> [Role<'_>; 3] {
        [
            ("the output", Some(&self.module)),
            ("the reflection", self.reflection.as_ref()),
            ("the phase signature", self.signature.as_ref()),
        ]
    }

    /// Replaces no file unless all can be written.
    pub fn write(
        &self,
        session: &Session,
        build: &Build,
        console: Console,
    ) -> Fallible<Vec<Replaced>> {
        let Some(text) = &build.output else { return Ok(Vec::new()) };
        let _span = tracing::info_span!("write").entered();
        self.check_headers(session, build)?;
        let module = output::stage(&self.module, &|out| text.write_to(out))
            .map_err(|error| unwritable(&self.module, error))?;
        // The signature goes first: a coarse phase whose writes were folded is useless without it.
        let signature = match (&self.signature, &build.phase_signature) {
            (Some(path), Some(signature)) => stage_text(path, &signature.to_text())?,
            (Some(path), None) => {
                console.report(&[no_signature(session.input(), path)]);
                None
            }
            (None, _) => None,
        };
        // So does the reflection, for whoever loads the module as soon as it changes.
        let reflection = match &self.reflection {
            Some(path) => stage_text(path, &text.reflection().to_json())?,
            None => None,
        };
        let staged = signature.into_iter().chain(reflection).chain([(&*self.module, module)]);
        staged.map(|(path, file)| file.commit().map_err(|error| unwritable(path, error))).collect()
    }

    /// Appends the build's statistics.
    pub fn log(&self, build: &Build, is_ok: bool, time: Duration) -> Fallible<()> {
        let Some(path) = &self.stats else { return Ok(()) };
        if build.dependencies.read.iter().any(|file| output::is_same_file(file, path)) {
            return Err(unwritable(path, "the build reads it"));
        }
        output::append_line(path, &report::stats_line(is_ok, &build.stats, time))
            .map_err(|error| unwritable(path, error))
    }

    /// Which headers the input includes is known only after a build.
    fn check_headers(&self, session: &Session, build: &Build) -> Fallible<()> {
        let signature = session.options().phase_signature.as_ref();
        let is_header = |file: &&PathBuf| *file != session.input() && Some(*file) != signature;
        build.dependencies.read.iter().filter(is_header).try_for_each(|header| {
            check_distinct(
                &[&[("an included file", Some(header))][..], &self.replaced()].concat(),
                1,
            )
        })
    }
}

fn no_signature(input: &Path, path: &Path) -> Located {
    let message = format!("`{}` was not written", path.display());
    Located::warning("no-phase-signature", Location::file(input), message)
        .note("the module has no coarse phase, or the cross-phase pass did not run")
}

fn check_streams(output: &Path, format: Format, others: &[Role]) -> Fallible<()> {
    let shares = |path: &PathBuf| output::is_stdout(output) && output::is_stdout(path);
    let message = if format != Format::Ir && output::is_terminal(output) {
        "binary output is not written to a terminal".into()
    } else if let Some((role, _)) = others.iter().find(|other| other.1.is_some_and(shares)) {
        format!("the output and {role} cannot both go to standard output")
    } else {
        return Ok(());
    };
    let error = wrong_call(output, message);
    Err(error.help("name a file with `-o`").into())
}

fn stage_text<'a>(path: &'a Path, text: &str) -> Fallible<Option<(&'a Path, Staged)>> {
    let staged =
        output::stage_if_changed(path, text.as_bytes()).map_err(|error| unwritable(path, error))?;
    Ok(staged.map(|staged| (path, staged)))
}
