//! What a build gives.

use std::time::Duration;

use crate::driver::{CacheStats, Dependencies, Located, Output};
use crate::passes::lower::PhaseSignature;

/// The result of [`Session::build`](super::Session::build).
#[derive(Default)]
#[non_exhaustive]
pub struct Build {
    /// `None` if any diagnostic is an error, and after a check.
    pub output: Option<Output>,
    /// Those about the settings and clang's first, then respin's in the order of the input.
    pub diagnostics: Vec<Located>,
    /// What the module's coarse phase passes to a pixel phase, if it has one.
    pub phase_signature: Option<PhaseSignature>,
    /// Complete after an error too.
    pub dependencies: Dependencies,
    /// How much work it was.
    pub stats: Stats,
}

/// How much work a build was.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// How many functions the input defines.
    pub functions: usize,
    /// How many of them had to be parsed.
    pub parsed: usize,
    /// The functions on which some pass really ran, in the order of the module.
    pub recompiled: Vec<String>,
    /// Time in clang or `llvm-dis`, or for the outline of the built-in front end.
    pub frontend: Duration,
    /// Time to read, parse and verify.
    pub load: Duration,
    /// Time in the passes and the lints.
    pub passes: Duration,
    /// Time to print, and to convert to a binary format.
    pub print: Duration,
    /// `None` if there is no disk cache.
    pub cache: Option<CacheStats>,
}
