//! What a call does to its pointers.
//!
//! A definition's summary tells. Of declarations, the memory intrinsics are followed, and for the
//! lowering the builtins too, as those keep no pointer. Any other call is opaque.

use super::{Inference, Operand, is_followed, stated};
use crate::builtins::{Builtin, Feature, MemoryUse, Operation, Space};
use crate::ir::*;
use crate::passes::optimize::memory::BlockWrite;
use crate::passes::spaces::report::{Need, Reason};
use crate::passes::spaces::{Position, Summary, argument_operand, called_definition};

impl<'a> Inference<'a> {
    pub(super) fn visit_call(&mut self, call: InstId, signature: Signature) {
        let function = self.function;
        if let Some(summary) = called_definition(function, call, self.cx).and_then(self.callees) {
            return self.visit_call_of_definition(call, signature, summary);
        }
        let Some(callee) = function.callee(call).filter(|&it| self.is_declaration(it)) else {
            return self.visit_opaque(call, Reason::Indirect);
        };
        let gives_pointer = function[call].ty.is_pointer();
        match callee.builtin() {
            // The optimisation need not know which builtins write where.
            Some(builtin) if self.is_lowering() && builtin.feature().is_some() => {
                self.visit_builtin(call, builtin);
            }
            _ if gives_pointer => self.visit_opaque(call, Reason::Declaration(callee)),
            _ if let Some(write) = BlockWrite::of(function, call) => {
                self.visit_block_write(call, write);
            }
            Some(builtin) if builtin.is_lifetime_marker() => self.visit_inspection(call),
            Some(builtin) if self.is_lowering() && takes_any_pointer(builtin) => {
                self.visit_builtin(call, builtin);
            }
            _ => self.visit_opaque(call, Reason::Declaration(callee)),
        }
    }

    fn is_declaration(&self, name: Symbol) -> bool {
        match self.cx.header(name) {
            Some(header) => !header.is_definition,
            None => self.function.introduced_signature(name).is_some(),
        }
    }

    pub(super) fn arguments(&self, call: InstId) -> impl Iterator<Item = Operand> + use<'a> {
        self.operands(call).skip(argument_operand(0))
    }

    /// A builtin that the lowering replaces, or calls with pointers in other spaces.
    fn visit_builtin(&mut self, call: InstId, builtin: Builtin) {
        let ty = self.function[call].ty;
        let last = self.arguments(call).last().filter(|argument| argument.ty.is_pointer());
        let is_conversion = builtin.feature() == Some(Feature::GenericPointers)
            && Space::of(ty).is_some()
            && self.function.arguments(call).len() == 1;
        if is_conversion && let Some(source) = last {
            return self.visit_conversion(source);
        }
        self.visit_inspection(call);
        if builtin.feature() == Some(Feature::Atomics) {
            self.visit_atomic_builtin(call);
        }
        // A `vstore` can copy the bytes of a pointer, at an offset of its own.
        if matches!(builtin.memory_use(), MemoryUse::VectorStore(_))
            && let Some(address) = last.filter(|address| is_followed(address.ty))
        {
            let written = self.pointer(address);
            self.graph.escape(written);
        }
        if ty.is_pointer() {
            let result = self.unseen(ty);
            self.define(call, result);
        }
    }

    fn visit_call_of_definition(&mut self, call: InstId, signature: Signature, callee: &Summary) {
        let callee = callee.instantiate(&mut self.graph);
        for (index, argument) in self.arguments(call).enumerate() {
            if !argument.ty.is_pointer() {
                continue;
            }
            let pointer = self.pointer(argument);
            let is_variadic = index >= signature.params().len();
            if is_variadic {
                self.graph.escape(pointer);
            } else if let Some(&Some(param)) = callee.interface.params.get(index) {
                self.graph.unify(param, pointer);
            }
        }
        for (index, &pointer) in callee.key.iter().enumerate() {
            self.positions.push((Position::Callee(call, index), pointer));
        }
        self.needs.extend(callee.used.iter().map(|&pointer| Need { inst: call, pointer }));
        let ty = self.function[call].ty;
        if ty.is_pointer() {
            let result = callee.interface.result.unwrap_or_else(|| self.graph.fresh(stated(ty)));
            self.define(call, result);
        }
    }
}

/// Whether a builtin that 1.2 has takes pointers of any space, and does not keep them.
fn takes_any_pointer(builtin: Builtin) -> bool {
    matches!(builtin.operation(), Operation::Printf | Operation::Prefetch | Operation::ObjectSize)
        || builtin.has_generic_overload()
}
