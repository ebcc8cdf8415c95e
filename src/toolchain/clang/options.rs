//! What clang is told.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::toolchain::flags::{self, Argument, Meaning};
use crate::toolchain::messages;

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
    pub(super) fn flags(&self) -> impl Iterator<Item = Argument<'_, [u8]>> {
        flags::arguments(self.arguments.iter().map(|word| word.as_encoded_bytes()))
    }

    /// All of clang's arguments but the action and the files.
    pub(super) fn words(&self) -> Vec<OsString> {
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

/// `path`, spelled so that clang cannot take it for an option, a response file or a sysroot.
pub fn operand(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [] | [b'-' | b'@' | b'=', ..] => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

fn joined(flag: &str, path: &Path) -> OsString {
    [OsStr::new(flag), path.as_os_str()].into_iter().collect()
}
