//! `OpFunction` and its parameters, and calls.

use rspirv::spirv::{FunctionControl, Op as Opcode};

use super::signs::stated_sign;
use super::{ShaderBody, Words};
use crate::back::spirv::body::function_control;
use crate::back::spirv::code::{Id, Word};
use crate::back::spirv::fragment::{Item, ShaderItem};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::shader::attributes::DECORATIONS;
use crate::ir::*;

impl ShaderBody<'_> {
    /// The function keeps the input's id, and with it its name and its own decorations.
    pub(super) fn write_header(&mut self) -> Result {
        let function = self.function;
        let signature = function.signature;
        let mut control = function_control(&signature)?;
        if control.is_empty() && signature.attributes.has("inlinehint") {
            control = FunctionControl::INLINE;
        }
        let result = stated_sign(signature.result_attributes);
        let result = self.type_id(signature.result(), result);
        let mut signs = vec![stated_sign(signature.result_attributes)];
        signs.extend(signature.param_attributes.iter().copied().map(stated_sign));
        let ty = self.body.item(Item::Shader(ShaderItem::FunctionType(signature.ty, signs.into())));
        let id = self.body.item(Item::Function(function.name, signature));
        let operands = [result.into(), id.into(), Word::Literal(control.bits()), ty.into()];
        self.body.fragment.head.instruction(Opcode::Function, &operands);
        for index in 0..signature.params().len() {
            self.write_parameter(index);
        }
        Ok(())
    }

    fn write_parameter(&mut self, index: usize) {
        let signature = self.function.signature;
        let attributes = signature.param_attributes[index];
        let type_id = self.type_id(signature.params()[index], stated_sign(attributes));
        let id = Id::local(index as u32);
        let operands = [type_id.into(), id.into()];
        self.body.fragment.head.instruction(Opcode::FunctionParameter, &operands);
        for (decoration, name) in DECORATIONS {
            if attributes.string(name).is_some() {
                self.body.decorate(id, decoration, &[]);
            }
        }
    }

    pub(super) fn call(&mut self, inst: InstId, signature: Signature) -> Result<Id> {
        let Some(callee) = self.function.callee(inst) else {
            return Err(Refusal::vulkan_lacks("function pointers"));
        };
        if callee.is_llvm_reserved() {
            return Err(Refusal::vulkan_lacks(format_args!("instruction for `{callee}`")));
        }
        let mut operands = Words::new();
        operands.push(self.body.item(Item::Function(callee, signature)).into());
        for position in 1..=signature.param_attributes.len() {
            operands.push(self.operand(inst, position)?.into());
        }
        Ok(self.emit_result(inst, Opcode::FunctionCall, &operands))
    }
}
