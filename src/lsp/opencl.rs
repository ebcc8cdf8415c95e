//! The functions and includes of OpenCL C, found by tokens alone so that half-typed code has them.

use std::ops::Range;

pub struct Function {
    pub name: Range<usize>,
    pub span: Range<usize>,
}

/// The function definitions, in every branch of every `#if`.
pub fn functions(text: &[u8]) -> Vec<Function> {
    let mut scanner = Scanner::default();
    for token in tokens(text) {
        match text[token.clone()].strip_prefix(b"#") {
            Some(directive) => scanner.directive(directive.trim_ascii_start()),
            None => scanner.token(text, token),
        }
    }
    scanner.functions
}

/// How many brackets are open.
#[derive(Clone, Copy, Default)]
struct Depth {
    braces: usize,
    parentheses: usize,
}

/// Takes `NAME(...) {` at the top level for a definition.
#[derive(Default)]
struct Scanner {
    functions: Vec<Function>,
    depth: Depth,
    /// At each open `#if`, whose branches may each open the same bracket.
    depths_at_ifs: Vec<Depth>,
    previous: Range<usize>,
    /// Where the current declaration starts.
    start: Option<usize>,
    /// What its name would be, if a body follows.
    name: Option<Range<usize>>,
    is_in_function: bool,
}

impl Scanner {
    fn directive(&mut self, directive: &[u8]) {
        if directive.starts_with(b"if") {
            self.depths_at_ifs.push(self.depth);
        } else if directive.starts_with(b"el") {
            self.depth = self.depths_at_ifs.last().copied().unwrap_or(self.depth);
        } else if directive.starts_with(b"end") {
            self.depths_at_ifs.pop();
        }
    }

    fn token(&mut self, text: &[u8], token: Range<usize>) {
        let spelling = &text[token.clone()];
        let previous = &text[self.previous.clone()];
        let start = *self.start.get_or_insert(token.start);
        let is_top_level = self.depth.braces == 0;
        match spelling {
            b"(" => {
                let is_name =
                    previous.first().is_some_and(is_word) && !previous.starts_with(b"__attribute");
                // Macros such as `ATTRIBUTE(x)` come before the name, so the last one counts.
                if is_top_level && self.depth.parentheses == 0 && is_name {
                    self.name = Some(self.previous.clone());
                }
                self.depth.parentheses += 1;
            }
            b")" => self.depth.parentheses = self.depth.parentheses.saturating_sub(1),
            b"{" => {
                if is_top_level {
                    let name = self.name.take().filter(|_| previous == b")");
                    self.is_in_function = name.is_some();
                    self.functions
                        .extend(name.map(|name| Function { name, span: start..token.end }));
                }
                self.depth.braces += 1;
            }
            b"}" => self.depth.braces = self.depth.braces.saturating_sub(1),
            b"=" if is_top_level => self.name = None,
            _ => {}
        }
        // A body that is still being typed reaches to the end of the text.
        if self.is_in_function
            && let Some(function) = self.functions.last_mut()
        {
            function.span.end = token.end;
        }
        if self.depth.braces == 0 && matches!(spelling, b";" | b"}") {
            self.end_declaration();
        }
        self.previous = token;
    }

    fn end_declaration(&mut self) {
        self.start = None;
        self.name = None;
        self.depth.parentheses = 0;
        self.is_in_function = false;
    }
}

/// The identifier that touches `offset`, outside comments and strings.
pub fn word_at(text: &[u8], offset: usize) -> Option<Range<usize>> {
    let before = tokens(text).take_while(|token| token.start <= offset);
    before.filter(|token| offset <= token.end && is_word(&text[token.start])).last()
}

pub fn has_kernel(text: &[u8]) -> bool {
    tokens(text).any(|token| matches!(&text[token], b"kernel" | b"__kernel"))
}

/// The `#include` directives.
pub fn includes(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    tokens(text).filter(|token| {
        let directive = text[token.clone()].strip_prefix(b"#");
        directive.is_some_and(|directive| directive.trim_ascii_start().starts_with(b"include"))
    })
}

/// The words of an `#include` that could be the last part of a path, however a macro spells it.
pub fn included_names(directive: &[u8]) -> impl Iterator<Item = &[u8]> {
    directive.split(|byte| b"\"<>()/\\,".contains(byte)).map(<[u8]>::trim_ascii)
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// Words, strings, whole directives and single marks.
fn tokens(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = crate::front::bom_length(text);
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let rest = &text[at..];
            let (length, is_token) = match rest {
                [] => return None,
                [b'/', b'*', ..] => (comment_length(rest), false),
                [b'/', b'/', ..] => (length_to(rest, b'\n'), false),
                [b'#', ..] => (length_to(rest, b'\n'), true),
                [quote @ (b'"' | b'\''), ..] => {
                    ((length_to(rest, *quote) + 1).min(rest.len()), true)
                }
                [byte, ..] if is_word(byte) => {
                    (rest.iter().take_while(|b| is_word(b)).count(), true)
                }
                [byte, ..] => (1, !byte.is_ascii_whitespace()),
            };
            at += length;
            if is_token {
                return Some(start..at);
            }
        }
    })
}

fn comment_length(text: &[u8]) -> usize {
    memchr::memmem::find(&text[2..], b"*/").map_or(text.len(), |length| length + 4)
}

/// The length up to the next `end` or end of a line that is not escaped.
fn length_to(text: &[u8], end: u8) -> usize {
    let mut at = 1;
    loop {
        at += match &text[at..] {
            [] | [b'\n' | b'\r', ..] => return at,
            [byte, ..] if *byte == end => return at,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', _, ..] => 2,
            rest @ [b'"', ..] if text[0] == b'#' => (length_to(rest, b'"') + 1).min(rest.len()),
            rest @ [b'/', b'/', ..] if text[0] == b'#' => length_to(rest, b'\n'),
            rest @ [b'/', b'*', ..] if text[0] == b'#' => comment_length(rest),
            _ => 1,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_all_else() {
        let text = "#define OPEN(x) { \\\n void no(x) {\n\
            int declared(int);\nstruct __attribute__((packed)) S { int a; };\n\
            constant int table[N(2)] = { 1 }; // void comment() {\n\
            KERNEL HINT(8) void first(char c) __attribute__((x(1))) { if (c == '}') { f(\"{\"); } }\n\
            #if A\nvoid second(int a) {\n#else\nvoid third(long a) {\n#endif\n}\n\
            void half_typed(int a) { a = (";
        let found = functions(text.as_bytes());
        let names: Vec<_> = found.iter().map(|function| &text[function.name.clone()]).collect();
        assert_eq!(names, ["first", "second", "third", "half_typed"]);
        let first = &text[found[0].span.clone()];
        assert!(first.starts_with("KERNEL") && first.ends_with("; } }"), "{first}");
    }
}
