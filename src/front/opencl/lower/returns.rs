//! Leaving a function. One that gives a value has a single `ret`, as from clang: the lints then see its
//! result as one value, and can tell a caller what it is.

use super::Lowerer;
use super::places::Place;
use crate::front::opencl::tree::{ExprId, TokenIndex};
use crate::front::opencl::types::{Layouts, Space, Ty};
use crate::ir::*;

/// A block that ends the function with a value. It has no terminator until all of those are known.
pub struct OpenReturn {
    block: BlockId,
    /// `None` where the body ends without `return`.
    value: Option<Value>,
    token: TokenIndex,
}

impl Lowerer<'_> {
    /// The function's result, after the lifetimes of its variables have ended.
    pub(super) fn return_value(&mut self, value: Option<ExprId>) {
        let (token, ty) = (self.token, self.result);
        let returned = match value {
            Some(value) if ty.is_aggregate() => {
                self.aggregate_into(value, self.result_place(ty));
                None
            }
            Some(value) if ty.is_void() => {
                self.discard(value);
                None
            }
            _ => value.map(|value| self.value(value)),
        };
        self.token = token;
        self.end_lifetimes(0);
        self.leave_with(returned);
    }

    pub(super) fn fall_off_end(&mut self) {
        self.leave_with(None);
    }

    fn result_place(&self, ty: Ty) -> Place {
        Place::variable(Value::param(0), ty.in_space(Space::Private), self.environment.align(ty))
    }

    fn leave_with(&mut self, value: Option<Value>) {
        if self.result.is_void() || self.result.is_aggregate() {
            self.end_with(Op::Ret, &[]);
        } else if let Some(block) = self.block.take() {
            self.open_returns.push(OpenReturn { block, value, token: self.token });
        }
    }

    /// Once the whole body has been lowered.
    pub(super) fn close_returns(&mut self) {
        let returns = std::mem::take(&mut self.open_returns);
        let result = match returns[..] {
            [] => return,
            [OpenReturn { block, value, token }] => {
                self.block = Some(block);
                self.token = token;
                value.unwrap_or_else(|| self.unwritten_result())
            }
            _ => self.joined_results(&returns),
        };
        self.end_with(Op::Ret, &[result]);
    }

    /// A read of the function's first variable, which nothing wrote. That is how the lints know a
    /// function that never returns a value.
    fn unwritten_result(&mut self) -> Value {
        let place = self.temporary(self.result);
        self.allocas.rotate_right(1);
        self.load(place)
    }

    fn joined_results(&mut self, returns: &[OpenReturn]) -> Value {
        let ty = self.environment.value_type(self.result);
        let closing_brace = self.token;
        let exit = self.editor.add_block();
        let mut operands = Vec::new();
        for &OpenReturn { block, value, token } in returns {
            self.block = Some(block);
            self.token = token;
            self.jump(exit);
            operands.extend([value.unwrap_or_else(|| self.undefined(ty)), block.into()]);
        }
        self.token = closing_brace;
        self.force_start(exit);
        self.emit(Op::Phi, ty, Flags::empty(), &operands).into()
    }
}
