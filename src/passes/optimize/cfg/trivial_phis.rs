//! Removes trivial phis: those that merge one value with nothing but itself.
//!
//! ```text
//! %x = phi [%a, %left], [%a, %right], [%x, %latch]   =>   each use of %x is one of %a
//! ```
//!
//! `%a` comes in on every edge that first reaches the block, so it dominates the phi's uses.
//!
//! Removing one phi can make another trivial, so the phis are swept several times, forwards and
//! backwards in turn. The method is pessimistic: phis that merge one value with *each other* stay,
//! although they are as needless. `sccp` finds those where the value is a constant. No edge and no
//! other instruction changes, so convergent calls are not affected.

use crate::ir::*;
use crate::passes::optimize::PassState;

/// A phi that is left after so many sweeps waits for the next call.
const MAX_SWEEPS: usize = 8;

pub fn remove_trivial_phis(pass: &mut PassState) {
    let editor = &mut pass.editor;
    let mut phis: Vec<InstId> = editor.block_ids().flat_map(|block| editor.phis(block)).collect();
    let mut has_replaced = false;
    for _ in 0..MAX_SWEEPS {
        if !sweep(editor, &phis) {
            break;
        }
        has_replaced = true;
        phis.retain(|&phi| editor[phi].op.is_phi());
        // What a late phi stood for may make an earlier one trivial.
        phis.reverse();
    }
    if has_replaced {
        editor.flush();
    }
}

/// Returns whether it replaced any phi.
fn sweep(editor: &mut Editor, phis: &[InstId]) -> bool {
    let mut has_replaced = false;
    for &phi in phis {
        if let Some(value) = only_value(editor, phi) {
            editor.replace(phi, value);
            has_replaced = true;
        }
    }
    has_replaced
}

/// The one value other than itself that a phi takes, after the replacements so far.
fn only_value(editor: &Editor, phi: InstId) -> Option<Value> {
    let mut only = None;
    for (value, _) in editor.incoming(phi) {
        let value = editor.resolve(value);
        if value == phi.into() || only == Some(value) {
            continue;
        }
        if only.is_some() {
            return None;
        }
        only = Some(value);
    }
    only
}
