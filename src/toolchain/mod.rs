//! Outside programs: clang for OpenCL C, and LLVM's tools for bitcode.

mod clang;
mod find;
pub mod flags;
mod headers;
pub mod llvm;
mod messages;
mod process;

use std::path::{Component, Path, PathBuf};

pub use clang::{Clang, ClangCommand, ClangOptions, Refusal, Stage, Translation, is_repeatable};
pub use headers::Dependencies;
pub use messages::{ClangMessage, ClangPlace};
pub use process::Stopped;

/// The code for a clang that is missing, too old or cannot be started.
pub const CLANG_NOT_FOUND: &str = "clang-not-found";
/// The code for a clang that crashed, or failed without saying why.
pub const CLANG_FAILED: &str = "clang-failed";
/// The code for options of OpenCL C that are rejected.
pub const CLANG_ARGUMENT: &str = "clang-argument";
/// The code for one of LLVM's tools that is missing in the version needed.
pub const TOOL_NOT_FOUND: &str = "tool-not-found";
/// The code for such a tool that crashed, or rejected respin's output.
pub const TOOL_FAILED: &str = "tool-failed";
const INVALID_BITCODE: &str = "invalid-bitcode";

/// A path as a program printed it, or as it stood within a word.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// An absolute path without `.` and `..`, which is how clang looks up unsaved files too.
pub fn normalized(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut result = PathBuf::new();
    for part in absolute.components() {
        if part == Component::ParentDir {
            result.pop();
        } else {
            result.push(part);
        }
    }
    result
}
