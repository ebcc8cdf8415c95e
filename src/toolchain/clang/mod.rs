//! Turning OpenCL C into IR on which no pass has run.

mod built_in;
mod command;
mod job;
mod lacks;
mod options;
mod repeatable;

use std::path::{Path, PathBuf};

pub use self::built_in::Refusal;
pub use self::command::ClangCommand;
use self::job::{Failure, Job};
pub use self::job::{Stage, Translation};
pub use self::options::ClangOptions;
pub use self::repeatable::is_repeatable;
use super::{CLANG_ARGUMENT, CLANG_FAILED, ClangMessage, Stopped, find, path_from_bytes};

/// Runs clang, and remembers where it is.
#[derive(Default)]
pub struct Clang {
    found: Option<Found>,
}

struct Found {
    /// What the options named.
    named: Option<PathBuf>,
    program: PathBuf,
}

impl Clang {
    /// Compiles `source`. The texts in `unsaved`, by absolute path, stand in for those files.
    pub fn translate(
        &mut self,
        source: &Path,
        command: &ClangCommand,
        stage: Stage,
        unsaved: &[(&Path, &[u8])],
        stop: &dyn Fn() -> bool,
    ) -> Result<Translation, Stopped> {
        let failed = |message| Translation { messages: vec![message], ..Translation::default() };
        // The driver passes the bare name on, where it stands for the arguments in that other file.
        let name = source.file_name().unwrap_or_default().as_encoded_bytes();
        if name.strip_prefix(b"@").is_some_and(|rest| path_from_bytes(rest).exists()) {
            let text = "clang would take this file's name for a list of arguments";
            let error = ClangMessage::error(CLANG_ARGUMENT, None, text);
            return Ok(failed(error.help("rename it, so that it does not start with `@`")));
        }
        let options = &command.options;
        let program = match self.program(options, stop)? {
            Ok(program) => program,
            Err(message) => return Ok(failed(message)),
        };

        let prelude = command.prelude();
        let words = command.words();
        let job =
            Job { program: &program, source, words, prelude: prelude.as_deref(), unsaved, stop };
        match job.run(stage) {
            Ok(mut translation) => {
                translation.messages.retain(|message| !command.is_about_offered_pragma(message));
                for message in &mut translation.messages {
                    command.explain_vendor_builtin(message);
                }
                Ok(translation)
            }
            Err(Failure::Stopped) => Err(Stopped),
            Err(Failure::Io(error)) => {
                let text = format!("cannot run `{}`: {error}", program.display());
                Ok(failed(ClangMessage::error(CLANG_FAILED, None, text)))
            }
        }
    }

    /// A digest that tells this build of clang from others; `None` if there is no clang.
    pub fn identity(
        &mut self,
        options: &ClangOptions,
        stop: &dyn Fn() -> bool,
    ) -> Result<Option<[u8; 32]>, Stopped> {
        self.program(options, stop)?.map_or(Ok(None), |program| find::identity(&program, stop))
    }

    fn program(
        &mut self,
        options: &ClangOptions,
        stop: &dyn Fn() -> bool,
    ) -> Result<Result<PathBuf, ClangMessage>, Stopped> {
        if let Some(Found { named, program }) = &self.found
            && *named == options.program
            && program.exists()
        {
            return Ok(Ok(program.clone()));
        }
        self.found = None;
        let result = find::find(options.program.as_deref(), stop)?;
        if let Ok(program) = &result {
            self.found = Some(Found { named: options.program.clone(), program: program.clone() });
        }
        Ok(result)
    }
}
