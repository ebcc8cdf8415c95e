//! Gives each lint its level, once it is known on which line it stands.

use rustc_hash::FxHashSet;

use super::locate::{Located, Locator};
use crate::diagnostic::Severity;
use crate::lints::{Level, Lint, Settings, level_by_comment};

/// Drops the lints that are allowed or that repeat one on the same line, and makes errors of those
/// that are denied.
pub fn apply(diagnostics: &mut Vec<Located>, settings: &Settings, locator: &mut Locator) {
    let mut seen = FxHashSet::default();
    diagnostics.retain_mut(|diagnostic| {
        let Ok(lint) = diagnostic.code.parse::<Lint>() else { return true };
        let (span, ir) = (&diagnostic.place.span, &diagnostic.place.ir);
        // One macro may define several kernels, and bitcode may have no lines at all.
        let is_shared = lint == Lint::LocalMemoryLimit || span.excerpt.is_none() && span.line == 1;
        let detail = is_shared.then(|| (diagnostic.message.clone(), diagnostic.notes.clone()));
        let is_new = seen.insert((lint, span.file.clone(), span.line, detail));
        let commented = [span].into_iter().chain(ir).find_map(|span| {
            locator.with_lines(span, |line, above| level_by_comment(lint, line, above))?
        });
        let level = commented.unwrap_or(settings.level(lint));
        if level == Level::Deny {
            diagnostic.severity = Severity::Error;
        }
        is_new && level != Level::Allow
    });
}
