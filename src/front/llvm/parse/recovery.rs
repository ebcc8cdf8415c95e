//! Finds the other errors of a function, after the first has ended its parse.

use rustc_hash::FxHashSet;

use super::body::Body;
use super::*;

/// More are likely to have one cause.
const MAX_ERRORS: usize = 20;

impl Body<'_, '_> {
    /// Looks at each later line by itself, and for names that the function defines nowhere.
    pub fn recover(&mut self, body_start: usize) {
        let text = self.lexer.text;
        let starts_line = |at: usize| {
            text[..at].iter().rev().find(|&&byte| byte != b' ' && byte != b'\t') == Some(&b'\n')
        };
        let mut errors = std::mem::take(&mut self.errors);
        while self.token.kind != Kind::End && errors.len() < MAX_ERRORS {
            let has_result = matches!(self.token.kind, Kind::Local | Kind::LocalNumber)
                && self.peek().kind == Kind::Mark(b'=');
            let is_instruction = has_result
                || matches!(self.word(), b"store" | b"call" | b"tail" | b"br" | b"switch" | b"ret");
            if !(is_instruction && starts_line(self.token.start)) {
                self.advance();
                continue;
            }
            if has_result {
                (0..2).for_each(|_| self.advance());
            }
            self.operands.clear();
            self.nesting = 0;
            errors.extend(self.instruction().err().map(|error| *error));
            errors.append(&mut self.errors);
        }

        let tokens: Vec<Token> = Lexer::new(text, body_start..text.len()).collect();
        let is_definition = |pair: &&[Token]| {
            pair[0].kind == Kind::Label
                || pair[0].kind == Kind::Local && pair[1].kind == Kind::Mark(b'=')
        };
        let defined: FxHashSet<_> = tokens
            .windows(2)
            .filter(is_definition)
            .filter_map(|pair| self.name_in(pair[0]))
            .collect();
        // Without its closing brace, the rest of the function may just be missing.
        let is_whole = tokens.last().is_some_and(|last| last.kind == Kind::Mark(b'}'));
        for token in self.forward.iter().map(|forward| forward.token).filter(|_| is_whole) {
            if self.name_in(token).is_some_and(|name| !defined.contains(&name)) {
                errors.push(undefined(text, token.span()));
            }
        }
        self.errors = errors;
    }
}
