//! The name, linkage, signature and attributes of each function.

use rspirv::spirv::{FunctionControl, Op as Code};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::{Id, Instruction, instructions};
use super::decorations::{Decorations, Marks};
use super::error::*;
use super::globals::{Entity, Globals};
use super::index::Extent;
use super::stencil::Stencil;
use crate::ir::*;

/// A function of the output, without its body.
pub struct Header {
    pub function: Function,
    /// Which of the module's functions has the code.
    pub source: usize,
}

/// The first instructions of a function.
pub struct Head<'a> {
    start: Instruction<'a>,
    pub parameters: Vec<Id>,
    has_body: bool,
}

impl<'a> Globals<'a> {
    /// Also gives each function's id its meaning.
    pub fn headers(&mut self, stencils: &[Stencil]) -> Result<Vec<Header>> {
        let index = self.index;
        let heads: FxHashMap<Id, Head> = index.functions.iter().map(|f| self.head(f)).collect();
        let kernels = std::mem::take(&mut self.symbols.kernels);
        let mut kernels_of = FxHashMap::<Id, Vec<_>>::default();
        for kernel in &kernels {
            kernels_of.entry(kernel.body).or_default().push(kernel);
            kernels_of.entry(kernel.entry).or_default();
        }
        let argument_strings = self.argument_strings();
        let mut headers = Vec::new();
        for (source, extent) in index.functions.iter().enumerate() {
            let (head, at) = (&heads[&extent.id], |error: Error| error.at_word(extent.words.start));
            let Some(kernels) = kernels_of.get(&extent.id) else {
                let function = self.subroutine(head, &stencils[source]).map_err(at)?;
                self.define(extent.id, Entity::Function(function.name, function.signature));
                headers.push(Header { function, source });
                continue;
            };
            for kernel in kernels {
                if !head.has_body {
                    return Err(at(invalid!("the entry point `{}` has no body", kernel.name)));
                }
                let signature = self.signature(head, "spir_kernel").map_err(at)?;
                let mut function = Function::new(kernel.name, signature);
                let parameters = [&heads[&kernel.entry].parameters[..], &head.parameters];
                self.describe_kernel(&mut function, kernel.entry, parameters, &argument_strings)?;
                for id in [kernel.entry, kernel.body] {
                    self.define(id, Entity::Function(kernel.name, signature));
                }
                headers.push(Header { function, source });
            }
            // LLVM 22 lets nothing call a kernel, so its callers get a copy.
            let calls = |id| index.calls.get(&id).copied().unwrap_or(0);
            let wrappers: FxHashSet<Id> =
                kernels.iter().map(|kernel| kernel.entry).filter(|&id| id != extent.id).collect();
            let is_called =
                calls(extent.id) > wrappers.len() || wrappers.iter().any(|&id| calls(id) > 0);
            if is_called && !kernels.is_empty() {
                let function = self.subroutine(head, &stencils[source]).map_err(at)?;
                for id in kernels.iter().flat_map(|kernel| [kernel.entry, kernel.body]) {
                    self.define(id, Entity::Function(function.name, function.signature));
                }
                headers.push(Header { function, source });
            }
        }
        Ok(headers)
    }

    fn head(&self, extent: &Extent) -> (Id, Head<'a>) {
        let all = instructions(&self.index.words[..extent.words.end], extent.words.start).flatten();
        let mut head = Head { start: Instruction::NOP, parameters: Vec::new(), has_body: false };
        for inst in all {
            match inst.code {
                Code::Function => head.start = inst,
                Code::FunctionParameter => head.parameters.push(inst.id),
                Code::Label => {
                    head.has_body = true;
                    break;
                }
                _ => {}
            }
        }
        (extent.id, head)
    }

    fn subroutine(&mut self, head: &Head, stencil: &Stencil) -> Result<Function> {
        let id = head.start.id;
        let (name, linkage) = match self.symbols.linkage(id, head.has_body) {
            Some(linked) => linked,
            None if !head.has_body => {
                return Err(invalid!("a function has no body, and is not imported"));
            }
            None => {
                // By its shape, a nameless function keeps its name when others come and go.
                let shape = || {
                    let bytes: Vec<u8> =
                        stencil.words.iter().flat_map(|w| w.to_le_bytes()).collect();
                    format!("function.{:08x}", xxhash_rust::xxh3::xxh3_64(&bytes) as u32)
                };
                let name = self.index.names.get(&id).map_or_else(shape, |name| name.to_string());
                (self.symbols.internal(&name), Linkage::Internal)
            }
        };
        let mut signature = self.signature(head, "spir_func")?;
        if name.as_str().starts_with("llvm.") {
            signature = SignatureData { convention: None, ..signature.data() }.intern();
        }
        let mut function = Function::new(name, signature);
        function.placement.linkage = linkage;
        Ok(function)
    }

    fn signature(&self, head: &Head, convention: &str) -> Result<Signature> {
        let ty = self.ty(head.start.word(1)?)?;
        let Some((result, params, _)) = ty.as_function() else {
            return Err(invalid!("a function has type `{ty}`"));
        };
        require!(
            result == self.ty(head.start.ty)? && params.len() == head.parameters.len(),
            "a function's result or parameters do not match its type, `{ty}`"
        );
        let mut signature = SignatureData::new(result, params);
        signature.convention = Some(Symbol::new(convention));
        signature.attributes = function_attributes(head.start.word(0)?);
        let marks = self.index.decorations(head.start.id).marks;
        let marks = marks & (Marks::ZEXT | Marks::SEXT | Marks::NO_ALIAS);
        signature.result_attributes =
            value_attributes(result, Decorations { marks, ..Decorations::default() });
        for (place, &id) in head.parameters.iter().enumerate() {
            signature.param_attributes[place] =
                value_attributes(params[place], self.decorations(id)?);
        }
        Ok(signature.intern())
    }
}

fn function_attributes(control: u32) -> Attributes {
    let has = |flag| FunctionControl::from_bits_retain(control).intersects(flag);
    // As in clang, any function may hold a barrier until shown otherwise.
    let mut names = vec!["convergent"];
    if has(FunctionControl::DONT_INLINE | FunctionControl::OPT_NONE_EXT) {
        names.push("noinline");
    } else if has(FunctionControl::INLINE) {
        names.insert(0, "alwaysinline");
    }
    names.push("nounwind");
    names.extend(has(FunctionControl::OPT_NONE_EXT).then_some("optnone"));
    // LLVM's producers swap these two, so `Const` is trusted no further than `Pure`.
    names.extend(has(FunctionControl::PURE | FunctionControl::CONST).then_some("readonly"));
    Attributes::flags(&names)
}

fn value_attributes(ty: Type, decorations: Decorations) -> Attributes {
    let mut list = Vec::new();
    let mut add = |mark, name, value| {
        list.extend(decorations.has(mark).then(|| Attribute { name: Symbol::new(name), value }));
    };
    if let Some(pointee) = ty.pointee() {
        add(Marks::NO_ALIAS, "noalias", AttributeValue::None);
        add(Marks::NO_CAPTURE, "nocapture", AttributeValue::None);
        match decorations.has(Marks::NO_ACCESS) {
            true => add(Marks::NO_ACCESS, "readnone", AttributeValue::None),
            false => add(Marks::NO_WRITE, "readonly", AttributeValue::None),
        }
        add(Marks::BY_VAL, "byval", AttributeValue::Type(pointee));
        add(Marks::SRET, "sret", AttributeValue::Type(pointee));
        if let Some(bytes) = decorations.alignment {
            add(Marks::empty(), "align", AttributeValue::Int(bytes.into()));
        }
    } else if ty.is_int() {
        add(Marks::ZEXT, "zeroext", AttributeValue::None);
        add(Marks::SEXT, "signext", AttributeValue::None);
    }
    Attributes::new(&list)
}
