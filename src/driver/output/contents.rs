//! The bytes of an output.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use crate::back::Piece;
use crate::driver::fork::{self, Fork};

/// Small enough to stay in a core's cache between being filled and being written.
const BUFFER_BYTES: usize = 256 << 10;

pub enum Contents {
    /// With the threads that put them together.
    Pieces(Vec<Piece>, Arc<rayon::ThreadPool>),
    Whole(Vec<u8>),
}

impl Contents {
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        match self {
            // Waking a thread takes longer than filling one buffer.
            Contents::Pieces(pieces, pool) if size_hint(pieces) >= BUFFER_BYTES => {
                fork::install(pool, || stream(pieces, out))
            }
            _ => out.write_all(&self.bytes()),
        }
    }

    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Contents::Pieces(pieces, _) => joined(pieces).into(),
            Contents::Whole(bytes) => bytes.into(),
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        match self {
            Contents::Pieces(pieces, _) => joined(&pieces),
            Contents::Whole(bytes) => bytes,
        }
    }
}

pub fn joined(pieces: &[Piece]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size_hint(pieces));
    for piece in pieces {
        piece.append_to(&mut bytes);
    }
    bytes
}

fn size_hint(pieces: &[Piece]) -> usize {
    pieces.iter().map(Piece::size_hint).sum()
}

/// One thread writes a buffer while another fills the next.
fn stream(pieces: &[Piece], out: &mut (dyn Write + Send)) -> io::Result<()> {
    let mut pieces = pieces.iter().peekable();
    let mut full = Vec::new();
    let mut next = Vec::new();
    while !full.is_empty() || pieces.peek().is_some() {
        let fill = || {
            next.clear();
            while let Some(piece) = pieces.next_if(|_| next.len() < BUFFER_BYTES) {
                piece.append_to(&mut next);
            }
        };
        let write = || out.write_all(&full);
        let (written, ()) = Fork::run(|fork| rayon::join(|| fork.job(write), || fork.job(fill)));
        written?;
        std::mem::swap(&mut full, &mut next);
    }
    Ok(())
}
