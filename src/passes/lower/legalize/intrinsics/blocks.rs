//! Intrinsics on blocks of memory and on addresses.

use super::IntrinsicCall;
use crate::builtins::Intrinsic::*;
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::passes::lower::legalize::emitter::Emitter;
use crate::passes::lower::legalize::limits::{Limits, lane_width};
use crate::passes::lower::legalize::memory::Location;

/// SPIR-V fills memory by copying a constant. This is the longest that is worth having.
const MAX_CONSTANT_FILL: u64 = 1024;
/// A `memmove` of no more bytes goes through a private variable.
const MAX_BUFFERED: u64 = 128;

/// Whether the target has a `memset` with these arguments.
pub fn is_fill_taken(function: &Function, arguments: &[Value], limits: Limits) -> bool {
    if limits.capabilities.allows_intrinsics(Intrinsics::GENERAL_BLOCK_MEMORY) {
        return true;
    }
    let &[_, byte, length, ..] = arguments else { return true };
    function.as_int(byte).is_some()
        && function.as_int(length).is_some_and(|length| length <= MAX_CONSTANT_FILL)
}

pub fn expand(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    match (call.intrinsic, call.arguments.as_slice()) {
        (PtrMask, &[pointer, mask]) => {
            return match call.ty.lanes() {
                Some(_) => e.lane_by_lane(call.ty, &call.arguments, |e, lanes| {
                    Some(mask_address(e, lanes[0], lanes[1]))
                }),
                None => Some(mask_address(e, pointer, mask)),
            };
        }
        (Memset | MemsetInline, &[_, byte, length, .., is_volatile]) => {
            let to = location(e, call, 0, is_volatile);
            let length = as_offset(e, length, to);
            fill(e, to, byte, length);
        }
        (Memcpy | Memmove, &[_, _, length, .., is_volatile]) => {
            let [to, from] = [0, 1].map(|position| location(e, call, position, is_volatile));
            let length = as_offset(e, length, to);
            copy_or_move(e, to, from, length, call.intrinsic == Memmove);
        }
        _ => return None,
    }
    Some(e.nothing())
}

fn location(e: &mut Emitter, call: &IntrinsicCall, position: usize, volatile: Value) -> Location {
    let flags = if e.as_number(volatile) == Some(0) { Flags::empty() } else { Flags::VOLATILE };
    let pointer = e.repoint(call.arguments[position], Type::I8);
    Location { flags, ..Location::plain(pointer, call.align(position)) }
}

fn as_offset(e: &mut Emitter, length: Value, location: Location) -> Value {
    e.resize_unsigned(length, e.offset_type(location.pointer))
}

/// Moves the pointer by the bits that the mask clears, so that it keeps its provenance.
fn mask_address(e: &mut Emitter, pointer: Value, mask: Value) -> Value {
    let address = e.cast(CastOp::PtrToInt, pointer, e.offset_type(pointer));
    let cleared_bits = e.not(mask);
    let cleared_bits = e.resize_unsigned(cleared_bits, e.type_of(address));
    let excess = e.binary(And, address, cleared_bits);
    let offset = e.subtract_from(0, excess);
    let masked = e.element_address(Type::I8, pointer, offset);
    e.bitcast(masked, e.type_of(pointer))
}

/// The element at `index` of an array of integers.
fn element(e: &mut Emitter, array: Location, ty: Type, index: Value) -> Location {
    let pointer = e.element_address(ty, array.pointer, index);
    Location { pointer, access: Access::aligned((lane_width(ty) / 8).into()), ..array }
}

/// Stores words if the memory is aligned for them, and then the bytes that are left.
fn fill(e: &mut Emitter, mut to: Location, byte: Value, mut length: Value) {
    let byte = e.freeze(byte);
    if to.access.align.bytes() >= Some(4) {
        let word = e.resize_unsigned(byte, Type::I32);
        let word = e.binary_with(Mul, word, 0x0101_0101);
        let words = e.binary_with(LShr, length, 2);
        store_each(e, to, word, words);
        to.pointer = e.element_address(Type::I32, to.pointer, words);
        length = e.binary_with(And, length, 3);
    }
    store_each(e, to, byte, length);
}

fn store_each(e: &mut Emitter, array: Location, value: Value, count: Value) {
    if e.as_number(count) == Some(0) {
        return;
    }
    e.repeat(count, [], |e, index, []| {
        element(e, array, e.type_of(value), index).store(e, value);
        []
    });
}

fn copy_or_move(e: &mut Emitter, to: Location, from: Location, length: Value, may_overlap: bool) {
    let [to_space, from_space] =
        [to, from].map(|it| e.type_of(it.pointer).address_space().unwrap_or_default());
    let spaces = e.limits.target.spaces();
    if !may_overlap || spaces.are_disjoint(to_space, from_space) {
        return copy(e, to, from, length);
    }
    if let Some(size @ 1..=MAX_BUFFERED) = e.as_number(length) {
        let align = to.access.align.bytes().unwrap_or(1);
        let variable = e.temporary(Type::array(Type::I8, size), align);
        let buffer = Location::plain(e.repoint(variable, Type::I8), align);
        copy(e, buffer, from, length);
        return copy(e, to, buffer, length);
    }

    // Copying towards higher addresses must start at the end.
    let common = if spaces.encloses(to_space, from_space) { to } else { from };
    let [to_address, from_address] = [to, from].map(|it| {
        let comparable = e.cast(CastOp::AddrSpaceCast, it.pointer, e.type_of(common.pointer));
        e.cast(CastOp::PtrToInt, comparable, e.offset_type(comparable))
    });
    let is_backwards = e.icmp(IntPredicate::Ugt, to_address, from_address);
    let last = e.binary_with(Sub, length, 1);
    e.repeat(length, [], |e, step, []| {
        let from_end = e.binary(Sub, last, step);
        let index = e.select(is_backwards, from_end, step);
        let byte = element(e, from, Type::I8, index).load(e, Type::I8);
        element(e, to, Type::I8, index).store(e, byte);
        []
    });
}

/// Calls `memcpy`.
fn copy(e: &mut Emitter, to: Location, from: Location, length: Value) {
    let is_volatile = e.int(Type::I1, (to.flags | from.flags).contains(Flags::VOLATILE).into());
    let arguments = [to.pointer, from.pointer, length, is_volatile];
    let overloads = e.types_of(&arguments[..3]);
    let call = e.overloaded(Memcpy, &overloads, Type::VOID, &arguments);
    for (position, location) in [to, from].into_iter().enumerate() {
        e.state_alignment(call, position, location.access.align);
    }
}
