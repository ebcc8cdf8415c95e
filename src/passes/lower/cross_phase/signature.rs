//! The signature of a coarse phase, and its file.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::ir::{Const, ConstKind, MAX_INT_WIDTH, Simple, Type};

const HEADER: &str = "respin-phase-signature 1";

/// What a coarse phase writes to each slot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhaseSignature {
    pub(super) slots: BTreeMap<u32, Record>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    /// `None` if the writes differ in type.
    pub ty: Option<Type>,
    /// A scalar float of that type.
    pub constant: Option<Const>,
}

/// Why a signature file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureError {
    /// From 1.
    pub line: u32,
    pub message: String,
}

impl PhaseSignature {
    pub fn parse(text: &str) -> Result<PhaseSignature, SignatureError> {
        let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, text)| !text.is_empty());
        let error = |line, message| SignatureError { line, message };
        let (mut last, header) = lines.next().unwrap_or((1, ""));
        if header != HEADER {
            return Err(error(last, format!("a signature file starts with `{HEADER}`")));
        }
        let mut slots = BTreeMap::new();
        while let Some((line, text)) = lines.next() {
            last = line;
            if text == "end" {
                return match lines.next() {
                    Some((line, _)) => Err(error(line, "there is text after `end`".into())),
                    None => Ok(PhaseSignature { slots }),
                };
            }
            let (slot, record) = parse_record(text).map_err(|message| error(line, message))?;
            if slots.insert(slot, record).is_some() {
                return Err(error(line, format!("slot {slot} is listed twice")));
            }
        }
        Err(error(last, "the file is cut short: its last line must be `end`".into()))
    }

    /// The contents of a signature file.
    pub fn to_text(&self) -> String {
        let mut text = format!("{HEADER}\n");
        for (slot, record) in &self.slots {
            text += &format!("{slot} {}\n", record.to_text());
        }
        text + "end\n"
    }
}

impl Record {
    /// Whether the file has a spelling for the type.
    pub fn can_name(ty: Type) -> bool {
        ty.primitive_bits().is_some()
    }

    fn to_text(&self) -> String {
        let ty = self.ty.map_or("mixed".into(), |ty| ty.to_string());
        let width = "0x".len() + self.ty.and_then(Type::float_width).unwrap_or(0) as usize / 4;
        match self.constant.as_ref().map(|constant| &constant.kind) {
            Some(ConstKind::Float(bits)) => format!("{ty} {bits:#0width$x}"),
            Some(ConstKind::Wide(bits)) => format!("{ty} {:#0width$x}", **bits),
            _ => format!("{ty} dynamic"),
        }
    }
}

fn parse_record(text: &str) -> Result<(u32, Record), String> {
    let fields = text.split_once(char::is_whitespace).and_then(|(slot, rest)| {
        rest.rsplit_once(char::is_whitespace).map(|(ty, value)| (slot, ty.trim(), value))
    });
    let (slot, ty, value) = fields.ok_or("expected a slot, a type, and bits or `dynamic`")?;
    let slot = slot.parse().map_err(|_| format!("`{slot}` is not a slot number"))?;
    let ty = match ty {
        "mixed" => None,
        _ => Some(parse_type(ty).ok_or_else(|| format!("`{ty}` is not a type of a slot"))?),
    };
    let constant = if value == "dynamic" { None } else { Some(parse_constant(value, ty)?) };
    Ok((slot, Record { ty, constant }))
}

fn parse_constant(text: &str, ty: Option<Type>) -> Result<Const, String> {
    let digits = text.strip_prefix("0x").filter(|it| it.bytes().all(|b| b.is_ascii_hexdigit()));
    let Some(bits) = digits.and_then(|digits| BigUint::parse_bytes(digits.as_bytes(), 16)) else {
        return Err(format!("`{text}` is neither hexadecimal bits nor `dynamic`"));
    };
    let Some((ty, width)) = ty.zip(ty.and_then(Type::float_width)) else {
        return Err("only a floating-point scalar can be constant".into());
    };
    if bits.bits() > width.into() {
        return Err(format!("`{text}` does not fit in `{ty}`"));
    }
    Ok(match u64::try_from(&bits) {
        Ok(bits) => Const::float(ty, bits),
        Err(_) => Const { ty, kind: ConstKind::Wide(Arc::new(bits)) },
    })
}

fn parse_type(text: &str) -> Option<Type> {
    let scalar = |text: &str| match text.strip_prefix('i') {
        Some(width) => {
            width.parse().ok().filter(|w| (1..=MAX_INT_WIDTH).contains(w)).map(Type::int)
        }
        None => Simple::from_keyword(text.as_bytes()).map(Type::simple).filter(|ty| ty.is_float()),
    };
    let Some(vector) = text.strip_prefix('<') else { return scalar(text) };
    let (lanes, element) = vector.strip_suffix('>')?.split_once(" x ")?;
    Some(Type::vector(scalar(element)?, lanes.parse().ok().filter(|&lanes| lanes > 0)?))
}
