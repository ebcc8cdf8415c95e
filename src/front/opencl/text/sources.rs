//! The files of one compilation, laid end to end so that one number is a position in any of them.

use std::ops::{Add, Range};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::skim::Stretch;
use crate::diagnostic::Place;
use crate::front::bom_length;

/// A byte of some file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(pub u32);

impl Loc {
    pub fn place(range: Range<Loc>) -> Place {
        Place::Text(range.start.0 as usize..range.end.0 as usize)
    }

    /// What stays the same when the text before `start` changes.
    #[inline]
    pub fn relative_to(self, start: Loc) -> u32 {
        self.0.wrapping_sub(start.0)
    }
}

impl Add<u32> for Loc {
    type Output = Loc;

    #[inline]
    fn add(self, bytes: u32) -> Loc {
        Loc(self.0.wrapping_add(bytes))
    }
}

/// An index into [`Sources`].
pub type FileId = usize;

/// One version of a file.
pub struct File {
    pub path: PathBuf,
    /// As it was read.
    pub bytes: Arc<Vec<u8>>,
    /// What the lexer sees. Its offsets are those of `bytes`.
    pub text: Arc<Vec<u8>>,
    code: Range<usize>,
    line_starts: OnceLock<Vec<u32>>,
    digest: OnceLock<blake3::Hash>,
    /// The end of each stretch that has been passed over.
    ends: Mutex<FxHashMap<Stretch, Option<usize>>>,
}

impl File {
    pub fn new(path: PathBuf, bytes: Arc<Vec<u8>>) -> File {
        let text = without_trigraphs(&bytes).map_or_else(|| bytes.clone(), Arc::new);
        let end = text.trim_ascii_end().strip_suffix(b"\x1a").map_or(text.len(), <[u8]>::len);
        let code = bom_length(&text).min(end)..end;
        File {
            path,
            bytes,
            text,
            code,
            line_starts: OnceLock::new(),
            digest: OnceLock::new(),
            ends: Mutex::default(),
        }
    }

    pub fn digest(&self) -> &blake3::Hash {
        self.digest.get_or_init(|| blake3::hash(&self.bytes))
    }

    /// Most of a large header is passed over, and no macro has a say in where that ends. So it is
    /// scanned once, however many builds and modules include it.
    pub fn end_of(&self, stretch: Stretch) -> Option<usize> {
        let scan = || stretch.end(&self.text[..self.code().end]);
        *self.ends.lock().entry(stretch).or_insert_with(scan)
    }

    /// Without a byte order mark, and without the Ctrl-Z with which DOS ended a file.
    pub fn code(&self) -> Range<usize> {
        self.code.clone()
    }

    /// Both from 1.
    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| {
            let is_break = |&at: &usize| self.bytes[at..].get(..2) != Some(b"\r\n");
            let breaks = memchr::memchr2_iter(b'\n', b'\r', &self.bytes).filter(is_break);
            [0].into_iter().chain(breaks.map(|at| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line as u32, offset as u32 - starts[line - 1] + 1)
    }
}

/// Each trigraph as a line splice and its character, which is just as long. `None` if there is none.
fn without_trigraphs(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut text: Option<Vec<u8>> = None;
    for start in memmem::find_iter(bytes, "??") {
        // Of `???=`, the last three count.
        let start = start + usize::from(bytes.get(start + 2) == Some(&b'?'));
        let third = bytes.get(start + 2);
        if let Some(index) = b"=/'()!<>-".iter().position(|byte| Some(byte) == third) {
            let text = text.get_or_insert_with(|| bytes.to_vec());
            text[start..start + 3].copy_from_slice(&[b'\\', b'\n', b"#\\^[]|{}~"[index]]);
        }
    }
    text
}

/// A `#line`.
#[derive(Clone)]
pub struct LineMarker {
    /// Within the directive's last line.
    pub loc: Loc,
    /// The number of the next line.
    pub line: u32,
    pub path: Option<PathBuf>,
}

#[derive(Clone)]
struct Placed {
    file: Arc<File>,
    start: Loc,
    /// The `#include` that first named it.
    included_at: Option<Loc>,
    markers: Vec<LineMarker>,
    /// Whether tokens were taken from it for a second `#include`.
    is_read_twice: bool,
}

/// A file's later version, in which one stretch has changed.
#[derive(Clone)]
struct Replacement {
    old: FileId,
    new: FileId,
    /// The offset of the end of that stretch, before and after.
    old_end: usize,
    new_end: usize,
}

#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<Placed>,
    replacement: Option<Replacement>,
}

/// Where a byte is today, and what `#line` calls that.
pub struct Presumed<'a> {
    pub file: &'a File,
    pub physical_line: u32,
    pub column: u32,
    pub path: &'a PathBuf,
    pub line: u32,
}

impl Sources {
    /// The main file may have so many bytes, and so may all its headers together.
    pub const MAX_BYTES: usize = 1 << 30;
    /// The file that is compiled. It follows the predefined text.
    pub const MAIN: FileId = 1;

    /// `None` if there is no room for it.
    pub fn add(&mut self, file: Arc<File>, included_at: Option<Loc>) -> Option<FileId> {
        let id = self.files.len();
        let start = match self.files.last() {
            None => Loc(0),
            // The main file has room to grow, so that editing it moves no header.
            Some(_) if id == Sources::MAIN + 1 => Loc(Sources::MAX_BYTES as u32),
            // The end of a file is a position too.
            Some(last) => last.start + (last.file.text.len() as u32 + 1),
        };
        if !Sources::has_room(id, start, &file) {
            return None;
        }
        self.files.push(Placed {
            file,
            start,
            included_at,
            markers: Vec::new(),
            is_read_twice: false,
        });
        Some(id)
    }

    fn has_room(id: FileId, start: Loc, file: &File) -> bool {
        let end = if id <= Sources::MAIN { Sources::MAX_BYTES } else { 2 * Sources::MAX_BYTES };
        start.0 as usize + file.text.len() < end
    }

    /// Puts another version in place of the main file. Positions in it stay valid as far as the two
    /// are alike. `None` if there is no room for it.
    pub fn set_main(&mut self, file: Arc<File>) -> Option<()> {
        let main = &mut self.files[Sources::MAIN];
        if !Sources::has_room(Sources::MAIN, main.start, &file) {
            return None;
        }
        main.file = file;
        Some(())
    }

    /// Adds a file's new version. Positions in the old one stay valid, unless they lie in the
    /// stretch that has changed, which ended at `old_end`.
    pub fn replace(&mut self, old: FileId, file: Arc<File>, old_end: usize) -> Option<FileId> {
        let new_end = old_end + file.text.len() - self.file(old).text.len();
        let new = self.add(file, self.files[old].included_at)?;
        self.replacement = Some(Replacement { old, new, old_end, new_end });
        Some(new)
    }

    pub fn file(&self, id: FileId) -> &Arc<File> {
        &self.files[id].file
    }

    pub fn start(&self, id: FileId) -> Loc {
        self.files[id].start
    }

    /// The file that holds a position, and the offset there.
    pub fn split(&self, loc: Loc) -> (FileId, usize) {
        let id = self.files.partition_point(|placed| placed.start <= loc) - 1;
        (id, loc.relative_to(self.files[id].start) as usize)
    }

    pub fn included_at(&self, id: FileId) -> Option<Loc> {
        self.files[id].included_at
    }

    /// The file itself, unless it has been [replaced](Sources::replace).
    pub fn current_version(&self, id: FileId) -> FileId {
        self.replacement.as_ref().filter(|edit| edit.old == id).map_or(id, |edit| edit.new)
    }

    pub fn is_read_twice(&self, id: FileId) -> bool {
        self.files[id].is_read_twice
    }

    pub fn note_second_reading(&mut self, id: FileId) {
        self.files[id].is_read_twice = true;
    }

    pub fn has_line_markers(&self, id: FileId) -> bool {
        !self.files[id].markers.is_empty()
    }

    pub fn add_line_marker(&mut self, mut marker: LineMarker) {
        let (id, _) = self.split(marker.loc);
        let markers = &mut self.files[id].markers;
        // A file that is included again has its markers already.
        if markers.last().is_none_or(|last| last.loc < marker.loc) {
            marker.path = marker.path.or_else(|| markers.last()?.path.clone());
            markers.push(marker);
        }
    }

    /// As [`split`](Sources::split), in today's version of the file.
    pub fn current(&self, loc: Loc) -> (FileId, usize) {
        let (id, offset) = self.split(loc);
        match &self.replacement {
            Some(edit) if edit.old == id && offset >= edit.old_end => {
                (edit.new, offset - edit.old_end + edit.new_end)
            }
            Some(edit) if edit.old == id => (edit.new, offset),
            _ => (id, offset),
        }
    }

    pub fn presumed(&self, loc: Loc) -> Presumed<'_> {
        let (id, offset) = self.current(loc);
        let Placed { file, start, markers, .. } = &self.files[id];
        let offset = offset.min(file.bytes.len());
        let (physical_line, column) = file.line_and_column(offset);
        let mut presumed =
            Presumed { file, physical_line, column, path: &file.path, line: physical_line };
        if let Some(marker) = markers[..markers.partition_point(|it| it.loc < loc)].last() {
            let (marker_line, _) = file.line_and_column(marker.loc.relative_to(*start) as usize);
            presumed.line =
                marker.line.saturating_add(physical_line - marker_line).saturating_sub(1);
            presumed.path = marker.path.as_ref().unwrap_or(&file.path);
        }
        presumed
    }
}
