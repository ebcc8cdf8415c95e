//! Which build of LLVM a program belongs to.
//!
//! Its file alone does not say: it may be a wrapper, or leave the work to a shared library. So the
//! program is asked. Loading that library takes as long as a whole batch in which nothing has
//! changed, so the answer is kept on disk where it can be told that it still holds.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use parking_lot::Mutex;

use super::run::Runner;
use crate::cache::{BUILD, Key};
use crate::toolchain::find::{Memo, major_version, once};
use crate::toolchain::process::{self, Stopped};

#[derive(Clone, Copy, Default)]
pub struct Description {
    /// The major version.
    pub version: Option<u32>,
    /// A digest of the program's file and of what it says it is. `None` if either cannot be had.
    pub identity: Option<Key>,
}

/// Asks at most once for all the modules of a batch.
pub fn describe(program: &Path, runner: &Runner) -> Result<Description, Stopped> {
    static KNOWN: Memo<Description> = Mutex::new(BTreeMap::new());
    once(&KNOWN, program, || {
        let file = fs::read(program).ok().map(|bytes| Key::of_bytes(&bytes));
        let Some(banner) = banner(program, file, runner)? else {
            return Ok(Description::default());
        };
        Ok(Description {
            version: major_version(&banner, "LLVM version "),
            identity: file.map(|file| Key::of(&(file, &banner))),
        })
    })
}

/// What the program says of itself, or said when its installation last looked as it does now.
fn banner(program: &Path, file: Option<Key>, runner: &Runner) -> Result<Option<String>, Stopped> {
    let mut place = None;
    if let (Some(cache), Some(file)) = (runner.cache, file) {
        place = installation(program, file, runner)?.map(|key| (cache, key));
    }
    if let Some(known) = place.and_then(|(cache, key)| cache.get(key)) {
        return Ok(Some(known));
    }
    let finished = process::run(Command::new(program).arg("--version"), runner.stop)?;
    let Some(finished) = finished.ok().filter(|finished| finished.status.success()) else {
        return Ok(None);
    };
    // The same build gives the same results on another machine.
    let said = String::from_utf8_lossy(&finished.stdout);
    let banner: String =
        said.split_inclusive('\n').filter(|line| !line.contains("Host CPU")).collect();
    if let Some((cache, key)) = place {
        cache.put_local(key, &banner);
    }
    Ok(Some(banner))
}

/// A key that changes with the program and with each library that it would load now. `None` unless
/// it loads LLVM itself, as a wrapper does not.
fn installation(program: &Path, file: Key, runner: &Runner) -> Result<Option<Key>, Stopped> {
    let paths = shared_libraries(program, runner)?;
    let is_llvm =
        |path: &String| path.rsplit('/').next().is_some_and(|it| it.starts_with("libLLVM"));
    if !paths.iter().any(is_llvm) {
        return Ok(None);
    }
    let stamp = |path: &String| {
        let metadata = fs::metadata(path).ok()?;
        Some((metadata.len(), metadata.modified().ok()?))
    };
    let stamps: Option<Vec<_>> = paths.iter().map(stamp).collect();
    Ok(stamps.map(|stamps| Key::of(&("banner", BUILD, file, &paths, stamps))))
}

/// With this variable, glibc's loader lists them and runs nothing. Other loaders list none.
fn shared_libraries(program: &Path, runner: &Runner) -> Result<Vec<String>, Stopped> {
    let mut command = Command::new(program);
    command.arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1");
    let Ok(finished) = process::run(&mut command, runner.stop)? else { return Ok(Vec::new()) };
    // A line is like `libm.so.6 => /lib/libm.so.6 (0x7f00)`.
    let path = |line: &str| Some(line.split_once(" => ")?.1.rsplit_once(" (")?.0.to_owned());
    Ok(String::from_utf8_lossy(&finished.stdout).lines().filter_map(path).collect())
}
