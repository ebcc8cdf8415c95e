//! Instructions whose results are arbitrary, but for what they depend on, and those that are events.

use respin::internal::ir::Type;
use rspirv::spirv::Op;

use super::datum::{Address, Datum, Number, lane_by_lane};
use super::memory::{Access, TEXELS, arbitrary, rng_for};
use super::module::Instruction;
use super::reconvergence::Tangle;
use super::run::Run;
use super::types::Leaf;
use crate::evaluator::value::Partial;
use crate::evaluator::{Halt, width};

/// What an instruction's result depends on besides its operands.
#[derive(Clone, Copy, PartialEq)]
enum Dependence {
    Nothing,
    /// The operands in the rest of the quad, all of which must be there.
    Quad,
    /// The invocations that are there with it, and their operands.
    Tangle,
    /// The events so far.
    History,
    /// It is an event itself.
    Event,
}

/// How the names start of the events at which other stages see a shader's outputs and payloads.
const HANDOVERS: [&str; 7] = [
    "Emit",
    "Trace",
    "ExecuteCallable",
    "ReportIntersection",
    "IgnoreIntersection",
    "TerminateRay",
    "HitObject",
];

/// How the names start of the instructions that have no effect, apart from arithmetic.
const FUNCTIONS: [&str; 18] = [
    "Image",
    "RayQueryGet",
    "Composite",
    "Constant",
    "SpecConstant",
    "Convert",
    "CooperativeMatrixLength",
    "QuantizeToF16",
    "SDot",
    "UDot",
    "SUDot",
    "Fma",
    "Bitcast",
    "PtrDiff",
    "SPV_AMD_",
    "Fragment",
    "VectorExtract",
    "VectorInsert",
];

fn dependence(instruction: &Instruction) -> Dependence {
    let name = instruction.name.as_str();
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    match instruction.op {
        Op::ImageWrite => Dependence::Event,
        Op::ImageRead | Op::ImageSparseRead => Dependence::History,
        Op::ImageQueryLod => Dependence::Quad,
        _ if starts(&["DPd", "Fwidth"]) || name.ends_with("ImplicitLod") => Dependence::Quad,
        _ if starts(&["Group", "Subgroup", "CooperativeMatrixMulAdd", "SPV_AMD_shader_ballot"]) => {
            Dependence::Tangle
        }
        // It reads the clock.
        _ if name == "SPV_AMD_gcn_shader 3" => Dependence::Event,
        _ if starts(&FUNCTIONS) => Dependence::Nothing,
        // Those of GLSL.std.450 have no number in their names.
        Op::ExtInst if !name.contains(' ') => Dependence::Nothing,
        // Arithmetic on an opaque type, such as a cooperative matrix.
        op if (Op::ConvertFToU as u32..=Op::BitCount as u32).contains(&(op as u32)) => {
            Dependence::Nothing
        }
        _ => Dependence::Event,
    }
}

impl Run<'_> {
    /// Executes an instruction that has no other meaning here, for one invocation of a tangle.
    pub fn opaque(
        &mut self,
        instruction: &Instruction,
        operands: &[Datum],
        invocation: usize,
        tangle: Tangle,
    ) -> Result<Datum, Halt> {
        match instruction.op {
            Op::IsHelperInvocationEXT => {
                return Ok(self.invocations[invocation].is_discarded.into());
            }
            Op::DemoteToHelperInvocation => return self.demote(invocation),
            _ => {}
        }
        let is_whole = tangle.is_certain && tangle.members().count() == self.dispatch.invocations;
        match dependence(instruction) {
            Dependence::Nothing => self.uninterpreted(instruction, operands, invocation),
            Dependence::Quad if !is_whole => self.undefined_value(instruction.ty),
            Dependence::Tangle if !tangle.is_certain => self.undefined_value(instruction.ty),
            Dependence::Quad | Dependence::Tangle => {
                self.collective(instruction, invocation, tangle)
            }
            Dependence::History => {
                let history = [operands, &[self.moment(invocation)]].concat();
                self.uninterpreted(instruction, &history, invocation)
            }
            Dependence::Event => self.event(instruction, operands, invocation, tangle),
        }
    }

    /// An arbitrary result that is the same for the same operands.
    pub fn uninterpreted(
        &mut self,
        instruction: &Instruction,
        operands: &[Datum],
        invocation: usize,
    ) -> Result<Datum, Halt> {
        let numbers = self.seen_operands(instruction, operands, invocation)?;
        let Some(key) = numbers.iter().map(key_of).collect::<Option<Vec<u64>>>() else {
            return self.undefined_value(instruction.ty);
        };
        let rng = &mut rng_for((&instruction.name, &instruction.literals, key));
        if instruction.op == Op::ImageTexelPointer {
            let offset = rng.u64(..);
            return Ok(Datum::Pointer(Address {
                object: TEXELS,
                offset,
                is_valid: true,
                is_volatile: false,
            }));
        }
        if let ("Modf" | "Frexp", [_, Datum::Pointer(second)]) = (&*instruction.name, operands) {
            let ty = self.types.pointee(self.type_of(instruction.ids[1]));
            let value = self.types.build(ty, 0, &mut |leaf, _| Ok(arbitrary(leaf, false, rng)))?;
            self.write_value(invocation, *second, ty, value, Access::Write)?;
        }
        self.types.build(instruction.ty, 0, &mut |leaf, _| Ok(arbitrary(leaf, false, rng)))
    }

    /// The scalars of the operands. For a pointer to an invocation's own memory, those behind it.
    fn seen_operands(
        &mut self,
        instruction: &Instruction,
        operands: &[Datum],
        invocation: usize,
    ) -> Result<Vec<Number>, Halt> {
        let mut numbers = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let (&Datum::Pointer(address), Some(&id)) = (operand, instruction.ids.get(position))
            else {
                numbers.extend(operand.numbers());
                continue;
            };
            let object = &self.memory.objects[address.object];
            if object.is_shared {
                numbers
                    .push(Number::new(Type::I64, rng_for((&object.label, address.offset)).u64(..)));
            } else if !matches!(&*instruction.name, "Modf" | "Frexp") {
                let ty = self.types.pointee(self.type_of(id));
                numbers
                    .extend(self.read_value(invocation, address, ty, Access::Untracked)?.numbers());
            }
        }
        Ok(numbers)
    }

    /// Those that a shader may need in order to end have their real meanings.
    fn collective(
        &mut self,
        instruction: &Instruction,
        invocation: usize,
        tangle: Tangle,
    ) -> Result<Datum, Halt> {
        let mut last_operands = Vec::new();
        let mut inputs = vec![Number::new(Type::I32, invocation as u64).into()];
        for member in tangle.members() {
            let operands = self.operands(instruction, member)?;
            last_operands.extend(operands.last().cloned());
            inputs.push(Number::new(Type::I32, member as u64).into());
            inputs.extend(operands);
        }
        match instruction.op {
            Op::GroupNonUniformElect => Ok((tangle.members().next() == Some(invocation)).into()),
            Op::GroupNonUniformBroadcastFirst => Ok(last_operands.swap_remove(0)),
            Op::GroupNonUniformAll | Op::GroupNonUniformAny => {
                let name = if instruction.op == Op::GroupNonUniformAll { "and" } else { "or" };
                let mut result = last_operands[0].clone();
                for vote in &last_operands {
                    let combine = &mut |x: &[&Number]| self.calculator.integer(name, Type::I1, x);
                    result = lane_by_lane(&[&result, vote], combine)?;
                }
                Ok(result)
            }
            _ => self.uninterpreted(instruction, &inputs, invocation),
        }
    }

    fn demote(&mut self, invocation: usize) -> Result<Datum, Halt> {
        self.invocations[invocation].is_discarded = true;
        if let Some(variable) = self.helper_variable {
            self.memory.write(invocation, variable, true.into(), Access::Untracked)?;
        }
        Ok(Datum::List(Vec::new()))
    }

    /// Differs for each invocation, and after each of its events.
    fn moment(&self, invocation: usize) -> Datum {
        let events = self.invocations[invocation].events.len();
        Number::new(Type::I64, rng_for((self.dispatch.seed, invocation, events)).u64(..)).into()
    }

    pub fn note_event(
        &mut self,
        instruction: &Instruction,
        operands: &[Datum],
        invocation: usize,
    ) -> Result<(), Halt> {
        let numbers = self.seen_operands(instruction, operands, invocation)?;
        let name = format!("{} {:?}", instruction.name, instruction.literals);
        self.invocations[invocation].note(name, numbers);
        Ok(())
    }

    /// It changes what its pointers to the invocation's own memory point at.
    fn event(
        &mut self,
        instruction: &Instruction,
        operands: &[Datum],
        invocation: usize,
        tangle: Tangle,
    ) -> Result<Datum, Halt> {
        let name = instruction.name.as_str();
        let mut seen = operands.to_vec();
        if instruction.op == Op::ControlBarrier {
            let members = Number::new(Type::I8, tangle.mask.into());
            seen.push(
                if tangle.is_certain { members } else { self.calculator.any(Type::I8) }.into(),
            );
        }
        self.note_event(instruction, &seen, invocation)?;

        let is_handover = HANDOVERS.iter().any(|start| name.starts_with(start));
        if is_handover || name.ends_with("Barrier") {
            // What the other invocations have written by now depends on their order.
            let is_alone = self.dispatch.invocations == 1;
            let memory = self.memory.snapshot(|object, copy| match object.is_shared {
                true => is_alone,
                false => is_handover && copy == invocation,
            });
            self.invocations[invocation].events.last_mut().unwrap().memory = memory;
        }
        if is_handover {
            self.hand_over(instruction.op, invocation);
        }

        let rng = &mut rng_for(self.moment(invocation).decisive_bits()?);
        let mut fresh = |leaf: Leaf, _| Ok(arbitrary(leaf, false, rng));
        for (operand, &id) in operands.iter().zip(&instruction.ids) {
            if let Datum::Pointer(address) = *operand
                && !self.memory.objects[address.object].is_shared
            {
                let ty = self.types.pointee(self.type_of(id));
                let value = self.types.build(ty, 0, &mut fresh)?;
                self.write_value(invocation, address, ty, value, Access::Write)?;
            }
        }
        self.types.build(instruction.ty, 0, &mut fresh)
    }

    /// Payloads come back changed, and emitting a vertex leaves the outputs undefined.
    fn hand_over(&mut self, op: Op, invocation: usize) {
        let emits_vertex = matches!(op, Op::EmitVertex | Op::EmitStreamVertex);
        for object in &mut self.memory.objects {
            if object.is_payload || emits_vertex && object.is_public && !object.is_shared {
                object.cells[invocation].clear();
                object.generations[invocation] += 1;
            }
        }
    }
}

/// The bits of a scalar, with one zero and one NaN for all. `None` if others are open.
fn key_of(number: &Number) -> Option<u64> {
    let Partial { bits, open } = number.partial();
    let sign = 1 << (width(number.ty) - 1);
    if !number.ty.is_float() {
        return number.bits();
    }
    match (bits | open) & !sign {
        0 => Some(0),
        magnitude
            if open == 0 && Some(magnitude) > Number::float(number.ty, f64::INFINITY).bits() =>
        {
            Some(u64::MAX)
        }
        _ => number.bits(),
    }
}
