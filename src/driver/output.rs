//! A build's text, which is put together only as it is written.

use std::io::{self, Write};
use std::sync::Arc;

use super::fork::{self, Fork};
use crate::ir::Module;
use crate::llvm::Piece;
use crate::passes::lower;
use crate::reflect::Reflection;

/// Small enough to stay in a core's cache between being filled and being written.
const BUFFER_BYTES: usize = 256 << 10;

/// A compiled module.
pub struct Output {
    pub(super) pieces: Vec<Piece>,
    pub(super) pool: Arc<rayon::ThreadPool>,
    pub(super) module: Module,
    pub(super) lowering: lower::Options,
    /// The bitcode or SPIR-V, if that was asked for.
    pub(super) binary: Option<Vec<u8>>,
}

impl Output {
    /// Writes the module in the [`Format`](super::Format) that was asked for.
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        if let Some(binary) = &self.binary {
            return out.write_all(binary);
        }
        // One thread writes a buffer while another fills the next.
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

    /// Each kernel's arguments and memory.
    pub fn reflection(&self) -> Reflection {
        Reflection::of(&self.module, &self.lowering)
    }

    /// The IR text, whatever the format.
    pub fn text(&self) -> String {
        let mut bytes = Vec::with_capacity(self.pieces.iter().map(Piece::size_hint).sum());
        self.pieces.iter().for_each(|piece| piece.append_to(&mut bytes));
        String::from_utf8(bytes).expect("templates and their fillings are text")
    }
}
