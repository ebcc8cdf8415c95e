//! What passes ask of one function's instructions: their [`Effects`], and whether they may be
//! removed, copied or speculated. Each callee is asked of the [`Context`] once.

use std::cell::RefCell;

use super::effects::{EffectFlags, Effects, Intrinsic};
use crate::ir::*;
use crate::passes::Context;

pub struct Calls<'a> {
    context: &'a dyn Context,
    /// The latest answer for each constant that has been a callee.
    known: RefCell<ConstMap<Option<KnownCall>>>,
}

/// The effects of calling one callee with one signature.
#[derive(Clone, Copy)]
struct KnownCall {
    signature: Signature,
    effects: Effects,
}

impl<'a> Calls<'a> {
    pub fn new(context: &'a dyn Context) -> Calls<'a> {
        Calls { context, known: RefCell::default() }
    }

    /// Positions count arguments in a call, and operands otherwise.
    #[inline]
    pub fn effects_of(&self, function: &Function, inst: InstId) -> Effects {
        match function[inst].op.signature() {
            Some(signature) => self.of_call(function, inst, signature),
            None => Effects::of_plain(&function[inst]),
        }
    }

    #[inline]
    pub fn intrinsic(&self, function: &Function, inst: InstId) -> Option<Intrinsic> {
        // Asking about any other callee would only make this function depend on it.
        if !function.callee(inst)?.is_llvm_reserved() {
            return None;
        }
        self.of_call(function, inst, function[inst].op.signature()?).intrinsic
    }

    fn of_call(&self, function: &Function, call: InstId, signature: Signature) -> Effects {
        let Some(callee) = function.operands(call)[0].as_const() else { return Effects::UNKNOWN };
        let known = self.known.borrow()[callee];
        let effects = match known {
            Some(known) if known.signature == signature => known.effects,
            _ => {
                let effects = self.look_up(function, callee, signature);
                self.known.borrow_mut()[callee] = Some(KnownCall { signature, effects });
                effects
            }
        };
        let moves_bytes = matches!(effects.intrinsic, Some(Intrinsic::Copy | Intrinsic::Fill));
        if moves_bytes && may_be_volatile(function, call) { Effects::ORDERED } else { effects }
    }

    fn look_up(&self, function: &Function, callee: ConstId, signature: Signature) -> Effects {
        let target = self.context.target();
        let Some(name) = function[callee].as_global() else { return Effects::UNKNOWN };
        if !signature.bundles.is_empty() {
            return Effects::UNKNOWN;
        }
        if let Some(declared) = self.as_introduced(function, name, signature) {
            return Effects::of_declaration(name, declared, target);
        }
        let mut effects = match self.context.callees().effects(name) {
            Some((ty, effects)) if ty == signature.ty => effects,
            // LLVM declares an intrinsic by itself.
            None if name.is_llvm_reserved() => Effects::of_declaration(name, signature, target),
            _ => Effects::UNKNOWN,
        };
        // clang marks every call `convergent`, so that counts only where nothing better is known.
        let is_marked = ["convergent", "noduplicate"].iter().any(|it| signature.attributes.has(it));
        if is_marked && !self.is_defined(name) && !Effects::are_in_table(name, signature, target) {
            effects.flags |= EffectFlags::CONVERGENT;
        }
        effects
    }

    /// The declaration that an earlier pass gave a callee, unless the module has a different one.
    fn as_introduced(
        &self,
        function: &Function,
        name: Symbol,
        call: Signature,
    ) -> Option<Signature> {
        let &(_, declared) = function.introduced.iter().find(|(known, _)| *known == name)?;
        let stands = declared.ty == call.ty && self.context.header_unlike(name, declared).is_none();
        stands.then_some(declared)
    }

    fn is_defined(&self, name: Symbol) -> bool {
        self.context.header(name).is_some_and(|header| header.is_definition)
    }

    /// Whether a global is memory that nothing writes.
    pub fn is_constant(&self, name: Symbol) -> bool {
        self.context.variable(name).is_some_and(|variable| variable.kind == VariableKind::Constant)
    }

    /// Whether an instruction with an unused result may go.
    #[inline]
    pub fn is_removable(&self, function: &Function, inst: InstId) -> bool {
        let op = function[inst].op;
        !op.is_terminator() && !op.is_marker() && self.effects_of(function, inst).is_removable()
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

    /// Whether an instruction may be duplicated if the work-items that ran it together run each copy
    /// together, as when a whole loop is unrolled.
    pub fn can_repeat(&self, function: &Function, inst: InstId) -> bool {
        let Op::Call(signature) = function[inst].op else { return self.can_copy(function, inst) };
        let is_unique =
            |set: Attributes| ["noduplicate", "returns_twice"].iter().any(|name| set.has(name));
        let callee = function.callee(inst).and_then(|name| self.context.header(name));
        function[inst].ty != Type::TOKEN
            && signature.bundles.is_empty()
            && !is_unique(signature.attributes)
            && !callee.is_some_and(|header| is_unique(header.signature.attributes))
            && self.intrinsic(function, inst) != Some(Intrinsic::ScopeDeclaration)
    }

    #[inline]
    pub fn is_convergent(&self, function: &Function, inst: InstId) -> bool {
        // A token cannot pass through a phi, so whatever makes one cannot be copied either.
        function[inst].ty == Type::TOKEN || self.effects_of(function, inst).is_convergent()
    }

    /// Whether an instruction may run where it did not before, at no risk but that of poison.
    pub fn is_speculatable(&self, function: &Function, inst: InstId) -> bool {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        match function[inst].op {
            Op::Binary(UDiv | URem) => constant_divisor(function, inst).is_some_and(|it| it != 0),
            Op::Binary(SDiv | SRem) => {
                let width = function[inst].ty.scalar().int_width().unwrap_or(64);
                let minus_one = low_bits(width.min(64));
                constant_divisor(function, inst).is_some_and(|it| it != 0 && it != minus_one)
            }
            Op::Call(signature) => {
                self.effects_of(function, inst) == Effects::default()
                    && keeps_its_promises(function, inst, signature)
            }
            // To SPIR-V, a lane that a vector lacks is undefined behaviour and not just any value.
            Op::ExtractElement | Op::InsertElement if self.context.target().is_shader() => {
                function.operands(inst).last().is_some_and(|&lane| function.as_int(lane).is_some())
            }
            op => op.is_computation(),
        }
    }
}

/// Of a call of `memcpy`, `memmove` or `memset`.
fn may_be_volatile(function: &Function, call: InstId) -> bool {
    !matches!(*function.arguments(call), [_, _, _, flag] if function.as_int(flag) == Some(0))
}

fn constant_divisor(function: &Function, division: InstId) -> Option<u64> {
    function.as_const(function.as_binary(division)?.right)?.lane_int()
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
        function.callee(call).is_some_and(Symbol::is_llvm_reserved) && sets.all(only_poisons)
    }
}
