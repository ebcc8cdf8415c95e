//! `#pragma` and `_Pragma`.
//!
//! Most change the [`PragmaState`], which the checker finds in a [`PragmaHistory`]. Those that apply to a
//! statement or to a block go on to the parser, between a [`Kind::Pragma`] and a [`Kind::PragmaEnd`].

use std::sync::Arc;

use super::{Macro, Mode, Preprocessor};
use crate::front::opencl::messages::{Warning, WarningLevels};
use crate::front::opencl::settings::{Contraction, Settings};
use crate::front::opencl::text::literals::{self, Integer, Number};
use crate::front::opencl::text::{Kind, Lexer, Loc, Marks, Name, Token};

/// What the pragmas so far have set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PragmaState {
    /// Whether `half` may be computed with. No other extension needs its pragma.
    pub enables_half: bool,
    /// Whether `static` and `extern` need no OpenCL C 1.2, and there are `auto` and `register`.
    pub enables_storage_classes: bool,
    /// What `FP_CONTRACT DEFAULT` goes back to.
    pub default_contraction: Contraction,
    /// The most that a member of a struct is aligned to.
    pub pack: Option<u32>,
    pub warnings: WarningLevels,
}

impl PragmaState {
    pub fn new(settings: &Settings) -> PragmaState {
        PragmaState {
            enables_half: false,
            enables_storage_classes: false,
            default_contraction: settings.contraction,
            pack: None,
            warnings: settings.warnings,
        }
    }
}

/// The state at each token of a declaration or a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PragmaHistory {
    first: PragmaState,
    /// In order, each with the index of the first token that it holds for.
    changes: Vec<(u32, PragmaState)>,
}

impl PragmaHistory {
    pub fn new(first: PragmaState) -> PragmaHistory {
        PragmaHistory { first, changes: Vec::new() }
    }

    #[inline]
    pub fn at(&self, token: u32) -> &PragmaState {
        let earlier = &self.changes[..self.changes.partition_point(|&(start, _)| start <= token)];
        earlier.last().map_or(&self.first, |(_, state)| state)
    }

    /// That of the tokens from `start` on.
    pub fn since(&self, start: u32) -> PragmaHistory {
        let later = self.changes.iter().filter(|&&(token, _)| token > start);
        let changes = later.map(|&(token, state)| (token - start, state)).collect();
        PragmaHistory { first: *self.at(start), changes }
    }
}

/// What has been pushed and not yet popped.
#[derive(Clone, Default)]
pub(super) struct Stacks {
    /// Each may have a label.
    packs: Vec<(Option<Name>, Option<u32>)>,
    warnings: Vec<WarningLevels>,
    macros: Vec<(Name, Option<Arc<Macro>>)>,
}

impl Preprocessor<'_> {
    /// Adds the next token for the parser to a list, and the state there to its history.
    #[inline]
    pub fn read_into(&mut self, tokens: &mut Vec<Token>, history: &mut PragmaHistory) -> Token {
        let token = self.next_for_parser();
        if std::mem::take(&mut self.has_new_pragma) && *history.at(u32::MAX) != self.pragmas {
            history.changes.push((tokens.len() as u32, self.pragmas));
        }
        tokens.push(token);
        token
    }

    pub(super) fn pragma_directive(&mut self, hash: Token) {
        let tokens = self.rest_unexpanded();
        self.file.lexer.is_in_directive = false;
        self.pragma(hash, &tokens);
    }

    pub(super) fn pragma_operator(&mut self, call: Token) -> Option<Token> {
        // It takes effect where the argument lands, if it does.
        if self.argument_depth > 0 {
            return Some(call);
        }
        let text = match self.operand_of(call, true)[..] {
            [string] if string.kind == Kind::String => destringized(string.bytes()),
            _ => {
                self.error(call, "`_Pragma` needs a string");
                return None;
            }
        };
        let range = 0..text.len();
        let mut lexer = Lexer::new(Arc::new(text), Loc(0), range);
        let tokens = std::iter::repeat_with(|| lexer.next()).take_while(|it| it.kind != Kind::End);
        let tokens: Vec<Token> =
            tokens.map(|it| Token { marks: it.marks, ..call.replaced(it.kind, it.name) }).collect();
        self.pragma(call, &tokens);
        None
    }

    fn pragma(&mut self, start: Token, tokens: &[Token]) {
        if self.keeps_pragmas {
            self.keep_pragma(start, tokens);
        }
        self.has_new_pragma = true;
        let words: Vec<&[u8]> = tokens.iter().map(|token| token.bytes()).collect();
        match words[..] {
            [b"unroll" | b"nounroll", ..]
            | [b"clang", b"loop" | b"fp", ..]
            | [b"OPENCL" | b"STDC", b"FP_CONTRACT", ..]
                if !self.keeps_pragmas =>
            {
                self.pass_on(start, tokens)
            }
            [b"OPENCL", b"EXTENSION", _, b":", behaviour] => self.extension(tokens[2], behaviour),
            [b"OPENCL", b"EXTENSION", ..] => {
                let text = "expected `#pragma OPENCL EXTENSION NAME : enable` or `disable`";
                self.warn(Warning::IgnoredPragmas, tokens[1], text);
            }
            // A body that was passed over changes nothing for what follows it.
            [b"pack" | b"push_macro" | b"pop_macro", ..]
                if matches!(self.mode, Mode::Body { .. }) =>
            {
                self.unsupported(start, "this `_Pragma` in a function")
            }
            [b"once"] => self.include_only_once(),
            [b"pack", b"(", .., b")"] => self.pack(&tokens[2..tokens.len() - 1]),
            [b"clang" | b"GCC", b"diagnostic", ref rest @ ..] => self.diagnostic(rest),
            [b"push_macro", b"(", [b'"', name @ .., b'"'], b")"] => {
                let name = Name::new(name);
                let definition = self.macro_named(name).cloned();
                self.pragma_stacks.macros.push((name, definition));
            }
            [b"pop_macro", b"(", [b'"', name @ .., b'"'], b")"] => {
                let saved = &mut self.pragma_stacks.macros;
                if let Some(index) = saved.iter().rposition(|(known, _)| known.bytes() == name) {
                    let (name, definition) = saved.remove(index);
                    self.set_macro(name, definition);
                }
            }
            [b"message", ..] | [b"GCC", b"warning", ..] => {
                let text = self.strings_in(tokens);
                self.warn(Warning::PragmaMessage, tokens[0], text);
            }
            [b"GCC", b"error", ..] => {
                let text = self.strings_in(tokens);
                self.error(tokens[1], text);
            }
            _ => {}
        }
    }

    /// A word such as `OFF` stands for itself here, whatever is defined, unless the pragma takes numbers.
    pub(super) fn pass_on(&mut self, start: Token, tokens: &[Token]) {
        self.pending.push(start.replaced(Kind::PragmaEnd, Name::NONE));
        let words: Vec<&[u8]> = tokens.iter().map(|token| token.bytes()).collect();
        let expands = matches!(words[..], [b"unroll" | b"pack", ..] | [b"clang", b"loop", ..]);
        let paint = if expands { Marks::empty() } else { Marks::PAINTED };
        let painted = tokens[1..].iter().map(|it| Token { marks: it.marks | paint, ..*it });
        self.pending.extend(painted.rev());
        self.pending.push(tokens[0].replaced(Kind::Pragma, tokens[0].name));
    }

    fn expanded(&mut self, tokens: &[Token]) -> Vec<Token> {
        let Some(first) = tokens.first() else { return Vec::new() };
        self.pending.push(first.replaced(Kind::End, Name::NONE));
        self.pending.extend(tokens.iter().rev());
        self.argument_depth += 1;
        let mut expanded = Vec::new();
        self.read_to_end(&mut expanded);
        self.argument_depth -= 1;
        expanded
    }

    fn strings_in(&mut self, tokens: &[Token]) -> String {
        let strings = self.expanded(tokens).into_iter().filter(|token| token.kind == Kind::String);
        let bytes: Vec<u8> =
            strings.flat_map(|it| literals::unescaped(it.bytes()).unwrap_or_default()).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn extension(&mut self, name: Token, behaviour: &[u8]) {
        let is_offered = self.settings.rules.offers(&name.name.text());
        let enables = behaviour == b"enable";
        match name.bytes() {
            _ if !enables && behaviour != b"disable" => return,
            b"all" if enables => return,
            b"all" | b"cl_khr_fp16" => self.pragmas.enables_half = enables,
            b"cl_clang_storage_class_specifiers" => {
                return self.pragmas.enables_storage_classes = enables;
            }
            _ => {}
        }
        if enables && !is_offered {
            let text = format!("the device has no extension `{}`", name.name);
            self.warn(Warning::IgnoredPragmas, name, text);
        }
    }

    fn pack(&mut self, operands: &[Token]) {
        let operands = self.expanded(operands);
        let label = operands.iter().skip(1).find(|it| it.kind == Kind::Word).map(|it| it.name);
        match operands.first() {
            None => self.pragmas.pack = None,
            Some(first) if first.is_word("push") => {
                self.pragma_stacks.packs.push((label, self.pragmas.pack));
            }
            Some(&first) if first.is_word("pop") => self.pop_pack(first, label),
            _ => {}
        }
        let Some(&number) = operands.last().filter(|last| last.kind == Kind::Number) else {
            return;
        };
        match literals::number(number.bytes()) {
            Ok(Number::Integer(Integer { value: 0, .. })) => self.pragmas.pack = None,
            Ok(Number::Integer(Integer { value: bytes @ (1 | 2 | 4 | 8 | 16), .. })) => {
                self.pragmas.pack = Some(bytes as u32);
            }
            _ => self.warn(Warning::IgnoredPragmas, number, "`pack` takes 1, 2, 4, 8 or 16"),
        }
    }

    /// Goes back to the last `push`, or to the last with that label.
    fn pop_pack(&mut self, pop: Token, label: Option<Name>) {
        let stack = &mut self.pragma_stacks.packs;
        match stack.iter().rposition(|&(own, _)| label.is_none() || own == label) {
            Some(index) => {
                (_, self.pragmas.pack) = stack[index];
                stack.truncate(index);
            }
            None => self.warn(Warning::IgnoredPragmas, pop, "this `pop` has no `push`"),
        }
    }

    fn diagnostic(&mut self, words: &[&[u8]]) {
        let (levels, stack) = (&mut self.pragmas.warnings, &mut self.pragma_stacks.warnings);
        let (prefixes, flag): (&[&str], _) = match *words {
            [b"push"] => return stack.push(*levels),
            [b"pop"] => return *levels = stack.pop().unwrap_or(*levels),
            [b"ignored", flag] => (&["no-"], flag),
            [b"warning", flag] => (&["", "no-error="], flag),
            [b"error" | b"fatal", flag] => (&["error="], flag),
            _ => return,
        };
        if let [b'"', b'-', b'W', name @ .., b'"'] = flag {
            for prefix in prefixes {
                levels.apply(&format!("{prefix}{}", String::from_utf8_lossy(name)));
            }
        }
    }
}

/// The operand of `_Pragma`, without its quotation marks and the escapes that they called for.
fn destringized(literal: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    let mut bytes = literal[1..literal.len() - 1].iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        let escaped = bytes.next_if(|next| byte == b'\\' && matches!(next, b'\\' | b'"'));
        text.push(escaped.unwrap_or(byte));
    }
    text
}
