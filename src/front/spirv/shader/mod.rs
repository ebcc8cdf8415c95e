//! Reading a Vulkan shader. [`crate::ir::shader`] says what it becomes.
//!
//! 1. [`index`] notes where each id is defined, and what the module says of it and of itself.
//! 2. [`scope`] goes through the instructions outside functions. It gives each id its meaning, with
//!    [`types`], [`constants`] and [`variables`], and [`listing`] notes what linking needs of each.
//! 3. [`stencils`] cuts out each function, and sets its debug info aside.
//! 4. [`functions`] has [`body`] translate them in parallel. It skips one that is as before, if its ids
//!    still mean the same.
//!
//! What is not valid is an error. What may be valid, but is not supported, makes its function a
//! [kept](crate::ir::shader::KeptFunction) one.

mod body;
mod checks;
mod constants;
mod decorations;
mod functions;
mod groups;
mod headers;
mod id_map;
mod index;
mod listing;
mod operations;
mod scope;
mod stencils;
mod types;
mod variables;

use std::sync::Arc;

use rspirv::spirv::{Capability, MAGIC_NUMBER, MemoryModel, Op as Code};

pub use self::functions::{EarlierFunctions, SharedTranslations};
use self::index::ShaderIndex;
use self::scope::ShaderScope;
use super::binary::{raw_instructions, unchecked_words};
use super::error::*;
use super::{ModuleTranslation, SpecConstants};
use crate::workers::Workers;

/// The code of the note that something is passed on as it is.
const UNKNOWN_SPIRV: &str = "unknown-spirv";

/// Whether a file that starts with these bytes is read as a shader.
pub fn is_shader(start: &[u8]) -> bool {
    let words = unchecked_words(start);
    words.first() == Some(&MAGIC_NUMBER) && declares_shader(&words)
}

/// Many capabilities imply `Shader`, so the memory model decides if there is one.
pub fn declares_shader(words: &[u32]) -> bool {
    const SHADER: u32 = Capability::Shader as u32;
    const KERNEL: u32 = Capability::Kernel as u32;
    let mut has_shader_capability = false;
    for inst in raw_instructions(words) {
        match (Code::from_u32(inst.opcode), inst.operands) {
            (Some(Code::Capability), [KERNEL]) => return false,
            (Some(Code::Capability), [SHADER]) => has_shader_capability = true,
            (Some(Code::MemoryModel), &[_, model]) => return model != MemoryModel::OpenCL as u32,
            _ => {}
        }
    }
    has_shader_capability
}

/// An error in a function goes to `translation`. Any other ends the reading.
pub fn read(
    mut words: Vec<u32>,
    spec_constants: &SpecConstants,
    earlier: &mut EarlierFunctions,
    translation: &mut ModuleTranslation,
    workers: &impl Workers,
) -> Result {
    let input_length = words.len();
    groups::append_expansion(&mut words)?;
    let index = tracing::info_span!("split").in_scope(|| ShaderIndex::new(&words, input_length))?;
    let mut scope = ShaderScope::new(&index, spec_constants, translation);
    tracing::info_span!("tables").in_scope(|| scope.define_all())?;
    scope.read_functions(earlier, workers)?;
    scope.add_variables();

    let ShaderScope { mut shader, listing, .. } = scope;
    words.extend(listing.added_words);
    words[3] = listing.bound;
    shader.words = words;
    translation.module.shader = Some(Arc::new(shader));
    Ok(())
}
