//! Words and instructions, read in place with `rspirv`'s grammar.
//!
//! `rspirv`'s own parser gives no offsets, reads only one byte order, and takes a single index for
//! an access chain in `OpSpecConstantOp`.

use std::fmt;
use std::sync::LazyLock;

use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::{self, MAGIC_NUMBER, MemoryAccess as MemoryMask, Op as Code};

use super::error::*;

pub type Id = u32;

pub const HEADER_WORDS: usize = 5;
const LAST_CORE_OPCODE: u32 = Code::PtrDiff as u32;
/// The specification's limit on ids. Only a module that has more words may exceed it.
const USUAL_BOUND: usize = 0x3f_ffff;

/// The two kinds of module. They differ in what an instruction's operands may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Environment {
    OpenCl,
    Vulkan,
}

/// The whole words of a file in either byte order.
pub fn unchecked_words(bytes: &[u8]) -> Vec<u32> {
    let (chunks, _) = bytes.as_chunks();
    let mut words: Vec<u32> = chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect();
    if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
        for word in &mut words {
            *word = word.swap_bytes();
        }
    }
    words
}

/// The words of a file, once its header is found good.
pub fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let words = unchecked_words(bytes);
    if words.first() != Some(&MAGIC_NUMBER) {
        return Err(invalid!("the file does not start with SPIR-V's magic number")
            .help("if it is SPIR-V assembly, run `spirv-as` on it first"));
    }
    require!(
        bytes.len().is_multiple_of(4),
        "the file is truncated: its length is not a multiple of 4"
    );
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
/// Those of Vulkan's memory model that have a scope.
const WITH_SCOPE: MemoryMask =
    MemoryMask::MAKE_POINTER_AVAILABLE.union(MemoryMask::MAKE_POINTER_VISIBLE);
const VULKAN_MEMORY_OPERANDS: MemoryMask = WITH_SCOPE
    .union(MemoryMask::ALIGNED)
    .union(MemoryMask::VOLATILE)
    .union(MemoryMask::NONTEMPORAL)
    .union(MemoryMask::NON_PRIVATE_POINTER);

/// How many words a mask of memory operands takes, with its parameters.
pub fn memory_operand_words(mask: MemoryMask) -> usize {
    1 + (mask & (WITH_PARAMETER | WITH_SCOPE)).bits().count_ones() as usize
}

struct OpcodeGrammar {
    code: Code,
    has_type: bool,
    has_id: bool,
    /// Whether it needs the `Kernel` capability.
    is_for_kernels: bool,
    /// With so many operands, all are ids.
    id_counts: IdCounts,
    /// Without the result and its type.
    operands: &'static [LogicalOperand],
}

/// A range of counts, with both of its ends.
#[derive(Clone, Copy)]
struct IdCounts {
    least: u16,
    most: u16,
}

impl IdCounts {
    fn of(operands: &[LogicalOperand]) -> IdCounts {
        use OperandKind::{IdMemorySemantics, IdRef, IdScope};
        let mut counts = IdCounts { least: 0, most: 0 };
        for LogicalOperand { kind, quantifier } in operands {
            let is_id = matches!(kind, IdRef | IdScope | IdMemorySemantics);
            match quantifier {
                OperandQuantifier::One if is_id => counts.least += 1,
                // No count will do.
                OperandQuantifier::One => return IdCounts { least: 1, most: 0 },
                OperandQuantifier::ZeroOrMore if is_id => {
                    return IdCounts { most: u16::MAX, ..counts };
                }
                _ => break,
            }
            counts.most = counts.least;
        }
        counts
    }
}

/// The grammar by opcode, as `rspirv` looks it up by linear search.
struct Grammar {
    /// For each opcode, one more than its place in `entries`, or 0. Most opcodes are not used.
    places: Vec<u16>,
    entries: Vec<OpcodeGrammar>,
}

impl Grammar {
    fn new() -> Grammar {
        let table = || grammar::INSTRUCTION_TABLE.iter();
        let highest = table().map(|entry| entry.opcode as usize).max().unwrap_or(0);
        let mut places = vec![0; highest + 1];
        let mut entries = Vec::with_capacity(table().count());
        for entry in table() {
            let has = |kind| entry.operands.iter().take(2).any(|operand| operand.kind == kind);
            let has_type = has(OperandKind::IdResultType);
            let has_id = has(OperandKind::IdResult);
            let operands = &entry.operands[usize::from(has_type) + usize::from(has_id)..];
            let is_for_kernels = entry.capabilities == [spirv::Capability::Kernel];
            let code = entry.opcode;
            let id_counts = IdCounts::of(operands);
            entries.push(OpcodeGrammar {
                code,
                has_type,
                has_id,
                is_for_kernels,
                id_counts,
                operands,
            });
            places[entry.opcode as usize] = entries.len() as u16;
        }
        Grammar { places, entries }
    }
}

#[inline]
fn find_grammar(opcode: u32) -> Option<&'static OpcodeGrammar> {
    static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::new);
    let Grammar { places, entries } = &*GRAMMAR;
    entries.get(usize::from(*places.get(opcode as usize)?).checked_sub(1)?)
}

#[inline]
fn grammar_of(opcode: u32) -> Result<&'static OpcodeGrammar> {
    find_grammar(opcode).ok_or_else(|| invalid!("{opcode} is not an opcode"))
}

/// Whether the grammar lacks an opcode that an extension may have. The core has no more to come.
#[inline]
pub fn is_future_opcode(opcode: u32) -> bool {
    opcode > LAST_CORE_OPCODE && find_grammar(opcode).is_none()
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

    /// Whether its opcode is not of the core.
    #[inline]
    pub fn is_of_extension(&self) -> bool {
        self.code as u32 > LAST_CORE_OPCODE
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

    /// Calls `visit` with each operand's word, and whether that is an id. `case_words` is the length
    /// of an `OpSwitch`'s literals. An `OpExtInst` must be of `OpenCL.std` in a kernel, and of a set
    /// that takes only ids in a shader.
    #[inline]
    pub fn for_each_word(
        &self,
        environment: Environment,
        case_words: usize,
        visit: &mut impl FnMut(u32, bool),
    ) -> Result {
        let OpcodeGrammar { operands, is_for_kernels, id_counts, .. } =
            *grammar_of(self.code as u32)?;
        require!(
            !is_for_kernels || environment == Environment::OpenCl,
            "{self} is only for kernels"
        );
        if !(id_counts.least..=id_counts.most).contains(&(self.operands.len() as u16)) {
            return self.walk_operands(operands, environment, case_words, visit);
        }
        for &id in self.operands {
            visit(id, true);
        }
        Ok(())
    }

    /// The same for an instruction that may have literals among its `operands`.
    fn walk_operands(
        &self,
        mut operands: &[LogicalOperand],
        environment: Environment,
        case_words: usize,
        visit: &mut impl FnMut(u32, bool),
    ) -> Result {
        use OperandKind::*;
        let mut words = self.operands;
        if self.code == Code::SpecConstantOp {
            visit(self.word(0)?, false);
            return self.operation()?.for_each_word(environment, case_words, visit);
        } else if self.code == Code::ExtInst && environment == Environment::OpenCl {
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
                    ImageOperands | TensorAddressingOperands | TensorOperands => {
                        check_mask(*kind, words)?;
                        (1, words.len().saturating_sub(1))
                    }
                    MemoryAccess => {
                        words = self.visit_memory_operands(environment, words, visit)?;
                        break;
                    }
                    LiteralString => {
                        (1 + words.iter().take_while(|&&word| word >> 24 != 0).count(), 0)
                    }
                    LoopControl | LiteralContextDependentNumber => (words.len().max(1), 0),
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
        // An extension may give its own instructions more operands.
        if !words.is_empty() && environment == Environment::Vulkan && self.is_of_extension() {
            return Err(unsupported!("{self} with so many operands"));
        }
        require!(words.is_empty(), "{self} has too many operands");
        Ok(())
    }

    /// Visits one mask of memory operands and its parameters, and returns the words after them.
    fn visit_memory_operands(
        &self,
        environment: Environment,
        words: &'a [u32],
        visit: &mut impl FnMut(u32, bool),
    ) -> Result<&'a [u32]> {
        let mask = MemoryMask::from_bits_retain(*words.first().ok_or_else(|| self.too_short())?);
        let known = match environment {
            Environment::OpenCl => KNOWN_MEMORY_OPERANDS,
            Environment::Vulkan => VULKAN_MEMORY_OPERANDS,
        };
        if !known.contains(mask) {
            return Err(unsupported!("the memory operand {:#x}", (mask - known).bits()));
        }
        let literals = 1 + usize::from(mask.contains(MemoryMask::ALIGNED));
        let (own, rest) =
            words.split_at_checked(memory_operand_words(mask)).ok_or_else(|| self.too_short())?;
        for (position, &word) in own.iter().enumerate() {
            match environment {
                _ if position < literals => visit(word, false),
                // Alias scopes are not used, and their ids change with edits elsewhere.
                Environment::OpenCl => visit(0, false),
                Environment::Vulkan => visit(word, true),
            }
        }
        Ok(rest)
    }

    #[cold]
    fn too_short(&self) -> Error {
        invalid!("{self} has too few operands")
    }
}

/// Checks that the grammar knows each bit of the mask that starts `words`. Only then are the words
/// after it sure to be ids.
fn check_mask(kind: OperandKind, words: &[u32]) -> Result {
    let known = match kind {
        OperandKind::ImageOperands => spirv::ImageOperands::all().bits(),
        OperandKind::TensorOperands => spirv::TensorOperands::all().bits(),
        _ => spirv::TensorAddressingOperands::all().bits(),
    };
    match words.first().map_or(0, |mask| mask & !known) {
        0 => Ok(()),
        unknown => Err(unsupported!("the bit {unknown:#x} of {kind:?}")),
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

/// An instruction whose opcode the grammar need not know.
#[derive(Clone, Copy)]
pub struct RawInstruction<'a> {
    pub opcode: u32,
    /// The offset of its first word.
    pub at: usize,
    /// The words after the first.
    pub operands: &'a [u32],
}

impl<'a> RawInstruction<'a> {
    /// `None` if its length is 0, or reaches past the end.
    #[inline]
    pub fn read(words: &'a [u32], at: usize) -> Option<RawInstruction<'a>> {
        let first = *words.get(at)?;
        let operands = words.get(at + 1..at + (first >> 16) as usize)?;
        Some(RawInstruction { opcode: first & 0xffff, at, operands })
    }

    /// The offset of the next instruction.
    #[inline]
    pub fn end(&self) -> usize {
        self.at + 1 + self.operands.len()
    }

    /// Calls `visit` with each id that an instruction in a shader's function uses, apart from its
    /// type and a switch's labels. If the grammar cannot tell, that is each of its words.
    pub fn for_each_id(&self, module: &[u32], mut visit: impl FnMut(Id)) {
        let known = Instruction::read(module, self.at).and_then(|inst| match inst.code {
            Code::Switch => inst.word(0).map(&mut visit),
            _ => inst.for_each_word(Environment::Vulkan, 1, &mut |word, is_id| {
                if is_id {
                    visit(word);
                }
            }),
        });
        if known.is_err() {
            for &word in self.operands {
                visit(word);
            }
        }
    }
}

/// The instructions of a module, up to the first whose length is wrong.
pub fn raw_instructions(words: &[u32]) -> impl Iterator<Item = RawInstruction<'_>> {
    let first = RawInstruction::read(words, HEADER_WORDS);
    std::iter::successors(first, |inst| RawInstruction::read(words, inst.end()))
}

/// Text from the module, made safe to show.
pub fn shown(text: &[u8]) -> String {
    crate::ir::escape(&text[..text.len().min(200)])
}
