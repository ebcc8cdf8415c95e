//! Readers: from the bytes of one format to a module.

pub mod llvm;
pub mod spirv;

/// The bytes that UTF-8's byte order mark takes at the start of a text.
pub fn bom_length(text: &[u8]) -> usize {
    if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }
}
