//! Tokens of LLVM's text form.

use std::ops::Range;

use crate::ir::{is_name_byte, unescape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    End,
    /// A keyword or a type such as `i32`.
    Word,
    /// `name:`, `"name":` or `12:`
    Label,
    Int,
    /// A decimal with a point.
    Float,
    /// `0x...`, with or without a letter for the format.
    Hex,
    String,
    /// `%name`
    Local,
    /// `%12`
    LocalNumber,
    /// `@name` or `@12`
    Global,
    /// `$name`
    Comdat,
    /// `!name`
    MetadataName,
    /// `!12`
    MetadataNumber,
    /// `#12`
    Group,
    /// `#dbg_value`
    Record,
    /// `^12`
    Summary,
    /// `...`
    Dots,
    /// One of `= , * ( ) [ ] { } < > ! | :`
    Mark(u8),
    /// A byte that starts no token, a string or comment that never ends, or a name with a NUL.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    /// The value of the digits, without sign; [`TOO_LARGE`] if there are more than 18.
    pub number: u64,
}

pub const TOO_LARGE: u64 = u64::MAX;

impl Token {
    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// Whether a `!` or `#` stood in quotes, or a `!` apart from its number. Otherwise the numbers
    /// of metadata and of groups are just the digits that follow each.
    pub saw_odd_bang: bool,
}

const WORD: u8 = 1;
const NAME: u8 = 2;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            other if is_name_byte(other) => NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is_in_class(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

impl<'a> Lexer<'a> {
    /// Reads `span` of `text`. Offsets count from the start of `text`.
    pub fn new(text: &'a [u8], span: Range<usize>) -> Lexer<'a> {
        Lexer { text: &text[..span.end], at: span.start, saw_odd_bang: false }
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn run_end(&self, mut at: usize, class: u8) -> usize {
        while is_in_class(self.byte(at), class) {
            at += 1;
        }
        at
    }

    #[inline(always)]
    fn digits(&self, start: usize) -> (usize, u64) {
        let mut at = start;
        let mut number = 0u64;
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        (at, if at - start > 18 { TOO_LARGE } else { number })
    }

    #[inline]
    pub fn next_token(&mut self) -> Token {
        // Most tokens follow one space, which this skips without a branch to mispredict.
        let mut start = self.at + usize::from(self.byte(self.at) == b' ');
        let (kind, end, number) = loop {
            let Some(&byte) = self.text.get(start) else { break (Kind::End, start, 0) };
            match byte {
                b' ' | b'\n' | b'\t' | b'\r' | 0 => start += 1,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    let end = self.run_end(start + 1, WORD);
                    break match self.byte(end) {
                        b':' | b'.' | b'-' | b'$' => self.label_or(start, (Kind::Word, end, 0)),
                        _ => (Kind::Word, end, 0),
                    };
                }
                b'=' | b',' | b'*' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>'
                | b'|' | b':' => break (Kind::Mark(byte), start + 1, 0),
                b'%' => break self.name(start, Kind::Local, Kind::LocalNumber),
                b'0'..=b'9' | b'-' | b'+' => break self.number(start),
                b'!' => break self.metadata(start),
                b';' => {
                    let length = memchr::memchr2(b'\n', b'\r', &self.text[start..]);
                    start = length.map_or(self.text.len(), |length| start + length);
                }
                b'/' if self.byte(start + 1) == b'*' => {
                    match memchr::memmem::find(&self.text[start + 2..], b"*/") {
                        Some(length) => start += length + 4,
                        None => break (Kind::Invalid, start + 2, 0),
                    }
                }
                _ => break self.rare(start, byte),
            }
        };
        self.at = end;
        Token { kind, start, end, number }
    }

    fn rare(&mut self, start: usize, byte: u8) -> (Kind, usize, u64) {
        let invalid = (Kind::Invalid, start + 1, 0);
        let (digits_end, number) = self.digits(start + 1);
        match byte {
            b'@' => self.name(start, Kind::Global, Kind::Global),
            b'$' if digits_end > start + 1 => self.label_or(start, invalid),
            b'$' => {
                let comdat = self.name(start, Kind::Comdat, Kind::Comdat);
                self.label_or(start, comdat)
            }
            b'#' if digits_end > start + 1 => (Kind::Group, digits_end, number),
            b'#' => (Kind::Record, self.run_end(start + 1, WORD), 0),
            b'^' if digits_end > start + 1 => (Kind::Summary, digits_end, number),
            b'"' => match self.quoted(start) {
                Some(end) if self.byte(end) == b':' => {
                    self.quoted_name(Kind::Label, start..end + 1)
                }
                Some(end) => (Kind::String, end, 0),
                None => invalid,
            },
            b'.' if self.text[start..].starts_with(b"...") => {
                self.label_or(start, (Kind::Dots, start + 3, 0))
            }
            b'.' => self.label_or(start, invalid),
            _ => invalid,
        }
    }

    fn label_or(&self, start: usize, other: (Kind, usize, u64)) -> (Kind, usize, u64) {
        let end = self.run_end(start, NAME);
        if self.byte(end) == b':' { (Kind::Label, end + 1, other.2) } else { other }
    }

    /// The end of the string that opens at `start`.
    fn quoted(&mut self, start: usize) -> Option<usize> {
        let length = memchr::memchr(b'"', &self.text[start + 1..])?;
        self.saw_odd_bang |=
            memchr::memchr2(b'!', b'#', &self.text[start + 1..][..length]).is_some();
        Some(start + length + 2)
    }

    fn quoted_name(&self, kind: Kind, span: Range<usize>) -> (Kind, usize, u64) {
        let text = &self.text[span.clone()];
        let has_nul = memchr::memchr2(b'\\', 0, text).is_some() && unescape(text).contains(&0);
        (if has_nul { Kind::Invalid } else { kind }, span.end, 0)
    }

    #[inline(always)]
    fn name(&mut self, start: usize, named: Kind, numbered: Kind) -> (Kind, usize, u64) {
        match self.byte(start + 1) {
            b'0'..=b'9' => {
                let (end, number) = self.digits(start + 1);
                (numbered, end, number)
            }
            b'"' => {
                let end = self.quoted(start + 1);
                end.map_or((Kind::Invalid, start + 2, 0), |end| self.quoted_name(named, start..end))
            }
            byte if is_in_class(byte, NAME) => (named, self.run_end(start + 1, NAME), 0),
            _ => (Kind::Invalid, start + 1, 0),
        }
    }

    #[inline(always)]
    fn metadata(&mut self, start: usize) -> (Kind, usize, u64) {
        let (mut end, number) = self.digits(start + 1);
        if end > start + 1 {
            return (Kind::MetadataNumber, end, number);
        }
        end = self.run_end(end, NAME);
        while self.byte(end) == b'\\' {
            end = self.run_end(end + 1, NAME);
        }
        if end > start + 1 {
            return (Kind::MetadataName, end, 0);
        }
        // `! 12` is `!12`.
        let blanks = self.text[end..].iter().take_while(|&&byte| byte == b' ').count();
        match self.digits(end + blanks) {
            (digits_end, number) if digits_end > end + blanks => {
                self.saw_odd_bang = true;
                (Kind::MetadataNumber, digits_end, number)
            }
            _ => (Kind::Mark(b'!'), end, 0),
        }
    }

    #[inline(always)]
    fn number(&self, start: usize) -> (Kind, usize, u64) {
        let first_digit = start + usize::from(!self.byte(start).is_ascii_digit());
        let (end, number) = self.digits(first_digit);
        let next = self.byte(end);
        if end > first_digit && !is_in_class(next, NAME) && next != b':' {
            return (Kind::Int, end, number);
        }
        let token = if end == first_digit {
            (Kind::Invalid, end, 0)
        } else if self.text[start..].starts_with(b"0x") {
            (Kind::Hex, self.run_end(end, WORD), 0)
        } else if next == b'.' {
            let end = self.digits(end + 1).0;
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            let has_exponent =
                self.byte(end) | 0x20 == b'e' && self.byte(exponent).is_ascii_digit();
            (Kind::Float, if has_exponent { self.digits(exponent).0 } else { end }, 0)
        } else {
            (Kind::Int, end, number)
        };
        self.label_or(start, token)
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        Some(self.next_token()).filter(|token| token.kind != Kind::End)
    }
}
