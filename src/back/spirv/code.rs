//! Instructions whose ids are not final yet.

use std::hint::select_unpredictable;
use std::ops::Range;

use rspirv::spirv::Op as Opcode;

/// An instruction states its length in 16 bits.
pub const MAX_INSTRUCTION_WORDS: usize = 0xffff;

/// An id within one fragment: one of its own results, or a hole for something of the module's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(u32);

impl Id {
    const HOLE: u32 = 1 << 31;

    /// The function's own results count from zero. Its parameters come first.
    pub fn local(number: u32) -> Id {
        Id(number)
    }

    pub fn as_local(self) -> Option<u32> {
        (self.0 & Id::HOLE == 0).then_some(self.0)
    }

    pub fn hole(index: usize) -> Id {
        Id(Id::HOLE | index as u32)
    }
}

/// One operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Id(Id),
    Literal(u32),
}

impl From<Id> for Word {
    #[inline]
    fn from(id: Id) -> Word {
        Word::Id(id)
    }
}

/// A run of instructions that knows which of its words are ids, so linking needs no grammar.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    words: Vec<u32>,
    /// One bit for each word.
    is_id: Vec<u64>,
}

impl Code {
    pub fn with_capacity(words: usize) -> Code {
        Code { words: Vec::with_capacity(words), is_id: Vec::with_capacity(words.div_ceil(64)) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Starts an instruction. Just so many operands must follow, and they must fit.
    #[inline]
    pub fn open(&mut self, opcode: Opcode, operand_count: usize) {
        self.push(Word::Literal(first_word(opcode, operand_count)));
    }

    #[inline]
    pub fn push(&mut self, word: Word) {
        let position = self.words.len();
        if position.is_multiple_of(64) {
            self.is_id.push(0);
        }
        match word {
            Word::Literal(bits) => self.words.push(bits),
            Word::Id(Id(bits)) => {
                self.words.push(bits);
                self.is_id[position / 64] |= 1 << (position % 64);
            }
        }
    }

    #[inline]
    pub fn instruction(&mut self, opcode: Opcode, operands: &[Word]) {
        self.open(opcode, operands.len());
        for &operand in operands {
            self.push(operand);
        }
    }

    /// Changes a word that is an id already.
    pub fn replace_id(&mut self, position: usize, Id(bits): Id) {
        self.words[position] = bits;
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.is_id.shrink_to_fit();
    }

    /// The words in a range, each id with its final number.
    #[inline]
    pub fn numbered(
        &self,
        range: Range<usize>,
        numbering: &Numbering,
    ) -> impl ExactSizeIterator<Item = u32> {
        // Literals, results and holes alternate without a pattern, so branches would be mispredicted.
        self.words[range.clone()].iter().zip(range).map(move |(&word, position)| {
            let is_id = self.is_id[position / 64] >> (position % 64) & 1 != 0;
            let is_hole = is_id & (word & Id::HOLE != 0);
            let hole = select_unpredictable(is_hole, word & !Id::HOLE, 0);
            let own = word.wrapping_add(select_unpredictable(is_id, numbering.first_local, 0));
            select_unpredictable(is_hole, numbering.holes[hole as usize], own)
        })
    }
}

/// The final ids of a fragment.
#[derive(Default)]
pub struct Numbering {
    pub first_local: u32,
    /// Never empty: every word looks one up.
    pub holes: Vec<u32>,
}

impl Numbering {
    pub fn words(&self, code: &Code) -> impl ExactSizeIterator<Item = u32> {
        code.numbered(0..code.len(), self)
    }
}

#[inline]
pub fn first_word(opcode: Opcode, operand_count: usize) -> u32 {
    debug_assert!(operand_count < MAX_INSTRUCTION_WORDS);
    (operand_count as u32 + 1) << 16 | opcode as u32
}

/// A literal string: its UTF-8, four bytes to a word, and at least one zero byte.
pub fn string_words(text: &str) -> impl Iterator<Item = u32> {
    let bytes = text.as_bytes();
    (0..=bytes.len() / 4).map(move |index| {
        let mut word = [0; 4];
        let chunk = &bytes[index * 4..bytes.len().min(index * 4 + 4)];
        word[..chunk.len()].copy_from_slice(chunk);
        u32::from_le_bytes(word)
    })
}

/// IR text as a literal string can hold it. `None` if it is not UTF-8, has a zero byte, or is longer
/// than SPIR-V's universal limit.
pub fn literal_string(escaped: &str) -> Option<String> {
    const MAX_BYTES: usize = 0xffff;
    let text = String::from_utf8(crate::ir::unescape(escaped.as_bytes())).ok()?;
    (text.len() <= MAX_BYTES && !text.contains('\0')).then_some(text)
}

/// A number as the one or two words that its width calls for, the low one first.
pub fn number_words(bits: u64, width: u32) -> impl ExactSizeIterator<Item = u32> {
    [bits as u32, (bits >> 32) as u32].into_iter().take(if width > 32 { 2 } else { 1 })
}
