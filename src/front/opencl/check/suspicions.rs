//! Warnings of code that is valid, and likely a slip. None is given where clang gives none.

use super::Checker;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::{Keyword, Kind};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::Qualifiers;

impl Checker<'_> {
    /// What an expression is, unless brackets or a cast show that it is meant.
    fn bare_kind(&self, id: ExprId) -> Option<ExprKind> {
        let Expr { kind, span, .. } = self.tree[id];
        (self.token_at(span.first).kind != Kind::OpenParen).then_some(kind)
    }

    /// `if (a = b)`
    #[inline]
    pub(super) fn suspect_condition(&mut self, condition: ExprId) {
        let Expr { kind, span, .. } = self.tree[condition];
        if matches!(kind, ExprKind::Assign(..))
            && self.bare_kind(condition).is_some()
            && self.token_at(span.main).kind == Kind::Assign
        {
            let text = "this condition assigns; write `==`, or put it in another pair of brackets";
            self.warn(Warning::Parentheses, Span::of(span.main), text);
        }
    }

    /// `a & b == c` and `a << b + c`
    #[inline]
    pub(super) fn suspect_precedence(
        &mut self,
        op: BinaryOp,
        operands: [ExprId; 2],
        at: TokenIndex,
    ) {
        use BinaryOp::*;
        if !matches!(op, BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight) {
            return;
        }
        let inner = operands.map(|it| match self.tree[it].kind {
            ExprKind::Binary(inner, ..) if self.bare_kind(it).is_some() => Some(inner),
            _ => None,
        });
        let is_comparison = inner.map(|it| it.is_some_and(BinaryOp::is_comparison));
        let is_bitwise = |it: &Option<BinaryOp>| matches!(it, Some(BitAnd | BitOr | BitXor));
        let (warning, other) = match op {
            ShiftLeft | ShiftRight if inner.contains(&Some(Add)) => {
                (Warning::ShiftParentheses, "`+`")
            }
            ShiftLeft | ShiftRight if inner.contains(&Some(Subtract)) => {
                (Warning::ShiftParentheses, "`-`")
            }
            ShiftLeft | ShiftRight => return,
            // A chain of comparisons is an `||` or an `&&` without branches.
            _ if is_comparison[0] != is_comparison[1] && !inner.iter().any(is_bitwise) => {
                (Warning::Parentheses, "the comparison")
            }
            _ => return,
        };
        let operator = self.token_at(at).describe();
        let text = format!("{other} binds more tightly than this {operator}; add brackets");
        self.warn(warning, Span::of(at), text);
    }

    /// `a == b;`, after its `;`.
    #[inline]
    pub(super) fn suspect_statement(&mut self, expression: ExprId) {
        let Expr { kind, ty, span, .. } = self.tree[expression];
        let (warning, text) = match kind {
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => return,
            ExprKind::Binary(op, ..) if op.is_comparison() => {
                (Warning::UnusedComparison, "the result of this comparison is not used")
            }
            ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Local(_) => {
                (Warning::UnusedValue, "this value is not used")
            }
            _ => return,
        };
        let is_result_of_block =
            self.token.kind == Kind::CloseBrace && self.next_token().kind == Kind::CloseParen;
        let is_from_macro =
            [span.main, self.previous()].map(|it| self.token_at(it).expansion) != [0, 0];
        if !is_result_of_block && !is_from_macro && !ty.qualifiers.contains(Qualifiers::VOLATILE) {
            self.warn(warning, span, text);
        }
    }

    /// `if (a);` and `for (...); {`, after the `)`.
    #[inline]
    pub(super) fn suspect_empty_body(&mut self, is_loop: bool) {
        if self.token.kind != Kind::Semicolon {
            return;
        }
        let (bracket, next) = (self.token_at(self.previous()), self.next_token());
        // Anything else may be a macro that has expanded to nothing.
        let is_adjacent = (bracket.expansion, self.token.expansion) == (0, 0)
            && bracket.kind == Kind::CloseParen
            && self.token.loc == bracket.loc + 1;
        let is_odd =
            if is_loop { next.kind == Kind::OpenBrace } else { next.keyword != Keyword::Else };
        if is_adjacent && is_odd {
            self.warn(Warning::EmptyBody, Span::of(self.position), "this `;` is the whole body");
        }
    }
}
