//! Finds the other errors of a function, after the first has ended its parse.

use rustc_hash::FxHashSet;

use super::body::{BodyParser, ForwardUse};
use super::*;

/// More are likely to have one cause.
const MAX_ERRORS: usize = 20;

impl BodyParser<'_, '_> {
    /// Adds the errors that follow the first. The body's `{` stands at `body_start`.
    pub fn recover(&mut self, body_start: usize) {
        self.parse_later_lines();
        self.report_undefined_names(body_start);
    }

    /// Parses by itself each later line that looks like an instruction.
    fn parse_later_lines(&mut self) {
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
                // The name, and the `=`.
                self.advance();
                self.advance();
            }
            self.operands.clear();
            self.nesting = 0;
            if let Err(error) = self.instruction() {
                errors.push(*error);
            }
            errors.append(&mut self.errors);
        }
        self.errors = errors;
    }

    /// Reports the uses so far of names that the function defines nowhere.
    fn report_undefined_names(&mut self, body_start: usize) {
        let text = self.lexer.text;
        let tokens: Vec<Token> = Lexer::new(text, body_start..text.len()).collect();
        // Without its closing brace, the rest of the function may just be missing.
        if tokens.last().is_none_or(|last| last.kind != Kind::Mark(b'}')) {
            return;
        }
        let is_definition = |pair: &&[Token]| {
            pair[0].kind == Kind::Label
                || pair[0].kind == Kind::Local && pair[1].kind == Kind::Mark(b'=')
        };
        let definitions = tokens.windows(2).filter(is_definition);
        let defined: FxHashSet<_> = definitions.filter_map(|pair| self.name_in(pair[0])).collect();
        let mut errors = Vec::new();
        for &ForwardUse { token, .. } in &self.forward {
            if self.name_in(token).is_some_and(|name| !defined.contains(&name)) {
                errors.push(undefined(text, token.span()));
            }
        }
        self.errors.extend(errors);
    }
}
