//! Options that change one fact about a device, and what follows from each.

use std::sync::Arc;

use super::{Abi, Device, Profile, Version};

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

/// Changes to a [`Device`]. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Adjustments {
    /// `--target-env`: its version of OpenCL, as major and minor. It loses what that version lacks,
    /// and gains what it requires.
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
        let mut profile = Profile::clone(&self.profile);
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
    fn set_abi(&mut self, abi: Abi) {
        if abi == Abi::Intel && self.is_of_any_version() {
            self.add(&INTEL_EXTENSIONS);
        }
        self.abi = Some(abi);
    }
}
