//! `-E`: the preprocessor's tokens as text, which compiles as the source does.
//!
//! Each token keeps its line, through line markers such as `# 7 "a.h"` where need be.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Preprocessor;
use crate::diagnostic::{Place, Report};
use crate::front::opencl::files::{FileReader, Files, FoundFiles};
use crate::front::opencl::messages;
use crate::front::opencl::reporter::{Reporter, text_of_bytes};
use crate::front::opencl::settings::Settings;
use crate::front::opencl::text::{File, Kind, Loc, Marks, Name, Sources, Token};

/// A gap of more lines is bridged by a marker.
const MOST_BLANK_LINES: u32 = 8;
/// Macros have a budget for each declaration, which says nothing of how many of those there are.
const MAX_BYTES: usize = 1 << 30;

#[derive(Default)]
pub struct Printed {
    pub text: Vec<u8>,
    pub reports: Vec<Report>,
    /// Each path that was tried, with what was read there.
    pub files: Vec<(PathBuf, Option<Arc<Vec<u8>>>)>,
}

pub fn print_preprocessed(
    path: &Path,
    source: Arc<Vec<u8>>,
    settings: &Settings,
    files: &dyn Files,
) -> Printed {
    let files = FileReader::new(files, FoundFiles::default(), None);
    let main = files.main(path, source);
    let Some(mut preprocessor) = Preprocessor::of_file(main, settings, &files) else {
        let error = messages::past_limit(Place::Module, Sources::MAX_BYTES, "bytes of source");
        let reports = vec![error.map_places(|_| Default::default())];
        return Printed { reports, ..Printed::default() };
    };
    let prelude_end = preprocessor.prelude_end();
    let page = preprocessor.print(path, prelude_end);
    let text = [undefining(&page.words, path, settings, &files), page.text].concat();

    let (tables, log) = preprocessor.take_tables();
    let reporter = Reporter { sources: &tables.sources, prelude_end };
    let contents = |id| tables.sources.file(id).bytes.clone();
    Printed {
        text,
        reports: reporter.reports(preprocessor.messages, &text_of_bytes),
        files: log.tried.into_iter().map(|(path, id)| (path, id.map(contents))).collect(),
    }
}

/// An `#undef` for each of the `words` that is a predefined macro. The source has taken that word for
/// its own use, and compiling the text must not expand it.
fn undefining(
    words: &FxHashSet<Name>,
    path: &Path,
    settings: &Settings,
    files: &FileReader,
) -> Vec<u8> {
    let nothing = Arc::new(File::new(path.to_owned(), Arc::default()));
    let settings = Settings { forced_includes: Vec::new(), ..settings.clone() };
    let Some(mut predefined) = Preprocessor::of_file(nothing, &settings, files) else {
        return Vec::new();
    };
    while predefined.next().kind != Kind::End {}
    let is_macro = |word: &Name| predefined.macro_named(*word).is_some();
    let mut names: Vec<&[u8]> = words.iter().copied().filter(is_macro).map(Name::bytes).collect();
    names.sort_unstable();
    names.into_iter().flat_map(|name| [b"#undef ", name, b"\n"].concat()).collect()
}

impl Preprocessor<'_> {
    fn print(&mut self, path: &Path, prelude_end: Loc) -> Page {
        self.keeps_pragmas = true;
        let mut page = Page::default();
        page.mark(path, 1);
        let mut is_in_pragma = false;
        loop {
            let token = self.next();
            let site = token.site(&self.expansions).start;
            match token.kind {
                Kind::End => break,
                _ if site < prelude_end => {}
                Kind::PragmaEnd => {
                    page.end_line();
                    is_in_pragma = false;
                }
                _ if is_in_pragma => page.write(token),
                Kind::Pragma => {
                    page.end_line();
                    page.go_to(self.sources(), site, true);
                    page.text.extend(b"#pragma ");
                    page.write(token);
                    is_in_pragma = true;
                }
                _ => {
                    let is_new_line =
                        token.expansion == 0 && token.marks.contains(Marks::STARTS_LINE);
                    page.go_to(self.sources(), site, is_new_line);
                    page.write(token);
                    if token.kind == Kind::Word {
                        page.words.insert(token.name);
                    }
                }
            }
            if matches!(token.kind, Kind::Semicolon | Kind::CloseBrace) {
                self.start_declaration();
            }
            if page.text.len() > MAX_BYTES {
                self.stop_at_limit(token, MAX_BYTES, "bytes of output");
            }
        }
        page.end_line();
        page
    }

    /// Puts a pragma among the tokens, unless the preprocessor alone obeys it.
    pub(super) fn keep_pragma(&mut self, start: Token, tokens: &[Token]) {
        let words: Vec<&[u8]> = tokens.iter().map(|token| token.bytes()).collect();
        match words[..] {
            [] | [b"once" | b"push_macro" | b"pop_macro" | b"message", ..] => {}
            [b"GCC", b"warning" | b"error", ..] => {}
            _ => self.pass_on(start, tokens),
        }
    }
}

/// The text so far, and the line of the source that its last line stands for.
#[derive(Default)]
struct Page {
    text: Vec<u8>,
    path: PathBuf,
    line: u32,
    /// The last token, if it is on the last line.
    last: Option<Token>,
    /// Those outside pragmas.
    words: FxHashSet<Name>,
}

impl Page {
    /// Moves on to the line of `site`. The rest of a macro's expansion may follow an argument from a
    /// later line, so going back needs `is_new_line`.
    fn go_to(&mut self, sources: &Sources, site: Loc, is_new_line: bool) {
        let at = sources.presumed(site);
        let goes_back = at.line < self.line && (is_new_line || self.last.is_none());
        let is_far = at.line.saturating_sub(self.line) > MOST_BLANK_LINES;
        if at.path.as_os_str() != self.path.as_os_str() || goes_back || is_far {
            self.mark(at.path, at.line);
        }
        while self.line < at.line {
            self.new_line();
        }
        if self.last.is_none() && is_new_line {
            self.text.extend(std::iter::repeat_n(b' ', at.column.min(80) as usize - 1));
        }
    }

    fn mark(&mut self, path: &Path, line: u32) {
        self.end_line();
        _ = write!(self.text, "# {line} \"");
        for &byte in path.as_os_str().as_encoded_bytes() {
            match byte {
                b'"' | b'\\' => self.text.extend([b'\\', byte]),
                // `?` could start a trigraph.
                ..b' ' | b'?' => _ = write!(self.text, "\\{byte:03o}"),
                _ => self.text.push(byte),
            }
        }
        self.text.extend(b"\"\n");
        self.path = path.to_owned();
        self.line = line;
    }

    fn end_line(&mut self) {
        if self.last.is_some() {
            self.new_line();
        }
    }

    fn new_line(&mut self) {
        self.text.push(b'\n');
        self.line = self.line.saturating_add(1);
        self.last = None;
    }

    fn write(&mut self, token: Token) {
        let is_spaced = token.marks.intersects(Marks::FOLLOWS_SPACE | Marks::STARTS_LINE);
        if self.last.is_some_and(|last| is_spaced || could_join(last, token)) {
            self.text.push(b' ');
        }
        self.text.extend(token.bytes());
        self.last = Some(token);
    }
}

/// Whether two tokens might be read as others if nothing parted them.
fn could_join(first: Token, second: Token) -> bool {
    let (Some(&end), Some(&start)) = (first.bytes().last(), second.bytes().first()) else {
        return false;
    };
    let is_in_operator = |byte: u8| b"+-*/%<>=&|^!#:.?".contains(&byte);
    match (first.kind, second.kind) {
        (Kind::Word | Kind::Number, Kind::Word | Kind::Number) => true,
        (Kind::Word, Kind::String | Kind::Character) => true,
        (Kind::Number, Kind::Dot | Kind::Ellipsis) | (Kind::Dot, Kind::Number) => true,
        // An exponent's sign is part of a number.
        (Kind::Number, _) => b"eEpP".contains(&end) && b"+-".contains(&start),
        _ => is_in_operator(end) && is_in_operator(start),
    }
}
