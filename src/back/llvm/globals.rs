//! Variables, and the headers of functions.

use super::printer::{Hole, Printer};
use super::syntax::Pointers;
use super::versions::{opaque, operations};
use crate::back::pointees;
use crate::diagnostic::Place;
use crate::ir::*;

impl Printer<'_> {
    /// Linkage and qualifiers, each after a space.
    fn linkage(&mut self, placement: &Placement, says_external: bool) -> &mut Self {
        if placement.linkage != Linkage::External || says_external {
            self.put(" ").put(placement.linkage.keyword());
        }
        placement.qualifiers.iter().fold(self, |printer, word| printer.put(" ").put(word.as_str()))
    }

    fn unnamed_addr(&mut self, placement: &Placement) -> &mut Self {
        placement
            .unnamed_addr
            .iter()
            .fold(self, |printer, word| printer.put(" ").put(word.as_str()))
    }

    fn properties(&mut self, separator: &str, placement: &Placement) -> &mut Self {
        for property in &placement.properties {
            if !operations::is_known_property(property, self.syntax) {
                continue;
            }
            self.put(separator);
            match property {
                Property::Align(align) => self.put("align ").number(align.bytes().unwrap_or(1)),
                Property::Comdat(None) => self.put("comdat"),
                Property::Comdat(Some(name)) => {
                    self.put("comdat(").name("$", name.as_str()).put(")")
                }
                Property::Const(keyword, constant) => {
                    self.put(keyword.as_str()).put(" ").typed_constant(constant)
                }
                Property::Text(text) => self.put(text.as_str()),
            };
        }
        self
    }

    pub fn variable(&mut self, variable: &Variable) {
        match self.syntax.pointers {
            Pointers::MadeTyped => self.variable_line(&pointees::variable(variable, self.target)),
            _ => self.variable_line(variable),
        }
        self.report_lacks(|| Place::Global(variable.name));
    }

    fn variable_line(&mut self, variable: &Variable) {
        let placement = &variable.placement;
        self.define_global(variable.name, variable.ty, placement);
        self.global_name(variable.name).put(" =");
        self.linkage(placement, variable.value.is_none()).unnamed_addr(placement);
        if placement.address_space != 0 && !variable.is_alias() {
            self.put(" addrspace(").number(placement.address_space).put(")");
        }
        self.put_if(variable.externally_initialized, " externally_initialized");
        self.put(" ").put(variable.kind.keyword()).put(" ").ty(variable.ty);
        match &variable.value {
            Some(value) if variable.is_alias() => self.put(", ").aliasee(value),
            Some(value) => self.put(" ").constant(value),
            None => self,
        };
        self.properties(", ", placement).attachments(", ", &variable.attachments);
        self.group(variable.attributes).put("\n");
    }

    /// An expression stands without its type there.
    fn aliasee(&mut self, value: &Const) -> &mut Self {
        if self.syntax.pointers == Pointers::MadeOpaque
            && let Ok(Some(bare)) = opaque::restate_constant(value, self.target)
        {
            return self.aliasee(&bare);
        }
        match value.kind {
            ConstKind::Expr(_) => self.constant(value),
            ConstKind::Global(name) if self.syntax.pointers == Pointers::MadeTyped => {
                self.hole(Hole::Aliasee(name, value.ty))
            }
            _ => self.typed_constant(value),
        }
    }

    /// Up to the `{` of a definition. `param` writes a parameter's name.
    pub fn header(&mut self, function: &Function, mut param: impl FnMut(&mut Self, u32)) {
        let (signature, placement) = (&*function.signature, &function.placement);
        let is_definition = function.is_definition();
        self.define_global(function.name, signature.ty, placement);
        match is_definition {
            true => self.put("define"),
            false => self.put("declare").attachments(" ", &function.attachments),
        };
        self.linkage(placement, false).convention(signature.convention);
        self.value_attributes(signature.result(), signature.result_attributes);
        self.put(" ").ty(signature.result());
        self.put(" ").global_name(function.name).put("(");
        let params = signature.params().iter().zip(&signature.param_attributes).zip(0..);
        self.list(params, |printer, ((&ty, &attributes), index)| {
            param(printer.ty(ty).value_attributes(ty, attributes), index)
        });
        if signature.is_variadic() {
            self.put_if(!signature.params().is_empty(), ", ").put("...");
        }
        self.put(")").unnamed_addr(placement).code_space(placement.address_space);
        self.group(signature.attributes).properties(" ", placement);
        // A shader's only attachment stands for an instruction of the input, and has no number.
        if is_definition && !self.target.is_shader() {
            self.attachments(" ", &function.attachments);
        }
        self.report_lacks(|| Place::Global(function.name));
    }
}
