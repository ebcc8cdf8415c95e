//! The kinds of file that respin writes, and telling them from a user's files by name and contents.
//!
//! A run knows only the files that it reads itself. All others, such as the source that a forgotten
//! argument turned into a log's name, have to be judged by their looks.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;

use crate::config::DATABASE_NAME;
use crate::driver::input::without_utf16;
use crate::driver::{Language, has_extension};
use crate::front::bom_length;

/// How much of a file is looked at.
const START_BYTES: u64 = 4096;

/// Besides those of the [`Language`]s that respin only reads.
const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cpp", "cxx", "cu", "hip", "metal", "glsl", "hlsl", "wgsl", "slang", "vert", "frag",
    "comp", "geom", "tesc", "tese",
];
const HEADER_EXTENSIONS: &[&str] = &["h", "hh", "hpp", "hxx", "clh", "cuh", "inc", "inl"];

/// What IR text can begin with.
const IR_STARTS: &[&str] = &[
    ";",
    "%",
    "@",
    "$",
    "!",
    "source_filename",
    "target ",
    "module asm",
    "define ",
    "declare ",
    "attributes #",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Module,
    Preprocessed,
    Depfile,
    Reflection,
    PhaseSignature,
    Statistics,
    Sarif,
    Trace,
    Report,
    ControlFlowGraph,
    CallGraph,
    /// The file that marks a batch's output folder.
    Marker,
}

/// What a [`Product`]'s files look like.
struct Family {
    noun: &'static str,
    /// A file that is named so may be replaced, unless it looks like a user's. The empty string
    /// stands for no extension, and `None` for any name.
    extensions: Option<&'static [&'static str]>,
    begins_like_one: fn(&[u8]) -> bool,
}

/// What lies where a product may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    /// No file, or what respin wrote before.
    Replaceable,
    /// It could still be a header, which only reading the sources shows.
    Empty,
    /// So could this, which has contents to lose.
    Unknown,
}

/// Why a product may not go to a place.
pub(super) struct Objection {
    /// What the file seems to be.
    pub seems: &'static str,
    /// What gave that away.
    pub evidence: &'static str,
}

const SOURCE: &str = "a source";
const HEADER: &str = "an included file";
const SETTINGS: &str = "a project's settings";
const MODULE: &str = "a module";

impl Product {
    /// What messages call this run's.
    pub fn role(self) -> &'static str {
        match self {
            Product::Module | Product::Preprocessed => "the output",
            Product::Depfile => "the depfile",
            Product::Reflection => "the reflection",
            Product::PhaseSignature => "the phase signature",
            Product::Statistics => "the statistics",
            Product::Sarif => "the SARIF log",
            Product::Trace => "the trace",
            Product::Report => "the report",
            Product::ControlFlowGraph => "the control-flow graph",
            Product::CallGraph => "the call graph",
            Product::Marker => "the output folder's marker",
        }
    }

    /// What messages call any of its kind.
    pub(super) fn noun(self) -> &'static str {
        self.family().noun
    }

    fn family(self) -> Family {
        let family = |noun, extensions, begins_like_one: fn(&[u8]) -> bool| Family {
            noun,
            extensions,
            begins_like_one,
        };
        match self {
            Product::Module => family("module", None, is_module),
            Product::Preprocessed => {
                family("preprocessed source", Some(&["", "i", "txt"]), is_preprocessed)
            }
            Product::Depfile => family("depfile", Some(&["d", "dep", "deps"]), is_make_rule),
            Product::Marker => family("marker", None, |_| false),
            Product::Reflection => family("reflection", Some(&["", "json", "txt"]), is_json_object),
            Product::PhaseSignature => {
                family("phase signature", Some(&["", "sig", "txt"]), is_phase_signature)
            }
            Product::Statistics | Product::Sarif => {
                let extensions = &["", "sarif", "json", "jsonl", "ndjson", "log", "txt"];
                family("log", Some(extensions), is_json_object)
            }
            Product::Trace | Product::Report | Product::ControlFlowGraph | Product::CallGraph => {
                family("profile", Some(&["json", "html", "htm", "dot", "gv", "trace"]), is_profile)
            }
        }
    }

    /// Judges a place by its looks. The user `named` it, and links lead from there to `file`.
    pub(super) fn judge(self, named: &Path, file: &Path) -> Result<Occupant, Objection> {
        if let Some(seems) = self.judge_name(named).or_else(|| self.judge_name(file)) {
            return Err(Objection { seems, evidence: "its name" });
        }
        // Without room for all, it would be read in eight ever larger pieces.
        let mut bytes = Vec::with_capacity(START_BYTES as usize);
        match File::open(file).and_then(|file| file.take(START_BYTES).read_to_end(&mut bytes)) {
            Err(_) if !file.exists() => return Ok(Occupant::Replaceable),
            Ok(0) => return Ok(Occupant::Empty),
            _ => {}
        }
        // A module or a setting may be in UTF-16.
        let bytes = without_utf16(Arc::new(bytes));
        let start = bytes[bom_length(&bytes)..].trim_ascii_start();
        let family = self.family();
        if (family.begins_like_one)(start) {
            return Ok(Occupant::Replaceable);
        }
        // Without its line markers, only the name tells it from a source.
        if self == Product::Preprocessed && has_extension(file, &["i"]) {
            return Ok(Occupant::Unknown);
        }
        if let Some(seems) = judge_contents(start) {
            return Err(Objection { seems, evidence: "its contents" });
        }
        if family.extensions.is_none_or(|extensions| has_extension(named, extensions)) {
            return Ok(Occupant::Unknown);
        }
        Err(Objection { seems: "a file", evidence: "its name and its contents" })
    }

    /// What a file of that name is, if this product may never have the name.
    pub(super) fn judge_name(self, path: &Path) -> Option<&'static str> {
        match Language::of_path(path) {
            Some(language) if language.format().is_none() => Some(SOURCE),
            Some(_) if self != Product::Module => Some(MODULE),
            _ if has_extension(path, SOURCE_EXTENSIONS) => Some(SOURCE),
            _ if has_extension(path, HEADER_EXTENSIONS) => Some(HEADER),
            _ if has_extension(path, &["toml", "rsp"]) || path.ends_with(DATABASE_NAME) => {
                Some(SETTINGS)
            }
            _ => None,
        }
    }
}

/// What a user's file that begins with `start` is, if that shows.
fn judge_contents(start: &[u8]) -> Option<&'static str> {
    let has = |word: &str| memmem::find(start, word.as_bytes()).is_some();
    match start {
        _ if is_module(start) => Some(MODULE),
        [b'[', ..] if ["\"directory\"", "\"command\"", "\"arguments\""].into_iter().any(has) => {
            Some(SETTINGS)
        }
        // JSON, HTML and binary files may hold any character.
        [b'[' | b'{' | b'<', ..] => None,
        _ if start.contains(&0) => None,
        // A directive or a comment, or the end of a declaration.
        [b'#', ..] | [b'/', b'/' | b'*', ..] => Some(SOURCE),
        _ if has(";") || has("\n#") => Some(SOURCE),
        _ => None,
    }
}

fn starts_with_any(start: &[u8], prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| start.starts_with(prefix.as_bytes()))
}

fn is_module(start: &[u8]) -> bool {
    Language::of_magic(start).is_some() || starts_with_any(start, IR_STARTS)
}

/// It begins with a line marker.
fn is_preprocessed(start: &[u8]) -> bool {
    starts_with_any(start, &["# 1 \""])
}

/// A target and its prerequisites, with no recipe as in a Makefile.
fn is_make_rule(start: &[u8]) -> bool {
    let mut lines = start.split(|&byte| byte == b'\n');
    lines.next().is_some_and(|first| first.ends_with(b": \\"))
        && !lines.any(|line| line.starts_with(b"\t"))
}

fn is_json_object(start: &[u8]) -> bool {
    start.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
}

fn is_phase_signature(start: &[u8]) -> bool {
    starts_with_any(start, &["respin-phase-signature"])
}

fn is_profile(start: &[u8]) -> bool {
    starts_with_any(start, &["[{\"ph\"", "<!doctype html>", "digraph "])
}
