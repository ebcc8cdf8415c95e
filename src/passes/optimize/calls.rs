//! The effects of each instruction of one function, with each callee looked up once.

use std::cell::RefCell;

use super::effects::{Does, Effects, Intrinsic};
use crate::ir::*;
use crate::passes::Context;

pub struct Calls<'a> {
    context: &'a dyn Context,
    /// By the callee's [`ConstId`]: the last signature that it was called with, and its effects.
    known: RefCell<Vec<Option<(Signature, Effects)>>>,
}

impl<'a> Calls<'a> {
    pub fn new(context: &'a dyn Context) -> Calls<'a> {
        Calls { context, known: RefCell::default() }
    }

    /// Positions count arguments in a call, and operands otherwise.
    #[inline]
    pub fn effects_of(&self, function: &Function, inst: InstId) -> Effects {
        match function[inst].op.signature() {
            Some(signature) => self.call(function, inst, signature),
            None => Effects::of_plain(&function[inst]),
        }
    }

    #[inline]
    pub fn intrinsic(&self, function: &Function, inst: InstId) -> Option<Intrinsic> {
        // Asking about any other callee would only make this function depend on it.
        function.callee(inst).filter(|name| name.as_str().starts_with("llvm."))?;
        self.call(function, inst, function[inst].op.signature()?).intrinsic
    }

    fn call(&self, function: &Function, inst: InstId, signature: Signature) -> Effects {
        let Some(callee) = function.operands(inst)[0].as_const() else { return Effects::UNKNOWN };
        let known = self.known.borrow().get(callee.index()).copied().flatten();
        let effects =
            known.filter(|known| known.0 == signature).map(|known| known.1).unwrap_or_else(|| {
                let effects = self.look_up(function, callee, signature);
                let mut known = self.known.borrow_mut();
                known.resize(function.consts().len(), None);
                known[callee.index()] = Some((signature, effects));
                effects
            });
        let is_volatile = || !matches!(*function.arguments(inst), [_, _, _, flag] if function.as_int(flag) == Some(0));
        if matches!(effects.intrinsic, Some(Intrinsic::Copy | Intrinsic::Fill)) && is_volatile() {
            return Effects { does: Does::all() - Does::CONVERGE, ..Effects::UNKNOWN };
        }
        effects
    }

    fn look_up(&self, function: &Function, callee: ConstId, signature: Signature) -> Effects {
        let Some(name) = function[callee].as_global().filter(|_| signature.bundles.is_empty())
        else {
            return Effects::UNKNOWN;
        };
        if let Some(&(_, declared)) = function.introduced.iter().find(|known| known.0 == name)
            && declared.ty == signature.ty
            && self.context.header_unlike(name, declared).is_none()
        {
            return Effects::of_declaration(name, declared, self.context.target());
        }
        let mut effects = match self.context.callees().effects(name) {
            Some((ty, effects)) if ty == signature.ty => effects,
            // LLVM declares an intrinsic by itself.
            None if name.as_str().starts_with("llvm.") => {
                Effects::of_declaration(name, signature, self.context.target())
            }
            _ => Effects::UNKNOWN,
        };
        // clang marks every call `convergent`; that counts only where the callee is a mystery.
        let is_marked =
            ["convergent", "noduplicate"].iter().any(|name| signature.attributes.has(name));
        let is_mystery = || {
            self.context.header(name).is_none_or(|header| !header.is_definition)
                && crate::builtins::builtin(name.as_str()).is_none()
        };
        if is_marked && is_mystery() {
            effects.does |= Does::CONVERGE;
        }
        effects
    }

    /// Whether a global is memory that nothing writes.
    pub fn is_constant(&self, name: Symbol) -> bool {
        self.context.variable(name).is_some_and(|variable| variable.kind == VariableKind::Constant)
    }

    /// Whether an instruction with an unused result may go.
    #[inline]
    pub fn is_removable(&self, function: &Function, inst: InstId) -> bool {
        !function[inst].op.is_terminator() && self.effects_of(function, inst).is_removable()
    }

    /// Whether an instruction may be duplicated.
    #[inline]
    pub fn can_copy(&self, function: &Function, inst: InstId) -> bool {
        // A lifetime marker cannot take a phi of `alloca`s, and a copy of a declaration would share
        // its alias scopes with the original.
        !function[inst].op.is_alloca()
            && !self.is_convergent(function, inst)
            && self.intrinsic(function, inst) != Some(Intrinsic::ScopeDeclaration)
    }

    #[inline]
    pub fn is_convergent(&self, function: &Function, inst: InstId) -> bool {
        // A token cannot pass through a phi, so whatever makes one cannot be copied either.
        function[inst].ty == Type::TOKEN
            || self.effects_of(function, inst).does.contains(Does::CONVERGE)
    }

    /// Whether an instruction may run where it did not before, at no risk but that of poison.
    pub fn is_speculatable(&self, function: &Function, inst: InstId) -> bool {
        use BinaryOp::*;
        let operands = function.operands(inst);
        match function[inst].op {
            Op::Binary(op @ (UDiv | URem | SDiv | SRem)) => {
                let all_ones =
                    function[inst].ty.scalar().int_width().map(|width| low_bits(width.min(64)));
                let divisor = function.as_const(operands[1]).and_then(Const::lane_int);
                divisor.is_some_and(|divisor| {
                    divisor != 0 && (matches!(op, UDiv | URem) || Some(divisor) != all_ones)
                })
            }
            Op::Call(signature) => {
                self.effects_of(function, inst) == Effects::default()
                    && keeps_its_promises(function, inst, signature)
            }
            op => op.is_computation(),
        }
    }
}

/// Whether the attributes of a call without effects hold wherever it stands. Beside `noundef`, a
/// broken promise is undefined behaviour and not just poison.
fn keeps_its_promises(function: &Function, call: InstId, signature: Signature) -> bool {
    let is_vacuous = |set: &Attributes| {
        let harmless = ["noundef", "zeroext", "signext", "inreg"];
        set.list().iter().all(|attribute| harmless.contains(&attribute.name.as_str()))
    };
    let only_poisons = |set: &Attributes| {
        let binding = ["noundef", "dereferenceable", "dereferenceable_or_null"];
        !binding.iter().any(|name| set.has(name))
    };

    let mut sets = signature.param_attributes.iter().chain([&signature.result_attributes]);
    // A builtin's declaration may say `noundef` where its call does not.
    if function.arguments(call).iter().all(|&argument| function.as_int(argument).is_some()) {
        sets.all(|set| is_vacuous(set) || only_poisons(set))
    } else {
        function.callee(call).is_some_and(|name| name.as_str().starts_with("llvm."))
            && sets.all(only_poisons)
    }
}
