//! What a function may do, from its body.
//!
//! One walk in reverse postorder follows each pointer back to a parameter or to the function's own
//! frame, through casts and offsets only. An access through a parameter is put down to that
//! parameter, one to the frame or to a constant is invisible to callers, and any other counts as an
//! access to all memory.

use super::{ArgumentSet, EffectFlags, Effects, only_handles_pointers};
use crate::analysis::{Cfg, Root, constant_address, derives_pointer, may_have_cycle};
use crate::builtins;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::calls::Calls;
use crate::passes::optimize::may_change;

/// What a pointer leads into, as the function's callers see it.
#[derive(Clone, Copy)]
enum Pointee {
    /// The function's own frame, or a constant.
    Invisible,
    Param(usize),
    Other,
}

impl Effects {
    pub fn of_definition(function: &Function, context: &dyn Context) -> Effects {
        let (attributes, linkage) = (function.signature.attributes, function.placement.linkage);
        // The linker may pick another copy, which was optimised less and so may do more.
        let is_exact = linkage == Linkage::External || linkage.is_local();
        // A library's barrier stays a barrier, however harmless its body looks.
        let says_more_than_its_body = function.signature.is_variadic()
            || ["noduplicate", "returns_twice"].iter().any(|name| attributes.has(name))
            || builtins::may_synchronize(function.name);
        if is_exact && !says_more_than_its_body && may_change(function) {
            BodyWalk::new(function, context).run()
        } else {
            Effects::UNKNOWN
        }
    }
}

struct BodyWalk<'a> {
    function: &'a Function,
    target: &'a Target,
    calls: Calls<'a>,
    /// Whether each parameter is `byval`, and so part of the frame.
    is_copied: Vec<bool>,
    pointees: InstMap<Pointee>,
    effects: Effects,
}

impl<'a> BodyWalk<'a> {
    fn new(function: &'a Function, context: &'a dyn Context) -> BodyWalk<'a> {
        BodyWalk {
            function,
            target: context.target(),
            calls: Calls::new(context),
            is_copied: function
                .signature
                .param_attributes
                .iter()
                .map(|it| it.has("byval"))
                .collect(),
            pointees: function.inst_map(Pointee::Other),
            effects: Effects::only(EffectFlags::MAY_FAULT),
        }
    }

    fn run(mut self) -> Effects {
        let function = self.function;
        if !function.signature.attributes.has("willreturn") && may_have_cycle(function) {
            self.effects.flags |= EffectFlags::SIDE_EFFECTS;
        }
        for (position, &is_copied) in self.is_copied.iter().enumerate() {
            if is_copied {
                self.effects.reads |= ArgumentSet::only(position);
            }
        }
        // In this order a pointer comes before those that are derived from it.
        for &block in &Cfg::new(function).order {
            for &inst in &function[block].insts {
                self.visit(inst);
            }
        }
        self.effects
    }

    fn visit(&mut self, inst: InstId) {
        let function = self.function;
        let (op, operands) = (function[inst].op, function.operands(inst));
        if op.is_alloca() {
            self.pointees[inst] = Pointee::Invisible;
        } else if derives_pointer(function, inst) {
            self.pointees[inst] = self.pointee(operands[0]);
            return;
        } else if only_handles_pointers(function, inst) {
            return;
        }
        let own = self.calls.effects_of(function, inst);
        self.effects.flags |= own.flags;
        let arguments = if op.signature().is_some() { &operands[1..] } else { operands };
        for (position, &argument) in arguments.iter().enumerate() {
            if function.type_of(argument).is_pointer() {
                self.add_use(argument, own.on_argument(position), own.captures(position));
            }
        }
    }

    fn add_use(&mut self, pointer: Value, access: ModRef, is_captured: bool) {
        match self.pointee(pointer) {
            Pointee::Invisible => {}
            Pointee::Other => self.effects.flags |= access.into(),
            Pointee::Param(position) => {
                self.effects.add_access(ArgumentSet::only(position), access);
                if is_captured {
                    self.effects.captured |= ArgumentSet::only(position);
                }
            }
        }
    }

    fn pointee(&self, pointer: Value) -> Pointee {
        match pointer.kind() {
            ValueKind::Inst(inst) => self.pointees[inst],
            ValueKind::Param(index) if self.is_copied[index as usize] => Pointee::Invisible,
            ValueKind::Param(index) => Pointee::Param(index as usize),
            ValueKind::Const(constant) => {
                let address = constant_address(&self.target.layout, &self.function[constant]);
                match address.map(|address| address.object) {
                    Some(Root::Global(name)) if self.calls.is_constant(name) => Pointee::Invisible,
                    _ => Pointee::Other,
                }
            }
            ValueKind::Block(_) => Pointee::Other,
        }
    }
}
