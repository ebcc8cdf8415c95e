//! `; SNAPSHOT`: the whole output is kept in a file beside the case.

use std::{env, fs};

use similar::TextDiff;

use crate::case::Case;

/// Compares the output with the case's snapshot or, under `RESPIN_BLESS=1`, rewrites that.
pub fn check(case: &Case, printed: &str) -> Result<(), String> {
    let path = case.absolute_path().with_extension("snap");
    if !case.has("SNAPSHOT") {
        if path.exists() {
            return Err(format!("nothing reads {path:?}, as the case has no `; SNAPSHOT`"));
        }
        return Ok(());
    }
    if env::var("RESPIN_BLESS").is_ok_and(|value| value == "1") {
        return fs::write(&path, printed).map_err(|why| format!("{path:?}: {why}"));
    }
    let kept = fs::read_to_string(&path)
        .map_err(|why| format!("{path:?}: {why}. RESPIN_BLESS=1 writes it"))?;
    if kept == printed {
        return Ok(());
    }
    let difference = TextDiff::from_lines(kept.as_str(), printed);
    Err(format!(
        "the output differs from its snapshot. If it is right, run with RESPIN_BLESS=1\n{}",
        difference.unified_diff()
    ))
}
