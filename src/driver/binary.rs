//! Bitcode and SPIR-V, which LLVM's tools convert from and to text.

use super::{Cancelled, Canceller, Format, Located, Location, Output};
use crate::toolchain::llvm::{self as tools, Failure, Text};

/// What a tool made, or the error to show.
pub type Converted<T> = Result<Result<T, Located>, Cancelled>;

/// The text of bitcode, and the version of the LLVM that printed it.
pub fn disassemble(
    bitcode: &[u8],
    input: Location,
    canceller: &Canceller,
) -> Converted<(Vec<u8>, Option<u32>)> {
    located(tools::disassemble(bitcode, &|| canceller.is_cancelled()), input)
}

/// `output` in that format. `version` is that of the LLVM that printed the input, if one just did.
pub fn encode(
    mut output: Output,
    format: Format,
    version: Option<u32>,
    input: Location,
    canceller: &Canceller,
) -> Converted<Output> {
    let convert = match format {
        Format::Ir => return Ok(Ok(output)),
        Format::Bitcode => tools::assemble,
        Format::SpirV => tools::to_spirv,
    };
    let (bytes, flavour) = (output.text_bytes(), &output.flavour);
    let text = Text {
        bytes: &bytes,
        typed_pointers: flavour.typed_pointers,
        version: version.or_else(|| flavour.producer?.try_into().ok()),
        triple: flavour.triple.as_deref(),
    };
    let binary = located(convert(&text, &|| canceller.is_cancelled()), input)?;
    Ok(binary.map(|binary| {
        output.binary = Some(binary);
        output
    }))
}

fn located<T>(result: Result<T, Failure>, input: Location) -> Converted<T> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Failure::Error(error)) => Ok(Err(error.map_places(|()| input.clone()))),
        Err(Failure::Stopped) => Err(Cancelled),
    }
}
