//! Getting the files of one build.
//!
//! Each file is read in each build, and no timestamp is trusted. One whose bytes have not changed
//! stays the same [`File`], which keeps all that has been worked out about it.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::shared::SharedWork;
use super::text::File;

/// Where the front end gets its files: the disk, or an editor.
pub trait Files {
    /// `None` if there is no such file to read. To save a copy, it may return `expected` if the
    /// file has just those bytes.
    fn read(&self, path: &Path, expected: Option<&Arc<Vec<u8>>>) -> Option<Arc<Vec<u8>>>;

    /// The same for two paths to one file.
    fn identity(&self, path: &Path) -> PathBuf;
}

/// What was found at each path, as it was spelled. Two equal `Path`s may be spelled differently.
pub type FoundFiles = FxHashMap<OsString, Option<Arc<File>>>;

/// Reads each path once.
pub struct FileReader<'a> {
    files: &'a dyn Files,
    /// What the last build found.
    earlier: FoundFiles,
    shared: Option<&'a SharedWork>,
    found: RefCell<FoundFiles>,
}

impl<'a> FileReader<'a> {
    pub fn new(files: &'a dyn Files, earlier: FoundFiles, shared: Option<&'a SharedWork>) -> Self {
        FileReader { files, earlier, shared, found: RefCell::default() }
    }

    /// Takes `bytes` for the file that is compiled, which has been read already.
    pub fn main(&self, path: &Path, bytes: Arc<Vec<u8>>) -> Arc<File> {
        let file = match self.earlier_version(path) {
            Some(earlier) if earlier.bytes == bytes => earlier,
            _ => Arc::new(File::new(path.to_owned(), bytes)),
        };
        self.found.borrow_mut().insert(path.into(), Some(file.clone()));
        file
    }

    pub fn read(&self, path: &Path) -> Option<Arc<File>> {
        let mut found = self.found.borrow_mut();
        found.entry(path.into()).or_insert_with(|| self.read_header(path)).clone()
    }

    pub fn identity(&self, path: &Path) -> PathBuf {
        self.files.identity(path)
    }

    pub fn into_found(self) -> FoundFiles {
        self.found.into_inner()
    }

    fn read_header(&self, path: &Path) -> Option<Arc<File>> {
        let known = self.earlier_version(path).or_else(|| self.shared?.header(path));
        let bytes = self.files.read(path, known.as_ref().map(|file| &file.bytes))?;
        if let Some(unchanged) = known.filter(|file| file.bytes == bytes) {
            return Some(unchanged);
        }
        let file = Arc::new(File::new(path.to_owned(), bytes));
        if let Some(shared) = self.shared {
            shared.add_header(&file);
        }
        Some(file)
    }

    fn earlier_version(&self, path: &Path) -> Option<Arc<File>> {
        self.earlier.get(path.as_os_str())?.clone()
    }
}
