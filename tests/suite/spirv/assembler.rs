//! The part of `spirv-as`'s language that the cases use, on `rspirv`'s builder. Both tiers use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use regex::Regex;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, InsertPoint, Instruction, Operand};
use rspirv::grammar::{INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};
use rspirv::spirv::*;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/spirv")
}

/// The name and the text of each case.
pub fn cases() -> Vec<(String, String)> {
    let paths = std::fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "spvasm").collect();
    paths.sort();
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    paths.iter().map(|path| (name(path), case(&name(path)))).collect()
}

/// A case, with the common parts in place of `; START` and `; TYPES`.
pub fn case(name: &str) -> String {
    let read = |name: &str| std::fs::read_to_string(folder().join(name)).unwrap();
    let text = read(&format!("{name}.spvasm"));
    text.replace("; START\n", &read("start.inc")).replace("; TYPES\n", &read("types.inc"))
}

/// The options on a case's `; ARGS:` line.
pub fn arguments(text: &str) -> Vec<&str> {
    let line = text.lines().find_map(|line| line.strip_prefix("; ARGS:"));
    line.unwrap_or("--passes none").split_whitespace().chain(["--verify-each"]).collect()
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn assemble(text: &str) -> Vec<u32> {
    let (mut builder, token) = (Builder::new(), Regex::new(r#""[^"]*"|;.*|\S+"#).unwrap());
    builder.set_version(1, 6);
    let mut ids = HashMap::new();
    // The kind and width of each scalar type, and of each value of such a type.
    let mut numbers = HashMap::<&str, (Op, &str)>::new();
    for line in text.lines() {
        let words = token.find_iter(line).map(|found| found.as_str());
        let words: Vec<&str> = words.filter(|word| !word.starts_with(';')).collect();
        let (result, name, words) = match &words[..] {
            [] => continue,
            [result, "=", name, rest @ ..] => (Some(*result), &name[2..], rest),
            [name, rest @ ..] => (None, &name[2..], rest),
        };
        let form = INSTRUCTION_TABLE.iter().find(|form| form.opname == name).expect(line);
        let (op, number) =
            (form.opcode, words.first().and_then(|first| numbers.get(first)).copied());
        let own = matches!(op, Op::TypeInt | Op::TypeFloat).then(|| (op, words[0]));
        numbers.extend(result.zip(own.or(number)));
        let number = number.filter(|_| matches!(op, Op::Constant | Op::SpecConstant | Op::Switch));

        let mut id = |name| *ids.entry(name).or_insert_with(|| builder.id());
        let has_type = result.is_some() && format!("{:?}", form.operands[0].kind) == "IdResultType";
        let (ty, result) = (has_type.then(|| id(words[0])), result.map(&mut id));
        let operand = |(place, word): (usize, _)| match (word, word_value(op, place, word), number)
        {
            (_, Some(value), _) => Operand::LiteralBit32(value),
            _ if word.starts_with('%') => Operand::IdRef(id(word)),
            _ if word.starts_with('"') => Operand::LiteralString(word.trim_matches('"').into()),
            (.., Some((Op::TypeFloat, "32"))) => word.parse::<f32>().unwrap().to_bits().into(),
            (.., Some((Op::TypeFloat, _))) => word.parse::<f64>().unwrap().to_bits().into(),
            (.., Some((_, "64"))) => Operand::LiteralBit64(word.parse().expect(line)),
            _ => Operand::LiteralBit32(word.parse().expect(line)),
        };
        let operands =
            words.iter().copied().enumerate().skip(has_type.into()).map(operand).collect();
        // One section keeps the order of the text, right or wrong.
        builder.insert_types_global_values(
            InsertPoint::End,
            Instruction::new(op, ty, result, operands),
        );
    }
    builder.module().assemble()
}

/// The number of an enumerant, a mask or an operation's name.
fn word_value(op: Op, place: usize, word: &str) -> Option<u32> {
    macro_rules! one_of {
        ($($kind:ty),*) => { None$(.or(word.parse::<$kind>().ok().map(|value| value as u32)))* };
    }
    macro_rules! mask_of {
        ($($kind:ty),*) => {{
            let bit = |part: &str| None$(.or_else(|| {
                let is_it = |name: &str| name.replace('_', "").eq_ignore_ascii_case(part);
                <$kind>::all().iter_names().find(|flag| is_it(flag.0)).map(|flag| flag.1.bits())
            }))*;
            word.split('|').map(bit).sum::<Option<u32>>()
        }};
    }
    let operation = || INSTRUCTION_TABLE.iter().find(|form| form.opname == word);
    let extended = || OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|form| form.opname == word);
    match (op, place) {
        _ if word == "None" => Some(0),
        (Op::Capability, _) => one_of!(Capability),
        (Op::MemoryModel | Op::EntryPoint, _) => {
            one_of!(AddressingModel, MemoryModel, ExecutionModel)
        }
        (Op::ExecutionMode | Op::ExecutionModeId, _) => one_of!(ExecutionMode),
        (Op::Source, _) => one_of!(SourceLanguage),
        (Op::Decorate | Op::DecorateId, 1) => one_of!(Decoration),
        (Op::SpecConstantOp, 1) => operation().map(|form| form.opcode as u32),
        (Op::ExtInst, 2) => extended().map(|form| form.opcode.into()),
        (Op::TypeImage, 1) => format!("Dim{word}").parse::<Dim>().ok().map(|dim| dim as u32),
        _ => one_of!(StorageClass, AccessQualifier, ImageFormat, GroupOperation, FPRoundingMode)
            .or(one_of!(SamplerAddressingMode, SamplerFilterMode, BuiltIn, LinkageType))
            .or(one_of!(FunctionParameterAttribute, PackedVectorFormat))
            .or(mask_of!(
                MemoryAccess,
                ImageOperands,
                LoopControl,
                FunctionControl,
                FPFastMathMode
            )),
    }
}
