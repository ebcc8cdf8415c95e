//! The directives of a data-file test. Both tiers read them.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

pub struct Case {
    /// From the top of the checkout.
    pub path: PathBuf,
    pub text: String,
}

/// A diagnostic that a case expects.
#[derive(Debug)]
pub struct Expected {
    pub line: usize,
    pub severity: String,
    pub code: String,
    pub message: String,
}

/// Every case below `testdata/FOLDER`, in order of name.
pub fn cases(folder: &str) -> Vec<Case> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // The source in other folders is for tests that run clang.
    let wanted = match folder {
        "frontend" => "cl",
        "shaders" => "spvasm",
        _ => "ll",
    };
    let mut cases = Vec::new();
    for entry in WalkDir::new(root.join("testdata").join(folder)).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == wanted) {
            let text = fs::read_to_string(&path).unwrap_or_else(|why| panic!("{path:?}: {why}"));
            cases.push(Case { path: path.strip_prefix(root).unwrap().into(), text });
        }
    }
    assert!(!cases.is_empty(), "testdata/{folder} has no case");
    cases
}

impl Case {
    pub fn absolute_path(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(&self.path)
    }

    /// Whether it is OpenCL C for the built-in front end, rather than IR.
    pub fn is_source(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "cl")
    }

    /// Whether it is a shader, as SPIR-V assembly.
    pub fn is_shader(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "spvasm")
    }

    fn comment_start(&self) -> &'static str {
        if self.is_source() { "//" } else { ";" }
    }

    /// What follows `; NAME` or `// NAME` on each line that starts so.
    pub fn directives<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let start = self.comment_start();
        let comments = self.text.lines().filter_map(move |line| line.trim().strip_prefix(start));
        comments.filter_map(move |comment| comment.trim_start().strip_prefix(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.directives(name).any(str::is_empty)
    }

    /// The command-line options. `%S` stands for the case's folder.
    pub fn arguments(&self) -> Vec<String> {
        let path = self.absolute_path();
        let folder = path.parent().unwrap().to_string_lossy();
        let words = self.directives("ARGS:").flat_map(str::split_whitespace);
        let words = words.map(|word| word.replace("%S", &folder));
        ["--verify-each".into()].into_iter().chain(words).collect()
    }

    /// Fails if the case asserts nothing, or asserts something of an output that there is not.
    pub fn check_assertions(&self, has_output: bool, has_checks: bool) -> Result<(), String> {
        let asserts_output =
            has_checks || ["UNCHANGED", "VERBATIM", "SNAPSHOT"].iter().any(|name| self.has(name));
        if !asserts_output && self.expected().is_empty() {
            return Err("the case asserts nothing".into());
        }
        if asserts_output && !has_output {
            return Err("there is no output to check".into());
        }
        Ok(())
    }

    pub fn expected(&self) -> Vec<Expected> {
        let marker = format!("{} (error|warning|note): ([a-z0-9-]+):?", self.comment_start());
        let marker = Regex::new(&marker).unwrap();
        let mut expected = Vec::new();
        for (text, line) in self.text.lines().zip(1..) {
            for (found, message) in marker.captures_iter(text).zip(marker.split(text).skip(1)) {
                let (severity, code) = (found[1].into(), found[2].into());
                expected.push(Expected { line, severity, code, message: message.trim().into() });
            }
        }
        expected
    }
}

impl std::fmt::Debug for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.path.display().fmt(f)
    }
}
