//! What the user asks of the lints: a level for each, by its code.

mod comments;

use std::fmt;
use std::str::FromStr;

pub use self::comments::Comments;
use super::Lint;

impl Lint {
    /// The lint with that code, or every lint for `all`.
    ///
    /// # Errors
    ///
    /// If `name` is neither.
    pub fn group(name: &str) -> Result<Vec<Lint>, UnknownLint> {
        if name == "all" { Ok(Lint::ALL.into()) } else { Ok(vec![name.parse()?]) }
    }
}

impl FromStr for Lint {
    type Err = UnknownLint;

    fn from_str(code: &str) -> Result<Lint, UnknownLint> {
        let found = Lint::ALL.into_iter().find(|lint| lint.code() == code);
        found.ok_or_else(|| UnknownLint(code.to_owned()))
    }
}

/// A name that no lint has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownLint(pub String);

impl fmt::Display for UnknownLint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let codes = Lint::ALL.map(Lint::code).join(", ");
        write!(f, "unknown lint `{}`; the lints are {codes}", self.0)
    }
}

impl std::error::Error for UnknownLint {}

/// How a lint's findings are reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// Not reported.
    Allow,
    /// Reported as a warning.
    #[default]
    Warn,
    /// Reported as an error.
    Deny,
}

impl FromStr for Level {
    type Err = String;

    fn from_str(name: &str) -> Result<Level, String> {
        match name {
            "allow" => Ok(Level::Allow),
            "warn" => Ok(Level::Warn),
            "deny" => Ok(Level::Deny),
            _ => Err(format!("unknown level `{name}`; the levels are allow, warn and deny")),
        }
    }
}

/// Which lints are reported. By default all of them warn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Without this no lint runs, whatever the levels and the comments in the source say.
    pub enabled: bool,
    /// In the order of [`Lint::ALL`].
    pub levels: [Level; Lint::ALL.len()],
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { enabled: true, levels: Default::default() }
    }
}

impl Settings {
    pub fn level(&self, lint: Lint) -> Level {
        self.levels[lint as usize]
    }

    /// Sets the level of the lint with that code, or of every lint for `all`.
    ///
    /// # Errors
    ///
    /// If `name` is neither.
    pub fn set_level(&mut self, name: &str, level: Level) -> Result<(), UnknownLint> {
        for lint in Lint::group(name)? {
            self.levels[lint as usize] = level;
        }
        Ok(())
    }
}
