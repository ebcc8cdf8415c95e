//! What each diagnostic's code means, with a wrong and a right example.

use std::fmt;

/// Each has sections that start with `## CODE` and a sentence that sums it up.
const TEXTS: [&str; 6] = [
    include_str!("explanations/lints.md"),
    include_str!("explanations/opencl-c.md"),
    include_str!("explanations/running.md"),
    include_str!("explanations/ir.md"),
    include_str!("explanations/lowering.md"),
    include_str!("explanations/remarks.md"),
];

/// What `respin explain` says of one code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// As a diagnostic has it.
    pub code: &'static str,
    /// Markdown.
    pub text: &'static str,
}

/// The explanation of every code.
pub fn explanations() -> impl Iterator<Item = Explanation> {
    let sections = TEXTS.into_iter().flat_map(|text| text.split("\n## ").skip(1));
    let parts = sections.filter_map(|section| section.split_once('\n'));
    parts.map(|(code, text)| Explanation { code: code.trim(), text: text.trim() })
}

impl Explanation {
    /// `None` if no diagnostic has that code.
    pub fn of(code: &str) -> Option<Explanation> {
        explanations().find(|explanation| explanation.code == code)
    }

    /// The first sentence.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default()
    }
}

/// For a terminal: the examples are indented rather than fenced.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", self.code)?;
        let mut is_example = false;
        for line in self.text.lines() {
            if line.starts_with("```") {
                is_example = !is_example;
            } else {
                writeln!(f, "{}{line}", if is_example && !line.is_empty() { "    " } else { "" })?;
            }
        }
        Ok(())
    }
}
