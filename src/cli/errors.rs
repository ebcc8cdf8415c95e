//! The command line's own errors, and the exit status that any error calls for.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::streams::{STDOUT, is_stdout};
use crate::config::INVALID_CONFIG;
use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{DEVICE_FORMAT, Located, Location, UNREADABLE_INPUT};
use crate::toolchain::{
    CLANG_ARGUMENT, CLANG_FAILED, CLANG_NOT_FOUND, TOOL_FAILED, TOOL_NOT_FOUND,
};

pub const CLUSTER_FAILED: &str = "cluster-failed";
const WRONG_CALL: &str = "wrong-call";
const UNWRITABLE_OUTPUT: &str = "unwritable-output";
const SYSTEM_ERROR: &str = "system-error";

pub type Fallible<T> = Result<T, Box<Located>>;

/// An exit status. Where several apply, the highest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    #[default]
    Success = 0,
    BadInput = 1,
    WrongCall = 2,
    Fault = 101,
}

impl Status {
    pub fn of(diagnostics: &[Located]) -> Status {
        let status = |error: &Located| match error.code {
            INTERNAL_ERROR => Status::Fault,
            WRONG_CALL | UNWRITABLE_OUTPUT | SYSTEM_ERROR | UNREADABLE_INPUT | CLANG_ARGUMENT
            | CLANG_FAILED | CLANG_NOT_FOUND | TOOL_FAILED | TOOL_NOT_FOUND | INVALID_CONFIG
            | CLUSTER_FAILED | DEVICE_FORMAT => Status::WrongCall,
            _ => Status::BadInput,
        };
        diagnostics.iter().filter(|d| d.is_error()).map(status).max().unwrap_or(Status::Success)
    }
}

/// Whether it is about the machine or the command, and so holds whatever the input says.
pub fn is_about_setup(diagnostic: &Located) -> bool {
    [CLANG_NOT_FOUND, CLANG_ARGUMENT, TOOL_NOT_FOUND].contains(&diagnostic.code)
}

/// For options that contradict each other or the files.
pub fn wrong_call(file: impl Into<PathBuf>, message: impl Into<String>) -> Located {
    Located::error(WRONG_CALL, Location::file(file), message)
}

pub fn unwritable(path: &Path, error: impl Display) -> Box<Located> {
    let path = if is_stdout(path) { Path::new(STDOUT) } else { path };
    let message = format!("cannot write `{}`: {error}", path.display());
    Located::error(UNWRITABLE_OUTPUT, Location::file(path), message).into()
}

/// For threads, signals or file watches that the system refuses.
pub fn system_error(input: &Path, what: &str, error: impl Display) -> Box<Located> {
    Located::error(SYSTEM_ERROR, Location::file(input), format!("{what}: {error}")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gravest_error_decides_the_status() {
        let error = |code| Located::error(code, Location::file("k.cl"), "");
        let warning = Located::warning("clang-warning", Location::file("k.cl"), "");
        let diagnostics = [warning, error("syntax"), error(INTERNAL_ERROR), error(CLANG_FAILED)];
        let statuses = [1, 2, 3, 4].map(|count| Status::of(&diagnostics[..count]) as u8);
        assert_eq!(statuses, [0, 1, 101, 101]);
    }
}
