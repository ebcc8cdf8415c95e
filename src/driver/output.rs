//! A build's text, which is put together only as it is written.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use super::fork::{self, Fork};
use serde::{Deserialize, Serialize};

use crate::back::llvm::Piece;
use crate::ir::Module;
use crate::passes::lower;
use crate::reflect::Reflection;

/// Small enough to stay in a core's cache between being filled and being written.
const BUFFER_BYTES: usize = 256 << 10;

/// A compiled module.
pub struct Output {
    pub(super) text: Text,
    pub(super) flavour: Flavour,
    /// The bitcode or SPIR-V, if that was asked for.
    pub(super) binary: Option<Vec<u8>>,
}

pub(super) enum Text {
    Pieces(Box<Printed>),
    /// As the cache has it.
    Whole(Vec<u8>, Reflection),
}

pub(super) struct Printed {
    pub pieces: Vec<Piece>,
    pub pool: Arc<rayon::ThreadPool>,
    pub module: Module,
    pub lowering: lower::Options,
}

/// What decides which of LLVM's tools can read the text.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Flavour {
    pub typed_pointers: bool,
    pub triple: Option<String>,
    pub producer: Option<u64>,
}

impl Output {
    pub(super) fn new(printed: Printed) -> Output {
        let target = &printed.module.target;
        let flavour = Flavour {
            typed_pointers: target.typed_pointers,
            triple: target.triple.clone(),
            producer: crate::front::llvm::producer_version(&printed.module),
        };
        Output { text: Text::Pieces(printed.into()), flavour, binary: None }
    }

    /// Writes the module in the [`Format`](super::Format) that was asked for.
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        match (&self.binary, &self.text) {
            (Some(bytes), _) | (None, Text::Whole(bytes, _)) => out.write_all(bytes),
            // Waking a thread takes longer than filling one buffer.
            (None, Text::Pieces(printed)) if printed.size_hint() < BUFFER_BYTES => {
                out.write_all(&self.text_bytes())
            }
            (None, Text::Pieces(printed)) => printed.write_to(out),
        }
    }

    /// All that [`write_to`](Output::write_to) writes.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        self.binary.as_deref().map_or_else(|| self.text_bytes(), Cow::Borrowed)
    }

    /// Each kernel's arguments and memory.
    pub fn reflection(&self) -> Reflection {
        match &self.text {
            Text::Pieces(printed) => Reflection::of(&printed.module, &printed.lowering),
            Text::Whole(_, reflection) => reflection.clone(),
        }
    }

    /// The IR text, whatever the format.
    pub fn text(&self) -> String {
        String::from_utf8(self.text_bytes().into()).expect("templates and their fillings are text")
    }

    pub(super) fn text_bytes(&self) -> Cow<'_, [u8]> {
        match &self.text {
            Text::Pieces(printed) => {
                let mut bytes = Vec::with_capacity(printed.size_hint());
                printed.pieces.iter().for_each(|piece| piece.append_to(&mut bytes));
                bytes.into()
            }
            Text::Whole(bytes, _) => bytes.into(),
        }
    }
}

impl Printed {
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
