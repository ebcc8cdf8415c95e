//! LLVM and `spirv-val` agree with the data-file tests.

#[path = "../files/case.rs"]
pub mod case;

use std::process::Command;

use case::{Case, cases};

use crate::round_trip::round_trip;
use crate::spirv::assembler;
use crate::support::*;
use crate::{khronos, shaders};

/// The version of LLVM that a case is written for: `; LLVM: 14`, or else 22.
fn version(case: &Case) -> u32 {
    case.directives("LLVM:").next().map_or(22, |version| version.trim().parse().unwrap())
}

fn succeeds(case: &Case) -> bool {
    case.expected().iter().all(|expected| expected.severity != "error")
}

#[test]
fn outputs_of_passes_are_valid() {
    let cases: Vec<Case> = cases("passes").into_iter().filter(succeeds).collect();
    for_each(&cases, |case| {
        let output =
            run(respin().arg("compile").arg(project("").join(&case.path)).args(case.arguments()))?;
        if case.has("BROKEN-DEBUG-INFO") {
            let mut assembler = Command::new(format!("llvm-as-{}", version(case)));
            return pipe(assembler.arg("--disable-output"), output).map(drop);
        }
        llvm_accepts(version(case), output)
    });
}

#[test]
fn outputs_of_writers_are_valid() {
    let cases: Vec<Case> = cases("writer").into_iter().filter(succeeds).collect();
    for_each(&cases, |case| {
        let arguments = case.arguments();
        let value_of = |option: &str| {
            arguments.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1].as_str())
        };
        let output =
            pipe_bytes(respin().arg("compile").arg(case.absolute_path()).args(&arguments), "")?;
        if value_of("--emit") == Some("spv") {
            return khronos::validate(&output);
        }
        // Each LLVM reads the text of those before it, while their pointers are of its kind.
        let asked = value_of("--llvm-version").map_or(version(case), |it| it.parse().unwrap());
        let installed = [14, 15, 19, 22].into_iter().find(|&version| version >= asked).unwrap();
        llvm_accepts(installed, output)
    });
}

#[test]
fn inputs_and_outputs_of_shaders_are_valid() {
    let is_judged = |case: &Case| succeeds(case) && case.directives("INVALID:").next().is_none();
    let cases: Vec<Case> = cases("shaders").into_iter().filter(is_judged).collect();
    for_each(&cases, |case| {
        let input = assembler::bytes(&assembler::assemble(&case.text));
        shaders::validate_for("vulkan1.4", &input).map_err(|error| format!("input: {error}"))?;
        let output = pipe_bytes(respin().args(["compile", "-"]).args(case.arguments()), input)?;
        shaders::validate_for("vulkan1.4", &output)
    });
}

/// LLVM stops at the first error, so each paragraph that expects one is tried by itself, together
/// with all paragraphs that expect none.
#[test]
fn verdicts_on_input_are_those_of_llvm() {
    let cases: Vec<Case> = ["reader", "verifier"].into_iter().flat_map(cases).collect();
    for_each(&cases, |case| {
        let opt = || Command::new(format!("opt-{}", version(case)));
        // With its map of types, `opt` leaves out a check that `llvm-as` makes.
        let flags = ["-disable-output", "-passes=verify", "-disable-debug-info-type-map"];
        let verify = |module: &str| pipe(opt().args(flags), module);
        let (invalid, valid): (Vec<&str>, Vec<&str>) =
            case.text.split("\n\n").partition(|paragraph| paragraph.contains("; error: "));
        let valid = valid.join("\n\n");
        verify(&valid)?;
        pipe(
            opt().args(["-disable-output", "-passes=verify"]),
            round_trip(version(case), &valid)?,
        )?;
        let mut judged = invalid.iter().filter(|paragraph| !paragraph.contains("; FATAL"));
        match judged.find(|paragraph| verify(&format!("{valid}\n\n{paragraph}")).is_ok()) {
            Some(paragraph) => Err(format!("LLVM accepts this:\n{paragraph}")),
            None => Ok(()),
        }
    });
}
