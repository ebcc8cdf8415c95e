//! Control-flow simplification: the pass `simplifycfg`, and the steps that other passes tidy up with.
//!
//! | Step | Does |
//! |--|--|
//! | [`unreachable`] | Folds branches with a known target, and removes what then cannot run |
//! | [`trivial_phis`], [`chains`], [`empty_blocks`] | Remove the phis and blocks that do nothing |
//! | [`dissolve`] | Removes the constructs of a shader that are no longer needed |
//! | [`switches`], [`linear_switch`] | Make a `switch` of a chain of tests, or arithmetic of a `switch` |
//! | [`common_code`], [`selects`] | Move code out of a branch's arms, until no branch is needed |
//! | [`threading`] | Skips a branch that the edge before it decides |
//!
//! Each step takes linear time and may give another something to do, so they run in rounds, of
//! which there is a fixed most. [`edges`] has the surgery that they share with the loop passes.
//! In a shader, each asks its [`structure`] what is allowed, and [`markers`] keeps the constructs true.

mod chains;
mod common_code;
mod dissolve;
pub mod edges;
mod empty_blocks;
mod linear_switch;
pub(super) mod markers;
mod selects;
pub mod short_circuits;
mod structure;
mod switches;
mod threading;
mod trivial_phis;
mod unreachable;

pub(super) use edges::{Landings, rename_source, retarget, split_predecessors};
pub(in crate::passes) use structure::Structure;
pub(super) use trivial_phis::remove_trivial_phis;
pub(super) use unreachable::{known_target, remove_unreachable};

use super::{PassState, dce};
use crate::ir::*;
use crate::passes::Context;

/// Each round takes linear time and at least halves any chain of needless blocks.
const MAX_ROUNDS: usize = 8;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    PassState::run(function, context, |pass| {
        tidy(pass);
        if pass.step(restructure) {
            dce::sweep(pass);
        }
    })
}

/// Removes the phis and blocks that do nothing.
pub(super) fn tidy(pass: &mut PassState) {
    for _ in 0..MAX_ROUNDS {
        if is_single_block(&pass.editor) {
            return;
        }
        pass.step(remove_trivial_phis);
        pass.step(chains::merge);
        let has_bypassed = pass.step(empty_blocks::bypass);
        if has_bypassed {
            remove_unreachable(pass);
        }
        let has_dissolved = pass.has_constructs() && pass.step(dissolve::run);
        if !has_bypassed && !has_dissolved {
            return;
        }
    }
}

/// Turns branches into switches, arithmetic or selects, and skips those that an edge decides.
pub(super) fn restructure(pass: &mut PassState) {
    for _ in 0..MAX_ROUNDS {
        if is_single_block(&pass.editor) {
            return;
        }
        let mut has_changed = pass.step(switches::form);
        has_changed |= pass.step(switches::prune);
        if has_changed {
            tidy(pass);
        }
        has_changed |= pass.step(linear_switch::convert);
        has_changed |= pass.step(common_code::merge);
        has_changed |= pass.step(threading::thread);
        has_changed |= pass.step(selects::convert);
        if !has_changed {
            return;
        }
        tidy(pass);
    }
}

fn is_single_block(function: &Function) -> bool {
    function.successors(BlockId::ENTRY).next().is_none()
}
