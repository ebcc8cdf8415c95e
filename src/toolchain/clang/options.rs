//! What the user asks of the front end for OpenCL C, in clang's terms.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::device::Device;
use crate::toolchain::find;
use crate::toolchain::flags::{self, Argument, Meaning};

/// How OpenCL C is compiled, by either front end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClangOptions {
    /// The clang to run. The default is `RESPIN_CLANG`, or else the newest on `PATH`. Naming one
    /// makes clang the default [front end](crate::FrontEnd).
    pub program: Option<PathBuf>,
    /// The language version as clang names it. The default is `CL1.2`, or an older device's own.
    pub standard: Option<String>,
    /// Searched for headers, in this order.
    pub include_dirs: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Put debug info in the output.
    pub debug_info: bool,
    /// Further options as clang takes them, which count after all of the above.
    pub arguments: Vec<OsString>,
}

impl ClangOptions {
    /// Whether debug info was asked for, here or among the raw arguments.
    pub fn wants_debug_info(&self) -> bool {
        let verdicts = self.flags().filter_map(|argument| match argument.meaning() {
            Meaning::DebugInfo => Some(true),
            Meaning::NoDebugInfo => Some(false),
            _ => None,
        });
        verdicts.last().unwrap_or(self.debug_info)
    }

    /// Whether the user chose the language's version.
    pub fn names_standard(&self) -> bool {
        self.standard.is_some() || self.flags().any(|it| it.meaning() == Meaning::Standard)
    }

    /// Whether the user named a clang, here or in the environment.
    pub(crate) fn names_program(&self) -> bool {
        self.program.is_some() || find::named_by_environment().is_some()
    }

    /// These options for a file of C++ for OpenCL. A version of OpenCL C, which a project may name for
    /// all its files, stands for the C++ that builds on it.
    pub(crate) fn for_cpp(&self) -> ClangOptions {
        let standard = if self.named_language() == Some((3, 0)) { "CLC++2021" } else { "CLC++" };
        ClangOptions { standard: Some(standard.into()), ..self.clone() }
    }

    /// The raw arguments, each with its value.
    pub(super) fn flags(&self) -> impl Iterator<Item = Argument<'_, [u8]>> {
        flags::arguments(self.arguments.iter().map(|word| word.as_encoded_bytes()))
    }

    /// The value of each raw argument with that meaning.
    fn values(&self, meaning: Meaning) -> impl Iterator<Item = &str> {
        let arguments = self.flags().filter(move |argument| argument.meaning() == meaning);
        arguments.filter_map(|argument| str::from_utf8(argument.value?).ok())
    }

    /// The version of OpenCL C that the user chose, or that their C++ for OpenCL builds on.
    pub(super) fn named_language(&self) -> Option<(u32, u32)> {
        let name = self.values(Meaning::Standard).last().or(self.standard.as_deref())?;
        Some(match name.to_ascii_uppercase().as_str() {
            "CL" | "CL1.0" => (1, 0),
            "CL1.1" => (1, 1),
            "CL2.0" | "CLC++" | "CLC++1.0" => (2, 0),
            "CL3.0" | "CLC++2021" => (3, 0),
            // clang complains of any other name.
            _ => (1, 2),
        })
    }

    pub(super) fn targets_spir(&self) -> bool {
        self.values(Meaning::Target).last().is_none_or(|triple| triple.starts_with("spir"))
    }

    /// Each macro that the user names, and whether it ends up defined.
    pub(super) fn given_macros(&self) -> BTreeMap<String, bool> {
        let name = |text: &str| text.split(['=', '(']).next().unwrap_or_default().to_owned();
        let mut macros: BTreeMap<_, _> = self.defines.iter().map(|it| (name(it), true)).collect();
        for argument in self.flags() {
            if let (Meaning::Define | Meaning::Undefine, Some(value)) =
                (argument.meaning(), argument.value)
            {
                let is_defined = argument.meaning() == Meaning::Define;
                macros.insert(name(&String::from_utf8_lossy(value)), is_defined);
            }
        }
        macros
    }

    /// The device as the `-cl-ext` among the raw arguments leave it.
    pub(crate) fn with_switched_extensions(&self, device: &Arc<Device>) -> Arc<Device> {
        let mut device = device.clone();
        for switch in self.values(Meaning::Extensions).flat_map(|list| list.split(',')) {
            let name = switch.trim_start_matches(['+', '-']);
            // Before 3.0, the features are no options of the language.
            if switch == "-all" && self.named_language() == Some((3, 0)) {
                for feature in device.clone().features() {
                    device = device.switched(feature, false);
                }
            }
            if !name.is_empty() {
                device = device.switched(name, !switch.starts_with('-'));
            }
        }
        device
    }

    /// These options as clang takes them, but for the standard. It knows no hint to a driver, and
    /// respin writes the depfile.
    pub(super) fn words(&self) -> Vec<OsString> {
        let mut words = Vec::new();
        words.extend(self.include_dirs.iter().map(|folder| joined("-I", &operand(folder))));
        words.extend(self.defines.iter().map(|define| format!("-D{define}").into()));
        words.extend(self.debug_info.then(|| "-g".into()));
        let mut held_back = Vec::new();
        for argument in self.flags() {
            if matches!(argument.meaning(), Meaning::OpenClHint | Meaning::Depfile) {
                held_back.extend(argument.positions());
            }
        }
        let words_given = self.arguments.iter().enumerate();
        let passed = words_given.filter(|(index, _)| !held_back.contains(index));
        words.extend(passed.map(|(_, word)| word.clone()));
        words
    }
}

/// `path`, spelled so that clang cannot take it for an option, a response file or a sysroot.
pub fn operand(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [] | [b'-' | b'@' | b'=', ..] => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

fn joined(flag: &str, path: &Path) -> OsString {
    [OsStr::new(flag), path.as_os_str()].into_iter().collect()
}
