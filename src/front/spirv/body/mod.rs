//! Translating one function's stencil. Each block of SPIR-V becomes one block of IR.

mod arithmetic;
mod atomics;
mod bits;
mod calls;
mod composites;
mod conversions;
mod enqueue;
mod extended;
mod flow;
mod groups;
mod images;
mod memory;
mod objects;
mod pipes;
mod work_items;

use rspirv::spirv::Op as Code;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use self::calls::Call;
use super::binary::{Id, Instruction, instructions};
use super::decorations::Decorations;
use super::error::*;
use super::globals::{Entity, Meaning, Meanings};
use crate::diagnostic::Place;
use crate::ir::*;

/// What the whole module decides for each translation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// `size_t`
    pub size_type: Type,
    /// Whether the source was OpenCL C 1.x, or could have been and is not named.
    pub is_version1: bool,
    /// Whether the source was OpenCL C 3.0 without generic pointers.
    pub lacks_generic: bool,
}

#[derive(Clone)]
pub struct Environment {
    /// Only what `settings` implies.
    pub target: Target,
    pub settings: Settings,
    /// The module's own functions, among which a builtin may be declared already.
    pub declared: FxHashMap<Symbol, Signature>,
}

/// What an instruction yields: `None` if nothing, or if its users look at the instruction itself.
type Yield = Result<Option<Value>>;

struct Body<'a> {
    editor: Editor,
    environment: &'a Environment,
    meanings: &'a Meanings,
    /// By id.
    definitions: Vec<Option<Instruction<'a>>>,
    /// By id. Before its definition, a value is an instruction that is in no block.
    values: Vec<Option<Value>>,
    /// Those stand-ins, and where each was first used.
    awaited: Vec<(InstId, u32)>,
    /// The instruction being translated, and its ordinal.
    inst: Instruction<'a>,
    ordinal: u32,
    block: Option<BlockId>,
    /// What goes at the top of the entry block.
    prologue: Vec<InstId>,
    /// Instructions without effects that were made in case they are needed.
    spare: Vec<InstId>,
    objects: objects::Objects,
    flow: flow::Flow,
    calls: Vec<Call>,
}

pub fn has_blocks(words: &[u32]) -> bool {
    instructions(words, 0).flatten().any(|inst| inst.code == Code::Label)
}

/// The function with its body, and the builtins that it calls.
pub fn translate(
    header: Function,
    words: &[u32],
    meanings: &Meanings,
    environment: &Environment,
) -> Result<(Function, Vec<Call>)> {
    let function = header.name;
    let mut body = Body::new(header, meanings, environment);
    match body.read(words) {
        Ok(()) => Ok((body.editor.finish(), body.calls)),
        Err(error) => Err(error.at(Place::Inst { function, ordinal: body.ordinal })),
    }
}

/// A verified function that returns the result of one instruction on constants.
pub fn translate_operation(
    words: &[u32],
    meanings: &Meanings,
    ty: Type,
    environment: &Environment,
) -> Result<Function> {
    let header = Function::new(Symbol::new("constant"), SignatureData::new(ty, &[]).intern());
    let mut body = Body::new(header, meanings, environment);
    (body.inst, body.block) = (Instruction::read(words, 0)?, Some(body.editor.add_block()));
    let Some(value) = body.operation()? else {
        return Err(invalid!("{} cannot make a constant", body.inst));
    };
    let value = body.coerce(value, ty)?;
    body.emit(Op::Ret, Type::VOID, &[value]);
    body.complete()?;
    let function = body.editor.finish();
    match crate::verify::function(&function, &environment.target).first() {
        Some(error) => Err(invalid!("{}", error.message)),
        None => Ok(function),
    }
}

impl<'a> Body<'a> {
    fn new(header: Function, meanings: &'a Meanings, environment: &'a Environment) -> Body<'a> {
        Body {
            editor: Editor::new(header),
            environment,
            meanings,
            definitions: vec![None; meanings.len()],
            values: vec![None; meanings.len()],
            awaited: Vec::new(),
            inst: Instruction::NOP,
            ordinal: 0,
            block: None,
            prologue: Vec::new(),
            spare: Vec::new(),
            objects: objects::Objects::default(),
            flow: flow::Flow::default(),
            calls: Vec::new(),
        }
    }

    fn read(&mut self, words: &'a [u32]) -> Result {
        let code: Vec<Instruction> = instructions(words, 0).collect::<Result<_>>()?;
        self.editor.reserve(code.len());
        let mut parameters = 0;
        for (&inst, ordinal) in code.iter().zip(0..).skip(1).filter(|(inst, _)| inst.id != 0) {
            (self.inst, self.ordinal) = (inst, ordinal);
            self.definitions[inst.id as usize] = Some(inst);
            if inst.code == Code::Label {
                let (block, name) = (self.editor.add_block(), self.name(inst.id));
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
        self.survey_objects(&code);
        for (&inst, ordinal) in code.iter().zip(0..).skip(1) {
            (self.inst, self.ordinal) = (inst, ordinal);
            match inst.code {
                Code::Label => {
                    require!(self.block.is_none(), "the block before this one has no terminator");
                    self.block = self.values[inst.id as usize].and_then(Value::as_block);
                }
                Code::FunctionParameter => {}
                Code::Undef => self.define(Const::undef(self.value_type(inst.ty)?))?,
                _ => {
                    require!(self.block.is_some(), "{inst} stands outside a block");
                    if let Some(value) = self.operation()?.filter(|_| inst.id != 0) {
                        self.define_value(value)?;
                    }
                }
            }
        }
        require!(self.block.is_none(), "the last block has no terminator");
        self.complete()
    }

    /// Each part answers for its own opcodes, and passes the others on.
    fn operation(&mut self) -> Yield {
        let parts = [
            Body::memory,
            Body::arithmetic,
            Body::flow,
            Body::conversion,
            Body::composite,
            Body::call,
            Body::bits,
            Body::atomic,
            Body::image,
            Body::group,
            Body::pipe,
            Body::enqueue,
        ];
        if self.inst.id != 0 && self.builtin_address(self.inst.id).is_some() {
            return Ok(None);
        }
        let found = parts.iter().find_map(|part| part(self));
        found.unwrap_or_else(|| Err(unsupported!("{}", self.inst)))
    }

    fn complete(&mut self) -> Result {
        self.complete_flow()?;
        for &(stand_in, ordinal) in &self.awaited {
            if self.editor[stand_in].op != Op::Nop {
                self.ordinal = ordinal;
                return Err(unsupported!("this use of a sampled image or a built-in's address"));
            }
        }
        if self.editor.is_definition() {
            self.editor[BlockId(0)].insts.splice(..0, self.prologue.drain(..));
        }
        if !self.spare.is_empty() {
            self.remove_spare();
        }
        Ok(())
    }

    fn remove_spare(&mut self) {
        self.editor.flush();
        let editor = &mut self.editor;
        let mut uses = vec![0u32; editor.inst_count()];
        let operands = editor.inst_ids().flat_map(|inst| editor.operands(inst));
        operands.filter_map(|value| value.as_inst()).for_each(|used| uses[used.index()] += 1);
        for &inst in self.spare.iter().rev() {
            if uses[inst.index()] == 0 {
                let operands = editor.operands(inst).iter().filter_map(|value| value.as_inst());
                operands.for_each(|used| uses[used.index()] -= 1);
                editor.remove(inst);
            }
        }
        let called: FxHashSet<Symbol> = editor.direct_calls().map(|call| call.1).collect();
        self.calls.iter_mut().for_each(|call| call.is_made = called.contains(&call.name));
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

    fn meaning(&self, id: Id) -> Option<&'a Meaning> {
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

    fn value(&mut self, id: Id) -> Result<Value> {
        let known = self.values.get(id as usize).copied().flatten();
        let value = match (known, self.entity(id), self.definition(id)) {
            (Some(value), ..) if value.as_block().is_none() => return Ok(value),
            (None, Entity::Const(constant) | Entity::Variable(constant, _), _) => {
                self.editor.constant(constant.clone())
            }
            (None, &Entity::Sampler(ty, bits), _) => self.literal_sampler(ty, bits)?,
            (None, Entity::Local, Some(definition)) if definition.ty != 0 => {
                let ty = self.value_type(definition.ty)?;
                let stand_in = self.editor.create(Inst::new(Op::Freeze, ty), &[]);
                self.awaited.push((stand_in, self.ordinal));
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
        self.environment.settings.size_type
    }

    fn layout(&self) -> &'a DataLayout {
        &self.environment.target.layout
    }

    fn int(&mut self, ty: Type, value: i64) -> Result<Value> {
        require!(ty.scalar().is_int(), "{} has a `{ty}` where it needs an integer", self.inst);
        Ok(self.editor.int(ty, value))
    }

    fn i32(&mut self, value: u32) -> Value {
        self.editor.int(Type::I32, value.into())
    }

    fn is_zero(&self, value: Value) -> bool {
        self.editor.as_const(value).is_some_and(Const::is_zero)
    }

    fn create(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let mut inst = Inst::new(op, ty);
        inst.origin = Origin { site: 0, ordinal: self.ordinal };
        self.editor.create(inst, operands)
    }

    /// Adds an instruction to the current block or, with none, to the prologue.
    fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let inst = self.create(op, ty, operands);
        match self.block {
            Some(block) => self.editor[block].insts.push(inst),
            None => self.prologue.push(inst),
        }
        inst
    }

    fn in_prologue<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.block.take();
        let made = make(self);
        self.block = block;
        made
    }

    /// What `make` adds has no effects, and is dropped if nothing comes to use it.
    fn if_needed(&mut self, make: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let first = self.editor.inst_count() as u32;
        let value = make(self)?;
        let added = (first..self.editor.inst_count() as u32).map(InstId);
        self.spare.extend(added.filter(|&inst| self.editor[inst].origin != Origin::NONE));
        Ok(value)
    }

    /// An operation whose operands decide its type.
    fn compute(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        let shape = |&value: &Value| (self.type_of(value), self.editor.as_int(value));
        let shapes: SmallVec<[Shape; 4]> = operands.iter().map(shape).collect();
        let ty = result_type(op, &shapes).map_err(|why| invalid!("in {}, {why}", self.inst))?;
        Ok(self.emit(op, ty, operands).into())
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(left), &[left, right]).into()
    }

    fn binary_with(&mut self, op: BinaryOp, left: Value, right: i64) -> Result<Value> {
        let right = self.int(self.type_of(left), right)?;
        Ok(self.binary(op, left, right))
    }

    fn compare_with(&mut self, predicate: IntPredicate, left: Value, right: i64) -> Result<Value> {
        let right = self.int(self.type_of(left), right)?;
        self.compute(Op::ICmp(predicate), &[left, right])
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.type_of(if_true), &[condition, if_true, if_false]).into()
    }

    fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.type_of(value) == to { value } else { self.emit(Op::Cast(op), to, &[value]).into() }
    }

    /// An integer, or a vector of them, with the width of `scalar`.
    fn resize(&mut self, value: Value, scalar: Type, is_signed: bool) -> Result<Value> {
        let from = self.type_of(value);
        let (Some(old), Some(new)) = (from.scalar().int_width(), scalar.int_width()) else {
            return Err(invalid!("{} needs integers, not `{from}` and `{scalar}`", self.inst));
        };
        if let Some(bits) = self.editor.as_int(value) {
            return self.int(scalar, if is_signed { sign_extend(bits, old) } else { bits as i64 });
        }
        let extend = if is_signed { CastOp::SExt } else { CastOp::ZExt };
        Ok(self.cast(
            if new < old { CastOp::Trunc } else { extend },
            value,
            from.with_scalar(scalar),
        ))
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
