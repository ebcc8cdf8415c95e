//! The values of a span's or an event's fields.

use std::sync::Arc;

use serde::ser::{Serialize, Serializer};
use smallvec::SmallVec;
use tracing::field::{Field, Visit};

/// In the order in which they were first given.
#[derive(Default)]
pub struct Fields(SmallVec<[(&'static str, Value); 6]>);

#[derive(serde::Serialize)]
#[serde(untagged)]
enum Value {
    Text(Arc<str>),
    Number(u64),
    Flag(bool),
}

impl Fields {
    fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    fn set(&mut self, field: &Field, value: Value) {
        match self.0.iter_mut().find(|(known, _)| *known == field.name()) {
            Some((_, old)) => *old = value,
            None => self.0.push((field.name(), value)),
        }
    }

    pub fn text(&self, name: &str) -> Option<&Arc<str>> {
        if let Value::Text(text) = self.get(name)? { Some(text) } else { None }
    }

    pub fn text_or_empty(&self, name: &str) -> Arc<str> {
        self.text(name).cloned().unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        if let Value::Number(number) = self.get(name)? { Some(*number) } else { None }
    }

    pub fn flag(&self, name: &str) -> bool {
        matches!(self.get(name), Some(Value::Flag(true)))
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn std::fmt::Debug) {
        self.set(field, Value::Text(format!("{value:?}").into()));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, Value::Text(value.into()));
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, Value::Number(value));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        match u64::try_from(value) {
            Ok(value) => self.record_u64(field, value),
            Err(_) => self.record_debug(field, &value),
        }
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field, Value::Flag(value));
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
