//! Where names are defined and used. It looks only at tokens, so it works on faulty text too.

use std::ops::Range;

use memchr::memmem;

use super::split::{self, Item, ItemKind};
use crate::front::llvm::lexer::{Kind, Lexer, Token};
use crate::front::llvm::parse::symbol_of;
use crate::ir::Symbol;

pub struct TextOutline<'a> {
    text: &'a [u8],
    items: Vec<Item>,
}

/// A function, variable or named type.
pub struct OutlineEntry {
    pub kind: OutlineKind,
    /// The name with its sigil.
    pub name: Range<usize>,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutlineKind {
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

/// A name as it is compared: without quotes, and with `%` as the sigil of a label.
#[derive(Clone, Copy, PartialEq, Eq)]
struct SigilName<'a> {
    sigil: u8,
    text: &'a [u8],
}

/// Follows an item's tokens, to tell which of them define parameters and where the body starts.
#[derive(Default)]
struct HeaderTracker {
    /// How many parentheses are open.
    depth: usize,
    is_past_params: bool,
    is_in_body: bool,
    /// The number that the next unnamed value gets.
    next_number: u64,
}

impl HeaderTracker {
    /// Takes the last token of a parameter, and returns whether that is its name.
    fn end_param(&mut self, token: Token, previous: Kind) -> bool {
        // Alone, a `%name` is the parameter's type.
        let is_name = matches!(token.kind, Kind::Local | Kind::LocalNumber)
            && !matches!(previous, Kind::Mark(b'(' | b','));
        match token.kind {
            Kind::LocalNumber if is_name => self.next_number = token.number.saturating_add(1),
            Kind::Dots | Kind::Mark(b'(') => {}
            _ if !is_name => self.next_number = self.next_number.saturating_add(1),
            _ => {}
        }
        is_name
    }

    /// Takes any token, and returns whether it opens the body.
    fn advance(&mut self, token: Token, is_past_name: bool) -> bool {
        match token.kind {
            Kind::Mark(b'{') if self.is_past_params && self.depth == 0 && !self.is_in_body => {
                self.is_in_body = true;
                return true;
            }
            Kind::Mark(b'(') => self.depth += 1,
            Kind::Mark(b')') => {
                self.depth = self.depth.saturating_sub(1);
                self.is_past_params |= self.depth == 0 && is_past_name;
            }
            _ => {}
        }
        false
    }
}

impl<'a> TextOutline<'a> {
    pub fn new(text: &'a [u8]) -> TextOutline<'a> {
        let headers = ["define ", "declare "].map(memmem::Finder::new);
        let is_whole = |item: &Item| {
            let body = &text[item.span.clone()];
            body.ends_with(b"\n}") && headers.iter().all(|word| word.find(&body[1..]).is_none())
        };
        let whole: Vec<Item> = split::by_lines(text).into_iter().filter(is_whole).collect();
        TextOutline { text, items: split::by_tokens(text, &whole) }
    }

    pub fn entries(&self) -> impl Iterator<Item = OutlineEntry> {
        self.items.iter().filter_map(|item| {
            let is_definition = self.text[item.span.clone()].starts_with(b"define");
            let kind = match item.kind {
                ItemKind::Function if is_definition => OutlineKind::Definition,
                ItemKind::Function => OutlineKind::Declaration,
                ItemKind::Variable => OutlineKind::Variable,
                ItemKind::Type => OutlineKind::Type,
                _ => return None,
            };
            Some(OutlineEntry {
                kind,
                name: self.defined_by(item)?.span(),
                span: item.span.clone(),
            })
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
        let may_be_value = name.sigil == b'%';
        let has_definition = |found: &[Mention]| found.iter().any(|mention| mention.is_definition);
        // A value hides a type of the same name.
        let is_own_value = |item: &Item, found: &[Mention]| {
            may_be_value && item.kind == ItemKind::Function && has_definition(found)
        };
        let at_home = self.mentions_in(home, name);
        if is_own_value(home, &at_home) {
            return at_home;
        }
        let finder = memmem::Finder::new(name.text);
        let has_text = |item: &&Item| finder.find(&self.text[item.span.clone()]).is_some();
        let mut mentions = Vec::new();
        for item in self.items.iter().filter(has_text) {
            let found = self.mentions_in(item, name);
            if !is_own_value(item, &found) {
                mentions.extend(found);
            }
        }
        // An undefined value is nobody else's.
        if may_be_value && !has_definition(&mentions) { at_home } else { mentions }
    }

    fn mentions_in(&self, item: &Item, name: SigilName) -> Vec<Mention> {
        let defined = self.defined_by(item).map(|token| token.start);
        let tokens: Vec<Token> = self.tokens(item).collect();
        let kind = |index: usize| tokens.get(index).map_or(Kind::End, |token| token.kind);
        let mut header = HeaderTracker::default();
        let mut mentions = Vec::new();
        for (index, &token) in tokens.iter().enumerate() {
            let next = kind(index + 1);
            let is_past_name = defined.is_some_and(|name| name < token.start);
            let ends_param = item.kind == ItemKind::Function
                && is_past_name
                && !header.is_past_params
                && header.depth == 1
                && matches!(next, Kind::Mark(b',' | b')'));
            let is_param = ends_param && header.end_param(token, kind(index.wrapping_sub(1)));
            let opens_body = header.advance(token, is_past_name);
            // The first block may have a number that is not written.
            if opens_body
                && next != Kind::Label
                && name.sigil == b'%'
                && name.text == header.next_number.to_string().as_bytes()
            {
                mentions.push(Mention { span: token.span(), is_definition: true });
            }
            let is_label = token.kind == Kind::Label;
            // The fields of metadata look like labels.
            let is_field = is_label && header.depth > 0 && self.text[token.start - 1] != b'\n';
            if !is_field && self.name(token) == Some(name) {
                let is_assigned = name.sigil == b'%' && next == Kind::Mark(b'=');
                let is_definition =
                    is_label || is_param || is_assigned || defined == Some(token.start);
                let span = token.start..token.end - usize::from(is_label);
                mentions.push(Mention { span, is_definition });
            }
        }
        mentions
    }

    fn name(&self, token: Token) -> Option<SigilName<'a>> {
        let text = &self.text[token.span()];
        let (sigil, name) = match token.kind {
            Kind::Label => (b'%', &text[..text.len() - 1]),
            Kind::Local | Kind::LocalNumber | Kind::Global | Kind::Comdat => (text[0], &text[1..]),
            Kind::MetadataNumber | Kind::Group => (text[0], text[1..].trim_ascii_start()),
            _ => return None,
        };
        match name {
            [b'"', text @ .., b'"'] | text => Some(SigilName { sigil, text }),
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
