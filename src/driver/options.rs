//! What a session is asked to do.

use std::path::{Path, PathBuf};

use super::Located;
use crate::cache::CacheOptions;
use crate::front::spirv::SpecConstants;
use crate::ir::Format;
use crate::lints;
use crate::passes::Recipe;
use crate::toolchain::ClangOptions;

/// The settings of a [`Session`](super::Session). The default is that of `respin compile`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The device, which passes run, and their settings.
    pub recipe: Recipe,
    /// Which lints are reported.
    pub lints: lints::Settings,
    /// How OpenCL C is compiled. IR input ignores it.
    pub clang: ClangOptions,
    /// What reads OpenCL C. The default is the built-in front end, unless a clang is named, or the
    /// language or an option is one that only clang has.
    pub front_end: Option<FrontEnd>,
    /// The input's language. The default follows its name.
    pub language: Option<Language>,
    /// The form of the output. A shader needs [`Format::SpirV`].
    pub format: Format,
    /// Nobody asked for that format, so a shader gets SPIR-V in its place.
    #[doc(hidden)]
    pub is_format_open: bool,
    /// Values for the specialisation constants of SPIR-V. Other input ignores them.
    pub spec_constants: SpecConstants,
    /// A file with the signature of a coarse phase, read by each build in place of the recipe's.
    pub phase_signature: Option<PathBuf>,
    /// 0 means one for each core. A session keeps the threads that it was opened with.
    pub threads: usize,
    /// The disk cache, which a session also keeps. The default is none.
    pub cache: Option<CacheOptions>,
    /// Why the device's profile could not be read. Each build fails with these.
    #[doc(hidden)]
    pub profile_errors: Vec<Located>,
    /// What the project's files say that these options leave out. Each build repeats these.
    #[doc(hidden)]
    pub warnings: Vec<Located>,
}

/// What reads OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrontEnd {
    /// respin's own, which needs no other program.
    BuiltIn,
    /// An installed clang.
    Clang,
}

/// What an input is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// LLVM IR text.
    Ir,
    /// OpenCL C, or C++ for OpenCL.
    OpenClC,
    /// LLVM bitcode, which needs `llvm-dis`.
    Bitcode,
    /// SPIR-V, for OpenCL or for Vulkan.
    SpirV,
}

/// That of C++ for OpenCL.
const CPP_EXTENSION: &str = "clcpp";

/// Files with these extensions are OpenCL C if they are named as an input, but are no modules of a folder.
const FRAGMENT_EXTENSIONS: &[&str] = &["h", "clh", "inc", "i"];

struct LanguageRow {
    language: Language,
    /// What messages call it.
    title: &'static str,
    /// In lower case. The first is also its name on the command line, and that of respin's outputs.
    extensions: &'static [&'static str],
    /// What a file may begin with. Text has none.
    magic: &'static [[u8; 4]],
}

const LANGUAGES: &[LanguageRow] = &[
    LanguageRow { language: Language::Ir, title: "LLVM IR text", extensions: &["ll"], magic: &[] },
    LanguageRow {
        language: Language::OpenClC,
        title: "OpenCL C",
        extensions: &["cl", "ocl", CPP_EXTENSION],
        magic: &[],
    },
    LanguageRow {
        language: Language::Bitcode,
        title: "LLVM bitcode",
        extensions: &["bc"],
        // Bare, or in the wrapper of Apple's targets.
        magic: &[*b"BC\xc0\xde", *b"\xde\xc0\x17\x0b"],
    },
    LanguageRow {
        language: Language::SpirV,
        title: "SPIR-V",
        extensions: &["spv"],
        // In either byte order.
        magic: &[*b"\x03\x02\x23\x07", *b"\x07\x23\x02\x03"],
    },
];

/// Each format, with the language in which respin reads it back. That has its names and its magic.
const FORMATS: &[(Format, Language)] = &[
    (Format::Ir, Language::Ir),
    (Format::Bitcode, Language::Bitcode),
    (Format::SpirV, Language::SpirV),
];

/// Whether a file's name says that it is C++ for OpenCL.
pub(super) fn is_cpp(path: &Path) -> bool {
    has_extension(path, &[CPP_EXTENSION])
}

/// In either case. The empty string stands for no extension.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

impl Language {
    /// The language that a file's extension stands for, in either case.
    pub fn of_path(path: &Path) -> Option<Language> {
        Language::all().find(|language| has_extension(path, language.extensions()))
    }

    /// The same for a file that the user named as an input, which may be a header.
    pub(crate) fn of_input(path: &Path) -> Option<Language> {
        let is_fragment = has_extension(path, FRAGMENT_EXTENSIONS);
        if is_fragment { Some(Language::OpenClC) } else { Language::of_path(path) }
    }

    /// The binary format that `bytes` begin like.
    pub(crate) fn of_magic(bytes: &[u8]) -> Option<Language> {
        let start = bytes.first_chunk()?;
        Language::all().find(|language| language.row().magic.contains(start))
    }

    pub(crate) fn all() -> impl Iterator<Item = Language> {
        LANGUAGES.iter().map(|row| row.language)
    }

    /// As `-x` takes it.
    pub(crate) fn name(self) -> &'static str {
        self.extensions()[0]
    }

    /// What messages call it.
    pub(crate) fn title(self) -> &'static str {
        self.row().title
    }

    /// Without the dot.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        self.row().extensions
    }

    pub(crate) fn is_binary(self) -> bool {
        !self.row().magic.is_empty()
    }

    /// The format in which respin writes it. A language without one is only ever a source.
    pub(crate) fn format(self) -> Option<Format> {
        Format::all().find(|format| format.language() == self)
    }

    fn row(self) -> &'static LanguageRow {
        LANGUAGES.iter().find(|row| row.language == self).expect("each language has a row")
    }
}

impl Format {
    /// The format that a file's extension stands for; text if it is no binary one.
    pub fn of_path(path: &Path) -> Format {
        Language::of_path(path).and_then(Language::format).unwrap_or_default()
    }

    /// Without the dot. It is also the format's name after `--emit`.
    pub fn extension(self) -> &'static str {
        self.language().name()
    }

    pub(crate) fn all() -> impl Iterator<Item = Format> {
        FORMATS.iter().map(|&(format, _)| format)
    }

    pub(crate) fn language(self) -> Language {
        let row = FORMATS.iter().find(|&&(format, _)| format == self);
        row.map(|&(_, language)| language).expect("each format has a row")
    }
}
