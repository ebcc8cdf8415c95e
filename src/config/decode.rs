//! Deserialising the values of `respin.toml` so that every mistake is found, each in its place.
//!
//! serde stops at the first error. So each key is deserialised by itself and, if that fails, each
//! member of its list or table too.

use std::fmt::{self, Display};

use serde::de::value::MapDeserializer;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeArray, DeString, DeTable, DeValue};

use super::mistake::{Mistake, mistake};

pub type Key<'a> = Spanned<DeString<'a>>;
pub type Value<'a> = Spanned<DeValue<'a>>;

/// The manual's words for what serde says it expected.
const PLAIN_WORDS: [(&str, &str); 4] = [
    ("a boolean", "`true` or `false`"),
    ("u64", "a number that is not negative"),
    ("a sequence", "a list"),
    ("a map", "a table"),
];

/// The struct `T` with only this one of its fields set.
pub fn field<T: DeserializeOwned>(key: &Key, value: &Value) -> Result<T, Vec<Mistake>> {
    let decode = |value: Value| {
        let span = value.span();
        T::deserialize(Spanned::new(span.clone(), only(key, value)).into_deserializer())
            .map_err(|error| reworded(key.get_ref(), error.message(), error.span().unwrap_or(span)))
            .map_err(Box::new)
    };
    let whole = match decode(value.clone()) {
        Ok(decoded) => return Ok(decoded),
        Err(whole) => *whole,
    };
    // A refusal quotes the whole value, and its note says which part is at fault.
    let is_refusal = !whole.notes.is_empty();
    let Some(Members { none, each }) = members(value).filter(|_| !is_refusal) else {
        return Err(vec![whole]);
    };
    if decode(none).is_err() {
        // No list or table belongs here.
        return Err(vec![whole]);
    }
    let failures = each.into_iter().filter_map(|member| decode(member).err());
    let mistakes: Vec<Mistake> = failures.map(|mistake| *mistake).collect();
    Err(if mistakes.is_empty() { vec![whole] } else { mistakes })
}

fn only<'a>(key: &Key<'a>, value: Value<'a>) -> DeTable<'a> {
    [(key.clone(), value)].into_iter().collect()
}

/// A list or a table, taken apart.
struct Members<'a> {
    /// It, without any member.
    none: Value<'a>,
    /// For each member, it with only that one, and in that one's place.
    each: Vec<Value<'a>>,
}

fn members<'a>(value: &Value<'a>) -> Option<Members<'a>> {
    let in_list = |item: &Value<'a>| {
        Spanned::new(item.span(), DeValue::Array([item.clone()].into_iter().collect()))
    };
    let in_table = |(key, item): (&Key<'a>, &Value<'a>)| {
        Spanned::new(item.span(), DeValue::Table(only(key, item.clone())))
    };
    let (none, each) = match value.get_ref() {
        DeValue::Array(list) => {
            (DeValue::Array(DeArray::new()), list.iter().map(in_list).collect())
        }
        DeValue::Table(table) => {
            (DeValue::Table(DeTable::new()), table.iter().map(in_table).collect())
        }
        _ => return None,
    };
    Some(Members { none: Spanned::new(value.span(), none), each })
}

fn reworded(key: &str, message: &str, place: std::ops::Range<usize>) -> Mistake {
    if let Some((refusal, reason)) = message.split_once('\n')
        && refusal.starts_with("cannot be ")
    {
        return mistake(place, format!("`{key}` {refusal}")).note(reason);
    }
    // The diagnostic underlines what was found, so it need not describe that.
    if message.starts_with("invalid ")
        && let Some((_, expected)) = message.rsplit_once(", expected ")
    {
        let plain = PLAIN_WORDS.iter().find(|&&(technical, _)| technical == expected);
        return mistake(place, format!("expected {}", plain.map_or(expected, |&(_, it)| it)));
    }
    mistake(place, message)
}

/// The keys of a struct that denies unknown fields. It lists them when it is offered another.
pub fn keys_of<T: DeserializeOwned>() -> &'static [&'static str] {
    let unknown = MapDeserializer::<_, KeyList>::new([("", ())].into_iter());
    T::deserialize(unknown).err().map(|KeyList(keys)| keys).unwrap_or_default()
}

#[derive(Debug)]
struct KeyList(&'static [&'static str]);

impl serde::de::Error for KeyList {
    fn custom<T: Display>(_: T) -> KeyList {
        KeyList(&[])
    }

    fn unknown_field(_: &str, expected: &'static [&'static str]) -> KeyList {
        KeyList(expected)
    }
}

impl std::error::Error for KeyList {}

impl Display for KeyList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the keys are {}", self.0.join(", "))
    }
}
