//! A kernel's parameters, as the host sees them.

use serde::{Deserialize, Serialize};

use crate::analysis::KernelProperties;
use crate::analysis::{by_value, stated_align};
use crate::builtins::{GENERIC_SPACE, Space};
use crate::ir::plain;
use crate::ir::{AttributeValue, Attributes, Function, ImplicitArg, Target, Type, TypeKind};
use crate::passes::lower::{Options, implicit};

/// A parameter that the host sets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    /// Its place among the function's parameters.
    pub index: usize,
    /// From `!kernel_arg_name`, or else the IR's.
    pub name: Option<String>,
    /// How the host sets it.
    pub kind: Kind,
    /// In OpenCL C, as written.
    #[serde(rename = "type")]
    pub source_type: Option<String>,
    /// The same without typedefs.
    pub base_type: Option<String>,
    /// The LLVM type.
    pub ir_type: String,
    /// Whether the parameter is a pointer to a copy of that type.
    pub indirect: bool,
    /// `private`, `global`, `constant`, `local` or `generic`.
    pub address_space: Option<String>,
    /// Of an image or a pipe.
    pub access: Option<String>,
    /// Any of `const`, `restrict`, `volatile` and `pipe`.
    pub qualifiers: Vec<String>,
    /// Of the argument itself: a pointer, a handle, or the whole value.
    pub size: Option<u64>,
    /// In bytes.
    pub align: Option<u64>,
    /// What the kernel may assume of a pointer's buffer.
    pub pointee_align: Option<u64>,
}

/// How the host sets an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A scalar, a vector or a struct, by copy.
    Value,
    /// A buffer, or only a size if it is `local`.
    Pointer,
    /// An image of any shape.
    Image,
    /// A `sampler_t`.
    Sampler,
    /// A `pipe`.
    Pipe,
    /// A `queue_t`.
    Queue,
}

/// A parameter that the runtime fills in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImplicitArgument {
    /// Its place among the function's parameters, after the explicit ones.
    pub index: usize,
    /// The ABI's name, whatever the parameter's.
    pub name: String,
    /// Its entry in the numbering of implicit arguments.
    pub id: i64,
    /// For most ids that have one, the explicit argument that this describes.
    pub number: Option<i64>,
    /// Of a field in that argument.
    pub offset: Option<i64>,
    /// The LLVM type.
    pub ir_type: String,
    /// As for an explicit argument.
    pub address_space: Option<String>,
    /// In bytes.
    pub size: Option<u64>,
    /// In bytes.
    pub align: Option<u64>,
}

impl Argument {
    pub(super) fn of(
        kernel: &Function,
        index: usize,
        properties: &KernelProperties,
        target: &Target,
    ) -> Argument {
        let layout = &target.layout;
        let text = |property| properties.text(property, index);
        let attributes = kernel.signature.param_attributes[index];
        let copied = by_value(attributes).or_else(|| by_reference(attributes));
        let ty = copied.unwrap_or(kernel.signature.params()[index]);
        let qualifiers = text("kernel_arg_type_qual").unwrap_or_default();
        let qualifiers: Vec<String> = qualifiers.split_whitespace().map(String::from).collect();
        let source_type = text("kernel_arg_type");
        let base_type = text("kernel_arg_base_type");

        let kind = Kind::of(ty, base_type.as_deref().or(source_type.as_deref()), &qualifiers);
        let address_space = match kind {
            Kind::Value | Kind::Sampler => Some("private"),
            // The metadata has SPIR's numbers on every target.
            Kind::Pointer => match properties.number("kernel_arg_addr_space", index) {
                Some(space) => space_name(space),
                None => ty.address_space().and_then(|space| space_name(space.into())),
            },
            Kind::Image | Kind::Pipe | Kind::Queue => Some("global"),
        };
        let pointee_align = match kind {
            Kind::Pointer => stated_align(attributes).or_else(|| layout.align(ty.pointee()?)),
            _ => None,
        };
        Argument {
            index,
            name: text("kernel_arg_name")
                .or_else(|| kernel.name_text(kernel.param_names[index]).map(plain)),
            kind,
            source_type,
            base_type,
            ir_type: ty.to_string(),
            indirect: copied.is_some(),
            address_space: address_space.map(String::from),
            access: text("kernel_arg_access_qual").filter(|access| access != "none"),
            qualifiers,
            size: layout.alloc_size(ty),
            align: copied.and(stated_align(attributes)).or_else(|| layout.align(ty)),
            pointee_align,
        }
    }
}

impl Kind {
    fn of(ty: Type, source_type: Option<&str>, qualifiers: &[String]) -> Kind {
        if qualifiers.iter().any(|qualifier| qualifier == "pipe") {
            return Kind::Pipe;
        }
        let handle = handle_in_ir(ty).or_else(|| handle_in_source(source_type?));
        handle.unwrap_or(if ty.is_pointer() { Kind::Pointer } else { Kind::Value })
    }
}

/// The type of a struct that AMDGPU passes as a pointer into the kernel's arguments.
fn by_reference(attributes: Attributes) -> Option<Type> {
    match attributes.get("byref")? {
        AttributeValue::Type(ty) => Some(ty),
        _ => None,
    }
}

fn space_name(space: u64) -> Option<&'static str> {
    let named = Space::ALL.into_iter().find(|&named| named as u64 == space).map(Space::keyword);
    named.or((space == u64::from(GENERIC_SPACE)).then_some("generic"))
}

/// Up to LLVM 16 a handle points at a struct with a telling name; later it is a target type.
fn handle_in_ir(ty: Type) -> Option<Kind> {
    let name = match ty.pointee().unwrap_or(ty).kind() {
        TypeKind::Target { name, .. } => name,
        TypeKind::Named { stem, .. } if ty.is_pointer() => stem,
        _ => return None,
    };
    let name = name.as_str().strip_prefix("opencl.").or(name.as_str().strip_prefix("spirv."))?;
    let kinds = [
        ("image", Kind::Image),
        ("sampler", Kind::Sampler),
        ("pipe", Kind::Pipe),
        ("queue", Kind::Queue),
    ];
    let name = name.to_ascii_lowercase();
    kinds.into_iter().find(|(prefix, _)| name.starts_with(prefix)).map(|(_, kind)| kind)
}

/// Where a handle is a plain pointer or an integer, only its source type tells.
fn handle_in_source(name: &str) -> Option<Kind> {
    let is_image = ["image1d_", "image2d_", "image3d_"].iter().any(|start| name.starts_with(start));
    match name {
        "sampler_t" => Some(Kind::Sampler),
        "queue_t" => Some(Kind::Queue),
        _ => (is_image && name.ends_with("_t")).then_some(Kind::Image),
    }
}

/// The parameters behind the kernel's list. It has none while only the analyses have run.
pub fn implicit(kernel: &Function, target: &Target, options: &Options) -> Vec<ImplicitArgument> {
    let params = kernel.signature.params();
    let list = &kernel.role.implicit_args;
    let has_params = (kernel.role.has_implicit_params)
        .unwrap_or_else(|| implicit::ends_in_implicit_params(kernel, target, options));
    let Some(first) = params.len().checked_sub(list.len()).filter(|_| has_params) else {
        return Vec::new();
    };
    let argument = |(&arg, index): (&ImplicitArg, usize)| ImplicitArgument {
        index,
        name: implicit::name_of(arg, options).expect("only a known id becomes a parameter").into(),
        id: arg.id,
        number: arg.number,
        offset: arg.offset,
        ir_type: params[index].to_string(),
        address_space: params[index]
            .address_space()
            .and_then(|space| Some(space_name(space.into())?.into())),
        size: target.layout.alloc_size(params[index]),
        align: target.layout.align(params[index]),
    };
    list.iter().zip(first..).map(argument).collect()
}
