//! The table of builtins: one row for each operation, and one file for each [`Topic`].
//!
//! A row starts with the kind of operation, which sets its effects, convergence and variance. Then
//! come its names, and what else is known: its opcode in SPIR-V, and how it folds. [`super::row`]
//! has these words, [`super::template`] the notation for names, and [`super::prototype`] that for
//! types. Names in [`Dialect::Spirv`](super::Dialect::Spirv) follow from the opcode.
//!
//! The first spelling that fits a symbol counts, and a row lists its oldest names first.

#[macro_use]
mod assembly;

mod atomics;
mod barriers;
mod conversions;
mod enqueue;
mod groups;
mod hints;
mod images;
mod integers;
mod intel;
mod intrinsics;
mod math;
mod memory;
mod pipes;
mod prototypes;
mod relations;
mod services;
mod work_items;

use rspirv::spirv::{BuiltIn, Op, OpenclStd100Op as Cl};

use self::prototypes::*;
use super::AtomicKind::{Load, Store, Update};
use super::Element::{Double, Float, Half, Int, UInt};
use super::Feature;
use super::MemoryUse::{
    AsDeclared, Copy, Fill, GroupCopy, Hint, ReadsImage, SecondResult, Shared, VectorLoad,
    VectorStore,
};
use super::Variance::{OfArguments, PerSubGroup, PerWorkItem, SharedByScope, Unknown};
use super::VectorLayout::{AlignedHalves, Halves, Packed};
use super::fold::{convert, float, integer, relational, vector};
use super::row::*;
use crate::ir::MathIntrinsic as Math;

topics! {
    WorkItems: work_items,
    Math: math,
    Integers: integers,
    Relations: relations,
    Conversions: conversions,
    Memory: memory,
    Barriers: barriers,
    Atomics: atomics,
    Images: images,
    Groups: groups,
    Pipes: pipes,
    Enqueue: enqueue,
    Services: services,
    Hints: hints,
    Intel: intel,
    Intrinsics: intrinsics,
}

/// The names of barriers and group operations, those that have no row included.
pub(super) const COLLECTIVE_FAMILIES: &[&str] = &[
    "barrier",
    "wait_group_events",
    "{/__/intel_/__builtin_IB_}{work/sub}_group_*",
    "async_work_group_*",
    "__{spirv_/builtin_spirv_Op}{ControlBarrier/Group/Subgroup}*",
    "__builtin_IB_{thread_group_barrier/simd_}*",
    "__syncthreads*",
];

// The extensions that rows of several topics name.
const BALLOT: &str = "cl_khr_subgroup_ballot";
const SUB_GROUPS: &str = "cl_khr_subgroups";
