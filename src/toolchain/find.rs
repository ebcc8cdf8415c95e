//! Finding an installed clang.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use parking_lot::Mutex;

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
    static KNOWN: Memo<Option<u32>> = Mutex::new(BTreeMap::new());
    once(&KNOWN, program, || {
        let parse =
            |text: String| text.split_once("clang version ")?.1.split('.').next()?.parse().ok();
        Ok(banner(program, stop)?.and_then(parse))
    })
}

/// A digest of the program's file, and of what it says it is: the file may be a mere wrapper.
/// `None` if it has a configuration file, which can give it any argument.
pub fn identity(program: &Path, stop: &dyn Fn() -> bool) -> Result<Option<[u8; 32]>, Stopped> {
    static KNOWN: Memo<Option<[u8; 32]>> = Mutex::new(BTreeMap::new());
    once(&KNOWN, program, || {
        let Some(banner) = banner(program, stop)? else { return Ok(None) };
        let is_settings = |file: std::fs::DirEntry| {
            let name = file.file_name();
            name.as_encoded_bytes().starts_with(b"spir")
                && name.as_encoded_bytes().ends_with(b".cfg")
        };
        let siblings = program.canonicalize().and_then(|it| it.with_file_name("").read_dir());
        if banner.contains("Configuration file:")
            || siblings.into_iter().flatten().flatten().any(is_settings)
        {
            return Ok(None);
        }
        let mut hasher = blake3::Hasher::new();
        let lines = banner.lines().filter(|line| !line.starts_with("InstalledDir:"));
        lines.for_each(|line| _ = hasher.update(line.as_bytes()));
        let read = File::open(program).and_then(|file| hasher.update_reader(file).map(drop));
        Ok(read.ok().map(|()| hasher.finalize().into()))
    })
}

fn banner(program: &Path, stop: &dyn Fn() -> bool) -> Result<Option<String>, Stopped> {
    let finished =
        process::run(Command::new(program).args(["--version", "--target=spir64"]), stop)?;
    Ok(finished.ok().map(|finished| String::from_utf8_lossy(&finished.stdout).into_owned()))
}

/// Answers by a program's path, size and time of modification.
type Memo<T> = Mutex<BTreeMap<(PathBuf, Option<(u64, SystemTime)>), T>>;

/// Asks once for all the modules of a batch.
fn once<T: Copy>(
    memo: &Memo<T>,
    program: &Path,
    ask: impl FnOnce() -> Result<T, Stopped>,
) -> Result<T, Stopped> {
    let stamp = program.metadata().and_then(|file| Ok((file.len(), file.modified()?)));
    let key = (program.to_owned(), stamp.ok());
    let known = memo.lock().get(&key).copied();
    known.map_or_else(|| ask().inspect(|&answer| _ = memo.lock().insert(key, answer)), Ok)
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
