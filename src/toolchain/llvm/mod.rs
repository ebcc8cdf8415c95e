//! Bitcode in and out, and SPIR-V out, through the LLVM that speaks the module's dialect.

mod lines;
mod producer;
mod tools;

use std::ops::RangeInclusive;
use std::process::Command;

use self::tools::{Program, Tool, VERSIONS};
use super::process::{self, Finished, Stopped};
use super::{INVALID_BITCODE, SPIRV_TARGET, TOOL_FAILED};
use crate::diagnostic::Message;

/// The versions that can keep typed pointers.
const TYPED: RangeInclusive<u32> = *VERSIONS.start()..=16;
/// LLVM 14's opaque pointers were unfinished.
const OPAQUE: RangeInclusive<u32> = 15..=*VERSIONS.end();
/// Before LLVM 20 the SPIR-V back end was experimental, and not built by default.
const BACK_END: RangeInclusive<u32> = 20..=*VERSIONS.end();
/// The translators that do not need typed pointers.
const OPAQUE_TRANSLATOR: RangeInclusive<u32> = 17..=*VERSIONS.end();

/// A message about the input as a whole.
pub type ToolMessage = Message<()>;

pub enum Failure {
    Stopped,
    Error(ToolMessage),
}

impl From<Stopped> for Failure {
    fn from(Stopped: Stopped) -> Failure {
        Failure::Stopped
    }
}

impl From<ToolMessage> for Failure {
    fn from(message: ToolMessage) -> Failure {
        Failure::Error(message)
    }
}

/// A module's text, and what decides which LLVM can read it.
pub struct Text<'a> {
    pub bytes: &'a [u8],
    pub typed_pointers: bool,
    /// The major version of the LLVM that it came from.
    pub version: Option<u32>,
    pub triple: Option<&'a str>,
}

/// The text of bitcode, and the version of the LLVM that printed it.
pub fn disassemble(
    bitcode: &[u8],
    stop: &dyn Fn() -> bool,
) -> Result<(Vec<u8>, Option<u32>), Failure> {
    let producer = producer::version(bitcode);
    // Up to 15, clang gives SPIR typed pointers.
    let may_be_typed = producer.is_some_and(|version| version <= 15);
    let versions = if may_be_typed { TYPED } else { VERSIONS };
    let mut programs = Tool::Dis.find(versions.clone(), stop)?;
    if !Tool::Dis.is_named() {
        // An older LLVM may misread what it does not know.
        let oldest = producer.map(|version| version.min(*VERSIONS.end()));
        programs.retain(|program| program.version >= oldest);
    }
    let programs = nearest_first(programs, producer);
    let mut attempts = Vec::new();
    for program in &programs {
        // LLVM 15 follows the file. 16 has to be told, and then rejects the other kind.
        if program.version == Some(16) && producer.is_some_and(|version| version <= 16) {
            attempts.push((program, pointer_switch(program, true)));
        }
        attempts.push((program, None));
    }
    match first_accepted(&attempts, bitcode, stop)? {
        Verdict::Accepted(program, text) => Ok((text, program.version)),
        Verdict::Rejected(program, finished) => {
            let message = format!("`{}` cannot read the bitcode", program.path.display());
            let error = ToolMessage::error(INVALID_BITCODE, (), message);
            Err(finished.complaints().into_iter().fold(error, ToolMessage::note).into())
        }
        Verdict::NoProgram => {
            let best =
                producer.unwrap_or(*VERSIONS.end()).clamp(*VERSIONS.start(), *VERSIONS.end());
            let (purpose, oldest) = match producer {
                Some(version) => (format!("reading bitcode from LLVM {version}"), best),
                None => ("reading bitcode".into(), *versions.start()),
            };
            let error = Tool::Dis.missing(&purpose, oldest..=*versions.end(), best);
            let note = "a newer llvm-dis would make typed pointers opaque; name one to accept that";
            Err(if may_be_typed { error.note(note) } else { error }.into())
        }
    }
}

/// Bitcode with the module's kind of pointers, from the LLVM nearest to the module's own.
pub fn assemble(text: &Text, stop: &dyn Fn() -> bool) -> Result<Vec<u8>, Failure> {
    assemble_with(text, text.versions(), stop).map(|(_, bitcode)| bitcode)
}

fn assemble_with(
    text: &Text,
    versions: RangeInclusive<u32>,
    stop: &dyn Fn() -> bool,
) -> Result<(Option<u32>, Vec<u8>), Failure> {
    let programs = nearest_first(Tool::As.find(versions.clone(), stop)?, Some(text.best()));
    let attempts: Vec<_> = programs
        .iter()
        .map(|program| (program, pointer_switch(program, text.typed_pointers)))
        .collect();
    match first_accepted(&attempts, text.bytes, stop)? {
        Verdict::Accepted(program, bitcode) => Ok((program.version, bitcode)),
        Verdict::Rejected(program, finished) => {
            let error = failed(program, &finished, "rejects the compiled module");
            let is_old = program.version.is_some_and(|version| version < text.best());
            let note = format!("the module is written for LLVM {}", text.best());
            Err(if is_old { error.note(note) } else { error }.into())
        }
        Verdict::NoProgram => {
            let purpose = format!("bitcode with {} pointers", text.pointers());
            Err(Tool::As.missing(&purpose, versions, text.best()).into())
        }
    }
}

/// SPIR-V, from the translator for typed pointers and from LLVM's back end for opaque ones.
pub fn to_spirv(text: &Text, stop: &dyn Fn() -> bool) -> Result<Vec<u8>, Failure> {
    let triple = spirv_triple(text.triple)?;
    // Naming just one of the two programs chooses it.
    let uses_back_end = match (Tool::Llc.is_named(), Tool::Translator.is_named()) {
        (true, false) => true,
        (false, true) => false,
        _ => !text.typed_pointers,
    };
    if uses_back_end && let Some(llc) = Tool::Llc.find(BACK_END, stop)?.last() {
        let triple = format!("-mtriple={triple}");
        // LLVM promises to read older bitcode, but not older text.
        let readable = text.versions_up_to(llc.version);
        let is_older = llc.version > Some(text.best());
        let bitcode = match is_older && !Tool::As.find(readable.clone(), stop)?.is_empty() {
            true => Some(assemble_with(text, readable, stop)?.1),
            false => None,
        };
        let input = bitcode.as_deref().unwrap_or(text.bytes);
        return convert(llc, &["-O0", &triple, "-filetype=obj"], input, stop);
    }
    let versions = if text.typed_pointers { TYPED } else { OPAQUE_TRANSLATOR };
    let translators = Tool::Translator.find(versions.clone(), stop)?;
    let Some(newest) = translators.last() else {
        let purpose = format!("SPIR-V from {} pointers", text.pointers());
        return Err(match uses_back_end {
            true => Tool::Llc.missing(&purpose, BACK_END, *BACK_END.end()).note(format!(
                "llvm-spirv {} or later would do as well",
                OPAQUE_TRANSLATOR.start()
            )),
            false => Tool::Translator.missing(&purpose, versions, text.best()),
        }
        .into());
    };
    let (version, bitcode) = assemble_with(text, text.versions_up_to(newest.version), stop)?;
    let translator = translators.iter().find(|program| program.version >= version);
    // The old translators choose 1.4 for any `nsw`, and then break its rules. This mostly gives 1.0.
    let limit = text.typed_pointers.then_some("--spirv-max-version=1.3");
    let binary = convert(translator.unwrap_or(newest), limit.as_slice(), &bitcode, stop)?;
    let has_only_lines = text.typed_pointers && lines::has_only_lines(text.bytes);
    Ok(has_only_lines.then(|| lines::without_debug_set(&binary)).flatten().unwrap_or(binary))
}

impl Text<'_> {
    fn versions(&self) -> RangeInclusive<u32> {
        if self.typed_pointers { TYPED } else { OPAQUE }
    }

    /// Those whose bitcode a program of that version reads.
    fn versions_up_to(&self, reader: Option<u32>) -> RangeInclusive<u32> {
        let (oldest, newest) = self.versions().into_inner();
        oldest..=reader.unwrap_or(newest).clamp(oldest, newest)
    }

    /// Without a usable version, typed pointers are for old readers and opaque ones for new.
    fn best(&self) -> u32 {
        let (oldest, newest) = self.versions().into_inner();
        match self.version {
            Some(version) if self.versions().contains(&version) => version,
            _ if self.typed_pointers => oldest,
            _ => newest,
        }
    }

    fn pointers(&self) -> &'static str {
        if self.typed_pointers { "typed" } else { "opaque" }
    }
}

/// `version` itself, then the newer ones upwards, and last the older ones downwards.
fn nearest_first(mut programs: Vec<Program>, version: Option<u32>) -> Vec<Program> {
    let wanted = version.unwrap_or(u32::MAX);
    programs.sort_by_key(|program| program.version.map(|own| (own < wanted, own.abs_diff(wanted))));
    programs
}

/// LLVM 15 and 16 have both kinds of pointer.
fn pointer_switch(program: &Program, typed: bool) -> Option<&'static str> {
    let switch = if typed { "-opaque-pointers=0" } else { "-opaque-pointers=1" };
    matches!(program.version, Some(15 | 16)).then_some(switch)
}

fn spirv_triple(triple: Option<&str>) -> Result<String, Failure> {
    let architecture = triple.and_then(|triple| triple.split('-').next()).unwrap_or_default();
    match (architecture, triple) {
        ("spir", _) => Ok("spirv32".into()),
        ("spir64", _) => Ok("spirv64".into()),
        (_, Some(triple)) if triple.starts_with("spirv32") || triple.starts_with("spirv64") => {
            Ok(triple.into())
        }
        _ => {
            let target =
                triple.map_or("no target".into(), |triple| format!("the target `{triple}`"));
            let message = format!("SPIR-V needs a SPIR module, and this one has {target}");
            let help = "compile it with `--target=spir64`, or write bitcode";
            Err(ToolMessage::error(SPIRV_TARGET, (), message).help(help).into())
        }
    }
}

enum Verdict<'a> {
    Accepted(&'a Program, Vec<u8>),
    /// What the first program said.
    Rejected(&'a Program, Finished),
    NoProgram,
}

/// Text does not say which LLVM last printed it, so one that rejects it hands it to the next.
fn first_accepted<'a>(
    attempts: &[(&'a Program, Option<&str>)],
    input: &[u8],
    stop: &dyn Fn() -> bool,
) -> Result<Verdict<'a>, Failure> {
    let mut verdict = Verdict::NoProgram;
    for &(program, switch) in attempts {
        let finished = run(program, switch.as_slice(), input, stop)?;
        if finished.status.success() && !finished.stdout.is_empty() {
            return Ok(Verdict::Accepted(program, finished.stdout));
        } else if let Verdict::NoProgram = verdict {
            verdict = Verdict::Rejected(program, finished);
        }
    }
    Ok(verdict)
}

fn convert(
    program: &Program,
    options: &[&str],
    input: &[u8],
    stop: &dyn Fn() -> bool,
) -> Result<Vec<u8>, Failure> {
    let finished = run(program, options, input, stop)?;
    if finished.status.success() {
        return Ok(finished.stdout);
    }
    Err(failed(program, &finished, "cannot make SPIR-V of the compiled module").into())
}

/// Runs a program that either gives its result or says why not. Anything else is an error.
fn run(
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

fn failed(program: &Program, finished: &Finished, problem: &str) -> ToolMessage {
    let message = format!("`{}` {problem}", program.path.display());
    let error = ToolMessage::error(TOOL_FAILED, (), message);
    let error = finished.complaints().into_iter().fold(error, ToolMessage::note);
    let (variable, name) = (program.tool.variable(), program.tool.name());
    let advice = format!("set {variable} to try another {name}");
    match program.tool {
        Tool::Dis => error.help(advice),
        _ => error.help(format!("{advice}; `--emit ll` shows the module that it was given")),
    }
}
