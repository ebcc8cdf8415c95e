//! What differs in a shader: its own instructions, logical addressing and structured control flow.

use super::body::{self, InstOperands};
use super::operations::{self, Operands, result};
use super::{CAST, Check, FLOW, OPERANDS, TYPE, fault, require};
use crate::analysis::{BrokenRule, Cfg, ConstructTree};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::shader::{OperandWord, no_block};
use crate::ir::*;

/// Checks the operands and the result of any instruction.
#[inline]
pub(super) fn instruction(
    block: BlockId,
    id: InstId,
    operands: InstOperands,
    target: &Target,
) -> Check {
    let inst = &operands.function[id];
    let Inst { op, ty, .. } = *inst;
    match op {
        Op::Shader(_, operation) => {
            let is_operand = |word: &&OperandWord| matches!(word, OperandWord::Operand { .. });
            let count = operation.words.iter().filter(is_operand).count();
            operands.expect(op, operands.count() == count)?;
            operands.blocks_from(op, usize::MAX)?;
            if operation.has_result { Ok(()) } else { result(op, ty, Type::VOID) }
        }
        Op::SelectionMerge => {
            operands.expect(op, operands.count() == 2)?;
            marker(inst, operands, 1)
        }
        Op::LoopMerge => {
            operands.expect(op, operands.count() >= 3)?;
            require!(block != BlockId::ENTRY, FLOW, "the entry block cannot head a loop");
            marker(inst, operands, 2)
        }
        Op::Gep(source) => access_chain(source, ty, operands),
        Op::Cast(_) => {
            let [from] = operands.types(op)?;
            require!(!from.is_pointer() && !ty.is_pointer(), CAST, "a shader cannot cast pointers");
            body::types(id, inst, operands, target)
        }
        Op::Alloca(..) => {
            let fits = block == BlockId::ENTRY && operands.count() == 0;
            require!(fits, FLOW, "a variable must be declared in its function's first block");
            body::types(id, inst, operands, target)
        }
        _ => body::types(id, inst, operands, target),
    }
}

/// The flags that are allowed beside those of LLVM's language.
#[inline]
pub(super) fn own_flags(op: Op) -> Flags {
    match op {
        Op::Shader(..) => Flags::DECORATIONS | Flags::FAST,
        _ => Flags::DECORATIONS | Flags::CONTRACT | Flags::NSZ,
    }
}

/// The first operands are blocks, and the rest are hints.
fn marker(inst: &Inst, operands: InstOperands, block_count: usize) -> Check {
    let InstOperands { function, values } = operands;
    let (blocks, hints) = values.split_at(block_count);
    let is_block = |&value: &Value| {
        value.as_block().is_some() || function.as_const(value) == Some(&no_block())
    };
    let fits = blocks.iter().all(is_block) && hints.iter().all(|&it| function.as_int(it).is_some());
    require!(fits, OPERANDS, "`{}` takes labels and then constants", inst.op.keyword());
    result(inst.op, inst.ty, Type::VOID)
}

/// The result's type may have a declaration, which the operands do not tell.
fn access_chain(source: Type, ty: Type, operands: InstOperands) -> Check {
    let expected = operations::gep(source, operands)?;
    let descends = operands.count() < 2 || operands.constant(1).is_some_and(Const::is_zero);
    require!(descends, OPERANDS, "a shader has no pointer arithmetic: the first index must be 0");
    let fits = expected.pointee().is_some() && ty.kind() == expected.kind();
    require!(fits, TYPE, "this access chain gives `{expected}`, not `{ty}`");
    Ok(())
}

/// Checks a function in whose single instructions no fault was found.
pub(super) fn structure(function: &Function, cfg: &Cfg) -> Option<Diagnostic> {
    let is_expression = |constant: &Const| matches!(constant.kind, ConstKind::Expr(_));
    if function.consts().iter().any(is_expression) {
        let fault = fault!(OPERANDS, "a shader has no constant expressions");
        return Some(fault.at(Place::Global(function.name)));
    }
    let BrokenRule { block, rule } = ConstructTree::new(function, cfg).err()?;
    let place = Place::of(function, function.terminator(block));
    Some(fault!(FLOW, "{}", rule.complaint()).at(place))
}
