//! Brings a function's generic pointers into the open, as values of instructions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::types::{holds, is_block_address, is_null_cast};
use super::{Purpose, has_spir_spaces, initializers, is_generic, is_moved};
use crate::builtins::Space;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::{has_plain_flow, sroa};

pub fn run(function: &Arc<Function>, cx: &dyn Context, purpose: Purpose) -> Arc<Function> {
    if purpose == Purpose::Optimize || !has_spir_spaces(cx.target()) {
        return function.clone();
    }
    let stored = initializers::expand(function, cx).map_or_else(|| function.clone(), Arc::new);
    let promoted = promote(&stored, cx).map_or(stored, Arc::new);
    let expanded = expand_constants(&promoted, cx).map_or(promoted, Arc::new);
    compare_pointers(&expanded, cx).map_or(expanded, Arc::new)
}

/// Compares generic pointers themselves rather than their bits, which is how SPIR-V before 1.4 has
/// to say it. In their own spaces, different pointers may have the same bits.
fn compare_pointers(function: &Function, cx: &dyn Context) -> Option<Function> {
    let pointer_behind = |value: Value| {
        let cast =
            value.as_inst().filter(|&cast| function[cast].op == Op::Cast(CastOp::PtrToInt))?;
        let (pointer, layout) = (function.operands(cast)[0], &cx.target().layout);
        let ty = function.type_of(pointer);
        (is_generic(ty) && layout.bits(function[cast].ty) >= layout.bits(ty)).then_some(pointer)
    };
    // `None` stands for null.
    let side = |value| {
        pointer_behind(value).map(Some).or((function.as_int(value) == Some(0)).then_some(None))
    };
    let plan = |inst: InstId| match (function[inst].op, function.operands(inst)) {
        (Op::ICmp(predicate), &[left, right]) if !predicate.is_signed() => {
            let sides = [side(left)?, side(right)?];
            Some((inst, sides, function.type_of(sides[0].or(sides[1])?)))
        }
        _ => None,
    };
    let plans: Vec<_> = function.inst_ids().filter_map(plan).collect();
    (!plans.is_empty()).then_some(())?;
    let mut editor = Editor::on_copy_of(function);
    let mut unused = rustc_hash::FxHashSet::default();
    for (compare, sides, ty) in plans {
        unused.extend(function.operands(compare).iter().filter_map(|cast| cast.as_inst()));
        let operands = sides.map(|side| match side {
            Some(pointer) => editor.before(compare).cast(CastOp::BitCast, pointer, ty),
            None => editor.constant(Const::zero(ty)),
        });
        editor.set_operands(compare, &operands);
    }
    for user in editor.inst_ids().filter(|&user| !editor[user].op.is_debug()) {
        editor
            .operands(user)
            .iter()
            .filter_map(|used| used.as_inst())
            .for_each(|used| _ = unused.remove(&used));
    }
    unused.into_iter().for_each(|cast| editor.remove(cast));
    Some(editor.finish())
}

/// One variable may point into different spaces at different times.
fn promote(function: &Function, cx: &dyn Context) -> Option<Function> {
    let has_variable = function.consts().iter().any(|c| contains(c, &|c| is_moved(c, cx)));
    let wanted = |ty| holds(ty, is_generic) || has_variable && Space::of(ty) == Some(Space::Global);
    let is_wanted = |&inst: &InstId| matches!(function[inst].op, Op::Alloca(ty, _) if wanted(ty));
    (function[BlockId(0)].insts.iter().any(is_wanted) && has_plain_flow(function)).then_some(())?;
    sroa::promote_only(function, cx, wanted).map(without_dead_pointers)
}

/// Pointers of different spaces may meet in a phi that nothing uses.
fn without_dead_pointers(function: Function) -> Function {
    let is_derived = |inst: InstId| {
        function[inst].ty.is_pointer()
            && matches!(function[inst].op, Op::Phi | Op::Select | Op::Gep(_) | Op::Cast(_))
    };
    let mut is_dead: Vec<bool> = function.inst_ids().map(is_derived).collect();
    let is_user = |inst: &InstId| !is_dead[inst.index()] && !function[*inst].op.is_debug();
    let mut pending: Vec<InstId> = function.inst_ids().filter(is_user).collect();
    while let Some(user) = pending.pop() {
        let used = function.operands(user).iter().filter_map(|value| value.as_inst());
        pending.extend(used.filter(|inst| std::mem::take(&mut is_dead[inst.index()])));
    }
    let mut editor = Editor::new(function);
    editor.inst_ids().filter(|inst| is_dead[inst.index()]).for_each(|inst| editor.remove(inst));
    editor.finish()
}

pub fn contains(constant: &Const, test: &impl Fn(&Const) -> bool) -> bool {
    test(constant) || constant.children().iter().any(|child| contains(child, test))
}

fn needs_expansion(constant: &Const, cx: &dyn Context) -> bool {
    let changes_space = |part: &Const| is_generic(part.ty) || is_moved(part, cx);
    matches!(constant.kind, ConstKind::Expr(_))
        && !is_null_cast(constant)
        && contains(constant, &changes_space)
}

/// Computes the expressions whose types may change at the top of the function.
fn expand_constants(function: &Function, cx: &dyn Context) -> Option<Function> {
    let is_expanded: Vec<bool> = function.consts().iter().map(|c| needs_expansion(c, cx)).collect();
    is_expanded.contains(&true).then_some(())?;
    let is_code = |inst: &&InstId| !matches!(function[**inst].op, Op::Alloca(..) | Op::Debug(..));
    let is_fixed = |inst: &&InstId| {
        function
            .operands(**inst)
            .iter()
            .any(|value| value.as_const().is_some_and(|c| is_expanded[c.index()]))
            && !function[**inst].op.is_debug()
    };
    let anchor = *function[BlockId(0)].insts.iter().find(|inst| is_code(inst) || is_fixed(inst))?;
    let (mut editor, mut known) = (Editor::on_copy_of(function), FxHashMap::default());
    for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
        for (index, value) in function.operands(inst).iter().enumerate() {
            if let Some(constant) = value.as_const().filter(|id| is_expanded[id.index()]) {
                let mut builder = editor.before(anchor);
                builder.origin = Origin::NONE;
                let expanded = expand(&mut builder, &function[constant], cx, &mut known);
                editor.operands_mut(inst)[index] = expanded;
            }
        }
    }
    Some(editor.finish())
}

fn expand(
    builder: &mut Builder,
    constant: &Const,
    cx: &dyn Context,
    known: &mut FxHashMap<Const, Value>,
) -> Value {
    if is_block_address(constant) {
        return builder.editor.constant(Const::zero(constant.ty));
    }
    let (ConstKind::Expr(expr), true) = (&constant.kind, needs_expansion(constant, cx)) else {
        return builder.editor.constant(constant.clone());
    };
    if let Some(&value) = known.get(constant) {
        return value;
    }
    let operands: Vec<Value> =
        expr.operands.iter().map(|c| expand(builder, c, cx, known)).collect();
    let inst = builder.inst(expr.op, constant.ty, &operands);
    builder.editor[inst].flags = expr.flags;
    known.insert(constant.clone(), inst.into());
    inst.into()
}
