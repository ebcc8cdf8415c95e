//! Messages as data.
//!
//! A [`Diagnostic`] names what it is about in terms that survive edits elsewhere, so it can be
//! memoized. A [`Report`] is the same message with its places looked up in today's text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ir::{Function, InstId, Origin, Symbol, encoding};

/// The code of a fault in respin itself.
pub const INTERNAL_ERROR: &str = "internal-error";
/// The code of input that is past a stated limit.
pub const LIMIT: &str = "limit";

/// How grave a message is. Only an error fails a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    /// A remark that was asked for, or one of clang's.
    Note,
    /// The output is still made.
    Warning,
    /// There is no output.
    Error,
}

/// A message about something at `P`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message<P> {
    /// For a lint, this follows its level.
    pub severity: Severity,
    /// A stable name in kebab case.
    #[serde(deserialize_with = "encoding::word")]
    pub code: encoding::Word,
    /// The headline, without the place.
    pub message: String,
    /// What it is about.
    pub place: P,
    /// Other places that explain the message.
    pub related: Vec<(P, String)>,
    /// Lines to show below. Advice starts with `help: `.
    pub notes: Vec<String>,
    /// It is about a function that has no body, which may have been dropped for another error.
    pub(crate) blames_declaration: bool,
}

pub type Diagnostic = Message<Place>;
pub type Report = Message<Position>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    /// The input as a whole.
    Module,
    /// Bytes of the IR text. Only the reader knows these.
    Text(Range<usize>),
    /// A function's header, or a variable.
    Global(Symbol),
    /// An instruction of the input.
    Inst { function: Symbol, ordinal: u32 },
    /// `!number = ...`
    Node(u32),
    /// `!name = ...`
    NamedMetadata(Symbol),
}

impl Place {
    /// The instruction of the input that `inst` came from, or else its function.
    pub fn of(function: &Function, inst: InstId) -> Place {
        Place::at(function, function[inst].origin)
    }

    /// The instruction of the input that one of `function`'s origins stands for.
    pub fn at(function: &Function, origin: Origin) -> Place {
        let owner = function.origin_function(origin);
        if origin.ordinal >= Origin::FUNCTION_LINE.ordinal {
            return Place::Global(owner);
        }
        Place::Inst { function: owner, ordinal: origin.ordinal }
    }

    /// The function that holds the place, if that is an instruction.
    pub fn function(&self) -> Option<Symbol> {
        if let Place::Inst { function, .. } = self { Some(*function) } else { None }
    }
}

/// Where a [`Place`] is now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// Bytes of the IR text.
    pub ir: Option<Range<usize>>,
    /// What debug info or the front end says.
    pub source: Option<SourcePosition>,
    /// Where that really stands, if the front end is respin's own.
    pub text: Option<TextPosition>,
}

/// What `#line` may hide of a [`SourcePosition`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextPosition {
    pub file: std::path::PathBuf,
    pub line: u32,
    /// In bytes. 0 stands for the token there.
    pub length: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourcePosition {
    pub file: String,
    /// What `file` is relative to; may be empty.
    pub directory: String,
    /// From 1.
    pub line: u32,
    /// In bytes, from 1; 0 if only the line is known.
    pub column: u32,
}

impl<P> Message<P> {
    pub fn error(code: &'static str, place: P, message: impl Into<String>) -> Message<P> {
        let (message, related, notes) = (message.into(), Vec::new(), Vec::new());
        let (severity, blames_declaration) = (Severity::Error, false);
        Message { severity, code, message, place, related, notes, blames_declaration }
    }

    pub fn warning(code: &'static str, place: P, message: impl Into<String>) -> Message<P> {
        Message { severity: Severity::Warning, ..Message::error(code, place, message) }
    }

    pub fn remark(code: &'static str, place: P, message: impl Into<String>) -> Message<P> {
        Message { severity: Severity::Note, ..Message::error(code, place, message) }
    }

    pub fn related(mut self, place: P, label: impl Into<String>) -> Message<P> {
        self.related.push((place, label.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Message<P> {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl AsRef<str>) -> Message<P> {
        self.note(format!("help: {}", help.as_ref()))
    }

    /// Whether it fails the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn map_places<Q>(self, mut map: impl FnMut(P) -> Q) -> Message<Q> {
        let Message { severity, code, message, place, related, notes, blames_declaration } = self;
        let place = map(place);
        let related = related.into_iter().map(|(place, label)| (map(place), label)).collect();
        Message { severity, code, message, place, related, notes, blames_declaration }
    }
}
