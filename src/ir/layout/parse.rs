//! Reads the string of `target datalayout`.
//!
//! It is a list of specifications with `-` between them. Each is a letter and then fields with `:`
//! between them, such as `p3:32:32` or `i64:64`. Those that decide no size are only checked.

use super::{DataLayout, PointerSpec, WidthAlign};
use crate::ir::MAX_ADDRESS_SPACE;

/// What follows a specification's letter.
struct SpecFields<'a> {
    fields: Vec<&'a str>,
}

impl SpecFields<'_> {
    fn count(&self) -> usize {
        self.fields.len()
    }

    /// LLVM keeps these in 24 bits.
    fn number(&self, position: usize) -> Option<u32> {
        self.fields.get(position)?.parse().ok().filter(|&number| number < 1 << 24)
    }

    fn width(&self, position: usize) -> Option<u32> {
        self.number(position).filter(|&bits| bits > 0)
    }

    /// An alignment in bytes, which the text gives in bits.
    fn align(&self, position: usize) -> Option<u64> {
        let bits = self.number(position)?;
        (bits >= 8 && bits.is_power_of_two()).then_some(u64::from(bits / 8))
    }

    /// An alignment for which 0 means that any will do.
    fn align_or_zero(&self, position: usize) -> Option<u64> {
        if self.number(position)? == 0 { Some(1) } else { self.align(position) }
    }

    /// The ABI alignment at that position, if the preferred one that may follow is no smaller.
    fn abi_align(&self, position: usize, read: fn(&Self, usize) -> Option<u64>) -> Option<u64> {
        let abi = read(self, position)?;
        let has_preferred = self.count() > position + 1;
        (!has_preferred || read(self, position + 1)? >= abi).then_some(abi)
    }
}

impl DataLayout {
    /// Reads a layout string. The error is the specification that makes no sense.
    pub fn parse(text: &str) -> Result<DataLayout, &str> {
        let key = xxhash_rust::xxh3::xxh3_128(text.as_bytes());
        let mut layout = DataLayout { key, ..DataLayout::default() };
        if !text.is_empty() {
            for spec in text.split('-') {
                layout.apply(spec).ok_or(spec)?;
            }
        }
        Ok(layout)
    }

    /// `None` if the specification is malformed.
    fn apply(&mut self, spec: &str) -> Option<()> {
        // Rust reads `+8` as a number, and LLVM does not.
        if spec.contains('+') {
            return None;
        }
        let (letter, rest) = spec.split_at_checked(1)?;
        let fields = SpecFields { fields: rest.split(':').collect() };
        match letter {
            "e" | "E" if rest.is_empty() => self.big_endian = letter == "E",
            "A" => self.alloca_space = fields.number(0)?,
            "P" => self.program_space = fields.number(0)?,
            "G" => self.global_space = fields.number(0)?,
            "i" => set_alignment(&mut self.ints, &fields)?,
            "f" => set_alignment(&mut self.floats, &fields)?,
            "v" => set_alignment(&mut self.vectors, &fields)?,
            "a" if rest.starts_with(':') || fields.number(0) == Some(0) => {
                self.aggregate_align = fields.abi_align(1, SpecFields::align_or_zero)?;
            }
            "p" => self.set_pointer(&fields)?,
            _ if is_valid_unused(letter, rest, &fields) => {}
            _ => return None,
        }
        Some(())
    }

    /// `p[flags][space][(name)]:bits:abi[:preferred[:index bits]]`
    fn set_pointer(&mut self, fields: &SpecFields) -> Option<()> {
        let head = *fields.fields.first()?;
        let unflagged = head.trim_start_matches(['u', 'e']);
        let (number, name) = match unflagged.strip_suffix(')').and_then(|it| it.split_once('(')) {
            Some((number, name)) => (number, Some(name)),
            None => (unflagged, None),
        };
        let space = if number.is_empty() { 0 } else { number.parse().ok()? };
        let bits = fields.width(1)?;
        let align = fields.abi_align(2, SpecFields::align)?;
        let index_bits = if fields.count() > 4 { fields.width(4)? } else { bits };
        // The flags make pointers non-integral, which those of space 0 may not be.
        let has_flags = unflagged != head;
        if space > MAX_ADDRESS_SPACE || space == 0 && has_flags || index_bits > bits {
            return None;
        }
        self.space_names.extend(name.map(|name| (name.into(), space)));
        self.pointers.retain(|spec| spec.space != space);
        self.pointers.push(PointerSpec { space, bits, align, index_bits });
        self.pointers.sort_unstable_by_key(|spec| spec.space);
        Some(())
    }
}

/// `width:abi[:preferred]`
fn set_alignment(table: &mut Vec<WidthAlign>, fields: &SpecFields) -> Option<()> {
    if fields.count() > 3 {
        return None;
    }
    let bits = u64::from(fields.width(0)?);
    let align = fields.abi_align(1, SpecFields::align)?;
    table.retain(|entry| entry.bits != bits);
    table.push(WidthAlign { bits, align });
    table.sort_unstable_by_key(|entry| entry.bits);
    Some(())
}

/// Whether this is a well-formed specification of something that respin does not need.
fn is_valid_unused(letter: &str, rest: &str, fields: &SpecFields) -> bool {
    match letter {
        // The stack's alignment.
        "S" => fields.align_or_zero(0).is_some(),
        // The native integer widths, or after `ni` the non-integral address spaces.
        "n" => {
            let first = usize::from(rest.starts_with("i:"));
            (first..fields.count()).all(|position| fields.width(position).is_some())
        }
        // The mangling of symbols.
        "m" => matches!(rest, ":e" | ":l" | ":m" | ":o" | ":x" | ":w" | ":a"),
        // The alignment of function pointers.
        "F" => {
            let bits = rest.strip_prefix(['i', 'n']).and_then(|bits| bits.parse::<u16>().ok());
            bits.is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
        }
        // Obsolete, and skipped by LLVM.
        "s" => true,
        _ => false,
    }
}
