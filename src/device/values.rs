//! Reading and checking the values of a profile's keys.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::{self, Deserialize, Deserializer};

use super::{Version, bundled};

/// The versions of LLVM whose dialects respin writes.
pub const LLVM_VERSIONS: RangeInclusive<u32> = 14..=22;
/// The versions of SPIR-V that respin writes.
pub const SPIRV_VERSIONS: RangeInclusive<Version> = Version::new(1, 0)..=Version::new(1, 6);

/// How the name of each feature begins.
pub const FEATURE_PREFIX: &str = "__opencl_c_";

/// The error for a value of the right type that means nothing. It has two lines, which the reader
/// of a file of settings turns into a message and its note.
pub fn refusal<E: de::Error>(value: &str, reason: impl Display) -> E {
    E::custom(format!("cannot be `{}`\n{reason}", value.escape_debug()))
}

/// Whether it can be the name of a macro, as those of extensions and features are.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether it may be shown. A terminal acts on controls, and on the characters that break or reorder a line.
pub fn is_printable(character: char) -> bool {
    let changes_layout = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    !character.is_control() && !changes_layout && character != char::REPLACEMENT_CHARACTER
}

/// Reads a value, and refuses it for the `reason` unless it `is_valid`.
fn checked<'de, T: Deserialize<'de> + Display, D: Deserializer<'de>>(
    deserializer: D,
    is_valid: impl FnOnce(&T) -> bool,
    reason: impl Display,
) -> Result<Option<T>, D::Error> {
    let value = T::deserialize(deserializer)?;
    if is_valid(&value) { Ok(Some(value)) } else { Err(refusal(&value.to_string(), reason)) }
}

pub fn base<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let names: Vec<&str> = bundled::names().collect();
    let reason = format!("the bundled devices are {}", names.join(", "));
    checked(deserializer, |name: &String| names.contains(&name.as_str()), reason)
}

pub fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let is_valid = |name: &String| !name.is_empty() && name.chars().all(is_printable);
    checked(deserializer, is_valid, "a name is one line of printable UTF-8")
}

pub fn opencl_version<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Version>, D::Error> {
    let reason = "the versions are 1.0 to 1.2, 2.0 to 2.2, and 3.0 or later";
    checked(deserializer, |version: &Version| version.is_of_opencl(), reason)
}

pub fn spirv_version<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Version>, D::Error> {
    let (lowest, highest) = SPIRV_VERSIONS.into_inner();
    let reason = format_args!("respin writes SPIR-V {lowest} to {highest}");
    checked(deserializer, |version| SPIRV_VERSIONS.contains(version), reason)
}

pub fn llvm_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let (lowest, highest) = LLVM_VERSIONS.into_inner();
    let reason = format_args!("respin writes for LLVM {lowest} to {highest}");
    checked(deserializer, |version| LLVM_VERSIONS.contains(version), reason)
}

pub fn address_bits<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    checked(deserializer, |bits| matches!(bits, 32 | 64), "a pointer has 32 or 64 bits")
}

pub fn work_item_sizes<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<[u64; 3]>, D::Error> {
    match Vec::<u64>::deserialize(deserializer)?.try_into() {
        Ok(sizes) => Ok(Some(sizes)),
        Err(_) => Err(de::Error::custom("expected three numbers, one for each dimension")),
    }
}

pub fn extensions<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeSet<String>, D::Error> {
    let names = BTreeSet::<String>::deserialize(deserializer)?;
    for name in &names {
        check_identifier(name)?;
        if name.starts_with(FEATURE_PREFIX) {
            return Err(de::Error::custom(format!("`{name}` belongs in `features`")));
        }
    }
    Ok(names)
}

pub fn features<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeSet<String>, D::Error> {
    let names = BTreeSet::<String>::deserialize(deserializer)?;
    for name in &names {
        check_identifier(name)?;
        if !name.starts_with(FEATURE_PREFIX) {
            let message = format!("the name of a feature begins with `{FEATURE_PREFIX}`");
            return Err(de::Error::custom(message));
        }
    }
    Ok(names)
}

pub fn macros<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "expected an integer or a string")]
    enum Replacement {
        Number(i64),
        Text(String),
    }

    let mut macros = BTreeMap::new();
    for (name, replacement) in BTreeMap::<String, Replacement>::deserialize(deserializer)? {
        check_identifier(&name)?;
        let text = match replacement {
            Replacement::Number(number) => number.to_string(),
            Replacement::Text(text) if text.chars().all(is_printable) => text,
            Replacement::Text(_) => return Err(de::Error::custom("this must be one line of text")),
        };
        macros.insert(name, text);
    }
    Ok(macros)
}

fn check_identifier<E: de::Error>(name: &str) -> Result<(), E> {
    if is_identifier(name) {
        return Ok(());
    }
    Err(E::custom(format!("`{}` cannot be the name of a macro", name.escape_debug())))
}
