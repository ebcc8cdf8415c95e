//! Gives each lint its level, once it is known on which line it stands.

use rustc_hash::FxHashSet;

use super::locate::{Located, Locator, Span};
use crate::diagnostic::Severity;
use crate::lints::{Comments, Level, Lint, Settings};

/// The warnings of clang that say what a lint says.
const OVERLAPS: [(&str, Lint); 2] =
    [("[-Warray-bounds]", Lint::OutOfBounds), ("[-Wuninitialized]", Lint::UninitializedRead)];

/// Drops the lints that are allowed or that repeat one on the same line, and makes errors of those
/// that are denied. Where clang warns of the same, the lint stays, as only that can be denied.
pub fn apply(diagnostics: &mut Vec<Located>, settings: &Settings, locator: &mut Locator) {
    let mut seen = FxHashSet::default();
    diagnostics.retain_mut(|diagnostic| {
        let Ok(lint) = diagnostic.code.parse::<Lint>() else { return true };
        let comments = comments(diagnostic, locator);
        let commented = comments.iter().find_map(|comments| comments.level(lint));
        match commented.unwrap_or(settings.level(lint)) {
            Level::Allow => return false,
            Level::Warn => {}
            Level::Deny => diagnostic.severity = Severity::Error,
        }
        let span = &diagnostic.place.span;
        // One macro may define several kernels, and bitcode may have no lines at all.
        let is_shared = lint == Lint::LocalMemoryLimit || span.excerpt.is_none() && span.line == 1;
        let detail = is_shared.then(|| (diagnostic.message.clone(), diagnostic.notes.clone()));
        let mistake = comments.iter().flat_map(|comments| &comments.mistakes).next();
        diagnostic
            .notes
            .extend(mistake.map(|mistake| format!("in the `respin:` comment: {mistake}")));
        let (file, line) = span.physical_line();
        seen.insert((lint, file.to_owned(), line, detail))
    });
    diagnostics.retain(|diagnostic| {
        let (file, line) = diagnostic.place.span.physical_line();
        let repeats = |&(flag, lint): &(&str, Lint)| {
            diagnostic.message.ends_with(flag)
                && seen.contains(&(lint, file.to_owned(), line, None))
        };
        diagnostic.is_error() || !OVERLAPS.iter().any(repeats)
    });
}

/// Those on a lint's line come first. A finding in a header is also shown, and can be allowed, on
/// the lines of other files that lead to it.
fn comments(diagnostic: &Located, locator: &mut Locator) -> Vec<Comments> {
    let span = &diagnostic.place.span;
    let ir = &diagnostic.place.ir;
    let labels = diagnostic.related.iter().map(|label| &label.0.span);
    let is_in_other_file = |label: &&Span| label.physical_file() != span.physical_file();
    let spans = [span].into_iter().chain(ir).chain(labels.filter(is_in_other_file));
    spans.filter_map(|span| locator.with_lines(span, Comments::new)).collect()
}
