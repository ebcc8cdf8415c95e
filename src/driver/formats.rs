//! How each output format is made, and the inputs that one of LLVM's tools must convert.

use super::{Cancelled, Canceller, Format, Located, Location, Output};
use crate::back::Writer;
use crate::back::llvm::has_typed_pointers;
use crate::cache::Cache;
use crate::passes::Recipe;
use crate::toolchain::llvm::{self as tools, Disassembly, Failure, Runner, Text};

/// What a tool made, or the error to show.
pub type Converted<T> = Result<Result<T, Located>, Cancelled>;

/// The writer that makes the recipe's format, or the text that a tool makes it of.
pub fn writer_for(recipe: &Recipe) -> Writer {
    match recipe.format {
        Format::Ir | Format::Bitcode => Writer::LlvmText { version: recipe.llvm_version },
        Format::SpirV => Writer::SpirV,
    }
}

/// Whether valid IR may have something that the output cannot say. Only the whole pipeline shows
/// if it does, as the optimiser may remove it, and `legalize` may lower it.
pub fn may_refuse(recipe: &Recipe) -> bool {
    recipe.format == Format::SpirV || recipe.llvm_version.is_some()
}

/// Runs LLVM's tools for the build of one input.
pub struct Converter<'a> {
    /// What their errors are about.
    pub input: Location,
    pub cache: Option<&'a Cache>,
    pub canceller: Canceller,
}

impl Converter<'_> {
    /// Takes the writer's output the rest of the way to the recipe's format. `printed_by` is the
    /// version of the LLVM that printed the input, if one just did.
    pub fn finish(
        &self,
        output: Output,
        recipe: &Recipe,
        printed_by: Option<u32>,
    ) -> Converted<Output> {
        if recipe.format != Format::Bitcode {
            return Ok(Ok(output));
        }
        let choice = output.tool_choice;
        let assemble = |bytes: &[u8], runner: &Runner| {
            let text = Text {
                bytes,
                typed_pointers: has_typed_pointers(recipe.llvm_version, choice.typed_pointers),
                origin: printed_by.or(choice.producer),
                consumer: recipe.llvm_version,
            };
            tools::assemble(&text, runner)
        };
        self.run(|runner| output.convert(|text| assemble(text, runner)))
    }

    pub fn disassemble(&self, bitcode: &[u8]) -> Converted<Disassembly> {
        self.run(|runner| tools::disassemble(bitcode, runner))
    }

    fn run<T>(&self, tool: impl FnOnce(&Runner) -> Result<T, Failure>) -> Converted<T> {
        match tool(&Runner { cache: self.cache, stop: &|| self.canceller.is_cancelled() }) {
            Ok(value) => Ok(Ok(value)),
            Err(Failure::Error(error)) => Ok(Err(error.map_places(|()| self.input.clone()))),
            Err(Failure::Stopped) => Err(Cancelled),
        }
    }
}
