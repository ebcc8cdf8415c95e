//! Facts about a function that passes and the verifier share.

mod cfg;
mod dominators;

pub use cfg::{Adjacency, Cfg};
pub use dominators::Dominators;
