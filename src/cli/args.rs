//! The commands and their options.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::batch::BatchArgs;
use super::cache::{CacheArgs, CacheCommand};
use super::check::CheckArgs;
use super::explain::parse_code;
use super::inspect::InspectArgs;
use super::lints::LintArgs;
use super::passes::{PassList, parse_list};
use super::profile::ProfileArgs;
use super::remote::RemoteArgs;
use crate::cache::{BUILD, CacheOptions};
use crate::driver::{self, Language, Options};
use crate::passes::{Abi, OptLevel, Recipe, lower};
use crate::report::{Explanation, Format};
use crate::toolchain::ClangOptions;

const EXAMPLES: &str = "\
Examples:
  respin compile kernel.cl -o kernel.ll
  respin compile module.ll --target-env opencl1.2 -O0
  respin watch kernel.cl -I include -o kernel.ll
  respin check kernel.cl
  respin batch shaders -o out

Exit status: 0 on success, 1 if the input has errors, 2 for a wrong call or a missing tool,
101 for a fault in respin.";

const COMPILE_EXAMPLES: &str = "\
Examples:
  respin compile kernel.cl -cl-std=CL2.0 -D WIDTH=4 -o kernel.ll
  respin compile module.ll --passes none           Read, verify and print
  respin compile kernel.cl -- -include config.h    Pass arguments on to clang
  respin compile module.bc -o module.spv           Bitcode in, SPIR-V out";

const WATCH_EXAMPLES: &str = "\
Examples:
  respin watch kernel.cl -I include -o kernel.ll
  respin watch module.ll -o out.ll --stats builds.jsonl    Log what each build redid";

const CHECK_EXAMPLES: &str = "\
Examples:
  respin check kernels/*.cl -I include
  respin check kernel.cl --no-fp64 --local-memory-limit 32768
  respin check kernel.cl --deny all --sarif respin.sarif    Fail in CI, and keep a log";

const BATCH_EXAMPLES: &str = "\
Examples:
  respin batch shaders -o out
  respin batch build/compile_commands.json -o out --emit spv
  respin batch shaders -o out --shard 2/8 --cache /scratch/respin    One share of eight";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  respin completions bash > ~/.local/share/bash-completion/completions/respin
  respin completions fish > ~/.config/fish/completions/respin.fish
  respin completions zsh > ~/.zfunc/_respin    With ~/.zfunc in fpath";

/// An incremental compiler middle-end for GPU kernels
#[derive(Parser)]
#[command(name = "respin", version = BUILD, after_help = EXAMPLES, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Describing the options of every command would take a tenth of a small build.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Compile one module
    #[command(after_help = COMPILE_EXAMPLES)]
    Compile(JobArgs),
    /// Compile, then again whenever the input or a header it includes changes
    #[command(after_help = WATCH_EXAMPLES)]
    Watch(WatchArgs),
    /// Report errors and lints, without compiling
    #[command(after_help = CHECK_EXAMPLES)]
    Check(CheckArgs),
    /// Compile many modules, and each distinct function once
    #[command(after_help = BATCH_EXAMPLES)]
    Batch(BatchArgs),
    /// Look after a cache
    Cache(CacheCommand),
    /// Explain a diagnostic, with a wrong and a right example
    Explain {
        /// The code in the diagnostic's brackets; without one, all are listed
        #[arg(value_parser = parse_code)]
        code: Option<Explanation>,
    },
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp(LspArgs),
    /// List the passes
    Passes,
    /// Print a script that completes respin's commands and options in a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct JobArgs {
    /// LLVM IR text (.ll), OpenCL C (.cl), bitcode (.bc) or SPIR-V (.spv); `-` is standard input
    pub input: PathBuf,
    /// Where to write the result; `-` is standard output, the default of `compile`
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The output's format [default: by its extension, or ll]
    #[arg(long, value_name = "FORMAT")]
    #[arg(value_parser = one_of(FORMATS))]
    pub emit: Option<driver::Format>,
    /// Write each kernel's arguments and its local and private memory as JSON
    #[arg(long, value_name = "FILE")]
    pub reflect: Option<PathBuf>,
    /// Write the signature of the module's coarse phase
    #[arg(long, value_name = "FILE", help_heading = "Lowering")]
    pub emit_phase_signature: Option<PathBuf>,
    /// How diagnostics are shown on standard error
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Reports")]
    pub message_format: Format,
    /// Append one line of JSON for each build
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    pub stats: Option<PathBuf>,
    #[command(flatten)]
    pub profile: ProfileArgs,
    #[command(flatten)]
    pub session: SessionArgs,
}

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.required(true)))]
pub struct WatchArgs {
    #[command(flatten)]
    pub job: JobArgs,
}

#[derive(Args)]
pub struct LspArgs {
    /// Some editors pass this.
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    pub profile: ProfileArgs,
    #[command(flatten)]
    pub session: SessionArgs,
}

// The options that decide the result of a build. A doc comment would become each command's help.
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
    #[arg(short = 'I', value_name = "DIR", help_heading = "OpenCL C")]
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
    /// Where [`respell`] puts the other `-cl-*` options.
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

pub const FORMATS: [(&str, driver::Format); 3] =
    [("ll", driver::Format::Ir), ("bc", driver::Format::Bitcode), ("spv", driver::Format::SpirV)];

const TARGET_ENVS: [(&str, (u32, u32)); 7] = [
    ("opencl1.0", (1, 0)),
    ("opencl1.1", (1, 1)),
    ("opencl1.2", (1, 2)),
    ("opencl2.0", (2, 0)),
    ("opencl2.1", (2, 1)),
    ("opencl2.2", (2, 2)),
    ("opencl3.0", (3, 0)),
];

/// Reads the process's arguments, or prints why not and exits.
pub fn parse(words: impl IntoIterator<Item = OsString>) -> Command {
    let words = respell(words);
    if super::remote::has_stray_password(&words) {
        let message = "a URL with a password must follow `--remote-cache`";
        Cli::command().error(clap::error::ErrorKind::InvalidValue, message).exit();
    }
    Cli::parse_from(words).command
}

/// The script that completes the commands and options in `shell`.
pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "respin", &mut script);
    script
}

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

/// Gives OpenCL's long options with a single dash a form that clap reads.
fn respell(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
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

pub fn one_of<T, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |given| {
        choices.iter().find(|(name, _)| *name == given).expect("clap checked the name").1
    })
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.filter(|it| !it.is_zero()).ok_or("write a number of seconds above 0")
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

impl SessionArgs {
    pub fn of_words(words: &[&str]) -> Result<SessionArgs, clap::Error> {
        let command =
            SessionArgs::augment_args(clap::Command::new("respin").args_override_self(true));
        let words = respell(["respin"].iter().chain(words).map(OsString::from));
        SessionArgs::from_arg_matches(&command.try_get_matches_from(words)?)
    }

    /// These, which are the process's own, as if `defaults` came first among them.
    pub fn with_defaults(&self, defaults: Vec<String>) -> Result<SessionArgs, clap::Error> {
        // A batch asks for each module, and may have as many arguments as modules.
        static KNOWN: Mutex<BTreeMap<Vec<String>, SessionArgs>> = Mutex::new(BTreeMap::new());
        if defaults.is_empty() {
            return Ok(self.clone());
        }
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(args) = known.get(&defaults) {
            return Ok(args.clone());
        }
        let mut words: Vec<OsString> = std::env::args_os().collect();
        words.splice(2..2, defaults.iter().map(OsString::from));
        let matches = Cli::command().try_get_matches_from(respell(words))?;
        let args = SessionArgs::from_arg_matches(matches.subcommand().map_or(&matches, |it| it.1))?;
        Ok(known.entry(defaults).or_insert(args).clone())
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
