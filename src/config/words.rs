//! Reading options from the words of a command line.

use std::ffi::OsString;

use clap::{Args, Command};

/// Reads `words`, which do not start with a program's name, as the options in `T`.
pub fn parse_words<T: Args>(words: &[&str]) -> Result<T, clap::Error> {
    let command = T::augment_args(Command::new("respin").args_override_self(true));
    let words = respell(["respin"].iter().chain(words).map(OsString::from));
    T::from_arg_matches(&command.try_get_matches_from(words)?)
}

/// Gives OpenCL's long options with a single dash a form that clap reads. What follows `--` is for
/// clang, and stays as it is.
pub fn respell(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<OsString> = words.into_iter().collect();
    for word in words.iter_mut().take_while(|word| *word != "--") {
        let Some(option) = word.to_str().filter(|word| word.starts_with("-cl-")) else { continue };
        let is_standard = option.split('=').next() == Some("-cl-std");
        let prefix = if is_standard { "-" } else { "--cl-option=" };
        *word = format!("{prefix}{option}").into();
    }
    words
}
