//! The command line.

mod args;
mod batch;
mod cache;
mod check;
mod compile;
mod console;
mod errors;
mod explain;
mod inspect;
mod job;
mod lsp;
mod monitor;
mod options;
mod output;
mod passes;
mod profile;
mod remote;
mod results;
mod signals;
mod values;
mod watch;

use std::process::ExitCode;

use args::Command;
use errors::Status;
pub use options::parse_options;

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    signals::outlive_size_limit();
    let status = match args::parse() {
        Ok(Command::Compile(args)) => compile::run(args),
        Ok(Command::Watch(args)) => watch::run(args),
        Ok(Command::Check(args)) => check::run(args),
        Ok(Command::Batch(args)) => batch::run(args),
        Ok(Command::Cache(args)) => cache::run(args),
        Ok(Command::Explain { code }) => explain::run(code),
        Ok(Command::Lsp(args)) => lsp::run(args),
        Ok(Command::Passes) => passes::run(),
        Ok(Command::Completions { shell }) => console::answer(&args::completions(shell)),
        Err(error) => console::show_usage(&error),
    };
    ExitCode::from(status as u8)
}
