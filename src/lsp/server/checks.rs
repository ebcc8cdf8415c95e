//! Ordering checks from the workers, and publishing those that are still current when they end.
//!
//! A clock ticks at each change. A check carries the time of its snapshot, and is outdated if any
//! file that it turned out to need has changed since.

use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;
use serde_json::json;

use super::Server;
use crate::lsp::diagnostics::{self, Files};
use crate::lsp::document::{Document, OrderedCheck, Publication};
use crate::lsp::worker::{Checked, Kind, Snapshot};

impl Server {
    /// Checks the document again, and those that depend on it.
    pub(super) fn changed(&mut self, path: &Path) {
        self.clock += 1;
        self.changes.insert(path.to_owned(), self.clock);
        for affected in self.paths_where(|own, document| own == path || document.depends_on(path)) {
            self.order_check(&affected);
        }
    }

    /// A worker has finished a check.
    pub(super) fn checked(&mut self, path: &Path, checked: Checked) {
        let Some(document) = self.documents.get_mut(path) else { return };
        let is_newest = checked.clock == document.ordered.clock;
        let has_changed = |file| self.changes.get(file).is_some_and(|&time| time > checked.clock);
        let is_outdated = checked.read.iter().chain(&checked.sought).any(has_changed);
        document.checked = checked;
        if is_newest && is_outdated {
            self.order_check(path);
        } else if is_newest {
            self.publish(path);
        }
        // The check may have shown that this document includes an open header.
        for header in self.paths_where(|own, document| self.has_better_includer(own, document)) {
            self.clock += 1;
            self.order_check(&header);
        }
    }

    fn order_check(&mut self, path: &Path) {
        let is_ir = self.documents[path].kind == Kind::Ir;
        // IR includes nothing, and nothing includes it.
        let needed = self.paths_where(|own, other| own == path || !is_ir && other.kind != Kind::Ir);
        let with_text = |path: PathBuf| {
            let text = self.documents[&path].text.bytes().clone();
            (path, text)
        };
        let texts = needed.into_iter().map(with_text).collect();
        let includers = self.includers(path);
        let Some(document) = self.documents.get_mut(path) else { return };
        document.ordered = OrderedCheck { clock: self.clock, includers: includers.clone() };
        document.worker.check(Snapshot { clock: self.clock, texts, includers });
    }

    /// The open documents that are compiled by themselves and include `header`.
    fn includers(&self, header: &Path) -> Vec<PathBuf> {
        self.paths_where(|own, Document { checked, .. }| {
            own != header && checked.input == own && checked.read.contains(header)
        })
    }

    /// Whether an open source includes the header, which was checked otherwise and without knowing that.
    fn has_better_includer(&self, path: &Path, header: &Document) -> bool {
        let includers = self.includers(path);
        !includers.is_empty()
            && !includers.contains(&header.checked.input)
            && includers != header.ordered.includers
    }

    fn paths_where(&self, test: impl Fn(&Path, &Document) -> bool) -> Vec<PathBuf> {
        let chosen = self.documents.iter().filter(|(path, document)| test(path, document));
        chosen.map(|(path, _)| path.clone()).collect()
    }

    fn publish(&mut self, path: &Path) {
        let mut files = Files::new(&self.documents, &self.client);
        let diagnostics = diagnostics::convert(&mut files, path, &self.documents[path].checked);
        let Some(document) = self.documents.get_mut(path) else { return };
        let version = document.version;
        let new = Publication { clock: document.checked.clock, version, diagnostics };
        if document.published.as_ref() != Some(&new) {
            let uri = document.uri.clone();
            if self.client.wants_stats {
                let stats =
                    json!({"uri": uri, "version": version, "parsed": document.checked.parsed});
                self.client.notify("respin/checked", stats);
            }
            let diagnostics = new.diagnostics.clone();
            let params = lsp::PublishDiagnosticsParams { uri, version: Some(version), diagnostics };
            self.client.notify("textDocument/publishDiagnostics", params);
        }
        let old = document.published.replace(new);
        // After an edit to the document itself, the client asks by itself.
        if self.client.refreshes_lenses && old.is_some_and(|old| old.version == version) {
            self.client.request("workspace/codeLens/refresh", ());
        }
        self.refresh_view(path);
    }
}
