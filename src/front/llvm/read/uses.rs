//! The errors that show only once every global is parsed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::{Entry, Global};
use super::split::{Item, ItemKind};
use super::tables::MetadataUses;
use super::{ParsedText, global_token};
use crate::diagnostic::{Diagnostic, Severity};
use crate::front::llvm::lexer::{Kind, Lexer, Token};
use crate::front::llvm::parse::{Lookups, TYPE_MISMATCH, UNDEFINED, error_at, shown, symbol_of};
use crate::ir::{Symbol, Type};

impl ParsedText {
    /// Checks that each use of a global has its type, and that groups and comdats are defined.
    pub(super) fn check_uses(
        &mut self,
        entries: &[(Symbol, Entry)],
        metadata_uses: &[MetadataUses],
    ) {
        let types: FxHashMap<Symbol, Type> = self.module().address_types().collect();
        let comdats: FxHashSet<Symbol> =
            self.module().comdats.iter().map(|comdat| comdat.0).collect();
        let text = &self.text[..];
        let mut errors = Vec::new();
        let mut undefined_groups = FxHashSet::default();
        let mut check = |lookups: &Lookups, items: &[Item]| {
            let find = |test: &dyn Fn(&Token) -> bool| {
                let mut tokens = items.iter().flat_map(|item| Lexer::new(text, item.span.clone()));
                tokens.find(test).map_or(0..0, |token| token.span())
            };
            for &(spelling, symbol, stated) in &lookups.globals {
                let Some(&actual) = symbol.and_then(|symbol| types.get(&symbol)) else { continue };
                if stated != actual && stated != Type::VOID {
                    let span = find(&|t| {
                        t.kind == Kind::Global && symbol_of(&text[t.span()][1..]) == spelling
                    });
                    let message = format!(
                        "`{}` has type `{actual}`, not `{stated}`",
                        shown(&text[span.clone()])
                    );
                    errors.push(error_at(TYPE_MISMATCH, span, message));
                }
            }
            for &(number, group) in &lookups.groups {
                if group.is_none() && undefined_groups.insert(number) {
                    let span = find(&|token| {
                        token.kind == Kind::Group && token.number == u64::from(number)
                    });
                    let error = error_at(
                        UNDEFINED,
                        span,
                        format!("`#{number}` is not defined, so it is empty"),
                    );
                    errors.push(Diagnostic { severity: Severity::Warning, ..error });
                }
            }
        };
        let item = |entry: &Entry| Item { kind: ItemKind::Function, span: entry.span.clone() };
        entries.iter().for_each(|(_, entry)| check(&entry.parse.lookups, &[item(entry)]));
        metadata_uses.iter().for_each(|uses| check(&uses.lookups, &uses.items));
        for (name, entry) in entries {
            let placement = match &entry.global {
                Global::Function(function) => &function.placement,
                Global::Variable(variable) => &variable.placement,
            };
            if let Some(comdat) = placement.comdat(*name).filter(|comdat| !comdats.contains(comdat))
            {
                let span = global_token(text, &item(entry)).map_or(0..0, |token| token.span());
                errors.push(error_at(
                    UNDEFINED,
                    span,
                    format!("the comdat `${comdat}` is not defined"),
                ));
            }
        }
        self.diagnostics.extend(errors);
    }
}
