//! From statements to words, in the order given. Ids are numbered as they first appear.

use std::collections::{HashMap, VecDeque};

use rspirv::grammar::OperandKind;
use rspirv::spirv::{MAGIC_NUMBER, Op};

use super::Assembly;
use super::enumerants::{enumerant, instruction_set, operation};
use super::numbers::{NumberType, integer};
use super::statements::Statement;

pub fn encode(statements: &[Statement], version: u32) -> Result<Assembly, String> {
    let mut encoder = Encoder::default();
    let mut assembly = Assembly { words: vec![MAGIC_NUMBER, version, 0, 0, 0], ..<_>::default() };
    assembly.lines.resize(assembly.words.len(), 0);
    let mut is_in_function = false;
    for statement in statements {
        let words = encoder.instruction(statement);
        assembly.words.extend(words.map_err(|why| format!("line {}: {why}", statement.line))?);
        assembly.lines.resize(assembly.words.len(), statement.line);
        if let Some(result) = statement.result.as_ref().filter(|_| !is_in_function) {
            assembly.global_names.insert(encoder.id(result), result[1..].into());
        }
        match statement.operation.as_str() {
            "OpFunction" => is_in_function = true,
            "OpFunctionEnd" => is_in_function = false,
            _ => {}
        }
    }
    assembly.words[3] = encoder.ids.len() as u32 + 1;
    Ok(assembly)
}

#[derive(Default)]
struct Encoder<'a> {
    ids: HashMap<&'a str, u32>,
    /// Of each type of number, and of each value of such a type.
    number_types: HashMap<&'a str, NumberType>,
    /// The name of each imported set.
    sets: HashMap<&'a str, &'a str>,
}

impl<'a> Encoder<'a> {
    fn id(&mut self, name: &'a str) -> u32 {
        let next = self.ids.len() as u32 + 1;
        *self.ids.entry(name).or_insert(next)
    }

    fn instruction(&mut self, statement: &'a Statement) -> Result<Vec<u32>, String> {
        let name = &statement.operation;
        let mut words = vec![0];
        let mut operands = &statement.operands[..];
        if let Some(first_word) = raw_first_word(name) {
            words[0] = first_word;
            for text in operands {
                let encoded = self.plain_operand(text, NumberType::WORD);
                words.extend(encoded.ok_or(format!("`{text}` is no id, number or string"))?);
            }
            return Ok(words);
        }

        let form = name.strip_prefix("Op").and_then(operation);
        let form = form.ok_or_else(|| format!("`{name}` is no operation"))?;
        let mut kinds: VecDeque<OperandKind> = form.operands.iter().map(|it| it.kind).collect();
        if kinds.contains(&OperandKind::IdResult) != statement.result.is_some() {
            return Err(format!("`{name}` needs a result that it lacks, or the reverse"));
        }
        let first_type = self.number_types.get(statement.operand(0)).copied();
        if let Some(result) = &statement.result {
            if let (OperandKind::IdResultType, [ty, rest @ ..]) = (kinds[0], operands) {
                words.push(self.id(ty));
                operands = rest;
            }
            words.push(self.id(result));
            if let Some(ty) = NumberType::declared_by(statement).or(first_type) {
                self.number_types.insert(result, ty);
            }
            if form.opcode == Op::ExtInstImport {
                self.sets.insert(result, statement.operand(0).trim_start_matches('"'));
            }
        }

        let is_typed = matches!(form.opcode, Op::Constant | Op::SpecConstant | Op::Switch);
        let literal_type = first_type.filter(|_| is_typed).unwrap_or(NumberType::WORD);
        for text in operands {
            let encoded = self.plain_operand(text, literal_type);
            let encoded = encoded.or_else(|| Some(vec![self.name(text, statement, &mut kinds)?]));
            words.extend(encoded.ok_or_else(|| format!("`{text}` means nothing in `{name}`"))?);
        }
        words[0] = (words.len() as u32) << 16 | form.opcode as u32;
        Ok(words)
    }

    /// An id, a string or a number.
    fn plain_operand(&mut self, text: &'a str, literal_type: NumberType) -> Option<Vec<u32>> {
        if text.starts_with('%') {
            Some(vec![self.id(text)])
        } else if let Some(string) = text.strip_prefix('"') {
            let mut bytes = string.as_bytes().to_vec();
            bytes.resize(bytes.len() / 4 * 4 + 4, 0);
            Some(bytes.chunks(4).map(|it| u32::from_le_bytes(it.try_into().unwrap())).collect())
        } else if let Some(word) = text.strip_prefix('!') {
            NumberType::WORD.words(word)
        } else {
            literal_type.words(text)
        }
    }

    /// The number of a name, in the first of the coming kinds of operand that has it.
    fn name(
        &self,
        name: &str,
        statement: &Statement,
        kinds: &mut VecDeque<OperandKind>,
    ) -> Option<u32> {
        loop {
            match kinds.pop_front()? {
                OperandKind::LiteralSpecConstantOpInteger => {
                    return Some(operation(name)?.opcode as u32);
                }
                OperandKind::LiteralExtInstInteger => {
                    let table = instruction_set(self.sets.get(statement.operand(1))?)?;
                    let form = table.iter().find(|form| form.opname == name)?;
                    kinds.extend(form.operands.iter().map(|it| it.kind));
                    return Some(form.opcode.into());
                }
                kind => {
                    let Some(found) = enumerant(kind, name) else { continue };
                    for parameter in found.parameters.iter().rev() {
                        kinds.push_front(parameter.kind);
                    }
                    return Some(found.value);
                }
            }
        }
    }
}

/// Of `!word` and of `OpUnknown(opcode, length)`.
fn raw_first_word(operation: &str) -> Option<u32> {
    if let Some(word) = operation.strip_prefix('!') {
        return Some(integer(word)? as u32);
    }
    let (opcode, length) = operation.strip_prefix("OpUnknown(")?.split_once(',')?;
    Some((integer(length.trim_matches([' ', ')']))? << 16 | integer(opcode)?) as u32)
}
