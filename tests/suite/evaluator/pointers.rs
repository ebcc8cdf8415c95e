//! Computations on pointers.

use respin::internal::ir::{Flags, Op, Type};

use super::Val;
use super::compute::{Computer, Operation};
use super::integers::signed;
use super::value::{Pointer, mask, width};

impl Computer<'_> {
    /// `getelementptr`. No input is poison.
    pub fn gep(&self, operation: Operation, source: Type, inputs: &[Val]) -> Val {
        let Operation { flags, operands, .. } = operation;
        if inputs.iter().any(Val::is_open) {
            return if flags.is_empty() { Val::Undef } else { Val::Poison };
        }
        let number = |index: usize| inputs[index].partial(operands[index]).unwrap().bits;
        let bounds = self.memory.object_of(&inputs[0]).map(|id| self.memory[id].bounds());
        let is_inside = |address: i128| {
            let address = u64::try_from(address).ok();
            bounds.as_ref().zip(address).is_some_and(|(bounds, at)| bounds.contains(&at))
        };
        let highest = mask(self.layout.pointer_bits(operands[0].address_space().unwrap()));

        let mut address = number(0);
        let mut ty = Type::array(source, 0);
        for (position, &index_type) in operands.iter().enumerate().skip(1) {
            let index = signed(number(position), width(index_type));
            let member = ty.member(index as u64).unwrap();
            let offset = match ty.struct_body() {
                Some(_) => self.layout.field_offsets(ty).unwrap()[index as usize].into(),
                None => index * i128::from(self.layout.alloc_size(member).unwrap_or(0)),
            };
            let moved = i128::from(address) + offset;
            let leaves_object = offset != 0 && !(is_inside(address.into()) && is_inside(moved));
            let wraps = !(0..=i128::from(highest)).contains(&moved);
            if flags.contains(Flags::INBOUNDS) && leaves_object
                || flags.contains(Flags::NUSW) && wraps
                || flags.contains(Flags::NUW) && (wraps || offset < 0)
            {
                return Val::Poison;
            }
            address = moved as u64 & highest;
            ty = member;
        }
        match inputs[0] {
            Val::Pointer(base) => Val::Pointer(Pointer { address, ..base }),
            _ => Val::Bits(address),
        }
    }

    /// `addrspacecast`. A pointer keeps its object, and each access checks that object's space. A
    /// bare address changes, as nothing says that spaces share their numbers. OpenCL keeps null.
    pub fn cast_space(&self, from: Type, to: Type, pointer: &Val) -> Val {
        let mark = |ty: Type| u64::from(ty.address_space().unwrap()) << 48;
        match *pointer {
            Val::Bits(0) if self.memory.has_opencl_spaces => Val::Bits(0),
            Val::Bits(address) => Val::Bits(address ^ mark(from) ^ mark(to)),
            _ => pointer.clone(),
        }
    }

    /// The numbers that `icmp` or `ptrtoint` sees. Where an object lies is a choice, which does not
    /// affect equality or the order within one object.
    pub fn addresses(&self, op: Op, inputs: &[Val]) -> Vec<Val> {
        let is_independent_of_place = match (op, inputs) {
            (Op::ICmp(predicate), _) if predicate.is_equality() => true,
            (Op::ICmp(_), [Val::Pointer(a), Val::Pointer(b)]) => a.object == b.object,
            _ => false,
        };
        let number = |input: &Val| match *input {
            Val::Pointer(pointer) if is_independent_of_place || !self.choices.covers() => {
                Val::Bits(pointer.address)
            }
            Val::Pointer(pointer) => {
                Val::partly(Type::I64, pointer.address, self.memory[pointer.object].open_bits())
            }
            _ => input.clone(),
        };
        inputs.iter().map(number).collect()
    }
}
