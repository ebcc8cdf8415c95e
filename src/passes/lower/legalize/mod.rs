//! Legalisation: rewrites what the output's consumer lacks in terms of what it has.
//!
//! ```text
//! %s = add i24 %a, %b                     =>   the same in i32, of masked operands
//! %r = call i32 @llvm.fshl(%x, %x, %n)    =>   rotate(%x, %n)
//! ```
//!
//! | Step | Does |
//! |--|--|
//! | [`handles`] | Takes images and samplers out of phis and selects |
//! | [`expand`] | Replaces one instruction with simpler ones, in rounds, until unusual types are only moved and converted |
//! | [`retype`] | Gives the values and the memory of such types other types |
//! | [`allocas`] | Moves variables to the entry block |
//! | [`globals`] | Retypes the module's variables and declarations to match |
//!
//! What it cannot lower stays, for the writer to report if the function reaches the output. It must
//! run last, as the optimiser would undo some of it. New branches join again before the next
//! instruction of the input, so the same work-items reach each convergent call together.

mod allocas;
mod atomics;
mod bfloat;
mod bitcasts;
mod emitter;
mod expand;
pub mod globals;
mod handles;
mod integers;
mod intrinsics;
mod limits;
mod memory;
mod retype;
mod survey;
mod vectors;
mod wide_floats;
mod wide_integers;

use self::limits::Limits;
use self::survey::Survey;
use crate::ir::Function;
use crate::passes::Context;

/// Each expansion gives simpler instructions than it replaces, and no chain of them is this long.
const MAX_ROUNDS: usize = 24;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let limits = Limits::of(context.target());
    let mut survey = Survey::of(function, limits);
    if survey == Survey::default() {
        return None;
    }
    let mut result = None;
    if survey.has_merged_handles {
        result = handles::run(function, context, limits);
    }
    for _ in 0..MAX_ROUNDS {
        if !survey.has_lacking_operations && !survey.has_lacking_types {
            break;
        }
        let current = result.as_ref().unwrap_or(function);
        let Some(expanded) = expand::round(current, context, limits) else { break };
        survey = Survey::of(&expanded, limits);
        result = Some(expanded);
    }
    if survey.has_lacking_types {
        result = retype::run(result.as_ref().unwrap_or(function), context, limits).or(result);
    }
    if !limits.capabilities.has_late_allocas {
        result = allocas::hoist(result.as_ref().unwrap_or(function)).or(result);
    }
    result
}
