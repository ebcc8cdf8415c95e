//! The variables outside functions.
//!
//! Only a `Private` one is defined in the IR. What is in any other comes from outside the shader.

use std::sync::Arc;

use rspirv::spirv::{BuiltIn, StorageClass};

use super::decorations::Marks;
use super::scope::{Entry, Meaning, ShaderScope};
use super::types::TypeTraits;
use crate::front::spirv::binary::{Id, Instruction};
use crate::front::spirv::error::*;
use crate::front::spirv::locate::GlobalPosition;
use crate::ir::shader::{attributes, storage_class_of};
use crate::ir::*;

impl ShaderScope<'_> {
    pub fn define_variable(&mut self, inst: Instruction) -> Result {
        use StorageClass::*;
        let pointer = self.value_type(inst.ty)?.ty;
        let (Some(ty), Some(space)) = (pointer.pointee(), pointer.address_space()) else {
            return Err(invalid!("a variable has type `{pointer}`, which is no pointer"));
        };
        let contents = self.value_type(self.index.definition(inst.ty)?.word(1)?)?;
        let fits = inst.word(0)? == storage_class_of(space) && contents.ty == ty;
        require!(fits, "a variable's storage class does not fit its type");
        let class = StorageClass::from_u32(inst.word(0)?);
        require!(class != Some(Function), "a Function variable stands outside a function");
        let initializer = inst.operands.get(1).map(|&id| self.constant_as(id, ty).cloned());
        let initializer = initializer.transpose()?;

        let mut marks = self.index.marks(inst.id);
        let is_ordered = self.note_order(inst.id, class, contents.traits);
        let is_block = contents.traits.contains(TypeTraits::BLOCK);
        let is_constant = match class {
            Some(UniformConstant) => true,
            Some(Input | PushConstant | ShaderRecordBufferKHR) => !is_ordered,
            Some(Uniform) => is_block && !is_ordered,
            _ => false,
        };
        let may_share_memory = match class {
            Some(StorageBuffer | Uniform) => !is_constant,
            Some(Workgroup) => is_block,
            _ => false,
        };
        if may_share_memory && !marks.contains(Marks::RESTRICT) {
            marks |= Marks::ALIASED;
        }
        let is_private = class == Some(Private) && !is_ordered && !marks.contains(Marks::LINKED);
        let mut placement = Placement::external(space);
        if is_private {
            placement.linkage = Linkage::Internal;
        }
        let sign = contents.is_signed.then(|| attributes::named(attributes::SIGNED));
        let digest = self.distinct_digest(inst, "")?;
        let wanted =
            self.index.name(inst.id).unwrap_or_else(|| format!("var.{:08x}", digest as u32));
        let name = self.global_name(inst.id, &wanted);
        let variable = Variable {
            name,
            kind: if is_constant { VariableKind::Constant } else { VariableKind::Global },
            placement,
            externally_initialized: false,
            ty,
            value: is_private.then(|| initializer.unwrap_or(Const::undef(ty))),
            attributes: Attributes::new(&marks.attributes().chain(sign).collect::<Vec<_>>()),
            attachments: Vec::new(),
        };
        self.variables.push((inst.id, variable));
        let position = GlobalPosition { word: inst.at, line: None, places: Arc::default() };
        self.translation.source_map.positions.insert(name, position);
        let constant = Const::global(pointer, name);
        let meaning = Meaning::Value { constant, is_signed: false, is_ordered };
        self.define(inst.id, Entry { meaning, digest, weight: 1 })
    }

    /// Whether each load and store of a variable must stay as it is.
    fn note_order(&mut self, id: Id, class: Option<StorageClass>, contents: TypeTraits) -> bool {
        let builtin = self.index.decorations.get(id).and_then(|own| own.builtin);
        let is_ordered = class.is_none()
            || self.index.marks(id).intersects(Marks::ORDERED)
            || contents.contains(TypeTraits::ORDERED)
            || builtin.is_some_and(|builtin| self.may_change(builtin));
        // The decorations of an image are about its texels, and not about its handle.
        if class == Some(StorageClass::UniformConstant) {
            self.traits.has_ordered_images |= is_ordered;
            return false;
        }
        self.traits.has_ordered_memory |= is_ordered;
        is_ordered
    }

    /// Whether an input may change while a shader runs. Older producers do not mark those volatile.
    fn may_change(&self, builtin: BuiltIn) -> bool {
        use BuiltIn::*;
        match builtin {
            HelperInvocation | RayTmaxKHR => true,
            SubgroupSize
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask
            | WarpIDNV
            | SMIDNV => self.index.features.is_repacked,
            _ => false,
        }
    }

    /// Adds the variables to the module. One that is pinned is external, as passes do not see all
    /// of its uses.
    pub fn add_variables(&mut self) {
        let binding = Arc::<Binding>::default();
        for (id, mut variable) in std::mem::take(&mut self.variables) {
            if self.pinned.contains(&id) {
                variable.placement.linkage = Linkage::External;
                self.translation.pinned.push(variable.name);
            }
            let bound = Bound { item: Arc::new(variable), binding: binding.clone() };
            self.translation.module.variables.push(bound);
        }
    }
}
