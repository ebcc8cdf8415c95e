//! The types of the options' values. Each reads itself alike from a word of the command line and
//! from a value in `respin.toml`.

use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{
    BoolValueParser, NonEmptyStringValueParser, PathBufValueParser, PossibleValuesParser,
    TypedValueParser, ValueParser, ValueParserFactory,
};
use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};

use super::suggestion::suggestion;
pub(super) use crate::device::values::refusal;
use crate::passes::{self, PASSES, Pass};

/// An option without a value. The command line can only turn it on, but a table of `respin.toml` can
/// also turn off what a weaker one turned on. Its field needs `action = SetTrue`.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Switch(pub Option<bool>);

impl Switch {
    pub const ON: Switch = Switch(Some(true));

    pub fn is_on(self) -> bool {
        self.0 == Some(true)
    }
}

impl ValueParserFactory for Switch {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        // clap says `false` for a switch that is absent.
        let switch = |is_given| if is_given { Switch::ON } else { Switch::default() };
        BoolValueParser::new().map(switch).into()
    }
}

/// A type whose values users choose by name.
pub trait Names: Copy + Send + Sync + 'static {
    fn names() -> impl Iterator<Item = (&'static str, Self)>;
}

/// One of the values that [`Names`] lists.
#[derive(Clone, Copy, Debug)]
pub struct Named<T>(pub T);

impl<T: Names> Named<T> {
    fn find(given: &str) -> Option<Named<T>> {
        T::names().find(|&(name, _)| name == given).map(|(_, value)| Named(value))
    }
}

impl<T: Names> ValueParserFactory for Named<T> {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        let names = PossibleValuesParser::new(T::names().map(|(name, _)| name));
        names.map(|given| Named::<T>::find(&given).expect("clap checked the name")).into()
    }
}

impl<'de, T: Names> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Named<T>, D::Error> {
        deserializer.deserialize_any(NameVisitor(PhantomData))
    }
}

/// Takes a number where some name is one, as in `opt-level = 2`, and a string where some is not.
struct NameVisitor<T>(PhantomData<T>);

impl<T: Names> NameVisitor<T> {
    fn takes_numbers(&self) -> bool {
        T::names().any(|(name, _)| name.parse::<u64>().is_ok())
    }

    fn takes_strings(&self) -> bool {
        T::names().any(|(name, _)| name.parse::<u64>().is_err())
    }

    fn find<E: de::Error>(self, given: &str) -> Result<Named<T>, E> {
        Named::find(given).ok_or_else(|| {
            let names: Vec<_> = T::names().map(|(name, _)| name).collect();
            refusal(given, format!("the values are {}", names.join(", ")))
        })
    }
}

impl<T: Names> Visitor<'_> for NameVisitor<T> {
    type Value = Named<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.takes_strings() { "a string" } else { "a number" })
    }

    fn visit_str<E: de::Error>(self, given: &str) -> Result<Named<T>, E> {
        if !self.takes_strings() {
            return Err(E::invalid_type(Unexpected::Str(given), &self));
        }
        self.find(given)
    }

    fn visit_i64<E: de::Error>(self, given: i64) -> Result<Named<T>, E> {
        if !self.takes_numbers() {
            return Err(E::invalid_type(Unexpected::Signed(given), &self));
        }
        self.find(&given.to_string())
    }

    fn visit_u64<E: de::Error>(self, given: u64) -> Result<Named<T>, E> {
        if !self.takes_numbers() {
            return Err(E::invalid_type(Unexpected::Unsigned(given), &self));
        }
        self.find(&given.to_string())
    }
}

/// A version of OpenCL C, as clang names it. Users may write it in any case, and without `CL`.
#[derive(Clone, Copy, Debug)]
pub struct Standard(pub &'static str);

impl FromStr for Standard {
    type Err = String;

    fn from_str(given: &str) -> Result<Standard, String> {
        const STANDARDS: [&str; 8] =
            ["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CLC++", "CLC++1.0", "CLC++2021"];
        let is_meant = |name: &&str| {
            name.eq_ignore_ascii_case(given) || name.strip_prefix("CL") == Some(given)
        };
        match STANDARDS.into_iter().find(is_meant) {
            Some(name) => Ok(Standard(name)),
            None => Err(format!("the versions are {}", STANDARDS.join(", "))),
        }
    }
}

impl<'de> Deserialize<'de> for Standard {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Standard, D::Error> {
        let given = String::deserialize(deserializer)?;
        given.parse().map_err(|reason| refusal(&given, reason))
    }
}

/// Passes by name: `a,b` or `none` as a word, and a list in `respin.toml`.
#[derive(Clone, Debug)]
pub struct PassList(pub Vec<&'static Pass>);

impl FromStr for PassList {
    type Err = String;

    fn from_str(list: &str) -> Result<PassList, String> {
        let names = list.split(',').map(str::trim).filter(|name| *name != "none");
        let passes = names.map(|name| passes::find(name).ok_or_else(|| unknown_pass(name)));
        passes.collect::<Result<_, _>>().map(PassList)
    }
}

fn unknown_pass(given: &str) -> String {
    let names = PASSES.iter().map(|pass| [pass.aliases, &[pass.name]].concat());
    let hint = suggestion(given, names.chain([vec!["none"]]));
    format!("unknown pass `{given}`.{hint} `respin passes` lists them all.")
}

impl<'de> Deserialize<'de> for PassList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<PassList, D::Error> {
        let names = Vec::<String>::deserialize(deserializer)?;
        if names.is_empty() {
            return Ok(PassList(Vec::new()));
        }
        let list = names.join(",");
        list.parse().map_err(|reason| refusal(&list, reason))
    }
}

/// `ID=VALUE`, for a specialisation constant of SPIR-V.
#[derive(Clone, Debug)]
pub struct SpecConstant {
    pub id: u32,
    pub value: String,
}

impl FromStr for SpecConstant {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<SpecConstant, &'static str> {
        if let Some((id, value)) = given.split_once('=')
            && let Ok(id) = id.parse()
            && !value.is_empty()
        {
            return Ok(SpecConstant { id, value: value.to_owned() });
        }
        Err("write a number, `=` and a value, as in 3=0.5")
    }
}

/// A folder that is searched for headers.
#[derive(Clone, Debug)]
pub struct IncludeDir(pub PathBuf);

impl ValueParserFactory for IncludeDir {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        PathBufValueParser::new().map(IncludeDir).into()
    }
}

impl<'de> Deserialize<'de> for IncludeDir {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<IncludeDir, D::Error> {
        let given = String::deserialize(deserializer)?;
        check_value(&given).map_err(de::Error::custom)?;
        Ok(IncludeDir(given.into()))
    }
}

/// What `-D` or `-U` says of a macro.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Macro {
    /// `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`.
    Define(String),
    Undefine(String),
}

impl Macro {
    pub fn name(&self) -> &str {
        match self {
            Macro::Define(text) => text.split(['=', '(']).next().unwrap_or_default(),
            Macro::Undefine(name) => name,
        }
    }

    /// For one that a project gives. clang reads more arguments from any word that starts with `@`,
    /// so no value may become one.
    pub fn checked(self) -> Result<Macro, String> {
        let (Macro::Define(text) | Macro::Undefine(text)) = &self;
        check_value(text)?;
        let name = self.name();
        let is_identifier = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_identifier {
            return Err(format!("`{text}` does not start with the name of a macro"));
        }
        Ok(self)
    }
}

impl ValueParserFactory for Macro {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        // That is how `respell` passes a `-U`.
        let parse = |text: String| match text.strip_prefix("-U") {
            Some(name) => Macro::Undefine(name.into()),
            None => Macro::Define(text),
        };
        NonEmptyStringValueParser::new().map(parse).into()
    }
}

impl<'de> Deserialize<'de> for Macro {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Macro, D::Error> {
        Macro::Define(String::deserialize(deserializer)?).checked().map_err(de::Error::custom)
    }
}

/// Checks the value that a project gives a flag.
pub fn check_value(value: &str) -> Result<(), &'static str> {
    if value.is_empty() { Err("this must not be empty") } else { check_text(value) }
}

/// Settings may have any bytes in their comments, but a value with such a byte has lost it.
pub fn check_text(value: &str) -> Result<(), &'static str> {
    if value.contains(char::is_control) {
        Err("this must be one line of text")
    } else if value.contains(char::REPLACEMENT_CHARACTER) {
        Err("this is not valid UTF-8")
    } else {
        Ok(())
    }
}
