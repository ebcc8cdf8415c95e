//! One walk over a shader that notes what reflection asks about.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::spirv::{RawInstruction, raw_instructions};

pub type Id = u32;

/// A type, a constant or a variable.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub opcode: Op,
    pub id: Id,
    /// 0 for a type.
    pub ty: Id,
    /// Those after the result.
    pub operands: &'a [u32],
}

impl Definition<'_> {
    pub fn operand(&self, position: usize) -> Option<u32> {
        self.operands.get(position).copied()
    }

    pub fn is_array(&self) -> bool {
        matches!(self.opcode, Op::TypeArray | Op::TypeRuntimeArray)
    }
}

pub struct RawEntryPoint<'a> {
    pub model: u32,
    pub function: Id,
    pub name: String,
    pub interface: &'a [Id],
}

/// An id, or one member of a struct.
type Subject = (Id, Option<u32>);

#[derive(Default)]
pub struct Index<'a> {
    pub entry_points: Vec<RawEntryPoint<'a>>,
    pub types: Vec<Definition<'a>>,
    /// Those outside functions.
    pub variables: Vec<Definition<'a>>,
    pub spec_constants: Vec<Definition<'a>>,
    /// The constant that is the built-in `WorkgroupSize`.
    pub work_group_size: Option<Definition<'a>>,
    definitions: FxHashMap<Id, Definition<'a>>,
    names: FxHashMap<Subject, &'a [u32]>,
    /// The operands of each decoration, by its number.
    decorations: FxHashMap<(Subject, u32), &'a [u32]>,
    /// The operands of each execution mode, by its function and its number.
    modes: FxHashMap<(Id, u32), &'a [u32]>,
    /// The ids that each function's code mentions.
    mentions: FxHashMap<Id, Vec<Id>>,
    /// The instruction sets that only describe the code, as debug info does.
    descriptive_sets: FxHashSet<Id>,
}

impl<'a> Index<'a> {
    pub fn new(words: &'a [u32]) -> Index<'a> {
        let mut index = Index::default();
        let mut function = None;
        for inst in raw_instructions(words) {
            match (Op::from_u32(inst.opcode), inst.operands, function) {
                (Some(Op::Function), &[_, id, ..], _) => function = Some(id),
                (Some(Op::ExtInst), [_, _, set, ..], _) if index.descriptive_sets.contains(set) => {
                }
                (_, _, Some(function)) => index.add_code(function, inst, words),
                (Some(opcode), operands, None) => index.add_global(opcode, operands),
                (None, _, None) => {}
            }
        }
        index
    }

    fn add_code(&mut self, function: Id, inst: RawInstruction, words: &[u32]) {
        let mentions = self.mentions.entry(function).or_default();
        inst.for_each_id(words, |id| mentions.push(id));
    }

    fn add_global(&mut self, opcode: Op, operands: &'a [u32]) {
        use Op::*;
        match (opcode, operands) {
            (ExtInstImport, [id, name @ ..]) if text(name).starts_with("NonSemantic.Shader.") => {
                self.descriptive_sets.insert(*id);
            }
            (EntryPoint, &[model, function, ref rest @ ..]) => {
                // A string's last word has a zero in its last byte.
                let end = rest.iter().position(|word| word >> 24 == 0).map_or(0, |last| last + 1);
                let (name, interface) = (text(rest), &rest[end..]);
                self.entry_points.push(RawEntryPoint { model, function, name, interface });
            }
            (ExecutionMode | ExecutionModeId, [function, mode, rest @ ..]) => {
                self.modes.insert((*function, *mode), rest);
            }
            (Name, [id, name @ ..]) => _ = self.names.insert((*id, None), name),
            (MemberName, [id, member, name @ ..]) => {
                self.names.insert((*id, Some(*member)), name);
            }
            (Decorate, [id, decoration, rest @ ..]) => {
                self.decorations.insert(((*id, None), *decoration), rest);
            }
            (MemberDecorate, [id, member, decoration, rest @ ..]) => {
                self.decorations.insert(((*id, Some(*member)), *decoration), rest);
            }
            (_, &[id, ref operands @ ..]) if opcode.is_type() || opcode == TypeForwardPointer => {
                let declared = Definition { opcode, id, ty: 0, operands };
                self.types.push(declared);
                self.definitions.insert(id, declared);
            }
            (_, &[ty, id, ref operands @ ..]) => {
                self.add_value(Definition { opcode, id, ty, operands });
            }
            _ => {}
        }
    }

    fn add_value(&mut self, value: Definition<'a>) {
        use Op::*;
        match value.opcode {
            Variable | UntypedVariableKHR => self.variables.push(value),
            SpecConstant | SpecConstantTrue | SpecConstantFalse => self.spec_constants.push(value),
            ConstantComposite | SpecConstantComposite => {
                let built_in = self.literal(value.id, None, Decoration::BuiltIn);
                if built_in == Some(BuiltIn::WorkgroupSize as u32) {
                    self.work_group_size = Some(value);
                }
            }
            Constant => {}
            _ => return,
        }
        self.definitions.insert(value.id, value);
    }

    pub fn definition(&self, id: Id) -> Option<&Definition<'a>> {
        self.definitions.get(&id)
    }

    /// A scalar constant, or the default of a specialisation constant.
    pub fn bits(&self, id: Id) -> Option<u64> {
        let constant = self.definition(id)?;
        match (constant.opcode, constant.operands) {
            (Op::SpecConstantTrue, _) => Some(1),
            (Op::SpecConstantFalse, _) => Some(0),
            (Op::Constant | Op::SpecConstant, &[low]) => Some(low.into()),
            (Op::Constant | Op::SpecConstant, &[low, high]) => {
                Some(u64::from(high) << 32 | u64::from(low))
            }
            _ => None,
        }
    }

    /// `None` for an empty one too, as glslang gives a block without an instance name.
    pub fn name(&self, id: Id, member: Option<u32>) -> Option<String> {
        self.names.get(&(id, member)).map(|name| text(name)).filter(|name| !name.is_empty())
    }

    pub fn decoration(&self, id: Id, member: Option<u32>, kind: Decoration) -> Option<&'a [u32]> {
        self.decorations.get(&((id, member), kind as u32)).copied()
    }

    pub fn is_decorated(&self, id: Id, kind: Decoration) -> bool {
        self.decoration(id, None, kind).is_some()
    }

    /// The one operand of a decoration.
    pub fn literal(&self, id: Id, member: Option<u32>, kind: Decoration) -> Option<u32> {
        self.decoration(id, member, kind)?.first().copied()
    }

    pub fn mode(&self, function: Id, mode: ExecutionMode) -> Option<&'a [u32]> {
        self.modes.get(&(function, mode as u32)).copied()
    }

    /// The ids that a function mentions, itself or through those that it calls.
    pub fn reached_from(&self, function: Id) -> FxHashSet<Id> {
        let mut reached = FxHashSet::default();
        let mut worklist = vec![function];
        while let Some(id) = worklist.pop() {
            if reached.insert(id) {
                worklist.extend(self.mentions.get(&id).into_iter().flatten());
            }
        }
        reached
    }
}

/// The literal string that some words begin with.
fn text(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes.collect::<Vec<u8>>()).into_owned()
}
