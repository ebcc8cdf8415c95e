//! `getelementptr`.

use smallvec::SmallVec;

use super::{Rewriter, Rule, Shape, Step};
use crate::analysis::constant_offset;
use crate::ir::*;

/// A merged instruction has at most this many, so that a long chain stays linear.
const MAX_OPERANDS: usize = 8;

type Operands = SmallVec<[Value; MAX_OPERANDS]>;

impl Rewriter<'_> {
    /// The operand of a `bitcast`, or of a `getelementptr` that only changes a pointer's type.
    pub(super) fn same_bits(&self, value: Value) -> Option<Value> {
        if let Shape::Cast(CastOp::BitCast, x) = self.shape(value) {
            return Some(x);
        }
        let (_, operands) = self.as_gep(value)?;
        self.are_zero(&operands[1..]).then_some(operands[0])
    }

    /// The source type and operands of a `getelementptr` that gives one pointer.
    fn as_gep(&self, value: Value) -> Option<(Type, &[Value])> {
        let inst = value.as_inst()?;
        match self.editor[inst] {
            Inst { op: Op::Gep(source), ty, .. } if ty.is_pointer() => {
                Some((source, self.editor.operands(inst)))
            }
            _ => None,
        }
    }

    fn are_zero(&self, indices: &[Value]) -> bool {
        indices.iter().all(|&index| self.editor.as_int(index) == Some(0))
    }

    pub(super) fn gep(&mut self, source: Type) -> Step {
        let (&base, indices) = self.as_gep(self.inst.into())?.1.split_first()?;
        if self.are_zero(indices) && self.type_of(base) == self.ty {
            return self.replace(Rule::GepZero, base);
        }
        if !self.capabilities().has_physical_addresses() {
            // An access chain may only be continued by one that starts where it ends.
            let continues = self.editor.as_int(*indices.first()?) == Some(0);
            return if continues { self.merge_geps(source) } else { None };
        }
        if self.are_zero(indices)
            && let Shape::Cast(CastOp::BitCast, x) = self.shape(base)
        {
            return self.rewrite(Rule::GepOfBitCast, Op::Cast(CastOp::BitCast), &[x]);
        }
        let step = self.merge_geps(source);
        step.or_else(|| self.split_constant_offset(source))
    }

    /// `&p[i + c]` as `&(&p[i])[c]`, so that neighbouring accesses share `&p[i]`.
    fn split_constant_offset(&mut self, source: Type) -> Step {
        let operands = self.editor.operands(self.inst);
        let last = *operands[1..].last()?;
        self.is_single(last).then_some(())?;
        let (extension, sum) = match self.shape(last) {
            Shape::Cast(op @ (CastOp::SExt | CastOp::ZExt), sum) => (Some(op), sum),
            _ => (None, last),
        };
        let Shape::Binary(op @ (BinaryOp::Add | BinaryOp::Or), x, c) = self.shape(sum) else {
            return None;
        };
        let (c, width) = (self.editor.as_int(c)?, self.width_of(sum)?);
        self.is_single(sum).then_some(())?;
        let mut operands = Operands::from_slice(operands);
        let mut element = source;
        for &index in &operands[2..] {
            (!element.is_vector()).then_some(())?;
            element = element.member(self.editor.as_int(index).unwrap_or(0))?;
        }
        // An index is sign-extended to the width of an address, and the sum must commute with that.
        let address_width = self.state.target.layout.index_bits(self.ty.address_space()?);
        let is_unsigned = extension == Some(CastOp::ZExt);
        let no_wrap = if is_unsigned { Flags::NUW } else { Flags::NSW };
        let bits = self.known(x, width);
        let commutes = match op {
            BinaryOp::Or => bits.max() & c == 0,
            _ => width >= address_width || self.flags_of(sum).contains(no_wrap),
        };
        commutes.then_some(())?;
        let c = if is_unsigned { i64::try_from(c).ok()? } else { sign_extend(c, width) };
        let offset = self.index_constant(c)?;
        // Only then does `&p[i]` lie between `p` and the result.
        let is_between = c >= 0
            && width < address_width
            && (is_unsigned || bits.is_non_negative())
            && self.width_of(last)? <= address_width;
        let flags = if is_between { self.flags & Flags::INBOUNDS } else { Flags::empty() };
        *operands.last_mut()? = match extension {
            Some(op) => self.emit(Op::Cast(op), self.type_of(last), Flags::empty(), &[x]),
            None => x,
        };
        let inner = self.emit(Op::Gep(source), self.ty, flags, &operands);
        self.rewrite_with(Rule::GepSplit, Op::Gep(element), flags, &[inner, offset])
    }

    fn merge_geps(&mut self, source: Type) -> Step {
        let (&base, indices) = self.editor.operands(self.inst).split_first()?;
        let (inner_source, inner) = self.as_gep(base)?;
        // Merging would repeat the arithmetic on variable indices for each user.
        let is_constant = inner[1..].iter().all(|index| index.is_const());
        (is_constant || self.is_single(base)).then_some(())?;
        (inner.len() > 1 && !indices.is_empty() && inner.len() + indices.len() <= MAX_OPERANDS)
            .then_some(())?;
        let (inner, indices) = (Operands::from_slice(inner), Operands::from_slice(indices));
        let flags = self.flags & self.flags_of(base) & (Flags::INBOUNDS | Flags::NUW);
        if let Some(operands) = self.joined_indices(inner_source, &inner, source, &indices) {
            return self.rewrite_with(Rule::GepIndices, Op::Gep(inner_source), flags, &operands);
        }
        if self.ty.pointee().is_some() || !self.capabilities().has_physical_addresses() {
            return None;
        }
        let first = self.constant_offset(inner_source, &inner[1..])?;
        let offset =
            self.index_constant(first.checked_add(self.constant_offset(source, &indices)?)?)?;
        self.rewrite_with(Rule::GepOffsets, Op::Gep(Type::I8), flags, &[inner[0], offset])
    }

    /// The operands of one instruction on the inner source type that does the work of both.
    fn joined_indices(
        &mut self,
        inner_source: Type,
        inner: &[Value],
        source: Type,
        indices: &[Value],
    ) -> Option<Operands> {
        let (mut reached, mut is_element) = (inner_source, true);
        for &index in &inner[2..] {
            is_element = matches!(reached.kind(), TypeKind::Array { .. });
            reached = reached.member(self.editor.as_int(index).unwrap_or(0))?;
        }
        let (last, first) = (inner[inner.len() - 1], indices[0]);
        let mut operands = Operands::from_slice(inner);
        if reached != source {
            // An opaque pointer to an array also points at its first element.
            matches!(reached.kind(), TypeKind::Array { element, .. } if element == source)
                .then(|| operands.push(first))?;
        } else if !self.are_zero(&[first]) {
            let signed = |index| self.editor.as_const(index)?.as_signed();
            is_element.then_some(())?;
            operands[inner.len() - 1] = match self.are_zero(&[last]) {
                true => first,
                false => self.index_constant(signed(last)?.checked_add(signed(first)?)?)?,
            };
        }
        operands.extend_from_slice(&indices[1..]);
        Some(operands)
    }

    /// A constant of the pointer's index type, if it fits.
    fn index_constant(&mut self, index: i64) -> Option<Value> {
        let width = self.state.target.layout.index_bits(self.ty.address_space()?);
        let is_allowed =
            matches!(width, 16 | 32 | 64) && self.capabilities().allows_int_width(width);
        (is_allowed && sign_extend(index as u64, width) == index)
            .then(|| self.editor.int(Type::int(width), index))
    }

    fn constant_offset(&self, source: Type, indices: &[Value]) -> Option<i64> {
        let indices = indices.iter().map(|&index| self.editor.as_const(index)?.as_signed());
        constant_offset(&self.state.target.layout, source, self.ty, indices)
    }
}
