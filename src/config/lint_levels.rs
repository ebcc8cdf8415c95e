//! The lints' levels: `--allow`, `--warn` and `--deny`, and the table `[lints]`.

use std::collections::BTreeMap;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde::de::{self, Deserialize, Deserializer};

use super::merge::Merge;
use crate::lints::{self, Level, Lint, UnknownLint};

/// Later ones win.
#[derive(Clone, Debug, Default)]
pub struct LintLevels(Vec<(LintName, Level)>);

/// A lint's code, or `all`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LintName(String);

struct LevelName(Level);

const OPTIONS: [(&str, Level, &str); 3] = [
    ("allow", Level::Allow, "Do not report these lints, or `all`"),
    ("warn", Level::Warn, "Report these lints as warnings, which is the default"),
    ("deny", Level::Deny, "Report these lints as errors"),
];

impl LintLevels {
    pub fn apply(&self, settings: &mut lints::Settings) {
        for (LintName(name), level) in &self.0 {
            settings.set_level(name, *level).expect("the name was checked when it was read");
        }
    }
}

impl Merge for LintLevels {
    fn merge(&mut self, stronger: LintLevels) {
        self.0.extend(stronger.0);
    }
}

impl LintName {
    fn parse(name: &str) -> Result<LintName, UnknownLint> {
        Lint::group(name).map(|_| LintName(name.to_owned()))
    }
}

// clap's derive would lose the order between the three options.
impl Args for LintLevels {
    fn augment_args(command: Command) -> Command {
        command.args(OPTIONS.map(|(option, _, help)| {
            Arg::new(option)
                .long(option)
                .help(help)
                .help_heading("Lints")
                .value_name("CODE,...")
                .value_delimiter(',')
                .action(ArgAction::Append)
                .value_parser(LintName::parse)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        LintLevels::augment_args(command)
    }
}

impl FromArgMatches for LintLevels {
    fn from_arg_matches(matches: &ArgMatches) -> Result<LintLevels, clap::Error> {
        let mut by_position = BTreeMap::new();
        for (option, level, _) in OPTIONS {
            let names = matches.get_many::<LintName>(option).into_iter().flatten();
            let positions = matches.indices_of(option).into_iter().flatten();
            for (position, name) in positions.zip(names) {
                by_position.insert(position, (name.clone(), level));
            }
        }
        Ok(LintLevels(by_position.into_values().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.merge(LintLevels::from_arg_matches(matches)?);
        Ok(())
    }
}

impl<'de> Deserialize<'de> for LintLevels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<LintLevels, D::Error> {
        let table = BTreeMap::<LintName, LevelName>::deserialize(deserializer)?;
        let mut levels: Vec<_> =
            table.into_iter().map(|(name, LevelName(level))| (name, level)).collect();
        // One lint's level wins over that of all, wherever it stands.
        levels.sort_by_key(|(LintName(name), _)| name != "all");
        Ok(LintLevels(levels))
    }
}

impl<'de> Deserialize<'de> for LintName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<LintName, D::Error> {
        LintName::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for LevelName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<LevelName, D::Error> {
        String::deserialize(deserializer)?.parse().map(LevelName).map_err(de::Error::custom)
    }
}
