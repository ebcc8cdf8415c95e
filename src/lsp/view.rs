//! "Show optimised IR": one function of a document, kept current.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use lsp_server::ErrorCode;
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};

use super::client::Client;
use super::protocol::{Outcome, RequestError};
use super::{facts, uri};
use crate::driver::{Optimized, normalized};
use crate::ir::Symbol;
use crate::passes::Recipe;

const OUTDATED: &str = "; Out of date: the function has errors, is unused, or is gone.\n";

#[derive(Default)]
pub struct Views {
    /// By the path of the document that each one shows a part of.
    open: BTreeMap<PathBuf, View>,
    /// It holds their files, and goes when the server does.
    folder: Option<TempDir>,
}

struct View {
    source: Uri,
    symbol: Symbol,
    text: String,
    /// `None` if the client takes the text itself.
    file: Option<PathBuf>,
}

impl Views {
    pub fn is_view(&self, file: &Path) -> bool {
        self.folder.as_ref().is_some_and(|folder| file.starts_with(normalized(folder.path())))
    }

    /// The function that the view of a document shows.
    pub fn function_of(&self, document: &Path) -> Option<Symbol> {
        self.open.get(document).map(|view| view.symbol)
    }

    /// Ends the view of that document, or in that file.
    pub fn close(&mut self, path: &Path) {
        self.open.retain(|document, view| document != path && view.file.as_deref() != Some(path));
    }

    /// Answers the command. `document` and `source` name the same file.
    pub fn open(
        &mut self,
        client: &Client,
        document: &Path,
        source: Uri,
        function: Option<&Optimized>,
        recipe: &Recipe,
    ) -> Outcome {
        let Some(function) = function else {
            let message = "this function is not compiled: it is unused, or there are errors";
            return Err(RequestError::new(ErrorCode::RequestFailed, message));
        };
        let text = text_of(function, recipe);
        let file = self.write(client, document, &text)?;
        let view = View { source, symbol: function.symbol, text, file };
        let result = view.describe(true);
        match &view.file {
            None => client.notify("respin/optimizedIr", &result),
            Some(file) if client.shows_documents => {
                let params = json!({"uri": uri::of_path(file), "takeFocus": false});
                client.request("window/showDocument", params);
            }
            Some(file) => client.show(&format!("The optimised IR is in {}", file.display())),
        }
        self.open.insert(document.to_owned(), view);
        Ok(result)
    }

    /// Brings the view of a document up to date. If the `function` is gone, its last text stays.
    pub fn update(
        &mut self,
        client: &Client,
        document: &Path,
        function: Option<&Optimized>,
        recipe: &Recipe,
    ) -> Outcome<()> {
        let Some(view) = self.open.get(document) else { return Ok(()) };
        let text = match function {
            Some(function) => text_of(function, recipe),
            None => format!("{OUTDATED}{}", view.text.trim_start_matches(OUTDATED)),
        };
        if text == view.text {
            return Ok(());
        }
        let view = View { source: view.source.clone(), symbol: view.symbol, text, file: None };
        let view = View { file: self.write(client, document, &view.text)?, ..view };
        if view.file.is_none() {
            client.notify("respin/optimizedIr", view.describe(false));
        }
        self.open.insert(document.to_owned(), view);
        Ok(())
    }

    /// The view's file, unless the client takes the text itself.
    fn write(&mut self, client: &Client, document: &Path, text: &str) -> Outcome<Option<PathBuf>> {
        if client.shows_ir {
            return Ok(None);
        }
        self.write_file(document, text).map(Some).map_err(|error| {
            let message = format!("cannot write the optimised IR: {error}");
            RequestError::new(ErrorCode::RequestFailed, message)
        })
    }

    fn write_file(&mut self, document: &Path, text: &str) -> io::Result<PathBuf> {
        let top = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(TempDir::with_prefix("respin-")?),
        };
        // Documents in different folders may have the same name.
        let digest = xxhash_rust::xxh3::xxh3_64(document.as_os_str().as_encoded_bytes());
        let folder = normalized(top.path()).join(format!("{digest:x}"));
        std::fs::create_dir_all(&folder)?;
        let file = folder.join(document.file_name().unwrap_or_default()).with_extension("opt.ll");
        let draft = NamedTempFile::new_in(folder)?;
        std::fs::write(&draft, text)?;
        draft.persist(&file)?;
        Ok(file)
    }
}

impl View {
    fn describe(&self, is_requested: bool) -> Value {
        json!({
            "source": self.source,
            "function": self.symbol.to_string(),
            "text": self.text,
            "requested": is_requested,
            "uri": self.file.as_deref().map(uri::of_path),
        })
    }
}

fn text_of(function: &Optimized, recipe: &Recipe) -> String {
    format!("; {}\n{}", facts::summary(function, recipe), function.text)
}
