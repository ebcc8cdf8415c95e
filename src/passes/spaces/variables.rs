//! Program-scope variables, which move to constant memory and may then only be read.

use rustc_hash::FxHashSet;

use super::{called_definition, feature_error, is_generic, place};
use crate::builtins::{Builtin, Space, base_name, builtin};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

/// Whether this is a program-scope variable, which 1.2 has only in constant memory.
pub fn is_program_scope(variable: &Variable) -> bool {
    const FOR_TOOLS: &str = "section \"llvm.metadata\"";
    let is_for_tools = |it: &Property| matches!(it, Property::Text(text) if *text == FOR_TOOLS);
    variable.placement.address_space == Space::Global as u32
        && !variable.is_alias()
        && !variable.name.as_str().starts_with("llvm.")
        && !variable.placement.properties.iter().any(is_for_tools)
}

/// Whether the constant is the address of a variable that moves to constant memory.
pub fn is_moved(constant: &Const, cx: &dyn Context) -> bool {
    Space::of(constant.ty) == Some(Space::Global)
        && constant
            .as_global()
            .and_then(|name| cx.variable(name))
            .is_some_and(|v| is_program_scope(v))
}

/// The variable that a pointer is plainly derived from.
pub fn variable_behind(function: &Function, mut pointer: Value) -> Option<Symbol> {
    // The bound ends a cycle in unreachable code.
    for _ in 0..function.inst_count() {
        match pointer.as_inst().filter(|&inst| crate::analysis::derives_pointer(function, inst)) {
            Some(inst) => pointer = function.operands(inst)[0],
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

/// The casts of constant memory's addresses to integers that could become pointers again. The
/// others only give differences, comparisons and alignments.
pub fn leaking_casts(old: &Function, editor: &Editor) -> FxHashSet<InstId> {
    /// No larger number is taken for an alignment or an offset.
    const PAGE: u64 = 4096;
    let cast = |value: Value| {
        value.as_inst().filter(|&cast| {
            matches!(old[cast].op, Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr))
                && Space::of(editor.type_of(editor.operands(cast)[0])) == Some(Space::Constant)
        })
    };
    let is_harmless = |user: InstId| match (old[user].op, old.operands(user)) {
        (Op::Binary(BinaryOp::Sub) | Op::ICmp(_), &[left, right])
            if cast(left).and(cast(right)).is_some() =>
        {
            true
        }
        (Op::Binary(BinaryOp::And | BinaryOp::URem) | Op::ICmp(_), &[_, right]) => {
            old.as_int(right).is_some_and(|number| number <= PAGE)
        }
        (op, _) => op.is_debug(),
    };
    let users = old.inst_ids().filter(|&user| !is_harmless(user));
    users.flat_map(|user| old.operands(user)).filter_map(|&value| cast(value)).collect()
}

/// The errors for the pointers into moved variables that an instruction does more than read
/// through. `editor` has the new types, and `is_leak` says that it is one of [`leaking_casts`].
pub fn misuses(
    old: &Function,
    editor: &Editor,
    inst: InstId,
    is_leak: bool,
    cx: &dyn Context,
) -> Vec<Diagnostic> {
    let misuse = |(index, &value): (usize, &Value)| {
        let (before, now) = (old.type_of(value), editor.type_of(editor.operands(inst)[index]));
        let is_constant = |ty| Space::of(ty) == Some(Space::Constant);
        (before != now && is_constant(now) && !is_constant(before)).then_some(())?;
        let why = objection(old, inst, index, is_leak, cx)?;
        Some(variable_error(variable_behind(old, value), place(old, inst), why))
    };
    old.operands(inst).iter().enumerate().filter_map(misuse).collect()
}

fn objection(
    function: &Function,
    inst: InstId,
    index: usize,
    is_leak: bool,
    cx: &dyn Context,
) -> Option<&'static str> {
    const WRITTEN: Option<&str> = Some("this one may be written here");
    const ESCAPES: Option<&str> = Some("the address of this one escapes here");
    // The inference follows only these into memory and other functions.
    let is_followed = is_generic(function.type_of(function.operands(inst)[index]));
    let callee = function.callee(inst).map_or("", Symbol::as_str);
    let only_reads = || {
        builtin(callee) == Some(Builtin::Loads)
            || base_name(callee) == "get_fence"
            || callee == "printf"
    };
    match function[inst].op {
        Op::Load(access) => access.ordering.and(WRITTEN),
        Op::Gep(_) | Op::Phi | Op::Select | Op::Freeze | Op::ICmp(_) | Op::Debug(..) => None,
        Op::Cast(CastOp::BitCast) => None,
        Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) if !is_leak => None,
        Op::Cast(CastOp::AddrSpaceCast) if is_generic(function[inst].ty) => None,
        Op::Store(_) if index == 1 => WRITTEN,
        Op::AtomicRmw(..) | Op::CmpXchg(..) => WRITTEN,
        Op::Store(_) | Op::Ret if is_followed => None,
        Op::Call(_) if called_definition(function, inst, cx).is_some() => {
            ESCAPES.filter(|_| !is_followed)
        }
        Op::Call(_) if only_reads() => None,
        // The source of a copy comes after the callee and the target.
        Op::Call(_) if callee.starts_with("llvm.mem") => WRITTEN.filter(|_| index != 2),
        Op::Call(_) if builtin(callee).is_some() => WRITTEN,
        _ => ESCAPES,
    }
}
