//! The modules whose latest build failed, with their first errors.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::fields::Fields;

const ERRORS_PER_MODULE: usize = 10;
/// Further modules are only named.
const MODULES_WITH_ERRORS: usize = 200;
const MESSAGE_BYTES: usize = 1000;

#[derive(Default, Serialize)]
pub struct Failures(BTreeMap<Arc<str>, Failure>);

#[derive(Default, Serialize)]
struct Failure {
    errors: Vec<BuildError>,
    errors_left_out: usize,
}

#[derive(Serialize)]
struct BuildError {
    /// `FILE:LINE:COLUMN`.
    place: Arc<str>,
    code: Arc<str>,
    message: String,
}

impl Failures {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Forgets what was known of a module, as newer errors follow if it has any.
    pub fn reset(&mut self, module: &str) {
        self.0.remove(module);
    }

    pub fn add_error(&mut self, module: Arc<str>, fields: &Fields) {
        let has_room = self.0.len() <= MODULES_WITH_ERRORS;
        let failure = self.0.entry(module).or_default();
        if !has_room || failure.errors.len() == ERRORS_PER_MODULE {
            failure.errors_left_out += 1;
            return;
        }
        let text = fields.text_or_empty("text");
        failure.errors.push(BuildError {
            place: fields.text_or_empty("place"),
            code: fields.text_or_empty("code"),
            message: text[..text.floor_char_boundary(MESSAGE_BYTES)].into(),
        });
    }
}
