//! The constant expressions that LLVM has given up. In a function they become instructions:
//!
//! ```text
//! ret i8 and (i8 ptrtoint (ptr @g to i8), i8 3)   =>   %1 = and i8 ptrtoint (ptr @g to i8), 3
//!                                                      ret i8 %1
//! ```

use rustc_hash::FxHashMap;

use super::Lack;
use crate::back::llvm::syntax::{Pointers, Syntax};
use crate::ir::*;

/// The first version that has no constant expression of this operation.
fn removed_in(op: Op) -> Option<u32> {
    use BinaryOp::*;
    use CastOp::*;
    match op {
        Op::Binary(UDiv | SDiv | URem | SRem | FAdd | FSub | FMul | FDiv | FRem) => Some(15),
        Op::ExtractValue | Op::InsertValue => Some(15),
        Op::FNeg => Some(16),
        Op::Select => Some(17),
        Op::Binary(And | Or | LShr | AShr) => Some(18),
        Op::Cast(ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp) => Some(18),
        Op::Binary(Shl) | Op::ICmp(_) | Op::FCmp(_) => Some(19),
        Op::Binary(Mul) => Some(21),
        _ => None,
    }
}

/// What the version lacks of a constant itself, whatever it has of its parts.
pub fn lacking(constant: &Const, syntax: Syntax) -> Option<Lack> {
    match &constant.kind {
        ConstKind::Expr(expr) if is_removed(expr.op, syntax) => {
            Some(Lack::new(format!("constant expression `{}`", expr.op.keyword()), None))
        }
        ConstKind::Wrapped(wrapped) => match &**wrapped {
            (keyword, _) if *keyword == "ptrauth" && syntax.is_before(19) => {
                Some(Lack::new("`ptrauth` constant", Some(19)))
            }
            // It has the type of the function, which is not known where it is mentioned.
            (keyword, _) if syntax.pointers == Pointers::MadeTyped => {
                Some(Lack::new(format!("`{keyword}` of an opaque pointer"), Some(17)))
            }
            _ => None,
        },
        _ => None,
    }
}

fn is_removed(op: Op, syntax: Syntax) -> bool {
    removed_in(op).is_some_and(|version| syntax.is_at_least(version))
}

fn holds_removed(constant: &Const, syntax: Syntax) -> bool {
    matches!(&constant.kind, ConstKind::Expr(expr) if is_removed(expr.op, syntax))
        || constant.children().iter().any(|child| holds_removed(child, syntax))
}

pub fn expand(editor: &mut Editor, syntax: Syntax) {
    if !editor.consts().iter().any(|constant| holds_removed(constant, syntax)) {
        return;
    }
    // A phi needs one value for all edges from a block, so each anchor computes a constant once.
    let mut computed: FxHashMap<(InstId, Value), Value> = FxHashMap::default();
    for inst in editor.inst_ids() {
        for position in 0..editor.operands(inst).len() {
            let operand = editor.operands(inst)[position];
            let removed = editor.as_const(operand).filter(|it| holds_removed(it, syntax));
            let Some(constant) = removed.cloned() else { continue };
            let anchor = match editor.operands(inst).get(position + 1).and_then(|it| it.as_block())
            {
                Some(source) if editor[inst].op.is_phi() => editor.terminator(source),
                _ => inst,
            };
            editor.operands_mut(inst)[position] = match editor[inst].op {
                // `-g` adds no code.
                Op::Debug(..) => editor.constant(Const::poison(constant.ty)),
                _ => *computed
                    .entry((anchor, operand))
                    .or_insert_with(|| compute(&mut editor.before(anchor), &constant, syntax)),
            };
        }
    }
}

fn compute(builder: &mut Builder, constant: &Const, syntax: Syntax) -> Value {
    let ty = constant.ty;
    if !holds_removed(constant, syntax) {
        return builder.editor.constant(constant.clone());
    }
    let parts: Vec<Value> =
        constant.children().iter().map(|child| compute(builder, child, syntax)).collect();
    match &constant.kind {
        ConstKind::Expr(expr) => {
            let inst = builder.inst(expr.op, ty, &parts);
            builder.editor[inst].flags = expr.flags;
            inst.into()
        }
        ConstKind::Splat(_) => builder.splat(parts[0], ty),
        ConstKind::Aggregate(_) => {
            let insert = if ty.is_vector() { Op::InsertElement } else { Op::InsertValue };
            let mut whole = builder.editor.constant(Const::poison(ty));
            for (part, index) in parts.into_iter().zip(0..) {
                let index = builder.int(Type::I32, index);
                whole = builder.inst(insert, ty, &[whole, part, index]).into();
            }
            whole
        }
        // No instruction does what these do, so the printer reports them.
        _ => builder.editor.constant(constant.clone()),
    }
}
