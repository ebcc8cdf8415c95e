//! Asking a worker, and turning its answer into the response that the client waits for.

use std::path::Path;
use std::sync::Weak;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, RequestId};
use serde_json::{Value, json};

use super::Server;
use crate::driver::Optimized;
use crate::lsp::diagnostics::Files;
use crate::lsp::facts;
use crate::lsp::pending::{Pending, Purpose};
use crate::lsp::protocol::{Outcome, RequestError, SHOW_IR_COMMAND};
use crate::lsp::worker::{Answer, FunctionName, Question, SourcePlace, Ticket};
use crate::passes::Recipe;

impl Server {
    /// `id` is the request that waits, if any.
    pub(super) fn ask(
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

    /// Asks anew for the function in a document's view.
    pub(super) fn refresh_view(&mut self, path: &Path) {
        let Some(symbol) = self.views.function_of(path) else { return };
        let is_earlier_refresh = |pending: &Pending| pending.id.is_none() && pending.path == path;
        self.pending.retain(|pending| !is_earlier_refresh(pending));
        let question = Question::Optimize(FunctionName::Symbol(symbol));
        self.ask(None, path, question, Purpose::RefreshView(symbol));
    }

    /// Answers the pending requests that `test` chooses with an error.
    pub(super) fn abandon(
        &mut self,
        test: impl Fn(&Pending) -> bool,
        code: ErrorCode,
        message: &str,
    ) {
        for pending in self.pending.extract_if(.., |pending| test(pending)) {
            if let Some(document) = self.documents.get(&pending.path) {
                document.worker.withdraw(pending.ticket);
            }
            if let Some(id) = pending.id {
                self.client.respond(id, Err(RequestError::new(code, message)));
            }
        }
    }

    /// # Errors
    ///
    /// What went wrong, if no request waits to be told of it.
    pub(super) fn answered(&mut self, ticket: &Weak<()>, answer: Answer) -> Outcome<()> {
        let index = self.pending.iter().position(|pending| pending.has_ticket(ticket));
        let Some(index) = index else { return Ok(()) };
        let Pending { id, path, purpose, .. } = self.pending.remove(index);
        let outcome = match answer {
            Answer::Optimized(found, recipe) => self.use_optimized(&path, purpose, &found, &recipe),
            Answer::Places(places) => Ok(self.locations(places)),
            Answer::Panicked => Err(RequestError::panicked()),
        };
        let Some(id) = id else { return outcome.map(drop) };
        self.client.respond(id, outcome);
        Ok(())
    }

    fn use_optimized(
        &mut self,
        path: &Path,
        purpose: Purpose,
        found: &[Optimized],
        recipe: &Recipe,
    ) -> Outcome {
        let function = found.first();
        match purpose {
            Purpose::Hover(range) if !found.is_empty() => Ok(self.hover_card(range, found, recipe)),
            Purpose::Lens(lens, arguments) => {
                let title = function.map_or("not compiled".into(), |it| facts::summary(it, recipe));
                let command =
                    json!({"title": title, "command": SHOW_IR_COMMAND, "arguments": arguments});
                Ok(json!({"range": lens.range, "command": command, "data": lens.data}))
            }
            Purpose::OpenView => {
                let source = self.documents[path].uri.clone();
                self.views.open(&self.client, path, source, function, recipe)
            }
            // By now the view may show another function.
            Purpose::RefreshView(symbol) if self.views.function_of(path) == Some(symbol) => {
                self.views.update(&self.client, path, function, recipe).map(|()| Value::Null)
            }
            Purpose::Hover(_) | Purpose::RefreshView(_) | Purpose::Definition => Ok(Value::Null),
        }
    }

    fn hover_card(&self, range: lsp::Range, overloads: &[Optimized], recipe: &Recipe) -> Value {
        let is_markdown = self.client.has_markdown;
        let texts: Vec<_> =
            overloads.iter().map(|function| facts::hover(function, recipe, is_markdown)).collect();
        let kind = if is_markdown { "markdown" } else { "plaintext" };
        json!({"contents": {"kind": kind, "value": texts.join("\n\n")}, "range": range})
    }

    fn locations(&self, places: Vec<SourcePlace>) -> Value {
        let mut files = Files::new(&self.documents, &self.client);
        let locate =
            |place: SourcePlace| json!(files.location(&place.file, place.line, place.columns));
        places.into_iter().map(locate).collect()
    }
}
