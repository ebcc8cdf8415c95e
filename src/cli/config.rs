//! An input's options: the project's settings, with the command line on top.

use std::error::Error;
use std::path::Path;

use clap::error::ContextKind;

use super::WRONG_CALL;
use super::args::SessionArgs;
use crate::driver::{Config, Configured, Language, Located, Location};

/// With `finds_commands`, a `compile_commands.json` counts even if `respin.toml` names none.
pub fn configure(args: &SessionArgs, input: &Path, finds_commands: bool) -> Configured {
    let finds_commands = finds_commands && Language::of_path(input) != Some(Language::Ir);
    let config = (!args.no_config).then(|| Config::find(input, finds_commands, &validate));
    configure_with(args, input, config.unwrap_or_default())
}

pub fn configure_with(args: &SessionArgs, input: &Path, config: Config) -> Configured {
    if !config.errors.is_empty() {
        return Configured { options: Err(config.errors), files: config.files };
    }
    let overruled: &[_] = if args.has_level() { &["opt-level", "passes"] } else { &[] };
    let options = match args.with_defaults(config.words(overruled)) {
        Ok(args) => {
            let mut options = args.options();
            config.complete(&mut options);
            Ok(options)
        }
        Err(error) => {
            let message = "the command line contradicts respin.toml";
            Err(vec![
                Located::error(WRONG_CALL, Location::file(input), message).note(reason(&error)),
            ])
        }
    };
    Configured { options, files: config.files }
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
