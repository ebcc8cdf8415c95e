//! Which versions, capabilities and extensions of SPIR-V a device takes, and which a module needs.
//!
//! The facts are those of the OpenCL SPIR-V Environment Specification, and of the Intel and EXT
//! extensions' own.

use std::collections::BTreeSet;

use rspirv::spirv::Capability;

use super::refusal::{Refusal, Result};
use crate::device::Device;

/// Major and minor.
pub type Version = (u8, u8);

/// What comes with declaring a capability.
struct Terms {
    /// The device must have one of these extensions or features of OpenCL, if there are any.
    granted_by: &'static [&'static str],
    since: Version,
    /// Where a later version has it too, the extension serves, as the lowest version is wanted.
    extension: Option<&'static str>,
}

impl Terms {
    const fn core(granted_by: &'static [&'static str]) -> Terms {
        Terms { granted_by, since: (1, 0), extension: None }
    }

    const fn since(self, since: Version) -> Terms {
        Terms { since, ..self }
    }

    const fn through(self, extension: &'static str) -> Terms {
        Terms { extension: Some(extension), ..self }
    }
}

/// `None` for a capability that no OpenCL device has.
fn terms(capability: Capability) -> Option<Terms> {
    use Capability::*;
    let core = Terms::core;
    let non_uniform = |granted_by| core(granted_by).since((1, 3));
    let float_atomics = core(&["cl_ext_float_atomics"]);
    Some(match capability {
        Addresses | Kernel | Linkage | Int8 | Int16 | Vector16 | Float16Buffer => core(&[]),
        Int64 => core(&["__opencl_c_int64"]),
        Float16 => core(&["cl_khr_fp16"]),
        Float64 => core(&["cl_khr_fp64"]),
        Int64Atomics => core(&["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"]),
        GenericPointer => core(&["__opencl_c_generic_address_space"]),
        DeviceEnqueue => core(&["__opencl_c_device_enqueue"]),
        Pipes => core(&["__opencl_c_pipes"]),
        ImageBasic | LiteralSampler | Sampled1D | Image1D | SampledBuffer | ImageBuffer => {
            core(&["__opencl_c_images"])
        }
        ImageReadWrite => core(&["__opencl_c_read_write_images"]),
        ImageMipmap => core(&["cl_khr_mipmap_image"]),
        Groups => core(&[
            "__opencl_c_work_group_collective_functions",
            "__opencl_c_subgroups",
            "cl_khr_subgroups",
            "cl_intel_subgroups",
        ]),
        SubgroupDispatch => {
            core(&["__opencl_c_subgroups", "cl_khr_subgroups", "cl_intel_required_subgroup_size"])
                .since((1, 1))
        }
        NamedBarrier => core(&["cl_khr_subgroup_named_barrier"]).since((1, 1)),
        GroupNonUniform => {
            non_uniform(&["cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_ballot"])
        }
        GroupNonUniformVote => non_uniform(&["cl_khr_subgroup_non_uniform_vote"]),
        GroupNonUniformBallot => non_uniform(&["cl_khr_subgroup_ballot"]),
        GroupNonUniformArithmetic => non_uniform(&["cl_khr_subgroup_non_uniform_arithmetic"]),
        GroupNonUniformShuffle => non_uniform(&["cl_khr_subgroup_shuffle"]),
        GroupNonUniformShuffleRelative => non_uniform(&["cl_khr_subgroup_shuffle_relative"]),
        GroupNonUniformClustered => non_uniform(&["cl_khr_subgroup_clustered_reduce"]),
        GroupNonUniformRotateKHR => {
            non_uniform(&["cl_khr_subgroup_rotate"]).through("SPV_KHR_subgroup_rotate")
        }
        GroupUniformArithmeticKHR => core(&["cl_khr_work_group_uniform_arithmetic"])
            .through("SPV_KHR_uniform_group_instructions"),
        BitInstructions => core(&["cl_khr_extended_bit_ops"]).through("SPV_KHR_bit_instructions"),
        DotProduct | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
            core(&["cl_khr_integer_dot_product"]).through("SPV_KHR_integer_dot_product")
        }
        ExpectAssumeKHR => core(&["cl_khr_expect_assume"]).through("SPV_KHR_expect_assume"),
        ShaderClockKHR => core(&["cl_khr_kernel_clock"]).through("SPV_KHR_shader_clock"),
        AtomicFloat16AddEXT => float_atomics.through("SPV_EXT_shader_atomic_float16_add"),
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => {
            float_atomics.through("SPV_EXT_shader_atomic_float_add")
        }
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            float_atomics.through("SPV_EXT_shader_atomic_float_min_max")
        }
        SubgroupShuffleINTEL | SubgroupBufferBlockIOINTEL | SubgroupImageBlockIOINTEL => {
            core(&["cl_intel_subgroups"]).through("SPV_INTEL_subgroups")
        }
        _ => return None,
    })
}

/// An extension that no capability brings with it. It is used only where the device offers it.
#[derive(Clone, Copy)]
pub enum Offer {
    NoWrapDecorations,
    LinkOnce,
}

/// What some code asks of the device that loads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Needs {
    pub version: Version,
    pub capabilities: BTreeSet<Capability>,
    pub extensions: BTreeSet<&'static str>,
}

impl Default for Needs {
    fn default() -> Needs {
        Needs { version: (1, 0), capabilities: BTreeSet::new(), extensions: BTreeSet::new() }
    }
}

impl Needs {
    pub fn require(&mut self, capability: Capability, device: &Device) -> Result {
        if self.capabilities.contains(&capability) {
            return Ok(());
        }
        let terms = check(capability, device)?;
        self.capabilities.insert(capability);
        self.version = self.version.max(terms.since);
        self.extensions.extend(terms.extension);
        // It adds a type to the other extension's instruction.
        if capability == Capability::AtomicFloat16AddEXT {
            self.extensions.insert("SPV_EXT_shader_atomic_float_add");
        }
        Ok(())
    }

    /// `what` is the subject of the error, as in "an unsigned texel".
    pub fn require_version(&mut self, version: Version, what: &str, device: &Device) -> Result {
        check_version(version, what, device)?;
        self.version = self.version.max(version);
        Ok(())
    }

    /// Whether the device offers the extension, which is then declared.
    pub fn take(&mut self, offer: Offer, device: &Device) -> bool {
        let (offered_by, extension) = match offer {
            Offer::NoWrapDecorations => {
                ("cl_khr_spirv_no_integer_wrap_decoration", "SPV_KHR_no_integer_wrap_decoration")
            }
            Offer::LinkOnce => ("cl_khr_spirv_linkonce_odr", "SPV_KHR_linkonce_odr"),
        };
        let is_offered = device.has_extension(offered_by);
        if is_offered {
            self.extensions.insert(extension);
        }
        is_offered
    }

    pub fn add(&mut self, other: &Needs) {
        self.version = self.version.max(other.version);
        self.capabilities.extend(&other.capabilities);
        self.extensions.extend(&other.extensions);
    }
}

pub fn has_capability(capability: Capability, device: &Device) -> bool {
    check(capability, device).is_ok()
}

pub fn has_version(version: Version, device: &Device) -> bool {
    version <= highest_version(device)
}

/// SPIR-V for a device that loads none is of use only to other tools, and they all read 1.0.
fn highest_version(device: &Device) -> Version {
    device.max_spirv_version().unwrap_or((1, 0))
}

fn check(capability: Capability, device: &Device) -> Result<Terms> {
    let terms = terms(capability)
        .ok_or_else(|| Refusal::lacks(format_args!("capability {capability:?}")))?;
    let has = |name: &&str| device.has_extension(name) || device.has_feature(name);
    if let Some(name) = terms.granted_by.first()
        && !terms.granted_by.iter().any(has)
    {
        let message = format!("this needs SPIR-V's capability {capability:?}");
        return Err(Refusal::new(format!("{message}, and the device lacks `{name}`")));
    }
    if !has_version(terms.since, device) {
        check_version(terms.since, &format!("the capability {capability:?}"), device)?;
    }
    Ok(terms)
}

fn check_version(version: Version, what: &str, device: &Device) -> Result {
    if has_version(version, device) {
        return Ok(());
    }
    let [needed, highest] =
        [version, highest_version(device)].map(|(major, minor)| format!("{major}.{minor}"));
    Err(Refusal::new(format!("{what} needs SPIR-V {needed}, and the device loads up to {highest}")))
}
