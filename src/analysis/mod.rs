//! Facts about a function or a module that several layers share.

mod address;
mod cfg;
mod dominators;
mod footprint;
mod frontiers;
mod known_bits;
mod loops;
mod post_dominators;
mod references;
pub mod ssa;
pub mod tbaa;

pub use address::{
    Address, Addresses, Root, Step, constant_offset, derives_pointer, gep_steps,
    of_constant as constant_address,
};
pub use cfg::{Adjacency, Cfg, edge_counts, may_have_cycle};
pub use dominators::Dominators;
pub use footprint::{
    Bytes, Footprint, Footprints, Frame, LOCAL_SPACE, Unbounded, by_value, stated_align,
};
pub use frontiers::Frontiers;
pub use known_bits::{Bits, KnownBits, lane_width};
pub use loops::{Loop, Loops};
pub use post_dominators::PostDominators;
pub use references::References;
