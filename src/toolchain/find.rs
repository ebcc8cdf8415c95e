//! Finding an installed clang.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::process::{self, Stopped};
use super::{CLANG_NOT_FOUND, ClangMessage};

const VERSIONS: RangeInclusive<u32> = 14..=22;

/// The program that `named` or `RESPIN_CLANG` names, or else the newest supported one on `PATH`.
pub fn find(
    named: Option<&Path>,
    stop: &dyn Fn() -> bool,
) -> Result<Result<PathBuf, ClangMessage>, Stopped> {
    let from_environment = std::env::var_os("RESPIN_CLANG").filter(|name| !name.is_empty());
    if let Some(name) = named.or(from_environment.as_deref().map(Path::new)) {
        let Ok(program) = which::which(name) else {
            let origin = if named.is_some() { "" } else { ", which RESPIN_CLANG names," };
            return Ok(Err(missing(format!("`{}`{origin} is not a program", name.display()))));
        };
        // Whoever names a newer clang may try their luck with it.
        return Ok(match version(&program, stop)? {
            Some(version) if version < *VERSIONS.start() => Err(unsupported(&program, version)),
            _ => Ok(program),
        });
    }

    let with_suffix = |version| Some((version, which::which(format!("clang-{version}")).ok()?));
    let mut best = VERSIONS.rev().find_map(with_suffix);
    let mut problem = missing("compiling OpenCL C needs clang, and there is none on PATH".into());
    if best.as_ref().is_none_or(|(version, _)| version < VERSIONS.end())
        && let Ok(plain) = which::which("clang")
        && let Some(version) = version(&plain, stop)?
    {
        if VERSIONS.contains(&version) {
            best = best.max(Some((version, plain)));
        } else {
            problem = unsupported(&plain, version);
        }
    }
    Ok(best.map(|(_, program)| program).ok_or(problem))
}

fn version(program: &Path, stop: &dyn Fn() -> bool) -> Result<Option<u32>, Stopped> {
    let finished = process::run(Command::new(program).arg("--version"), stop)?;
    Ok(finished.ok().and_then(|finished| {
        let text = String::from_utf8_lossy(&finished.stdout);
        text.split_once("clang version ")?.1.split('.').next()?.parse().ok()
    }))
}

fn unsupported(program: &Path, version: u32) -> ClangMessage {
    missing(format!("`{}` is clang {version}, which respin does not support", program.display()))
}

fn missing(message: String) -> ClangMessage {
    let (oldest, newest) = VERSIONS.into_inner();
    ClangMessage::error(CLANG_NOT_FOUND, None, message)
        .help(format!(
            "install clang {oldest} to {newest} (on Debian or Ubuntu, `apt install clang`), \
             or set RESPIN_CLANG to its path"
        ))
        .note("LLVM IR input (.ll) needs no clang")
}
