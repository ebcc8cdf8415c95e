//! Between text and bitcode, through `llvm-dis` and `llvm-as`.

use std::ops::RangeInclusive;

use super::failure::{Failure, ToolMessage};
use super::producer;
use super::run::{failed, run};
use super::text::{TYPED, Text};
use super::tools::{Program, Tool, VERSIONS};
use crate::toolchain::INVALID_BITCODE;
use crate::toolchain::process::Finished;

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
            let error = no_disassembler(producer, versions);
            let note = "a newer llvm-dis would make typed pointers opaque; name one to accept that";
            Err(if may_be_typed { error.note(note) } else { error }.into())
        }
    }
}

fn no_disassembler(producer: Option<u32>, versions: RangeInclusive<u32>) -> ToolMessage {
    let Some(producer) = producer else {
        return Tool::Dis.missing("reading bitcode", versions, *VERSIONS.end());
    };
    let best = producer.clamp(*VERSIONS.start(), *VERSIONS.end());
    let purpose = format!("reading bitcode from LLVM {producer}");
    Tool::Dis.missing(&purpose, best..=*versions.end(), best)
}

/// Bitcode with the module's kind of pointers, from the LLVM nearest to the module's own.
pub fn assemble(text: &Text, stop: &dyn Fn() -> bool) -> Result<Vec<u8>, Failure> {
    assemble_with(text, text.versions(), stop).map(|(_, bitcode)| bitcode)
}

/// The same from one of `versions`, which it also returns.
pub fn assemble_with(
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
