//! Expanding macros.
//!
//! An expansion goes back before the rest of the input, to be read again, with a token that marks its
//! end. Until that is passed the macro is active, and its name is painted wherever it is met.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::macros::{Form, Macro, Special};
use super::{MAX_EXPANDED_TOKENS, Mode, Preprocessor};
use crate::front::opencl::check::{is_known_attribute, is_special_builtin};
use crate::front::opencl::text::{Expansion, ExpansionId, Kind, Lexer, Loc, Marks, Name, Token};

const MAX_ARGUMENT_DEPTH: usize = 256;
const MAX_ACTIVE_MACROS: usize = 4096;
/// Each `#` and `##` may double the length of a token, and its text is kept for good.
const MAX_TOKEN_BYTES: usize = 1 << 20;

/// The arguments of one use of a macro.
struct Arguments {
    /// Each as it was written, and then each that has been expanded.
    tokens: Vec<Token>,
    written: SmallVec<[Range<usize>; 8]>,
    expanded: SmallVec<[Option<Range<usize>>; 8]>,
    /// Whether the variadic part is left out, with its comma too.
    omits_rest: bool,
}

impl Preprocessor<'_> {
    /// Returns the token to give instead, unless the expansion is to be read.
    pub(super) fn expand(&mut self, mut call: Token, definition: &Macro) -> Option<Token> {
        if self.active.contains(&call.name) {
            call.marks |= Marks::PAINTED;
            return Some(call);
        }
        let tokens = self.spare.pop().unwrap_or_default();
        let mut arguments = Arguments {
            tokens,
            written: SmallVec::new(),
            expanded: SmallVec::new(),
            omits_rest: false,
        };
        match definition.form {
            Form::Special(special) => return self.special(call, special),
            Form::Object => {}
            Form::Function { parameters, is_variadic } => {
                let next = self.next_unexpanded();
                if next.kind != Kind::OpenParen {
                    self.unread(next);
                    return Some(call);
                }
                self.read_arguments(call, parameters, is_variadic, &mut arguments)?;
            }
        }
        let site = call.site(&self.expansions);
        let site_length = site.end.relative_to(site.start);
        self.expansions.push(Expansion { call, site: site.start, site_length });
        let id = self.expansions.len() as ExpansionId;
        let mut result = self.spare.pop().unwrap_or_default();
        self.substitute(definition, id, &mut arguments, &mut result);
        if let Some(first) = result.first_mut() {
            first.marks.set(Marks::FOLLOWS_SPACE, call.marks.contains(Marks::FOLLOWS_SPACE));
        } else if let Some(next) = self.pending.iter_mut().rfind(|it| it.kind != Kind::ExpansionEnd)
        {
            // The space before an empty expansion shows in a string that `#` makes.
            next.marks |= call.marks & Marks::FOLLOWS_SPACE;
        }
        // Each use searches the active macros, so it costs more the more there are.
        if self.spend(result.len() + 1 + self.active.len() / 16, call) {
            self.active.push(call.name);
            self.pending.push(call.replaced(Kind::ExpansionEnd, Name::NONE));
            self.pending.extend(result.iter().rev());
        }
        if self.active.len() > MAX_ACTIVE_MACROS {
            self.stop_at_limit(call, MAX_ACTIVE_MACROS, "macros within each other");
        }
        self.recycle(result);
        self.recycle(arguments.tokens);
        None
    }

    /// The end of a file or of a directive comes again by itself, but that of an argument does not.
    fn unread(&mut self, token: Token) {
        if token.kind != Kind::End || self.argument_depth > 0 {
            self.pending.push(token);
        }
    }

    fn recycle(&mut self, mut buffer: Vec<Token>) {
        buffer.clear();
        self.spare.push(buffer);
    }

    /// Returns whether there was that much left.
    fn spend(&mut self, tokens: usize, at: Token) -> bool {
        match self.fuel.checked_sub(tokens) {
            Some(left) => self.fuel = left,
            None => self.stop_at_limit(at, MAX_EXPANDED_TOKENS, "tokens from macros here"),
        }
        !self.has_stopped
    }

    /// The same for a token that `#` or `##` makes.
    fn spend_on_token(&mut self, bytes: usize, at: Token) -> bool {
        if bytes > MAX_TOKEN_BYTES {
            self.stop_at_limit(at, MAX_TOKEN_BYTES, "bytes in a token that a macro makes");
        }
        self.spend(bytes, at)
    }

    /// Reads up to the `)`. `None` after an error.
    fn read_arguments(
        &mut self,
        call: Token,
        parameters: usize,
        is_variadic: bool,
        arguments: &mut Arguments,
    ) -> Option<()> {
        let Arguments { tokens, written, expanded, omits_rest } = arguments;
        let (mut depth, mut start) = (0usize, 0);
        loop {
            let mut token = self.next_unexpanded();
            let takes_rest = is_variadic && written.len() + 1 == parameters;
            match token.kind {
                Kind::End => {
                    self.unread(token);
                    self.error(call, format!("the arguments of `{}` have no `)`", call.name));
                    return None;
                }
                Kind::CloseParen if depth == 0 => break,
                Kind::Comma if depth == 0 && !takes_rest => {
                    written.push(start..tokens.len());
                    start = tokens.len();
                    continue;
                }
                Kind::OpenParen => depth += 1,
                Kind::CloseParen => depth -= 1,
                Kind::Word if self.active.contains(&token.name) => token.marks |= Marks::PAINTED,
                _ => {}
            }
            tokens.push(token);
        }
        if parameters > 0 || !written.is_empty() || !tokens.is_empty() {
            written.push(start..tokens.len());
        }
        if is_variadic && written.len() + 1 == parameters {
            written.push(0..0);
            *omits_rest = true;
        }
        if written.len() != parameters {
            let least = if is_variadic { "at least " } else { "" };
            let (name, wanted) = (call.name, parameters - usize::from(is_variadic));
            let given = written.len();
            self.error(
                call,
                format!("the macro `{name}` takes {least}{wanted} arguments, not {given}"),
            );
            return None;
        }
        expanded.resize(parameters, None);
        self.spend(tokens.len(), call).then_some(())
    }

    /// Puts the macro's body in `result`, with its arguments, strings and pasted tokens.
    fn substitute(
        &mut self,
        definition: &Macro,
        expansion: ExpansionId,
        arguments: &mut Arguments,
        result: &mut Vec<Token>,
    ) {
        let body = &*definition.body;
        let rest = match definition.form {
            Form::Function { parameters, is_variadic: true } => Some(parameters - 1),
            _ => None,
        };
        // Where the operand before a `##` starts in the result. It may be empty.
        let mut operand_start = 0;
        let mut is_pasted = false;
        // The `)` of the `__VA_OPT__` whose tokens are being taken.
        let mut option_end = None;
        // Whether an empty operand has left its space to the next token, where `#` may show it.
        let mut is_space_owed = false;
        let mut index = 0;
        while let Some(&token) = body.get(index) {
            let token = Token { expansion, ..token };
            index += 1;
            let start = result.len();
            let follows_paste = is_pasted;
            match token.kind {
                Kind::HashHash => {
                    is_pasted = true;
                    continue;
                }
                Kind::CloseParen if option_end == Some(index - 1) => continue,
                Kind::Word if rest.is_some() && token.is_word("__VA_OPT__") => {
                    let (Some(rest), Some(end)) = (rest, end_of_option(body, index)) else {
                        return self.error(token, "`__VA_OPT__` needs an operand in brackets");
                    };
                    let is_empty = end == index + 1;
                    if !is_empty && !self.expanded_argument(arguments, rest).is_empty() {
                        option_end = Some(end);
                        index += 1;
                        continue;
                    }
                    index = end + 1;
                }
                Kind::Hash if definition.form != Form::Object => {
                    let range = arguments.written[usize::from(body[index].parameter)].clone();
                    let text = stringized(&arguments.tokens[range]);
                    if !self.spend_on_token(text.len(), token) {
                        return;
                    }
                    result.push(token.replaced(Kind::String, Name::new(text)));
                    index += 1;
                }
                Kind::Parameter => {
                    let parameter = usize::from(token.parameter);
                    let is_operand =
                        is_pasted || body.get(index).is_some_and(|it| it.kind == Kind::HashHash);
                    let range = match is_operand {
                        true => arguments.written[parameter].clone(),
                        false => self.expanded_argument(arguments, parameter),
                    };
                    // In GNU C, `, ## __VA_ARGS__` pastes nothing, and drops the comma if the use has none.
                    let follows_comma = result.last().is_some_and(|last| last.kind == Kind::Comma);
                    let is_comma_form = is_pasted && rest == Some(parameter) && follows_comma;
                    if is_comma_form {
                        result.truncate(start - usize::from(arguments.omits_rest));
                        is_pasted = false;
                    }
                    result.extend_from_slice(&arguments.tokens[range]);
                    if let Some(first) = result.get_mut(start).filter(|_| !is_comma_form) {
                        first
                            .marks
                            .set(Marks::FOLLOWS_SPACE, token.marks.contains(Marks::FOLLOWS_SPACE));
                    }
                    if result.len() > self.fuel {
                        return;
                    }
                }
                _ => result.push(token),
            }
            match result.get_mut(start) {
                None => {
                    is_space_owed |= !follows_paste && token.marks.contains(Marks::FOLLOWS_SPACE)
                }
                Some(first) if is_pasted => {
                    first.marks.set(Marks::FOLLOWS_SPACE, std::mem::take(&mut is_space_owed))
                }
                Some(first) if is_space_owed => {
                    first.marks |= Marks::FOLLOWS_SPACE;
                    is_space_owed = false;
                }
                Some(_) => {}
            }
            if !std::mem::take(&mut is_pasted) {
                operand_start = start;
            } else if operand_start < start && start < result.len() {
                self.paste(result, start, token);
            }
        }
    }

    fn expanded_argument(&mut self, arguments: &mut Arguments, parameter: usize) -> Range<usize> {
        if let Some(known) = &arguments.expanded[parameter] {
            return known.clone();
        }
        let mut range = arguments.written[parameter].clone();
        let written = &arguments.tokens[range.clone()];
        let first_macro =
            written.iter().find(|it| it.kind == Kind::Word && self.macro_named(it.name).is_some());
        if let Some(&first) = first_macro {
            self.pending.push(first.replaced(Kind::End, Name::NONE));
            self.pending.extend(written.iter().rev());
            self.argument_depth += 1;
            if self.argument_depth > MAX_ARGUMENT_DEPTH {
                self.stop_at_limit(first, MAX_ARGUMENT_DEPTH, "macros in each other's arguments");
            }
            let start = arguments.tokens.len();
            self.read_to_end(&mut arguments.tokens);
            self.argument_depth -= 1;
            range = start..arguments.tokens.len();
        }
        arguments.expanded[parameter] = Some(range.clone());
        range
    }

    /// Expands up to the end of an argument, a directive or the text, and returns that end.
    pub fn read_to_end(&mut self, tokens: &mut Vec<Token>) -> Token {
        loop {
            let token = self.next();
            if token.kind == Kind::End {
                return token;
            }
            tokens.push(token);
        }
    }

    /// Joins the token at `right` to the one before it. `operand` is where the macro has it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize, operand: Token) {
        let text = [tokens[right - 1].bytes(), tokens[right].bytes()].concat();
        let length = text.len();
        if !self.spend_on_token(length, operand) {
            return;
        }
        let mut lexer = Lexer::new(Arc::new(text), Loc(0), 0..length);
        let joined = lexer.next();
        if joined.loc != Loc(0) || lexer.position != length {
            let text = String::from_utf8_lossy(lexer.text()).into_owned();
            return self.error(operand, format!("pasting gives `{text}`, which is not one token"));
        }
        let marks = tokens[right - 1].marks;
        tokens[right - 1] = Token { marks, ..operand }.replaced(joined.kind, joined.name);
        tokens.remove(right);
    }

    fn special(&mut self, call: Token, special: Special) -> Option<Token> {
        let site = call.site(&self.expansions).start;
        let number = match special {
            Special::Line => {
                self.is_positional = true;
                self.sources().presumed(site).line as usize
            }
            Special::File | Special::FileName => {
                self.is_positional = true;
                let path = self.sources().presumed(site).path;
                let name = path.file_name().filter(|_| special == Special::FileName);
                let bytes = name.unwrap_or(path.as_os_str()).as_encoded_bytes();
                return Some(call.replaced(Kind::String, quoted(bytes)));
            }
            Special::Counter
            | Special::IncludeLevel
            | Special::HasInclude
            | Special::HasIncludeNext
                if matches!(self.mode, Mode::Body { .. }) =>
            {
                self.unsupported(call, &format!("`{}` in this form", call.name));
                0
            }
            Special::Counter => {
                self.counter += 1;
                self.counter as usize - 1
            }
            Special::IncludeLevel => self.outer_files.len(),
            Special::Pragma => return self.pragma_operator(call),
            _ => self.query(call, special).into(),
        };
        Some(call.replaced(Kind::Number, Name::new(itoa::Buffer::new().format(number))))
    }

    /// One of the `__has_*`.
    fn query(&mut self, call: Token, special: Special) -> bool {
        let operand =
            self.operand_of(call, matches!(special, Special::HasInclude | Special::HasIncludeNext));
        let word = match operand[..] {
            [word] => word.name.text(),
            _ => "".into(),
        };
        match special {
            Special::HasInclude => self.has_include(&operand, false),
            Special::HasIncludeNext => self.has_include(&operand, true),
            Special::HasBuiltin => is_special_builtin(&word),
            Special::HasAttribute => is_known_attribute(&word),
            Special::HasFeature => matches!(
                &*word,
                "c_alignas"
                    | "c_alignof"
                    | "c_generic_selections"
                    | "c_static_assert"
                    | "attribute_overloadable"
                    | "attribute_ext_vector_type"
            ),
            _ => false,
        }
    }

    /// The tokens between the brackets that follow `call`.
    pub(super) fn operand_of(&mut self, call: Token, expands: bool) -> Vec<Token> {
        self.operand_depth += 1;
        if self.operand_depth > MAX_ARGUMENT_DEPTH {
            self.stop_at_limit(call, MAX_ARGUMENT_DEPTH, "levels of nesting");
        }
        let operand = self.read_operand(call, expands);
        self.operand_depth -= 1;
        operand
    }

    fn read_operand(&mut self, call: Token, expands: bool) -> Vec<Token> {
        let mut operand = Vec::new();
        let mut token = self.next_unexpanded();
        if token.kind == Kind::OpenParen {
            loop {
                token = if expands { self.next() } else { self.next_unexpanded() };
                match token.kind {
                    Kind::CloseParen => return operand,
                    Kind::End => break,
                    _ => operand.push(token),
                }
            }
        }
        self.unread(token);
        self.error(call, format!("`{}` needs an operand in brackets", call.name));
        Vec::new()
    }
}

/// The index of the `)` that closes the `(` at `start`, if there are both.
fn end_of_option(body: &[Token], start: usize) -> Option<usize> {
    let mut depth = 0usize;
    for (index, token) in body.iter().enumerate().skip(start) {
        match token.kind {
            Kind::OpenParen => depth += 1,
            _ if depth == 0 => return None,
            Kind::CloseParen if depth == 1 => return Some(index),
            Kind::CloseParen => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The text of some tokens, with one space wherever they had any between them.
pub fn spelled(tokens: &[Token], mut append: impl FnMut(&mut Vec<u8>, Token)) -> Vec<u8> {
    let mut text = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        if index > 0 && token.marks.contains(Marks::FOLLOWS_SPACE) {
            text.push(b' ');
        }
        append(&mut text, token);
    }
    text
}

/// What `#` makes of an argument.
fn stringized(tokens: &[Token]) -> Vec<u8> {
    let text = spelled(tokens, |text, token| match token.kind {
        Kind::String | Kind::Character => append_escaped(text, token.bytes()),
        _ => text.extend(token.bytes()),
    });
    [b"\"", &text[..], b"\""].concat()
}

fn quoted(bytes: &[u8]) -> Name {
    let mut text = vec![b'"'];
    append_escaped(&mut text, bytes);
    text.push(b'"');
    Name::new(text)
}

fn append_escaped(text: &mut Vec<u8>, bytes: &[u8]) {
    for &byte in bytes {
        if matches!(byte, b'"' | b'\\') {
            text.push(b'\\');
        }
        text.push(byte);
    }
}
