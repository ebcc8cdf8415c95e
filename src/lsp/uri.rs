//! `file:` URIs, to and from paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::percent_decode_str;

use crate::driver::normalized;
use crate::report::file_uri;

/// `None` for any other scheme, and for a file on another host.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let (_, rest) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(path).decode_utf8().ok().filter(|path| path.starts_with('/'))?;
    // A drive letter follows the slash.
    Some(normalized(Path::new(&path[usize::from(cfg!(windows))..])))
}

/// A document that is no file gets a path in a folder that does not exist.
pub fn path_of(uri: &Uri) -> PathBuf {
    to_path(uri.as_ref()).unwrap_or_else(|| {
        let name = format!("{:x}", xxhash_rust::xxh3::xxh3_64(uri.as_ref().as_bytes()));
        let extension = Path::new(uri.as_ref()).extension().unwrap_or_default();
        normalized(&Path::new("/respin-untitled").join(name).with_extension(extension))
    })
}

pub fn of_path(path: &Path) -> Uri {
    file_uri(path).into()
}
