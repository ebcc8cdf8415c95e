//! `#include`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::spelled;
use super::{Mode, OpenFile, Preprocessor};
use crate::front::opencl::messages;
use crate::front::opencl::text::{File, FileId, Kind, Loc, Sources, Token};

const MAX_DEPTH: usize = 200;
/// Two headers that each include the other twice would otherwise never end.
const MAX_INCLUDES: usize = 100_000;

/// Where the front end gets its files: the disk, or an editor.
pub trait Files {
    /// `None` if there is no such file to read.
    fn read(&self, path: &Path) -> Option<Arc<Vec<u8>>>;

    /// The same for two paths to one file.
    fn identity(&self, path: &Path) -> PathBuf;
}

/// All that was asked of the [`Files`].
#[derive(Default)]
pub struct FileLog {
    /// Each path that was tried, in order, and the file that it led to.
    pub tried: Vec<(PathBuf, Option<FileId>)>,
    /// For `#pragma once`.
    pub identities: BTreeMap<PathBuf, PathBuf>,
}

pub(super) struct Includes<'a> {
    files: &'a dyn Files,
    pub log: FileLog,
    tried: FxHashMap<PathBuf, Option<FileId>>,
    /// The identities of the files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    entered: FxHashSet<FileId>,
    count: usize,
}

impl<'a> Includes<'a> {
    pub fn new(files: &'a dyn Files, main_path: PathBuf, main: FileId) -> Includes<'a> {
        let log = FileLog { tried: vec![(main_path, Some(main))], ..FileLog::default() };
        let tried = log.tried.iter().cloned().collect();
        Includes {
            files,
            log,
            tried,
            once: FxHashSet::default(),
            entered: FxHashSet::from_iter([main]),
            count: 0,
        }
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        self.log
            .identities
            .entry(path.to_owned())
            .or_insert_with(|| self.files.identity(path))
            .clone()
    }

    fn open(&mut self, path: PathBuf, at: Loc, sources: &mut Sources) -> Option<FileId> {
        if let Some(&known) = self.tried.get(&path) {
            return known;
        }
        let file = self.files.read(&path).map(|bytes| Arc::new(File::new(path.clone(), bytes)));
        let id = file.and_then(|file| sources.add(file, Some(at)));
        self.tried.insert(path.clone(), id);
        self.log.tried.push((path, id));
        id
    }
}

struct HeaderName {
    path: PathBuf,
    is_quoted: bool,
}

impl HeaderName {
    /// A backslash parts folders, as it does where many kernels are written.
    fn new(opening: u8, bytes: &[u8]) -> HeaderName {
        let path = String::from_utf8_lossy(bytes).replace('\\', "/").into();
        HeaderName { path, is_quoted: opening == b'"' }
    }

    /// From what macros have made.
    fn of_tokens(tokens: &[Token]) -> Option<HeaderName> {
        let text = spelled(tokens, |text, token| text.extend(token.bytes()));
        match text[..] {
            [b'"', ref name @ .., b'"'] if tokens.len() == 1 => Some(HeaderName::new(b'"', name)),
            [b'<', ref name @ .., b'>'] => Some(HeaderName::new(b'<', name.trim_ascii())),
            _ => None,
        }
    }
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Token) {
        let start = self.file.lexer.position;
        let name = match self.file.lexer.header_name() {
            Some((opening, bytes)) => Some(HeaderName::new(opening, &bytes)),
            None => {
                let mut tokens = Vec::new();
                self.read_to_end(&mut tokens);
                HeaderName::of_tokens(&tokens)
            }
        };
        let lexer = &self.file.lexer;
        let spaces =
            lexer.text()[start..lexer.position].iter().take_while(|it| it.is_ascii_whitespace());
        let place = Loc::place(lexer.loc(start + spaces.count())..lexer.loc(lexer.position));
        self.expect_end_of_directive(directive);
        let Some(name) = name else {
            return self.error(directive, "`#include` needs a name in quotes, or in `<` and `>`");
        };
        let Some((id, folder)) = self.find(&name, directive.loc, directive.name == "include_next")
        else {
            // Sources for offline compilers name clang's headers, all of which is built in here.
            if !matches!(name.path.to_str(), Some("opencl-c.h" | "opencl-c-base.h")) {
                let text = format!("the header `{}` is not found", name.path.display());
                self.stop(messages::error(place, text).help("name its folder with `-I`"));
            }
            return;
        };
        self.enter(id, folder, directive);
    }

    fn enter(&mut self, id: FileId, folder: Option<usize>, directive: Token) {
        let Mode::Outline(tables, includes) = &mut self.mode else { return };
        let file = tables.sources.file(id);
        let identity = (!includes.once.is_empty()).then(|| includes.identity(&file.path));
        if identity.is_some_and(|identity| includes.once.contains(&identity)) {
            return;
        }
        includes.count += 1;
        if includes.count > MAX_INCLUDES {
            return self.stop_at_limit(directive, MAX_INCLUDES, "includes");
        }
        if self.outer_files.len() >= MAX_DEPTH {
            return self.stop_at_limit(directive, MAX_DEPTH, "levels of `#include`");
        }
        let is_repeat = !includes.entered.insert(id);
        let inner =
            OpenFile { folder, is_repeat, ..OpenFile::new(&tables.sources, id, file.code()) };
        self.outer_files.push(std::mem::replace(&mut self.file, inner));
    }

    /// The file, and which of the include folders has it.
    fn find(
        &mut self,
        name: &HeaderName,
        at: Loc,
        is_next: bool,
    ) -> Option<(FileId, Option<usize>)> {
        let Mode::Outline(tables, includes) = &mut self.mode else { return None };
        let settings = self.settings;
        if name.is_quoted && !is_next {
            let beside = tables.sources.file(self.file.id).path.with_file_name("").join(&name.path);
            if let Some(id) = includes.open(beside, at, &mut tables.sources) {
                return Some((id, None));
            }
        }
        let first = match self.file.folder {
            Some(own) if is_next => own + 1,
            _ if name.is_quoted => 0,
            _ => settings.quote_dirs.len(),
        };
        if name.path.is_absolute() {
            return Some((includes.open(name.path.clone(), at, &mut tables.sources)?, None));
        }
        let mut folders =
            settings.quote_dirs.iter().chain(&settings.include_dirs).enumerate().skip(first);
        folders.find_map(|(index, folder)| {
            Some((includes.open(folder.join(&name.path), at, &mut tables.sources)?, Some(index)))
        })
    }

    pub(super) fn has_include(&mut self, operand: &[Token], is_next: bool) -> bool {
        let Some(first) = operand.first().filter(|it| it.kind != Kind::End) else { return false };
        let Some(name) = HeaderName::of_tokens(operand) else {
            self.error(*first, "`__has_include` needs a name in quotes, or in `<` and `>`");
            return false;
        };
        self.find(&name, first.site(&self.expansions).start, is_next).is_some()
    }

    /// `#pragma once`
    pub(super) fn include_only_once(&mut self) {
        if let Mode::Outline(tables, includes) = &mut self.mode {
            let identity = includes.identity(&tables.sources.file(self.file.id).path);
            includes.once.insert(identity);
        }
    }

    #[cold]
    pub(super) fn note_second_reading(&mut self) {
        self.file.is_repeat = false;
        if let Mode::Outline(tables, _) = &mut self.mode {
            tables.sources.note_second_reading(self.file.id);
        }
    }
}
