//! `#include`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::spelled;
use super::{Mode, OpenFile, Preprocessor};
use crate::front::opencl::files::FileReader;
use crate::front::opencl::messages;
use crate::front::opencl::text::{File, FileId, Kind, Loc, Sources, Token};

const MAX_DEPTH: usize = 200;
/// Two headers that each include the other twice would otherwise never end.
const MAX_INCLUDES: usize = 100_000;
/// If those headers are long, even so many would take minutes.
const MAX_REPEATED_TOKENS: usize = 1 << 23;

/// Those of clang's that need no file. All that they have is predefined, but for `offsetof`.
const BUILT_IN_HEADERS: &[&str] =
    &["opencl-c.h", "opencl-c-base.h", "float.h", "stdbool.h", "stddef.h"];
const CLANGS_OTHER_HEADERS: &[&str] =
    &["iso646.h", "limits.h", "stdalign.h", "stdarg.h", "stdint.h", "stdnoreturn.h"];

/// All that was asked of the files.
#[derive(Clone, Default)]
pub struct FileLog {
    /// Each path that was tried, in order, and the file that it led to. The first is the main file.
    pub tried: Vec<(PathBuf, Option<FileId>)>,
    /// For `#pragma once`.
    pub identities: BTreeMap<PathBuf, PathBuf>,
}

impl FileLog {
    /// Today's version of each header that differs from the one in `sources`. `None` if the paths
    /// now lead to other files, or to none.
    pub fn changed_headers(
        &self,
        sources: &Sources,
        files: &FileReader,
    ) -> Option<Vec<(FileId, Arc<File>)>> {
        let mut changed = Vec::new();
        for (path, id) in self.tried.iter().skip(1) {
            match (*id, files.read(path)) {
                (None, None) => {}
                (Some(id), Some(now)) if sources.file(id).bytes == now.bytes => {}
                (Some(id), Some(now)) => changed.push((id, now)),
                _ => return None,
            }
        }
        // Which of several paths lead to one file may have changed without any text changing.
        if self.identities.iter().any(|(path, known)| files.identity(path) != *known) {
            return None;
        }
        Some(changed)
    }
}

pub(super) struct Includes<'a> {
    pub files: &'a FileReader<'a>,
    pub included: Included,
}

/// What the `#include`s so far have led to.
#[derive(Clone)]
pub(super) struct Included {
    pub log: FileLog,
    tried: FxHashMap<PathBuf, Option<FileId>>,
    /// The identities of the files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    entered: FxHashSet<FileId>,
    count: usize,
    /// How many tokens the headers have had, apart from the first time of each.
    pub repeated_tokens: usize,
    /// Whether one has led back to the main file.
    pub has_main_file: bool,
}

impl<'a> Includes<'a> {
    pub fn new(files: &'a FileReader<'a>, main_path: PathBuf) -> Includes<'a> {
        let log = FileLog { tried: vec![(main_path, Some(Sources::MAIN))], ..FileLog::default() };
        let included = Included {
            tried: log.tried.iter().cloned().collect(),
            log,
            once: FxHashSet::default(),
            entered: FxHashSet::from_iter([Sources::MAIN]),
            count: 0,
            repeated_tokens: 0,
            has_main_file: false,
        };
        Includes { files, included }
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        let identities = &mut self.included.log.identities;
        identities.entry(path.to_owned()).or_insert_with(|| self.files.identity(path)).clone()
    }

    fn open(&mut self, path: PathBuf, at: Loc, sources: &mut Sources) -> Option<FileId> {
        if let Some(&known) = self.included.tried.get(&path) {
            return known;
        }
        let id = self.files.read(&path).and_then(|file| sources.add(file, Some(at)));
        self.included.tried.insert(path.clone(), id);
        self.included.log.tried.push((path, id));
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

    fn is_among(&self, names: &[&str]) -> bool {
        self.path.to_str().is_some_and(|name| names.contains(&name))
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
            if name.is_among(&["stddef.h"]) {
                self.define_synonym("offsetof", "__builtin_offsetof", directive);
            } else if name.is_among(CLANGS_OTHER_HEADERS) {
                let header = format!("clang's header `{}`", name.path.display());
                self.stop(messages::unsupported(place, &header));
            } else if !name.is_among(BUILT_IN_HEADERS) {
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
        let identity = (!includes.included.once.is_empty()).then(|| includes.identity(&file.path));
        if identity.is_some_and(|identity| includes.included.once.contains(&identity)) {
            return;
        }
        includes.included.count += 1;
        if includes.included.count > MAX_INCLUDES {
            return self.stop_at_limit(directive, MAX_INCLUDES, "includes");
        }
        if includes.included.repeated_tokens > MAX_REPEATED_TOKENS {
            return self.stop_at_limit(
                directive,
                MAX_REPEATED_TOKENS,
                "tokens from repeated includes",
            );
        }
        if self.outer_files.len() >= MAX_DEPTH {
            return self.stop_at_limit(directive, MAX_DEPTH, "levels of `#include`");
        }
        includes.included.has_main_file |= id == Sources::MAIN;
        let is_repeat = !includes.included.entered.insert(id);
        let folder_count = self.settings.quote_dirs.len() + self.settings.include_dirs.len();
        let mut warnings_outside = None;
        if folder.is_some_and(|index| index >= folder_count - self.settings.system_dir_count) {
            warnings_outside = Some(self.pragmas.warnings);
            self.pragmas.warnings.silence();
        }
        let inner = OpenFile {
            warnings_outside,
            folder,
            is_repeat,
            is_repeat_unnoted: is_repeat,
            ..OpenFile::new(&tables.sources, id, file.code())
        };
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
            || name.is_among(BUILT_IN_HEADERS)
    }

    /// `#pragma once`
    pub(super) fn include_only_once(&mut self) {
        if let Mode::Outline(tables, includes) = &mut self.mode {
            let identity = includes.identity(&tables.sources.file(self.file.id).path);
            includes.included.once.insert(identity);
        }
    }

    #[cold]
    pub(super) fn note_second_reading(&mut self) {
        self.file.is_repeat_unnoted = false;
        if let Mode::Outline(tables, _) = &mut self.mode {
            tables.sources.note_second_reading(self.file.id);
        }
    }
}
