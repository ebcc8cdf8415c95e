//! From bytes to preprocessing tokens.
//!
//! A line splice, which is a backslash at the end of a line, may stand anywhere, even within a token.
//! The common paths only look for a backslash where a token seems to end.

use std::ops::Range;
use std::sync::Arc;

use super::{Kind, Loc, Marks, Name, Token};

#[derive(Clone)]
pub struct Lexer {
    text: Arc<Vec<u8>>,
    /// Where the file starts.
    base: Loc,
    pub position: usize,
    end: usize,
    /// The end of the line then gives a [`Kind::End`], again and again.
    pub is_in_directive: bool,
    is_at_line_start: bool,
    /// Where a comment starts that nothing closes.
    pub open_comment: Option<Loc>,
    /// How many tokens it has made.
    pub count: usize,
}

const fn word_bytes() -> [bool; 256] {
    let mut table = [false; 256];
    let mut index = 0;
    while index < 256 {
        let byte = index as u8;
        table[index] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80;
        index += 1;
    }
    table
}

static IS_WORD_BYTE: [bool; 256] = word_bytes();

/// Where the line splice at `at` ends, if there is one. Spaces may precede its newline.
#[inline]
pub fn after_splice(text: &[u8], at: usize) -> Option<usize> {
    if text.get(at) != Some(&b'\\') {
        return None;
    }
    let spaces = text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match text[at + 1 + spaces..] {
        [b'\r', b'\n', ..] => Some(at + spaces + 3),
        [b'\n' | b'\r', ..] => Some(at + spaces + 2),
        _ => None,
    }
}

/// The byte at `at` or after the splices there, and the position that follows it. 0 at the end.
#[inline]
pub fn byte_at(text: &[u8], mut at: usize) -> (u8, usize) {
    while let Some(after) = after_splice(text, at) {
        at = after;
    }
    text.get(at).map_or((0, at), |&byte| (byte, at + 1))
}

/// The newline that ends the line in which `at` lies, or the end of the text.
pub fn end_of_line(text: &[u8], mut at: usize) -> usize {
    loop {
        let Some(found) = memchr::memchr3(b'\n', b'\r', b'\\', &text[at..]) else {
            return text.len();
        };
        at += found;
        if text[at] != b'\\' {
            return at;
        }
        at = after_splice(text, at).unwrap_or(at + 1);
    }
}

/// What follows the `*/` of the comment whose text starts at `at`.
pub fn after_block_comment(text: &[u8], at: usize) -> Option<usize> {
    memchr::memchr_iter(b'*', &text[at..]).find_map(|star| match byte_at(text, at + star + 1) {
        (b'/', after) => Some(after),
        _ => None,
    })
}

/// What follows the closing `quote` of the literal whose text starts at `at`, if its line has one.
pub fn after_literal(text: &[u8], mut at: usize, quote: u8) -> Option<usize> {
    loop {
        let (byte, after) = byte_at(text, at);
        at = match byte {
            _ if byte == quote => return Some(after),
            b'\n' | b'\r' => return None,
            0 if after >= text.len() => return None,
            b'\\' => byte_at(text, after).1,
            _ => after,
        };
    }
}

impl Lexer {
    pub fn new(text: Arc<Vec<u8>>, base: Loc, range: Range<usize>) -> Lexer {
        Lexer {
            text,
            base,
            position: range.start,
            end: range.end,
            is_in_directive: false,
            is_at_line_start: true,
            open_comment: None,
            count: 0,
        }
    }

    /// All of the file, up to where the lexer stops.
    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.text[..self.end]
    }

    pub fn loc(&self, offset: usize) -> Loc {
        self.base + offset as u32
    }

    pub fn offset(&self, loc: Loc) -> usize {
        loc.relative_to(self.base) as usize
    }

    #[inline]
    pub fn next(&mut self) -> Token {
        let marks = self.skip_space();
        let text = &self.text[..self.end];
        let start = self.position;
        let (kind, end) = match text.get(start) {
            None | Some(b'\n' | b'\r') => (Kind::End, start),
            Some(b'0'..=b'9') => (Kind::Number, after_number(text, start)),
            Some(&byte) if IS_WORD_BYTE[usize::from(byte)] => (Kind::Word, after_word(text, start)),
            Some(b'.') if byte_at(text, start + 1).0.is_ascii_digit() => {
                (Kind::Number, after_number(text, start))
            }
            Some(&quote @ (b'"' | b'\'')) => match after_literal(text, start + 1, quote) {
                Some(end) => (if quote == b'"' { Kind::String } else { Kind::Character }, end),
                None => (Kind::Stray, start + 1),
            },
            Some(_) => punctuator(text, start),
        };
        self.position = end;
        self.count += 1;
        let has_own_text = matches!(
            kind,
            Kind::Word | Kind::Number | Kind::Character | Kind::String | Kind::Stray
        );
        let name = if has_own_text { spelling(&text[start..end]) } else { Name::NONE };
        Token { marks, ..Token::new(kind, name, self.base + start as u32) }
    }

    /// Skips white space and comments, and says what there was.
    #[inline]
    fn skip_space(&mut self) -> Marks {
        let text = &self.text[..self.end];
        let mut marks = Marks::empty();
        marks.set(Marks::STARTS_LINE, std::mem::take(&mut self.is_at_line_start));
        let mut at = self.position;
        loop {
            at = match text.get(at) {
                Some(b' ' | b'\t' | 0x0b | 0x0c | 0) => at + 1,
                Some(b'\n' | b'\r') if !self.is_in_directive => {
                    marks |= Marks::STARTS_LINE;
                    at + 1
                }
                Some(b'/') => match byte_at(text, at + 1) {
                    (b'/', after) => end_of_line(text, after),
                    (b'*', after) => after_block_comment(text, after).unwrap_or_else(|| {
                        self.open_comment = Some(self.base + at as u32);
                        text.len()
                    }),
                    _ => break,
                },
                Some(b'\\') => {
                    let Some(after) = after_splice(text, at) else { break };
                    at = after;
                    continue;
                }
                // A no-break space, as pasted from a web page.
                Some(0xc2) if text.get(at + 1) == Some(&0xa0) => at + 2,
                _ => break,
            };
            marks |= Marks::FOLLOWS_SPACE;
        }
        self.position = at;
        marks
    }

    /// The name between `<` and `>` or between quotation marks, in which a backslash is no escape.
    /// It comes with its first delimiter.
    pub fn header_name(&mut self) -> Option<(u8, Vec<u8>)> {
        self.skip_space();
        let text = self.text();
        let opening = *text.get(self.position).filter(|byte| matches!(byte, b'<' | b'"'))?;
        let line = &text[self.position + 1..end_of_line(text, self.position)];
        let length = memchr::memchr(if opening == b'<' { b'>' } else { b'"' }, line)?;
        let name = spelling(&line[..length]).bytes().to_vec();
        self.position += length + 2;
        Some((opening, name))
    }

    /// The next token, which is still to come afterwards.
    pub fn peek(&mut self) -> Token {
        let (position, is_at_line_start) = (self.position, self.is_at_line_start);
        let token = self.next();
        self.position = position;
        self.is_at_line_start = is_at_line_start;
        token
    }

    /// Goes on in another version of the text, which is the same so far and stops at `end`.
    pub fn set_text(&mut self, text: Arc<Vec<u8>>, end: usize) {
        self.text = text;
        self.end = end;
    }

    /// Goes on at a `#` that is known to start a directive.
    pub fn resume_at_directive(&mut self, offset: usize) {
        self.position = offset;
        self.is_at_line_start = true;
    }
}

#[inline]
fn spelling(bytes: &[u8]) -> Name {
    if !bytes.contains(&b'\\') {
        return Name::new(bytes);
    }
    let mut joined = Vec::with_capacity(bytes.len());
    let mut at = 0;
    while at < bytes.len() {
        match after_splice(bytes, at) {
            Some(after) => at = after,
            None => {
                joined.push(bytes[at]);
                at += 1;
            }
        }
    }
    Name::new(joined)
}

#[inline]
fn after_word(text: &[u8], mut at: usize) -> usize {
    loop {
        while at < text.len() && IS_WORD_BYTE[usize::from(text[at])] {
            if text[at] == 0xc2 && text.get(at + 1) == Some(&0xa0) {
                return at;
            }
            at += 1;
        }
        match byte_at(text, at) {
            (byte, after) if IS_WORD_BYTE[usize::from(byte)] && byte != 0xc2 => at = after,
            _ => return at,
        }
    }
}

fn after_number(text: &[u8], mut at: usize) -> usize {
    let mut previous = 0u8;
    loop {
        let (byte, after) = byte_at(text, at);
        let is_sign = matches!(byte, b'+' | b'-') && matches!(previous, b'e' | b'E' | b'p' | b'P');
        if !(byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.' || is_sign) {
            return at;
        }
        (previous, at) = (byte, after);
    }
}

/// The longest punctuator at `start`, and where it ends.
#[inline]
fn punctuator(text: &[u8], start: usize) -> (Kind, usize) {
    use Kind::*;
    let one = |kind| (kind, start + 1);
    let first = text[start];
    match first {
        b'(' => return one(OpenParen),
        b')' => return one(CloseParen),
        b'[' => return one(OpenBracket),
        b']' => return one(CloseBracket),
        b'{' => return one(OpenBrace),
        b'}' => return one(CloseBrace),
        b';' => return one(Semicolon),
        b',' => return one(Comma),
        b'~' => return one(Tilde),
        b'?' => return one(Question),
        _ => {}
    }
    let (second, after_second) = byte_at(text, start + 1);
    let two = |kind| (kind, after_second);
    let three_if = |wanted: u8, kind, otherwise| match byte_at(text, after_second) {
        (third, after) if third == wanted => (kind, after),
        _ => otherwise,
    };
    match (first, second) {
        (b'.', b'.') => three_if(b'.', Ellipsis, one(Dot)),
        (b'<', b'<') => three_if(b'=', ShiftLeftAssign, two(ShiftLeft)),
        (b'>', b'>') => three_if(b'=', ShiftRightAssign, two(ShiftRight)),
        (b'-', b'>') => two(Arrow),
        (b'+', b'+') => two(Increment),
        (b'-', b'-') => two(Decrement),
        (b'&', b'&') => two(AndAnd),
        (b'|', b'|') => two(OrOr),
        (b'#', b'#') => two(HashHash),
        (b'<', b'=') => two(LessEqual),
        (b'>', b'=') => two(GreaterEqual),
        (b'=', b'=') => two(Equal),
        (b'!', b'=') => two(NotEqual),
        (b'*', b'=') => two(StarAssign),
        (b'/', b'=') => two(SlashAssign),
        (b'%', b'=') => two(PercentAssign),
        (b'+', b'=') => two(PlusAssign),
        (b'-', b'=') => two(MinusAssign),
        (b'&', b'=') => two(AmpersandAssign),
        (b'^', b'=') => two(CaretAssign),
        (b'|', b'=') => two(BarAssign),
        // Digraphs.
        (b'<', b':') => two(OpenBracket),
        (b':', b'>') => two(CloseBracket),
        (b'<', b'%') => two(OpenBrace),
        (b'%', b'>') => two(CloseBrace),
        (b'%', b':') if text[after_second..].starts_with(b"%:") => (HashHash, after_second + 2),
        (b'%', b':') => two(Hash),
        (b'.', _) => one(Dot),
        (b'<', _) => one(Less),
        (b'>', _) => one(Greater),
        (b'+', _) => one(Plus),
        (b'-', _) => one(Minus),
        (b'&', _) => one(Ampersand),
        (b'|', _) => one(Bar),
        (b'#', _) => one(Hash),
        (b'=', _) => one(Assign),
        (b'!', _) => one(Not),
        (b'*', _) => one(Star),
        (b'/', _) => one(Slash),
        (b'%', _) => one(Percent),
        (b'^', _) => one(Caret),
        (b':', _) => one(Colon),
        _ => one(Stray),
    }
}
