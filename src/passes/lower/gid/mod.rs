//! The work-item ids that a debugger shows, even in optimised code.
//!
//! Each id is a variable, kept alive by an *anchor*: a call that counts as a side effect.
//!
//! 1. [`insert`] gives each function a prologue that computes and anchors the ids.
//! 2. Inlining brings several prologues together, and [`clean`] lets the first stand for the rest.
//! 3. [`restore`] marks whatever instructions the optimiser has put under the anchors.

mod clean;
mod insert;

pub use clean::clean;
pub use insert::insert;

use crate::builtins::{self, Operation};
use crate::ir::{Editor, Function, InstId, Md, Symbol, Value};
use crate::passes::Context;

/// The builtins that give the global, local and group ids.
const ID_SOURCES: [Operation; 3] = [Operation::GlobalIds, Operation::LocalIds, Operation::GroupIds];

/// Three for each of those builtins.
const VARIABLES: [&str; 9] = [
    "__ocl_dbg_gid0",
    "__ocl_dbg_gid1",
    "__ocl_dbg_gid2",
    "__ocl_dbg_lid0",
    "__ocl_dbg_lid1",
    "__ocl_dbg_lid2",
    "__ocl_dbg_grid0",
    "__ocl_dbg_grid1",
    "__ocl_dbg_grid2",
];

/// The kind of attachment on each anchor, and on the instruction under it.
const MARKER: &str = "implicitGlobalID";

/// The functions that a prologue calls.
pub fn id_functions() -> [Symbol; 3] {
    ID_SOURCES.map(|source| {
        let name = source.intel_name(None).expect("the row has one of Intel's names");
        Symbol::new(&builtins::mangle(&name, &[]))
    })
}

fn mark(editor: &mut Editor, inst: InstId, kind: &str) {
    editor.attach(inst, Symbol::new(kind), Md::tuple([Md::Null]));
}

struct Anchor {
    call: InstId,
    id: Value,
}

/// The marked anchors, in layout order.
fn anchors(function: &Function) -> Vec<Anchor> {
    let is_anchor = |name: Symbol| name.operation() == Some(Operation::DebugAnchor);
    let mut anchors = Vec::new();
    if !function.mentions(is_anchor) {
        return anchors;
    }
    for (call, callee) in function.direct_calls() {
        if is_anchor(callee)
            && function.attachment(call, MARKER).is_some()
            && let Some(&id) = function.arguments(call).first()
        {
            anchors.push(Anchor { call, id });
        }
    }
    anchors
}

/// ImplicitGIDRestoring: marks the instructions that optimisation put under the anchors.
pub fn restore(function: &Function, _: &dyn Context) -> Option<Function> {
    let anchored = anchors(function).into_iter().filter_map(|anchor| anchor.id.as_inst());
    let unmarked: Vec<InstId> =
        anchored.filter(|&inst| function.attachment(inst, MARKER).is_none()).collect();
    if unmarked.is_empty() {
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
    for inst in unmarked {
        mark(&mut editor, inst, MARKER);
    }
    Some(editor.finish())
}
