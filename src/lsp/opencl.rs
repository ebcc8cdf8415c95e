//! The functions and includes of OpenCL C, found by tokens alone so that half-typed code has them.

use std::ops::Range;

pub struct Function {
    pub name: Range<usize>,
    pub span: Range<usize>,
}

/// The function definitions, in every branch of every `#if`.
pub fn functions(text: &[u8]) -> Vec<Function> {
    let mut functions: Vec<Function> = Vec::new();
    let (mut start, mut name, mut previous) = (None, None, 0..0);
    let (mut braces, mut parentheses, mut is_in_function) = (0usize, 0usize, false);
    // The branches of an `#if` may each open the same bracket.
    let mut at_ifs = Vec::new();
    for token in tokens(text) {
        let spelling = &text[token.clone()];
        if let [b'#', directive @ ..] = spelling {
            match directive.trim_ascii_start() {
                [b'i', b'f', ..] => at_ifs.push((braces, parentheses)),
                [b'e', b'l', ..] => {
                    (braces, parentheses) = at_ifs.last().copied().unwrap_or((braces, parentheses));
                }
                [b'e', b'n', b'd', ..] => _ = at_ifs.pop(),
                _ => {}
            }
            continue;
        }
        let first = *start.get_or_insert(token.start);
        match spelling {
            b"(" => {
                let word = &text[previous.clone()];
                let is_name =
                    word.first().is_some_and(is_word) && !word.starts_with(b"__attribute");
                // Macros such as `ATTRIBUTE(x)` come before the name, so the last one counts.
                if braces == 0 && parentheses == 0 && is_name {
                    name = Some(previous.clone());
                }
                parentheses += 1;
            }
            b")" => parentheses = parentheses.saturating_sub(1),
            b"{" => {
                if braces == 0 {
                    let name = name.take().filter(|_| &text[previous.clone()] == b")");
                    is_in_function = name.is_some();
                    functions.extend(name.map(|name| Function { name, span: first..token.end }));
                }
                braces += 1;
            }
            b"}" => braces = braces.saturating_sub(1),
            b"=" if braces == 0 => name = None,
            _ => {}
        }
        if let Some(function) = functions.last_mut().filter(|_| is_in_function) {
            function.span.end = token.end;
        }
        if braces == 0 && matches!(spelling, b";" | b"}") {
            (start, name, parentheses, is_in_function) = (None, None, 0, false);
        }
        previous = token;
    }
    functions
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
            let (start, rest) = (at, &text[at..]);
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
