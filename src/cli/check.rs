//! `respin check`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{Console, Shown};
use super::errors::{Fallible, STDIN, check_distinct, system_error, unwritable, wrong_call};
use super::job::read_stdin;
use super::options::SessionArgs;
use super::profile::ProfileArgs;
use super::{Status, output};
use crate::driver::{Build, Located, Options, Session};
use crate::report::{self, Format};

#[derive(Args)]
pub struct CheckArgs {
    /// LLVM IR text (.ll), OpenCL C (.cl), bitcode (.bc) or SPIR-V (.spv); `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// How diagnostics are shown on standard error
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Reports")]
    message_format: Format,
    /// Also write the diagnostics as SARIF, for code scanning; `-` is standard output
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    sarif: Option<PathBuf>,
    #[command(flatten)]
    profile: ProfileArgs,
    #[command(flatten)]
    session: SessionArgs,
}

pub fn run(args: CheckArgs) -> Status {
    let console = Console(args.message_format);
    let inputs = args.inputs.iter().map(|input| ("the input", Some(input)));
    let written = [("the SARIF log", args.sarif.as_ref())];
    let files: Vec<_> =
        inputs.chain(written).chain(args.profile.files(&args.session.inspect)).collect();
    let start = || {
        let profile = args.profile.start(&args.session.inspect, console, false)?;
        profile.finish_on_signal().map(|()| profile)
    };
    let profile = match check_distinct(&files, args.inputs.len() + 1).and_then(|()| start()) {
        Ok(profile) => profile,
        Err(error) => return console.report(&[*error]),
    };
    let (mut all, mut read, mut shown) = (Vec::new(), Vec::new(), Shown::default());
    for input in &args.inputs {
        let input = if input == Path::new("-") { Path::new(STDIN) } else { input };
        let config = args.session.config(input);
        read.extend(config.files().read.iter().cloned());
        let options = args.session.options(&config);
        let mut diagnostics = match options.map(|options| check(input, options)) {
            Ok(Ok(build)) => {
                read.extend(build.dependencies.read);
                build.diagnostics
            }
            Ok(Err(error)) => vec![*error],
            Err(errors) => errors,
        };
        shown.drop_repeats(&mut diagnostics, |_| true);
        console.report(&diagnostics);
        all.extend(diagnostics);
    }
    super::remote::finish(console);
    let failure = args.sarif.and_then(|path| write_sarif(&path, &all, &read).err());
    let status = failure.map_or(Status::Success, |error| console.report(&[*error]));
    Status::of(&all).max(status).max(profile.finish())
}

fn check(input: &Path, options: Options) -> Fallible<Build> {
    let mut session = Session::open(input, options)
        .map_err(|error| system_error(input, "cannot start threads", error))?;
    if input == Path::new(STDIN) {
        read_stdin(&mut session)?;
    }
    Ok(session.check().expect("nobody cancels"))
}

fn write_sarif(path: &Path, diagnostics: &[Located], read: &[PathBuf]) -> Fallible<()> {
    if let Some(input) = read.iter().find(|input| output::is_same_file(path, input)) {
        let message = format!("the SARIF log would overwrite `{}`", input.display());
        return Err(wrong_call(path, message).into());
    }
    let log = report::sarif(diagnostics);
    let staged = output::stage(path, &|out| out.write_all(log.as_bytes()));
    staged.and_then(|staged| staged.commit()).map(drop).map_err(|error| unwritable(path, error))
}
