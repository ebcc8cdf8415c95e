//! A build's output. Its bytes are put together only as they are written, and its text and its
//! reflection are made only if they are asked for.

mod contents;
mod text;

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::contents::Contents;
pub(super) use self::text::TextSource;
use crate::back::{Piece, Writer};
use crate::ir::{Module, Program};
use crate::passes::lower;
use crate::reflect::Reflection;

/// A compiled module.
pub struct Output {
    contents: Contents,
    text: TextSource,
    interface: Interface,
    pub(super) tool_choice: ToolChoice,
}

/// Where the reflection comes from.
enum Interface {
    InModule(Arc<Module>, lower::Options),
    Reflected(Reflection),
    /// That of a shader is in its SPIR-V.
    InContents,
}

/// What decides which of LLVM's tools can read the text.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct ToolChoice {
    pub typed_pointers: bool,
    /// The major version of the clang that the module says it came from.
    pub producer: Option<u32>,
}

impl Output {
    /// Writes the module in the [`Format`](super::Format) that was asked for.
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.contents.write_to(out)
    }

    /// All that [`write_to`](Output::write_to) writes.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        self.contents.bytes()
    }

    /// Each kernel's arguments and memory, or a shader's interface.
    pub fn reflection(&self) -> Reflection {
        self.reflection_to_store().unwrap_or_else(|| Reflection::of_shader(&self.bytes()))
    }

    /// Whether it is a Vulkan shader, and so SPIR-V.
    pub(crate) fn is_shader(&self) -> bool {
        matches!(self.interface, Interface::InContents)
    }

    /// The reflection, unless the bytes alone tell it.
    pub(super) fn reflection_to_store(&self) -> Option<Reflection> {
        match &self.interface {
            Interface::InModule(module, lowering) => Some(Reflection::of(module, lowering)),
            Interface::Reflected(reflection) => Some(reflection.clone()),
            Interface::InContents => None,
        }
    }

    /// The IR text, whatever the format.
    ///
    /// For SPIR-V it is the IR that was written as SPIR-V, which for a shader is no valid LLVM. Each call prints it anew, and first
    /// compiles the module again if that came from the cache.
    pub fn text(&self) -> String {
        let bytes = match &self.text {
            TextSource::Contents => self.bytes().into_owned(),
            TextSource::Kept(bytes) => bytes.clone(),
            TextSource::Program { program, pool } => text::print(program, pool),
            TextSource::Input { input, recipe, pool } => text::compile(input, recipe, pool),
        };
        String::from_utf8(bytes).expect("templates and their fillings are text")
    }

    /// What `writer` has just made of `program`.
    pub(super) fn linked(
        writer: Writer,
        pieces: Vec<Piece>,
        program: &Program,
        lowering: lower::Options,
        pool: &Arc<rayon::ThreadPool>,
    ) -> Output {
        let module = &program.module;
        let producer = crate::front::llvm::producer_version(module);
        Output {
            contents: Contents::Pieces(pieces, pool.clone()),
            text: TextSource::of_program(writer, program, pool),
            interface: match module.target.is_shader() {
                true => Interface::InContents,
                false => Interface::InModule(module.clone(), lowering),
            },
            tool_choice: ToolChoice {
                typed_pointers: module.target.typed_pointers,
                producer: producer.and_then(|version| version.try_into().ok()),
            },
        }
    }

    /// What a writer made in an earlier build.
    pub(super) fn recalled(
        bytes: Vec<u8>,
        text: TextSource,
        reflection: Option<Reflection>,
        tool_choice: ToolChoice,
    ) -> Output {
        let interface = reflection.map_or(Interface::InContents, Interface::Reflected);
        Output { contents: Contents::Whole(bytes), text, interface, tool_choice }
    }

    /// Takes out the bytes, to save a copy. [`set_bytes`](Output::set_bytes) must follow.
    pub(super) fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::replace(&mut self.contents, Contents::Whole(Vec::new())).into_bytes()
    }

    pub(super) fn set_bytes(&mut self, bytes: Vec<u8>) {
        self.contents = Contents::Whole(bytes);
    }

    /// Becomes what a tool makes of its text.
    pub(super) fn convert<E>(
        mut self,
        tool: impl FnOnce(&[u8]) -> Result<Vec<u8>, E>,
    ) -> Result<Output, E> {
        let text = self.take_bytes();
        self.set_bytes(tool(&text)?);
        self.text = TextSource::Kept(text);
        Ok(self)
    }

    /// Adds comments to the end of the text. A binary format stays as it is.
    pub(super) fn append_comments(&mut self, comments: &str) {
        let text = (self.text() + comments).into_bytes();
        match self.text {
            TextSource::Contents => self.set_bytes(text),
            _ => self.text = TextSource::Kept(text),
        }
    }
}
