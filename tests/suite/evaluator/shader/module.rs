//! A shader, made ready to run.

use rspirv::binary::Assemble;
use rspirv::dr::{self, Operand};
use rspirv::grammar::GLSL_STD_450_INSTRUCTION_TABLE;
use rspirv::spirv::{Decoration, ExecutionMode, ExecutionModel, Op};
use rustc_hash::FxHashMap;

use super::{Binary, Decoded, Id};

#[derive(Default)]
pub struct Shader {
    /// The types, constants and variables, in order.
    pub globals: Vec<Instruction>,
    pub entry_points: Vec<EntryPoint>,
    pub functions: FxHashMap<Id, Function>,
    pub blocks: FxHashMap<Id, Block>,
    /// The type of each result that has one.
    pub types: FxHashMap<Id, Id>,
    /// More than any id that it defines.
    pub bound: usize,
    pub preserves_signed_zeros: bool,
    decorations: FxHashMap<Id, Vec<Mark>>,
    sets: FxHashMap<Id, String>,
}

pub struct EntryPoint {
    pub name: String,
    pub model: ExecutionModel,
    pub function: Id,
}

#[derive(Default)]
pub struct Function {
    pub parameters: Vec<Instruction>,
    pub entry: Option<Id>,
}

#[derive(Default)]
pub struct Block {
    pub phis: Vec<Instruction>,
    /// Without the merge instruction. The terminator is last.
    pub code: Vec<Instruction>,
    pub merge: Option<Id>,
    pub continue_target: Option<Id>,
    pub predecessors: usize,
    /// Whether it has an instruction that the grammar lacks.
    pub has_unknown: bool,
}

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    /// Without `Op`. For an extended instruction, its name in GLSL.std.450, or its set and number.
    pub name: String,
    /// This and `result` are 0 if there is none.
    pub ty: Id,
    pub result: Id,
    /// The operands that are ids, without the set of an extended instruction.
    pub ids: Vec<Id>,
    /// The words of the other operands.
    pub literals: Vec<u32>,
    pub is_relaxed: bool,
    /// Whether it is NoContraction.
    pub is_precise: bool,
}

#[derive(Clone)]
struct Mark {
    member: Option<u32>,
    decoration: u32,
    parameter: Option<u32>,
}

impl Shader {
    pub fn read(bytes: &[u8]) -> Result<Shader, String> {
        let binary = Binary::decode(bytes)?;
        let mut shader = Shader::default();
        let mut function = None;
        let mut block = None;
        for decoded in &binary.instructions {
            let Decoded::Known(known) = decoded else {
                if let Some(label) = block {
                    shader.blocks.entry(label).or_default().has_unknown = true;
                }
                continue;
            };
            let Some(instruction) = shader.instruction(known) else { continue };
            match (instruction.op, function, block) {
                (Op::Function, ..) => function = Some(instruction.result),
                (Op::FunctionEnd, ..) => (function, block) = (None, None),
                (Op::FunctionParameter, Some(id), _) => {
                    shader.functions.entry(id).or_default().parameters.push(instruction);
                }
                (Op::Label, Some(id), _) => {
                    block = Some(instruction.result);
                    shader.functions.entry(id).or_default().entry.get_or_insert(instruction.result);
                }
                (_, _, Some(label)) => shader.add_to_block(label, instruction),
                _ => shader.add_global(known, instruction),
            }
        }
        Ok(shader)
    }

    pub fn has(&self, id: Id, decoration: Decoration) -> bool {
        self.mark(id, None, decoration).is_some()
    }

    pub fn member_has(&self, id: Id, member: u32, decoration: Decoration) -> bool {
        self.mark(id, Some(member), decoration).is_some()
    }

    /// The first literal of a decoration.
    pub fn parameter(&self, id: Id, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.mark(id, member, decoration)?.parameter
    }

    pub fn uses(&self, decoration: Decoration) -> bool {
        self.decorations.values().flatten().any(|mark| mark.decoration == decoration as u32)
    }

    fn mark(&self, id: Id, member: Option<u32>, decoration: Decoration) -> Option<&Mark> {
        let mut marks = self.decorations.get(&id)?.iter();
        marks.find(|mark| mark.member == member && mark.decoration == decoration as u32)
    }

    /// Debug information gives none.
    fn instruction(&mut self, known: &dr::Instruction) -> Option<Instruction> {
        let result = known.result_id.unwrap_or(0);
        let mut instruction = Instruction {
            op: known.class.opcode,
            name: known.class.opname.into(),
            ty: known.result_type.unwrap_or(0),
            result,
            ids: Vec::new(),
            literals: Vec::new(),
            is_relaxed: self.has(result, Decoration::RelaxedPrecision),
            is_precise: self.has(result, Decoration::NoContraction),
        };
        for operand in &known.operands {
            match operand.id_ref_any() {
                Some(id) => instruction.ids.push(id),
                None => operand.assemble_into(&mut instruction.literals),
            }
        }
        self.bound = self.bound.max(result as usize + 1);
        self.types.insert(result, instruction.ty);
        match instruction.op {
            Op::Line | Op::NoLine | Op::Nop | Op::ExtInstWithForwardRefsKHR => return None,
            Op::ExtInst => {
                let set = self.sets.get(&instruction.ids.remove(0))?;
                if set.contains("DebugInfo") {
                    return None;
                }
                let number = instruction.literals.remove(0);
                instruction.name = match GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number) {
                    Some(form) if set == "GLSL.std.450" => form.opname.into(),
                    _ => format!("{set} {number}"),
                };
            }
            _ => {}
        }
        Some(instruction)
    }

    fn add_to_block(&mut self, label: Id, instruction: Instruction) {
        let mut successors = match instruction.op {
            Op::Branch => instruction.ids.clone(),
            Op::BranchConditional | Op::Switch => instruction.ids[1..].to_vec(),
            _ => Vec::new(),
        };
        successors.sort();
        successors.dedup();
        for successor in successors {
            self.blocks.entry(successor).or_default().predecessors += 1;
        }
        let block = self.blocks.entry(label).or_default();
        match instruction.op {
            Op::Phi => block.phis.push(instruction),
            Op::SelectionMerge | Op::LoopMerge => {
                block.merge = Some(instruction.ids[0]);
                block.continue_target = instruction.ids.get(1).copied();
            }
            _ => block.code.push(instruction),
        }
    }

    fn add_global(&mut self, known: &dr::Instruction, instruction: Instruction) {
        let Instruction { op, ids, literals, .. } = &instruction;
        match (op, &known.operands[..]) {
            (Op::ExtInstImport, [Operand::LiteralString(name)]) => {
                self.sets.insert(instruction.result, name.clone());
            }
            (_, [Operand::ExecutionModel(model), _, Operand::LiteralString(name), ..]) => {
                let entry_point =
                    EntryPoint { name: name.clone(), model: *model, function: ids[0] };
                self.entry_points.push(entry_point);
            }
            (_, [_, Operand::ExecutionMode(ExecutionMode::SignedZeroInfNanPreserve), ..]) => {
                self.preserves_signed_zeros = true;
            }
            (Op::Decorate | Op::MemberDecorate, _) => {
                let mut literals = literals.iter().copied();
                let member = if *op == Op::MemberDecorate { literals.next() } else { None };
                let decoration = literals.next().unwrap();
                let mark = Mark { member, decoration, parameter: literals.next() };
                self.decorations.entry(ids[0]).or_default().push(mark);
            }
            (Op::GroupDecorate | Op::GroupMemberDecorate, _) => {
                let marks = self.decorations.get(&ids[0]).cloned().unwrap_or_default();
                for (position, &target) in ids[1..].iter().enumerate() {
                    let member = literals.get(position).copied();
                    let copies = marks.iter().map(|mark| Mark { member, ..mark.clone() });
                    self.decorations.entry(target).or_default().extend(copies);
                }
            }
            _ if instruction.result != 0 => self.globals.push(instruction),
            _ => {}
        }
    }
}
