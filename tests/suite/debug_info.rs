//! `-g` from source: code that only moves gets new lines, and is not compiled again.

use respin::{FrontEnd, Options, Session};

use crate::support::{options, output};

const PATH: &str = "unsaved/main.cl";
const SOURCE: &str = include_str!("../../testdata/frontend/debug/variables.cl");

fn session(text: &str) -> Session {
    let options = Options { front_end: Some(FrontEnd::BuiltIn), ..options(&["-g"]) };
    let mut session = Session::open(PATH, options).unwrap();
    session.set_text(PATH, text);
    session
}

#[test]
fn moved_functions_keep_their_results() {
    let mut warm = session(SOURCE);
    let before = warm.build().unwrap();
    let moved = format!("\n\n{}", SOURCE.replace("// The copy", "\n// The copy"));
    warm.set_text(PATH, &*moved);
    let after = warm.build().unwrap();
    assert_eq!(after.stats.recompiled, [""; 0]);
    assert_ne!(output(&after), output(&before));
    assert_eq!(output(&after), output(&session(&moved).build().unwrap()));
}
