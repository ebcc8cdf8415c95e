//! Directives, and conditional compilation.

use super::expand::spelled;
use super::{Mode, Preprocessor};
use crate::front::opencl::check::nearest;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::skim::Stretch;
use crate::front::opencl::text::{Kind, LineMarker, Name, Token, literals};

/// Those that are suggested for an unknown one.
const DIRECTIVES: &str =
    "define undef include if ifdef ifndef elif else endif pragma error warning line";

/// An `#if` whose `#endif` is yet to come.
#[derive(Clone)]
pub(super) struct Conditional {
    pub directive: Token,
    has_taken_branch: bool,
    has_else: bool,
}

impl Preprocessor<'_> {
    /// Obeys the line that this `#` starts.
    pub(super) fn directive(&mut self, hash: Token) {
        // It may stand among the arguments of a macro, whose ends are not its own.
        let argument_depth = std::mem::take(&mut self.argument_depth);
        self.file.lexer.is_in_directive = true;
        let name = self.file.lexer.next();
        match name.bytes() {
            b"if" | b"ifdef" | b"ifndef" => {
                let open =
                    Conditional { directive: name, has_taken_branch: false, has_else: false };
                self.file.conditionals.push(open);
                self.branch(name);
            }
            b"elif" | b"elifdef" | b"elifndef" | b"else" => self.branch(name),
            b"endif" => {
                if self.file.conditionals.pop().is_none() {
                    self.error(name, "this `#endif` has no `#if`");
                }
                self.expect_end_of_directive(name);
            }
            b"include" | b"include_next" => self.include(name),
            b"pragma" => self.pragma_directive(hash),
            _ => {
                self.simple_directive(name);
                self.skip_rest_of_directive();
            }
        }
        self.argument_depth = argument_depth;
    }

    fn simple_directive(&mut self, name: Token) {
        match name.bytes() {
            b"" | b"ident" | b"sccs" => {}
            b"define" => _ = self.define(),
            b"undef" => {
                if let Some(undefined) = self.macro_name() {
                    self.set_macro(undefined.name, None);
                }
            }
            b"error" => {
                let text = self.rest_as_text();
                self.error(name, if text.is_empty() { "#error".into() } else { text });
            }
            b"warning" => {
                let text = self.rest_as_text();
                self.warn(Warning::Directive, name, text);
            }
            b"line" => {
                let number = self.next();
                self.line_marker(number);
            }
            _ if name.kind == Kind::Number => self.line_marker(name),
            _ => self.unknown_directive(name),
        }
    }

    fn unknown_directive(&mut self, name: Token) {
        let count = self.messages.len();
        self.error(name, format!("there is no directive {}", name.describe()));
        if name.kind == Kind::Word
            && let Some(meant) = nearest(name.name, DIRECTIVES.split(' ').map(Name::new))
            && let Some(message) = self.messages.get_mut(count)
        {
            *message = message.clone().help(format!("did you mean `#{meant}`?"));
        }
    }

    pub(super) fn rest_unexpanded(&mut self) -> Vec<Token> {
        let tokens = std::iter::repeat_with(|| self.next_unexpanded());
        tokens.take_while(|token| token.kind != Kind::End).collect()
    }

    fn rest_as_text(&mut self) -> String {
        let text = spelled(&self.rest_unexpanded(), |text, token| text.extend(token.bytes()));
        String::from_utf8_lossy(&text).into_owned()
    }

    pub(super) fn skip_rest_of_directive(&mut self) {
        while self.next_unexpanded().kind != Kind::End {}
        self.file.lexer.is_in_directive = false;
    }

    pub(super) fn expect_end_of_directive(&mut self, directive: Token) {
        let next = self.next_unexpanded();
        if next.kind != Kind::End {
            let text = format!("this is ignored at the end of `#{}`", directive.name);
            self.warn(Warning::ExtraTokens, next, text);
        }
        self.skip_rest_of_directive();
    }

    /// Enters the branch that a directive starts, or passes over it.
    fn branch(&mut self, directive: Token) {
        let is_else = directive.name == "else";
        let is_open = match self.file.conditionals.last_mut() {
            Some(open) if !open.has_else => {
                open.has_else = is_else;
                !open.has_taken_branch
            }
            Some(_) => {
                self.error(directive, format!("this `#{}` follows an `#else`", directive.name));
                false
            }
            None => {
                self.error(directive, format!("this `#{}` has no `#if`", directive.name));
                return self.skip_rest_of_directive();
            }
        };
        let is_taken = is_open && self.is_true(directive);
        if is_else || is_taken {
            self.expect_end_of_directive(directive);
        } else {
            self.skip_rest_of_directive();
        }
        match self.file.conditionals.last_mut() {
            Some(open) if is_taken => open.has_taken_branch = true,
            _ => {
                let end = self.end_of(Stretch::Branch(self.file.lexer.position));
                let lexer = &mut self.file.lexer;
                lexer.resume_at_directive(end.unwrap_or(lexer.text().len()));
            }
        }
    }

    fn is_true(&mut self, directive: Token) -> bool {
        let mut is_defined = || self.macro_name().map(|it| self.macro_named(it.name).is_some());
        match directive.bytes() {
            b"else" => true,
            b"ifdef" | b"elifdef" => is_defined() == Some(true),
            b"ifndef" | b"elifndef" => is_defined() == Some(false),
            _ => self.condition(),
        }
    }

    /// `#line NUMBER "FILE"`, from its number on.
    fn line_marker(&mut self, number: Token) {
        let Ok(line) = number.name.text().parse::<u32>() else {
            return self.error(number, "`#line` needs a number of a line");
        };
        let mut rest = Vec::new();
        let end = self.read_to_end(&mut rest);
        let path = match rest.first() {
            Some(name) if name.kind == Kind::String => {
                let bytes = literals::unescaped(name.bytes()).unwrap_or_default();
                Some(String::from_utf8_lossy(&bytes).into_owned().into())
            }
            Some(&other) => return self.error(other, "`#line` needs the name of a file in quotes"),
            None => None,
        };
        if let Mode::Outline(tables, _) = &mut self.mode {
            tables.sources.add_line_marker(LineMarker { loc: end.loc, line, path });
        }
    }
}
