//! What an instruction or a call may do.

mod declared;
mod defined;

use serde::{Deserialize, Serialize};

use crate::analysis::derives_pointer;
use crate::ir::*;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Does: u8 {
        /// Reads memory other than through its arguments.
        const READ = 1;
        const WRITE = 1 << 1;
        /// Has an effect that is not on memory, or may not return.
        const ACT = 1 << 2;
        /// Must be reached by the same work-items as before, and may not be copied.
        const CONVERGE = 1 << 3;
        /// May be undefined for some arguments, so it may not run where it did not.
        const FAULT = 1 << 4;
    }
}

/// A set of argument positions. The last bit stands for all later ones too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arguments(u32);

impl Arguments {
    const NONE: Arguments = Arguments(0);
    const ALL: Arguments = Arguments(u32::MAX);

    #[inline]
    pub fn has(self, position: usize) -> bool {
        self.0 >> position.min(31) & 1 != 0
    }

    fn add(&mut self, position: usize) {
        self.0 |= 1 << position.min(31);
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// The intrinsics that passes treat specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intrinsic {
    /// `memcpy` or `memmove`: `[to, from, length, is_volatile]`
    Copy,
    /// `memset`: `[to, byte, length, is_volatile]`
    Fill,
    /// The pointer is the last argument.
    LifetimeStart,
    LifetimeEnd,
    Assume,
    ScopeDeclaration,
}

/// An upper bound on what a call does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects {
    pub does: Does,
    pub reads: Arguments,
    pub writes: Arguments,
    /// The pointers that may be used after the call, or in ways that the other fields omit.
    pub keeps: Arguments,
    pub intrinsic: Option<Intrinsic>,
}

impl Effects {
    pub const UNKNOWN: Effects = Effects {
        does: Does::all(),
        reads: Arguments::ALL,
        writes: Arguments::ALL,
        keeps: Arguments::ALL,
        intrinsic: None,
    };

    fn only(does: Does) -> Effects {
        Effects { does, ..Effects::default() }
    }

    pub fn reads_memory(&self) -> bool {
        self.does.contains(Does::READ) || !self.reads.is_empty()
    }

    pub fn writes_memory(&self) -> bool {
        self.does.contains(Does::WRITE) || !self.writes.is_empty()
    }

    /// Whether it reads and whether it writes through one argument.
    #[inline]
    pub fn through(&self, position: usize) -> Does {
        let mut does = Does::empty();
        does.set(Does::READ, self.reads.has(position));
        does.set(Does::WRITE, self.writes.has(position));
        does
    }

    /// Whether a call whose result is unused may go.
    pub fn is_removable(&self) -> bool {
        !self.writes_memory() && !self.does.contains(Does::ACT)
    }

    /// Whether the result depends on the arguments alone, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        self.is_removable() && !self.reads_memory() && !self.does.contains(Does::CONVERGE)
    }

    /// Of an instruction other than a call. Positions count operands.
    #[inline]
    pub(super) fn of_plain(inst: &Inst) -> Effects {
        let is_simple =
            |access: Access| access.ordering.is_none() && !inst.flags.contains(Flags::VOLATILE);
        let faults = Effects::only(Does::FAULT);
        let ordered = Effects { does: Does::all() - Does::CONVERGE, ..Effects::UNKNOWN };
        let keeps = Arguments::ALL;
        match inst.op {
            Op::Load(access) if is_simple(access) => Effects { reads: Arguments(1), ..faults },
            Op::Store(access) if is_simple(access) => {
                Effects { writes: Arguments(2), keeps: Arguments(1), ..faults }
            }
            // A volatile access stays, but orders no other.
            Op::Load(Access { ordering: None, .. }) => Effects {
                does: Does::ACT | Does::FAULT,
                reads: Arguments(1),
                writes: Arguments(1),
                ..faults
            },
            Op::Store(Access { ordering: None, .. }) => Effects {
                does: Does::ACT | Does::FAULT,
                reads: Arguments(2),
                writes: Arguments(2),
                keeps: Arguments(1),
                ..faults
            },
            Op::Load(_)
            | Op::Store(_)
            | Op::AtomicRmw(..)
            | Op::CmpXchg(..)
            | Op::Fence(_)
            | Op::VaArg => ordered,
            _ => Effects { keeps, ..Effects::default() },
        }
    }
}

/// Whether an instruction neither accesses nor keeps what its operands point at.
#[inline]
pub fn only_handles_pointers(function: &Function, inst: InstId) -> bool {
    match function[inst].op {
        Op::Debug(..) | Op::ICmp(_) | Op::Binary(_) => true,
        Op::Gep(_) | Op::Cast(_) => derives_pointer(function, inst),
        _ => false,
    }
}
