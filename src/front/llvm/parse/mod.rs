//! The parser for one top-level item: recursive descent, with one token of look-ahead.
//!
//! A [`Parser`] only reads the [`ModuleScope`], so items are parsed in parallel. It notes each
//! answer that it got there in its [`Lookups`], by which the reader later tells whether the parse
//! is still good. What an edit elsewhere may change, such as the numbers of metadata nodes, goes to
//! the [`Binding`] and stays out of the function.
//!
//! Each file adds the methods for one part of the grammar. `eat` takes a token if it is there, and
//! `expect` fails if it is not.

mod attribute_arguments;
mod attributes;
mod body;
mod calls;
mod constants;
mod debug_nodes;
mod debug_records;
mod errors;
mod globals;
mod instructions;
mod memory;
mod metadata;
mod preamble;
mod recovery;
mod scope;
mod types;

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use body::InstSpans;
pub use errors::*;
pub use preamble::Preamble;
pub use scope::{GlobalLookup, GroupLookup, Lookups, ModuleScope, NodeLookup, TypeLookup};

use super::lexer::{Kind, Lexer, Token};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// How deep types, constants and metadata may nest in place.
const MAX_NESTING: u32 = 256;

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// The spellings that an item uses, of those that tell versions of LLVM apart.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SyntaxUsed {
    pub debug_records: bool,
    pub debug_intrinsics: bool,
    pub splats: bool,
}

pub struct Parser<'a> {
    pub lexer: Lexer<'a>,
    token: Token,
    previous_end: usize,
    scope: &'a ModuleScope,
    nesting: u32,
    /// The global being parsed, which owns any new slot.
    owner: Symbol,
    /// Whether `!N` must already be defined.
    knows_nodes: bool,
    known_types: FxHashMap<&'a [u8], Type>,
    known_globals: FxHashMap<(&'a [u8], Type), Symbol>,
    known_groups: FxHashMap<u32, Attributes>,
    known_nodes: FxHashMap<u32, Md>,
    pub lookups: Lookups,
    pub binding: Binding,
    pub syntax_used: SyntaxUsed,
    /// Errors after which parsing could go on.
    pub errors: Vec<Diagnostic>,
}

/// The symbol for a name as spelled after its sigil. Numbers get a form that no name has.
pub fn symbol_of(spelling: &[u8]) -> Symbol {
    match spelling {
        [b'0'..=b'9', ..] => {
            let digits = String::from_utf8_lossy(spelling);
            Symbol::new(&format!("{CONTENT_MARK}{}", digits.trim_start_matches('0')))
        }
        _ => Symbol::from_ascii(&unquote(spelling)),
    }
}

/// A name or string without its quotes, and with the one spelling that the IR uses for it.
fn unquote(spelling: &[u8]) -> Cow<'_, [u8]> {
    let text = match spelling {
        [b'"', text @ .., b'"'] => text,
        text => text,
    };
    if text.iter().all(|byte| (b' '..=b'~').contains(byte) && *byte != b'\\') {
        return Cow::Borrowed(text);
    }
    Cow::Owned(escape(&unescape(text)).into_bytes())
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a [u8], span: Range<usize>, scope: &'a ModuleScope) -> Parser<'a> {
        let previous_end = span.start;
        let mut lexer = Lexer::new(text, span);
        Parser {
            token: lexer.next_token(),
            lexer,
            previous_end,
            scope,
            nesting: 0,
            owner: Symbol::new(""),
            knows_nodes: true,
            known_types: FxHashMap::default(),
            known_globals: FxHashMap::default(),
            known_groups: FxHashMap::default(),
            known_nodes: FxHashMap::default(),
            lookups: Lookups::default(),
            binding: Binding::default(),
            syntax_used: SyntaxUsed::default(),
            errors: Vec::new(),
        }
    }

    /// Parses the whole item with `parse`. On failure, the error joins the others.
    pub fn item<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let result = parse(self).and_then(|item| match self.token.kind {
            Kind::End => Ok(item),
            _ => Err(self.expected("the start of a definition or declaration")),
        });
        result.map_err(|error| self.errors.push(*error)).ok()
    }

    /// Moves on to another item of `text`, and keeps what was looked up.
    pub fn restart(&mut self, text: &'a [u8], span: Range<usize>) {
        self.previous_end = span.start;
        self.nesting = 0;
        self.lexer = Lexer::new(text, span);
        self.token = self.lexer.next_token();
    }

    fn target(&self) -> &'a Target {
        &self.scope.module.target
    }

    #[inline]
    fn advance(&mut self) {
        self.previous_end = self.token.end;
        self.token = self.lexer.next_token();
    }

    fn peek(&self) -> Token {
        self.lexer.clone().next_token()
    }

    #[inline(always)]
    fn text(&self) -> &'a [u8] {
        &self.lexer.text[self.token.start..self.token.end]
    }

    /// The current token if it is a word; otherwise nothing.
    #[inline(always)]
    fn word(&self) -> &'a [u8] {
        if self.token.kind == Kind::Word { self.text() } else { &[] }
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: usize) -> Range<usize> {
        start..self.previous_end.max(start)
    }

    #[inline(always)]
    fn is(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    #[inline(always)]
    fn eat(&mut self, mark: u8) -> bool {
        let found = self.is(mark);
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == word.as_bytes();
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected_text(&[mark])) }
    }

    #[inline(always)]
    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_text(word.as_bytes())) }
    }

    /// Takes a token of that kind, and returns its text.
    fn take(&mut self, kind: Kind, what: &str) -> Parsed<&'a [u8]> {
        if self.token.kind != kind {
            return Err(self.expected(what));
        }
        let text = self.text();
        self.advance();
        Ok(text)
    }

    /// Takes a word that `from_keyword` knows.
    #[inline]
    fn keyword<T>(&mut self, from_keyword: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let known = from_keyword(self.word())?;
        self.advance();
        Some(known)
    }

    /// Takes the current token, whatever it is, as a symbol.
    fn take_symbol(&mut self) -> Symbol {
        let symbol = Symbol::from_ascii(self.text());
        self.advance();
        symbol
    }

    #[inline]
    fn unsigned(&mut self, most: u64) -> Parsed<u64> {
        if self.token.kind != Kind::Int || self.text()[0] == b'-' {
            return Err(self.expected("a number that is not negative"));
        }
        let number = match self.token.number {
            super::lexer::TOO_LARGE => String::from_utf8_lossy(self.text()).parse().ok(),
            number => Some(number),
        };
        let number = number.filter(|&number| number <= most).ok_or_else(|| {
            self.error(LIMIT, self.token.span(), format!("this number may be at most {most}"))
        })?;
        self.advance();
        Ok(number)
    }

    /// The number of a `%12`, `!12` or `#12` token, which is taken.
    #[inline]
    fn id(&mut self) -> Parsed<u32> {
        let number = self.token.number;
        if number >= 1 << 31 {
            return Err(self.error(LIMIT, self.token.span(), "this number must be below 2^31"));
        }
        self.advance();
        Ok(number as u32)
    }

    fn string(&mut self) -> Parsed<String> {
        let text = self.take(Kind::String, "a string")?;
        Ok(String::from_utf8_lossy(&unquote(text)).into_owned())
    }

    fn string_symbol(&mut self) -> Parsed<Symbol> {
        Ok(Symbol::from_ascii(&unquote(self.take(Kind::String, "a string")?)))
    }

    /// Parses `element` for each member of a list, up to and including `close`.
    #[inline]
    fn list(&mut self, close: u8, mut element: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            element(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
            return Err(self.error(LIMIT, self.token.span(), message));
        }
        let result = parse(self);
        self.nesting -= 1;
        result
    }
}
