//! Translating one function's stencil. Each block of SPIR-V becomes one block of IR.
//!
//! A first walk makes the blocks and parameters, and notes where each id is defined. The second
//! translates the instructions in order. A value that is used before its definition gets a
//! stand-in, which the definition replaces. Phis are filled in last, when all edges are known.
//!
//! Each file beside this one translates a family of opcodes. What has no instruction in the IR
//! becomes a call of the OpenCL C builtin that it came from. [`emit`] has the helpers that all use.

mod arithmetic;
mod atomics;
mod barriers;
mod bits;
mod calls;
mod clocks;
mod composites;
mod conversions;
mod emit;
mod enqueue;
mod extended;
mod flow;
mod groups;
mod images;
mod memory;
mod objects;
mod ordering;
mod pipes;
mod work_items;

use rspirv::spirv::Op as Code;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use self::calls::BuiltinCall;
use super::binary::{Id, Instruction, instructions};
use super::decorations::Decorations;
use super::error::*;
use super::globals::{Entity, IdInfo, IdTable};
use crate::diagnostic::Place;
use crate::ir::*;

/// What the module tells of its source, and each translation depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SourceTraits {
    /// `size_t`
    pub size_type: Type,
    /// Whether the source was OpenCL C 1.x, or could have been and is not named.
    pub is_opencl1: bool,
    /// Whether the source was OpenCL C 3.0 without generic pointers.
    pub lacks_generic: bool,
}

/// All that a translation may know of the module, apart from its own ids.
#[derive(Clone)]
pub struct ModuleContext {
    /// Only what `source` implies.
    pub target: Target,
    pub source: SourceTraits,
    /// The module's own functions, among which a builtin may be declared already.
    pub declared: FxHashMap<Symbol, Signature>,
}

/// What an instruction yields: `None` if nothing, or if its users look at the instruction itself.
type Yield = Result<Option<Value>>;

/// A value that was used before its definition.
struct ForwardValue {
    stand_in: InstId,
    /// The ordinal of its first user.
    user: u32,
}

struct BodyTranslator<'a> {
    editor: Editor,
    context: &'a ModuleContext,
    meanings: &'a IdTable,
    /// By id.
    definitions: Vec<Option<Instruction<'a>>>,
    /// By id. Before its definition, a value is an instruction that is in no block.
    values: Vec<Option<Value>>,
    forward_uses: Vec<ForwardValue>,
    /// The instruction being translated, and its ordinal.
    inst: Instruction<'a>,
    ordinal: u32,
    block: Option<BlockId>,
    /// What goes at the top of the entry block.
    prologue: Vec<InstId>,
    /// Instructions without effects that were made in case they are needed.
    speculative: Vec<InstId>,
    objects: objects::ObjectFacts,
    flow: flow::PendingEdges,
    calls: Vec<BuiltinCall>,
}

pub fn has_blocks(words: &[u32]) -> bool {
    instructions(words, 0).flatten().any(|inst| inst.code == Code::Label)
}

/// The function with its body, and the builtins that it calls.
pub fn translate(
    header: Function,
    words: &[u32],
    meanings: &IdTable,
    context: &ModuleContext,
) -> Result<(Function, Vec<BuiltinCall>)> {
    let function = header.name;
    let mut body = BodyTranslator::new(header, meanings, context);
    match body.read(words) {
        Ok(()) => Ok((body.editor.finish(), body.calls)),
        Err(error) => Err(error.at(Place::Inst { function, ordinal: body.ordinal })),
    }
}

/// A verified function that returns the result of one instruction on constants.
pub fn translate_operation(
    words: &[u32],
    meanings: &IdTable,
    ty: Type,
    context: &ModuleContext,
) -> Result<Function> {
    let header = Function::new(Symbol::new("constant"), SignatureData::new(ty, &[]).intern());
    let mut body = BodyTranslator::new(header, meanings, context);
    body.inst = Instruction::read(words, 0)?;
    body.block = Some(body.editor.add_block());
    let Some(value) = body.operation()? else {
        return Err(invalid!("{} cannot make a constant", body.inst));
    };
    let value = body.coerce(value, ty)?;
    body.emit(Op::Ret, Type::VOID, &[value]);
    body.complete()?;
    let function = body.editor.finish();
    match crate::verify::function(&function, &context.target).first() {
        Some(error) => Err(invalid!("{}", error.message)),
        None => Ok(function),
    }
}

impl<'a> BodyTranslator<'a> {
    fn new(
        header: Function,
        meanings: &'a IdTable,
        context: &'a ModuleContext,
    ) -> BodyTranslator<'a> {
        BodyTranslator {
            editor: Editor::new(header),
            context,
            meanings,
            definitions: vec![None; meanings.len()],
            values: vec![None; meanings.len()],
            forward_uses: Vec::new(),
            inst: Instruction::NOP,
            ordinal: 0,
            block: None,
            prologue: Vec::new(),
            speculative: Vec::new(),
            objects: objects::ObjectFacts::default(),
            flow: flow::PendingEdges::default(),
            calls: Vec::new(),
        }
    }

    fn read(&mut self, words: &'a [u32]) -> Result {
        let code: Vec<Instruction> = instructions(words, 0).collect::<Result<_>>()?;
        self.editor.reserve(code.len());
        self.declare_ids(&code)?;
        self.find_object_facts(&code);
        // The first instruction is the `OpFunction`.
        for (&inst, ordinal) in code.iter().zip(0..).skip(1) {
            self.move_to(inst, ordinal);
            self.translate_instruction()?;
        }
        require!(self.block.is_none(), "the last block has no terminator");
        self.complete()
    }

    fn move_to(&mut self, inst: Instruction<'a>, ordinal: u32) {
        self.inst = inst;
        self.ordinal = ordinal;
    }

    /// Notes the definition of each id, and gives the labels and parameters their values.
    fn declare_ids(&mut self, code: &[Instruction<'a>]) -> Result {
        let mut parameters = 0;
        for (&inst, ordinal) in code.iter().zip(0..).skip(1).filter(|(inst, _)| inst.id != 0) {
            self.move_to(inst, ordinal);
            self.definitions[inst.id as usize] = Some(inst);
            if inst.code == Code::Label {
                let block = self.editor.add_block();
                let name = self.name(inst.id);
                self.editor[block] = Block { name, ordinal: Some(block.0), insts: Vec::new() };
                self.values[inst.id as usize] = Some(block.into());
            } else if inst.code == Code::FunctionParameter {
                let ty = self.editor.signature.params().get(parameters).copied();
                require!(ty == Some(self.result()?), "a parameter does not match its function");
                self.editor.param_names_mut()[parameters] = self.name(inst.id);
                self.values[inst.id as usize] = Some(Value::param(parameters as u32));
                parameters += 1;
            }
        }
        Ok(())
    }

    fn translate_instruction(&mut self) -> Result {
        let inst = self.inst;
        match inst.code {
            Code::Label => {
                require!(self.block.is_none(), "the block before this one has no terminator");
                self.block = self.values[inst.id as usize].and_then(Value::as_block);
            }
            Code::FunctionParameter => {}
            Code::Undef => self.define(Const::undef(self.value_type(inst.ty)?))?,
            _ => {
                require!(self.block.is_some(), "{inst} stands outside a block");
                if let Some(value) = self.operation()?
                    && inst.id != 0
                {
                    self.define_value(value)?;
                }
            }
        }
        Ok(())
    }

    /// Each part answers for its own opcodes, and passes the others on.
    fn operation(&mut self) -> Yield {
        let parts = [
            BodyTranslator::memory,
            BodyTranslator::arithmetic,
            BodyTranslator::flow,
            BodyTranslator::conversion,
            BodyTranslator::composite,
            BodyTranslator::call,
            BodyTranslator::bits,
            BodyTranslator::atomic,
            BodyTranslator::barrier,
            BodyTranslator::image,
            BodyTranslator::group,
            BodyTranslator::pipe,
            BodyTranslator::enqueue,
            BodyTranslator::clock,
        ];
        if self.inst.id != 0 && self.builtin_address(self.inst.id).is_some() {
            return Ok(None);
        }
        let found = parts.iter().find_map(|part| part(self));
        found.unwrap_or_else(|| Err(unsupported!("{}", self.inst)))
    }

    fn complete(&mut self) -> Result {
        self.complete_flow()?;
        for &ForwardValue { stand_in, user } in &self.forward_uses {
            if self.editor[stand_in].op != Op::Nop {
                self.ordinal = user;
                return Err(unsupported!("this use of a sampled image or a built-in's address"));
            }
        }
        if self.editor.is_definition() {
            self.editor.place_at_start(BlockId::ENTRY, &self.prologue);
        }
        if !self.speculative.is_empty() {
            self.remove_unused_speculative();
        }
        Ok(())
    }

    fn remove_unused_speculative(&mut self) {
        self.editor.flush();
        let editor = &mut self.editor;
        let mut uses = editor.inst_map(0u32);
        let operands = editor.inst_ids().flat_map(|inst| editor.operands(inst));
        for used in operands.filter_map(|value| value.as_inst()) {
            uses[used] += 1;
        }
        // Users come after their operands, so one walk backwards removes whole chains.
        for &inst in self.speculative.iter().rev() {
            if uses[inst] == 0 {
                for used in editor.operands(inst).iter().filter_map(|value| value.as_inst()) {
                    uses[used] -= 1;
                }
                editor.remove(inst);
            }
        }
        let called: FxHashSet<Symbol> = editor.direct_calls().map(|(_, callee)| callee).collect();
        for call in &mut self.calls {
            call.is_made = called.contains(&call.name);
        }
    }

    fn define(&mut self, constant: Const) -> Result {
        let value = self.editor.constant(constant);
        self.define_value(value)
    }

    fn define_value(&mut self, value: Value) -> Result {
        let ty = self.result()?;
        if ty == Type::VOID {
            return Ok(());
        }
        let value = self.coerce(value, ty)?;
        let is_own = |inst: &InstId| self.editor[*inst].origin.ordinal == self.ordinal;
        if let Some(inst) = value.as_inst().filter(is_own) {
            self.editor[inst].name = self.name(self.inst.id);
        }
        if let Some(stand_in) = self.values[self.inst.id as usize].replace(value) {
            require!(self.editor.resolve(value) != stand_in, "a value is defined as itself");
            self.editor.replace(stand_in.as_inst().unwrap_or_default(), value);
        }
        Ok(())
    }

    fn name(&mut self, id: Id) -> NameId {
        let name = self.meaning(id).and_then(|meaning| meaning.name.as_ref());
        name.map_or(NameId(0), |name| self.editor.unique_name(name))
    }

    fn meaning(&self, id: Id) -> Option<&'a IdInfo> {
        self.meanings.get(id as usize)?.as_deref()
    }

    fn entity(&self, id: Id) -> &'a Entity {
        self.meaning(id).map_or(&Entity::Local, |meaning| &meaning.entity)
    }

    fn decorations(&self, id: Id) -> Decorations {
        self.meaning(id).map(|meaning| meaning.decorations).unwrap_or_default()
    }

    fn definition(&self, id: Id) -> Option<Instruction<'a>> {
        *self.definitions.get(id as usize)?
    }

    fn ty(&self, id: Id) -> Result<Type> {
        match self.entity(id) {
            Entity::Type(ty) => Ok(*ty),
            _ => Err(invalid!("{} has something else where it needs a type", self.inst)),
        }
    }

    fn value_type(&self, id: Id) -> Result<Type> {
        let ty = self.ty(id)?;
        require!(ty.is_sized(), "there is no value of type `{ty}`");
        Ok(ty)
    }

    /// The type of the instruction's result.
    fn result(&self) -> Result<Type> {
        match self.ty(self.inst.ty)? {
            Type::VOID => Ok(Type::VOID),
            _ => self.value_type(self.inst.ty),
        }
    }

    /// The same for an instruction that may have no result.
    fn result_or_void(&self) -> Result<Type> {
        if self.inst.ty == 0 { Ok(Type::VOID) } else { self.result() }
    }

    fn value(&mut self, id: Id) -> Result<Value> {
        let known = self.values.get(id as usize).copied().flatten();
        let value = match (known, self.entity(id), self.definition(id)) {
            (Some(value), ..) if value.as_block().is_none() => return Ok(value),
            (None, Entity::Const(constant) | Entity::Variable { address: constant, .. }, _) => {
                self.editor.constant(constant.clone())
            }
            (None, &Entity::Sampler(ty, bits), _) => self.literal_sampler(ty, bits)?,
            (None, Entity::Local, Some(definition)) if definition.ty != 0 => {
                let ty = self.value_type(definition.ty)?;
                let stand_in = self.editor.create(Inst::new(Op::Freeze, ty), &[]);
                self.forward_uses.push(ForwardValue { stand_in, user: self.ordinal });
                stand_in.into()
            }
            (_, Entity::BuiltIn(..), _) => return Err(unsupported!("this use of a built-in")),
            (_, Entity::Function(..), _) => return Err(unsupported!("a function pointer")),
            _ => return Err(invalid!("{} has something else where it needs a value", self.inst)),
        };
        self.values[id as usize] = Some(value);
        Ok(value)
    }

    /// The value of the instruction's operand at `index`.
    fn operand(&mut self, index: usize) -> Result<Value> {
        self.value(self.inst.word(index)?)
    }

    fn operand_as(&mut self, index: usize, ty: Type) -> Result<Value> {
        let value = self.operand(index)?;
        self.coerce(value, ty)
    }

    /// An integer operand, cut or extended with zeros to that width.
    fn operand_resized(&mut self, index: usize, scalar: Type) -> Result<Value> {
        let value = self.operand(index)?;
        self.resize(value, scalar, false)
    }

    /// The values of the operands from `first` on.
    fn operands(&mut self, first: usize) -> Result<SmallVec<[Value; 4]>> {
        self.inst.rest(first).iter().map(|&id| self.value(id)).collect()
    }

    /// A value that has to be of that type. `llc` is loose about what pointers point at.
    fn coerce(&mut self, value: Value, ty: Type) -> Result<Value> {
        let own = self.type_of(value);
        if own == ty {
            return Ok(value);
        }
        let is_alike = ty.is_pointer() && ty.address_space() == own.address_space();
        require!(is_alike, "{} has a `{own}` where it needs a `{ty}`", self.inst);
        Ok(self.cast(CastOp::BitCast, value, ty))
    }

    fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(value)
    }

    fn size_type(&self) -> Type {
        self.context.source.size_type
    }

    fn layout(&self) -> &'a DataLayout {
        &self.context.target.layout
    }
}

/// The answer of a part for an instruction that has a result.
fn yields(value: Result<Value>) -> Option<Yield> {
    Some(value.map(Some))
}

/// The answer of a part for an instruction that has none.
fn done<T>(result: Result<T>) -> Option<Yield> {
    Some(result.map(|_| None))
}
