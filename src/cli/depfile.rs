//! The depfile, which tells Make or Ninja what a build has read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::streams::{STDIN, is_stdout};
use crate::driver::Dependencies;
use crate::toolchain::flags::{self, Meaning};
use crate::toolchain::path_from_bytes;

/// What `-MD`, `-MMD`, `-MF`, `-MT`, `-MQ` and `-MP` ask for.
pub struct Depfile {
    pub path: PathBuf,
    /// As they stand in the rule.
    targets: Vec<Vec<u8>>,
    /// Whether each header gets an empty rule, so that Make goes on once it is deleted.
    has_phony_rules: bool,
}

impl Depfile {
    /// `None` unless one of the `words` asks for it.
    pub fn requested<'a>(
        words: impl Iterator<Item = &'a OsString>,
        input: &Path,
        output: &Path,
    ) -> Option<Depfile> {
        let beside_input = Path::new(input.file_name().unwrap_or_default());
        let mut depfile = Depfile {
            path: if is_stdout(output) { beside_input } else { output }.with_extension("d"),
            targets: Vec::new(),
            has_phony_rules: false,
        };
        let mut is_requested = false;
        let arguments = flags::arguments(words.map(|word| word.as_encoded_bytes()));
        for argument in arguments.filter(|it| it.meaning() == Meaning::Depfile) {
            let value = argument.value.unwrap_or_default();
            match argument.name() {
                "-MF" => depfile.path = path_from_bytes(value),
                "-MT" => depfile.targets.push(value.to_vec()),
                "-MQ" => depfile.targets.push(quoted(&path_from_bytes(value))),
                "-MP" => depfile.has_phony_rules = true,
                _ => {}
            }
            is_requested |= matches!(argument.name(), "-MD" | "-MMD" | "-MF");
        }
        if depfile.targets.is_empty() {
            depfile.targets.push(quoted(output));
        }
        is_requested.then_some(depfile)
    }

    /// The input comes first, where Make's `$<` expects it.
    pub fn text(&self, input: &Path, dependencies: &Dependencies) -> Vec<u8> {
        let response_files = &super::args::command_line().response_files;
        let others = dependencies.read.union(response_files).filter(|file| *file != input);
        let others: Vec<Vec<u8>> = others.map(|file| quoted(file)).collect();
        let own = (input != Path::new(STDIN)).then(|| quoted(input));
        let mut text = self.targets.join(&b' ');
        text.push(b':');
        for file in own.iter().chain(&others) {
            text.extend(b" \\\n  ");
            text.extend(file);
        }
        text.push(b'\n');
        if self.has_phony_rules {
            for file in &others {
                text.extend([b"\n", &file[..], b":\n"].concat());
            }
        }
        text
    }
}

/// A name as Make and Ninja read it.
fn quoted(path: &Path) -> Vec<u8> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            // Only before a blank does a backslash escape another.
            b' ' | b'\t' => {
                let backslashes = text.iter().rev().take_while(|&&it| it == b'\\').count();
                text.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            b':' if cfg!(unix) => text.push(b'\\'),
            b'#' => text.push(b'\\'),
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    text
}
