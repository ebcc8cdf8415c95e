//! What follows from a device's version, and how its extensions and features depend on each other.
//!
//! The facts are those of the OpenCL specifications: "Required OpenCL Extensions" in the API's,
//! "Features" in the language's and "Supported SPIR-V Versions" in the environment's.

use std::collections::BTreeSet;

use super::values::FEATURE_PREFIX;
use super::{Profile, SYNONYMS, Version};

const OPENCL_1_0: Version = Version::new(1, 0);
const OPENCL_1_1: Version = Version::new(1, 1);
const OPENCL_1_2: Version = Version::new(1, 2);
const OPENCL_2_0: Version = Version::new(2, 0);
const OPENCL_3_0: Version = Version::new(3, 0);
const OPENCL_3_1: Version = Version::new(3, 1);

pub(super) const IMAGES: &str = "__opencl_c_images";
pub(super) const INT64: &str = "__opencl_c_int64";
const SUBGROUPS: &str = "__opencl_c_subgroups";
pub(super) const GENERIC_SPACE: &str = "__opencl_c_generic_address_space";
pub(super) const GLOBAL_VARIABLES: &str = "__opencl_c_program_scope_global_variables";

const REQUIRED_FROM_1_1: [&str; 5] = [
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];

/// 3.0 made all of these optional. Those about images go again if the device has none.
const REQUIRED_BY_OPENCL2: [&str; 13] = [
    "cl_khr_3d_image_writes",
    "cl_khr_depth_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    GENERIC_SPACE,
    "__opencl_c_pipes",
    GLOBAL_VARIABLES,
    "__opencl_c_read_write_images",
    "__opencl_c_work_group_collective_functions",
];

/// The features that a device of OpenCL 1.x can have.
const FEATURES_OF_OPENCL1: [&str; 4] =
    ["__opencl_c_3d_image_writes", "__opencl_c_fp64", IMAGES, INT64];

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

/// Extensions of OpenCL 1.x that were rare before 2.0, so that only a named device is believed to have them.
const RARE_IN_OPENCL1: [&str; 3] =
    ["cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_khr_gl_msaa_sharing"];

/// The least `CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE` of the full profile.
const LEAST_CONSTANT_BUFFER_SIZE: u64 = 64 << 10;
/// Likewise for `CL_DEVICE_MAX_CONSTANT_ARGS`.
const LEAST_CONSTANT_ARGS: u64 = 8;

/// A name, and how the names begin of all that a device cannot have without it.
const PREREQUISITES: [(&str, &[&str]); 5] = [
    (
        IMAGES,
        &[
            "cl_khr_3d_image_writes",
            "cl_khr_depth_images",
            "cl_khr_gl_msaa_sharing",
            "cl_khr_mipmap_image",
            "cl_khr_srgb_image_writes",
            "__opencl_c_3d_image_writes",
            "__opencl_c_ext_image_",
            "__opencl_c_read_write_images",
        ],
    ),
    (GENERIC_SPACE, &["__opencl_c_device_enqueue", "__opencl_c_pipes"]),
    (GLOBAL_VARIABLES, &["__opencl_c_device_enqueue"]),
    ("cl_khr_fp16", &["__opencl_c_ext_fp16_"]),
    ("cl_khr_fp64", &["__opencl_c_ext_fp64_"]),
];

impl Profile {
    /// Whether it stands for any device, as the portable one does, and not for one of some version.
    pub(super) fn is_of_any_version(&self) -> bool {
        self.opencl.is_none()
    }

    /// It loses what that version lacks, and gains what it requires.
    pub(super) fn set_opencl_version(&mut self, version: Version) {
        if self.opencl == Some(version) {
            return;
        }
        if version < OPENCL_2_0 {
            self.remove_opencl2();
        }
        let mut languages = self.opencl_c.take().unwrap_or_default();
        languages.retain(|&language| language <= version);
        languages.extend(required_languages(version));
        self.opencl_c = Some(languages);
        // From 3.0 on, each device says for itself.
        if version < OPENCL_3_0 {
            self.spirv = self.spirv.map(|own| own.min(promised_spirv(version)));
        }
        self.opencl = Some(version);
        self.add_required();
        self.remove_unsupported();
    }

    fn remove_opencl2(&mut self) {
        self.features.retain(|name| FEATURES_OF_OPENCL1.contains(&name.as_str()));
        self.remove(|name| starts_with_any(name, &EXTENSIONS_OF_OPENCL2));
        if self.is_of_any_version() {
            for name in RARE_IN_OPENCL1 {
                self.remove_with_synonyms(name);
            }
            self.max_constant_buffer_size.get_or_insert(LEAST_CONSTANT_BUFFER_SIZE);
            self.max_constant_args.get_or_insert(LEAST_CONSTANT_ARGS);
        }
    }

    /// Adds what every device of its kind has, so that a profile need not list it.
    pub(super) fn add_required(&mut self) {
        self.add_synonyms();
        if self.embedded != Some(true) || self.mentions("cles_khr_int64") {
            self.add(&[INT64]);
        }
        self.spirv.get_or_insert(promised_spirv(self.opencl.unwrap_or(OPENCL_1_0)));
        self.opencl_c.get_or_insert_with(|| required_languages(self.opencl.unwrap_or(OPENCL_3_0)));
        let Some(version) = self.opencl else { return };
        if version >= OPENCL_1_1 {
            self.add(&REQUIRED_FROM_1_1);
        }
        if version.major == 2 {
            self.add(&REQUIRED_BY_OPENCL2);
        }
        let has_core_subgroups = version.major == 2 && version > OPENCL_2_0;
        if has_core_subgroups || version >= OPENCL_2_0 && self.mentions("cl_khr_subgroups") {
            self.add(&[SUBGROUPS]);
        }
    }

    /// Takes away all whose prerequisite is missing. clang rejects such a combination.
    pub(super) fn remove_unsupported(&mut self) {
        for (prerequisite, dependants) in PREREQUISITES {
            if !self.mentions(prerequisite) {
                self.remove(|name| starts_with_any(name, dependants));
            }
        }
    }

    pub(super) fn add_synonyms(&mut self) {
        for (extension, feature) in SYNONYMS {
            if self.mentions(extension) || self.mentions(feature) {
                self.add(&[extension, feature]);
            }
        }
    }

    pub(super) fn remove_with_synonyms(&mut self, removed: &str) {
        let says_the_same =
            |name: &str| SYNONYMS.contains(&(name, removed)) || SYNONYMS.contains(&(removed, name));
        self.remove(|name| name == removed || says_the_same(name));
    }

    /// Adds extensions and features.
    pub(super) fn add(&mut self, names: &[&str]) {
        for &name in names {
            let is_feature = name.starts_with(FEATURE_PREFIX);
            let set = if is_feature { &mut self.features } else { &mut self.extensions };
            set.insert(name.to_owned());
        }
    }

    /// Takes away the extensions and the features whose names match.
    pub(super) fn remove(&mut self, matches: impl Fn(&str) -> bool) {
        self.extensions.retain(|name| !matches(name));
        self.features.retain(|name| !matches(name));
    }
}

fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
}

/// The versions of OpenCL C that every device of a version of OpenCL compiles.
pub(super) fn required_languages(opencl: Version) -> BTreeSet<Version> {
    let mut languages = BTreeSet::from([OPENCL_1_0, OPENCL_1_1, OPENCL_1_2, OPENCL_3_0]);
    languages.retain(|&language| language <= opencl);
    if opencl.major == 2 {
        languages.insert(OPENCL_2_0);
    }
    languages
}

/// The highest version of SPIR-V that every device of a version of OpenCL loads, if it loads any.
fn promised_spirv(opencl: Version) -> Version {
    match opencl.pair() {
        (2, 2) => Version::new(1, 2),
        _ if opencl >= OPENCL_3_1 => Version::new(1, 4),
        _ => Version::new(1, 0),
    }
}
