//! Work-group collectives, through a fixed amount of local memory.
//!
//! A group of any size is cut into at most [`SLOTS`] runs of neighbours. The members of a run take
//! turns to fold their values into its slot, and then each work-item folds the slots that it needs.

use super::super::calls::wrong_signature;
use super::builtin_error;
use super::emit::{Emitter, Lowered, Outcome, is_signed};
use crate::builtins::ordering::LOCAL_FENCE;
use crate::builtins::{Param, Space, demangle};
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

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Group,
    Inclusive,
    Exclusive,
}

#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOp),
    Extreme { is_max: bool, is_signed: bool },
}

pub fn lower(out: &mut Emitter, symbol: &str, name: &str, scratch: Value) -> Lowered<Outcome> {
    let (arguments, ty) = (out.arguments(), out.result_type());
    let operation = name.trim_start_matches("work_group_");
    let is_number = ty.scalar().is_int() || ty.scalar().is_float();
    let mismatch =
        |out: &Emitter| wrong_signature(out.editor, out.inst, "a number, and returns its type");
    let Some((&value, ids)) =
        arguments.split_first().filter(|it| is_number && out.type_of(*it.0) == ty)
    else {
        return Err(mismatch(out));
    };
    if operation == "broadcast" {
        let fits = ty.primitive_bits().is_some_and(|bits| bits <= SLOTS as u64 * 64);
        if !fits
            || !(1..=3).contains(&ids.len())
            || ids.iter().any(|&id| out.type_of(id) != out.size_type())
        {
            return Err(wrong_signature(out.editor, out.inst, "a number and up to three ids"));
        }
        return broadcast(out, value, ids, scratch).map(Outcome::Replaced);
    }
    if !ids.is_empty() || ty.is_vector() || ty.primitive_bits() > Some(64) {
        return Err(mismatch(out));
    }
    let signed =
        demangle(symbol).and_then(|it| it.1.first().and_then(Param::scalar)).is_some_and(is_signed);
    let Some((extent, operator, is_logical)) = parse(operation, ty, signed) else {
        let help = "combine the values in a `local` array, between barriers";
        return Err(builtin_error(name, out.place()).help(help).into());
    };
    let value = match is_logical {
        true => {
            let truth = out.is_nonzero(value);
            out.cast(CastOp::ZExt, truth, ty)
        }
        false => value,
    };
    let identity = if is_logical && matches!(operator, Operator::Binary(BinaryOp::And)) {
        Const::int(ty, 1)
    } else {
        identity(operator, extent, ty)
    };
    let identity = out.editor.constant(identity);
    scan(out, value, Fold { operator, identity, extent }, scratch).map(Outcome::Replaced)
}

/// What a collective computes, and whether its operand is a truth value.
fn parse(operation: &str, ty: Type, is_signed: bool) -> Option<(Extent, Operator, bool)> {
    let extents = [
        ("reduce_", Extent::Group),
        ("scan_inclusive_", Extent::Inclusive),
        ("scan_exclusive_", Extent::Exclusive),
    ];
    let (extent, operator) = match operation {
        "all" => (Extent::Group, "logical_and"),
        "any" => (Extent::Group, "logical_or"),
        _ => extents.into_iter().find_map(|it| Some((it.1, operation.strip_prefix(it.0)?)))?,
    };
    let plain = operator.trim_start_matches("logical_");
    let result = match (plain, ty.is_int()) {
        ("min" | "max", _) => Operator::Extreme { is_max: plain == "max", is_signed },
        ("add", false) => Operator::Binary(BinaryOp::FAdd),
        ("mul", false) => Operator::Binary(BinaryOp::FMul),
        ("add" | "mul" | "and" | "or" | "xor", true) => {
            Operator::Binary(BinaryOp::from_keyword(plain.as_bytes())?)
        }
        _ => return None,
    };
    (plain == operator || ty.is_int()).then_some((extent, result, plain != operator))
}

fn identity(operator: Operator, extent: Extent, ty: Type) -> Const {
    let top_bit = 1u64 << (ty.primitive_bits().unwrap_or(64) - 1);
    let fraction_bits = match ty {
        Type::HALF => 10,
        Type::BFLOAT => 7,
        Type::FLOAT => 23,
        _ => 52,
    };
    let infinity = (top_bit - 1) >> fraction_bits << fraction_bits;
    match operator {
        Operator::Extreme { is_max, .. } if ty.is_float() => {
            Const::float(ty, if is_max { top_bit | infinity } else { infinity })
        }
        Operator::Extreme { is_max, is_signed: true } => {
            Const::int(ty, (top_bit - u64::from(!is_max)) as i64)
        }
        Operator::Extreme { is_max: false, .. } | Operator::Binary(BinaryOp::And) => {
            Const::int(ty, -1)
        }
        Operator::Binary(BinaryOp::Mul) => Const::int(ty, 1),
        Operator::Binary(BinaryOp::FMul) => Const::float(ty, infinity >> 1 & infinity),
        // Only -0 leaves every number as it is, but the first of an exclusive scan is +0.
        Operator::Binary(BinaryOp::FAdd) if extent != Extent::Exclusive => {
            Const::float(ty, top_bit)
        }
        _ => Const::zero(ty),
    }
}

#[derive(Clone, Copy)]
struct Fold {
    operator: Operator,
    identity: Value,
    extent: Extent,
}

impl Fold {
    fn apply(self, out: &mut Emitter, left: Value, right: Value) -> Value {
        match self.operator {
            Operator::Binary(op) => out.binary(op, left, right),
            Operator::Extreme { is_max, is_signed } => out.extreme(is_max, is_signed, left, right),
        }
    }
}

fn slot(out: &mut Emitter, scratch: Value, index: Value) -> Value {
    out.emit(Op::Gep(Type::I64), out.type_of(scratch), &[scratch, index])
}

/// Every loop runs as often in all work-items, so they all reach each barrier.
fn scan(out: &mut Emitter, value: Value, fold: Fold, scratch: Value) -> Lowered<Value> {
    use {BinaryOp::*, IntPredicate::*};
    let ty = out.type_of(value);
    let (ids, sizes) = (out.query("get_local_id")?, out.query("get_local_size")?);
    let id = out.linear(&ids, sizes);
    let area = out.binary(Mul, sizes[0], sizes[1]);
    let count = out.binary(Mul, area, sizes[2]);
    let last_id = out.binary_with(Sub, count, 1);
    let last_turn = out.binary_with(UDiv, last_id, SLOTS);
    let turns = out.binary_with(Add, last_turn, 1);
    let (run, own_turn) = (out.binary(UDiv, id, turns), out.binary(URem, id, turns));
    let (last_run, zero) = (out.binary(UDiv, last_id, turns), out.int(id, 0));
    let own_slot = slot(out, scratch, run);

    // What the earlier members of this run come to.
    let [_, within] = out.repeat([zero, fold.identity], |out, [turn, within]| {
        let is_due = out.icmp(Eq, turn, own_turn);
        let within = out.when(is_due, |out| {
            let (has_earlier, stored) = (out.is_nonzero(turn), out.load(ty, own_slot));
            let earlier = out.select(has_earlier, stored, fold.identity);
            let with_own = fold.apply(out, earlier, value);
            out.store(with_own, own_slot);
            Some((earlier, within))
        });
        out.synchronize("barrier", LOCAL_FENCE)?;
        let next = [out.binary_with(Add, turn, 1), within.expect("the branch makes a value")];
        Ok((next, out.icmp(Ult, turn, last_turn)))
    })?;
    let [_, total] = out.repeat([zero, fold.identity], |out, [index, total]| {
        let address = slot(out, scratch, index);
        let stored = out.load(ty, address);
        let mut more = fold.apply(out, total, stored);
        if fold.extent != Extent::Group {
            let is_earlier = out.icmp(Ult, index, run);
            more = out.select(is_earlier, more, total);
        }
        Ok(([out.binary_with(Add, index, 1), more], out.icmp(Ult, index, last_run)))
    })?;
    // The next collective must not write a slot that someone has yet to read.
    out.synchronize("barrier", LOCAL_FENCE)?;
    if fold.extent == Extent::Group {
        return Ok(total);
    }
    let before = fold.apply(out, total, within);
    Ok(if fold.extent == Extent::Inclusive { fold.apply(out, before, value) } else { before })
}

fn broadcast(out: &mut Emitter, value: Value, source: &[Value], scratch: Value) -> Lowered<Value> {
    let (ids, sizes) = (out.query("get_local_id")?, out.query("get_local_size")?);
    let (id, source) = (out.linear(&ids, sizes), out.linear(source, sizes));
    let is_source = out.icmp(IntPredicate::Eq, id, source);
    out.when(is_source, |out| {
        out.store(value, scratch);
        None
    });
    out.synchronize("barrier", LOCAL_FENCE)?;
    let result = out.load(out.type_of(value), scratch);
    out.synchronize("barrier", LOCAL_FENCE)?;
    Ok(result)
}
