//! The words that the parts of the server share: errors, parameters and its one command.

use std::path::PathBuf;

use lsp_server::ErrorCode;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::uri::path_of;

pub const SHOW_IR_COMMAND: &str = "respin.showOptimizedIr";
pub const SHOW_IR_TITLE: &str = "Show optimised IR";

/// What a request is answered with.
pub type Outcome<T = Value> = Result<T, RequestError>;

#[derive(Clone)]
pub struct RequestError {
    pub code: ErrorCode,
    pub message: String,
}

impl RequestError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> RequestError {
        RequestError { code, message: message.into() }
    }

    pub fn panicked() -> RequestError {
        RequestError::new(ErrorCode::InternalError, "respin panicked")
    }
}

pub fn parse<T: DeserializeOwned>(params: Value) -> Outcome<T> {
    serde_json::from_value(params).map_err(|error| {
        RequestError::new(ErrorCode::InvalidParams, format!("invalid parameters: {error}"))
    })
}

/// The document that a request or a notification is about.
pub fn document_path(params: &Value) -> Outcome<PathBuf> {
    Ok(path_of(&parse(params["textDocument"]["uri"].clone())?))
}
