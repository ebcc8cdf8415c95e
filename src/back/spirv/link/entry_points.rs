//! Each kernel's entry point, execution modes and argument info.

use rspirv::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op as Opcode};

use super::Linker;
use super::call_trees::{CallTree, CallTrees};
use super::functions::FunctionPlan;
use super::sections::Section;
use crate::analysis::{KernelProperties, KernelTable};
use crate::back::spirv::code::{MAX_INSTRUCTION_WORDS, literal_string, string_words};
use crate::back::spirv::fragment::Unfused;
use crate::back::spirv::piece::LinkedFunction;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::Handle;
use crate::diagnostic::Place;
use crate::ir::*;

/// An entry point that is being described.
struct Kernel<'a> {
    id: u32,
    source: &'a Function,
    /// With typed pointers.
    params: &'static [Type],
    properties: KernelProperties<'a>,
}

impl Linker<'_> {
    /// `functions` has one entry for each unit.
    pub(super) fn declare_entry_points(
        &mut self,
        plan: &FunctionPlan,
        functions: &[LinkedFunction],
    ) {
        let table = KernelTable::of(self.module);
        let units = plan.units.iter().enumerate().filter(|(_, unit)| unit.role.is_entry_point());
        let kernels: Vec<(usize, Kernel)> = units
            .map(|(index, unit)| {
                let kernel = Kernel {
                    id: self.function_id(plan, index),
                    source: unit.source,
                    params: unit.fragment.signature.params(),
                    properties: KernelProperties::of(unit.source, &table),
                };
                (index, kernel)
            })
            .collect();
        // A mode may raise the version, which decides what each entry point lists.
        for (_, kernel) in &kernels {
            self.describe_arguments(kernel);
            if let Err(refusal) = self.declare_modes(kernel) {
                self.refusals.add(refusal, Place::Global(kernel.source.name));
            }
        }
        let mut trees = CallTrees::new(plan, functions, self.needs.version);
        for (index, kernel) in &kernels {
            let tree = trees.of(*index, &self.variables, &mut self.refusals);
            if let Err(refusal) = self.declare_entry_point(kernel, &tree) {
                self.refusals.add(refusal, Place::Global(kernel.source.name));
            }
        }
    }

    fn declare_entry_point(&mut self, kernel: &Kernel, tree: &CallTree) -> Result {
        if kernel.source.signature.result() != Type::VOID {
            return Err(Refusal::lacks("kernels that return a value"));
        }
        let mut operands = vec![ExecutionModel::Kernel as u32, kernel.id];
        operands.extend(string_words(&self.public_name(kernel.source.name)?));
        let room = MAX_INSTRUCTION_WORDS - 1 - operands.len();
        if tree.interface.len() > room {
            return Err(Refusal::past_limit(room, "variables in this kernel"));
        }
        operands.extend(tree.interface.iter());
        self.sections.put(Section::EntryPoints, Opcode::EntryPoint, operands);

        // A driver may fuse any product with any sum unless it is told not to. In the IR only
        // `llvm.fmuladd`, the `contract` flag and this metadata allow that.
        let named = &self.module.metadata.named;
        let may_fuse = named.iter().any(|(name, _)| *name == "opencl.enable.FP_CONTRACT");
        if tree.unfused == Unfused::all() && !may_fuse {
            self.mode(kernel, ExecutionMode::ContractionOff, &[]);
        }
        Ok(())
    }

    fn mode(&mut self, kernel: &Kernel, mode: ExecutionMode, literals: &[u32]) {
        let operands = [kernel.id, mode as u32].into_iter().chain(literals.iter().copied());
        self.sections.put(Section::ExecutionModes, Opcode::ExecutionMode, operands);
    }

    fn declare_modes(&mut self, kernel: &Kernel) -> Result {
        let sizes = [
            ("reqd_work_group_size", ExecutionMode::LocalSize),
            ("work_group_size_hint", ExecutionMode::LocalSizeHint),
        ];
        for (property, mode) in sizes {
            let stated = kernel.properties.get(property);
            if !stated.is_empty() {
                let size = |dimension| kernel.properties.number(property, dimension).unwrap_or(1);
                self.mode(kernel, mode, &[0, 1, 2].map(|dimension| size(dimension) as u32));
            }
        }
        let sub_groups = [
            ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize),
            ("reqd_num_sub_groups", ExecutionMode::SubgroupsPerWorkgroup),
        ];
        for (property, mode) in sub_groups {
            if let Some(count) = kernel.properties.number(property, 0) {
                self.require(Capability::SubgroupDispatch)?;
                self.mode(kernel, mode, &[count as u32]);
            }
        }
        if let Some(Md::Const(example)) = kernel.properties.get("vec_type_hint").first()
            && let Some(hint) = type_hint(example.ty)
        {
            self.mode(kernel, ExecutionMode::VecTypeHint, &[hint]);
        }
        Ok(())
    }

    /// What `clGetKernelArgInfo` reports.
    fn describe_arguments(&mut self, kernel: &Kernel) {
        let text =
            |property: &str, index: usize| kernel.properties.get(property).get(index)?.as_str();
        let first = kernel.id - kernel.params.len() as u32;
        for ((index, &ty), id) in kernel.params.iter().enumerate().zip(first..) {
            let own_name = || kernel.source.name_text(kernel.source.param_names[index]);
            if let Some(name) = text("kernel_arg_name", index).or_else(own_name) {
                self.sections.name(id, name);
            }
            let qualifiers = text("kernel_arg_type_qual", index).unwrap_or_default();
            if qualifiers.contains("volatile") && ty.is_pointer() && Handle::of(ty).is_none() {
                self.sections.decorate(id, Decoration::Volatile, []);
            }
        }
        // SPIR-V has no place for the names of types. Runtimes look for them in strings of this
        // form, which the Khronos translator introduced.
        for property in ["kernel_arg_type", "kernel_arg_type_qual"] {
            let entries = kernel.properties.get(property);
            if entries.is_empty() || entries.len() != kernel.params.len() {
                continue;
            }
            let mut list = format!("{property}.{}.", kernel.source.name.as_str());
            for entry in entries {
                list.extend([entry.as_str().unwrap_or_default(), ","]);
            }
            if let Some(list) = literal_string(&list) {
                let id = self.new_id();
                self.sections.string(id, &list);
            }
        }
    }
}

/// The operand of `VecTypeHint`: the element type in its low half, and the lanes in its high one.
fn type_hint(ty: Type) -> Option<u32> {
    use Type as T;
    let scalars = [T::I8, T::I16, T::I32, T::I64, T::HALF, T::FLOAT, T::DOUBLE];
    let element = scalars.iter().position(|&scalar| scalar == ty.scalar())? as u32;
    Some(ty.lanes().unwrap_or(0) << 16 | element)
}
