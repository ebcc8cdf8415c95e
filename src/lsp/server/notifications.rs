//! Following the client as it opens, changes and closes documents.

use std::path::Path;

use gen_lsp_types::{self as lsp, Uri};
use lsp_server::{ErrorCode, Notification, RequestId};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use crate::driver::Language;
use crate::lsp::document::Document;
use crate::lsp::protocol::{Outcome, RequestError, document_path, parse};
use crate::lsp::text::Text;
use crate::lsp::uri::path_of;
use crate::lsp::worker::{Handle, Kind, Setup};

/// The protocol's own type would take a change with a malformed range for the whole text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DidChange {
    text_document: Versioned,
    content_changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Versioned {
    version: i32,
}

#[derive(Deserialize)]
struct Change {
    range: Option<lsp::Range>,
    text: String,
}

impl Server {
    pub(super) fn notification(&mut self, notification: Notification) -> Outcome<()> {
        let Notification { method, params } = notification;
        match &*method {
            "textDocument/didOpen" => self.open(parse(params)?)?,
            "textDocument/didChange" => self.change(params)?,
            "textDocument/didClose" => self.close(&document_path(&params)?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                for document in self.documents.values() {
                    document.worker.look_at_disk();
                }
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
        if self.views.is_view(&path) {
            return Ok(());
        }
        let kind = kind_of(&path, json!(language_id).as_str().unwrap_or_default());
        let setup = Setup {
            path: path.clone(),
            kind,
            folders: self.client.folders.clone(),
            configure: self.configure.clone(),
            events: self.event_sender.clone(),
        };
        let worker = Handle::start(setup).map_err(|error| {
            RequestError::new(ErrorCode::InternalError, format!("cannot start a thread: {error}"))
        })?;
        let text = Text::new(text.into_bytes(), self.client.encoding);
        self.forget(&path);
        self.documents.insert(path.clone(), Document::new(uri, kind, text, version, worker));
        self.changed(&path);
        Ok(())
    }

    fn change(&mut self, params: Value) -> Outcome<()> {
        let path = document_path(&params)?;
        let Some(document) = self.documents.get_mut(&path) else { return Ok(()) };
        let DidChange { text_document, content_changes } = match parse(params) {
            Ok(parsed) => parsed,
            Err(error) => {
                // Anything said of it from now on would be about another text than the client's.
                self.client.warn(&format!("respin lost track of {}; open it again", document.uri));
                self.close(&path);
                return Err(error);
            }
        };
        document.version = text_document.version;
        for Change { range, text } in content_changes {
            match range {
                Some(range) => document.text.replace(range, text.as_bytes()),
                None => document.text = Text::new(text.into_bytes(), self.client.encoding),
            }
        }
        self.changed(&path);
        Ok(())
    }

    fn close(&mut self, path: &Path) {
        if let Some(uri) = self.forget(path) {
            let params = lsp::PublishDiagnosticsParams { uri, version: None, diagnostics: vec![] };
            self.client.notify("textDocument/publishDiagnostics", params);
            self.changed(path);
        }
    }

    /// Drops all that is about a file, and returns its URI if it was an open document.
    fn forget(&mut self, path: &Path) -> Option<Uri> {
        let message = "the document was closed";
        self.abandon(|pending| pending.path == path, ErrorCode::ContentModified, message);
        self.views.close(path);
        self.documents.remove(path).map(|document| document.uri)
    }
}

/// The file's name counts first, and then the language that the editor gives it.
fn kind_of(path: &Path, language_id: &str) -> Kind {
    match (Language::of_path(path), language_id) {
        (Some(Language::Ir), _) | (None, "llvm") => Kind::Ir,
        (Some(Language::OpenClC), _) | (None, "opencl" | "opencl-c") => Kind::OpenClC,
        _ => Kind::Header,
    }
}
