//! Loads, stores and addresses of types that the target cannot have in memory.
//!
//! ```text
//! load i24, ptr %p   =>   zext (load i16, %p) | zext (load i8, %p + 2) << 16
//! ```
//!
//! The bytes stay as LLVM lays them out, on a little-endian target, and no other byte is touched.

use super::emitter::{Emitter, Signedness};
use super::limits::{Limits, bits_type, lane_width};
use crate::ir::BinaryOp::{Add, LShr, Mul, Or, Shl};
use crate::ir::*;

/// One step in taking an access apart.
enum Division {
    /// One access for each member, at its offset.
    Members(Vec<u64>),
    /// One access, of another type with the same bits.
    Reinterpreted(Type),
    /// An integer, in whole bytes.
    Pieces(Vec<Piece>),
}

struct Piece {
    offset: u64,
    ty: Type,
}

impl Division {
    fn of(ty: Type, limits: Limits) -> Option<Division> {
        if ty.is_pointer() || !limits.lacks_memory(ty) {
            return None;
        }
        let layout = limits.layout;
        let size = layout.store_size(ty)?;
        if ty.is_int() {
            return Some(Division::Pieces(pieces(size)));
        }
        if ty.is_vector() && layout.stride(ty).is_none() {
            return Some(Division::Reinterpreted(Type::int(layout.bits(ty)?.try_into().ok()?)));
        }
        if limits.is_bfloat(ty) && !limits.is_split(ty) {
            return Some(Division::Reinterpreted(bits_type(ty)));
        }
        let offsets = (0..ty.member_count()?).map(|index| layout.member_offset(ty, index));
        offsets.collect::<Option<_>>().map(Division::Members)
    }
}

/// Covers so many bytes with the widest usual integers.
fn pieces(size: u64) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut offset = 0;
    while offset < size {
        let bytes = 1 << (size - offset).min(8).ilog2();
        pieces.push(Piece { offset, ty: Type::int(8 * bytes) });
        offset += u64::from(bytes);
    }
    pieces
}

/// Where a load or a store takes place, and how.
#[derive(Clone, Copy)]
pub struct Location {
    pub pointer: Value,
    pub access: Access,
    pub flags: Flags,
}

impl Location {
    pub fn plain(pointer: Value, align: u64) -> Location {
        Location { pointer, access: Access::aligned(align), flags: Flags::empty() }
    }

    /// The place that lies `offset` bytes further.
    pub fn at(self, e: &mut Emitter, offset: u64) -> Location {
        // The lowest bit that is set in either is what both are multiples of.
        let align = Align::new(self.access.align.bytes().unwrap_or(1) | offset);
        let pointer = e.advance(self.pointer, offset);
        Location { pointer, access: Access { align, ..self.access }, ..self }
    }

    pub fn load(self, e: &mut Emitter, ty: Type) -> Value {
        e.load(ty, self.pointer, self.access, self.flags)
    }

    pub fn store(self, e: &mut Emitter, value: Value) {
        e.store(value, self.pointer, self.access, self.flags);
    }
}

/// A `load` or a `store`.
pub fn access(e: &mut Emitter, inst: InstId) -> Option<Value> {
    let Inst { op: Op::Load(mut access) | Op::Store(mut access), ty, flags, .. } = e.editor[inst]
    else {
        return None;
    };
    let stored = e.editor.as_store(inst).map(|store| store.value);
    let ty = stored.map_or(ty, |value| e.type_of(value));
    let division = Division::of(ty, e.limits)?;
    if access.ordering.is_some() && !matches!(division, Division::Reinterpreted(_)) {
        return None;
    }
    access.align = Align::new(access.align.bytes().or(e.limits.layout.align(ty))?);
    let location = Location { pointer: e.editor.accessed_pointer(inst)?, access, flags };
    match stored {
        Some(value) => {
            store(e, location, value, division);
            Some(e.nothing())
        }
        None => load(e, location, ty, division),
    }
}

fn load(e: &mut Emitter, location: Location, ty: Type, division: Division) -> Option<Value> {
    Some(match division {
        Division::Reinterpreted(other) => {
            let bits = location.load(e, other);
            e.bitcast(bits, ty)
        }
        Division::Members(offsets) => {
            let mut members = Vec::new();
            for (index, offset) in (0..).zip(offsets) {
                members.push(location.at(e, offset).load(e, ty.member(index)?));
            }
            e.assemble(ty, &members)
        }
        Division::Pieces(pieces) => {
            let mut whole = e.int(ty, 0);
            for Piece { offset, ty: piece_type } in pieces {
                let piece = location.at(e, offset).load(e, piece_type);
                let piece = e.resize_unsigned(piece, ty);
                let piece = e.binary_with(Shl, piece, 8 * offset as i64);
                whole = e.binary(Or, whole, piece);
            }
            whole
        }
    })
}

fn store(e: &mut Emitter, location: Location, value: Value, division: Division) {
    match division {
        Division::Reinterpreted(other) => {
            // One lane that is poison must not spoil those that share an integer with it.
            let packs_lanes = lane_width(other) != lane_width(e.type_of(value));
            let value = if packs_lanes { e.freeze(value) } else { value };
            let bits = e.bitcast(value, other);
            location.store(e, bits);
        }
        Division::Members(offsets) => {
            let layout = e.limits.layout;
            let size = layout.store_size(e.type_of(value)).unwrap_or_default();
            let limits = offsets.iter().copied().skip(1).chain([size]);
            for ((member, &offset), limit) in e.members(value).into_iter().zip(&offsets).zip(limits)
            {
                location.at(e, offset).store(e, member);
                // Storing an aggregate makes its padding `undef`, even if that was poison.
                let end = offset + layout.store_size(e.type_of(member)).unwrap_or_default();
                if end < limit {
                    let padding =
                        e.editor.constant(Const::undef(Type::array(Type::I8, limit - end)));
                    location.at(e, end).store(e, padding);
                }
            }
        }
        Division::Pieces(pieces) => {
            for Piece { offset, ty } in pieces {
                let piece = e.binary_with(LShr, value, 8 * offset as i64);
                let piece = e.resize_unsigned(piece, ty);
                location.at(e, offset).store(e, piece);
            }
        }
    }
}

/// What one index of a `getelementptr` adds to the address.
pub enum Displacement {
    Bytes(u64),
    /// So many bytes, times the index.
    Stride(u64),
}

/// What each index adds, if some index descends into a struct or a vector whose memory gets another
/// type. Arrays keep their shape. `indices` has the values of those that are constant.
pub fn displacements(
    source: Type,
    indices: &[Option<u64>],
    limits: Limits,
) -> Option<Vec<Displacement>> {
    if !limits.lacks_memory(source) {
        return None;
    }
    let layout = limits.layout;
    let mut displacements = vec![Displacement::Stride(layout.alloc_size(source)?)];
    let mut ty = source;
    let mut only_arrays = true;
    for index in indices.iter().skip(1) {
        only_arrays &= matches!(ty.kind(), TypeKind::Array { .. });
        let member = ty.member(index.unwrap_or_default())?;
        displacements.push(match ty.struct_body() {
            Some(_) => Displacement::Bytes(layout.member_offset(ty, (*index)?)?),
            None => Displacement::Stride(layout.stride(ty).or(layout.alloc_size(member))?),
        });
        ty = member;
    }
    (!only_arrays).then_some(displacements)
}

/// A `getelementptr` into a type that changes its shape becomes an offset in bytes.
pub fn address(e: &mut Emitter, inst: InstId) -> Option<Value> {
    let Gep { element, base, indices } = e.editor.as_gep(inst)?;
    if !e.limits.lacks_memory(element) {
        return None;
    }
    let indices = indices.to_vec();
    let constants: Vec<Option<u64>> = indices.iter().map(|&it| e.editor.as_int(it)).collect();
    let displacements = displacements(element, &constants, e.limits)?;
    let offset_type = e.offset_type(base);
    let mut offset = e.int(offset_type, 0);
    for (displacement, index) in displacements.into_iter().zip(indices) {
        let bytes = match displacement {
            Displacement::Bytes(bytes) => e.int(offset_type, bytes as i64),
            Displacement::Stride(stride) => {
                let index = e.resize(index, offset_type, Signedness::Signed);
                e.binary_with(Mul, index, stride as i64)
            }
        };
        offset = e.binary(Add, offset, bytes);
    }
    let address = e.element_address(Type::I8, base, offset);
    Some(e.bitcast(address, e.editor[inst].ty))
}
