//! The parts of a linked module, which get their ids only as they are written out.

use std::sync::Arc;

use rspirv::spirv::Op as Opcode;

use super::code::{Code, Id, IdKind, first_word};
use super::fragment::Fragment;

pub struct Piece(Contents);

enum Contents {
    Words(Vec<u32>),
    Function(Box<LinkedFunction>),
}

/// The final ids of a fragment.
#[derive(Default)]
pub(super) struct Numbering {
    pub first_local: u32,
    pub holes: Vec<u32>,
}

impl Numbering {
    #[inline]
    pub fn number(&self, id: Id) -> u32 {
        match id.kind() {
            IdKind::Local(number) => self.first_local + number,
            IdKind::Hole(index) => self.holes[index],
        }
    }

    pub fn words<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = u32> {
        code.numbered(0..code.len(), |id| self.number(id))
    }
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
        let number = |id| self.numbering.number(id);
        let mut done = 0;
        for &(offset, line) in &self.lines.changes {
            append(out, code.numbered(done..offset as usize, number));
            append_line(out, line);
            done = offset as usize;
        }
        append(out, code.numbered(done..code.len(), number));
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

fn append(out: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
    out.extend(words.into_iter().flat_map(u32::to_le_bytes));
}
