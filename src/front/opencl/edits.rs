//! Keeping an outline while a file is edited.
//!
//! Most keystrokes fall within one body, which the outline only passed over. It then stays as it is, with
//! a note of where that body's new text lies. After any other edit the outline is made again, from the
//! last of its preambles that still holds.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracing::info_span;

use super::environment::Language;
use super::files::{FileReader, Files, FoundFiles};
use super::outline::{BodyText, Outline};
use super::settings::Settings;
use super::shared::SharedWork;
use super::text::skim::Stretch;
use super::text::{File, FileId, Loc, Sources};

/// One version of a program: its outline, and the text of its bodies.
pub struct Unit {
    pub(super) outline: Arc<Outline>,
    pub(super) sources: Sources,
    /// The function whose body differs from what the outline passed over, and its text now.
    pub(super) edited: Option<(usize, Range<Loc>)>,
    pub(super) shared: Option<Arc<SharedWork>>,
}

impl std::fmt::Debug for Unit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(self.files().map(|(path, _)| path)).finish()
    }
}

impl Unit {
    fn new(outline: Arc<Outline>) -> Unit {
        Unit { sources: outline.sources.clone(), outline, edited: None, shared: None }
    }

    /// Each path that was tried, with what was read there.
    pub fn files(&self) -> impl Iterator<Item = (&PathBuf, Option<&Arc<Vec<u8>>>)> {
        let tried = self.outline.files.tried.iter();
        tried.map(|(path, id)| (path, id.map(|id| &self.current_file(id).bytes)))
    }

    fn current_file(&self, id: FileId) -> &File {
        self.sources.file(self.sources.current_version(id))
    }

    pub fn settings(&self) -> &Settings {
        &self.outline.settings
    }

    /// Stands for all of its files, in the key of a cache entry.
    pub fn digest(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        for (path, id) in &self.outline.files.tried {
            let path = path.as_os_str().as_encoded_bytes();
            hasher.update(&(path.len() as u64).to_le_bytes()).update(path);
            hasher.update(id.map_or(&[0; 32], |id| self.current_file(id).digest().as_bytes()));
        }
        hasher.update(format!("{:?}", self.outline.files.identities).as_bytes());
        hasher.finalize()
    }
}

/// Makes the units of one program's successive versions.
pub struct Outliner {
    shared: Option<Arc<SharedWork>>,
    builds_once: bool,
    last: Option<Arc<Outline>>,
    last_files: FoundFiles,
}

impl Outliner {
    /// With `builds_once`, it keeps nothing for a later version.
    pub fn new(shared: Option<Arc<SharedWork>>, builds_once: bool) -> Outliner {
        Outliner { shared, builds_once, last: None, last_files: FoundFiles::default() }
    }

    pub fn unit(
        &mut self,
        path: &Path,
        text: Arc<Vec<u8>>,
        settings: &Settings,
        files: &dyn Files,
    ) -> Unit {
        let _span = info_span!("outline").entered();
        let files =
            FileReader::new(files, std::mem::take(&mut self.last_files), self.shared.as_deref());
        let main = files.main(path, text);
        let last = self.last.as_ref().filter(|last| last.settings == *settings);
        let unit = last.and_then(|last| updated(last, &main, &files)).unwrap_or_else(|| {
            let resumed = last.and_then(|last| last.resumed(&main, &files));
            let outline = resumed.unwrap_or_else(|| {
                Outline::new(main, settings, self.language(settings), &files, !self.builds_once)
            });
            Unit::new(Arc::new(outline))
        });
        self.last_files = files.into_found();
        self.last = Some(unit.outline.clone());
        Unit { shared: self.shared.clone(), ..unit }
    }

    /// A body serves only the units that have the very same.
    fn language(&self, settings: &Settings) -> Arc<Language> {
        match (&self.shared, &self.last) {
            (Some(shared), _) => shared.language(&settings.rules),
            (_, Some(last)) if last.language.rules == settings.rules => last.language.clone(),
            _ => Arc::new(Language::new(settings.rules.clone())),
        }
    }
}

/// `None` unless the files are as they were, but for the inside of one body.
fn updated(outline: &Arc<Outline>, main: &Arc<File>, files: &FileReader) -> Option<Unit> {
    outline.files.tried.first().filter(|(path, _)| path.as_os_str() == main.path.as_os_str())?;
    let mut changed = outline.files.changed_headers(&outline.sources, files)?;
    if outline.sources.file(Sources::MAIN).bytes != main.bytes {
        changed.push((Sources::MAIN, main.clone()));
    }
    match &changed[..] {
        [] => Some(Unit::new(outline.clone())),
        [(id, file)] => with_edit(outline, *id, file.clone()),
        _ => None,
    }
}

/// How many bytes two texts start with alike.
fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    const BLOCK: usize = 256;
    let blocks = left.chunks_exact(BLOCK).zip(right.chunks_exact(BLOCK));
    let start = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    start + left[start..].iter().zip(&right[start..]).take_while(|(a, b)| a == b).count()
}

fn with_edit(outline: &Arc<Outline>, id: FileId, new: Arc<File>) -> Option<Unit> {
    let sources = &outline.sources;
    let old = sources.file(id);
    let line_count = |file: &File| file.line_and_column(file.bytes.len()).0;
    if sources.is_read_twice(id)
        || sources.has_line_markers(id)
        || outline.is_positional && line_count(old) != line_count(&new)
    {
        return None;
    }
    let first_change = sources.start(id) + common_prefix(&old.bytes, &new.bytes) as u32;
    let (index, body) =
        outline.functions.iter().enumerate().find_map(|(index, function)| match function.body {
            BodyText::Skipped(end) if function.start < first_change && first_change < end => {
                Some((index, function.start..end))
            }
            _ => None,
        })?;
    // A body finds its parameters by their distance, which holds only within one file.
    let parameters = &outline.functions[index].header.parameters;
    if parameters.iter().any(|it| sources.split(body.start + it.offset).0 != id) {
        return None;
    }
    let [start, old_end] =
        [body.start, body.end].map(|loc| loc.relative_to(sources.start(id)) as usize);
    let new_end = new.end_of(Stretch::Body(start + 1))?;
    if old.bytes[old_end..] != new.bytes[new_end..] {
        return None;
    }
    let mut unit = Unit::new(outline.clone());
    let new_id = unit.sources.replace(id, new, old_end)?;
    let base = unit.sources.start(new_id);
    unit.edited = Some((index, base + start as u32..base + new_end as u32));
    Some(unit)
}
