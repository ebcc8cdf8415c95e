//! `extractvalue` and `insertvalue`. The identities show them as `x.a` and `x{a = y}`.

use smallvec::SmallVec;

use super::{Rewrite, Rewriter, Rule};
use crate::ir::{Op, Value};

/// The most insertions that are looked through.
const MAX_CHAIN: usize = 32;
/// Likewise in a shader, where structs are passed and returned as values.
const MAX_SHADER_CHAIN: usize = 256;

type Operands = SmallVec<[Value; 4]>;

/// `whole.path`
struct MemberRead<'a> {
    whole: Value,
    path: &'a [Value],
}

/// `base{path = member}`
struct MemberWrite<'a> {
    base: Value,
    member: Value,
    path: &'a [Value],
}

impl Rewriter<'_> {
    pub(super) fn extract_value(&mut self) -> Rewrite {
        let MemberRead { whole: start, mut path } = self.member_read(self.inst.into())?;
        let mut whole = start;
        for _ in 0..if self.state.is_shader { MAX_SHADER_CHAIN } else { MAX_CHAIN } {
            let Some(write) = self.member_write(whole) else { break };
            match path.strip_prefix(write.path) {
                // x{a = y}.a  =>  y
                Some([]) => return self.replace(Rule::ExtractInserted, write.member),
                // x{a = y}.a.b  =>  y.b
                Some(rest) => {
                    whole = write.member;
                    path = rest;
                }
                // The write changes a part of what is read.
                None if write.path.starts_with(path) => break,
                // x{a = y}.b  =>  x.b
                None => whole = write.base,
            }
        }
        if whole == start {
            let path = Operands::from_slice(path);
            return if self.state.is_shader {
                self.member_of_shader_value(whole, &path)
            } else {
                None
            };
        }
        let operands: Operands = [whole].iter().chain(path).copied().collect();
        self.rewrite(Rule::ExtractPastInsert, Op::ExtractValue, &operands)
    }

    pub(super) fn insert_value(&mut self) -> Rewrite {
        let MemberWrite { base, member, path } = self.member_write(self.inst.into())?;
        let origin = self.extracted_from(member, path);
        // x{a = x.a} and x{a = poison}  =>  x
        if origin == Some(base) || self.is_poison(member) {
            return self.replace(Rule::InsertNothing, base);
        }
        // x{a = y}{a = z}  =>  x{a = z}
        if let Some(earlier) = self.member_write(base)
            && earlier.path.starts_with(path)
        {
            let operands: Operands = [earlier.base, member].iter().chain(path).copied().collect();
            return self.rewrite(Rule::InsertOverwrites, Op::InsertValue, &operands);
        }
        // x{a = y.a}{b = y.b}  =>  y, if those are all of its members
        let origin = origin?;
        if self.type_of(origin) == self.ty && self.is_copy_of(origin) {
            return self.replace(Rule::Reassemble, origin);
        }
        None
    }

    fn member_read(&self, value: Value) -> Option<MemberRead<'_>> {
        let &[whole, ref path @ ..] = self.operands_if(Op::ExtractValue, value)? else {
            return None;
        };
        Some(MemberRead { whole, path })
    }

    fn member_write(&self, value: Value) -> Option<MemberWrite<'_>> {
        let &[base, member, ref path @ ..] = self.operands_if(Op::InsertValue, value)? else {
            return None;
        };
        Some(MemberWrite { base, member, path })
    }

    fn operands_if(&self, op: Op, value: Value) -> Option<&[Value]> {
        let inst = value.as_inst().filter(|&inst| self.editor[inst].op == op)?;
        Some(self.editor.operands(inst))
    }

    /// The aggregate whose member at `path` the value is.
    fn extracted_from(&self, value: Value, path: &[Value]) -> Option<Value> {
        let read = self.member_read(value)?;
        (read.path == path).then_some(read.whole)
    }

    /// Whether the chain of insertions puts each member of `original` back in its place.
    fn is_copy_of(&self, original: Value) -> bool {
        let Some(count) = self.ty.member_count().filter(|&n| n <= MAX_CHAIN as u64) else {
            return false;
        };
        let mut whole = self.inst.into();
        // One bit for each member.
        let mut missing = (1u64 << count) - 1;
        for _ in 0..count {
            let Some(MemberWrite { base, member, path: &[index] }) = self.member_write(whole)
            else {
                return false;
            };
            match self.editor.as_int(index) {
                Some(n) if n < count && self.extracted_from(member, &[index]) == Some(original) => {
                    missing &= !(1 << n);
                }
                _ => return false,
            }
            whole = base;
        }
        missing == 0
    }
}
