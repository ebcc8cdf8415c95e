//! What a device tells a program in OpenCL C before its first line: the predefined macros.
//!
//! An extension or a feature is *offered* if its macro is defined. A front end declares exactly the
//! builtins of those that are offered. They are not quite those that the device has: one may need
//! a later version of the language, and a program that is lowered to 1.2 gets what the lowering does.

use std::collections::{BTreeMap, BTreeSet};

use super::requirements::{GENERIC_SPACE, GLOBAL_VARIABLES, IMAGES, INT64};
use super::{Device, Profile};

/// A version of OpenCL C, as major and minor.
type LanguageVersion = (u32, u32);

/// What the lowering to 1.2 provides on any device.
const LOWERED: &[&str] = &[
    GENERIC_SPACE,
    GLOBAL_VARIABLES,
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_work_group_collective_functions",
    "cl_khr_work_group_uniform_arithmetic",
    "cl_ext_float_atomics",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
];

/// The first version of the language in which a name is offered, by how the name starts. The first
/// row that fits counts, and a name without one is offered in all versions.
const FIRST_VERSIONS: &[(&str, LanguageVersion)] = &[
    ("cl_ext_float_atomics", (2, 0)),
    ("cl_khr_depth_images", (1, 2)),
    ("cl_khr_gl_msaa_sharing", (1, 2)),
    ("cl_khr_work_group_uniform_arithmetic", (2, 0)),
    (INT64, (1, 0)),
    // These features are parts of extensions, and go with them.
    ("__opencl_c_ext_image_", (1, 2)),
    ("__opencl_c_integer_dot_product_", (1, 0)),
    ("__opencl_c_kernel_clock_", (1, 0)),
    ("__opencl_c_", (2, 0)),
];

/// How the names start of the features that are parts of an extension, and that extension.
const PARTS: &[(&str, &str)] = &[
    ("__opencl_c_ext_fp", "cl_ext_float_atomics"),
    ("__opencl_c_integer_dot_product_", "cl_khr_integer_dot_product"),
    ("__opencl_c_kernel_clock_", "cl_khr_kernel_clock"),
];

/// How the names start of the extensions that add builtins which respin does not declare. They are
/// never offered, so that a program takes its own way round them.
const UNDECLARED: &[&str] = &[
    "cl_arm_core_id",
    "cl_arm_get_core_id",
    "cl_arm_matrix_multiply",
    "cl_img_bitwise_ops",
    "cl_img_dot_interleaved",
    "cl_img_matrix_multiply",
    "cl_intel_channels",
    "cl_intel_device_side_avc_motion_estimation",
    "cl_intel_media_block_io",
    "cl_intel_split_work_group_barrier",
    "cl_intel_subgroup_2d_block_io",
    "cl_intel_subgroup_extended_block_read",
    "cl_intel_subgroup_matrix_multiply_accumulate",
    "cl_intel_subgroup_split_matrix_multiply_accumulate",
    "cl_khr_async_work_group_copy_fence",
    "cl_khr_extended_async_copies",
    "cl_qcom_accelerated_image_ops",
    "cl_qcom_bitreverse",
    "cl_qcom_dot_product8",
    "cl_qcom_subgroup_shuffle",
    "cl_qcom_vector_image_ops",
];

/// A macro that a profile may have, and the extension of the type that it speaks of.
const MACROS_OF_TYPES: [(&str, &str); 2] =
    [("FP_FAST_FMA", "cl_khr_fp64"), ("FP_FAST_FMA_HALF", "cl_khr_fp16")];

/// The least `CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE` of a device that has such variables.
const LEAST_GLOBAL_VARIABLE_SIZE: u64 = 64 << 10;

impl Device {
    /// Whether it has the extension or the feature of this name.
    pub fn has(&self, name: &str) -> bool {
        self.has_extension(name) || self.has_feature(name)
    }

    /// Its extensions, and then its features.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.extensions().chain(self.features())
    }

    /// Whether its version is known to be 1.x.
    pub(crate) fn is_opencl1(&self) -> bool {
        self.opencl_version().is_some_and(|version| version < (2, 0))
    }

    /// Whether all programs in this version of the language are lowered to 1.2 for it. From 3.0 on,
    /// a program can do without generic pointers.
    pub(crate) fn lowers(&self, language: LanguageVersion) -> bool {
        language >= (2, 0) && (self.is_opencl1() || language < (3, 0) && !self.has(GENERIC_SPACE))
    }

    /// Whether any device offers an extension or a feature in a version of the language.
    pub(crate) fn may_offer(name: &str, language: LanguageVersion) -> bool {
        let first = FIRST_VERSIONS.iter().find(|(start, _)| name.starts_with(start));
        first.is_none_or(|&(_, version)| version <= language)
            && !UNDECLARED.iter().any(|start| name.starts_with(start))
    }

    /// The extensions and the features that it offers in a version of the language, if it is taken to
    /// have the `assumed` ones too.
    pub(crate) fn offers(&self, language: LanguageVersion, assumed: &[&str]) -> BTreeSet<String> {
        let mut profile = Profile::clone(&self.profile);
        profile.add(assumed);
        if self.lowers(language) {
            profile.add(LOWERED);
        }
        profile.remove_unsupported();
        let is_offered = |name: &&String| {
            let whole = PARTS.iter().find(|(start, _)| name.starts_with(start));
            Device::may_offer(name, language)
                && whole.is_none_or(|(_, extension)| profile.extensions.contains(*extension))
        };
        profile.extensions.iter().chain(&profile.features).filter(is_offered).cloned().collect()
    }

    /// The macros that depend on the device, with their values. Those that follow from the
    /// language's version or from a build option alone are the front end's own.
    pub(crate) fn predefined_macros(&self, language: LanguageVersion) -> BTreeMap<String, String> {
        let offered = self.offers(language, &[]);
        let mut macros = BTreeMap::new();
        let mut define = |name: &str, value: u64| macros.insert(name.into(), value.to_string());

        let (major, minor) = self.opencl_version().unwrap_or(language);
        define("__OPENCL_VERSION__", (100 * major + 10 * minor).into());
        // SPIR and SPIR-V have no other order of bytes.
        define("__ENDIAN_LITTLE__", 1);
        if self.has(IMAGES) {
            define("__IMAGE_SUPPORT__", 1);
        }
        if self.is_embedded() {
            define("__EMBEDDED_PROFILE__", 1);
        }
        if offered.contains(GLOBAL_VARIABLES) {
            let size = self.max_global_variable_size().filter(|&size| size > 0);
            define(
                "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE",
                size.unwrap_or(LEAST_GLOBAL_VARIABLE_SIZE),
            );
        }
        for name in &offered {
            define(name, 1);
        }

        macros.extend(self.macros().clone());
        for (name, extension) in MACROS_OF_TYPES {
            if !self.has(extension) {
                macros.remove(name);
            }
        }
        macros
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Adjustments;

    #[test]
    fn the_portable_device_takes_its_version_from_the_language_and_has_no_vendor() {
        for (language, version) in [((1, 2), "120"), ((2, 0), "200"), ((3, 0), "300")] {
            let macros = Device::portable().predefined_macros(language);
            assert_eq!(macros["__OPENCL_VERSION__"], version);
            let is_of_vendor = |name: &&String| {
                name.starts_with("cl_")
                    && !name.starts_with("cl_khr")
                    && !name.starts_with("cl_ext")
            };
            assert_eq!(macros.keys().find(is_of_vendor), None);
            assert_eq!(macros.contains_key("__opencl_c_pipes"), language >= (2, 0));
        }
    }

    #[test]
    fn a_lowered_program_is_offered_what_the_lowering_does() {
        let adjustments =
            Adjustments { target_env: Some((1, 2)), no_fp64: true, ..Adjustments::default() };
        let macros = Device::portable().adjusted(&adjustments).predefined_macros((2, 0));
        assert_eq!(macros["__OPENCL_VERSION__"], "120");
        for name in [GENERIC_SPACE, "__opencl_c_ext_fp32_global_atomic_add"] {
            assert!(macros.contains_key(name), "{name}");
        }
        for name in ["cl_khr_subgroups", "__opencl_c_pipes", "__opencl_c_ext_fp64_local_atomic_add"]
        {
            assert!(!macros.contains_key(name), "{name}");
        }
    }
}
