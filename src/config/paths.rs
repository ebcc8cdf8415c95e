//! The paths in a project's files, and globs over them.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder};

use crate::driver::normalized;

/// An absolute path, shortened if it lies in the current folder. Checkouts in different places
/// thus give clang the same command, and share a cache.
pub fn shown(path: &Path) -> PathBuf {
    match path.strip_prefix(normalized(Path::new("."))) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.into(),
        Err(_) => path.into(),
    }
}

/// What a file in `folder` means by `path`, as it is [`shown`].
pub fn in_folder(folder: &Path, path: &Path) -> PathBuf {
    shown(&normalized(&folder.join(path)))
}

/// As in `.gitignore`, a glob without a slash matches at any depth.
///
/// # Errors
///
/// If it is no glob.
pub fn parse_glob(text: &str) -> Result<Glob, globset::Error> {
    let text = text.trim_end_matches('/');
    let glob = match text.strip_prefix("./").or(text.strip_prefix('/')) {
        Some(anchored) => anchored.into(),
        None if text.contains('/') => text.into(),
        None => format!("**/{text}"),
    };
    GlobBuilder::new(&glob).literal_separator(true).build()
}
