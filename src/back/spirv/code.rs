//! Instructions whose ids are not final yet.

use rspirv::spirv::Op as Opcode;

/// An instruction states its length in 16 bits.
pub const MAX_INSTRUCTION_WORDS: usize = 0xffff;

/// An id within one fragment: one of its own results, or a hole for something of the module's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(u32);

pub enum IdKind {
    /// The function's own results count from zero. Its parameters come first.
    Local(u32),
    /// An index into the fragment's holes.
    Hole(usize),
}

impl Id {
    const HOLE: u32 = 1 << 31;

    pub fn local(number: u32) -> Id {
        Id(number)
    }

    pub fn hole(index: usize) -> Id {
        Id(Id::HOLE | index as u32)
    }

    #[inline]
    pub fn kind(self) -> IdKind {
        match self.0 & Id::HOLE {
            0 => IdKind::Local(self.0),
            _ => IdKind::Hole((self.0 & !Id::HOLE) as usize),
        }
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

    /// Appends a range of the words of other code.
    pub fn extend_from(&mut self, other: &Code, range: std::ops::Range<usize>) {
        for position in range {
            let bits = other.words[position];
            self.push(if other.is_id_at(position) { Id(bits).into() } else { Word::Literal(bits) });
        }
    }

    #[inline]
    fn is_id_at(&self, position: usize) -> bool {
        self.is_id[position / 64] >> (position % 64) & 1 != 0
    }

    /// Changes a word that is an id already.
    pub fn replace_id(&mut self, position: usize, Id(bits): Id) {
        self.words[position] = bits;
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.is_id.shrink_to_fit();
    }

    /// The words in a range, with `number`'s choice for each id.
    #[inline]
    pub fn numbered(
        &self,
        range: std::ops::Range<usize>,
        number: impl Fn(Id) -> u32,
    ) -> impl Iterator<Item = u32> {
        self.words[range.clone()].iter().zip(range).map(move |(&word, position)| {
            if self.is_id_at(position) { number(Id(word)) } else { word }
        })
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
