//! The host's promises in `respin.toml`.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

use super::values::refusal;
use crate::passes::{ArgumentValue, LocalSize};

#[derive(Deserialize)]
#[serde(untagged)]
enum Size {
    Number(i64),
    Numbers(Vec<i64>),
    Word(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a size, as in [16, 16], or a table with one for each kernel")]
enum Sizes {
    ForAll(Size),
    Words(Vec<String>),
    ByKernel(BTreeMap<String, Size>),
}

impl Size {
    /// As the command line has it.
    fn into_word(self) -> String {
        match self {
            Size::Number(number) => number.to_string(),
            Size::Numbers(numbers) => {
                numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
            }
            Size::Word(word) => word,
        }
    }
}

pub fn local_sizes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<LocalSize>, D::Error> {
    let words = match Sizes::deserialize(deserializer)? {
        Sizes::ForAll(size) => vec![size.into_word()],
        Sizes::Words(words) => words,
        Sizes::ByKernel(table) => table
            .into_iter()
            .map(|(kernel, size)| format!("{kernel}:{}", size.into_word()))
            .collect(),
    };
    parse_all(&words)
}

pub fn argument_values<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<ArgumentValue>, D::Error> {
    parse_all(&Vec::<String>::deserialize(deserializer)?)
}

fn parse_all<T: FromStr<Err = &'static str>, E: de::Error>(words: &[String]) -> Result<Vec<T>, E> {
    words.iter().map(|word| word.parse().map_err(|reason| refusal(word, reason))).collect()
}
