//! Reading options from the words of a command line.

use std::ffi::{OsStr, OsString};

use clap::{Args, Command};

use crate::toolchain::flags::{Flag, Meaning, Takes};

/// Reads `words`, which do not start with a program's name, as the options in `T`.
pub fn parse_words<T: Args>(words: &[&str]) -> Result<T, clap::Error> {
    let command = T::augment_args(Command::new("respin").args_override_self(true));
    let words = respell(["respin"].iter().chain(words).map(OsString::from));
    T::from_arg_matches(&command.try_get_matches_from(words)?)
}

/// Gives a C compiler's long options with a single dash a form that clap reads. What follows `--` is
/// for clang, and stays as it is.
pub fn respell(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut rest = words.into_iter();
    let mut words = Vec::new();
    while let Some(word) = rest.next() {
        if word == "--" {
            words.push(word);
            words.extend(rest.by_ref());
        } else if word == "-cl-std" {
            words.push("--cl-std".into());
        } else if let Some(flag) = Flag::of(word.as_encoded_bytes()) {
            let takes_next = matches!(flag.takes, Takes::Next | Takes::Either) && word == flag.name;
            let next = if takes_next { rest.next() } else { None };
            words.extend(respelled(flag, word, next));
        } else {
            words.push(word);
        }
    }
    words
}

/// `next` is the flag's value, if that is a word of its own.
fn respelled(flag: &Flag, word: OsString, next: Option<OsString>) -> Vec<OsString> {
    let joined = |option: &str, value: &OsStr| [OsStr::new(option), value].into_iter().collect();
    let lacks_value = flag.takes == Takes::Either && word == flag.name && next.is_none();
    let own: Vec<OsString> = [word].into_iter().chain(next).collect();
    let whole: OsString = own.iter().map(OsString::as_os_str).collect();
    let each_after = |option: &str| own.iter().map(|word| joined(option, word)).collect();
    match flag.meaning {
        // clap then says that it needs one.
        _ if lacks_value && flag.meaning == Meaning::Depfile => vec!["--MD".into()],
        _ if lacks_value => own,
        Meaning::Standard if flag.name == "-cl-std=" => vec![joined("-", &whole)],
        Meaning::Standard => vec![joined("--cl", &whole)],
        // As a kind of `-D`, it keeps its place among those.
        Meaning::Undefine => vec![joined("-D", &whole)],
        // Only a hint to a driver takes the next word, and nothing reads that.
        meaning if meaning.is_build_option() => vec![joined("--cl-option=", &own[0])],
        Meaning::Depfile => each_after("--MD="),
        Meaning::SearchFolder | Meaning::ForcedHeader | Meaning::Semantics | Meaning::Target => {
            each_after("--other-flag=")
        }
        Meaning::DebugInfo | Meaning::NoDebugInfo if flag.name != "-g" => {
            each_after("--other-flag=")
        }
        _ => own,
    }
}
