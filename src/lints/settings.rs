//! The lints by name, and what the user asks of them.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lint {
    DivergentBarrier,
    OutOfBounds,
    UninitializedRead,
    Recursion,
    LocalMemoryLimit,
    UnsupportedFp64,
}

impl Lint {
    pub const ALL: [Lint; 6] = [
        Lint::DivergentBarrier,
        Lint::OutOfBounds,
        Lint::UninitializedRead,
        Lint::Recursion,
        Lint::LocalMemoryLimit,
        Lint::UnsupportedFp64,
    ];

    /// The code of its diagnostics.
    pub const fn code(self) -> &'static str {
        match self {
            Lint::DivergentBarrier => "divergent-barrier",
            Lint::OutOfBounds => "out-of-bounds",
            Lint::UninitializedRead => "uninitialized-read",
            Lint::Recursion => "recursion",
            Lint::LocalMemoryLimit => "local-memory-limit",
            Lint::UnsupportedFp64 => "unsupported-fp64",
        }
    }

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// Not reported.
    Allow,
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

/// Which lints are reported, and for what device. By default all of them warn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Without this no lint runs, whatever the levels and the comments in the source say.
    pub enabled: bool,
    /// In the order of [`Lint::ALL`].
    pub levels: [Level; Lint::ALL.len()],
    /// The device has no `double`.
    pub no_fp64: bool,
    /// How many bytes of local memory a work-group may use.
    pub local_memory_limit: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        let levels = Default::default();
        Settings { enabled: true, levels, no_fp64: false, local_memory_limit: 65536 }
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
        Lint::group(name)?.into_iter().for_each(|lint| self.levels[lint as usize] = level);
        Ok(())
    }
}
