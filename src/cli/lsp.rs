//! `respin lsp`.

use std::path::Path;
use std::sync::Arc;

use clap::Args;

use super::console::Console;
use super::errors::{Fallible, Status, wrong_call};
use super::options::SessionArgs;
use super::output::{Guard, Reading};
use super::profile::ProfileArgs;
use super::remote;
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
    let console = Console::new(Format::Short);
    console.status_of(serve_with_profile(args, console))
}

fn serve_with_profile(args: LspArgs, console: Console) -> Fallible<Status> {
    let guard = args.session.guard([]);
    let files = args.profile.claim(&args.session.inspect, &guard)?;
    if let Some(file) = files.iter().find(|file| file.is_stdout()) {
        let role = file.product().role();
        let message = format!("{role} cannot go to standard output, which is the editor's");
        return Err(wrong_call(file.path(), message).into());
    }
    let profile = args.profile.start(files, &args.session.inspect, console, false)?;
    // Editors often end a server with a signal.
    profile.finish_on_signal()?;
    let status = serve(args.session, guard, console);
    remote::finish(console);
    Ok(status.max(profile.finish()))
}

fn serve(args: SessionArgs, guard: Guard, console: Console) -> Status {
    let configure = move |input: &Path| {
        let config = args.config_from(|| Config::find_with_commands(input));
        guard.protect(Reading::Input, input);
        guard.protect_settings(&config);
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
