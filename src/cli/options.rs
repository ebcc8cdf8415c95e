//! The options that decide the result of a build, which all the commands that build share.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, FromArgMatches};

use super::cache::CacheArgs;
use super::inspect::InspectArgs;
use super::lints::LintArgs;
use super::passes::{PassList, parse_list};
use super::remote::RemoteArgs;
use super::values::one_of;
use crate::cache::CacheOptions;
use crate::driver::{self, Language, Options};
use crate::passes::{Abi, OptLevel, Recipe, lower};
use crate::toolchain::ClangOptions;

/// Reads options as `respin compile` does, without those that name the input and the outputs.
///
/// ```
/// let options = respin::cli::parse_options(&["-O0", "--target-env", "opencl1.2"]).unwrap();
/// assert_eq!(options.recipe.lowering.target_env, Some((1, 2)));
/// ```
///
/// # Errors
///
/// The message that the command line would print.
pub fn parse_options(words: &[&str]) -> Result<Options, String> {
    SessionArgs::of_words(words).map(SessionArgs::options).map_err(|error| error.to_string())
}

// A doc comment would become each command's help.
#[derive(Args, Clone)]
pub struct SessionArgs {
    /// The input's language [default: cl for a .cl file, otherwise ll]
    #[arg(short = 'x', long, value_parser = one_of([("ll", Language::Ir), ("cl", Language::OpenClC)]))]
    language: Option<Language>,
    /// Threads; the output never depends on them [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1024))]
    jobs: Option<u16>,
    /// Ignore respin.toml and compile_commands.json
    #[arg(long)]
    pub no_config: bool,

    /// How much to optimise; -O0 only lowers [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", help_heading = "Passes")]
    #[arg(value_parser = one_of([("0", OptLevel::O0), ("1", OptLevel::O1), ("2", OptLevel::O2)]))]
    level: Option<OptLevel>,
    /// Run exactly these passes, or `none`; see `respin passes`
    #[arg(long, value_name = "A,B,...", value_parser = parse_list, help_heading = "Passes")]
    passes: Option<PassList>,
    /// Verify each function after each pass
    #[arg(long, help_heading = "Passes")]
    verify_each: bool,

    /// The device's OpenCL version [default: the module's own]
    #[arg(long, value_name = "ENV", value_parser = one_of(TARGET_ENVS), help_heading = "Lowering")]
    target_env: Option<(u32, u32)>,
    /// The 1.2 device's mem_fence also orders memory between work-groups
    #[arg(long, help_heading = "Lowering")]
    assume_device_fences: bool,
    /// With `intel`, work-item and device-enqueue builtins become implicit arguments
    #[arg(long, default_value = "generic", help_heading = "Lowering")]
    #[arg(value_parser = one_of([("generic", Abi::Generic), ("intel", Abi::Intel)]))]
    abi: Abi,
    /// Number implicit arguments as Intel's compiler does now, or as it did in 2022
    #[arg(long, value_name = "SCHEME", default_value = "current", help_heading = "Lowering")]
    #[arg(value_parser = ["current", "2022"])]
    implicit_ids: String,
    /// Test the condition of __builtin_bf16_select by its bit 0, or as OpenCL's select does
    #[arg(long, value_name = "TEST", default_value = "bit0", help_heading = "Lowering")]
    #[arg(value_parser = ["bit0", "compare"])]
    bf16_select: String,
    /// Read the signature of a coarse phase that was compiled separately
    #[arg(long, value_name = "FILE", help_heading = "Lowering")]
    phase_signature: Option<PathBuf>,

    /// Give a specialisation constant a value other than its default
    #[arg(long, value_name = "ID=VALUE", value_parser = parse_setting, help_heading = "SPIR-V")]
    spec_constant: Vec<(u32, String)>,

    #[command(flatten)]
    lints: LintArgs,
    #[command(flatten)]
    pub inspect: InspectArgs,

    #[command(flatten)]
    cache: CacheArgs,
    #[command(flatten)]
    pub remote: RemoteArgs,

    /// Search DIR for headers
    #[arg(short = 'I', value_name = "DIR", allow_hyphen_values = true, help_heading = "OpenCL C")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "OpenCL C")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    defines: Vec<String>,
    /// Put debug info in the output
    #[arg(short = 'g', help_heading = "OpenCL C")]
    debug_info: bool,
    /// The language version; -cl-std=... and the other -cl-* options work too [default: CL1.2]
    #[arg(long, value_name = "VERSION", value_parser = parse_standard, help_heading = "OpenCL C")]
    cl_std: Option<String>,
    // Where `respell` puts the other `-cl-*` options. Completions would show a doc comment.
    #[arg(long, hide = true)]
    cl_option: Vec<String>,
    /// Switch clang's warnings off
    #[arg(short = 'w', help_heading = "OpenCL C")]
    no_warnings: bool,
    /// Control clang's warnings, as in -Wall or -Werror
    #[arg(short = 'W', value_name = "WARNING", help_heading = "OpenCL C")]
    warnings: Vec<String>,
    /// Further arguments for clang
    #[arg(last = true, value_name = "CLANG_ARGS", help_heading = "OpenCL C")]
    clang_args: Vec<OsString>,
}

const TARGET_ENVS: [(&str, (u32, u32)); 7] = [
    ("opencl1.0", (1, 0)),
    ("opencl1.1", (1, 1)),
    ("opencl1.2", (1, 2)),
    ("opencl2.0", (2, 0)),
    ("opencl2.1", (2, 1)),
    ("opencl2.2", (2, 2)),
    ("opencl3.0", (3, 0)),
];

impl SessionArgs {
    pub fn of_words(words: &[&str]) -> Result<SessionArgs, clap::Error> {
        let command =
            SessionArgs::augment_args(clap::Command::new("respin").args_override_self(true));
        let words = respell(["respin"].iter().chain(words).map(OsString::from));
        SessionArgs::from_arg_matches(&command.try_get_matches_from(words)?)
    }

    /// 0 means one for each core.
    pub fn threads(&self) -> usize {
        self.jobs.map_or(0, usize::from)
    }

    /// A remote cache needs a local one in front of it.
    pub fn cache(&self, is_on_by_default: bool) -> Option<CacheOptions> {
        let remote = self.remote.cache();
        let local = match is_on_by_default || remote.is_some() {
            true => self.cache.named_or_default(),
            false => self.cache.named(),
        };
        local.map(|local| CacheOptions { remote, ..local })
    }

    pub fn has_level(&self) -> bool {
        self.level.is_some() || self.cl_option.iter().any(|option| option == "-cl-opt-disable")
    }

    pub fn options(self) -> Options {
        let (mut level, threads, cache) = (OptLevel::default(), self.threads(), self.cache(false));
        let mut arguments: Vec<OsString> = Vec::new();
        for option in self.cl_option {
            match &*option {
                "-cl-opt-disable" => level = OptLevel::O0,
                // A hint to the device's scheduler, which clang does not know.
                "-cl-no-subgroup-ifp" => {}
                // The driver of clang 14 does not pass this one on.
                _ if option.starts_with("-cl-ext=") => {
                    arguments.extend(["-Xclang".into(), option.into()]);
                }
                _ => arguments.push(option.into()),
            }
        }
        arguments.extend(self.no_warnings.then(|| "-w".into()));
        arguments.extend(self.warnings.iter().map(|warning| format!("-W{warning}").into()));
        arguments.extend(self.clang_args);
        let lowering = lower::Options {
            target_env: self.target_env,
            assume_device_fences: self.assume_device_fences,
            implicit_ids_2022: self.implicit_ids == "2022",
            bf16_select_compare: self.bf16_select == "compare",
            phase_signature: None,
            exports_phase_signature: false,
        };
        Options {
            recipe: Recipe {
                passes: self.passes.map(|list| list.0),
                level: self.level.unwrap_or(level),
                abi: self.abi,
                lowering,
                for_spirv: false,
                verify_each: self.verify_each,
                inspection: self.inspect.inspection(),
            },
            clang: ClangOptions {
                program: None,
                standard: self.cl_std,
                include_dirs: self.include_dirs,
                defines: self.defines,
                debug_info: self.debug_info,
                arguments,
            },
            lints: self.lints.settings(),
            language: self.language,
            spec_constants: self.spec_constant.into_iter().collect(),
            format: driver::Format::Ir,
            phase_signature: self.phase_signature,
            threads,
            cache,
        }
    }
}

/// Gives OpenCL's long options with a single dash a form that clap reads.
pub fn respell(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut is_for_clang = false;
    let respell = |word: OsString| {
        is_for_clang |= word == "--";
        match word.to_str().filter(|word| !is_for_clang && word.starts_with("-cl-")) {
            Some(option) if option.split('=').next() == Some("-cl-std") => {
                format!("-{option}").into()
            }
            Some(option) => format!("--cl-option={option}").into(),
            None => word,
        }
    };
    words.into_iter().map(respell).collect()
}

fn parse_setting(given: &str) -> Result<(u32, String), &'static str> {
    let split = given.split_once('=').filter(|split| !split.1.is_empty());
    let setting = split.and_then(|(id, value)| Some((id.parse().ok()?, value.to_owned())));
    setting.ok_or("write a number, `=` and a value, as in 3=0.5")
}

fn parse_standard(given: &str) -> Result<String, String> {
    const STANDARDS: [&str; 8] =
        ["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CLC++", "CLC++1.0", "CLC++2021"];
    let matches = |name: &&str| name.eq_ignore_ascii_case(given) || name[2..] == *given;
    let found = STANDARDS.into_iter().find(matches);
    found.map(String::from).ok_or_else(|| format!("the versions are {}", STANDARDS.join(", ")))
}
