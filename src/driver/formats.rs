//! How each output format is made, and the inputs that one of LLVM's tools must convert.

use super::{Cancelled, Canceller, Format, Located, Location, Output};
use crate::back::Writer;
use crate::toolchain::llvm::{self as tools, Failure, Text};

/// What a tool made, or the error to show.
pub type Converted<T> = Result<Result<T, Located>, Cancelled>;

/// An outside tool that turns LLVM's text into another format. It polls whether to stop.
type Tool = fn(&Text, &dyn Fn() -> bool) -> Result<Vec<u8>, Failure>;

/// The way to a format: a writer, and perhaps a tool after it.
pub struct Route {
    pub writer: Writer,
    tool: Option<Tool>,
}

impl Route {
    pub fn to(format: Format) -> Route {
        match format {
            Format::Ir => Route { writer: Writer::LlvmText, tool: None },
            Format::Bitcode => Route { writer: Writer::LlvmText, tool: Some(tools::assemble) },
            Format::SpirV => Route { writer: Writer::SpirV, tool: None },
        }
    }

    /// Takes the writer's output the rest of the way. `version` is that of the LLVM that printed
    /// the input, if one just did.
    pub fn convert(
        &self,
        mut output: Output,
        version: Option<u32>,
        input: Location,
        canceller: &Canceller,
    ) -> Converted<Output> {
        let Some(tool) = self.tool else { return Ok(Ok(output)) };
        let choice = &output.tool_choice;
        let text = Text {
            bytes: &output.text_bytes(),
            typed_pointers: choice.typed_pointers,
            version: version.or_else(|| choice.producer?.try_into().ok()),
            triple: choice.triple.as_deref(),
        };
        let converted = located(tool(&text, &|| canceller.is_cancelled()), input)?;
        Ok(converted.map(|bytes| {
            output.converted = Some(bytes);
            output
        }))
    }
}

/// The text of bitcode, and the version of the LLVM that printed it.
pub fn disassemble(
    bitcode: &[u8],
    input: Location,
    canceller: &Canceller,
) -> Converted<(Vec<u8>, Option<u32>)> {
    located(tools::disassemble(bitcode, &|| canceller.is_cancelled()), input)
}

fn located<T>(result: Result<T, Failure>, input: Location) -> Converted<T> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Failure::Error(error)) => Ok(Err(error.map_places(|()| input.clone()))),
        Err(Failure::Stopped) => Err(Cancelled),
    }
}
