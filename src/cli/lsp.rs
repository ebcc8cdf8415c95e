//! `respin lsp`.

use std::path::Path;
use std::sync::Arc;

use clap::Args;

use super::console::Console;
use super::errors::{Fallible, check_distinct, wrong_call};
use super::options::SessionArgs;
use super::profile::{Profile, ProfileArgs};
use super::{Status, output, remote};
use crate::config::{Config, Configured};
use crate::report::Format;

#[derive(Args)]
pub struct LspArgs {
    // The protocol lets editors pass these two. `initialize` has the process too.
    #[arg(long, hide = true)]
    stdio: bool,
    #[arg(long = "clientProcessId", hide = true)]
    client_process: Option<u32>,
    #[command(flatten)]
    profile: ProfileArgs,
    #[command(flatten)]
    session: SessionArgs,
}

pub fn run(args: LspArgs) -> Status {
    let console = Console(Format::Short);
    match start_profile(&args, console) {
        Ok(profile) => {
            let status = serve(args.session, console);
            remote::finish(console);
            status.max(profile.finish())
        }
        Err(error) => console.report(&[*error]),
    }
}

fn start_profile(args: &LspArgs, console: Console) -> Fallible<Arc<Profile>> {
    let files = args.profile.files(&args.session.inspect);
    check_distinct(&files, 0)?;
    for (role, path) in files {
        if let Some(path) = path.filter(|path| output::is_stdout(path)) {
            let message = format!("{role} cannot go to standard output, which is the editor's");
            return Err(wrong_call(path, message).into());
        }
    }
    let profile = args.profile.start(&args.session.inspect, console, false)?;
    // Editors often end a server with a signal.
    profile.finish_on_signal()?;
    Ok(profile)
}

fn serve(args: SessionArgs, console: Console) -> Status {
    let configure = move |input: &Path| {
        let config =
            if args.no_config { Config::default() } else { Config::find_with_commands(input) };
        Configured { options: args.options(&config), files: config.files().clone() }
    };
    match crate::lsp::serve_stdio(Arc::new(configure)) {
        Ok(true) => Status::Success,
        // The protocol asks for 1 after an `exit` without a `shutdown`.
        Ok(false) => Status::BadInput,
        Err(error) => {
            console.summarize(&format!("error: cannot talk to the editor: {error}"));
            Status::BadInput
        }
    }
}
