//! Keeping an outline while a file is edited.
//!
//! Most keystrokes fall within one body, which the outline only passed over. It then stays as it is, with
//! a note of where that body's new text lies.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tracing::info_span;

use super::environment::Language;
use super::outline::{BodyText, Outline};
use super::preprocess::Files;
use super::settings::Settings;
use super::text::{File, FileId, Loc, Sources, skim};

/// One version of a program: its outline, and the text of its bodies.
pub struct Unit {
    pub(super) outline: Arc<Outline>,
    pub(super) sources: Sources,
    /// The function whose body differs from what the outline passed over, and its text now.
    pub(super) edited: Option<(usize, Range<Loc>)>,
    digest: OnceLock<Arc<Vec<u8>>>,
}

impl std::fmt::Debug for Unit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(self.files().map(|(path, _)| path)).finish()
    }
}

impl Unit {
    fn new(outline: Arc<Outline>) -> Unit {
        Unit { sources: outline.sources.clone(), outline, edited: None, digest: OnceLock::new() }
    }

    /// Each path that was tried, with what was read there.
    pub fn files(&self) -> impl Iterator<Item = (&PathBuf, Option<&Arc<Vec<u8>>>)> {
        let today = |id| &self.sources.file(self.sources.current_version(id)).bytes;
        self.outline.files.tried.iter().map(move |(path, id)| (path, id.map(today)))
    }

    pub fn settings(&self) -> &Settings {
        &self.outline.settings
    }

    pub fn error_count(&self) -> usize {
        self.outline.messages.iter().filter(|message| message.is_error()).count()
    }

    /// Stands for all of its files, in the key of a cache entry.
    pub fn digest(&self) -> &Arc<Vec<u8>> {
        self.digest.get_or_init(|| {
            let mut hasher = blake3::Hasher::new();
            for (path, bytes) in self.files() {
                for part in [Some(path.as_os_str().as_encoded_bytes()), bytes.map(|it| &it[..])] {
                    hasher.update(&part.map_or(u64::MAX, |it| it.len() as u64).to_le_bytes());
                    hasher.update(part.unwrap_or_default());
                }
            }
            hasher.update(format!("{:?}", self.outline.files.identities).as_bytes());
            Arc::new(hasher.finalize().as_bytes().to_vec())
        })
    }
}

/// Makes the units of one program's successive versions.
#[derive(Default)]
pub struct Outliner {
    last: Option<Arc<Outline>>,
}

impl Outliner {
    pub fn unit(
        &mut self,
        path: &Path,
        text: Arc<Vec<u8>>,
        settings: &Settings,
        files: &dyn Files,
    ) -> Unit {
        let _span = info_span!("outline").entered();
        let last = self.last.as_ref().filter(|last| last.settings == *settings);
        if let Some(unit) = last.and_then(|last| updated(last, path, &text, files)) {
            return unit;
        }
        let language = match self.last.take() {
            Some(last) if last.language.rules == settings.rules => last.language.clone(),
            _ => Arc::new(Language::new(settings.rules.clone())),
        };
        let main = Arc::new(File::new(path.to_owned(), text));
        Unit::new(self.last.insert(Arc::new(Outline::new(main, settings, language, files))).clone())
    }
}

/// `None` unless the files are as they were, but for the inside of one body.
fn updated(
    outline: &Arc<Outline>,
    main: &Path,
    text: &Arc<Vec<u8>>,
    files: &dyn Files,
) -> Option<Unit> {
    outline.files.tried.first().filter(|(path, _)| path == main)?;
    let mut changed = None;
    for (path, id) in &outline.files.tried {
        let now = if path == main { Some(text.clone()) } else { files.read(path) };
        match (id, now) {
            (None, None) => {}
            (&Some(id), Some(now)) if outline.sources.file(id).bytes == now => {}
            (&Some(id), Some(now)) if changed.is_none() => {
                changed = Some((id, File::new(path.clone(), now)))
            }
            _ => return None,
        }
    }
    // Which of several paths lead to one file may have changed without any text changing.
    if outline.files.identities.iter().any(|(path, known)| files.identity(path) != *known) {
        return None;
    }
    match changed {
        None => Some(Unit::new(outline.clone())),
        Some((id, file)) => with_edit(outline, id, file.into()),
    }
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
    let prefix = old.bytes.iter().zip(new.bytes.iter()).take_while(|(a, b)| a == b).count();
    let first_change = sources.start(id) + prefix as u32;
    let (index, body) =
        outline.functions.iter().enumerate().find_map(|(index, function)| match function.body {
            BodyText::Skipped(end, _) if function.start < first_change && first_change < end => {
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
    let new_end = skim::end_of_body(&new.text[..new.code().end], start + 1)?;
    if old.bytes[old_end..] != new.bytes[new_end..] {
        return None;
    }
    let mut unit = Unit::new(outline.clone());
    let new_id = unit.sources.replace(id, new, old_end)?;
    let base = unit.sources.start(new_id);
    unit.edited = Some((index, base + start as u32..base + new_end as u32));
    Some(unit)
}
