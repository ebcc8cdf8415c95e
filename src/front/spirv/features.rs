//! Which capabilities, extensions and instruction sets a module may declare.

use rspirv::spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op as Code};

use super::binary::{HEADER_WORDS, Instruction, instructions, shown};
use super::error::*;

const EXTENSIONS: &[&str] = &[
    "SPV_EXT_optnone",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_optnone",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_float_controls",
    "SPV_KHR_float_controls2",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_relaxed_extended_instruction",
    "SPV_KHR_shader_clock",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_uniform_group_instructions",
];

/// These add only promises, hints and annotations, which a compiler is free not to use.
const HINT_EXTENSIONS: &[&str] = &[
    "SPV_GOOGLE_decorate_string",
    "SPV_GOOGLE_user_type",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_debug_module",
    "SPV_INTEL_fpga_loop_controls",
    "SPV_INTEL_loop_fuse",
    "SPV_INTEL_maximum_registers",
    "SPV_INTEL_memory_access_aliasing",
    "SPV_INTEL_runtime_aligned",
];

/// The capabilities of the [`HINT_EXTENSIONS`].
const HINT_CAPABILITIES: &[Capability] = &[
    Capability::CacheControlsINTEL,
    Capability::DebugInfoModuleINTEL,
    Capability::FPGALoopControlsALTERA,
    Capability::LoopFuseALTERA,
    Capability::MemoryAccessAliasingINTEL,
    Capability::RegisterLimitsINTEL,
    Capability::RuntimeAlignedAttributeALTERA,
];

#[rustfmt::skip]
const CAPABILITIES: &[Capability] = {
    use Capability::*;
    &[
        Addresses, Linkage, Kernel, Vector16, Float16Buffer, Float16, Float64, Int64, Int64Atomics,
        Int16, Int8, GenericPointer, ImageBasic, ImageReadWrite, ImageMipmap, LiteralSampler,
        Sampled1D, Image1D, SampledBuffer, ImageBuffer, ImageQuery, Pipes, Groups, DeviceEnqueue,
        SubgroupDispatch, GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic,
        GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformShuffleRelative,
        GroupNonUniformClustered, GroupNonUniformRotateKHR, GroupUniformArithmeticKHR,
        UniformDecoration, DenormPreserve, SignedZeroInfNanPreserve, RoundingModeRTE,
        FPFastMathModeINTEL, SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL,
        SubgroupImageBlockIOINTEL, AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT,
        AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT, ExpectAssumeKHR,
        UnstructuredLoopControlsINTEL, DotProductInputAll, DotProductInput4x8Bit,
        DotProductInput4x8BitPacked, DotProduct, BitInstructions, OptNoneEXT, ShaderClockKHR,
    ]
};

/// What the start of a module declares.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub is_64_bit: bool,
    pub has_linkage: bool,
    pub has_generic_pointers: bool,
    /// With `FloatControls2`, each instruction says whether it may be contracted.
    pub states_contraction: bool,
    /// The offset of the first instruction that is no such declaration.
    pub end: usize,
}

/// Whether an instruction set has no effect on what the program does.
pub fn is_ignored_set(name: &[u8]) -> bool {
    name.starts_with(b"NonSemantic.")
        || matches!(name, b"OpenCL.DebugInfo.100" | b"DebugInfo" | b"SPIRV.debug")
}

/// Reads up to the entry points, so that a foreign module is named as such, and not by the first
/// odd thing in it. The error is everything that respin lacks.
pub fn check(words: &[u32]) -> std::result::Result<Features, Vec<Error>> {
    let mut scan = FeatureScan { words, ..FeatureScan::default() };
    for inst in instructions(words, HEADER_WORDS) {
        match inst.and_then(|inst| scan.add(inst).map_err(|error| error.at_word(inst.at))) {
            Ok(true) => {}
            Ok(false) => break,
            Err(error) => return Err(vec![error]),
        }
    }
    if !scan.has_model {
        return Err(vec![invalid!("the module is truncated or damaged: it has no OpMemoryModel")]);
    }
    if !scan.is_kernel {
        return Err(vec![foreign("it lacks the Kernel capability")]);
    }
    if scan.missing.is_empty() { Ok(scan.features) } else { Err(scan.missing) }
}

#[derive(Default)]
struct FeatureScan<'a> {
    words: &'a [u32],
    features: Features,
    is_kernel: bool,
    has_model: bool,
    has_bit_instructions: Option<bool>,
    missing: Vec<Error>,
}

impl FeatureScan<'_> {
    /// Returns whether the preamble may go on.
    fn add(&mut self, inst: Instruction) -> Result<bool> {
        let mut missing = None;
        match inst.code {
            Code::Capability => match Capability::from_u32(inst.word(0)?) {
                Some(Capability::Kernel) => self.is_kernel = true,
                Some(Capability::Linkage) => self.features.has_linkage = true,
                Some(Capability::GenericPointer) => self.features.has_generic_pointers = true,
                Some(Capability::FloatControls2) => self.features.states_contraction = true,
                // What `llvm-spirv` declares for these, as they once needed it.
                Some(Capability::Shader | Capability::Matrix) if self.has_bit_instructions() => {}
                Some(Capability::Shader) => return Err(foreign("it has the Shader capability")),
                Some(known)
                    if CAPABILITIES.contains(&known) || HINT_CAPABILITIES.contains(&known) => {}
                Some(known) => missing = Some(unsupported!("the capability {known:?}")),
                None => missing = Some(unsupported!("the unknown capability {}", inst.word(0)?)),
            },
            Code::Extension => {
                let name = shown(&inst.string(0)?);
                if !EXTENSIONS.contains(&&*name) && !HINT_EXTENSIONS.contains(&&*name) {
                    missing = Some(unsupported!("the extension `{name}`"));
                }
            }
            Code::ExtInstImport => {
                let name = inst.string(0)?;
                if name != b"OpenCL.std" && !is_ignored_set(&name) {
                    missing = Some(unsupported!("the extended instruction set `{}`", shown(&name)));
                }
            }
            Code::MemoryModel => {
                self.has_model = true;
                let model = inst.choice(1, MemoryModel::from_u32)?;
                if model != MemoryModel::OpenCL {
                    return Err(foreign(&format!("its memory model is {model:?}")));
                }
                self.features.is_64_bit = match inst.choice(0, AddressingModel::from_u32)? {
                    AddressingModel::Physical32 => false,
                    AddressingModel::Physical64 => true,
                    other => return Err(foreign(&format!("its addressing model is {other:?}"))),
                };
            }
            Code::EntryPoint => match inst.choice(0, ExecutionModel::from_u32)? {
                ExecutionModel::Kernel => {}
                other => return Err(foreign(&format!("it has a {other:?} entry point"))),
            },
            Code::Nop => {}
            _ => return Ok(false),
        }
        self.features.end = inst.end();
        self.missing.extend(missing.map(|error| error.at_word(inst.at)));
        Ok(true)
    }

    fn has_bit_instructions(&mut self) -> bool {
        let bits = Code::BitFieldInsert as u32..=Code::BitReverse as u32;
        let mut all = instructions(self.words, HEADER_WORDS).flatten();
        let search = || all.any(|inst| bits.contains(&(inst.code as u32)));
        *self.has_bit_instructions.get_or_insert_with(search)
    }
}

fn foreign(why: &str) -> Error {
    let message = format_args!("the module is neither OpenCL's kernels nor a shader: {why}");
    Error::new(UNSUPPORTED, message)
}
