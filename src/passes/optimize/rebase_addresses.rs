//! Straight-line strength reduction of addresses: one that is a constant away from an earlier one in
//! its block is computed from that.
//!
//! ```text
//! a[(z * 512 + y) * 2]; a[((z + 1) * 512 + y) * 2]    =>    p = &a[(z * 512 + y) * 2]; p[0]; p[1024]
//! ```
//!
//! The offset then becomes a part of the access, and `simplify` can tell that two accesses are the same
//! or apart. Each address is taken apart into a sum of multiples, through an extension only as far as
//! `nsw` or `nuw` allow. The earlier address was accessed, so it is not poison and its flags held. No
//! access moves, so convergent code is safe.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::is_simple_access;
use super::{PassState, dce, is_kernel_code};
use crate::analysis::{Addresses, Step, gep_steps};
use crate::ir::*;
use crate::passes::Context;

/// How many instructions of one address are taken apart.
const MAX_STEPS: u32 = 24;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !is_kernel_code(function) || !context.target().capabilities.has_physical_addresses() {
        return None;
    }
    PassState::run(function, context, |pass| {
        let mut addresses = Addresses::default();
        for block in pass.editor.block_ids() {
            rebase_in_block(pass, &mut addresses, block);
        }
        if pass.has_changed() {
            pass.editor.flush();
            dce::sweep(pass);
        }
    })
}

/// The first access of its block with some variable part.
#[derive(Clone, Copy)]
struct Basis {
    pointer: Value,
    constant: i64,
}

fn rebase_in_block(pass: &mut PassState, addresses: &mut Addresses, block: BlockId) {
    let accesses: Vec<InstId> =
        pass.code(block).filter(|&it| is_simple_access(&pass.editor[it])).collect();
    let mut bases = FxHashMap::<VariablePart, Basis>::default();
    for access in accesses {
        let editor = &mut pass.editor;
        let position = editor[access].op.pointer_position().expect("it is a load or a store");
        let pointer = editor.operands(access)[position];
        let Some(LinearAddress { variable, constant }) =
            LinearAddress::of(editor, pass.layout, pointer)
        else {
            continue;
        };
        let basis = *bases.entry(variable).or_insert(Basis { pointer, constant });
        let [own, earlier] =
            [pointer, basis.pointer].map(|it| addresses.get(editor, pass.layout, it));
        let Ok(distance) = i32::try_from(constant.wrapping_sub(basis.constant)) else { continue };
        if own.is_comparable(&earlier) {
            continue;
        }
        let ty = editor.type_of(pointer);
        let index_type = Type::int(pass.layout.index_bits(ty.address_space().unwrap_or(0)));
        let mut builder = editor.before(access);
        let bytes = builder.cast(CastOp::BitCast, basis.pointer, ty.repoint(Type::I8));
        let distance = builder.int(index_type, distance.into());
        let moved = builder.inst(Op::Gep(Type::I8), ty.repoint(Type::I8), &[bytes, distance]);
        editor.operands_mut(access)[position] = builder.cast(CastOp::BitCast, moved.into(), ty);
    }
}

/// How an integer comes to have the width of an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Widening {
    None,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Term {
    value: Value,
    widening: Widening,
    factor: i64,
}

#[derive(PartialEq, Eq, Hash)]
struct VariablePart {
    root: Value,
    /// Sorted.
    terms: SmallVec<[Term; 4]>,
}

/// A pointer plus multiples of integers plus a constant, in bytes.
struct LinearAddress {
    variable: VariablePart,
    constant: i64,
}

impl LinearAddress {
    /// `None` for one without a variable index.
    fn of(function: &Function, layout: &DataLayout, mut pointer: Value) -> Option<LinearAddress> {
        let index_bits = layout.index_bits(function.type_of(pointer).address_space()?);
        let mut sum = Sum { function, terms: SmallVec::new(), constant: 0, steps_left: MAX_STEPS };
        while let Some(gep) = pointer.as_inst().and_then(|inst| function.as_gep(inst)) {
            sum.steps_left = sum.steps_left.checked_sub(1)?;
            let constants = gep.indices.iter().map(|&index| function.as_const(index)?.as_signed());
            for (step, &index) in gep_steps(layout, gep.element, constants).zip(gep.indices) {
                let width =
                    function.type_of(index).int_width().filter(|&it| it <= index_bits.min(64))?;
                let widening = if width < index_bits { Widening::Signed } else { Widening::None };
                match step? {
                    Step::Field { offset } => {
                        sum.constant = sum.constant.wrapping_add(offset as i64)
                    }
                    Step::Element { size } => {
                        sum.add(Term { value: index, widening, factor: size as i64 })
                    }
                }
            }
            pointer = gep.base;
        }
        let Sum { mut terms, constant, .. } = sum;
        terms.sort_unstable();
        let is_wanted = !terms.is_empty() && matches!(index_bits, 32 | 64);
        is_wanted
            .then_some(LinearAddress { variable: VariablePart { root: pointer, terms }, constant })
    }
}

struct Sum<'f> {
    function: &'f Function,
    terms: SmallVec<[Term; 4]>,
    constant: i64,
    steps_left: u32,
}

impl Sum<'_> {
    fn add(&mut self, term: Term) {
        if let Some(number) = self.number(term) {
            self.constant = self.constant.wrapping_add(number.wrapping_mul(term.factor));
            return;
        }
        let parts = self.parts_of(term).filter(|_| self.steps_left > 0);
        let Some(parts) = parts else { return self.terms.push(term) };
        self.steps_left -= 1;
        for part in parts {
            self.add(part);
        }
    }

    /// A term's value without its factor, if that is a constant.
    fn number(&self, term: Term) -> Option<i64> {
        let constant = self.function.as_const(term.value)?;
        match term.widening {
            Widening::Unsigned => constant.as_int().map(u64::cast_signed),
            _ => constant.as_signed(),
        }
    }

    /// Terms that add up to this one.
    fn parts_of(&self, term: Term) -> Option<SmallVec<[Term; 2]>> {
        let inst = term.value.as_inst()?;
        let times = |value, by: i64| Term { value, factor: term.factor.wrapping_mul(by), ..term };
        if let Some(Cast { op, value }) = self.function.as_cast(inst) {
            let widening = match op {
                CastOp::SExt if term.widening != Widening::Unsigned => Widening::Signed,
                CastOp::ZExt => Widening::Unsigned,
                _ => return None,
            };
            return Some([Term { value, widening, ..term }].into_iter().collect());
        }
        let Binary { op, left, right } = self.function.as_binary(inst)?;
        let needed = match (op, term.widening) {
            (BinaryOp::Or, _) => Flags::DISJOINT,
            (_, Widening::None) => Flags::empty(),
            (_, Widening::Signed) => Flags::NSW,
            (_, Widening::Unsigned) => Flags::NUW,
        };
        if !self.function[inst].flags.contains(needed) {
            return None;
        }
        let width = i64::from(self.function[inst].ty.int_width()?);
        let parts: &[Term] = match (op, self.number(Term { value: right, ..term })) {
            (BinaryOp::Add | BinaryOp::Or, _) => &[times(left, 1), times(right, 1)],
            (BinaryOp::Sub, _) => &[times(left, 1), times(right, -1)],
            (BinaryOp::Mul, Some(factor)) => &[times(left, factor)],
            (BinaryOp::Shl, Some(amount)) if (0..width).contains(&amount) => {
                &[times(left, 1 << amount)]
            }
            _ => return None,
        };
        Some(parts.into())
    }
}
