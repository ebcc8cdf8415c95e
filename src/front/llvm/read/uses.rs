//! The errors that show only once every global is parsed.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{GlobalValue, ParsedGlobal};
use super::metadata::MetadataUses;
use super::split::{Item, ItemKind};
use super::{ParsedText, name_in};
use crate::diagnostic::{Diagnostic, Severity};
use crate::front::llvm::lexer::{Kind, Lexer, Token};
use crate::front::llvm::parse::{GlobalLookup, Lookups, TYPE_MISMATCH, UNDEFINED, error_at, shown};
use crate::ir::{Symbol, Type};

impl ParsedText {
    /// Checks that each use of a global has its type, and that groups and comdats are defined.
    pub(super) fn check_uses(&mut self, globals: &[ParsedGlobal], metadata_uses: &[MetadataUses]) {
        let mut checker = UseChecker {
            text: &self.text,
            address_types: self.scope.module.address_types().collect(),
            comdats: self.scope.module.comdats.iter().map(|&(name, _)| name).collect(),
            reported_groups: FxHashSet::default(),
            errors: &mut self.diagnostics,
        };
        for global in globals {
            checker.check_lookups(&global.record.lookups, &[item_of(global)]);
        }
        for uses in metadata_uses {
            checker.check_lookups(&uses.lookups, &uses.items);
        }
        for global in globals {
            checker.check_comdat(global);
        }
    }
}

fn item_of(global: &ParsedGlobal) -> Item {
    let kind = match global.value {
        GlobalValue::Function(_) => ItemKind::Function,
        GlobalValue::Variable(_) => ItemKind::Variable,
    };
    Item { kind, span: global.span.clone() }
}

struct UseChecker<'a> {
    text: &'a [u8],
    address_types: FxHashMap<Symbol, Type>,
    comdats: FxHashSet<Symbol>,
    reported_groups: FxHashSet<u32>,
    errors: &'a mut Vec<Diagnostic>,
}

impl UseChecker<'_> {
    /// Checks what parsing `items` looked up.
    fn check_lookups(&mut self, lookups: &Lookups, items: &[Item]) {
        for &lookup in &lookups.globals {
            self.check_type(lookup, items);
        }
        for group in &lookups.groups {
            if group.attributes.is_none() && self.reported_groups.insert(group.number) {
                self.warn_of_undefined_group(group.number, items);
            }
        }
    }

    fn check_type(&mut self, lookup: GlobalLookup, items: &[Item]) {
        let GlobalLookup { spelling, symbol, stated_type } = lookup;
        let Some(&actual) = symbol.and_then(|symbol| self.address_types.get(&symbol)) else {
            return;
        };
        if stated_type == actual || stated_type == Type::VOID {
            return;
        }
        let span = self.find_token(items, |token| {
            token.kind == Kind::Global && name_in(self.text, token) == spelling
        });
        let name = shown(&self.text[span.clone()]);
        let message = format!("`{name}` has type `{actual}`, not `{stated_type}`");
        self.errors.push(error_at(TYPE_MISMATCH, span, message));
    }

    fn warn_of_undefined_group(&mut self, number: u32, items: &[Item]) {
        let is_use = |token: Token| token.kind == Kind::Group && token.number == u64::from(number);
        let message = format!("`#{number}` is not defined, so it is empty");
        let error = error_at(UNDEFINED, self.find_token(items, is_use), message);
        self.errors.push(Diagnostic { severity: Severity::Warning, ..error });
    }

    fn check_comdat(&mut self, global: &ParsedGlobal) {
        let placement = match &global.value {
            GlobalValue::Function(function) => &function.placement,
            GlobalValue::Variable(variable) => &variable.placement,
        };
        if let Some(comdat) = placement.comdat(global.name)
            && !self.comdats.contains(&comdat)
        {
            let span = self.find_token(&[item_of(global)], |token| token.kind == Kind::Global);
            let message = format!("the comdat `${comdat}` is not defined");
            self.errors.push(error_at(UNDEFINED, span, message));
        }
    }

    /// Where the first token that passes `test` stands. Lookups keep no positions.
    fn find_token(&self, items: &[Item], test: impl Fn(Token) -> bool) -> Range<usize> {
        let mut tokens = items.iter().flat_map(|item| Lexer::new(self.text, item.span.clone()));
        tokens.find(|&token| test(token)).map_or(0..0, |token| token.span())
    }
}
