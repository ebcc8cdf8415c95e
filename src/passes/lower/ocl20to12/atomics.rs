//! C11's atomics as those of 1.2, with fences for their ordering.
//!
//! ```text
//! atomic_fetch_add_explicit(p, x, memory_order_acq_rel, memory_scope_work_group)
//!   =>  mem_fence(...); old = atomic_add(p, x); mem_fence(...)
//! ```
//!
//! The atomics of 1.2 are relaxed. A fence before one makes it release, and a fence after it makes it
//! acquire. Floats are updated in a loop around `atomic_cmpxchg`. All of them write, so a load, whose
//! buffer may be read-only, becomes a volatile load between the same fences.

use super::super::calls::Lowered;
use super::builtins::mistyped;
use super::emit::{Emitter, Extremum, Outcome};
use super::fence::{BOTH_FENCES, Shortfall};
use super::{builtin_error, feature_error};
use crate::builtins::Operation::{self, *};
use crate::builtins::ordering::*;
use crate::builtins::{Builtin, Element, Param, Space};
use crate::diagnostic::Diagnostic;
use crate::ir::{BinaryOp, Const, IntPredicate, Op, Ordering, RmwOp, Type, Value};

const NO_SUCH_OPERATION: &str = "1.2 has no such operation; write a loop around `atomic_cmpxchg`";

/// What an atomic does to its object.
#[derive(Clone, Copy)]
enum Action {
    Load(Type),
    /// By the operation of 1.2, and its operand.
    Update(Operation, Value),
    Swap {
        expected: Value,
        desired: Value,
    },
}

/// One atomic of the input, be it a call or an instruction.
struct Atomic {
    object: Value,
    is_signed: bool,
    /// A compare-and-exchange has two. `None` stands for any value.
    orders: Vec<Option<u64>>,
    scope: Option<u64>,
    /// What to report if it cannot be lowered, still without the advice.
    error: Diagnostic,
}

/// A call of `atomic_*`, or of clang's `__opencl_atomic_*`.
pub fn lower_call(out: &mut Emitter, builtin: Builtin) -> Lowered<Outcome> {
    let operation = builtin.operation();
    let arguments = out.arguments();
    let call = Arguments::split(out, operation, &arguments).ok_or_else(|| mistyped(out))?;
    let atomic = Atomic {
        object: call.object,
        is_signed: builtin.element().is_none_or(Element::is_signed),
        orders: call.orders,
        scope: call.scope,
        error: builtin_error(builtin.name(), out.place()),
    };
    let result = match (operation, call.values) {
        (AtomicInit, &[value]) => {
            out.store(value, atomic.object);
            return Ok(Outcome::Removed);
        }
        (AtomicStore, &[value]) => atomic.perform(out, Action::Update(AtomicExchange, value))?,
        (AtomicLoad, _) => atomic.perform(out, Action::Load(out.result_type()))?,
        (AtomicFlagClear, _) => atomic.set_flag(out, false)?,
        (AtomicFlagTestAndSet, _) => {
            let old = atomic.set_flag(out, true)?;
            out.is_nonzero(old)
        }
        (AtomicCompareExchange, &[expected, desired]) => {
            atomic.compare_exchange(out, expected, desired)?
        }
        (_, &[value]) => atomic.perform(out, Action::Update(operation, value))?,
        _ => return Err(mistyped(out)),
    };
    Ok(outcome(out, result))
}

fn outcome(out: &Emitter, result: Value) -> Outcome {
    if out.result_type() == Type::VOID { Outcome::Removed } else { Outcome::Replaced(result) }
}

/// The arguments of a call, by their roles.
struct Arguments<'a> {
    object: Value,
    /// Those between the object and the orders.
    values: &'a [Value],
    orders: Vec<Option<u64>>,
    scope: Option<u64>,
}

impl<'a> Arguments<'a> {
    /// `None` if the call's types are not those of the operation.
    fn split(out: &Emitter, operation: Operation, arguments: &'a [Value]) -> Option<Arguments<'a>> {
        let (value_count, order_count) = match operation {
            AtomicInit => (1, 0),
            AtomicLoad | AtomicFlagTestAndSet | AtomicFlagClear => (0, 1),
            AtomicCompareExchange => (2, 2),
            _ => (1, 1),
        };
        let (&object, rest) = arguments.split_first()?;
        let (values, ordering) = rest.split_at_checked(value_count)?;
        let result = match operation {
            AtomicInit | AtomicStore | AtomicFlagClear => Type::VOID,
            AtomicFlagTestAndSet | AtomicCompareExchange => Type::I1,
            AtomicLoad => out.result_type(),
            _ => out.type_of(values[0]),
        };
        let fits = out.result_type() == result
            && out.type_of(object).is_pointer()
            && (operation != AtomicCompareExchange || out.type_of(values[0]).is_pointer())
            && [0, order_count, order_count + 1].contains(&ordering.len())
            && ordering.iter().all(|&it| out.type_of(it) == Type::I32);
        if !fits {
            return None;
        }
        let constant_or = |position: usize, default| match ordering.get(position) {
            Some(&argument) => out.editor.as_int(argument),
            None => Some(default),
        };
        let orders = (0..order_count).map(|position| constant_or(position, SEQ_CST)).collect();
        Some(Arguments { object, values, orders, scope: constant_or(order_count, DEVICE) })
    }
}

/// LLVM's atomic instructions, which clang makes of `__opencl_atomic_*`. Others are kept.
pub fn lower_instruction(out: &mut Emitter) -> Lowered<Outcome> {
    let op = out.editor[out.inst].op;
    let (Op::Load(access)
    | Op::Store(access)
    | Op::AtomicRmw(_, access)
    | Op::CmpXchg(_, access)
    | Op::Fence(access)) = op
    else {
        return Ok(Outcome::Kept);
    };
    let Some(ordering) = access.ordering else { return Ok(Outcome::Kept) };
    let order = Some(memory_order(ordering));
    let scope = scope_of_instruction(access.scope);
    let mut error = feature_error(&format!("atomic operation `{}`", op.keyword()), out.place());
    if scope.is_none() {
        error = error.note(
            "clang drops the scope of `__opencl_atomic_*`, but not that of `atomic_*_explicit`",
        );
    }
    let Some(object) = out.editor.accessed_pointer(out.inst) else {
        if let Some(shortfall) = Shortfall::of(Some(BOTH_FENCES), order, scope, out.cx) {
            return Err(error.help(shortfall.advice()).into());
        }
        out.synchronize(Fence, BOTH_FENCES)?;
        return Ok(Outcome::Removed);
    };

    let mut atomic = Atomic { object, is_signed: true, orders: vec![order], scope, error };
    let action = match (op, out.editor.operands(out.inst)) {
        (Op::Store(_), &[value, _]) => Action::Update(AtomicExchange, value),
        (Op::CmpXchg(failure, _), &[_, expected, desired]) => {
            atomic.orders.push(Some(memory_order(failure)));
            Action::Swap { expected, desired }
        }
        (Op::AtomicRmw(update, _), &[_, value]) => {
            atomic.is_signed = !matches!(update, RmwOp::UMin | RmwOp::UMax);
            let operation =
                operation_of_update(update).ok_or_else(|| atomic.refuse(NO_SUCH_OPERATION))?;
            Action::Update(operation, value)
        }
        _ => Action::Load(out.result_type()),
    };
    let mut result = atomic.perform(out, action)?;
    if let Action::Swap { expected, .. } = action {
        result = with_success(out, result, expected);
    }
    Ok(outcome(out, result))
}

fn memory_order(ordering: Ordering) -> u64 {
    match ordering {
        Ordering::Unordered | Ordering::Monotonic => RELAXED,
        Ordering::Acquire => ACQUIRE,
        Ordering::Release => RELEASE,
        Ordering::AcqRel | Ordering::SeqCst => SEQ_CST,
    }
}

/// The result of a `cmpxchg` instruction: the old value, and whether it was the expected one.
fn with_success(out: &mut Emitter, old: Value, expected: Value) -> Value {
    let ty = out.result_type();
    let success = out.icmp(IntPredicate::Eq, old, expected);
    let mut pair = out.editor.constant(Const::poison(ty));
    for (index, member) in (0..).zip([old, success]) {
        let index = out.editor.int(Type::I32, index);
        pair = out.emit(Op::InsertValue, ty, &[pair, member, index]);
    }
    pair
}

fn as_bits(out: &mut Emitter, value: Value) -> Value {
    let width = out.type_of(value).float_width();
    width.map_or(value, |width| out.bitcast(value, Type::int(width)))
}

/// By their bits, as a compare-and-exchange has it.
fn differ(out: &mut Emitter, left: Value, right: Value) -> Value {
    let (left, right) = (as_bits(out, left), as_bits(out, right));
    out.icmp(IntPredicate::Ne, left, right)
}

impl Atomic {
    fn refuse(&self, advice: impl AsRef<str>) -> Box<Diagnostic> {
        self.error.clone().help(advice).into()
    }

    /// The integer type of the same width.
    fn bits_of(&self, ty: Type) -> Lowered<Type> {
        match ty {
            Type::I32 | Type::FLOAT => Ok(Type::I32),
            Type::I64 | Type::DOUBLE => Ok(Type::I64),
            _ => Err(self.refuse("the atomics of 1.2 work on numbers of 32 or 64 bits")),
        }
    }

    /// Refuses what 1.2 promises less than.
    fn check_ordering(&self, out: &Emitter) -> Lowered<()> {
        match Space::of(out.type_of(self.object)) {
            Some(Space::Global) => {}
            // A write to a variable in constant memory has its own error.
            Some(Space::Local | Space::Constant) => return Ok(()),
            _ => {
                return Err(
                    self.refuse("the atomics of 1.2 work only on `global` and `local` memory")
                );
            }
        }
        // Even a relaxed operation is atomic only within the device.
        let is_within_device =
            matches!(self.scope, Some(WORK_ITEM | WORK_GROUP | SUB_GROUP | DEVICE));
        let is_relaxed = self.orders.iter().all(|&order| order == Some(RELAXED));
        let order = (is_relaxed && is_within_device).then_some(RELAXED);
        match Shortfall::of(Some(GLOBAL_FENCE), order, self.scope, out.cx) {
            Some(shortfall) => Err(self.refuse(shortfall.advice())),
            None => Ok(()),
        }
    }

    /// Whether some order may be neither relaxed nor this one.
    fn may_order_beyond(&self, order: u64) -> bool {
        self.orders.iter().any(|&own| own != Some(RELAXED) && own != Some(order))
    }

    /// Does the action between its fences. Returns the value that the object had.
    fn perform(&self, out: &mut Emitter, action: Action) -> Lowered<Value> {
        let ty = match action {
            Action::Load(ty) => ty,
            Action::Update(_, value) | Action::Swap { desired: value, .. } => out.type_of(value),
        };
        let bits = self.bits_of(ty)?;
        self.check_ordering(out)?;
        if self.may_order_beyond(ACQUIRE) {
            out.synchronize(Fence, BOTH_FENCES)?;
        }
        let old = match action {
            Action::Load(ty) => out.volatile_load(ty, self.object),
            Action::Swap { expected, desired } => {
                let values = [as_bits(out, expected), as_bits(out, desired)];
                self.call(out, AtomicCmpxchg, &values)?
            }
            Action::Update(operation, value) => self.update(out, operation, value, bits)?,
        };
        if self.may_order_beyond(RELEASE) {
            out.synchronize(Fence, BOTH_FENCES)?;
        }
        Ok(out.bitcast(old, ty))
    }

    fn set_flag(&self, out: &mut Emitter, is_set: bool) -> Lowered<Value> {
        let value = out.editor.int(Type::I32, is_set.into());
        self.perform(out, Action::Update(AtomicExchange, value))
    }

    /// `place` holds the expected value, and gets the one that was found. Returns whether they agree.
    fn compare_exchange(&self, out: &mut Emitter, place: Value, desired: Value) -> Lowered<Value> {
        let ty = out.type_of(desired);
        self.bits_of(ty)?;
        let expected = out.load(ty, place);
        let old = self.perform(out, Action::Swap { expected, desired })?;
        let has_failed = differ(out, old, expected);
        // On success the store changes nothing, but other work-items could see it happen.
        let is_private = out.cx.target().spaces().has_generic()
            && Space::of(out.type_of(place)) == Some(Space::Private);
        if is_private {
            out.store(old, place);
        } else {
            out.when(has_failed, |out| out.store(old, place));
        }
        Ok(out.binary_with(BinaryOp::Xor, has_failed, 1))
    }

    fn update(
        &self,
        out: &mut Emitter,
        operation: Operation,
        value: Value,
        bits: Type,
    ) -> Lowered<Value> {
        match (operation, out.type_of(value)) {
            (_, Type::I32 | Type::I64) | (AtomicExchange, Type::FLOAT) => {
                self.call(out, operation, &[value])
            }
            (AtomicExchange, _) => {
                let value = as_bits(out, value);
                self.call(out, operation, &[value])
            }
            (AtomicAdd | AtomicSub | AtomicMin | AtomicMax, _) => {
                self.update_float(out, operation, value, bits)
            }
            _ => Err(self.refuse(NO_SUCH_OPERATION)),
        }
    }

    /// Tries again until no one else has changed the object in between.
    fn update_float(
        &self,
        out: &mut Emitter,
        operation: Operation,
        value: Value,
        bits: Type,
    ) -> Lowered<Value> {
        // The object is about to be written anyway, so this read may be an update.
        let zero = out.editor.int(bits, 0);
        let first = self.call(out, AtomicAdd, &[zero])?;
        let [last] = out.repeat([first], |out, [expected]| {
            let old = out.bitcast(expected, out.type_of(value));
            let new = match operation {
                AtomicAdd => out.binary(BinaryOp::FAdd, old, value),
                AtomicSub => out.binary(BinaryOp::FSub, old, value),
                _ => out.extreme(
                    Extremum { is_max: operation == AtomicMax, is_signed: true },
                    old,
                    value,
                ),
            };
            let new = out.bitcast(new, bits);
            let found = self.call(out, AtomicCmpxchg, &[expected, new])?;
            Ok(([found], differ(out, found, expected)))
        })?;
        Ok(last)
    }

    /// Calls `atomic_*` or, for 64 bits, `atom_*`.
    fn call(&self, out: &mut Emitter, operation: Operation, values: &[Value]) -> Lowered<Value> {
        let ty = out.type_of(values[0]);
        let element = Param::from(Element::of(ty, self.is_signed).expect("the type was checked"));
        let object = out.point_at(self.object, ty);
        let space = out.type_of(object).address_space().unwrap_or(0);
        let mut params = vec![Param::pointer(space, "V", element.clone())];
        params.resize(1 + values.len(), element);
        out.builtin(operation, &params, ty, &[&[object], values].concat())
    }
}
