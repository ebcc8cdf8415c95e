//! What a runtime needs to know to launch a module's kernels, or to use its [`shader`].
//! `docs/intel-abi.md` has the JSON.

mod arguments;
pub mod shader;

use serde::{Deserialize, Serialize};

pub use self::arguments::{Argument, ImplicitArgument, Kind};
use self::shader::Shader;
use crate::analysis::{
    Bytes, Footprint, Footprints, KernelProperties, KernelTable, PlacedVariable, Unbounded,
};
use crate::builtins::Dialect;
use crate::ir::{Function, Module, Symbol};
use crate::passes::lower::Options;

/// Fields may be added without a new version.
const VERSION: u32 = 1;

/// What a host needs to know to launch a module's kernels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reflection {
    /// Of this format. Fields may be added without a new one.
    pub version: u32,
    /// The width of a pointer to global memory.
    pub address_bits: u32,
    /// The numbering of [`ImplicitArgument::id`]: `current` or `2022`.
    pub implicit_ids: String,
    /// In the order of the module.
    pub kernels: Vec<Kernel>,
    /// For a Vulkan shader, which has no kernels.
    pub shader: Option<Shader>,
}

/// One kernel, after the pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    /// Its name in the IR.
    pub name: String,
    /// Those that the source declares.
    pub arguments: Vec<Argument>,
    /// Those that the ABI adds.
    pub implicit_arguments: Vec<ImplicitArgument>,
    /// What each work-group needs.
    pub local_memory: LocalMemory,
    /// What each work-item needs.
    pub private_memory: PrivateMemory,
    /// From `reqd_work_group_size`.
    pub required_work_group_size: Option<[u64; 3]>,
    /// From `work_group_size_hint`.
    pub work_group_size_hint: Option<[u64; 3]>,
    /// From `intel_reqd_sub_group_size`.
    pub required_sub_group_size: Option<u64>,
    /// The functions that the kernel reaches and the driver must supply, without LLVM's own.
    pub imports: Vec<String>,
}

/// For each work-group, without the buffers of `local` arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalMemory {
    /// In bytes; `None` if it is not known.
    pub size: Option<u64>,
    /// In the order of the module.
    pub variables: Vec<LocalVariable>,
}

/// A variable in local memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalVariable {
    /// Its name in the IR.
    pub name: Option<String>,
    /// In bytes, from the start of local memory.
    pub offset: Option<u64>,
    /// In bytes.
    pub size: Option<u64>,
    /// In bytes.
    pub align: Option<u64>,
}

/// For each work-item. Exactly one of the fields is present.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PrivateMemory {
    /// In bytes; `None` if there is no bound.
    pub size: Option<u64>,
    /// Why there is none.
    pub unbounded: Option<String>,
}

impl Reflection {
    /// Describes the kernels of a module that was lowered with those options.
    pub fn of(module: &Module, options: &Options) -> Reflection {
        let footprints = Footprints::new(module);
        let table = KernelTable::of(module);
        let mut kernels = Vec::new();
        for function in module.functions.iter().map(|bound| &*bound.item) {
            if (function.signature.is_kernel() || function.role.is_entry())
                && let Some(footprint) = footprints.of(function.name)
            {
                let properties = KernelProperties::of(function, &table);
                kernels.push(Kernel::of(function, &properties, &footprint, module, options));
            }
        }
        Reflection {
            version: VERSION,
            address_bits: module.target.layout.pointer_bits(1),
            implicit_ids: if options.implicit_ids_2022 { "2022" } else { "current" }.into(),
            kernels,
            shader: None,
        }
    }

    /// Describes a shader, given the SPIR-V that respin wrote.
    pub(crate) fn of_shader(bytes: &[u8]) -> Reflection {
        Reflection {
            version: VERSION,
            // That of a buffer's device address.
            address_bits: 64,
            implicit_ids: "current".into(),
            kernels: Vec::new(),
            shader: Some(Shader::of(bytes)),
        }
    }

    /// As `--reflect` writes it.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}

impl Kernel {
    fn of(
        function: &Function,
        properties: &KernelProperties,
        footprint: &Footprint,
        module: &Module,
        options: &Options,
    ) -> Kernel {
        let implicit_arguments = arguments::implicit(function, &module.target, options);
        let explicit = 0..function.signature.params().len() - implicit_arguments.len();
        let argument = |index| Argument::of(function, index, properties, &module.target);
        let imports = footprint.imports.iter().copied().filter(|&name| !is_provided_by_llvm(name));
        Kernel {
            name: spelling(function.name, module).unwrap_or_default(),
            arguments: explicit.map(argument).collect(),
            implicit_arguments,
            local_memory: LocalMemory::of(footprint, module),
            private_memory: PrivateMemory::of(footprint.private),
            required_work_group_size: properties.numbers("reqd_work_group_size"),
            work_group_size_hint: properties.numbers("work_group_size_hint"),
            required_sub_group_size: properties.numbers("intel_reqd_sub_group_size").map(|[n]| n),
            imports: imports.filter_map(|name| spelling(name, module)).collect(),
        }
    }
}

impl LocalMemory {
    fn of(footprint: &Footprint, module: &Module) -> LocalMemory {
        let layout = &module.target.layout;
        let describe = |&PlacedVariable { variable, offset }: &PlacedVariable| LocalVariable {
            name: spelling(variable.name, module),
            offset,
            size: layout.alloc_size(variable.ty),
            align: variable.placement.align().or_else(|| layout.align(variable.ty)),
        };
        let variables = footprint.local_variables.iter().map(describe).collect();
        LocalMemory { size: footprint.local.ok(), variables }
    }
}

impl PrivateMemory {
    fn of(bytes: Bytes) -> PrivateMemory {
        let unbounded = bytes.err().map(|reason| match reason {
            Unbounded::Recursion => "recursion",
            Unbounded::IndirectCall => "indirect-call",
            Unbounded::DynamicAllocation => "dynamic-allocation",
            Unbounded::UnknownSize => "unknown-size",
        });
        PrivateMemory { size: bytes.ok(), unbounded: unbounded.map(String::from) }
    }
}

fn is_provided_by_llvm(function: Symbol) -> bool {
    function.builtin().is_some_and(|it| it.dialect() == Dialect::Llvm && !it.is_intel_intrinsic())
}

/// A global's name in the output, unless it has only a number.
fn spelling(name: Symbol, module: &Module) -> Option<String> {
    module.renamed.get(&name).copied().unwrap_or(Some(name)).map(|name| name.to_string())
}
