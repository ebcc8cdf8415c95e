//! Facts about a function or a module that several layers share.

mod address;
mod cfg;
mod congruence;
mod constructs;
mod dominators;
mod flow_graph;
mod footprint;
mod frontiers;
mod interval;
mod kernel_properties;
mod known_bits;
mod launched;
mod loops;
mod post_dominators;
mod references;
pub mod ssa;
pub mod tbaa;
mod type_uses;

pub use address::{
    Address, Addresses, Root, Step, constant_address, constant_offset, derived_from,
    derives_pointer, gep_steps,
};
pub use cfg::{Cfg, Edge, edge_counts, may_have_cycle};
pub use congruence::{Congruences, Residue};
pub use constructs::{
    BrokenRule, Construct, ConstructId, ConstructKind, ConstructTree, Landmark, StructureRule,
};
pub use dominators::Dominators;
pub use flow_graph::FlowGraph;
pub use footprint::{
    Bytes, Footprint, Footprints, Frame, PlacedVariable, Unbounded, by_value, is_in_local_memory,
    stated_align,
};
pub use frontiers::Frontiers;
pub use interval::Interval;
pub use kernel_properties::{KernelProperties, KernelTable};
pub use known_bits::{Bits, KnownBits, lane_width};
pub use launched::{only_launched, other_user};
pub use loops::{LoopForest, LoopId, LoopMap};
pub use post_dominators::PostDominators;
pub use references::{References, reachable};
pub use type_uses::{first_use_of_scalar, uses_scalar};
