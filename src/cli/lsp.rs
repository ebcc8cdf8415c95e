//! `respin lsp`.

use std::io::Write;
use std::sync::Arc;

use super::args::{LspArgs, SessionArgs};
use super::console::Console;
use super::job::{Fallible, check_distinct};
use super::profile::Profile;
use super::{Status, WRONG_CALL, config, output, remote};
use crate::driver::{Located, Location};
use crate::report::Format;

pub fn run(args: LspArgs) -> Status {
    let console = Console(Format::Short);
    match start_profile(&args, console) {
        Ok(profile) => {
            let status = serve(args.session);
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
        if let Some(path) = path.filter(|path| output::share_stdout(path, path)) {
            let message = format!("{role} cannot go to standard output, which is the editor's");
            return Err(Located::error(WRONG_CALL, Location::file(path), message).into());
        }
    }
    let profile = args.profile.start(&args.session.inspect, console, false)?;
    // Editors often end a server with a signal.
    profile.finish_on_signal()?;
    Ok(profile)
}

fn serve(args: SessionArgs) -> Status {
    let (connection, threads) = lsp_server::Connection::stdio();
    let configure = move |input: &_| config::configure(&args, input, true);
    let was_shut_down = crate::lsp::serve(connection, Arc::new(configure));
    if let Err(error) = threads.join() {
        let _ = writeln!(std::io::stderr(), "error: cannot talk to the editor: {error}");
        return Status::BadInput;
    }
    // The protocol asks for 1 after an `exit` without a `shutdown`.
    if was_shut_down { Status::Success } else { Status::BadInput }
}
