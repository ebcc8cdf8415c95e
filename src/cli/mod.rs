//! The command line.
//!
//! `args` reads the words, and each command has a module that runs it. Those share `options`,
//! say things through `console`, and write files through `output`.

mod args;
mod batch;
mod cache;
mod check;
mod compile;
mod console;
mod depfile;
mod devices;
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
mod streams;
mod values;
mod watch;

use std::process::ExitCode;

use self::args::Command;
use self::errors::Status;
pub use self::options::parse_options;

/// Runs the command that the process was given. On Unix it then ends the process.
pub fn main() -> ExitCode {
    signals::outlive_size_limit();
    let status = match args::parse() {
        Ok(Command::Compile(args)) => compile::run(args),
        Ok(Command::Watch(args)) => watch::run(args),
        Ok(Command::Check(args)) => check::run(args),
        Ok(Command::Batch(args)) => batch::run(args),
        Ok(Command::Cache(args)) => cache::run(args),
        Ok(Command::Devices(args)) => devices::run(args),
        Ok(Command::Explain { code }) => explain::run(code),
        Ok(Command::Lsp(args)) => lsp::run(args),
        Ok(Command::Passes) => passes::run(),
        Ok(Command::Completions { shell }) => console::answer(&args::completions(shell)),
        Err(error) => console::show_usage(&error),
    };
    exit(status)
}

/// Skips the exit handlers. The allocator's returns its memory piece by piece, which costs a small
/// module up to a tenth of its time. The only other one flushes standard output, and each command
/// has dropped its temporary files and committed its cache before it returns.
#[cfg(unix)]
fn exit(status: Status) -> ExitCode {
    let _ = std::io::Write::flush(&mut std::io::stdout());
    signal_hook::low_level::exit(status as i32)
}

#[cfg(not(unix))]
fn exit(status: Status) -> ExitCode {
    ExitCode::from(status as u8)
}
