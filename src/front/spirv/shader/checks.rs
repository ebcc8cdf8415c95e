//! Checks of what is copied from outside functions, where no verifier would see damage.
//!
//! They are about form, and leave Vulkan's own rules to `spirv-val`: real modules break those.

use rspirv::dr::Operand;
use rspirv::grammar::{OperandKind, OperandQuantifier};
use rspirv::spirv::{Decoration, ExecutionMode, Op as Code};

use super::index::ShaderIndex;
use crate::front::spirv::binary::Instruction;
use crate::front::spirv::error::*;

/// The parts of a module before its functions, in their order.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Section {
    #[default]
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Decorations,
    Declarations,
}

impl Section {
    /// Goes on to the section of an instruction.
    #[inline]
    pub fn advance(&mut self, inst: Instruction) -> Result {
        use Code::*;
        let own = match inst.code {
            Capability => Section::Capabilities,
            Extension => Section::Extensions,
            ExtInstImport => Section::Imports,
            MemoryModel => Section::MemoryModel,
            EntryPoint => Section::EntryPoints,
            ExecutionMode | ExecutionModeId => Section::Modes,
            String | Source | SourceContinued | SourceExtension => Section::Sources,
            Name | MemberName => Section::Names,
            ModuleProcessed => Section::Processes,
            code if code.is_annotation() => Section::Decorations,
            // An extension may give its own instruction any place.
            _ if inst.id == 0 && inst.is_of_extension() => return Ok(()),
            _ => Section::Declarations,
        };
        require!(own >= *self, "{inst} stands too late in the module");
        *self = own;
        Ok(())
    }
}

/// An enumeration's value, or `None` if it is one that an extension may have added.
pub fn extensible<T>(
    inst: Instruction,
    index: usize,
    from_word: fn(u32) -> Option<T>,
) -> Result<Option<T>> {
    // The core has low values and no more to come, and no vendor's range is nearly so high.
    let may_be_new = (1 << 8..1 << 24).contains(&inst.word(index)?);
    match inst.choice(index, from_word) {
        Err(_) if may_be_new => Ok(None),
        known => known.map(Some),
    }
}

/// Checks that a decoration or a mode, at `index`, is followed by as many words as it takes.
fn check_parameters(inst: Instruction, index: usize, enumerant: Operand) -> Result {
    let parameters = enumerant.additional_operands();
    let has_fixed_length = parameters.iter().all(|parameter| {
        parameter.quantifier == OperandQuantifier::One
            && parameter.kind != OperandKind::LiteralString
    });
    let (expected, found) = (parameters.len(), inst.rest(index + 1).len());
    let fits = found == expected || !has_fixed_length && found > 0;
    require!(fits, "{enumerant} takes {expected} operands, not {found}");
    Ok(())
}

impl ShaderIndex<'_> {
    pub fn check_mode(&self, inst: Instruction) -> Result {
        let target = inst.word(0)?;
        require!(self.entry_points.contains_key(&target), "%{target} is not an entry point");
        match ExecutionMode::from_u32(inst.word(1)?) {
            Some(mode) => check_parameters(inst, 1, mode.into()),
            None => Ok(()),
        }
    }

    /// Checks a decoration's operands, and that it suits its target.
    pub fn check_decoration(&self, inst: Instruction) -> Result {
        use Decoration::*;
        let is_of_member = is_of_member(inst);
        let index = 1 + usize::from(is_of_member);
        let Some(decoration) = Decoration::from_u32(inst.word(index)?) else { return Ok(()) };
        // The commonest are spared the grammar, which allocates.
        let is_usual = matches!(
            (decoration, inst.rest(index + 1).len()),
            (RelaxedPrecision, 0) | (Offset | Location | Binding | DescriptorSet | ArrayStride, 1)
        );
        if !is_usual {
            check_parameters(inst, index, decoration.into())?;
        }
        let id = inst.word(0)?;

        let Ok(target) = self.definition(id) else {
            require!(self.has_unknown_opcodes, "%{id} is decorated, but not defined");
            return Ok(());
        };
        if is_of_member {
            let member = inst.word(1)?;
            let fits = target.code == Code::TypeStruct && (member as usize) < target.operands.len();
            require!(fits, "%{id} is not a struct with a member {member}");
            return Ok(());
        }
        let is_variable = matches!(target.code, Code::Variable | Code::UntypedVariableKHR);
        let fits = match decoration {
            _ if target.code == Code::DecorationGroup => true,
            Block | BufferBlock => target.code == Code::TypeStruct,
            ArrayStride => target.code.is_type(),
            Binding | DescriptorSet | Location => is_variable,
            BuiltIn => is_variable || target.code.is_constant(),
            SpecId => target.code.is_constant() || target.is_of_extension(),
            _ => true,
        };
        require!(fits, "{target} cannot have the decoration {decoration:?}");
        Ok(())
    }
}

/// Whether an instruction decorates a member of its target.
pub fn is_of_member(inst: Instruction) -> bool {
    !matches!(inst.code, Code::Decorate | Code::DecorateId | Code::DecorateString)
}
