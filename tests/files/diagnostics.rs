//! Compares the diagnostics of a build with those that a case expects.

use respin::Located;

use crate::case::Expected;

pub fn compare(expected: &[Expected], found: &[Located]) -> Result<(), String> {
    let mut missing: Vec<&Expected> = expected.iter().collect();
    let mut complaints = Vec::new();
    for Located { severity, code, message, place, notes, .. } in found {
        let line = place.ir.as_ref().unwrap_or(&place.span).line as usize;
        let severity = format!("{severity:?}").to_lowercase();
        let is_this = |expected: &&Expected| {
            expected.line == line
                && expected.severity == severity
                && expected.code == *code
                && notes.iter().chain([message]).any(|text| text.contains(&expected.message))
        };
        if let Some(position) = missing.iter().position(is_this) {
            missing.remove(position);
        } else {
            complaints.push(format!("line {line}: unexpected {severity}: {code}: {message}"));
        }
    }
    for Expected { line, severity, code, message } in missing {
        complaints.push(format!("line {line}: missing {severity}: {code}: {message}"));
    }
    if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
}
