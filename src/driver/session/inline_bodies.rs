//! Getting back the bodies of `inline` functions that clang drops.
//!
//! In C99 a function that is only `inline` is there to be inlined, and another file has the real
//! definition. So clang emits no body where it is sure not to inline: at `-O0` and, in its later
//! versions, if the function is also `noinline`. In GNU C the same words make an ordinary
//! definition, so a second run can ask for that meaning.

use std::path::PathBuf;

use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::driver::files::Unsaved;
use crate::ir::Symbol;
use crate::toolchain::{ClangOptions, Translation};

const FOR_ALL_FUNCTIONS: &[&str] = &["-fgnu89-inline"];
/// The added attribute is ignored, with a warning, on a function that is not `inline`.
const FOR_NOINLINE_FUNCTIONS: &[&str] =
    &["-Dnoinline=noinline,gnu_inline", "-D__noinline__=__noinline__,gnu_inline", "-w"];

/// The arguments for a second run, if bodies may have been dropped.
pub fn remedy(
    source: &[u8],
    translation: &Translation,
    options: &ClangOptions,
    unsaved: &Unsaved,
) -> Option<&'static [&'static str]> {
    if missing_count(translation) == 0 {
        return None;
    }
    if options.arguments.iter().any(|word| word == "-O0") {
        return Some(FOR_ALL_FUNCTIONS);
    }
    let says_noinline = |text: &[u8]| memmem::find(text, b"noinline").is_some();
    let file_says_noinline = |file: &PathBuf| match unsaved.get(file) {
        Some(text) => says_noinline(text),
        None => std::fs::read(file).is_ok_and(|text| says_noinline(&text)),
    };
    let is_mentioned = says_noinline(source)
        || options.arguments.iter().any(|word| says_noinline(word.as_encoded_bytes()))
        || options.defines.iter().any(|define| says_noinline(define.as_bytes()))
        || translation.dependencies.read.iter().any(file_says_noinline);
    is_mentioned.then_some(FOR_NOINLINE_FUNCTIONS)
}

/// Whether the second run gained a body and lost none. It can lose one, as GNU C also swaps the
/// meaning of `extern inline`.
pub fn is_more_complete(second: &Translation, first: &Translation) -> bool {
    let defined: FxHashSet<&str> = functions(second, b"\ndefine ").collect();
    second.ir.is_some()
        && missing_count(second) < missing_count(first)
        && functions(first, b"\ndefine ").all(|name| defined.contains(name))
}

/// How many functions are only declared, and are no builtins.
fn missing_count(translation: &Translation) -> usize {
    let declared = functions(translation, b"\ndeclare ");
    declared.filter(|name| Symbol::new(name).builtin().is_none()).count()
}

/// The functions on whose lines clang prints this keyword first.
fn functions<'a>(translation: &'a Translation, keyword: &'a [u8]) -> impl Iterator<Item = &'a str> {
    let ir = translation.ir.as_deref().unwrap_or_default();
    memmem::find_iter(ir, keyword).filter_map(|start| {
        let line = &ir[start..];
        let name = &line[memchr::memchr(b'@', line)? + 1..];
        str::from_utf8(&name[..memchr::memchr(b'(', name)?]).ok()
    })
}
