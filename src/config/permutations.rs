//! The combinations of macros with which a batch compiles one source.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::toolchain::ClangOptions;

pub const MAX_PERMUTATIONS: usize = 1 << 16;

/// One of the values that a macro takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Whether it is defined at all.
    Switch(bool),
    Value(String),
}

/// A choice for each macro, in the order of their names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Permutation(Vec<(String, Choice)>);

impl Permutation {
    /// Every combination. A macro without choices is left alone.
    pub(super) fn all<'a>(axes: impl Iterator<Item = (&'a str, &'a [Choice])>) -> Vec<Permutation> {
        let mut all = vec![Permutation::default()];
        for (name, choices) in axes.filter(|axis| !axis.1.is_empty()) {
            let extend = |Permutation(earlier)| {
                let with = move |it: &Choice| [&earlier[..], &[(name.into(), it.clone())]].concat();
                choices.iter().map(with).map(Permutation)
            };
            all = all.into_iter().flat_map(extend).collect();
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Comes after any other definition, as the output is named after these.
    pub fn apply(&self, clang: &mut ClangOptions) {
        for (name, choice) in &self.0 {
            let define = match choice {
                Choice::Switch(is_on) => is_on.then(|| format!("-D{name}")),
                Choice::Value(value) => Some(format!("-D{name}={value}")),
            };
            clang.arguments.extend([format!("-U{name}")].into_iter().chain(define).map(Into::into));
        }
    }

    /// What stands between the stem and the extension of the output, such as `.WIDTH-4`.
    pub fn suffix(&self) -> String {
        const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');
        let part = |(name, choice): &(String, Choice)| match choice {
            Choice::Switch(is_on) => format!(".{name}-{}", if *is_on { "on" } else { "off" }),
            Choice::Value(value) => format!(".{name}-{}", utf8_percent_encode(value, UNSAFE)),
        };
        self.0.iter().map(part).collect()
    }
}

/// As the options that would select it.
impl fmt::Display for Permutation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let option = |(name, choice): &(String, Choice)| match choice {
            Choice::Switch(is_on) => format!("-{}{name}", if *is_on { 'D' } else { 'U' }),
            Choice::Value(value) => format!("-D{name}={value}"),
        };
        f.write_str(&self.0.iter().map(option).collect::<Vec<_>>().join(" "))
    }
}
