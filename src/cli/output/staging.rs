//! Replacing files atomically. Only an [`OutputFile`](super::OutputFile) gets here with a path.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::destination::{Destination, folder_of};

const PREFIX: &str = ".respin-";
const SUFFIX: &str = ".partial";
const BUFFER_BYTES: usize = 64 << 10;

/// Writes what a file is to hold.
pub type Contents<'a> = &'a dyn Fn(&mut (dyn Write + Send)) -> io::Result<()>;

/// New contents for a file, written beside it. Dropping them leaves the old file alone.
pub(super) struct Draft {
    temporary: NamedTempFile,
    target: PathBuf,
}

/// The file that was replaced. Freeing a large one takes milliseconds, which dropping this pays.
#[derive(Default)]
pub struct Replaced(#[expect(dead_code, reason = "only held open")] Option<File>);

impl Draft {
    /// An empty file with the permissions that `target` has, or that a new file would get.
    pub(super) fn beside(target: PathBuf) -> io::Result<Draft> {
        let temporary = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(folder_of(&target), |path| File::create_new(path))?;
        // Where there are no locks, nobody takes the file for abandoned either.
        let _ = temporary.as_file().lock();
        if let Ok(old) = target.metadata() {
            // Some file systems have no permissions to keep.
            let _ = temporary.as_file().set_permissions(old.permissions());
        }
        Ok(Draft { temporary, target })
    }

    pub(super) fn file(&self) -> &File {
        self.temporary.as_file()
    }

    pub(super) fn commit(self) -> io::Result<Replaced> {
        // Only Unix can replace a file that is open.
        let old = if cfg!(unix) { File::open(&self.target).ok() } else { None };
        self.temporary.persist(self.target)?;
        Ok(Replaced(old))
    }
}

/// Writes a draft. A stream is written at once, and has none.
pub(super) fn stage(path: &Path, contents: Contents) -> io::Result<Option<Draft>> {
    match Destination::of(path)? {
        Destination::Stdout => write_buffered(&mut stdout()?, contents)?,
        Destination::Stream => {
            write_buffered(&mut File::options().append(true).open(path)?, contents)?;
        }
        Destination::File(target) => {
            let draft = Draft::beside(target)?;
            write_buffered(&mut draft.file(), contents)?;
            return Ok(Some(draft));
        }
    }
    Ok(None)
}

/// Writes to standard output.
pub fn print(text: &[u8]) -> io::Result<()> {
    write_buffered(&mut stdout()?, &|out| out.write_all(text))
}

fn write_buffered(out: &mut (dyn Write + Send), contents: Contents) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    contents(&mut out)?;
    out.flush()
}

/// Adds a line to a file, which is made if it is missing, or writes it to a stream. A file gets all
/// of the line or none.
pub(super) fn append_line(path: &Path, line: &str) -> io::Result<()> {
    let line = format!("{line}\n");
    if !matches!(Destination::of(path)?, Destination::File(_)) {
        return stage(path, &|out| out.write_all(line.as_bytes())).map(drop);
    }
    let mut file = File::options().create(true).append(true).open(path)?;
    // Only under a lock is it safe to take back the part that fitted: other builds append too.
    let before = file.try_lock().ok().and_then(|()| file.metadata().ok());
    let result = file.write_all(line.as_bytes());
    if let (Err(_), Some(before)) = (&result, before) {
        let _ = file.set_len(before.len());
    }
    result
}

/// Removes the drafts that killed processes left in a folder.
pub fn remove_abandoned(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else { return };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let is_draft =
            name.to_str().is_some_and(|it| it.starts_with(PREFIX) && it.ends_with(SUFFIX));
        if is_draft && is_abandoned(&entry.path()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A live draft holds a lock, except for a moment after its creation, when it is still empty.
fn is_abandoned(draft: &Path) -> bool {
    const MOMENT: Duration = Duration::from_secs(60);
    let Ok(metadata) = draft.symlink_metadata() else { return false };
    let age = metadata.modified().ok().and_then(|time| time.elapsed().ok());
    let is_started = metadata.len() > 0 || age.is_some_and(|age| age > MOMENT);
    metadata.is_file() && is_started && File::open(draft).is_ok_and(|file| file.try_lock().is_ok())
}

/// Standard output, without the search for line ends that Rust's handle does.
#[cfg(unix)]
fn stdout() -> io::Result<File> {
    std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().map(File::from)
}

#[cfg(not(unix))]
fn stdout() -> io::Result<io::Stdout> {
    Ok(io::stdout())
}
