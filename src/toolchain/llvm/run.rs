//! Running one of LLVM's programs as a filter.

use std::process::Command;

use super::failure::{Failure, ToolMessage};
use super::producer;
use super::tools::{Program, Tool};
use crate::toolchain::TOOL_FAILED;
use crate::toolchain::process::{self, Finished};

/// Runs a program that either gives its result or says why not. Anything else is an error.
pub fn run(
    program: &Program,
    options: &[&str],
    input: &[u8],
    stop: &dyn Fn() -> bool,
) -> Result<Finished, Failure> {
    let _span = tracing::info_span!("tool", tool = program.tool.name()).entered();
    let mut command = Command::new(&program.path);
    // From standard input, so that no temporary file's name ends up in the result.
    command.args(options).args(["-", "-o", "-"]);
    let finished = process::feed(&mut command, input, stop)?.map_err(|error| {
        let message = format!("cannot run `{}`: {error}", program.path.display());
        ToolMessage::error(TOOL_FAILED, (), message)
    })?;
    let starts_like_its_format = match program.tool {
        // It prints nothing for a file that holds no module.
        Tool::Dis => true,
        Tool::As => producer::is_bitcode(&finished.stdout),
        Tool::Llc | Tool::Translator => finished.stdout.starts_with(b"\x03\x02\x23\x07"),
    };
    // A shell that wraps the program reports a signal as a status above 128.
    let problem = match finished.status.code() {
        Some(0) if !starts_like_its_format => "gave no usable result".into(),
        Some(0..=125) => return Ok(finished),
        _ => format!("crashed ({})", finished.status),
    };
    Err(failed(program, &finished, &problem).into())
}

pub fn failed(program: &Program, finished: &Finished, problem: &str) -> ToolMessage {
    let message = format!("`{}` {problem}", program.path.display());
    let error = ToolMessage::error(TOOL_FAILED, (), message);
    let error = finished.complaints().into_iter().fold(error, ToolMessage::note);
    let advice = format!("set {} to try another {}", program.tool.variable(), program.tool.name());
    match program.tool {
        Tool::Dis => error.help(advice),
        _ => error.help(format!("{advice}; `--emit ll` shows the module that it was given")),
    }
}
