//! The compiler flags that a project's files give: `build-options`, and a database's commands.
//!
//! The [table of flags](crate::toolchain::flags) says which of them are safe.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::options::PartialOptions;
use super::paths::in_folder;
use super::values::{IncludeDir, Macro, Switch, check_value};
use crate::toolchain::flags::{self, Argument, FLAGS, Flag, InProject, Meaning, Takes};

const TARGETS: [&str; 4] = ["spir", "spir64", "spirv32", "spirv64"];

pub struct BuildOptions {
    /// What the allowed flags say.
    pub options: PartialOptions,
    pub refused: Vec<Refused>,
}

pub struct Refused {
    /// Among the words.
    pub index: usize,
    pub meaning: Meaning,
    pub reason: String,
}

/// Paths among `words` are relative to `folder`.
pub fn parse(words: &[&str], folder: &Path) -> BuildOptions {
    let mut options = PartialOptions::default();
    let mut refused = Vec::new();
    for argument in flags::arguments(words.iter().copied()) {
        if let Err(reason) = add(&mut options, &argument, folder) {
            refused.push(Refused { index: argument.index, meaning: argument.meaning(), reason });
        }
    }
    BuildOptions { options: options.read_in(folder), refused }
}

/// The allowed flags, for a message. OpenCL's are too many to name.
pub fn allowed() -> String {
    let is_opencl = |flag: &Flag| flag.meaning.is_build_option() || flag.name.starts_with("-cl-");
    let is_listed = |flag: &&Flag| flag.in_project != InProject::Refused && !is_opencl(flag);
    let names: Vec<_> = FLAGS.iter().filter(is_listed).map(|flag| flag.name).collect();
    format!("{} and OpenCL's -cl-* options, vendors' included", names.join(", "))
}

fn add(
    options: &mut PartialOptions,
    argument: &Argument<str>,
    folder: &Path,
) -> Result<(), String> {
    let word = argument.word;
    let not_allowed = || format!("`{}` is not allowed here", word.escape_debug());
    let flag = argument.flag.ok_or_else(not_allowed)?;
    let value = argument.value.unwrap_or_default();
    if !is_safe(flag, value) {
        return Err(not_allowed());
    }
    if flag.takes != Takes::Nothing {
        argument.value.ok_or_else(|| format!("`{}` needs a value", flag.name))?;
        check_value(value)?;
    }
    match flag.meaning {
        Meaning::Define => options.macros.push(Macro::Define(value.into()).checked()?),
        Meaning::Undefine => options.macros.push(Macro::Undefine(value.into()).checked()?),
        Meaning::Include => options.include.push(IncludeDir(value.into())),
        Meaning::SearchFolder => {
            options.other_flags.extend([flag.name.into(), operand(folder, value).into()]);
        }
        Meaning::ForcedHeader => options.other_flags.extend(forced_header(flag, value, folder)),
        Meaning::Target => options.other_flags.push(target(value)?),
        Meaning::Standard => options.cl_std = Some(value.parse()?),
        Meaning::Warning => options.warnings.push(word["-W".len()..].into()),
        Meaning::NoWarnings => options.no_warnings = Switch::ON,
        Meaning::DebugInfo => options.debug_info = Switch::ON,
        Meaning::OpenCl | Meaning::Extensions | Meaning::OpenClHint | Meaning::NoOptimisation => {
            options.cl_option.push(word.into())
        }
        Meaning::Semantics => options.other_flags.push(word.into()),
        Meaning::NoDebugInfo | Meaning::Depfile | Meaning::Step | Meaning::Opaque => {
            return Err(not_allowed());
        }
    }
    Ok(())
}

fn is_safe(flag: &Flag, value: &str) -> bool {
    match flag.in_project {
        InProject::Refused => false,
        InProject::Safe => true,
        InProject::SafeWith(marks) => {
            value.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        }
    }
}

fn forced_header(flag: &Flag, name: &str, folder: &Path) -> [OsString; 4] {
    let path = operand(folder, name);
    // A name that is not in the folder is looked for like any header.
    let is_searched = !path.exists() && name.starts_with(char::is_alphanumeric);
    let file = if is_searched { name.into() } else { path.into() };
    // Past the driver, which would load a precompiled header that lies beside the file.
    ["-Xclang".into(), flag.name.into(), "-Xclang".into(), file]
}

fn target(triple: &str) -> Result<OsString, String> {
    match triple.split('-').next().filter(|architecture| TARGETS.contains(architecture)) {
        Some(architecture) => Ok(format!("--target={architecture}").into()),
        None => Err(format!("the targets are {}", TARGETS.join(", "))),
    }
}

/// A path that clang cannot take for an option or for a file of arguments.
fn operand(folder: &Path, path: &str) -> PathBuf {
    Path::new(".").join(in_folder(folder, Path::new(path)))
}
