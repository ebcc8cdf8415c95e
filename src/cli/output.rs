//! Replacing files atomically.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::driver::normalized;

const PREFIX: &str = ".respin-";
const SUFFIX: &str = ".partial";

/// New contents for a file, written but not yet in place. Dropping it leaves the old file alone.
pub struct Staged(Option<(NamedTempFile, PathBuf)>);

/// The file that was replaced. Freeing a large one takes milliseconds, which dropping this pays.
pub struct Replaced(#[expect(dead_code, reason = "only held open")] Option<File>);

pub type Contents<'a> = &'a dyn Fn(&mut (dyn Write + Send)) -> io::Result<()>;

/// Writes beside `path`. What cannot be replaced, such as a pipe or a device, is written at once.
pub fn stage(path: &Path, contents: Contents) -> io::Result<Staged> {
    let write = |out: &mut (dyn Write + Send)| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        contents(&mut out)?;
        out.flush()
    };
    match Destination::of(path)? {
        Destination::Stdout => write(&mut stdout()?)?,
        Destination::Stream => write(&mut File::options().append(true).open(path)?)?,
        Destination::File(target) => {
            let mut temporary = create_beside(&target)?;
            write(temporary.as_file_mut())?;
            return Ok(Staged(Some((temporary, target))));
        }
    }
    Ok(Staged(None))
}

impl Staged {
    pub fn commit(self) -> io::Result<Replaced> {
        let Some((temporary, target)) = self.0 else { return Ok(Replaced(None)) };
        // Only Unix can replace a file that is open.
        let old = cfg!(unix).then(|| File::open(&target).ok()).flatten();
        temporary.persist(target)?;
        Ok(Replaced(old))
    }
}

/// Whether writing to one path would damage the file at the other.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    if a.is_file() && b.is_file() {
        let is_file = resolved(a).is_some() || resolved(b).is_some();
        return is_file && same_file::is_same_file(a, b).unwrap_or(false);
    }
    resolved(a).is_some_and(|a| Some(a) == resolved(b))
}

/// The one name of the file that writing to `path` would replace or make; `None` for a stream.
pub fn resolved(path: &Path) -> Option<PathBuf> {
    let Ok(Destination::File(path)) = Destination::of(path) else { return None };
    let path = std::path::absolute(path).ok()?;
    path.ancestors().skip(1).find_map(|folder| {
        Some(normalized(&folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)))
    })
}

pub fn is_terminal(path: &Path) -> bool {
    match Destination::of(path) {
        Ok(Destination::Stdout) => io::stdout().is_terminal(),
        // Opening a pipe would wait for its reader, and then hang up on it.
        Ok(Destination::Stream) if is_device(path) => {
            File::options().append(true).open(path).is_ok_and(|file| file.is_terminal())
        }
        _ => false,
    }
}

#[cfg(unix)]
fn is_device(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.metadata().is_ok_and(|metadata| metadata.file_type().is_char_device())
}

#[cfg(not(unix))]
fn is_device(_: &Path) -> bool {
    false
}

/// Like [`stage`], but `None` if the file has that text already: rewriting it would wake whoever
/// watches it.
pub fn stage_if_changed(path: &Path, text: &[u8]) -> io::Result<Option<Staged>> {
    if matches!(Destination::of(path)?, Destination::File(_))
        && path.metadata().is_ok_and(|old| old.len() == text.len() as u64)
        && fs::read(path).is_ok_and(|old| old == text)
    {
        return Ok(None);
    }
    stage(path, &|out| out.write_all(text)).map(Some)
}

/// Adds a line to a file, which is made if it is missing, or writes it to a stream. A file gets all
/// of the line or none.
pub fn append_line(path: &Path, line: &str) -> io::Result<()> {
    let line = format!("{line}\n");
    if !matches!(Destination::of(path)?, Destination::File(_)) {
        return stage(path, &|out| out.write_all(line.as_bytes())).map(drop);
    }
    let mut file = File::options().create(true).append(true).open(path)?;
    // Only under a lock is it safe to take back the part that fitted: other builds append too.
    let length = file.try_lock().ok().and_then(|()| file.metadata().ok()).map(|file| file.len());
    let result = file.write_all(line.as_bytes());
    if let (Err(_), Some(length)) = (&result, length) {
        let _ = file.set_len(length);
    }
    result
}

/// Removes the temporary files that killed processes left in a folder. A live one holds a lock.
pub fn remove_abandoned(folder: &Path) {
    const MOMENT: Duration = Duration::from_secs(60);
    let is_abandoned = |path: &Path| {
        let (name, file) = (path.file_name()?.to_str()?, path.symlink_metadata().ok()?);
        // A file is empty from its creation until it is locked.
        let is_started = file.len() > 0 || file.modified().ok()?.elapsed().ok()? > MOMENT;
        (name.starts_with(PREFIX) && name.ends_with(SUFFIX) && file.is_file() && is_started)
            .then(|| File::open(path).ok()?.try_lock().ok())?
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| is_abandoned(path).is_some()).for_each(|path| _ = fs::remove_file(path));
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

enum Destination {
    Stdout,
    Stream,
    /// A regular file or none yet, at the end of any symbolic links.
    File(PathBuf),
}

impl Destination {
    fn of(path: &Path) -> io::Result<Destination> {
        const MOST_LINKS: usize = 40;
        if is_stdout(path) {
            return Ok(Destination::Stdout);
        }
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(Destination::Stream);
        }
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            // A descriptor that the shell redirected to a file stands for the open file.
            if path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") {
                return Ok(Destination::Stream);
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder_of(&path).join(target),
                Err(_) => return Ok(Destination::File(path)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// An empty file with the permissions that `target` has, or that a new file would get.
fn create_beside(target: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    let temporary = builder
        .prefix(PREFIX)
        .suffix(SUFFIX)
        .make_in(folder_of(target), |path| File::create_new(path))?;
    // Where there are no locks, nobody takes the file for abandoned either.
    let _ = temporary.as_file().lock();
    if let Ok(old) = target.metadata() {
        // Some file systems have no permissions to keep.
        let _ = temporary.as_file().set_permissions(old.permissions());
    }
    Ok(temporary)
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
