//! The opaque types of OpenCL C: images, samplers, events, queues and pipes.
//!
//! The IR spells each in one of three ways, and SPIR-V has an instruction for it:
//!
//! | Producer | `read_only image2d_t` |
//! |--|--|
//! | clang 14, and the SPIR-V reader | `%opencl.image2d_ro_t addrspace(1)*` |
//! | The Khronos translator | `%spirv.Image._void_1_0_0_0_0_0_0 addrspace(1)*` |
//! | clang 17 and later | `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)` |
//! | SPIR-V | `OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly` |

use rspirv::spirv::{AccessQualifier, Capability, Dim, ImageFormat};
use smallvec::SmallVec;

use super::Space;
use crate::ir::{Symbol, Type, TypeKind};

/// A type whose values only builtins can look into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    Image(ImageType),
    /// An image together with a sampler. OpenCL C has no such type.
    SampledImage(ImageType),
    Sampler,
    /// `event_t`, of an asynchronous copy.
    Event,
    /// `clk_event_t`, of an enqueued kernel.
    DeviceEvent,
    ReserveId,
    Queue,
    Pipe(AccessQualifier),
}

/// One of OpenCL's image types, with its access qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub dim: Dim,
    pub is_depth: bool,
    pub is_array: bool,
    pub is_multisampled: bool,
    pub access: AccessQualifier,
}

/// The handles that have no parameters, with their names in OpenCL C and in SPIR-V.
const PLAIN_HANDLES: [(Handle, &str, &str); 5] = [
    (Handle::Sampler, "sampler", "Sampler"),
    (Handle::Event, "event", "Event"),
    (Handle::DeviceEvent, "clk_event", "DeviceEvent"),
    (Handle::ReserveId, "reserve_id", "ReserveId"),
    (Handle::Queue, "queue", "Queue"),
];

/// `1d_buffer` comes before `1d`, with which it starts.
const DIMS: [(Dim, &str); 4] =
    [(Dim::DimBuffer, "1d_buffer"), (Dim::Dim1D, "1d"), (Dim::Dim2D, "2d"), (Dim::Dim3D, "3d")];

impl Handle {
    /// The handle that values of this type are.
    pub fn of(ty: Type) -> Option<Handle> {
        match ty.kind() {
            TypeKind::Pointer { pointee, .. } => match pointee?.kind() {
                TypeKind::Named { stem, .. } => Handle::from_struct_name(stem.as_str()),
                _ => None,
            },
            TypeKind::Target { name, ints, .. } => {
                Handle::from_spirv(name.as_str().strip_prefix("spirv.")?, ints)
            }
            _ => None,
        }
    }

    fn from_struct_name(name: &str) -> Option<Handle> {
        if let Some(name) = name.strip_prefix("opencl.") {
            return Handle::from_name(name.strip_suffix("_t")?);
        }
        let name = name.strip_prefix("spirv.")?;
        let (kind, operands) = name.split_once('.').unwrap_or((name, ""));
        let numbers = operands.split('_').filter_map(|operand| operand.parse().ok());
        Handle::from_spirv(kind, &numbers.collect::<SmallVec<[u32; 8]>>())
    }

    /// By the name of its instruction, less `OpType`, and that instruction's literal operands.
    fn from_spirv(kind: &str, operands: &[u32]) -> Option<Handle> {
        match kind {
            "Image" | "SignedImage" => ImageType::from_operands(operands).map(Handle::Image),
            "SampledImage" => ImageType::from_operands(operands).map(Handle::SampledImage),
            "Pipe" => AccessQualifier::from_u32(*operands.first()?).map(Handle::Pipe),
            _ => PLAIN_HANDLES.iter().find(|(_, _, own)| *own == kind).map(|&(handle, ..)| handle),
        }
    }

    /// The inverse of [`Handle::name`]. A name without an access qualifier is read-only.
    pub fn from_name(name: &str) -> Option<Handle> {
        let (stem, access) = match name.rsplit_once('_') {
            Some((stem, "ro")) => (stem, AccessQualifier::ReadOnly),
            Some((stem, "wo")) => (stem, AccessQualifier::WriteOnly),
            Some((stem, "rw")) => (stem, AccessQualifier::ReadWrite),
            _ => (name, AccessQualifier::ReadOnly),
        };
        if let Some(shape) = stem.strip_prefix("image") {
            return ImageType::from_shape(shape, access).map(Handle::Image);
        }
        if let Some(shape) = stem.strip_prefix("sampled_image") {
            return ImageType::from_shape(shape, access).map(Handle::SampledImage);
        }
        if stem == "pipe" {
            return Some(Handle::Pipe(access));
        }
        PLAIN_HANDLES.iter().find(|(_, own, _)| *own == name).map(|&(handle, ..)| handle)
    }

    /// Its name in OpenCL C, without `_t` and without the access: `image2d_array`, `clk_event`.
    pub fn stem(self) -> String {
        match self {
            Handle::Image(image) => format!("image{}", image.shape()),
            Handle::SampledImage(image) => format!("sampled_image{}", image.shape()),
            Handle::Pipe(_) => "pipe".into(),
            _ => {
                let row = PLAIN_HANDLES.iter().find(|(handle, ..)| *handle == self);
                let (_, name, _) = row.expect("each other handle has a row");
                (*name).into()
            }
        }
    }

    /// The stem and the access, as clang joins them: `image2d_array_ro`, `pipe_wo`, `clk_event`.
    pub fn name(self) -> String {
        let suffix = match self.access() {
            None => "",
            Some(AccessQualifier::ReadOnly) => "_ro",
            Some(AccessQualifier::WriteOnly) => "_wo",
            Some(AccessQualifier::ReadWrite) => "_rw",
        };
        self.stem() + suffix
    }

    /// The name of the opaque struct that a typed pointer has for it.
    pub fn struct_name(self) -> String {
        format!("opencl.{}_t", self.name())
    }

    /// The typed pointer that stands for it.
    pub fn ty(self) -> Type {
        let opaque = Type::new(TypeKind::Named { stem: Symbol::new(&self.struct_name()), key: 0 });
        Type::new(TypeKind::Pointer { space: self.space() as u32, pointee: Some(opaque) })
    }

    /// How the symbol of a builtin spells it.
    pub fn mangled_name(self) -> String {
        match self {
            Handle::DeviceEvent => "ocl_clkevent".into(),
            Handle::ReserveId => "ocl_reserveid".into(),
            _ => format!("ocl_{}", self.name()),
        }
    }

    /// The address space of the typed pointer that stands for it.
    pub fn space(self) -> Space {
        match self {
            Handle::Image(_) | Handle::SampledImage(_) | Handle::Pipe(_) => Space::Global,
            Handle::Sampler => Space::Constant,
            Handle::Event | Handle::DeviceEvent | Handle::ReserveId | Handle::Queue => {
                Space::Private
            }
        }
    }

    pub fn access(self) -> Option<AccessQualifier> {
        match self {
            Handle::Image(image) | Handle::SampledImage(image) => Some(image.access),
            Handle::Pipe(access) => Some(access),
            _ => None,
        }
    }
}

impl ImageType {
    /// The inverse of [`ImageType::operands`]. `None` if OpenCL has no such image.
    pub fn from_operands(operands: &[u32]) -> Option<ImageType> {
        let &[dim, depth, arrayed, multisampled, _sampled, _format, ref access @ ..] = operands
        else {
            return None;
        };
        let image = ImageType {
            dim: Dim::from_u32(dim)?,
            is_depth: depth == 1,
            is_array: arrayed == 1,
            is_multisampled: multisampled == 1,
            access: match access.first() {
                Some(&access) => AccessQualifier::from_u32(access)?,
                None => AccessQualifier::ReadOnly,
            },
        };
        image.exists().then_some(image)
    }

    /// The operands of its `OpTypeImage` after the sampled type, which is always `void`.
    pub fn operands(self) -> [u32; 7] {
        /// Only the running program knows whether a sampler is used.
        const MAYBE_SAMPLED: u32 = 0;
        [
            self.dim as u32,
            self.is_depth.into(),
            self.is_array.into(),
            self.is_multisampled.into(),
            MAYBE_SAMPLED,
            ImageFormat::Unknown as u32,
            self.access as u32,
        ]
    }

    /// What a module must declare in order to have the type.
    pub fn capabilities(self) -> SmallVec<[Capability; 3]> {
        let mut capabilities = SmallVec::from_slice(&[Capability::ImageBasic]);
        match self.dim {
            Dim::Dim1D => capabilities.push(Capability::Sampled1D),
            Dim::DimBuffer => capabilities.push(Capability::SampledBuffer),
            _ => {}
        }
        if self.access == AccessQualifier::ReadWrite {
            capabilities.push(Capability::ImageReadWrite);
        }
        capabilities
    }

    /// How many of width, height and depth it has.
    pub fn dimensions(self) -> u32 {
        match self.dim {
            Dim::Dim3D => 3,
            Dim::Dim2D => 2,
            _ => 1,
        }
    }

    /// The inverse of [`ImageType::shape`].
    fn from_shape(shape: &str, access: AccessQualifier) -> Option<ImageType> {
        let &(dim, name) = DIMS.iter().find(|(_, name)| shape.starts_with(name))?;
        let mut rest = &shape[name.len()..];
        let mut take = |part: &str| {
            let after = rest.strip_prefix(part);
            rest = after.unwrap_or(rest);
            after.is_some()
        };
        let is_array = take("_array");
        let is_multisampled = take("_msaa");
        let is_depth = take("_depth");
        let image = ImageType { dim, is_depth, is_array, is_multisampled, access };
        (rest.is_empty() && image.exists()).then_some(image)
    }

    /// What its name has between `image` and the access: `2d_array_depth`.
    fn shape(self) -> String {
        let dim = DIMS.iter().find(|(dim, _)| *dim == self.dim).map_or("", |(_, name)| name);
        let array = if self.is_array { "_array" } else { "" };
        let multisampled = if self.is_multisampled { "_msaa" } else { "" };
        let depth = if self.is_depth { "_depth" } else { "" };
        [dim, array, multisampled, depth].concat()
    }

    fn exists(self) -> bool {
        let is_plain = !self.is_depth && !self.is_multisampled;
        match self.dim {
            Dim::Dim2D => true,
            Dim::Dim1D => is_plain,
            Dim::Dim3D | Dim::DimBuffer => is_plain && !self.is_array,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_operands_go_both_ways() {
        let images = ["image1d_buffer_ro", "image1d_array_wo", "image2d_array_msaa_depth_rw"];
        for name in
            images.into_iter().chain(["sampled_image3d_ro", "pipe_wo", "clk_event", "reserve_id"])
        {
            let handle = Handle::from_name(name).unwrap();
            assert_eq!(handle.name(), name);
            assert_eq!(Handle::from_struct_name(&handle.struct_name()), Some(handle));
            if let Handle::Image(image) = handle {
                assert_eq!(ImageType::from_operands(&image.operands()), Some(image));
            }
        }
        assert_eq!(
            Handle::from_struct_name("spirv.Image._void_1_0_1_0_0_0_1"),
            Handle::from_name("image2d_array_wo")
        );
        for name in ["image3d_array_ro", "image2d_depth_array_ro", "image4d_ro", "event_ro"] {
            assert_eq!(Handle::from_name(name), None, "{name}");
        }
    }
}
