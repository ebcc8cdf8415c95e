//! What the optimiser learns about other functions.

use super::steps::PassContext;
use crate::passes::optimize::Callees;

impl Callees for PassContext<'_> {}
