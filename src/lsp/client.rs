//! The editor: what it can do, and sending to it.

use std::cell::Cell;
use std::path::PathBuf;

use crossbeam_channel::Sender;
use lsp_server::{Message, Notification, Request, RequestId, Response};
use serde::Serialize;
use serde_json::{Value, json};

use super::protocol::{Outcome, SHOW_IR_COMMAND};
use super::text::Encoding;
use super::uri;

pub struct Client {
    sender: Sender<Message>,
    requests: Cell<i32>,
    /// Its folder in /proc, unless the server cannot see that, as from a container.
    process: Option<PathBuf>,
    pub encoding: Encoding,
    pub folders: Vec<PathBuf>,
    pub has_related_information: bool,
    pub has_markdown: bool,
    pub has_nested_symbols: bool,
    /// It copes with kinds of symbol that the first protocol lacked.
    pub has_later_kinds: bool,
    pub has_action_literals: bool,
    pub shows_documents: bool,
    pub refreshes_lenses: bool,
    /// It takes the optimised IR as text, in place of a file.
    pub shows_ir: bool,
    /// It wants to hear how much work each check was.
    pub wants_stats: bool,
}

impl Client {
    /// Whatever is missing from the `initialize` request, or malformed, counts as unsupported.
    pub fn new(sender: Sender<Message>, params: &Value) -> Client {
        let capability = |path| params["capabilities"].pointer(path).unwrap_or(&Value::Null);
        let has = |path| capability(path) == true;
        let list = |path| capability(path).as_array().into_iter().flatten();
        let encodings = list("/general/positionEncodings").filter_map(Value::as_str);
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let folders = folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]);
        let folders = folders.filter_map(|folder| uri::to_path(folder.as_str()?));
        let root_path = params["rootPath"].as_str().filter(|_| params["rootUri"].is_null());
        let process = params["processId"].as_u64().map(|id| PathBuf::from(format!("/proc/{id}")));
        // They come in the order of its preference.
        let format = list("/textDocument/hover/contentFormat")
            .find(|kind| *kind == "markdown" || *kind == "plaintext");
        Client {
            sender,
            requests: Cell::new(0),
            process: process.filter(|folder| folder.exists()),
            encoding: encodings.filter_map(Encoding::named).next().unwrap_or(Encoding::Utf16),
            folders: folders.chain(root_path.map(PathBuf::from)).collect(),
            has_related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            has_markdown: format.is_some_and(|kind| kind == "markdown"),
            has_nested_symbols: has(
                "/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport",
            ),
            has_later_kinds: capability("/textDocument/documentSymbol/symbolKind/valueSet")
                .is_array(),
            has_action_literals: capability("/textDocument/codeAction/codeActionLiteralSupport")
                .is_object(),
            shows_documents: has("/window/showDocument/support"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            shows_ir: has("/experimental/optimizedIr"),
            wants_stats: has("/experimental/checkStats"),
        }
    }

    /// Whether its process has ended. A child of that may still hold the input open.
    pub fn is_gone(&self) -> bool {
        self.process.as_ref().is_some_and(|folder| !folder.exists())
    }

    pub fn initialize_result(&self) -> Value {
        const INCREMENTAL: u32 = 2;
        json!({
            "serverInfo": {"name": "respin", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentSymbolProvider": true,
                "codeActionProvider": true,
                "codeLensProvider": {"resolveProvider": true},
                "executeCommandProvider": {"commands": [SHOW_IR_COMMAND]},
            },
        })
    }

    pub fn respond(&self, id: RequestId, outcome: Outcome) {
        self.send(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => Response::new_err(id, error.code as i32, error.message),
        });
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        self.send(Notification::new(method.into(), params));
    }

    /// Sends a request whose answer does not matter.
    pub fn request(&self, method: &str, params: impl Serialize) {
        let id = self.requests.replace(self.requests.get().wrapping_add(1));
        self.send(Request::new(id.into(), method.into(), params));
    }

    pub fn log_error(&self, message: &str) {
        self.notify("window/logMessage", json!({"type": 1, "message": message}));
    }

    pub fn warn(&self, message: &str) {
        self.notify("window/showMessage", json!({"type": 2, "message": message}));
    }

    pub fn show(&self, message: &str) {
        self.notify("window/showMessage", json!({"type": 3, "message": message}));
    }

    /// If the client has gone, the main loop finds that out by itself.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.sender.send(message.into());
    }
}
