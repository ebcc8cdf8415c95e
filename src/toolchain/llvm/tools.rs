//! Finding LLVM's programs, of which a machine may have many versions.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::description::describe;
use super::failure::{Failure, ToolMessage};
use super::run::Runner;
use crate::toolchain::{Stopped, TOOL_NOT_FOUND};

/// The versions whose text respin reads and writes.
pub const VERSIONS: RangeInclusive<u32> = 14..=22;
/// Those that can keep typed pointers.
pub const TYPED: RangeInclusive<u32> = *VERSIONS.start()..=16;
/// Those that have opaque pointers. LLVM 14's were unfinished.
pub const OPAQUE: RangeInclusive<u32> = 15..=*VERSIONS.end();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Dis,
    As,
}

#[derive(Clone)]
pub struct Program {
    pub tool: Tool,
    pub path: PathBuf,
    /// `None` if a program that the user named does not say.
    pub version: Option<u32>,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Tool::Dis => "llvm-dis",
            Tool::As => "llvm-as",
        }
    }

    /// The environment variable that names the program to run.
    pub fn variable(self) -> &'static str {
        match self {
            Tool::Dis => "RESPIN_LLVM_DIS",
            Tool::As => "RESPIN_LLVM_AS",
        }
    }

    /// The program that the user named, if any.
    pub fn named(self, runner: &Runner) -> Result<Option<Program>, Failure> {
        let variable = self.variable();
        let Some(name) = std::env::var_os(variable).filter(|name| !name.is_empty()) else {
            return Ok(None);
        };
        let path = which::which(&name).map_err(|_| {
            let message = format!("`{}`, which {variable} names, is not a program", name.display());
            ToolMessage::error(TOOL_NOT_FOUND, (), message)
        })?;
        Ok(Some(Program { tool: self, version: describe(&path, runner)?.version, path }))
    }

    /// The program of that version on `PATH`, whose name may or may not say so.
    pub fn on_path(self, version: u32, runner: &Runner) -> Result<Option<Program>, Stopped> {
        let program = |path| Program { tool: self, path, version: Some(version) };
        if let Ok(path) = which::which(format!("{}-{version}", self.name())) {
            return Ok(Some(program(path)));
        }
        match which::which(self.name()) {
            Ok(path) if describe(&path, runner)?.version == Some(version) => {
                Ok(Some(program(path)))
            }
            _ => Ok(None),
        }
    }

    /// The error for when `PATH` has none of `versions`. It recommends the one nearest to `best`.
    pub fn missing(self, purpose: &str, versions: RangeInclusive<u32>, best: u32) -> ToolMessage {
        let (oldest, newest) = versions.into_inner();
        let wanted =
            if oldest == newest { oldest.to_string() } else { format!("{oldest} to {newest}") };
        let message =
            format!("{purpose} needs {} {wanted}, and there is none on PATH", self.name());
        ToolMessage::error(TOOL_NOT_FOUND, (), message).help(format!(
            "install it (on Debian or Ubuntu, `apt install llvm-{}`), or set {} to its path",
            best.max(oldest).min(newest),
            self.variable(),
        ))
    }
}

impl Program {
    /// The option that chooses a kind of pointer, for the versions that have both.
    pub fn pointer_switch(&self, typed: bool) -> Option<&'static str> {
        let switch = if typed { "-opaque-pointers=0" } else { "-opaque-pointers=1" };
        let has_both = self.version.is_some_and(|it| TYPED.contains(&it) && OPAQUE.contains(&it));
        has_both.then_some(switch)
    }
}

/// `wanted` itself, then the newer versions upwards, and last the older ones downwards.
pub fn nearest_first(versions: RangeInclusive<u32>, wanted: u32) -> Vec<u32> {
    let mut versions: Vec<u32> = versions.collect();
    versions.sort_by_key(|&version| (version < wanted, version.abs_diff(wanted)));
    versions
}
