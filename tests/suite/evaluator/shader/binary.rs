//! The instructions of a SPIR-V module, by `rspirv`'s parser rather than by respin's reader.

use std::collections::HashSet;

use rspirv::binary::{Consumer, ParseAction, parse_words};
use rspirv::dr::{self, ModuleHeader, Operand};
use rspirv::spirv::{MAGIC_NUMBER, Op};

const HEADER_WORDS: usize = 5;

pub struct Binary {
    /// Major and minor.
    pub version: (u8, u8),
    /// In the order of the file, right or wrong.
    pub instructions: Vec<Decoded>,
}

pub enum Decoded {
    Known(dr::Instruction),
    /// The words of an instruction that the grammar lacks, or one of whose operands it lacks.
    Unknown(Vec<u32>),
}

impl Binary {
    pub fn decode(bytes: &[u8]) -> Result<Binary, String> {
        let (words, odd_bytes) = bytes.as_chunks();
        let words: Vec<u32> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        if !odd_bytes.is_empty() || words.len() < HEADER_WORDS || words[0] != MAGIC_NUMBER {
            return Err("the SPIR-V has no header, or ends within a word".into());
        }
        let mut decoder = Decoder::default();
        let mut instructions = Vec::new();
        let mut rest = &words[HEADER_WORDS..];
        while let Some(first) = rest.first() {
            let parts = rest.split_at_checked((first >> 16) as usize).filter(|_| first >> 16 > 0);
            let (own, later) = parts.ok_or("an instruction of the SPIR-V has a wrong length")?;
            instructions.push(match decoder.instruction(own) {
                Some(instruction) => Decoded::Known(instruction),
                None => Decoded::Unknown(own.to_vec()),
            });
            rest = later;
        }
        Ok(Binary { version: ((words[1] >> 16) as u8, (words[1] >> 8) as u8), instructions })
    }

    pub fn known(&self) -> impl Iterator<Item = &dr::Instruction> {
        self.instructions.iter().filter_map(|decoded| match decoded {
            Decoded::Known(instruction) => Some(instruction),
            Decoded::Unknown(_) => None,
        })
    }
}

/// The parser gives up at what it does not know, so it sees one instruction at a time.
#[derive(Default)]
struct Decoder {
    /// The types and the values whose literals take two words.
    wide_ids: HashSet<u32>,
}

impl Decoder {
    fn instruction(&mut self, words: &[u32]) -> Option<dr::Instruction> {
        let op = Op::from_u32(words[0] & 0xffff)?;
        let is_wide = words.get(1).is_some_and(|first| self.wide_ids.contains(first));
        let instruction = match (op, &words[1..]) {
            (Op::Constant | Op::SpecConstant, &[ty, result, low, high]) => {
                dr::Instruction::new(op, Some(ty), Some(result), vec![wide_literal(low, high)])
            }
            (Op::Switch, &[selector, default, ref cases @ ..]) if is_wide => {
                let mut operands = vec![Operand::IdRef(selector), Operand::IdRef(default)];
                for &[low, high, target] in cases.as_chunks().0 {
                    operands.extend([wide_literal(low, high), Operand::IdRef(target)]);
                }
                dr::Instruction::new(op, None, None, operands)
            }
            (Op::SpecConstantOp, &[ty, result, opcode, ref operands @ ..]) => {
                let first = (words.len() as u32 - 1) << 16 | opcode;
                let inner = parse(&[&[first, ty, result], operands].concat())?;
                let mut operands = vec![Operand::LiteralSpecConstantOpInteger(inner.class.opcode)];
                operands.extend(inner.operands);
                dr::Instruction::new(op, Some(ty), Some(result), operands)
            }
            _ => parse(words)?,
        };
        if op == Op::TypeInt && words[2] == 64 || is_wide && instruction.result_type.is_some() {
            self.wide_ids.extend(instruction.result_id);
        }
        Some(instruction)
    }
}

fn wide_literal(low: u32, high: u32) -> Operand {
    Operand::LiteralBit64(u64::from(high) << 32 | u64::from(low))
}

fn parse(words: &[u32]) -> Option<dr::Instruction> {
    let mut only = OnlyInstruction(None);
    parse_words([&[MAGIC_NUMBER, 0, 0, 0, 0], words].concat(), &mut only).ok()?;
    only.0
}

struct OnlyInstruction(Option<dr::Instruction>);

impl Consumer for OnlyInstruction {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        self.0 = Some(instruction);
        ParseAction::Continue
    }
}
