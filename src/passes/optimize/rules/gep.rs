//! `getelementptr`. The identities show it as C's `&p[i]`.

use smallvec::SmallVec;

use super::{InstPattern, Rewrite, Rewriter, Rule};
use crate::analysis::constant_offset;
use crate::ir::*;

/// A merged instruction has at most this many, so that a long chain stays linear.
const MAX_OPERANDS: usize = 8;

type Operands = SmallVec<[Value; MAX_OPERANDS]>;

/// A [`Gep`] with at least one index, which does not borrow the editor.
#[derive(Clone)]
struct OwnedGep {
    element: Type,
    base: Value,
    indices: Operands,
}

impl OwnedGep {
    fn of(gep: Gep) -> OwnedGep {
        OwnedGep { element: gep.element, base: gep.base, indices: gep.indices.into() }
    }

    fn operands(&self) -> Operands {
        std::iter::once(self.base).chain(self.indices.iter().copied()).collect()
    }
}

/// An index that is `term + constant`, or an extension of that.
struct SplitIndex {
    term: Value,
    extension: Option<CastOp>,
    constant: i64,
    /// Whether `&p[term]` is sure to lie between `p` and the whole address.
    lies_between: bool,
}

impl Rewriter<'_> {
    pub(super) fn gep(&mut self) -> Rewrite {
        let Gep { base, indices, .. } = self.scalar_gep(self.inst.into())?;
        let stays = self.are_zero(indices);
        // &p[0]  =>  p
        if stays && self.type_of(base) == self.ty {
            return self.replace(Rule::GepZero, base);
        }
        if !self.capabilities().has_physical_addresses() {
            // An access chain may only be continued by one that starts where it ends.
            let continues = self.editor.as_int(*indices.first()?) == Some(0);
            return if continues { self.merge_geps() } else { None };
        }
        // &(bitcast p)[0][0]  =>  bitcast p
        if stays && let InstPattern::Cast(CastOp::BitCast, p) = self.pattern(base) {
            return self.become_cast(Rule::GepOfBitCast, CastOp::BitCast, p);
        }
        self.merge_geps().or_else(|| self.split_constant_offset())
    }

    /// The operand of a `bitcast`, or of a `getelementptr` that only changes a pointer's type.
    pub(super) fn with_same_bits(&self, value: Value) -> Option<Value> {
        if let InstPattern::Cast(CastOp::BitCast, x) = self.pattern(value) {
            return Some(x);
        }
        let gep = self.scalar_gep(value)?;
        self.are_zero(gep.indices).then_some(gep.base)
    }

    /// A `getelementptr` that gives one pointer, and not a vector of them.
    #[inline]
    fn scalar_gep(&self, value: Value) -> Option<Gep<'_>> {
        let inst = value.as_inst()?;
        self.editor.as_gep(inst).filter(|_| self.editor[inst].ty.is_pointer())
    }

    fn are_zero(&self, indices: &[Value]) -> bool {
        indices.iter().all(|&index| self.editor.as_int(index) == Some(0))
    }

    /// The type whose member the last index picks; `None` if that index is the first, and steps
    /// over whole elements.
    fn innermost_container(&self, gep: &OwnedGep) -> Option<Type> {
        let (_, outer) = gep.indices[1..].split_last()?;
        outer.iter().try_fold(gep.element, |ty, &index| self.member_type(ty, index))
    }

    /// The type that the result points at.
    fn reached_type(&self, gep: &OwnedGep) -> Option<Type> {
        gep.indices[1..].iter().try_fold(gep.element, |ty, &index| self.member_type(ty, index))
    }

    /// Only a struct's index matters, and that is a constant.
    fn member_type(&self, whole: Type, index: Value) -> Option<Type> {
        whole.member(self.editor.as_int(index).unwrap_or(0))
    }

    /// `&p[x + C]  =>  &(&p[x])[C]`, so that neighbouring accesses share `&p[x]`
    fn split_constant_offset(&mut self) -> Rewrite {
        let last = *self.editor.as_gep(self.inst)?.indices.last()?;
        let split = self.split_index(last)?;
        let mut inner = OwnedGep::of(self.editor.as_gep(self.inst)?);
        // A vector's lanes need not lie as far apart as an array's elements.
        if self.innermost_container(&inner).is_some_and(Type::is_vector) {
            return None;
        }
        let element = self.reached_type(&inner)?;
        let offset = self.index_constant(split.constant)?;
        let flags = if split.lies_between { self.flags & Flags::INBOUNDS } else { Flags::empty() };
        *inner.indices.last_mut()? = match split.extension {
            Some(op) => self.emit(Op::Cast(op), self.type_of(last), Flags::empty(), &[split.term]),
            None => split.term,
        };
        let inner = self.emit(Op::Gep(inner.element), self.ty, flags, &inner.operands());
        self.rewrite_with(Rule::GepSplit, Op::Gep(element), flags, &[inner, offset])
    }

    /// The parts of an index that nothing else uses.
    #[inline]
    fn split_index(&mut self, index: Value) -> Option<SplitIndex> {
        let (extension, sum) = match self.pattern(index) {
            InstPattern::Cast(op @ (CastOp::SExt | CastOp::ZExt), sum) => (Some(op), sum),
            _ => (None, index),
        };
        let InstPattern::Binary(op @ (BinaryOp::Add | BinaryOp::Or), term, c) = self.pattern(sum)
        else {
            return None;
        };
        let c = self.editor.as_int(c)?;
        let width = self.width_of(sum)?;
        if !self.both_have_one_use(index, sum) {
            return None;
        }
        // An index is sign-extended to the width of an address, and the sum must commute with that.
        let address_width = self.layout().index_bits(self.ty.address_space()?);
        let is_unsigned = extension == Some(CastOp::ZExt);
        let no_wrap = if is_unsigned { Flags::NUW } else { Flags::NSW };
        let bits = self.known_bits(term, width);
        let commutes = match op {
            BinaryOp::Or => bits.max() & c == 0,
            _ if is_unsigned && bits.max().saturating_add(c) < low_bits(width) => true,
            _ => width >= address_width || self.flags_of(sum).contains(no_wrap),
        };
        if !commutes {
            return None;
        }
        let constant = if is_unsigned { i64::try_from(c).ok()? } else { sign_extend(c, width) };
        let lies_between = constant >= 0
            && width < address_width
            && (is_unsigned || bits.is_non_negative())
            && self.width_of(index)? <= address_width;
        Some(SplitIndex { term, extension, constant, lies_between })
    }

    /// A `getelementptr` on the result of another.
    fn merge_geps(&mut self) -> Rewrite {
        let outer = self.editor.as_gep(self.inst)?;
        let inner = self.scalar_gep(outer.base)?;
        // Merging would repeat the arithmetic on variable indices for each user.
        let is_cheap =
            inner.indices.iter().all(|index| index.is_const()) || self.has_one_use(outer.base);
        let is_short = 1 + inner.indices.len() + outer.indices.len() <= MAX_OPERANDS;
        if !is_cheap || !is_short || inner.indices.is_empty() || outer.indices.is_empty() {
            return None;
        }
        let inner_flags = self.flags_of(outer.base);
        let flags = self.flags & inner_flags & (Flags::INBOUNDS | Flags::NUW)
            | inner_flags & Flags::NON_UNIFORM;
        let inner = OwnedGep::of(inner);
        let outer = OwnedGep::of(outer);
        if let Some(joined) = self.joined_indices(&inner, &outer) {
            let op = Op::Gep(joined.element);
            return self.rewrite_with(Rule::GepIndices, op, flags, &joined.operands());
        }
        // &(&p[C])[D]  =>  p plus a number of bytes, where that takes no cast
        if self.ty.pointee().is_some() || !self.capabilities().has_physical_addresses() {
            return None;
        }
        let bytes = self.constant_offset(&inner)?.checked_add(self.constant_offset(&outer)?)?;
        let offset = self.index_constant(bytes)?;
        self.rewrite_with(Rule::GepOffsets, Op::Gep(Type::I8), flags, &[inner.base, offset])
    }

    /// One instruction on the inner one's type that does the work of both.
    fn joined_indices(&mut self, inner: &OwnedGep, outer: &OwnedGep) -> Option<OwnedGep> {
        let reached = self.reached_type(inner)?;
        let (&step, rest) = outer.indices.split_first()?;
        let mut joined = inner.clone();
        if reached != outer.element {
            // &(&p[x])[y]  =>  &p[x][y]: an opaque pointer to an array points at its first element
            match reached.kind() {
                TypeKind::Array { element, .. } if element == outer.element => {
                    joined.indices.push(step);
                }
                _ => return None,
            }
        } else if !self.are_zero(&[step]) {
            // &(&p[C])[D]  =>  &p[C + D], and &(&p[0])[x]  =>  &p[x]
            let is_array = |ty: Type| matches!(ty.kind(), TypeKind::Array { .. });
            if !self.innermost_container(inner).is_none_or(is_array) {
                return None;
            }
            let last = joined.indices.last_mut()?;
            *last = self.index_sum(*last, step)?;
        }
        // &(&p[x])[0].y  =>  &p[x].y
        joined.indices.extend_from_slice(rest);
        Some(joined)
    }

    /// The sum of two indices, if that takes no instruction.
    fn index_sum(&mut self, first: Value, second: Value) -> Option<Value> {
        if self.are_zero(&[first]) {
            return Some(second);
        }
        let signed = |index| self.editor.as_const(index)?.as_signed();
        self.index_constant(signed(first)?.checked_add(signed(second)?)?)
    }

    /// A constant of the pointer's index type, if it fits.
    fn index_constant(&mut self, index: i64) -> Option<Value> {
        let width = self.layout().index_bits(self.ty.address_space()?);
        let is_allowed =
            matches!(width, 16 | 32 | 64) && self.capabilities().allows_int_width(width);
        let fits = is_allowed && sign_extend(index as u64, width) == index;
        fits.then(|| self.editor.int(Type::int(width), index))
    }

    fn constant_offset(&self, gep: &OwnedGep) -> Option<i64> {
        let indices = gep.indices.iter().map(|&index| self.editor.as_const(index)?.as_signed());
        constant_offset(self.layout(), gep.element, self.ty, indices)
    }
}
