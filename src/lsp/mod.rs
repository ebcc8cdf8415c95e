//! The language server.
//!
//! One thread speaks the protocol and owns the texts. Each open document has a worker thread with
//! a [`Session`](crate::Session), which checks the newest texts and answers what needs a compiler.

mod client;
mod diagnostics;
mod facts;
mod includers;
mod opencl;
mod requests;
mod server;
mod stamps;
mod text;
mod transport;
mod uri;
mod view;
mod worker;

use std::path::Path;
use std::sync::Arc;

use lsp_server::{Connection, ErrorCode, Message, Response};

use self::server::Server;
pub use self::transport::serve_stdio;
use crate::config::Configured;

/// Finds the options for an input.
pub type Configure = Arc<dyn Fn(&Path) -> Configured + Send + Sync>;

/// Serves until the client says `exit`, hangs up or dies. Returns whether it asked for a shutdown.
pub fn serve(connection: Connection, configure: Configure) -> bool {
    let is_initialize = |method: &str| method == "initialize";
    let Some(request) = refuse(&connection, ErrorCode::ServerNotInitialized, is_initialize) else {
        return false;
    };
    let client = client::Client::new(connection.sender.clone(), &request.params);
    client.respond(request.id, Ok(client.initialize_result()));
    let Some(shutdown) = Server::new(client, configure).run(&connection.receiver) else {
        return false;
    };
    let _ = connection.sender.send(Response::new_ok(shutdown, ()).into());
    refuse(&connection, ErrorCode::InvalidRequest, |_| false);
    true
}

/// Refuses requests and drops notifications, until the awaited request or the end.
fn refuse(
    connection: &Connection,
    code: ErrorCode,
    is_awaited: impl Fn(&str) -> bool,
) -> Option<lsp_server::Request> {
    loop {
        match connection.receiver.recv().ok()? {
            Message::Request(request) if is_awaited(&request.method) => return Some(request),
            Message::Request(request) => {
                let message = "requests belong between `initialize` and `shutdown`".into();
                let response = Response::new_err(request.id, code as i32, message);
                connection.sender.send(response.into()).ok()?;
            }
            Message::Notification(notification) if notification.method == "exit" => return None,
            _ => {}
        }
    }
}
