//! The parser and the type checker, which are one pass from tokens to a [`Tree`].
//!
//! A mistake of meaning gives an expression of the error type, and checking goes on. A mistake of
//! syntax [abandons](Abandoned) the statement or the declaration, and the next one starts afresh.

mod assembly;
mod atomic_builtins;
mod attributes;
mod blocks;
mod builtin_calls;
mod calls;
mod contents;
mod conversions;
mod declarations;
mod declarators;
mod enqueue;
mod expressions;
mod folding;
mod formats;
mod functions;
mod gnu_builtins;
mod initializers;
mod jumps;
mod literals;
mod members;
mod operators;
mod overloads;
mod pipes;
mod pragmas;
mod predeclared;
mod restrictions;
mod scopes;
mod special_calls;
mod specifiers;
mod statements;
mod suspicions;
mod tags;
mod vectors;

pub use self::attributes::{KernelAttributes, is_known_attribute};
pub use self::builtin_calls::BuiltinCalls;
pub use self::functions::{Definition, FunctionHeader, Parameter};
pub use self::predeclared::predeclare;
pub use self::scopes::nearest;
pub use self::special_calls::is_special_builtin;

use self::functions::FunctionState;
use self::scopes::Scopes;
use super::environment::Environment;
use super::messages::{self, Warning};
use super::preprocess::{DefinedMacros, PragmaHistory, PragmaState};
use super::settings::{Contraction, Rules};
use super::text::{Keyword, Kind, Token, Tokens};
use super::tree::{Expr, ExprId, ExprKind, List, Span, TokenIndex, Tree};
use super::types::Ty;
use crate::diagnostic::{Diagnostic, Place};

/// A mistake of syntax has been reported.
pub struct Abandoned;

type Parsed<T = ()> = Result<T, Abandoned>;

/// Of brackets, blocks, declarators and unary operators.
const MAX_NESTING: usize = 256;

/// Checks one body, or some declarations outside functions.
pub struct Checker<'a> {
    tokens: Tokens<'a>,
    position: TokenIndex,
    /// The token at that position.
    token: Token,
    rules: &'a Rules,
    pragmas: &'a PragmaHistory,
    /// Only to suggest one for an unknown name.
    macros: DefinedMacros<'a>,
    scopes: Scopes,
    /// `None` outside a body.
    function: Option<FunctionState>,
    nesting: usize,
    /// Whether the initialiser of a static variable is being read.
    wants_constant: bool,
    /// The struct whose flexible array member the current initialiser may fill.
    extensible: Option<Ty>,
    /// How many copies of values the ranges among designators have made.
    repeated_values: u64,
    /// How many messages there were when the current statement or declaration began.
    earlier_messages: usize,
    pub environment: Environment<'a>,
    /// What the last pragma outside a function said.
    pub contraction: Contraction,
    pub tree: Tree,
    pub definitions: Vec<Definition>,
    /// What the prototypes among the declarations say of their kernels.
    pub kernel_attributes: Vec<(crate::ir::Symbol, KernelAttributes)>,
    pub messages: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    pub fn new(
        tokens: Tokens<'a>,
        environment: Environment<'a>,
        pragmas: &'a PragmaHistory,
        macros: DefinedMacros<'a>,
        contraction: Contraction,
    ) -> Checker<'a> {
        Checker {
            tokens,
            position: 0,
            token: tokens.list[0],
            rules: environment.rules(),
            pragmas,
            macros,
            scopes: Scopes::default(),
            function: None,
            nesting: 0,
            wants_constant: false,
            extensible: None,
            repeated_values: 0,
            earlier_messages: 0,
            environment,
            contraction,
            tree: Tree { exprs: Vec::with_capacity(tokens.list.len()), ..Tree::default() },
            definitions: Vec::new(),
            kernel_attributes: Vec::new(),
            messages: Vec::new(),
        }
    }

    /// Passes the current token, and returns its index. The end is never passed.
    #[inline]
    fn advance(&mut self) -> TokenIndex {
        let passed = self.position;
        self.move_to(passed + 1);
        passed
    }

    #[inline]
    fn move_to(&mut self, position: TokenIndex) {
        self.position = position.min(self.tokens.list.len() as u32 - 1);
        self.token = self.token_at(self.position);
    }

    /// The end, if the index is past it.
    #[inline]
    fn token_at(&self, index: TokenIndex) -> Token {
        let list = self.tokens.list;
        list[(index as usize).min(list.len() - 1)]
    }

    #[inline]
    fn next_token(&self) -> Token {
        self.token_at(self.position + 1)
    }

    /// What the pragmas say at the last token that was passed.
    #[inline]
    fn pragma_state(&self) -> &PragmaState {
        self.pragmas.at(self.previous())
    }

    /// The index of the last token that was passed.
    #[inline]
    fn previous(&self) -> TokenIndex {
        self.position.saturating_sub(1)
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let is_there = self.token.kind == kind;
        if is_there {
            self.advance();
        }
        is_there
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.token.keyword == keyword && self.eat(Kind::Word)
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parsed {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind, "")) }
    }

    /// The bracket after the last item of a list.
    #[inline]
    fn expect_end_of_list(&mut self, bracket: Kind) -> Parsed {
        if self.eat(bracket) { Ok(()) } else { Err(self.missing(bracket, "`,` or ")) }
    }

    /// `others` start the list of what was expected. For a closing bracket, it shows the opening one.
    #[cold]
    fn missing(&mut self, kind: Kind, others: &str) -> Abandoned {
        let count = self.messages.len();
        self.expected(&format!("{others}`{}`", kind.text()));
        let mut depth = 0;
        let open = self.tokens.list[..self.position as usize].iter().rposition(|token| {
            depth += token.kind.nesting();
            depth > 0
        });
        if let Some(open) = open.filter(|_| kind.nesting() < 0) {
            let place = self.place(Span::of(open as TokenIndex));
            if let Some(message) = self.messages.get_mut(count).filter(|it| it.place != place) {
                message.related.push((place, "it is opened here".into()));
            }
        }
        Abandoned
    }

    /// A missing `;` is blamed on what it should follow. Where a line ends, it is taken to be there.
    fn expect_semicolon(&mut self, after: &str) -> Parsed {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        if self.token.kind == Kind::Stray {
            return Err(self.expected("`;`"));
        }
        if self.has_erred() {
            return Err(Abandoned);
        }
        let text = format!("expected `;` after {after}, found {}", self.token.describe());
        self.error_at(self.previous(), text);
        let starts_line = self.token.marks.contains(super::text::Marks::STARTS_LINE);
        if starts_line || self.token.kind == Kind::CloseBrace || self.starts_type(self.token) {
            Ok(())
        } else {
            Err(Abandoned)
        }
    }

    fn expect_identifier(&mut self, what: &str) -> Parsed<TokenIndex> {
        if self.token.is_identifier() { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Abandoned {
        let found = self.token.describe();
        match (self.token.kind, self.token.keyword, self.token.bytes()) {
            _ if self.has_erred() => {}
            (_, Keyword::Unsupported, _) => self.unsupported(self.position, &found),
            (_, Keyword::Asm | Keyword::AutoType, _) => {
                self.unsupported(self.position, &format!("{found} in this place"))
            }
            (Kind::Stray, _, b"\"" | b"'") => {
                self.error_at(self.position, "nothing closes this quote")
            }
            _ => self.error_at(self.position, format!("expected {what}, found {found}")),
        }
        Abandoned
    }

    /// The index of the token that closes the bracket at `open`, or of the end.
    fn closing(&self, open: TokenIndex) -> TokenIndex {
        let mut depth = 0;
        let rest = self.tokens.list.get(open as usize..).unwrap_or_default();
        let length = rest.iter().position(|token| {
            depth += token.kind.nesting();
            depth <= 0
        });
        length.map_or(self.tokens.list.len() as u32 - 1, |length| open + length as u32)
    }

    /// Returns where it starts.
    #[inline]
    fn begin_statement(&mut self) -> TokenIndex {
        self.earlier_messages = self.messages.len();
        self.position
    }

    /// Whether the current statement has an error. A mistake of syntax then mostly follows from that.
    fn has_erred(&self) -> bool {
        self.messages[self.earlier_messages..].iter().any(Diagnostic::is_error)
    }

    /// After a mistake in the statement or declaration that began at `start`: goes to what follows it.
    fn recover(&mut self, start: TokenIndex) {
        let mistake = self.position;
        self.skip_statement(start);
        // It may have been meant to declare any of its new words.
        for index in start..self.position.max(mistake) {
            let token = self.token_at(index);
            if token.is_identifier() && self.look_up(token.name).is_none() {
                self.declare(token.name, scopes::UNDECLARED, self.tokens.site(index));
            }
        }
    }

    fn skip_statement(&mut self, start: TokenIndex) {
        let mistake = self.position;
        let is_mistyped_for = self.token_at(start + 1).kind == Kind::OpenParen
            && self.token_at(self.closing(start + 1) + 1).kind == Kind::OpenBrace;
        let is_for = self.token_at(start).keyword == Keyword::For || is_mistyped_for;
        self.move_to(start);
        let (mut braces, mut brackets) = (0, 0);
        loop {
            let is_past = self.position >= mistake;
            match self.token.kind {
                Kind::End => return,
                Kind::CloseBrace if braces == 0 && self.position > start => return,
                Kind::Semicolon if self.next_token().keyword == Keyword::Else => {}
                // As after `#define LENGTH 4;`.
                Kind::Semicolon
                    if brackets > 0
                        && self.next_token().kind.nesting() < 0
                        && self.token.expansion != 0 => {}
                Kind::Semicolon if braces <= 0 && is_past && !(is_for && brackets > 0) => break,
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace => {
                    braces -= 1;
                    let goes_on = !matches!(
                        self.next_token().kind,
                        Kind::Word | Kind::Pragma | Kind::CloseBrace
                    ) || self.next_token().keyword == Keyword::Else;
                    if braces <= 0 && is_past && !goes_on {
                        break;
                    }
                }
                kind => brackets += kind.nesting(),
            }
            self.advance();
        }
        self.advance();
    }

    /// Runs a step that may come back to itself.
    #[inline]
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep(MAX_NESTING));
        }
        self.nesting += 1;
        let result = step(self);
        self.nesting -= 1;
        result
    }

    /// Gives up on all the tokens that are left, as each level would only report the same.
    #[cold]
    fn too_deep(&mut self, limit: usize) -> Abandoned {
        let place = self.place(Span::of(self.position));
        self.messages.push(messages::past_limit(place, limit, "levels of nesting"));
        self.move_to(TokenIndex::MAX);
        Abandoned
    }

    #[inline]
    fn push(&mut self, kind: ExprKind, ty: Ty, span: Span, is_constant: bool) -> ExprId {
        self.push_expr(Expr { kind, ty, span, is_lvalue: false, is_constant })
    }

    #[inline]
    fn push_lvalue(&mut self, kind: ExprKind, ty: Ty, span: Span, is_constant: bool) -> ExprId {
        self.push_expr(Expr { kind, ty, span, is_lvalue: true, is_constant })
    }

    #[inline]
    fn push_expr(&mut self, expr: Expr) -> ExprId {
        self.tree.exprs.push(expr);
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    fn push_list(&mut self, exprs: &[ExprId]) -> List {
        let start = self.tree.lists.len() as u32;
        self.tree.lists.extend_from_slice(exprs);
        List { start, length: exprs.len() as u32 }
    }

    /// Stands for something that has had its error.
    fn poison(&mut self, span: Span) -> ExprId {
        self.push_lvalue(ExprKind::Error, Ty::ERROR, span, true)
    }

    /// From the start of an expression to the last token that was passed.
    #[inline]
    fn span_from(&self, first: ExprId, main: TokenIndex) -> Span {
        Span { first: self.tree[first].span.first, last: self.previous(), main }
    }

    fn place(&self, span: Span) -> Place {
        self.tokens.place(span.first, span.last)
    }

    /// Adds a message whose subject is that token, with the macros that made it.
    fn report(&mut self, message: Diagnostic, subject: TokenIndex) {
        // Each level of nesting misses its own bracket at the end, and a macro may repeat its mistake.
        let is_repeat = self.messages.last().is_some_and(|last| {
            last.is_error()
                && (last.place == message.place || self.token_at(subject).kind == Kind::End)
        });
        if !is_repeat {
            self.messages.push(self.token_at(subject).explain(message, self.tokens.expansions));
        }
    }

    fn message(&self, span: Span, text: impl Into<String>) -> Diagnostic {
        messages::error(self.place(span), text)
    }

    #[cold]
    fn error(&mut self, span: Span, text: impl Into<String>) -> ExprId {
        self.report(self.message(span, text), span.main);
        self.poison(span)
    }

    fn error_at(&mut self, token: TokenIndex, text: impl Into<String>) {
        self.error(Span::of(token), text);
    }

    fn unsupported(&mut self, token: TokenIndex, what: &str) {
        self.report(messages::unsupported(self.place(Span::of(token)), what), token);
    }

    #[cold]
    fn warn(&mut self, warning: Warning, span: Span, text: impl Into<String>) {
        let warnings = self.pragmas.at(span.main).warnings;
        if let Some(message) = warnings.message(warning, self.place(span), text.into()) {
            self.report(message, span.main);
        }
    }
}
