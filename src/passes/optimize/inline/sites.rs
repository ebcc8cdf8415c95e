//! The record of inlined calls, from which debug info gets its `inlinedAt` chains.
//!
//! An [`Origin`] names a [`Site`], whose call has an origin in its turn, and so on out to the
//! function itself, which is site 0.

use crate::ir::*;

/// A longer chain of inlined calls loses its outer links, or a chain of calls would be quadratic.
const MAX_DEPTH: usize = 64;

/// Adds a site for the call at `call`, and after it the callee's own. Returns the number of the
/// first, which is what the origins of the callee's instructions are to be moved by.
pub fn add_sites(editor: &mut Editor, callee: &Function, call: Origin) -> u32 {
    let call = shortened(editor, call);
    editor.sites_mut().push(Site { callee: callee.name, call });
    let first = editor.sites.len() as u32;
    let skips_callee = has_full_chain(callee);
    for site in &callee.sites {
        let is_outermost = site.call.site == 0;
        let moved = Origin { site: site.call.site + first, ..site.call };
        let call = if is_outermost && skips_callee { call } else { moved };
        editor.sites_mut().push(Site { callee: site.callee, call });
    }
    first
}

/// An inherited call has a chain of its own. If that is too long, its outermost call stands for it.
fn shortened(function: &Function, call: Origin) -> Origin {
    let chain = || std::iter::successors(Some(call), |&at| Some(function.site_of(at)?.call));
    if chain().nth(MAX_DEPTH).is_some() { chain().last().unwrap_or(call) } else { call }
}

/// Whether some chain of the function's sites has no room for another link.
fn has_full_chain(function: &Function) -> bool {
    let mut depths = vec![0];
    for site in &function.sites {
        depths.push(depths[site.call.site as usize] + 1);
    }
    depths.contains(&MAX_DEPTH)
}
