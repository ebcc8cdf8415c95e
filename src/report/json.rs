//! The machine-readable forms.

use std::borrow::Cow;
use std::time::Duration;

use serde::Serialize;

use super::severity_name;
use crate::driver::{Located, Location, Span, Stats};

#[derive(Serialize)]
struct Diagnostic<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    notes: &'a [String],
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: Cow<'a, str>,
    line: u32,
    column: u32,
    end_column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    ir: Option<Box<Place<'a>>>,
}

impl<'a> Place<'a> {
    fn of(location: &'a Location) -> Place<'a> {
        let ir = location.ir.as_ref().map(|span| Box::new(Place::of_span(span)));
        Place { ir, ..Place::of_span(&location.span) }
    }

    fn of_span(span: &'a Span) -> Place<'a> {
        let file = span.file.to_string_lossy();
        let end_column = span.underline.end;
        Place { file, line: span.line, column: span.column, end_column, ir: None }
    }
}

pub fn diagnostic_line(diagnostic: &Located) -> String {
    let related = diagnostic.related.iter();
    line(&Diagnostic {
        severity: severity_name(diagnostic.severity),
        code: diagnostic.code,
        message: &diagnostic.message,
        place: Place::of(&diagnostic.place),
        notes: &diagnostic.notes,
        related: related.map(|(at, message)| Related { message, place: Place::of(at) }).collect(),
    })
}

#[derive(Serialize)]
struct Build<'a> {
    ok: bool,
    functions: usize,
    parsed: usize,
    recompiled: &'a [String],
    ms: Milliseconds,
}

#[derive(Serialize)]
struct Milliseconds {
    frontend: f64,
    load: f64,
    passes: f64,
    print: f64,
    total: f64,
}

/// What `--stats` says of a build that took `total` from start to output, without a newline.
pub fn stats_line(ok: bool, stats: &Stats, total: Duration) -> String {
    let ms = |time: Duration| time.as_micros() as f64 / 1000.0;
    line(&Build {
        ok,
        functions: stats.functions,
        parsed: stats.parsed,
        recompiled: &stats.recompiled,
        ms: Milliseconds {
            frontend: ms(stats.frontend),
            load: ms(stats.load),
            passes: ms(stats.passes),
            print: ms(stats.print),
            total: ms(total),
        },
    })
}

fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings and numbers always serialize")
}
