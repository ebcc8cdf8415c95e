//! Requests. Those that need only the text are answered at once, the others by a worker.

use std::path::Path;

use gen_lsp_types::{self as lsp, Uri};
use lsp_server::{ErrorCode, Request, RequestId};
use serde_json::{Value, json};

use super::Server;
use crate::front::llvm::{OutlineEntry, OutlineKind};
use crate::lsp::document::Document;
use crate::lsp::pending::Purpose;
use crate::lsp::protocol::{
    Outcome, RequestError, SHOW_IR_COMMAND, SHOW_IR_TITLE, document_path, parse,
};
use crate::lsp::uri::path_of;
use crate::lsp::worker::{Kind, Question};

/// `None` if the answer comes later.
type Reply = Outcome<Option<Value>>;

const NOTHING: Reply = Ok(Some(Value::Null));
const LATER: Reply = Ok(None);

fn refuse(code: ErrorCode, message: impl Into<String>) -> Reply {
    Err(RequestError::new(code, message))
}

impl Server {
    pub(super) fn request(&mut self, Request { id, method, params }: Request) -> Reply {
        let handler = match &*method {
            "textDocument/documentSymbol" => Server::symbols,
            "textDocument/definition" => Server::definition,
            "textDocument/references" => Server::references,
            "textDocument/hover" => Server::hover,
            "textDocument/codeLens" => Server::lenses,
            "textDocument/codeAction" => Server::actions,
            "codeLens/resolve" => return self.resolve_lens(id, parse(params)?),
            "workspace/executeCommand" => return self.execute(id, parse(params)?),
            "initialize" => return refuse(ErrorCode::InvalidRequest, "the server is initialized"),
            _ => return refuse(ErrorCode::MethodNotFound, format!("unknown method `{method}`")),
        };
        let path = document_path(&params)?;
        if self.documents.contains_key(&path) { handler(self, id, &path, params) } else { NOTHING }
    }

    fn symbols(&mut self, _: RequestId, path: &Path, _: Value) -> Reply {
        let document = &self.documents[path];
        Ok(Some(document.entries().into_iter().map(|it| self.symbol(document, it)).collect()))
    }

    fn symbol(&self, Document { uri, text, .. }: &Document, entry: OutlineEntry) -> Value {
        let kind = match entry.kind {
            OutlineKind::Definition | OutlineKind::Declaration => lsp::SymbolKind::Function,
            OutlineKind::Variable => lsp::SymbolKind::Variable,
            OutlineKind::Type if self.client.has_later_kinds => lsp::SymbolKind::Struct,
            OutlineKind::Type => lsp::SymbolKind::Class,
        };
        let name = text.string(entry.name.clone());
        // No name may be empty, though a half-typed one is only its sigil.
        let name = name.strip_prefix(['@', '%']).filter(|rest| !rest.is_empty()).unwrap_or(&name);
        let range = text.range(entry.span);
        if self.client.has_nested_symbols {
            let selection = text.range(entry.name);
            json!({"name": name, "kind": kind, "range": range, "selectionRange": selection})
        } else {
            json!({"name": name, "kind": kind, "location": {"uri": uri, "range": range}})
        }
    }

    fn definition(&mut self, id: RequestId, path: &Path, params: Value) -> Reply {
        let document = &self.documents[path];
        let offset = document.text.offset(parse(params["position"].clone())?);
        if document.kind == Kind::Ir {
            return Ok(Some(document.mentions(offset, |is_definition| is_definition)));
        }
        let Some(name) = document.name_at(offset) else { return NOTHING };
        self.ask(Some(id), path, Question::Define(document.text.string(name)), Purpose::Definition);
        LATER
    }

    fn references(&mut self, _: RequestId, path: &Path, params: Value) -> Reply {
        let document = &self.documents[path];
        let params: lsp::ReferenceParams = parse(params)?;
        if document.kind != Kind::Ir {
            return NOTHING;
        }
        let offset = document.text.offset(params.text_document_position_params.position);
        let wants_all = params.context.include_declaration;
        Ok(Some(document.mentions(offset, |is_definition| wants_all || !is_definition)))
    }

    fn hover(&mut self, id: RequestId, path: &Path, params: Value) -> Reply {
        let document = &self.documents[path];
        let offset = document.text.offset(parse(params["position"].clone())?);
        let Some(name) = document.name_at(offset) else { return NOTHING };
        let is_definition = document.function_at(offset).is_some_and(|it| it.name == name);
        let question = Question::Optimize(document.function_name(name.clone(), is_definition));
        self.ask(Some(id), path, question, Purpose::Hover(document.text.range(name)));
        LATER
    }

    /// Optimising takes time, so only the lenses that the client goes on to resolve get a title.
    fn lenses(&mut self, _: RequestId, path: &Path, _: Value) -> Reply {
        let document = &self.documents[path];
        let lens = |function: OutlineEntry| {
            let data = json!([document.uri, document.text.string(function.name.clone())]);
            json!({"range": document.text.range(function.name), "data": data})
        };
        Ok(Some(document.functions().map(lens).collect()))
    }

    fn resolve_lens(&mut self, id: RequestId, lens: lsp::CodeLens) -> Reply {
        let (uri, name): (Uri, String) = parse(json!(lens.data))?;
        let path = path_of(&uri);
        let find = |document: &Document| document.function_named(&name, lens.range.start);
        let Some(question) = self.question_about(&path, find) else {
            return refuse(ErrorCode::ContentModified, "the function is gone");
        };
        let arguments = json!([uri, lens.range.start, name]);
        self.ask(Some(id), &path, question, Purpose::Lens(lens, arguments));
        LATER
    }

    fn actions(&mut self, _: RequestId, path: &Path, params: Value) -> Reply {
        let document = &self.documents[path];
        let start: lsp::Position = parse(params["range"]["start"].clone())?;
        // The action has no kind, so any filter leaves it out.
        let has_filter = params["context"]["only"].is_array();
        if has_filter || document.function_at(document.text.offset(start)).is_none() {
            return Ok(Some(json!([])));
        }
        let arguments = json!([document.uri, start]);
        let command =
            json!({"title": SHOW_IR_TITLE, "command": SHOW_IR_COMMAND, "arguments": arguments});
        let literal = json!({"title": SHOW_IR_TITLE, "command": command});
        Ok(Some(json!([if self.client.has_action_literals { literal } else { command }])))
    }

    /// The arguments are a URI, a position and, from a lens that may have moved, the function's name.
    fn execute(&mut self, id: RequestId, params: lsp::ExecuteCommandParams) -> Reply {
        if params.command != SHOW_IR_COMMAND {
            return refuse(
                ErrorCode::InvalidParams,
                format!("unknown command `{}`", params.command),
            );
        }
        let arguments = json!(params.arguments);
        let path = path_of(&parse(arguments[0].clone())?);
        let position = parse(arguments[1].clone())?;
        let find = |document: &Document| match arguments[2].as_str() {
            Some(name) => document.function_named(name, position),
            None => document.function_at(document.text.offset(position)),
        };
        let Some(question) = self.question_about(&path, find) else {
            return refuse(ErrorCode::RequestFailed, "there is no function here");
        };
        self.ask(Some(id), &path, question, Purpose::OpenView);
        LATER
    }

    /// The question that optimises the definition which `find` picks from an open document.
    fn question_about(
        &self,
        path: &Path,
        find: impl Fn(&Document) -> Option<OutlineEntry>,
    ) -> Option<Question> {
        let document = self.documents.get(path)?;
        Some(Question::Optimize(document.function_name(find(document)?.name, true)))
    }
}
