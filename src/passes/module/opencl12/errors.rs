//! The errors of a lowering to OpenCL 1.2, each with the chain of calls that leads to it.

use rustc_hash::FxHashSet;

use super::search::{Content, Node, Use};
use crate::builtins;
use crate::diagnostic::Diagnostic;

/// How many calls an error shows of the chain that leads to it.
const MAX_CHAIN: usize = 16;

/// Each error once, although copies share it. The nodes were found breadth first, so its chain is
/// the shortest. `root_kind` is what a chain's start is called.
pub fn gather(nodes: &[Node], root_kind: &str, hidden_lines: bool) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut seen = FxHashSet::default();
    for node in nodes {
        for error in node.errors() {
            if !seen.insert((&error.place, &error.message)) {
                continue;
            }
            let mut error = error.clone();
            // Line tables do not say where a variable is declared.
            if let (Content::Rejected(_), Some(first_use)) = (&node.content, &node.first_use)
                && hidden_lines
            {
                error.place = first_use.place.clone();
            }
            errors.push(with_chain(error, node, nodes, root_kind));
        }
    }
    errors
}

fn with_chain(mut error: Diagnostic, start: &Node, nodes: &[Node], root_kind: &str) -> Diagnostic {
    let mut names = vec![source_name(start)];
    let mut node = start;
    while let Some(Use { user, place }) = &node.first_use {
        let (callee, caller) = (source_name(node), source_name(&nodes[*user]));
        // The source has no call from a kernel to its own body.
        let is_body = builtins::kernel_of_body(node.instance.original).is_some();
        if !(is_body && caller == callee) {
            if names.len() <= MAX_CHAIN && *place != error.place {
                let is_function = matches!(node.content, Content::Function(_));
                let verb = if is_function { "calls" } else { "uses" };
                error = error.related(place.clone(), format!("`{caller}` {verb} `{callee}` here"));
            }
            names.push(caller);
        }
        node = &nodes[*user];
    }
    if names.len() > MAX_CHAIN {
        names.splice(MAX_CHAIN / 2..names.len() - MAX_CHAIN / 2, ["...".to_owned()]);
    }
    names.reverse();
    let note = match &names[..] {
        [root] => format!("in {root_kind} `{root}`"),
        _ => format!("reached from {root_kind} `{}`: {}", names[0], names.join(" -> ")),
    };
    let first_help = error.notes.iter().position(|note| note.starts_with("help: "));
    error.notes.insert(first_help.unwrap_or(error.notes.len()), note);
    error
}

fn source_name(node: &Node) -> String {
    builtins::source_name(node.instance.original)
}
