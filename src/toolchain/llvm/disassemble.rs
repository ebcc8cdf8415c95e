//! From bitcode to text, through `llvm-dis`.

use std::ops::RangeInclusive;

use super::failure::{Failure, ToolMessage};
use super::producer;
use super::run::{Runner, Verdict};
use super::tools::{Program, TYPED, Tool, VERSIONS, nearest_first};
use crate::toolchain::INVALID_BITCODE;

/// Up to this version, clang gives SPIR typed pointers.
const LAST_TYPED_CLANG: u32 = 15;

pub struct Disassembly {
    pub text: Vec<u8>,
    /// That of the LLVM which printed it.
    pub version: Option<u32>,
}

/// The text of bitcode, from the LLVM that wrote it or else the next newer.
pub fn disassemble(bitcode: &[u8], runner: &Runner) -> Result<Disassembly, Failure> {
    let producer = producer::version(bitcode);
    let versions = nearest_first(readers_of(producer), producer.unwrap_or(*VERSIONS.end()));
    // LLVM 15 follows the file. 16 has to be told, and then rejects the other kind.
    let switches = |program: &Program| {
        let may_be_typed = producer.is_some_and(|version| version <= *TYPED.end());
        match program.version {
            Some(16) if may_be_typed => vec![program.pointer_switch(true), None],
            _ => vec![None],
        }
    };
    match runner.first_to_accept(Tool::Dis, &versions, switches, bitcode)? {
        Verdict::Accepted(program, text) => Ok(Disassembly { text, version: program.version }),
        Verdict::Rejected(program, finished) => {
            let message = format!("`{}` cannot read the bitcode", program.path.display());
            let error = ToolMessage::error(INVALID_BITCODE, (), message);
            Err(finished.complaints().into_iter().fold(error, ToolMessage::note).into())
        }
        Verdict::NoProgram => Err(no_disassembler(producer).into()),
    }
}

/// The versions that read a producer's bitcode as it is. An older one may misread what it does not
/// know, and a much newer one makes typed pointers opaque.
fn readers_of(producer: Option<u32>) -> RangeInclusive<u32> {
    let Some(producer) = producer else { return VERSIONS };
    let oldest = producer.clamp(*VERSIONS.start(), *VERSIONS.end());
    if producer <= LAST_TYPED_CLANG { oldest..=*TYPED.end() } else { oldest..=*VERSIONS.end() }
}

fn no_disassembler(producer: Option<u32>) -> ToolMessage {
    let Some(version) = producer else {
        return Tool::Dis.missing("reading bitcode", VERSIONS, *VERSIONS.end());
    };
    let purpose = format!("reading bitcode from LLVM {version}");
    let error = Tool::Dis.missing(&purpose, readers_of(producer), version);
    if version > LAST_TYPED_CLANG {
        return error;
    }
    error.note("a newer llvm-dis would make typed pointers opaque; name one to accept that")
}
