//! Requests. Those that need only the text are answered at once, the others by a worker.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use gen_lsp_types::{self as lsp, Uri};
use lsp_server::{ErrorCode, Request, RequestId};
use serde_json::{Value, json};

use super::client::Outcome;
use super::diagnostics::Files;
use super::server::{Document, Server, document_path, parse};
use super::uri::path_of;
use super::worker::{Answer, Kind, Question, Target, Ticket};
use super::{facts, opencl, view};
use crate::front::llvm::{Entry, EntryKind, Outline};
use crate::ir::Symbol;

/// A question that a worker has yet to answer.
pub struct Pending {
    /// `None` if the server asks for itself.
    pub id: Option<RequestId>,
    pub path: PathBuf,
    ticket: Ticket,
    purpose: Purpose,
}

pub enum Purpose {
    Hover(lsp::Range),
    Lens(lsp::CodeLens, Value),
    Definition,
    View,
    Refresh(Symbol),
}

/// `None` if the answer comes later.
type Reply = Outcome<Option<Value>>;

const NOTHING: Reply = Ok(Some(Value::Null));

impl Server {
    pub fn request(&mut self, Request { id, method, params }: Request) -> Reply {
        let handler = match &*method {
            "textDocument/documentSymbol" => Server::symbols,
            "textDocument/definition" => Server::definition,
            "textDocument/references" => Server::references,
            "textDocument/hover" => Server::hover,
            "textDocument/codeLens" => Server::lenses,
            "textDocument/codeAction" => Server::actions,
            "codeLens/resolve" => return self.resolve_lens(id, parse(params)?),
            "workspace/executeCommand" => return self.execute(id, parse(params)?),
            "initialize" => {
                return Err((ErrorCode::InvalidRequest, "the server is initialized".into()));
            }
            _ => return Err((ErrorCode::MethodNotFound, format!("unknown method `{method}`"))),
        };
        let path = document_path(&params)?;
        if self.documents.contains_key(&path) { handler(self, id, &path, params) } else { NOTHING }
    }

    fn symbols(&mut self, _: RequestId, path: &Path, _: Value) -> Reply {
        let Document { uri, text, .. } = &self.documents[path];
        let symbol = |item: Entry| {
            let kind = match item.kind {
                EntryKind::Definition | EntryKind::Declaration => lsp::SymbolKind::Function,
                EntryKind::Variable => lsp::SymbolKind::Variable,
                EntryKind::Type if self.client.has_later_kinds => lsp::SymbolKind::Struct,
                EntryKind::Type => lsp::SymbolKind::Class,
            };
            let name = text.string(item.name.clone());
            // No name may be empty, though a half-typed one is only its sigil.
            let name =
                name.strip_prefix(['@', '%']).filter(|rest| !rest.is_empty()).unwrap_or(&name);
            let (range, selection) = (text.range(item.span), text.range(item.name));
            if self.client.has_nested_symbols {
                json!({"name": name, "kind": kind, "range": range, "selectionRange": selection})
            } else {
                json!({"name": name, "kind": kind, "location": {"uri": uri, "range": range}})
            }
        };
        Ok(Some(self.documents[path].items().into_iter().map(symbol).collect()))
    }

    fn definition(&mut self, id: RequestId, path: &Path, params: Value) -> Reply {
        let document = &self.documents[path];
        let offset = document.text.offset(parse(params["position"].clone())?);
        if document.kind == Kind::Ir {
            return Ok(Some(document.mentions(offset, |is_definition| is_definition)));
        }
        let Some(word) = opencl::word_at(document.text.bytes(), offset) else { return NOTHING };
        self.ask(Some(id), path, Question::Define(document.text.string(word)), Purpose::Definition);
        Ok(None)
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
        let (bytes, offset) =
            (document.text.bytes(), document.text.offset(parse(params["position"].clone())?));
        let name = match document.kind {
            Kind::Ir => Outline::new(bytes).global_at(offset),
            _ => opencl::word_at(bytes, offset),
        };
        let Some(name) = name else { return NOTHING };
        let is_definition = document.function_at(offset).is_some_and(|item| item.name == name);
        let question = Question::Optimize(document.target(name.clone(), is_definition));
        self.ask(Some(id), path, question, Purpose::Hover(document.text.range(name)));
        Ok(None)
    }

    /// Optimising takes time, so only the lenses that the client goes on to resolve get a title.
    fn lenses(&mut self, _: RequestId, path: &Path, _: Value) -> Reply {
        let Document { uri, text, .. } = &self.documents[path];
        let lens = |item: Entry| {
            let data = json!([uri, text.string(item.name.clone())]);
            json!({"range": text.range(item.name), "data": data})
        };
        Ok(Some(self.documents[path].functions().map(lens).collect()))
    }

    fn resolve_lens(&mut self, id: RequestId, lens: lsp::CodeLens) -> Reply {
        let (uri, name): (Uri, String) = parse(json!(lens.data))?;
        let path = path_of(&uri);
        let target = self.documents.get(&path).and_then(|document| {
            let name = document.function_named(&name, lens.range.start)?.name;
            Some(document.target(name, true))
        });
        let target = target.ok_or((ErrorCode::ContentModified, "the function is gone".into()))?;
        let arguments = json!([uri, lens.range.start, name]);
        self.ask(Some(id), &path, Question::Optimize(target), Purpose::Lens(lens, arguments));
        Ok(None)
    }

    fn actions(&mut self, _: RequestId, path: &Path, params: Value) -> Reply {
        let document = &self.documents[path];
        let start: lsp::Position = parse(params["range"]["start"].clone())?;
        // The action has no kind, so any filter leaves it out.
        if params["context"]["only"].is_array()
            || document.function_at(document.text.offset(start)).is_none()
        {
            return Ok(Some(json!([])));
        }
        let arguments = json!([document.uri, start]);
        let command =
            json!({"title": view::TITLE, "command": view::COMMAND, "arguments": arguments});
        let literal = json!({"title": view::TITLE, "command": command});
        Ok(Some(json!([if self.client.has_action_literals { literal } else { command }])))
    }

    /// The arguments are a URI, a position and, from a lens that may have moved, the function's name.
    fn execute(&mut self, id: RequestId, params: lsp::ExecuteCommandParams) -> Reply {
        if params.command != view::COMMAND {
            return Err((
                ErrorCode::InvalidParams,
                format!("unknown command `{}`", params.command),
            ));
        }
        let arguments = json!(params.arguments);
        let path = path_of(&parse(arguments[0].clone())?);
        let position = parse(arguments[1].clone())?;
        let target = self.documents.get(&path).and_then(|document| {
            let function = match arguments[2].as_str() {
                Some(name) => document.function_named(name, position),
                None => document.function_at(document.text.offset(position)),
            };
            Some(document.target(function?.name, true))
        });
        let target =
            target.ok_or((ErrorCode::RequestFailed, "there is no function here".into()))?;
        self.ask(Some(id), &path, Question::Optimize(target), Purpose::View);
        Ok(None)
    }

    pub fn ask(
        &mut self,
        id: Option<RequestId>,
        path: &Path,
        question: Question,
        purpose: Purpose,
    ) {
        let ticket = Ticket::default();
        self.documents[path].worker.ask(&ticket, question);
        self.pending.push(Pending { id, path: path.to_owned(), ticket, purpose });
    }

    /// Answers some pending requests with an error.
    pub fn abandon(&mut self, test: impl Fn(&Pending) -> bool, code: ErrorCode, message: &str) {
        for Pending { id, path, ticket, .. } in self.pending.extract_if(.., |pending| test(pending))
        {
            if let Some(document) = self.documents.get(&path) {
                document.worker.withdraw(ticket);
            }
            id.into_iter().for_each(|id| self.client.respond(id, Err((code, message.into()))));
        }
    }

    pub fn answered(&mut self, ticket: &Weak<()>, answer: Answer) {
        let is_it = |pending: &Pending| Arc::downgrade(&pending.ticket).ptr_eq(ticket);
        let Some(index) = self.pending.iter().position(is_it) else { return };
        let Pending { id, path, purpose, .. } = self.pending.remove(index);
        let outcome = match (purpose, answer) {
            (Purpose::Hover(_), Answer::Optimized(found, _)) if found.is_empty() => Ok(Value::Null),
            (Purpose::Hover(range), Answer::Optimized(found, recipe)) => {
                let is_markdown = self.client.has_markdown;
                let texts: Vec<_> = found
                    .iter()
                    .map(|function| facts::hover(function, &recipe, is_markdown))
                    .collect();
                let kind = if is_markdown { "markdown" } else { "plaintext" };
                Ok(json!({"contents": {"kind": kind, "value": texts.join("\n\n")}, "range": range}))
            }
            (Purpose::Lens(lens, arguments), Answer::Optimized(found, recipe)) => {
                let title = found.first().map(|function| facts::summary(function, &recipe));
                let title = title.unwrap_or_else(|| "not compiled".into());
                let command =
                    json!({"title": title, "command": view::COMMAND, "arguments": arguments});
                Ok(json!({"range": lens.range, "command": command, "data": lens.data}))
            }
            (Purpose::View, Answer::Optimized(found, recipe)) => {
                self.open_view(&path, &found, &recipe)
            }
            (Purpose::Refresh(symbol), Answer::Optimized(found, recipe)) => {
                self.update_view(&path, symbol, &found, &recipe)
            }
            (_, Answer::Places(places)) => {
                let mut files = Files::new(self);
                let locate =
                    |(file, line, columns): (PathBuf, _, _)| files.location(&file, line, columns);
                Ok(json!(places.into_iter().map(locate).collect::<Vec<_>>()))
            }
            _ => Err((ErrorCode::InternalError, "respin panicked".into())),
        };
        match (id, outcome) {
            (Some(id), outcome) => self.client.respond(id, outcome),
            (None, Err((_, message))) => self.client.log_error(&message),
            (None, Ok(_)) => {}
        }
    }
}

impl Document {
    fn items(&self) -> Vec<Entry> {
        let bytes = self.text.bytes();
        if self.kind == Kind::Ir {
            return Outline::new(bytes).entries().collect();
        }
        let item =
            |f: opencl::Function| Entry { kind: EntryKind::Definition, name: f.name, span: f.span };
        opencl::functions(bytes).into_iter().map(item).collect()
    }

    fn functions(&self) -> impl Iterator<Item = Entry> {
        self.items().into_iter().filter(|item| item.kind == EntryKind::Definition)
    }

    fn function_at(&self, offset: usize) -> Option<Entry> {
        self.functions().filter(|item| item.span.start <= offset && offset <= item.span.end).last()
    }

    /// Of several overloads, the one nearest to `position`.
    fn function_named(&self, name: &str, position: lsp::Position) -> Option<Entry> {
        let named =
            self.functions().filter(|f| self.text.bytes()[f.name.clone()] == *name.as_bytes());
        named.min_by_key(|function| function.name.start.abs_diff(self.text.offset(position)))
    }

    fn target(&self, name: Range<usize>, is_definition: bool) -> Target {
        if self.kind == Kind::Ir {
            return Target::Symbol(Outline::symbol(&self.text.bytes()[name]));
        }
        let line = is_definition.then(|| self.text.position(name.start).line + 1);
        Target::Named(self.text.string(name), line)
    }

    /// The locations of the IR name at `offset`, of which `test` chooses uses or definitions.
    fn mentions(&self, offset: usize, test: impl Fn(bool) -> bool) -> Value {
        let mentions = Outline::new(self.text.bytes()).mentions(offset).into_iter();
        let wanted = mentions.filter(|mention| test(mention.is_definition));
        wanted
            .map(|mention| json!({"uri": self.uri, "range": self.text.range(mention.span)}))
            .collect()
    }
}
