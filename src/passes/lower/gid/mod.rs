//! The work-item ids that a debugger shows, even in optimised code.
//!
//! Each id is a variable, kept alive by an *anchor*: a call that counts as a side effect.

mod clean;
mod insert;

pub use clean::clean;
pub use insert::insert;

use super::calls::is_genx;
use crate::ir::{Editor, Function, InstId, Md, Symbol, Value};
use crate::passes::Context;

/// The functions that give the global, local and group ids.
pub const ID_FUNCTIONS: [&str; 3] = [
    "_Z26__intel_GlobalInvocationIdv",
    "_Z25__intel_LocalInvocationIdv",
    "_Z19__intel_WorkgroupIdv",
];

/// Three for each of those functions.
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

const ANCHOR: &str = "dummyInstID";
const MARKER: &str = "implicitGlobalID";

fn mark(editor: &mut Editor, inst: InstId, kind: &str) {
    editor.attach(inst, Symbol::new(kind), Md::tuple([Md::Null]));
}

/// Each marked anchor with its operand, in layout order.
fn anchors(function: &Function) -> Vec<(InstId, Value)> {
    let is_anchor = |name: Symbol| is_genx(name.as_str(), ANCHOR);
    if !function.mentions(is_anchor) {
        return Vec::new();
    }
    let calls = function.direct_calls().filter(|&(_, callee)| is_anchor(callee));
    let marked = calls.filter(|&(call, _)| function.attachment(call, MARKER).is_some());
    marked.filter_map(|(call, _)| Some((call, *function.arguments(call).first()?))).collect()
}

/// ImplicitGIDRestoring: marks the instructions that optimisation put under the anchors.
pub fn restore(function: &Function, _: &dyn Context) -> Option<Function> {
    let anchored = anchors(function).into_iter().filter_map(|(_, value)| value.as_inst());
    let mut unmarked =
        anchored.filter(|&inst| function.attachment(inst, MARKER).is_none()).peekable();
    unmarked.peek()?;
    let mut editor = Editor::on_copy_of(function);
    unmarked.for_each(|inst| mark(&mut editor, inst, MARKER));
    Some(editor.finish())
}
