//! Which files a translation depends on.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use memchr::memmem;

use super::flags::{self, Meaning};
use super::path_from_bytes;

/// The files on which a result depends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dependencies {
    /// The files that were read.
    pub read: BTreeSet<PathBuf>,
    /// Where a new file could change the result: a missing input or header, or a header that would
    /// be found before one that was read.
    pub sought: BTreeSet<PathBuf>,
}

impl Dependencies {
    /// Those of both kinds.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.read.iter().chain(&self.sought).map(PathBuf::as_path)
    }
}

/// The target of the make rule that clang is asked to write.
pub const TARGET: &str = "respin-output";

/// The prerequisites of [`TARGET`].
pub fn parse_rule(rule: &[u8]) -> Vec<PathBuf> {
    let Some(target) = memmem::find(rule, format!("{TARGET}:").as_bytes()) else {
        return Vec::new();
    };
    let mut rest = &rule[target + TARGET.len() + 1..];
    let mut words = vec![Vec::new()];
    loop {
        // `None` separates two words.
        let (byte, after) = match rest {
            [] | [b'\n' | b'\r', ..] => break,
            [b'\\', b'\r', b'\n', after @ ..] | [b'\\', b'\n', after @ ..] | [b' ', after @ ..] => {
                (None, after)
            }
            [b'\\', byte @ (b' ' | b'#'), after @ ..]
            | [b'$', byte @ b'$', after @ ..]
            | [byte, after @ ..] => (Some(*byte), after),
        };
        match (byte, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
        rest = after;
    }
    words.iter().filter(|word| !word.is_empty()).map(|word| path_from_bytes(word)).collect()
}

/// The folders that clang searches for headers when given `arguments`.
pub fn search_path(arguments: &[OsString]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for argument in flags::arguments(arguments.iter().map(|word| word.as_encoded_bytes())) {
        match argument.meaning() {
            Meaning::Include | Meaning::SearchFolder => {
                folders.extend(argument.value.map(path_from_bytes));
            }
            // It is looked for in the current folder first.
            Meaning::ForcedHeader => folders.push(PathBuf::new()),
            _ => {}
        }
    }
    folders.extend(["CPATH", "C_INCLUDE_PATH"].into_iter().flat_map(folders_in_variable));
    folders
}

/// The folders that a variable of the environment lists.
pub fn folders_in_variable(name: &str) -> Vec<PathBuf> {
    let list = std::env::var_os(name).filter(|list| !list.is_empty());
    list.iter().flat_map(std::env::split_paths).collect()
}

/// Completes the files that clang `listed` with the places where it may have looked in vain.
///
/// clang does not say how each header was spelled or who included it, so every possible spelling
/// is tried in every possible folder. A path too many costs nothing unless that file appears.
pub fn dependencies(
    listed: &[PathBuf],
    search_path: &[PathBuf],
    contents: &dyn Fn(&Path) -> Option<Vec<u8>>,
) -> Dependencies {
    let mut read = BTreeSet::new();
    // What an `#include` or a probe may have said.
    let mut names = BTreeSet::new();
    let open = |file: PathBuf| Some((contents(&file)?, file));
    for file in listed.iter().map(|file| tidy(file)) {
        let parts: Vec<&OsStr> = file.iter().collect();
        match open(file.clone()).or_else(|| with_backslashes(Path::new(""), &parts, &open)) {
            Some((text, found)) => {
                names.extend(probed_names(&text));
                read.insert(found);
            }
            // clang lists a missing header as it was spelled.
            None => _ = names.insert(file),
        }
    }
    let includers = read.iter().filter_map(|file| file.parent());
    let folders: BTreeSet<_> =
        includers.chain(search_path.iter().map(|f| &**f)).map(tidy).collect();
    for file in &read {
        let spellings = folders.iter().filter_map(|folder| file.strip_prefix(folder).ok());
        names.extend(spellings.map(Path::to_owned));
    }
    let places = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let sought = places.filter(|place| !read.contains(place)).collect();
    Dependencies { read, sought }
}

/// clang lists a backslash in a name as a slash. This tries each way to join `parts` again.
fn with_backslashes<T>(
    folder: &Path,
    parts: &[&OsStr],
    found: &dyn Fn(PathBuf) -> Option<T>,
) -> Option<T> {
    (1..=parts.len()).find_map(|count| {
        let path = folder.join(parts[..count].join(OsStr::new("\\")));
        match &parts[count..] {
            [] => found(path),
            rest if path.is_dir() => with_backslashes(&path, rest, found),
            _ => None,
        }
    })
}

/// The operands of `__has_include`, which clang lists only if they exist.
fn probed_names(text: &[u8]) -> impl Iterator<Item = PathBuf> {
    let header = |text: &[u8]| match text.trim_ascii_start() {
        [b'"' | b'<', rest @ ..] => {
            Some(path_from_bytes(&rest[..memchr::memchr3(b'"', b'>', b'\n', rest)?]))
        }
        _ => None,
    };
    let after = |word: &'static str| {
        memmem::find_iter(text, word).map(move |start| &text[start + word.len()..])
    };
    let operands = after("__has_include").filter_map(|rest| {
        rest.strip_prefix(b"_next").unwrap_or(rest).trim_ascii_start().strip_prefix(b"(")
    });
    // An operand may be a macro from another file, so every macro that could be one counts.
    let macros = after("define ").filter_map(|rest| {
        let rest = rest.trim_ascii_start();
        Some(&rest[rest.iter().position(u8::is_ascii_whitespace)?..])
    });
    operands
        .filter_map(header)
        .chain(macros.filter_map(header).filter(|name| name.extension().is_some()))
}

pub fn tidy(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_unescaped() {
        let rule = b"other respin-output: a\\ b:c/k.cl \\\n  h\\ \\#$$.h\n\nh.h:\n";
        assert_eq!(parse_rule(rule), ["a b:c/k.cl", "h #$.h"].map(PathBuf::from));
    }

    #[test]
    fn shadowing_missing_and_probed_headers_are_sought() {
        let contents = |file: &Path| match file.to_str()? {
            "src/k.cl" => Some(b"#if __has_include ( <maybe.h> )".to_vec()),
            "b/sub/gain.h" => Some(Vec::new()),
            _ => None,
        };
        let listed = ["src/k.cl", "./b/sub/gain.h", "missing.h"].map(PathBuf::from);
        let folders = search_path(&["-I./a", "-isystem", "b"].map(OsString::from));
        let found = dependencies(&listed, &folders, &contents);
        assert_eq!(found.read, ["src/k.cl", "b/sub/gain.h"].map(PathBuf::from).into());
        for path in ["a/sub/gain.h", "src/sub/gain.h", "a/missing.h", "src/missing.h", "b/maybe.h"]
        {
            assert!(found.sought.contains(Path::new(path)), "{path}");
        }
    }
}
