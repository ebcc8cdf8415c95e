//! The target, the attribute groups and the names of globals, which globals are parsed against.

use rustc_hash::{FxHashMap, FxHashSet};

use super::split::{Item, ItemKind};
use super::{GlobalItem, ParsedText, global_token, name_in};
use crate::front::llvm::lexer::{Kind, Lexer};
use crate::front::llvm::parse::{Parser, Preamble, REDEFINED, error_at, shown, symbol_of};
use crate::front::stem;
use crate::ir::*;

impl ParsedText {
    pub(super) fn read_preamble(&mut self) {
        let mut comdats = FxHashSet::default();
        for item in self.items_of(ItemKind::Other) {
            let mut parser = Parser::new(&self.text, item.span.clone(), &self.scope);
            let preamble = parser.item(Parser::preamble);
            self.diagnostics.append(&mut parser.errors);
            let Some(preamble) = preamble else { continue };
            if let Preamble::Comdat(name, _) = preamble
                && !comdats.insert(name)
            {
                let message = format!("the comdat `${name}` is defined twice");
                self.diagnostics.push(error_at(REDEFINED, item.span, message));
            }
            preamble.add_to(&mut self.scope.module);
        }
        let Module { target, layout_text, .. } = &mut self.scope.module;
        if let (None, Some(triple)) = (layout_text, &target.triple) {
            target.layout = DataLayout::implied_by(triple);
        }
    }

    pub(super) fn read_groups(&mut self) {
        for item in self.items_of(ItemKind::Group) {
            let mut parser = Parser::new(&self.text, item.span, &self.scope);
            let group = parser.item(Parser::group_definition);
            self.diagnostics.append(&mut parser.errors);
            // As in LLVM, the last definition of a number holds.
            self.scope.groups.extend(group);
        }
    }

    /// Gives each global its symbol. A private variable's stands for its content, so that its
    /// users do not notice when `@.str.1` becomes `@.str.2`.
    pub(super) fn name_globals(&mut self) {
        let text = &self.text[..];
        // Variables with the same stem and content are told apart by a count.
        let mut counts = FxHashMap::<String, u32>::default();
        let mut next_number = 0;
        for (index, item) in self.items.iter().enumerate() {
            if !matches!(item.kind, ItemKind::Function | ItemKind::Variable) {
                continue;
            }
            let Some(token) = global_token(text, item) else {
                self.global_items.push(GlobalItem { name: Symbol::new(""), index });
                continue;
            };
            // An empty name stands for the next number.
            let spelling = match &text[token.span()][1..] {
                b"\"\"" => symbol_of(next_number.to_string().as_bytes()),
                name => symbol_of(name),
            };
            let digits = spelling.as_str().strip_prefix(CONTENT_MARK);
            let is_numbered = digits.is_some();
            if let Some(digits) = digits {
                next_number = digits.parse::<u32>().map_or(0, u64::from) + 1;
            }
            let mut symbol = spelling;
            if let Some(digest) = self.content_digest(item, spelling) {
                let name = format!("{}{CONTENT_MARK}{digest:016x}", stem(spelling.as_str()));
                let count = counts.entry(name.clone()).or_default();
                *count += 1;
                symbol = Symbol::new(&format!("{name}.{count}"));
            }
            if self.scope.globals.contains_key(&spelling) {
                let message = format!("`{}` is defined twice", shown(&text[token.span()]));
                self.diagnostics.push(error_at(REDEFINED, token.span(), message));
                continue;
            }
            if symbol != spelling || is_numbered {
                self.scope.module.renamed.insert(symbol, (!is_numbered).then_some(spelling));
            }
            self.scope.globals.insert(spelling, symbol);
            self.global_items.push(GlobalItem { name: symbol, index });
        }
    }

    /// For a variable whose name the front end made up: a digest that ignores such names.
    fn content_digest(&self, item: &Item, spelling: Symbol) -> Option<u64> {
        if item.kind != ItemKind::Variable {
            return None;
        }
        let text = &self.text[..];
        // What follows `@name =`.
        let mut tokens = Lexer::new(text, item.span.clone()).skip(2).peekable();
        let linkage = &text[tokens.peek()?.span()];
        let is_made_up = linkage == b"private"
            || linkage == b"internal" && spelling.as_str().starts_with(['.', '_']);
        if !is_made_up {
            return None;
        }
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        for token in tokens.take_while(|token| token.kind != Kind::MetadataName) {
            hasher.update(match token.kind {
                Kind::Local | Kind::LocalNumber => stem(name_in(text, token).as_str()).as_bytes(),
                Kind::Global => self.stable_name(name_in(text, token)).as_bytes(),
                Kind::Mark(b',') | Kind::Group => continue,
                _ => &text[token.span()],
            });
        }
        Some(hasher.digest())
    }

    /// A global's symbol or, if it stands further down and has none yet, the stem of its name.
    fn stable_name(&self, spelling: Symbol) -> &'static str {
        self.scope.globals.get(&spelling).map_or(stem(spelling.as_str()), |symbol| symbol.as_str())
    }
}
