//! A client of the language server. Both tiers and the benchmark use it.
#![allow(dead_code, reason = "each user needs a part")]

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use lsp_server::{Connection, Message, Notification, Request, RequestId, Response, ResponseError};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

/// Only keeps a failure from hanging.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    connection: Connection,
    pub child: Option<Child>,
    requests: i32,
    versions: BTreeMap<String, i64>,
    /// What has arrived and was not yet waited for.
    pub unread: Vec<Message>,
}

pub fn uri(path: &Path) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#');
    format!("file://{}", utf8_percent_encode(path.to_str().unwrap(), ESCAPED))
}

pub fn position((line, character): (usize, usize)) -> Value {
    json!({"line": line, "character": character})
}

/// `LINE:CHARACTER-LINE:CHARACTER` of anything that has a range.
pub fn range(owner: &Value) -> String {
    let end = |end| format!("{}:{}", owner["range"][end]["line"], owner["range"][end]["character"]);
    format!("{}-{}", end("start"), end("end"))
}

/// Each diagnostic as its code and its line.
pub fn codes(diagnostics: &[Value]) -> Vec<String> {
    let code =
        |d: &Value| format!("{} {}", d["code"].as_str().unwrap(), d["range"]["start"]["line"]);
    diagnostics.iter().map(code).collect()
}

/// What a recent editor announces.
pub fn capable() -> Value {
    json!({
        "textDocument": {
            "publishDiagnostics": {"relatedInformation": true},
            "hover": {"contentFormat": ["markdown"]},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
        },
        "window": {"showDocument": {"support": true}},
        "experimental": {"checkStats": true},
    })
}

impl Editor {
    pub fn over(connection: Connection) -> Editor {
        let (requests, versions, unread) = Default::default();
        Editor { connection, child: None, requests, versions, unread }
    }

    /// Starts a server, and says nothing to it yet.
    pub fn spawn(command: &mut Command) -> Editor {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (near, Connection { sender, receiver }) = Connection::memory();
        std::thread::spawn(move || receiver.iter().try_for_each(|sent| sent.write(&mut input)));
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            let read = || Message::read(&mut output).expect("only the protocol is written");
            std::iter::from_fn(read).try_for_each(|message| sender.send(message)).is_ok()
        });
        let mut editor = Editor::over(near);
        editor.child = Some(child);
        editor
    }

    pub fn start(command: &mut Command, capabilities: Value) -> Editor {
        let mut editor = Editor::spawn(command);
        editor.initialize(json!({"capabilities": capabilities}));
        editor
    }

    pub fn initialize(&mut self, params: Value) -> Value {
        let result = self.request("initialize", params).unwrap();
        self.notify("initialized", json!({}));
        result["capabilities"].clone()
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Value) -> RequestId {
        self.requests += 1;
        let request = Request::new(self.requests.into(), method.into(), params);
        self.connection.sender.send(request.into()).unwrap();
        self.requests.into()
    }

    #[track_caller]
    pub fn response(&mut self, id: &RequestId) -> Result<Value, ResponseError> {
        self.wait(|message| match message {
            Message::Response(response) if response.id == *id => {
                Some(response.response_result.clone())
            }
            _ => None,
        })
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        let id = self.send(method, params);
        self.response(&id)
    }

    /// A request `textDocument/METHOD` about a place.
    #[track_caller]
    pub fn ask(&mut self, method: &str, uri: &str, at: (usize, usize)) -> Value {
        let params = json!({
            "textDocument": {"uri": uri},
            "position": position(at),
            "range": {"start": position(at), "end": position(at)},
            "context": {"includeDeclaration": true, "diagnostics": []},
        });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    #[track_caller]
    pub fn hover(&mut self, uri: &str, at: (usize, usize)) -> String {
        self.ask("hover", uri, at)["contents"]["value"].as_str().unwrap_or_default().into()
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let language = if uri.ends_with(".h") {
            "c"
        } else if uri.ends_with(".cl") {
            "opencl"
        } else {
            "llvm"
        };
        let document = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        self.versions.insert(uri.into(), 1);
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change(&mut self, uri: &str, changes: Value) {
        let version = self.versions.get_mut(uri).unwrap();
        *version += 1;
        let document = json!({"uri": uri, "version": version});
        self.notify(
            "textDocument/didChange",
            // Without the last field, clangd waits for more keystrokes.
            json!({"textDocument": document, "contentChanges": changes, "wantDiagnostics": true}),
        );
    }

    pub fn edit(&mut self, uri: &str, start: (usize, usize), end: (usize, usize), text: &str) {
        let range = json!({"start": position(start), "end": position(end)});
        self.change(uri, json!([{"range": range, "text": text}]));
    }

    pub fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    /// The next diagnostics for the document's newest version.
    #[track_caller]
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.diagnostics_when(uri, |_| true)
    }

    /// Waits until the newest version's diagnostics have these [`codes`].
    #[track_caller]
    pub fn expect(&mut self, uri: &str, expected: &[&str]) -> Vec<Value> {
        self.diagnostics_when(uri, |found| codes(found) == expected)
    }

    #[track_caller]
    fn diagnostics_when(&mut self, uri: &str, test: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let (version, mut seen) = (self.versions[uri], Vec::new());
        loop {
            let is_it = |params: &Value| params["uri"] == uri;
            let Some(params) = self.try_next("textDocument/publishDiagnostics", is_it) else {
                panic!("the diagnostics were {seen:#?}");
            };
            let found = params["diagnostics"].as_array().unwrap();
            if params["version"] == version && test(found) {
                return found.clone();
            }
            seen.push(params);
        }
    }

    /// The parameters of the next notification or request of the server's that passes `test`.
    #[track_caller]
    pub fn next(&mut self, method: &str, test: impl Fn(&Value) -> bool) -> Value {
        self.try_next(method, test).unwrap_or_else(|| panic!("no {method} in {:#?}", self.unread))
    }

    fn try_next(&mut self, wanted: &str, test: impl Fn(&Value) -> bool) -> Option<Value> {
        self.try_wait(|message| match message {
            Message::Notification(Notification { method, params })
            | Message::Request(Request { method, params, .. }) => {
                (method == wanted && test(params)).then(|| params.clone())
            }
            Message::Response(_) => None,
        })
    }

    #[track_caller]
    fn wait<T>(&mut self, pick: impl Fn(&Message) -> Option<T>) -> T {
        self.try_wait(pick).unwrap_or_else(|| panic!("only this came: {:#?}", self.unread))
    }

    fn try_wait<T>(&mut self, pick: impl Fn(&Message) -> Option<T>) -> Option<T> {
        for index in 0.. {
            if index == self.unread.len() {
                let message = self.connection.receiver.recv_timeout(PATIENCE).ok()?;
                if let Message::Request(request) = &message {
                    let _ = self
                        .connection
                        .sender
                        .send(Response::new_ok(request.id.clone(), ()).into());
                }
                self.unread.push(message);
            }
            if let Some(found) = pick(&self.unread[index]) {
                self.unread.remove(index);
                return Some(found);
            }
        }
        None
    }

    /// Closes the server's input, and returns its exit status.
    pub fn hang_up(mut self) -> i32 {
        self.connection.sender = Connection::memory().0.sender;
        self.child.take().unwrap().wait().unwrap().code().unwrap()
    }

    /// Says `exit` and, with the input still open, returns the exit status.
    pub fn exit(mut self) -> i32 {
        self.notify("exit", Value::Null);
        self.child.take().unwrap().wait().unwrap().code().unwrap()
    }
}

impl Drop for Editor {
    /// A server that is hung up on ends its clang and removes its temporary files.
    fn drop(&mut self) {
        self.connection.sender = Connection::memory().0.sender;
        if let Some(child) = &mut self.child {
            if std::thread::panicking() {
                let _ = child.kill();
            }
            let _ = child.wait();
        }
    }
}
