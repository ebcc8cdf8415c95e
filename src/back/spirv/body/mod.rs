//! From a function with typed pointers to its fragment.
//!
//! Blocks are written in reverse postorder, so each value is written before its uses and gets its
//! id only then. An instruction that changes nothing in SPIR-V takes its operand's id. Phis are the
//! exception to that order, and are completed last.

mod arithmetic;
mod calls;
mod casts;
mod composites;
mod emit;
mod flow;
mod header;
mod loop_hints;
mod memory;
mod shader;
mod values;

use rspirv::spirv::Op as Opcode;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::arithmetic::binary_opcode;
pub(super) use self::calls::BuiltinCall;
pub(super) use self::casts::{conversion_opcode, space_cast_opcode};
pub(super) use self::header::{function_control, parameter_decorations};
pub(super) use self::values::Term;

use self::flow::Blocks;
use super::builtins;
use super::code::{Code, Id};
use super::environment::Needs;
use super::fragment::{Fragment, Hole, Item, LineMark, Unfused};
use super::memory_types::MemoryTypes;
use super::refusal::{Refusal, Refusals, Result};
use crate::diagnostic::Place;
use crate::ir::*;

/// A function that is being written.
pub(super) struct Body<'a> {
    pub function: &'a Function,
    /// Its `typed_pointers` tells of the input. Here all pointers are typed.
    pub target: &'a Target,
    has_lines: bool,
    /// The builtins' names that the module defines.
    own_builtins: &'a FxHashSet<Symbol>,
    memory_types: MemoryTypes<'a>,
    /// That of the instruction being written.
    origin: Origin,
    /// The block of the last line mark.
    marked_label: Option<Id>,
    inst_ids: InstMap<Id>,
    const_ids: ConstMap<Option<Id>>,
    /// Apart from the other items, as every instruction asks for one.
    type_ids: FxHashMap<Type, Id>,
    item_ids: FxHashMap<Item, Id>,
    blocks: Blocks,
    /// Whether no-wrap flags are written, once one has been met.
    takes_no_wrap: Option<bool>,
    /// Whether the function has a `freeze`, once that has been asked.
    has_freeze: Option<bool>,
    /// Whether lifetime markers are written, once one has been met.
    pub keeps_lifetime_markers: Option<bool>,
    refusals: Refusals,
    fragment: Fragment,
}

impl<'a> Body<'a> {
    pub fn new(
        function: &'a Function,
        target: &'a Target,
        dialect: Dialect,
        own_builtins: &'a FxHashSet<Symbol>,
    ) -> Body<'a> {
        const USUAL_WORDS_PER_INSTRUCTION: usize = 6;
        let fragment = Fragment {
            signature: function.signature,
            head: Code::default(),
            prologue: Code::default(),
            code: Code::with_capacity(function.inst_count() * USUAL_WORDS_PER_INSTRUCTION),
            names: Code::default(),
            decorations: Code::default(),
            local_count: function.signature.params().len() as u32,
            holes: Vec::new(),
            needs: Needs::default(),
            unfused: Unfused::empty(),
            line_marks: Vec::new(),
            debug_records: Vec::new(),
            builtins: Vec::new(),
            errors: Vec::new(),
        };
        Body {
            function,
            target,
            has_lines: dialect.locations,
            own_builtins,
            memory_types: MemoryTypes::new(&target.layout),
            origin: Origin::NONE,
            marked_label: None,
            inst_ids: function.inst_map(Id::default()),
            const_ids: function.const_map(None),
            type_ids: FxHashMap::default(),
            item_ids: FxHashMap::default(),
            blocks: Blocks::default(),
            takes_no_wrap: None,
            has_freeze: None,
            keeps_lifetime_markers: None,
            refusals: Refusals::default(),
            fragment,
        }
    }

    pub fn write(mut self) -> Fragment {
        if !self.function.is_definition() {
            return self.fragment;
        }
        match self.write_header() {
            Ok(()) => self.write_blocks(),
            Err(refusal) => self.refusals.add(refusal, Place::Global(self.function.name)),
        }
        self.finish()
    }

    fn finish(mut self) -> Fragment {
        self.fragment.code.instruction(Opcode::FunctionEnd, &[]);
        self.fragment.code.shrink_to_fit();
        Fragment { errors: self.refusals.into_errors(), ..self.fragment }
    }

    fn write_block(&mut self, block: BlockId) {
        let function = self.function;
        for inst in function.code(block) {
            self.start_instruction(inst);
            let first_new = self.fragment.local_count;
            match self.write_instruction(inst, block) {
                Ok(Some(result)) => {
                    self.inst_ids[inst] = result.id;
                    self.name_if_new(result.id, first_new, function[inst].name);
                }
                Ok(None) => {}
                Err(refusal) => self.refuse(refusal, inst),
            }
        }
    }

    /// Notes that what follows stands for this instruction.
    #[inline]
    fn start_instruction(&mut self, inst: InstId) {
        let Inst { op, origin, .. } = self.function[inst];
        self.origin = origin;
        if self.has_lines && !op.is_phi() {
            let (offset, label) = (self.fragment.code.len() as u32, self.blocks.current_label);
            let starts_block = self.marked_label.replace(label) != Some(label);
            self.fragment.line_marks.push(LineMark { offset, origin, starts_block });
        }
    }

    fn refuse(&mut self, refusal: Refusal, inst: InstId) {
        self.refusals.add(refusal, Place::of(self.function, inst));
    }

    /// Returns the instruction's value, if it has one.
    fn write_instruction(&mut self, inst: InstId, block: BlockId) -> Result<Option<Term>> {
        let function = self.function;
        let Inst { op, ty, flags, .. } = function[inst];
        let operands = function.operands(inst);
        let value = match op {
            Op::Binary(op) => {
                let (left, right) = (self.term(operands[0])?, self.term(operands[1])?);
                self.binary(op, flags, left, right)
            }
            Op::Cast(op) => {
                let value = self.term(operands[0])?;
                self.cast(op, value, ty)?
            }
            Op::ICmp(predicate) => {
                let (left, right) = (self.term(operands[0])?, self.term(operands[1])?);
                self.icmp(predicate, left, right)
            }
            Op::FCmp(predicate) => {
                let (left, right) = (self.term(operands[0])?, self.term(operands[1])?);
                self.fcmp(predicate, left, right)
            }
            Op::FNeg => {
                let value = self.term(operands[0])?;
                self.emit(Opcode::FNegate, ty, &[value.into()])
            }
            Op::Freeze => self.term(operands[0])?,
            Op::Select => {
                let [condition, if_true, if_false] = self.terms(operands)?;
                self.select(condition, if_true, if_false)
            }
            Op::Phi => self.phi(inst, block)?,
            Op::ExtractElement => self.extract_element(operands[0], operands[1])?,
            Op::InsertElement => self.insert_element(operands[0], operands[1], operands[2])?,
            Op::ShuffleVector => self.shuffle(ty, operands[0], operands[1], operands[2])?,
            Op::ExtractValue => self.extract_value(ty, operands[0], &operands[1..])?,
            Op::InsertValue => self.insert_value(operands[0], operands[1], &operands[2..])?,
            Op::Alloca(allocated, align) => self.alloca(inst, block, allocated, align)?,
            Op::Gep(element) => self.gep_instruction(ty, flags, element, operands)?,
            Op::Load(Access { ordering: None, align, .. }) => {
                let pointer = self.term(operands[0])?;
                self.load(pointer, align, flags)?
            }
            Op::Store(Access { ordering: None, align, .. }) => {
                let [value, pointer] = self.terms(operands)?;
                return self.store(value, pointer, align, flags).map(|()| None);
            }
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) => {
                return builtins::write_atomic_instruction(self, inst);
            }
            Op::Call(signature) => return self.call(inst, signature),
            Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::Unreachable => {
                return self.terminator(inst, block).map(|()| None);
            }
            Op::Nop | Op::Debug(..) => return Ok(None),
            Op::Shader(..) | Op::SelectionMerge | Op::LoopMerge => {
                return Err(Refusal::lacks("a shader's instructions in a kernel"));
            }
            Op::VaArg => return Err(Refusal::lacks("variadic functions")),
            Op::IndirectBr | Op::CallBr(_) => return Err(Refusal::lacks("computed branches")),
            Op::Invoke(_)
            | Op::LandingPad
            | Op::Resume
            | Op::CatchPad
            | Op::CleanupPad
            | Op::CatchSwitch
            | Op::CatchRet
            | Op::CleanupRet => return Err(Refusal::lacks("exceptions")),
        };
        Ok(Some(value))
    }

    /// The id of something of the module's.
    pub fn item(&mut self, item: Item) -> Id {
        if let Some(&known) = self.item_ids.get(&item) {
            return known;
        }
        let id = self.new_hole(item.clone());
        self.item_ids.insert(item, id);
        id
    }

    #[inline]
    pub fn type_id(&mut self, ty: Type) -> Id {
        if let Some(&known) = self.type_ids.get(&ty) {
            return known;
        }
        let id = self.new_hole(Item::Type(ty));
        self.type_ids.insert(ty, id);
        id
    }

    fn new_hole(&mut self, item: Item) -> Id {
        self.fragment.holes.push(Hole { item, origin: self.origin });
        Id::hole(self.fragment.holes.len() - 1)
    }
}
