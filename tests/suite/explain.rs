//! `respin explain`.

mod examples;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use respin::internal::lints::Lint;
use respin::report::{Explanation, explanations};

use crate::sandbox::Sandbox;

fn sources(folder: &Path) -> String {
    let text = |entry: std::io::Result<fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => sources(&path),
        path if path.extension().is_some_and(|own| own == "rs") => {
            fs::read_to_string(path).unwrap()
        }
        _ => String::new(),
    };
    fs::read_dir(folder).unwrap().map(text).collect()
}

#[test]
fn every_code_in_the_source_is_explained() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let source = sources(&root);
    let lists = ["verify/mod.rs", "front/spirv/error.rs"]
        .map(|file| fs::read_to_string(root.join(file)).unwrap());
    let captures = |pattern: &str, text: &str| -> Vec<String> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let mut codes: BTreeSet<String> = Lint::ALL.iter().map(|lint| lint.code().into()).collect();
    // A code is the first argument of a message's constructor, as a literal or a constant.
    let call = r"\b(?:error|error_at|warning|remark|Error::new)\(\s*";
    codes.extend(captures(&format!(r#"{call}"([a-z0-9-]+)","#), &source));
    for name in BTreeSet::from_iter(captures(&format!(r"{call}(?:\w+::)*([A-Z_0-9]+),"), &source)) {
        codes.extend(captures(&format!(r#"const {name}: &str = "([a-z0-9-]+)";"#), &source));
    }
    // These reach a constructor through a variable.
    codes.extend(captures(r#"const \w+: &str = "([a-z0-9-]+)";"#, &lists.concat()));
    codes.extend(captures(r#""(clang-[a-z-]+)""#, &source));
    for known in ["syntax", "invalid-phi", "phase-slot", "clang-note", "tool-failed", "wrong-call"]
    {
        assert!(codes.contains(known), "the search misses `{known}`");
    }
    codes.retain(|code| Explanation::of(code).is_none());
    assert!(codes.is_empty(), "src/report/explanations lacks {codes:?}");
}

#[test]
fn each_explanation_has_a_summary_and_two_examples() {
    let mut seen = BTreeSet::new();
    for explanation in explanations() {
        let [wrong, right] = examples::examples(&explanation);
        assert!(explanation.summary().ends_with('.') && wrong != right, "{}", explanation.code);
        assert!(seen.insert(explanation.code), "`{}` is explained twice", explanation.code);
    }
}

#[test]
fn the_examples_in_ir_do_what_they_say() {
    assert!(examples::check_all("llvm", "example.ll").contains(&"undominated-use"));
}

#[test]
fn the_command_lists_explains_and_suggests() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("explain").ok().lines().count(), explanations().count());
    let text = sandbox.run("explain out-of-bounds").ok();
    assert!(
        text.starts_with("out-of-bounds: ") && text.contains("Wrong:\n\n    kernel void"),
        "{text}"
    );
    sandbox.run("explain barrier").fails(2, "Did you mean `divergent-barrier`?");
}
