//! What an engine needs to know to use a shader. `docs/shaders.md` has the JSON.
//!
//! It is read off the finished SPIR-V, so it tells just what a driver will see.

mod index;
mod types;

use rspirv::spirv::{BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, Op, StorageClass};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use self::index::{Definition, Id, Index, RawEntryPoint};
use self::types::Types;
pub use self::types::{Member, Struct, TypeName};

/// The interface of a Vulkan shader module. Each list is in the order of the module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shader {
    /// Such as `1.3`.
    pub spirv_version: String,
    /// The stages that the module has.
    pub entry_points: Vec<EntryPoint>,
    /// What the host binds through descriptor sets.
    pub descriptors: Vec<Descriptor>,
    /// An entry point uses at most one of these.
    pub push_constants: Vec<PushConstants>,
    /// Those that the host can still set.
    pub specialization_constants: Vec<SpecializationConstant>,
    /// Those that [`TypeName::struct_index`] refers to.
    pub structs: Vec<Struct>,
}

/// One stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryPoint {
    /// As a pipeline names it.
    pub name: String,
    /// SPIR-V's execution model, such as `Fragment` or `GLCompute`.
    pub stage: String,
    /// With the defaults of specialisation constants; `None` if it has none, or if it is computed.
    pub work_group_size: Option<[u64; 3]>,
    /// From the stage before.
    pub inputs: Vec<StageVariable>,
    /// For the next stage.
    pub outputs: Vec<StageVariable>,
}

/// An input or an output of a stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StageVariable {
    /// Its name in the source.
    pub name: Option<String>,
    /// The type of its contents.
    #[serde(rename = "type")]
    pub ty: TypeName,
    /// `None` for a built-in variable, and for a block whose members have their own.
    pub location: Option<u32>,
    /// Its first component within the location.
    pub component: Option<u32>,
    /// For an output that is blended from two sources: which of them it is.
    pub index: Option<u32>,
    /// SPIR-V's name for it, such as `FragCoord`.
    pub built_in: Option<String>,
    /// Whether the entry point's code, or that of a function which it calls, mentions it.
    pub used: bool,
}

/// One binding of a descriptor set. Several variables may share one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Descriptor {
    /// Its name in the source.
    pub name: Option<String>,
    /// The number of its set.
    pub set: u32,
    /// Its number within the set.
    pub binding: u32,
    /// Vulkan's descriptor type in lower case, such as `uniform_buffer`; `None` for an unknown one.
    pub kind: Option<String>,
    /// How many descriptors it has; `None` if the host chooses, or if that is computed.
    pub count: Option<u64>,
    /// For an input attachment: which of the subpass's it reads.
    pub input_attachment_index: Option<u32>,
    /// The type of each.
    #[serde(rename = "type")]
    pub ty: TypeName,
    /// The positions of the entry points that use it.
    pub used_by: Vec<usize>,
}

/// A block of push constants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PushConstants {
    /// Its name in the source.
    pub name: Option<String>,
    /// Its struct, which has the layout.
    #[serde(rename = "type")]
    pub ty: TypeName,
    /// The positions of the entry points that use it.
    pub used_by: Vec<usize>,
}

/// A constant that a pipeline may set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpecializationConstant {
    /// Its name in the source.
    pub name: Option<String>,
    /// Its `constantID`.
    pub id: u32,
    /// A boolean or a number.
    #[serde(rename = "type")]
    pub ty: TypeName,
    /// The bits of its default value.
    pub default_bits: u64,
}

impl Shader {
    /// Describes a module that respin has written.
    pub(super) fn of(bytes: &[u8]) -> Shader {
        let words = crate::front::spirv::unchecked_words(bytes);
        let index = Index::new(&words);
        let mentions =
            index.entry_points.iter().map(|it| index.reached_from(it.function)).collect();
        let describer = Describer { types: Types::new(&index), index: &index, mentions };
        let [_, major, minor, _] = words[1].to_be_bytes();
        let variables_of = |class| index.variables.iter().filter(move |it| is_of_class(it, class));
        Shader {
            spirv_version: format!("{major}.{minor}"),
            entry_points: (0..index.entry_points.len())
                .map(|at| describer.entry_point(at))
                .collect(),
            descriptors: index.variables.iter().filter_map(|it| describer.descriptor(it)).collect(),
            push_constants: variables_of(StorageClass::PushConstant)
                .map(|it| describer.push_constants(it))
                .collect(),
            specialization_constants: (index.spec_constants.iter())
                .filter_map(|it| describer.specialization_constant(it))
                .collect(),
            structs: describer.types.structs,
        }
    }
}

fn is_of_class(variable: &Definition, class: StorageClass) -> bool {
    variable.operand(0) == Some(class as u32)
}

/// SPIR-V's name for a number, or the number if it is newer than the grammar.
fn name_of<T: std::fmt::Debug>(number: u32, look_up: fn(u32) -> Option<T>) -> String {
    look_up(number).map_or_else(|| number.to_string(), |known| format!("{known:?}"))
}

struct Describer<'a> {
    index: &'a Index<'a>,
    types: Types<'a>,
    /// For each entry point, the ids that its code mentions.
    mentions: Vec<FxHashSet<Id>>,
}

impl Describer<'_> {
    fn entry_point(&self, position: usize) -> EntryPoint {
        let raw = &self.index.entry_points[position];
        let variables = |class| {
            let listed = raw.interface.iter().filter_map(|&id| self.index.definition(id));
            let own = listed.filter(|variable| is_of_class(variable, class));
            own.map(|variable| self.stage_variable(variable, position)).collect()
        };
        EntryPoint {
            name: raw.name.clone(),
            stage: name_of(raw.model, ExecutionModel::from_u32),
            work_group_size: self.work_group_size(raw),
            inputs: variables(StorageClass::Input),
            outputs: variables(StorageClass::Output),
        }
    }

    fn work_group_size(&self, entry_point: &RawEntryPoint) -> Option<[u64; 3]> {
        use ExecutionModel::{GLCompute, MeshEXT, MeshNV, TaskEXT, TaskNV};
        let index = self.index;
        let literals = index.mode(entry_point.function, ExecutionMode::LocalSize);
        let ids = index.mode(entry_point.function, ExecutionMode::LocalSizeId);
        // The built-in constant takes precedence over both modes, in the stages that have work-groups.
        let has_groups = matches!(
            ExecutionModel::from_u32(entry_point.model),
            Some(GLCompute | TaskNV | MeshNV | TaskEXT | MeshEXT)
        );
        let constant = index.work_group_size.filter(|_| has_groups);
        match (constant.map(|it| it.operands).or(ids), literals) {
            (Some(&[x, y, z]), _) => Some([index.bits(x)?, index.bits(y)?, index.bits(z)?]),
            (None, Some(&[x, y, z])) => Some([x, y, z].map(u64::from)),
            _ => None,
        }
    }

    fn stage_variable(&self, variable: &Definition, entry_point: usize) -> StageVariable {
        let literal = |decoration| self.index.literal(variable.id, None, decoration);
        StageVariable {
            name: self.index.name(variable.id, None),
            ty: self.types.name(self.contents(variable)),
            location: literal(Decoration::Location),
            component: literal(Decoration::Component),
            index: literal(Decoration::Index),
            built_in: literal(Decoration::BuiltIn).map(|it| name_of(it, BuiltIn::from_u32)),
            used: self.mentions[entry_point].contains(&variable.id),
        }
    }

    fn descriptor(&self, variable: &Definition) -> Option<Descriptor> {
        let index = self.index;
        let set = index.literal(variable.id, None, Decoration::DescriptorSet)?;
        let binding = index.literal(variable.id, None, Decoration::Binding)?;
        let mut ty = self.contents(variable);
        let mut count = Some(1u64);
        while let Some(array) = index.definition(ty).filter(|it| it.is_array()) {
            let length = array.operand(1).and_then(|length| index.bits(length));
            count = count.zip(length).and_then(|(outer, inner)| outer.checked_mul(inner));
            ty = array.operand(0)?;
        }
        Some(Descriptor {
            name: index.name(variable.id, None),
            set,
            binding,
            kind: self.descriptor_kind(variable, ty).map(String::from),
            count,
            input_attachment_index: index.literal(
                variable.id,
                None,
                Decoration::InputAttachmentIndex,
            ),
            ty: self.types.name(ty),
            used_by: self.users(variable),
        })
    }

    /// By Vulkan's table "Shader Resource and Descriptor Type Correspondence".
    fn descriptor_kind(&self, variable: &Definition, ty: Id) -> Option<&'static str> {
        const IS_FOR_STORAGE: u32 = 2;
        if is_of_class(variable, StorageClass::StorageBuffer)
            || self.index.is_decorated(ty, Decoration::BufferBlock)
        {
            return Some("storage_buffer");
        }
        if is_of_class(variable, StorageClass::Uniform) {
            return Some("uniform_buffer");
        }
        let declared = self.index.definition(ty)?;
        let image = match declared.opcode {
            Op::TypeSampler => return Some("sampler"),
            Op::TypeAccelerationStructureKHR => return Some("acceleration_structure"),
            Op::TypeSampledImage => self.index.definition(declared.operand(0)?)?,
            Op::TypeImage => declared,
            _ => return None,
        };
        let is_for_storage = image.operand(5) == Some(IS_FOR_STORAGE);
        Some(match Dim::from_u32(image.operand(1)?)? {
            Dim::DimBuffer if is_for_storage => "storage_texel_buffer",
            Dim::DimBuffer => "uniform_texel_buffer",
            Dim::DimSubpassData => "input_attachment",
            _ if declared.opcode == Op::TypeSampledImage => "combined_image_sampler",
            _ if is_for_storage => "storage_image",
            _ => "sampled_image",
        })
    }

    fn push_constants(&self, variable: &Definition) -> PushConstants {
        PushConstants {
            name: self.index.name(variable.id, None),
            ty: self.types.name(self.contents(variable)),
            used_by: self.users(variable),
        }
    }

    fn specialization_constant(&self, constant: &Definition) -> Option<SpecializationConstant> {
        Some(SpecializationConstant {
            name: self.index.name(constant.id, None),
            id: self.index.literal(constant.id, None, Decoration::SpecId)?,
            ty: self.types.name(constant.ty),
            default_bits: self.index.bits(constant.id)?,
        })
    }

    /// The type that a variable holds. An untyped one names it itself, if at all.
    fn contents(&self, variable: &Definition) -> Id {
        let pointer = self.index.definition(variable.ty);
        pointer.and_then(|it| it.operand(1)).or(variable.operand(1)).unwrap_or_default()
    }

    fn users(&self, variable: &Definition) -> Vec<usize> {
        (0..self.mentions.len()).filter(|&at| self.mentions[at].contains(&variable.id)).collect()
    }
}
