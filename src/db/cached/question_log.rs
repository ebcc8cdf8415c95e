//! What a recorder keeps of the questions that a pass or a lint asks.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashSet;

/// Each question once, in the order in which it first came.
pub(super) struct QuestionLog<Q> {
    in_order: RefCell<Vec<Q>>,
    seen: RefCell<FxHashSet<Q>>,
}

impl<Q: Copy + Eq + Hash> QuestionLog<Q> {
    pub fn new() -> QuestionLog<Q> {
        QuestionLog { in_order: RefCell::default(), seen: RefCell::default() }
    }

    pub fn note(&self, question: Q) {
        if self.seen.borrow_mut().insert(question) {
            self.in_order.borrow_mut().push(question);
        }
    }

    pub fn into_vec(self) -> Vec<Q> {
        self.in_order.into_inner()
    }
}
