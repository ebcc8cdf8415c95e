//! What a call does to its pointers.

use super::*;
use crate::builtins::has_generic_overload;

impl Inference<'_> {
    pub(super) fn call(&mut self, call: InstId) {
        let (function, ty) = (self.function, self.function[call].ty);
        if let Some(summary) = called_definition(function, call, self.cx).and_then(self.callees) {
            return self.call_definition(call, summary);
        }
        let is_declared = |name: &Symbol| match self.cx.header(*name) {
            Some(header) => !header.is_definition,
            None => function.introduced.iter().any(|introduced| introduced.0 == *name),
        };
        let Some(callee) = function.callee(call).filter(is_declared) else {
            return self.opaque(call, Reason::Indirect);
        };
        let (name, arguments) = (callee.as_str(), function.arguments(call));
        // The optimisation need not know which builtins write where.
        let builtin = version2_builtin(name).map(|it| it.1).filter(|_| self.is_lowering());
        match *arguments {
            _ if builtin == Some(Feature::GenericPointers)
                && Space::of(ty).is_some()
                && arguments.len() == 1
                && self.type_at(call, 1).is_pointer() =>
            {
                self.convert(call, 1)
            }
            _ if ty.is_pointer() && builtin.is_none() => {
                self.opaque(call, Reason::Declaration(callee))
            }
            [_, _, length, _]
                if (name.starts_with("llvm.memcpy.") || name.starts_with("llvm.memmove."))
                    && (1..=2).all(|index| self.type_at(call, index).is_pointer()) =>
            {
                self.copy(call, function.as_int(length));
            }
            [_, byte, length, _]
                if name.starts_with("llvm.memset.") && self.type_at(call, 1).is_pointer() =>
            {
                self.fill(call, function.as_int(byte), function.as_int(length));
            }
            _ if name.starts_with("llvm.lifetime.") => self.inspect(call),
            _ if builtin.is_some() || self.is_lowering() && keeps_no_pointer(name) => {
                self.inspect(call);
                if builtin == Some(Feature::Atomics) {
                    self.exchange(call);
                }
                // It can copy the bytes of a pointer, at an offset of its own.
                if let Some(&pointer) = arguments.last()
                    && crate::builtins::base_name(name).starts_with("vstore")
                    && is_followed(function.type_of(pointer))
                {
                    let written = self.operand(call, arguments.len());
                    self.graph.escape(written);
                }
                if ty.is_pointer() {
                    let result = self.unseen(ty);
                    self.define(call, result);
                }
            }
            _ => self.opaque(call, Reason::Declaration(callee)),
        }
    }

    fn call_definition(&mut self, call: InstId, summary: &Summary) {
        let first = summary.instantiate(&mut self.graph);
        let here = |pointer: Pointer| Pointer { object: pointer.object + first, ..pointer };
        let (result, params) = summary.interface.split_last().unwrap_or((&None, &[]));
        let fixed = self.function[call].op.signature().map_or(0, |it| it.params().len());
        for index in 1..self.function.operands(call).len() {
            let ty = self.type_at(call, index);
            let Some(argument) = ty.is_pointer().then(|| self.operand(call, index)) else {
                continue;
            };
            if index > fixed {
                self.graph.escape(argument);
            } else if let Some(&Some(param)) = params.get(index - 1) {
                self.graph.unify(here(param), argument);
            }
        }
        for (index, &pointer) in summary.key.iter().enumerate() {
            self.positions.push((Position::Callee(call, index), here(pointer)));
        }
        let used =
            summary.objects.iter().map(|it| summary.classes[it.class].facts.contains(Facts::USED));
        let used = used.zip(first..).filter(|entry| entry.0);
        self.needs.extend(used.map(|(_, object)| (call, Pointer { object, offset: 0 })));
        let ty = self.function[call].ty;
        if ty.is_pointer() {
            let result = result.map_or_else(|| self.graph.fresh(stated(ty)), here);
            self.define(call, result);
        }
    }
}

/// Whether a declared function takes pointers of any space, and does not keep them.
fn keeps_no_pointer(name: &str) -> bool {
    let intrinsics = ["llvm.memset.", "llvm.prefetch.", "llvm.objectsize."];
    name == "printf"
        || intrinsics.iter().any(|it| name.starts_with(it))
        || has_generic_overload(name)
}
