//! Which values cannot be `undef` or poison.

use super::{Rewriter, Shape};
use crate::ir::*;

const MAX_DEPTH: u32 = 3;

fn is_defined_constant(constant: &Const) -> bool {
    use ConstKind::*;
    match constant.kind {
        Int(_) | Float(_) | Wide(_) | Zero | Bytes(_) | Global(_) => true,
        Aggregate(_) | Splat(_) => constant.children().iter().all(is_defined_constant),
        _ => false,
    }
}

impl Rewriter<'_> {
    /// Whether no bit of the value is ever `undef` or poison.
    pub(super) fn is_defined(&self, value: Value) -> bool {
        self.is_defined_given(value, &[], MAX_DEPTH)
    }

    /// Whether `value` can only be poison in the lanes in which `condition` is.
    pub(super) fn is_poison_only_with(&self, value: Value, condition: Value) -> bool {
        match self.shape(condition) {
            Shape::ICmp(_, a, b) | Shape::FCmp(_, a, b) | Shape::Binary(_, a, b) => {
                self.is_defined_given(value, &[condition, a, b], MAX_DEPTH)
            }
            _ => self.is_defined_given(value, &[condition], MAX_DEPTH),
        }
    }

    fn is_defined_given(&self, value: Value, given: &[Value], depth: u32) -> bool {
        let inst = match value.kind() {
            _ if given.contains(&value) => return true,
            ValueKind::Inst(inst) => inst,
            ValueKind::Const(constant) => return is_defined_constant(&self.editor[constant]),
            ValueKind::Param(index) => {
                let attributes = self.editor.signature.param_attributes.get(index as usize);
                return attributes.is_some_and(|attributes| attributes.has("noundef"));
            }
            ValueKind::Block(_) => return false,
        };
        let Inst { op, flags, .. } = self.editor[inst];
        let operands = self.editor.operands(inst);
        // Only operations that work lane by lane, and give no poison of their own.
        let is_total = match op {
            Op::Freeze | Op::Alloca(..) => return true,
            Op::Load(_) => return self.editor.attachment(inst, "noundef").is_some(),
            Op::Call(signature) => return signature.result_attributes.has("noundef"),
            Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => {
                let limit = self.bits(operands[1]).zip(self.width_of(value));
                limit.is_some_and(|(n, width)| n < width.into())
            }
            Op::Cast(op) => !matches!(
                op,
                CastOp::FpToSi | CastOp::FpToUi | CastOp::BitCast | CastOp::AddrSpaceCast
            ),
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Select => true,
            _ => false,
        };
        is_total
            && flags.is_empty()
            && depth > 0
            && operands.iter().all(|&operand| self.is_defined_given(operand, given, depth - 1))
    }
}
