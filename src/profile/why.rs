//! `--why`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::build::{BuildRecord, Cause};
use super::record::Counts;
use super::{Style, printable};

/// One macro may be in every function of a library.
const MOST_REREADS: usize = 12;

/// Why one build recompiled what it did, and where changes stopped.
pub fn render(build: &BuildRecord, style: Style) -> String {
    let BuildRecord { module, is_cached, causes, stops, rereads, .. } = build;
    if style == Style::Json {
        let mut why =
            json!({"module": module, "cached": is_cached, "recompiled": causes, "stops": stops});
        if !rereads.is_empty() {
            why["reread"] = json!(rereads);
        }
        return format!("{}\n", json!({ "why": why }));
    }
    let answer =
        if *is_cached { "the whole module is in the cache\n".into() } else { describe(causes) };
    let mut text = format!("why {}: {answer}", printable(module));
    for stop in stops {
        text += &format!("  stopped: {}\n", printable(&stop.reason));
    }
    for reread in rereads.iter().take(MOST_REREADS) {
        text += &format!("  source: {}\n", printable(&reread.reason));
    }
    if let left @ 1.. = rereads.len().saturating_sub(MOST_REREADS) {
        text += &format!("  source: so were {left} more functions\n");
    }
    text
}

fn describe(causes: &[Arc<Cause>]) -> String {
    let Some(first) = causes.first() else { return "nothing was recompiled\n".into() };
    let count = causes.len();
    // A cause that is no edit is the same sentence for each function.
    let is_like_first = |cause: &Arc<Cause>| cause.summary == first.summary && cause.via.is_none();
    if count > 1 && causes.iter().all(is_like_first) {
        let names: Vec<String> = causes.iter().map(|cause| printable(&cause.function)).collect();
        let summary = printable(&first.summary);
        return format!("recompiled {count} functions: {summary}\n{}\n", wrapped(&names));
    }
    let mut text = format!("recompiled {count} function{}\n", if count == 1 { "" } else { "s" });
    for cause in causes {
        text += &format!("  {}\n", printable(&cause.reason));
    }
    text
}

/// The sum for a batch. `causes` counts the recompiled functions by the code of their cause.
pub fn render_sum(counts: &Counts, causes: &BTreeMap<Arc<str>, u64>, style: Style) -> String {
    let Counts { builds, module_hits, function_hits, .. } = counts;
    if style == Style::Json {
        let sum = json!({
            "modules": builds, "module_hits": module_hits, "function_hits": function_hits,
            "causes": causes
        });
        return format!("{}\n", json!({ "why_in_all": sum }));
    }
    let recompiled: u64 = causes.values().sum();
    let parts: String = causes.iter().map(|(code, count)| format!(", {code} {count}")).collect();
    format!(
        "why, in all: the cache had {module_hits} of {builds} modules, and {function_hits} \
         functions of the others; recompiled {recompiled}{parts}\n"
    )
}

fn wrapped(names: &[String]) -> String {
    const WIDTH: usize = 100;
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut().filter(|line| line.len() + name.len() + 3 <= WIDTH) {
            Some(line) => line.extend([", ", name]),
            None => lines.push(format!("  {name}")),
        }
    }
    lines.join(",\n")
}
