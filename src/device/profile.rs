//! A device as a file describes it. `docs/devices.md` has the keys.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::Version;

/// Each field is a key. The methods of [`Device`](super::Device) say what they mean.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    pub name: Option<String>,
    pub opencl: Option<Version>,
    pub opencl_c: Option<BTreeSet<Version>>,
    pub address_bits: Option<u32>,
    pub abi: Option<Abi>,
    pub device_fences: Option<bool>,
    /// The preferred one comes first.
    pub formats: Option<Vec<DeviceFormat>>,
    pub spirv: Option<Version>,
    pub llvm: Option<u32>,
    pub missing_intrinsics: BTreeSet<IntrinsicGroup>,
    pub local_memory_size: Option<u64>,
    pub max_constant_buffer_size: Option<u64>,
    pub max_constant_args: Option<u64>,
    pub max_parameter_size: Option<u64>,
    pub max_global_variable_size: Option<u64>,
    pub max_work_group_size: Option<u64>,
    pub max_work_item_sizes: Option<[u64; 3]>,
    pub extensions: BTreeSet<String>,
    pub features: BTreeSet<String>,
    pub macros: BTreeMap<String, String>,
}

/// How a kernel learns where it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Abi {
    /// Builtins stay calls.
    #[default]
    Generic,
    /// Work-item and device-enqueue builtins become implicit arguments.
    Intel,
}

/// A form in which a device may load a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum DeviceFormat {
    /// LLVM IR text.
    #[serde(rename = "ll")]
    Ir,
    /// LLVM bitcode.
    #[serde(rename = "bc")]
    Bitcode,
    /// SPIR-V.
    #[serde(rename = "spv")]
    SpirV,
}

/// Intrinsics of LLVM that a consumer of bitcode has or lacks together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IntrinsicGroup {
    /// `llvm.smin`, `smax`, `umin` and `umax`.
    MinMax,
    Abs,
    /// `llvm.fshl` and `fshr`.
    FunnelShift,
    ByteSwap,
    /// `llvm.memcpy`, `memmove` and `memset`.
    BlockMemory,
}
