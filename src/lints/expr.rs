//! Integer expressions of a function's parameters and the work-item's id, to be filled in later.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ir::fold::integer;
use crate::ir::*;

/// Arithmetic, a comparison or a change of width, on integers of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    pub op: Op,
    /// The widths of the operands and of the result.
    pub from: u32,
    pub to: u32,
}

impl Operation {
    pub fn of(function: &Function, inst: InstId) -> Option<Operation> {
        let Inst { op, ty, .. } = function[inst];
        matches!(
            op,
            Op::Binary(_) | Op::ICmp(_) | Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc)
        )
        .then_some(())?;
        let from = integer::width(function.type_of(function.operands(inst)[0]))?;
        Some(Operation { op, from, to: integer::width(ty)? })
    }

    /// A cast ignores `right`. `None` if the result is undefined.
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        let (left, right) = (left & low_bits(self.from), right & low_bits(self.from));
        match self.op {
            Op::Binary(op) => integer::binary(op, Type::int(self.to), left, right)?.as_int(),
            Op::ICmp(predicate) => Some(integer::compare(predicate, left, right, self.from).into()),
            Op::Cast(CastOp::SExt) => Some(sign_extend(left, self.from) as u64 & low_bits(self.to)),
            _ => Some(left & low_bits(self.to)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    /// Zero-extended.
    Int(u64),
    Param(u32),
    /// `get_local_id` of that dimension.
    LocalId(usize),
    /// With the number of nodes in it.
    Apply(#[serde(deserialize_with = "encoding::nested")] Arc<(Operation, Expr, Expr)>, u32),
}

impl Expr {
    /// `None` if it is undefined, or too large to be worth keeping.
    pub fn apply(operation: Operation, left: Expr, right: Expr) -> Option<Expr> {
        const MAX_NODES: u32 = 48;
        let size = |expr: &Expr| if let Expr::Apply(_, size) = expr { *size } else { 1 };
        match (operation.op, &left, &right) {
            (_, &Expr::Int(left), &Expr::Int(right)) => operation.apply(left, right).map(Expr::Int),
            (Op::Binary(BinaryOp::Add | BinaryOp::Sub), _, Expr::Int(0)) => Some(left),
            (Op::Binary(BinaryOp::Add), Expr::Int(0), _) => Some(right),
            _ => {
                let size = 1 + size(&left) + size(&right);
                (size <= MAX_NODES).then(|| Expr::Apply(Arc::new((operation, left, right)), size))
            }
        }
    }

    /// At 64 bits.
    pub fn binary(self, op: BinaryOp, right: Expr) -> Option<Expr> {
        Expr::apply(Operation { op: Op::Binary(op), from: 64, to: 64 }, self, right)
    }

    pub fn cast(self, op: CastOp, from: u32, to: u32) -> Option<Expr> {
        if from == to {
            return Some(self);
        }
        Expr::apply(Operation { op: Op::Cast(op), from, to }, self, Expr::Int(0))
    }

    pub fn signed(value: i64) -> Expr {
        Expr::Int(value as u64)
    }

    pub fn as_signed(&self) -> Option<i64> {
        if let Expr::Int(bits) = self { Some(*bits as i64) } else { None }
    }

    pub fn substitute(&self, param: &mut dyn FnMut(u32) -> Option<Expr>) -> Option<Expr> {
        match self {
            Expr::Int(_) | Expr::LocalId(_) => Some(self.clone()),
            Expr::Param(index) => param(*index),
            Expr::Apply(node, _) => {
                Expr::apply(node.0, node.1.substitute(param)?, node.2.substitute(param)?)
            }
        }
    }

    pub fn has_param(&self, test: &dyn Fn(u32) -> bool) -> bool {
        match self {
            Expr::Int(_) | Expr::LocalId(_) => false,
            Expr::Param(index) => test(*index),
            Expr::Apply(node, _) => node.1.has_param(test) || node.2.has_param(test),
        }
    }

    /// The value in one work-item, if no parameter has a part in it.
    pub fn in_work_item(&self, id: [u64; 3]) -> Option<u64> {
        match self {
            Expr::Int(bits) => Some(*bits),
            Expr::Param(_) => None,
            Expr::LocalId(dimension) => Some(id[*dimension]),
            Expr::Apply(node, _) => {
                node.0.apply(node.1.in_work_item(id)?, node.2.in_work_item(id)?)
            }
        }
    }

    pub fn evaluate(&self, param: &dyn Fn(u32) -> Option<u64>) -> Option<u64> {
        let result = self.substitute(&mut |index| param(index).map(Expr::Int));
        result?.as_signed().map(|bits| bits as u64)
    }
}
