//! The options that decide a build's result, as the command line, `respin.toml` and a library's user
//! give them.
//!
//! To add an option, add a field to [`PartialOptions`]. Its doc comment is its help, its name is
//! its key in `respin.toml`, and its type says how it is read ([`values`](super::values)) and merged
//! ([`merge`](super::merge)). The compiler then asks for it in [`PartialOptions::resolve`], and a
//! test asks for its key in the manual. An option that names a program or a file to write must have
//! `#[serde(skip)]`, as `respin.toml` may be a stranger's.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::ArgAction::SetTrue;
use clap::Args;
use macro_rules_attribute::macro_rules_derive;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::device::DeviceChoice;
use super::lint_levels::LintLevels;
use super::merge::{Merge, MergeFields};
use super::paths::in_folder;
use super::values::{IncludeDir, Macro, Named, Names, PassList, SpecConstant, Standard, Switch};
use super::words::parse_words;
use crate::device::values::{self as profile_values, LLVM_VERSIONS};
use crate::device::{Abi, Adjustments, Device, VulkanEnv};
use crate::driver::{Format, FrontEnd, Language, Options};
use crate::ir::shader::Strip;
use crate::passes::{ArgumentValue, LocalSize, OptLevel, Promises};
use crate::toolchain::flags::{self, Flag, Meaning};

// clap would take a plain doc comment for the help of each command that has these options.
#[cfg_attr(
    doc,
    doc = "What one source of settings says. Whatever it leaves open comes from a weaker source, or \
           is the default.\n\nIt is read from [words](PartialOptions::from_words), or through serde \
           with the keys of `respin.toml`. A [`Config`](crate::Config) adds a project's settings."
)]
#[macro_rules_derive(MergeFields!)]
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PartialOptions {
    /// The input's language [default: by its extension, or ll]
    #[arg(short = 'x', long)]
    #[serde(skip)]
    pub(super) language: Option<Named<Language>>,

    /// How much to optimise; -O0 only lowers, and -Os is for size [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", help_heading = "Passes")]
    opt_level: Option<Named<OptLevel>>,
    /// Run exactly these passes, or `none`; see `respin passes`
    #[arg(long, value_name = "A,B,...", help_heading = "Passes")]
    passes: Option<PassList>,
    /// Keep only the kernels and what they reach
    #[arg(long, action = SetTrue, help_heading = "Passes")]
    whole_program: Switch,
    /// Verify each function after each pass
    #[arg(long, action = SetTrue, help_heading = "Passes")]
    #[serde(skip)]
    verify_each: Switch,

    /// A bundled device, or a file with a device's profile; see `respin devices` [default: portable]
    #[arg(long, value_name = "NAME_OR_FILE", help_heading = "Device")]
    device: Option<DeviceChoice>,
    /// The dialect of text and bitcode; 14 has typed pointers [default: the device's, or the input's]
    #[arg(long, value_name = "N", help_heading = "Device")]
    #[arg(value_parser = clap::value_parser!(u32).range(llvm_versions()))]
    #[serde(deserialize_with = "profile_values::llvm_version")]
    llvm_version: Option<u32>,
    /// The device's version of OpenCL or Vulkan [default: its profile's, or the module's own]
    #[arg(long, value_name = "ENV", help_heading = "Device")]
    target_env: Option<Named<TargetEnv>>,
    /// The 1.2 device's mem_fence also orders memory between work-groups
    #[arg(long, action = SetTrue, help_heading = "Device")]
    assume_device_fences: Switch,
    /// With `intel`, work-item and device-enqueue builtins become implicit arguments [default: the device's, or generic]
    #[arg(long, help_heading = "Device")]
    abi: Option<Named<Abi>>,
    /// The device has no `double`
    #[arg(long, action = SetTrue, help_heading = "Device")]
    no_fp64: Switch,
    /// How much local memory a work-group may use [default: the device's, or 65536]
    #[arg(long, value_name = "BYTES", help_heading = "Device")]
    local_memory_limit: Option<u64>,

    /// Promise that every work-group has this size
    #[arg(long, value_name = "[KERNEL:]X[,Y[,Z]]", help_heading = "Promises")]
    #[serde(deserialize_with = "super::promises::local_sizes")]
    local_size: Vec<LocalSize>,
    /// Promise the value of an argument, given by its name or its position from 0
    #[arg(long, value_name = "[KERNEL:]ARG=VALUE", help_heading = "Promises")]
    #[serde(deserialize_with = "super::promises::argument_values")]
    specialize: Vec<ArgumentValue>,
    /// Promise that a kernel's pointer arguments could all be `restrict`
    #[arg(long, action = SetTrue, help_heading = "Promises")]
    assume_no_alias: Switch,

    /// Number implicit arguments as Intel's compiler does now, or as it did in 2022 [default: current]
    #[arg(long, value_name = "SCHEME", help_heading = "Lowering")]
    implicit_ids: Option<Named<ImplicitIds>>,
    /// Test the condition of __builtin_bf16_select by its bit 0, or as OpenCL's select does [default: bit0]
    #[arg(long, value_name = "TEST", help_heading = "Lowering")]
    bf16_select: Option<Named<Bf16Select>>,
    /// Read the signature of a coarse phase that was compiled separately
    #[arg(long, value_name = "FILE", help_heading = "Lowering")]
    #[serde(skip)]
    phase_signature: Option<PathBuf>,

    /// Give a specialisation constant a value other than its default
    #[arg(long, value_name = "ID=VALUE", help_heading = "SPIR-V")]
    #[serde(skip)]
    spec_constant: Vec<SpecConstant>,
    /// Leave a shader's names, lines and other debug info out
    #[arg(long, action = SetTrue, help_heading = "SPIR-V")]
    strip_debug: Switch,
    /// Leave out a shader's descriptors that no code uses
    #[arg(long, action = SetTrue, help_heading = "SPIR-V")]
    strip_unused_bindings: Switch,

    #[command(flatten)]
    lints: LintLevels,
    /// Run no lint
    #[arg(long, action = SetTrue, help_heading = "Lints")]
    #[serde(skip)]
    no_lints: Switch,

    /// What reads OpenCL C: respin itself, or an installed clang [default: builtin, unless RESPIN_CLANG is set or arguments follow `--`]
    #[arg(long, value_name = "NAME", help_heading = "OpenCL C")]
    frontend: Option<Named<FrontEnd>>,
    /// Search DIR for headers; -isystem DIR, -iquote DIR and -include FILE work too
    #[arg(short = 'I', value_name = "DIR", allow_hyphen_values = true, help_heading = "OpenCL C")]
    pub(super) include: Vec<IncludeDir>,
    /// Define a macro; -U NAME undefines one
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "OpenCL C")]
    #[serde(rename = "define")]
    pub(super) macros: Vec<Macro>,
    /// Put debug info in the output
    #[arg(short = 'g', action = SetTrue, help_heading = "OpenCL C")]
    pub(super) debug_info: Switch,
    /// The language version; -cl-std=... and the other -cl-* options work too [default: CL1.2]
    #[arg(long, value_name = "VERSION", help_heading = "OpenCL C")]
    pub(super) cl_std: Option<Standard>,
    // Where `respell` puts the other `-cl-*` options. Completions would show a doc comment.
    #[arg(long, hide = true)]
    #[serde(skip)]
    pub(super) cl_option: Vec<String>,
    /// Switch the front end's warnings off
    #[arg(short = 'w', action = SetTrue, help_heading = "OpenCL C")]
    #[serde(skip)]
    pub(super) no_warnings: Switch,
    /// Control the front end's warnings, as in -Wall or -Werror
    #[arg(short = 'W', value_name = "WARNING", help_heading = "OpenCL C")]
    #[serde(skip)]
    pub(super) warnings: Vec<String>,
    /// Further arguments for clang
    #[arg(last = true, value_name = "CLANG_ARGS", help_heading = "OpenCL C")]
    #[serde(skip)]
    clang_args: Vec<OsString>,
    // The flags that have no field of their own, as clang takes them.
    #[arg(long = "other-flag", hide = true)]
    #[serde(skip)]
    pub(super) other_flags: Vec<OsString>,
}

impl PartialOptions {
    /// Reads options as `respin compile` does, such as `["-O1", "-DWIDTH=4"]`.
    ///
    /// # Errors
    ///
    /// The message that the command line would print.
    pub fn from_words(words: &[&str]) -> Result<PartialOptions, String> {
        parse_words(words).map_err(|error| error.to_string())
    }

    /// These options with those of a `stronger` source on top.
    #[must_use]
    pub fn overridden_by(mut self, stronger: PartialOptions) -> PartialOptions {
        // A list of passes wins over a level from the same source only.
        if stronger.opt_level.is_some() {
            self.passes = None;
        }
        self.merge(stronger);
        self
    }

    /// The options of a session, with the defaults for all that is left open. This reads the
    /// device's profile, and a session reports the mistakes in that when it builds.
    pub fn resolve(self) -> Options {
        let default_level = if self.disables_optimisation() { OptLevel::O0 } else { OptLevel::O2 };
        let PartialOptions {
            language,
            opt_level,
            passes,
            whole_program,
            verify_each,
            device,
            llvm_version,
            target_env,
            assume_device_fences,
            abi,
            local_size,
            specialize,
            assume_no_alias,
            implicit_ids,
            bf16_select,
            phase_signature,
            spec_constant,
            strip_debug,
            strip_unused_bindings,
            lints,
            no_lints,
            no_fp64,
            local_memory_limit,
            frontend,
            include,
            macros,
            debug_info,
            cl_std,
            cl_option,
            no_warnings,
            warnings,
            clang_args,
            other_flags,
        } = self;
        let implied_front_end = (!clang_args.is_empty()).then_some(FrontEnd::Clang);
        let mut options = Options {
            language: language.map(|Named(language)| language),
            front_end: frontend.map(|Named(front_end)| front_end).or(implied_front_end),
            spec_constants: spec_constant.into_iter().map(|it| (it.id, it.value)).collect(),
            phase_signature,
            ..Options::default()
        };

        let (opencl, vulkan) = match target_env {
            Some(Named(TargetEnv::OpenCl(version))) => (Some(version), None),
            Some(Named(TargetEnv::Vulkan(env))) => (None, Some(env)),
            None => (None, None),
        };
        let adjustments = Adjustments {
            target_env: opencl,
            no_fp64: no_fp64.is_on(),
            abi: abi.map(|Named(abi)| abi),
            local_memory_limit,
            assume_device_fences: assume_device_fences.is_on(),
        };
        match device.map_or_else(|| Ok(Device::portable()), DeviceChoice::device) {
            Ok(device) => options.set_device(device.adjusted(&adjustments)),
            Err(errors) => options.profile_errors = errors,
        }

        let recipe = &mut options.recipe;
        recipe.level = opt_level.map_or(default_level, |Named(level)| level);
        recipe.passes = passes.map(|PassList(passes)| passes);
        recipe.verify_each = verify_each.is_on();
        recipe.whole_program = whole_program.is_on();
        recipe.llvm_version = llvm_version.or(recipe.llvm_version);
        recipe.vulkan = vulkan;
        recipe.strip = Strip {
            debug_info: strip_debug.is_on(),
            unused_bindings: strip_unused_bindings.is_on(),
        };

        recipe.promises = Promises {
            local_sizes: local_size,
            arguments: specialize,
            no_alias: assume_no_alias.is_on(),
        };

        let lowering = &mut recipe.lowering;
        lowering.implicit_ids_2022 = matches!(implicit_ids, Some(Named(ImplicitIds::Of2022)));
        lowering.bf16_select_compare = matches!(bf16_select, Some(Named(Bf16Select::Compare)));

        lints.apply(&mut options.lints);
        options.lints.enabled = !no_lints.is_on();

        let clang = &mut options.clang;
        clang.standard = cl_std.map(|Standard(name)| name.to_owned());
        clang.include_dirs = include.into_iter().map(|IncludeDir(folder)| folder).collect();
        clang.debug_info = debug_info.is_on();
        for given in macros {
            let is_undefined = clang.arguments.contains(&format!("-U{}", given.name()).into());
            match given {
                // It must follow that `-U`, which the list of definitions cannot hold.
                Macro::Define(text) if is_undefined => {
                    clang.arguments.push(format!("-D{text}").into())
                }
                Macro::Define(text) => clang.defines.push(text),
                Macro::Undefine(name) => clang.arguments.push(format!("-U{name}").into()),
            }
        }
        clang.arguments.extend(other_flags);
        clang.arguments.extend(cl_option.into_iter().flat_map(words_for_clang));
        if options.recipe.promises.names_arguments() {
            clang.arguments.push("-cl-kernel-arg-info".into());
        }
        if no_warnings.is_on() {
            clang.arguments.push("-w".into());
        }
        clang.arguments.extend(warnings.iter().map(|warning| format!("-W{warning}").into()));
        if names_target(&clang_args) {
            options.recipe.device = options.recipe.device.with_any_address_width();
        }
        clang.arguments.extend(clang_args);
        options.recipe.device = clang.with_switched_extensions(&options.recipe.device);
        options
    }

    pub(crate) fn language(&self) -> Option<Language> {
        self.language.map(|Named(language)| language)
    }

    /// What follows `--`.
    pub(crate) fn clang_arguments(&self) -> &[OsString] {
        &self.clang_args
    }

    /// The file with the device's profile.
    pub(crate) fn profile(&self) -> Option<&Path> {
        self.device.as_ref()?.file()
    }

    pub(crate) fn phase_signature(&self) -> Option<&Path> {
        self.phase_signature.as_deref()
    }

    /// A project's options with the command line's on top. Only there does `-cl-opt-disable`
    /// count as a level, and not just as the default for one.
    pub(super) fn under_command_line(mut self, given: PartialOptions) -> PartialOptions {
        if given.disables_optimisation() {
            self.opt_level = None;
            self.passes = None;
        }
        self.overridden_by(given)
    }

    /// Completes options that were read from a file in `folder`: their paths start there, and only
    /// their last word on each macro counts.
    pub(super) fn read_in(mut self, folder: &Path) -> PartialOptions {
        for IncludeDir(path) in &mut self.include {
            *path = in_folder(folder, path);
        }
        if let Some(device) = &mut self.device {
            device.read_in(folder);
        }
        let mut decided = FxHashSet::default();
        for given in std::mem::take(&mut self.macros).into_iter().rev() {
            if decided.insert(given.name().to_owned()) {
                self.macros.push(given);
            }
        }
        self.macros.reverse();
        self
    }

    fn disables_optimisation(&self) -> bool {
        self.cl_option.iter().any(|option| meaning(option) == Some(Meaning::NoOptimisation))
    }
}

fn llvm_versions() -> RangeInclusive<i64> {
    let (oldest, newest) = LLVM_VERSIONS.into_inner();
    oldest.into()..=newest.into()
}

fn names_target(words: &[OsString]) -> bool {
    let mut arguments = flags::arguments(words.iter().map(|word| word.as_encoded_bytes()));
    arguments.any(|argument| argument.meaning() == Meaning::Target)
}

fn meaning(option: &str) -> Option<Meaning> {
    Flag::of(option.as_bytes()).map(|flag| flag.meaning)
}

/// What clang is told of one `-cl-*` option.
fn words_for_clang(option: String) -> Vec<OsString> {
    match meaning(&option) {
        Some(Meaning::NoOptimisation | Meaning::OpenClHint) => Vec::new(),
        Some(Meaning::Extensions) => vec!["-Xclang".into(), option.into()],
        _ => vec![option.into()],
    }
}

impl Names for Language {
    fn names() -> impl Iterator<Item = (&'static str, Language)> {
        // The others are known by their first bytes, whatever the user says.
        let textual = Language::all().filter(|language| !language.is_binary());
        textual.map(|language| (language.name(), language))
    }
}

impl Names for FrontEnd {
    fn names() -> impl Iterator<Item = (&'static str, FrontEnd)> {
        [("builtin", FrontEnd::BuiltIn), ("clang", FrontEnd::Clang)].into_iter()
    }
}

impl Names for Format {
    fn names() -> impl Iterator<Item = (&'static str, Format)> {
        Format::all().map(|format| (format.extension(), format))
    }
}

impl Names for OptLevel {
    fn names() -> impl Iterator<Item = (&'static str, OptLevel)> {
        [
            ("0", OptLevel::O0),
            ("1", OptLevel::O1),
            ("2", OptLevel::O2),
            ("3", OptLevel::O3),
            ("s", OptLevel::Os),
        ]
        .into_iter()
    }
}

impl Names for Abi {
    fn names() -> impl Iterator<Item = (&'static str, Abi)> {
        [("generic", Abi::Generic), ("intel", Abi::Intel)].into_iter()
    }
}

#[derive(Clone, Copy, Debug)]
enum TargetEnv {
    /// With its major and minor version.
    OpenCl((u8, u8)),
    Vulkan(VulkanEnv),
}

impl Names for TargetEnv {
    fn names() -> impl Iterator<Item = (&'static str, TargetEnv)> {
        let versions = [
            ("opencl1.0", (1, 0)),
            ("opencl1.1", (1, 1)),
            ("opencl1.2", (1, 2)),
            ("opencl2.0", (2, 0)),
            ("opencl2.1", (2, 1)),
            ("opencl2.2", (2, 2)),
            ("opencl3.0", (3, 0)),
        ];
        let opencl = versions.into_iter().map(|(name, version)| (name, TargetEnv::OpenCl(version)));
        opencl.chain(VulkanEnv::ALL.iter().map(|&env| (env.name(), TargetEnv::Vulkan(env))))
    }
}

#[derive(Clone, Copy, Debug)]
enum ImplicitIds {
    Current,
    Of2022,
}

impl Names for ImplicitIds {
    fn names() -> impl Iterator<Item = (&'static str, ImplicitIds)> {
        [("current", ImplicitIds::Current), ("2022", ImplicitIds::Of2022)].into_iter()
    }
}

#[derive(Clone, Copy, Debug)]
enum Bf16Select {
    Bit0,
    Compare,
}

impl Names for Bf16Select {
    fn names() -> impl Iterator<Item = (&'static str, Bf16Select)> {
        [("bit0", Bf16Select::Bit0), ("compare", Bf16Select::Compare)].into_iter()
    }
}
