//! Finding an installed clang.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::process::{self, Stopped};
use super::{CLANG_NOT_FOUND, ClangMessage};

const VERSIONS: RangeInclusive<u32> = 14..=22;

/// What `RESPIN_CLANG` says.
pub fn named_by_environment() -> Option<OsString> {
    std::env::var_os("RESPIN_CLANG").filter(|name| !name.is_empty())
}

/// The program that `named` or `RESPIN_CLANG` names, or else the newest supported one on `PATH`.
pub fn find(
    named: Option<&Path>,
    stop: &dyn Fn() -> bool,
) -> Result<Result<PathBuf, ClangMessage>, Stopped> {
    let from_environment = named_by_environment();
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
    let mut problem = missing("this build needs clang, and there is none on PATH".into());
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
    static KNOWN: Memo<Option<u32>> = Mutex::new(BTreeMap::new());
    once(&KNOWN, program, || {
        Ok(banner(program, stop)?.and_then(|text| major_version(&text, "clang version ")))
    })
}

/// The number that follows `label` in what a program says of itself.
pub fn major_version(banner: &str, label: &str) -> Option<u32> {
    let (_, version) = banner.split_once(label)?;
    version.split('.').next()?.parse().ok()
}

/// A digest of the program's file, and of what it says it is: the file may be a mere wrapper.
/// `None` if it has a configuration file, which can give it any argument.
pub fn identity(program: &Path, stop: &dyn Fn() -> bool) -> Result<Option<[u8; 32]>, Stopped> {
    static KNOWN: Memo<Option<[u8; 32]>> = Mutex::new(BTreeMap::new());
    once(&KNOWN, program, || {
        let Some(banner) = banner(program, stop)? else { return Ok(None) };
        if banner.contains("Configuration file:") || has_settings_beside(program) {
            return Ok(None);
        }
        Ok(digest(program, &banner).ok())
    })
}

/// clang reads a file such as `spir64.cfg` from its own folder.
fn has_settings_beside(program: &Path) -> bool {
    let siblings = program.canonicalize().and_then(|it| it.with_file_name("").read_dir());
    siblings.into_iter().flatten().flatten().any(|file| {
        let name = file.file_name();
        name.as_encoded_bytes().starts_with(b"spir") && name.as_encoded_bytes().ends_with(b".cfg")
    })
}

fn digest(program: &Path, banner: &str) -> std::io::Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    // The same clang in another folder gives the same results.
    for line in banner.lines().filter(|line| !line.starts_with("InstalledDir:")) {
        hasher.update(line.as_bytes());
    }
    hasher.update_reader(File::open(program)?)?;
    Ok(hasher.finalize().into())
}

fn banner(program: &Path, stop: &dyn Fn() -> bool) -> Result<Option<String>, Stopped> {
    let finished =
        process::run(Command::new(program).args(["--version", "--target=spir64"]), stop)?;
    Ok(finished.ok().map(|finished| String::from_utf8_lossy(&finished.stdout).into_owned()))
}

/// Answers by a program's path, size and time of modification.
pub type Memo<T> = Mutex<BTreeMap<(PathBuf, Option<(u64, SystemTime)>), T>>;

/// Asks once for all the modules of a batch.
pub fn once<T: Copy>(
    memo: &Memo<T>,
    program: &Path,
    ask: impl FnOnce() -> Result<T, Stopped>,
) -> Result<T, Stopped> {
    let stamp = program.metadata().and_then(|file| Ok((file.len(), file.modified()?)));
    let key = (program.to_owned(), stamp.ok());
    if let Some(&known) = memo.lock().get(&key) {
        return Ok(known);
    }
    let answer = ask()?;
    memo.lock().insert(key, answer);
    Ok(answer)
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
