//! What a path leads to.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::cli::streams::is_stdout;
use crate::driver::normalized;

pub enum Destination {
    Stdout,
    /// What cannot be replaced, such as a pipe or a device.
    Stream,
    /// A regular file or none yet, at the end of any symbolic links.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Destination> {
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

pub fn is_replaceable(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::File(_)))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The one name of the file that writing to `path` would replace or make; `None` for a stream.
pub fn resolved(path: &Path) -> Option<PathBuf> {
    let Ok(Destination::File(path)) = Destination::of(path) else { return None };
    let path = std::path::absolute(path).ok()?;
    // The folders below the first that exists may still be made.
    path.ancestors().skip(1).find_map(|folder| {
        let rest = path.strip_prefix(folder).ok()?;
        Some(normalized(&folder.canonicalize().ok()?.join(rest)))
    })
}

/// What all the names of one regular file have in common, its hard links too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FileId {
    /// The device and the inode. Unlike a `same_file::Handle`, this keeps no file open.
    #[cfg(unix)]
    Inode(u64, u64),
    /// The [`resolved`] name, for a file that is missing and where there are no inodes.
    Name(PathBuf),
}

impl FileId {
    /// `None` for anything but a regular file, or a place for one.
    pub fn of(path: &Path) -> Option<FileId> {
        match path.metadata() {
            Ok(metadata) if !metadata.is_file() => None,
            #[cfg(unix)]
            Ok(metadata) => {
                use std::os::unix::fs::MetadataExt;
                Some(FileId::Inode(metadata.dev(), metadata.ino()))
            }
            _ => resolved(path).map(FileId::Name),
        }
    }
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    FileId::of(a).is_some_and(|a| Some(a) == FileId::of(b))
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
