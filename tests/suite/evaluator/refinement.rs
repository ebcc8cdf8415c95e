//! Runs a function of two modules on the same input, and compares what they do.

use respin::internal::ir::{Function, Md, Signature, Symbol, Type, TypeKind, find_attachment};

use super::behaviour::{Behaviour, Ending, Event, Observation};
use super::launch::Launch;
use super::run::run;
use super::{Conditions, Executable, Halt, Reading, Stop};

#[derive(Clone, Debug)]
pub enum Verdict {
    /// The source ran to an end, or certainly never does, and the target did what that allows.
    Refines,
    /// The target did something that the source cannot.
    Wrong(String),
    /// This input says nothing, as when it makes the source's behaviour undefined.
    Undecided(String),
    /// The interpreter cannot run the code.
    Unsupported(String),
}

/// The verdict on one input. The source must define the function.
pub fn compare(
    source: &Executable,
    target: &Executable,
    name: Symbol,
    conditions: Conditions,
    seed: u64,
) -> Verdict {
    let function = source.function(name).expect("the source has the function");
    match target.routine(name) {
        None => return Verdict::Unsupported("a function that the output lacks".into()),
        Some(routine) if !takes_the_same(function.signature, routine.function.signature) => {
            return Verdict::Unsupported("a function whose type has changed".into());
        }
        Some(_) => {}
    }
    let launch = Launch::new(source, function, conditions, seed);
    let before = run(source, &launch, None);
    match &before.ending {
        Ending::Halted(halt) => return without_verdict(halt),
        Ending::OutOfFuel => return Verdict::Undecided("the run is too long".into()),
        _ => {}
    }
    let after = run(target, &launch, Some(&before));
    if let Ending::Halted(halt) = &after.ending
        && halt.stop != Stop::UndefinedBehaviour
    {
        return without_verdict(halt);
    }
    match compare_behaviours(&before, &after) {
        Ok(()) => Verdict::Refines,
        Err(_) if !may_launch(function, conditions) => {
            Verdict::Undecided("the kernel requires another local size".into())
        }
        Err(why) => Verdict::Wrong(format!(
            "{why}\n  in @{name}, with seed {seed}, {conditions:?}\n  and arguments {:x?}",
            launch.arguments
        )),
    }
}

/// A launch that breaks `reqd_work_group_size` is undefined.
fn may_launch(kernel: &Function, conditions: Conditions) -> bool {
    let size = [conditions.items as i64, 1, 1].map(Some);
    find_attachment(&kernel.attachments, "reqd_work_group_size")
        .is_none_or(|required| required.operands().iter().map(Md::as_int).eq(size))
}

/// For a function of unknown needs. It refines if it does so on some inputs, and is wrong on none.
pub fn compare_on_many_inputs(source: &Executable, target: &Executable, name: Symbol) -> Verdict {
    const USUAL_RUNS: u64 = 24;
    const MOST_RUNS: u64 = 60;
    let mut verdict = None;
    for seed in 0..MOST_RUNS {
        let is_usual = seed < USUAL_RUNS;
        if !is_usual && matches!(verdict, Some(Verdict::Refines)) {
            break;
        }
        // If no usual run has ended, the function may need more room and time.
        let is_large = !is_usual && seed % 12 == 0;
        let conditions = Conditions {
            items: if seed % 3 == 2 { 4 } else { 1 },
            buffer_size: if is_large { 8192 } else { 64 },
            is_hostile: is_usual && seed >= 3,
            fuel: if is_large { 20_000 } else { 600 },
            reading: if seed % 5 == 1 { Reading::OpenCl } else { Reading::Llvm },
        };
        match compare(source, target, name, conditions, seed) {
            Verdict::Refines => verdict = Some(Verdict::Refines),
            undecided @ Verdict::Undecided(_) => verdict = verdict.or(Some(undecided)),
            failure => return failure,
        }
    }
    verdict.unwrap()
}

/// Further parameters are implicit ones.
fn takes_the_same(old: Signature, new: Signature) -> bool {
    let has_all = new.params().len() >= old.params().len();
    let mut params = old.params().iter().zip(new.params());
    has_all
        && has_same_values(old.result(), new.result())
        && params.all(|(&old, &new)| has_same_values(old, new))
}

/// Whether two types differ at most in pointees and in the names of structs, as a writer may
/// change those.
pub fn has_same_values(old: Type, new: Type) -> bool {
    let are_all_same = |old: &[Type], new: &[Type]| {
        old.len() == new.len() && old.iter().zip(new).all(|(&a, &b)| has_same_values(a, b))
    };
    if let (Some((old, _)), Some((new, _))) = (old.struct_body(), new.struct_body()) {
        return are_all_same(old, new);
    }
    if let Some((old_result, old_params, was_variadic)) = old.as_function()
        && let Some((new_result, new_params, is_variadic)) = new.as_function()
    {
        return has_same_values(old_result, new_result)
            && are_all_same(old_params, new_params)
            && was_variadic == is_variadic;
    }
    match (old.kind(), new.kind()) {
        (TypeKind::Pointer { space: old, .. }, TypeKind::Pointer { space: new, .. }) => old == new,
        (TypeKind::Array { element: first, .. }, TypeKind::Array { element: second, .. })
        | (TypeKind::Vector { element: first, .. }, TypeKind::Vector { element: second, .. }) => {
            old.member_count() == new.member_count()
                && old.lanes() == new.lanes()
                && has_same_values(first, second)
        }
        _ => old == new,
    }
}

pub fn without_verdict(Halt { stop, cause }: &Halt) -> Verdict {
    match stop {
        Stop::Unsupported => Verdict::Unsupported(cause.clone()),
        Stop::UndefinedBehaviour | Stop::TooOpen => Verdict::Undecided(cause.clone()),
    }
}

fn compare_behaviours(before: &Behaviour, after: &Behaviour) -> Result<(), String> {
    // An event that differs is the first fault, and what follows may be only its consequence.
    for (item, (old, new)) in before.events.iter().zip(&after.events).enumerate() {
        for (number, (old, new)) in old.iter().zip(new).enumerate() {
            compare_events(old, new)
                .map_err(|why| format!("event {number} of work-item {item}: {why}"))?;
        }
    }
    if let Ending::Halted(halt) = &after.ending {
        return Err(format!("undefined behaviour: {}", halt.cause));
    }
    for (item, (old, new)) in before.events.iter().zip(&after.events).enumerate() {
        if let Some(lost) = old.get(new.len()) {
            return Err(format!("work-item {item} has lost an event: {}", lost.name));
        }
        if let Some(added) = new.get(old.len()) {
            return Err(format!("work-item {item} has a new event: {}", added.name));
        }
    }
    match (&before.ending, &after.ending) {
        (Ending::Returned(old), Ending::Returned(new)) => compare_observations(old, new),
        (Ending::Exited, Ending::Exited) => Ok(()),
        (Ending::Endless, Ending::Endless | Ending::OutOfFuel) => Ok(()),
        (_, Ending::Returned(_)) => Err("it returns, but must not".into()),
        _ => Err("it does not end as it must".into()),
    }
}

fn compare_events(old: &Event, new: &Event) -> Result<(), String> {
    if old.name != new.name {
        return Err(format!("it is {}, not {}", new.name, old.name));
    }
    compare_observations(&old.observations, &new.observations)
        .map_err(|why| format!("at {}, {why}", old.name))
}

/// What only one side has is left out, as a pass may remove a variable or make it constant.
fn compare_observations(old: &[Observation], new: &[Observation]) -> Result<(), String> {
    let mut remaining = new.iter();
    for Observation { what, values: allowed } in old {
        let mut search = remaining.clone();
        let Some(Observation { values: found, .. }) = search.find(|it| it.what == *what) else {
            continue;
        };
        remaining = search;
        if allowed.len() != found.len() {
            return Err(format!("{what} has {} parts, not {}", found.len(), allowed.len()));
        }
        for (index, (allowed, found)) in allowed.iter().zip(found).enumerate() {
            if !allowed.allows(found) {
                return Err(format!("part {index} of {what} is {found}, not {allowed}"));
            }
        }
    }
    Ok(())
}
