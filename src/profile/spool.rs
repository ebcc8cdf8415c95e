//! Text from builds that overlap, put in the order of their modules.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use tempfile::SpooledTempFile;

/// More than this goes to a temporary file.
const MEMORY_BYTES: usize = 16 << 20;

pub struct Spool {
    /// All the text, in the order in which it came; or the first failure to write it.
    file: io::Result<SpooledTempFile>,
    length: u64,
    /// Where each module's text is in the file.
    pieces: BTreeMap<Arc<str>, Vec<Range<u64>>>,
    /// The number of the build that each module's text is from.
    builds: BTreeMap<Arc<str>, u64>,
}

impl Default for Spool {
    fn default() -> Spool {
        Spool {
            file: Ok(SpooledTempFile::new(MEMORY_BYTES)),
            length: 0,
            pieces: BTreeMap::new(),
            builds: BTreeMap::new(),
        }
    }
}

impl Spool {
    pub(super) fn add(&mut self, module: &Arc<str>, text: &str) {
        if let Ok(file) = &mut self.file
            && let Err(error) = file.write_all(text.as_bytes())
        {
            self.file = Err(error);
        }
        let piece = self.length..self.length + text.len() as u64;
        self.length = piece.end;
        let pieces = self.pieces.entry(module.clone()).or_default();
        match pieces.last_mut() {
            Some(last) if last.end == piece.start => last.end = piece.end,
            _ => pieces.push(piece),
        }
    }

    /// Adds to what build number `build` said, which replaces what the module's earlier ones did.
    pub(super) fn renew(&mut self, module: &Arc<str>, build: u64, text: &str) {
        let previous = self.builds.insert(module.clone(), build);
        if previous != Some(build) {
            self.pieces.remove(module);
            // Nothing in the file is needed any more, so it need not go on growing.
            if self.is_empty() {
                *self = Spool { builds: std::mem::take(&mut self.builds), ..Spool::default() };
            }
        }
        self.add(module, text);
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// # Errors
    ///
    /// If `out` fails, or the temporary file did.
    pub fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        let mut file = self.file?;
        for piece in self.pieces.into_values().flatten() {
            file.seek(SeekFrom::Start(piece.start))?;
            io::copy(&mut Read::by_ref(&mut file).take(piece.end - piece.start), out)?;
        }
        Ok(())
    }
}
