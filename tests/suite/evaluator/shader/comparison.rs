//! Whether one shader does only what another may do.

use std::collections::BTreeMap;

use fastrand::Rng;
use rspirv::spirv::Decoration;

use super::datum::Number;
use super::memory::{CellName, Snapshot};
use super::module::EntryPoint;
use super::run::{Invocation, Run};
use super::{INVOCATIONS, Shader};
use crate::evaluator::behaviour::Seen;
use crate::evaluator::choices::Choices;
use crate::evaluator::refinement::without_verdict;
use crate::evaluator::{Stop, Verdict, floats, width};

/// All that decides a run's input.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    pub seed: u64,
    pub invocations: usize,
    /// Whether inputs may be large, negative, infinite or NaN.
    pub is_hostile: bool,
    /// Whether all storage buffers that are not Restrict are the same memory.
    pub has_aliases: bool,
    pub precision: Precision,
    /// The most instructions that the source may execute, summed over the invocations.
    pub fuel: u64,
}

/// Which results are right. The others are undefined, so that a mark shows if it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Full,
    /// It is wrong to spread RelaxedPrecision.
    UnlessRelaxed,
    /// It is wrong to lose NoContraction.
    OnlyIfPrecise,
}

/// For a shader of unknown needs. It refines if it does so on some inputs, and is wrong on none.
/// `fixed_constants` are the values of the specialisation constants that the target has lost.
pub fn compare_shaders_on_many_inputs(
    source: &Shader,
    target: &Shader,
    fixed_constants: &BTreeMap<u32, String>,
) -> Verdict {
    let mut verdict = None;
    for seed in 0..12 {
        let precision = match seed {
            8 | 9 if source.uses(Decoration::RelaxedPrecision) => Precision::UnlessRelaxed,
            10 | 11 if source.uses(Decoration::NoContraction) => Precision::OnlyIfPrecise,
            _ => Precision::Full,
        };
        let dispatch = Dispatch {
            seed,
            invocations: if seed % 2 == 0 { 1 } else { INVOCATIONS },
            is_hostile: seed % 4 >= 2 && seed > 3,
            has_aliases: seed % 3 == 1,
            precision,
            fuel: 20_000,
        };
        match compare_shaders(source, target, dispatch, fixed_constants) {
            Verdict::Refines => verdict = Some(Verdict::Refines),
            undecided @ Verdict::Undecided(_) => verdict = verdict.or(Some(undecided)),
            failure => return failure,
        }
    }
    verdict.unwrap()
}

/// The verdict on one input, for all entry points.
pub fn compare_shaders(
    source: &Shader,
    target: &Shader,
    dispatch: Dispatch,
    fixed_constants: &BTreeMap<u32, String>,
) -> Verdict {
    let mut verdict = Verdict::Undecided("there is no entry point".into());
    for old in &source.entry_points {
        let is_same = |new: &&EntryPoint| new.name == old.name && new.model == old.model;
        let Some(new) = target.entry_points.iter().find(is_same) else {
            return Verdict::Wrong(format!("the entry point `{}` is lost", old.name));
        };
        let sample = Choices::Sample(Rng::with_seed(dispatch.seed));
        let before = Run::new(source, old.model, dispatch, fixed_constants, Choices::Cover);
        let after = Run::new(target, new.model, dispatch, fixed_constants, sample);
        verdict = match (compare_runs(before, old, after, new), verdict) {
            (Verdict::Wrong(why), _) => {
                return Verdict::Wrong(format!("{why}\n  in `{}`, with {dispatch:?}", old.name));
            }
            (unsupported @ Verdict::Unsupported(_), _) => return unsupported,
            (_, Verdict::Refines) => Verdict::Refines,
            (own, _) => own,
        };
    }
    verdict
}

fn compare_runs(mut before: Run, old: &EntryPoint, mut after: Run, new: &EntryPoint) -> Verdict {
    let allowed = match before.finish(old) {
        Ok(memory) => memory,
        Err(halt) => return without_verdict(&halt),
    };
    // A pass may lengthen a run, but not without bound.
    after.fuel = 10 * before.steps + 10_000;
    let found = match after.finish(new) {
        Ok(memory) => memory,
        Err(halt) if halt.stop == Stop::Unsupported => return without_verdict(&halt),
        Err(halt) => return Verdict::Wrong(format!("undefined behaviour: {}", halt.cause)),
    };
    if let Some(access) = after.unmarked_accesses.difference(&before.unmarked_accesses).next() {
        return Verdict::Wrong(format!("the operand of Op{access} has lost NonUniform"));
    }
    let judge = Judge { allows_rounding: before.calculator.has_approximated };
    for (number, (old, new)) in before.invocations.iter().zip(&after.invocations).enumerate() {
        if let Err(why) = judge.compare_invocations(old, new) {
            return Verdict::Wrong(format!("invocation {number} {why}"));
        }
    }
    judge.compare_memory(&allowed, &found).map_or_else(Verdict::Wrong, |()| Verdict::Refines)
}

struct Judge {
    /// Whether floats need only be near.
    allows_rounding: bool,
}

impl Judge {
    fn compare_invocations(&self, old: &Invocation, new: &Invocation) -> Result<(), String> {
        for (old, new) in old.events.iter().zip(&new.events) {
            if old.name != new.name || old.operands.len() != new.operands.len() {
                return Err(format!("has the event {}, not {}", new.name, old.name));
            }
            let at_event = |why| format!("at {}: {why}", old.name);
            for (allowed, found) in old.operands.iter().zip(&new.operands) {
                self.compare_numbers(allowed, found)
                    .map_err(|why| at_event(format!("an operand {why}")))?;
            }
            self.compare_memory(&old.memory, &new.memory).map_err(at_event)?;
        }
        if let Some(lost) = old.events.get(new.events.len()) {
            return Err(format!("has lost an event: {}", lost.name));
        }
        if let Some(added) = new.events.get(old.events.len()) {
            return Err(format!("has a new event: {}", added.name));
        }
        if old.is_discarded != new.is_discarded {
            return Err("is discarded on one side only".into());
        }
        Ok(())
    }

    fn compare_memory(&self, old: &Snapshot, new: &Snapshot) -> Result<(), String> {
        for (name, change) in old.iter().chain(new) {
            let [allowed, found] =
                [old, new].map(|side| side.get(name).map_or(&change.before, |it| &it.after));
            let CellName { object, invocation, offset } = name;
            self.compare_numbers(allowed, found).map_err(|why| {
                format!("{object} at {offset}, for invocation {invocation}, {why}")
            })?;
        }
        Ok(())
    }

    fn compare_numbers(&self, allowed: &Number, found: &Number) -> Result<(), String> {
        let [old, new] = [allowed, found].map(|number| Seen::Number(number.partial()));
        if old.allows(&new) || self.allows_rounding && are_near(allowed, found) {
            return Ok(());
        }
        Err(format!("is {new}, not {old}"))
    }
}

fn are_near(allowed: &Number, found: &Number) -> bool {
    let ty = allowed.ty;
    let (Some(found), true) = (found.bits(), ty.is_float()) else { return false };
    let [a, b] = [allowed.partial().bits, found].map(|bits| floats::decode(ty, bits));
    let tolerance = if width(ty) == 16 { 1e-2 } else { 1e-5 };
    a.is_finite() && (a - b).abs() <= tolerance * a.abs().max(1.0)
}
