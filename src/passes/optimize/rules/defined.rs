//! Which values cannot be `undef` or poison.
//!
//! This follows LLVM's reading, in which a shift or a conversion that is out of range is poison,
//! since LLVM's back ends get the output too.

use super::{InstPattern, Rewriter};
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
        match self.pattern(condition) {
            _ if self.state.is_shader => true,
            // Poison in either operand makes the condition poison.
            InstPattern::ICmp(_, a, b)
            | InstPattern::FCmp(_, a, b)
            | InstPattern::Binary(_, a, b) => {
                self.is_defined_given(value, &[condition, a, b], MAX_DEPTH)
            }
            _ => self.is_defined_given(value, &[condition], MAX_DEPTH),
        }
    }

    /// Whether the value is defined wherever those that are `given` are.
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
        match self.editor[inst].op {
            Op::Freeze | Op::Alloca(..) => true,
            Op::Load(_) => self.editor.attachment(inst, "noundef").is_some(),
            Op::Call(signature) => signature.result_attributes.has("noundef"),
            _ if depth == 0 || !self.only_passes_poison_on(inst) => false,
            _ => {
                let operands = self.editor.operands(inst);
                operands.iter().all(|&operand| self.is_defined_given(operand, given, depth - 1))
            }
        }
    }

    /// Whether an instruction works lane by lane, and gives no poison of its own.
    fn only_passes_poison_on(&self, inst: InstId) -> bool {
        use {BinaryOp::*, CastOp::*};
        let Inst { op, flags, .. } = self.editor[inst];
        match op {
            _ if !flags.is_empty() => false,
            _ if let InstPattern::Binary(Shl | LShr | AShr, _, amount) =
                self.pattern(inst.into()) =>
            {
                let limit = self.literal(amount).zip(self.width_of(amount));
                limit.is_some_and(|(n, width)| n < width.into())
            }
            Op::Cast(op) => !matches!(op, FpToSi | FpToUi | BitCast | AddrSpaceCast),
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Select => true,
            _ => false,
        }
    }
}
