//! Words and instructions, read in place with `rspirv`'s grammar.
//!
//! `rspirv`'s own parser gives no offsets, reads only one byte order, and takes a single index for
//! an access chain in `OpSpecConstantOp`.

use std::fmt;
use std::sync::LazyLock;

use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::{MAGIC_NUMBER, MemoryAccess as MemoryMask, Op as Code};

use super::error::*;

pub type Id = u32;

pub const HEADER_WORDS: usize = 5;
/// The specification's limit on ids. Only a module that has more words may exceed it.
const USUAL_BOUND: usize = 0x3f_ffff;

/// The words of a file in either byte order, once its header is found good.
pub fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let (chunks, rest) = bytes.as_chunks();
    let mut words: Vec<u32> = chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect();
    if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
        for word in &mut words {
            *word = word.swap_bytes();
        }
    }
    if words.first() != Some(&MAGIC_NUMBER) {
        return Err(invalid!("the file does not start with SPIR-V's magic number")
            .help("if it is SPIR-V assembly, run `spirv-as` on it first"));
    }
    require!(rest.is_empty(), "the file is truncated: its length is not a multiple of 4");
    require!(words.len() >= HEADER_WORDS, "the file is truncated: it ends inside the header");
    require!(u32::try_from(words.len()).is_ok(), "the file is too large");
    match words[1].to_be_bytes() {
        [0, 1, ..=6, 0] => {}
        [0, major, minor, 0] => {
            return Err(unsupported!("SPIR-V {major}.{minor}").help("respin reads 1.0 to 1.6"));
        }
        _ => return Err(invalid!("{:#010x} in the header is not a version", words[1])),
    }
    let bound = words[3] as usize;
    require!(bound <= USUAL_BOUND.max(words.len()), "the header's id bound, {bound}, is too large");
    Ok(words)
}

/// The memory operands that have one parameter each, in the order of those.
const WITH_PARAMETER: MemoryMask = MemoryMask::ALIGNED
    .union(MemoryMask::ALIAS_SCOPE_INTEL_MASK)
    .union(MemoryMask::NO_ALIAS_INTEL_MASK);
const KNOWN_MEMORY_OPERANDS: MemoryMask =
    WITH_PARAMETER.union(MemoryMask::VOLATILE).union(MemoryMask::NONTEMPORAL);

/// How many words a mask of memory operands takes, with its parameters.
pub fn memory_operand_words(mask: MemoryMask) -> usize {
    1 + (mask & WITH_PARAMETER).bits().count_ones() as usize
}

struct OpcodeGrammar {
    code: Code,
    has_type: bool,
    has_id: bool,
    /// Without the result and its type.
    operands: &'static [LogicalOperand],
}

/// The grammar by opcode, as `rspirv` looks it up by linear search.
fn grammar_of(opcode: u32) -> Result<&'static OpcodeGrammar> {
    static GRAMMARS: LazyLock<Vec<Option<OpcodeGrammar>>> = LazyLock::new(|| {
        let mut grammars = Vec::new();
        for entry in grammar::INSTRUCTION_TABLE.iter() {
            let has = |kind| entry.operands.iter().any(|operand| operand.kind == kind);
            let has_type = has(OperandKind::IdResultType);
            let has_id = has(OperandKind::IdResult);
            let operands = &entry.operands[usize::from(has_type) + usize::from(has_id)..];
            grammars.resize_with(grammars.len().max(entry.opcode as usize + 1), || None);
            grammars[entry.opcode as usize] =
                Some(OpcodeGrammar { code: entry.opcode, has_type, has_id, operands });
        }
        grammars
    });
    let known = GRAMMARS.get(opcode as usize).and_then(Option::as_ref);
    known.ok_or_else(|| invalid!("{opcode} is not an opcode"))
}

/// An instruction of `OpenCL.std`.
pub fn extended(number: u32) -> Result<&'static grammar::ExtendedInstruction<'static>> {
    let entry = grammar::OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(number);
    entry.ok_or_else(|| invalid!("OpenCL.std has no instruction {number}"))
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub code: Code,
    /// The offset of its first word.
    pub at: usize,
    /// The result's type, or 0.
    pub ty: Id,
    /// The result, or 0.
    pub id: Id,
    pub operands: &'a [u32],
}

impl<'a> Instruction<'a> {
    pub const NOP: Instruction<'a> =
        Instruction { code: Code::Nop, at: 0, ty: 0, id: 0, operands: &[] };

    #[inline]
    pub fn read(words: &'a [u32], at: usize) -> Result<Instruction<'a>> {
        let count = (words[at] >> 16) as usize;
        require!(count > 0, "an instruction has a length of 0");
        let OpcodeGrammar { code, has_type, has_id, .. } = *grammar_of(words[at] & 0xffff)?;
        let Some(mut operands) = words.get(at + 1..at + count) else {
            return Err(invalid!("the file is truncated: it ends inside Op{code:?}"));
        };
        let mut take = |is_there: bool| match is_there.then(|| operands.split_off_first()) {
            None => Ok(0),
            Some(Some(&id @ 1..)) => Ok(id),
            Some(_) => Err(invalid!("Op{code:?} lacks its result or its type")),
        };
        let ty = take(has_type)?;
        let id = take(has_id)?;
        Ok(Instruction { code, at, ty, id, operands })
    }

    /// The offset of the next instruction.
    #[inline]
    pub fn end(&self) -> usize {
        self.at + 1 + usize::from(self.ty != 0) + usize::from(self.id != 0) + self.operands.len()
    }

    #[inline]
    pub fn word(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| self.too_short())
    }

    /// The operands from `index` on.
    pub fn rest(&self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// An operand that is one of `rspirv`'s enumerations.
    pub fn choice<T>(&self, index: usize, from_word: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word(index)?;
        let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        from_word(word).ok_or_else(|| invalid!("{self} has an unknown {kind}, {word}"))
    }

    /// The string at `index`.
    pub fn string(&self, index: usize) -> Result<Vec<u8>> {
        let bytes = self.rest(index).iter().flat_map(|word| word.to_le_bytes());
        let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let end = index + Instruction::string_words(&text);
        require!(end <= self.operands.len(), "a string in {self} has no end");
        Ok(text)
    }

    /// How many words a string takes, with the zero that ends it.
    pub fn string_words(text: &[u8]) -> usize {
        text.len() / 4 + 1
    }

    /// The operation that an `OpSpecConstantOp` stands for.
    pub fn operation(&self) -> Result<Instruction<'a>> {
        let OpcodeGrammar { code, has_type, .. } = *grammar_of(self.word(0)?)?;
        require!(has_type && code != Code::SpecConstantOp, "Op{code:?} cannot make a constant");
        Ok(Instruction { code, operands: self.rest(1), ..*self })
    }

    /// Calls `visit` with each operand's word, and whether that is an id. An `OpExtInst` must be
    /// of `OpenCL.std`, and `case_words` is the length of an `OpSwitch`'s literals.
    #[inline]
    pub fn for_each_word(&self, case_words: usize, visit: &mut impl FnMut(u32, bool)) -> Result {
        use OperandKind::*;
        let mut words = self.operands;
        let mut operands = grammar_of(self.code as u32)?.operands;
        if self.code == Code::SpecConstantOp {
            visit(self.word(0)?, false);
            return self.operation()?.for_each_word(case_words, visit);
        } else if self.code == Code::ExtInst {
            visit(self.word(0)?, true);
            visit(self.word(1)?, false);
            words = self.rest(2);
            operands = extended(self.word(1)?)?.operands;
        }
        for LogicalOperand { kind, quantifier } in operands {
            while *quantifier == OperandQuantifier::One || !words.is_empty() {
                let (literals, ids) = match kind {
                    IdRef | IdScope | IdMemorySemantics => (0, 1),
                    PairIdRefIdRef => (0, 2),
                    PairLiteralIntegerIdRef => (case_words, 1),
                    ImageOperands => (1, words.len().saturating_sub(1)),
                    MemoryAccess => {
                        words = self.visit_memory_operands(words, visit)?;
                        break;
                    }
                    LoopControl | LiteralString | LiteralContextDependentNumber => {
                        (words.len().max(1), 0)
                    }
                    _ => (1, 0),
                };
                let own = words.split_off(..literals + ids).ok_or_else(|| self.too_short())?;
                for (index, &word) in own.iter().enumerate() {
                    visit(word, index >= literals);
                }
                if *quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
        require!(words.is_empty(), "{self} has too many operands");
        Ok(())
    }

    /// Visits one mask of memory operands and its parameters, and returns the words after them.
    fn visit_memory_operands(
        &self,
        words: &'a [u32],
        visit: &mut impl FnMut(u32, bool),
    ) -> Result<&'a [u32]> {
        let mask = MemoryMask::from_bits_retain(*words.first().ok_or_else(|| self.too_short())?);
        if !KNOWN_MEMORY_OPERANDS.contains(mask) {
            return Err(unsupported!(
                "the memory operand {:#x}",
                (mask - KNOWN_MEMORY_OPERANDS).bits()
            ));
        }
        let literals = 1 + usize::from(mask.contains(MemoryMask::ALIGNED));
        let (own, rest) =
            words.split_at_checked(memory_operand_words(mask)).ok_or_else(|| self.too_short())?;
        for (position, &word) in own.iter().enumerate() {
            // Alias scopes are not used, and their ids change with edits elsewhere.
            visit(if position < literals { word } else { 0 }, false);
        }
        Ok(rest)
    }

    #[cold]
    fn too_short(&self) -> Error {
        invalid!("{self} has too few operands")
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Op{:?}", self.code)
    }
}

/// The instructions from `at` to the end of `words`, or up to the first error.
pub fn instructions(words: &[u32], mut at: usize) -> impl Iterator<Item = Result<Instruction<'_>>> {
    std::iter::from_fn(move || {
        let next = (at < words.len()).then(|| Instruction::read(words, at))?;
        let next = next.map_err(|error| error.at_word(at));
        at = next.as_ref().map_or(words.len(), Instruction::end);
        Some(next)
    })
}

/// Text from the module, made safe to show.
pub fn shown(text: &[u8]) -> String {
    crate::ir::escape(&text[..text.len().min(200)])
}
