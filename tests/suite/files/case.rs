//! The directives of a data-file test. Both tiers read them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use regex::Regex;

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

/// Every case below `testdata/FOLDER` whose path holds `RESPIN_FILES`, if that is set.
pub fn cases(folder: &str) -> Vec<Case> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut paths, mut folders) = (Vec::new(), vec![root.join("testdata").join(folder)]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).unwrap_or_else(|error| panic!("{folder:?}: {error}")) {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "ll") {
                paths.push(path);
            }
        }
    }
    paths.sort();
    let filter = env::var("RESPIN_FILES").unwrap_or_default();
    let case = |path: PathBuf| Case {
        text: fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}")),
        path: path.strip_prefix(root).unwrap().into(),
    };
    paths
        .into_iter()
        .map(case)
        .filter(|case| case.path.to_string_lossy().contains(&filter))
        .collect()
}

impl Case {
    /// What follows `; NAME` on each line that starts so.
    pub fn directives<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let comments = self.text.lines().filter_map(|line| line.trim().strip_prefix(';'));
        comments.filter_map(move |comment| comment.trim_start().strip_prefix(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.directives(name).any(str::is_empty)
    }

    /// The command-line options. `%S` stands for the case's folder.
    pub fn arguments(&self) -> Vec<String> {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&self.path);
        let folder = path.parent().unwrap().to_string_lossy();
        let words = self.directives("ARGS:").flat_map(str::split_whitespace);
        words.map(|word| word.replace("%S", &folder)).chain(["--verify-each".into()]).collect()
    }

    pub fn expected(&self) -> Vec<Expected> {
        let marker = Regex::new("; (error|warning|note): ([a-z0-9-]+):?").unwrap();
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
