//! The name, linkage, signature and attributes of each function.
//!
//! One function of SPIR-V may become none, one or several of the IR. A wrapper that only calls a
//! kernel's real body is dropped. A function becomes a kernel for each entry point that names it
//! and, if it is also called, a plain function as well.

use rspirv::spirv::{FunctionControl, Op as Code};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::{Id, Instruction, instructions};
use super::decorations::{Decorations, Marks};
use super::error::*;
use super::globals::{Entity, GlobalScope};
use super::index::FunctionRange;
use super::stencil::Stencil;
use super::symbols::EntryPoint;
use crate::ir::*;

/// A function of the output, without its body.
pub struct Header {
    pub function: Function,
    /// Which of the module's functions has the code.
    pub source: usize,
}

/// The first instructions of a function.
struct FunctionStart<'a> {
    /// The `OpFunction`.
    opening: Instruction<'a>,
    parameters: Vec<Id>,
    has_body: bool,
}

impl<'a> GlobalScope<'a> {
    /// Also gives each function's id its meaning.
    pub fn headers(&mut self, stencils: &[Stencil]) -> Result<Vec<Header>> {
        let ranges = &self.index.functions;
        let starts: FxHashMap<Id, FunctionStart> =
            ranges.iter().map(|range| (range.id, self.function_start(range))).collect();
        let entry_points = std::mem::take(&mut self.symbols.kernels);
        // A wrapper has an empty list.
        let mut kernels_of = FxHashMap::<Id, Vec<&EntryPoint>>::default();
        for kernel in &entry_points {
            kernels_of.entry(kernel.body).or_default().push(kernel);
            kernels_of.entry(kernel.entry).or_default();
        }
        let strings = self.argument_strings();
        let mut headers = Vec::new();
        for (source, range) in ranges.iter().enumerate() {
            let start = &starts[&range.id];
            let placed = |error: Error| error.at_word(range.words.start);
            let Some(kernels) = kernels_of.get(&range.id) else {
                let function = self.subroutine(start, &stencils[source]).map_err(placed)?;
                self.define_function(range.id, &function);
                headers.push(Header { function, source });
                continue;
            };
            for kernel in kernels {
                let mut function = self.kernel(kernel, start).map_err(placed)?;
                let parameters = [&starts[&kernel.entry].parameters[..], &start.parameters];
                self.describe_kernel(&mut function, kernel.entry, parameters, &strings)?;
                self.define_function(kernel.entry, &function);
                self.define_function(kernel.body, &function);
                headers.push(Header { function, source });
            }
            // LLVM 22 lets nothing call a kernel, so its callers get a copy.
            if !kernels.is_empty() && self.is_called(range.id, kernels) {
                let function = self.subroutine(start, &stencils[source]).map_err(placed)?;
                for kernel in kernels {
                    self.define_function(kernel.entry, &function);
                    self.define_function(kernel.body, &function);
                }
                headers.push(Header { function, source });
            }
        }
        Ok(headers)
    }

    fn define_function(&mut self, id: Id, function: &Function) {
        self.define(id, Entity::Function(function.name, function.signature));
    }

    /// Whether anything but their own wrappers calls these kernels, whose code is in `body`.
    fn is_called(&self, body: Id, kernels: &[&EntryPoint]) -> bool {
        let calls = |id| self.index.calls.get(&id).copied().unwrap_or(0);
        let wrappers: FxHashSet<Id> =
            kernels.iter().map(|kernel| kernel.entry).filter(|&id| id != body).collect();
        calls(body) > wrappers.len() || wrappers.iter().any(|&id| calls(id) > 0)
    }

    fn function_start(&self, range: &FunctionRange) -> FunctionStart<'a> {
        let mut start =
            FunctionStart { opening: Instruction::NOP, parameters: Vec::new(), has_body: false };
        for inst in instructions(&self.index.words[..range.words.end], range.words.start).flatten()
        {
            match inst.code {
                Code::Function => start.opening = inst,
                Code::FunctionParameter => start.parameters.push(inst.id),
                Code::Label => {
                    start.has_body = true;
                    break;
                }
                _ => {}
            }
        }
        start
    }

    fn kernel(&self, kernel: &EntryPoint, start: &FunctionStart) -> Result<Function> {
        require!(start.has_body, "the entry point `{}` has no body", kernel.name);
        Ok(Function::new(kernel.name, self.signature(start, "spir_kernel")?))
    }

    fn subroutine(&mut self, start: &FunctionStart, stencil: &Stencil) -> Result<Function> {
        let id = start.opening.id;
        let (name, linkage) = match self.symbols.linkage(id, start.has_body) {
            Some(linked) => linked,
            None if !start.has_body => {
                return Err(invalid!("a function has no body, and is not imported"));
            }
            None => {
                let given = self.index.names.get(&id);
                let name = given.map_or_else(|| stencil.name_by_content(), |name| name.to_string());
                (self.symbols.internal(&name), Linkage::Internal)
            }
        };
        let mut signature = self.signature(start, "spir_func")?;
        if name.as_str().starts_with("llvm.") {
            signature = SignatureData { convention: None, ..signature.data() }.intern();
        }
        let mut function = Function::new(name, signature);
        function.placement.linkage = linkage;
        Ok(function)
    }

    fn signature(&self, start: &FunctionStart, convention: &str) -> Result<Signature> {
        let ty = self.ty(start.opening.word(1)?)?;
        let Some((result, params, _)) = ty.as_function() else {
            return Err(invalid!("a function has type `{ty}`"));
        };
        require!(
            result == self.ty(start.opening.ty)? && params.len() == start.parameters.len(),
            "a function's result or parameters do not match its type, `{ty}`"
        );
        let mut signature = SignatureData::new(result, params);
        signature.convention = Some(Symbol::new(convention));
        signature.attributes = function_attributes(start.opening.word(0)?);
        let marks = self.index.decorations(start.opening.id).marks;
        let marks = marks & (Marks::ZEXT | Marks::SEXT | Marks::NO_ALIAS);
        signature.result_attributes =
            value_attributes(result, Decorations { marks, ..Decorations::default() });
        for (place, &id) in start.parameters.iter().enumerate() {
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
    if has(FunctionControl::OPT_NONE_EXT) {
        names.push("optnone");
    }
    // LLVM's producers swap these two, so `Const` is trusted no further than `Pure`.
    if has(FunctionControl::PURE | FunctionControl::CONST) {
        names.push("readonly");
    }
    Attributes::flags(&names)
}

fn value_attributes(ty: Type, decorations: Decorations) -> Attributes {
    let mut list = Vec::new();
    let mut add = |mark, name, value| {
        if decorations.has(mark) {
            list.push(Attribute { name: Symbol::new(name), value });
        }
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
