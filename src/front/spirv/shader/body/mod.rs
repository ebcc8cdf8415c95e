//! Translating the stencil of a shader's function.
//!
//! [`flow`] first finds the blocks that can be reached, and each becomes one block of IR. A block
//! stands after those that dominate it, so one walk meets each value before its uses. Only phis are
//! filled in afterwards.
//!
//! Each file beside this one translates a family of opcodes to LLVM's instructions, where types and
//! decorations allow that. [`generic`] makes a [`ShaderOp`] of all the rest.

mod arithmetic;
mod composites;
mod flow;
mod generic;
mod memory;
mod records;

use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::Op as Code;
use smallvec::SmallVec;

pub use self::generic::Token;
use super::decorations::Marks;
use super::scope::{Meaning, ModuleTraits, SetKind};
use super::types::{TypeInfo, TypeTraits, is_unmodelled};
use crate::diagnostic::Place;
use crate::front::spirv::binary::{Id, Instruction, instructions};
use crate::front::spirv::error::*;
use crate::ir::shader::{ShaderOpData, is_float_arithmetic};
use crate::ir::*;

/// A value, and what the IR does not say of it.
#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    ty: Type,
    /// Of its type in the input.
    is_signed: bool,
    is_non_uniform: bool,
    /// Whether each access through it must stay as it is.
    is_ordered: bool,
}

struct BodyTranslator<'a> {
    editor: Editor,
    meanings: &'a [Meaning],
    traits: ModuleTraits,
    /// By id.
    operands: Vec<Option<Operand>>,
    /// The instruction being translated, its ordinal, and the marks and other decorations of its result.
    inst: Instruction<'a>,
    ordinal: u32,
    marks: Marks,
    decorations: &'a [Vec<u32>],
    /// The first instruction of the IR that it may have become.
    first_new: InstId,
    block: BlockId,
    flow: flow::Blocks<'a>,
    allocas: Vec<InstId>,
    tokens: Vec<Token>,
    /// How many debug records the stencil has had so far.
    record_count: u32,
    /// Is used again for each [`ShaderOp`], to spare allocations.
    operation: ShaderOpData,
}

/// The function with its body, and the tokens that it has for operands.
pub fn translate(
    header: Function,
    words: &[u32],
    meanings: &[Meaning],
    traits: ModuleTraits,
) -> Result<(Function, Vec<Token>)> {
    let function = header.name;
    let mut body = BodyTranslator {
        editor: Editor::new(header),
        meanings,
        traits,
        operands: vec![None; meanings.len()],
        inst: Instruction::NOP,
        ordinal: 0,
        marks: Marks::empty(),
        decorations: &[],
        first_new: InstId(0),
        block: BlockId::NOWHERE,
        flow: flow::Blocks::new(meanings.len()),
        allocas: Vec::new(),
        tokens: Vec::new(),
        record_count: 0,
        operation: generic::empty_operation(),
    };
    match body.read(words) {
        Ok(()) => Ok((body.editor.finish(), body.tokens)),
        Err(error) => Err(error.at(Place::Inst { function, ordinal: body.ordinal })),
    }
}

impl<'a> BodyTranslator<'a> {
    fn read(&mut self, words: &'a [u32]) -> Result {
        let mut code = Vec::with_capacity(words.len() / 3);
        for inst in instructions(words, 0) {
            code.push(inst?);
        }
        self.editor.reserve(code.len());
        self.find_blocks(&code)?;
        // The first instruction is the `OpFunction`, and its parameters follow.
        for (&inst, ordinal) in code.iter().zip(0..).skip(1) {
            self.move_to(inst, ordinal);
            match inst.code {
                Code::FunctionParameter => self.parameter(ordinal - 1)?,
                Code::Label => self.enter_block(),
                _ if self.is_record() => self.record()?,
                // Nothing reaches it.
                _ if self.block == BlockId::NOWHERE => {}
                _ => self.translate_instruction()?,
            }
        }
        self.editor.place_at_start(BlockId::ENTRY, &self.allocas);
        self.fill_phis()
    }

    #[inline]
    fn move_to(&mut self, inst: Instruction<'a>, ordinal: u32) {
        self.inst = inst;
        self.ordinal = ordinal;
        self.first_new = InstId(self.editor.inst_count() as u32);
        (self.marks, self.decorations) = match self.meaning(inst.id) {
            Meaning::Local { marks, decorations } => (*marks, &decorations[..]),
            _ => (Marks::empty(), &[][..]),
        };
    }

    fn parameter(&mut self, position: u32) -> Result {
        let count = self.editor.signature.params().len();
        require!((position as usize) < count, "a parameter stands after the start of its function");
        self.refuse_decorations()?;
        self.define(Value::param(position))
    }

    #[inline]
    fn translate_instruction(&mut self) -> Result {
        use Code::*;
        let native = match self.inst.code {
            code if is_block_terminator(code) => return self.terminator(),
            SelectionMerge | LoopMerge => return self.marker(),
            Store => return self.store(),
            CopyMemory => return self.copy_memory(),
            Variable => Some(self.variable()?),
            Phi => Some(self.phi()?),
            FunctionCall => Some(self.call()?),
            Undef => Some(self.editor.constant(Const::undef(self.result()?.ty))),
            _ if self.inst.ty == 0 || !self.decorations.is_empty() => None,
            _ if self.marks.intersects(Marks::ORDERED) => None,
            Load => self.load()?,
            AccessChain | InBoundsAccessChain => self.access_chain()?,
            CompositeConstruct => self.construct()?,
            CompositeExtract => self.extract()?,
            CompositeInsert => self.insert()?,
            VectorShuffle => self.shuffle()?,
            VectorExtractDynamic | VectorInsertDynamic => self.dynamic_lane()?,
            CopyObject => self.copy()?,
            Select => Some(self.select()?),
            _ => self.arithmetic()?,
        };
        let value = match native {
            Some(value) => value,
            None => self.generic(None)?.into(),
        };
        if self.inst.id != 0 { self.define(value) } else { Ok(()) }
    }

    fn call(&mut self) -> Result<Value> {
        self.refuse_decorations()?;
        let &Meaning::Function(name, signature) = self.meaning(self.inst.word(0)?) else {
            return Err(invalid!("{} calls something that is no function", self.inst));
        };
        let arguments = self.inst.rest(1);
        let expected = signature.params().len();
        let found = arguments.len();
        require!(found == expected, "`{name}` takes {expected} arguments, not {found}");
        let mut operands = SmallVec::<[Value; 16]>::new();
        operands.push(self.function_address(name, signature));
        for (&id, &ty) in arguments.iter().zip(signature.params()) {
            let argument = self.operand_of(id)?;

            operands.push(self.checked(argument, ty)?);
        }
        Ok(self.emit(Op::Call(signature), signature.result(), &operands).into())
    }

    fn function_address(&mut self, name: Symbol, signature: Signature) -> Value {
        let ty = Type::new(TypeKind::Pointer { space: 0, pointee: Some(signature.ty) });
        self.editor.constant(Const::global(ty, name))
    }

    /// For an instruction that can have no decorations but marks.
    fn refuse_decorations(&self) -> Result {
        match self.decorations.first() {
            Some(words) => Err(unsupported!("{} with the decoration {}", self.inst, words[0])),
            None => Ok(()),
        }
    }

    /// Makes `value` the instruction's result. If that is new, it gets the result's flags.
    #[inline]
    fn define(&mut self, value: Value) -> Result {
        let result = self.type_info(self.inst.ty)?;
        let ty = self.editor.type_of(value);
        require!(ty == result.ty, "{} gives a `{ty}`, not a `{}`", self.inst, result.ty);
        let mut defined = Operand {
            value,
            ty,
            is_signed: result.is_signed,
            is_non_uniform: self.marks.contains(Marks::NON_UNIFORM),
            is_ordered: self.marks.intersects(Marks::ORDERED),
        };
        if !ty.is_int() && !ty.is_float() {
            self.inherit_from_source(&mut defined, result);
        }
        if let Some(inst) = value.as_inst().filter(|&inst| inst >= self.first_new) {
            let mut flags = self.precision(result);
            flags.set(Flags::NON_UNIFORM, defined.is_non_uniform);
            if is_float_arithmetic(self.editor[inst].op, ty) {
                flags |= self.float_flags();
            }
            self.editor[inst].flags |= flags;
        }
        self.operands[self.inst.id as usize] = Some(defined);
        Ok(())
    }

    /// The flags for the RelaxedPrecision of a result, or of what it points at.
    #[inline]
    fn precision(&self, result: TypeInfo) -> Flags {
        if !self.marks.contains(Marks::RELAXED) {
            return Flags::empty();
        }
        let own = result.shader_type();
        let number = own.pointee().unwrap_or(own);
        match number.ty.scalar().int_width() {
            None | Some(1) => Flags::RELAXED,
            _ if number.is_signed => Flags::RELAXED | Flags::SIGNED,
            _ => Flags::RELAXED | Flags::UNSIGNED,
        }
    }

    fn float_flags(&self) -> Flags {
        if self.marks.contains(Marks::NO_CONTRACTION) {
            Flags::empty()
        } else if self.traits.keeps_signed_zeros {
            Flags::CONTRACT
        } else {
            Flags::CONTRACT | Flags::NSZ
        }
    }

    /// Adds an instruction to the current block.
    #[inline]
    fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let inst = self.create(op, ty, operands);
        self.editor.place_at_end(self.block, inst);
        inst
    }

    #[inline]
    fn create(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let origin = Origin { site: 0, ordinal: self.ordinal };
        self.editor.create(Inst::new(op, ty).with_origin(origin), operands)
    }

    fn i32(&mut self, value: u32) -> Value {
        self.editor.constant(Const { ty: Type::I32, kind: ConstKind::Int(value.into()) })
    }

    #[inline]
    fn meaning(&self, id: Id) -> &'a Meaning {
        self.meanings.get(id as usize).unwrap_or(&self.meanings[0])
    }

    #[inline]
    fn type_info(&self, id: Id) -> Result<TypeInfo> {
        match self.meaning(id) {
            Meaning::Type(info) => Ok(*info),
            _ => Err(invalid!("{} has something else where it needs a type", self.inst)),
        }
    }

    /// The type of the instruction's result, which is a value.
    #[inline]
    fn result(&self) -> Result<TypeInfo> {
        let info = self.type_info(self.inst.ty)?;
        require!(info.ty != Type::VOID, "{} cannot have type `void`", self.inst);
        Ok(info)
    }

    /// What an id stands for, if it is a value that is defined by now.
    #[inline]
    fn find_operand(&mut self, id: Id) -> Option<Operand> {
        if let Some(known) = *self.operands.get(id as usize)? {
            return Some(known).filter(|known| known.ty != Type::VOID);
        }
        let &Meaning::Value { ref constant, is_signed, is_ordered } = self.meaning(id) else {
            return None;
        };
        let value = self.editor.constant(constant.clone());
        let operand =
            Operand { value, ty: constant.ty, is_signed, is_non_uniform: false, is_ordered };
        self.operands[id as usize] = Some(operand);
        Some(operand)
    }

    #[inline]
    fn operand_of(&mut self, id: Id) -> Result<Operand> {
        self.find_operand(id).ok_or_else(|| match self.meaning(id) {
            Meaning::Local { .. } => {
                invalid!("{} uses a value that is not defined there", self.inst)
            }
            _ => invalid!("{} has something else where it needs a value", self.inst),
        })
    }

    /// The instruction's operand at `index`.
    #[inline]
    fn operand(&mut self, index: usize) -> Result<Operand> {
        self.operand_of(self.inst.word(index)?)
    }

    /// The value of an operand that has to be of that type.
    #[inline]
    fn checked(&self, operand: Operand, ty: Type) -> Result<Value> {
        require!(operand.ty == ty, "{} has a `{}` where it needs a `{ty}`", self.inst, operand.ty);
        Ok(operand.value)
    }
}
