//! Conversions of numbers and of pointers.

use rspirv::spirv::Op as Code;

use super::calls::SIGNED;
use super::*;
use crate::builtins::Rounding;
use crate::front::spirv::decorations::Marks;
use crate::front::spirv::kernels::type_name;
use crate::front::spirv::types::{GENERIC, GLOBAL, LOCAL, PRIVATE, pointer};

impl BodyTranslator<'_> {
    pub(super) fn conversion(&mut self) -> Option<Yield> {
        use Code::*;
        yields(match self.inst.code {
            UConvert | SConvert | FConvert | ConvertFToU | ConvertFToS | ConvertUToF
            | ConvertSToF | SatConvertSToU | SatConvertUToS => self.convert(),
            Bitcast | ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric | GenericCastToPtr => {
                self.reinterpret()
            }
            GenericCastToPtrExplicit => self.checked_cast(),
            GenericPtrMemSemantics => self.pointer_semantics(),
            _ => return None,
        })
    }

    /// A cast of the IR if it neither saturates nor rounds unusually, and else `convert_TYPE`.
    fn convert(&mut self) -> Result<Value> {
        use {CastOp::*, Code::*};
        let value = self.operand(0)?;
        let code = self.inst.code;
        let (from, to) = (self.type_of(value), self.result()?);
        let (from_float, to_float) = (from.scalar().is_float(), to.scalar().is_float());
        require!(
            from_float == matches!(code, ConvertFToU | ConvertFToS | FConvert)
                && to_float == matches!(code, ConvertUToF | ConvertSToF | FConvert)
                && from.lanes() == to.lanes(),
            "{} cannot make a `{to}` of a `{from}`",
            self.inst
        );
        let from_signed = !matches!(code, UConvert | ConvertUToF | SatConvertUToS);
        let to_unsigned = matches!(code, UConvert | ConvertFToU | SatConvertSToU);
        let widens = to.scalar().primitive_bits() >= from.scalar().primitive_bits();

        let decorations = self.decorations(self.inst.id);
        let saturates = matches!(code, SatConvertSToU | SatConvertUToS)
            || decorations.has(Marks::SATURATED) && !to_float;
        let may_round = from_float != to_float || to_float && !widens;
        let stated = decorations.rounding.map(Rounding::from_spirv);
        let rounding = stated.filter(|&mode| may_round && mode != Rounding::usual(to_float));
        if saturates || rounding.is_some() {
            if !matches!(to.scalar().primitive_bits(), Some(8 | 16 | 32 | 64)) {
                return Err(unsupported!("saturating or rounding to `{to}`"));
            }
            let name = format!(
                "convert_{}{}{}{}",
                if to_unsigned { "u" } else { "" },
                type_name(to),
                if saturates { "_sat" } else { "" },
                rounding.map_or("", Rounding::suffix),
            );
            return self.builtin(&name, to, &[(value, SIGNED.signed(from_signed))]);
        }

        let op = match code {
            ConvertFToU => FpToUi,
            ConvertFToS => FpToSi,
            ConvertUToF => UiToFp,
            ConvertSToF => SiToFp,
            FConvert if widens => FpExt,
            FConvert => FpTrunc,
            _ => return self.resize(value, to.scalar(), from_signed),
        };
        Ok(self.cast(op, value, to))
    }

    fn reinterpret(&mut self) -> Result<Value> {
        let value = self.operand(0)?;
        let (from, to) = (self.type_of(value), self.result()?);
        Ok(match (from.scalar().is_pointer(), to.scalar().is_pointer()) {
            (true, true) => self.pointer_cast(value, to),
            (true, false) => {
                let address = self.cast(CastOp::PtrToInt, value, self.address_type(from, to));
                self.cast(CastOp::BitCast, address, to)
            }
            (false, true) => {
                let address = self.cast(CastOp::BitCast, value, self.address_type(to, from));
                self.cast(CastOp::IntToPtr, address, to)
            }
            (false, false) => self.cast(CastOp::BitCast, value, to),
        })
    }

    /// The integer between a pointer and a `number`, which for `OpBitcast` may also be a vector of
    /// as many bits.
    fn address_type(&self, pointer: Type, number: Type) -> Type {
        let is_integer = number.scalar().is_int() && number.lanes() == pointer.lanes();
        if is_integer { number } else { pointer.with_scalar(self.size_type()) }
    }

    /// To any pointee and any address space.
    pub(super) fn pointer_cast(&mut self, value: Value, to: Type) -> Value {
        let is_same = self.type_of(value).scalar().address_space() == to.scalar().address_space();
        self.cast(if is_same { CastOp::BitCast } else { CastOp::AddrSpaceCast }, value, to)
    }

    /// An operand as a generic `void *`.
    pub(super) fn generic_operand(&mut self, index: usize) -> Result<Value> {
        let value = self.operand(index)?;
        Ok(self.pointer_cast(value, pointer(Type::I8, GENERIC)))
    }

    fn checked_cast(&mut self) -> Result<Value> {
        let (name, space) = match self.result()?.address_space() {
            Some(GLOBAL) => ("__to_global", GLOBAL),
            Some(LOCAL) => ("__to_local", LOCAL),
            Some(PRIVATE) => ("__to_private", PRIVATE),
            _ => return Err(invalid!("{} cannot make a `{}`", self.inst, self.result()?)),
        };
        let generic = self.generic_operand(0)?;
        self.library(name, pointer(Type::I8, space), &[generic])
    }

    fn pointer_semantics(&mut self) -> Result<Value> {
        let generic = self.generic_operand(0)?;
        let flags = self.builtin("get_fence", Type::I32, &[(generic, SIGNED.constant().void())])?;
        self.binary_with(BinaryOp::Shl, flags, crate::builtins::ordering::SPIRV_FENCE_SHIFT.into())
    }
}
