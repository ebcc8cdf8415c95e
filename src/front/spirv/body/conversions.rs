//! Conversions of numbers and of pointers.

use rspirv::spirv::{FPRoundingMode, Op as Code};

use super::calls::SIGNED;
use super::*;
use crate::front::spirv::decorations::Marks;
use crate::front::spirv::kernels::type_name;
use crate::front::spirv::types::{GENERIC, GLOBAL, LOCAL, PRIVATE, pointer};

impl BodyTranslator<'_> {
    pub(super) fn conversion(&mut self) -> Option<Yield> {
        use Code::*;
        yields(match self.inst.code {
            UConvert | ConvertFToU | ConvertUToF => self.convert(false, false),
            SConvert | ConvertFToS | ConvertSToF | FConvert => self.convert(true, true),
            SatConvertSToU => self.convert(true, false),
            SatConvertUToS => self.convert(false, true),
            Bitcast | ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric | GenericCastToPtr => {
                self.reinterpret()
            }
            GenericCastToPtrExplicit => self.checked_cast(),
            GenericPtrMemSemantics => self.pointer_semantics(),
            _ => return None,
        })
    }

    fn convert(&mut self, from_signed: bool, to_signed: bool) -> Result<Value> {
        use {CastOp::*, Code::*};
        let value = self.operand(0)?;
        let to = self.result()?;
        let code = self.inst.code;
        let from = self.type_of(value);
        let is_float = |ty: Type| ty.scalar().is_float();
        require!(
            is_float(from) == matches!(code, ConvertFToU | ConvertFToS | FConvert)
                && is_float(to) == matches!(code, ConvertUToF | ConvertSToF | FConvert)
                && from.lanes() == to.lanes(),
            "{} cannot make a `{to}` of a `{from}`",
            self.inst
        );
        let decorations = self.decorations(self.inst.id);
        let saturates =
            from_signed != to_signed || decorations.has(Marks::SATURATED) && !is_float(to);
        let widens = to.scalar().primitive_bits() >= from.scalar().primitive_bits();
        let default = if is_float(to) { FPRoundingMode::RTE } else { FPRoundingMode::RTZ };
        let is_exact = is_float(from) == is_float(to) && (widens || !is_float(to));
        let rounding = decorations.rounding.filter(|&mode| mode != default && !is_exact);
        if saturates || rounding.is_some() {
            if !matches!(to.scalar().primitive_bits(), Some(8 | 16 | 32 | 64)) {
                return Err(unsupported!("saturating or rounding to `{to}`"));
            }
            let name = format!(
                "convert_{}{}{}{}",
                if to_signed || is_float(to) { "" } else { "u" },
                type_name(to),
                if saturates { "_sat" } else { "" },
                rounding.map_or("", rounding_suffix),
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
        let to = self.result()?;
        let from = self.type_of(value);
        // `OpBitcast` also goes between a pointer and a vector of as many bits.
        let integer = |pointer: Type, other: Type| match other.lanes() == pointer.lanes() {
            true if other.scalar().is_int() => other,
            _ => pointer.with_scalar(self.size_type()),
        };
        let steps = match (from.scalar().is_pointer(), to.scalar().is_pointer()) {
            (true, true) => return Ok(self.pointer_cast(value, to)),
            (true, false) => [(CastOp::PtrToInt, integer(from, to)), (CastOp::BitCast, to)],
            (false, true) => [(CastOp::BitCast, integer(to, from)), (CastOp::IntToPtr, to)],
            (false, false) => [(CastOp::BitCast, to); 2],
        };
        Ok(steps.into_iter().fold(value, |value, (op, ty)| self.cast(op, value, ty)))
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

pub fn rounding_suffix(mode: FPRoundingMode) -> &'static str {
    match mode {
        FPRoundingMode::RTE => "_rte",
        FPRoundingMode::RTZ => "_rtz",
        FPRoundingMode::RTP => "_rtp",
        FPRoundingMode::RTN => "_rtn",
    }
}
