//! The files that messages point into. Each is read once, and only if a message needs it.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::directives::{LineMap, PresumedName, may_have_directives};
use super::lines::Lines;
use super::physical::{Clues, Match, Search, starts_token};
use crate::driver::files::{Text, Unsaved, normalized};

/// Debug info can name any file at all.
const LARGEST_SOURCE: u64 = 1 << 28;

pub struct Sources<'a> {
    input: &'a Path,
    texts: std::borrow::Cow<'a, Unsaved>,
    /// The files that clang read, as they are spelled. There are none if the input is IR.
    compiled: Vec<PathBuf>,
    /// Where each is in that list, by its [`key`].
    positions: FxHashMap<String, usize>,
    lines: FxHashMap<PathBuf, Option<Rc<Lines>>>,
    /// `None` for a file without `#line`.
    line_maps: FxHashMap<PathBuf, Option<Rc<LineMap>>>,
}

/// Where the text of a presumed line is.
pub enum Whereabouts {
    /// No directive has a say in it.
    AsNamed,
    Found(Match),
    /// The file has directives, and none of them leads to it.
    Unknown,
}

impl<'a> Sources<'a> {
    pub fn new(input: &'a Path, texts: &'a Unsaved) -> Sources<'a> {
        Sources {
            input,
            texts: std::borrow::Cow::Borrowed(texts),
            compiled: Vec::new(),
            positions: FxHashMap::default(),
            lines: FxHashMap::default(),
            line_maps: FxHashMap::default(),
        }
    }

    pub fn add_text(&mut self, file: &Path, text: crate::driver::files::Text) {
        self.texts.to_mut().insert(file, text);
    }

    pub fn add_compiled(&mut self, file: &Path) {
        let next = self.compiled.len();
        if *self.positions.entry(key(file)).or_insert(next) == next {
            self.compiled.push(file.to_owned());
        }
    }

    /// Whether clang ran for this build.
    pub fn has_compiled(&self) -> bool {
        !self.compiled.is_empty()
    }

    /// The input as the user spelled it; other files as clang first did, without a leading `./`.
    pub fn spelling(&self, file: &Path) -> PathBuf {
        let file_key = key(file);
        if file_key == key(self.input) {
            return self.input.to_owned();
        }
        let file = self.positions.get(&file_key).map_or(file, |&at| &self.compiled[at]);
        file.strip_prefix(".").unwrap_or(file).components().collect()
    }

    pub fn lines(&mut self, file: &Path) -> Option<Rc<Lines>> {
        let load = || {
            let text = self.texts.get(file).cloned().or_else(|| read(file))?;
            Some(Rc::new(Lines::new(text)))
        };
        self.lines.entry(file.to_owned()).or_insert_with(load).clone()
    }

    /// Looks for what clang calls that line of `file`. Clues are gathered only if they are needed.
    pub fn find<'c>(
        &mut self,
        file: &Path,
        line: u32,
        column: u32,
        clues: impl FnOnce() -> Clues<'c>,
    ) -> Whereabouts {
        let file_key = key(file);
        // Of IR, only the file that it names is known. Otherwise any source may use that name.
        let was_compiled = !self.has_compiled() || self.positions.contains_key(&file_key);
        let own_map = if was_compiled { self.line_map(file) } else { None };
        // This is nearly always so, and then no other file needs to be read.
        if own_map.is_none()
            && was_compiled
            && (!self.has_compiled() || self.has_token(file, line, column))
        {
            return Whereabouts::AsNamed;
        }

        let mut search = Search::new(line, column, clues());
        let mut offer = |source: &Path, map: &LineMap| {
            search.offer(source, map, |name| match name {
                PresumedName::Own => source == file,
                PresumedName::Given(name) => key(Path::new(name)) == file_key,
                PresumedName::Unknown => true,
            });
        };
        if let Some(map) = &own_map {
            offer(file, map);
        }
        for position in 0..self.compiled.len() {
            let source = self.spelling(&self.compiled[position]);
            if source != file
                && let Some(map) = self.line_map(&source)
            {
                offer(&source, &map);
            }
        }
        match search.finish() {
            Some(found) => Whereabouts::Found(found),
            None if own_map.is_some() => Whereabouts::Unknown,
            None => Whereabouts::AsNamed,
        }
    }

    fn has_token(&mut self, file: &Path, line: u32, column: u32) -> bool {
        let Some(lines) = self.lines(file) else { return false };
        lines.get(line as usize).is_some_and(|text| starts_token(text, column))
    }

    fn line_map(&mut self, file: &Path) -> Option<Rc<LineMap>> {
        if let Some(known) = self.line_maps.get(file) {
            return known.clone();
        }
        let lines = self.lines(file).filter(|lines| may_have_directives(&lines.text));
        let map = lines.map(|lines| LineMap::new(&lines.text));
        let map = map.filter(|map| map.regions.len() > 1).map(Rc::new);
        self.line_maps.insert(file.to_owned(), map.clone());
        map
    }
}

/// The absolute path as debug info gives it, which has lost the bytes that are not UTF-8.
pub fn key(file: &Path) -> String {
    normalized(file).to_string_lossy().into_owned()
}

fn read(file: &Path) -> Option<Text> {
    let metadata = file.metadata().ok()?;
    if !metadata.is_file() || !(1..=LARGEST_SOURCE).contains(&metadata.len()) {
        return None;
    }
    std::fs::read(file).ok().map(Arc::new)
}
