//! Passing over text without making tokens: a branch of an `#if`, or the body of a function.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::lexer::{after_block_comment, after_literal, after_splice, byte_at, end_of_line};

/// Text that is passed over, by the offset at which it starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stretch {
    /// Of an `#if`. It ends at the `#` of the next `#elif`, `#else` or `#endif`.
    Branch(usize),
    /// Of a function, from just after its `{` to just after its `}`. It has an end only if it can
    /// be preprocessed later and by itself.
    Body(usize),
}

impl Stretch {
    pub fn end(self, text: &[u8]) -> Option<usize> {
        match self {
            Stretch::Branch(start) => end_of_branch(text, start),
            Stretch::Body(start) => end_of_body(text, start),
        }
    }
}

/// What matters in text that is passed over.
enum Landmark<'a> {
    OpenBrace,
    CloseBrace,
    /// The offset of its `#`, its name, and the text from there on.
    Directive(usize, &'a [u8], &'a [u8]),
    /// `%>`, whose partner may have been missed.
    Digraph,
}

struct Skimmer<'a> {
    text: &'a [u8],
    position: usize,
    /// The end of the last comment that only white space and comments precede on its line.
    leading_comment_end: usize,
}

/// Whether a landmark, a literal or a comment may start with it.
#[inline]
fn is_stop(byte: u8) -> bool {
    let is_brace = (byte == b'{') | (byte == b'}');
    let is_quote = (byte == b'"') | (byte == b'\'');
    is_brace | is_quote | (byte == b'#') | (byte == b'/') | (byte == b'%')
}

/// The offset of the first stop. The test of a block has no branch, and so becomes vector code.
#[inline]
fn next_stop(text: &[u8]) -> Option<usize> {
    const BLOCK: usize = 32;
    let mut start = 0;
    for block in text.as_chunks::<BLOCK>().0 {
        let mut stops = 0;
        for &byte in block {
            stops |= u8::from(is_stop(byte));
        }
        if stops != 0 {
            break;
        }
        start += BLOCK;
    }
    Some(start + text[start..].iter().position(|&byte| is_stop(byte))?)
}

impl<'a> Skimmer<'a> {
    fn new(text: &'a [u8], position: usize) -> Skimmer<'a> {
        Skimmer { text, position, leading_comment_end: usize::MAX }
    }

    fn next(&mut self) -> Option<Landmark<'a>> {
        let text = self.text;
        loop {
            let at = self.position + next_stop(&text[self.position..])?;
            self.position = at + 1;
            match text[at..] {
                [b'{', ..] => return Some(Landmark::OpenBrace),
                [b'}', ..] => return Some(Landmark::CloseBrace),
                [b'#', ..] if self.starts_line(at) => return Some(self.directive(at, at + 1)),
                [b'%', b':', ..] if self.starts_line(at) => {
                    return Some(self.directive(at, at + 2));
                }
                [b'%', b'>', ..] => return Some(Landmark::Digraph),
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

/// Whether an `#include` comes before any other directive, and any brace.
pub fn is_include_next(text: &[u8], start: usize) -> bool {
    matches!(Skimmer::new(text, start).next(), Some(Landmark::Directive(_, b"include", _)))
}

/// The offset of the `#` of the `#elif`, `#else` or `#endif` that ends the branch at `start`.
fn end_of_branch(text: &[u8], start: usize) -> Option<usize> {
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
fn end_of_body(text: &[u8], start: usize) -> Option<usize> {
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
                let is_contained =
                    conditionals.is_empty() && !reaches_out(&text[start..skimmer.position]);
                return is_contained.then_some(skimmer.position);
            }
            Landmark::CloseBrace => {
                depth -= 1;
                continue;
            }
            Landmark::Digraph => return None,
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
    }
}

/// With these, a body may look at files, on which only the outline may depend, or may change what
/// later text sees, by counting or with a `_Pragma`.
pub const OUTWARD_WORDS: [&str; 5] =
    ["__has_include", "__has_include_next", "__INCLUDE_LEVEL__", "__COUNTER__", "EXTENSION"];

fn reaches_out(body: &[u8]) -> bool {
    static FINDERS: LazyLock<[Finder; OUTWARD_WORDS.len()]> =
        LazyLock::new(|| OUTWARD_WORDS.map(Finder::new));
    FINDERS.iter().any(|word| word.find(body).is_some())
}
