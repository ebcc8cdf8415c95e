//! Turning OpenCL C into IR on which no pass has run.

mod preamble;
mod repeatable;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde_json::json;
use tempfile::TempDir;

use self::preamble::Preamble;
pub use self::repeatable::is_repeatable;
use super::flags::{self, Argument, Meaning};
use super::headers::{self, Dependencies};
use super::process::{self, Finished, Stopped, in_temporary_folder};
use super::{
    CLANG_ARGUMENT, CLANG_FAILED, ClangMessage, find, messages, normalized, path_from_bytes,
};

/// How OpenCL C is compiled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClangOptions {
    /// The clang to run. The default is `RESPIN_CLANG`, or else the newest on `PATH`.
    pub program: Option<PathBuf>,
    /// The language version as clang names it. The default is `CL1.2`.
    pub standard: Option<String>,
    /// Searched for headers, in this order.
    pub include_dirs: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Put debug info in the output.
    pub debug_info: bool,
    /// Passed on as they are, after all of the above.
    pub arguments: Vec<OsString>,
}

impl ClangOptions {
    /// Whether debug info was asked for, here or among the raw arguments.
    pub fn wants_debug_info(&self) -> bool {
        let verdicts = self.flags().filter_map(|argument| match argument.meaning() {
            Meaning::DebugInfo => Some(true),
            Meaning::NoDebugInfo => Some(false),
            _ => None,
        });
        verdicts.last().unwrap_or(self.debug_info)
    }

    /// Whether the user chose the language's version.
    pub fn names_standard(&self) -> bool {
        self.standard.is_some() || self.flags().any(|it| it.meaning() == Meaning::Standard)
    }

    /// The raw arguments, each with its value.
    fn flags(&self) -> impl Iterator<Item = Argument<'_, [u8]>> {
        flags::arguments(self.arguments.iter().map(|word| word.as_encoded_bytes()))
    }

    fn words(&self) -> Vec<OsString> {
        // -O2 gives alias and lifetime information and no `optnone`, but its passes must not run.
        let base = "--target=spir64 -O2 -Xclang -disable-llvm-passes -ferror-limit=0";
        let mut words: Vec<OsString> = base.split(' ').map(OsString::from).collect();
        words.push(format!("-cl-std={}", self.standard.as_deref().unwrap_or("CL1.2")).into());
        words.extend(self.include_dirs.iter().map(|folder| joined("-I", &operand(folder))));
        words.extend(self.defines.iter().map(|define| format!("-D{define}").into()));
        words.extend(self.debug_info.then(|| "-g".into()));
        words.extend(self.arguments.iter().cloned());
        if !self.wants_debug_info() {
            // Only to place diagnostics, so paths stay as the user spelled them.
            words.extend(["-gline-tables-only", "-fdebug-compilation-dir=."].map(OsString::from));
        }
        // In one process, so that killing it ends the work; and leaving no crash report behind.
        words.extend(["-fintegrated-cc1", "-fno-crash-diagnostics"].map(OsString::from));
        // Some clangs have no use for a valid option such as -cl-denorms-are-zero.
        words.push("-Qunused-arguments".into());
        words.extend(messages::FORMAT.iter().map(OsString::from));
        words
    }
}

/// Runs clang, and remembers where it is.
#[derive(Default)]
pub struct Clang {
    /// What the options named, and what that led to.
    found: Option<(Option<PathBuf>, PathBuf)>,
    preamble: Option<Preamble>,
}

#[derive(Default)]
pub struct Translation {
    /// `None` if there is an error among the messages.
    pub ir: Option<Vec<u8>>,
    pub messages: Vec<ClangMessage>,
    pub dependencies: Dependencies,
    /// Whether clang listed what it read, and each of those files was still there afterwards.
    pub has_every_file: bool,
}

impl Clang {
    /// Compiles `source`. The texts in `unsaved`, by absolute path, stand in for those files.
    pub fn translate(
        &mut self,
        source: &Path,
        options: &ClangOptions,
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
        let program = match self.program(options, stop)? {
            Ok(program) => program,
            Err(message) => return Ok(failed(message)),
        };

        let job = Job { program: &program, source, words: options.words(), unsaved, stop };
        // Debug info would name the headers by other paths.
        let result = if options.wants_debug_info() {
            job.run()
        } else {
            preamble::translate(&mut self.preamble, &job)
        };
        match result {
            Ok(translation) => Ok(translation),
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
        let known = self.found.take().filter(|(name, at)| *name == options.program && at.exists());
        let program = match known {
            Some((_, program)) => Ok(program),
            None => find::find(options.program.as_deref(), stop)?,
        };
        self.found = program.as_ref().ok().map(|at| (options.program.clone(), at.clone()));
        Ok(program)
    }

    /// Precompiles the leading `#include`s of the last translation, if they are still the same.
    pub fn prepare(
        &mut self,
        source: &Path,
        options: &ClangOptions,
        unsaved: &[(&Path, &[u8])],
        stop: &dyn Fn() -> bool,
    ) -> Result<(), Stopped> {
        let (Some((_, program)), Some(known)) = (&self.found, &mut self.preamble) else {
            return Ok(());
        };
        let job = Job { program, source, words: options.words(), unsaved, stop };
        preamble::prepare(known, &job).map_err(|_| Stopped)
    }
}

#[derive(Clone)]
struct Job<'a> {
    program: &'a Path,
    source: &'a Path,
    words: Vec<OsString>,
    unsaved: &'a [(&'a Path, &'a [u8])],
    stop: &'a dyn Fn() -> bool,
}

enum Failure {
    Stopped,
    Io(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Io(error)
    }
}

impl Job<'_> {
    fn run(mut self) -> Result<Translation, Failure> {
        let scratch = TempDir::with_prefix("respin-").map_err(in_temporary_folder)?;
        if !self.unsaved.is_empty() {
            let overlay = self.write_overlay(scratch.path())?;
            self.words.extend(["-ivfsoverlay".into(), overlay.into()]);
        }
        let rule = scratch.path().join("headers.d");
        let finished = self.clang(&["-S", "-emit-llvm", "-o", "-", "-MD"], &rule)?;
        let mut messages = messages::parse(&finished.stderr);
        let has_error = messages.iter().any(ClangMessage::is_error);
        let succeeded = finished.status.success() && !finished.stdout.is_empty() && !has_error;
        if !succeeded {
            let gave_up = |message: &ClangMessage| message.message.contains("command failed");
            if !has_error || finished.status.code() != Some(1) || messages.iter().any(gave_up) {
                messages = vec![self.crash(&finished)];
            }
            if !rule.exists() {
                // After a missing header clang writes no rule, unless it only preprocesses.
                self.clang(&["-M", "-MG"], &rule)?;
            }
        }

        let listed = headers::parse_rule(&fs::read(&rule).unwrap_or_default());
        let search_path = headers::search_path(&self.words);
        let dependencies =
            headers::dependencies(&listed, &search_path, &|file| self.contents(file));
        let was_read = |file: &PathBuf| dependencies.read.contains(&headers::tidy(file));
        let has_every_file = !listed.is_empty() && listed.iter().all(was_read);
        Ok(Translation {
            ir: succeeded.then_some(finished.stdout),
            messages,
            dependencies,
            has_every_file,
        })
    }

    fn clang(&self, action: &[&str], rule: &Path) -> Result<Finished, Failure> {
        let run = |command: &mut Command| -> Result<Finished, Failure> {
            Ok(process::run(command, self.stop).map_err(|Stopped| Failure::Stopped)??)
        };
        let driver = || {
            let mut command = Command::new(self.program);
            command.args(&self.words).args(action).args(["-MT", headers::TARGET, "-MF"]).arg(rule);
            command.args(["-x", "cl"]);
            command
        };
        if self.source.exists() {
            return run(driver().arg(operand(self.source)));
        }
        // The driver looks for its input on the real disk. So ask what it would run for an empty
        // file of the same name, and run that on the unsaved one.
        let folder = rule.with_file_name("empty");
        let empty = folder.join(self.source.file_name().unwrap_or_default());
        fs::create_dir_all(folder)?;
        fs::write(&empty, "")?;
        let plan = run(driver().arg("-###").arg(&empty))?;
        let rename = |word: PathBuf| if word == empty { operand(self.source) } else { word };
        let mut words = planned_command(&plan.stderr).into_iter().map(rename);
        let is_refused = messages::parse(&plan.stderr).iter().any(ClangMessage::is_error);
        match words.next().filter(|_| !is_refused) {
            Some(program) => run(Command::new(program).args(words)),
            // Once more for the complaint, without the banner that comes with a plan.
            None => run(driver().arg(empty)),
        }
    }

    /// Describes the unsaved texts as a virtual file system, in which they keep their own names.
    fn write_overlay(&self, scratch: &Path) -> io::Result<PathBuf> {
        let mut roots = Vec::new();
        for (index, (path, text)) in self.unsaved.iter().enumerate() {
            let copy = scratch.join(index.to_string());
            fs::write(&copy, text).map_err(in_temporary_folder)?;
            let (name, copy) = (serde_json::to_value(path)?, serde_json::to_value(copy)?);
            roots.push(json!({"type": "file", "name": name, "external-contents": copy}));
        }
        let overlay = scratch.join("overlay.json");
        // LLVM wants the settings before the roots.
        let roots = json!(roots);
        let text = format!(r#"{{"version":0,"use-external-names":false,"roots":{roots}}}"#);
        fs::write(&overlay, text).map_err(in_temporary_folder)?;
        Ok(overlay)
    }

    fn contents(&self, file: &Path) -> Option<Vec<u8>> {
        let absolute = normalized(file);
        match self.unsaved.iter().find(|(path, _)| *path == absolute) {
            Some((_, text)) => Some(text.to_vec()),
            None => file.is_file().then(|| fs::read(file).unwrap_or_default()),
        }
    }

    fn crash(&self, finished: &Finished) -> ClangMessage {
        let program = self.program.display();
        let text = if finished.status.success() {
            format!("`{program}` wrote no IR")
        } else {
            format!("`{program}` crashed or failed ({})", finished.status)
        };
        (finished.complaints().into_iter())
            .fold(ClangMessage::error(CLANG_FAILED, None, text), ClangMessage::note)
            .help("set RESPIN_CLANG to try another clang")
    }
}

/// The command that `clang -###` printed, with each word in quotes.
fn planned_command(stderr: &[u8]) -> Vec<PathBuf> {
    let start = memchr::memmem::find(stderr, b"\n \"").map_or(stderr.len(), |start| start + 1);
    let mut bytes = stderr[start..].iter().copied();
    let mut words = Vec::new();
    while (bytes.next(), bytes.next()) == (Some(b' '), Some(b'"')) {
        let next = || match bytes.next()? {
            b'"' => None,
            b'\\' => bytes.next(),
            byte => Some(byte),
        };
        words.push(path_from_bytes(&std::iter::from_fn(next).collect::<Vec<_>>()));
    }
    words
}

/// `path`, spelled so that clang cannot take it for an option, a response file or a sysroot.
fn operand(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [] | [b'-' | b'@' | b'=', ..] => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

fn joined(flag: &str, path: &Path) -> OsString {
    [OsStr::new(flag), path.as_os_str()].into_iter().collect()
}
