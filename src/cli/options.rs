//! The options that all the commands that build share.

use std::ffi::OsString;
use std::path::Path;

use clap::Args;

use super::cache::CacheArgs;
use super::inspect::InspectArgs;
use super::output::{Guard, Reading};
use super::remote::RemoteArgs;
use crate::cache::CacheOptions;
use crate::config::{Config, PartialOptions, parse_words};
use crate::driver::{Language, Located, Options};
use crate::report;

/// Reads options as `respin compile` does, without those that name the input and the outputs.
///
/// ```
/// let options = respin::cli::parse_options(&["-O0", "--target-env", "opencl1.2"]).unwrap();
/// assert_eq!(options.recipe.device.opencl_version(), Some((1, 2)));
/// ```
///
/// # Errors
///
/// The message that the command line would print.
pub fn parse_options(words: &[&str]) -> Result<Options, String> {
    let args: SessionArgs = parse_words(words).map_err(|error| error.to_string())?;
    args.options(&Config::default()).map_err(|errors| {
        errors.iter().map(|error| report::render(error, report::Format::Human)).collect()
    })
}

// The options that a project may set too, and those that are about this run alone. A doc comment
// would become each command's help.
#[derive(Args, Clone)]
pub struct SessionArgs {
    /// Threads; the output never depends on them [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1024))]
    jobs: Option<u16>,
    /// Ignore respin.toml and compile_commands.json
    #[arg(long)]
    pub no_config: bool,
    #[command(flatten)]
    given: PartialOptions,
    #[command(flatten)]
    pub inspect: InspectArgs,
    #[command(flatten)]
    cache: CacheArgs,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

impl SessionArgs {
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

    /// What `-x` says.
    pub fn language(&self) -> Option<Language> {
        self.given.language()
    }

    /// What follows `--`.
    pub fn clang_arguments(&self) -> &[OsString] {
        self.given.clang_arguments()
    }

    /// The guard of a run, which knows of the files that the command line gives it to read.
    pub fn guard<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Guard {
        let guard = Guard::default();
        for input in inputs {
            guard.protect(Reading::Input, input);
        }
        if let Some(signature) = self.given.phase_signature() {
            guard.protect(Reading::PhaseSignature, signature);
        }
        if let Some(profile) = self.given.profile() {
            guard.protect(Reading::Settings, profile);
        }
        for file in &super::args::command_line().response_files {
            guard.protect(Reading::Settings, file);
        }
        guard
    }

    /// What the project's files say of `input`, unless they are to be ignored.
    pub fn config(&self, input: &Path) -> Config {
        self.config_from(|| Config::find(input))
    }

    /// What `find` gives, unless it is to be ignored. Its files include the command line's profile.
    pub fn config_from(&self, find: impl FnOnce() -> Config) -> Config {
        let mut config = if self.no_config { Config::default() } else { find() };
        config.depend_on_profile(self.given.profile());
        config
    }

    /// The project's settings with the command line on top.
    pub fn options(&self, config: &Config) -> Result<Options, Vec<Located>> {
        config.options(self.given.clone()).map(|options| self.for_this_run(options))
    }

    /// What the command line says by itself.
    pub fn own_options(&self) -> Options {
        self.for_this_run(self.given.clone().resolve())
    }

    fn for_this_run(&self, mut options: Options) -> Options {
        options.threads = self.threads();
        options.cache = self.cache(false);
        options.recipe.inspection = self.inspect.inspection();
        options
    }
}
