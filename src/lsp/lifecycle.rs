//! The protocol's frame: `initialize`, the server's work, `shutdown` and `exit`.

use lsp_server::{Connection, ErrorCode, Message, Request, Response};

use super::client::Client;
use super::server::Server;
use super::worker::Configure;

/// Serves until the client says `exit`, hangs up or dies. Returns whether it asked for a shutdown.
pub fn serve(connection: Connection, configure: Configure) -> bool {
    let first = refuse_until(&connection, Some("initialize"), ErrorCode::ServerNotInitialized);
    let Some(initialize) = first else { return false };
    let client = Client::new(connection.sender.clone(), &initialize.params);
    client.respond(initialize.id, Ok(client.initialize_result()));

    let Some(shutdown) = Server::new(client, configure).run(&connection.receiver) else {
        return false;
    };
    let _ = connection.sender.send(Response::new_ok(shutdown, ()).into());
    refuse_until(&connection, None, ErrorCode::InvalidRequest);
    true
}

/// Refuses requests and drops notifications, until the `awaited` request or the end.
fn refuse_until(
    connection: &Connection,
    awaited: Option<&str>,
    code: ErrorCode,
) -> Option<Request> {
    loop {
        match connection.receiver.recv().ok()? {
            Message::Request(request) if awaited == Some(&request.method) => return Some(request),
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
