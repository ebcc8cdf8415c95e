//! A build's output, which is put together only as it is written.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use super::fork::{self, Fork};
use serde::{Deserialize, Serialize};

use crate::back::Piece;
use crate::ir::Module;
use crate::passes::lower;
use crate::reflect::Reflection;

/// Small enough to stay in a core's cache between being filled and being written.
const BUFFER_BYTES: usize = 256 << 10;

/// A compiled module.
pub struct Output {
    pub(super) contents: Contents,
    pub(super) tool_choice: ToolChoice,
    /// What an outside tool made of the contents, if the format needs one.
    pub(super) converted: Option<Vec<u8>>,
}

pub(super) enum Contents {
    Pieces(Box<Linked>),
    /// As the cache has it.
    Whole(Vec<u8>, Reflection),
}

pub(super) struct Linked {
    pieces: Vec<Piece>,
    pool: Arc<rayon::ThreadPool>,
    module: Arc<Module>,
    lowering: lower::Options,
}

/// What decides which of LLVM's tools can read the text.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ToolChoice {
    pub typed_pointers: bool,
    pub triple: Option<String>,
    pub producer: Option<u64>,
}

impl Output {
    pub(super) fn linked(
        pieces: Vec<Piece>,
        module: Arc<Module>,
        lowering: lower::Options,
        pool: Arc<rayon::ThreadPool>,
    ) -> Output {
        let linked = Linked { pieces, pool, module, lowering };
        let target = &linked.module.target;
        let tool_choice = ToolChoice {
            typed_pointers: target.typed_pointers,
            triple: target.triple.clone(),
            producer: crate::front::llvm::producer_version(&linked.module),
        };
        Output { contents: Contents::Pieces(linked.into()), tool_choice, converted: None }
    }

    /// Writes the module in the [`Format`](super::Format) that was asked for.
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        match (&self.converted, &self.contents) {
            (Some(bytes), _) | (None, Contents::Whole(bytes, _)) => out.write_all(bytes),
            // Waking a thread takes longer than filling one buffer.
            (None, Contents::Pieces(linked)) if linked.size_hint() < BUFFER_BYTES => {
                out.write_all(&self.text_bytes())
            }
            (None, Contents::Pieces(linked)) => linked.write_to(out),
        }
    }

    /// All that [`write_to`](Output::write_to) writes.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        self.converted.as_deref().map_or_else(|| self.text_bytes(), Cow::Borrowed)
    }

    /// Each kernel's arguments and memory.
    pub fn reflection(&self) -> Reflection {
        match &self.contents {
            Contents::Pieces(linked) => Reflection::of(&linked.module, &linked.lowering),
            Contents::Whole(_, reflection) => reflection.clone(),
        }
    }

    /// The IR text, whatever the format.
    pub fn text(&self) -> String {
        String::from_utf8(self.text_bytes().into()).expect("templates and their fillings are text")
    }

    pub(super) fn text_bytes(&self) -> Cow<'_, [u8]> {
        match &self.contents {
            Contents::Pieces(linked) => {
                let mut bytes = Vec::with_capacity(linked.size_hint());
                for piece in &linked.pieces {
                    piece.append_to(&mut bytes);
                }
                bytes.into()
            }
            Contents::Whole(bytes, _) => bytes.into(),
        }
    }
}

impl Linked {
    fn size_hint(&self) -> usize {
        self.pieces.iter().map(Piece::size_hint).sum()
    }

    /// One thread writes a buffer while another fills the next.
    fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let mut pieces = self.pieces.iter().peekable();
        let (mut full, mut next) = (Vec::new(), Vec::new());
        fork::install(&self.pool, || {
            while !full.is_empty() || pieces.peek().is_some() {
                let fill = || {
                    next.clear();
                    while let Some(piece) = pieces.next_if(|_| next.len() < BUFFER_BYTES) {
                        piece.append_to(&mut next);
                    }
                };
                let write = || out.write_all(&full);
                Fork::run(|fork| rayon::join(|| fork.job(write), || fork.job(fill))).0?;
                std::mem::swap(&mut full, &mut next);
            }
            Ok(())
        })
    }
}
