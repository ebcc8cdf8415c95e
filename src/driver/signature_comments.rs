//! The phase signature as comments at the end of a coarse phase's output.
//!
//! Folding deletes the writes from which a signature is made. Without these comments, compiling
//! the output again would give a signature that lacks the constants which the pixel phase needs.

use super::{Language, Output};
use crate::passes::lower::PhaseSignature;

const PREFIX: &str = "; phase signature: ";

pub fn append(output: &mut Output, signature: &PhaseSignature) {
    let comment = |line| format!("{PREFIX}{line}\n");
    let comments: String = signature.to_text().lines().map(comment).collect();
    output.append_comments(&format!("\n{comments}"));
}

/// The text of the signature file that `ir` ends with. It looks only at the last lines.
pub fn find(ir: &[u8]) -> Option<String> {
    // All of a binary file may be one line.
    if Language::of_magic(ir).is_some() {
        return None;
    }
    let lines = ir.trim_ascii_end().rsplit(|byte| b"\r\n".contains(byte));
    let lines = lines.filter(|line| !line.is_empty());
    let mut lines: Vec<_> = lines.map_while(|line| line.strip_prefix(PREFIX.as_bytes())).collect();
    lines.reverse();
    (!lines.is_empty()).then(|| String::from_utf8_lossy(&lines.join(&b'\n')).into_owned())
}
