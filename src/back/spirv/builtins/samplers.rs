//! Samplers that are made of their `CLK_*` values.
//!
//! SPIR-V has them only as constants. OpenCL C does too, but an optimiser may merge two branches
//! that differ only in their samplers, and so choose between the numbers:
//!
//! ```text
//! sampler(c ? 18 : 20)  =>  (c ? 18 : 20) == 20 ? sampler(20) : sampler(18)
//! ```

use std::collections::BTreeSet;

use rspirv::spirv::{Capability, Op as Opcode};
use rustc_hash::FxHashSet;

use crate::back::spirv::body::{Body, Term};
use crate::back::spirv::fragment::Item;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::image_constants::SamplerMode;
use crate::ir::{Function, IntPredicate, Type, Value};

/// `ty` is how the function spells the type of a sampler.
pub fn from_bits(body: &mut Body, bits: Value, ty: Type) -> Result<Term> {
    body.require(Capability::LiteralSampler)?;
    let mut choices = possible_values(body.function, bits).unwrap_or_default().into_iter();
    let Some(first) = choices.next() else {
        return Err(Refusal::lacks("way to make a sampler of a number that is not constant"));
    };
    let mut sampler = constant(body, first, ty)?;
    for choice in choices {
        let actual = body.term(bits)?;
        let expected = body.int(actual.ty, choice as i64);
        let is_chosen = body.icmp(IntPredicate::Eq, actual, expected);
        let chosen = constant(body, choice, ty)?;
        sampler = body.select(is_chosen, chosen, sampler);
    }
    Ok(sampler)
}

fn constant(body: &mut Body, bits: u64, ty: Type) -> Result<Term> {
    let Some(mode) = u32::try_from(bits).ok().and_then(SamplerMode::from_bits) else {
        return Err(Refusal::new(format!("{bits:#x} is not a sampler's mode")));
    };
    // The Khronos translator makes invalid code of a constant sampler in a phi, but not of a copy.
    let sampler = body.item(Item::Sampler(mode.operands()));
    Ok(body.emit(Opcode::CopyObject, ty, &[sampler.into()]))
}

/// The constants among which phis and selects choose. `None` if it may be anything else.
fn possible_values(function: &Function, value: Value) -> Option<BTreeSet<u64>> {
    let mut constants = BTreeSet::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        let Some(inst) = value.as_inst() else {
            constants.insert(function.as_int(value)?);
            continue;
        };
        if !seen.insert(inst) {
            continue;
        }
        match function.as_select(inst) {
            Some(select) => pending.extend([select.if_true, select.if_false]),
            None if function[inst].op.is_phi() => {
                pending.extend(function.incoming(inst).map(|(incoming, _)| incoming));
            }
            None => return None,
        }
    }
    Some(constants)
}
