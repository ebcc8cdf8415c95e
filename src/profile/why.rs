//! `--why`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::json;

use super::build::Build;
use super::record::Counts;
use super::{Style, printable};

pub fn render(build: &Build, style: Style) -> String {
    let (module, causes) = (&build.module, &build.causes);
    if style == Style::Json {
        let stops = build.stops.iter();
        let stops = stops.map(|(function, reason)| json!({"function": function, "reason": reason}));
        let stops: Vec<_> = stops.collect();
        let why = json!({
            "module": module, "cached": build.is_cached, "recompiled": causes, "stops": stops
        });
        return format!("{}\n", json!({ "why": why }));
    }
    let mut out = format!("why {}: ", printable(module));
    let (count, plural) = (causes.len(), if causes.len() == 1 { "" } else { "s" });
    // A cause that is no edit is the same sentence for each function.
    let shared = causes.first().filter(|first| {
        count > 1 && causes.iter().all(|it| it.summary == first.summary && it.via.is_none())
    });
    let _ = match shared {
        _ if build.is_cached => writeln!(out, "the whole module is in the cache"),
        _ if causes.is_empty() => writeln!(out, "nothing was recompiled"),
        Some(cause) => {
            let names: Vec<_> = causes.iter().map(|cause| printable(&cause.function)).collect();
            let (summary, names) = (printable(&cause.summary), wrapped(&names));
            writeln!(out, "recompiled {count} functions: {summary}\n{names}")
        }
        None => {
            let lines = causes.iter().map(|cause| format!("  {}\n", printable(&cause.reason)));
            write!(out, "recompiled {count} function{plural}\n{}", lines.collect::<String>())
        }
    };
    for (_, reason) in &build.stops {
        let _ = writeln!(out, "  stopped: {}", printable(reason));
    }
    out
}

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
