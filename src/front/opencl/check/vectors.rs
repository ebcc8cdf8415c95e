//! Vectors: their operators, their literals and their components.

use super::Checker;
use super::expressions::Arguments;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Scalar, Ty};

/// What a comparison of such vectors gives.
pub fn mask_type(element: Scalar, lanes: u8) -> Ty {
    Ty::vector(Scalar::integer(element.bytes(), true), lanes)
}

/// The lanes that a component's name picks from so many. `None` if it is no such name.
fn named_lanes(name: &[u8], count: u8) -> Option<Vec<u8>> {
    // A vector of three counts as one of four here.
    let half = count.next_power_of_two() / 2;
    let by_letter = |letters: &[u8]| -> Option<Vec<u8>> {
        name.iter()
            .map(|letter| letters.iter().position(|it| it == letter).map(|lane| lane as u8))
            .collect()
    };
    let lanes = match name {
        b"lo" => return Some((0..half).collect()),
        b"hi" => return Some((half..2 * half).collect()),
        b"even" => return Some((0..half).map(|index| 2 * index).collect()),
        b"odd" => return Some((0..half).map(|index| 2 * index + 1).collect()),
        [b's' | b'S', digits @ ..] => {
            digits.iter().map(|&it| char::from(it).to_digit(16).map(|lane| lane as u8)).collect()
        }
        _ => by_letter(b"xyzw").or_else(|| by_letter(b"rgba")),
    };
    lanes.filter(|lanes| lanes.iter().all(|&lane| lane < count))
}

impl Checker<'_> {
    /// One operand is a vector, and the other a vector or a number.
    pub(super) fn vector_binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> ExprId {
        if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
            let ty = self.tree[left].ty;
            let [own, other] =
                [left, right].map(|it| self.tree[it].ty.lanes().map(|(_, lanes)| lanes));
            if own != other && other != Some(1) {
                return self.bad_operands(left, right, span, "");
            }
            let count = self.convert(right, ty);
            return self.push_binary(op, left, count, ty, span);
        }
        let (left, right) = match self.with_common_vector_type(left, right, span) {
            Ok(operands) => operands,
            Err(error) => return error,
        };
        let mut ty = self.tree[left].ty;
        if let Some((element, lanes)) = ty.lanes()
            && (op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or))
        {
            ty = mask_type(element, lanes);
        }
        self.push_binary(op, left, right, ty, span)
    }

    /// A scalar is widened, unless that could lose some of it. The error is an expression too.
    pub(super) fn with_common_vector_type(
        &mut self,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Result<(ExprId, ExprId), ExprId> {
        let (first, second) = (self.tree[left].ty, self.tree[right].ty);
        let (vector, other) = if first.is_vector() { (first, second) } else { (second, first) };
        let element = vector.lanes().map(|(element, _)| element);
        // `char` and `signed char` have one rank.
        let rank = |scalar| if scalar == Scalar::SChar { Scalar::Char } else { scalar };
        match other.scalar() {
            None if first.is(second) => Ok((left, right)),
            None => Err(self.bad_operands(
                left,
                right,
                span,
                ": vectors are never converted implicitly",
            )),
            Some(scalar) if Some(rank(scalar)) > element.map(rank) => Err(self.bad_operands(
                left,
                right,
                span,
                ": the scalar has a greater rank than the vector's elements",
            )),
            Some(_) => Ok((self.convert(left, vector), self.convert(right, vector))),
        }
    }

    /// Each lane is chosen by the top bit of the condition's.
    pub(super) fn vector_conditional(
        &mut self,
        condition: ExprId,
        if_true: ExprId,
        if_false: ExprId,
        span: Span,
    ) -> ExprId {
        let [test, first, second] =
            [condition, if_true, if_false].map(|it| self.tree[it].ty.lanes());
        let (Some((tested, lanes)), Some(first), Some(second)) = (test, first, second) else {
            return self.bad_operands(if_true, if_false, span, "");
        };
        let operands = match (first, second) {
            // These are not promoted.
            ((own, 1), (other, 1)) if own.max(other).element().is_some() => {
                let ty = Ty::vector(own.max(other), lanes);
                Ok((self.convert(if_true, ty), self.convert(if_false, ty)))
            }
            ((_, 1), (_, 1)) => Err(self.bad_operands(if_true, if_false, span, "")),
            _ => self.with_common_vector_type(if_true, if_false, span),
        };
        let (if_true, if_false) = match operands {
            Ok(operands) => operands,
            Err(error) => return error,
        };
        let ty = self.tree[if_true].ty;
        if ty.lanes().map(|(element, count)| (element.bytes(), count))
            != Some((tested.bytes(), lanes))
        {
            let test = self.tree[condition].ty.quoted();
            let text = format!(
                "the condition {test} needs as many components as {}, and of the same size",
                ty.quoted()
            );
            return self.error(self.tree[condition].span, text);
        }
        let is_constant =
            [condition, if_true, if_false].iter().all(|&it| self.tree[it].is_constant);
        self.push(ExprKind::Conditional(condition, if_true, if_false), ty, span, is_constant)
    }

    /// From scalars and vectors that together have its lanes.
    pub(super) fn vector_literal(&mut self, ty: Ty, parts: &[ExprId], span: Span) -> ExprId {
        let Some((element, lanes)) = ty.lanes() else { return self.poison(span) };

        let mut converted = Arguments::new();
        let mut given = 0;
        for &part in parts {
            let part = self.value(part);
            let (own, count) = self.tree[part].ty.lanes().unwrap_or((element, 1));
            let is_run = count > 1 && own == element;
            let part = if is_run {
                part
            } else {
                self.converted_as_if_assigned(part, element.into(), "initialise")
            };
            if self.tree[part].ty.is_error() {
                return self.poison(span);
            }
            converted.push(part);
            given += usize::from(count);
        }
        if given != usize::from(lanes) {
            return self.error(
                span,
                format!(
                    "{} has {lanes} components, but {given} are given",
                    ty.unqualified().quoted()
                ),
            );
        }
        let is_constant = converted.iter().all(|&part| self.tree[part].is_constant);
        let list = self.push_list(&converted);
        self.push(ExprKind::Vector(list), ty.unqualified(), span, is_constant)
    }

    /// The name of the components is the span's main token.
    pub(super) fn components(
        &mut self,
        base: ExprId,
        element: Scalar,
        count: u8,
        span: Span,
    ) -> ExprId {
        let (name, whole) = (self.token_at(span.main).name, self.tree[base].ty);
        let Some(lanes) = named_lanes(name.bytes(), count)
            .filter(|it| it.len() == 1 || Ty::is_lane_count(it.len() as u64))
        else {
            return self.error(
                Span::of(span.main),
                format!("{} has no components `{name}`", whole.unqualified().quoted()),
            );
        };
        if lanes.iter().any(|&lane| lane >= 16) {
            self.unsupported(span.main, "names for components past the sixteenth");
            return self.poison(span);
        }
        let packed = lanes.iter().rev().fold(0, |later, &lane| later << 4 | u64::from(lane));
        let has_repeat = lanes.iter().fold(0u16, |seen, lane| seen | 1 << lane).count_ones()
            as usize
            != lanes.len();
        let ty = Ty::vector(element, lanes.len() as u8);
        if self.tree[base].is_lvalue && !has_repeat {
            return self.push_lvalue(
                ExprKind::Lanes(base, packed),
                ty.qualified_like(whole),
                span,
                false,
            );
        }
        let base = self.value(base);
        self.push(ExprKind::Lanes(base, packed), ty, span, self.tree[base].is_constant)
    }
}
