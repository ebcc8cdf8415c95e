//! `extractvalue` and `insertvalue`.

use smallvec::SmallVec;

use super::{Rewriter, Rule, Step};
use crate::ir::{Op, Value};

/// The most insertions that are looked through.
const MAX_CHAIN: usize = 32;

type Operands = SmallVec<[Value; 4]>;

impl Rewriter<'_> {
    fn operands_if(&self, op: Op, value: Value) -> Option<&[Value]> {
        let inst = value.as_inst().filter(|&inst| self.editor[inst].op == op)?;
        Some(self.editor.operands(inst))
    }

    pub(super) fn extract_value(&mut self) -> Step {
        let (&start, path) = self.editor.operands(self.inst).split_first()?;
        let (mut whole, mut path) = (start, path);
        for _ in 0..MAX_CHAIN {
            let Some([base, member, place @ ..]) = self.operands_if(Op::InsertValue, whole) else {
                break;
            };
            match path.strip_prefix(place) {
                Some([]) => return self.replace(Rule::ExtractInserted, *member),
                Some(rest) => (whole, path) = (*member, rest),
                None if place.starts_with(path) => break,
                None => whole = *base,
            }
        }
        (whole != start).then_some(())?;
        let operands: Operands = [whole].into_iter().chain(path.iter().copied()).collect();
        self.rewrite(Rule::ExtractPastInsert, Op::ExtractValue, &operands)
    }

    pub(super) fn insert_value(&mut self) -> Step {
        let &[base, member, ref place @ ..] = self.editor.operands(self.inst) else { return None };
        if self.is_poison(member) || self.extracted_from(member, place) == Some(base) {
            return self.replace(Rule::InsertNothing, base);
        }
        if let Some([older, _, overwritten @ ..]) = self.operands_if(Op::InsertValue, base)
            && overwritten.starts_with(place)
        {
            let operands: Operands =
                [*older, member].into_iter().chain(place.iter().copied()).collect();
            return self.rewrite(Rule::InsertOverwrites, Op::InsertValue, &operands);
        }
        let original =
            self.extracted_from(member, place).filter(|&x| self.type_of(x) == self.ty)?;
        self.is_copy_of(original).then(|| self.replace(Rule::Reassemble, original))?
    }

    /// The aggregate whose member at `place` the value is.
    fn extracted_from(&self, value: Value, place: &[Value]) -> Option<Value> {
        let (&whole, path) = self.operands_if(Op::ExtractValue, value)?.split_first()?;
        (path == place).then_some(whole)
    }

    /// Whether the chain of insertions puts each member of `original` back in its place.
    fn is_copy_of(&self, original: Value) -> bool {
        let Some(count) = self.ty.member_count().filter(|&n| n <= MAX_CHAIN as u64) else {
            return false;
        };
        let (mut whole, mut missing) = (self.inst.into(), (1u64 << count) - 1);
        for _ in 0..count {
            let Some(&[base, member, index]) = self.operands_if(Op::InsertValue, whole) else {
                return false;
            };
            match self.editor.as_int(index).filter(|&index| index < count) {
                Some(n) if self.extracted_from(member, &[index]) == Some(original) => {
                    missing &= !(1 << n)
                }
                _ => return false,
            }
            whole = base;
        }
        missing == 0
    }
}
