//! Effects: an upper bound on what an instruction or a call does.
//!
//! This is LLVM's mod/ref analysis with its function attributes in one value. Memory is cut in two:
//! what the pointer arguments lead to, tracked for each argument, and all other memory. A call's
//! effects come from the callee's [body](defined), or else from the table of builtins or its
//! [attributes](declared). What cannot be told is [`Effects::UNKNOWN`].

mod declared;
mod defined;

use serde::{Deserialize, Serialize};

use crate::analysis::derives_pointer;
use crate::ir::*;

bitflags::bitflags! {
    /// The effects that do not go through an argument.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct EffectFlags: u8 {
        /// Reads memory other than through its arguments.
        const READ = ModRef::READ.bits();
        const WRITE = ModRef::WRITE.bits();
        /// Has an effect that is not on memory, or may not return.
        const SIDE_EFFECTS = 1 << 2;
        /// Must be reached by the same work-items as before, and may not be copied.
        const CONVERGENT = 1 << 3;
        /// May be undefined for some arguments, so it may not run where it did not.
        const MAY_FAULT = 1 << 4;
    }
}

impl From<ModRef> for EffectFlags {
    fn from(access: ModRef) -> EffectFlags {
        EffectFlags::from_bits_retain(access.bits())
    }
}

/// A set of argument positions. The last bit stands for all later ones too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArgumentSet(u32);

impl ArgumentSet {
    const ALL: ArgumentSet = ArgumentSet(u32::MAX);

    #[inline]
    fn only(position: usize) -> ArgumentSet {
        ArgumentSet(1 << position.min(31))
    }

    fn starting_at(position: usize) -> ArgumentSet {
        ArgumentSet(u32::MAX << position.min(31))
    }

    #[inline]
    pub fn has(self, position: usize) -> bool {
        self.0 & ArgumentSet::only(position).0 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl std::ops::BitOrAssign for ArgumentSet {
    fn bitor_assign(&mut self, other: ArgumentSet) {
        self.0 |= other.0;
    }
}

/// The intrinsics whose meaning the passes over memory use, beyond their effects.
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

/// An upper bound on what a call does. The default is a pure function that cannot fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects {
    pub flags: EffectFlags,
    pub reads: ArgumentSet,
    pub writes: ArgumentSet,
    /// The pointers that may be used after the call, or in ways that the other fields omit.
    captured: ArgumentSet,
    pub intrinsic: Option<Intrinsic>,
}

impl Effects {
    pub const UNKNOWN: Effects = Effects {
        flags: EffectFlags::all(),
        reads: ArgumentSet::ALL,
        writes: ArgumentSet::ALL,
        captured: ArgumentSet::ALL,
        intrinsic: None,
    };

    /// Those of an atomic or a fence: no access moves across it, but it waits for no one.
    pub(super) const ORDERED: Effects = Effects {
        flags: EffectFlags::all().difference(EffectFlags::CONVERGENT),
        ..Effects::UNKNOWN
    };

    #[inline]
    fn only(flags: EffectFlags) -> Effects {
        Effects { flags, ..Effects::default() }
    }

    /// Whether it has any effect but those on what its arguments point at.
    #[inline]
    pub fn has_flags(&self) -> bool {
        !self.flags.is_empty()
    }

    #[inline]
    pub fn has_side_effects(&self) -> bool {
        self.flags.contains(EffectFlags::SIDE_EFFECTS)
    }

    #[inline]
    pub fn is_convergent(&self) -> bool {
        self.flags.contains(EffectFlags::CONVERGENT)
    }

    #[inline]
    pub fn may_fault(&self) -> bool {
        self.flags.contains(EffectFlags::MAY_FAULT)
    }

    #[inline]
    pub fn reads_memory(&self) -> bool {
        self.flags.contains(EffectFlags::READ) || !self.reads.is_empty()
    }

    #[inline]
    pub fn writes_memory(&self) -> bool {
        self.flags.contains(EffectFlags::WRITE) || !self.writes.is_empty()
    }

    /// What it does to memory that no argument leads to.
    #[inline]
    pub fn on_other_memory(&self) -> ModRef {
        ModRef::from_bits_truncate(self.flags.bits())
    }

    /// What it does through one argument.
    #[inline]
    pub fn on_argument(&self, position: usize) -> ModRef {
        let mut access = ModRef::empty();
        access.set(ModRef::READ, self.reads.has(position));
        access.set(ModRef::WRITE, self.writes.has(position));
        access
    }

    #[inline]
    pub fn captures(&self, position: usize) -> bool {
        self.captured.has(position)
    }

    /// Adds an access through each of some arguments.
    fn add_access(&mut self, arguments: ArgumentSet, access: ModRef) {
        if access.contains(ModRef::READ) {
            self.reads |= arguments;
        }
        if access.contains(ModRef::WRITE) {
            self.writes |= arguments;
        }
    }

    /// Whether a call whose result is unused may go.
    #[inline]
    pub fn is_removable(&self) -> bool {
        !self.writes_memory() && !self.has_side_effects()
    }

    /// Whether the result depends on the arguments alone, and nothing else happens.
    #[inline]
    pub fn is_pure(&self) -> bool {
        self.is_removable() && !self.reads_memory() && !self.is_convergent()
    }

    fn of_behavior(behavior: Behavior) -> Effects {
        let only = |flags| Effects { captured: ArgumentSet::ALL, ..Effects::only(flags) };
        match behavior {
            Behavior::Pure => only(EffectFlags::empty()),
            Behavior::Guarded => only(EffectFlags::MAY_FAULT),
            Behavior::Derivative | Behavior::Subgroup => {
                only(EffectFlags::MAY_FAULT | EffectFlags::CONVERGENT)
            }
            Behavior::Reads => Effects {
                reads: ArgumentSet::ALL,
                ..only(EffectFlags::MAY_FAULT | EffectFlags::READ)
            },
            Behavior::Ordered => Effects::ORDERED,
            Behavior::Anything => Effects::UNKNOWN,
        }
    }

    /// Of an instruction other than a call. Positions count operands.
    #[inline]
    pub(super) fn of_plain(inst: &Inst) -> Effects {
        const LOADED: ArgumentSet = ArgumentSet(1 << 0);
        const STORED_VALUE: ArgumentSet = ArgumentSet(1 << 0);
        const STORED_TO: ArgumentSet = ArgumentSet(1 << 1);
        let is_volatile = inst.flags.contains(Flags::VOLATILE);
        let plain = Effects::only(EffectFlags::MAY_FAULT);
        // A volatile access stays, but orders no other.
        let volatile = |pointer| Effects {
            reads: pointer,
            writes: pointer,
            ..Effects::only(EffectFlags::SIDE_EFFECTS | EffectFlags::MAY_FAULT)
        };
        match inst.op {
            Op::Load(Access { ordering: None, .. }) if is_volatile => volatile(LOADED),
            Op::Load(Access { ordering: None, .. }) => Effects { reads: LOADED, ..plain },
            Op::Store(Access { ordering: None, .. }) if is_volatile => {
                Effects { captured: STORED_VALUE, ..volatile(STORED_TO) }
            }
            Op::Store(Access { ordering: None, .. }) => {
                Effects { writes: STORED_TO, captured: STORED_VALUE, ..plain }
            }
            Op::Load(_)
            | Op::Store(_)
            | Op::AtomicRmw(..)
            | Op::CmpXchg(..)
            | Op::Fence(_)
            | Op::VaArg => Effects::ORDERED,
            Op::Shader(behavior, _) => Effects::of_behavior(behavior),
            _ => Effects { captured: ArgumentSet::ALL, ..Effects::default() },
        }
    }
}

/// Whether an instruction neither accesses nor captures what its operands point at.
#[inline]
pub fn only_handles_pointers(function: &Function, inst: InstId) -> bool {
    match function[inst].op {
        Op::Debug(..) | Op::ICmp(_) | Op::Binary(_) => true,
        Op::Gep(_) | Op::Cast(_) => derives_pointer(function, inst),
        _ => false,
    }
}
