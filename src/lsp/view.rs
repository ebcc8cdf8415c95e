//! "Show optimised IR": one function of a document, kept current.

use std::io;
use std::path::{Path, PathBuf};

use lsp_server::ErrorCode;
use serde_json::json;
use tempfile::{NamedTempFile, TempDir};

use super::client::Outcome;
use super::requests::Purpose;
use super::server::Server;
use super::worker::{Question, Target};
use super::{facts, uri};
use crate::driver::{Optimized, normalized};
use crate::ir::Symbol;
use crate::passes::Recipe;

pub const COMMAND: &str = "respin.showOptimizedIr";
pub const TITLE: &str = "Show optimised IR";

const OUTDATED: &str = "; Out of date: the function has errors, is unused, or is gone.\n";

pub struct View {
    /// `None` if the client takes the text itself.
    pub file: Option<PathBuf>,
    symbol: Symbol,
    text: String,
}

/// The folder of the files that hold views. It goes when the server does.
#[derive(Default)]
pub struct Views(Option<TempDir>);

impl Views {
    pub fn contains(&self, path: &Path) -> bool {
        self.0.as_ref().is_some_and(|folder| path.starts_with(normalized(folder.path())))
    }

    fn write(&mut self, source: &Path, text: &str) -> io::Result<PathBuf> {
        let folder = self.0.take().map_or_else(|| TempDir::with_prefix("respin-"), Ok)?;
        let digest = xxhash_rust::xxh3::xxh3_64(source.as_os_str().as_encoded_bytes());
        let folder = normalized(self.0.insert(folder).path()).join(format!("{digest:x}"));
        std::fs::create_dir_all(&folder)?;
        let file = folder.join(source.file_name().unwrap_or_default()).with_extension("opt.ll");
        let draft = NamedTempFile::new_in(folder)?;
        std::fs::write(&draft, text)?;
        draft.persist(&file)?;
        Ok(file)
    }
}

impl Server {
    pub fn open_view(&mut self, path: &Path, found: &[Optimized], recipe: &Recipe) -> Outcome {
        let Some(function) = found.first() else {
            let message = "this function is not compiled: it is unused, or there are errors";
            return Err((ErrorCode::RequestFailed, message.into()));
        };
        let result = self.show(path, function.symbol, text_of(function, recipe), true)?;
        if let Some(file) = self.documents[path].view.as_ref().and_then(|view| view.file.as_ref()) {
            if self.client.shows_documents {
                let params = json!({"uri": uri::of_path(file), "takeFocus": false});
                self.client.request("window/showDocument", params);
            } else {
                self.client.show(&format!("The optimised IR is in {}", file.display()));
            }
        }
        Ok(result)
    }

    pub fn refresh_view(&mut self, path: &Path) {
        let Some(view) = &self.documents[path].view else { return };
        let symbol = view.symbol;
        self.pending.retain(|pending| pending.id.is_some() || pending.path != path);
        self.ask(None, path, Question::Optimize(Target::Symbol(symbol)), Purpose::Refresh(symbol));
    }

    pub fn update_view(
        &mut self,
        path: &Path,
        symbol: Symbol,
        found: &[Optimized],
        recipe: &Recipe,
    ) -> Outcome {
        let view = self.documents[path].view.as_ref().filter(|view| view.symbol == symbol);
        let Some(view) = view else { return Ok(json!(null)) };
        let text = match found.first() {
            Some(function) => text_of(function, recipe),
            None => format!("{OUTDATED}{}", view.text.trim_start_matches(OUTDATED)),
        };
        if text == view.text { Ok(json!(null)) } else { self.show(path, symbol, text, false) }
    }

    fn show(&mut self, path: &Path, symbol: Symbol, text: String, is_requested: bool) -> Outcome {
        let file = (!self.client.shows_ir).then(|| self.views.write(path, &text)).transpose();
        let file = file.map_err(|error| {
            (ErrorCode::RequestFailed, format!("cannot write the optimised IR: {error}"))
        })?;
        let Some(document) = self.documents.get_mut(path) else { return Ok(json!(null)) };
        let result = json!({
            "source": document.uri,
            "function": symbol.to_string(),
            "text": text,
            "requested": is_requested,
            "uri": file.as_deref().map(uri::of_path),
        });
        if file.is_none() {
            self.client.notify("respin/optimizedIr", &result);
        }
        document.view = Some(View { file, symbol, text });
        Ok(result)
    }
}

fn text_of(function: &Optimized, recipe: &Recipe) -> String {
    format!("; {}\n{}", facts::summary(function, recipe), function.text)
}
