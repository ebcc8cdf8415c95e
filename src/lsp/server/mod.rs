//! The main loop. What it does with each kind of message is in the modules below.

mod answers;
mod checks;
mod notifications;
mod requests;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, select_biased};
use lsp_server::{ErrorCode, Message, Request, RequestId};

use super::client::Client;
use super::document::Documents;
use super::pending::Pending;
use super::protocol::{Outcome, RequestError};
use super::view::Views;
use super::worker::{Configure, Event};

/// How often an idle server looks whether the client is alive.
const PULSE: Duration = Duration::from_secs(1);

pub struct Server {
    client: Client,
    documents: Documents,
    pending: Vec<Pending>,
    views: Views,
    configure: Configure,
    /// Each worker gets a copy.
    event_sender: Sender<Event>,
    events: Receiver<Event>,
    /// Counts the changes to what is open.
    clock: u64,
    /// When each document was last opened, changed or closed.
    changes: BTreeMap<PathBuf, u64>,
    /// What the user was told of caches. Each document would say it again.
    troubles: BTreeSet<String>,
}

impl Server {
    pub fn new(client: Client, configure: Configure) -> Server {
        let (event_sender, events) = crossbeam_channel::unbounded();
        Server {
            client,
            documents: Documents::new(),
            pending: Vec::new(),
            views: Views::default(),
            configure,
            event_sender,
            events,
            clock: 0,
            changes: BTreeMap::new(),
            troubles: BTreeSet::new(),
        }
    }

    /// Returns the `shutdown` request, or `None` if the client leaves without one.
    pub fn run(mut self, messages: &Receiver<Message>) -> Option<RequestId> {
        let events = self.events.clone();
        loop {
            // An edit that has arrived outdates a result that has.
            select_biased! {
                recv(messages) -> message => match message.ok()? {
                    Message::Request(request) if request.method == "shutdown" => {
                        self.abandon(|_| true, ErrorCode::RequestCanceled, "the server shuts down");
                        return Some(request.id);
                    }
                    Message::Request(request) => self.respond_to(request),
                    Message::Notification(message) if message.method == "exit" => return None,
                    Message::Notification(message) => {
                        self.log_failure(|server| server.notification(message));
                    }
                    Message::Response(_) => {}
                },
                recv(events) -> event => {
                    let event = event.expect("the server holds a sender");
                    self.log_failure(|server| server.event(event));
                },
                default(PULSE) => if self.client.is_gone() {
                    return None;
                },
            }
        }
    }

    fn respond_to(&mut self, request: Request) {
        let id = request.id.clone();
        if let Some(outcome) = self.catch_panic(|server| server.request(request)).transpose() {
            self.client.respond(id, outcome);
        }
    }

    fn event(&mut self, event: Event) -> Outcome<()> {
        match event {
            Event::Checked(path, checked) => self.checked(&path, checked),
            Event::Answered(ticket, answer) => return self.answered(&ticket, answer),
            Event::Trouble(trouble) => {
                if self.troubles.insert(trouble.clone()) {
                    self.client.warn(&trouble);
                }
            }
        }
        Ok(())
    }

    /// For work that no request waits for.
    fn log_failure(&mut self, work: impl FnOnce(&mut Server) -> Outcome<()>) {
        if let Err(error) = self.catch_panic(work) {
            self.client.log_error(&error.message);
        }
    }

    fn catch_panic<T>(&mut self, work: impl FnOnce(&mut Server) -> Outcome<T>) -> Outcome<T> {
        catch_unwind(AssertUnwindSafe(|| work(self)))
            .unwrap_or_else(|_| Err(RequestError::panicked()))
    }
}
