//! Facts about a function that passes and the verifier share.

mod cfg;
mod dominators;
mod known_bits;
mod math_intrinsic;

pub use cfg::{Adjacency, Cfg};
pub use dominators::Dominators;
pub use known_bits::{Bits, KnownBits, lane_width};
pub use math_intrinsic::MathIntrinsic;
