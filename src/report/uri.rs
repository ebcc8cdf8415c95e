//! Paths as URIs.

use std::path::{Component, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::driver::normalized;

pub(crate) fn file_uri(path: &Path) -> String {
    format!("file:///{}", encoded(&normalized(path)))
}

/// The parts of a path as those of a URI, without a slash at either end.
pub(super) fn encoded(path: &Path) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let parts = path.components().filter(|part| *part != Component::RootDir);
    let encode =
        |part: Component| percent_encode(part.as_os_str().as_encoded_bytes(), RESERVED).to_string();
    parts.map(encode).collect::<Vec<_>>().join("/")
}
