//! Integer expressions of a function's parameters and the work-item's id, to be filled in later.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ir::fold::integer;
use crate::ir::*;

/// A larger expression is not worth keeping.
const MAX_NODES: u32 = 48;

/// Arithmetic, a comparison or a change of width, on integers of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operation {
    op: Op,
    operand_width: u32,
    result_width: u32,
}

impl Operation {
    pub fn of(function: &Function, inst: InstId) -> Option<Operation> {
        let Inst { op, ty, .. } = function[inst];
        let (Op::Binary(_) | Op::ICmp(_) | Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc)) =
            op
        else {
            return None;
        };
        let operand_width = integer::width(function.type_of(*function.operands(inst).first()?))?;
        Some(Operation { op, operand_width, result_width: integer::width(ty)? })
    }

    /// A cast ignores `right`. `None` if the result is undefined.
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        let Operation { op, operand_width, result_width } = self;
        let (left, right) = (left & low_bits(operand_width), right & low_bits(operand_width));
        match op {
            Op::Binary(op) => integer::binary(op, Type::int(result_width), left, right)?.as_int(),
            Op::ICmp(test) => Some(integer::compare(test, left, right, operand_width).into()),
            Op::Cast(CastOp::SExt) => {
                Some(sign_extend(left, operand_width) as u64 & low_bits(result_width))
            }
            _ => Some(left & low_bits(result_width)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    /// Zero-extended.
    Int(u64),
    Param(u32),
    /// `get_local_id` of that dimension.
    LocalId(usize),
    Apply(#[serde(deserialize_with = "encoding::nested")] Arc<Application>),
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Application {
    operation: Operation,
    left: Expr,
    right: Expr,
    nodes: u32,
}

/// The constructors fold constants, and give `None` for what is undefined or too large.
impl Expr {
    pub fn signed(value: i64) -> Expr {
        Expr::Int(value as u64)
    }

    pub fn apply(operation: Operation, left: Expr, right: Expr) -> Option<Expr> {
        match (operation.op, &left, &right) {
            (_, &Expr::Int(left), &Expr::Int(right)) => operation.apply(left, right).map(Expr::Int),
            // x + 0 = x - 0 = x
            (Op::Binary(BinaryOp::Add | BinaryOp::Sub), _, Expr::Int(0)) => Some(left),
            // 0 + x = x
            (Op::Binary(BinaryOp::Add), Expr::Int(0), _) => Some(right),
            _ => {
                let nodes = 1 + left.nodes() + right.nodes();
                let application = Application { operation, left, right, nodes };
                (nodes <= MAX_NODES).then(|| Expr::Apply(Arc::new(application)))
            }
        }
    }

    /// At 64 bits.
    pub fn binary(self, op: BinaryOp, right: Expr) -> Option<Expr> {
        let operation = Operation { op: Op::Binary(op), operand_width: 64, result_width: 64 };
        Expr::apply(operation, self, right)
    }

    pub fn compare(self, predicate: IntPredicate, right: Expr, width: u32) -> Option<Expr> {
        let operation =
            Operation { op: Op::ICmp(predicate), operand_width: width, result_width: 1 };
        Expr::apply(operation, self, right)
    }

    pub fn cast(self, op: CastOp, from: u32, to: u32) -> Option<Expr> {
        if from == to {
            return Some(self);
        }
        let operation = Operation { op: Op::Cast(op), operand_width: from, result_width: to };
        Expr::apply(operation, self, Expr::Int(0))
    }

    /// With each parameter replaced.
    pub fn substitute(&self, param: &dyn Fn(u32) -> Option<Expr>) -> Option<Expr> {
        match self {
            Expr::Int(_) | Expr::LocalId(_) => Some(self.clone()),
            Expr::Param(index) => param(*index),
            Expr::Apply(it) => {
                Expr::apply(it.operation, it.left.substitute(param)?, it.right.substitute(param)?)
            }
        }
    }
}

impl Expr {
    pub fn nodes(&self) -> u32 {
        if let Expr::Apply(application) = self { application.nodes } else { 1 }
    }

    pub fn as_signed(&self) -> Option<i64> {
        if let Expr::Int(bits) = self { Some(*bits as i64) } else { None }
    }

    /// Whether `test` accepts one of the parameters in it.
    pub fn has_param(&self, test: &dyn Fn(u32) -> bool) -> bool {
        match self {
            Expr::Int(_) | Expr::LocalId(_) => false,
            Expr::Param(index) => test(*index),
            Expr::Apply(it) => it.left.has_param(test) || it.right.has_param(test),
        }
    }

    /// The value for those arguments, if the id has no part in it.
    pub fn evaluate(&self, param: &dyn Fn(u32) -> Option<u64>) -> Option<u64> {
        match self.substitute(&|index| param(index).map(Expr::Int))? {
            Expr::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value in one work-item, if no parameter has a part in it.
    pub fn in_work_item(&self, id: [u64; 3]) -> Option<u64> {
        match self {
            Expr::Int(bits) => Some(*bits),
            Expr::Param(_) => None,
            Expr::LocalId(dimension) => Some(id[*dimension]),
            Expr::Apply(it) => {
                it.operation.apply(it.left.in_work_item(id)?, it.right.in_work_item(id)?)
            }
        }
    }
}
