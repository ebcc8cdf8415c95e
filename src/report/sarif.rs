//! SARIF 2.1.0, which code-scanning services read.

use std::path::Path;

use serde_json::{Value, json};

use super::uri::{encoded, file_uri};
use super::{Explanation, severity_name};
use crate::driver::{Located, Span, normalized};

/// The name under which a log refers to the current folder.
const ROOT: &str = "%SRCROOT%";

/// One log of all the diagnostics. Files in the current folder are named relative to it.
pub fn sarif(diagnostics: &[Located]) -> String {
    let root = normalized(Path::new("."));
    let mut codes: Vec<&str> = diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    codes.sort_unstable();
    codes.dedup();
    let run = json!({
        "tool": {"driver": {
            "name": "respin",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": codes.iter().map(|code| rule(code)).collect::<Vec<_>>(),
        }},
        "originalUriBaseIds": {ROOT: {"uri": format!("{}/", file_uri(&root)).replace("////", "///")}},
        "columnKind": "unicodeCodePoints",
        "results": diagnostics.iter().map(|it| result(it, &codes, &root)).collect::<Vec<_>>(),
    });
    let schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
    format!("{:#}\n", json!({"$schema": schema, "version": "2.1.0", "runs": [run]}))
}

/// `codes` are those of the log's rules, in their order.
fn result(diagnostic: &Located, codes: &[&str], root: &Path) -> Value {
    let mut related = Vec::new();
    for (id, (place, label)) in diagnostic.related.iter().enumerate() {
        related.push(json!({
            "physicalLocation": physical_location(&place.span, root),
            "id": id,
            "message": {"text": plain(label)},
        }));
    }
    let lines = [&diagnostic.message].into_iter().chain(&diagnostic.notes);
    json!({
        "ruleId": diagnostic.code,
        "ruleIndex": codes.partition_point(|&code| code < diagnostic.code),
        "level": severity_name(diagnostic.severity),
        "message": {"text": lines.map(|line| plain(line)).collect::<Vec<_>>().join("\n")},
        "locations": [{"physicalLocation": physical_location(&diagnostic.place.span, root)}],
        "relatedLocations": related,
    })
}

fn rule(code: &str) -> Value {
    let Some(explanation) = Explanation::of(code) else { return json!({"id": code}) };
    json!({
        "id": code,
        "shortDescription": {"text": explanation.summary()},
        "help": {"text": explanation.to_string(), "markdown": explanation.text},
    })
}

/// In a message, single braces would mark a placeholder.
fn plain(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn physical_location(span: &Span, root: &Path) -> Value {
    let mut region = json!({"startLine": span.line});
    // Columns count bytes, and the excerpt tells the characters only if it is the line as it is.
    if let Some(excerpt) = &span.excerpt
        && !excerpt.underline.is_empty()
        && excerpt.underline == (span.underline.start as usize - 1..span.underline.end as usize - 1)
    {
        let column = |byte: usize| json!(excerpt.text[..byte].chars().count() + 1);
        region["startColumn"] = column(excerpt.underline.start);
        region["endColumn"] = column(excerpt.underline.end);
    }
    json!({"artifactLocation": artifact(&span.file, root), "region": region})
}

fn artifact(file: &Path, root: &Path) -> Value {
    let file = normalized(file);
    match file.strip_prefix(root) {
        Ok(relative) => json!({"uri": encoded(relative), "uriBaseId": ROOT}),
        Err(_) => json!({"uri": file_uri(&file)}),
    }
}
