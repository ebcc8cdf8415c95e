//! Runs each function of a case before and after its passes, and compares what they do.
//!
//! Nothing is left out in silence. A function that the passes change must run to an end on some
//! input, and so must at least one function of every case, unless a directive says why not:
//!
//!     ; NOT-RUN: reason
//!     ; NOT-RUN @first @second: reason

use std::collections::BTreeMap;

use respin::internal::ir::Function;

use crate::case::Case;
use crate::evaluator::shader::{Shader, compare_shaders_on_many_inputs};
use crate::evaluator::{Executable, Verdict, compare_on_many_inputs};

pub fn check(case: &Case, printed: &str) -> Result<(), String> {
    let source = Executable::read(&case.text)?;
    let target = Executable::read(printed)?;
    let excuses = Excuses::read(case)?;

    let mut problems = Vec::new();
    let mut has_run = false;
    let mut unused_excuses = excuses.functions.clone();
    for function in source.definitions() {
        let name = function.name.as_str();
        // Whatever called it has been given its code.
        if target.routine(function.name).is_none() && function.placement.linkage.is_discardable() {
            continue;
        }
        let problem = match compare_on_many_inputs(&source, &target, function.name) {
            Verdict::Refines => {
                has_run = true;
                continue;
            }
            Verdict::Wrong(why) => format!("the output is wrong: {why}"),
            _ if is_unchanged(function, &target) => continue,
            Verdict::Undecided(why) => format!("@{name} runs to an end on no input: {why}"),
            Verdict::Unsupported(what) => format!("@{name} cannot be run, because of {what}"),
        };
        unused_excuses.retain(|&excused| excused != name);
        if !excuses.functions.contains(&name) {
            problems.push(problem);
        }
    }
    if !has_run && problems.is_empty() {
        problems.push("no function runs to an end".into());
    }

    match (excuses.whole_case, problems.is_empty()) {
        (true, true) => Err("the case runs, so remove its `; NOT-RUN:`".into()),
        (false, false) => Err(format!("{}\nSee NOT-RUN in docs/testing.md.", problems.join("\n"))),
        _ if unused_excuses.is_empty() => Ok(()),
        _ => Err(format!("these need no `; NOT-RUN`: {unused_excuses:?}")),
    }
}

/// The same for the entry points of a shader.
pub fn check_shader(case: &Case, input: &[u8], output: &[u8]) -> Result<(), String> {
    let arguments = case.arguments();
    let settings = arguments.windows(2).filter(|pair| pair[0] == "--spec-constant");
    let mut fixed_constants = BTreeMap::new();
    for (id, value) in settings.filter_map(|pair| pair[1].split_once('=')) {
        fixed_constants.extend(id.parse().map(|id: u32| (id, value.to_owned())));
    }
    let (source, target) = (Shader::read(input)?, Shader::read(output)?);
    let is_excused = Excuses::read(case)?.whole_case;
    match compare_shaders_on_many_inputs(&source, &target, &fixed_constants) {
        Verdict::Refines if is_excused => Err("the case runs, so remove its `; NOT-RUN:`".into()),
        Verdict::Refines => Ok(()),
        _ if is_excused => Ok(()),
        Verdict::Wrong(why) => Err(format!("the output is wrong: {why}")),
        Verdict::Undecided(why) | Verdict::Unsupported(why) => {
            Err(format!("it runs to an end on no input: {why}\nSee NOT-RUN in docs/testing.md."))
        }
    }
}

/// Whether the output has the same function. What it calls is judged by itself.
fn is_unchanged(function: &Function, target: &Executable) -> bool {
    target.function(function.name) == Some(function)
}

struct Excuses<'a> {
    whole_case: bool,
    functions: Vec<&'a str>,
}

impl Excuses<'_> {
    fn read(case: &Case) -> Result<Excuses<'_>, String> {
        let mut excuses = Excuses { whole_case: false, functions: Vec::new() };
        for directive in case.directives("NOT-RUN") {
            let (names, reason) = directive.split_once(':').unwrap_or_default();
            if reason.trim().is_empty() {
                return Err(format!("`; NOT-RUN{directive}` gives no reason"));
            }
            excuses.whole_case |= names.is_empty();
            excuses.functions.extend(names.split_whitespace().map(|it| it.trim_start_matches('@')));
        }
        Ok(excuses)
    }
}
