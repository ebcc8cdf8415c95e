//! The operations whose result follows from their operands.

use respin::internal::ir::BinaryOp::{AShr, LShr, SDiv, SRem, Shl, UDiv, URem};
use respin::internal::ir::{CastOp, DataLayout, Flags, Op, Type};

use super::choices::{Choices, every_result};
use super::memory::Memory;
use super::value::{Partial, mask, poison, undef, width};
use super::{Halt, Val, floats, integers, partial, too_open, undefined, unsupported, wide};

/// How to read the few operations on which LLVM's versions and OpenCL C disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Up to LLVM 16, `undef` in a shuffle's mask gives `undef`.
    OldLlvm,
    /// It gives poison.
    Llvm,
    /// As OpenCL C and SPIR-V mean the code that is made of them. The lane that pads a vector of
    /// three is `undef`, and a conversion, shift, lane index or division out of range gives some
    /// value, where LLVM has poison or undefined behaviour.
    OpenCl,
}

/// An instruction, a constant expression or an intrinsic, without the values of its operands.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    /// The keyword, or an intrinsic's name without `llvm.` and its types.
    pub name: &'a str,
    pub op: Op,
    pub flags: Flags,
    pub operands: &'a [Type],
    pub result: Type,
}

/// All that a computation depends on besides its operands.
pub struct Computer<'a> {
    pub layout: &'a DataLayout,
    pub reading: Reading,
    /// For the bounds and addresses of objects.
    pub memory: &'a Memory,
    pub choices: &'a mut Choices,
}

impl Computer<'_> {
    pub fn compute(&mut self, operation: Operation, mut inputs: Vec<Val>) -> Result<Val, Halt> {
        let Operation { op, operands, result, .. } = operation;
        for ty in [result, operands[0]].into_iter().filter(|&ty| !wide::is_wide(ty.scalar())) {
            check_supported(ty)?;
        }
        match op {
            Op::Freeze => inputs[0].map_scalars(result, &mut |ty, scalar| self.freeze(ty, scalar)),
            Op::ExtractValue => Ok(member_at(&mut inputs.remove(0), &inputs).clone()),
            Op::InsertValue => {
                let mut whole = inputs.remove(0);
                *member_at(&mut whole, &inputs[1..]) = inputs[0].clone();
                Ok(whole)
            }
            Op::ExtractElement | Op::InsertElement => self.access_lane(operation, &inputs),
            Op::ShuffleVector => {
                let entries = inputs[2].members().iter();
                Ok(Val::List(entries.map(|entry| self.shuffled_lane(entry, &inputs)).collect()))
            }
            Op::Cast(CastOp::BitCast) => self.bitcast(operands[0], result, &inputs[0]),
            Op::Select if !operands[0].is_vector() => self.select(result, &inputs),
            _ if result.is_vector() => self.lane_by_lane(operation, &inputs),
            _ if operands[0].is_vector() => unsupported(format!("`{}` of vectors", operation.name)),
            _ => self.scalar(operation, inputs),
        }
    }

    fn freeze(&mut self, ty: Type, scalar: &Val) -> Result<Val, Halt> {
        match scalar {
            Val::Poison | Val::Undef if wide::is_wide(ty) => too_open("a choice of a wide integer"),
            Val::Poison => self.choices.any(ty),
            _ => self.choices.settle(ty, scalar),
        }
    }

    /// The result of an operation whose operand is out of range.
    fn out_of_range(&mut self, ty: Type) -> Result<Val, Halt> {
        match self.reading {
            Reading::OpenCl if wide::is_wide(ty.scalar()) => Ok(poison(ty)),
            Reading::OpenCl => poison(ty).map_scalars(ty, &mut |ty, _| self.choices.any(ty)),
            Reading::OldLlvm | Reading::Llvm => Ok(poison(ty)),
        }
    }

    /// `extractelement` and `insertelement`, whose last operand is the index.
    fn access_lane(&mut self, operation: Operation, inputs: &[Val]) -> Result<Val, Halt> {
        let last = inputs.len() - 1;
        let mut lanes = inputs[0].members().to_vec();
        let lane = match self.choices.settle(operation.operands[last], &inputs[last])? {
            Val::Bits(index) if index < lanes.len() as u64 => index as usize,
            Val::Bits(_) => return self.out_of_range(operation.result),
            _ => return Ok(poison(operation.result)),
        };
        if matches!(operation.op, Op::ExtractElement) {
            return Ok(lanes.swap_remove(lane));
        }
        lanes[lane] = inputs[1].clone();
        Ok(Val::List(lanes))
    }

    /// What one entry of a shuffle's mask takes from the two vectors.
    pub fn shuffled_lane(&self, entry: &Val, vectors: &[Val]) -> Val {
        let count = vectors[0].members().len();
        match (entry, self.reading) {
            (&Val::Bits(index), _) => {
                vectors[index as usize / count].members()[index as usize % count].clone()
            }
            (Val::Undef, Reading::OldLlvm) | (_, Reading::OpenCl) => Val::Undef,
            _ => Val::Poison,
        }
    }

    /// Only the operand that is chosen matters, even if the other is poison.
    fn select(&mut self, ty: Type, inputs: &[Val]) -> Result<Val, Halt> {
        let [condition, if_true, if_false] = inputs else { unreachable!() };
        Ok(match self.choices.settle(Type::I1, condition)? {
            Val::Poison => poison(ty),
            Val::Bits(1) => if_true.clone(),
            Val::Bits(_) => if_false.clone(),
            _ => join(ty, if_true, if_false),
        })
    }

    /// As a store and a load: a scalar of the result is poison if any of its bits is.
    fn bitcast(&self, from: Type, to: Type, value: &Val) -> Result<Val, Halt> {
        if from == to {
            return Ok(value.clone());
        }
        if to.scalar().is_pointer() {
            let mut lanes = value.members().to_vec();
            return Ok(if to.is_vector() { Val::List(lanes) } else { lanes.remove(0) });
        }
        if !self.choices.covers() && value.members().contains(&Val::SomeNan) {
            return too_open("the bits of a NaN");
        }
        Ok(reinterpret(self.layout, from, to, value))
    }

    /// A scalar operand stands for itself in every lane.
    fn lane_by_lane(&mut self, operation: Operation, inputs: &[Val]) -> Result<Val, Halt> {
        let operands: Vec<Type> = operation.operands.iter().map(|ty| ty.scalar()).collect();
        let scalar =
            Operation { operands: &operands, result: operation.result.scalar(), ..operation };
        let mut results = Vec::new();
        for lane in 0..operation.result.lanes().unwrap() as usize {
            let of_lane = |input: &Val| input.members()[lane % input.members().len()].clone();
            results.push(self.scalar(scalar, inputs.iter().map(of_lane).collect())?);
        }
        Ok(Val::List(results))
    }

    fn scalar(&mut self, operation: Operation, mut inputs: Vec<Val>) -> Result<Val, Halt> {
        let Operation { op, operands, result, .. } = operation;
        if matches!(op, Op::Select) {
            return self.select(result, &inputs);
        }
        if !matches!(op, Op::Gep(_)) && (wide::is_wide(operands[0]) || wide::is_wide(result)) {
            return wide::evaluate(operation, &inputs);
        }
        let has_poison = inputs.iter().any(|input| matches!(input, Val::Poison));
        match division_fault(operation, &inputs) {
            Some(_) if self.reading == Reading::OpenCl && !has_poison => {
                return self.out_of_range(result);
            }
            Some(fault) => return undefined(fault),
            None => {}
        }
        if has_poison {
            return Ok(poison(result));
        }
        for (input, &ty) in inputs.iter_mut().zip(operands) {
            if input.is_open() {
                *input = self.choices.settle(ty, input)?;
            }
        }
        match op {
            Op::Binary(Shl | LShr | AShr) if is_at_least(&inputs[1], width(result)) => {
                self.out_of_range(result)
            }
            Op::Gep(source) => Ok(self.gep(operation, source, &inputs)),
            Op::Cast(CastOp::AddrSpaceCast) => Ok(self.cast_space(operands[0], result, &inputs[0])),
            _ if operands[0].is_float() || result.is_float() => self.float(operation, &inputs),
            _ if operands[0].is_pointer() => integer(operation, &self.addresses(op, &inputs)),
            _ => integer(operation, &inputs),
        }
    }

    fn float(&mut self, operation: Operation, inputs: &[Val]) -> Result<Val, Halt> {
        let result = match self.choices {
            Choices::Cover => cover_float(operation, inputs)?,
            _ => floats::evaluate(operation, inputs, self.choices)?,
        };
        let is_to_integer = matches!(operation.op, Op::Cast(CastOp::FpToSi | CastOp::FpToUi));
        match (result, &mut *self.choices) {
            (Val::Poison, _) if is_to_integer => self.out_of_range(operation.result),
            (Val::SomeNan, Choices::Sample(rng)) => {
                let nan = if rng.bool() { f64::NAN } else { -f64::NAN };
                Ok(Val::Bits(floats::encode(operation.result, nan)))
            }
            (result, _) => Ok(result),
        }
    }
}

pub fn check_supported(ty: Type) -> Result<(), Halt> {
    if width(ty.scalar()) > 64 || ty.is_vector() && ty.lanes().is_none() {
        return unsupported(format!("the type {ty}"));
    }
    Ok(())
}

fn member_at<'a>(whole: &'a mut Val, path: &[Val]) -> &'a mut Val {
    path.iter().fold(whole, |part, index| match (part, index) {
        (Val::List(members), &Val::Bits(index)) => &mut members[index as usize],
        _ => unreachable!(),
    })
}

fn join(ty: Type, a: &Val, b: &Val) -> Val {
    let (Val::List(a), Val::List(b)) = (a, b) else { return a.join(b, ty) };
    Val::List(
        (0..).zip(a.iter().zip(b)).map(|(i, (a, b))| join(ty.member(i).unwrap(), a, b)).collect(),
    )
}

/// The number or vector of type `to` that has the bits of `value`, and then `undef` ones.
pub fn reinterpret(layout: &DataLayout, from: Type, to: Type, value: &Val) -> Val {
    // The lanes of both sides, from the least significant.
    let mut lanes = value.members().to_vec();
    if layout.big_endian {
        lanes.reverse();
    }
    let mut lane_type = from.scalar();
    if wide::is_wide(lane_type) {
        lanes = lanes.iter().flat_map(|lane| wide::bits(lane, width(lane_type))).collect();
        lane_type = Type::I1;
    }
    let mut results = Vec::new();
    for index in 0..to.lanes().unwrap_or(1) {
        let first_bit = index * width(to.scalar());
        results.push(if wide::is_wide(to.scalar()) {
            let places = first_bit..first_bit + width(to.scalar());
            wide::from_bits(places.map(|place| bit_field(&lanes, lane_type, place, Type::I1)))
        } else {
            bit_field(&lanes, lane_type, first_bit, to.scalar())
        });
    }
    if layout.big_endian {
        results.reverse();
    }
    if to.is_vector() { Val::List(results) } else { results.remove(0) }
}

/// The scalar of type `to` that starts at `first_bit` in a row of lanes.
fn bit_field(lanes: &[Val], lane_type: Type, first_bit: u32, to: Type) -> Val {
    let lane_width = width(lane_type);
    let mut field = Partial { bits: 0, open: 0 };
    let mut gathered = 0;
    while gathered < width(to) {
        let place = first_bit + gathered;
        let lane = lanes.get((place / lane_width) as usize).unwrap_or(&Val::Undef);
        let Some(lane) = lane.partial(lane_type) else {
            return Val::Poison;
        };
        let skipped = place % lane_width;
        field.bits |= lane.bits >> skipped << gathered;
        field.open |= lane.open >> skipped << gathered;
        gathered += lane_width - skipped;
    }
    Val::partly(to, field.bits, field.open)
}

fn is_at_least(value: &Val, limit: u32) -> bool {
    matches!(*value, Val::Bits(number) if number >= limit.into())
}

/// Why a division faults, if any value that its operands may have makes it.
fn division_fault(operation: Operation, inputs: &[Val]) -> Option<&'static str> {
    let Op::Binary(op @ (UDiv | SDiv | URem | SRem)) = operation.op else { return None };
    let ty = operation.result;
    let may_be = |input: &Val, number: u64| {
        input.partial(ty).is_none_or(|known| known.bits == number & !known.open)
    };
    if may_be(&inputs[1], 0) {
        return Some("division by zero");
    }
    let least = 1 << (width(ty) - 1);
    if matches!(op, SDiv | SRem) && may_be(&inputs[0], least) && may_be(&inputs[1], mask(width(ty)))
    {
        return Some("division overflows");
    }
    None
}

fn integer(operation: Operation, inputs: &[Val]) -> Result<Val, Halt> {
    let mut numbers = [0; 3];
    for (number, input) in numbers.iter_mut().zip(inputs) {
        match *input {
            Val::Bits(bits) => *number = bits,
            _ => return partial::evaluate(operation, inputs),
        }
    }
    integers::evaluate(operation, numbers)
}

/// A result that allows every result of a float operation.
fn cover_float(operation: Operation, inputs: &[Val]) -> Result<Val, Halt> {
    let Operation { op, flags, result, .. } = operation;
    let is_loose = flags.intersects(Flags::REASSOC | Flags::ARCP | Flags::CONTRACT | Flags::AFN);
    let copies_sign_of_nan = operation.name == "copysign" && inputs.contains(&Val::SomeNan);
    if is_loose || copies_sign_of_nan || inputs.iter().any(Val::is_open) {
        let may_be_poison = flags.intersects(Flags::NNAN | Flags::NINF | Flags::NNEG)
            || matches!(op, Op::Cast(CastOp::FpToSi | CastOp::FpToUi));
        return Ok(if may_be_poison { poison(result) } else { undef(result) });
    }
    let results = every_result(|choices| floats::evaluate(operation, inputs, choices))?;
    Ok(results.into_iter().reduce(|a, b| a.join(&b, result)).unwrap())
}
