//! The options of the lints.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::lints::{Level, Lint, Settings};

#[derive(Clone, Args)]
pub struct LintArgs {
    #[command(flatten)]
    levels: Levels,
    /// Run no lint
    #[arg(long, help_heading = "Lints")]
    no_lints: bool,
    /// The device has no `double`
    #[arg(long, help_heading = "Lints")]
    no_fp64: bool,
    /// How much local memory a work-group may use [default: 65536]
    #[arg(long, value_name = "BYTES", help_heading = "Lints")]
    local_memory_limit: Option<u64>,
}

impl LintArgs {
    pub fn settings(&self) -> Settings {
        let mut settings =
            Settings { enabled: !self.no_lints, no_fp64: self.no_fp64, ..Settings::default() };
        settings.local_memory_limit =
            self.local_memory_limit.unwrap_or(settings.local_memory_limit);
        for (name, level) in &self.levels.0 {
            settings.set_level(name, *level).expect("clap checked the name");
        }
        settings
    }
}

/// Each name after `--allow`, `--warn` or `--deny`, in the order of the command line.
#[derive(Clone)]
struct Levels(Vec<(String, Level)>);

const LEVELS: [(&str, Level, &str); 3] = [
    ("allow", Level::Allow, "Do not report these lints, or `all`"),
    ("warn", Level::Warn, "Report these lints as warnings, which is the default"),
    ("deny", Level::Deny, "Report these lints as errors"),
];

impl Args for Levels {
    fn augment_args(command: Command) -> Command {
        command.args(LEVELS.map(|(option, _, help)| {
            let arg = Arg::new(option).long(option).help(help).help_heading("Lints");
            let parse = |name: &str| Lint::group(name).map(|_| name.to_owned());
            arg.value_name("CODE,...")
                .value_delimiter(',')
                .action(ArgAction::Append)
                .value_parser(parse)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Levels::augment_args(command)
    }
}

impl FromArgMatches for Levels {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Levels, clap::Error> {
        let mut given = Vec::new();
        for (option, level, _) in LEVELS {
            let names = matches.get_many::<String>(option).into_iter().flatten();
            let positions = matches.indices_of(option).into_iter().flatten();
            given.extend(positions.zip(names.map(|name| (name.clone(), level))));
        }
        given.sort_by_key(|entry| entry.0);
        Ok(Levels(given.into_iter().map(|entry| entry.1).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Levels::from_arg_matches(matches)?.0);
        Ok(())
    }
}
