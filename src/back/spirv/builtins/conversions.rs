//! `convert_TYPE`, with `_sat` and the rounding modes.
//!
//! SPIR-V's integers have no sign, so the opcode tells those of both sides. A decoration is written
//! only where it changes the result, which also keeps it from the instructions that may not have it.

use rspirv::spirv::{Decoration, Op as Opcode};

use super::types::{arguments, ensure, is_of_integers, mistyped};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::refusal::Result;
use crate::builtins::{Element, Rounding};

#[derive(Clone, Copy)]
struct Conversion {
    from: Element,
    to: Element,
    saturates: bool,
    rounding: Option<Rounding>,
}

pub fn of_opencl(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let builtin = call.builtin;
    let [value] = arguments(body, call)?;
    let (Some(from), Some(to)) = (builtin.element(), builtin.converted_element()) else {
        return Err(mistyped(call));
    };
    let conversion =
        Conversion { from, to, saturates: builtin.saturates(), rounding: builtin.rounding() };
    Ok(conversion.write(body, value))
}

/// `__spirv_ConvertFToU_Ruint_sat_rte` and its kin.
pub fn of_spirv(body: &mut Body, call: BuiltinCall, opcode: Opcode) -> Result<Term> {
    use Opcode::*;
    let [value] = arguments(body, call)?;
    let from =
        Element::of(value.ty.scalar(), matches!(opcode, SConvert | ConvertSToF | SatConvertSToU));
    let to =
        Element::of(call.ty.scalar(), matches!(opcode, SConvert | ConvertFToS | SatConvertUToS));
    let (Some(from), Some(to)) = (from, to) else { return Err(mistyped(call)) };
    let suits_opcode = is_of_integers(value.ty)
        != matches!(opcode, ConvertFToS | ConvertFToU | FConvert)
        && is_of_integers(call.ty) != matches!(opcode, ConvertSToF | ConvertUToF | FConvert);
    ensure(suits_opcode && value.ty.lanes() == call.ty.lanes(), call)?;
    let saturates = call.builtin.saturates() || matches!(opcode, SatConvertSToU | SatConvertUToS);
    Ok(Conversion { from, to, saturates, rounding: call.builtin.rounding() }.write(body, value))
}

impl Conversion {
    fn write(self, body: &mut Body, value: Term) -> Term {
        let ty = value.ty.with_scalar(self.to.ty());
        let Some(opcode) = self.opcode() else { return value };
        let result = body.emit(opcode, ty, &[value.into()]);
        if self.clamps() && !matches!(opcode, Opcode::SatConvertSToU | Opcode::SatConvertUToS) {
            body.decorate(result.id, Decoration::SaturatedConversion, &[]);
        }
        if let Some(rounding) = self.unusual_rounding() {
            body.decorate(result.id, Decoration::FPRoundingMode, &[rounding.spirv() as u32]);
        }
        result
    }

    /// `None` if the bits stay as they are. No instruction converts to the same width.
    fn opcode(self) -> Option<Opcode> {
        use Opcode::*;
        let Conversion { from, to, .. } = self;
        let by_sign = |element: Element, signed, unsigned| {
            Some(if element.is_signed() { signed } else { unsigned })
        };
        match (from.is_float(), to.is_float()) {
            (true, true) => (from != to).then_some(FConvert),
            (true, false) => by_sign(to, ConvertFToS, ConvertFToU),
            (false, true) => by_sign(from, ConvertSToF, ConvertUToF),
            _ if self.clamps() && from.is_signed() != to.is_signed() => {
                by_sign(from, SatConvertSToU, SatConvertUToS)
            }
            _ if from.bits() == to.bits() => None,
            _ => by_sign(from, SConvert, UConvert),
        }
    }

    /// Whether it saturates, and some value is out of the result's range.
    fn clamps(self) -> bool {
        let Conversion { from, to, saturates, .. } = self;
        let always_fits = match (from.is_signed(), to.is_signed()) {
            _ if from.is_float() => false,
            (true, false) => false,
            (false, true) => to.bits() > from.bits(),
            _ => to.bits() >= from.bits(),
        };
        saturates && !to.is_float() && !always_fits
    }

    /// The rounding mode, if some value is rounded, and not as the instruction does by itself.
    fn unusual_rounding(self) -> Option<Rounding> {
        let Conversion { from, to, rounding, .. } = self;
        // A float of more bits than an integer also has more in its significand.
        let may_round =
            if to.is_float() { from != to && to.bits() <= from.bits() } else { from.is_float() };
        let usual = Rounding::usual(to.is_float());
        rounding.filter(|&rounding| may_round && rounding != usual)
    }
}
