//! Program-scope variables, which move to constant memory and may then only be read.
//!
//! OpenCL 1.2 has no variables in global memory. One that is never written does as well in constant
//! memory, so the lowering moves them all, and then reports each use that does more than read.

use super::{argument_operand, called_definition, feature_error, is_generic, place};
use crate::analysis::derived_from;
use crate::builtins::{Dialect, MemoryUse, Operation, Space};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::memory::BlockWrite;

/// No larger number is taken for an alignment or an offset.
const MAX_SMALL_NUMBER: u64 = 4096;

/// Whether this is a program-scope variable, which 1.2 has only in constant memory.
pub fn is_program_scope(variable: &Variable) -> bool {
    const FOR_TOOLS: &str = "section \"llvm.metadata\"";
    let is_for_tools = |it: &Property| matches!(it, Property::Text(text) if *text == FOR_TOOLS);
    variable.placement.address_space == Space::Global as u32
        && !variable.is_alias()
        && !variable.name.is_llvm_reserved()
        && !variable.placement.properties.iter().any(is_for_tools)
}

/// Whether the constant is the address of a variable that moves to constant memory.
pub fn is_moved(constant: &Const, cx: &dyn Context) -> bool {
    Space::of(constant.ty) == Some(Space::Global)
        && constant
            .as_global()
            .and_then(|name| cx.variable(name))
            .is_some_and(|variable| is_program_scope(variable))
}

/// The variable that a pointer is plainly derived from.
pub fn variable_behind(function: &Function, mut pointer: Value) -> Option<Symbol> {
    // The bound ends a cycle in unreachable code.
    for _ in 0..function.inst_count() {
        match pointer.as_inst().and_then(|inst| derived_from(function, inst)) {
            Some(source) => pointer = source,
            None => break,
        }
    }
    let mut constant = function.as_const(pointer)?;
    while let ConstKind::Expr(expr) = &constant.kind {
        constant = expr.operands.first()?;
    }
    constant.as_global()
}

/// The error for a program-scope variable that cannot move to constant memory.
pub fn variable_error(name: Option<Symbol>, place: Place, why: &str) -> Diagnostic {
    let name = name.map(|name| format!(" `{name}`")).unwrap_or_default();
    feature_error(&format!("program-scope global variable{name}"), place)
        .note(format!("1.2 has such variables only in constant memory, and {why}"))
        .help("declare it `constant`, or keep it in a buffer that the host passes in")
}

/// What an instruction does with a pointer into a moved variable, beyond reading through it.
#[derive(Clone, Copy)]
enum Misuse {
    Write,
    Escape,
}

/// Checks the uses of moved variables in one copy of a function.
pub struct MisuseCheck<'a> {
    /// The function with its old types.
    old: &'a Function,
    cx: &'a dyn Context,
    /// The casts of constant memory's addresses to integers that could become pointers again.
    leaking_casts: InstSet,
}

impl<'a> MisuseCheck<'a> {
    /// `new` has the new types, and still the same instructions.
    pub fn new(old: &'a Function, new: &Function, cx: &'a dyn Context) -> MisuseCheck<'a> {
        let address_cast = |value: Value| {
            let inst = value.as_inst()?;
            let cast = new.as_cast(inst)?;
            let gives_address = matches!(cast.op, CastOp::PtrToInt | CastOp::PtrToAddr);
            (gives_address && is_constant_pointer(new.type_of(cast.value))).then_some(inst)
        };
        // Differences, comparisons and alignments give no address back.
        let is_harmless = |user: InstId| match (old[user].op, old.operands(user)) {
            (Op::Binary(BinaryOp::Sub) | Op::ICmp(_), &[left, right])
                if address_cast(left).is_some() && address_cast(right).is_some() =>
            {
                true
            }
            (Op::Binary(BinaryOp::And | BinaryOp::URem) | Op::ICmp(_), &[_, right]) => {
                old.as_int(right).is_some_and(|number| number <= MAX_SMALL_NUMBER)
            }
            (op, _) => op.is_debug(),
        };
        let mut leaking_casts = InstSet::new();
        for user in old.inst_ids().filter(|&user| !is_harmless(user)) {
            leaking_casts.extend(old.operands(user).iter().filter_map(|&it| address_cast(it)));
        }
        MisuseCheck { old, cx, leaking_casts }
    }

    /// Adds an error for each operand that now points into constant memory, and must not.
    pub fn check(&self, new: &Function, inst: InstId, errors: &mut Vec<Diagnostic>) {
        let old = self.old;
        for (position, (&before, &now)) in
            old.operands(inst).iter().zip(new.operands(inst)).enumerate()
        {
            let has_moved =
                is_constant_pointer(new.type_of(now)) && !is_constant_pointer(old.type_of(before));
            if has_moved && let Some(misuse) = self.misuse(inst, position) {
                let why = match misuse {
                    Misuse::Write => "this one may be written here",
                    Misuse::Escape => "the address of this one escapes here",
                };
                errors.push(variable_error(variable_behind(old, before), place(old, inst), why));
            }
        }
    }

    fn misuse(&self, inst: InstId, position: usize) -> Option<Misuse> {
        let function = self.old;
        let Inst { op, ty, .. } = function[inst];
        // The inference follows only generic pointers into memory and other functions.
        let is_followed = is_generic(function.type_of(function.operands(inst)[position]));
        match op {
            Op::Load(access) => access.ordering.map(|_| Misuse::Write),
            Op::Gep(_) | Op::Phi | Op::Select | Op::Freeze | Op::ICmp(_) | Op::Debug(..) => None,
            Op::Cast(CastOp::BitCast) => None,
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr)
                if !self.leaking_casts.contains(inst) =>
            {
                None
            }
            Op::Cast(CastOp::AddrSpaceCast) if is_generic(ty) => None,
            Op::Store(_) if op.pointer_position() == Some(position) => Some(Misuse::Write),
            Op::AtomicRmw(..) | Op::CmpXchg(..) => Some(Misuse::Write),
            Op::Store(_) | Op::Ret if is_followed => None,
            Op::Call(_) if called_definition(function, inst, self.cx).is_some() => {
                (!is_followed).then_some(Misuse::Escape)
            }
            Op::Call(_) => misuse_by_declaration(function.callee(inst), position),
            _ => Some(Misuse::Escape),
        }
    }
}

fn misuse_by_declaration(callee: Option<Symbol>, position: usize) -> Option<Misuse> {
    let Some(builtin) = callee.and_then(Symbol::builtin) else { return Some(Misuse::Escape) };
    match (builtin.operation(), builtin.memory_use()) {
        (Operation::GetFence | Operation::Printf, _) | (_, MemoryUse::VectorLoad(_)) => None,
        (_, MemoryUse::Copy) if position == argument_operand(BlockWrite::FROM) => None,
        (_, MemoryUse::Copy | MemoryUse::Fill) => Some(Misuse::Write),
        (_, MemoryUse::Hint | MemoryUse::AsDeclared) => Some(Misuse::Escape),
        _ if builtin.dialect() == Dialect::OpenCl => Some(Misuse::Write),
        _ => Some(Misuse::Escape),
    }
}

fn is_constant_pointer(ty: Type) -> bool {
    Space::of(ty) == Some(Space::Constant)
}
