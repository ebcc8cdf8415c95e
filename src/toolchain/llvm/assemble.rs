//! From text to bitcode, through `llvm-as`.

use std::ops::RangeInclusive;

use super::failure::{Failure, ToolMessage};
use super::producer;
use super::run::{Runner, Verdict, failed};
use super::tools::{OPAQUE, Program, TYPED, Tool, nearest_first};
use crate::toolchain::TOOL_NOT_FOUND;

/// A module's text, and what decides which LLVM should read it.
pub struct Text<'a> {
    pub bytes: &'a [u8],
    pub typed_pointers: bool,
    /// The major version of the LLVM that the module came from.
    pub origin: Option<u32>,
    /// That of the LLVM which is to load the bitcode, if the user or the device says.
    pub consumer: Option<u32>,
}

/// Bitcode from the consumer's LLVM or an older one. Without a consumer, it is from the LLVM
/// nearest to the module's own.
pub fn assemble(text: &Text, runner: &Runner) -> Result<Vec<u8>, Failure> {
    let best = text.best_version();
    let versions = nearest_first(text.versions(), best);
    let switches = |program: &Program| vec![program.pointer_switch(text.typed_pointers)];
    match runner.first_to_accept(Tool::As, &versions, switches, text.bytes)? {
        Verdict::Accepted(program, bitcode) => {
            check_loads(&program, &bitcode, text.consumer)?;
            Ok(bitcode)
        }
        Verdict::Rejected(program, finished) => {
            let mut error = failed(&program, &finished, "rejects the compiled module");
            if program.version.is_some_and(|version| version < best) {
                error = error.note(format!("the module is written for LLVM {best}"));
            }
            Err(error.into())
        }
        Verdict::NoProgram => Err(text.no_assembler().into()),
    }
}

/// A program that the user named is run whatever its version, so its result may be too new.
fn check_loads(program: &Program, bitcode: &[u8], consumer: Option<u32>) -> Result<(), Failure> {
    let written = producer::version(bitcode).or(program.version);
    let (Some(written), Some(consumer)) = (written, consumer) else { return Ok(()) };
    if written <= consumer {
        return Ok(());
    }
    let message = format!(
        "`{}` writes the bitcode of LLVM {written}, which LLVM {consumer} cannot load",
        program.path.display()
    );
    let help = format!("set {} to the path of llvm-as {consumer}", Tool::As.variable());
    Err(ToolMessage::error(TOOL_NOT_FOUND, (), message).help(help).into())
}

impl Text<'_> {
    /// The versions that may assemble it. LLVM loads older bitcode, but never newer.
    fn versions(&self) -> RangeInclusive<u32> {
        let own_kind = if self.typed_pointers { TYPED } else { OPAQUE };
        match self.consumer {
            Some(consumer) => *own_kind.start()..=consumer,
            None => own_kind,
        }
    }

    /// Without a usable version, typed pointers are for old readers and opaque ones for new.
    fn best_version(&self) -> u32 {
        let versions = self.versions();
        match self.consumer.or(self.origin) {
            Some(version) if versions.contains(&version) => version,
            _ if self.typed_pointers => *versions.start(),
            _ => *versions.end(),
        }
    }

    fn no_assembler(&self) -> ToolMessage {
        let missing =
            |purpose: &str| Tool::As.missing(purpose, self.versions(), self.best_version());
        match self.consumer {
            Some(consumer) => missing(&format!("bitcode for LLVM {consumer}"))
                .note(format!("LLVM {consumer} cannot load what a newer llvm-as writes")),
            None if self.typed_pointers => missing("bitcode with typed pointers"),
            None => missing("bitcode with opaque pointers"),
        }
    }
}
