//! Compares the diagnostics of a build with those that a case expects.

use respin::Located;

use crate::case::Expected;

/// A diagnostic that has no line in the case may be expected on any.
pub fn compare(
    expected: &[Expected],
    found: &[Located],
    line_of: impl Fn(&Located) -> Option<usize>,
) -> Result<(), String> {
    let mut missing: Vec<&Expected> = expected.iter().collect();
    let mut complaints = Vec::new();
    for located in found {
        let Located { severity, code, message, notes, .. } = located;
        let line = line_of(located);
        let severity = format!("{severity:?}").to_lowercase();
        let is_this = |expected: &&Expected| {
            line.is_none_or(|line| line == expected.line)
                && expected.severity == severity
                && expected.code == *code
                && notes.iter().chain([message]).any(|text| text.contains(&expected.message))
        };
        if let Some(position) = missing.iter().position(is_this) {
            missing.remove(position);
        } else {
            let line = line.unwrap_or(0);
            complaints.push(format!("line {line}: unexpected {severity}: {code}: {message}"));
        }
    }
    for Expected { line, severity, code, message } in missing {
        complaints.push(format!("line {line}: missing {severity}: {code}: {message}"));
    }
    if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
}
