//! Scalar replacement of aggregates (SROA): `alloca`s become SSA values.
//!
//! ```text
//! %s = alloca { i32, float }
//! memcpy(%s, %p, 8)                 =>    %y = load float, (%p + 4)
//! %y = load float, (%s + 4)
//! ```
//!
//! Each round makes a [`survey`] of the `alloca`s that are only accessed at constant offsets. It
//! splits their accesses of [`aggregates`] and their [`copies`] into plain loads and stores. Where
//! there are only those, each group that overlaps is one of the `alloca`'s [`parts`], and
//! [`promote`] makes a variable of it. Last, [`tables`] that are copies of constants are dropped.
//!
//! Memory keeps each byte's poison apart, and a value does not. [`projection`] and [`seams`] see to
//! it that no poison reaches bytes that it did not have.
//!
//! An `alloca` stays if its address escapes, passes through a phi or a `select`, or is indexed by
//! a variable. Only private memory changes, and no control flow, so convergent code is safe.
//!
//! A shader's variables have no bytes, so they are split [`by_member`] instead.

mod aggregates;
pub(super) mod by_member;
mod copies;
mod debug_info;
mod members;
mod parts;
mod projection;
mod promote;
mod seams;
mod survey;
mod tables;

use self::seams::SeamMap;
use self::survey::Survey;
use super::{PassState, dce, has_allocas};
use crate::ir::*;
use crate::passes::Context;

/// Promoting one `alloca` can reveal the accesses of another, whose address it held.
const MAX_ROUNDS: usize = 16;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if context.target().is_shader() {
        return by_member::run(function, context);
    }
    if !has_allocas(function) {
        return None;
    }
    PassState::run(function, context, |pass| {
        run_rounds(pass, |_| true);
        tables::read_from_constants(pass);
        if pass.has_changed() {
            dce::sweep(pass);
        }
    })
}

/// Promotes only the `alloca`s of the `wanted` types, and leaves the dead code that this makes.
pub fn promote_only(
    function: &Function,
    context: &dyn Context,
    wanted: impl Fn(Type) -> bool,
) -> Option<Function> {
    PassState::run(function, context, |pass| run_rounds(pass, wanted))
}

fn run_rounds(pass: &mut PassState, wanted: impl Fn(Type) -> bool) {
    for _ in 0..MAX_ROUNDS {
        let survey = Survey::new(pass, &wanted);
        let did_split = pass.step(|pass| split(pass, &survey));
        let did_promote = pass.step(|pass| promote::run(pass, &survey));
        if !(did_split || did_promote && survey.may_reveal_more) {
            break;
        }
    }
}

/// Turns the compound accesses of each candidate into loads and stores of single values. The next
/// round's survey finds those.
fn split(pass: &mut PassState, survey: &Survey) {
    let target = pass.context.target();
    // The pieces are addressed by their offsets in bytes.
    if !target.capabilities.has_physical_addresses() {
        return;
    }
    // A store may be of a load that is already replaced. Its value is only passed on.
    pass.editor.allow_stale_reads();
    let seams = SeamMap::new(&pass.editor, pass.layout, survey);
    for candidate in survey.candidates() {
        let editor = &mut pass.editor;
        if !candidate.has_compound_use || candidate.is_outdated(editor) {
            continue;
        }
        // The members of aggregates go first, as they tell how to split the copies.
        if candidate.uses.iter().any(|each| each.aggregate_type().is_some()) {
            aggregates::split(editor, target, candidate);
        } else {
            copies::split(editor, target, candidate, &seams);
        }
    }
    if pass.has_changed() {
        pass.editor.flush();
    }
}
