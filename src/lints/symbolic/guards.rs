//! A path condition: what must hold of a function's parameters for something to happen.

use serde::{Deserialize, Serialize};

use super::expr::Expr;

const MAX_GUARDS: usize = 6;

/// A conjunction of expressions, each of which holds if it is not 0. None is a constant, so the
/// empty set is the only one that is known to hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Guards(Vec<Expr>);

impl Guards {
    /// Holds always.
    pub const NONE: Guards = Guards(Vec::new());

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter()
    }

    /// For sufficient conditions, where none may be left out. `None` if `guard` is known to fail,
    /// or there is no room for it.
    pub fn and(mut self, guard: Expr) -> Option<Guards> {
        match guard {
            Expr::Int(0) => return None,
            Expr::Int(_) => {}
            _ if self.0.contains(&guard) => {}
            _ if self.0.len() == MAX_GUARDS => return None,
            _ => self.0.push(guard),
        }
        Some(self)
    }

    /// The same for several.
    pub fn and_all(self, more: &Guards) -> Option<Guards> {
        more.iter().cloned().try_fold(self, Guards::and)
    }

    /// For necessary conditions, which stay true with fewer. `guard` is not a constant.
    pub fn add_if_room(&mut self, guard: &Expr) {
        if self.0.len() < MAX_GUARDS && !self.0.contains(guard) {
            self.0.push(guard.clone());
        }
    }

    /// As many of both as there is room for.
    pub fn joined(mut self, more: &Guards) -> Guards {
        for guard in more.iter() {
            self.add_if_room(guard);
        }
        self
    }

    /// Drops those that `other` does not have too. What is left holds if either set does.
    pub fn keep_common(&mut self, other: &Guards) {
        self.0.retain(|guard| other.0.contains(guard));
    }

    /// Whether these hold whenever `other` does.
    pub fn follow_from(&self, other: &Guards) -> bool {
        self.iter().all(|guard| other.0.contains(guard))
    }
}
