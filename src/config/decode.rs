//! Deserialising `respin.toml` and device profiles so that every mistake is found, each in its place.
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
const PLAIN_WORDS: [(&str, &str); 5] = [
    ("a boolean", "`true` or `false`"),
    ("u64", "a number that is not negative"),
    ("u32", "a number that is not negative"),
    ("a sequence", "a list"),
    ("a map", "a table"),
];

/// The keys of a file.
pub fn document(text: &str) -> Result<Spanned<DeTable<'_>>, Box<Mistake>> {
    DeTable::parse(text).map_err(|error| syntax_error(text, &error).into())
}

fn syntax_error(text: &str, error: &toml::de::Error) -> Mistake {
    let span = error.span().unwrap_or_default();
    let (before, after) = text.split_at_checked(span.start).unwrap_or_default();
    let mut line = before.rsplit('\n').take(1).chain(after.split('\n').take(1));
    // It comes with text that is copied from a web page, and looks like any other space.
    let has_odd_space = line.any(|part| part.contains('\u{a0}'));
    let hint = if has_odd_space { "; this line has a no-break space (U+00A0)" } else { "" };
    mistake(span, format!("{}{hint}", error.message()))
}

/// Refuses a file of any version but the `known` one, as each key may mean something else there.
pub fn check_version(document: &DeTable, known: u32, kind: &str) -> Result<(), Box<Mistake>> {
    match document.get("version") {
        Some(version) if integer(version) != Some(known.into()) => {
            let message = format!("this respin reads only version {known} of {kind}");
            Err(mistake(version.span(), message).into())
        }
        _ => Ok(()),
    }
}

pub fn integer(value: &Value) -> Option<i128> {
    let integer = value.get_ref().as_integer()?;
    i128::from_str_radix(integer.as_str(), integer.radix()).ok()
}

pub fn unknown_key(key: &Key, known: &[&str]) -> Mistake {
    const LEAST_LIKENESS: f64 = 0.8;
    let given = key.get_ref().to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(name, &given);
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let error = mistake(key.span(), format!("unknown key `{}`", key.get_ref().escape_debug()));
    match nearest.filter(|name| likeness(name) >= LEAST_LIKENESS) {
        Some(name) => error.help(format!("did you mean `{name}`?")),
        None => error.note(format!("the keys are {}", known.join(", "))),
    }
}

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
    if (message.starts_with("invalid ") || message.starts_with("unknown variant "))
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

/// Those in the first column under the heading "Keys" of a page of the manual, sorted.
#[cfg(test)]
pub fn keys_in_manual(page: &str) -> Vec<&str> {
    let section = page.split("## Keys").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = section.lines().filter_map(|row| row.split('|').nth(1));
    let mut keys: Vec<_> = cells.flat_map(|it| it.split('`').skip(1).step_by(2)).collect();
    keys.sort_unstable();
    keys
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
