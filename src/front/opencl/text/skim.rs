//! Passing over text without making tokens: a branch of an `#if`, or the body of a function.

use super::lexer::{after_block_comment, after_literal, after_splice, byte_at, end_of_line};

/// What matters in text that is passed over.
enum Landmark<'a> {
    OpenBrace,
    CloseBrace,
    /// The offset of its `#`, its name, and the text from there on.
    Directive(usize, &'a [u8], &'a [u8]),
    /// A digraph, or `__COUNTER__`.
    Oddity,
}

struct Skimmer<'a> {
    text: &'a [u8],
    position: usize,
    /// The end of the last comment that only white space and comments precede on its line.
    leading_comment_end: usize,
}

const fn stops() -> [bool; 256] {
    let mut table = [false; 256];
    let bytes = b"{}#/\"'%C";
    let mut index = 0;
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
}

static IS_STOP: [bool; 256] = stops();

impl<'a> Skimmer<'a> {
    fn new(text: &'a [u8], position: usize) -> Skimmer<'a> {
        Skimmer { text, position, leading_comment_end: usize::MAX }
    }

    fn next(&mut self) -> Option<Landmark<'a>> {
        let text = self.text;
        loop {
            let rest = &text[self.position..];
            let at = self.position + rest.iter().position(|&byte| IS_STOP[usize::from(byte)])?;
            self.position = at + 1;
            match text[at..] {
                [b'{', ..] => return Some(Landmark::OpenBrace),
                [b'}', ..] => return Some(Landmark::CloseBrace),
                [b'#', ..] if self.starts_line(at) => return Some(self.directive(at, at + 1)),
                [b'%', b':', ..] if self.starts_line(at) => {
                    return Some(self.directive(at, at + 2));
                }
                [b'%', b'>', ..] => return Some(Landmark::Oddity),
                [b'C', b'O', ..] if text[at..].starts_with(b"COUNTER__") => {
                    return Some(Landmark::Oddity);
                }
                [quote @ (b'"' | b'\''), ..] => {
                    self.position = after_literal(text, at + 1, quote).unwrap_or(at + 1);
                }
                [b'/', ..] => self.skip_comment(at),
                _ => {}
            }
        }
    }

    fn skip_comment(&mut self, at: usize) {
        match byte_at(self.text, at + 1) {
            (b'/', after) => self.position = end_of_line(self.text, after),
            (b'*', after) => {
                self.position = after_block_comment(self.text, after).unwrap_or(self.text.len());
                if self.starts_line(at) {
                    self.leading_comment_end = self.position;
                }
            }
            _ => {}
        }
    }

    fn starts_line(&self, mut at: usize) -> bool {
        loop {
            let before = &self.text[..at];
            let spaces =
                before.iter().rev().take_while(|it| matches!(it, b' ' | b'\t' | 0x0b | 0x0c));
            at -= spaces.count();
            let newline = match self.text[..at] {
                _ if at == self.leading_comment_end => return true,
                [] => return true,
                [.., b'\r', b'\n'] => at - 2,
                [.., b'\n' | b'\r'] => at - 1,
                _ => return false,
            };
            let last = self.text[..newline].iter().rposition(|it| !matches!(it, b' ' | b'\t'));
            match last.filter(|&last| self.text[last] == b'\\') {
                Some(splice) => at = splice,
                None => return true,
            }
        }
    }

    fn directive(&mut self, hash: usize, mut at: usize) -> Landmark<'a> {
        let text = self.text;
        loop {
            at = match text[at..] {
                [b' ' | b'\t', ..] => at + 1,
                [b'/', b'*', ..] => after_block_comment(text, at + 2).unwrap_or(text.len()),
                _ => match after_splice(text, at) {
                    Some(after) => after,
                    None => break,
                },
            };
        }
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        self.position = at + text[at..].iter().take_while(is_in_name).count();
        Landmark::Directive(hash, &text[at..self.position], &text[self.position..])
    }
}

/// The offset of the `#` of the `#elif`, `#else` or `#endif` that ends the branch at `start`.
pub fn end_of_branch(text: &[u8], start: usize) -> Option<usize> {
    let mut skimmer = Skimmer::new(text, start);
    let mut depth = 0usize;
    loop {
        let Landmark::Directive(hash, name, _) = skimmer.next()? else { continue };
        match name {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if depth == 0 => {
                return Some(hash);
            }
            b"endif" => depth -= 1,
            _ => {}
        }
    }
}

/// An `#if` within a body.
struct Conditional {
    depth_before: usize,
    /// That at the end of its first branch, once that is past.
    depth_after: Option<usize>,
    has_else: bool,
}

/// What follows the `}` that closes the `{` just before `start`.
///
/// `None` unless the body can be preprocessed later and by itself: it ends at the same brace whichever
/// way its conditionals go, and it changes nothing that later text could see.
pub fn end_of_body(text: &[u8], start: usize) -> Option<usize> {
    let mut skimmer = Skimmer::new(text, start);
    let mut depth = 1;
    let mut conditionals: Vec<Conditional> = Vec::new();
    loop {
        let (name, rest) = match skimmer.next()? {
            Landmark::OpenBrace => {
                depth += 1;
                continue;
            }
            Landmark::CloseBrace if depth == 1 => {
                return conditionals.is_empty().then_some(skimmer.position);
            }
            Landmark::CloseBrace => {
                depth -= 1;
                continue;
            }
            Landmark::Oddity => return None,
            Landmark::Directive(_, name, rest) => (name, rest.trim_ascii_start()),
        };
        match name {
            b"if" | b"ifdef" | b"ifndef" => {
                conditionals.push(Conditional {
                    depth_before: depth,
                    depth_after: None,
                    has_else: false,
                });
            }
            b"elif" | b"elifdef" | b"elifndef" | b"else" => {
                let open = conditionals.last_mut()?;
                if *open.depth_after.get_or_insert(depth) != depth {
                    return None;
                }
                open.has_else |= name == b"else";
                depth = open.depth_before;
            }
            b"endif" => {
                let open = conditionals.pop()?;
                let is_settled = open.depth_after.is_none_or(|after| after == depth);
                if !is_settled || !open.has_else && depth != open.depth_before {
                    return None;
                }
            }
            b"pragma" if rest.starts_with(b"unroll") || rest.starts_with(b"nounroll") => {}
            _ => return None,
        }
        // These look at files, on which only the outline may depend.
        if memchr::memmem::find(&rest[..end_of_line(rest, 0)], b"__has_include").is_some() {
            return None;
        }
    }
}
