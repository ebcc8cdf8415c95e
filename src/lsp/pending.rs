//! The questions that workers have yet to answer.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use gen_lsp_types as lsp;
use lsp_server::RequestId;
use serde_json::Value;

use super::worker::Ticket;
use crate::ir::Symbol;

pub struct Pending {
    /// `None` if the server asks for itself.
    pub id: Option<RequestId>,
    /// The document whose worker was asked.
    pub path: PathBuf,
    pub ticket: Ticket,
    pub purpose: Purpose,
}

/// What becomes of the answer.
pub enum Purpose {
    Hover(lsp::Range),
    /// With the arguments of the command that a click runs.
    Lens(lsp::CodeLens, Value),
    Definition,
    OpenView,
    RefreshView(Symbol),
}

impl Pending {
    pub fn has_ticket(&self, ticket: &Weak<()>) -> bool {
        Arc::downgrade(&self.ticket).ptr_eq(ticket)
    }
}
