//! Scalar replacement of aggregates: `alloca`s become SSA values.
//!
//! An `alloca` qualifies if it is only accessed at constant offsets. Block copies and aggregate
//! accesses are first split into plain loads and stores. Then each group of overlapping accesses
//! becomes one variable.

mod parts;
mod promote;
mod split;
mod tables;
mod uses;

use super::{PassState, dce};
use crate::ir::*;
use crate::passes::Context;

/// Promoting one `alloca` can reveal the accesses of another, whose address it held.
const MAX_ROUNDS: usize = 16;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    function[BlockId(0)].insts.iter().find(|&&inst| matches!(function[inst].op, Op::Alloca(..)))?;
    PassState::run(function, context, |pass| {
        rounds(pass, |_| true);
        tables::share(pass);
        if pass.has_changed() {
            dce::sweep(pass);
        }
    })
}

/// Promotes only the variables of the `wanted` types, and leaves the dead code that this makes.
pub fn promote_only(
    function: &Function,
    context: &dyn Context,
    wanted: impl Fn(Type) -> bool,
) -> Option<Function> {
    PassState::run(function, context, |pass| rounds(pass, wanted))
}

fn rounds(pass: &mut PassState, wanted: impl Fn(Type) -> bool) {
    for _ in 0..MAX_ROUNDS {
        let mut survey = uses::survey(pass);
        survey.candidates.iter_mut().for_each(|each| each.is_understood &= wanted(each.ty));
        let did_split = pass.step(|pass| split::block_accesses(pass, &survey));
        let did_promote = pass.step(|pass| promote::scalars(pass, &survey));
        if !(did_split || did_promote && survey.may_reveal_more) {
            break;
        }
    }
}
