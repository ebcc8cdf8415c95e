//! Cutting a module's text into top-level items, so that each can be parsed, or not, by itself.

use std::ops::Range;

use memchr::memmem;

use crate::front::bom_length;
use crate::front::llvm::lexer::{Kind, Lexer, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Type,
    Variable,
    Function,
    Group,
    Node,
    NamedMetadata,
    /// Target, source name, comdats, directives, and whatever is no item at all.
    Other,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Range<usize>,
}

fn classify(text: &[u8]) -> ItemKind {
    match text {
        [b'!', b'0'..=b'9' | b' ', ..] => ItemKind::Node,
        [b'!', ..] => ItemKind::NamedMetadata,
        [b'%', ..] => ItemKind::Type,
        [b'@', ..] => ItemKind::Variable,
        _ if text.starts_with(b"define") || text.starts_with(b"declare") => ItemKind::Function,
        _ if text.starts_with(b"attributes") => ItemKind::Group,
        _ => ItemKind::Other,
    }
}

/// Assumes LLVM's own layout: an item a line, and a body that ends with `}` in the first column.
/// If the guess is wrong, some item fails to parse.
pub fn by_lines(text: &[u8]) -> Vec<Item> {
    let body_end = memmem::Finder::new(b"\n}");
    let mut items = Vec::new();
    let mut at = bom_length(text);
    while let Some(&byte) = text.get(at) {
        if byte.is_ascii_whitespace() {
            at += 1;
            continue;
        }
        let rest = &text[at..];
        let length = if rest.starts_with(b"define") {
            body_end.find(rest).map(|length| length + 2)
        } else {
            memchr::memchr2(b'\n', b'\r', rest)
        };
        let end = length.map_or(text.len(), |length| at + length);
        if byte != b';' {
            items.push(Item { kind: classify(rest), span: at..end });
        }
        at = end;
    }
    items
}

/// Whether two splits put the same tokens together. One by lines also has trailing comments.
pub fn agree(by_lines: &[Item], by_tokens: &[Item]) -> bool {
    let agree = |(a, b): (&Item, &Item)| a.span.start == b.span.start && a.span.end >= b.span.end;
    by_lines.len() == by_tokens.len() && by_lines.iter().zip(by_tokens).all(agree)
}

/// Looks at every token, so it is right for any layout. After an unclosed bracket it finds its
/// feet at the next item that starts a line. It steps over the definitions in `whole`, which are
/// in order and known to end where they seem to.
pub fn by_tokens(text: &[u8], whole: &[Item]) -> Vec<Item> {
    let mut whole = whole.iter().peekable();
    let mut tokens = Lexer::new(text, bom_length(text)..text.len()).peekable();
    let mut items: Vec<Item> = Vec::new();
    let mut depth = 0usize;
    while let Some(token) = tokens.next() {
        let can_start = can_start_item(text, token, tokens.peek().copied(), depth);
        let starts_line = token.start == 0 || text[token.start - 1] == b'\n';
        let starts_item = can_start && (depth == 0 || starts_line);
        if !starts_item && let Some(item) = items.last_mut() {
            item.span.end = token.end;
        } else {
            depth = 0;
            while whole.next_if(|item| item.span.start < token.start).is_some() {}
            if let Some(item) = whole.next_if(|item| item.span.start == token.start) {
                tokens = Lexer::new(text, item.span.end..text.len()).peekable();
                items.push(item.clone());
                continue;
            }
            items.push(Item { kind: classify(&text[token.start..]), span: token.span() });
        }
        match token.kind {
            Kind::Mark(b'{' | b'(' | b'[') => depth += 1,
            Kind::Mark(b'}' | b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    items
}

/// Whether an item may start with these two tokens, inside `depth` open brackets.
fn can_start_item(text: &[u8], token: Token, next: Option<Token>, depth: usize) -> bool {
    let is_assigned = next.is_some_and(|next| next.kind == Kind::Mark(b'='));
    match token.kind {
        Kind::Local | Kind::LocalNumber => is_assigned && depth == 0,
        Kind::Global | Kind::Comdat | Kind::Summary => is_assigned,
        Kind::MetadataName | Kind::MetadataNumber => is_assigned,
        Kind::Word => match &text[token.span()] {
            b"define" | b"declare" | b"attributes" | b"source_filename" | b"module" => true,
            b"target" => {
                next.is_some_and(|it| matches!(&text[it.span()], b"triple" | b"datalayout"))
            }
            b"uselistorder" | b"uselistorder_bb" | b"deplibs" => depth == 0,
            _ => false,
        },
        _ => false,
    }
}
