//! Symbolic execution: a function's integers as expressions of its parameters.
//!
//! A helper cannot tell whether `table[i]` is in bounds, or whether `if (wait) barrier(...)` waits.
//! So its summary holds an [`Expr`] for the offset, and [`Guards`] for the conditions round it.
//! Each caller substitutes its arguments, and either decides the matter or passes it on in its own
//! terms.
//!
//! Guards are used in two directions:
//!
//! - [`SymbolicExecution`] gives *sufficient* ones: if they hold, the block does run. The lints on
//!   memory need that before they report.
//! - [`conditions`] gives *necessary* ones: if one fails, the block does not run. The uniformity
//!   analysis uses them to drop what a caller's flag switches off.

pub mod conditions;
mod execution;
mod expr;
mod guards;
mod trip_count;

pub use self::conditions::BranchCondition;
pub use self::execution::SymbolicExecution;
pub use self::expr::{Expr, Operation};
pub use self::guards::Guards;

/// How many dominators of a block are searched for its guards.
const MAX_DOMINATORS: usize = 256;
