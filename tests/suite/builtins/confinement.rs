//! Only the table knows what a callee's name means.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use respin::internal::builtins::Operation;

/// Beside the table: the readers and writers, which spell names, and what checks that a name is
/// valid LLVM.
const MAY_KNOW_NAMES: &[&str] =
    &["builtins/", "front/", "back/", "verify/", "ir/intrinsics.rs", "ir/symbol.rs"];

struct Detector {
    /// A symbol of some dialect, or the start of one.
    symbol: Regex,
    /// What else has a name that starts with `llvm.`
    metadata: Regex,
    /// A string that something is compared with.
    compared: Regex,
    /// Taking a callee's name apart, whatever it is compared with.
    dissection: Regex,
    opencl_names: BTreeSet<String>,
}

impl Detector {
    fn new() -> Detector {
        let regex = |pattern| Regex::new(pattern).unwrap();
        let declarations = Operation::ALL.iter().flat_map(|operation| operation.declarations(64));
        // Names such as `min` and `select` are words of other languages too.
        let names = declarations.map(|it| it.name).filter(|name| name.contains('_'));
        Detector {
            symbol: regex(
                r#""(llvm\.[\w.]*|_Z\w*|__(builtin|spirv|opencl_atomic|clang)_\w*|_block_invoke)""#,
            ),
            metadata: regex(r#"^"llvm\.(loop|access\.group|dbg\.cu|used|compiler\.used)"#),
            compared: regex(r#"(?:[=!]= |_with\(|_prefix\(|_suffix\()"(\w+)"|"(\w+)" (?:=>|\|)"#),
            dissection: regex(
                r#"(callee(\(\w*\))?\??\.as_str|builtin\.name)\(\)(\.(starts_|ends_|strip_|contains)| == ")"#,
            ),
            opencl_names: names.chain(["barrier".into(), "printf".into()]).collect(),
        }
    }

    fn matches_a_name(&self, line: &str) -> bool {
        let mut symbols = self.symbol.find_iter(line);
        let mut compared =
            self.compared.captures_iter(line).filter_map(|it| it.get(1).or(it.get(2)));
        symbols.any(|symbol| !self.metadata.is_match(symbol.as_str()))
            || compared.any(|name| self.opencl_names.contains(name.as_str()))
            || self.dissection.is_match(line)
    }
}

#[test]
fn no_other_code_matches_the_name_of_a_callee() {
    let detector = Detector::new();
    for offence in [
        r#"name.as_str().starts_with("llvm.lifetime.")"#,
        r#""_Z13get_global_idj" => Query::GlobalId,"#,
        r#"source_name(name) == "get_fence""#,
        r#""barrier" | "wait" => true,"#,
        r#"function.callee(inst)?.as_str().strip_prefix(PREFIX)"#,
    ] {
        assert!(detector.matches_a_name(offence), "{offence}");
    }

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut offences = Vec::new();
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        if !path.ends_with(".rs") || MAY_KNOW_NAMES.iter().any(|start| path.starts_with(start)) {
            continue;
        }
        let text = fs::read_to_string(entry.path()).unwrap();
        let code = text.split("#[cfg(test)]").next().unwrap();
        for (line, number) in code.lines().map(str::trim).zip(1..) {
            if !line.starts_with("//") && detector.matches_a_name(line) {
                offences.push(format!("src/{path}:{number}: {line}"));
            }
        }
    }
    assert!(offences.is_empty(), "ask `Symbol::builtin` instead:\n{}", offences.join("\n"));
}
