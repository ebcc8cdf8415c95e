//! One run of an entry point, by up to four invocations in lockstep.

use std::collections::{BTreeMap, BTreeSet};

use respin::internal::ir::Type;
use rspirv::spirv::{Decoration, ExecutionModel, Op};
use rustc_hash::FxHashMap;

use super::calculator::Calculator;
use super::datum::{Address, Datum, Number};
use super::memory::{Memory, Snapshot};
use super::module::{EntryPoint, Instruction, Shader};
use super::reconvergence::Tangle;
use super::types::{DESCRIPTOR_STRIDE, DataType, Types};
use super::{Dispatch, Id, Precision};
use crate::evaluator::choices::Choices;
use crate::evaluator::{Halt, too_open, undefined};

pub struct Run<'a> {
    pub shader: &'a Shader,
    pub model: ExecutionModel,
    pub dispatch: Dispatch,
    /// The values of specialisation constants that the user has given, by their ids.
    pub fixed_constants: &'a BTreeMap<u32, String>,
    pub types: Types,
    /// By id, all that is declared outside functions.
    pub constants: Vec<Option<Datum>>,
    pub invocations: Vec<Invocation>,
    pub calculator: Calculator,
    pub memory: Memory,
    /// The object of each function's variable.
    pub local_objects: FxHashMap<Id, usize>,
    /// The built-in that a demotion sets.
    pub helper_variable: Option<Address>,
    /// The names of the instructions that were given different descriptors without NonUniform.
    pub unmarked_accesses: BTreeSet<String>,
    /// The number of calls under way.
    pub depth: usize,
    pub steps: u64,
    pub fuel: u64,
}

#[derive(Clone, Default)]
pub struct Invocation {
    /// By id. There is no recursion, so all calls can share them.
    pub results: Vec<Option<Datum>>,
    pub events: Vec<Event>,
    /// Whether it was killed or demoted.
    pub is_discarded: bool,
}

#[derive(Clone)]
pub struct Event {
    pub name: String,
    pub operands: Vec<Number>,
    /// What others can see at this point.
    pub memory: Snapshot,
}

impl Invocation {
    pub fn note(&mut self, name: String, operands: Vec<Number>) {
        self.events.push(Event { name, operands, memory: Snapshot::new() });
    }
}

impl<'a> Run<'a> {
    pub fn new(
        shader: &'a Shader,
        model: ExecutionModel,
        dispatch: Dispatch,
        fixed_constants: &'a BTreeMap<u32, String>,
        choices: Choices,
    ) -> Run<'a> {
        let results = vec![None; shader.bound];
        Run {
            shader,
            model,
            dispatch,
            fixed_constants,
            types: Types::default(),
            constants: results.clone(),
            invocations: vec![
                Invocation { results, ..Invocation::default() };
                dispatch.invocations
            ],
            calculator: Calculator { choices, keeps_zero_signs: true, has_approximated: false },
            memory: Memory::new(dispatch),
            local_objects: FxHashMap::default(),
            helper_variable: None,
            unmarked_accesses: BTreeSet::new(),
            depth: 0,
            steps: 0,
            fuel: dispatch.fuel,
        }
    }

    /// Gives what the world sees at the end.
    pub fn finish(&mut self, entry_point: &EntryPoint) -> Result<Snapshot, Halt> {
        self.declare_globals()?;
        let all = Tangle { mask: (1 << self.dispatch.invocations) - 1, is_certain: true };
        self.call(entry_point.function, 0, all)?;
        let is_kept = |copy: usize| self.invocations.get(copy).is_some_and(|it| !it.is_discarded);
        Ok(self.memory.snapshot(|object, copy| object.is_shared || is_kept(copy)))
    }

    pub fn type_of(&self, value: Id) -> Id {
        self.shader.types.get(&value).copied().unwrap_or(0)
    }

    pub fn value(&self, id: Id, invocation: usize) -> Result<&Datum, Halt> {
        let own = self.invocations[invocation].results.get(id as usize);
        match (own, self.constants.get(id as usize)) {
            (Some(Some(value)), _) | (_, Some(Some(value))) => Ok(value),
            _ => undefined(format!("%{id} has no value")),
        }
    }

    pub fn operands(
        &self,
        instruction: &Instruction,
        invocation: usize,
    ) -> Result<Vec<Datum>, Halt> {
        let mut operands = Vec::with_capacity(instruction.ids.len());
        for &id in &instruction.ids {
            operands.push(self.value(id, invocation)?.clone());
        }
        Ok(operands)
    }

    pub fn spend_fuel(&mut self, tangle: Tangle) -> Result<(), Halt> {
        self.steps += u64::from(tangle.mask.count_ones());
        if self.steps > self.fuel { too_open("the run is too long") } else { Ok(()) }
    }

    /// Executes an instruction that is no branch. Gives those that go on after it.
    pub fn execute(&mut self, instruction: &Instruction, tangle: Tangle) -> Result<Tangle, Halt> {
        self.spend_fuel(tangle)?;
        if instruction.op == Op::FunctionCall {
            return self.execute_call(instruction, tangle);
        }
        self.check_descriptors(instruction, tangle)?;
        for invocation in tangle.members() {
            let result = self.result(instruction, invocation, tangle).map_err(|halt| Halt {
                cause: format!("{}, at %{} = {}", halt.cause, instruction.result, instruction.name),
                ..halt
            })?;
            self.set_result(instruction, invocation, result);
        }
        if instruction.op == Op::ControlBarrier
            && tangle.members().count() == self.invocations.len()
        {
            self.memory.epoch += 1;
        }
        Ok(tangle)
    }

    fn execute_call(&mut self, call: &Instruction, tangle: Tangle) -> Result<Tangle, Halt> {
        let parameters =
            self.shader.functions.get(&call.ids[0]).map_or(&[][..], |it| &it.parameters);
        for invocation in tangle.members() {
            for (parameter, &argument) in parameters.iter().zip(&call.ids[1..]) {
                let argument = self.value(argument, invocation)?.clone();
                self.set_result(parameter, invocation, argument);
            }
        }
        let returned = self.call(call.ids[0], call.result, tangle)?;
        for invocation in returned.members() {
            if let Some(result) = self.invocations[invocation].results[call.result as usize].take()
            {
                self.set_result(call, invocation, result);
            }
        }
        Ok(returned)
    }

    fn result(
        &mut self,
        instruction: &Instruction,
        invocation: usize,
        tangle: Tangle,
    ) -> Result<Datum, Halt> {
        let operands = self.operands(instruction, invocation)?;
        let has_pointer = operands.iter().any(|operand| matches!(operand, Datum::Pointer(_)));
        if (has_pointer || instruction.op == Op::Variable)
            && let Some(result) = self.access(instruction, &operands, invocation)?
        {
            return Ok(result);
        }
        match self.compute(instruction, &operands)? {
            Some(result) => Ok(result),
            None => self.opaque(instruction, &operands, invocation, tangle),
        }
    }

    /// `None` unless the result is a known function of the operands.
    pub fn compute(
        &mut self,
        instruction: &Instruction,
        operands: &[Datum],
    ) -> Result<Option<Datum>, Halt> {
        let operands: Vec<&Datum> = operands.iter().collect();
        if let Some(result) = self.rearrange(instruction, &operands)? {
            return Ok(Some(result));
        }
        let DataType::Number { ty, .. } = *self.types.innermost(instruction.ty) else {
            return Ok(None);
        };
        self.calculator.keeps_zero_signs =
            instruction.is_precise || self.shader.preserves_signed_zeros;
        match instruction.op {
            Op::ExtInst => self.calculator.glsl(&instruction.name, ty, &operands),
            _ => self.calculator.arithmetic(instruction, ty, &operands),
        }
    }

    pub fn set_result(&mut self, instruction: &Instruction, invocation: usize, mut result: Datum) {
        let is_rough = match self.dispatch.precision {
            Precision::Full => false,
            Precision::UnlessRelaxed => instruction.is_relaxed,
            Precision::OnlyIfPrecise => !instruction.is_precise && can_contract(instruction.op),
        };
        if is_rough {
            result = self.roughened(&result, instruction.ty);
        }
        self.invocations[invocation].results[instruction.result as usize] = Some(result);
    }

    /// A float becomes undefined, and so does an integer that may need more than 16 bits.
    pub fn roughened(&mut self, value: &Datum, ty: Id) -> Datum {
        let is_signed =
            matches!(self.types.innermost(ty), DataType::Number { is_signed: true, .. });
        value.map_numbers(&mut |number| match number.bits() {
            _ if number.ty.is_float() => self.calculator.any(number.ty),
            Some(..0x8000) => number.clone(),
            _ if number.ty != Type::I32 => number.clone(),
            Some(bits) if !self.calculator.choices.covers() => {
                Number::new(number.ty, if is_signed { bits as i16 as u64 } else { bits & 0xffff })
            }
            _ => self.calculator.any(number.ty),
        })
    }

    /// An access through descriptors that differ within the tangle needs NonUniform on its operand.
    fn check_descriptors(&mut self, instruction: &Instruction, tangle: Tangle) -> Result<(), Halt> {
        let name = &instruction.name;
        let is_of_image = name.starts_with("Image")
            && !matches!(
                instruction.op,
                Op::Image | Op::ImageTexelPointer | Op::ImageSparseTexelsResident
            );
        if !is_of_image
            && !matches!(instruction.op, Op::Load | Op::Store)
            && !name.starts_with("Atomic")
        {
            return Ok(());
        }
        let mut descriptors = Vec::new();
        for invocation in tangle.members() {
            descriptors.push(match self.value(instruction.ids[0], invocation)? {
                Datum::Pointer(address) if self.memory.objects[address.object].is_buffer => {
                    vec![Number::new(Type::I64, address.offset / DESCRIPTOR_STRIDE)]
                }
                Datum::Pointer(_) => return Ok(()),
                handle => handle.numbers(),
            });
        }
        if descriptors.iter().any(|descriptor| *descriptor != descriptors[0])
            && !self.shader.has(instruction.ids[0], Decoration::NonUniform)
        {
            self.unmarked_accesses.insert(name.clone());
        }
        Ok(())
    }
}

fn can_contract(op: Op) -> bool {
    matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::Dot | Op::VectorTimesScalar)
        || matches!(op, Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix)
}
