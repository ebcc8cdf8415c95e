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

use super::{Session, dce};
use crate::ir::*;
use crate::passes::Context;

/// Promoting one `alloca` can reveal the accesses of another, whose address it held.
const MAX_ROUNDS: usize = 16;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    function[BlockId(0)].insts.iter().find(|&&inst| matches!(function[inst].op, Op::Alloca(..)))?;
    Session::run(function, context, |session| {
        rounds(session, |_| true);
        tables::share(session);
        if session.changed {
            dce::sweep(session);
        }
    })
}

/// Promotes only the variables of the `wanted` types, and leaves the dead code that this makes.
pub fn promote_only(
    function: &Function,
    context: &dyn Context,
    wanted: impl Fn(Type) -> bool,
) -> Option<Function> {
    Session::run(function, context, |session| rounds(session, wanted))
}

fn rounds(session: &mut Session, wanted: impl Fn(Type) -> bool) {
    for _ in 0..MAX_ROUNDS {
        let mut survey = uses::survey(session);
        survey.candidates.iter_mut().for_each(|each| each.is_understood &= wanted(each.ty));
        let did_split = session.step(|session| split::block_accesses(session, &survey));
        let did_promote = session.step(|session| promote::scalars(session, &survey));
        if !(did_split || did_promote && survey.may_reveal_more) {
            break;
        }
    }
}
