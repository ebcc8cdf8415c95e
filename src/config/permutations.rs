//! The combinations of macros with which a batch compiles one source.

use std::collections::BTreeMap;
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

/// The values that each macro takes.
pub type Axes = BTreeMap<String, Vec<Choice>>;

/// A choice for each macro, in the order of their names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Permutation(Vec<(String, Choice)>);

impl Permutation {
    /// Every combination. A macro without choices is left alone.
    pub(super) fn all(axes: &Axes) -> Vec<Permutation> {
        let mut all = vec![Permutation::default()];
        for (name, choices) in axes.iter().filter(|(_, choices)| !choices.is_empty()) {
            for earlier in std::mem::take(&mut all) {
                for choice in choices {
                    let mut longer = earlier.clone();
                    longer.0.push((name.clone(), choice.clone()));
                    all.push(longer);
                }
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Comes after any other definition, as the output is named after these.
    pub fn apply(&self, clang: &mut ClangOptions) {
        for (name, choice) in &self.0 {
            clang.arguments.push(format!("-U{name}").into());
            match choice {
                Choice::Switch(false) => {}
                Choice::Switch(true) => clang.arguments.push(format!("-D{name}").into()),
                Choice::Value(value) => clang.arguments.push(format!("-D{name}={value}").into()),
            }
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
