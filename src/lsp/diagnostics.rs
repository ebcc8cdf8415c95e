//! The compiler's diagnostics as one document shows them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;

use super::client::Client;
use super::document::Documents;
use super::text::Text;
use super::worker::Checked;
use super::{opencl, uri};
use crate::config::{DROPPED_OPTION, INVALID_CONFIG};
use crate::diagnostic::{INTERNAL_ERROR, Severity};
use crate::driver::{Located, Location, Span, normalized};
use crate::toolchain::{CLANG_ARGUMENT, CLANG_FAILED, CLANG_NOT_FOUND};

/// These keep a header from being checked, wherever they point.
const OBSTACLES: [&str; 5] =
    [INVALID_CONFIG, INTERNAL_ERROR, CLANG_ARGUMENT, CLANG_FAILED, CLANG_NOT_FOUND];

/// Turns the compiler's lines and columns into the client's, in any file.
pub struct Files<'a> {
    open: &'a Documents,
    client: &'a Client,
    closed: BTreeMap<PathBuf, Text>,
}

impl<'a> Files<'a> {
    pub fn new(open: &'a Documents, client: &'a Client) -> Files<'a> {
        Files { open, client, closed: BTreeMap::new() }
    }

    /// The file must be one that the compiler has read.
    pub fn location(&mut self, file: &Path, line: u32, columns: Range<u32>) -> lsp::Location {
        let path = normalized(file);
        if let Some(document) = self.open.get(&path) {
            let range = document.text.columns(line, columns);
            return lsp::Location { uri: document.uri.clone(), range };
        }
        let read = || Text::new(std::fs::read(file).unwrap_or_default(), self.client.encoding);
        let text = self.closed.entry(path).or_insert_with(read);
        lsp::Location { uri: uri::of_path(file), range: text.columns_once_opened(line, columns) }
    }

    fn span(&mut self, span: &Span) -> lsp::Location {
        if span.excerpt.is_none() && !self.open.contains_key(&normalized(&span.file)) {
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
fn convert_one(
    files: &mut Files,
    path: &Path,
    is_included: bool,
    found: &Located,
) -> Option<lsp::Diagnostic> {
    let origin = &found.place.span;
    let mut message = found.message.clone();
    let mut related: Vec<Related> = Vec::new();
    for (place, label) in &found.related {
        related.push(Related { span: span_in(path, place).unwrap_or(&place.span), label });
    }

    let range = if let Some(span) = span_in(path, &found.place) {
        if span != origin && origin.excerpt.is_some() {
            related.push(Related { span: origin, label: "in the source" });
        }
        files.span(span).range
    } else {
        let lead = found.related.iter().find_map(|(place, _)| span_in(path, place));
        if is_included && lead.is_none() && !OBSTACLES.contains(&found.code) {
            return None;
        }
        if origin.excerpt.is_some() {
            message = format!("{}: {message}", short(origin));
            related.insert(0, Related { span: origin, label: &found.message });
        }
        match lead {
            Some(span) => files.span(span).range,
            None => fallback_range(&files.open[path].text, found),
        }
    };

    let mut lines = vec![message];
    let mut information = Vec::new();
    for Related { span, label } in related {
        if files.client.has_related_information {
            let location = files.span(span);
            information.push(lsp::DiagnosticRelatedInformation { location, message: label.into() });
        } else if label != found.message {
            lines.push(format!("{}: {label}", short(span)));
        }
    }
    lines.extend(found.notes.iter().cloned());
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
        related_information: (!information.is_empty()).then_some(information),
        data: None,
    })
}

struct Related<'a> {
    span: &'a Span,
    label: &'a str,
}

/// The place in the source or in the IR, whichever lies in the file at `path`.
fn span_in<'a>(path: &Path, place: &'a Location) -> Option<&'a Span> {
    [&place.span].into_iter().chain(&place.ir).find(|span| normalized(&span.file) == path)
}

/// Where to show what has no place in the document: on an `#include`, or else on the first line.
fn fallback_range(text: &Text, found: &Located) -> lsp::Range {
    let is_in_header = ![INVALID_CONFIG, DROPPED_OPTION].contains(&found.code);
    let directive = include_of(text, &found.place.span.file).filter(|_| is_in_header);
    text.range(directive.unwrap_or(text.line(0)))
}

/// The directive that names `header`, or else the first.
fn include_of(text: &Text, header: &Path) -> Option<Range<usize>> {
    let bytes = text.bytes();
    let name = header.file_name()?.as_encoded_bytes();
    let names_it =
        |line: &Range<usize>| opencl::included_names(&bytes[line.clone()]).any(|n| n == name);
    opencl::includes(bytes).find(names_it).or_else(|| opencl::includes(bytes).next())
}

fn short(span: &Span) -> String {
    let name = span.file.file_name().unwrap_or_default();
    format!("{}:{}:{}", name.display(), span.line, span.column)
}
