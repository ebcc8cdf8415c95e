//! What is said of a function in a hover and in a code lens.

use crate::analysis::{Bytes, Unbounded};
use crate::driver::Optimized;
use crate::passes::{OptLevel, Recipe};

pub fn hover(function: &Optimized, recipe: &Recipe, is_markdown: bool) -> String {
    let code = |name: &str| if is_markdown { format!("`{name}`") } else { name.to_owned() };
    let implicit: Vec<_> = function.implicit_arguments.iter().map(|name| code(name)).collect();
    let rows = [
        ("instructions", function.instructions.to_string()),
        ("private memory", bytes(function.private_memory)),
        ("local memory", bytes(function.local_memory)),
        ("barriers", function.barriers.to_string()),
        (
            "implicit arguments",
            if implicit.is_empty() { "none".into() } else { implicit.join(", ") },
        ),
    ];
    let name = function.symbol.to_string().replace(['`', '\n', '\r'], " ");
    let rows = rows.map(|(label, value)| format!("- {label}: {value}"));
    format!("{} after {}\n\n{}", code(&name), pipeline(recipe), rows.join("\n"))
}

/// One line, without the figures that are zero.
pub fn summary(function: &Optimized, recipe: &Recipe) -> String {
    let count = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let memory = |amount: Bytes, space| {
        (amount != Ok(0)).then(|| format!("{space} memory: {}", bytes(amount)))
    };
    let implicit = function.implicit_arguments.len();
    let parts = [
        Some(format!("{} after {}", count(function.instructions, "instruction"), pipeline(recipe))),
        memory(function.private_memory, "private"),
        memory(function.local_memory, "local"),
        (function.barriers > 0).then(|| count(function.barriers, "barrier")),
        (implicit > 0).then(|| count(implicit, "implicit argument")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn pipeline(recipe: &Recipe) -> &'static str {
    match (&recipe.passes, recipe.level) {
        (Some(_), _) => "the chosen passes",
        (None, OptLevel::O0) => "-O0",
        (None, OptLevel::O1) => "-O1",
        (None, OptLevel::O2) => "-O2",
        (None, OptLevel::O3) => "-O3",
        (None, OptLevel::Os) => "-Os",
    }
}

fn bytes(amount: Bytes) -> String {
    match amount {
        Ok(1) => "1 byte".into(),
        Ok(bytes) => format!("{bytes} bytes"),
        Err(Unbounded::Recursion) => "unbounded (recursion)".into(),
        Err(Unbounded::IndirectCall) => "unknown (an indirect call)".into(),
        Err(Unbounded::DynamicAllocation) => "unknown (a dynamic allocation)".into(),
        Err(Unbounded::UnknownSize) => "unknown (a type without a size)".into(),
    }
}
