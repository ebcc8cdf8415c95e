//! Numbers as a module spells them, and as `--spec-constant` does.

use std::collections::BTreeSet;

use rspirv::spirv::Op as Code;
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, Round, Status};

use super::SpecConstants;
use super::binary::Instruction;
use super::error::*;
use crate::ir::{Const, Type, low_bits};

/// The code for a `--spec-constant` that does not fit the module.
pub const SPEC_CONSTANT: &str = "invalid-spec-constant";

pub fn number(ty: Type, words: &[u32]) -> Result<Const> {
    let (width, bits) = match (ty.int_width().or(ty.float_width()), words) {
        (Some(width @ ..=32), &[word]) => (width, u64::from(word)),
        (Some(width @ 33..), &[low, high]) => (width, u64::from(high) << 32 | u64::from(low)),
        _ => return Err(invalid!("a `{ty}` is not a number of {} words", words.len())),
    };
    let bits = bits & low_bits(width);
    Ok(if ty.is_int() { Const::int(ty, bits as i64) } else { Const::float(ty, bits) })
}

pub fn can_be_set(inst: Instruction) -> bool {
    matches!(inst.code, Code::SpecConstant | Code::SpecConstantTrue | Code::SpecConstantFalse)
}

/// An error for each constant that the user sets, and whose id is not among these.
pub fn missing_spec_ids(values: &SpecConstants, known: impl Iterator<Item = u32>) -> Vec<Error> {
    if values.is_empty() {
        return Vec::new();
    }
    let known: BTreeSet<u32> = known.collect();
    let error = |id| {
        let message = format_args!("the module has no specialisation constant {id}");
        Error::new(SPEC_CONSTANT, message).help(&format!("its ids are {known:?}"))
    };
    values.keys().filter(|id| !known.contains(id)).map(error).collect()
}

/// The value that the user gives the specialisation constant `id`.
pub fn given_value(id: u32, ty: Type, text: &str) -> Result<Const> {
    parse(ty, text).ok_or_else(|| {
        let message = format_args!("specialisation constant {id}, a `{ty}`, cannot be `{text}`");
        Error::new(SPEC_CONSTANT, message)
    })
}

/// A value from the command line. An integer may be signed or unsigned, as the type is neither.
fn parse(ty: Type, text: &str) -> Option<Const> {
    fn float<F: Float>(text: &str) -> Option<u64> {
        let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
        (!parsed.status.contains(Status::OVERFLOW)).then(|| parsed.value.to_bits() as u64)
    }
    let bits = match (ty, text) {
        (Type::I1, "true" | "1") => return Some(Const::bool(true)),
        (Type::I1, "false" | "0") => return Some(Const::bool(false)),
        (Type::I1, _) => return None,
        (Type::HALF, _) => float::<Half>(text)?,
        (Type::FLOAT, _) => float::<Single>(text)?,
        (Type::DOUBLE, _) => float::<Double>(text)?,
        _ => {
            let hex = text.strip_prefix("0x").map(|digits| i128::from_str_radix(digits, 16));
            let value = hex.unwrap_or_else(|| text.parse()).ok()?;
            let width = ty.int_width()?;
            let fits = (-1 << (width - 1)..1 << width).contains(&value);
            return fits.then(|| Const::int(ty, value as i64));
        }
    };
    Some(Const::float(ty, bits))
}
