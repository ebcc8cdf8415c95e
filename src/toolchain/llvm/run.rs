//! Running one of LLVM's programs as a filter, or finding its result in the cache.

use std::process::Command;

use super::description::describe;
use super::failure::{Failure, ToolMessage};
use super::producer;
use super::tools::{Program, Tool};
use crate::cache::{BUILD, Cache, Key, Kind};
use crate::toolchain::process::{self, Finished};
use crate::toolchain::{Stopped, TOOL_FAILED};

/// Runs programs for one build.
pub struct Runner<'a> {
    /// Has what a program made of the same input before.
    pub cache: Option<&'a Cache>,
    /// Polled while a program runs.
    pub stop: &'a dyn Fn() -> bool,
}

pub(super) enum Verdict {
    Accepted(Program, Vec<u8>),
    /// What the first program said.
    Rejected(Program, Finished),
    NoProgram,
}

/// What a program made of its input, or else how it refused.
type Answer = Result<Vec<u8>, Finished>;

impl Runner<'_> {
    /// Tries the program that the user named, or else each of `versions` that is installed, with each
    /// of its `switches`. Text does not say which LLVM last printed it, so one that rejects the
    /// input hands it to the next.
    pub(super) fn first_to_accept(
        &self,
        tool: Tool,
        versions: &[u32],
        switches: impl Fn(&Program) -> Vec<Option<&'static str>>,
        input: &[u8],
    ) -> Result<Verdict, Failure> {
        let named = tool.named(self)?;
        let versions = if named.is_some() { &[] } else { versions };
        // A search of `PATH` is made only when it is needed.
        let installed = versions.iter().map(|&version| tool.on_path(version, self));
        let mut verdict = Verdict::NoProgram;
        for found in std::iter::once(Ok(named)).chain(installed) {
            let Some(program) = found? else { continue };
            for switch in switches(&program) {
                match self.recall_or_run(&program, switch, input)? {
                    Ok(result) => return Ok(Verdict::Accepted(program, result)),
                    Err(finished) if matches!(verdict, Verdict::NoProgram) => {
                        verdict = Verdict::Rejected(program.clone(), finished);
                    }
                    Err(_) => {}
                }
            }
        }
        Ok(verdict)
    }

    /// A refusal is not kept, as it may come of a full disk or of too little memory.
    fn recall_or_run(
        &self,
        program: &Program,
        switch: Option<&str>,
        input: &[u8],
    ) -> Result<Answer, Failure> {
        let Some((cache, key)) = self.place(program, switch, input)? else {
            return self.run(program, switch, input);
        };
        let span = tracing::info_span!("cache", what = "translation", hit = false).entered();
        if let Some(result) = cache.get_shared(key, Kind::Translation) {
            span.record("hit", true);
            return Ok(Ok(result));
        }
        drop(span);
        let answer = self.run(program, switch, input)?;
        if let Ok(result) = &answer {
            cache.put_bytes(key, Kind::Translation, result);
        }
        Ok(answer)
    }

    /// Where the result of this run is kept, if anywhere.
    fn place(
        &self,
        program: &Program,
        switch: Option<&str>,
        input: &[u8],
    ) -> Result<Option<(&Cache, Key)>, Stopped> {
        let Some(cache) = self.cache else { return Ok(None) };
        let Some(identity) = describe(&program.path, self)?.identity else { return Ok(None) };
        let _span = tracing::info_span!("cache", what = "key").entered();
        let key = Key::of(&(program.tool.name(), BUILD, identity, switch, Key::of_bytes(input)));
        Ok(Some((cache, key)))
    }

    /// A program either gives its result or says why not. Anything else is an error.
    fn run(
        &self,
        program: &Program,
        switch: Option<&str>,
        input: &[u8],
    ) -> Result<Answer, Failure> {
        let _span = tracing::info_span!("tool", tool = program.tool.name()).entered();
        let mut command = Command::new(&program.path);
        // From standard input, so that no temporary file's name ends up in the result.
        command.args(switch).args(["-", "-o", "-"]);
        let finished = process::feed(&mut command, input, self.stop)?.map_err(|error| {
            let message = format!("cannot run `{}`: {error}", program.path.display());
            ToolMessage::error(TOOL_FAILED, (), message)
        })?;
        let problem = match (finished.status.code(), program.tool) {
            (Some(0), Tool::As) if !producer::is_bitcode(&finished.stdout) => {
                "gave no usable result".into()
            }
            // It prints nothing for a file that holds no module.
            (Some(0), Tool::Dis) if finished.stdout.is_empty() => return Ok(Err(finished)),
            (Some(0), _) => return Ok(Ok(finished.stdout)),
            // A shell that wraps the program reports a signal as a status above 128.
            (Some(1..=125), _) => return Ok(Err(finished)),
            _ => format!("crashed ({})", finished.status),
        };
        Err(failed(program, &finished, &problem).into())
    }
}

pub(super) fn failed(program: &Program, finished: &Finished, problem: &str) -> ToolMessage {
    let message = format!("`{}` {problem}", program.path.display());
    let error = ToolMessage::error(TOOL_FAILED, (), message);
    let error = finished.complaints().into_iter().fold(error, ToolMessage::note);
    let advice = format!("set {} to try another {}", program.tool.variable(), program.tool.name());
    match program.tool {
        Tool::Dis => error.help(advice),
        Tool::As => error.help(format!("{advice}; `--emit ll` shows the module that it was given")),
    }
}
