//! SPIR-V as text that `CHECK` lines can match without following ids.
//!
//! It is like that of `spirv-dis`, but a type or a constant is spelled out wherever it is used:
//!
//!     %sum = OpIAdd <2 x i32> %x (1:i32, 2:i32)
//!     %7 = OpLoad f32 %p Aligned 4
//!     %8 = OpExtInst f32 fmax %7 0.5:f32

use std::collections::HashMap;

use rspirv::binary::Disassemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::grammar::OperandKind;
use rspirv::spirv::{MAGIC_NUMBER, Op, Word};
use rustc_apfloat::ieee::{Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::assembler::instruction_set;
use crate::evaluator::shader::{Binary, Decoded};

pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes())
}

/// `names` go before those that the module gives its ids.
pub fn disassemble(bytes: &[u8], names: &HashMap<Word, String>) -> Result<String, String> {
    let module = Binary::decode(bytes)?;
    let spellings = Spellings::of(&module, names);
    let (major, minor) = module.version;
    let mut text = format!("Version {major}.{minor}\n");
    for instruction in &module.instructions {
        text += &match instruction {
            Decoded::Known(instruction) => spellings.line(instruction),
            Decoded::Unknown(words) => unknown_line(words),
        };
        text.push('\n');
    }
    Ok(text)
}

fn unknown_line(words: &[Word]) -> String {
    let mut line = format!("OpUnknown({}, {})", words[0] & 0xffff, words.len());
    for word in &words[1..] {
        line += &format!(" {word}");
    }
    line
}

#[derive(Default)]
struct Spellings {
    /// `@name` for a function or a variable of the module, and `%name` for all else.
    names: HashMap<Word, String>,
    /// What stands for each type, constant and string where it is used.
    contents: HashMap<Word, String>,
}

impl Spellings {
    fn of(module: &Binary, other_names: &HashMap<Word, String>) -> Spellings {
        let mut given = given_names(module);
        given.extend(other_names.clone());
        let mut spellings = Spellings::default();
        let mut is_in_function = false;
        for instruction in module.known() {
            let op = instruction.class.opcode;
            is_in_function |= op == Op::Function;
            let Some(id) = instruction.result_id else { continue };
            if let Some(name) = given.get(&id) {
                let is_global = op == Op::Function
                    || matches!(op, Op::Variable | Op::UntypedVariableKHR) && !is_in_function;
                let sigil = if is_global { '@' } else { '%' };
                spellings.names.insert(id, format!("{sigil}{name}"));
            }
            if let Some(content) = spellings.content(id, instruction) {
                spellings.contents.insert(id, content);
            }
        }
        spellings
    }

    fn content(&self, id: Word, instruction: &Instruction) -> Option<String> {
        let op = instruction.class.opcode;
        let is_spelled_out = op.is_type() || op.is_constant();
        if !is_spelled_out && !matches!(op, Op::Undef | Op::String | Op::ExtInstImport) {
            return None;
        }
        let parts: Vec<String> = instruction.operands.iter().map(|it| self.operand(it)).collect();
        let list = parts.join(", ");
        let ty = instruction.result_type.map(|ty| self.used(ty)).unwrap_or_default();
        Some(match op {
            Op::TypeStruct if self.names.contains_key(&id) => return None,
            Op::TypeStruct => format!("{{{list}}}"),
            Op::TypeInt if parts[1] == "1" => format!("s{}", parts[0]),
            Op::TypeInt => format!("i{}", parts[0]),
            Op::TypeFloat => format!("f{}", parts.join("_")),
            Op::TypeVector => format!("<{} x {}>", parts[1], parts[0]),
            Op::TypeArray => format!("[{} x {}]", parts[1].split(':').next()?, parts[0]),
            Op::TypePointer => format!("ptr<{list}>"),
            Op::TypeFunction => format!("{}({})", parts[0], parts[1..].join(", ")),
            _ if op.is_type() => {
                let name = instruction.class.opname.trim_start_matches("Type").to_lowercase();
                if parts.is_empty() { name } else { format!("{name}<{list}>") }
            }
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => format!("{}:{ty}", number(&instruction.operands[0], &ty)),
            Op::ConstantNull => format!("null:{ty}"),
            Op::Undef => format!("undef:{ty}"),
            Op::ConstantComposite | Op::SpecConstantComposite => format!("({list})"),
            Op::ConstantSampler => format!("sampler({list})"),
            Op::SpecConstantOp => format!("{}({}):{ty}", parts[0], parts[1..].join(", ")),
            Op::String | Op::ExtInstImport => list,
            _ => return None,
        })
    }

    fn line(&self, instruction: &Instruction) -> String {
        let mut words = Vec::new();
        words.extend(instruction.result_id.map(|id| format!("{} =", self.defined(id))));
        words.push(format!("Op{}", instruction.class.opname));
        words.extend(instruction.result_type.map(|ty| self.used(ty)));
        let mut operands = &instruction.operands[..];
        let mut literal = None;
        if let [Operand::IdRef(set), Operand::LiteralExtInstInteger(number), rest @ ..] = operands
            && let Some(table) = instruction_set(self.used(*set).trim_matches('"'))
            && let Some(extended) = table.lookup_opcode(*number)
        {
            words.push(extended.opname.into());
            // The parser takes each of these for an id, but a length or a rounding mode is last.
            operands = rest;
            let last_kind = extended.operands.last().map(|operand| operand.kind);
            if let [ids @ .., Operand::IdRef(number)] = rest
                && last_kind != Some(OperandKind::IdRef)
            {
                operands = ids;
                literal = Some(number.to_string());
            }
        }
        words.extend(operands.iter().map(|operand| self.operand(operand)));
        words.extend(literal);
        words.join(" ")
    }

    fn operand(&self, operand: &Operand) -> String {
        operand.id_ref_any().map_or_else(|| operand.disassemble(), |id| self.used(id))
    }

    fn used(&self, id: Word) -> String {
        self.contents.get(&id).cloned().unwrap_or_else(|| self.defined(id))
    }

    fn defined(&self, id: Word) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| format!("%{id}"))
    }
}

/// What the module calls each id. A built-in variable goes by its built-in.
fn given_names(module: &Binary) -> HashMap<Word, String> {
    let mut names = HashMap::new();
    for instruction in module.known() {
        match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::Decorate, [Operand::IdRef(id), _, Operand::BuiltIn(built_in)]) => {
                names.insert(*id, format!("{built_in:?}"));
            }
            (Op::EntryPoint, [_, Operand::IdRef(id), Operand::LiteralString(name), ..])
            | (Op::Name, [Operand::IdRef(id), Operand::LiteralString(name)])
            | (Op::Decorate, [Operand::IdRef(id), _, Operand::LiteralString(name), _]) => {
                names.entry(*id).or_insert_with(|| name.clone());
            }
            _ => {}
        }
    }
    names
}

/// An integer, or a float in its shortest exact form.
fn number(literal: &Operand, ty: &str) -> String {
    match (literal, ty) {
        (&Operand::LiteralBit32(bits), "f16") => {
            let wide: Single = Half::from_bits(bits.into()).convert(&mut false).value;
            format!("{:?}", f32::from_bits(wide.to_bits() as u32))
        }
        (&Operand::LiteralBit32(bits), "f32") => format!("{:?}", f32::from_bits(bits)),
        (&Operand::LiteralBit64(bits), "f64") => format!("{:?}", f64::from_bits(bits)),
        (&Operand::LiteralBit32(bits), "s8" | "s16" | "s32") => (bits as i32).to_string(),
        (&Operand::LiteralBit64(bits), "s64") => (bits as i64).to_string(),
        _ => literal.to_string(),
    }
}
