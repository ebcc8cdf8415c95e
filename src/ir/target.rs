//! The machine that a module is compiled for.
//!
//! This is the only place that reads a triple. Everything else asks the [`Target`] what an address
//! space means, and asks its [`Capabilities`] what may be created.

use std::sync::Arc;

use rspirv::spirv::StorageClass;

use super::shader::{ShaderTarget, space_of_class};
use super::{Capabilities, DataLayout, Symbol, Type, TypeKind};
use crate::device::Device;

/// The facts about a module that every pass may rely on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub layout: DataLayout,
    /// As the module spells it, for writing it out again.
    pub triple: Option<String>,
    pub typed_pointers: bool,
    /// The highest entry of `!opencl.ocl.version`, as major and minor.
    pub opencl_version: Option<(u32, u32)>,
    /// Whether the module has `!llvm.dbg.cu`. Line tables that respin asked for do not count.
    pub debug_info: bool,
    pub capabilities: Capabilities,
    /// Present if the module is a Vulkan shader.
    pub shader: Option<ShaderTarget>,
    /// Whether the user asked for `-Os`. A reader leaves it unset.
    pub wants_small_code: bool,
    /// A reader leaves it the portable one. The engine then puts in the recipe's.
    pub device: Arc<Device>,
}

impl Target {
    /// Takes away what an output format or a device lacks.
    pub fn narrow_to(&mut self, limits: Capabilities) {
        self.capabilities = self.capabilities.intersection(limits);
    }

    /// What the numbers of address spaces mean.
    #[inline]
    pub fn spaces(&self) -> AddressSpaces {
        self.family().spaces
    }

    /// Whether the triple is one of SPIR's or SPIR-V's.
    pub fn is_spir(&self) -> bool {
        std::ptr::eq(self.family(), &SPIR)
    }

    #[inline]
    pub fn is_shader(&self) -> bool {
        self.shader.is_some()
    }

    pub fn is_nvptx(&self) -> bool {
        std::ptr::eq(self.family(), &NVPTX)
    }

    pub fn is_amdgpu(&self) -> bool {
        std::ptr::eq(self.family(), &AMDGPU)
    }

    /// Whether the code is for a GPU, or for a driver that probably has one.
    pub fn is_gpu(&self) -> bool {
        [&SPIR, &NVPTX, &AMDGPU, &VULKAN].iter().any(|&family| std::ptr::eq(self.family(), family))
    }

    /// What it takes for one function's code to be compiled for another's processor and features.
    pub fn feature_rule(&self) -> FeatureRule {
        self.family().feature_rule
    }

    /// Whether a pointer of the space `inner` has the same bits as its cast to the generic `outer`.
    pub fn widens_without_change(&self, inner: u32, outer: u32) -> bool {
        let spaces = self.spaces();
        std::ptr::eq(self.family(), &AMDGPU)
            && spaces.is(inner, SpaceKind::Global)
            && spaces.is(outer, SpaceKind::Generic)
    }

    /// Whether the names of OpenCL's builtins mean those builtins.
    pub fn is_opencl(&self) -> bool {
        self.family().implies_opencl || self.opencl_version.is_some()
    }

    /// The calling convention of a function that is not a kernel, unless that is LLVM's default.
    pub fn function_convention(&self) -> Option<Symbol> {
        self.family().function_convention.map(Symbol::new)
    }

    /// A pointer type in the module's dialect.
    pub fn pointer(&self, pointee: Type, space: u32) -> Type {
        Type::new(TypeKind::Pointer { space, pointee: self.typed_pointers.then_some(pointee) })
    }

    /// Whether a call passes each argument in the type that OpenCL C declares. Other targets' ABIs
    /// repack vectors, and move pointers to other address spaces.
    pub fn passes_declared_types(&self) -> bool {
        self.family().passes_declared_types
    }

    #[inline]
    fn family(&self) -> &'static TripleFamily {
        match self.triple.as_deref() {
            None if self.is_shader() => &VULKAN,
            None | Some("") => &UNNAMED,
            Some(triple) if triple.starts_with("spir") => &SPIR,
            Some(triple) if triple.starts_with("nvptx") => &NVPTX,
            Some(triple) if triple.starts_with("amdgcn") => &AMDGPU,
            Some(_) => &OTHER,
        }
    }
}

/// How a callee's `target-cpu` and `target-features` must relate to its caller's, to be inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureRule {
    /// They may change how vectors are passed.
    Equal,
    /// The caller must have all that the callee names.
    Subset,
    /// The back end compiles the whole module for one processor.
    Ignored,
}

/// What a group of triples has in common.
struct TripleFamily {
    spaces: AddressSpaces,
    implies_opencl: bool,
    passes_declared_types: bool,
    function_convention: Option<&'static str>,
    feature_rule: FeatureRule,
}

const SPIR_NUMBERS: &[(u32, SpaceKind)] = &[
    (0, SpaceKind::Private),
    (1, SpaceKind::Global),
    (2, SpaceKind::Constant),
    (3, SpaceKind::Local),
    (4, SpaceKind::Generic),
];

static SPIR: TripleFamily = TripleFamily {
    spaces: AddressSpaces { numbers: SPIR_NUMBERS, keeps_promises: true },
    implies_opencl: true,
    passes_declared_types: true,
    feature_rule: FeatureRule::Equal,
    function_convention: Some("spir_func"),
};

/// A module without a triple is lowered and linted as SPIR. It may yet run anywhere, so the
/// optimiser assumes nothing of its spaces.
static UNNAMED: TripleFamily = TripleFamily {
    spaces: AddressSpaces { numbers: SPIR_NUMBERS, keeps_promises: false },
    implies_opencl: false,
    passes_declared_types: false,
    feature_rule: FeatureRule::Equal,
    function_convention: Some("spir_func"),
};

/// NVPTX and AMDGPU number their spaces alike.
const GPU_NUMBERS: &[(u32, SpaceKind)] = &[
    (0, SpaceKind::Generic),
    (1, SpaceKind::Global),
    (3, SpaceKind::Local),
    (4, SpaceKind::Constant),
    (5, SpaceKind::Private),
];

static NVPTX: TripleFamily = TripleFamily {
    spaces: AddressSpaces { numbers: GPU_NUMBERS, keeps_promises: true },
    implies_opencl: false,
    passes_declared_types: false,
    feature_rule: FeatureRule::Ignored,
    function_convention: None,
};

static AMDGPU: TripleFamily = TripleFamily {
    spaces: AddressSpaces { numbers: GPU_NUMBERS, keeps_promises: true },
    implies_opencl: false,
    passes_declared_types: false,
    feature_rule: FeatureRule::Subset,
    function_convention: None,
};

/// Of the other storage classes, those of buffers overlap, and ray payloads may.
static VULKAN: TripleFamily = TripleFamily {
    spaces: AddressSpaces {
        numbers: &[
            (space_of_class(StorageClass::Function as u32), SpaceKind::Private),
            (space_of_class(StorageClass::Workgroup as u32), SpaceKind::Local),
            (space_of_class(StorageClass::UniformConstant as u32), SpaceKind::Constant),
            (space_of_class(StorageClass::PushConstant as u32), SpaceKind::Constant),
        ],
        keeps_promises: true,
    },
    implies_opencl: false,
    passes_declared_types: false,
    feature_rule: FeatureRule::Ignored,
    function_convention: None,
};

/// clang's map for CPUs agrees with SPIR on the number of local memory.
static OTHER: TripleFamily = TripleFamily {
    spaces: AddressSpaces { numbers: &[(3, SpaceKind::Local)], keeps_promises: false },
    implies_opencl: false,
    passes_declared_types: false,
    feature_rule: FeatureRule::Equal,
    function_convention: None,
};

/// What an address space holds, in OpenCL's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpaceKind {
    /// One work-item's variables.
    Private,
    /// Buffers, which all work-items share.
    Global,
    /// Buffers and tables that no work-item writes.
    Constant,
    /// What one work-group shares.
    Local,
    /// A view of private, global and local memory alike.
    Generic,
}

/// A target's table of address spaces. Nothing is known of a number that it does not list.
#[derive(Clone, Copy, Debug)]
pub struct AddressSpaces {
    numbers: &'static [(u32, SpaceKind)],
    /// Whether OpenCL's memory model holds: named spaces are disjoint, and constant memory is
    /// never written.
    keeps_promises: bool,
}

impl AddressSpaces {
    #[inline]
    pub fn kind(self, space: u32) -> Option<SpaceKind> {
        self.numbers.iter().find_map(|&(number, kind)| (number == space).then_some(kind))
    }

    pub fn number(self, wanted: SpaceKind) -> Option<u32> {
        self.numbers.iter().find_map(|&(number, kind)| (kind == wanted).then_some(number))
    }

    #[inline]
    pub fn is(self, space: u32, kind: SpaceKind) -> bool {
        self.kind(space) == Some(kind)
    }

    /// Whether it has SPIR's generic space. The lowerings, and the inference through calls and
    /// memory, know no other.
    pub fn has_generic(self) -> bool {
        self.numbers == SPIR_NUMBERS
    }

    /// Whether the space shares no memory with any other of which this holds.
    #[inline]
    pub fn is_disjoint(self, space: u32) -> bool {
        self.keeps_promises && self.kind(space).is_some_and(|kind| kind != SpaceKind::Generic)
    }

    /// Whether no access through the one space touches what an access through the other does.
    #[inline]
    pub fn are_disjoint(self, first: u32, second: u32) -> bool {
        first != second && self.is_disjoint(first) && self.is_disjoint(second)
    }

    /// Whether the space's memory stays as it is while a kernel runs.
    #[inline]
    pub fn is_never_written(self, space: u32) -> bool {
        self.keeps_promises && self.is(space, SpaceKind::Constant)
    }

    /// Whether a pointer that was cast from the space `inner` to `outer` is sure to be valid there.
    #[inline]
    pub fn encloses(self, outer: u32, inner: u32) -> bool {
        outer == inner || self.keeps_promises && self.is(outer, SpaceKind::Generic)
    }
}

impl DataLayout {
    /// For a module that names a target and leaves the layout to its back end: what that says
    /// about sizes, offsets and the stack. Unlike LLVM's default, most align `i64` naturally.
    pub fn implied_by(triple: &str) -> DataLayout {
        let text = match triple.split('-').next().unwrap_or_default() {
            "amdgcn" => {
                "p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-\
                 p9:192:256:256:32-i64:64-A5-G1"
            }
            "r600" => "p:32:32-i64:64-A5-G1",
            "nvptx64" => "p6:32:32-i64:64-i128:128",
            "nvptx" | "wasm32" => "p:32:32-i64:64-i128:128",
            // For `spir`, LLVM's tools assume 64 bits, but clang and the devices do not.
            "spir" | "spirv32" | "riscv32" => "p:32:32-i64:64",
            "x86_64" | "aarch64" | "arm64" | "riscv64" | "wasm64" | "powerpc64le" => {
                "i64:64-i128:128"
            }
            "powerpc64" => "E-i64:64-i128:128",
            "i386" | "i486" | "i586" | "i686" if triple.contains("-windows") => "p:32:32-i64:64",
            "i386" | "i486" | "i586" | "i686" => "p:32:32-f64:32-f80:32",
            arm if arm.starts_with("armv") || arm.starts_with("thumbv") => "p:32:32-i64:64-v128:64",
            _ => "i64:64",
        };
        DataLayout::parse(text).expect("these layouts are valid")
    }
}
