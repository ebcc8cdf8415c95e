//! The forms for people, through codespan-reporting.

use std::io;
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{self as codespan, Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::WriteColor;
use codespan_reporting::term::{self, Config, DisplayStyle};

use super::Format;
use crate::diagnostic::{INTERNAL_ERROR, Severity};
use crate::driver::{Located, Location, Span};

pub fn write(out: &mut dyn WriteColor, diagnostic: &Located, format: Format) -> io::Result<()> {
    let mut notes = Vec::new();
    let (display_style, marks) = match format {
        Format::Short => {
            let span = &diagnostic.place.span;
            (DisplayStyle::Short, vec![Mark { span, style: LabelStyle::Primary, label: "" }])
        }
        _ => (DisplayStyle::Rich, marks(diagnostic, &mut notes)),
    };
    notes.extend(diagnostic.notes.iter().map(|note| printable(note)));
    if diagnostic.code == INTERNAL_ERROR {
        notes.push("this is a fault in respin; please report it with this input".into());
    }
    let severity = match diagnostic.severity {
        Severity::Error => codespan::Severity::Error,
        Severity::Warning => codespan::Severity::Warning,
        Severity::Note => codespan::Severity::Note,
    };
    let (excerpts, labels) = Excerpts::of(marks);
    let rendered = codespan::Diagnostic::new(severity)
        .with_code(diagnostic.code)
        .with_message(printable(&diagnostic.message).replace('\n', " "))
        .with_labels(labels)
        .with_notes(notes);
    let config = Config { display_style, ..Config::default() };
    term::emit_to_write_style(&mut &mut *out, &config, &excerpts, &rendered)
        .map_err(|error| if let Error::Io(error) = error { error } else { io::Error::other(error) })
}

struct Mark<'a> {
    span: &'a Span,
    style: LabelStyle,
    label: &'a str,
}

/// What can be underlined. Places whose line cannot be shown become `notes`.
fn marks<'a>(diagnostic: &'a Located, notes: &mut Vec<String>) -> Vec<Mark<'a>> {
    let mut marks = Vec::new();
    let mut add = |Location { span, ir }: &'a Location, style, label: &'a str| {
        if span.excerpt.is_some() {
            marks.push(Mark { span, style, label });
        } else if !span.file.as_os_str().is_empty() {
            let mut note = format!("at {}", span.file.display());
            if (span.line, span.column) != (1, 1) {
                note += &format!(":{}:{}", span.line, span.column);
            }
            if !label.is_empty() {
                note += &format!(": {label}");
            }
            notes.push(printable(&note));
        }
        match ir {
            Some(ir) if span.excerpt.is_none() => marks.push(Mark { span: ir, style, label }),
            Some(span) if style == LabelStyle::Primary => {
                marks.push(Mark { span, style: LabelStyle::Secondary, label: "in the IR" });
            }
            _ => {}
        }
    };
    add(&diagnostic.place, LabelStyle::Primary, "");
    for (location, label) in &diagnostic.related {
        add(location, LabelStyle::Secondary, label);
    }
    // No need to say where if the message already names the file.
    let named = format!("`{}`", diagnostic.place.span.file.display());
    if marks.is_empty() && diagnostic.related.is_empty() && diagnostic.message.contains(&named) {
        notes.clear();
    }
    marks
}

/// Messages quote the input, which must not get to send commands to the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// Stands in for the files, with only the lines that one diagnostic shows.
struct Excerpts<'a>(Vec<File<'a>>);

struct File<'a> {
    path: &'a Path,
    text: String,
    lines: Vec<Line>,
    starts: Vec<LabelStart>,
}

struct Line {
    /// In the real file.
    number: u32,
    /// In the stand-in's text, with the line end.
    bytes: Range<usize>,
}

/// An excerpt may be cut and cleaned, so a label's column cannot be worked out from it.
struct LabelStart {
    byte: usize,
    column: u32,
}

impl<'a> Excerpts<'a> {
    fn of(mut marks: Vec<Mark<'a>>) -> (Excerpts<'a>, Vec<Label<usize>>) {
        let mut paths: Vec<&Path> = Vec::new();
        for mark in &marks {
            if !paths.contains(&&*mark.span.file) {
                paths.push(&mark.span.file);
            }
        }
        marks.sort_by_key(|mark| mark.span.line);
        let mut files = Vec::new();
        let mut labels = Vec::new();
        for (id, path) in paths.into_iter().enumerate() {
            let mut file = File { path, text: String::new(), lines: vec![], starts: vec![] };
            for mark in marks.iter().filter(|mark| mark.span.file == path) {
                let range = file.show(mark.span);
                labels.push(Label::new(mark.style, id, range).with_message(printable(mark.label)));
            }
            files.push(file);
        }
        (Excerpts(files), labels)
    }

    fn line(&self, id: usize, index: usize) -> Result<&Line, Error> {
        let lines = &self.0[id].lines;
        lines.get(index).ok_or(Error::LineTooLarge { given: index, max: lines.len() })
    }
}

impl File<'_> {
    /// Adds the span's line unless it is the last one, and returns what to underline.
    fn show(&mut self, span: &Span) -> Range<usize> {
        let (text, underline) = match &span.excerpt {
            Some(excerpt) => (&*excerpt.text, excerpt.underline.clone()),
            None => ("", 0..0),
        };
        let start =
            self.start_of_last(span.line, text).unwrap_or_else(|| self.add(span.line, text));
        self.starts.push(LabelStart { byte: start + underline.start, column: span.column });
        start + underline.start..start + underline.end
    }

    /// Where the last line starts, if it is this one.
    fn start_of_last(&self, number: u32, text: &str) -> Option<usize> {
        let Line { bytes, .. } = self.lines.last().filter(|last| last.number == number)?;
        (self.text[bytes.start..bytes.end - 1] == *text).then_some(bytes.start)
    }

    /// Adds a line, and returns where it starts.
    fn add(&mut self, number: u32, text: &str) -> usize {
        // codespan shows a gap of one line, but draws a break for a gap of two.
        if self.lines.last().is_some_and(|last| last.number + 1 < number) {
            self.push(0, "");
            self.push(0, "");
        }
        self.push(number, text)
    }

    fn push(&mut self, number: u32, text: &str) -> usize {
        let start = self.text.len();
        self.text.extend([text, "\n"]);
        self.lines.push(Line { number, bytes: start..self.text.len() });
        start
    }
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<String, Error> {
        Ok(printable(&self.0[id].path.to_string_lossy()))
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].text)
    }

    fn line_index(&'a self, id: usize, byte: usize) -> Result<usize, Error> {
        Ok(self.0[id].lines.partition_point(|line| line.bytes.end <= byte))
    }

    fn line_number(&'a self, id: usize, index: usize) -> Result<usize, Error> {
        Ok(self.line(id, index)?.number as usize)
    }

    fn column_number(&'a self, id: usize, _: usize, byte: usize) -> Result<usize, Error> {
        let label = self.0[id].starts.iter().find(|start| start.byte == byte);
        Ok(label.map_or(1, |start| start.column as usize))
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        Ok(self.line(id, index)?.bytes.clone())
    }
}
