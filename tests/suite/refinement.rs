//! The interpreter tells wrong transformations from right ones.
//!
//! Each paragraph of `testdata/evaluator/*.diff` is a module with a function `@f`. Its lines with
//! `-` are only in the source, and those with `+` only in the target. A paragraph with a line
//! `; WRONG: text` must be refuted with that text, and any other must be accepted.

use std::fs;
use std::path::Path;

use respin::internal::ir::Symbol;

use crate::evaluator::{Conditions, Executable, Reading, Verdict, compare, compare_on_many_inputs};

const TRIPLE: &str = "target triple = \"spir64\"\n";

/// One side of a paragraph.
fn side(paragraph: &str, own: char, other: char) -> Executable {
    let mut text = String::from(TRIPLE);
    for line in paragraph.lines().filter(|line| !line.starts_with(other)) {
        text += line.trim_start_matches(own);
        text += "\n";
    }
    Executable::read(&text).unwrap_or_else(|why| panic!("{why}\n{text}"))
}

fn check_file(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/evaluator").join(name);
    let function = Symbol::new("f");
    let mut failures = Vec::new();
    for paragraph in fs::read_to_string(path).unwrap().split("\n\n") {
        let source = side(paragraph, '-', '+');
        let target = side(paragraph, '+', '-');
        let expected = paragraph.lines().find_map(|line| line.strip_prefix("; WRONG: "));
        match (compare_on_many_inputs(&source, &target, function), expected) {
            (Verdict::Refines, None) => {}
            (Verdict::Wrong(why), Some(expected)) if why.contains(expected) => {}
            (verdict, _) => failures.push(format!("{verdict:?} for\n{paragraph}")),
        }
        let unchanged = compare_on_many_inputs(&source, &source, function);
        if !matches!(unchanged, Verdict::Refines) {
            failures.push(format!("{unchanged:?} with no change to\n{paragraph}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn judges_changes_to_values() {
    check_file("values.diff");
}

#[test]
fn judges_changes_to_control_flow() {
    check_file("control.diff");
}

#[test]
fn judges_changes_to_memory() {
    check_file("memory.diff");
}

#[test]
fn judges_changes_to_calls() {
    check_file("calls.diff");
}

#[test]
fn judges_changes_to_convergence() {
    check_file("convergence.diff");
}

#[test]
fn only_opencl_gives_a_value_to_padding_and_to_conversions_out_of_range() {
    let padding = "
        define i32 @f() {
        -  %v = shufflevector <3 x i8> <i8 1, i8 2, i8 3>, <3 x i8> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
        -  %w = bitcast <4 x i8> %v to i32
        -  %r = and i32 %w, 16777215
        +  %r = add i32 poison, 0
           ret i32 %r
        }";
    let conversion = "
        define i32 @f() {
        -  %r = fptosi float 0x4415AF1D80000000 to i32
        +  %r = add i32 poison, 0
           ret i32 %r
        }";
    for paragraph in [padding, conversion].map(|text| text.replace("\n        ", "\n")) {
        let verdict = |reading| {
            let conditions =
                Conditions { items: 1, buffer_size: 0, is_hostile: false, fuel: 10, reading };
            let [source, target] = [side(&paragraph, '-', '+'), side(&paragraph, '+', '-')];
            compare(&source, &target, Symbol::new("f"), conditions, 0)
        };
        assert!(matches!(verdict(Reading::Llvm), Verdict::Refines), "{paragraph}");
        assert!(matches!(verdict(Reading::OpenCl), Verdict::Wrong(_)), "{paragraph}");
    }
}
