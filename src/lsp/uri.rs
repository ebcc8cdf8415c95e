//! `file:` URIs, to and from paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::driver::normalized;

const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` for any other scheme, and for a file on another host.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let (_, rest) = uri.split_once(':').filter(|uri| uri.0.eq_ignore_ascii_case("file"))?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(path).decode_utf8().ok().filter(|path| path.starts_with('/'))?;
    // A drive letter follows the slash.
    Some(normalized(Path::new(&path[usize::from(cfg!(windows))..])))
}

pub fn of_path(path: &Path) -> Uri {
    let path = normalized(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let path = percent_encode(path.trim_start_matches('/').as_bytes(), RESERVED);
    format!("file:///{path}").into()
}
