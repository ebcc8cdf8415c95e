//! `OpFunction` and its parameters.

use rspirv::spirv::{Decoration, FunctionControl, FunctionParameterAttribute, Op as Opcode};

use super::Body;
use crate::back::spirv::code::{Id, Word};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::Handle;
use crate::ir::*;

impl Body<'_> {
    pub(super) fn write_header(&mut self) -> Result {
        let signature = self.function.signature;
        let control = Word::Literal(function_control(&signature)?.bits());
        let (result, function_type) =
            (self.type_id(signature.result()), self.type_id(signature.ty));
        let id = self.new_id();
        let operands = [result.into(), id.into(), control, function_type.into()];
        self.fragment.head.instruction(Opcode::Function, &operands);
        for (index, &ty) in signature.params().iter().enumerate() {
            let (type_id, id) = (self.type_id(ty), Id::local(index as u32));
            self.fragment.head.instruction(Opcode::FunctionParameter, &[type_id.into(), id.into()]);
            for (decoration, literal) in parameter_decorations(&signature, index) {
                self.decorate(id, decoration, &[literal]);
            }
        }
        Ok(())
    }
}

/// Also checks that SPIR-V can declare such a function.
///
/// `Pure` and `Const` are left out: LLVM's translators read each as the other.
pub fn function_control(signature: &SignatureData) -> Result<FunctionControl> {
    const MAX_PARAMETERS: usize = 255;
    if signature.is_variadic() {
        return Err(Refusal::lacks("variadic functions"));
    }
    if signature.params().len() > MAX_PARAMETERS {
        return Err(Refusal::past_limit(MAX_PARAMETERS, "parameters"));
    }
    Ok(if signature.attributes.has("noinline") {
        FunctionControl::DONT_INLINE
    } else if signature.attributes.has("alwaysinline") {
        FunctionControl::INLINE
    } else {
        FunctionControl::NONE
    })
}

/// The decorations of one parameter, each with its one literal.
pub fn parameter_decorations(signature: &SignatureData, index: usize) -> Vec<(Decoration, u32)> {
    use FunctionParameterAttribute::*;
    let ty = signature.params()[index];
    let mut decorations = Vec::new();
    if Handle::of(ty).is_some() {
        return decorations;
    }
    for attribute in signature.param_attributes[index].list() {
        let parameter_attribute = match (attribute.name.as_str(), attribute.value) {
            (_, AttributeValue::String(_)) => continue,
            ("align", AttributeValue::Int(bytes)) => {
                decorations.extend(u32::try_from(bytes).map(|it| (Decoration::Alignment, it)));
                continue;
            }
            // A boolean is no integer here.
            ("zeroext", _) if ty != Type::I1 => Zext,
            ("signext", _) if ty != Type::I1 => Sext,
            ("byval", _) => ByVal,
            ("sret", _) => Sret,
            ("noalias", _) => NoAlias,
            ("nocapture", _) => NoCapture,
            ("captures", AttributeValue::Arguments(what)) if what == "none" => NoCapture,
            // Runtimes report `NoWrite` on a kernel's argument as `const`, which it may not be.
            ("readonly", _) if !signature.is_kernel() => NoWrite,
            _ => continue,
        };
        decorations.push((Decoration::FuncParamAttr, parameter_attribute as u32));
    }
    decorations
}
