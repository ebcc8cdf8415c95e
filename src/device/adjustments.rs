//! Options that change one fact about a device, and what follows from each.

use std::sync::Arc;

use super::{Abi, Device, Profile, Version};

const OPENCL_2_0: Version = Version::new(2, 0);

/// The features that a device of OpenCL 1.x can have.
const FEATURES_OF_OPENCL1: [&str; 4] =
    ["__opencl_c_3d_image_writes", "__opencl_c_fp64", "__opencl_c_images", "__opencl_c_int64"];

/// How the names begin of the extensions that build on OpenCL C 2.0.
const EXTENSIONS_OF_OPENCL2: [&str; 7] = [
    "cl_ext_float_atomics",
    "cl_khr_integer_dot_product",
    "cl_khr_kernel_clock",
    "cl_khr_mipmap_image",
    "cl_khr_srgb_image_writes",
    "cl_khr_subgroup",
    "cl_khr_work_group_uniform_arithmetic",
];

/// Extensions of OpenCL 1.x that 2.0 requires, and the one that builds on them. Only a named device
/// of 1.x is believed to have them.
const REQUIRED_BY_OPENCL2: [&str; 4] = [
    "cl_khr_3d_image_writes",
    "__opencl_c_3d_image_writes",
    "cl_khr_depth_images",
    "cl_khr_gl_msaa_sharing",
];

/// Intel's extensions whose builtins respin declares.
const INTEL_EXTENSIONS: [&str; 7] = [
    "cl_intel_bfloat16_conversions",
    "cl_intel_required_subgroup_size",
    "cl_intel_subgroup_local_block_io",
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_long",
    "cl_intel_subgroups_short",
];

/// The least `CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE` of the full profile.
const LEAST_CONSTANT_BUFFER_SIZE: u64 = 64 << 10;

/// Changes to a [`Device`]. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Adjustments {
    /// `--target-env`: its version of OpenCL, as major and minor. It loses what that version lacks.
    pub target_env: Option<(u8, u8)>,
    /// `--no-fp64`: it loses `double`.
    pub no_fp64: bool,
    /// `--abi`.
    pub abi: Option<Abi>,
    /// `--local-memory-limit`, in bytes.
    pub local_memory_limit: Option<u64>,
    /// `--assume-device-fences`: its `mem_fence` also orders memory between work-groups.
    pub assume_device_fences: bool,
}

impl Device {
    /// This device, with some of its facts changed.
    #[must_use]
    pub fn adjusted(self: &Arc<Device>, adjustments: &Adjustments) -> Arc<Device> {
        if *adjustments == Adjustments::default() {
            return self.clone();
        }
        let &Adjustments { target_env, no_fp64, abi, local_memory_limit, assume_device_fences } =
            adjustments;
        let mut profile = self.profile.clone();
        if let Some(abi) = abi {
            profile.set_abi(abi);
        }
        if let Some((major, minor)) = target_env {
            profile.set_opencl_version(Version::new(major, minor));
        }
        if no_fp64 {
            profile.remove(|name| name.contains("_fp64"));
        }
        if local_memory_limit.is_some() {
            profile.local_memory_size = local_memory_limit;
        }
        if assume_device_fences {
            profile.device_fences = Some(true);
        }
        Arc::new(Device::new(profile))
    }
}

impl Profile {
    /// Whether it stands for any device, as the portable one does, and not for one of some version.
    fn is_open(&self) -> bool {
        self.opencl.is_none()
    }

    fn set_abi(&mut self, abi: Abi) {
        if abi == Abi::Intel && self.is_open() {
            self.extensions.extend(INTEL_EXTENSIONS.map(String::from));
        }
        self.abi = Some(abi);
    }

    fn set_opencl_version(&mut self, version: Version) {
        if version < OPENCL_2_0 {
            self.remove_opencl2();
        }
        if let Some(languages) = &mut self.opencl_c {
            languages.retain(|&language| language <= version);
        }
        if let Some(highest) = highest_spirv_of(version) {
            self.spirv = self.spirv.map(|own| own.min(highest));
        }
        self.opencl = Some(version);
    }

    fn remove_opencl2(&mut self) {
        self.features.retain(|name| FEATURES_OF_OPENCL1.contains(&name.as_str()));
        self.remove(|name| EXTENSIONS_OF_OPENCL2.iter().any(|start| name.starts_with(start)));
        if self.is_open() {
            self.remove(|name| REQUIRED_BY_OPENCL2.contains(&name));
            self.max_constant_buffer_size.get_or_insert(LEAST_CONSTANT_BUFFER_SIZE);
        }
    }

    /// Takes away the extensions and the features whose names match.
    fn remove(&mut self, matches: impl Fn(&str) -> bool) {
        self.extensions.retain(|name| !matches(name));
        self.features.retain(|name| !matches(name));
    }
}

/// The highest version of SPIR-V that the environment specification gives a version of OpenCL.
/// From 3.0 on, each device says for itself.
fn highest_spirv_of(opencl: Version) -> Option<Version> {
    match opencl.pair() {
        (3.., _) => None,
        (2, 2..) => Some(Version::new(1, 2)),
        _ => Some(Version::new(1, 0)),
    }
}
