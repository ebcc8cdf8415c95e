//! The compiler's diagnostics as one document shows them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;

use super::server::Server;
use super::text::Text;
use super::worker::Checked;
use super::{opencl, uri};
use crate::config::INVALID_CONFIG;
use crate::diagnostic::{INTERNAL_ERROR, Severity};
use crate::driver::{Located, Location, Span, normalized};
use crate::toolchain::{CLANG_ARGUMENT, CLANG_FAILED, CLANG_NOT_FOUND};

/// These keep a header from being checked, wherever they point.
const OBSTACLES: [&str; 5] =
    [INVALID_CONFIG, INTERNAL_ERROR, CLANG_ARGUMENT, CLANG_FAILED, CLANG_NOT_FOUND];

/// Turns the compiler's lines and columns into the client's, in any file.
pub struct Files<'a> {
    server: &'a Server,
    closed: BTreeMap<PathBuf, Text>,
}

impl<'a> Files<'a> {
    pub fn new(server: &'a Server) -> Files<'a> {
        Files { server, closed: BTreeMap::new() }
    }

    /// The file must be one that the compiler has read.
    pub fn location(&mut self, file: &Path, line: u32, columns: Range<u32>) -> lsp::Location {
        let path = normalized(file);
        if let Some(document) = self.server.documents.get(&path) {
            let range = document.text.columns(line, columns);
            return lsp::Location { uri: document.uri.clone(), range };
        }
        let read =
            || Text::new(std::fs::read(file).unwrap_or_default(), self.server.client.encoding);
        let text = self.closed.entry(path).or_insert_with(read);
        lsp::Location { uri: uri::of_path(file), range: text.columns_once_opened(line, columns) }
    }

    fn span(&mut self, span: &Span) -> lsp::Location {
        if span.excerpt.is_none() && !self.server.documents.contains_key(&normalized(&span.file)) {
            let start = lsp::Position { line: span.line.saturating_sub(1), character: 0 };
            let range = lsp::Range { start, end: start };
            return lsp::Location { uri: uri::of_path(&span.file), range };
        }
        self.location(&span.file, span.line, span.underline.clone())
    }
}

pub fn convert(files: &mut Files, path: &Path, checked: &Checked) -> Vec<lsp::Diagnostic> {
    let is_included = checked.input != path;
    let convert = |found: &Located| convert_one(files, path, is_included, found);
    checked.diagnostics.iter().filter_map(convert).collect()
}

/// What lies in another file is shown where this one leads to it. A header, though, shows nothing
/// of the rest of its includer.
fn convert_one<'a>(
    files: &mut Files,
    path: &Path,
    is_included: bool,
    found: &'a Located,
) -> Option<lsp::Diagnostic> {
    let here = |place: &'a Location| {
        [&place.span].into_iter().chain(&place.ir).find(|span| normalized(&span.file) == path)
    };
    let shown = |place: &'a Location| here(place).unwrap_or(&place.span);
    let mut related: Vec<(&Span, &str)> =
        found.related.iter().map(|(place, label)| (shown(place), &**label)).collect();
    let (mut message, origin) = (found.message.clone(), &found.place.span);
    let range = if let Some(span) = here(&found.place) {
        if span != origin && origin.excerpt.is_some() {
            related.push((origin, "in the source"));
        }
        files.span(span).range
    } else {
        let label = found.related.iter().find_map(|(place, _)| here(place));
        if is_included && label.is_none() && !OBSTACLES.contains(&found.code) {
            return None;
        }
        if origin.excerpt.is_some() {
            message = format!("{}: {message}", short(origin));
            related.insert(0, (origin, &found.message));
        }
        let text = &files.server.documents[path].text;
        let directive = || include_of(text, &origin.file).filter(|_| found.code != INVALID_CONFIG);
        match label {
            Some(span) => files.span(span).range,
            None => text.range(directive().unwrap_or(text.line(0))),
        }
    };
    let mut lines = vec![message];
    if !files.server.client.has_related_information {
        let labels = related.drain(..).filter(|(_, label)| *label != found.message);
        lines.extend(labels.map(|(span, label)| format!("{}: {label}", short(span))));
    }
    lines.extend(found.notes.iter().cloned());
    let information = |(span, label): (&Span, &str)| lsp::DiagnosticRelatedInformation {
        location: files.span(span),
        message: label.into(),
    };
    let related: Vec<_> = related.into_iter().map(information).collect();
    Some(lsp::Diagnostic {
        range,
        severity: Some(match found.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Note => lsp::DiagnosticSeverity::Information,
        }),
        code: Some(lsp::Code::String(found.code.into())),
        code_description: None,
        source: Some("respin".into()),
        message: lsp::Message::String(lines.join("\n")),
        tags: None,
        related_information: (!related.is_empty()).then_some(related),
        data: None,
    })
}

/// The directive that names `header`, or else the first.
fn include_of(text: &Text, header: &Path) -> Option<Range<usize>> {
    let (bytes, name) = (text.bytes(), header.file_name()?.as_encoded_bytes());
    let names_it =
        |line: &Range<usize>| opencl::included_names(&bytes[line.clone()]).any(|n| n == name);
    opencl::includes(bytes).find(names_it).or_else(|| opencl::includes(bytes).next())
}

fn short(span: &Span) -> String {
    let name = span.file.file_name().unwrap_or_default();
    format!("{}:{}:{}", name.display(), span.line, span.column)
}
