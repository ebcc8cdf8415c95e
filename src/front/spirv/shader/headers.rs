//! The name, linkage and signature of each function.

use rspirv::spirv::{FunctionControl, Op as Code};

use super::decorations::Marks;
use super::index::ShaderFunction;
use super::scope::{Entry, Meaning, ShaderScope};
use super::types::TypeInfo;
use crate::front::spirv::error::*;
use crate::front::spirv::stencil::Stencil;
use crate::ir::shader::attributes;
use crate::ir::*;

impl ShaderScope<'_> {
    /// A function without its body. This also gives its id a meaning.
    pub fn header(
        &mut self,
        source: &ShaderFunction,
        stencil: Option<&Stencil>,
    ) -> Result<Function> {
        let id = source.opening.id;
        let entry_point = self.index.entry_points.get(&id);
        let is_linked = self.index.marks(id).contains(Marks::LINKED);
        let is_imported = is_linked && entry_point.is_none();
        require!(source.has_body || is_imported, "a function has no body, and is not imported");
        let entry_name = entry_point.map(|inst| inst.string(2)).transpose()?;
        let wanted = (self.index.name(id))
            .or(entry_name.filter(|name| !name.is_empty()).map(|name| escape(&name)))
            .or_else(|| stencil.map(Stencil::name_by_content));
        let name = self.global_name(id, wanted.as_deref().unwrap_or("function"));

        // Whatever calls a function with an unknown type is kept, as the function itself is.
        if self.is_unknown(source.opening.word(1)?)? {
            self.define(id, Entry::default())?;
            return Ok(Function::new(name, SignatureData::new(Type::VOID, &[]).intern()));
        }
        let signature = self.signature(source, entry_point.is_some())?;
        self.define(id, Entry { meaning: Meaning::Function(name, signature), ..Entry::default() })?;
        let mut function = Function::new(name, signature);
        if entry_point.is_none() && !is_linked {
            function.placement.linkage = Linkage::Internal;
        }
        Ok(function)
    }

    fn signature(&mut self, source: &ShaderFunction, is_entry_point: bool) -> Result<Signature> {
        let ShaderFunction { opening, parameters, .. } = source;
        let declared = self.index.definition(opening.word(1)?)?;
        let stated = std::iter::once(opening).chain(parameters).map(|inst| &inst.ty);
        let fits = declared.code == Code::TypeFunction && stated.eq(declared.operands);
        require!(fits, "a function's result or parameters do not match its type");

        let result = self.type_info(opening.ty)?;
        let mut types = Vec::with_capacity(parameters.len());
        let mut param_attributes = Vec::with_capacity(parameters.len());
        for parameter in parameters {
            let info = self.value_type(parameter.ty)?;
            let marks = self.index.marks(parameter.id);
            self.traits.has_ordered_images |= marks.intersects(Marks::ORDERED);
            types.push(info.ty);
            param_attributes.push(value_attributes(info, marks));
        }
        let marks = self.index.marks(opening.id) & Marks::RELAXED;
        let signature = SignatureData {
            attributes: self.function_attributes(opening.word(0)?, is_entry_point),
            result_attributes: value_attributes(result, marks),
            param_attributes,
            ..SignatureData::new(result.ty, &types)
        };
        Ok(signature.intern())
    }

    fn function_attributes(&self, control: u32, is_entry_point: bool) -> Attributes {
        let has = |flag| FunctionControl::from_bits_retain(control).intersects(flag);
        let features = &self.index.features;
        // Any function may hold a barrier or a derivative until shown otherwise.
        let keywords = [
            ("convergent", true),
            ("inlinehint", has(FunctionControl::INLINE) && !has(FunctionControl::DONT_INLINE)),
            ("noinline", has(FunctionControl::DONT_INLINE)),
            ("nounwind", true),
            ("strictfp", features.may_round_otherwise),
        ];
        let present = keywords.into_iter().filter(|&(_, is_present)| is_present);
        let mut list: Vec<Attribute> = present.map(|(name, _)| Attribute::flag(name)).collect();
        if features.flushes_denormals {
            let value = AttributeValue::String(Symbol::new("preserve-sign"));
            list.push(Attribute { name: Symbol::new("denormal-fp-math"), value });
        }
        if is_entry_point {
            list.push(attributes::named(attributes::ENTRY_POINT));
        }
        Attributes::new(&list)
    }
}

fn value_attributes(ty: TypeInfo, marks: Marks) -> Attributes {
    let sign = ty.is_signed.then(|| attributes::named(attributes::SIGNED));
    Attributes::new(&sign.into_iter().chain(marks.attributes()).collect::<Vec<_>>())
}
