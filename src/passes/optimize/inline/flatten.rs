//! Flattening: inlines into a kernel all that it calls, directly or not.
//!
//! A call on a GPU passes its arguments through a stack frame, and any private array whose address it
//! gets stays in memory. Inlining half of a tree of calls frees nothing, so each of the kernel's own
//! calls is inlined with all below it, or not at all. A call is *hot* if it stands in a loop, or gets
//! a private array that a loop writes. The hot calls share one budget and the others a far smaller
//! one. If a group does not fit, some array would stay anyway, and only its small calls are inlined.
//!
//! It works top-down, and only in kernels, so that the helpers of a library do not each get a copy
//! of all below them. A tree with a cycle stays. The same work-items run each copy as ran the call.

use rustc_hash::FxHashMap;

use super::inline_chosen;
use super::plan::{Purpose, inlinable_calls};
use crate::analysis::Addresses;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::{PassState, is_kernel_code, wants_small_code};

/// How many instructions may be copied for the calls that no loop waits for.
const MAX_COLD_GROWTH: usize = 6_000;
/// Likewise for the others.
const MAX_HOT_GROWTH: usize = 96_000;
const MAX_DEPTH: usize = 64;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !is_kernel_code(function)
        || wants_small_code(function, context.target())
        || inlinable_calls(function, context).next().is_none()
    {
        return None;
    }
    inline_chosen(function, context, Purpose::Flatten, choose_calls)
}

/// One of the kernel's own calls.
struct CallTree {
    call: InstId,
    size: usize,
}

/// In the order of the blocks.
fn choose_calls(pass: &PassState) -> Vec<InstId> {
    let mut sizes = FlatSizes { context: pass.context, known: FxHashMap::default() };
    let is_hot = hot_calls(pass);
    let mut hot = Vec::new();
    let mut cold = Vec::new();
    for (call, callee) in inlinable_calls(&pass.editor, pass.context) {
        if let Some(size) = sizes.of(callee, MAX_DEPTH) {
            let group = if is_hot.contains(call) { &mut hot } else { &mut cold };
            group.push(CallTree { call, size });
        }
    }
    let mut chosen = within_budget(hot, MAX_HOT_GROWTH);
    chosen.extend(within_budget(cold, MAX_COLD_GROWTH));
    chosen.sort_unstable();
    chosen
}

/// All the calls if they fit, and else the smallest ones, up to a part of the budget.
fn within_budget(mut trees: Vec<CallTree>, budget: usize) -> Vec<InstId> {
    let total: usize = trees.iter().map(|tree| tree.size).sum();
    let mut room = if total <= budget { budget } else { budget / 16 };
    trees.sort_by_key(|tree| tree.size);
    let mut chosen = Vec::new();
    for tree in trees {
        let Some(rest) = room.checked_sub(tree.size) else { break };
        room = rest;
        chosen.push(tree.call);
    }
    chosen
}

fn hot_calls(pass: &PassState) -> InstSet {
    let (editor, graph) = (&pass.editor, pass.graph());
    let mut addresses = Addresses::default();
    let mut array_behind = |value| addresses.alloca_behind(editor, pass.layout, value);
    let mut calls = editor.inst_set();
    let mut arrays = editor.inst_set();
    let in_loops = graph.cfg.order.iter().filter(|&&block| graph.loops().around(block).is_some());
    for inst in in_loops.flat_map(|&block| editor.code(block)) {
        if let Some(store) = editor.as_store(inst) {
            arrays.extend(array_behind(store.pointer));
        } else if editor.callee(inst).is_some_and(|callee| !callee.is_llvm_reserved()) {
            calls.insert(inst);
            arrays.extend(editor.arguments(inst).iter().filter_map(|&it| array_behind(it)));
        }
    }
    for (call, _) in editor.direct_calls() {
        let mut passed = editor.arguments(call).iter().filter_map(|&it| array_behind(it));
        if passed.any(|array| arrays.contains(array)) {
            calls.insert(call);
        }
    }
    calls
}

/// How many instructions each function would have with all its calls inlined.
struct FlatSizes<'a> {
    context: &'a dyn Context,
    known: FxHashMap<Symbol, Option<usize>>,
}

impl FlatSizes<'_> {
    /// `None` if that is too many, as for a function that leads to a cycle.
    fn of(&mut self, function: Symbol, depth: usize) -> Option<usize> {
        if let Some(&size) = self.known.get(&function) {
            return size;
        }
        // A cycle finds this entry.
        self.known.insert(function, None);
        let context = self.context;
        let body = context.callees().body(function)?;
        let mut size = body.code_size();
        for (_, callee) in inlinable_calls(body, context) {
            size += self.of(callee, depth.checked_sub(1)?)?;
        }
        let size = Some(size).filter(|&size| size <= MAX_HOT_GROWTH);
        self.known.insert(function, size);
        size
    }
}
