//! The allow-list: which of clang's options a project's files may give.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Validator;
use crate::driver::files::normalized;
use crate::toolchain::flags::{self, Argument, Names};

pub const ALLOWED: &str = "-D, -U, -I, -isystem, -iquote, -idirafter, -include, -imacros, -w, \
                           -W<warning>, -g, -std=, --target=spir* and OpenCL's -cl-* options";

const OPENCL: [&str; 14] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-stdinc",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildOption {
    /// An option of respin's own command line.
    Word(String),
    /// Absolute folders, in the order of the search.
    Include(Vec<PathBuf>),
    Define(String),
    Undefine(String),
    /// Arguments that were put together here.
    Clang(Vec<OsString>),
}

/// The allowed options among `words`, and the index of each other one with its fault. Paths are
/// relative to `folder`.
pub fn parse(
    words: &[&str],
    folder: &Path,
    validate: Validator,
) -> (Vec<BuildOption>, Vec<(usize, String)>) {
    let (mut options, mut folders, mut refused) = (Vec::new(), Vec::new(), Vec::new());
    for Argument { index, word, flag, value, .. } in flags::arguments(words.iter().copied()) {
        let option = match (flag, value) {
            (None, _) => alone(word, folder, validate),
            (Some((_, Names::Other)), _) => Err(not_allowed(word)),
            (Some((flag, _)), Some(value)) => with_value(flag, value, folder),
            (Some((flag, _)), None) => Err(format!("`{flag}` needs a value")),
        };
        match option {
            Ok(BuildOption::Include(more)) => folders.extend(more),
            Ok(option) => options.push(option),
            Err(message) => refused.push((index, message)),
        }
    }
    options.push(BuildOption::Include(folders));
    (options, refused)
}

/// clang reads more arguments from any word that starts with `@`, so no value may become one.
pub fn with_value(flag: &str, value: &str, folder: &Path) -> Result<BuildOption, String> {
    if value.is_empty() {
        return Err("this must not be empty".into());
    }
    check_text(value)?;
    let path = normalized(&folder.join(value));
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    Ok(match flag {
        "-D" if value.split(['=', '(']).next().is_some_and(is_name) => {
            BuildOption::Define(value.into())
        }
        "-U" if is_name(value) => BuildOption::Undefine(value.into()),
        "-D" | "-U" => return Err(format!("`{value}` does not start with the name of a macro")),
        "-I" => BuildOption::Include(vec![path]),
        "-target" => match value.split('-').next() {
            Some(target @ ("spir" | "spir64" | "spirv32" | "spirv64")) => {
                BuildOption::Clang(vec![format!("--target={target}").into()])
            }
            _ => return Err("the targets are spir, spir64, spirv32 and spirv64".into()),
        },
        "-include" | "-imacros" => {
            // A name that is not in the folder is looked for like any header.
            let is_searched = !path.exists() && value.starts_with(char::is_alphanumeric);
            let file = if is_searched { value.into() } else { operand(&path) };
            // Past the driver, which would load a precompiled header that lies beside the file.
            BuildOption::Clang(vec!["-Xclang".into(), flag.into(), "-Xclang".into(), file.into()])
        }
        _ => BuildOption::Clang(vec![flag.into(), operand(&path).into()]),
    })
}

/// Settings may have any bytes in their comments, but a value with such a byte has lost it.
pub fn check_text(value: &str) -> Result<(), &'static str> {
    if value.contains(char::is_control) {
        Err("this must be one line of text")
    } else if value.contains(char::REPLACEMENT_CHARACTER) {
        Err("this is not valid UTF-8")
    } else {
        Ok(())
    }
}

/// Relative where it can be, so that checkouts share a cache, and never like an option.
fn operand(path: &Path) -> PathBuf {
    Path::new(".").join(super::shown(path))
}

fn alone(word: &str, folder: &Path, validate: Validator) -> Result<BuildOption, String> {
    let is_made_of = |text: &str, marks: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    if let Some(target) = word.strip_prefix("--target=") {
        return with_value("-target", target, folder);
    }
    if let Some(version) = word.strip_prefix("-cl-std=").or(word.strip_prefix("-std=")) {
        let word = format!("--cl-std={version}");
        return validate(&word).map(|()| BuildOption::Word(word));
    }
    // With a comma, -W passes options on to other programs.
    let is_allowed = matches!(word, "-w" | "-g")
        || OPENCL.contains(&word)
        || word.strip_prefix("-W").is_some_and(|name| is_made_of(name, "-=+#"))
        || word.strip_prefix("-cl-ext=").is_some_and(|list| is_made_of(list, "+-_,"));
    if is_allowed { Ok(BuildOption::Word(word.into())) } else { Err(not_allowed(word)) }
}

fn not_allowed(word: &str) -> String {
    format!("`{}` is not allowed here", word.escape_debug())
}
