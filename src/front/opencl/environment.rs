//! All that the checker and the lowering may know beyond their tokens.
//!
//! What a body asks of it is noted, since its result holds only while the answers do.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::check::BuiltinCalls;
use super::entities::{FileScope, ScopeMoment};
use super::interned::Interned;
use super::settings::Rules;
use super::types::{Layouts, Record, RecordId};
use crate::ir::{DataLayout, Target};

/// What follows from the rules alone, and so serves every file that has the same.
pub struct Language {
    pub rules: std::sync::Arc<Rules>,
    pub target: Target,
    pub builtin_calls: BuiltinCalls,
}

impl Language {
    pub fn new(rules: std::sync::Arc<Rules>) -> Language {
        Language { target: rules.target(), rules, builtin_calls: BuiltinCalls::default() }
    }
}

pub enum ScopeAccess<'a> {
    /// For the outline, which adds to it.
    Growing(&'a mut FileScope),
    /// For a body.
    Frozen(&'a FileScope, ScopeMoment),
}

pub struct Environment<'a> {
    pub language: &'a Language,
    pub access: ScopeAccess<'a>,
    /// Those that the body defines.
    pub own_records: FxHashMap<RecordId, Interned<Record>>,
    /// What each of the file's was found to be.
    pub seen_records: RefCell<FxHashMap<RecordId, Option<Interned<Record>>>>,
}

impl<'a> Environment<'a> {
    pub fn new(language: &'a Language, access: ScopeAccess<'a>) -> Environment<'a> {
        Environment {
            language,
            access,
            own_records: FxHashMap::default(),
            seen_records: RefCell::default(),
        }
    }

    #[inline]
    pub fn rules(&self) -> &'a Rules {
        &self.language.rules
    }

    #[inline]
    pub fn scope(&self) -> (&FileScope, ScopeMoment) {
        match &self.access {
            ScopeAccess::Growing(scope) => (scope, ScopeMoment::NOW),
            ScopeAccess::Frozen(scope, moment) => (scope, *moment),
        }
    }
}

impl Layouts for Environment<'_> {
    fn record(&self, id: RecordId) -> Option<Interned<Record>> {
        match &self.access {
            ScopeAccess::Growing(scope) => scope.record(id, ScopeMoment::NOW),
            ScopeAccess::Frozen(..) if id.owner.is_some() => self.own_records.get(&id).copied(),
            ScopeAccess::Frozen(scope, moment) => *self
                .seen_records
                .borrow_mut()
                .entry(id)
                .or_insert_with(|| scope.record(id, *moment)),
        }
    }

    #[inline]
    fn data_layout(&self) -> &DataLayout {
        &self.language.target.layout
    }
}
