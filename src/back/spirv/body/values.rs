//! The ids of operands, constants among them.

use super::Body;
use crate::back::spirv::code::{Id, Word};
use crate::back::spirv::fragment::Item;
use crate::back::spirv::nulls;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::*;

/// A value that has been written, and its type in the IR.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub id: Id,
    pub ty: Type,
}

impl From<Term> for Word {
    #[inline]
    fn from(term: Term) -> Word {
        Word::Id(term.id)
    }
}

impl Body<'_> {
    /// An operand of the function. A constant is declared only once it is asked for here.
    #[inline]
    pub fn term(&mut self, value: Value) -> Result<Term> {
        let id = match value.kind() {
            ValueKind::Inst(inst) => self.inst_ids[inst],
            ValueKind::Param(index) => Id::local(index),
            ValueKind::Const(constant) => match self.const_ids[constant] {
                Some(known) => known,
                None => self.first_use_of(constant)?,
            },
            ValueKind::Block(block) => self.blocks.label(block),
        };
        Ok(Term { id, ty: self.function.type_of(value) })
    }

    /// The first `N` of some operands.
    pub fn terms<const N: usize>(&mut self, values: &[Value]) -> Result<[Term; N]> {
        let mut terms = [Term { id: Id::default(), ty: Type::VOID }; N];
        for (term, &value) in terms.iter_mut().zip(&values[..N]) {
            *term = self.term(value)?;
        }
        Ok(terms)
    }

    /// A constant that is made of numbers, nulls and undefined values.
    pub fn constant(&mut self, constant: Const) -> Term {
        Term { ty: constant.ty, id: self.item(Item::Const(constant)) }
    }

    /// An integer, or a vector with it in every lane.
    pub fn int(&mut self, ty: Type, value: i64) -> Term {
        self.constant(Const::int(ty, value))
    }

    fn first_use_of(&mut self, id: ConstId) -> Result<Id> {
        let constant = &self.function[id];
        let written = if is_computed(constant) {
            // The prologue dominates every use, and is one block.
            std::mem::swap(&mut self.fragment.code, &mut self.fragment.prologue);
            let computed = self.compute(constant);
            std::mem::swap(&mut self.fragment.code, &mut self.fragment.prologue);
            computed?.id
        } else if constant.is_undefined() && self.has_freeze() {
            self.constant(Const::zero(constant.ty)).id
        } else {
            // A function's constants differ from each other, so there is nothing to look up.
            self.new_hole(Item::Const(constant.clone()))
        };
        self.const_ids[id] = Some(written);
        Ok(written)
    }

    /// Writes a constant with instructions. `OpSpecConstantOp` could say most of them, but some
    /// consumers take no address there.
    fn compute(&mut self, constant: &Const) -> Result<Term> {
        let ty = constant.ty;
        if !is_computed(constant) {
            return Ok(self.constant(constant.clone()));
        }
        let expr = match &constant.kind {
            ConstKind::Global(name) => {
                return Ok(Term { id: self.item(Item::Variable(*name, ty)), ty });
            }
            ConstKind::Expr(expr) => expr,
            _ => return self.compute_aggregate(constant),
        };
        if let (Op::Cast(CastOp::BitCast), Some(name)) = (expr.op, expr.operands[0].as_global()) {
            return self.compute(&Const::global(ty, name));
        }
        let terms = expr.operands.iter().map(|operand| self.compute(operand));
        let terms = terms.collect::<Result<Vec<Term>>>()?;
        match (expr.op, &terms[..]) {
            (Op::Cast(op), &[value]) => self.cast(op, value, ty),
            (Op::Binary(op), &[left, right]) => Ok(self.binary(op, expr.flags, left, right)),
            (Op::ICmp(predicate), &[left, right]) => Ok(self.icmp(predicate, left, right)),
            (Op::FCmp(predicate), &[left, right]) => Ok(self.fcmp(predicate, left, right)),
            (Op::Select, &[condition, if_true, if_false]) if self.is_selectable(ty) => {
                Ok(self.select(condition, if_true, if_false))
            }
            (Op::Gep(element), [base, indices @ ..]) => {
                let numbers = expr.operands[1..].iter().map(Const::as_signed);
                self.gep(ty, expr.flags, element, *base, indices, numbers)
            }
            (op, _) => Err(Refusal::lacks(format_args!("constant `{}`", op.keyword()))),
        }
    }

    fn compute_aggregate(&mut self, constant: &Const) -> Result<Term> {
        let members = constant.children().iter().map(|member| self.compute(member));
        let members = members.collect::<Result<Vec<Term>>>()?;
        Ok(self.assemble(constant.ty, &members))
    }

    /// SPIR-V has neither poison nor `freeze`, but its consumers make their poison of `OpUndef` and
    /// of no-wrap flags. So a function that freezes anything is written without those.
    pub(super) fn has_freeze(&mut self) -> bool {
        let function = self.function;
        let search = || function.inst_ids().any(|inst| function[inst].op == Op::Freeze);
        *self.has_freeze.get_or_insert_with(search)
    }
}

/// Only linking knows which names are those of variables, so each address counts here.
fn is_computed(constant: &Const) -> bool {
    nulls::is_computed(constant, &|_| false)
}
