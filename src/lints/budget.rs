//! The limit on a lint's work, which keeps time and memory linear in the input.
//!
//! A lint asks a question for each access or barrier, and an answer may take a search of the whole
//! function. So each search counts its steps against a budget that is proportional to the size of
//! the function. Long searches may use only the first part of it. After that a search is cut short
//! and finds less, while the many short ones go on. When nothing is left, the lint stops.
//!
//! Ordinary code uses a small share. Running out can lose a finding, but never makes one up.

use std::cell::Cell;

/// A search of this many steps is not long.
pub const SHORT_SEARCH: usize = 256;

/// Each of the two parts has this many steps, and more for each instruction.
const BASE: usize = 1 << 18;
const LONG_STEPS_PER_INST: usize = 64;
const SHORT_STEPS_PER_INST: usize = 256;

pub struct StepBudget {
    total: usize,
    /// The part that is kept for short searches.
    reserve: usize,
    left: Cell<usize>,
}

impl StepBudget {
    /// For a function of `size` instructions, or a call graph of `size` nodes and edges.
    pub fn new(size: usize) -> StepBudget {
        let reserve = BASE + SHORT_STEPS_PER_INST * size;
        let total = reserve + BASE + LONG_STEPS_PER_INST * size;
        StepBudget { total, reserve, left: Cell::new(total) }
    }

    /// Starts afresh, so that one lint's work does not silence the next lint.
    pub fn refill(&self) {
        self.left.set(self.total);
    }

    /// A step is about one look at an instruction, a block or an edge.
    #[inline]
    pub fn spend(&self, steps: usize) {
        self.left.set(self.left.get().saturating_sub(steps));
    }

    /// How many steps a search that starts now may take.
    pub fn search_limit(&self) -> usize {
        SHORT_SEARCH + self.left.get().saturating_sub(self.reserve)
    }

    /// Pays for a search whose length is known beforehand, unless it is too long.
    #[must_use]
    pub fn try_spend(&self, steps: usize) -> bool {
        let is_allowed = steps <= self.search_limit();
        if is_allowed {
            self.spend(steps);
        }
        is_allowed
    }

    /// Whether the lint must ask no further question.
    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.left.get() == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_of_a_whole_function_for_each_instruction_add_up_to_linear_work() {
        let work = |size: usize| {
            let budget = StepBudget::new(size);
            let long = (0..size).filter(|_| budget.try_spend(size)).count();
            assert!(budget.try_spend(SHORT_SEARCH) && !budget.is_exhausted());
            long * size
        };
        assert_eq!(work(100), 100 * 100);
        assert!(work(200_000) <= 2 * work(100_000));
    }
}
