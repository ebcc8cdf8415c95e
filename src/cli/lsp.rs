//! `respin lsp`.

use std::io::Write;
use std::sync::Arc;

use super::args::LspArgs;
use super::{Status, config};

pub fn run(args: LspArgs) -> Status {
    let (connection, threads) = lsp_server::Connection::stdio();
    let configure = move |input: &_| config::configure(&args.session, input, true);
    let was_shut_down = crate::lsp::serve(connection, Arc::new(configure));
    if let Err(error) = threads.join() {
        let _ = writeln!(std::io::stderr(), "error: cannot talk to the editor: {error}");
        return Status::BadInput;
    }
    // The protocol asks for 1 after an `exit` without a `shutdown`.
    if was_shut_down { Status::Success } else { Status::BadInput }
}
