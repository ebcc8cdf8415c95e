//! The commands, their help, and reading the process's arguments.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::batch::BatchArgs;
use super::cache::CacheCommand;
use super::check::CheckArgs;
use super::compile::CompileArgs;
use super::devices::DevicesArgs;
use super::explain::parse_code;
use super::lsp::LspArgs;
use super::watch::WatchArgs;
use crate::cache::BUILD;
use crate::config::{ResponseFiles, respell};
use crate::report::Explanation;

const EXAMPLES: &str = "\
Examples:
  respin compile kernel.cl -o kernel.spv
  respin compile kernel.cl --device pocl -o kernel.spv
  respin compile module.ll --target-env opencl1.2 -O0
  respin watch kernel.cl -I include -o kernel.ll
  respin check kernel.cl
  respin batch shaders -o out

Exit status: 0 on success, 1 if the input has errors, 2 for a wrong call or a missing tool,
101 for a fault in respin.";

const COMPILE_EXAMPLES: &str = "\
Examples:
  respin compile kernel.cl -cl-std=CL2.0 -D WIDTH=4 -o kernel.ll
  respin compile kernel.cl -o kernel.spv -MD -MF kernel.d    With a depfile for Make or Ninja
  respin compile kernel.cl -include config.h                 `@FILE` gives options from a file
  respin compile kernel.cl -E                                Only preprocess
  respin compile kernel.cl -- --target=nvptx64               Through clang, with its arguments
  respin compile module.ll --passes none                     Read, verify and print";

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

const CACHE_EXAMPLES: &str = "\
Examples:
  respin cache stats
  respin cache gc --cache-size 500MB
  respin cache verify --cache /scratch/respin --json";

const DEVICES_EXAMPLES: &str = "\
Examples:
  respin devices
  respin devices --profile 0 > gpu.toml    Then compile with --device gpu.toml
  respin devices --profile opencl1.2       A bundled profile, to start from";

const EXPLAIN_EXAMPLES: &str = "\
Examples:
  respin explain divergent-barrier
  respin explain    List the codes";

const LSP_EXAMPLES: &str = "\
Examples, as an editor's command:
  respin lsp
  respin lsp -I include --target-env opencl1.2    Options win over respin.toml";

const PASSES_EXAMPLES: &str = "\
Examples of where the names go:
  respin compile module.ll --passes sroa,inline
  respin compile module.ll --print-after inline";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  respin completions bash > ~/.local/share/bash-completion/completions/respin
  respin completions fish > ~/.config/fish/completions/respin.fish
  respin completions zsh > ~/.zfunc/_respin    With ~/.zfunc in fpath";

/// An incremental compiler for GPU kernels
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
    Compile(CompileArgs),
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
    #[command(after_help = CACHE_EXAMPLES)]
    Cache(CacheCommand),
    /// List the bundled and the installed devices, or print the profile of one
    #[command(after_help = DEVICES_EXAMPLES)]
    Devices(DevicesArgs),
    /// Explain a diagnostic, with a wrong and a right example
    #[command(after_help = EXPLAIN_EXAMPLES)]
    Explain {
        /// The code in the diagnostic's brackets; without one, all are listed
        #[arg(value_parser = parse_code)]
        code: Option<Explanation>,
    },
    /// Serve an editor, by the Language Server Protocol on standard input and output
    #[command(after_help = LSP_EXAMPLES)]
    Lsp(LspArgs),
    /// List the passes
    #[command(after_help = PASSES_EXAMPLES)]
    Passes,
    /// Print a script that completes respin's commands and options in a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

/// Reads the process's arguments. A request for help or the version is an error too.
pub fn parse() -> Result<Command, clap::Error> {
    let line = read_command_line().map_err(|why| Cli::command().error(ErrorKind::Io, why))?;
    let words = COMMAND_LINE.get_or_init(|| line).words.clone();
    if super::remote::has_stray_password(&words) {
        let message = "a URL with a password must follow `--remote-cache`";
        return Err(Cli::command().error(ErrorKind::InvalidValue, message));
    }
    Ok(Cli::from_arg_matches_mut(&mut matches(words)?)?.command)
}

/// The process's arguments, with the words of each response file in its place. Those after `--` are
/// clang's to read.
#[derive(Default)]
pub struct CommandLine {
    pub words: Vec<OsString>,
    pub response_files: BTreeSet<PathBuf>,
}

static COMMAND_LINE: OnceLock<CommandLine> = OnceLock::new();

/// As [`parse`] read it.
pub fn command_line() -> &'static CommandLine {
    COMMAND_LINE.get_or_init(CommandLine::default)
}

fn read_command_line() -> Result<CommandLine, String> {
    let mut response_files = ResponseFiles::new(Path::new(""));
    let mut words: Vec<OsString> = Vec::new();
    let mut given = std::env::args_os();
    words.extend(given.next());
    while let Some(word) = given.next() {
        match word.to_str() {
            Some("--") => words.extend([word].into_iter().chain(given.by_ref())),
            Some(text) => words.extend(response_files.expand(text)?.into_iter().map(Into::into)),
            None => words.push(word),
        }
    }
    Ok(CommandLine { words, response_files: response_files.files.read })
}

/// `--` starts clang's arguments or, if no input precedes it, inputs that may begin with a dash.
fn matches(mut words: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
    let result = Cli::command().try_get_matches_from(respell(words.clone()));
    let dashes = words.iter().position(|word| word == "--");
    let Some(start) = dashes.filter(|_| result.as_ref().is_err_and(lacks_input)) else {
        return result;
    };
    words.remove(start);
    for input in words[start..].iter_mut().take_while(|word| *word != "--") {
        if let [b'-', _, ..] = input.as_encoded_bytes() {
            *input = Path::new(".").join(&input).into();
        }
    }
    Cli::command().try_get_matches_from(respell(words))
}

fn lacks_input(error: &clap::Error) -> bool {
    let missing = error.get(ContextKind::InvalidArg);
    error.kind() == ErrorKind::MissingRequiredArgument
        && missing.is_some_and(|names| names.to_string().contains("<INPUT>"))
}

/// The script that completes the commands and options in `shell`.
pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "respin", &mut script);
    script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_has_examples_that_parse() {
        let root = Cli::command();
        for command in root.get_subcommands().chain([&root]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.lines().filter(|it| it.starts_with("  respin ")).collect();
            assert!(!examples.is_empty(), "{command}");
            for example in examples {
                let line = example.trim().split("  ").next().unwrap();
                let words = line.split(' ').take_while(|word| *word != ">").map(OsString::from);
                matches(words.collect()).unwrap_or_else(|error| panic!("{line}: {error}"));
            }
        }
    }
}
