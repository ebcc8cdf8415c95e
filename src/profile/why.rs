//! `--why`.

use std::fmt::Write;

use serde_json::json;

use super::build::Build;
use super::{Style, printable};

pub fn render(build: &Build, style: Style) -> String {
    let (module, causes) = (&build.module, &build.causes);
    if style == Style::Json {
        let stops = build.stops.iter();
        let stops = stops.map(|(function, reason)| json!({"function": function, "reason": reason}));
        let stops: Vec<_> = stops.collect();
        let why = json!({"module": module, "cached": build.is_cached, "recompiled": causes, "stops": stops});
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
