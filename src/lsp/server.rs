//! The main loop: the open documents, their changes, and publishing what is found in them.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, select_biased};
use gen_lsp_types::{self as lsp, Uri};
use lsp_server::{ErrorCode, Message, Notification, RequestId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Configure;
use super::client::{Client, Outcome};
use super::diagnostics::{self, Files};
use super::requests::Pending;
use super::text::Text;
use super::uri::path_of;
use super::view::{View, Views};
use super::worker::{Checked, Event, Handle, Kind, Setup, Snapshot};
use crate::driver::Language;

/// How often an idle server looks whether the client is alive.
const PULSE: Duration = Duration::from_secs(1);

pub struct Server {
    pub client: Client,
    pub documents: BTreeMap<PathBuf, Document>,
    pub pending: Vec<Pending>,
    pub views: Views,
    configure: Configure,
    events: (Sender<Event>, Receiver<Event>),
    /// Counts the changes to what is open.
    clock: u64,
    /// When each document was last opened, changed or closed.
    changes: BTreeMap<PathBuf, u64>,
    /// What the user was told of caches. Each document would say it again.
    troubles: BTreeSet<String>,
}

pub struct Document {
    /// As the client spells it.
    pub uri: Uri,
    pub kind: Kind,
    pub text: Text,
    pub worker: Handle,
    pub view: Option<View>,
    version: i32,
    /// The clock and the includers of the newest snapshot that the worker was given.
    ordered: (u64, Vec<PathBuf>),
    /// The last check, even if it came too late to be published.
    checked: Checked,
    /// The clock, the version and the diagnostics of the last publication.
    published: Option<(u64, i32, Vec<lsp::Diagnostic>)>,
}

/// The protocol's own type would take a change with a malformed range for the whole text.
#[derive(Deserialize)]
struct Change {
    range: Option<lsp::Range>,
    text: String,
}

impl Server {
    pub fn new(client: Client, configure: Configure) -> Server {
        let (documents, pending, views, changes, troubles) = Default::default();
        let events = crossbeam_channel::unbounded();
        Server { client, documents, pending, views, configure, events, clock: 0, changes, troubles }
    }

    /// Returns the `shutdown` request, or `None` if the client leaves without one.
    pub fn run(mut self, messages: &Receiver<Message>) -> Option<RequestId> {
        let events = self.events.1.clone();
        loop {
            // An edit that has arrived outdates a result that has.
            select_biased! {
                recv(messages) -> message => match message.ok()? {
                    Message::Request(request) if request.method == "shutdown" => {
                        self.abandon(|_| true, ErrorCode::RequestCanceled, "the server shuts down");
                        return Some(request.id);
                    }
                    Message::Request(request) => {
                        let id = request.id.clone();
                        if let Some(outcome) = self.guard(|server| server.request(request)).transpose() {
                            self.client.respond(id, outcome);
                        }
                    }
                    Message::Notification(message) if message.method == "exit" => return None,
                    Message::Notification(message) => self.guard_and_log(|s| s.notification(message)),
                    Message::Response(_) => {}
                },
                recv(events) -> event => self.guard_and_log(|server| {
                    match event {
                        Ok(Event::Checked(path, checked)) => server.checked(&path, checked),
                        Ok(Event::Answered(ticket, answer)) => server.answered(&ticket, answer),
                        Ok(Event::Trouble(trouble)) => server.warn_once(trouble),
                        Err(_) => {}
                    }
                    Ok(())
                }),
                default(PULSE) => if self.client.is_gone() {
                    return None;
                },
            }
        }
    }

    fn guard<T>(&mut self, run: impl FnOnce(&mut Server) -> Outcome<T>) -> Outcome<T> {
        let panicked = |_| Err((ErrorCode::InternalError, "respin panicked".into()));
        catch_unwind(AssertUnwindSafe(|| run(self))).unwrap_or_else(panicked)
    }

    fn guard_and_log(&mut self, run: impl FnOnce(&mut Server) -> Outcome<()>) {
        if let Err((_, message)) = self.guard(run) {
            self.client.log_error(&message);
        }
    }

    fn warn_once(&mut self, trouble: String) {
        if self.troubles.insert(trouble.clone()) {
            self.client.warn(&trouble);
        }
    }

    fn notification(&mut self, Notification { method, params }: Notification) -> Outcome<()> {
        match &*method {
            "textDocument/didOpen" => self.open(parse(params)?)?,
            "textDocument/didChange" => self.change(params)?,
            "textDocument/didClose" => self.close(&document_path(&params)?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.documents.values().for_each(|document| document.worker.look_at_disk());
            }
            "$/cancelRequest" => {
                let id: Option<RequestId> = Some(parse(params["id"].clone())?);
                self.abandon(|pending| pending.id == id, ErrorCode::RequestCanceled, "cancelled");
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, params: lsp::DidOpenTextDocumentParams) -> Outcome<()> {
        let lsp::TextDocumentItem { uri, language_id, version, text } = params.text_document;
        let path = path_of(&uri);
        if self.views.contains(&path) {
            return Ok(());
        }
        let language = json!(language_id);
        let kind = match (Language::of_path(&path), language.as_str().unwrap_or_default()) {
            (Some(Language::Ir), _) | (None, "llvm") => Kind::Ir,
            (Some(Language::OpenClC), _) | (None, "opencl" | "opencl-c") => Kind::OpenClC,
            _ => Kind::Header,
        };
        let setup = Setup {
            path: path.clone(),
            kind,
            folders: self.client.folders.clone(),
            configure: self.configure.clone(),
            events: self.events.0.clone(),
        };
        let worker = Handle::start(setup).map_err(|error| {
            (ErrorCode::InternalError, format!("cannot start a thread: {error}"))
        })?;
        let text = Text::new(text.into_bytes(), self.client.encoding);
        let (view, ordered, checked, published) = Default::default();
        let document =
            Document { uri, kind, text, worker, view, version, ordered, checked, published };
        self.forget(&path);
        self.documents.insert(path.clone(), document);
        self.changed(&path);
        Ok(())
    }

    fn change(&mut self, mut params: Value) -> Outcome<()> {
        let path = document_path(&params)?;
        let Some(document) = self.documents.get_mut(&path) else { return Ok(()) };
        let changes = parse::<Vec<Change>>(params["contentChanges"].take());
        let changes =
            changes.and_then(|it| Ok((it, parse(params["textDocument"]["version"].take())?)));
        let (changes, version) = match changes {
            Ok(parsed) => parsed,
            Err(error) => {
                // Anything said of it from now on would be about another text than the client's.
                self.client.warn(&format!("respin lost track of {}; open it again", document.uri));
                self.close(&path);
                return Err(error);
            }
        };
        document.version = version;
        for Change { range, text } in changes {
            match range {
                Some(range) => document.text.replace(range, text.as_bytes()),
                None => document.text = Text::new(text.into_bytes(), self.client.encoding),
            }
        }
        self.changed(&path);
        Ok(())
    }

    fn close(&mut self, path: &Path) {
        for document in self.documents.values_mut() {
            document.view.take_if(|view| view.file.as_deref() == Some(path));
        }
        if let Some(uri) = self.forget(path) {
            let params = lsp::PublishDiagnosticsParams { uri, version: None, diagnostics: vec![] };
            self.client.notify("textDocument/publishDiagnostics", params);
            self.changed(path);
        }
    }

    fn forget(&mut self, path: &Path) -> Option<Uri> {
        let message = "the document was closed";
        self.abandon(|pending| pending.path == path, ErrorCode::ContentModified, message);
        self.documents.remove(path).map(|document| document.uri)
    }

    /// Checks the document again, and those that depend on it.
    fn changed(&mut self, path: &Path) {
        self.clock += 1;
        self.changes.insert(path.to_owned(), self.clock);
        let depends = |(own, document): &(&PathBuf, &Document)| {
            *own == path
                || document.checked.read.contains(path)
                || document.checked.sought.contains(path)
        };
        let paths: Vec<_> = self.documents.iter().filter(depends).map(|d| d.0.clone()).collect();
        paths.iter().for_each(|path| self.check(path));
    }

    fn check(&mut self, path: &Path) {
        let is_ir = self.documents[path].kind == Kind::Ir;
        let is_needed = |(own, document): &(&PathBuf, &Document)| {
            *own == path || !is_ir && document.kind != Kind::Ir
        };
        let texts = self.documents.iter().filter(is_needed);
        let texts = texts.map(|(path, document)| (path.clone(), document.text.bytes().clone()));
        let (texts, includers) = (texts.collect(), self.includers(path));
        let Some(document) = self.documents.get_mut(path) else { return };
        document.ordered = (self.clock, includers.clone());
        document.worker.check(Snapshot { clock: self.clock, texts, includers });
    }

    /// The open documents that are compiled by themselves and include `path`.
    fn includers(&self, path: &Path) -> Vec<PathBuf> {
        let includes = |(own, document): &(&PathBuf, &Document)| {
            *own != path && document.checked.input == **own && document.checked.read.contains(path)
        };
        self.documents.iter().filter(includes).map(|(path, _)| path.clone()).collect()
    }

    fn checked(&mut self, path: &Path, checked: Checked) {
        let Some(document) = self.documents.get_mut(path) else { return };
        let is_newest = checked.clock == document.ordered.0;
        // What a check depends on is known only now.
        let has_changed = |file| self.changes.get(file).is_some_and(|&time| time > checked.clock);
        let is_outdated = checked.read.iter().chain(&checked.sought).any(has_changed);
        document.checked = checked;
        if is_newest && is_outdated {
            self.check(path);
        } else if is_newest {
            self.publish(path);
        }
        let has_better_includer = |(path, document): &(&PathBuf, &Document)| {
            let includers = self.includers(path);
            !includers.is_empty()
                && !includers.contains(&document.checked.input)
                && includers != document.ordered.1
        };
        let headers = self.documents.iter().filter(has_better_includer);
        for header in headers.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            self.clock += 1;
            self.check(&header);
        }
    }

    fn publish(&mut self, path: &Path) {
        let document = &self.documents[path];
        let found = diagnostics::convert(&mut Files::new(self), path, &document.checked);
        let (clock, version, parsed) =
            (document.checked.clock, document.version, document.checked.parsed);
        let Some(document) = self.documents.get_mut(path) else { return };
        let old = document.published.replace((clock, version, found.clone()));
        if old != document.published {
            let (uri, version) = (document.uri.clone(), Some(version));
            if self.client.wants_stats {
                let stats = json!({"uri": uri, "version": version, "parsed": parsed});
                self.client.notify("respin/checked", stats);
            }
            let params = lsp::PublishDiagnosticsParams { uri, version, diagnostics: found };
            self.client.notify("textDocument/publishDiagnostics", params);
        }
        // After an edit to the document itself, the client asks by itself.
        if self.client.refreshes_lenses && old.is_some_and(|old| old.1 == version) {
            self.client.request("workspace/codeLens/refresh", ());
        }
        self.refresh_view(path);
    }
}

/// The document that a request or a notification is about.
pub fn document_path(params: &Value) -> Outcome<PathBuf> {
    Ok(path_of(&parse(params["textDocument"]["uri"].clone())?))
}

pub fn parse<T: DeserializeOwned>(params: Value) -> Outcome<T> {
    serde_json::from_value(params)
        .map_err(|error| (ErrorCode::InvalidParams, format!("invalid parameters: {error}")))
}
