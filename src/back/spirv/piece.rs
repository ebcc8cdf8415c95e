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
    pub insertions: Insertions,
}

/// The lines and other debug info of a function, with their final ids.
#[derive(Default)]
pub(super) struct Insertions {
    /// What precedes the function.
    pub start: Vec<u32>,
    words: Vec<u32>,
    places: Vec<InsertionPlace>,
}

/// The words up to `end` go before this offset in the fragment's code.
struct InsertionPlace {
    offset: u32,
    end: u32,
}

impl Insertions {
    /// The offsets must not fall from one call to the next.
    pub fn put(&mut self, offset: u32, opcode: Opcode, operands: &[u32]) {
        self.words.push(first_word(opcode, operands.len()));
        self.words.extend(operands);
        self.places.push(InsertionPlace { offset, end: self.words.len() as u32 });
    }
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
                let Insertions { start, words, .. } = &function.insertions;
                let added = function.casts.len() + start.len() + words.len();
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
        append(out, self.insertions.start.iter().copied());
        append(out, self.numbering.words(head));
        append(out, self.casts.iter().copied());
        append(out, self.numbering.words(prologue));
        let number = |id| self.numbering.number(id);
        let mut done = 0;
        let mut inserted = 0;
        for &InsertionPlace { offset, end } in &self.insertions.places {
            append(out, code.numbered(done..offset as usize, number));
            append(out, self.insertions.words[inserted..end as usize].iter().copied());
            (done, inserted) = (offset as usize, end as usize);
        }
        append(out, code.numbered(done..code.len(), number));
    }
}

fn append(out: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
    out.extend(words.into_iter().flat_map(u32::to_le_bytes));
}
