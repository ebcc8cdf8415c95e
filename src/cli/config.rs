//! An input's options: the project's settings, with the command line on top.

use std::error::Error;
use std::path::Path;

use clap::error::ContextKind;

use super::args::with_defaults;
use super::errors::wrong_call;
use super::options::SessionArgs;
use crate::config::{Config, Configured};
use crate::driver::{Language, Located, Options};

/// With `finds_commands`, a `compile_commands.json` counts even if `respin.toml` names none.
pub fn configure(args: &SessionArgs, input: &Path, finds_commands: bool) -> Configured {
    let finds_commands = finds_commands && Language::of_path(input) != Some(Language::Ir);
    let config = (!args.no_config).then(|| Config::find(input, finds_commands, &validate));
    let config = config.unwrap_or_default();
    Configured { options: options_of(args, input, &config), files: config.files }
}

/// `args` must be the process's own.
pub fn options_of(
    args: &SessionArgs,
    input: &Path,
    config: &Config,
) -> Result<Options, Vec<Located>> {
    if !config.errors.is_empty() {
        return Err(config.errors.clone());
    }
    let overruled: &[_] = if args.has_level() { &["opt-level", "passes"] } else { &[] };
    let defaults = config.words(overruled);
    let args = if defaults.is_empty() { Ok(args.clone()) } else { with_defaults(defaults) };
    let mut options = args.map(SessionArgs::options).map_err(|error| {
        vec![wrong_call(input, "the command line contradicts respin.toml").note(reason(&error))]
    })?;
    config.complete(&mut options);
    Ok(options)
}

pub fn validate(word: &str) -> Result<(), String> {
    SessionArgs::of_words(&[word]).map(drop).map_err(|error| reason(&error))
}

fn reason(error: &clap::Error) -> String {
    match (error.get(ContextKind::ValidValue), error.source()) {
        (Some(values), _) => format!("the values are {values}"),
        (None, Some(source)) => source.to_string(),
        (None, None) => error.kind().to_string(),
    }
}
