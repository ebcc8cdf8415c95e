//! The interpreter tells wrong transformations of shaders from right ones.
//!
//! Each paragraph of `testdata/evaluator/shaders.diff` is the body of a shader's entry point. Its
//! lines with `-` are only in the source, and those with `+` only in the target. A paragraph with a
//! line `; WRONG: text` must be refuted with that text, and any other must be accepted.

use std::collections::BTreeMap;

use crate::evaluator::Verdict;
use crate::evaluator::shader::{Shader, compare_shaders_on_many_inputs};
use crate::spirv::assembler::{assemble, bytes};

fn side(paragraph: &str, own: char, other: char) -> Shader {
    let mut text = String::from("%main = OpFunction %void None %_\n%entry = OpLabel\n");
    for line in paragraph.lines().filter(|line| !line.starts_with(other)) {
        text += line.trim_start_matches(own);
        text += "\n";
    }
    text += "OpReturn\nOpFunctionEnd\n; INCLUDE: fragment subgroups\n";
    Shader::read(&bytes(&assemble(&text))).unwrap()
}

#[test]
fn the_interpreter_judges_changes_to_shaders() {
    let compare = |source, target| compare_shaders_on_many_inputs(source, target, &BTreeMap::new());
    let paragraphs = include_str!("../../../testdata/evaluator/shaders.diff").split("\n\n");
    let cases: Vec<_> = paragraphs.map(|it| (it, side(it, '-', '+'), side(it, '+', '-'))).collect();
    let mut failures = Vec::new();
    for (paragraph, source, target) in &cases {
        let expected = paragraph.lines().find_map(|line| line.strip_prefix("; WRONG: "));
        match (compare(source, target), expected) {
            (Verdict::Refines, None) => {}
            (Verdict::Wrong(why), Some(expected)) if why.contains(expected) => {}
            (verdict, _) => failures.push(format!("{verdict:?} for\n{paragraph}")),
        }
        let unchanged = compare(source, source);
        if !matches!(unchanged, Verdict::Refines) {
            failures.push(format!("{unchanged:?} with no change to\n{paragraph}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
