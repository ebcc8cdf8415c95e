//! Where names are defined and used. It looks only at tokens, so it works on faulty text too.

use std::ops::Range;

use memchr::memmem;

use super::split::{self, Item, ItemKind};
use crate::front::llvm::lexer::{Kind, Lexer, Token};
use crate::front::llvm::parse::symbol_of;
use crate::ir::Symbol;

pub struct Outline<'a> {
    text: &'a [u8],
    items: Vec<Item>,
}

/// A function, variable or named type.
pub struct Entry {
    pub kind: EntryKind,
    /// The name with its sigil.
    pub name: Range<usize>,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Definition,
    Declaration,
    Variable,
    Type,
}

/// One appearance of a name.
pub struct Mention {
    pub span: Range<usize>,
    pub is_definition: bool,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a [u8]) -> Outline<'a> {
        let headers = ["define ", "declare "].map(memmem::Finder::new);
        let is_whole = |item: &Item| {
            let body = &text[item.span.clone()];
            body.ends_with(b"\n}") && headers.iter().all(|word| word.find(&body[1..]).is_none())
        };
        let whole: Vec<Item> = split::by_lines(text).into_iter().filter(is_whole).collect();
        Outline { text, items: split::by_tokens(text, &whole) }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.items.iter().filter_map(|item| {
            let is_definition = self.text[item.span.clone()].starts_with(b"define");
            let kind = match item.kind {
                ItemKind::Function if is_definition => EntryKind::Definition,
                ItemKind::Function => EntryKind::Declaration,
                ItemKind::Variable => EntryKind::Variable,
                ItemKind::Type => EntryKind::Type,
                _ => return None,
            };
            Some(Entry { kind, name: self.defined_by(item)?.span(), span: item.span.clone() })
        })
    }

    /// The symbol of the function that is spelled `name`, sigil included.
    pub fn symbol(name: &[u8]) -> Symbol {
        symbol_of(&name[1..])
    }

    /// The name of a global that touches `offset`.
    pub fn global_at(&self, offset: usize) -> Option<Range<usize>> {
        let (_, token) = self.name_at(offset)?;
        (token.kind == Kind::Global).then(|| token.span())
    }

    /// Every mention of the value, block, global, type, metadata node or attribute group at
    /// `offset`, in the order of the text.
    pub fn mentions(&self, offset: usize) -> Vec<Mention> {
        let Some((home, token)) = self.name_at(offset) else { return Vec::new() };
        let Some(name) = self.name(token) else { return Vec::new() };
        // A value hides a type of the same name.
        let is_local = |found: &[Mention]| found.iter().any(|mention| mention.is_definition);
        let in_item = |item: &Item| self.mentions_in(item, name);
        if name.0 == b'%' && home.kind == ItemKind::Function && is_local(&in_item(home)) {
            return in_item(home);
        }
        let finder = memmem::Finder::new(name.1);
        let mut mentions = Vec::new();
        for item in self.items.iter().filter(|i| finder.find(&self.text[i.span.clone()]).is_some())
        {
            let found = in_item(item);
            if !(name.0 == b'%' && item.kind == ItemKind::Function && is_local(&found)) {
                mentions.extend(found);
            }
        }
        // An undefined value is nobody else's.
        if name.0 == b'%' && !is_local(&mentions) { in_item(home) } else { mentions }
    }

    fn mentions_in(&self, item: &Item, name: (u8, &[u8])) -> Vec<Mention> {
        let defined = self.defined_by(item).map(|token| token.start);
        let tokens: Vec<Token> = self.tokens(item).collect();
        let kind = |index: usize| tokens.get(index).map_or(Kind::End, |token| token.kind);
        let (mut mentions, mut depth) = (Vec::new(), 0usize);
        let (mut has_params, mut is_in_body, mut next_number) = (false, false, 0u64);
        for (index, &token) in tokens.iter().enumerate() {
            let ends_param = item.kind == ItemKind::Function
                && !has_params
                && depth == 1
                && defined.is_some_and(|name| name < token.start)
                && matches!(kind(index + 1), Kind::Mark(b',' | b')'));
            let is_param = ends_param
                && matches!(token.kind, Kind::Local | Kind::LocalNumber)
                && !matches!(kind(index.wrapping_sub(1)), Kind::Mark(b'(' | b','));
            match token.kind {
                Kind::LocalNumber if is_param => next_number = token.number.saturating_add(1),
                Kind::Dots | Kind::Mark(b'(') => {}
                _ if ends_param && !is_param => next_number = next_number.saturating_add(1),
                _ => {}
            }
            match token.kind {
                Kind::Mark(b'{') if has_params && depth == 0 && !is_in_body => {
                    is_in_body = true;
                    // The first block may have a number that is not written.
                    let is_it = name == (b'%', next_number.to_string().as_bytes());
                    if is_it && kind(index + 1) != Kind::Label {
                        mentions.push(Mention { span: token.span(), is_definition: true });
                    }
                }
                Kind::Mark(b'(') => depth += 1,
                Kind::Mark(b')') => {
                    depth = depth.saturating_sub(1);
                    has_params |= depth == 0 && defined.is_some_and(|name| name < token.start);
                }
                // The fields of metadata look like labels.
                Kind::Label if depth > 0 && self.text[token.start - 1] != b'\n' => continue,
                _ => {}
            }
            if self.name(token) == Some(name) {
                let is_label = token.kind == Kind::Label;
                let is_assigned = name.0 == b'%' && kind(index + 1) == Kind::Mark(b'=');
                let is_definition =
                    is_label || is_param || is_assigned || defined == Some(token.start);
                let span = token.start..token.end - usize::from(is_label);
                mentions.push(Mention { span, is_definition });
            }
        }
        mentions
    }

    /// The sigil, and the name without quotes.
    fn name(&self, token: Token) -> Option<(u8, &'a [u8])> {
        let text = &self.text[token.span()];
        let (sigil, name) = match token.kind {
            Kind::Label => (b'%', &text[..text.len() - 1]),
            Kind::Local | Kind::LocalNumber | Kind::Global | Kind::Comdat => (text[0], &text[1..]),
            Kind::MetadataNumber | Kind::Group => (text[0], text[1..].trim_ascii_start()),
            _ => return None,
        };
        match name {
            [b'"', name @ .., b'"'] => Some((sigil, name)),
            _ => Some((sigil, name)),
        }
    }

    fn name_at(&self, offset: usize) -> Option<(&Item, Token)> {
        let index = self.items.partition_point(|item| item.span.start <= offset).checked_sub(1)?;
        let item = &self.items[index];
        let before = self.tokens(item).take_while(|token| token.start <= offset);
        let names = before.filter(|token| offset <= token.end && self.name(*token).is_some());
        Some((item, names.last()?))
    }

    fn defined_by(&self, item: &Item) -> Option<Token> {
        let mut tokens = self.tokens(item);
        match item.kind {
            ItemKind::Function => tokens.find(|token| token.kind == Kind::Global),
            ItemKind::Group => tokens.nth(1),
            _ => tokens.next(),
        }
    }

    fn tokens(&self, item: &Item) -> Lexer<'a> {
        Lexer::new(self.text, item.span.clone())
    }
}
