//! The command line.

mod args;
mod batch;
mod cache;
mod check;
mod compile;
mod config;
mod console;
mod explain;
mod inspect;
mod job;
mod lints;
mod lsp;
mod monitor;
mod output;
mod passes;
mod profile;
mod remote;
mod signals;
mod watch;

use std::process::ExitCode;

use args::Command;
pub use args::parse_options;
use serde::{Deserialize, Serialize};

use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{INVALID_CONFIG, Located, UNREADABLE_INPUT};
use crate::toolchain::{
    CLANG_ARGUMENT, CLANG_FAILED, CLANG_NOT_FOUND, TOOL_FAILED, TOOL_NOT_FOUND,
};

/// The code for options that contradict each other or the files.
const WRONG_CALL: &str = "wrong-call";
const CLUSTER_FAILED: &str = "cluster-failed";
const UNWRITABLE_OUTPUT: &str = "unwritable-output";
/// The code for threads, signals or file watches that the system refuses.
const SYSTEM_ERROR: &str = "system-error";

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let status = match args::parse(std::env::args_os()) {
        Command::Compile(args) => compile::run(args),
        Command::Watch(args) => watch::run(args.job),
        Command::Check(args) => check::run(args),
        Command::Batch(args) => batch::run(args),
        Command::Cache(args) => cache::run(args),
        Command::Explain { code } => explain::run(code),
        Command::Lsp(args) => lsp::run(args),
        Command::Passes => passes::run(),
        Command::Completions { shell } => console::answer(&args::completions(shell)),
    };
    ExitCode::from(status as u8)
}

/// An exit status. Where several apply, the highest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Status {
    #[default]
    Success = 0,
    BadInput = 1,
    WrongCall = 2,
    Fault = 101,
}

impl Status {
    fn of(diagnostics: &[Located]) -> Status {
        let status = |error: &Located| match error.code {
            INTERNAL_ERROR => Status::Fault,
            WRONG_CALL | UNWRITABLE_OUTPUT | SYSTEM_ERROR | UNREADABLE_INPUT | CLANG_ARGUMENT
            | CLANG_FAILED | CLANG_NOT_FOUND | TOOL_FAILED | TOOL_NOT_FOUND | INVALID_CONFIG
            | CLUSTER_FAILED => Status::WrongCall,
            _ => Status::BadInput,
        };
        diagnostics.iter().filter(|d| d.is_error()).map(status).max().unwrap_or(Status::Success)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::Location;

    #[test]
    fn the_gravest_error_decides_the_status() {
        let error = |code| Located::error(code, Location::file("k.cl"), "");
        let warning = Located::warning("clang-warning", Location::file("k.cl"), "");
        let diagnostics = [warning, error("syntax"), error(INTERNAL_ERROR), error(CLANG_FAILED)];
        let statuses = [1, 2, 3, 4].map(|count| Status::of(&diagnostics[..count]) as u8);
        assert_eq!(statuses, [0, 1, 101, 101]);
    }
}
