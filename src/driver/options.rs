//! What a session is asked to do.

use std::path::{Path, PathBuf};

use crate::cache::CacheOptions;
use crate::front::spirv::SpecConstants;
use crate::lints;
use crate::passes::Recipe;
use crate::toolchain::ClangOptions;

/// The settings of a [`Session`](super::Session). The default is that of `respin compile`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Which passes run, and their settings.
    pub recipe: Recipe,
    /// Which lints are reported, and the limits of the device.
    pub lints: lints::Settings,
    /// How OpenCL C is compiled. IR input ignores it.
    pub clang: ClangOptions,
    /// The input's language. The default follows its name.
    pub language: Option<Language>,
    /// The form of the output.
    pub format: Format,
    /// Values for the specialisation constants of SPIR-V. Other input ignores them.
    pub spec_constants: SpecConstants,
    /// A file with the signature of a coarse phase, read by each build in place of the recipe's.
    pub phase_signature: Option<PathBuf>,
    /// 0 means one for each core. A session keeps the threads that it was opened with.
    pub threads: usize,
    /// The disk cache, which a session also keeps. The default is none.
    pub cache: Option<CacheOptions>,
}

/// The form of the output. The binary ones need LLVM's tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// LLVM IR text.
    #[default]
    Ir,
    /// LLVM bitcode.
    Bitcode,
    /// SPIR-V for OpenCL.
    SpirV,
}

impl Format {
    /// The format that a file's extension stands for; text if it is no binary one.
    pub fn of_path(path: &Path) -> Format {
        match Language::of_path(path) {
            Some(Language::Bitcode) => Format::Bitcode,
            Some(Language::SpirV) => Format::SpirV,
            _ => Format::Ir,
        }
    }

    /// Without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Ir => "ll",
            Format::Bitcode => "bc",
            Format::SpirV => "spv",
        }
    }
}

/// What an input is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// LLVM IR text.
    Ir,
    /// OpenCL C, which needs clang.
    OpenClC,
    /// LLVM bitcode, which needs `llvm-dis`.
    Bitcode,
    /// SPIR-V for OpenCL.
    SpirV,
}

impl Language {
    /// The language that a file's extension stands for, in either case.
    pub fn of_path(path: &Path) -> Option<Language> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "ll" => Some(Language::Ir),
            "cl" | "ocl" => Some(Language::OpenClC),
            "bc" => Some(Language::Bitcode),
            "spv" => Some(Language::SpirV),
            _ => None,
        }
    }

    /// The binary format that `bytes` begin like.
    pub(super) fn of_magic(bytes: &[u8]) -> Option<Language> {
        match bytes.first_chunk()? {
            b"BC\xc0\xde" | b"\xde\xc0\x17\x0b" => Some(Language::Bitcode),
            b"\x03\x02\x23\x07" | b"\x07\x23\x02\x03" => Some(Language::SpirV),
            _ => None,
        }
    }
}
