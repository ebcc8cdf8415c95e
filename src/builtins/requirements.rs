//! Which extensions and features a device must have for a builtin or a type.
//!
//! The table names the extension of a whole family of overloads. Some overloads need more, which
//! their parameters tell.

use rspirv::spirv::{AccessQualifier, Dim};

use super::{
    Availability, Builtin, Dialect, Element, Feature, Handle, ImageType, Operation, Param, Space,
};
use crate::device::Device;
use crate::ir::Symbol;

/// An extension or a feature, by the name of its macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Requirement(pub &'static str);

/// For a name, the others that bring the same builtins.
const SUBSTITUTES: &[(&str, &[&str])] = &[
    (SUB_GROUPS, &["__opencl_c_subgroups", INTEL_SUB_GROUPS]),
    ("__opencl_c_int64", &["cles_khr_int64"]),
    (
        "cl_arm_integer_dot_product_accumulate_int8",
        &["cl_arm_integer_dot_product_accumulate_int16"],
    ),
];

const SUB_GROUPS: &str = "cl_khr_subgroups";
const INTEL_SUB_GROUPS: &str = "cl_intel_subgroups";

/// How the names of vendors' builtins start, and their extensions. The first row that fits counts.
const VENDOR_BUILTINS: &[(&str, &str)] = &[
    ("amd_bitalign", "cl_amd_media_ops"),
    ("amd_bytealign", "cl_amd_media_ops"),
    ("amd_lerp", "cl_amd_media_ops"),
    ("amd_pack", "cl_amd_media_ops"),
    ("amd_unpack", "cl_amd_media_ops"),
    ("amd_sadd", "cl_amd_media_ops2"),
    ("amd_sadw", "cl_amd_media_ops2"),
    ("amd_sad", "cl_amd_media_ops"),
    ("amd_", "cl_amd_media_ops2"),
    ("arm_dot_acc_sat", "cl_arm_integer_dot_product_accumulate_saturate_int8"),
    ("arm_dot_acc", "cl_arm_integer_dot_product_accumulate_int8"),
    ("arm_dot", "cl_arm_integer_dot_product_int8"),
    ("intel_convert_as_bfloat16", "cl_intel_bfloat16_conversions"),
    ("intel_convert_bfloat16", "cl_intel_bfloat16_conversions"),
    ("intel_sub_group_block_prefetch", "cl_intel_subgroup_buffer_prefetch"),
    ("intel_sub_group_", INTEL_SUB_GROUPS),
];

impl Requirement {
    pub const DEVICE_ENQUEUE: Requirement = Requirement("__opencl_c_device_enqueue");
    pub const GENERIC_POINTERS: Requirement = Requirement("__opencl_c_generic_address_space");
    pub const PIPES: Requirement = Requirement("__opencl_c_pipes");
    pub const READ_WRITE_IMAGES: Requirement = Requirement("__opencl_c_read_write_images");
    pub const SEQUENTIAL_ORDER: Requirement = Requirement("__opencl_c_atomic_order_seq_cst");

    pub fn is_met_by(self, device: &Device) -> bool {
        let substitutes = SUBSTITUTES.iter().filter(|(name, _)| *name == self.0);
        let mut substitutes = substitutes.flat_map(|(_, others)| *others);
        device.has(self.0) || substitutes.any(|other| device.has(other))
    }

    /// The extension of a vendor's builtin, by what the source calls that.
    pub fn of_vendor_builtin(name: &str) -> Option<Requirement> {
        let row = VENDOR_BUILTINS.iter().find(|(start, _)| name.starts_with(start));
        row.map(|&(_, extension)| Requirement(extension))
    }

    /// Whether it is one vendor's own.
    pub fn is_of_vendor(self) -> bool {
        !["cl_khr_", "cl_ext_", "__opencl_c_"].iter().any(|start| self.0.starts_with(start))
    }

    fn named(name: &str) -> Requirement {
        Requirement(Symbol::new(name).as_str())
    }
}

impl Handle {
    /// What a device must have for this type, the most basic first.
    pub fn requirements(self) -> Vec<Requirement> {
        match self {
            Handle::Image(image) | Handle::SampledImage(image) => of_image(image),
            Handle::Sampler => vec![Requirement("__opencl_c_images")],
            Handle::Pipe(_) | Handle::ReserveId => vec![Requirement::PIPES],
            Handle::Queue | Handle::DeviceEvent => vec![Requirement::DEVICE_ENQUEUE],
            Handle::Event => Vec::new(),
        }
    }
}

fn of_image(image: ImageType) -> Vec<Requirement> {
    let mut all = vec![Requirement("__opencl_c_images")];
    if image.access == AccessQualifier::ReadWrite {
        all.push(Requirement::READ_WRITE_IMAGES);
    }
    if image.is_multisampled {
        all.push(Requirement("cl_khr_gl_msaa_sharing"));
    } else if image.is_depth {
        all.push(Requirement("cl_khr_depth_images"));
    }
    if image.dim == Dim::Dim3D && image.access == AccessQualifier::WriteOnly {
        all.push(Requirement("cl_khr_3d_image_writes"));
    }
    all
}

impl Builtin {
    /// The images, samplers and the like among its parameters.
    pub fn handles(self) -> impl Iterator<Item = Handle> {
        self.params().iter().filter_map(|param| match param {
            Param::Named(name) => Handle::from_name(name.strip_prefix("ocl_")?),
            _ => None,
        })
    }

    /// The first thing that it needs and the device lacks, apart from the types that it works on.
    pub fn unmet_requirement(self, device: &Device) -> Option<Requirement> {
        let mut all = self.requirements_of_feature();
        if let Availability::Extension(extension) = self.availability() {
            all.extend(self.requirements_in(extension, device));
        }
        let writes_volume = self.operation() == Operation::WriteImage
            && self.handles().any(|it| matches!(it, Handle::Image(it) if it.dim == Dim::Dim3D));
        if writes_volume {
            all.push(Requirement("cl_khr_3d_image_writes"));
        }
        all.into_iter().find(|requirement| !requirement.is_met_by(device))
    }

    fn requirements_of_feature(self) -> Vec<Requirement> {
        match self.feature() {
            Some(Feature::Atomics) if self.dialect() == Dialect::OpenCl => self.of_c11_atomic(),
            Some(Feature::Collectives) => {
                vec![Requirement("__opencl_c_work_group_collective_functions")]
            }
            Some(Feature::DeviceEnqueue) => vec![Requirement::DEVICE_ENQUEUE],
            Some(Feature::GenericPointers) => vec![Requirement::GENERIC_POINTERS],
            Some(Feature::Pipes) => vec![Requirement::PIPES],
            _ => Vec::new(),
        }
    }

    /// Of an overload that the table files under `extension`.
    fn requirements_in(self, extension: &'static str, device: &Device) -> Vec<Requirement> {
        let bits = self.element().map_or(32, Element::bits);
        // Each width and address space has an extension of its own for `atom_*`.
        if extension.contains('*') {
            let memory = match self.pointer_space() {
                _ if bits == 64 => "int64",
                Some(Space::Local) => "local_int32",
                _ => "global_int32",
            };
            return vec![Requirement::named(&extension.replace('*', memory))];
        }
        let is_on_vector = matches!(self.params().first(), Some(Param::Vector(..)));
        let is_narrow = bits < 32 && self.element() != Some(Element::Half);
        let is_block_access = matches!(
            self.operation(),
            Operation::SubGroupBlockRead | Operation::SubGroupBlockWrite
        );
        let intel_narrow =
            if bits == 8 { "cl_intel_subgroups_char" } else { "cl_intel_subgroups_short" };
        let refinement = match extension {
            // In SPIR-V, Intel's builtins for these types are the same instructions.
            SUB_GROUPS if is_narrow && device.has(intel_narrow) => intel_narrow,
            SUB_GROUPS if is_narrow || is_on_vector => "cl_khr_subgroup_extended_types",
            INTEL_SUB_GROUPS if self.pointer_space() == Some(Space::Local) => {
                "cl_intel_subgroup_local_block_io"
            }
            INTEL_SUB_GROUPS if is_narrow => intel_narrow,
            INTEL_SUB_GROUPS if is_block_access && bits == 64 => "cl_intel_subgroups_long",
            "cl_khr_integer_dot_product" if is_on_vector => {
                "__opencl_c_integer_dot_product_input_4x8bit"
            }
            "cl_khr_kernel_clock" if self.name().ends_with("device") => {
                "__opencl_c_kernel_clock_scope_device"
            }
            "cl_khr_kernel_clock" if self.name().ends_with("work_group") => {
                "__opencl_c_kernel_clock_scope_work_group"
            }
            "cl_khr_kernel_clock" => "__opencl_c_kernel_clock_scope_sub_group",
            _ => extension,
        };
        vec![Requirement(extension), Requirement(refinement)]
    }

    /// Of an atomic that OpenCL C 2.0 took from C11.
    fn of_c11_atomic(self) -> Vec<Requirement> {
        let mut all = Vec::new();
        if let Some(element) = self.element() {
            if element.bits() == 64 {
                all.push(Requirement("cl_khr_int64_base_atomics"));
            }
            all.extend(self.of_float_atomic(element));
        }
        // An order that is left out is `seq_cst`, and a scope is the device.
        if self.operation() != Operation::AtomicInit {
            if !self.params().contains(&Param::Named("memory_order")) {
                all.push(Requirement::SEQUENTIAL_ORDER);
            }
            if !self.params().contains(&Param::Named("memory_scope")) {
                all.push(Requirement("__opencl_c_atomic_scope_device"));
            }
        }
        all
    }

    fn of_float_atomic(self, element: Element) -> Option<Requirement> {
        use Operation::{AtomicAdd, AtomicMax, AtomicMin, AtomicSub};
        let operations = match self.operation() {
            _ if element.is_signed() || element.is_unsigned() => return None,
            AtomicAdd | AtomicSub => "add",
            AtomicMin | AtomicMax => "min_max",
            _ if element == Element::Half => "load_store",
            _ => return None,
        };
        let memory = self.pointer_space().unwrap_or(Space::Global).keyword();
        let bits = element.bits();
        Some(Requirement::named(&format!("__opencl_c_ext_fp{bits}_{memory}_atomic_{operations}")))
    }

    /// Where its first parameter points. `None` if that is no pointer, or a generic one.
    fn pointer_space(self) -> Option<Space> {
        let space = self.params().first()?.pointee()?.space;
        Space::ALL.get(space as usize).copied()
    }
}
