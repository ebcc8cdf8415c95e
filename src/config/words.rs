//! Reading options from the words of a command line.

use std::ffi::OsString;

use clap::{Args, Command};

use crate::toolchain::flags::{Flag, Takes};

/// Reads `words`, which do not start with a program's name, as the options in `T`.
pub fn parse_words<T: Args>(words: &[&str]) -> Result<T, clap::Error> {
    let command = T::augment_args(Command::new("respin").args_override_self(true));
    let words = respell(["respin"].iter().chain(words).map(OsString::from));
    T::from_arg_matches(&command.try_get_matches_from(words)?)
}

/// Gives OpenCL's long options with a single dash a form that clap reads. What follows `--` is for
/// clang, and stays as it is.
pub fn respell(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut rest = words.into_iter();
    let mut words = Vec::new();
    while let Some(word) = rest.next() {
        let text = word.to_str().unwrap_or_default();
        if text == "--" {
            words.push(word);
            words.extend(rest.by_ref());
        } else if text.split('=').next() == Some("-cl-std") {
            words.push(format!("-{text}").into());
        } else if let Some(flag) = Flag::of(text.as_bytes())
            && flag.meaning.is_build_option()
        {
            words.push(format!("--cl-option={text}").into());
            // Only a hint to a driver takes the next word, and nothing reads it.
            if flag.takes == Takes::Next {
                rest.next();
            }
        } else {
            words.push(word);
        }
    }
    words
}
