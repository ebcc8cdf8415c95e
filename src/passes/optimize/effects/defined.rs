//! What a function may do, from its body.

use super::{Does, Effects, only_handles_pointers};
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
    Unseen,
    Param(u32),
    Other,
}

impl Effects {
    pub fn of_definition(function: &Function, context: &dyn Context) -> Effects {
        let attributes = function.signature.attributes;
        // The linker may pick another copy, which was optimised less and so may do more.
        let is_exact = function.placement.linkage == Linkage::External
            || function.placement.linkage.is_local();
        let is_odd = function.signature.is_variadic()
            || ["noduplicate", "returns_twice"].iter().any(|name| attributes.has(name))
            || builtins::is_collective(function.name.as_str());
        if is_exact && !is_odd && may_change(function) {
            return of_body(function, context);
        }
        Effects::UNKNOWN
    }
}

fn of_body(function: &Function, context: &dyn Context) -> Effects {
    let (calls, signature) = (Calls::new(context), function.signature);
    let mut effects = Effects::only(Does::FAULT);
    effects
        .does
        .set(Does::ACT, !signature.attributes.has("willreturn") && may_have_cycle(function));
    let mut params: Vec<Pointee> =
        (0..).map(Pointee::Param).take(signature.params().len()).collect();
    for (position, _) in
        signature.param_attributes.iter().enumerate().filter(|it| it.1.has("byval"))
    {
        effects.reads.add(position);
        params[position] = Pointee::Unseen;
    }

    let mut pointees = vec![Pointee::Other; function.inst_count()];
    let pointee_of = |pointees: &[Pointee], pointer: Value| match pointer.kind() {
        ValueKind::Inst(inst) => pointees[inst.index()],
        ValueKind::Param(index) => params[index as usize],
        ValueKind::Const(constant) => {
            match constant_address(&context.target().layout, &function[constant])
                .map(|it| it.object)
            {
                Some(Root::Global(name)) if calls.is_constant(name) => Pointee::Unseen,
                _ => Pointee::Other,
            }
        }
        ValueKind::Block(_) => Pointee::Other,
    };
    // In this order a pointer comes before those that are derived from it.
    for &inst in Cfg::new(function).order.iter().flat_map(|&block| &function[block].insts) {
        let (op, operands) = (function[inst].op, function.operands(inst));
        if op.is_alloca() {
            pointees[inst.index()] = Pointee::Unseen;
        } else if derives_pointer(function, inst) {
            pointees[inst.index()] = pointee_of(&pointees, operands[0]);
            continue;
        } else if only_handles_pointers(function, inst) {
            continue;
        }
        let own = calls.effects_of(function, inst);
        effects.does |= own.does;
        let first = usize::from(op.signature().is_some());
        for (position, &operand) in operands[first..].iter().enumerate() {
            if !function.type_of(operand).is_pointer() {
                continue;
            }
            match pointee_of(&pointees, operand) {
                Pointee::Unseen => {}
                Pointee::Other => effects.does |= own.through(position),
                Pointee::Param(param) => {
                    let sets = [
                        (&mut effects.reads, own.reads),
                        (&mut effects.writes, own.writes),
                        (&mut effects.keeps, own.keeps),
                    ];
                    for (set, _) in sets.into_iter().filter(|set| set.1.has(position)) {
                        set.add(param as usize);
                    }
                }
            }
        }
    }
    effects
}
