//! Finding LLVM's programs, of which a machine may have many versions.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::failure::{Failure, ToolMessage};
use crate::toolchain::TOOL_NOT_FOUND;
use crate::toolchain::find::major_version;
use crate::toolchain::process::{self, Stopped};

/// The versions whose text respin reads and writes.
pub const VERSIONS: RangeInclusive<u32> = 14..=22;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Dis,
    As,
    Llc,
    Translator,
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
            Tool::Llc => "llc",
            Tool::Translator => "llvm-spirv",
        }
    }

    /// The environment variable that names the program to run.
    pub fn variable(self) -> &'static str {
        match self {
            Tool::Dis => "RESPIN_LLVM_DIS",
            Tool::As => "RESPIN_LLVM_AS",
            Tool::Llc => "RESPIN_LLC",
            Tool::Translator => "RESPIN_LLVM_SPIRV",
        }
    }

    pub fn is_named(self) -> bool {
        self.named().is_some()
    }

    fn named(self) -> Option<PathBuf> {
        std::env::var_os(self.variable()).filter(|name| !name.is_empty()).map(PathBuf::from)
    }

    /// The program that the user named, or else one for each of `versions` that `PATH` has, oldest
    /// first.
    pub fn find(
        self,
        versions: RangeInclusive<u32>,
        stop: &dyn Fn() -> bool,
    ) -> Result<Vec<Program>, Failure> {
        if let Some(name) = self.named() {
            let path = which::which(&name).map_err(|_| {
                let variable = self.variable();
                let message =
                    format!("`{}`, which {variable} names, is not a program", name.display());
                ToolMessage::error(TOOL_NOT_FOUND, (), message)
            })?;
            return Ok(vec![Program { tool: self, version: version(&path, stop)?, path }]);
        }
        let program = |version, path| Program { tool: self, path, version: Some(version) };
        let with_suffix = |version| which::which(format!("{}-{version}", self.name())).ok();
        let mut found: Vec<Program> =
            versions.clone().filter_map(|v| Some(program(v, with_suffix(v)?))).collect();
        let is_listed = |plain: &Path| {
            found.iter().any(|known| same_file::is_same_file(&known.path, plain).unwrap_or(false))
        };
        if let Ok(plain) = which::which(self.name())
            && !is_listed(&plain)
            && let Some(version) = version(&plain, stop)?
            && versions.contains(&version)
        {
            found.push(program(version, plain));
            found.sort_by_key(|program| program.version);
            found.dedup_by_key(|program| program.version);
        }
        Ok(found)
    }

    /// The error for when `PATH` has none of `versions`. It recommends the one nearest to `best`.
    pub fn missing(self, purpose: &str, versions: RangeInclusive<u32>, best: u32) -> ToolMessage {
        let name = self.name();
        let variable = self.variable();
        let (oldest, newest) = versions.into_inner();
        let message =
            format!("{purpose} needs {name} {oldest} to {newest}, and there is none on PATH");
        let package = if self == Tool::Translator { name } else { "llvm" };
        let best = best.clamp(oldest, newest);
        ToolMessage::error(TOOL_NOT_FOUND, (), message).help(format!(
            "install it (on Debian or Ubuntu, `apt install {package}-{best}`), \
             or set {variable} to its path"
        ))
    }
}

fn version(program: &Path, stop: &dyn Fn() -> bool) -> Result<Option<u32>, Stopped> {
    let finished = process::run(Command::new(program).arg("--version"), stop)?;
    let Ok(finished) = finished else { return Ok(None) };
    Ok(major_version(&String::from_utf8_lossy(&finished.stdout), "LLVM version "))
}
