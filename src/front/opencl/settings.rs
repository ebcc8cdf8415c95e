//! What a compilation of OpenCL C is asked to do.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::messages::WarningLevels;
use crate::device::Device;
use crate::ir::{DataLayout, Flags, Target};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub rules: Arc<Rules>,
    /// In order: `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`, and whether it is defined or undefined.
    pub macros: Vec<(String, bool)>,
    /// Searched for `"name"` only, after the including file's own folder.
    pub quote_dirs: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    /// So many of the last of those hold system headers, which get no warnings.
    pub system_dir_count: usize,
    /// Included before the first line.
    pub forced_includes: Vec<PathBuf>,
    pub warnings: WarningLevels,
    pub contraction: Contraction,
}

/// The settings that decide what the tokens of a function mean.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// The version of OpenCL C, as major and minor.
    pub version: (u32, u32),
    pub address_bits: u32,
    pub device: Arc<Device>,
    /// The extensions and features whose macros are defined. The types and builtins of most others can
    /// be named too, and the pass `check-device` reports those that a kernel reaches.
    pub offered: BTreeSet<String>,
    pub has_generic_space: bool,
    /// Whether a literal without a suffix is a `double`, and `printf` takes a `float` as one.
    pub has_fp64: bool,
    /// Whether a `double` in the compiled code is an error, so that another reading is taken.
    pub forbids_double: bool,
    /// The fast-math flags of each float operation.
    pub fast_math: Flags,
    pub has_single_precision_constants: bool,
    pub rounds_division_correctly: bool,
    pub flushes_denormals: bool,
    /// `-fwrapv`
    pub wraps: bool,
    pub has_strict_aliasing: bool,
    pub names_kernel_arguments: bool,
    pub has_uniform_work_groups: bool,
    pub has_debug_info: bool,
}

/// Whether a product and a sum may become one operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Contraction {
    Off,
    /// Within an expression.
    #[default]
    On,
    /// Anywhere.
    Fast,
}

impl Rules {
    /// The defaults, for a device and a version of the language.
    pub fn new(device: Arc<Device>, version: (u32, u32)) -> Rules {
        let offered: BTreeSet<String> = device.offers(version, &[]).into_iter().collect();
        Rules {
            version,
            address_bits: device.address_bits().unwrap_or(64),
            has_generic_space: offered.contains("__opencl_c_generic_address_space"),
            has_fp64: offered.contains("cl_khr_fp64"),
            forbids_double: false,
            offered,
            device,
            fast_math: Flags::empty(),
            has_single_precision_constants: false,
            rounds_division_correctly: false,
            flushes_denormals: false,
            wraps: false,
            has_strict_aliasing: true,
            names_kernel_arguments: false,
            has_uniform_work_groups: version < (2, 0),
            has_debug_info: false,
        }
    }

    pub fn offers(&self, name: &str) -> bool {
        self.offered.contains(name)
    }

    pub fn layout_text(&self) -> String {
        let pointers = if self.address_bits == 32 { "-p:32:32" } else { "" };
        let vectors = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
        format!("e{pointers}-i64:64-{vectors}-G1")
    }

    pub fn target(&self) -> Target {
        Target {
            layout: DataLayout::parse(&self.layout_text()).expect("SPIR's layout is valid"),
            triple: Some(if self.address_bits == 32 { "spir" } else { "spir64" }.into()),
            opencl_version: Some(self.version),
            debug_info: self.has_debug_info,
            ..Target::default()
        }
    }
}
