//! A device as a file describes it. `docs/devices.md` has the keys.
//!
//! A profile may be a stranger's, and some of its strings become clang's arguments. So each key is
//! read by a function of [`values`], and none can name a program or a file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Format, Version, values};

/// Each field is a key. The methods of [`Device`](super::Device) say what they mean.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// Of the file's format.
    pub version: Option<u32>,
    /// The bundled profile that gives what this one leaves open.
    #[serde(deserialize_with = "values::base")]
    pub base: Option<String>,
    /// The base's extensions, features and macros that this device lacks.
    #[serde(skip_serializing)]
    pub without: BTreeSet<String>,

    #[serde(deserialize_with = "values::name")]
    pub name: Option<String>,
    #[serde(deserialize_with = "values::opencl_version")]
    pub opencl: Option<Version>,
    pub opencl_c: Option<BTreeSet<Version>>,
    pub embedded: Option<bool>,
    #[serde(deserialize_with = "values::address_bits")]
    pub address_bits: Option<u32>,
    pub abi: Option<Abi>,
    pub device_fences: Option<bool>,

    /// The preferred one comes first.
    pub formats: Option<Vec<Format>>,
    #[serde(deserialize_with = "values::spirv_version")]
    pub spirv: Option<Version>,
    #[serde(deserialize_with = "values::llvm_version")]
    pub llvm: Option<u32>,

    pub local_memory_size: Option<u64>,
    pub max_constant_buffer_size: Option<u64>,
    pub max_constant_args: Option<u64>,
    pub max_parameter_size: Option<u64>,
    pub max_global_variable_size: Option<u64>,
    pub max_work_group_size: Option<u64>,
    #[serde(deserialize_with = "values::work_item_sizes")]
    pub max_work_item_sizes: Option<[u64; 3]>,

    #[serde(deserialize_with = "values::extensions")]
    pub extensions: BTreeSet<String>,
    #[serde(deserialize_with = "values::features")]
    pub features: BTreeSet<String>,
    #[serde(deserialize_with = "values::macros", skip_serializing_if = "BTreeMap::is_empty")]
    pub macros: BTreeMap<String, String>,

    /// No file can say this.
    #[serde(skip)]
    pub is_portable: bool,
}

/// How a kernel learns where it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Abi {
    /// Builtins stay calls.
    #[default]
    Generic,
    /// Work-item and device-enqueue builtins become implicit arguments.
    Intel,
}

impl Profile {
    /// The one version of the file's format so far.
    pub const VERSION: u32 = 1;

    /// This profile with all that its base, its version of OpenCL and the defaults add.
    #[must_use]
    pub fn completed(self) -> Profile {
        let mut profile = match self.base.as_deref().and_then(Profile::bundled) {
            Some(base) => self.on_top_of(base.completed()),
            None => self,
        };
        profile.add_required();
        profile.remove_unsupported();
        profile.formats.get_or_insert_with(|| vec![Format::Ir, Format::Bitcode, Format::SpirV]);
        profile
    }

    /// Whether it has an extension, a feature or a macro of this name.
    pub fn mentions(&self, name: &str) -> bool {
        self.extensions.contains(name)
            || self.features.contains(name)
            || self.macros.contains_key(name)
    }

    /// Extensions, features and macros add up, and all other keys replace the base's.
    fn on_top_of(self, mut base: Profile) -> Profile {
        if let Some(version) = self.opencl {
            base.set_opencl_version(version);
        }
        for name in &self.without {
            base.remove_with_synonyms(name);
            base.macros.remove(name);
        }
        base.extensions.extend(self.extensions);
        base.features.extend(self.features);
        base.macros.extend(self.macros);
        Profile {
            version: self.version,
            base: None,
            without: BTreeSet::new(),
            name: self.name,
            opencl: base.opencl,
            opencl_c: self.opencl_c.or(base.opencl_c),
            embedded: self.embedded.or(base.embedded),
            address_bits: self.address_bits.or(base.address_bits),
            abi: self.abi.or(base.abi),
            device_fences: self.device_fences.or(base.device_fences),
            formats: self.formats.or(base.formats),
            spirv: self.spirv.or(base.spirv),
            llvm: self.llvm.or(base.llvm),
            local_memory_size: self.local_memory_size.or(base.local_memory_size),
            max_constant_buffer_size: self
                .max_constant_buffer_size
                .or(base.max_constant_buffer_size),
            max_constant_args: self.max_constant_args.or(base.max_constant_args),
            max_parameter_size: self.max_parameter_size.or(base.max_parameter_size),
            max_global_variable_size: self
                .max_global_variable_size
                .or(base.max_global_variable_size),
            max_work_group_size: self.max_work_group_size.or(base.max_work_group_size),
            max_work_item_sizes: self.max_work_item_sizes.or(base.max_work_item_sizes),
            extensions: base.extensions,
            features: base.features,
            macros: base.macros,
            is_portable: false,
        }
    }

    /// As a file holds it.
    pub fn to_text(&self) -> String {
        toml::to_string_pretty(self).expect("every value has a form in TOML")
    }
}
