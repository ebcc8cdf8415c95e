//! The preprocessor of C99, with the GNU and clang extensions that kernels use.
//!
//! It runs in two ways. For the outline it reads whole files, and fills the [`Tables`]. For one body
//! that the outline passed over, it only reads them, as they stood at that point.

mod bookmark;
mod condition;
mod directives;
mod expand;
mod includes;
mod macros;
mod pragmas;
mod predefined;
mod print;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use self::bookmark::Bookmark;
pub use self::includes::FileLog;
pub use self::macros::Macro;
pub use self::pragmas::{PragmaHistory, PragmaState};
pub use self::print::print_preprocessed;

use self::directives::Conditional;
use self::includes::Includes;
use super::files::FileReader;
use super::history::{History, Moment};
use super::messages::{self, Warning, WarningLevels};
use super::settings::Settings;
use super::text::skim::Stretch;
use super::text::{
    Expansion, File, FileId, Keyword, Kind, Lexer, Loc, Marks, Name, Sources, Token,
};
use crate::diagnostic::Diagnostic;

/// `None` where a macro was undefined.
pub type Macros = History<Option<Arc<Macro>>>;

/// The macros as they stand at one point.
#[derive(Clone, Copy)]
pub struct DefinedMacros<'a> {
    pub history: &'a Macros,
    pub moment: Moment,
}

impl DefinedMacros<'_> {
    /// In the order of their definitions, and perhaps several times.
    pub fn names(self) -> impl Iterator<Item = Name> {
        let is_defined =
            move |&name: &Name| matches!(self.history.get(name, self.moment), Some(Some(_)));
        self.history.names(self.moment).filter(is_defined)
    }
}

/// What the outline's run leaves for those of the bodies.
#[derive(Clone, Default)]
pub struct Tables {
    pub sources: Sources,
    pub macros: Macros,
}

enum Mode<'a> {
    Outline(Box<Tables>, Box<Includes<'a>>),
    Body {
        sources: &'a Sources,
        macros: &'a Macros,
        moment: Moment,
        /// Each word that was looked up, or that the parser will look up.
        words: FxHashSet<Name>,
    },
}

pub struct Preprocessor<'a> {
    settings: &'a Settings,
    mode: Mode<'a>,
    /// The innermost file, and those that include it.
    file: OpenFile,
    outer_files: Vec<OpenFile>,
    /// Tokens that come before the file's next, last first.
    pending: Vec<Token>,
    /// The macros whose expansions are among those.
    active: Vec<Name>,
    /// How deep the expansion of arguments is nested.
    argument_depth: usize,
    /// How deep the operands of `_Pragma` and the like are nested.
    operand_depth: usize,
    error_count: usize,
    /// How many more tokens macros may make.
    fuel: usize,
    /// Buffers to use again.
    spare: Vec<Vec<Token>>,
    counter: u32,
    /// Whether some macro could hide where a body ends, or change what follows it.
    has_unruly_macro: bool,
    /// After an error that makes the rest meaningless.
    has_stopped: bool,
    pragma_stacks: pragmas::Stacks,
    /// Whether the tokens are printed, to be compiled later. The pragmas must then be among them.
    keeps_pragmas: bool,
    /// Whether a pragma has been met that no history has been told of.
    has_new_pragma: bool,
    pub pragmas: PragmaState,
    pub expansions: Vec<Expansion>,
    pub messages: Vec<Diagnostic>,
    /// Whether `__LINE__` or `__FILE__` was used.
    pub is_positional: bool,
}

#[derive(Clone)]
struct OpenFile {
    id: FileId,
    lexer: Lexer,
    conditionals: Vec<Conditional>,
    /// Which of the include folders it was found in.
    folder: Option<usize>,
    /// For a system header, which has none: the warnings of the file that includes it.
    warnings_outside: Option<WarningLevels>,
    /// Whether it has been included before.
    is_repeat: bool,
    /// Whether it is yet to be noted that tokens were taken from it a second time.
    is_repeat_unnoted: bool,
}

impl OpenFile {
    fn new(sources: &Sources, id: FileId, range: Range<usize>) -> OpenFile {
        let lexer = Lexer::new(sources.file(id).text.clone(), sources.start(id), range);
        OpenFile {
            id,
            lexer,
            conditionals: Vec::new(),
            folder: None,
            warnings_outside: None,
            is_repeat: false,
            is_repeat_unnoted: false,
        }
    }
}

/// The most tokens that macros may make for one declaration or one body, and how many more for each
/// token of its own. So long code is never refused, and a short bomb soon is.
const MAX_EXPANDED_TOKENS: usize = 1 << 22;
const EXPANDED_PER_TOKEN: usize = 256;
/// A few macros can repeat one mistake without end.
pub const MAX_ERRORS: usize = 1000;

impl<'a> Preprocessor<'a> {
    /// Starts at the predefined macros, which the `main` file follows. `None` if that is too large.
    pub fn of_file(
        main: Arc<File>,
        settings: &'a Settings,
        files: &'a FileReader<'a>,
    ) -> Option<Self> {
        let mut tables = Tables::default();
        let prelude = Arc::new(predefined::prelude(settings));
        let ids = [tables.sources.add(prelude, None)?, tables.sources.add(main, None)?];
        let [prelude, main] =
            ids.map(|id| OpenFile::new(&tables.sources, id, tables.sources.file(id).code()));
        macros::define_special(&mut tables.macros);
        let includes = Includes::new(files, tables.sources.file(main.id).path.clone());
        let mode = Mode::Outline(tables.into(), includes.into());
        let mut preprocessor =
            Preprocessor::new(settings, mode, prelude, PragmaState::new(settings));
        preprocessor.outer_files.push(main);
        Some(preprocessor)
    }

    /// For the text of a body that [`skip_body`](Preprocessor::skip_body) passed over.
    pub fn of_body(
        text: Range<Loc>,
        settings: &'a Settings,
        sources: &'a Sources,
        macros: &'a Macros,
        moment: Moment,
        pragmas: PragmaState,
    ) -> Self {
        let (id, start) = sources.split(text.start);
        let file =
            OpenFile::new(sources, id, start..start + text.end.relative_to(text.start) as usize);
        let mode = Mode::Body { sources, macros, moment, words: FxHashSet::default() };
        Preprocessor::new(settings, mode, file, pragmas)
    }

    fn new(settings: &'a Settings, mode: Mode<'a>, file: OpenFile, pragmas: PragmaState) -> Self {
        Preprocessor {
            settings,
            has_new_pragma: false,
            mode,
            file,
            outer_files: Vec::new(),
            pending: Vec::new(),
            active: Vec::new(),
            argument_depth: 0,
            operand_depth: 0,
            error_count: 0,
            fuel: MAX_EXPANDED_TOKENS,
            spare: Vec::new(),
            counter: 0,
            has_unruly_macro: false,
            has_stopped: false,
            pragma_stacks: pragmas::Stacks::default(),
            keeps_pragmas: false,
            pragmas,
            expansions: Vec::new(),
            messages: Vec::new(),
            is_positional: false,
        }
    }

    /// The next token, with directives obeyed and macros expanded.
    #[inline]
    pub fn next(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            if token.kind != Kind::Word || token.marks.contains(Marks::PAINTED) {
                return token;
            }
            let unexpanded = match self.mode {
                // All threads use these macros, so counting references to them would be slow.
                Mode::Body { macros, moment, ref mut words, .. } => {
                    words.insert(token.name);
                    let Some(Some(definition)) = macros.get(token.name, moment) else {
                        return token;
                    };
                    self.expand(token, definition)
                }
                Mode::Outline(..) => {
                    let Some(definition) = self.macro_named(token.name).cloned() else {
                        return token;
                    };
                    self.expand(token, &definition)
                }
            };
            if let Some(token) = unexpanded {
                return token;
            }
        }
    }

    /// As [`next`](Preprocessor::next), where a word is a keyword only from its version of the language on.
    #[inline]
    pub fn next_for_parser(&mut self) -> Token {
        let mut token = self.next();
        if token.keyword == Keyword::Pipe && self.settings.rules.version < (2, 0) {
            token.keyword = Keyword::None;
        }
        token
    }

    pub fn prelude_end(&self) -> Loc {
        self.file.lexer.loc(self.file.lexer.text().len()) + 1
    }

    #[inline]
    fn next_unexpanded(&mut self) -> Token {
        loop {
            match self.pending.pop() {
                Some(token) if token.kind == Kind::ExpansionEnd => _ = self.active.pop(),
                Some(token) => return token,
                None => {
                    let token = self.file.lexer.next();
                    match token.kind {
                        Kind::Hash if token.marks.contains(Marks::STARTS_LINE) => {
                            self.directive(token)
                        }
                        Kind::End if !self.file.lexer.is_in_directive && self.close_file() => {}
                        _ => {
                            if self.file.is_repeat_unnoted && !self.file.lexer.is_in_directive {
                                self.note_second_reading();
                            }
                            self.fuel = self.fuel.saturating_add(EXPANDED_PER_TOKEN);
                            return token;
                        }
                    }
                }
            }
        }
    }

    #[inline]
    fn macro_named(&mut self, name: Name) -> Option<&Arc<Macro>> {
        match &mut self.mode {
            Mode::Outline(tables, _) => tables.macros.get(name, Moment::NOW)?.as_ref(),
            Mode::Body { macros, moment, words, .. } => {
                words.insert(name);
                macros.get(name, *moment)?.as_ref()
            }
        }
    }

    fn sources(&self) -> &Sources {
        match &self.mode {
            Mode::Outline(tables, _) => &tables.sources,
            Mode::Body { sources, .. } => sources,
        }
    }

    /// At the end of a file. Returns whether another goes on.
    fn close_file(&mut self) -> bool {
        if let Some(start) = self.file.lexer.open_comment.take() {
            let message =
                messages::error(Loc::place(start..start + 2), "this comment is never closed");
            self.report(message);
        }
        if let Some(open) = std::mem::take(&mut self.file.conditionals).pop() {
            self.error(open.directive, format!("this `#{}` has no `#endif`", open.directive.name));
        }
        if let Mode::Outline(_, includes) = &mut self.mode
            && self.file.is_repeat
        {
            includes.included.repeated_tokens += std::mem::take(&mut self.file.lexer.count);
        }
        if let Some(warnings) = self.file.warnings_outside {
            self.pragmas.warnings = warnings;
        }
        let Some(outer) = self.outer_files.pop() else { return false };
        self.file = outer;
        true
    }

    /// Passes over the body that this `{` opens, which was the last token, if it can be preprocessed
    /// later. Returns its text, braces included.
    pub fn skip_body(&mut self, brace: Token) -> Option<Range<Loc>> {
        let lexer = &self.file.lexer;
        let is_just_read = self.pending.is_empty() && lexer.loc(lexer.position) == brace.loc + 1;
        if self.has_unruly_macro || brace.expansion != 0 || !is_just_read {
            return None;
        }
        let end = self.end_of(Stretch::Body(lexer.position))?;
        self.file.lexer.position = end;
        Some(brace.loc..self.file.lexer.loc(end))
    }

    /// In the innermost file.
    fn end_of(&self, stretch: Stretch) -> Option<usize> {
        match &self.mode {
            Mode::Outline(tables, _) => tables.sources.file(self.file.id).end_of(stretch),
            Mode::Body { .. } => stretch.end(self.file.lexer.text()),
        }
    }

    /// Gives the next declaration a budget of its own, unless the last one's macro makes it too.
    pub fn start_declaration(&mut self) {
        if self.pending.iter().rev().all(|token| token.kind == Kind::ExpansionEnd) {
            self.fuel = MAX_EXPANDED_TOKENS;
        }
    }

    pub fn moment(&self) -> Moment {
        match &self.mode {
            Mode::Outline(tables, _) => tables.macros.moment(),
            Mode::Body { moment, .. } => *moment,
        }
    }

    pub fn macros(&self) -> DefinedMacros<'_> {
        let history = match &self.mode {
            Mode::Outline(tables, _) => &tables.macros,
            Mode::Body { macros, .. } => macros,
        };
        DefinedMacros { history, moment: self.moment() }
    }

    pub fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    /// What the outline's run has gathered.
    pub fn take_tables(&mut self) -> (Tables, FileLog) {
        match &mut self.mode {
            Mode::Outline(tables, includes) => {
                (std::mem::take(tables), std::mem::take(&mut includes.included.log))
            }
            Mode::Body { .. } => Default::default(),
        }
    }

    /// The words that a body's run has met.
    pub fn take_words(&mut self) -> FxHashSet<Name> {
        match &mut self.mode {
            Mode::Outline(..) => FxHashSet::default(),
            Mode::Body { words, .. } => std::mem::take(words),
        }
    }

    fn report(&mut self, message: Diagnostic) {
        if !self.has_stopped {
            self.messages.push(message);
        }
    }

    fn error(&mut self, token: Token, text: impl Into<String>) {
        let message = messages::error(Loc::place(token.site(&self.expansions)), text);
        self.report(token.explain(message, &self.expansions));
        self.error_count += 1;
        if self.error_count > MAX_ERRORS {
            self.stop_at_limit(token, MAX_ERRORS, "errors");
        }
    }

    fn unsupported(&mut self, token: Token, what: &str) {
        let place = Loc::place(token.site(&self.expansions));
        self.report(messages::unsupported(place, what));
    }

    fn warn(&mut self, warning: Warning, token: Token, text: impl Into<String>) {
        let place = Loc::place(token.site(&self.expansions));
        if let Some(message) = self.pragmas.warnings.message(warning, place, text.into()) {
            self.report(message);
        }
    }

    /// Reports an error, and gives no more tokens.
    fn stop(&mut self, message: Diagnostic) {
        self.report(message);
        self.has_stopped = true;
        self.outer_files.clear();
        self.pending.retain(|token| matches!(token.kind, Kind::End | Kind::ExpansionEnd));
        self.file.lexer.position = self.file.lexer.text().len();
    }

    pub fn stop_at_limit(&mut self, token: Token, limit: usize, what: &str) {
        self.stop(messages::past_limit(Loc::place(token.site(&self.expansions)), limit, what));
    }
}
