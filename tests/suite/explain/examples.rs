//! Runs the examples of `respin explain`. Both tiers do, each for its language.

use respin::report::{Explanation, explanations};
use respin::{Options, Session};

/// The language and the text of the wrong example, and then of the right one.
pub fn examples(explanation: &Explanation) -> [(&'static str, &'static str); 2] {
    ["\nWrong:\n\n```", "\nRight:\n\n```"].map(|label| {
        let block = explanation.text.split_once(label).and_then(|split| split.1.split_once("```"));
        let example = block.and_then(|block| block.0.split_once('\n'));
        example.unwrap_or_else(|| panic!("`{}` lacks {label:?}", explanation.code))
    })
}

/// Checks that each wrong example in `language` gives just its code, and each right one nothing.
/// Returns the codes that it checked.
pub fn check_all(language: &str, file: &str) -> Vec<&'static str> {
    let (mut checked, mut failures) = (Vec::new(), Vec::new());
    for explanation in explanations().filter(|each| examples(each)[0].0 == language) {
        let [wrong, right] = examples(&explanation).map(|example| diagnostics(file, example.1));
        if wrong.is_empty() || wrong.iter().any(|d| d.0 != explanation.code) || !right.is_empty() {
            failures.push(format!("{}: wrong gives {wrong:?}, right {right:?}", explanation.code));
        }
        checked.push(explanation.code);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    checked
}

/// A first line such as `; respin compile -O0` gives the options.
fn diagnostics(file: &str, text: &str) -> Vec<(&'static str, String)> {
    let command = text.lines().next().and_then(|line| line.split_once(" respin "));
    let words: Vec<&str> =
        command.into_iter().flat_map(|split| split.1.split(' ').skip(1)).collect();
    let options = Options { threads: 1, ..respin::cli::parse_options(&words).unwrap() };
    let mut session = Session::open(file, options).unwrap();
    session.set_text(file, text);
    session.build().unwrap().diagnostics.into_iter().map(|d| (d.code, d.message)).collect()
}
