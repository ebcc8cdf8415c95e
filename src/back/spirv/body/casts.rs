//! Casts.

use rspirv::spirv::Op as Opcode;

use super::{Body, Term};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::Handle;
use crate::ir::*;

impl Body<'_> {
    pub fn cast(&mut self, op: CastOp, value: Term, to: Type) -> Result<Term> {
        use CastOp::*;
        if value.ty == to {
            return Ok(value);
        }
        let (from_boolean, to_boolean) = (value.ty.scalar() == Type::I1, to.scalar() == Type::I1);
        let word = value.ty.with_scalar(Type::I32);
        Ok(match op {
            BitCast if from_boolean || to_boolean => {
                return Err(Refusal::lacks("cast between booleans and their bits"));
            }
            BitCast => self.bitcast(value, to),
            AddrSpaceCast => self.change_space(value, to)?,
            ZExt if from_boolean => self.boolean_to_int(value, to, 1),
            SExt if from_boolean => self.boolean_to_int(value, to, -1),
            _ if from_boolean => {
                let number = self.boolean_to_int(value, word, if op == SiToFp { -1 } else { 1 });
                self.cast(op, number, to)?
            }
            Trunc if to_boolean => {
                let (one, zero) = (self.int(value.ty, 1), self.int(value.ty, 0));
                let low_bit = self.binary(BinaryOp::And, Flags::empty(), value, one);
                self.icmp(IntPredicate::Ne, low_bit, zero)
            }
            _ if to_boolean => {
                let number = self.cast(op, value, word)?;
                self.cast(Trunc, number, to)?
            }
            PtrToInt | PtrToAddr => self.address_to_int(value, to),
            IntToPtr if Handle::of(to).is_some() => {
                let bits = self.resize(value, self.size_type(), false);
                self.reinterpret_in_memory(bits, to)
            }
            _ => self.emit(conversion_opcode(op), to, &[value.into()]),
        })
    }

    /// Cuts or extends an integer, or each lane of a vector. Neither type is a boolean.
    pub fn resize(&mut self, value: Term, to: Type, is_signed: bool) -> Term {
        if value.ty == to {
            return value;
        }
        self.emit(if is_signed { Opcode::SConvert } else { Opcode::UConvert }, to, &[value.into()])
    }

    /// `truth` or zero, for a boolean or for each lane of a vector.
    pub fn boolean_to_int(&mut self, condition: Term, ty: Type, truth: i64) -> Term {
        let (if_true, if_false) = (self.int(ty, truth), self.int(ty, 0));
        self.select(condition, if_true, if_false)
    }

    pub(super) fn address_to_int(&mut self, address: Term, ty: Type) -> Term {
        if Handle::of(address.ty).is_none() {
            return self.emit(Opcode::ConvertPtrToU, ty, &[address.into()]);
        }
        let bits = self.reinterpret_in_memory(address, self.size_type());
        self.resize(bits, ty, false)
    }

    /// The same bits as another type. Pointers stay in their address space.
    pub fn bitcast(&mut self, value: Term, to: Type) -> Term {
        if value.ty == to {
            return value;
        }
        if let (Some(from_pointee), Some(to_pointee)) = (value.ty.pointee(), to.pointee()) {
            let is_same_in_spirv = match (Handle::of(value.ty), Handle::of(to)) {
                (None, None) => {
                    self.memory_types.pointee(from_pointee) == self.memory_types.pointee(to_pointee)
                }
                (from, into) if from == into => true,
                _ => return self.reinterpret_in_memory(value, to),
            };
            if is_same_in_spirv {
                return Term { ty: to, ..value };
            }
        }
        self.emit(Opcode::Bitcast, to, &[value.into()])
    }

    /// The same address, as that of a `pointee`.
    pub fn repoint(&mut self, pointer: Term, pointee: Type) -> Term {
        self.bitcast(pointer, pointer.ty.repoint(pointee))
    }

    /// A handle is a pointer in the IR, but SPIR-V has no instruction that casts or compares one.
    fn reinterpret_in_memory(&mut self, value: Term, to: Type) -> Term {
        let variable = self.temporary(value.ty);
        self.emit_void(Opcode::Store, &[variable.into(), value.into()]);
        let view = self.repoint(variable, to);
        self.emit(Opcode::Load, to, &[view.into()])
    }

    fn change_space(&mut self, pointer: Term, to: Type) -> Result<Term> {
        if Handle::of(pointer.ty).or(Handle::of(to)).is_some() {
            return Ok(self.bitcast(pointer, to));
        }
        let Some(pointee) = to.pointee() else { return Err(Refusal::lacks("vectors of pointers")) };
        let opcode = space_cast_opcode(pointer.ty, to, self.target)?;
        // Both instructions keep the pointee.
        let repointed = self.repoint(pointer, pointee);
        Ok(self.emit(opcode, to, &[repointed.into()]))
    }
}

/// Of a cast between numbers, or between an integer and a pointer.
pub fn conversion_opcode(op: CastOp) -> Opcode {
    use CastOp::*;
    match op {
        Trunc | ZExt => Opcode::UConvert,
        SExt => Opcode::SConvert,
        FpTrunc | FpExt => Opcode::FConvert,
        FpToUi => Opcode::ConvertFToU,
        FpToSi => Opcode::ConvertFToS,
        UiToFp => Opcode::ConvertUToF,
        SiToFp => Opcode::ConvertSToF,
        PtrToInt | PtrToAddr => Opcode::ConvertPtrToU,
        IntToPtr => Opcode::ConvertUToPtr,
        BitCast | AddrSpaceCast => Opcode::Bitcast,
    }
}

/// Of a cast between two pointer types in different address spaces.
pub fn space_cast_opcode(from: Type, to: Type, target: &Target) -> Result<Opcode> {
    use SpaceKind::*;
    let kind = |ty: Type| target.spaces().kind(ty.address_space()?);
    match (kind(from), kind(to)) {
        (Some(Private | Global | Local), Some(Generic)) => Ok(Opcode::PtrCastToGeneric),
        (Some(Generic), Some(Private | Global | Local)) => Ok(Opcode::GenericCastToPtr),
        _ => Err(Refusal::lacks(format_args!("cast from `{from}` to `{to}`"))
            .help("only private, local and global pointers can change, to generic ones and back")),
    }
}
