//! Running clang on one source, whose text and headers may be unsaved.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde_json::json;
use tempfile::TempDir;

use super::options::operand;
use crate::toolchain::headers::{self, Dependencies};
use crate::toolchain::process::{self, Finished, Stopped, in_temporary_folder};
use crate::toolchain::{CLANG_FAILED, ClangMessage, messages, normalized, path_from_bytes};

/// How far clang goes.
#[derive(Clone, Copy)]
pub enum Stage {
    Preprocess,
    Compile,
}

#[derive(Default)]
pub struct Translation {
    /// The IR, or the preprocessed source. `None` if there is an error among the messages.
    pub ir: Option<Vec<u8>>,
    pub messages: Vec<ClangMessage>,
    pub dependencies: Dependencies,
    /// Whether clang listed what it read, and each of those files was still there afterwards.
    pub has_every_file: bool,
}

impl Translation {
    pub fn error_count(&self) -> usize {
        self.messages.iter().filter(|message| message.is_error()).count()
    }
}

/// Where clang sees the prelude. There is no such folder.
const PRELUDE: &str = "/.respin-built-in/prelude.h";

/// One run of clang.
pub struct Job<'a> {
    pub program: &'a Path,
    pub source: &'a Path,
    pub words: Vec<OsString>,
    /// The text of a header that comes before all of the user's.
    pub prelude: Option<&'a str>,
    pub unsaved: &'a [(&'a Path, &'a [u8])],
    pub stop: &'a dyn Fn() -> bool,
}

pub enum Failure {
    Stopped,
    Io(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Io(error)
    }
}

impl Job<'_> {
    pub fn run(mut self, stage: Stage) -> Result<Translation, Failure> {
        let scratch = TempDir::with_prefix("respin-").map_err(in_temporary_folder)?;
        let search_path = headers::search_path(&self.words);
        let prelude = normalized(Path::new(PRELUDE));
        let mut virtual_files = self.unsaved.to_vec();
        if let Some(text) = self.prelude {
            virtual_files.push((&prelude, text.as_bytes()));
            self.words.splice(..0, ["-include".into(), prelude.clone().into()]);
        }
        if !virtual_files.is_empty() {
            let overlay = write_overlay(&virtual_files, scratch.path())?;
            self.words.extend(["-ivfsoverlay".into(), overlay.into()]);
        }
        let rule = scratch.path().join("headers.d");
        let action: &[&str] = match stage {
            Stage::Preprocess => &["-E", "-o", "-", "-MD"],
            Stage::Compile => &["-S", "-emit-llvm", "-o", "-", "-MD"],
        };
        let finished = self.clang(action, &rule)?;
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

        let mut listed = headers::parse_rule(&fs::read(&rule).unwrap_or_default());
        listed.retain(|file| *file != prelude);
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
        let is_refused = messages::parse(&plan.stderr).iter().any(ClangMessage::is_error);
        let rename = |word: PathBuf| if word == empty { operand(self.source) } else { word };
        let words: Vec<_> = planned_command(&plan.stderr).into_iter().map(rename).collect();
        match words.split_first() {
            Some((program, arguments)) if !is_refused => run(Command::new(program).args(arguments)),
            // Once more for the complaint, without the banner that comes with a plan.
            _ => run(driver().arg(empty)),
        }
    }

    /// The unsaved text of a file, or else what the disk has.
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

/// Describes texts as a virtual file system, in which they keep their own names.
fn write_overlay(files: &[(&Path, &[u8])], scratch: &Path) -> io::Result<PathBuf> {
    let mut roots = Vec::new();
    for (index, (path, text)) in files.iter().enumerate() {
        let copy = scratch.join(index.to_string());
        fs::write(&copy, text).map_err(in_temporary_folder)?;
        // Unlike `json!`, these fail without a panic on a path that is not UTF-8.
        let name = serde_json::to_value(path)?;
        let copy = serde_json::to_value(copy)?;
        roots.push(json!({"type": "file", "name": name, "external-contents": copy}));
    }
    let overlay = scratch.join("overlay.json");
    // LLVM wants the settings before the roots.
    let roots = json!(roots);
    let text = format!(r#"{{"version":0,"use-external-names":false,"roots":{roots}}}"#);
    fs::write(&overlay, text).map_err(in_temporary_folder)?;
    Ok(overlay)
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
