//! The instructions that make pointers and use them.

use respin::internal::ir::Type;
use rspirv::spirv::{Decoration, MemoryAccess, Op};

use super::datum::{Address, Datum, Number};
use super::memory::Access;
use super::module::Instruction;
use super::run::Run;
use super::types::{DataType, Leaf, Member, RUNTIME_ARRAY_LENGTH};
use super::{Id, Precision};
use crate::evaluator::{Halt, integers, unsupported, width};

impl Run<'_> {
    /// `None` if the instruction is none of these. One without a result gives an empty list.
    pub fn access(
        &mut self,
        instruction: &Instruction,
        operands: &[Datum],
        invocation: usize,
    ) -> Result<Option<Datum>, Halt> {
        use Op::*;
        let Instruction { op, ty, ref ids, .. } = *instruction;
        let pointee = |run: &Run, pointer: Id| run.types.pointee(run.type_of(pointer));
        let nothing = Datum::List(Vec::new());
        Ok(Some(match (op, operands) {
            (Variable, _) => self.local_variable(instruction, invocation)?,
            (AccessChain | InBoundsAccessChain, [Datum::Pointer(base), indices @ ..]) => {
                self.chain(*base, pointee(self, ids[0]), indices)?
            }
            (UntypedAccessChainKHR, [_, Datum::Pointer(base), indices @ ..]) => {
                self.chain(*base, ids[0], indices)?
            }
            (PtrAccessChain, [Datum::Pointer(base), element, indices @ ..]) => {
                let stride =
                    self.shader.parameter(self.type_of(ids[0]), None, Decoration::ArrayStride);
                let Some(stride) = stride else { return unsupported("a pointer without a stride") };
                let offset = base.offset.wrapping_add(index(element)?.wrapping_mul(stride.into()));
                self.chain(Address { offset, ..*base }, pointee(self, ids[0]), indices)?
            }
            (ArrayLength | UntypedArrayLengthKHR, _) => {
                Number::new(Type::I32, RUNTIME_ARRAY_LENGTH).into()
            }
            (PtrEqual | PtrNotEqual, [a, b]) => ((a == b) == (op == PtrEqual)).into(),
            (Load, [Datum::Pointer(address), ..]) => {
                self.note_if_volatile(instruction, *address, None, invocation);
                self.read_value(invocation, *address, ty, Access::Read)?
            }
            (Store, [Datum::Pointer(address), value, ..]) => {
                self.note_if_volatile(instruction, *address, Some(value), invocation);
                self.write_value(
                    invocation,
                    *address,
                    self.type_of(ids[1]),
                    value.clone(),
                    Access::Write,
                )?;
                nothing
            }
            (CopyMemory, [Datum::Pointer(to), Datum::Pointer(from), ..]) => {
                let ty = pointee(self, ids[0]);
                self.note_if_volatile(instruction, *from, None, invocation);
                let value = self.read_value(invocation, *from, ty, Access::Read)?;
                self.note_if_volatile(instruction, *to, Some(&value), invocation);
                self.write_value(invocation, *to, ty, value, Access::Write)?;
                nothing
            }
            (_, [Datum::Pointer(address), ..]) if instruction.name.starts_with("Atomic") => {
                self.note_event(instruction, operands, invocation)?;
                self.atomic(instruction, *address, operands, invocation)?
            }
            _ if instruction.name.contains("AccessChain") => return unsupported(&instruction.name),
            _ => return Ok(None),
        }))
    }

    fn chain(&self, mut address: Address, mut ty: Id, indices: &[Datum]) -> Result<Datum, Halt> {
        for operand in indices {
            let index = index(operand)?;
            let member = match *self.types.get(ty) {
                DataType::Row { element, count, stride } => {
                    address.is_valid &= index < count;
                    Member { ty: element, offset: index.wrapping_mul(stride), is_volatile: false }
                }
                DataType::Struct(ref members) => members[index as usize],
                _ => return unsupported("a pointer into a value of an opaque type"),
            };
            address.offset = address.offset.wrapping_add(member.offset);
            address.is_volatile |= member.is_volatile;
            ty = member.ty;
        }
        Ok(Datum::Pointer(address))
    }

    pub fn read_value(
        &mut self,
        invocation: usize,
        address: Address,
        ty: Id,
        access: Access,
    ) -> Result<Datum, Halt> {
        self.types.build(ty, address.offset, &mut |leaf, offset| {
            let cell = self.memory.read(invocation, Address { offset, ..address }, leaf, access)?;
            Ok(cell.unwrap_or_else(|| self.calculator.undefined_cell(leaf)))
        })
    }

    pub fn write_value(
        &mut self,
        invocation: usize,
        address: Address,
        ty: Id,
        value: Datum,
        access: Access,
    ) -> Result<(), Halt> {
        let object = &self.memory.objects[address.object];
        let is_rough = object.is_relaxed && self.dispatch.precision == Precision::UnlessRelaxed;
        if object.is_shared && self.invocations[invocation].is_discarded {
            return Ok(());
        }
        match (self.types.parts(ty)?, value) {
            (Some(parts), Datum::List(members)) => {
                for (part, member) in parts.into_iter().zip(members) {
                    let offset = address.offset.wrapping_add(part.offset);
                    self.write_value(
                        invocation,
                        Address { offset, ..address },
                        part.ty,
                        member,
                        access,
                    )?;
                }
                Ok(())
            }
            (_, value) if is_rough => {
                let value = self.roughened(&value, ty);
                self.memory.write(invocation, address, value, access)
            }
            (_, value) => self.memory.write(invocation, address, value, access),
        }
    }

    /// An access that is volatile, coherent or visible to others must stay, and stay in its place.
    fn note_if_volatile(
        &mut self,
        instruction: &Instruction,
        address: Address,
        stored: Option<&Datum>,
        invocation: usize,
    ) {
        let ordering = MemoryAccess::VOLATILE
            | MemoryAccess::MAKE_POINTER_AVAILABLE
            | MemoryAccess::MAKE_POINTER_VISIBLE;
        let mask = instruction.literals.first().map_or(0, |mask| mask & ordering.bits());
        if address.is_volatile || mask != 0 {
            let kind = if stored.is_some() { "store" } else { "load" };
            let object = &self.memory.objects[address.object].label;
            let name = format!("a volatile {kind} ({mask}) of {object} at {}", address.offset);
            self.invocations[invocation].note(name, stored.map(Datum::numbers).unwrap_or_default());
        }
    }

    fn atomic(
        &mut self,
        instruction: &Instruction,
        address: Address,
        operands: &[Datum],
        invocation: usize,
    ) -> Result<Datum, Halt> {
        let op = instruction.op;
        let of_value =
            if op == Op::AtomicStore { self.type_of(instruction.ids[3]) } else { instruction.ty };
        let DataType::Number { ty, .. } = *self.types.get(of_value) else {
            return unsupported("an atomic operation on a vector");
        };
        let old = self.read_value(invocation, address, of_value, Access::Atomic)?.number()?.clone();
        let operand = operands[operands.len() - 1].number()?;
        let one = Number::new(ty, 1);
        let calculator = &mut self.calculator;
        let mut new = match op {
            Op::AtomicLoad => old.clone(),
            Op::AtomicStore | Op::AtomicExchange => operand.clone(),
            Op::AtomicCompareExchange => {
                let inputs = [&old, operands[4].number()?, operand];
                calculator
                    .whole(ty, &inputs, false, |x| Some(if x[0] == x[2] { x[1] } else { x[0] }))
            }
            Op::AtomicIIncrement => calculator.integer("add", ty, &[&old, &one])?,
            Op::AtomicIDecrement => calculator.integer("sub", ty, &[&old, &one])?,
            _ if ty.is_float() => calculator.any(ty),
            _ => {
                let name = instruction.name.trim_start_matches("Atomic").trim_start_matches('I');
                calculator.integer(&name.to_lowercase(), ty, &[&old, operand])?
            }
        };
        // The source stands for every order of the invocations.
        let has_rivals = self.calculator.choices.covers() && self.dispatch.invocations > 1;
        if has_rivals && self.memory.is_order_dependent(invocation, address, op) {
            new = self.calculator.any(ty);
        }
        self.write_value(invocation, address, of_value, new.into(), Access::Atomic)?;
        Ok(if has_rivals { self.calculator.undefined_cell(Leaf::Number(ty)) } else { old.into() })
    }
}

/// Indices are signed.
fn index(operand: &Datum) -> Result<u64, Halt> {
    Ok(integers::signed(operand.decisive_bits()?, width(operand.number()?.ty)) as u64)
}
