//! The device that a module is compiled for: what it has, what its limits are and what it loads.
//!
//! A [`Profile`] is a description as a file holds it. [`Profile::completed`] adds what follows from it, and
//! [`Device::adjusted`] applies options such as `--target-env`. The compiler, the lints and the
//! editor all ask the result, and keep no such fact of their own.

mod adjustments;
mod bundled;
mod format;
mod installed;
mod overrides;
mod predefined;
mod profile;
mod requirements;
pub(crate) mod values;
mod version;
mod vulkan;

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use self::adjustments::Adjustments;
pub use self::bundled::{BUNDLED, Bundled};
pub use self::format::Format;
pub use self::installed::Installed;
pub use self::profile::{Abi, Profile};
pub use self::version::Version;
pub use self::vulkan::VulkanEnv;

/// An extension, and the feature of OpenCL C 3.0 that says the same. A device has both or neither.
const SYNONYMS: [(&str, &str); 2] =
    [("cl_khr_fp64", "__opencl_c_fp64"), ("cl_khr_3d_image_writes", "__opencl_c_3d_image_writes")];

/// What a module is compiled for. The default is the [portable](Device::portable) device.
///
/// Comparing, hashing and `Debug` go by a digest of all that is known of it.
#[derive(Clone)]
pub struct Device {
    /// Shared, as each default of the options and of a target begins with a copy of a device.
    profile: Arc<Profile>,
    digest: blake3::Hash,
}

impl Device {
    /// The device of a profile that is [complete](Profile::completed).
    pub(crate) fn new(mut profile: Profile) -> Device {
        profile.add_synonyms();
        // As `Debug` is derived, no new key can be forgotten.
        let digest = blake3::hash(format!("{profile:?}").as_bytes());
        Device { profile: Arc::new(profile), digest }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        self.profile.name.as_deref().unwrap_or_default()
    }

    /// Whether it is the [portable](Device::portable) device, adjusted or not.
    pub fn is_portable(&self) -> bool {
        self.profile.is_portable
    }

    /// Whether it keeps to OpenCL's embedded profile, and not the full one.
    pub fn is_embedded(&self) -> bool {
        self.profile.embedded == Some(true)
    }

    /// Its version of OpenCL, as major and minor. `None` stands for the module's own.
    pub fn opencl_version(&self) -> Option<(u32, u32)> {
        self.profile.opencl.map(Version::pair)
    }

    /// The versions of OpenCL C that its own driver compiles, in ascending order.
    pub fn opencl_c_versions(&self) -> impl Iterator<Item = (u32, u32)> {
        self.profile.opencl_c.iter().flatten().map(|version| version.pair())
    }

    /// The width of a pointer: 32 or 64. `None` stands for the module's own.
    pub fn address_bits(&self) -> Option<u32> {
        self.profile.address_bits
    }

    /// Whether it has an extension, such as `cl_khr_fp16`.
    pub fn has_extension(&self, name: &str) -> bool {
        self.profile.extensions.contains(name)
    }

    /// In alphabetical order.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.profile.extensions.iter().map(String::as_str)
    }

    /// Whether it has what OpenCL C 3.0 calls a feature, such as `__opencl_c_images`. A device of
    /// an earlier version has those that stand for what it can do.
    pub fn has_feature(&self, name: &str) -> bool {
        self.profile.features.contains(name)
    }

    /// In alphabetical order.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.profile.features.iter().map(String::as_str)
    }

    /// Whether it has `double`.
    pub fn has_fp64(&self) -> bool {
        self.has_extension("cl_khr_fp64")
    }

    /// The macros that its driver defines beyond OpenCL's own, with their values.
    pub fn macros(&self) -> &BTreeMap<String, String> {
        &self.profile.macros
    }

    /// How its kernels learn where they run.
    pub fn abi(&self) -> Abi {
        self.profile.abi.unwrap_or_default()
    }

    /// Whether its `mem_fence` also orders memory between work-groups, which OpenCL 1.2 does not promise.
    pub fn has_device_fences(&self) -> bool {
        self.profile.device_fences == Some(true)
    }

    /// The bytes of local memory that a work-group may use. Like each limit, `None` if it is not known.
    pub fn local_memory_size(&self) -> Option<u64> {
        self.profile.local_memory_size
    }

    /// The bytes that one buffer or variable in constant memory may have.
    pub fn max_constant_buffer_size(&self) -> Option<u64> {
        self.profile.max_constant_buffer_size
    }

    /// How many of a kernel's arguments may point to constant memory.
    pub fn max_constant_args(&self) -> Option<u64> {
        self.profile.max_constant_args
    }

    /// The bytes that a kernel's arguments may have together.
    pub fn max_parameter_size(&self) -> Option<u64> {
        self.profile.max_parameter_size
    }

    /// The bytes that one program-scope variable in global memory may have.
    pub fn max_global_variable_size(&self) -> Option<u64> {
        self.profile.max_global_variable_size
    }

    /// How many work-items a work-group may have.
    pub fn max_work_group_size(&self) -> Option<u64> {
        self.profile.max_work_group_size
    }

    /// How many work-items a work-group may have in each dimension.
    pub fn max_work_item_sizes(&self) -> Option<[u64; 3]> {
        self.profile.max_work_item_sizes
    }

    /// Whether it loads modules in this form.
    pub fn loads(&self, format: Format) -> bool {
        self.profile.formats.iter().flatten().any(|&loaded| loaded == format)
    }

    /// The form of the output where nothing else decides it.
    pub fn preferred_format(&self) -> Format {
        self.profile.formats.iter().flatten().next().copied().unwrap_or_default()
    }

    /// The highest version of SPIR-V that it loads, as major and minor. `None` if it loads none.
    pub fn max_spirv_version(&self) -> Option<(u8, u8)> {
        let Version { major, minor } = self.profile.spirv?;
        self.loads(Format::SpirV).then_some((major, minor))
    }

    /// The version of LLVM that reads its bitcode. `None` leaves the module's dialect as it is.
    pub fn llvm_version(&self) -> Option<u32> {
        self.profile.llvm
    }
}

impl Default for Device {
    fn default() -> Device {
        Device::clone(&Device::portable())
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

/// The caches make their keys of this.
impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Device({:?}, {})", self.name(), self.digest)
    }
}
