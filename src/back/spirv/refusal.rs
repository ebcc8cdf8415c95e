//! Why something cannot be written.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, LIMIT, Place};

/// The code of what SPIR-V, or the part of it that the device takes, cannot say.
const NOT_IN_SPIRV: &str = "not-in-spirv";

/// An error that has no place yet. It is boxed, as nearly every step returns a [`Result`].
#[derive(Clone, Debug)]
pub struct Refusal(Box<Diagnostic>);

pub type Result<T = ()> = std::result::Result<T, Refusal>;

impl Refusal {
    pub fn new(message: impl Into<String>) -> Refusal {
        Refusal(Diagnostic::error(NOT_IN_SPIRV, Place::Module, message).into())
    }

    /// `what` follows "has no", as in "inline assembly".
    pub fn lacks(what: impl std::fmt::Display) -> Refusal {
        Refusal::new(format!("SPIR-V for OpenCL has no {what}"))
    }

    /// The same for a shader.
    pub fn vulkan_lacks(what: impl std::fmt::Display) -> Refusal {
        Refusal::new(format!("SPIR-V for Vulkan has no {what}"))
    }

    /// `what` is counted, as in "cases in a switch".
    pub fn past_limit(limit: usize, what: &str) -> Refusal {
        let message = format!("SPIR-V allows at most {limit} {what}");
        Refusal(Diagnostic::error(LIMIT, Place::Module, message).into())
    }

    pub fn help(self, help: impl AsRef<str>) -> Refusal {
        Refusal(self.0.help(help).into())
    }
}

/// The refusals of a function or a module. Each reason is given once, where it first arises.
#[derive(Default)]
pub struct Refusals {
    errors: Vec<Diagnostic>,
    messages: FxHashSet<String>,
}

impl Refusals {
    pub fn add(&mut self, refusal: Refusal, place: Place) {
        self.add_placed(Diagnostic { place, ..*refusal.0 });
    }

    pub fn add_placed(&mut self, error: Diagnostic) {
        if self.messages.insert(error.message.clone()) {
            self.errors.push(error);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn into_errors(self) -> Vec<Diagnostic> {
        self.errors
    }
}
