//! An instruction's operands by name, so that only this file knows their positions.
//!
//! Each `as_*` gives `None` for an instruction of another kind. The function must have passed the
//! verifier, which checks the number and the kinds of operands.

use super::{Access, BinaryOp, BlockId, CastOp, Function, InstId, IntPredicate, Op, Type, Value};

#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub pointer: Value,
    pub access: Access,
}

#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub value: Value,
    pub pointer: Value,
    pub access: Access,
}

#[derive(Clone, Copy, Debug)]
pub struct Gep<'a> {
    /// The type that the first index steps over.
    pub element: Type,
    pub base: Value,
    pub indices: &'a [Value],
}

#[derive(Clone, Copy, Debug)]
pub struct Binary {
    pub op: BinaryOp,
    pub left: Value,
    pub right: Value,
}

#[derive(Clone, Copy, Debug)]
pub struct Cast {
    pub op: CastOp,
    pub value: Value,
}

#[derive(Clone, Copy, Debug)]
pub struct ICmp {
    pub predicate: IntPredicate,
    pub left: Value,
    pub right: Value,
}

#[derive(Clone, Copy, Debug)]
pub struct Select {
    pub condition: Value,
    pub if_true: Value,
    pub if_false: Value,
}

#[derive(Clone, Copy, Debug)]
pub struct CondBr {
    pub condition: Value,
    pub if_true: BlockId,
    pub if_false: BlockId,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub value: Value,
    pub default: BlockId,
    pairs: &'a [Value],
}

impl Gep<'_> {
    pub fn has_constant_indices(self) -> bool {
        self.indices.iter().all(|index| index.is_const())
    }
}

impl CondBr {
    /// Where it leads if the condition is `outcome`.
    pub fn target(self, outcome: bool) -> BlockId {
        if outcome { self.if_true } else { self.if_false }
    }
}

impl<'a> Switch<'a> {
    /// Each case's constant, and where it leads.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (Value, BlockId)> + Clone + use<'a> {
        self.pairs.chunks_exact(2).map(|pair| (pair[0], block(pair[1])))
    }
}

#[inline]
fn block(operand: Value) -> BlockId {
    operand.as_block().expect("a branch leads to a block")
}

impl Op {
    /// Which operand is the address, for the operations that access memory through one.
    #[inline]
    pub fn pointer_position(self) -> Option<usize> {
        match self {
            Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => Some(0),
            Op::Store(_) => Some(1),
            _ => None,
        }
    }
}

impl Function {
    /// The address that a load, a store or an atomic instruction accesses.
    #[inline]
    pub fn accessed_pointer(&self, inst: InstId) -> Option<Value> {
        Some(self.operands(inst)[self[inst].op.pointer_position()?])
    }

    #[inline]
    pub fn as_load(&self, inst: InstId) -> Option<Load> {
        let Op::Load(access) = self[inst].op else { return None };
        Some(Load { pointer: self.operands(inst)[0], access })
    }

    #[inline]
    pub fn as_store(&self, inst: InstId) -> Option<Store> {
        let Op::Store(access) = self[inst].op else { return None };
        let operands = self.operands(inst);
        Some(Store { value: operands[0], pointer: operands[1], access })
    }

    #[inline]
    pub fn as_gep(&self, inst: InstId) -> Option<Gep<'_>> {
        let Op::Gep(element) = self[inst].op else { return None };
        let operands = self.operands(inst);
        Some(Gep { element, base: operands[0], indices: &operands[1..] })
    }

    #[inline]
    pub fn as_binary(&self, inst: InstId) -> Option<Binary> {
        let Op::Binary(op) = self[inst].op else { return None };
        let operands = self.operands(inst);
        Some(Binary { op, left: operands[0], right: operands[1] })
    }

    #[inline]
    pub fn as_cast(&self, inst: InstId) -> Option<Cast> {
        let Op::Cast(op) = self[inst].op else { return None };
        Some(Cast { op, value: self.operands(inst)[0] })
    }

    #[inline]
    pub fn as_icmp(&self, inst: InstId) -> Option<ICmp> {
        let Op::ICmp(predicate) = self[inst].op else { return None };
        let operands = self.operands(inst);
        Some(ICmp { predicate, left: operands[0], right: operands[1] })
    }

    #[inline]
    pub fn as_select(&self, inst: InstId) -> Option<Select> {
        let Op::Select = self[inst].op else { return None };
        let operands = self.operands(inst);
        Some(Select { condition: operands[0], if_true: operands[1], if_false: operands[2] })
    }

    /// The target of an unconditional branch.
    #[inline]
    pub fn as_br(&self, inst: InstId) -> Option<BlockId> {
        let Op::Br = self[inst].op else { return None };
        Some(block(self.operands(inst)[0]))
    }

    #[inline]
    pub fn as_cond_br(&self, inst: InstId) -> Option<CondBr> {
        let Op::CondBr = self[inst].op else { return None };
        let operands = self.operands(inst);
        let (if_true, if_false) = (block(operands[1]), block(operands[2]));
        Some(CondBr { condition: operands[0], if_true, if_false })
    }

    #[inline]
    pub fn as_switch(&self, inst: InstId) -> Option<Switch<'_>> {
        let Op::Switch = self[inst].op else { return None };
        let operands = self.operands(inst);
        Some(Switch { value: operands[0], default: block(operands[1]), pairs: &operands[2..] })
    }

    /// What a `ret` returns, unless that is nothing.
    #[inline]
    pub fn returned_value(&self, inst: InstId) -> Option<Value> {
        let Op::Ret = self[inst].op else { return None };
        self.operands(inst).first().copied()
    }

    /// Whether an instruction is an `alloca` of a constant size.
    #[inline]
    pub fn is_fixed_alloca(&self, inst: InstId) -> bool {
        self[inst].op.is_alloca() && self.operands(inst).iter().all(|count| count.is_const())
    }

    /// Whether some argument of a call is a `getelementptr`.
    pub fn passes_access_chain(&self, call: InstId) -> bool {
        let mut computed = self.arguments(call).iter().filter_map(|argument| argument.as_inst());
        computed.any(|argument| matches!(self[argument].op, Op::Gep(_)))
    }

    /// What a conditional branch or a switch tests.
    #[inline]
    pub fn tested_value(&self, terminator: InstId) -> Option<Value> {
        let is_test = matches!(self[terminator].op, Op::CondBr | Op::Switch);
        is_test.then(|| self.operands(terminator)[0])
    }
}
