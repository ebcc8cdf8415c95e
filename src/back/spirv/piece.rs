//! The parts of a linked module, which get their ids only as they are written out.

use std::sync::Arc;

use rspirv::spirv::Op as Opcode;

use super::code::{Numbering, first_word};
use super::fragment::Fragment;

pub struct Piece(Contents);

enum Contents {
    Words(Vec<u32>),
    Function(Box<LinkedFunction>),
}

/// A fragment, and the instructions that linking adds to it.
pub(super) struct LinkedFunction {
    pub fragment: Arc<Fragment>,
    pub numbering: Numbering,
    /// These follow the head.
    pub casts: Vec<u32>,
    pub lines: FunctionLines,
}

#[derive(Default)]
pub(super) struct FunctionLines {
    /// The function's own, which precedes it.
    pub start: Option<Line>,
    /// Each offset in the fragment's code at which the line changes. `None` is `OpNoLine`.
    pub changes: Vec<(u32, Option<Line>)>,
}

/// The operands of `OpLine`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Line {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

impl Piece {
    pub(super) fn words(words: Vec<u32>) -> Piece {
        Piece(Contents::Words(words))
    }

    pub(super) fn function(function: LinkedFunction) -> Piece {
        Piece(Contents::Function(function.into()))
    }

    /// Roughly its length in bytes.
    pub fn size_hint(&self) -> usize {
        4 * match &self.0 {
            Contents::Words(words) => words.len(),
            Contents::Function(function) => {
                let added = function.casts.len() + 4 * (function.lines.changes.len() + 1);
                function.fragment.word_count() + added
            }
        }
    }

    pub fn append_to(&self, out: &mut Vec<u8>) {
        out.reserve(self.size_hint());
        match &self.0 {
            Contents::Words(words) => append(out, words.iter().copied()),
            Contents::Function(function) => function.append_to(out),
        }
    }
}

impl LinkedFunction {
    fn append_to(&self, out: &mut Vec<u8>) {
        let Fragment { head, prologue, code, .. } = &*self.fragment;
        if self.lines.start.is_some() {
            append_line(out, self.lines.start);
        }
        append(out, self.numbering.words(head));
        append(out, self.casts.iter().copied());
        append(out, self.numbering.words(prologue));
        let mut done = 0;
        for &(offset, line) in &self.lines.changes {
            append(out, code.numbered(done..offset as usize, &self.numbering));
            append_line(out, line);
            done = offset as usize;
        }
        append(out, code.numbered(done..code.len(), &self.numbering));
    }
}

fn append_line(out: &mut Vec<u8>, line: Option<Line>) {
    match line {
        Some(Line { file, line, column }) => {
            append(out, [first_word(Opcode::Line, 3), file, line, column]);
        }
        None => append(out, [first_word(Opcode::NoLine, 0)]),
    }
}

fn append(out: &mut Vec<u8>, words: impl IntoIterator<Item = u32, IntoIter: ExactSizeIterator>) {
    let (start, words) = (out.len(), words.into_iter());
    out.resize(start + 4 * words.len(), 0);
    for (bytes, word) in out[start..].as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = word.to_le_bytes();
    }
}
