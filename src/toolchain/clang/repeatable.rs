//! When clang's result follows from its command and from the files that it lists.

use std::ffi::OsString;

use memchr::memmem;

use super::command::ClangCommand;
use crate::toolchain::flags::{Argument, Cacheable, Takes};

/// The variables that change where clang looks, or what it is told.
const ENVIRONMENT: [&str; 4] =
    ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CLANG_NO_DEFAULT_CONFIG"];

const PROBE: &[u8] = b"__has_include";

impl ClangCommand {
    /// All that clang is told, or `None` if an argument may name a file that it will not list.
    pub(crate) fn closed_command(&self) -> Option<Vec<OsString>> {
        let mut command = self.words();
        let is_plain = |word: &[u8]| is_repeatable(word) && memmem::find(word, PROBE).is_none();
        let is_closed = self.options.flags().all(is_cacheable)
            && command.iter().all(|word| is_plain(word.as_encoded_bytes()))
            && std::env::var_os("CCC_OVERRIDE_OPTIONS").is_none();
        if !is_closed {
            return None;
        }
        command.extend(self.prelude().map(OsString::from));
        command.extend(ENVIRONMENT.map(|name| format!("{:?}", std::env::var_os(name)).into()));
        if self.options.wants_debug_info() {
            // Debug info names the folder, and clang prefers the shell's spelling of it.
            command.push(std::env::current_dir().ok()?.into());
            command.extend(std::env::var_os("PWD"));
        }
        Some(command)
    }
}

fn is_cacheable(argument: Argument<[u8]>) -> bool {
    let Some(flag) = argument.flag else { return false };
    // clang reads more arguments from a word that starts with `@`.
    let has_its_value = flag.takes == Takes::Nothing
        || argument.value.is_some_and(|value| !value.starts_with(b"@"));
    has_its_value
        && match flag.cacheable {
            Cacheable::Never => false,
            Cacheable::Always => true,
            Cacheable::IfPlain => memchr::memchr2(b',', b'=', argument.word).is_none(),
            Cacheable::IfPastDriver => argument.is_past_driver,
        }
}

/// Whether a source neither asks for the time, nor probes for a file that a macro names.
pub fn is_repeatable(text: &[u8]) -> bool {
    let has = |word: &str| memmem::find(text, word.as_bytes()).is_some();
    let is_literal = |at: usize| {
        let rest = &text[at + PROBE.len()..];
        match rest.strip_prefix(b"_next").unwrap_or(rest).trim_ascii_start() {
            [b'(', operand @ ..] => matches!(operand.trim_ascii_start(), [b'"' | b'<', ..]),
            // `defined(__has_include)` probes nothing.
            [b')', ..] => true,
            _ => text[..at].trim_ascii_end().ends_with(b"ifdef"),
        }
    };
    !["__DATE__", "__TIME__", "__TIMESTAMP__", "__has_embed"].into_iter().any(has)
        && memmem::find_iter(text, PROBE).all(is_literal)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Device;
    use crate::toolchain::ClangOptions;

    #[test]
    fn only_known_arguments_are_closed() {
        let is_closed = |line: &str| {
            let arguments = line.split(' ').map(OsString::from).collect();
            let options = ClangOptions { arguments, ..ClangOptions::default() };
            ClangCommand::new(&options, &Device::portable()).closed_command().is_some()
        };
        assert!(is_closed(
            "-Xclang -include -Xclang a.h -Wall -cl-mad-enable -D A=1 -O1 -isystem/x"
        ));
        for line in [
            "@more",
            "-include-pch a.pch",
            "-Wp,@more",
            "-fplugin=p.so",
            "-DT=__TIME__",
            "-include a.h",
            "-DH=__has_include(<a.h>)",
        ] {
            assert!(!is_closed(line), "{line}");
        }
    }

    #[test]
    fn probes_must_name_their_file() {
        assert!(is_repeatable(b"#ifdef __has_include\n#if __has_include ( <a.h> )"));
        assert!(!is_repeatable(b"#if __has_include(NAME)"));
        assert!(!is_repeatable(b"#define HAS __has_include\n"));
    }
}
