//! Work-group collectives, through a fixed amount of local memory.
//!
//! A group of any size is cut into at most [`SLOTS`] runs of neighbours. The members of a run take
//! turns to fold their values into its slot, and then each work-item folds the slots that it needs.
//! Every loop runs as often in all work-items, and no barrier stands under a test of an id. So all
//! work-items reach each barrier, provided that they all reached the collective.

use super::super::calls::{Lowered, wrong_signature};
use super::emit::{Emitter, Extremum};
use crate::builtins::ordering::LOCAL_FENCE;
use crate::builtins::{Builtin, Element, Extent, Operation, Space};
use crate::ir::fold::FloatFormat;
use crate::ir::*;

/// A group of 1024 then has as many turns as slots.
const SLOTS: i64 = 32;

pub fn scratch_type(target: &Target) -> Type {
    target.pointer(Type::I64, Space::Local as u32)
}

/// The scratch memory of a kernel, and a pointer to its start. Runtimes such as PoCL take a local
/// variable for a kernel's own only if it is named as clang would, and is used in that kernel.
pub fn scratch_variable(kernel: Symbol, target: &Target) -> (Variable, Const) {
    let mut placement = Placement::external(Space::Local as u32);
    placement.linkage = Linkage::Internal;
    placement.properties.push(Property::Align(Align::new(8)));
    let name = Symbol::new(&format!("{}.collectives", kernel.as_str().replace(CONTENT_MARK, "_")));
    let ty = Type::array(Type::I64, SLOTS as u64);
    let mut start = Const::global(target.pointer(ty, Space::Local as u32), name);
    if target.typed_pointers {
        start = Const::expr(
            scratch_type(target),
            Op::Cast(CastOp::BitCast),
            Flags::empty(),
            vec![start],
        );
    }
    let variable = Variable {
        name,
        kind: VariableKind::Global,
        placement,
        externally_initialized: false,
        ty,
        value: Some(Const::undef(ty)),
        attributes: Attributes::NONE,
        attachments: Vec::new(),
    };
    (variable, start)
}

/// The value that stands for a call of a `work_group_*` function.
pub fn lower(out: &mut Emitter, builtin: Builtin, scratch: Value) -> Lowered<Value> {
    let arguments = out.arguments();
    let ty = out.result_type();
    let is_own_type = builtin.element().map(Element::ty) == Some(ty);
    let mistyped = |out: &Emitter, expected| Err(wrong_signature(out.editor, out.inst, expected));
    let (mut value, ids) = match arguments.split_first() {
        Some((&value, ids)) if is_own_type && out.type_of(value) == ty => (value, ids),
        _ => return mistyped(out, "a number, and returns its type"),
    };
    if builtin.operation() == Operation::GroupBroadcast {
        let are_sizes = ids.iter().all(|&id| out.type_of(id) == out.size_type());
        if !are_sizes || !(1..=3).contains(&ids.len()) {
            return mistyped(out, "a number and up to three ids");
        }
        return broadcast(out, value, ids, scratch);
    }
    let Some(operator) = Operator::of(builtin, ty).filter(|_| ids.is_empty()) else {
        return mistyped(out, "a number, and returns its type");
    };
    if let Operator::Logical(_) = operator {
        let truth = out.is_nonzero(value);
        value = out.cast(CastOp::ZExt, truth, ty);
    }
    let extent = builtin.extent().unwrap_or(Extent::Reduce);
    let identity = out.editor.constant(operator.identity(extent, ty));
    Scan { operator, identity, extent, scratch }.emit(out, value)
}

/// How a collective combines two values.
#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOp),
    /// On values that have been made 0 or 1.
    Logical(BinaryOp),
    Extreme(Extremum),
}

impl Operator {
    fn of(builtin: Builtin, ty: Type) -> Option<Operator> {
        use Operation::*;
        let is_signed = builtin.element().is_some_and(Element::is_signed);
        Some(match builtin.operation() {
            GroupAdd if ty.is_float() => Operator::Binary(BinaryOp::FAdd),
            GroupMul if ty.is_float() => Operator::Binary(BinaryOp::FMul),
            GroupAdd => Operator::Binary(BinaryOp::Add),
            GroupMul => Operator::Binary(BinaryOp::Mul),
            GroupAnd => Operator::Binary(BinaryOp::And),
            GroupOr => Operator::Binary(BinaryOp::Or),
            GroupXor => Operator::Binary(BinaryOp::Xor),
            GroupAll | GroupLogicalAnd => Operator::Logical(BinaryOp::And),
            GroupAny | GroupLogicalOr => Operator::Logical(BinaryOp::Or),
            GroupLogicalXor => Operator::Logical(BinaryOp::Xor),
            GroupMin => Operator::Extreme(Extremum { is_max: false, is_signed }),
            GroupMax => Operator::Extreme(Extremum { is_max: true, is_signed }),
            _ => return None,
        })
    }

    fn apply(self, out: &mut Emitter, left: Value, right: Value) -> Value {
        match self {
            Operator::Binary(op) | Operator::Logical(op) => out.binary(op, left, right),
            Operator::Extreme(which) => out.extreme(which, left, right),
        }
    }

    /// What combining no values gives.
    fn identity(self, extent: Extent, ty: Type) -> Const {
        if let Some(format) = FloatFormat::of(ty) {
            return Const::float(ty, self.float_identity(extent, format));
        }
        let greatest_signed = (low_bits(ty.int_width().unwrap_or(64)) >> 1) as i64;
        let value = match self {
            Operator::Extreme(Extremum { is_max: true, is_signed: true }) => !greatest_signed,
            Operator::Extreme(Extremum { is_max: false, is_signed: true }) => greatest_signed,
            Operator::Extreme(Extremum { is_max: false, .. }) | Operator::Binary(BinaryOp::And) => {
                -1
            }
            Operator::Binary(BinaryOp::Mul) | Operator::Logical(BinaryOp::And) => 1,
            _ => 0,
        };
        Const::int(ty, value)
    }

    fn float_identity(self, extent: Extent, format: FloatFormat) -> u64 {
        let infinity = format.sign() - (1 << (format.precision - 1));
        match self {
            Operator::Extreme(Extremum { is_max: true, .. }) => format.sign() | infinity,
            Operator::Extreme(_) => infinity,
            Operator::Binary(BinaryOp::FMul) => format.one(),
            // Only -0 leaves every number as it is, but the first of an exclusive scan is +0.
            _ if extent == Extent::ExclusiveScan => 0,
            _ => format.sign(),
        }
    }
}

/// A work-item's place among the runs.
struct Runs {
    /// The index of its own run, and of the last.
    own: Value,
    last: Value,
    /// Its position within its run, and the last position in any.
    own_turn: Value,
    last_turn: Value,
}

impl Runs {
    fn emit(out: &mut Emitter) -> Lowered<Runs> {
        use BinaryOp::*;
        let ids = out.query_all(Operation::LocalId)?;
        let sizes = out.query_all(Operation::LocalSize)?;
        let id = out.linear(&ids, sizes);
        let area = out.binary(Mul, sizes[0], sizes[1]);
        let count = out.binary(Mul, area, sizes[2]);
        let last_id = out.binary_with(Sub, count, 1);
        let last_turn = out.binary_with(UDiv, last_id, SLOTS);
        let length = out.binary_with(Add, last_turn, 1);
        let own = out.binary(UDiv, id, length);
        let own_turn = out.binary(URem, id, length);
        let last = out.binary(UDiv, last_id, length);
        Ok(Runs { own, last, own_turn, last_turn })
    }
}

/// A reduction or a scan.
struct Scan {
    operator: Operator,
    identity: Value,
    extent: Extent,
    scratch: Value,
}

impl Scan {
    fn emit(&self, out: &mut Emitter, value: Value) -> Lowered<Value> {
        let runs = Runs::emit(out)?;
        let within_run = self.fill_slots(out, &runs, value)?;
        let of_runs = self.combine_slots(out, &runs)?;
        // The next collective must not write a slot that someone has yet to read.
        out.synchronize(Operation::Barrier, LOCAL_FENCE)?;
        if self.extent == Extent::Reduce {
            return Ok(of_runs);
        }
        let before = self.operator.apply(out, of_runs, within_run);
        if self.extent == Extent::ExclusiveScan {
            return Ok(before);
        }
        Ok(self.operator.apply(out, before, value))
    }

    /// Lets the members of each run add their values to its slot, one in each turn. Returns what the
    /// earlier members of this work-item's run come to.
    fn fill_slots(&self, out: &mut Emitter, runs: &Runs, value: Value) -> Lowered<Value> {
        let zero = out.int(runs.own, 0);
        let slot = self.slot(out, runs.own);
        let [_, earlier] = out.repeat([zero, self.identity], |out, [turn, earlier]| {
            let is_due = out.icmp(IntPredicate::Eq, turn, runs.own_turn);
            let earlier = out.value_when(is_due, earlier, |out| {
                let has_earlier = out.is_nonzero(turn);
                let stored = out.load(out.type_of(value), slot);
                let earlier = out.select(has_earlier, stored, self.identity);
                let with_own = self.operator.apply(out, earlier, value);
                out.store(with_own, slot);
                earlier
            });
            out.synchronize(Operation::Barrier, LOCAL_FENCE)?;
            let next_turn = out.binary_with(BinaryOp::Add, turn, 1);
            Ok(([next_turn, earlier], out.icmp(IntPredicate::Ult, turn, runs.last_turn)))
        })?;
        Ok(earlier)
    }

    /// What all runs come to or, for a scan, those before this work-item's.
    fn combine_slots(&self, out: &mut Emitter, runs: &Runs) -> Lowered<Value> {
        let zero = out.int(runs.own, 0);
        let [_, total] = out.repeat([zero, self.identity], |out, [run, total]| {
            let slot = self.slot(out, run);
            let stored = out.load(out.type_of(total), slot);
            let mut more = self.operator.apply(out, total, stored);
            if self.extent != Extent::Reduce {
                let is_earlier = out.icmp(IntPredicate::Ult, run, runs.own);
                more = out.select(is_earlier, more, total);
            }
            let next_run = out.binary_with(BinaryOp::Add, run, 1);
            Ok(([next_run, more], out.icmp(IntPredicate::Ult, run, runs.last)))
        })?;
        Ok(total)
    }

    fn slot(&self, out: &mut Emitter, run: Value) -> Value {
        out.emit(Op::Gep(Type::I64), out.type_of(self.scratch), &[self.scratch, run])
    }
}

/// The work-item at `source` stores its value, and all load it.
fn broadcast(out: &mut Emitter, value: Value, source: &[Value], scratch: Value) -> Lowered<Value> {
    let ids = out.query_all(Operation::LocalId)?;
    let sizes = out.query_all(Operation::LocalSize)?;
    let id = out.linear(&ids, sizes);
    let source = out.linear(source, sizes);
    let is_source = out.icmp(IntPredicate::Eq, id, source);
    out.when(is_source, |out| out.store(value, scratch));
    out.synchronize(Operation::Barrier, LOCAL_FENCE)?;
    let result = out.load(out.type_of(value), scratch);
    out.synchronize(Operation::Barrier, LOCAL_FENCE)?;
    Ok(result)
}
