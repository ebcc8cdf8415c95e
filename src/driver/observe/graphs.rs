//! Control-flow graphs and the call graph, for Graphviz.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use tracing::info;

use super::{Observed, TEXTS, is_chosen};
use crate::back::llvm::{Lister, Template};
use crate::ir::{BlockId, CONTENT_MARK, Function, Module, Op, Program, Symbol};
use crate::passes::Inspection;

/// Graphviz refuses a string of more than 16 KB.
const BLOCK_LINES: usize = 48;
const LINE_BYTES: usize = 120;

/// One graph for each chosen function of the output.
pub fn emit_cfgs(inspection: &Inspection, output: &Program) {
    let module = &output.module;
    let mut lister = Lister::new(output);
    let definitions = module.functions.iter().map(|it| &*it.item).filter(|it| it.is_definition());
    for function in definitions.filter(|function| is_chosen(function.name, output, inspection)) {
        let template = Template::new(function, &module.target, module.dialect);
        let listing = lister.text(function, template.into());
        info!(name: "cfg", target: TEXTS, text = cfg(function, &listing));
    }
}

fn cfg(function: &Function, listing: &str) -> String {
    let mut out = begin(&spelled(function.name));
    // The printer puts the header on one line, and an empty line between blocks.
    let body = listing.split_once('\n').map_or("", |split| split.1).trim_end_matches("}\n");
    for (block, text) in function.block_ids().zip(body.split("\n\n")) {
        let mut lines: Vec<String> = text.lines().map(escaped).collect();
        if lines.len() > BLOCK_LINES {
            let middle = BLOCK_LINES / 2..lines.len() - BLOCK_LINES / 2;
            let note = format!("  ... {} lines ...", middle.len());
            lines.splice(middle, [note]);
        }
        let _ = writeln!(out, "  b{} [label=\"{}\\l\"];", block.0, lines.join("\\l"));
        for (successor, label) in edges(function, block) {
            let _ = writeln!(out, "  b{} -> b{} [label=\"{label}\"];", block.0, successor.0);
        }
    }
    out + "}\n"
}

fn edges(function: &Function, block: BlockId) -> Vec<(BlockId, &'static str)> {
    let labels: &[_] = match function[function.terminator(block)].op {
        Op::CondBr => &["T", "F"],
        Op::Switch => &["default"],
        _ => &[],
    };
    let labels = labels.iter().copied().chain(std::iter::repeat(""));
    let mut seen = FxHashSet::default();
    function.successors(block).zip(labels).filter(|&edge| seen.insert(edge)).collect()
}

/// The definitions that the chosen ones reach. What the passes removed is dashed.
pub fn emit_call_graph(observed: &Observed, output: &Module) {
    let is_reached = observed.stage.references.reached_from(observed.chosen());
    let nodes: Vec<usize> = observed.definitions().filter(|&index| is_reached[index]).collect();
    let numbers: FxHashMap<Symbol, usize> =
        nodes.iter().map(|&index| (observed.name(index), index)).collect();
    let results: FxHashMap<Symbol, &Function> =
        output.functions.iter().map(|it| (it.item.name, &*it.item)).collect();
    let callees = |function: &Function| -> std::collections::BTreeSet<usize> {
        function.direct_calls().filter_map(|call| numbers.get(&call.1).copied()).collect()
    };
    let mut text = begin(observed.module.source_filename.as_deref().unwrap_or("calls"));
    text += "  rankdir=LR;\n";
    for index in nodes {
        let function = &*observed.module.functions[index].item;
        let name = escaped(&spelled(function.name));
        let result = results.get(&function.name);
        let after = result.map_or("removed".into(), |result| result.code_size().to_string());
        let style = match result {
            None => "dashed",
            Some(_) if function.signature.is_kernel() => "bold",
            Some(_) => "solid",
        };
        let label = format!("{name}\\n{} → {after}", function.code_size());
        let _ = writeln!(text, "  f{index} [label=\"{label}\", style={style}];");
        let left = result.map(|result| callees(result)).unwrap_or_default();
        for callee in callees(function).union(&left) {
            let style = if left.contains(callee) { "solid" } else { "dashed" };
            let _ = writeln!(text, "  f{index} -> f{callee} [style={style}];");
        }
    }
    info!(name: "call-graph", target: TEXTS, text = text + "}\n");
}

fn begin(title: &str) -> String {
    let title = escaped(title);
    format!(
        "digraph \"{title}\" {{\n  label=\"{title}\";\n  labelloc=t;\n  \
         node [shape=box, fontname=monospace, fontsize=10];\n"
    )
}

/// A name as IR text has it, which is printable ASCII.
fn spelled(name: Symbol) -> String {
    name.as_str().replace(CONTENT_MARK, "#")
}

/// A line for a quoted string, in which Graphviz reads backslashes and HTML's entities.
fn escaped(line: &str) -> String {
    let kept = &line[..line.floor_char_boundary(LINE_BYTES)];
    let text = kept.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    if kept.len() < line.len() { text + "..." } else { text }
}
