//! Uniformity analysis: whether the work-items of a group agree on a value, and if not, why.
//!
//! The usual analysis spreads divergence forwards from the ids through the whole function. This one
//! works on demand: it [searches](search) backwards from one value through all that it depends on.
//!
//! | Dependence | Where |
//! |--|--|
//! | Operands, and the builtins that tell work-items apart | [`values`], [`calls`] |
//! | The branches that choose between the entries of a phi (sync dependence) | [`joins`] |
//! | The branches that end a loop at different times (temporal divergence) | [`joins`] |
//! | Private structs and arrays | [`fields`], [`private_memory`] |
//! | Callees, through their summaries | [`transfer`] |
//!
//! Integers are first [expanded](expansion) into polynomials, so that an id can cancel, as in
//! `get_global_id(0) - get_local_id(0)`. The answer is a set of [`Causes`].
//!
//! The analysis is optimistic: what it cannot follow counts as uniform, so that each answer has a
//! chain of evidence. No pass may rely on it.

mod calls;
mod causes;
mod expansion;
mod fields;
mod joins;
mod observation;
mod polynomial;
mod private_memory;
mod search;
mod transfer;
mod values;

pub use self::causes::{Causes, DivergenceSource, Guarded};
pub use self::observation::{GroupSizes, Observation};
pub use self::search::Uniformity;
pub use self::transfer::TransferFunction;
