//! What a pass may create, and what the output may hold.
//!
//! LLVM's language is larger than what a device or an output format takes. A pass asks here before
//! it makes a type, an intrinsic or a kind of instruction that the function may not have had, and
//! `--verify-each` names a pass that did not. The input itself is free to go beyond its target's
//! capabilities: passes then carry what it has along, and `legalize` lowers it at the end.

use super::shader::{BUFFER_ADDRESS_SPACE, OPAQUE_TYPE, STORAGE_ONLY};
use super::{Format, MathIntrinsic, Restrictions, Target, Type, TypeFeatures, TypeKind};
use crate::device::Abi;

/// Stands for whichever version of LLVM wrote the input.
const ANY_LLVM_VERSION: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Capabilities {
    pub addressing: Addressing,
    pub branching: Branching,
    /// In bits. Every target has `i1` and `i32`.
    pub int_widths: SizeSet,
    pub lane_counts: SizeSet,
    pub intrinsics: Intrinsics,
    /// What may pass through a phi. Numbers and vectors of them always may.
    pub phis: ValueClasses,
    /// Likewise for `select`.
    pub selects: ValueClasses,
    /// The unusual types that may stay as they are.
    pub types: TypeFeatures,
    /// Whether `atomicrmw` has the operations on floats and others beyond those of OpenCL C 1.2, and
    /// whether private memory can be accessed atomically.
    pub has_all_atomic_operations: bool,
    /// Whether an `alloca` may stand outside the entry block.
    pub has_late_allocas: bool,
    /// The version of LLVM that must know each intrinsic and operation.
    pub llvm_version: u32,
    /// Whether the output's consumer takes nothing beyond all this, so that `legalize` must run.
    pub is_enforced: bool,
}

/// The more limited kind comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Addressing {
    /// A pointer names a variable or a member of one. It is never cast, and a `getelementptr` only
    /// descends into what it points at: the first index is zero.
    Logical,
    /// A pointer is a number of bytes.
    Physical,
}

/// The more limited kind comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Branching {
    /// Branches nest as the statements of a language without `goto` do, so no edge is redirected
    /// into the middle of a selection or a loop. Of this, the verifier checks that each cycle has
    /// one entry.
    Structured,
    Free,
}

/// A set of integer widths or of lane counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SizeSet {
    /// One bit for each size. The highest stands for all that are larger too.
    members: u128,
}

impl SizeSet {
    pub const ALL: SizeSet = SizeSet { members: u128::MAX };

    /// Each size is below 127.
    pub const fn of(sizes: &[u32]) -> SizeSet {
        match sizes {
            [] => SizeSet { members: 0 },
            [first, rest @ ..] => SizeSet { members: 1 << *first | SizeSet::of(rest).members },
        }
    }

    #[inline]
    fn contains(self, size: u64) -> bool {
        self.members >> size.min(127) & 1 != 0
    }

    fn intersection(self, other: SizeSet) -> SizeSet {
        SizeSet { members: self.members & other.members }
    }
}

bitflags::bitflags! {
    /// Groups of intrinsics. The optimiser forms the first five from plain instructions.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Intrinsics: u16 {
        /// `llvm.smin`, `smax`, `umin` and `umax`.
        const MIN_MAX = 1;
        const ABS = 1 << 1;
        /// `llvm.fshl` and `fshr`, which also stand for rotations.
        const FUNNEL_SHIFT = 1 << 2;
        const BYTE_SWAP = 1 << 3;
        /// `llvm.memcpy`, and `memset` of a constant byte and length.
        const BLOCK_MEMORY = 1 << 4;
        /// `llvm.memmove`, and any `memset`.
        const GENERAL_BLOCK_MEMORY = 1 << 5;
        /// Those that are one function of OpenCL C, such as `llvm.sqrt` and `ctpop`.
        const LIBRARY = 1 << 6;
        /// Those without which a program means the same, such as `llvm.assume`.
        const HINTS = 1 << 7;
        const TRAP = 1 << 8;
        /// Those that take several instructions, such as `llvm.vector.reduce.add`.
        const COMPOSITE = 1 << 9;
    }
}

impl Intrinsics {
    /// The group of an arithmetic intrinsic; empty for one that no pass forms.
    pub fn of_math(intrinsic: MathIntrinsic) -> Intrinsics {
        use MathIntrinsic::*;
        match intrinsic {
            SMin | SMax | UMin | UMax => Intrinsics::MIN_MAX,
            Abs => Intrinsics::ABS,
            Fshl | Fshr => Intrinsics::FUNNEL_SHIFT,
            Bswap => Intrinsics::BYTE_SWAP,
            _ => Intrinsics::empty(),
        }
    }
}

bitflags::bitflags! {
    /// The kinds of values that are not numbers.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ValueClasses: u8 {
        const POINTERS = 1;
        /// Structs and arrays.
        const AGGREGATES = 1 << 1;
        /// Images, samplers, events and the like.
        const HANDLES = 1 << 2;
        /// A shader's types that respin does not look into.
        const OPAQUE = 1 << 3;
        /// Those of them that are [only for storage](STORAGE_ONLY).
        const STORED_NUMBERS = 1 << 4;
    }
}

impl ValueClasses {
    /// The class of a type; empty for numbers, vectors of them, and a shader's buffer addresses.
    pub fn of(ty: Type) -> ValueClasses {
        match ty.scalar().kind() {
            TypeKind::Target { name, ints: STORAGE_ONLY, .. } if name == OPAQUE_TYPE => {
                ValueClasses::STORED_NUMBERS
            }
            TypeKind::Target { name, .. } if name == OPAQUE_TYPE => ValueClasses::OPAQUE,
            TypeKind::Pointer { space: BUFFER_ADDRESS_SPACE, pointee: Some(_) } => {
                ValueClasses::empty()
            }
            TypeKind::Target { .. } => ValueClasses::HANDLES,
            TypeKind::Pointer { pointee: Some(pointee), .. } if is_behind_handle(pointee) => {
                ValueClasses::HANDLES
            }
            TypeKind::Pointer { .. } => ValueClasses::POINTERS,
            _ if ty.restrictions().contains(Restrictions::HOLDS_RESOURCE) => ValueClasses::HANDLES,
            _ if ty.is_aggregate() => ValueClasses::AGGREGATES,
            _ => ValueClasses::empty(),
        }
    }
}

/// With typed pointers, a handle is a pointer to a struct such as `%opencl.image2d_ro_t`.
fn is_behind_handle(pointee: Type) -> bool {
    let TypeKind::Named { stem, .. } = pointee.kind() else { return false };
    ["opencl.", "spirv."].iter().any(|prefix| stem.as_str().starts_with(prefix))
}

impl Default for Capabilities {
    fn default() -> Capabilities {
        Capabilities::LLVM
    }
}

impl Capabilities {
    /// For LLVM text and bitcode. Even these get only the vectors of OpenCL C, as they are mostly
    /// bound for a driver that has no others.
    pub const LLVM: Capabilities = Capabilities {
        addressing: Addressing::Physical,
        branching: Branching::Free,
        int_widths: SizeSet::ALL,
        lane_counts: SizeSet::of(&[2, 3, 4, 8, 16]),
        intrinsics: Intrinsics::all(),
        phis: ValueClasses::all(),
        selects: ValueClasses::all(),
        types: TypeFeatures::all(),
        has_all_atomic_operations: true,
        has_late_allocas: true,
        llvm_version: ANY_LLVM_VERSION,
        is_enforced: false,
    };

    /// What every OpenCL driver runs when it is given bitcode. Oclgrind, which interprets it, has the
    /// least. Drivers expect what clang makes of OpenCL C, where arithmetic is calls of builtins.
    pub const OPENCL_BITCODE: Capabilities = Capabilities {
        int_widths: SizeSet::of(&[8, 16, 32, 64]),
        intrinsics: Intrinsics::MIN_MAX
            .union(Intrinsics::BLOCK_MEMORY)
            .union(Intrinsics::GENERAL_BLOCK_MEMORY)
            .union(Intrinsics::TRAP),
        types: TypeFeatures::BOOLS,
        is_enforced: true,
        ..Capabilities::LLVM
    };

    /// What every version of SPIR-V for OpenCL has an instruction for. Images and samplers may
    /// pass through neither `OpPhi` nor `OpSelect`, and aggregates through `OpSelect` only from 1.4.
    pub const OPENCL_SPIRV: Capabilities = Capabilities {
        intrinsics: Intrinsics::MIN_MAX
            .union(Intrinsics::ABS)
            .union(Intrinsics::BLOCK_MEMORY)
            .union(Intrinsics::LIBRARY)
            .union(Intrinsics::HINTS),
        phis: ValueClasses::POINTERS.union(ValueClasses::AGGREGATES),
        selects: ValueClasses::POINTERS,
        has_all_atomic_operations: false,
        has_late_allocas: false,
        ..Capabilities::OPENCL_BITCODE
    };

    /// What every Vulkan shader may hold. Its reader adds what the module's version and capabilities
    /// allow. Nothing is beyond them to begin with, so there is nothing for `legalize` to do.
    pub const VULKAN: Capabilities = Capabilities {
        addressing: Addressing::Logical,
        branching: Branching::Structured,
        int_widths: SizeSet::of(&[]),
        lane_counts: SizeSet::of(&[2, 3, 4]),
        intrinsics: Intrinsics::empty(),
        phis: ValueClasses::AGGREGATES.union(ValueClasses::OPAQUE),
        selects: ValueClasses::empty(),
        has_all_atomic_operations: false,
        has_late_allocas: false,
        ..Capabilities::LLVM
    };

    /// What a module for `target` may hold if it is written in `format`. `llvm_version` is that of
    /// whatever reads text or bitcode, if the user or the device names one.
    pub fn for_output(format: Format, target: &Target, llvm_version: Option<u32>) -> Capabilities {
        if target.is_shader() {
            return target.capabilities;
        }
        if format == Format::SpirV {
            return Capabilities::OPENCL_SPIRV;
        }
        let device = &target.device;
        let is_opencl1 = device.opencl_version().is_some_and(|version| version < (2, 0));
        let is_for_driver = target.is_spir() && (llvm_version.is_some() || is_opencl1);
        let mut capabilities =
            if is_for_driver { Capabilities::OPENCL_BITCODE } else { Capabilities::LLVM };
        // Intel's compiler has instructions for it, and text for no particular LLVM is for other tools.
        if device.abi() == Abi::Intel || format == Format::Ir && llvm_version.is_none() {
            capabilities.types |= TypeFeatures::BFLOAT;
        }
        if let Some(version) = llvm_version {
            capabilities.llvm_version = version;
            capabilities.is_enforced = true;
        }
        capabilities
    }

    /// What both allow.
    pub fn intersection(self, other: Capabilities) -> Capabilities {
        Capabilities {
            addressing: self.addressing.min(other.addressing),
            branching: self.branching.min(other.branching),
            int_widths: self.int_widths.intersection(other.int_widths),
            lane_counts: self.lane_counts.intersection(other.lane_counts),
            intrinsics: self.intrinsics & other.intrinsics,
            phis: self.phis & other.phis,
            selects: self.selects & other.selects,
            types: self.types & other.types,
            has_all_atomic_operations: self.has_all_atomic_operations
                && other.has_all_atomic_operations,
            has_late_allocas: self.has_late_allocas && other.has_late_allocas,
            llvm_version: self.llvm_version.min(other.llvm_version),
            is_enforced: self.is_enforced || other.is_enforced,
        }
    }

    /// Whether pointers may be cast, and moved by any number of bytes or elements.
    #[inline]
    pub fn has_physical_addresses(&self) -> bool {
        self.addressing == Addressing::Physical
    }

    /// Whether a branch may lead anywhere.
    #[inline]
    pub fn has_free_control_flow(&self) -> bool {
        self.branching == Branching::Free
    }

    #[inline]
    pub fn allows_int_width(&self, width: u32) -> bool {
        matches!(width, 1 | 32) || self.int_widths.contains(width.into())
    }

    #[inline]
    pub fn allows_lanes(&self, count: u64) -> bool {
        self.lane_counts.contains(count)
    }

    /// Whether a number or a vector has an allowed width and length. True for all other types.
    #[inline]
    pub fn allows_type(&self, ty: Type) -> bool {
        ty.scalar().int_width().is_none_or(|width| self.allows_int_width(width))
            && ty.lanes().is_none_or(|count| self.allows_lanes(count.into()))
    }

    #[inline]
    pub fn allows_intrinsics(&self, group: Intrinsics) -> bool {
        self.intrinsics.contains(group)
    }

    /// Whether the optimiser may make calls of these. A funnel shift can stand for a whole `switch`,
    /// so it pays even where `legalize` must expand it afterwards.
    #[inline]
    pub fn may_create(&self, group: Intrinsics) -> bool {
        self.allows_intrinsics(group) || self.is_enforced && group == Intrinsics::FUNNEL_SHIFT
    }

    #[inline]
    pub fn allows_phi(&self, ty: Type) -> bool {
        self.phis.is_all() || self.phis.contains(ValueClasses::of(ty))
    }

    #[inline]
    pub fn allows_select(&self, ty: Type) -> bool {
        self.selects.is_all() || self.selects.contains(ValueClasses::of(ty))
    }
}
